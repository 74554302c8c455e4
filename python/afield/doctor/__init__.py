"""Finds out what this machine can do, and what would cure what it cannot."""

import contextlib
import importlib.util
import os
import shutil
import subprocess
from collections.abc import Mapping
from importlib.metadata import version

from afield.doctor.diagnosis import Diagnosis
from afield.platform import child_process, devices
from afield.protocol import codec
from afield.protocol.codec import Malformed

#: Seconds. A device whose driver hangs takes 30 of them.
_PATIENCE = 90
#: Each extra, and a module that shows it to be there.
_EXTRAS = {
    "video": "av",
    "sound": "sounddevice",
    "midi": "rtmidi",
    "osc": "pythonosc",
    "fuses": "lupa",
    "meshes": "DracoPy",
    "sparse": "scipy",
    "cluster": "distributed",
}


def examine(environment: Mapping[str, str]) -> Diagnosis:
    diagnosis = _probe(environment)
    diagnosis.version = version("afield")
    diagnosis.extras = {
        extra: importlib.util.find_spec(module) is not None for extra, module in _EXTRAS.items()
    }
    diagnosis.cures = _cures(diagnosis)
    return diagnosis


def _probe(environment: Mapping[str, str]) -> Diagnosis:
    """In a process of its own, since a broken driver may crash or hang."""
    command = child_process.command("afield.doctor.probe")
    try:
        done = subprocess.run(
            command, env={**os.environ, **environment}, capture_output=True, timeout=_PATIENCE
        )
        output = done.stdout
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        ending = f"the test ended with status {done.returncode}: {last_words}"
    except subprocess.TimeoutExpired as late:
        output, ending = late.stdout or b"", f"the driver did not answer in {_PATIENCE} s"
    found = Diagnosis()
    for line in output.splitlines():
        if line.startswith(b'{"version"'):  # a driver may print lines of its own
            with contextlib.suppress(Malformed):
                found = codec.decode(line, Diagnosis)
    for facts, result in (
        (found.opengl, found.opengl.renderer),
        (found.opencl, found.opencl.device),
        (found.interop, found.interop.route),
    ):
        if not result:
            facts.error = facts.error or ending
    return found


def _cures(diagnosis: Diagnosis) -> list[str]:
    cures = []
    found = diagnosis.opencl.devices
    if not any("NVIDIA" in device.platform for device in found) and devices.has_nvidia_opencl():
        cures.append(
            "NVIDIA's OpenCL driver is installed, but no ICD file names it. Run: "
            f"mkdir -p ~/.icd && echo {devices.NVIDIA_OPENCL} > ~/.icd/nvidia.icd && "
            "export OCL_ICD_VENDORS=~/.icd"
        )
    elif not found:
        cures.append(
            "Shaders and chains need no OpenCL. For kernels, install your GPU's OpenCL driver, "
            f"or one for the CPU: {devices.ADVICE['opencl']}"
        )
    if diagnosis.opengl.renderer is None:
        cures.append(
            f"Install your GPU's OpenGL driver, or one for the CPU: {devices.ADVICE['opengl']}"
        )
    if "libvulkan1" in (diagnosis.interop.refused or {}).get("external-memory", ""):
        cures.append(f"To keep the pixels on the GPU: {devices.ADVICE['vulkan']}")
    if not diagnosis.opengl.monitors:
        named = os.environ.get("DISPLAY")
        cure = f"mend DISPLAY, since nothing answers at {named}" if named else "set DISPLAY"
        cures.append(f"With no display, use afield render or play --headless, or {cure}")
    if not shutil.which("oclgrind"):
        cures.append(f"For afield check: {devices.ADVICE['oclgrind']}")
    if missing := [extra for extra, there in diagnosis.extras.items() if not there]:
        cures.append(f'For the other extras: pip install "afield[{",".join(missing)}]"')
    return cures
