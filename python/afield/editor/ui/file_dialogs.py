"""The dialogs that name files: new, open, add, choose, export and record."""

import os
import time
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from afield.editor import file_kinds
from afield.editor.tasks import Export
from afield.editor.ui import leaving, theme, widgets
from afield.editor.ui.dialogs import buttons, field
from afield.editor.ui.state import Dialog, UiState
from afield.errors import Error
from afield.platform import folders
from afield.sheet import create, frame_rate, gallery, natural_key
from afield.sheet.names import BOX_SUFFIXES, EFFECT_SUFFIXES

_LABEL = 104.0
_STARTER = "one kernel"
_KINDS = {
    "H.264 video": ".mp4",
    "ProRes video": ".mov",
    "Lossless video (FFV1)": ".mkv",
    "GIF": ".gif",
    "PNG still": ".png",
    "EXR still": ".exr",
    "PNG sequence": "-%04d.png",
    "EXR sequence": "-%04d.exr",
}


def _bare(text: str) -> str:
    """Without the quotes that Windows's "Copy as path" puts round it."""
    text = text.strip()
    return text[1:-1] if text.startswith('"') and text.endswith('"') else text


def _path(text: str) -> Path:
    if not _bare(text):
        raise Error("give a path")
    try:
        return Path(_bare(text)).expanduser().absolute()
    except RuntimeError:
        raise Error(f"there is no home folder for {text}") from None


def _unused(folder: Path, stem: str, ending: str = "") -> str:
    paths = (folder / f"{stem}{f'-{n}' * (n > 1)}{ending}" for n in count(1))
    return str(next(path for path in paths if not path.exists()))


class NewSheet(Dialog):
    title = "New sheet"
    width = 560.0

    def __init__(self, ui: UiState) -> None:
        self._folder = _unused(Path.cwd(), "sketch")
        self._source = _STARTER
        self._sources = [_STARTER, *gallery()]

    def draw(self, ui: UiState) -> None:
        widgets.label("Folder", _LABEL)
        self._folder = field("folder", self._folder, first=True)
        widgets.label("Start from", _LABEL)
        self._source = widgets.choice("source", self._source, self._sources, 220) or self._source
        source = None if self._source == _STARTER else self._source
        buttons(
            ui, self, "Make", lambda: leaving.open_sheet(ui, create(_path(self._folder), source))
        )


class FileDialog(Dialog):
    """Lists the folders, and the files with these `suffixes`. `then` gets what was typed or chosen,
    which may be a path from `folder`."""

    width = 620.0

    def __init__(
        self,
        title: str,
        verb: str,
        suffixes: Sequence[str],
        folder: Path,
        typed: str,
        then: Callable[[str], object],
    ) -> None:
        self.title = title
        self._verb, self._suffixes, self._folder, self._then = verb, suffixes, folder, then
        self._typed = typed
        self._listed: str | None = None
        self._entries: list[tuple[Path, bool]] = []

    def draw(self, ui: UiState) -> None:
        self._typed = field("path", self._typed, f"A path from {self._folder}", first=True)
        if self._typed != self._listed:
            self._listed, self._entries = self._typed, self._list()
        with widgets.colours(child_bg=theme.WELL):
            imgui.begin_child("entries", (0, 260), imgui.ChildFlags_.always_use_window_padding)
        for n, (path, folder) in enumerate(self._entries):
            icon = fa.ICON_FA_FOLDER if folder else fa.ICON_FA_FILE
            words = f"{icon}   {path.name or path}" if n else f"{fa.ICON_FA_ARROW_UP}   Up"
            if imgui.selectable(f"{words}###{n}", path == self._folder / self._typed)[0]:
                self._typed = str(path)
        imgui.end_child()
        buttons(ui, self, self._verb, lambda: self._then(_bare(self._typed)))

    def _list(self) -> list[tuple[Path, bool]]:
        """The parent, and then the folders and the files that can be chosen. At the top of a
        drive, the other drives come first."""
        try:
            folder = self._folder / os.path.expanduser(_bare(self._typed))
            folder = folder if folder.is_dir() else folder.parent
            found = [(path, path.is_dir()) for path in folder.glob("[!._]*")]
        except OSError:
            return []
        found = [
            (p, d)
            for p, d in found
            if (d or p.suffix.lower() in self._suffixes) and p.name.isprintable()
        ]
        found.sort(key=lambda entry: (not entry[1], natural_key(entry[0].name)))
        drives = folders.drives() if folder == folder.parent else []
        return [(folder.parent, True), *((it, True) for it in drives if it != folder), *found]


class OpenDialog(FileDialog):
    def __init__(self, ui: UiState) -> None:
        super().__init__(
            "Open a sheet's folder, or one file",
            "Open",
            BOX_SUFFIXES + EFFECT_SUFFIXES,
            Path.cwd(),
            str(ui.session.sheet.root.parent),
            lambda typed: leaving.open_sheet(ui, _path(typed)),
        )


