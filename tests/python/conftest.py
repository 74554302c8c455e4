"""Keeps the tests off the user's display and out of the user's folders."""

import os
import subprocess

import pytest
from hypothesis import settings

from support import ROOT

pytest_plugins = ["desktops", "editor_studio"]

os.environ.pop("DISPLAY", None)
os.environ.pop("WAYLAND_DISPLAY", None)
os.environ["XDG_CACHE_HOME"] = str(ROOT / "build" / "test-cache")
os.makedirs(os.environ["XDG_CACHE_HOME"], exist_ok=True)  # Mesa warns, and will not make it

settings.register_profile("afield", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("afield")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("user")
    for name in ("STATE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))  # platformdirs' own, on Windows


@pytest.fixture
def display():
    """The name of a 1280x720 X display of this test's own."""
    read, write = os.pipe()
    server = subprocess.Popen(
        [
            "Xvfb",
            "-displayfd",
            str(write),
            "-screen",
            "0",
            "1280x720x24",
            "-nolisten",
            "tcp",
            "-noreset",
        ],
        pass_fds=[write],
        stderr=subprocess.DEVNULL,
    )
    os.close(write)
    with os.fdopen(read) as pipe:
        number = pipe.readline().strip()
    assert number, "Xvfb did not start"
    yield f":{number}"
    server.terminate()
    server.wait()


def pytest_runtest_setup(item):
    if item.get_closest_marker("cpu_only") and os.environ.get("AFIELD_TEST_GPU"):
        pytest.skip("it crashes or hangs its device, which on a GPU can take the machine along")


@pytest.fixture
def staged(tmp_path):
    """`staged(files, toml="", **opening)` opens a sheet in this process: see staging.py."""
    from staging import stages

    with stages(tmp_path) as open_sheet:
        yield open_sheet
