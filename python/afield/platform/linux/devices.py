"""Where this system keeps its display, its drivers and its devices."""

import contextlib
import os
import shutil
import sys
from pathlib import Path

from afield._paths import PACKAGE

OPENCL_LIBRARY = "libOpenCL.so.1"
NVIDIA_OPENCL = "libnvidia-opencl.so.1"
#: FFmpeg's name for the system's cameras, and the option that asks one for compressed pictures.
CAMERA_FORMAT = "v4l2"
CAMERA_CODEC_OPTION = "input_format"
_MIDI_SEQUENCER = Path("/dev/snd/seq")
#: How to get each thing that may be missing.
ADVICE = {
    "opencl": "apt install pocl-opencl-icd ocl-icd-libopencl1",
    "opengl": "apt install libegl1 libgl1 libgl1-mesa-dri",
    "portaudio": "run sudo apt install libportaudio2",
    "vulkan": "apt install libvulkan1",
    "oclgrind": "apt install oclgrind",
}


def has_display() -> bool:
    """Whether a display is named. It may still not answer."""
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _compositor_answers() -> bool:
    import socket

    if not (name := os.environ.get("WAYLAND_DISPLAY")):
        return False
    with socket.socket(socket.AF_UNIX) as trial:
        return not trial.connect_ex(os.path.join(os.environ.get("XDG_RUNTIME_DIR", ""), name))


def _engine_has_wayland() -> bool:
    """A wheel's own GLFW has. The system's may be built for X11 alone, as Debian 12's is."""
    import ctypes

    if any(PACKAGE.with_name("afield.libs").glob("libglfw*")):
        return True
    try:
        return hasattr(ctypes.CDLL("libglfw.so.3"), "glfwGetWaylandDisplay")
    except OSError:
        return False


def _glfw_for_wayland() -> str | None:
    """PyPI's package has a library for each window system, and conda has one for both."""
    import importlib.util

    package = importlib.util.find_spec("glfw")
    pypi = (
        [Path(package.origin).parent / "wayland/libglfw.so"] if package and package.origin else []
    )
    return next(
        (str(it) for it in (*pypi, Path(sys.prefix, "lib/libglfw.so.3")) if it.exists()), None
    )


def choose_glfw(as_the_stage: bool = False) -> None:
    """Have a later `import glfw` use Wayland if a compositor answers, and X11 otherwise.

    With `as_the_stage`, only if the engine will too, since XWayland numbers monitors its own way.
    """
    library = _glfw_for_wayland()
    if library and _compositor_answers() and (not as_the_stage or _engine_has_wayland()):
        os.environ["XDG_SESSION_TYPE"] = "wayland"  # which both GLFW and its binding go by
        os.environ.setdefault("PYGLFW_LIBRARY", library)  # imgui-bundle's own has only X11
    else:
        os.environ["XDG_SESSION_TYPE"] = "x11"
        if library and os.environ.get("PYGLFW_LIBRARY") == library:
            del os.environ["PYGLFW_LIBRARY"]  # the editor's choice, inherited


def has_nvidia_opencl() -> bool:
    """Whether NVIDIA's driver is installed, whether or not OpenCL has been told of it."""
    import ctypes.util  # here, since it is slow to import and a stage never needs it

    folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    return ctypes.util.find_library("nvidia-opencl") is not None or any(
        Path(folder, NVIDIA_OPENCL).exists() for folder in folders if folder
    )


def midi_refusal() -> str | None:
    """Why the system has no MIDI at all. Asking ALSA would have it print a complaint each time."""
    jack = "for JACK's ports, set MIDO_BACKEND=mido.backends.rtmidi/UNIX_JACK"
    return None if _MIDI_SEQUENCER.exists() else f"{_MIDI_SEQUENCER} is missing: {jack}"


def sound_cards() -> set[str]:
    """A mark for each way in or out, which is new when it is plugged in. It opens none."""
    marks = set()
    for node in Path("/dev/snd").glob("pcm*"):
        # Its time also changes as udev lets the user in, a moment after it appears.
        with contextlib.suppress(OSError):
            marks.add(f"{node.name} {node.stat().st_ctime_ns}")
    return marks


def camera_at(index: int) -> str:
    """The name of the camera of this number."""
    return f"/dev/video{index}"


def camera_path(device: str) -> str | None:
    """What FFmpeg calls it, if it is named by a path or by `camera_at`."""
    return device if device.startswith("/") else None


def cameras() -> dict[str, str]:
    """Each camera's own name, by what FFmpeg calls it. Raises OSError."""
    files = sorted(Path("/sys/class/video4linux").glob("*/name"))
    return {f"/dev/{file.parent.name}": file.read_text().strip() for file in files}


def oclgrind_driver() -> Path | None:
    """Oclgrind as an OpenCL driver. Its command preloads it, and so breaks Mesa's own LLVM."""
    if command := shutil.which("oclgrind"):
        prefix = Path(command).resolve().parents[1]
        for folder in ("lib/oclgrind", "lib", "lib64"):
            if (driver := prefix / folder / "liboclgrind-rt-icd.so").exists():
                return driver
    return None


def only_opencl_driver(driver: Path, folder: Path) -> dict[str, str]:
    """The environment in which OpenCL finds no other driver. It writes a file in `folder`."""
    (folder / "only.icd").write_text(f"{driver}\n")
    return {"OCL_ICD_VENDORS": str(folder)}
