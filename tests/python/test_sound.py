"""Sound from files that the tests make, and from a stand-in for PortAudio's streams."""

import time
from contextlib import closing

import av
import numpy as np
import pytest
import sounddevice

import afield
from afield.media import microphone, sound_sources
from afield.media.speaker import Speaker
from afield.media.streams import held
from media import clicks, tone, write_wav
from playing import until
from set_rig import Rig


@pytest.fixture
def rig():
    with Rig("render") as made:
        yield made


def onsets(rig, heard, seconds):
    first = rig.number
    return [first + n for n in range(round(seconds * rig.fps)) if rig.frame() or heard.onset]


@pytest.mark.parametrize("rate", [48_000, 44_100, 8000])
def test_440_hz_lands_in_its_band_at_its_amplitude(rig, tmp_path, rate):
    heard = afield.soundFromFile(write_wav(tmp_path / "a.wav", tone(440, 1, rate), rate))
    rig.frames(30)
    np.testing.assert_allclose(heard.bands, np.eye(10)[4] * 0.5, atol=0.003)
    assert heard.spectrum.argmax() == round(440 / (48_000 / 2048))
    got = [heard.level, heard.bass, heard.mid, heard.treble, heard.band(380, 500)]
    np.testing.assert_allclose(got, [0.5, 0, 0.5, 0, 0.5], atol=0.003)
    times = (np.arange(2048) - 1024) / 48_000 + 29 / 60
    np.testing.assert_allclose(heard.waveform, 0.5 * np.sin(2 * np.pi * 440 * times), atol=0.002)
    assert heard.duration == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "mp3"), ("a.flac", "flac"), ("a.m4a", "aac")]
)
def test_compressed_files_keep_their_time(rig, tmp_path, name, codec):
    samples = clicks([0.5, 1.0], 1.5, 44_100).astype(np.float32)[None]
    frame = av.AudioFrame.from_ndarray(samples, "flt", "mono")
    frame.sample_rate, frame.pts = 44_100, 0
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream(codec, 44_100, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode()])
    assert onsets(rig, afield.soundFromFile(tmp_path / name), 1.5) == [30, 60]


