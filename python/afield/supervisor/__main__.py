"""A supervisor with no terminal, as `client.launch` starts it."""

import sys
from pathlib import Path

from afield.errors import Error
from afield.platform import this_process
from afield.supervisor.head_start import early_stage


def main() -> None:
    # These load while the stage does.
    from afield.protocol import codec
    from afield.sheet import Sheet
    from afield.supervisor.main import supervise
    from afield.supervisor.options import DetachedStart

    start = codec.decode(sys.argv[1].encode(), DetachedStart)
    record = Path(start.record) if start.record else None
    supervise(Sheet.at(start.sheet), start.options, start.canvas, safe=start.safe, record=record)


this_process.prepare()
try:
    with early_stage():
        main()
except Error as error:
    sys.exit(str(error))
