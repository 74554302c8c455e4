"""A kernel, a shader or another host's effect that is a box by itself."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from afield import _context, _engine
from afield.api.handlers import CanvasEvent
from afield.errors import Error
from afield.hosts import lone as effects
from afield.hosts.by_name import open_picture
from afield.sheet import boxes_in
from afield.stage.box import Run
from afield.stage.boxes import Boxes
from afield.stage.vocabulary import Vocabulary

#: A press and a release within this many pixels are a click, and not a drag.
_CLICK = 3


class _Parts(NamedTuple):
    #: The picture on the canvas.
    shown: Any
    #: Gives the texture that other boxes read.
    out: Callable[[], Any]
    #: What takes its arguments.
    program: Any
    #: Its `_r`, which a progressive picture does not have.
    step: Callable[[], Any] | None


class StageParts(NamedTuple):
    """What a lone box needs of the stage."""

    canvas: Any
    vocabulary: Vocabulary
    boxes: Boxes
    root: str
    #: As in `StageOptions`.
    input: str | None
    alpha: bool


class Lone:
    """What the box's name means to other boxes. Assigning sets an argument or a uniform."""

    _parts: _Parts

    def __init__(self, parts: _Parts, tiled: bool) -> None:
        vars(self).update(_parts=parts)
        if not tiled:  # the editor's viewer finds only what is stored
            vars(self).update(out=parts.out())

    @cached_property
    def out(self) -> Any:
        """Its picture, a texture."""
        return self._parts.out()

    @property
    def texture(self) -> Any:
        """So that the box's name is a picture."""
        return self.out

    def draw(self) -> None:
        """Draw this frame's picture. A progressive one refines by itself, and needs no call."""
        if self._parts.step:
            self._parts.step()

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._parts.program, name, value)


class Progressive(Lone):
    """Its texture is another from one sample to the next."""

    @property
    def out(self) -> Any:
        """Its picture as it is now, a texture."""
        return self._parts.out()

    def _picture(self) -> Any:
        return self._parts.shown


class _LateStep:
    """A box that reads other pictures, such as `_below`, steps when its turn to be drawn comes,
    since only then are they this frame's. The canvas calls `prepare` at that moment."""

    def __init__(self, step: Callable[[], Any], program: Any) -> None:
        self._step, self._program = step, program
        self._box = _engine.Run.current().box.name
        self._late = _context.current().owned(step)
        self._due, self._tried = program._namesPictures(), False

    def step(self) -> None:
        self._due = self._program._namesPictures()
        # The first step is a part of the edit, which fails with it.
        if not (self._due and self._tried):
            self._step()
        self._tried = True

    def prepare(self) -> None:
        # By the time that it is drawn, every box has had its turn to set a uniform.
        if _engine.isDrawing() and not isinstance(self._program, _engine.Kernel):
            self._program._warnOfUnfed(self._box)
        if self._due and _engine.isDrawing():
            self._due = False
            self._late()


def start(stage: StageParts, run: Run) -> None:
    """Does what the box's Python would, if it had any."""
    shown = run.scope[run.box.name] = show(stage, run)
    if not isinstance(shown, Progressive):
        run.scope["_r"] = shown.draw


def show(stage: StageParts, run: Run) -> Lone:
    """Show the file that is the box, or that would be if it had no Python."""
    box, kind, main = run.box, run.box.kind, run.box.main
    if kind == "python":
        paths = (path for path in box.files if path != box.main)
        texts = {it: _engine.readFile(it).decode(errors="replace") for it in paths}
        if (found := boxes_in(texts).get(box.name)) is None:
            raise Error(f"there is no kernel in {box.name}.cl, and no {box.name}.frag, to show")
        main = found.main
        kind = "effect" if effects.claims(main, texts[main], found.files) else found.kind
    if kind == "effect":
        parts = _effect(stage, run, main)
    else:
        parts = _kernel(stage, run, main) if kind == "kernel" else _shader(stage, run)
    stage.canvas.show(parts.shown, blend="alpha" if stage.alpha else None)
    if (step := parts.step) is None:
        return Progressive(parts, tiled=True)

    def step_unless_progressive() -> None:
        # A saved include can make it so.
        run.ask_again() if _engine.isProgressive(parts.program) else step()

    return Lone(parts._replace(step=step_unless_progressive), stage.canvas._tiled)


