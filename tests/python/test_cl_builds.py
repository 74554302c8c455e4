"""Builds: errors on the user's line, includes, reloading, and the cache."""

import inspect
import os
import subprocess
import sys

import pytest

from afield import BuildError, Error, OpenCLSystem

CONSTANT = "kernel void put(global int *out) { *out = VALUE; }\n"


@pytest.fixture(scope="module")
def cl():
    return OpenCLSystem()


def result(kernel):
    kernel([0]).run(1)
    return kernel.out.read()[0]


def test_an_error_in_a_string_stands_on_its_python_line(cl):
    line = inspect.currentframe().f_lineno
    source = """
        kernel void broken(global int *out) {
            out[0] = missing;
        }"""
    with pytest.raises(BuildError, match="missing") as error:
        cl.makeKernel(source, "broken")
    assert (error.value.file, error.value.line) == (__file__, line + 3)


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_an_error_in_an_include_stands_in_that_file(cl, tmp_path, mark, end):
    (tmp_path / "deep.h").write_bytes(f"{mark}{end * 19}int f() {{ return 1 }}{end}".encode())
    (tmp_path / "top.cl").write_bytes(f'{mark}{end}#include "deep.h"{end}'.encode())
    with pytest.raises(BuildError) as error:
        cl.makeKernel(tmp_path / "top.cl")
    assert (error.value.file, error.value.line) == ((tmp_path / "deep.h").as_posix(), 20)


def test_a_change_two_includes_deep_is_seen(cl, tmp_path):
    (tmp_path / "top.cl").write_text(f'#include "middle.h"\n{CONSTANT}')
    (tmp_path / "middle.h").write_text('#include "deep.h"\n')
    for value in (1, 2):
        (tmp_path / "deep.h").write_text(f"#define VALUE {value}\n")
        assert result(cl.makeKernel(tmp_path / "top.cl")) == value


def test_entry_points(cl):
    two = "kernel void one() {}\nkernel void two() {}\n"
    with pytest.raises(BuildError, match=r'no kernel "three".*one, two'):
        cl.makeKernel(two, "three")
    with pytest.raises(BuildError, match=r"several kernels.*one, two"):
        cl.makeKernel(two)
    with pytest.raises(BuildError, match="no kernel"):
        cl.makeKernel("", "one")
    assert cl.makeKernel(two, name="two").name == "two"
    assert cl.makeKernel(two + "kernel void main_kernel() {}").name == "main_kernel"


def test_kernels_with_and_without_arguments_share_a_program(cl):
    source = "typedef int whole;\nkernel void idle() {}\nkernel void rest(void) {}\n"
    program = cl.addProgram(source + "kernel void put(global whole *out) { *out = 3; }")
    for name in ("idle", "rest"):
        assert program.getKernel(name).arguments == {}
        program.getKernel(name).run(1).wait()
    assert program.getKernel("put").dtype("out") == "int32"
    assert result(program.getKernel("put")) == 3
    assert "noinline" not in program.log


def test_sources_options_and_logs(cl):
    program = cl.addProgram(["#warning mind the gap", CONSTANT], options=["-D", "VALUE=6*7"])
    assert program.kernelNames == ["put"]
    logs_no_warning = cl.device.platform.name in ("NVIDIA CUDA", "rusticl")
    assert "mind the gap" in program.log or logs_no_warning
    assert result(program.getKernel("put")) == 42
    with pytest.raises(BuildError, match="-fly"):
        cl.makeKernel(CONSTANT, options="-DVALUE=1 -fly")


def test_sources_that_are_missing_or_too_large(cl, tmp_path):
    with pytest.raises(Error, match=r"absent\.cl"):
        cl.makeKernel(tmp_path / "absent.cl")
    with pytest.raises(Error, match=r'Path\("absent.cl"\)'):
        cl.makeKernel("absent.cl")
    with pytest.raises(BuildError, match=r"cannot find absent\.h"):
        cl.makeKernel('#include "absent.h"')
    (tmp_path / "huge.cl").write_bytes(b" " * (5 << 20))
    for source in (tmp_path / "huge.cl", " " * (5 << 20)):
        with pytest.raises(Error, match="4 MiB"):
            cl.makeKernel(source)


