"""Commands that make, move, rename and delete boxes. Each is one step of undo."""

import copy
import keyword
import re
from pathlib import PurePosixPath
from typing import Any

from afield._paths import SHIPPED
from afield.editor.conflicts import set_aside
from afield.editor.documents import Document
from afield.editor.on_air import OnAir
from afield.editor.session import Session
from afield.editor.show_state import BoxFrame, PlacedBox, ShowState, bottom_of, free_name
from afield.editor.undo import Step
from afield.errors import Error
from afield.protocol.events import StartEvent, StopEvent
from afield.protocol.message import Reply
from afield.protocol.requests import RenameRequest, SettingChange
from afield.sheet import boxes_in, check_name, is_source

SMALLEST = 0.05  # a box's width and height
_TITLE = """_self.param("words", "Title")
_self.param("size", 0.3, 0.02, 1)
text(_self.words, lambda: _self.size).show("alpha")  # with no "alpha", it would be on black
"""
# It binds no name, so it is still right after a rename.
_SHOWING = "_r = _self.showAlone().draw  # shows the box's kernel or shader\n"


def starter(suffix: str) -> str:
    """A text of this kind that already works."""
    if suffix == ".py":
        return ""
    folder = "kernels" if suffix == ".cl" else "shaders"
    return (SHIPPED / folder / "starters" / f"starter{suffix}").read_text(encoding="utf-8")


def _as_python(name: str, main: str) -> str:
    """What a kernel or a shader does as a box by itself. Other boxes know it by the box's name."""
    own = name if name.isidentifier() and not keyword.iskeyword(name) else "alone"
    return (
        f"# This draws {main} and shows it, as the box did with no Python.\n"
        f"# {own}.out is the picture, and {own}.NAME = value sets one of its inputs.\n"
        f"{own} = _self.showAlone()\n\n\n"
        f"def _r():\n    {own}.draw()\n"
    )


def make(session: Session, suffix: str = ".py", at: tuple[float, float] | None = None) -> str:
    """Make a box, by default below the others, and return its name."""
    _require_folder(session)
    show = session.show
    name = _free_name(session, {".py": "box", ".frag": "shader", ".cl": "kernel"}[suffix])
    x, y = at or (0.0, bottom_of(show.boxes.values()))
    frame = (x, y, show.duration / 4 if at else show.duration, 1.0)
    _add(session, f"make {name}", name, {name + suffix: starter(suffix)}, {"frame": _tidy(frame)})
    return name


def add(session: Session, stem: str, texts: dict[str, str], entry: dict[str, Any]) -> str:
    """Make a box below the others, of `texts` by suffix and its `entry` in sheet.toml. Returns its
    name, which is `stem` if that is free."""
    _require_folder(session)
    show, name = session.show, _free_name(session, stem, "layer" not in entry)
    entry = entry | {"frame": _tidy((0.0, bottom_of(show.boxes.values()), show.duration, 1.0))}
    _add(session, f"add {name}", name, {name + end: text for end, text in texts.items()}, entry)
    session.news.add("added")
    return name


def add_title(session: Session) -> str:
    return add(session, "title", {".py": _TITLE}, {"private": True})


def add_text(session: Session, name: str, suffix: str) -> None:
    """Give a box a shader, a kernel or some Python. Empty Python would hide the first two, so it
    is given a line that shows them."""
    path, text = name + suffix, starter(suffix)
    texts = {each: session.documents[each].text for each in _saved(session, name).files}
    if suffix == ".py" and (alone := boxes_in(texts).get(name)):
        text = _as_python(name, alone.main)
    python = f"{name}.py"
    blank = texts.get(python, "")
    fills = suffix in (".cl", ".frag") and [*texts] == [python] and not blank.strip()

    def apply() -> None:
        session.create({path: text})
        if fills:
            session.replace(python, blank, _SHOWING)
        session.open(path)

    def revert() -> None:
        nonlocal text
        _require_settled(session, [path])
        if fills:
            session.replace(python, _SHOWING, blank)
        gone = session.remove([path])
        _keep_typing(session, gone, {path: text})
        text = gone[path].text

    session.undo.do(Step(f"add {path}", apply, revert))