class AddFileDialog(FileDialog):
    """It opens where the last file came from, and stays open on one that cannot be added."""

    def __init__(self, ui: UiState) -> None:
        importer = ui.workspace.importer
        folder = importer.last_folder or Path.cwd()

        def add(typed: str) -> None:
            if not typed:
                raise Error("choose a file, or a folder of images")
            path = folder / os.path.expanduser(typed)
            if not os.path.exists(path):
                raise Error(f"there is no file {path}")
            file_kinds.kind_of(path)
            importer.add([path])

        suffixes = [end for kind in file_kinds.KINDS.values() for end in kind.suffixes]
        super().__init__("New box from a file", "Add", suffixes, folder, "", add)


class ExportDialog(Dialog):
    title = "Export"
    width = 600.0

    def __init__(self, ui: UiState) -> None:
        self._kind = next(iter(_KINDS))
        self._export = Export(self._name(ui), seconds=ui.show.duration)
        self._export.size = tuple(ui.show.settings.get("size", self._export.size))
        self._export.fps = frame_rate(ui.show.settings)
        self._log = str(ui.workspace.last_record or "")
        self._replaying = False

    def _name(self, ui: UiState) -> str:
        return _unused(Path.cwd(), Path(ui.session.sheet.name).stem, _KINDS[self._kind])

    def draw(self, ui: UiState) -> None:
        export = self._export
        widgets.label("Kind", _LABEL)
        if kind := widgets.choice("kind", self._kind, list(_KINDS), 220):
            self._kind = kind
            export.out = self._name(ui)
            export.start = round(ui.show.clock.x, 2) if export.still else 0.0
        widgets.label("File", _LABEL)
        export.out = field("file", export.out, first=True)
        widgets.label("Size", _LABEL)
        imgui.set_next_item_width(220)
        width, height = imgui.input_int2("##size", list(export.size))[1]
        export.size = width, height
        for words, size in (("720p", (1280, 720)), ("1080p", (1920, 1080)), ("4K", (3840, 2160))):
            imgui.same_line()
            if widgets.switch(words, export.size == size):
                export.size = size
        if self._replaying:
            widgets.label("Recording", _LABEL)
            self._log = field("log", self._log, "the log's path")
        else:
            export.start = _number("At" if export.still else "From", export.start, "s")
            if not export.still:
                export.seconds = _number("Length", export.seconds, "s")
                export.fps = _number("Rate", export.fps, "frames a second")
            export.blur = _count("Motion blur", export.blur, (1, 4, 8, 16, 32), "moments a frame")
        export.supersample = _count(
            "Supersample", export.supersample, (1, 2, 3, 4), "times each way"
        )
        widgets.label("", _LABEL)
        export.alpha = imgui.checkbox("Keep alpha", export.alpha)[1]
        imgui.same_line(0, 20)
        self._replaying = imgui.checkbox("Replay a recording", self._replaying)[1]
        imgui.dummy((0, 2))
        widgets.text("The sheet is saved first. The show plays on meanwhile.", theme.DIM)
        buttons(ui, self, "Export", lambda: self._start(ui))

    def _start(self, ui: UiState) -> None:
        export = self._export
        export.out = str(_path(export.out))
        export.replay = str(_path(self._log)) if self._replaying else ""
        warning = f"{Path(export.out).name} is there already: Export again to replace it"
        if Path(export.out).exists() and self.problem != warning:
            raise Error(warning)
        ui.workspace.start_export(export)


def _number(words: str, value: float, unit: str) -> float:
    widgets.label(words, _LABEL)
    imgui.set_next_item_width(108)
    value = imgui.input_double(f"##{words}", value, format="%g")[1]
    imgui.same_line()
    widgets.text(unit, theme.DIM)
    return value


def _count(words: str, value: int, options: tuple[int, ...], unit: str) -> int:
    widgets.label(words, _LABEL)
    value = int(widgets.choice(words, str(value), [str(n) for n in options], 108) or value)
    imgui.same_line()
    widgets.text(unit, theme.DIM)
    return value


class RecordDialog(Dialog):
    title = "Record"
    width = 560.0

    def __init__(self, ui: UiState) -> None:
        stem = f"{Path(ui.session.sheet.name).stem}-{time.strftime('%Y-%m-%d-%H%M')}"
        self._log = _unused(Path.cwd(), stem, ".log")

    def draw(self, ui: UiState) -> None:
        widgets.text(
            "The show goes on, and all that you do from now is logged. "
            "Export can perform it again, at any size.",
            theme.DIM,
            wrap=True,
        )
        self._log = field("log", self._log, first=True)
        buttons(ui, self, "Record", lambda: ui.workspace.record(_path(self._log)))
