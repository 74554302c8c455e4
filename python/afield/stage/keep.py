"""The stage's side of `keep`: state that outlives a box's runs, and survives a failed edit."""

from collections.abc import Callable
from typing import Any

from afield import _engine
from afield._context import same_inputs
from afield.stage.box import Box, Kept, Run
from afield.stage.chance import drawing_from
from afield.stage.undo import UndoLog


def keep(
    run: Run,
    within: UndoLog | None,
    name: str,
    make: Callable[[], Any],
    inputs: tuple[Any, ...],
) -> Any:
    box = run.box
    kept = box.kept.get(name)
    if kept is None or not same_inputs(kept.inputs, inputs):
        native = _engine.Run(box.native)
        outer = _engine.Run.setCurrent(native)
        try:
            with drawing_from(run.chance and run.chance.branch("keep", name)):
                kept = Kept(make(), inputs, native)
            if fill := box.saved.get(name) or run.saved.pop(name, None):
                kept.value = fill(run, inputs, kept.value)
        except BaseException:
            native.rollBack()
            raise
        finally:
            _engine.Run.setCurrent(outer)
        _replace(box, name, kept, within)
    elif not kept.native.active:
        kept.native.resume()
        if within is not None:
            within.on_roll_back(kept.native.suspend)
    if name not in run.keeps:
        run.keeps.add(name)
        kept.late = run.settled
    return kept.value


def settle(run: Run) -> None:
    """A good run has had its first step: release what it did not ask for."""
    run.settled = True
    saved, run.box.saved = run.box.saved, {}
    run.saved |= {name: fill for name, fill in saved.items() if name not in run.keeps}
    for name, kept in list(run.box.kept.items()):
        if name not in run.keeps and not kept.late:
            _replace(run.box, name, None, None)
        kept.late = False


def drop_all(box: Box, within: UndoLog | None) -> None:
    for name in list(box.kept):
        _replace(box, name, None, within)


def _replace(box: Box, name: str, new: Kept | None, within: UndoLog | None) -> None:
    old = box.kept.pop(name, None)
    if new is not None:
        box.kept[name] = new
    was_active = old is not None and old.native.active

    def commit() -> None:
        if old is not None:
            old.native.retire()
        if new is not None:
            new.native.commit()

    def undo() -> None:
        if new is not None:
            del box.kept[name]
            new.native.rollBack()
        if old is not None:
            box.kept[name] = old
            if was_active:
                old.native.resume()

    if within is None:
        commit()
        return
    if old is not None:
        old.native.suspend()
    within.on_commit(commit)
    within.on_roll_back(undo)
