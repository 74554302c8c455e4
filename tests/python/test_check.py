"""afield check, on sheets with known mistakes and on the library's own kernels."""

import json
import re
import subprocess
import sys

import pytest

from support import ROOT

pytestmark = pytest.mark.cpu_only


def check(folder, files, *options, env=None):
    for name, text in files.items():
        (folder / name).write_text(text)
    command = [sys.executable, "-m", "afield", "check", str(folder), *options]
    return subprocess.run(
        command, capture_output=True, text=True, env=env, check=False, timeout=200
    )


def checked(folder, files, *options):
    done = check(folder, files, "--json", *options)
    result = json.loads(done.stdout)
    assert done.returncode == (1 if result["findings"] or result["error"] else 0)
    return result


MISTAKES = {
    "_lib.cl": """\
float behind(global const float* values, int i) {
    return values[i - 1];
}
""",
    "_kernels.cl": """\
#include "_lib.cl"
kernel void shift(global const float* ys, global float* xs) {
    const int i = get_global_id(0);
    const float y = behind(ys, i);
    xs[i + 1] = y;
}
kernel void count(global const int* values, global int* total) {
    total[0] += values[get_global_id(0)] + 1;
}
kernel void diverge(global int* out) {
    if (get_local_id(0) < 3) barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = 1;
}
kernel void unfenced(global int* out, local int* shared) {
    const int i = get_local_id(0);
    shared[i] = i;
    out[i] = shared[7 - i];
}
kernel void paint(write_only image2d_t other, write_only image2d_t picture) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(picture, at + (int2)(1, 0), (float4)(1));
}
kernel void across(global int* cells) {
    if (get_local_id(0) == 0) cells[get_group_id(0) / 2] = get_group_id(0);
}
kernel void claim() {
    local int owner;
    owner = get_local_id(0);
}
""",
    "box.py": '''\
from pathlib import Path
kernel = cl.addProgram(Path("_kernels.cl")).getKernel
def floats(count): return cl.makeMemory(4 * count)
shift = kernel("shift")(floats(64), floats(64))
_r = lambda: shift.execute1D(64, 8)
kernel("count")(floats(8), floats(1)).execute1D(8)
kernel("diverge")(floats(8)).execute1D(8, 8)
kernel("unfenced")(floats(8), 32).execute1D(8, 8)
kernel("paint")(*(cl.makeImage(8, 4, format="rgba8") for _ in "ab")).execute2D(8, 1)
kernel("across")(floats(1)).execute1D(8, 4)
kernel("claim").execute1D(2, 2)
inline = cl.makeKernel("""
    kernel void inline_(global int* small) {
        small[get_global_id(0)] = 1;
        if (get_global_id(0) == 101) printf("item %d\\\\n", 101);
    }""")
inline(floats(102)).execute1D(3, offset=100)
''',
}


@pytest.fixture(scope="module")
def mistakes(tmp_path_factory):
    return checked(tmp_path_factory.mktemp("mistakes"), MISTAKES, "--frames", "3")


def finding(result, kernel, kind):
    (found,) = (f for f in result["findings"] if (f["kernel"], f["kind"]) == (kernel, kind))
    return found


@pytest.mark.parametrize(
    ("kernel", "kind", "place", "argument", "item", "words"),
    [
        ("shift", "read", "_lib.cl:2", "ys", 0, "reads element -1 of 'ys', which has 64"),
        ("shift", "write", "_kernels.cl:5", "xs", 63, "writes element 64 of 'xs', which has 64"),
        ("inline_", "write", "box.py:14", "small", 102, "writes element 102 of 'small'"),
        ("paint", "write", "_kernels.cl:21", "picture", 7, "pixel (8, 0) of 'picture'"),
    ],
)
def test_an_access_out_of_bounds_is_placed(mistakes, kernel, kind, place, argument, item, words):
    found = finding(mistakes, kernel, kind)
    assert "{file}:{line}".format(**found) == place
    assert (found["box"], found["argument"], found["workItem"]) == ("box", argument, [item, 0, 0])
    assert words in found["message"]


@pytest.mark.parametrize(
    ("kernel", "lines", "argument"),
    [
        ("count", {8}, "total"),
        ("unfenced", {16, 17}, "shared"),
        ("across", {24}, "cells"),
        ("claim", {28}, "owner"),
    ],
)
def test_a_race_names_both_work_items(mistakes, kernel, lines, argument):
    found = finding(mistakes, kernel, "race")
    assert found["line"] in lines and found["argument"] == argument
    first, second = map(int, re.findall(r"work-item (\d+)", found["message"]))
    assert first != second and max(first, second) < 8


def test_a_divergent_barrier_is_placed(mistakes):
    found = finding(mistakes, "diverge", "barrier")
    assert found["line"] == 11 and "only 3 of the 8 work-items" in found["message"]


def test_repeats_are_merged_and_nothing_else_is_reported(mistakes):
    found = finding(mistakes, "shift", "write")
    assert (found["count"], found["launchedAt"]) == (3, {"file": "box.py", "line": 5})
    assert len(mistakes["findings"]) == 9 and mistakes["error"] is None


