"""Opens the sound that sheet.toml names, drives the bindings to it, and plays what is audible."""

from collections.abc import Callable
from typing import Any

from afield import _context
from afield._engine import BeatTracker, Box, Run
from afield.api.notices import mended, notice
from afield.control.bindings import Bindings
from afield.errors import Error
from afield.media import RATE, sound_sources
from afield.media.files import resolve
from afield.media.microphone import Microphone
from afield.media.samples import FileSamples
from afield.media.signals import Clip
from afield.media.sound import Sound, refresh_copies
from afield.media.sound_sources import sheet_sound
from afield.media.speaker import Speaker
from afield.media.streams import held, is_live
from afield.platform.atomic_file import Stamp, stamp
from afield.protocol.events import SoundEvent
from afield.sheet import Settings, duration

_TEMPOS = [68.0, 184.0]


class Mixer:
    def __init__(self) -> None:
        self._table: dict[str, Any] = {}
        self._stamp: Stamp = None
        self._runs: dict[str, Run] = {}
        self._speaker: Speaker | None = None
        self._cut_at: float | None = None  # the duration, if it is only the default one
        #: The slowest and the fastest, if the tempo follows the sound.
        self._tempos: list[float] | None = None
        self._tracker: BeatTracker | None = None

    def configure(self, settings: Settings) -> None:
        self._cut_at = None if "duration" in settings else duration(settings)
        tempo = settings.get("tempo", {})
        tempos = tempo.get("range", _TEMPOS) if tempo.get("follow") == "sound" else None
        if tempos != self._tempos:
            self._tempos, self._tracker = tempos, None
        if (table := settings.get("sound", {})) != self._table:
            self._table = table
            self._open_given()

    def _open_given(self) -> None:
        options = dict(self._table)
        file, device = options.pop("file", None), options.pop("device", None)
        known = {
            key: options[key] for key in options.keys() & {"start", "loop", "follow", "volume"}
        }
        gain = options.get("gain", 1.0)
        mended("sheet's sound")
        self._end("given")
        sheet_sound.given = None
        try:
            if file is not None:
                self._stamp = stamp(resolve(file))
                sheet_sound.given = self._own(
                    "given", lambda: sound_sources.soundFromFile(file, gain=gain, **known)
                )
            elif device is not None:
                sheet_sound.given = self._own(
                    "given", lambda: sound_sources.soundFromDevice(device, gain=gain)
                )
        except Error as error:
            if not is_live():
                raise Error(error.message, "sheet.toml") from None
            notice("sheet's sound", error.message)

    def _own(self, name: str, make: Callable[[], Sound]) -> Sound:
        """Open a sound under a run of the mixer's own, which holds it until `_end(name)`."""
        self._runs[name] = Run(Box("_set"))
        outer = Run.setCurrent(self._runs[name])
        try:
            return make()
        finally:
            Run.setCurrent(outer)

    def _end(self, name: str) -> None:
        if name in self._runs:
            self._runs.pop(name).retire()

    def check_files(self) -> None:
        """Called now and then in a live show, for a file that has come or changed."""
        file = self._table.get("file")
        if file is not None and stamp(resolve(file)) != self._stamp:
            self._open_given()
        for clip in sound_sources.audible():
            if isinstance(clip, Clip) and isinstance(clip.samples, FileSamples) and self._cut_at:
                seconds = (clip.samples.length(wait=False) or 0) / RATE
                if seconds > self._cut_at + 1 and clip.playback.follow == "timeline":
                    name = clip.samples.path.name
                    text = f"the timeline loops after {self._cut_at:g} s, before {name} ends"
                    notice(f"cut {name}", f"{text}: put duration = {seconds:.1f} in sheet.toml")

    def poll(self, resting: bool) -> list[SoundEvent]:
        """While the sheet is `resting`, nothing is played, and what is heard is dropped."""
        if resting:
            self._play([])
        microphones = (it for it in sound_sources.audible() if isinstance(it, Microphone))
        events = [event for microphone in microphones for event in microphone.poll()]
        return [event for event in events if not (resting and event.samples)]

    def hear(self, event: SoundEvent) -> None:
        for signal in sound_sources.audible():
            if isinstance(signal, Microphone) and signal.device == event.device:
                signal.hear(event)

    def find_beat(self, bpm: float) -> BeatTracker | None:
        """Hear the sheet's sound since the last frame. None while that has no beat."""
        assert self._tempos
        self._tracker = self._tracker or BeatTracker(bpm, *self._tempos)
        signal = sheet_sound._signal()
        if not signal.available:
            self._tracker = None
        elif (count := signal.position - signal.previous) > 0:
            self._tracker.listen(signal.read, signal.position - min(count, RATE), min(count, RATE))
        return self._tracker if self.has_beat else None

    @property
    def has_beat(self) -> bool:
        return self._tracker is not None and self._tracker.locked

    def advance(self, bindings: Bindings, opening: bool) -> None:
        """Call it after the streams have moved. While `opening`, a box may yet open a sound."""
        wanted = "sound" in bindings.kinds or sheet_sound in held.active() or self._tempos
        if not wanted or sheet_sound.opened() or "file" in self._table:
            self._end("listening")
            sheet_sound.listening = None
        elif not sheet_sound.listening and not opening:
            sheet_sound.listening = self._own("listening", sound_sources.soundFromDevice)
        for source, bound in bindings.sources("sound"):
            name, _, band = source.partition("/")
            value = sheet_sound.bands[int(band)] if band else getattr(sheet_sound, name)
            for binding in bound:
                binding.move([min(float(value), 1.0)])
        refresh_copies()
        self._play([it for it in sound_sources.audible() if isinstance(it, Clip) and it.volume > 0])

    def _play(self, clips: list[Clip]) -> None:
        device = self._table.get("output", "default")
        if self._speaker and self._speaker.device != device:
            self._speaker.close()
            self._speaker = None
        if clips and self._speaker is None and _context.current().mode == "live":
            self._speaker = Speaker(device)
        if self._speaker:
            self._speaker.follow(clips)

    @property
    def level(self) -> float | None:
        return sheet_sound.level if sheet_sound.opened() or sheet_sound.listening else None

    def close(self) -> None:
        if self._speaker:
            self._speaker.close()
        for name in list(self._runs):
            self._end(name)
        sheet_sound.given = sheet_sound.listening = None
