"""Where this system keeps its display, its drivers and its devices."""

import contextlib
import ctypes
import re
from pathlib import Path

OPENCL_LIBRARY = "OpenCL.dll"
NVIDIA_OPENCL = "nvopencl64.dll"
CAMERA_FORMAT = "dshow"
CAMERA_CODEC_OPTION = "vcodec"
ADVICE = {
    "opencl": "Intel's CPU Runtime for OpenCL",
    "opengl": "Mesa's opengl32.dll, beside python.exe",
    "portaudio": "run pip install --force-reinstall sounddevice",
    "vulkan": "install the driver from your GPU's maker",
    "oclgrind": "use Linux or WSL, since afield cannot use Oclgrind on Windows",
}


def has_display() -> bool:
    return True


def choose_glfw(as_the_stage: bool = False) -> None:
    """Any GLFW will do."""


def has_nvidia_opencl() -> bool:
    """Never with OpenCL not told of it, since the driver's installer does both."""
    return False


def midi_refusal() -> str | None:
    return None


def sound_cards() -> set[str]:
    winmm = ctypes.CDLL("winmm")
    counts = {"in": winmm.waveInGetNumDevs(), "out": winmm.waveOutGetNumDevs()}
    return {f"{way} {number}" for way, count in counts.items() for number in range(count)}


def camera_at(index: int) -> str:
    return f"camera {index}"


def camera_path(device: str) -> str | None:
    if numbered := re.fullmatch(r"camera (\d+)", device):
        return next(iter(list(cameras())[int(numbered[1]) :]), None)
    return device if device.startswith("video=") else None


def cameras() -> dict[str, str]:
    """DirectShow's, which FFmpeg lists only in its log."""
    import av
    import av.logging

    level = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)
    try:
        with av.logging.Capture() as log, contextlib.suppress(av.FFmpegError):
            av.open("list", format=CAMERA_FORMAT, options={"list_devices": "true"})
    finally:
        av.logging.set_level(level)
    return _listed("".join(text for _, _, text in log))


def _listed(log: str) -> dict[str, str]:
    found = re.findall(r'"(.*)"\s*\([^)]*video[^)]*\)\s*Alternative name "(.*)"', log)
    return {f"video={path}": name for name, path in found}


def oclgrind_driver() -> Path | None:
    return None


def only_opencl_driver(driver: Path, folder: Path) -> dict[str, str]:
    return {"OCL_ICD_FILENAMES": str(driver)}
