"""The mixer on a stage: the crossfader, mute and solo, presets on the beat, keys and thumbnails."""

import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afield import _engine
from afield.protocol.preview import Preview
from afield.protocol.requests import ThumbnailsQuery
from afield.sheet import parse_settings
from afield.sheet.mixing import LayerMix
from afield.stage.queries import Queries
from rendering import read_sequence, render
from support import ROOT

COLOURS = {"red": (1, 0, 0, 1), "green": (0, 1, 0, 1), "blue": (0, 0, 1, 1)}


def sheet(colours=COLOURS):
    """Each box is on a layer of its own name, in this order, and counts its steps."""
    files, tables = {}, []
    for y, (name, colour) in enumerate(colours.items()):
        files[f"{name}.py"] = (
            f"solid{colour}.show(blend='alpha')\n"
            f"{name}_steps = []\n_r = lambda: {name}_steps.append(_frame)"
        )
        tables.append(f'boxes.{name} = {{ layer = "{name}", frame = [0, {y}, 10, 1] }}\n')
    return files, "".join(tables)


def touch(address, value=True):
    return {"type": "touch", "address": address, "value": value}


def key(name, down=True, *modifiers):
    kind = "keyDown" if down else "keyUp"
    return {"type": "input", "kind": kind, "key": name, "modifiers": modifiers}


def colour(show):
    return show.pixels()[0, 0, :3].tolist()


def laid(under, over, opacity, blend):
    """The blends, on straight colours over an opaque picture."""
    *rgb, alpha = np.array(over, float)
    rgb, alpha = np.array(rgb), alpha * opacity
    full = {
        "alpha": rgb,
        "add": under + rgb,
        "multiply": under * rgb,
        "screen": 1 - (1 - under) * (1 - rgb),
    }
    return np.clip(under + (full[blend] - under) * alpha, 0, 1)


def test_the_crossfader_dissolves_between_whole_mixes_whatever_the_blends(staged):
    colours = {
        "ground": (0.6, 0.4, 0.2, 1),
        "left": (0.2, 0.9, 0.5, 0.8),
        "right": (0.9, 0.3, 0.6, 0.6),
        "title": (0.1, 0.1, 0.9, 0.3),
    }
    files, toml = sheet(colours)
    show = staged(files, toml + 'layers.left.side = "a"\nlayers.right.side = "b"')
    assert show.names["right_steps"] == []
    for blend in ("alpha", "add", "multiply", "screen"):
        ends = []
        for name in ("left", "right"):
            under = laid(np.array(colours["ground"][:3]), colours[name], 1, blend)
            ends.append(255 * laid(under, colours["title"], 1, "alpha"))
            show.frame(touch(f"_layers.{name}.blend", blend))
        for position in (0, 0.3, 0.5, 1):
            show.frame(touch("_crossfader.position", position))
            wanted = ends[0] * (1 - position) + ends[1] * position
            np.testing.assert_allclose(colour(show), wanted, atol=2.5, err_msg=blend)
    steps = len(show.names["left_steps"])
    show.frames(2)
    assert len(show.names["left_steps"]) == steps


def test_mute_solo_and_blackout(staged):
    show = staged(*sheet())
    for address, value, wanted in (
        ("_layers.blue.mute", True, [0, 255, 0]),
        ("_layers.red.solo", True, [255, 0, 0]),
        ("_layers.blue.solo", True, [255, 0, 0]),
        ("_layers.blue.mute", False, [0, 0, 255]),
        ("_master.blackout", True, [0, 0, 0]),
        ("_master.blackout", False, [0, 0, 255]),
    ):
        show.frame(touch(address, value))
        assert colour(show) == wanted, address
    assert show.names["green_steps"] == [0, 1]


FADES = """
layers.green.opacity = 0
layers.blue.opacity = 0
presets.green = { fade = 1, values._layers = { red.opacity = 0, green.opacity = 1 } }
[presets.blue]
fade = 0.6
values._layers = { red.opacity = 0, green.opacity = 0, blue.opacity = 1 }
"""


def test_a_presets_crossfade_holds_its_level_even_if_another_cuts_in(staged):
    files, toml = sheet()
    show, seen = staged(files, toml + FADES), []
    for number in range(13):
        show.frame(
            *[touch(f"_presets.{n}.recall") for n in {0: ["green"], 5: ["blue"]}.get(number, [])]
        )
        seen.append(colour(show))
    np.testing.assert_allclose(seen[5], [127.5, 127.5, 0], atol=1)
    np.testing.assert_allclose(np.sum(seen, axis=1), 255, atol=2)
    assert np.abs(np.diff(seen, axis=0)).max() < 70 and seen[-1] == [0, 0, 255]


