"""A film's controls: each frame that is shown is the one that arithmetic gives."""

import pytest

from media import number_of, numbered, write_film

BOX = {"a.py": 'clip = videoFromFile("../a.mkv", controls=True)\ncanvas.show(clip)\nprint("ran")'}


@pytest.fixture
def playing(staged, tmp_path):
    """Ten frames in one second, so that at its own speed each step shows the next."""
    write_film(tmp_path / "a.mkv", map(numbered, range(10)), "ffv1", 10, "bgr0")
    return lambda toml="", mode="render": staged(BOX, toml, size=(64, 32), mode=mode)


def shown(show, count, **touched):
    """The numbers of the next frames, with these controls touched in the first."""
    events = [{"type": "touch", "address": f"a.{k}", "value": v} for k, v in touched.items()]
    numbers = []
    for step in range(count):
        show.frame(*([] if step else events))
        numbers.append(number_of(show.pixels()))
    return numbers


def test_a_clip_loops_bounces_scrubs_and_keeps_its_place(playing):
    show = playing()
    assert shown(show, 11) == [1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1]
    assert shown(show, 3, speed=2) == [2, 4, 6]
    assert shown(show, 2, play=False) == [8, 8]
    assert shown(show, 2, position=1) == [9, 9]
    assert shown(show, 3, position=0.25, play=True, speed=-1) == [2, 1, 0]
    assert shown(show, 2) == [9, 8]
    assert shown(show, 7, trim=[0.2, 0.6], position=0.125, speed=1, loop="bounce") == [
        *(2, 3, 4, 5, 5, 4, 3)
    ]
    assert shown(show, 6, loop="once", restart=True) == [2, 3, 4, 5, 5, 5]
    assert shown(show, 3, restart=True, speed=-2.5) == [5, 3, 2]
    assert show.output() == ["ran"]

    assert shown(show, 1, trim=[0, 1], loop="loop", speed=1, position=0.45) == [4]
    show.save({"a.py": BOX["a.py"] + "\nclip.speed = 2"})
    assert shown(show, 2) == [7, 9]


def test_a_clip_follows_the_tempo_and_its_keys_and_replays(playing):
    toml = "tempo.bpm = 120\n[boxes.a]\nparams = { sync = true, beats = 1 }"
    show = playing(toml)
    seen = [0, *shown(show, 6)]
    assert seen == [0, 2, 4, 6, 8, 0, 2]
    seen += shown(show, 4, beats=4)
    assert seen[-4:] == [3, 4, 4, 5]  # at 1.4, 1.6, 1.8 and 2 beats of 4
    seen += shown(show, 3, restart=True) + shown(show, 4, sync=False, speed=-1.5)
    assert seen[-7:-4] == [0, 1, 1]  # counted from beat 2
    log, replay = show.log, playing(toml, "replay")
    for (events, frame), number in zip(log[1:], seen[1:], strict=True):
        replay.frame(*events, frame=frame)
        assert number_of(replay.pixels()) == number

    keys = "keys.position = [{ t = 0, value = 0.95 }, { t = 0.3, value = 0.05 }]"
    assert shown(playing(f"[boxes.a]\nparams.play = false\n{keys}"), 4) == [6, 3, 0, 0]
