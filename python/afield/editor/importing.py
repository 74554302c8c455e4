"""Makes boxes of files that are dropped on the editor, and of the gallery's sheets.

Files are copied into the sheet on a thread, since a film may be long. Nothing is overwritten, and
undo removes the box and leaves the copy.
"""

import filecmp
import os
import re
import shutil
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from pathlib import Path, PurePosixPath

from afield.editor import boxes, file_kinds
from afield.editor.session import Session
from afield.editor.undo import Step
from afield.errors import Error
from afield.platform import atomic_file
from afield.sheet import Sheet, box_of, boxes_in, gallery, is_stray, read_text, sheet_order

#: A box's texts, by suffix.
Texts = dict[str, str]


class Importer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.last_folder: Path | None = None  # that a file was added from
        self._copier = ThreadPoolExecutor(1, "importing")
        self._pending: deque[tuple[Path, Future[Texts]]] = deque()

    def add(self, paths: Iterable[Path]) -> None:
        """Begin to make a box of each. `pump` finishes that, or says why it could not."""
        session = self._session
        session.require_show()
        if session.sheet.only:
            raise Error("one file alone is a sheet of one box: open its folder to add files")
        for path in paths:
            session.note(f"Copying {_printable(path.name)}…")
            work = self._copier.submit(bring, Path(os.path.abspath(path)), session.sheet.root)
            work.add_done_callback(lambda _: session.wake())
            self._pending.append((path, work))

    def pump(self) -> None:
        while self._pending and self._pending[0][1].done():
            path, work = self._pending.popleft()
            try:
                made = add_box(self._session, path.stem, work.result())
                self._session.say(f"Added {made}")
                self.last_folder = path.absolute().parent
            except (Error, OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or getattr(error, "message", error)
                self._session.say(_printable(f"{path.name} was not added: {cause}"), "warning")


def add_box(session: Session, name: str, texts: Texts) -> str:
    """It is private, so that its names hide none that the boxes on air are using."""
    stem = re.sub(r"\W+", "_", _printable(name))[:40].strip("_")
    stem = stem if stem and box_of(f"{stem}.py") else "box"
    entry: dict[str, object] = {"private": True}
    if re.search(r"^_below\b", texts.get(".py", ""), re.MULTILINE):
        # A filter has nothing to work on in a layer of its own, so it joins the selected box's.
        entry["layer"] = session.show.setting(["boxes", session.selected, "layer"])
    return boxes.add(session, stem, texts, entry)


def add_sheet(session: Session, name: str) -> str:
    """Copy a gallery sheet's boxes into this one, with their values and keys. Gives the last."""
    source = Sheet.at(gallery()[name])
    files, settings = source.read_files(), source.read_settings()[0]
    found = boxes_in(files)
    own = {path for box in found.values() for path in box.files}
    helpers = {path: text for path, text in files.items() if path not in own}
    for path in helpers.keys() & session.documents.keys():
        if session.documents[path].text != helpers.pop(path):
            raise Error(f"{name} needs a file {path}, and this sheet has another of that name")

    def remove_helpers() -> None:
        helpers.update({path: it.text for path, it in session.remove(helpers).items()})

    layer = session.show.free_layer(name) if session.layering else None
    with session.undo.together(f"add {name}"):
        if helpers:
            session.undo.do(Step("", lambda: session.create(helpers), remove_helpers))
        for box in sheet_order(found, settings):
            texts = {PurePosixPath(path).suffix: files[path] for path in found[box].files}
            entry = dict(settings.get("boxes", {}).get(box, {}))
            entry["layer"] = layer
            # The boxes of one sheet may read one another's names.
            made = boxes.add(session, box, texts, entry | {"private": len(found) == 1 or None})
    return made


def bring(path: Path, root: Path) -> Texts:
    """Copy a file into the sheet, with those that it needs, and give the texts of its box."""
    if not path.exists():
        raise Error("there is no such file")
    kind = file_kinds.kind_of(path)
    if not kind.code:
        return _bring_text(path, root)
    if path.is_relative_to(root) and str(path.relative_to(root)).isprintable():
        copy = path
    elif path.is_dir():
        copy = _copy_apart(file_kinds.images_in(path), path, root / kind.folder, path.name)
    elif others := file_kinds.companions(path):
        copy = _copy_apart([path, *others], path.parent, root / kind.folder, path.stem) / path.name
    else:
        names = (root / kind.folder / _numbered(path.stem, n, path.suffix) for n in count(1))
        _copy(path, copy := next(name for name in names if _may_hold(name, path)))
    return {".py": file_kinds.code_for(kind, copy.relative_to(root).as_posix())}


def _bring_text(path: Path, root: Path) -> Texts:
    """What it includes must keep its place beside it."""
    others = {it: root / it.relative_to(path.parent) for it in file_kinds.companions(path)}
    for file, copy in others.items():
        if not _may_hold(copy, file):
            raise Error(f"it includes {file.name}, and this sheet has another of that name")
    stages = (".vert", ".geom") if path.suffix.lower() == ".frag" else ()
    texts = {it.suffix.lower(): read_text(it) for it in (path, *map(path.with_suffix, stages))}
    if not boxes_in({f"box{suffix}": text for suffix, text in texts.items()}):
        raise Error("it has no kernel")
    for file, copy in others.items():
        _copy(file, copy)
    return {suffix: text for suffix, text in texts.items() if text is not None}


def _copy_apart(files: list[Path], base: Path, within: Path, name: str) -> Path:
    """Files that name one another keep their names, in a folder of their own. Gives that."""
    for number in count(1):
        folder = within / _numbered(name, number)
        copies = {file: folder / file.relative_to(base) for file in files}
        same = all(copy.exists() and _may_hold(copy, file) for file, copy in copies.items())
        if same or not os.path.lexists(folder):
            break
    for file, copy in copies.items():
        _copy(file, copy)
    return folder


def _numbered(stem: str, number: int, suffix: str = "") -> str:
    stem = _printable(stem)
    if is_stray(stem + suffix) or len(stem.encode()) > 200:
        stem = re.sub(r"\W", "_", stem)[:50]
    return f"{stem}{f'-{number}' * (number > 1)}{suffix}"


def _may_hold(copy: Path, file: Path) -> bool:
    """Whether the name is free, or has this file already."""
    return not os.path.lexists(copy) or (copy.is_file() and filecmp.cmp(copy, file, shallow=False))


def _copy(file: Path, copy: Path) -> None:
    if copy.exists():
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    with file.open("rb") as source, atomic_file.whole_file(copy) as partial:
        with partial.open("wb") as target:
            shutil.copyfileobj(source, target)
        if os.path.lexists(copy):
            raise Error(f"{copy.name} was made by another program meanwhile")


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "_" for letter in text)
