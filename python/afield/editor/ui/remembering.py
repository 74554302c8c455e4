"""Puts the panels, texts and cursors back as a sheet was left, and keeps that record up to date."""

import time
from contextlib import suppress

from afield.editor import view_memory
from afield.editor.ui.code import CodePanel
from afield.editor.ui.layout import Layout
from afield.editor.view_memory import View

_INTERVAL = 2.0  # seconds: the most that a killed editor forgets


class Remembering:
    def __init__(self, layout: Layout, code: CodePanel) -> None:
        self._layout, self._code, self._session = layout, code, code.session
        view = self._stored = view_memory.load(code.session.sheet)
        self._due = time.monotonic() + _INTERVAL
        with suppress(TypeError, AttributeError, ValueError):  # it was edited by hand
            layout.restore(view.layout)
        code.size, code.left_at = view.code_size or code.size, dict(view.texts)
        code.session.selected, code.session.path = view.box, view.path

    def keep(self, at_once: bool = False) -> None:
        session, code = self._session, self._code
        if not session.joined or not (at_once or time.monotonic() >= self._due):
            return
        self._due = time.monotonic() + _INTERVAL
        view = View(
            layout=self._layout.state(),
            box=session.selected,
            path=session.path,
            code_size=code.size,
            texts=code.text_views(),
        )
        if view != self._stored:
            self._stored = view
            view_memory.store(session.sheet, view)
