"""Asks whether this machine has an OpenCL device, for a process that may not load the engine."""

import subprocess
import sys

from afield.platform import devices

_PATIENCE = 10  # seconds
_ASK = """
import ctypes, sys
cl, count = ctypes.CDLL(sys.argv[1]), ctypes.c_uint()
platforms, any_kind = (ctypes.c_void_p * 32)(), ctypes.c_uint64(0xFFFFFFFF)
cl.clGetPlatformIDs(len(platforms), platforms, ctypes.byref(count))
for it in platforms[: count.value]:
    if cl.clGetDeviceIDs(ctypes.c_void_p(it), any_kind, 0, None, ctypes.byref(count)) == 0:
        print("a device", flush=True)
"""


def has_device() -> bool:
    """The drivers are asked in a process of their own, since a broken one may crash or hang."""
    command = [sys.executable, "-I", "-S", "-c", _ASK, devices.OPENCL_LIBRARY]
    try:
        return b"a device" in subprocess.run(command, capture_output=True, timeout=_PATIENCE).stdout
    except subprocess.TimeoutExpired:
        return True  # slow is not absent, and the stage says what becomes of it
