"""`afield doctor`: prints what this machine can do, and what would cure what it cannot."""

import json
from collections.abc import Iterator

import typer

from afield.cli.options import Device, Json, run_options
from afield.doctor import examine
from afield.doctor.diagnosis import Diagnosis
from afield.protocol import codec


def doctor(as_json: Json = False, device: Device = None) -> None:
    """Name the devices, the renderer and the route between them, and say what is missing.

    It also names the monitors and the driver workarounds in use. It tries each device afresh, says
    why it passed over each device and route, and exits with 1 if a sheet could not run. The JSON
    has `opencl.device`, `opengl.renderer` and `interop.route`, among others.
    """
    diagnosis = examine(run_options(None, None, None, device).environment())
    if as_json:
        print(json.dumps(codec.to_data(diagnosis), indent=2))
    else:
        for label, text in _rows(diagnosis):
            print(f"{label:<12}" + text.replace("\n", "\n" + " " * 12))
    raise typer.Exit(0 if diagnosis.healthy else 1)


def _rows(diagnosis: Diagnosis) -> Iterator[tuple[str, str]]:
    opencl, opengl, interop = diagnosis.opencl, diagnosis.opengl, diagnosis.interop
    yield "afield", diagnosis.version
    yield "OpenCL", opencl.device or f"none: {opencl.error}"
    for device in opencl.devices:
        yield "", f"--device {device.index}: {device.name} ({device.platform})"
        if device.refused:
            yield "", f"  passed over: {device.refused}"
    yield "OpenGL", opengl.renderer or f"none: {opengl.error}"
    if opengl.renderer:
        yield "", f"{opengl.version}, through {opengl.context}"
    for index, name in enumerate(opengl.monitors or ()):
        yield "", f"--monitor {index}: {name}"
    if interop.route or interop.error not in (opencl.error, opengl.error):
        yield "Route", interop.route or f"none: {interop.error}"
    for route, cause in (interop.refused or {}).items():
        yield "", f"not {route}: {cause}"
    for name, reason in diagnosis.workarounds.items():
        yield "Workaround", f"{name}: {reason}"
    yield (
        "Extras",
        ", ".join(name for name, there in diagnosis.extras.items() if there) or "none",
    )
    for cure in diagnosis.cures:
        yield "Advice", cure
