"""How a sheet was last on view, kept in the user's state folder: panels, texts and cursors."""

from contextlib import suppress
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from afield.platform import atomic_file
from afield.protocol import codec
from afield.protocol.codec import Malformed
from afield.sheet import Sheet
from afield.supervisor.places import state_folder

FORMAT = 1

_Index = Annotated[int, Meta(ge=0, le=1 << 30)]


class TextView(Struct, frozen=True):
    """All count from 0."""

    line: _Index = 0
    column: _Index = 0
    #: The first line that can be seen.
    top: _Index = 0


class View(Struct):
    format: int = FORMAT
    #: As `Layout.state` gives it.
    layout: dict[str, Any] = field(default_factory=dict)
    box: str = ""
    path: str = ""
    code_size: Annotated[float, Meta(ge=10, le=48)] | None = None
    texts: dict[str, TextView] = field(default_factory=dict)


def load(sheet: Sheet) -> View:
    """A file that is spoilt, or that a newer afield wrote, counts as none."""
    with suppress(OSError, Malformed):
        data = codec.parse((state_folder(sheet) / "view.json").read_bytes())
        if data.get("format") == FORMAT:
            return codec.from_data(data, View)
    return View()


def store(sheet: Sheet, view: View) -> None:
    with suppress(OSError):  # a read-only home is no reason not to edit
        state_folder(sheet).mkdir(mode=0o700, parents=True, exist_ok=True)
        atomic_file.write_bytes(state_folder(sheet) / "view.json", codec.encode(view))
