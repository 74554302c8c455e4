"""The Python package's imports point one way, and only a stage's side loads the engine.

Every import counts, even one inside a function or under TYPE_CHECKING.
"""

import ast
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter

import pytest

from support import ROOT

PACKAGE = ROOT / "python" / "afield"

#: A package may import itself and the rows before its own, but not its neighbours in a row.
ROWS = [
    {"errors"},
    {"_extras", "_paths", "_frame_number", "_wrong_calls"},
    {"platform"},
    {"protocol", "_system_fonts", "_stencils"},
    {"sheet"},
    {"_engine", "_context", "_origin"},
    {"api", "compute"},
    {"media", "control", "pictures", "jobs", "shapes"},
    {"hosts", "set"},
    {"stage"},
    {"supervisor", "box"},
    {"render", "check", "doctor", "editor"},
    {"cli"},
    {"__main__"},
]
ROW_OF = {package: number for number, row in enumerate(ROWS) for package in row}

#: Only one of these can be imported, and afield.platform does that.
SYSTEMS = ("afield.platform.linux", "afield.platform.windows")

#: Imports that go against the rows. A canvas saves itself as an image file.
EXCEPTIONS = {("api.canvas", "media.images")}

#: What may load the engine: these packages, and the halves of commands that run in a child process.
STAGE_SIDE = (
    *("api", "compute", "media", "control", "hosts", "set", "stage", "box", "pictures", "jobs"),
    *("shapes", "render.job", "render.frame_grabber"),
    *("check.job", "check.findings", "doctor.probe"),
)


def modules():
    """Each module's file, by its name without "afield."."""
    found = {}
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        if parts != ("__init__",) and "starter" not in parts:
            found[".".join(parts).removesuffix(".__init__")] = path
    return found


def imported_by(path, known):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path}:{node.lineno} is a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            if name.startswith("afield."):
                name = name.removeprefix("afield.")
                module = name if name in known else name.rpartition(".")[0]
                assert module in known, f"{path}:{node.lineno} imports {name} by way of afield"
                yield module


@pytest.fixture(scope="module")
def imports():
    """The modules that each module imports."""
    files = modules()
    known = {*files, "_engine"}
    return {name: set(imported_by(path, known)) for name, path in files.items()} | {
        "_engine": set()
    }


def package_of(module):
    return module.partition(".")[0]


def outside_the_stage(imports):
    inside = tuple(f"{name}." for name in (*STAGE_SIDE, "_engine"))
    return sorted(module for module in imports if not f"{module}.".startswith(inside))


def test_imports_follow_the_rows(imports):
    assert {package_of(module) for module in imports} <= ROW_OF.keys()
    against = {
        (module, other)
        for module, others in imports.items()
        for other in others
        if package_of(other) != package_of(module)
        and ROW_OF[package_of(other)] >= ROW_OF[package_of(module)]
    }
    assert against <= EXCEPTIONS


def test_no_modules_import_one_another_in_a_circle(imports):
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_only_a_stages_side_imports_its_way_to_the_engine(imports):
    loaders = {"_engine"}
    while more := {module for module, others in imports.items() if others & loaders} - loaders:
        loaders |= more
    wrong = loaders.intersection(outside_the_stage(imports))
    assert {module: imports[module] & loaders for module in wrong} == {}


def test_importing_all_the_rest_loads_no_engine(imports):
    """This also sees what a package's __init__.py or a lazy public name would load."""
    names = [f"afield.{name}" for name in outside_the_stage(imports) if "__main__" not in name]
    names = [name for name in names if not name.startswith(SYSTEMS)]
    code = f"import sys, {', '.join(names)}; print('afield._engine' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr
