"""Plays clips through an output device, in step with the clocks that they follow."""

import threading
import time
from typing import Any

import numpy as np

from afield.api.notices import mended, notice
from afield.errors import Error
from afield.media import RATE, portaudio
from afield.media.samples import Stereo
from afield.media.signals import Clip

_SLIP = 0.08 * RATE  # how far the sound may stray from the picture before it jumps back to it
_RETRY_SECONDS = 2.0


class Speaker:
    def __init__(self, device: str = "default") -> None:
        self.device = device
        # When the last frame began, and each clip's position and pace then.
        self._frame: tuple[float, list[tuple[Clip, int, float]]] = (0.0, [])
        self._cursors: dict[Clip, float] = {}
        self._closing = threading.Event()
        threading.Thread(target=self._watch, name="afield speaker", daemon=True).start()

    def follow(self, clips: list[Clip]) -> None:
        self._frame = (time.monotonic(), [(clip, clip.position, clip.pace) for clip in clips])

    def close(self) -> None:
        self._closing.set()

    def mix(self, count: int, heard_at: float) -> Stereo:
        """The next samples. The card's clock paces them, so that a late frame is not heard."""
        began, clips = self._frame
        out = np.zeros((count, 2), np.float32)
        cursors = {}
        for clip, position, pace in clips:
            due = position + (heard_at - began) * pace * RATE
            cursor = self._cursors.get(clip, due)
            cursor = cursor if abs(cursor - due) < _SLIP * max(abs(pace), 1) else due
            out += clip.played(cursor, count, pace, wait=False)
            cursors[clip] = cursor + count * pace
        self._cursors = cursors
        return out.clip(-1, 1)

    def _watch(self) -> None:
        try:
            library = portaudio.library()
        except Error as error:
            notice("speaker", f"the sound is analysed but not heard: {error.message}")
            return
        while not self._closing.is_set():
            try:
                if self._play(library):
                    continue
                cause = "it has stopped"
            except (Error, library.PortAudioError) as error:
                cause = str(error)
            if not self._closing.is_set():
                text = f'the sound is analysed but not heard: no sound output "{self.device}"'
                notice(f"speaker {self.device}", f"{text} would play ({cause}). Waiting for it")
            if not self._closing.wait(_RETRY_SECONDS):
                portaudio.rescan()

    def _play(self, library: Any) -> bool:
        """True if it was asked to end, and False if the device stopped."""

        def fill(out: Any, count: int, *_: Any) -> None:
            out[:] = self.mix(count, time.monotonic() + latency)

        with portaudio.in_use():
            # The callback needs the interpreter's lock, so it is given time to wait for it.
            device = portaudio.find("output", self.device)["index"]
            stream = library.OutputStream(
                RATE, 1024, device, channels=2, latency=0.08, callback=fill
            )
            latency = stream.latency
            with stream:
                while stream.active:
                    if self._closing.wait(0.1) or portaudio.must_make_way():
                        return True
                    mended(f"speaker {self.device}")
        return False
