"""Sound from an input device.

Its samples become events, and the signal is made from those alone, so that a recording replays.
"""

import base64
import threading
import time
from collections import deque
from typing import Any

import numpy as np

from afield import _context
from afield.api.notices import mended, notice
from afield.errors import Error
from afield.media import RATE, portaudio
from afield.media.samples import FULL_SCALE, Resampler, Stereo, window
from afield.media.signals import Signal
from afield.media.streams import is_live
from afield.protocol.events import SoundEvent

_KEPT = 2 * RATE  # samples: more than any analysis looks back
_BLOCK = 256
_RETRY_SECONDS = 1.0


class Microphone(Signal):
    def __init__(self, device: str) -> None:
        self.device = device
        self._samples = np.zeros((2 * _KEPT, 2), np.float32)
        self._filled = _KEPT
        self._received = 0
        self._sent = 0  # to the soundtrack
        self._input = InputDevice(device) if is_live() else None
        if _context.current().mode == "render":
            text = "a render does not listen to a sound device, so the sound is silent"
            notice("sound device", f"{text}: give the sheet a file, or replay a recording")

    def poll(self) -> list[SoundEvent]:
        return self._input.poll() if self._input else []

    def hear(self, event: SoundEvent) -> None:
        """An event with no samples says that the device has gone."""
        self.available = event.samples is not None
        if event.samples is None:
            self._samples[:] = 0
            return
        data = np.frombuffer(base64.b64decode(event.samples), "<i2")
        new = data.reshape(-1, event.channels or 1)[-_KEPT:]
        if self._filled + len(new) > len(self._samples):
            self._samples[:_KEPT] = self._samples[self._filled - _KEPT : self._filled]
            self._filled = _KEPT
        self._samples[self._filled : self._filled + len(new)] = new / np.float32(FULL_SCALE)
        self._filled += len(new)
        self._received += len(new)

    def _advance(self) -> None:
        self.previous, self.position = self.position, self._received

    def read(self, start: int, count: int) -> Stereo:
        return window(self._samples[: self._filled], start - self._received + self._filled, count)

    def heard(self, count: int) -> Stereo:
        # Samples arrive in uneven lots. Running a little behind them keeps the sound unbroken,
        # and it skips only when it has run dry or fallen far back.
        spare = self._received - self._sent - count
        if not 0 <= spare <= RATE // 4:
            self._sent = self._received - count - 4 * _BLOCK
        self._sent += count
        return self.read(self._sent - count, count) if self.available else super().heard(count)

    def _close(self) -> None:
        if self._input:
            self._input.close()


class InputDevice:
    """Keeps an input stream open, through the device's comings and goings."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._blocks: deque[tuple[Any, int]] = deque(maxlen=_KEPT // _BLOCK)
        self._last_block = 0.0
        self._open = False
        self._told_open = False
        self._resampler: Resampler | None = None
        self._closing = threading.Event()
        threading.Thread(target=self._watch, name="afield sound", daemon=True).start()

    def poll(self) -> list[SoundEvent]:
        parts = []
        for _ in range(len(self._blocks)):
            samples, rate = self._blocks.popleft()
            if rate == RATE:
                parts.append(np.broadcast_to(samples, (len(samples), 2)))
            elif self._resampler:
                parts.extend(self._resampler.array(samples, rate))
        if parts:
            self._told_open = True
            samples = np.concatenate(parts).astype("<i2")
            channels = 1 if np.array_equal(*samples.T) else 2
            text = base64.b64encode(samples[:, :channels].tobytes()).decode()
            return [SoundEvent(self._device, text, channels)]
        if self._told_open and not self._open:
            self._told_open = False
            return [SoundEvent(self._device, None)]
        return []

    def close(self) -> None:
        self._closing.set()

    def _watch(self) -> None:
        topic = f"sound device {self._device}"
        try:
            library = portaudio.library()
            self._resampler = Resampler()
        except Error as error:
            notice(topic, error.message)
            return
        while not self._closing.is_set():
            try:
                if self._listen(library, topic):
                    continue
                cause = "it has stopped"
            except (Error, library.PortAudioError) as error:
                cause = str(error)
            self._open = False
            if not self._closing.is_set():
                text = f'cannot listen to the sound input "{self._device}": {cause}'
                notice(topic, f"{text}. It is silent until it is there")
            if not self._closing.wait(_RETRY_SECONDS):
                portaudio.rescan()

    def _listen(self, library: Any, topic: str) -> bool:
        """True if it was asked to end, and False if the device stopped."""
        with portaudio.in_use():
            found = portaudio.find("input", self._device)
            rate = round(found["default_samplerate"])

            def arrive(samples: Any, *_: Any) -> None:
                self._blocks.append((samples.copy(), rate))
                self._last_block = time.monotonic()

            with library.InputStream(
                device=found["index"],
                channels=min(found["max_input_channels"], 2),
                samplerate=rate,
                blocksize=_BLOCK,
                dtype="int16",
                callback=arrive,
            ) as stream:
                self._open, self._last_block = True, time.monotonic()
                while stream.active and time.monotonic() - self._last_block < 3.0:
                    if self._closing.wait(0.1) or portaudio.must_make_way():
                        return True
                    if self._told_open:
                        mended(topic)
        return False
