"""The afield command. Its exit status is 0 when done, 1 for a fault and 2 for wrong usage."""

import sys

from afield.errors import Error
from afield.platform import this_process

#: In the order that --help lists them. Each is the function NAME in the module afield.cli.NAME.
COMMANDS = [
    "demo",
    "new",
    "edit",
    "play",
    "render",
    "check",
    "send",
    "set",
    "step",
    "snap",
    "take",
    "status",
    "effects",
    "history",
    "doctor",
]


def main(arguments: list[str] | None = None) -> int:
    this_process.prepare()
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] != ["play"]:
        return _run(arguments)
    from afield.supervisor.head_start import early_stage

    with early_stage():
        return _run(arguments)


def _run(arguments: list[str]) -> int:
    from afield.cli.application import application

    # Only the command that was asked for is imported, so that none pays for another's start.
    app = application([name for name in COMMANDS if name in arguments[:1]] or COMMANDS)
    try:
        app(arguments, prog_name="afield")
    except Error as error:
        print(error, file=sys.stderr)
        return 1
    except SystemExit as done:
        return int(done.code or 0)
    return 0
