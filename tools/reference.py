"""Writes docs/reference/ and docs/protocol.md.

Their text comes from the docstrings, the commands' help and the shader library's comments.
Run it after changing any of those. A new public name needs a place in PAGES.
"""

import ast
import inspect
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import messages
import typer

from afield import _engine, cli, compute
from afield.cli.application import application
from afield.editor.keys import KEYS, spelled

ROOT = Path(__file__).resolve().parents[1]

#: Each page's title and contents. A plain name is afield's, and `MODULE:NAME` is in that module.
#: The objects of a class in brackets come only from other calls.
PAGES = {
    "boxes": (
        "Boxes, jobs and errors",
        "[stage.handle:Self] [stage.clock:Now] keep jobs:background [api.jobs:Job] jobs:frames "
        "jobs:seconds jobs:beats open [render.opened:OpenSheet] Error ArgumentError BuildError",
    ),
    "scene": (
        "The scene, shaders and textures",
        "getOffscreenCanvas getWindowedCanvas getFullscreenCanvas [api.canvas:Canvas] "
        "[api.handlers:Handlers] [api.handlers:CanvasEvent] [_engine:Scene] [_engine:Show] "
        "[_engine:Node] [_engine:Camera] meshContainer quadContainer lineContainer pointContainer "
        "fullscreenQuad [_engine:Mesh] [_engine:AttributeWriter] makeShader makeShaderFromElement "
        "[_engine:Shader] makeTexture [_engine:Texture] makeFeedback [api.textures:Feedback] "
        "makeFrameBuffer [_engine:FrameBuffer] [Picture] picture pictures:glsl pictures:text",
    ),
    "worlds": (
        "Worlds and models",
        "makeWorld [_engine:World] makeLight [_engine:Light] Material shapes: shapes:sphere "
        "shapes:cube shapes:plane shapes:torus shapes:cylinder shapes:tube [_engine:Shape] "
        "loadModel [_engine:Model] meshFromFile",
    ),
    "lines": ("Lines", "FLine loadSVG [media.drawings:Drawing]"),
    "media": (
        "Images, films, sound and control",
        "textureFromFile loadImage saveImage videoFromFile videoFromCamera videoFromNdi "
        "videoFromStream [media.video:Video] "
        "[media.video:FileVideo] [media.video:CameraVideo] getSound soundFromFile soundFromArray "
        "soundFromDevice [media.sound:Sound] onMidi onOsc onBeat sendMidi sendOsc "
        "recallPreset updateInputs",
    ),
    "opencl": (
        "OpenCL",
        "OpenCLSystem makeKernelFromElement [_engine:Kernel] [_engine:Program] [_engine:Memory] "
        "[_engine:Image] [_engine:Allocation] GLMemory [_engine:Queue] [_engine:Event] "
        "[_engine:UserEvent] [_engine:Device] [_engine:Platform]",
    ),
    "compute": (
        "The kernel library",
        "compute: compute:SparseMatrix [compute:DeviceArray] [compute:Solution] "
        + " ".join(f"compute:{name}" for name in sorted(compute.__all__) if name[0].islower()),
    ),
    "effects": ("Effects", "loadEffect [hosts.effect:Effect] matchSize OCLManager"),
    "vectors": (
        "Vectors and Math",
        "[api.vectors:Vector] [Vector2] [Vector3] [Vector4] [Color4] [Quaternion] [Math]",
    ),
}
#: The formats that end a page, with the modules whose docstrings give them.
FORMATS = {
    "effects": {
        "Shadertoy": "hosts.shadertoy",
        "ISF": "hosts.isf",
        "Shader tools": "hosts.fragment",
        "Their GLSL": "hosts.glsl",
        "Fusion": "hosts.fusion",
        "Quartz Composer": "hosts.patch",
    },
    "commands": {"A recording's format": "protocol.recording"},
}
LIBRARY = ("all", "hash", "noise", "sdf", "color", "palette", "easing", "rotation")
#: The functions of kernels/qjulia that are for users, by file.
JULIA = {
    "picture": "draw_buffer draw_image picture shade",
    "march": "make_set distance enter march normal",
    "tile": "owns_tile pixels pixel in_picture write_buffer write_image",
}


def entries(page: str) -> Iterator[tuple[str, Any, bool]]:
    """Each name on a page, what it stands for, and whether users call it."""
    for entry in PAGES[page][1].split():
        module, _, name = entry.strip("[]").rpartition(":")
        thing = pkgutil.resolve_name(f"afield.{module}:{name}" if module else f"afield:{name}")
        yield name or module, thing, not entry.startswith("[")


def _call(function: Any) -> tuple[str, str]:
    """Its arguments, with no types, and its description."""
    doc = inspect.getdoc(function) or ""
    if inspect.isfunction(function) or inspect.ismethod(function):
        arguments = inspect.signature(function).parameters.values()
        plain = [each.replace(annotation=each.empty) for each in arguments]
        text = str(inspect.Signature(plain))
    elif head := re.match(r"\w+(\(.*\)) -> .*\n*", doc):  # pybind11 opens the docstring with them
        definition = ast.parse(f"def f{head[1]}: pass").body[0]
        for node in ast.walk(definition):
            if isinstance(node, ast.arg):
                node.annotation = None
        text, doc = ast.unparse(definition).partition("\n")[0][5:-1], doc[head.end() :]
    else:
        return "", doc
    return re.sub(r"^\((self|cls)(, /)?(, )?", "(", text).replace("'", '"'), doc


