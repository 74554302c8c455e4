"""On a machine with no OpenCL driver, or no loader either, all that needs only OpenGL works."""

import os

import numpy as np
import pytest

from afield.platform import devices, opencl
from afield.sheet import create
from playing import Playing, afield
from support import assert_same_picture, read_png


def hide_drivers(monkeypatch, folder):
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    monkeypatch.setenv("OCL_ICD_VENDORS", str(folder))


def hide_library(monkeypatch, folder, name=devices.OPENCL_LIBRARY):
    """The search ends at the first file of that name, and an empty one cannot be loaded."""
    (folder / name).touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}")


def rendered(sheet):
    picture = sheet.with_suffix(".png")
    done = afield("render", sheet, "-o", picture, "--size", "64x36", "--start", 1.5)
    assert (done.returncode, done.stderr) == (0, "")
    return read_png(picture)


@pytest.mark.parametrize("hide", [hide_drivers, hide_library])
def test_the_lack_is_noticed(hide, tmp_path, monkeypatch):
    assert opencl.has_device()
    hide(monkeypatch, tmp_path)
    assert not opencl.has_device()


def test_a_new_sheet_is_the_same_picture_as_a_shader(tmp_path, monkeypatch):
    with_kernel = rendered(create(tmp_path / "kernel"))
    hide_library(monkeypatch, tmp_path)
    sheet = create(tmp_path / "shader")
    assert [path.name for path in sheet.glob("silk.*")] == ["silk.frag"]
    assert_same_picture(rendered(sheet), with_kernel, largest=2)


def test_the_demo_traces_the_julia_set_and_a_kernel_says_what_to_install(tmp_path, monkeypatch):
    hide_library(monkeypatch, tmp_path)
    opened = []
    monkeypatch.setattr(devices, "has_display", lambda: True)
    monkeypatch.setattr("afield.cli.edit.edit", lambda folder, **_: opened.append(folder))
    from afield.cli.demo import demo

    demo()
    kernel = "kernel void k(write_only image2d_t out) {}"
    with Playing(opened[0], {"k.cl": kernel}) as show:
        said = str(show.until_state("k", "error"))
        assert "there is no OpenCL device" in said and "pocl" in said.lower()
        show.until_state("julia", "done")
        show.frames()
        colours = show.pixels()[..., :3].astype(int)
    # The sky is grey, and the set is not.
    assert 0.03 < np.mean(np.ptp(colours, axis=2) > 40) < 0.6


def test_with_no_egl_the_doctor_says_what_to_install(tmp_path, monkeypatch):
    hide_library(monkeypatch, tmp_path, "libEGL.so.1")
    hide_library(monkeypatch, tmp_path)
    done = afield("doctor")
    assert done.returncode == 1
    assert "no EGL device offers OpenGL 4.5. Install" in done.stdout
