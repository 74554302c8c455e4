"""The text of docs/protocol.md, from the records and their comments. reference.py writes it."""

import inspect
import re
from collections.abc import Iterator
from typing import Any, get_args, get_type_hints

from msgspec import Struct, structs

from afield import protocol
from afield.protocol import codec, events, opening, reports, requests
from afield.protocol.message import Reply, Request

#: Each section's records, and the module whose docstring introduces them.
SECTIONS: dict[str, tuple[Any, object]] = {
    "Requests to the supervisor": (requests.SupervisorRequest, requests),
    "Queries to the stage": (requests.Query, None),
    "Events": (opening.Opening | opening.WarmUp | events.Event | events.FrameEvent, events),
    "Reports": (reports.Report, reports),
}
#: Those that many messages have, and that an introduction describes.
COMMON = ("id", "error", "cuts")


def _records_in(kind: Any) -> Iterator[type[Struct]]:
    if isinstance(kind, type) and issubclass(kind, Struct):
        yield kind
    for inner in get_args(kind):
        yield from _records_in(inner)


def _comments(record: type) -> dict[str, str]:
    """What stands in the `#:` lines over each field."""
    own = [each for each in record.__mro__ if each.__module__.startswith("afield")]
    found = re.findall(r"((?:^ +#: .*\n)+) +(\w+):", "".join(map(inspect.getsource, own)), re.M)
    return {name: " ".join(lines.replace("#:", "").split()) for lines, name in found}


def _fields(record: type[Struct], met: list[type[Struct]]) -> Iterator[str]:
    """A line for each field. The records that they hold are added to `met`."""
    comments, types = _comments(record), get_type_hints(record)
    for each in structs.fields(record):
        if issubclass(record, Request | Reply) and each.name in COMMON:
            continue
        inner = list(_records_in(each.type))
        met += [it for it in inner if it not in met]
        kind = re.sub(r"\b(?:\w+\.)+| \| msgspec.UnsetType|<class '|'>", "", str(types[each.name]))
        yield f"- `{each.encode_name}`: `{kind}`. {comments.get(each.name, '')}".rstrip()


def _record(title: str, record: type[Struct], met: list[type[Struct]]) -> Iterator[str]:
    yield from (f"### {title}", inspect.cleandoc(record.__doc__ or ""))
    yield "\n".join(_fields(record, met))
    if issubclass(record, Request) and (reply := list(_fields(record.reply_class(), met))):
        doc = record.reply_class().__doc__ or ""
        yield from (f"Its reply has these. {doc}".rstrip(), "\n".join(reply))


def page() -> Iterator[str]:
    met: list[type[Struct]] = []
    yield from ("# The processes' messages", (protocol.__doc__ or "").split("\n\n", 2)[2])
    for title, (union, module) in SECTIONS.items():
        yield from (f"## {title}", (module.__doc__ or "").partition("\n\n")[2] if module else "")
        for name, record in codec.by_type(union).items():
            yield from _record(name, record, met)
    yield "## The records within them"
    for record in met:  # which grows
        yield from _record(record.__name__, record, met)
