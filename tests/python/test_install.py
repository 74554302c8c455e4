"""The wheel works in a fresh environment, outside the checkout."""

import shutil
import subprocess
import sys
import tarfile
import zipfile

import numpy as np
import pytest

from support import ROOT, read_png

pytestmark = pytest.mark.timeout(1800)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(kind, folder, *options):
    run(sys.executable, "-m", "build", "--no-isolation", kind, "--outdir", folder, *options, ROOT)
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    # Beside ./dev's own build and by the same compiler, so that its cache serves this one too.
    shutil.rmtree(ROOT / "build" / "wheel", ignore_errors=True)
    options = ["-Cbuild-dir=build/wheel", "-Ccmake.define.CMAKE_CXX_COMPILER=c++"]
    return build("--wheel", tmp_path_factory.mktemp("dist"), *options)


def test_the_source_distribution_has_every_tracked_file(tmp_path):
    with tarfile.open(build("--sdist", tmp_path)) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert set(run("git", "ls-files", cwd=ROOT).splitlines()) <= names
    assert not [name for name in names if name.endswith(".so") or name.startswith("build/")]


def test_the_wheel_has_the_shipped_files_and_the_types(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    folders = ("kernels", "shaders", "sheets", "thumbnails")
    shipped = run("git", "ls-files", *folders, cwd=ROOT).splitlines()
    wanted = [*shipped, "py.typed", "__init__.pyi", "_engine.pyi"]
    assert [name for name in wanted if f"afield/{name}" not in names] == []
    assert {name.partition("/")[0].partition("-")[0] for name in names} == {"afield"}


def test_the_demo_draws_the_julia_set(wheel, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", wheel)
    said = run(python.with_name("afield"), "demo", cwd=tmp_path)
    picture = read_png(said.split()[-1])
    assert picture.shape == (720, 1280, 4)
    assert 0.1 < np.mean(picture[..., 2] != 38) < 0.6
    run(python, "-c", "import afield.editor.ui.app", cwd=tmp_path)
