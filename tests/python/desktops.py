"""X displays for tests: one with a script's window on it, and one with two monitors."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import read_png

#: Draws on and on, and between frames evaluates each line that it is sent.
LOOP = """
import json, select, sys
from afield import Error, fullscreenQuad, makeShader, makeTexture
from afield import getFullscreenCanvas, getOffscreenCanvas, getWindowedCanvas
from afield import _engine
{opening}
canvas << makeShader(fragment="void main() {{ _output = vec4(uv, 0, 1); }}") << fullscreenQuad()
heard = []
for name in ("MousePress", "MouseDoubleClick", "KeyPressed"):
    getattr(canvas, "on" + name).register(
        lambda e, name=name: heard.append([name, e.x / e.width, e.y / e.height, e.key, e.shift]))
while True:
    canvas.draw()
    if select.select([sys.stdin], [], [], 0.03)[0]:
        print(json.dumps(eval(input()), default=lambda it: it.tolist()), flush=True)
"""


DUMMY = """
Section "ServerFlags"
    Option "AutoAddDevices" "false"
    Option "AutoAddGPU" "false"
EndSection
Section "Device"
    Identifier "dummy"
    Driver "dummy"
    VideoRam 16384
EndSection
"""


class Desktop:
    def __init__(self, display, folder):
        self.environment = os.environ | {"DISPLAY": display}
        self.folder = folder
        self.processes = []

    def start(self, *command, **options):
        self.processes.append(subprocess.Popen(command, env=self.environment, text=True, **options))
        return self.processes[-1]

    def run(self, *command):
        return subprocess.check_output(list(map(str, command)), env=self.environment, text=True)

    def manage(self):
        mark = self.folder / "managed"
        self.start("openbox", "--startup", f"touch {mark}", stderr=subprocess.DEVNULL)
        eventually(mark.exists)

    def open(self, opening):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        script = self.start(sys.executable, "-c", LOOP.format(opening=opening), **pipes)

        def ask(expression):
            print(expression, file=script.stdin, flush=True)
            return json.loads(script.stdout.readline())

        ask("0")
        return ask

    def window(self):
        return self.run("xdotool", "search", "--onlyvisible", "--name", "^afield$").split()[0]

    def grab(self, window="root"):
        self.run("import", "-window", window, f"PNG24:{self.folder / 'grab.png'}")
        return read_png(self.folder / "grab.png").astype(int)


@pytest.fixture
def desktop(display, tmp_path):
    made = Desktop(display, tmp_path)
    yield made
    for process in reversed(made.processes):
        process.terminate()
        process.communicate()


@pytest.fixture
def two_monitors(desktop):
    """Two of 640x480."""
    return with_monitors(desktop, (640, 480), (640, 480))


def with_monitors(desktop, first, second):
    """Move to a display with two of these sizes, side by side. Xvfb can have only one."""
    if not Path("/usr/lib/xorg/modules/drivers/dummy_drv.so").exists():
        pytest.skip("Xorg's dummy driver is not installed")
    settings = desktop.folder / "xorg.conf"
    settings.write_text(DUMMY)
    server = desktop.start(
        *("/usr/lib/xorg/Xorg", "-displayfd", "1", "-nolisten", "tcp", "-noreset"),
        *("-config", settings, "-logfile", desktop.folder / "xorg.log"),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    desktop.environment["DISPLAY"] = f":{int(server.stdout.readline())}"
    for output, x, size in (("DUMMY0", 0, first), ("DUMMY1", first[0], second)):
        timings = (n + blank for n in size for blank in (0, 0, 1, 2))
        mode = f"{output}-{size[0]}"
        desktop.run("xrandr", "--newmode", mode, (size[0] + 2) * (size[1] + 2) * 60e-6, *timings)
        desktop.run("xrandr", "--addmode", output, mode)
        desktop.run("xrandr", "--output", output, "--mode", mode, "--pos", f"{x}x0")
    # Asking makes the server see that the second is now connected.
    assert desktop.run("xrandr", "--query").count(" connected") == 2
    return desktop


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
