"""Answers the editor's requests that change nothing a box can see, and so are not recorded."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from afield import _engine
from afield.protocol.message import Reply
from afield.protocol.replies import WindowReply
from afield.protocol.requests import (
    CompleteQuery,
    HoverQuery,
    InputsQuery,
    ObjectsQuery,
    OutputsQuery,
    PerformQuery,
    PreviewQuery,
    ProbeQuery,
    ProfileQuery,
    ProjectorQuery,
    Query,
    StillQuery,
    ThumbnailsQuery,
    ViewQuery,
    WindowQuery,
)
from afield.set import live_set
from afield.sheet.keys import checked_outputs
from afield.stage import hover, inputs, objects
from afield.stage.box import Box
from afield.stage.boxes import Boxes
from afield.stage.calls import Calls
from afield.stage.completion import complete
from afield.stage.fade_in import FadeIn
from afield.stage.part import Part
from afield.stage.previews import PreviewSender
from afield.stage.probing import Prober
from afield.stage.profiler import Profiler
from afield.stage.texts import Texts
from afield.stage.vocabulary import Vocabulary

_PREVIEW_INTERVAL, _STILL_INTERVAL = 1 / 30, 0.5
_THUMBNAIL_INTERVAL, _THUMBNAIL_SHARE = 1 / 15, 0.015


class Queries(Part):
    _canvas: Any
    _boxes: Boxes
    _calls: Calls
    _shared: Mapping[str, Any]
    _vocabulary: Vocabulary
    _texts: Texts

    def __post_init__(self) -> None:
        self.profiler = Profiler(self._boxes, self._calls)
        self._prober = Prober(self._boxes, self._texts, self._shared, self._vocabulary)
        #: Whether the window must be drawn again, even if no frame is due.
        self.wants_picture = False
        self._preview: list[PreviewSender] = []  # the editor's, if it wants one
        self._output: list[PreviewSender] = []  # the same, of an output
        self._stills: list[PreviewSender] = []
        self._thumbnails: list[PreviewSender] = []
        self._pictured: tuple[str, ...] = ()  # the layers that have thumbnails
        self._fade: FadeIn | None = None

    @property
    def previewing(self) -> bool:
        return bool(self._preview or self._thumbnails)

    def glances(self, spare: float, edited: bool) -> list[str]:
        """The resting layers to draw for their thumbnails, in a frame with `spare` seconds."""
        due: list[str] = self._canvas._glancesDue(self._pictured, spare, edited)
        return due

    def drew(self, seconds: float) -> None:
        if self._fade and not self._fade.step():
            self._fade = None
        self.wants_picture = self._fade is not None
        self.profiler.drew(seconds)
        for preview in self._senders():
            preview.stale = True

    def pump(self) -> None:
        """Call it often, whether or not frames are being taken."""
        for preview in self._senders():
            preview.pump()
        self.profiler.stop_if_unwanted()

    def answer(self, query: Query) -> Reply | None:
        match query:
            case WindowQuery(mode, monitor, fade_from, rejoin, focus):
                if rejoin:
                    _engine.display().rejoin()
                    self.wants_picture = True
                if focus:
                    _engine.display().focus()
                if mode:
                    self._canvas._setMode(mode, monitor or 0)
                    self._fade = FadeIn(fade_from) if fade_from else self._fade
                    self.wants_picture = True
                monitors = _engine.monitors() if _engine.hasDisplay() else []
                return WindowReply(self._canvas._mode, monitors)
            case PreviewQuery(path, layer, beside=beside):
                self._preview = []  # even if a path cannot be opened
                shown = [(path, None), (beside, layer)] if beside else [(path, layer)]
                self._preview = [self._previewer(to, layer) for to, layer in shown if to]
            case ThumbnailsQuery(path, layers):
                self._thumbnails, self._pictured = [], ()
                if path and layers:
                    begin = partial(self._canvas._beginThumbnails, layers)
                    sender = PreviewSender(path, _THUMBNAIL_INTERVAL, begin, _THUMBNAIL_SHARE)
                    self._thumbnails, self._pictured = [sender], layers
            case InputsQuery():
                return inputs.describe(live_set.current())
            case OutputsQuery(outputs):
                self._canvas._setOutputs(checked_outputs(outputs))
                self.wants_picture = True
            case ProjectorQuery(path, output):
                begin = partial(self._begin_output, max(output, 0))
                self._output = [PreviewSender(path, _PREVIEW_INTERVAL, begin)] if path else []
            case StillQuery(paths):
                self._stills = [
                    PreviewSender(path, _STILL_INTERVAL, partial(self._begin_still, monitor))
                    for monitor, path in paths
                ]
            case PerformQuery(text, cursor, error):
                self._canvas._setPerform(text, cursor, error)
                self.wants_picture = True
            case ProfileQuery():
                return self.profiler.take()
            case CompleteQuery():
                return complete(query, self._box(query.box), self._shared, self._vocabulary)
            case HoverQuery(path, language="python"):
                box = self._box(self._texts.box_of(path))
                return hover.in_python(query, box, self._shared, self._vocabulary, self._texts)
            case HoverQuery():
                return hover.in_source(query, self._texts)
            case ProbeQuery():
                return self._prober.answer(query)
            case ObjectsQuery():
                return objects.describe(self._shared, self._boxes)
            case ViewQuery():
                objects.write(self._shared, self._boxes, query)
        return None

    def _senders(self) -> tuple[PreviewSender, ...]:
        return (*self._preview, *self._output, *self._stills, *self._thumbnails)

    def _box(self, name: str | None) -> Box:
        """Text that is no box's is taken as the prompt's."""
        return self._boxes.by_name.get(name or "", self._calls.prompt.box)

    def _previewer(self, path: str, layer: str | None) -> PreviewSender:
        return PreviewSender(
            path, _PREVIEW_INTERVAL, partial(self._canvas._beginPreview, layer=layer)
        )

    def _begin_still(self, monitor: int | str, width: int, height: int) -> Any:
        return _engine.display().beginStill(self._canvas, monitor, (width, height))

    def _begin_output(self, output: int, width: int, height: int) -> Any:
        return _engine.display().beginPreview(self._canvas, output, (width, height))
