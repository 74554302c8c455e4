"""`python -m afield.stage`, which only a supervisor starts."""

import importlib
from contextlib import suppress
from typing import Any

from afield import _engine
from afield.errors import Error
from afield.platform import child_process, this_process
from afield.protocol import codec
from afield.protocol.events import Event, FrameEvent
from afield.protocol.faults import Fault
from afield.protocol.link import Link
from afield.protocol.opening import CheckJob, Opening, RenderJob, WarmUp
from afield.protocol.reports import FatalReport
from afield.protocol.requests import Query
from afield.protocol.vitals import Vitals
from afield.stage import cue_loop, live
from afield.stage.process import exit_now
from afield.stage.warm_up import warm_up

#: Imported by name, since these packages lie above this one.
_JOBS: dict[type, str] = {RenderJob: "afield.render.job", CheckJob: "afield.check.job"}
#: An opening comes before any event or query. Only the cue gets more than one, or any `frame`.
_Incoming = WarmUp | Opening | Event | FrameEvent | Query


def _decode(line: bytes) -> Any:
    return codec.one_of(codec.parse(line), _Incoming, "event")


def _await_opening(link: Link[Any]) -> list[Any]:
    """The opening, and what came with it."""
    while True:
        arrived = link.receive()
        if opening := [it for it in arrived if not isinstance(it, WarmUp)]:
            return opening
        warm_up(arrived[-1])


def main() -> None:
    this_process.prepare()
    connection, memory, faults = child_process.attach()
    link, vitals = Link(connection, _decode), Vitals(memory)
    _engine.reportFaultsTo(faults)
    with suppress(EOFError):
        opening, *events = _await_opening(link)
        try:
            if job := opening.job:
                importlib.import_module(_JOBS[type(job)]).run(link.send, vitals, opening, job)
            elif opening.cue:
                cue_loop.run(link, vitals, opening, events)
            else:
                live.run(link, vitals, opening, events)
        except Error as error:
            link.send(FatalReport(Fault.of(error)))
            exit_now(1)
    exit_now(0)


main()