def test_reloading_keeps_arguments_by_name_and_the_old_kernel_until_the_new_can_run(cl):
    kernel = cl.makeKernel("kernel void k(global int *out, int a) { *out = a; }")([0], 5)

    def value():
        kernel.run(1)
        return kernel.out.read()[0]

    with pytest.raises(BuildError):
        kernel.reload("kernel void k(")
    assert value() == 5
    kernel.reload("kernel void k(int b, float a, global int *out) { *out = a * b; }")
    kernel.a = 6
    assert value() == 6
    kernel[0] = 7
    assert value() == 42


def test_the_cache_holds_the_signature_and_survives_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    source = "typedef struct { char c; int n; } pair;\n"
    source += "kernel void k(global int *out, pair p) { *out = p.n; }"

    def cached():
        kernel = OpenCLSystem.makeContext().makeKernel(source)
        kernel.p = {"c": 1, "n": 9}
        assert result(kernel) == 9
        return kernel._fromCache

    assert [cached(), cached()] == [False, True]
    for file in (tmp_path / "afield" / "opencl").iterdir():  # a GPU's guards have a kernel too
        file.write_bytes(file.read_bytes()[:-100] + bytes(100))
    assert [cached(), cached()] == [False, True]
    monkeypatch.setenv("XDG_CACHE_HOME", str(file))
    assert not cached()


def test_a_boxs_kernel_follows_its_file_and_gives_parameters(staged):
    text = "kernel void k(global float *out,\n float gain, // = 2 [0, 9]\n float time) // = _time\n"
    box = "k = makeKernelFromElement(cl, _self)([0])\ndef _r(): k.run(1)\n"
    sheet = staged({"a.py": box, "a.cl": text + "{ *out = gain + time; }"})
    sheet.frame({"type": "touch", "address": "a.gain", "value": 5})
    assert sheet.names["k"].out.read()[0] == pytest.approx(5.1)
    sheet.save({"a.cl": text + "{ *out = oops; }"})
    assert sheet.error("a")[:2] == ("a.cl", 4)
    sheet.save({"a.cl": text + "{ *out = -gain; }"})
    sheet.frames(1)
    assert (sheet.error("a"), sheet.names["k"].out.read()[0]) == (None, -5)


def test_a_box_with_no_kernel_file_is_told_where_to_put_one(staged):
    file, line, message = staged({"a.py": "\nmakeKernelFromElement(cl, _self)"}).error("a")
    assert (file, line) == ("a.py", 2)
    assert "a.cl" in message


@pytest.mark.cpu_only
def test_a_helper_builds_and_its_crash_or_absence_is_survived(tmp_path):
    serve = "from afield import _engine; _engine.serveBuilds()"
    text = f"""
import os, pathlib, signal, sys
from afield import BuildError, OpenCLSystem, _engine

def build(value):
    try:
        kernel = OpenCLSystem().makeKernel({CONSTANT!r}, options=f"-DVALUE={{value}}")
        kernel([0]).run(1)
        print(kernel.out.read()[0])
    except BuildError as error:
        print(error.message)

_engine.setBuildHelper([sys.executable, "-c", "import os; os.abort()"])
build(1)
_engine.setBuildHelper(["/nonexistent"])
build(2)
note = "import os; open('pid', 'w').write(str(os.getpid())); "
_engine.setBuildHelper([sys.executable, "-c", note + {serve!r}])
build("oops")
first = int(pathlib.Path("pid").read_text())
os.kill(first, signal.SIGKILL)
build(3)
print(int(pathlib.Path("pid").read_text()) != first)
"""
    done = subprocess.run(
        [sys.executable, "-c", text],
        cwd=tmp_path,
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.stdout.splitlines() == [
        "the OpenCL compiler crashed on this source",
        "2",
        "use of undeclared identifier 'oops'",
        "3",
        "True",
    ], done.stderr