def duplicate(session: Session, name: str) -> str:
    """Copy a box as a private one, so that the two do not fight over names."""
    _require_folder(session)
    box = _saved(session, name)
    twin = _free_name(session, re.sub(r"\d+$", "", name) or name)
    files = {twin + PurePosixPath(p).suffix: session.documents[p].text for p in box.files}
    x, y, width, height = box.frame
    while any(
        _overlap(other.frame, (x, y, width, height)) for other in session.show.boxes.values()
    ):
        y += max(height, 1)
    entry = copy.deepcopy(session.show.setting(["boxes", name]) or {})
    entry |= {"frame": _tidy((x, y, width, height)), "private": True}
    _add(session, f"duplicate {name}", twin, files, entry)
    return twin


def delete(session: Session, name: str) -> None:
    _saved(session, name)
    shelf = _Shelf(session, name)
    with session.undo.together(f"delete {name}"):
        session.undo.do(Step("", shelf.take, shelf.put_back))
        if mentions := _out_of_presets(session.show, name):
            session.change("", mentions)
    session.say(f"Deleted {name}. Ctrl+Z in the sheet brings it back")


def rename(session: Session, name: str, to: str) -> None:
    if to != name:
        _require_folder(session)
        step = Step(
            f"rename {name}", lambda: _rename(session, name, to), lambda: _rename(session, to, name)
        )
        session.undo.do(step)


def place(session: Session, name: str, frame: BoxFrame) -> None:
    """Move or resize a box."""
    if _tidy(frame) != _tidy(_saved(session, name).frame):
        moved: SettingChange = (["boxes", name, "frame"], _tidy(frame))
        session.change(f"move {name}", [*_pinned(session, but=name), moved])


def set_option(session: Session, name: str, key: str, value: Any) -> None:
    """Set `run`, `private` or `layer`. None restores the default."""
    _saved(session, name)
    session.change(f"change {name}", [(["boxes", name, key], value)])


def layer_table(show: ShowState, layer: str, box: str) -> list[SettingChange]:
    """Makes a layer for a box. It starts at zero, unless the audience would then see less."""
    on_air = OnAir(show)
    # One that runs on opening may have just been added, or have stopped and left its picture.
    begun = (n for n, it in show.boxes.items() if it.run == "open" or on_air.of(n) != "stopped")
    others = [it for it in begun if it != box and on_air.of(it) != "off air"]
    if box in show.boxes:  # it has been drawing among those of no layer
        others = [it for it in others if it not in show.boxes_on(None)]
    hidden = bool(others) or (box in show.boxes and on_air.of(box) == "off air")
    return [(["layers", layer], {"opacity": 0.0 if hidden else 1.0})]


class _Shelf:
    """Holds a box's texts and settings while the box is off the sheet."""

    def __init__(self, session: Session, name: str) -> None:
        self.session = session
        self.name = name
        self.documents: dict[str, Document] = {}
        self.entry: Any = None
        self.left = False  # whether it was taken out of the picture

    def take(self) -> None:
        session, files = self.session, _saved(self.session, self.name).files
        _require_settled(session, files)
        self.entry = session.show.setting(["boxes", self.name])
        self.left = bool(self.entry and self.entry.get("layer"))
        if self.left:
            # Its layer goes at once and its files may wait, and meanwhile it would be on air.
            session.post(StopEvent(self.name, leave=True), lambda _: None)
        if self.entry is not None:
            session.configure([(["boxes", self.name], None)])
        self.documents = session.remove(files)

    def put_back(self) -> None:
        session = self.session
        _require_free(session, self.name)
        if self.entry is not None:
            session.configure([(["boxes", self.name], self.entry)])
        session.create({p: d.text if d.base is None else d.base for p, d in self.documents.items()})
        for path, document in self.documents.items():
            session.documents[path].text = document.text
        if (
            self.left
            and self.name in session.show.reports
            and self.entry.get("run", "open") == "open"
        ):
            session.post(StartEvent(self.name), lambda _: None)  # its deletion had yet to land
        session.select(self.name)


