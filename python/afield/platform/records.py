"""What the modules of every system give and raise alike."""

from pathlib import Path
from typing import NamedTuple


class Cache(NamedTuple):
    #: For afield's own files.
    own: Path
    #: For the OpenCL driver's.
    kernels: Path
    #: What is wrong with the user's cache, if this one stands in for it.
    because: str | None = None


class Remains(NamedTuple):
    """What a child leaves when it ends."""

    #: As Popen gives it. `signals` says what it means.
    status: int
    out_of_memory: bool
    #: What Python's faulthandler wrote, and what the engine's fault handler wrote.
    stacks: str
    faults: str
    #: The last of its standard output and error, which had not been read.
    console: bytes
