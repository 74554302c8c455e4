"""The tempo and the beat, found from made-up music. agree/with_librosa.py tries many more."""

import base64

import numpy as np
import pytest

import afield
from afield import _engine
from afield._engine import Parameter
from media import write_wav
from set_rig import Rig
from tracks import RATE, followed, judged, track


@pytest.mark.parametrize(
    ("bpm", "style", "how"),
    [
        (70, "rock", {}),
        (93, "funk", {"swing": 0.64}),
        (124, "house", {"silent": (9, 13)}),
        (151, "funk", {"noise": 1.0}),
        (180, "rock", {"swing": 0.6, "noise": 0.3}),
    ],
)
def test_the_tempo_is_within_two_percent_and_the_beat_within_a_frame(bpm, style, how):
    samples, first = track(bpm, style, 16, seed=bpm, **how)
    times, beats, tempos = followed(samples)
    wrong, late = judged(times, beats, tempos, bpm, first)
    assert abs(wrong[times > 8]).max() < 0.02 and abs(late[times > 8]).max() < 1 / 60
    assert (np.diff(beats) > 0).all()


def test_noise_a_tone_and_broken_samples_have_no_beat():
    t = np.arange(6 * RATE) / RATE
    hiss = np.random.default_rng(0).uniform(-1, 1, len(t))
    for samples in (hiss, np.sin(2 * np.pi * 55 * t), np.where(hiss > 0, np.nan, np.inf)):
        _, beats, tempos = followed(samples)
        assert (tempos == 120).all() and beats[-1] == pytest.approx(12)


def test_a_sheet_follows_its_sound_through_a_change_of_tempo_and_a_replay_its_microphone(tmp_path):
    (before, _), (after, first) = track(128, "house", 6), track(100, "house", 13, seed=1)
    samples = np.concatenate([before, after])
    write_wav(tmp_path / "a.wav", samples)
    found = []
    for mode, sound in (("render", f"file = '{tmp_path}/a.wav'"), ("replay", "device = 'in'")):
        with Rig(mode) as rig:
            rig.fps, fired = 20, []
            rig.configure(f"tempo.follow = 'sound'\nsound = {{ {sound} }}")
            with rig.box():
                afield.onBeat(1)(lambda beat: fired.append((beat, _engine.clock().time)))  # noqa: B023
            rig.frame()
            for lot in (samples * 32767).astype("<i2").reshape(-1, RATE // 20):
                text = base64.b64encode(lot).decode()
                rig.frame({"type": "sound", "device": "in", "samples": text, "channels": 1})
                if rig.number == 110:
                    assert Parameter.at("_tempo.bpm").read() == pytest.approx(128, rel=0.01)
            assert Parameter.at("_tempo.bpm").read() == pytest.approx(100, rel=0.01)
            assert not rig.warnings
        assert [beat for beat, _ in fired] == list(range(len(fired)))
        # A handler is called in the first frame at or after its beat.
        assert all((at - 6 - first + 0.02) % 0.6 < 0.09 for _, at in fired[-3:])
        found.append(fired)
    assert np.allclose(*found, atol=0.051)
