"""Made-up music whose beats are known, and the measures of how well they are tracked."""

import numpy as np

from afield import _engine

RATE = 48_000
#: A bar of sixteenths for each instrument, with each stroke's strength from 1 to 9.
STYLES = {
    "house": {
        "kick": "9...9...9...9...",
        "snare": "....7.......7...",
        "hat": "2.7.2.7.2.7.2.73",
        "bass": "..6...6...6...6.",
    },
    "rock": {
        "kick": "9.......9.6.....",
        "snare": "....9.......9...",
        "hat": "6.4.6.4.6.4.6.4.",
        "bass": "7...5...7...5.4.",
        "chord": "6.......5.......",
    },
    "funk": {
        "kick": "9..5....9.5.....",
        "snare": "....9..2.2..9..2",
        "hat": "6232623262326232",
        "bass": "7..5....7.....4.",
        "chord": "......4.......4.",
    },
}


def _sound(name, random, pitch):
    t = np.arange(int(RATE * (0.6 if name == "chord" else 0.25))) / RATE
    noise = random.standard_normal(len(t))

    def tone(hertz, overtones=1):
        return sum(np.sin(2 * np.pi * hertz * n * t) / n for n in range(1, overtones + 1))

    match name:
        case "kick":
            sweep = np.sin(2 * np.pi * (50 * t + 3 * (1 - np.exp(-t / 0.025))))
            return sweep * np.exp(-t / 0.07) + 0.2 * noise * np.exp(-t / 0.003)
        case "snare":
            rattle = np.convolve(noise, np.ones(4) / 2, "same")
            return 0.3 * rattle * np.exp(-t / 0.05) + 0.4 * tone(190) * np.exp(-t / 0.04)
        case "hat":
            return 0.08 * np.diff(noise, 2, prepend=[0, 0]) * np.exp(-t / 0.025)
        case "bass":
            return 0.4 * tone(55 * pitch, 3) * np.minimum(t / 0.01, 1) * np.exp(-t / 0.08)
    chord = sum(tone(220 * pitch * ratio, 3) for ratio in (1, 1.26, 1.5))
    return 0.1 * chord * np.minimum(t / 0.005, 1) * np.exp(-t / 0.15)


def track(bpm, style, seconds=30.0, swing=0.5, noise=0.0, silent=(0, 0), seed=0):
    """Mono samples, and the second of the first beat.

    `swing` is where the half beat falls. `noise` is a hiss, as a share of the music's amplitude.
    Between the two seconds in `silent` there is a break, with only a swelling pad.
    """
    random = np.random.default_rng(seed)
    first, count = random.uniform(0, 60 / bpm), int(seconds * RATE)
    samples = np.zeros(count + RATE * 2)
    pitches = 2 ** (random.integers(0, 8, 4) / 12)
    for name, pattern in STYLES[style].items():
        sounds = [_sound(name, random, pitch) for pitch in pitches]
        for step in range(int(seconds * bpm / 15)):
            beats = step // 4 + np.interp(step % 4, [0, 2, 4], [0, swing, 1])
            at = first + beats * 60 / bpm + random.normal(0, 0.003)
            if pattern[step % 16] != "." and at > 0 and not silent[0] <= at < silent[1]:
                sound, start = sounds[step // 16 % 4], int(at * RATE)
                strength = int(pattern[step % 16]) / 9 * random.uniform(0.85, 1.15)
                samples[start : start + len(sound)] += strength * sound
    samples, t = samples[:count], np.arange(count) / RATE
    swell = np.interp(t, [silent[0] - 1, silent[1], silent[1] + 0.5], [0, 0.08, 0])
    samples += swell * sum(np.sin(2 * np.pi * hertz * t) for hertz in (220, 221.3, 330, 415))
    samples += noise * samples.std() * random.standard_normal(count)
    return (0.9 * samples / abs(samples).max()).astype(np.float32), first


def followed(samples):
    """At each frame of sixty a second: its time, and the tracker's beat and tempo."""
    tracker, stereo = _engine.BeatTracker(120, 68, 184), np.float32(samples)[:, None].repeat(2, 1)
    found, step = [], RATE // 60
    for start in range(0, len(samples) - step + 1, step):
        tracker.listen(lambda at, count: stereo[at : at + count], start, step)
        found.append(((start + step) / RATE, tracker.beat, tracker.bpm))
    return np.transpose(found)


def judged(times, beats, tempos, bpm, first):
    """At each time: the tempo's error as a share, and the seconds by which the beat is late."""
    return tempos / bpm - 1, (((times - first) * bpm / 60 - beats + 0.5) % 1 - 0.5) * 60 / bpm