def test_a_fader_that_is_taken_over_leaves_the_crossfade(staged):
    files, toml = sheet()
    show = staged(files, toml + FADES)
    show.send("preset", name="green")
    show.frames(2)
    show.frame(touch("_layers.green.opacity", 0.2))
    assert colour(show)[1] == 51
    show.frames(10)
    assert colour(show) == [0, 51, 0]


@given(st.data())
def test_the_mixes_weigh_one_and_their_mean_is_the_levels(data):
    unit, names = st.sampled_from([0, 0.25, 1]), ["a", "b", "c"]
    kinds = {"opacity": unit, "mute": st.booleans(), "solo": st.booleans()}
    kinds["side"] = st.sampled_from(["none", "a", "b"])
    values = {f"_layers.{n}.{k}": data.draw(it) for n in names for k, it in kinds.items()}
    position = values["_crossfader.position"] = data.draw(unit)
    mix = LayerMix(names, values.get)
    soloed = any(values[f"_layers.{n}.solo"] for n in names)
    for index, name in enumerate(names):
        opacity, mute, solo, side = (values[f"_layers.{name}.{k}"] for k in kinds)
        level = opacity * {"none": 1, "a": 1 - position, "b": position}[side]
        assert mix.levels[name] == level * (not mute and (solo or not soloed))
        if mix.mixes:
            assert sum(weight for weight, _ in mix.mixes) == 1
            assert sum(weight * it[index] for weight, it in mix.mixes) == mix.levels[name]


CUES = """
tempo.quantize = "beat"
boxes.late.run = "manual"
presets.dim = { values._master.level = 0.6 }
presets.now = { quantize = "off", values._master.level = 0.2 }
presets.drop = { quantize = "bar", playhead = 7, start = ["late", "ltae"], stop = ["red"] }
"""


def test_presets_wait_for_their_beat_and_a_cue_moves_the_playhead_and_the_boxes(staged):
    files = {"red.py": "solid(1, 0, 0).show()", "late.py": "solid(0, 1, 0).show()\nat = _time"}
    show = staged(files, CUES)

    def armed():
        return show.told("set")[-1]["armed"]

    show.frame(touch("_presets.dim.recall"), touch("_presets.drop.recall"))
    show.frame(touch("_presets.now.recall"))
    show.frames(2)
    assert (colour(show), armed()) == ([51, 0, 0], ["dim", "drop"])
    assert show.told("checkpoint")[-1]["desk"]["armed"] == ["dim", "drop"]
    show.frame()  # at 0.5 s, the first beat
    assert (colour(show), armed()) == ([153, 0, 0], ["drop"])
    show.frame(touch("_presets.dim.recall"))
    show.frame(touch("_presets.dim.recall"))
    assert armed() == ["drop"]
    show.frames(14)
    assert (colour(show), armed(), show.names["at"]) == ([0, 153, 0], [], 2)
    assert (show.stage.clock.x, show.told("set")[-1]["recalled"]) == (7, "drop")
    (warning,) = show.output("warning")
    assert '"drop"' in warning and "ltae" in warning
    show.send("transport", playing=False)
    show.frame(touch("_presets.now.recall"))
    show.frame(touch("_presets.dim.recall"))
    assert colour(show) == [0, 153, 0]


KEYS = """
[layers.blue]
opacity = 0
bind = { opacity = { from = "key:space" }, blend = { from = "key:é" } }
[master]
bind.blackout = { from = "key:b" }
"""


def test_a_key_is_learnt_and_flips_holds_or_steps(staged):
    files, toml = sheet()
    show = staged(files, toml + KEYS)
    for events, wanted in (
        ([key("space")], [0, 0, 255]),
        ([key("é"), key("é", False)], [0, 255, 255]),
        ([key("space", False)], [0, 255, 0]),
        ([key("b", True, "control"), key("b", False)], [0, 255, 0]),
        ([key("b"), key("b", False)], [0, 0, 0]),
        ([key("b")], [0, 255, 0]),
    ):
        show.frame(*events)
        assert colour(show) == wanted, events
    show.send("learn", address="_layers.red.mute")
    show.frame(key("shift"), key("f5"), key("escape"), key("m"))
    assert show.told("learned") == [
        {"type": "learned", "address": "_layers.red.mute", "from": "key:m"}
    ]
    with pytest.raises(Exception, match="no Shift"):
        parse_settings('master.bind.freeze.from = "key:F"')


def test_a_key_that_is_being_learnt_does_not_move_what_it_is_bound_to(staged):
    files, toml = sheet()
    show = staged(files, toml + 'master.bind.blackout.from = "key:b"')
    show.send("learn", address="_layers.red.mute")
    show.frame(key("b"), key("b", False))
    assert show.told("learned") and colour(show) == [0, 0, 255]


