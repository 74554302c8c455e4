"""Says which of a sheet's paths may have changed, a few milliseconds after a save."""

import asyncio
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import watchfiles

from afield.platform import folders
from afield.platform.atomic_file import Stamp, stamp
from afield.platform.paths import identity, with_slashes, within
from afield.sheet import Sheet, is_source

_QUIET_MS = 5  # with no event, after which a burst is taken as over
_LONGEST_BURST_MS = 30
_POLL_SECONDS = 0.25
_MAX_POLLED = 2_000
_DEFERRED_QUIET = 0.5  # seconds
_MAX_DEFERRED = 2_000


class DeferredAssets:
    """Holds back changes to files that the stage is not known to use, until they cease.

    Otherwise a log or a recording in the sheet's folder would be an edit on every frame.
    """

    def __init__(self, changed: Callable[[set[str]], None]) -> None:
        self.used: set[str] = set()
        self._changed = changed
        self._held: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None

    def sift(self, paths: set[str]) -> set[str]:
        """Those that cannot wait. The others go to `changed` later."""
        urgent = {path for path in paths if path in self.used or is_source(path)}
        if paths != urgent:
            self.stop()
            if len(self._held) < _MAX_DEFERRED:
                self._held |= paths - urgent
            self._timer = asyncio.get_running_loop().call_later(_DEFERRED_QUIET, self._release)
        return urgent

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _release(self) -> None:
        held, self._held = self._held, set()
        self._changed(held)


class Watcher:
    """Calls `changed` on the event loop, with None when anything at all may have changed.

    Calls `moved` when the sheet's folder goes, with False, or one takes its name, with True.
    """

    def __init__(
        self,
        sheet: Sheet,
        changed: Callable[[set[str] | None], None],
        moved: Callable[[bool], None],
    ) -> None:
        self._moved = moved
        self._folder = identity(sheet.root)
        self._sheet = sheet
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._polled: dict[str, Stamp] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="watcher", daemon=True)
        self._thread.start()
        self._polling = self._loop.call_later(_POLL_SECONDS, self._poll)

    def also(self, paths: Iterable[str]) -> None:
        """Follow files of which the sheet's folder hears nothing: those outside it, links, and
        those that were named with other capitals than they have."""
        for path in paths:
            file = self._sheet.root / path
            unheard = os.path.isabs(path) or file.is_symlink() or file.parent.is_symlink()
            unheard = unheard or folders.is_misspelt(file)
            unheard = unheard or (self._sheet.only is not None and "/" in path)
            if unheard and path not in self._polled and len(self._polled) < _MAX_POLLED:
                self._polled[path] = stamp(file)

    def stop(self) -> None:
        self._polling.cancel()
        self._stopping.set()
        self._thread.join()

    def _poll(self) -> None:
        self._polling = self._loop.call_later(_POLL_SECONDS, self._poll)
        if (folder := identity(self._sheet.root)) != self._folder:
            self._folder = folder
            self._moved(folder is not None)
        if self._sheet.only:
            # Of a lone file's folder only the top is watched, and a word may be new.
            self._polled = dict.fromkeys(self._sheet.word_paths()[:_MAX_POLLED]) | self._polled
        now = {path: stamp(self._sheet.root / path) for path in self._polled}
        paths = {path for path, found in now.items() if found != self._polled[path]}
        self._polled = now
        if paths:
            self._changed(paths)

    def _watch(self) -> None:
        polling: bool | None = None
        while not self._stopping.is_set():
            try:
                self._relay(self._sheet.root, polling)
            except FileNotFoundError:
                self._stopping.wait(_POLL_SECONDS)  # the folder is gone, and may come back
            except (OSError, RuntimeError):
                polling = True  # the user's quota of inotify watches is spent
                self._stopping.wait(_POLL_SECONDS)

    def _relay(self, root: Path, polling: bool | None) -> None:
        """Returns when the folder has been replaced by another of its name."""
        folder = root.stat().st_ino
        bursts = watchfiles.watch(
            root,
            watch_filter=None,
            debounce=_LONGEST_BURST_MS,
            step=_QUIET_MS,
            stop_event=self._stopping,
            rust_timeout=int(_POLL_SECONDS * 1000),
            yield_on_timeout=True,
            force_polling=polling,
            recursive=self._sheet.only is None,
            ignore_permission_denied=True,
        )
        for count, burst in enumerate(bursts):
            paths = {within(path, root) for _, path in burst}
            if root.stat().st_ino != folder or with_slashes(root) in paths:
                return
            if count == 0:
                self._loop.call_soon_threadsafe(self._changed, None)  # saved before the watch began
            if paths:
                self._loop.call_soon_threadsafe(self._changed, paths)
