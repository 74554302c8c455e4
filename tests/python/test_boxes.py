"""Runs, `_r` and `_self`."""

import pytest

LOG = "log = []\ndef say(x): return lambda: log.append(x)\n"
COUNT = (
    "def count(tag, n):\n    for i in range(n):\n        log.append(f'{tag}{i}')\n        yield\n"
)


def by_frame(show, frames):
    seen = []
    for _ in range(frames):
        show.frame()
        seen.append(" ".join(show.names["log"]))
        show.names["log"].clear()
    return seen


@pytest.mark.parametrize(
    ("text", "frames", "on_stop", "state"),
    [
        ("_r = say('f')", ["f", "f", "f"], "", "running"),
        ("_r = count('g', 2)", ["g0", "g1", ""], "", "done"),
        ("_r = lambda: count('g', 2)", ["g0", "g1", "", "g0"], "", "running"),
        ("def _r():\n log.append('a')\n yield\n log.append('b')", ["a", "b", "a"], "", "running"),
        (
            "def g():\n yield count('s', 2)\n log.append('back')\n_r = g()",
            ["s0", "s1", "back"],
            "",
            "done",
        ),
        (
            "def g():\n yield count('a', 1), count('b', 2)\n log.append('back')\n_r = g()",
            ["a0 b0", "b1", "back"],
            "",
            "done",
        ),
        ("_r = say('s'), say('u'), say('e')", ["s u", "u"], "e", "running"),
        ("_r = say('a'), say('b')", ["a b", "b"], "a", "running"),
        ("_r = (say('a'),)", ["a a", "a"], "a", "running"),
        ("_r = {'continue': count('c', 1), 'end': say('e')}", ["c0", ""], "e", "running"),
        ("_r = [say('a'), (None, count('b', 1), say('e'))]", ["a b0", "a"], "e", "running"),
        ("log.append('run')\n_r = 1", ["run", "run", "run"], "", "running"),
        ("log.append('run')\n_r = int(_frame < 1)", ["run", "run", ""], "", "done"),
        ("def f():\n global _r\n log.append('f')\n _r = None\n_r = f", ["f", ""], "", "done"),
        (
            "def g():\n try: yield from count('g', 9)\n finally: log.append('out')\n_r = g()",
            ["g0"],
            "out",
            "running",
        ),
    ],
)
def test_every_form_of_r(staged, text, frames, on_stop, state):
    show = staged({"a.py": LOG + COUNT, "b.py": text}, frames=0)
    assert by_frame(show, len(frames)) == frames
    assert show.state("b") == state
    show.send("stop", box="b")
    show.frames(2)
    assert " ".join(show.names["log"]) == on_stop
    assert show.state("b") == "idle"


@pytest.mark.parametrize("value", ["'update'", "(1, 2, 3, 4)", "{'update': print}"])
def test_a_wrong_r_is_explained(staged, value):
    show = staged({"a.py": f"_r = {value}"})
    assert "_r" in show.error("a")[2]


def test_r_and_self_belong_to_their_box(staged):
    step = "print(_r)\n_r = lambda: print(_self.name, who())"
    show = staged({"a.py": f"def who(): return _self.name\n{step}", "b.py": step})
    assert show.output() == ["None", "None", "a a", "b b"]


def test_boxes_run_in_sheet_order(staged):
    files = {f"{name}.py": "print(_self.name)" for name in ("b10", "b9", "low", "right", "left")}
    toml = """
        boxes.low.frame = [0, 5, 1, 1]
        boxes.right.frame = [3, 1, 1, 1]
        boxes.left.frame = [1, 1, 1, 1]
    """
    assert staged(files, toml).output() == ["left", "right", "low", "b9", "b10"]


def test_a_box_has_the_api_and_fields_imports(staged):
    text = (
        "from field.graphics.opencl import OpenCLSystem\n"
        "from field.graphics.opencl.OpenCLSystem import *\n"
        "import afield\n"
        "print(OpenCLSystem is afield.OpenCLSystem, Error is afield.Error, cl is OpenCLSystem())"
    )
    show = staged({"a.py": text, "b.py": text})
    assert show.output() == ["True True True"] * 2


def test_properties(staged):
    text = "print(_self.note, _self.missing)\n_self.n = (_self.n or 0) + 1\n_self.t_ = print"
    show = staged({"a.py": text}, 'boxes.a.properties = { note = "verse" }')
    show.send("start", box="a")
    assert show.output() == ["verse None"] * 2
    assert show.told("checkpoint")[-1]["properties"] == {"a": {"n": 2}}
    show.send("exec", box="a", code="_self.f = print")
    assert "cannot be saved" in show.output("warning")[0]


def test_a_boxs_properties_go_with_it_unless_its_removal_fails(staged):
    show = staged({"a.py": "_self.note = x = 1", "b.py": "y = x"})
    show.save({"a.py": None})
    assert show.told("checkpoint")[-1]["properties"] == {"a": {"note": 1}}
    show.save({"b.py": "_self.box('kid', '_self.big_ = bytes(9)')"})
    show.save({"b.py": ""})
    assert show.told("checkpoint")[-1]["properties"] == {}


