"""What a playing sheet is told about its kernels, and what a dying process says of them."""

import json
import signal
import subprocess
import sys

import pytest

from afield import _engine
from afield.platform import signals

SOURCE = """
kernel void poke(global float *safe, global float *out, long at) { out[at] = safe[0] = 1; }
kernel void spin(volatile global int *flag) { while (*flag == 0) {} }
kernel void say(int count) { for (int i = 0; i < count; i++) printf("line %d\\n", i); }
kernel void divide(global int *x) { x[0] = 7 / x[1]; }
"""
SETUP = f"kernels = cl.addProgram({SOURCE!r}).getKernel\n"
ALONE = f"""import os, signal, threading, time
from afield import OpenCLSystem, ArgumentError, _engine
_engine.reportFaultsTo(1)
cl = OpenCLSystem()
{SETUP}_engine.Run.setCurrent(_engine.Run(_engine.Box('my "box"')))
"""
FIRST_LINE = ALONE.count("\n") + 1


def alone(tmp_path, *lines):
    (tmp_path / "alone.py").write_text(ALONE + "\n".join(lines))
    return subprocess.run([sys.executable, tmp_path / "alone.py"], capture_output=True, text=True)


@pytest.mark.cpu_only
@pytest.mark.parametrize(("at", "side"), [(10, "past the end"), (-1, "before the start")])
def test_a_near_miss_is_reported_on_its_box_and_harms_nothing(staged, at, side):
    miss = f"out = cl.makeMemory(40)\nkernels('poke')([0], out, {at}).run(1)\n"
    sheet = staged({"a.py": SETUP, "b.py": miss, "c.py": "kernels('poke')([0], out, 9).run(1)"})
    sheet.stage.collect(wait=True)
    sheet.frames(1)
    file, line, message = sheet.error("b")
    assert (file, line) == ("b.py", 2)
    assert f"poke wrote out of bounds, {side} of its argument 'out': element {at} " in message
    assert sheet.error("c") is None
    assert sheet.names["out"].read("float32").tolist() == [0] * 9 + [1]


@pytest.mark.cpu_only
def test_a_meshs_buffer_is_guarded_too(staged):
    miss = "kernels('poke')([0], pointContainer(2).buffer(0), 8).run(1)"
    sheet = staged({"a.py": SETUP, "b.py": miss})
    sheet.stage.collect(wait=True)
    sheet.frames(1)
    assert "past the end of its argument 'out': element 8 " in sheet.error("b")[2]


def test_printf_goes_to_the_box_that_launched(staged):
    boxes = {"b.py": "kernels('say')(2).run(1)", "c.py": "kernels('say')(1).run(1)"}
    sheet = staged({"a.py": SETUP, **boxes, "d.py": "kernels('say')(20000).run(1)"})
    sheet.stage.collect(wait=True)
    said = {
        box: "\n".join(it["text"] for it in sheet.told("output") if it["box"] == box)
        for box in "bcd"
    }
    assert (said["b"], said["c"]) == ("line 0\nline 1", "line 0")
    assert said["d"].startswith("line 0\nline 1\n")
    assert len(said["d"]) < 40_000


def test_the_profile_counts_each_boxs_kernels(staged):
    sheet = staged({"a.py": SETUP + "k = kernels('poke')([0], [0], 0)\n_r = lambda: k.run(1)"})
    _engine.pollOpenCL(True)
    _engine.setProfiling(True)
    sheet.frames(3)
    _engine.pollOpenCL(True)
    ((box, kernel, milliseconds, launches),) = _engine.takeProfile()
    _engine.setProfiling(False)
    assert (box, kernel, launches) == ("a", "poke", 3)
    assert milliseconds > 0


@pytest.mark.cpu_only
@pytest.mark.parametrize("at", [100_000, -500_000_000])
def test_a_far_miss_names_its_launch_as_the_process_dies(tmp_path, at):
    done = alone(
        tmp_path,
        "kernels('poke')([0], [0], 0).run(1)",
        f"kernels('poke')([0], [0, 0], {at}).run(100_000)",
        "kernels('poke')([0], [0], 0).run(1).wait()",
    )
    assert signals.crash_name(done.returncode) in ("segmentation fault", "access violation")
    assert json.loads(done.stdout) == {
        "box": 'my "box"',
        "file": (tmp_path / "alone.py").as_posix(),
        "line": FIRST_LINE + 1,
        "message": "kernel poke went far out of bounds of its argument 'out', "
        f"to element {at} of 2",
    }


@pytest.mark.cpu_only
def test_an_endless_kernel_is_named_and_a_crash_elsewhere_is_not_put_down_to_it(tmp_path):
    done = alone(
        tmp_path,
        "kernels('divide')([0, 0]).run(1).wait()",
        "event = kernels('spin')([0]).run(1)",
        "kernels('poke')([0], [0], 0).run(1)",
        "signal.raise_signal(signal.SIGUSR2)",
        "os.abort()",
    )
    report = json.loads(done.stdout)
    assert (report["line"], report["message"]) == (FIRST_LINE + 1, "kernel spin did not finish")
    assert done.returncode == -signal.SIGABRT


@pytest.mark.cpu_only
@pytest.mark.parametrize(("limit", "key"), [("RLIMIT_AS", "VmSize"), ("RLIMIT_DATA", "VmData")])
def test_allocations_stop_short_of_a_memory_cap(tmp_path, limit, key):
    done = alone(
        tmp_path,
        "import resource",
        f"used = int(open('/proc/self/status').read().split('{key}:')[1].split()[0]) << 10",
        f"resource.setrlimit(resource.{limit}, (used + (300 << 20), -1))",
        "held = []",
        "for size in (400 << 20, 8 << 20):",
        "    try:",
        "        while True: held.append(cl.makeMemory(size))",
        "    except ArgumentError as error: print(len(held), error)",
        "kernels('poke')([0], held[0], 0).run(1)",
        "print(held[0].read('float32', length=4))",
    )
    huge, many, after = done.stdout.splitlines()
    assert huge.startswith(
        "0 cannot allocate 400 MiB (419430400 bytes): the process's memory limit"
    )
    assert 0 < int(many.split()[0]) < 30
    assert after == "[1.]"


def test_the_wrong_kind_of_call_for_an_image_gets_a_warning(staged):
    text = (
        "kernel void k(write_only image2d_t out) {\n write_imagef(out, (int2)(0), (float4)(1)); }"
    )
    box = "makeKernelFromElement(cl, _self)(cl.makeImage(1, 1, format={!r})).run(1)"
    assert not staged({"a.py": box.format("rgba8"), "a.cl": text}).output("warning")
    (warning,) = staged({"a.py": box.format("rgba8ui"), "a.cl": text}).output("warning")
    assert "'out' is an rgba8ui image, on which write_imagef is undefined" in warning