def _add(session: Session, label: str, name: str, files: dict[str, str], entry: Any) -> None:
    shelf = _Shelf(session, name)
    shelf.documents = {path: Document.saved(path, text) for path, text in files.items()}
    shelf.entry = entry
    pins, show = _pinned(session), session.show
    if session.layering and "layer" not in entry:
        entry["layer"] = show.free_layer(name)
    if entry.get("layer") not in (None, "_master", *show.layers):
        pins += layer_table(show, entry["layer"], name)

    def apply() -> None:
        _require_free(session, name)
        if pins:
            session.configure(pins)
        shelf.put_back()

    def revert() -> None:
        made = {path: document.text for path, document in shelf.documents.items()}
        shelf.take()
        _keep_typing(session, shelf.documents, made)
        if pins:
            session.configure([(path, None) for path, _ in pins])

    session.undo.do(Step(label, apply, revert))


def _out_of_presets(show: ShowState, box: str) -> list[SettingChange]:
    """Or the next box of its name would be given its values, and started by its cues."""
    changes: list[SettingChange] = []
    for name, table in show.settings.get("presets", {}).items():
        own = (it for it in table.get("values", {}) if it.partition(".")[0] == box)
        changes += [(["presets", name, "values", address], None) for address in own]
        for key in ("start", "stop"):
            if box in table.get(key, ()):
                changes.append((["presets", name, key], [it for it in table[key] if it != box]))
    return changes


def _keep_typing(session: Session, gone: dict[str, Document], made: dict[str, str]) -> None:
    """Undo has removed files that were typed in since, and the next change would end their redo."""
    for path, document in gone.items():
        if document.text != made.get(path):
            kept = set_aside(session, path, document.text)
            session.say(
                f"Undo removed {path}. Ctrl+Shift+Z brings it back, and {kept} has its text",
                "warning",
            )


def _rename(session: Session, name: str, to: str) -> None:
    check_name(to)
    _require_free(session, to)
    session.require_show()
    files = _saved(session, name).files
    _require_settled(session, files)
    moves = {path: to + PurePosixPath(path).suffix for path in files}

    def move(moves: dict[str, str], old: str, new: str) -> None:
        for before, after in moves.items():
            if document := session.documents.pop(before, None):
                document.path = after
                session.documents[after] = document
        if (entry := session.show.setting(["boxes", old])) is not None:
            session.show.change([(["boxes", new], entry), (["boxes", old], None)])
        session.path = moves.get(session.path, session.path)
        session.selected = new if session.selected == old else session.selected
        session.arrange()

    def renamed(reply: Reply) -> None:
        if session.refused(reply):
            move({after: before for before, after in moves.items()}, to, name)

    move(moves, name, to)
    session.alter(RenameRequest(name, to), renamed)


def _pinned(session: Session, but: str = "") -> list[SettingChange]:
    """Frames for the boxes that have none, which would otherwise drop below a newly placed one."""
    boxes = [box for box in session.show.boxes.values() if not box.placed and box.name != but]
    return [(["boxes", box.name, "frame"], _tidy(box.frame)) for box in boxes]


def _tidy(frame: BoxFrame) -> list[float]:
    x, y, width, height = frame
    return [round(float(n), 3) for n in (x, y, max(width, SMALLEST), max(height, SMALLEST))]


def _overlap(a: BoxFrame, b: BoxFrame) -> bool:
    return all(a[i] < b[i] + b[i + 2] and b[i] < a[i] + a[i + 2] for i in (0, 1))


def _stems(session: Session) -> set[str]:
    sources = filter(is_source, session.documents)
    return {*session.show.boxes, *(path.rpartition(".")[0] for path in sources)}


def _free_name(session: Session, stem: str, own_layer: bool = True) -> str:
    """A box that is to get a layer of its own has the same name as that."""
    layers = session.show.layers if session.layering and own_layer else ()
    return free_name(stem, {*_stems(session), *layers})


def _saved(session: Session, name: str) -> PlacedBox:
    box = session.show.boxes.get(name)
    if box is None:
        raise Error(f"there is no box called {name}")
    if not box.files:
        raise Error(f"{name} was made by code, and only code can change it")
    return box


def _require_free(session: Session, name: str) -> None:
    if name in _stems(session):
        raise Error(f"there is a box or a file called {name} already")


def _require_settled(session: Session, paths: list[str]) -> None:
    for path in paths:
        if path not in session.documents:
            raise Error(f"{path} is no longer there")
        if session.documents[path].conflict:
            raise Error(f"{path} also changed on disk: choose which text to keep first")


def _require_folder(session: Session) -> None:
    if session.sheet.only:
        raise Error("one file alone is a sheet of one box: open its folder to have more")