def _members(cls: type, listed: set[type]) -> Iterator[tuple[str, str]]:
    """Its members, with those of the bases that are not listed by themselves."""
    seen = set(_engine.shippedWords()) if cls is _engine.Picture else set()
    for base in cls.__mro__:
        if base is not cls and base in listed:
            break
        for name, member in vars(base).items() if base.__module__.startswith("afield") else ():
            if name.startswith("_") or name in seen:
                continue
            seen.add(name)
            value = getattr(cls, name)
            if isinstance(member, property):
                yield name, inspect.getdoc(member) or ""
            elif getattr(value, "__module__", None) and value.__module__.startswith("afield"):
                arguments, doc = _call(value) if inspect.isroutine(value) else ("", "")
                yield name + arguments, doc
            else:
                yield name, ""


def _class(name: str, cls: type, is_called: bool, listed: set[type]) -> Iterator[str]:
    if is_called:
        yield f"    {name}{_call(vars(cls).get('__init__'))[0] or '()'}"
    yield inspect.getdoc(cls) or ""
    if base := next((each for each in cls.__mro__[1:] if each in listed), None):
        yield f"It also has the members of `{base.__name__}`."
    members = list(_members(cls, listed))
    yield "\n".join(
        f"- `{member}`: " + re.sub(r"\n(?=.)", "\n  ", doc.strip())
        for member, doc in members
        if doc
    )
    named = inspect.getdoc(cls) or ""
    if plain := [
        f"`{member}`" for member, doc in members if not doc and f"`{member}`" not in named
    ]:
        yield f"Also: {', '.join(plain)}."


def api(page: str) -> Iterator[str]:
    listed = {it for each in PAGES for _, it, _ in entries(each) if inspect.isclass(it)}
    yield f"# {PAGES[page][0]}"
    for name, thing, is_called in entries(page):
        yield f"## {name}"
        if inspect.isclass(thing):
            yield from _class(name, thing, is_called, listed)
        else:
            arguments, doc = _call(thing)
            yield from (f"    {name}{arguments}" if arguments else "", doc)


def commands() -> Iterator[str]:
    program: Any = typer.main.get_command(application(cli.COMMANDS))
    yield from ("# Commands", program.help)
    for name, command in program.commands.items():
        given = [each for each in command.params if each.param_type_name == "argument"]
        yield f"## {name}"
        yield f"    afield {name} {' '.join(each.metavar for each in given)}".rstrip()
        yield command.help
        rows = []
        for each in command.params:
            flags = "" if each in given else ", ".join([*each.opts, *each.secondary_opts])

            notes = [each.help or ""]
            low, high = getattr(each, "min", None), getattr(each, "max", None)
            notes.append(f"From {low} to {high:,}." if high else "")
            if each.default and each.default is not True:
                notes.append(f"By default {each.default}.")
            spelling = f"{flags} {each.metavar or ''}".strip()
            rows.append(f"- `{spelling}`: {' '.join(filter(None, notes))}")
        yield "\n".join(rows)


def keys() -> Iterator[str]:
    yield "# The editor's keys"
    for group, shortcuts in KEYS.items():
        yield f"## {group}"
        rows = (f"| {spelled(each.keys)} | {each.meaning} |" for each in shortcuts)
        yield "\n".join(["| Keys | Effect |", "|---|---|", *rows])


def library() -> Iterator[str]:
    def prose(comment: str) -> str:
        text = " ".join(re.sub(r"^/+", "", comment, flags=re.M).split())
        return re.sub(r"(?<=[a-zA-Z])_\b", "", text)

    yield from ("# The shader library", "A `vec3` is a `float3` in a kernel, and so on.")
    for part in LIBRARY:
        text = (ROOT / "shaders" / "afield" / f"{part}.glsl").read_text(encoding="utf-8")
        yield from (f"## afield/{part}", prose(text.partition("#pragma")[0]))
        functions = re.findall(r"((?:^///.*\n)+)AF_FUNCTION ([^)]*\))", text, re.M)
        yield "\n".join(
            f"- `{prose(head).replace('AF_VEC', 'vec')}`: {prose(doc)}" for doc, head in functions
        )
    text = (ROOT / "shaders" / "afield" / "trace" / "parameters.glsl").read_text(encoding="utf-8")
    uniforms = re.findall(r"((?:^///.*\n)+)uniform (.*); *//(.*)", text, re.M)
    yield "## afield/trace"
    yield "\n".join(f"- `{head}{given}`: {prose(doc)}" for doc, head, given in uniforms)
    for part, names in JULIA.items():
        text = (ROOT / "kernels" / "qjulia" / f"{part}.cl").read_text(encoding="utf-8")
        found = re.findall(r"((?:^//.*\n)+)QJ_INLINE (\w+ qj_(\w+)\([^)]*\))", text, re.M)
        # Of a function with a form for each device, the first has the comment for users.
        lines = {name: f"- `{prose(head)}`: {prose(doc)}" for doc, head, name in found[::-1]}
        yield from (f"## qjulia/{part}.cl", "\n".join(lines[name] for name in names.split()))


def written() -> dict[Path, str]:
    """Each page, with the text that it should have."""
    pages = {page: list(api(page)) for page in PAGES}
    pages |= {each.__name__: list(each()) for each in (commands, keys, library)}
    for page, formats in FORMATS.items():
        for title, module in formats.items():
            doc = inspect.getdoc(pkgutil.resolve_name(f"afield.{module}")) or ""
            pages[page] += [f"## {title}", doc.partition("\n\n")[2]]
    files = {ROOT / "docs" / "reference" / f"{page}.md": parts for page, parts in pages.items()}
    files[ROOT / "docs" / "protocol.md"] = list(messages.page())
    notice = "<!-- tools/reference.py writes this page. -->\n"
    return {
        path: notice + "\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"
        for path, parts in files.items()
    }


if __name__ == "__main__":
    for path, text in written().items():
        path.write_text(text, encoding="utf-8")