@pytest.mark.parametrize("fps", [24, 60, 144])
@pytest.mark.parametrize("beneath", ["nothing", "chord", "noise"])
def test_clicks_at_120_a_minute_are_onsets_within_a_frame(rig, tmp_path, fps, beneath):
    rig.fps, times = fps, 0.507 + np.arange(6) / 2
    bed = {
        "nothing": 0,
        "chord": sum(tone(hertz, 4, amplitude=0.07) for hertz in (55, 220, 277, 330)),
        "noise": np.random.default_rng(2).normal(0, 0.02, 4 * 48_000),
    }[beneath]
    heard = afield.soundFromFile(write_wav(tmp_path / "a.wav", clicks(times, 4) + bed))
    rig.frames(fps // 4)
    np.testing.assert_allclose(onsets(rig, heard, 3), times * fps, atol=1)


def test_a_frame_sounds_the_same_however_it_is_reached(tmp_path):
    path = write_wav(tmp_path / "a.wav", clicks([0.4, 0.9], 2) + tone(100, 2, amplitude=0.1))
    results = []
    for first in (0, 57):
        with Rig("render") as rig:
            heard, rig.number = afield.soundFromFile(path), first
            while rig.number <= 57:
                rig.frame()
                now = np.hstack([heard.pulse, heard.bands, heard.read("shadertoy").ravel()])
            results.append(now)
    np.testing.assert_array_equal(*results)
    assert results[0][0] == pytest.approx(np.exp(-0.05 / 0.15), abs=0.05)


def test_what_shadertoy_and_isf_expect(rig):
    left = tone(100 * 48_000 / 2048, amplitude=0.01)
    heard = afield.soundFromArray(np.stack([left, np.zeros_like(left)], axis=1), gain=2)
    rig.frames(40)
    spectrum, wave = heard.read("shadertoy") * 255
    # Web Audio: a Blackman window, whose mean is 0.42, and -100 to -30 dB as a byte.
    assert spectrum[100] == pytest.approx(int(255 * (20 * np.log10(0.01 * 0.21) + 100) / 70))
    assert (spectrum[300], wave.min(), wave.max()) == pytest.approx((0, 126, 129))
    audio, fft = heard.read("audio", 256), heard.read("audioFFT", 16)
    assert audio.shape == (2, 256) and (audio[1] == 0.5).all()
    assert audio[0].max() == pytest.approx(0.51, abs=1e-3)
    np.testing.assert_allclose(fft, [np.eye(16)[1] * 0.02, np.zeros(16)], atol=1e-5)


def test_the_soundtrack_is_the_mix_on_the_timeline(rig, tmp_path):
    assert sound_sources.soundtrack(800) is None
    ramp = np.arange(3000) / 32768
    afield.soundFromFile(write_wav(tmp_path / "a.wav", ramp), start=0.025, loop=True, volume=0.5)
    with rig.box() as run:
        afield.soundFromArray(np.full((48_000, 2), (0.25, 0.0)))
    parts = []
    for number in range(12):
        if number == 6:
            run.retire()
        rig.frame()
        parts.append(sound_sources.soundtrack(800))
    want = np.hstack([np.zeros(1200), np.resize(ramp, 8400)])[:, None] * [0.5, 0.5]
    want[:4800, 0] += 0.25
    np.testing.assert_allclose(np.concatenate(parts), want, atol=1e-7)


def test_bands_and_onsets_drive_parameters(rig, tmp_path):
    path = write_wav(tmp_path / "a.wav", tone(440, 1, amplitude=0.25) + clicks([0.5], 1))
    rig.configure(
        f"sound.file = '{path}'\n"
        'boxes.a.bind.size = { from = "sound:band/4", range = [0, 40] }\n'
        'boxes.a.bind.hit = { from = "sound:onset" }'
    )
    size, hit = rig.declare("a.size", "float", 0.0), rig.declare("a.hit", "trigger", False)
    assert [n for n in range(50) if rig.frame() or hit.read()] == [0, 30]
    assert size.read() == pytest.approx(10, abs=0.05)
    assert not rig.warnings


def test_an_edit_keeps_the_sound_and_the_last_run_closes_it(rig, tmp_path):
    path = write_wav(tmp_path / "a.wav", tone(440))
    with rig.box() as first:
        before = afield.soundFromFile(path)
    with rig.box() as second:
        assert afield.soundFromFile(path) is before
    first.retire()
    rig.frame()
    assert len(sound_sources.audible()) == 1
    second.retire()
    rig.frame()
    assert not list(held.active())


def test_unreadable_sound_is_named_with_the_cause(rig, tmp_path):
    (tmp_path / "text.mp3").write_text("not sound")
    (tmp_path / "empty.wav").touch()
    for name, cause in [
        ("gone.wav", "No such file"),
        ("text.mp3", "Invalid"),
        ("empty.wav", "Inv"),
    ]:
        with pytest.raises(afield.Error, match=f"cannot read the sound .*{name}: {cause}"):
            afield.soundFromFile(tmp_path / name)
    with pytest.raises(afield.ArgumentError, match=r"not float64 in the shape \(2, 100\)"):
        afield.soundFromArray(np.zeros((2, 100)))


def test_the_speaker_is_unbroken_by_late_frames_and_follows_a_jump(rig):
    ramp = np.arange(96_000) / 96_000
    heard = afield.soundFromArray(ramp)
    speaker = Speaker()
    speaker.close()
    rig.frame()
    parts = []
    for number, lateness in enumerate([0, 0.02, -0.01, 0.03]):
        speaker.follow(sound_sources.audible())
        parts.append(speaker.mix(800, speaker._frame[0] + lateness))
        rig.number = number + 1
        rig.frame()
    np.testing.assert_allclose(np.concatenate(parts)[:, 0], ramp[:3200], atol=1e-7)
    heard.seek(1.5)
    speaker.follow(sound_sources.audible())
    assert speaker.mix(800, speaker._frame[0])[0, 0] == pytest.approx(0.75)


class Card:
    """One input at 44.1 kHz, which the test feeds, plugs in and pulls out."""

    def __init__(self, monkeypatch):
        self.plugged, self.callback = False, None
        monkeypatch.setattr(microphone, "_RETRY_SECONDS", 0.01)
        monkeypatch.setattr(sounddevice, "query_devices", self._devices)
        monkeypatch.setattr(sounddevice, "InputStream", self._open)
        monkeypatch.setattr(microphone.portaudio, "rescan", lambda: None)

    def _devices(self):
        card = {
            "index": 0,
            "name": "USB Desk",
            "max_input_channels": 1,
            "default_samplerate": 44100,
        }
        return [card] if self.plugged else []

    def _open(self, callback, **options):
        self.callback = callback
        return self

    @property
    def active(self):
        return self.plugged

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.callback = None

    def play(self, samples):
        self.callback((samples[:, None] * 32768).astype(np.int16), len(samples), time.time(), 0)


def test_live_sound_comes_and_goes_and_replays_from_its_events(monkeypatch):
    card, log, shown = Card(monkeypatch), [], []
    samples = tone(440, 1, 44_100, 0.25) + clicks([0.5], 1, 44_100)
    with Rig("live") as rig:
        heard = afield.soundFromDevice("usb")
        until(lambda: rig.live() or rig.warnings)
        assert (heard.available, heard.level) == (False, 0)
        card.plugged = True
        until(lambda: card.callback)
        for block in samples.reshape(60, -1):
            card.play(block)
            log.append(rig.live())
            shown.append((heard.level, heard.onset))
        assert heard.available and heard.bands[4] == pytest.approx(0.25, abs=0.003)
        assert [n for n, (_, onset) in enumerate(shown) if onset] == [0, 30]
        assert len(rig.warnings) == 1 and 'sound input "usb"' in rig.warnings[0]
        card.plugged = False
        until(rig.live)
        assert (heard.available, heard.level, heard.pulse) == (False, 0, 0)
    with Rig("replay") as rig:
        heard, track = afield.soundFromDevice("usb"), []
        for events, then in zip(log, shown, strict=True):
            rig.frame(*events)
            assert (heard.level, heard.onset) == then
            track.append(sound_sources.soundtrack(800))
    # An unbroken sine obeys this recurrence, and a gap or a repeat would not.
    wave = np.concatenate(track)[4000:20_000, 0]
    assert (
        np.abs(wave[2:] + wave[:-2] - 2 * np.cos(2 * np.pi * 440 / 48_000) * wave[1:-1]).max()
        < 1e-3
    )
    assert wave.max() == pytest.approx(0.25, abs=0.002)


def test_an_input_that_is_plugged_in_is_found_while_an_output_plays(tmp_path, monkeypatch):
    """With PortAudio itself, on cards that ALSA makes of files."""

    def plug(name, options):
        cards[name] = f"pcm.{name} {{ type file slave.pcm {{ type null }} {options} }}\n"
        (tmp_path / "alsa.conf").write_text("".join(cards.values()))

    def plays_on():
        before = len(blocks)
        until(lambda: len(blocks) > before + 2)

    cards, blocks, portaudio = {}, [], microphone.portaudio
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    monkeypatch.setattr(portaudio.devices, "sound_cards", lambda: set(cards))
    monkeypatch.setattr(microphone, "_RETRY_SECONDS", 0.05)
    # These cards have no clock, and would take all that they are given.
    monkeypatch.setattr(Speaker, "mix", lambda *_: blocks.append(time.sleep(0.02)) or 0)
    cards["broken"] = "pcm.broken { type file }\n"  # PortAudio 19.6 aborts if every device works
    plug("hall", 'file "/dev/null"')
    until(lambda: portaudio.rescan() or "hall" in portaudio.names("output"))
    with Rig("live") as rig, closing(Speaker("hall")):
        plays_on()
        heard = afield.soundFromDevice("desk")
        until(lambda: rig.live() or rig.warnings)
        plug("desk", 'file "/dev/null" infile "/dev/urandom"')
        until(lambda: rig.live() and heard.level > 0.1)
        plays_on()
        assert len(rig.warnings) == 1 and "the inputs are hall" in rig.warnings[0]


def test_a_render_says_that_it_does_not_listen(rig):
    heard = afield.getSound()
    rig.frames(5)
    assert heard.level == 0
    assert len(rig.warnings) == 1 and "a render does not listen" in rig.warnings[0]
