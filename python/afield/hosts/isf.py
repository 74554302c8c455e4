"""Reads ISF: a fragment shader whose first comment holds JSON.

Versions 1 and 2 both run. The header may have a comma before a closing bracket.

- `float`, `point2D`, `point3D`, `color`: One, two or three sliders, or a colour. Points pass as
  they are given, and are not scaled to pixels.
- `bool`, `event`: A toggle, a trigger.
- `long`: A choice if its `VALUES` count from 0, and otherwise a whole number. A call can give
  either the value or the label.
- `image`: A port. `inputImage` comes first and must be given, then `startImage` and `endImage`. One
  that is not given is transparent black.
- `cube`: A port for a cube map.
- `audio`, `audioFFT`: A port that the sheet's sound fills unless a call does. `MAX` is its width.

- `PASSES`: `TARGET`, `PERSISTENT`, `FLOAT`, `WIDTH` and `HEIGHT`; up to 256. A target without
  `FLOAT` holds 0 to 1 in 16 bits. If the last pass has a target, that is stretched over the output.
- Size expressions: `$WIDTH`, `$HEIGHT`, `$input`, `pi`, `+ - * / % **`, `abs`, `ceil`, `floor`,
  `round`, `trunc`, `sqrt`, `exp`, `ln`, `log`, `log2`, `sin`, `cos`, `min`, `max`, `pow` and `mod`;
  up to 1,000 characters. The result is rounded down, to at least 1.
- `IMPORTED`: Paths start beside the file. A cube map has six. An entry with no `PATH` is a port.
- `NAME.vs`: Is the vertex shader, if it lies beside `NAME.fs`.
- Uniforms: `TIME`, `TIMEDELTA`, `FRAMEINDEX`, `DATE`, `RENDERSIZE` and `PASSINDEX`. A call can set
  them by name.
- Functions: `IMG_PIXEL`, `IMG_NORM_PIXEL`, `IMG_THIS_PIXEL`, `IMG_THIS_NORM_PIXEL` and `IMG_SIZE`.
  They filter linearly and clamp, and give a pixel exactly at its centre.
- Version 1: `vv_FragNormCoord`, `vv_vertShaderInit`, `PERSISTENT_BUFFERS`, and `_name_imgRect`,
  `_name_imgSize` and `_name_flip`.

`DATE` starts at midnight on 1 January 2025 and follows `_time`, so that a render is the same
whenever it is made.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

import afield
from afield import _engine
from afield._origin import Placed
from afield.errors import ArgumentError, Error
from afield.hosts import pictures
from afield.hosts.glsl import Channel, GlslReading
from afield.hosts.kinds import header_start
from afield.hosts.reading import Port, distinct
from afield.hosts.shipped import shipped_shader
from afield.hosts.text import Record, Text

_TYPES = {
    "event": ("bool", "trigger", 1),
    "bool": ("bool", "toggle", 1),
    "long": ("int", "int", 1),
    "float": ("float", "float", 1),
    "point2D": ("vec2", "float", 2),
    "point3D": ("vec3", "float", 3),
    "color": ("vec4", "color", 4),
}
_PICTURES = ("image", "cube", "audio", "audioFFT")
_FEEDS = {
    "TIME": "time",
    "TIMEDELTA": "elapsed",
    "FRAMEINDEX": "frame",
    "DATE": "date",
    "RENDERSIZE": "size",
    "PASSINDEX": "pass",
}
_FIRST = ("inputImage", "startImage", "endImage")
#: With more passes than this, a program for each would take too long to build.
_MOST_PROGRAMS = 12


class Isf(GlslReading):
    kind = "isf"

    def __init__(self, source: Text, files: list[Path]) -> None:
        super().__init__(source, files)
        self._uniforms: list[Placed] = []
        self._names: set[str] = set()
        self._images: list[str] = []
        self._menus: dict[str, dict[str, float]] = {}
        start = header_start(source.text)
        end = source.text.find("*/", start)
        if start is None or end < 0:
            raise source.error("an ISF file starts with its JSON in a comment: /*{ … }*/", 1)
        header = source.json("the header", start, end)
        for name, feed in _FEEDS.items():
            self.graph.addFeed(name, feed)
        for entry in header.records("INPUTS"):
            self._add_input(entry)
        self.ports.sort(key=lambda port: (*_FIRST, port.name).index(port.name))
        self._add_imported(header)
        self._add_passes(self._add_targets(header))

    def translate(self, name: str, value: Any) -> Any:
        if not (isinstance(value, str) and name in self._menus):
            return super().translate(name, value)
        if value not in self._menus[name]:
            labels = ", ".join(self._menus[name])
            raise ArgumentError(f'{name} takes a number or one of {labels}, not "{value}"')
        return self._menus[name][value]

    def _add_uniform(self, entry: Record, key: str, name: str, glsl_type: str) -> None:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise entry.error(f'"{name:.40}" cannot be the name of a GLSL variable', key)
        if name in self._names or name in _FEEDS:
            raise entry.error(f"the name {name} is already taken", key)
        self._names.add(name)
        text = f"uniform {glsl_type} {_engine.adaptedGlslName(name)};"
        if glsl_type.startswith("sampler"):
            self._images.append(name)
        if glsl_type == "sampler2D":
            size = f"IMG_SIZE({_engine.adaptedGlslName(name)})"
            text += (
                f"\n#define _{name}_imgSize {size}\n#define _{name}_imgRect vec4(0, 0, {size})"
                f"\n#define _{name}_flip false"
            )
        self._uniforms.append(self.generated(text, entry.line(key)))

    def _add_input(self, entry: Record) -> None:
        name, given = entry.take("NAME", str), entry.take("TYPE", str)
        known = [*_TYPES, *_PICTURES]
        kind = next((each for each in known if each.lower() == given.lower()), None)
        if kind is None:
            raise entry.error(
                f'{name} has the type "{given:.40}", which is not one of {", ".join(known)}', "TYPE"
            )
        sampler = "samplerCube" if kind == "cube" else "sampler2D"
        self._add_uniform(entry, "NAME", name, _TYPES[kind][0] if kind in _TYPES else sampler)
        if kind in ("image", "cube"):
            self.ports.append(Port(name, entry.line("NAME"), required=name == _FIRST[0]))
        elif kind in _PICTURES:
            width = next((max(1, round(n)) for n in entry.numbers("MAX")), None)
            sound = cache(lambda: afield.getSound().getTexture(kind, width))
            self.ports.append(Port(name, entry.line("NAME"), "sound", fallback=sound))
        else:
            self._add_value(entry, name, kind)

    def _add_value(self, entry: Record, name: str, given: str) -> None:
        _, kind, size = _TYPES[given]
        low, high, values = (entry.numbers(key) for key in ("MIN", "MAX", "VALUES"))
        default = entry.numbers("DEFAULT") if given != "event" else []
        if not default:
            default = values[:1] or [min(max([0.0, *low]), *high or [float("inf")])] * size
        if given == "color" and len(default) == 3:
            default.append(1)
        if len(default) != size:
            raise entry.error(
                f"{name} is a {given}, so its default has {size} numbers, not {len(default)}",
                "DEFAULT",
            )
        limits = (min(low), max(high)) if low and high and kind == "float" else None
        choices: list[str] = []
        if given == "long":
            labels = list(map(str, entry.take("LABELS", list, [])))
            labels = distinct(labels + [f"{value:g}" for value in values[len(labels) :]])
            self._menus[name] = dict(zip(labels, values, strict=False))
            # A choice's number is its place in the menu, so other values need a plain number.
            if values == list(range(len(labels))) and default[0] in values:
                kind, choices = "choice", labels
            elif span := values or low + high:
                limits = (min(span), max(span))
        self.declare(name, kind, default, entry.line("NAME"), limits, choices)

    def _add_imported(self, header: Record) -> None:
        imported = header.value("IMPORTED")
        if isinstance(imported, Record):
            entries = list(imported.items())
        else:
            entries = [(entry.take("NAME", str), entry) for entry in header.records("IMPORTED")]
        for name, entry in entries:
            if not isinstance(entry, Record):
                raise header.error(f'the imported image {name} needs {{"PATH": …}}', "IMPORTED")
            given = entry.value("PATH")
            is_cube = isinstance(given, list) or entry.take("TYPE", str, "").lower() == "cube"
            if given is None and name in self._images:
                continue  # an input gives it
            self._add_uniform(entry, "", name, "samplerCube" if is_cube else "sampler2D")
            if given is None:
                self.ports.append(Port(name, entry.line()))
                continue
            names = entry.take("PATH", list) if is_cube else [entry.take("PATH", str)]
            if is_cube and [type(each) for each in names] != [str] * 6:
                raise entry.error(f"{name} is a cube map, so it needs six paths", "PATH")
            paths = [Path(_engine.resolvePath(self.source.path.parent / each)) for each in names]
            self.files += paths
            try:
                image = pictures.cube(paths) if is_cube else pictures.still(paths[0])
            except Error as error:
                raise entry.error(error.message, "PATH") from None
            self.graph.setImage(name, image)

    def _add_targets(self, header: Record) -> list[str]:
        """Returns each pass's target, or "" for the output."""
        passes = header.records("PASSES")
        # Version 1 lists the persistent buffers apart, by name or with their settings.
        kept = header.value("PERSISTENT_BUFFERS")
        kept = kept if isinstance(kept, Record) else header.take("PERSISTENT_BUFFERS", list, [])
        targets = [entry.take("TARGET", str, "") for entry in passes]
        for name in dict.fromkeys([*filter(None, targets), *map(str, kept)]):
            entries = [each for each, to in zip(passes, targets, strict=True) if to == name]
            if isinstance(kept, Record) and isinstance(kept.get(name), Record):
                entries.append(kept[name])
            self._add_uniform(entries[0] if entries else header, "TARGET", name, "sampler2D")
            self.graph.addTarget(
                name,
                "rgba32f" if any(entry.flag("FLOAT") for entry in entries) else "rgba16",
                name in kept or any(entry.flag("PERSISTENT") for entry in entries),
                self._extent(entries, "WIDTH"),
                self._extent(entries, "HEIGHT"),
            )
        return targets or [""]

    def _extent(self, entries: list[Record], key: str) -> tuple[str, str, int]:
        entry = next((entry for entry in entries if entry.value(key) not in (None, "")), None)
        if entry is None:
            return f"${key}", self.source.path.as_posix(), 1
        return str(entry.value(key)), self.source.path.as_posix(), entry.line(key)

    def _add_passes(self, targets: list[str]) -> None:
        companion = self.source.path.with_suffix(".vs")
        self.files.append(companion)
        supplied = frozenset({*_FEEDS, *self._names, "isf_FragNormCoord", "vv_FragNormCoord"})
        defines = {"__VERSION__": 330}
        vertex: _engine.AdaptedStage | Path = shipped_shader("isf_plain.vert")
        if companion != self.source.path and _engine.fileExists(companion):
            text = Placed(Text.read(companion).text, [(companion.as_posix(), 1)])
            vertex = self.adapted([text], supplied, defines)
        fragment = self.adapted([self.placed(self.source.text)], supplied, defines)

        def program_with(*lines: Placed) -> _engine.EffectProgram:
            return _engine.EffectProgram(
                [shipped_shader("isf.vert"), *self._uniforms, vertex],
                [shipped_shader("isf.frag"), *self._uniforms, *lines, fragment],
            )

        program = program_with()
        channels = [Channel(_engine.adaptedGlslName(name), name) for name in self._images]
        channels += self.take_strays(fragment, supplied)
        renamed = self.renamed(self._names)
        # llvmpipe goes down both sides of a branch, so every pass would do the work of all.
        apart = 1 < len(targets) <= _MOST_PROGRAMS and _engine.glDevice()["software"]
        for index, target in enumerate(targets):
            if apart:
                # A constant could make an error of a branch that this pass never takes.
                number = f"int afieldPass = {index};\n#define PASSINDEX afieldPass"
                own = program_with(self.generated(number, 1))
                self.graph.addNumberedPass(program, target, channels, renamed, own, "PASSINDEX")
            else:
                self.graph.addShaderPass(program, target, channels, renamed, None)