def test_a_kernels_printf_is_under_its_box(mistakes):
    assert mistakes["output"] == [{"box": "box", "text": "item 101"}]


def test_a_large_launch_is_sampled_with_its_true_ids_and_sizes(tmp_path):
    kernel = """\
kernel void wide(global int* out) {
    const size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1);
    const bool sane = get_global_size(0) == 1 << 20 && get_num_groups(1) == 1 << 10 &&
                      get_global_offset(0) == 5 && get_group_id(0) == x / 8;
    if (!sane) out[-1] = 1;
    if (x == (1 << 20) - 1 && y == (1 << 12) - 1) out[1] = 1;
}
"""
    launch = """k = makeKernelFromElement(cl, _self)(cl.makeMemory(4))
k.execute2D(1 << 20, 1 << 12, 8, 4, offset=(5, 0))"""
    done = check(tmp_path, {"a.cl": kernel, "a.py": launch})
    assert done.returncode == 1
    first, _, sampled, summary = done.stdout.splitlines()
    assert first == (
        "a.cl:6: kernel wide: write out of bounds: work-item (1048580, 4095) writes element 1 of "
        "'out', which has 1"
    )
    assert re.fullmatch(r"\[a\] wide: 1 launch, sampled [\d,]+ of 134,217,728 work-groups", sampled)
    assert "--full" in summary


def test_a_trial_leaves_no_trace_and_a_clean_sheet_is_left_alone(tmp_path):
    files = {
        "a.cl": """kernel void bump(global int* xs) {
            if (++xs[get_global_id(0)] == 1 && get_global_id(0) == 0) printf("once\\n");
        }""",
        "a.py": """xs = cl.makeMemory([0] * 64)
makeKernelFromElement(cl, _self)(xs).execute1D(64, 4)
assert xs.read().tolist() == [1] * 64""",
    }
    done = check(tmp_path, files)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "[a] once",
        "[a] bump: 1 launch, 16 work-groups",
        "No findings in 1 launch over 2 frames. Every work-group ran.",
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(files)


def test_a_launch_behind_a_user_event_is_checked_when_it_runs(tmp_path):
    files = {
        "a.cl": "kernel void late(global int* xs) {\n xs[1] = 1; }",
        "a.py": """gate = cl.makeUserEvent()
makeKernelFromElement(cl, _self)(cl.makeMemory(4)).execute1D(1, after=gate)
gate.complete()""",
    }
    found = finding(checked(tmp_path, files), "late", "write")
    assert (found["line"], found["argument"]) == (2, "xs")


def test_idioms_that_the_simulator_gets_wrong_when_optimised_are_clean(tmp_path):
    files = {
        "a.cl": """kernel void idioms(global uint* counts, uint step) {
            for (uint i = get_local_id(0); i < 100; i += step) {
                const uint turned = i << 13 | i >> 19;
                atomic_add(counts + i % 32, turned > 5 ? turned - 5 : 0);
            }
        }""",
        "a.py": "makeKernelFromElement(cl, _self)(cl.makeMemory(128), 4).execute1D(4, 4)",
    }
    assert check(tmp_path, files).returncode == 0


def test_a_fault_in_the_sheet_is_reported_at_its_own_line(tmp_path):
    files = {"a.cl": "kernel void k() {\n  nothing;\n}", "a.py": "makeKernelFromElement(cl, _self)"}
    done = check(tmp_path, files)
    assert done.returncode == 1 and done.stderr.startswith("a.cl:2: ")
    assert "cut the check short" in done.stdout and "Traceback" not in done.stderr


def test_without_oclgrind_it_says_how_to_get_it(tmp_path):
    done = check(tmp_path, {"a.py": ""}, env={"PATH": str(tmp_path)})
    assert done.returncode == 1 and "check needs Oclgrind" in done.stderr


@pytest.mark.parametrize("serial", [True, False])
def test_every_library_kernel_is_clean(tmp_path, serial):
    box = f"SERIAL = {serial}\n" + (ROOT / "tests/samples/library_tour.py").read_text()
    result = checked(tmp_path, {"tour.py": box}, "--full", "--frames", "1")
    assert (result["findings"], result["error"]) == ([], None)
    texts = " ".join(path.read_text() for path in ROOT.glob("kernels/compute/*.cl"))
    declared = set(re.findall(r"GROUP_KERNEL void (\w+)", texts))
    assert declared - {kernel["kernel"] for kernel in result["kernels"]} == (
        set() if serial else {"packPanels"}
    )
    assert all(kernel["groupsRun"] == kernel["groups"] for kernel in result["kernels"])


def test_the_julia_sheet_is_clean():
    result = checked(ROOT / "sheets/julia", {}, "--size", "16x8", "--frames", "1")
    assert (result["findings"], result["error"]) == ([], None)
    assert [kernel["kernel"] for kernel in result["kernels"]] == ["julia"]