def test_boxes_start_and_stop_each_other(staged):
    files = {
        "a.py": "def g():\n yield\n _self.find['b'].begin()\n yield\n yield\n"
        " _self.find['b'].end()\n_r = g()",
        "b.py": "_r = lambda: print(_frame)",
    }
    show = staged(files, 'boxes.b.run = "manual"')
    assert show.state("b") == "idle"
    show.frames(5)
    assert show.output() == ["1", "2"]


def test_a_box_can_end_and_begin_itself(staged):
    text = "print('run')\n_r = (None, lambda: {}, lambda: print('end'))"
    show = staged({"a.py": text.format("_self.end()")}, frames=3)
    assert (show.output(), show.state("a")) == (["run", "end"], "idle")
    show = staged({"a.py": text.format("_self.begin()")}, frames=2)
    assert show.output() == ["run", "end", "run"]


def test_made_boxes_go_with_the_run_that_made_them(staged):
    maker = (
        "for i in range({}): _self.box(f'kid{{i}}', f'n{{i}} = 1\\n_r = lambda: print(_self.name)')"
    )
    show = staged({"a.py": maker.format(2), "z.py": "_r = lambda: print('z')"})
    assert show.output() == ["kid0", "kid1", "z"]
    show.save({"a.py": maker.format(1) + "\n1 / 0"})
    assert (set(show.boxes), show.output()) == ({"a", "kid0", "kid1", "z"}, ["kid0", "kid1", "z"])
    show.save({"a.py": maker.format(1)})
    assert (set(show.boxes), set(show.names)) == ({"a", "kid0", "z"}, {"i", "n0"})
    assert show.output() == ["kid0", "z"]


def test_a_selection_adds_and_replaces_nothing(staged):
    show = staged({"a.py": "x = 1\n_r = lambda: None", "b.py": "y = x"})
    assert show.send("exec", code="x = 5; z = 2; print(x + z)")["output"] == "7\n"
    assert show.names == {"x": 5, "y": 1, "z": 2}
    assert show.send("exec", code="x + 1", echo=True)["output"] == "6\n"
    fault = show.send("exec", box="a", line=7, code="    w = 1\n    1 / 0")["error"]
    assert (fault["file"], fault["line"], show.names["w"]) == ("a.py", 8, 1)
    assert show.state("a") == "running"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("x = 1\nx +", 2, "SyntaxError"),
        ("import json\n\njson.loads('{')", 3, "JSONDecodeError"),
        ("import sys\nsys.exit(3)", 2, "SystemExit"),
        ("def f(): f()\nf()", 1, "RecursionError"),
        ("raise KeyboardInterrupt", 1, "KeyboardInterrupt"),
        ("x = 1\n_self.param('name', 1.0)", 2, "own names"),
        ("\nmakeTextrue()", 2, 'did you mean "makeTexture"'),
        ("def f(t): pass\n_r = f", 2, "argument"),
        ("_self.box('k', '''\n  x = 1\n  1 / 0\n''')", 3, "ZeroDivisionError"),
        ("x = '\0'", 1, "null"),
    ],
)
def test_errors_stand_on_the_users_line(staged, text, line, words):
    show = staged({"a.py": text, "b.py": "_r = lambda: None"})
    file, at, message = show.error("a")
    assert (file, at, show.state("b")) == ("a.py", line, "running") and words in message
    assert not any("afield/" in it["file"] for it in show.boxes["a"]["error"]["trace"])
    assert show.stage.fault.line == line


def test_chance_follows_the_seed(staged):
    files = {"a.py": "import random, numpy\nprint(random.random(), numpy.random.rand())"}
    first, again, other = (staged(files, seed=seed).output() for seed in (1, 1, 2))
    assert first == again and not set(first[0].split()) & set(other[0].split())


def test_a_flood_of_prints_is_cut_short_while_playing(staged):
    lines = staged({"a.py": "for i in range(5000): print(i)"}).output()
    assert len(lines) == 1001 and "4,000 more" in lines[-1]


def test_a_box_is_like_a_script_to_pickle(staged):
    text = "import pickle\nclass A: x = 1\nprint(pickle.loads(pickle.dumps(A())).x, __file__)"
    show = staged({"a.py": text})
    assert show.output() == [f"1 {show.root.as_posix()}/a.py"]


def test_lines_reach_the_editor_and_go_with_their_run(staged):
    text = "_self.lines.append(FLine().moveTo(0, 0).lineTo(2, 1))"
    show = staged({"a.py": text})
    show.save({"a.py": text})
    assert [[*map(list, it["points"])] for it in show.boxes["a"]["lines"]] == [[[0, 0], [2, 1]]]
    show.save({"a.py": ""})
    assert show.boxes["a"]["lines"] == []


@pytest.mark.parametrize("start", ["  \n", "  # note\n", "# note\n    ", "\ufeff"])
def test_a_selection_is_indented_as_its_first_statement_is(staged, start):
    show = staged({"a.py": ""})
    assert show.send("exec", code=f"{start}print(1)")["output"] == "1\n"
    assert show.send("exec", code=f"{start}print(1")["error"]["trace"] == []


def test_a_box_can_set_up_its_output_as_a_script_would(staged):
    show = staged({"a.py": "import sys; sys.stdout.reconfigure(line_buffering=True); print(1)"})
    assert show.output() == ["1"]
