"""The doctor's own process: tries the drivers as a stage would, and prints what it has found."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from afield import _engine
from afield.api.canvas import configure
from afield.doctor.diagnosis import Diagnosis, DriverFacts, ListedDevice
from afield.errors import Error
from afield.platform import cache
from afield.protocol import codec


def _try_devices(listed: list[ListedDevice]) -> None:
    """Gives each device but the best that works its reason. The verdicts replace the cache's."""
    ranked = _engine.rankedDevices()
    for entry in listed:
        if all(entry.index != device.index for device in ranked):
            entry.refused = "another was asked for"
    best = None
    for device in ranked:
        if failure := _engine.tryDevice(device):
            listed[device.index].refused = failure
        elif best is None:
            best = device
        else:
            listed[device.index].refused = _engine.whyRankedAfter(device, best)
    if best is None:
        raise Error("no device passed its trial")


def main() -> None:
    cache.settle()
    found = Diagnosis()

    @contextmanager
    def step(facts: DriverFacts) -> Iterator[None]:
        """All is printed after each, since the next may crash."""
        try:
            yield
        except Error as error:
            facts.error = str(error)
        found.workarounds = dict(_engine.workarounds())
        sys.stdout.buffer.write(codec.encode(found))
        sys.stdout.flush()

    with step(opengl := found.opengl):
        shown = _engine.hasDisplay()
        configure("hidden" if shown else "headless", (16, 16))
        opengl.monitors = _engine.monitors() if shown else []
        driver = _engine.glDevice()
        opengl.context = driver["api"]
        opengl.renderer, opengl.version = driver["renderer"], driver["version"]
    with step(opencl := found.opencl):
        for index, device in enumerate(_engine.OpenCLSystem.getDevices()):
            opencl.devices.append(ListedDevice(index, device.name, device.platform.name))
    with step(opencl):
        _try_devices(opencl.devices)
        cl = _engine.OpenCLSystem()
        memory = cl.makeMemory(4)
        cl.makeKernel("kernel void k(global int *a) { *a = 7; }", "k")(memory).execute1D(1, -1)
        if memory.read("int32")[0] != 7:
            raise Error(f"{cl.device.name} ran a kernel and gave the wrong answer")
        opencl.device, opencl.version = cl.device.name, cl.device.version
    with step(found.interop):
        found.interop.route, refused = _engine.interopRoute()
        found.interop.refused = dict(refused)


if __name__ == "__main__":
    main()
