"""The engine's includes point the way that docs/architecture.md says."""

import re

from support import ROOT

ENGINE = ROOT / "engine"

#: A folder may include itself, and the folders of the rows above it.
ROWS = [
    {"platform"},
    {"core"},
    {"params", "window", "sound", "models", "paths"},
    {"gl", "cl"},
    {"interop"},
    {"picture"},
    {"scene", "effects", "compute", "check"},
    {"show", "world", "inspect"},
    {"bindings"},
]
ROW_OF = {folder: index for index, row in enumerate(ROWS) for folder in row}

#: The libraries that any folder may use, by the first part of their headers' paths.
LIBRARIES = {"fmt", "glm", "glad", "CL", "vulkan", "xxhash.h", "kissfft"}
#: What only one folder may use.
PRIVATE = {"pybind11": "bindings", "GLFW": "window", "EGL": "window", "csignal": "platform"}
PRIVATE |= {"polyclipping": "paths", "fribidi": "paths"}


def includes(quote):
    """Each file's folder and path, with each header that it includes in this kind of quotes."""
    for path in sorted([*ENGINE.rglob("*.h"), *ENGINE.rglob("*.cpp")]):
        inside = path.relative_to(ENGINE)
        for header in re.findall(rf'^\s*#\s*include\s*{quote}([^">]+)', path.read_text(), re.M):
            yield inside.parts[0], inside, header


def test_every_folder_has_a_row():
    assert {path.name for path in ENGINE.iterdir()} <= ROW_OF.keys()


def test_includes_point_only_to_the_rows_above():
    wrong = [
        f"{path} includes {header}"
        for folder, path, header in includes('"')
        if (used := header.partition("/")[0]) != folder
        if ROW_OF.get(used, len(ROWS)) >= ROW_OF[folder]
    ]
    assert wrong == []


def may_use(folder, header):
    library = header.partition("/")[0]
    if library in PRIVATE:
        return folder == PRIVATE[library]
    is_standard = re.fullmatch(r"[a-z_]+", header)
    return is_standard or library in LIBRARIES or folder == "platform"


def test_only_platform_includes_a_systems_headers_and_only_the_bindings_know_python():
    wrong = [
        f"{path} includes <{header}>"
        for folder, path, header in includes("<")
        if not may_use(folder, header)
    ]
    assert wrong == []
