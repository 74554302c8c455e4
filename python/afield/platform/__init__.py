"""All that is particular to an operating system, behind plain functions.

The rest of afield imports these modules from here, and never from a system's own folder. `linux`
and `windows` have the same modules, with the same names in them, and test_platform.py holds them to
that. `atomic_file` and `paths` serve every system.
"""

import sys

if sys.platform == "win32":
    from afield.platform.windows import (
        cache,
        child_process,
        control_socket,
        devices,
        folders,
        fonts,
        locks,
        memory,
        shared_memory,
        signals,
        streams,
        this_process,
    )
else:
    from afield.platform.linux import (
        cache,
        child_process,
        control_socket,
        devices,
        folders,
        fonts,
        locks,
        memory,
        shared_memory,
        signals,
        streams,
        this_process,
    )

__all__ = [
    "cache",
    "child_process",
    "control_socket",
    "devices",
    "folders",
    "fonts",
    "locks",
    "memory",
    "shared_memory",
    "signals",
    "streams",
    "this_process",
]
