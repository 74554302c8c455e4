"""Lists the machine's sound devices and cameras for the set-up's panel.

That is slow, and PortAudio can do it only while it has no stream open. So it is done in the editor,
on a thread, where it cannot hold up the show.
"""

import re
import threading
import time
from collections.abc import Callable

from afield.errors import Error
from afield.media import portaudio
from afield.platform import devices

_INTERVAL = 2.0  # seconds


class DeviceLists:
    def __init__(self, wake: Callable[[], None]) -> None:
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        #: Why there are neither, if that is known.
        self.no_sound = ""
        self.cameras: list[str] = []
        self._wake = wake
        self._due = 0.0
        self._changed = False
        self._cards: set[str] | None = None

    def refresh(self) -> bool:
        """Look again if it is time to. True if the last look found a change."""
        if time.monotonic() >= self._due:
            if time.monotonic() > self._due + _INTERVAL:  # the panel has been out of view
                self._cards = None
            self._due = float("inf")
            threading.Thread(target=self._look, name="devices", daemon=True).start()
        changed, self._changed = self._changed, False
        return changed

    def _look(self) -> None:
        before = self.inputs, self.outputs, self.no_sound, self.cameras
        try:
            self.cameras = list(dict.fromkeys(devices.cameras().values()))
        except OSError:
            self.cameras = []
        # Listing opens each device for a moment, and the show could not have it then.
        if (cards := devices.sound_cards()) != self._cards:
            self._cards = cards
            self._list_sound()
        self._due = time.monotonic() + _INTERVAL
        if before != (self.inputs, self.outputs, self.no_sound, self.cameras):
            self._changed = True
            self._wake()

    def _list_sound(self) -> None:
        try:
            portaudio.rescan()
            self.inputs, self.outputs = (lasting(portaudio.names(it)) for it in ("input", "output"))
        except Error as error:
            self.no_sound = error.message


def lasting(names: list[str]) -> list[str]:
    """Without the numbers that ALSA gives a device anew each time that it is plugged in, unless
    only those tell two apart. A MIDI device's name is not said twice."""
    short = [re.sub(r"^([^:]+):(?=\1)| \(hw:\d+,\d+\)$| \d+:\d+$", "", name) for name in names]
    return [it if short.count(it) == 1 else name for it, name in zip(short, names, strict=True)]