SAMPLES = ROOT / "tests" / "samples"
SAMPLE_BOXES = {
    "silk.py": "solid(0.8, 0, 0).show()",
    "clip.py": "solid(0, 1, 0).show()\n_r = lambda: None",
    "agate.py": "solid(0, 1, 1).show()",
    "title.py": '_self.param("words", "")\nsolid(0, 0, lambda: len(_self.words) / 5).show()',
}
#: Blacked out; a quarter of the way to side B; and after the cue.
SAMPLE_LOOKS = [[0, 0, 0], [0.75 * 0.8 * 255, 0.25 * 0.8 * 255, 0], [0.8 * 255, 0, 0.6 * 255]]


def test_the_stored_set_plays_as_it_was_saved(staged):
    toml = (SAMPLES / "mixer-1.toml").read_text()
    assert not parse_settings(toml)[1]
    show = staged(SAMPLE_BOXES, toml)
    for name, wanted in zip("xb1", SAMPLE_LOOKS, strict=True):
        show.frame(key(name), key(name, False))
        show.frame()
        assert colour(show) == pytest.approx(wanted, abs=1.5), name
    assert 8 <= show.stage.clock.x < 9


def test_the_stored_recording_of_that_set_replays(tmp_path):
    log = SAMPLES / "recording-1-mixer.log"
    frames = read_sequence(render(tmp_path, SAMPLE_BOXES, "f%02d.png", "--replay", log))
    looks = list(dict.fromkeys(tuple(it) for it in frames[:, 0, 0, :3].tolist()))
    np.testing.assert_allclose(looks, [*SAMPLE_LOOKS, [0.8 * 255, 255, 255]], atol=1.5)


def test_a_layer_that_is_made_again_has_forgotten_its_fader(staged):
    files, toml = sheet()
    show = staged(files, toml + "layers.blue.opacity = 0")
    show.frame(touch("_layers.blue.opacity", 1))
    show.configure(toml.replace('layer = "blue"', 'layer = "red"'))
    show.configure(toml + "layers.blue.opacity = 0")
    assert colour(show) == [0, 255, 0]


def test_thumbnails_show_every_layer_and_only_a_recorded_glance_moves_a_resting_one(staged):
    files, toml = sheet()
    files["blue.py"] = "_previous.add(solid(0, 0, 0.25)).show()\nat = []\n_r = lambda: at.append(1)"
    show = staged(files, toml + "layers.blue.opacity = 0\nlayers.green.opacity = 0.5")
    stage, preview = show.stage, Preview()
    queries = Queries(stage.canvas, stage.boxes, stage.calls, {}, stage.vocabulary, stage.texts)
    assert queries.glances(1.0, edited=True) == []
    queries.answer(ThumbnailsQuery(preview.path, ("blue", "green", "gone", "red")))
    assert queries.glances(0.5, edited=False) == ["blue"]  # whose cost is not known
    for glances in (["blue"], [], ["blue"], []):
        show.frame(frame={"type": "frame", "time": show.count / 10, "glances": glances})
    assert show.names["at"] == [1, 1]
    assert queries.glances(0.0, edited=True) == ["gone"]  # the other would make the frame late
    assert queries.glances(np.inf, edited=False) == ["blue", "gone"]
    preview.want(80, 30)
    queries.pump(), queries.pump()
    assert preview.poll()
    wanted = [[0, 0, 128], [0, 255, 0], [0, 0, 0], [255, 0, 0]]
    np.testing.assert_allclose(preview.pixels[15, 10::20, :3], wanted, atol=1)
    assert not preview.pixels[:7, :, :3].any()  # a 4:3 picture in a cell of 20 by 30
    np.testing.assert_allclose(colour(show), [127.5, 127.5, 0], atol=1)
    preview.close()


def test_a_run_of_edits_does_not_have_a_resting_layer_drawn_for_each(staged):
    slow = "import time\nsteps = []\n_r = lambda: steps.append(time.sleep(0.01))"
    show = staged({"a.py": slow}, 'boxes.a.layer = "a"\nlayers.a.opacity = 0')
    show.names["steps"].clear()
    began = time.monotonic()
    for _ in range(30):
        glances = show.stage.canvas._glancesDue(["a"], 1.0, True)
        show.frame(frame={"type": "frame", "time": show.count / 10, "glances": glances})
    # Two find its cost, one is early, and the rest have 1.5% of the time.
    assert 1 <= len(show.names["steps"]) <= 4 + 0.015 * (time.monotonic() - began) / 0.01


def test_a_build_is_reported_while_it_runs(staged):
    shader = "void main() { _output = vec4(%g); }"
    show = staged({"a.frag": shader % 0.31})
    show.finish_builds()
    show.save({"a.frag": shader % 0.62}, wait=False)
    assert _engine.anyRebuilding() and show.told("building")[-1]["files"] == ["a.frag"]
    show.finish_builds()
    assert show.told("building")[-1]["files"] == []