def _progressive(stage: StageParts, program: Any) -> _Parts:
    """The engine draws it when it is needed. It takes no steps, so at rest it costs nothing."""
    canvas, shown = stage.canvas, _engine.picture(program)
    _engine.noteBuild(program)  # after a save it may be progressive no longer
    _engine.offerCamera(program, canvas)
    pressed = (0.0, 0.0)

    def press(event: CanvasEvent) -> None:
        nonlocal pressed
        pressed = (event.x, event.y)

    def release(event: CanvasEvent) -> None:
        if event.button == 0 and math.dist(pressed, (event.x, event.y)) <= _CLICK:
            pixel = math.floor(event.x), math.floor(event.y)
            _engine.focusAt(program, event.width, event.height, *pixel)

    canvas.onMousePress.register(press)
    canvas.onMouseRelease.register(release)
    return _Parts(shown, shown._texture, program, None)


def _drawn_into(out: Any, program: Any, step: Callable[[], Any]) -> _Parts:
    late = _LateStep(step, program)
    return _Parts(_engine.preparedBy(out, late.prepare), lambda: out, program, late.step)


def _kernel(stage: StageParts, run: Run, file: str) -> _Parts:
    api = stage.vocabulary
    kernel = api["makeKernelFromElement"](api["cl"], run.box.handle)
    if _engine.isProgressive(kernel):
        return _progressive(stage, kernel)
    out = api["makeTexture"](format="rgba32f")

    def step() -> None:
        # An edit can move it.
        index = kernel._firstOutput()
        if index is None:
            raise Error(
                "a kernel with no Python box draws into an image: give it an argument such as "
                "write_only image2d_t out, or start the file's name with _ if it is not a box",
                file,
                1,
            )
        kernel[index] = out
        kernel.run(out)

    return _drawn_into(out, kernel, step)


def _shader(stage: StageParts, run: Run) -> _Parts:
    shader = stage.vocabulary["makeShaderFromElement"](run.box.handle)
    if _engine.isProgressive(shader):
        _warn_of_unfed(stage, shader, run.box.name)
        return _progressive(stage, shader)
    if stage.canvas._tiled and not shader._namesPictures():
        return _tiled_shader(stage, shader, run.box.name)
    out = stage.vocabulary["makeTexture"](format="rgba32f")
    return _drawn_into(out, shader, lambda: shader._fill(out, {}))


def _warn_of_unfed(stage: StageParts, shader: Any, box: str) -> None:
    """Another box may yet set a uniform, but only one that names this box."""
    others = (it.text or "" for it in stage.boxes.by_name.values() if it.name != box)
    if not any(box in text for text in others):
        shader._warnOfUnfed(box)


def _tiled_shader(stage: StageParts, shader: Any, box: str) -> _Parts:
    """It is drawn a tile at a time, at any size. A whole texture is made only if a box reads it."""
    whole = None
    _warn_of_unfed(stage, shader, box)

    def step() -> None:
        if whole is not None:
            shader._fill(whole, {})

    def out() -> Any:
        nonlocal whole
        if whole is None:
            whole = stage.vocabulary["makeTexture"](format="rgba32f")
            step()
        return whole

    return _Parts(shader._asPicture(), out, shader, step)


def _effect(stage: StageParts, run: Run, file: str) -> _Parts:
    picture = stage.input and open_picture(Path(stage.input))
    alone = effects.start(Path(stage.root, file), picture)
    # Only a step gives the texture. This is frame 0's, and like any step it is no dependency.
    recording = run.native.recording
    run.native.recording, run.stepped = False, run.began
    parts = _drawn_into(alone.step(), alone.inputs(run.box.handle), alone.step)
    if run.box.kind == "python":  # whose text goes on
        run.native.recording = recording
    return parts
