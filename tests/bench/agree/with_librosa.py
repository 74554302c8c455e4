"""Tracks the beat with afield and with librosa, in made-up music and in any real music.

pip install --group bench
python tests/bench/agree/with_librosa.py [FILE[=BPM]...]

afield hears each sound as it comes, and librosa all of it at once. Both are judged from the tenth
second on. A beat is right if the tempo is within 2% and it falls within 70 ms of a true one.
Debian's fretsonfire-songs-* give a tempo in each notes.mid, and begin on a beat, as =BPM says.
"""

import subprocess
import sys
from pathlib import Path

import librosa
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "python"))

from tracks import RATE, STYLES, followed, judged, track

SETTLED, SECONDS, NEAR = 10, 60, 0.07
KINDS = {
    "straight": {},
    "swung": {"swing": 0.64},
    "with a break of 6 s": {"silent": (16, 22)},
    "with hiss as loud as the music": {"noise": 1.0},
}


def both(samples):
    """The times, and each one's beat and tempo at them."""
    times, *ours = followed(samples)
    fewer = librosa.resample(samples, orig_sr=RATE, target_sr=22_050)
    tempo, beats = librosa.beat.beat_track(y=fewer, hop_length=256, units="time", trim=False)
    judging = (times >= SETTLED) & (times <= beats[-1])
    theirs = np.interp(times, beats, range(len(beats))), np.full(len(times), tempo.item())
    return times[judging], *([it[judging] for it in each] for each in (ours, theirs))


def shares(times, found, bpm, first):
    """Of the time for which the tempo is right, and the beat too."""
    wrong, late = judged(times, *found, bpm, first)
    return np.mean(abs(wrong) < 0.02), np.mean((abs(wrong) < 0.02) & (abs(late) < NEAR))


def made_up():
    for kind, how in KINDS.items():
        scores = []
        for seed, bpm in enumerate(np.linspace(70, 180, 15)):
            samples, first = track(bpm, [*STYLES][seed % 3], seed=7000 + seed, **how)
            times, *found = both(samples)
            scores.append([shares(times, it, bpm, first) for it in found])
        cells = ("{:.1%}, {:.1%}".format(*it) for it in np.mean(scores, axis=0))
        print(f"| 15 made-up tracks, 70 to 180, {kind} |", " | ".join(cells), "|", flush=True)


def real(given):
    file, _, bpm = given.partition("=")
    command = ["ffmpeg", "-v", "error", "-i", file, "-t", SECONDS, "-ac", 1, "-ar", RATE]
    decoded = subprocess.check_output([*map(str, command), "-f", "f32le", "-"], timeout=300)
    times, *found = both(np.frombuffer(decoded, np.float32))
    cells = [f"{np.median(tempos):.1f}" for _, tempos in found]
    for index, it in enumerate(found if bpm else ()):
        cells[index] += ": {:.0%}, {:.0%}".format(*shares(times, it, float(bpm), 0))
    (ours, tempos), (theirs, _) = found
    together = np.mean(abs((ours - theirs + 0.5) % 1 - 0.5) * 60 / tempos < NEAR)
    name = "/".join(Path(given).parts[-2:])
    print(f"| {name} |", " | ".join(cells), f"| together for {together:.0%}", flush=True)


if __name__ == "__main__":
    print("| Sound | afield: tempo, and beat too | librosa |\n|---|---|---|")
    for given in sys.argv[1:]:
        real(given)
    if not sys.argv[1:]:
        made_up()
