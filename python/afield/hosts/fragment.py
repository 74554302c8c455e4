"""Reads a fragment shader of glslViewer, GLSL Sandbox, Bonzomatic or twigl, by its dialect.

A file is a tool's if it declares one of that tool's uniforms and gives it no value. It is afield's
own shader if it uses `_output` or afield's `uv`, or if its box has a .py, .vert or .geom. A
comment, an initial value, sheet.toml, a call or another box overrules the tool's value. Where there
is no canvas, the pointer is in the middle. Every sampler is a port. `--input` and `through` give
their picture to the first texture, or if there is none, in place of the last frame. Results are
opaque, except glslViewer's, and the last frame keeps the alpha that was written.

**glslViewer**, glslCanvas and The Book of Shaders get `u_time`, `u_delta`, `u_frame`,
`u_resolution`, `u_mouse` in pixels, `u_date` and `v_texcoord`.

- `u_tex0` and any other texture: A comment such as `// photo.png` names its file.
  `u_tex0Resolution` is its size. With no picture, `u_texN` is a test card.
- `#ifdef BUFFER_N`, `#ifdef DOUBLE_BUFFER_N`: Passes that fill `u_bufferN`, then `u_doubleBufferN`,
  with floats. The sampler's comment can be a size, `512x256`, or a scale, `0.5`.
- `#ifdef POSTPROCESSING`: A last pass, which reads `u_scene`.
- `#include "lygia/..."`: Found beside the file, or in the sheet.
- Pyramids, flood fills, `BACKGROUND`, and a 3D scene's depth, normals and shadows: Refused by name.
- The camera's and the lights' uniforms: Not fed. Like any that nothing feeds, each gets a warning.

**GLSL Sandbox** gets `time`, `resolution`, `mouse` from 0 to 1, `backbuffer` in 8 bits,
`surfacePosition` and `surfaceSize`. On the site, a `sampler2D` of any name reads the last frame.
Here that holds for `bb`, and for a name with `back`, `buf`, `prev` or `last` in it. Any other gets
the warning, and `// = _previous` feeds it. `surfacePosition` does not pan or zoom.

**Bonzomatic** gets `fGlobalTime`, `fFrameTime`, `v2Resolution`, `out_texcoord`, `texPreviousFrame`
in 8 bits, and the sheet's sound as `texFFT`, `texFFTSmoothed` and `texFFTIntegrated`. A
`config.json` beside the file gives its `textures` and its `midi` knobs. Without one, the stock
textures are looked for in `textures/`, and `fMidiKnob` follows controller 16. The stock textures
are not part of afield: one that is missing gets the warning, and clouds, a checker or a test card
stands in.

The spectra have 1,024 bins up to 24 kHz, and Bonzomatic's default gain and smoothing. The port
`spectrum` replaces the sound that they are made from. `computeTex` and `computeTexBack`, from the
fork that competitions use, both work.

**twigl** gets `time`, `frame`, `resolution`, `mouse` from 0 to 1, `backbuffer` in floats and
`sound`, or in the geek modes `t`, `f`, `r`, `m`, `b` and `s`. All twelve modes run, and the mode is
told from the text. In the MRT modes the shader is run once for each output. `snoise2D`, `snoise3D`
and `snoise4D` are afield's noise, which has the same look and other values. The other snippets give
twigl's values. A sound shader, with `mainSound`, is a file of its own, and plays as Shadertoy's
does.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import afield
from afield import _engine
from afield.errors import BuildError
from afield.hosts.dialects import Dialect
from afield.hosts.fragment_files import FilesBeside
from afield.hosts.glsl import SAMPLERS, Channel, GlslReading, add_opaque_copy
from afield.hosts.reading import Call, Port
from afield.hosts.shipped import shipped_shader
from afield.hosts.text import Text

#: What fragment.vert passes on.
_VARYINGS = ("v_texcoord", "v_position", "v_normal", "v_color", "out_texcoord", "surfacePosition")
_BINS = 1024


class _Pass(NamedTuple):
    stage: _engine.AdaptedStage
    #: "" for the effect's result.
    target: str
    #: The variable that holds its colour, if that is not an output of GLSL's.
    output: str = ""


class Fragment(GlslReading):
    filters = False

    def __init__(self, source: Text, files: list[Path], dialect: Dialect) -> None:
        super().__init__(source, files)
        self.kind, self._dialect = dialect.kind, dialect
        self._code = _engine.withoutComments(source.text)
        self._beside = FilesBeside(self, dialect)
        self._channels: dict[str, Channel] = {}
        self._sound = cache(afield.getSound)
        for name, feed in (dialect.feeds | {"afieldAspect": "aspect"}).items():
            self.graph.addFeed(name, feed)
        if dialect.loudness:
            self.graph.setPlain(dialect.loudness, [0])

        main = self._stage()
        forks = self._forks()
        stages = [main, *(each.stage for each in forks)]
        self._used = {name: place for stage in stages for name, place in stage.used.items()}
        self._refuse(main)
        uniforms = {it.name: it for stage in stages for it in stage.uniforms}
        unfed = [it for it in uniforms.values() if not self._declare(it)]
        self._add_spectra()
        passes = self._passes(main, forks, unfed)
        for uniform in uniforms.values():
            self._take(uniform, uniform in unfed)
        self.ports.sort(key=lambda port: port.name not in self._used)
        *earlier, last = passes
        for each in earlier:
            self._add_pass(each)
        self._add_last_pass(last)

    def run(self, call: Call) -> list[tuple[str, Any]]:
        name = self._dialect.loudness
        if name and self.graph.reads(name) and name not in self.graph.parameters:
            # twigl weighs the decibels of 128 bins, of which afield's sound has the lower half.
            decibels = self._sound().read("shadertoy", 64)[0]
            weighed = decibels @ (1 / np.log(np.arange(64) + 2))
            self.graph.setPlain(name, [weighed / np.log(128) ** 2])
        return super().run(call)

    def _stage(self, macro: str = "") -> _engine.AdaptedStage:
        dialect, code = self._dialect, [self.placed(self.source.text)]
        if not re.search(r"\bmain\s*\(", self._code):
            last = self.source.text.rstrip().count("\n") + 1
            code = [self.generated("void main() {", 1), *code, self.generated("}", last)]
        version = re.search(r"#\s*version\s+(\d+)", self._code)
        defines = {"__VERSION__": version[1] if version else dialect.version, **dialect.defines}
        return self.adapted(code, self._outputs(), defines | ({macro: ""} if macro else {}))

    def _outputs(self) -> list[str]:
        return [*self._dialect.outputs, *(self._dialect.second or ())[:1]]

    def _tested(self) -> dict[str, int]:
        """Each macro that a condition tests and the file does not define, with its line."""
        tested: dict[str, int] = {}
        for number, line in enumerate(self._code.split("\n"), 1):
            if re.match(r"\s*#\s*(?:el)?if", line):
                tested = dict.fromkeys(re.findall(r"\w+", line), number) | tested
        defined = set(re.findall(r"#\s*define\s+(\w+)", self._code))
        return {name: line for name, line in tested.items() if name not in defined}

    def _forks(self) -> list[_Pass]:
        """The passes that the file picks out with macros, in the order that they run."""
        tested, forks = self._tested(), []
        for macro, sampler in self._dialect.forks.items():
            found = (re.fullmatch(rf"{macro}(\d{{1,2}})", name) for name in tested)
            for number in sorted((each[1] for each in found if each), key=int):
                forks.append(_Pass(self._stage(macro + number), sampler + number))
        if self._dialect.last_fork and self._dialect.last_fork[0] in tested:
            forks.append(_Pass(self._stage(self._dialect.last_fork[0]), ""))
        return forks

    def _refuse(self, main: _engine.AdaptedStage) -> None:
        tool, path = self._dialect.tool, self.source.path.as_posix()
        names = {name: (path, line) for name, line in self._tested().items()}
        names |= {it.name: self._used[it.name] for it in main.uniforms if it.name in self._used}
        for pattern, feature in self._dialect.refused.items():
            for name in filter(re.compile(pattern).fullmatch, names):
                message = f"afield does not support {tool}'s {feature}, which {name} is a part of"
                raise BuildError(message, *names[name])
        for name in re.findall(r"\b(?:varying|in)\s+(?:\w+\s+){1,2}(\w+)\s*;", main.code):
            if name in self._used and name not in _VARYINGS:
                known = ", ".join(_VARYINGS)
                message = f"no vertex shader gives {name}: {tool}'s shaders can have {known}"
                raise BuildError(message, *self._used[name])

    def _declare(self, uniform: _engine.GlslUniform) -> bool:
        """Returns whether the file or the tool's settings give it a value."""
        knob = self._beside.knobs.get(uniform.name)
        if knob is not None and uniform.type == "float" and not _is_annotated(uniform):
            uniform.comment = f"= midi:cc/*/{knob} [0, 1]"
        return self.declare_own(uniform)

    def _add_target(self, name: str, format: str, size: tuple[str, str] | None = None) -> None:
        where = (self.source.path.as_posix(), self.own[name].line if name in self.own else 1)
        width, height = size or ("$WIDTH", "$HEIGHT")
        self.graph.addTarget(name, format, True, (width, *where), (height, *where))
        self._channels[name] = Channel(name, name, wrap=self._dialect.wrap)

    def _add_spectra(self) -> None:
        """Each spectrum is made from those before it, so all are made if any is read."""
        spectra = self._dialect.spectra
        if not any(each.name in self._used for each in spectra):
            return
        sound = cache(lambda: self._sound().getTexture("spectrum", _BINS))
        self.ports.append(Port("spectrum", 1, "sound", fallback=sound))
        for name, define in ((each.name, each.define) for each in spectra):
            self._add_target(name, "r32f", (str(_BINS), "1"))
            header = self.generated(f"#version 330\n#define {define}", 1)
            program = _engine.EffectProgram(
                [shipped_shader("cover.vert")], [header, shipped_shader("spectrum.frag")]
            )
            channels = [Channel(it, it) for it in ("spectrum", "afieldRate")]
            self.graph.addShaderPass(program, name, [*channels, Channel("before", name)], {}, None)

    def _passes(
        self, main: _engine.AdaptedStage, forks: list[_Pass], unfed: list[_engine.GlslUniform]
    ) -> list[_Pass]:
        dialect = self._dialect
        for fork in forks:
            if fork.target:
                self._add_target(fork.target, "rgba32f", _size_of(self.own.get(fork.target)))
        if dialect.last_fork and forks and not forks[-1].target:
            self._add_target(dialect.last_fork[1], "rgba32f")
            return [*forks[:-1], _Pass(main, dialect.last_fork[1]), forks[-1]]
        output = next((name for name in dialect.outputs if name in main.used), "")
        output = "" if "gl_FragColor" in main.used else output
        if (previous := dialect.previous) is None:
            return [*forks, _Pass(main, "", output)]
        if dialect.second and dialect.second[0] in main.used and dialect.second[1] in main.used:
            second, sampler = dialect.second
            self._add_previous(sampler, [sampler])
            forks = [*forks, _Pass(main, sampler, second)]
        strays = [it.name for it in unfed if it.type == "sampler2D"]
        strays = [name for name in strays if re.fullmatch(previous.nicknames, name)]
        readers = [name for name in dict.fromkeys(previous.samplers + strays) if name in main.used]
        if readers:
            self._add_previous("afieldPrevious", readers)
        return [*forks, _Pass(main, "afieldPrevious" if readers else "", output)]

    def _add_previous(self, target: str, samplers: list[str]) -> None:
        previous = self._dialect.previous
        assert previous is not None
        self._add_target(target, previous.format)
        for name in samplers:
            # The image has the sampler's name, so that a call or a comment can replace it.
            self.graph.addAlias(name, target)
            self._channels[name] = Channel(
                name, name, previous.filter, self._dialect.wrap, last_frame=True
            )
            self.ports.append(Port(name, self._used[name][1], "previous"))

    def _take(self, uniform: _engine.GlslUniform, unfed: bool) -> None:
        """Connects a uniform to the tool's value for it, if there is one."""
        dialect, name = self._dialect, uniform.name
        if uniform.type in SAMPLERS:
            ours = name in self._channels
            if all(port.name != name for port in self.ports):
                spare = ours or any(name == each.name for each in dialect.spectra)
                preset = not unfed or self._beside.knows(uniform)
                kind = "buffer" if spare else "image"
                self.ports.append(Port(name, uniform.line, kind, preset=preset))
            self._channels.setdefault(name, Channel(name, name, wrap=dialect.wrap))
            if unfed and not ours and name in self._used and not self._beside.give_image(uniform):
                self.graph.expect(uniform)
            return
        sampler = self.own.get(name.removesuffix(dialect.size_suffix))
        if unfed and sampler is not None and sampler.type in SAMPLERS:
            self.graph.addSizeFeed(name, sampler.name)
        elif unfed and name not in (dialect.counters or ()):
            self.graph.expect(uniform)

    def _add_last_pass(self, last: _Pass) -> None:
        """The result has the alpha that the tool shows. A backbuffer keeps what was written."""
        if self._dialect.blends:
            self._add_pass(last)
        elif not last.target and (color := _color_of(last)):
            self._add_pass(last, f"{color}.a = 1.0;")  # which saves a copy
        else:
            if not last.target:
                self._add_target("afieldDrawn", "rgba32f")
                last = last._replace(target="afieldDrawn")
            self._add_pass(last)
            add_opaque_copy(self.graph, last.target)

    def _add_pass(self, each: _Pass, ending: str = "") -> None:
        """`ending` is GLSL that runs after the file's `main`."""
        stage, dialect = each.stage, self._dialect
        needed = stage.used.keys() - stage.globals
        header = ["#version 450 compatibility"]
        header += [f"#extension {name} : enable" for name in stage.extensions if name != "all"]
        header += [f"#define AF_NEEDS_{name}" for name in sorted(needed) if dialect.prelude]
        before: list[Any] = [shipped_shader(it) for it in ("webgl.glsl", dialect.prelude) if it]
        after = []
        if each.output:
            colors = ", ".join(
                f"{name} = vec4(0)" for name in self._outputs() if name in stage.used
            )
            before.append(self.generated(f"vec4 {colors};", 1))
            ending = f"gl_FragColor = {each.output}; {ending}"
        if ending:
            before.append(self.generated("#define main afieldMain", 1))
            main = f"#undef main\nvoid main() {{ afieldMain(); {ending} }}"
            after.append(self.generated(main, self.source.text.rstrip().count("\n") + 1))
        program = _engine.EffectProgram(
            [shipped_shader("fragment.vert")],
            [self.generated("\n".join(header), 1), *before, stage, *after],
        )
        channels = [
            it._replace(sampler=_engine.adaptedGlslName(it.sampler))
            for it in self._channels.values()
        ]
        self.graph.addShaderPass(program, each.target, channels, self.renamed(), dialect.counters)


def _color_of(each: _Pass) -> str | None:
    """The output that every pixel of the pass gets, if that is plain from its text."""
    code = _engine.withoutComments(each.stage.code)
    if re.search(r"\bdiscard\b", code):
        return None
    declared = re.findall(r"\bout\s+(?:\w+\s+)?vec4\s+(\w+)\s*;", code)
    if each.output or "gl_FragColor" in each.stage.used:
        return None if declared else "gl_FragColor"
    return declared[0] if len(declared) == 1 else None


def _is_annotated(uniform: _engine.GlslUniform) -> bool:
    return uniform.comment.lstrip().startswith("=")


def _size_of(buffer: _engine.GlslUniform | None) -> tuple[str, str] | None:
    """From a comment such as "512x256", or a scale such as "0.5"."""
    comment = buffer.comment.strip() if buffer else ""
    if found := re.fullmatch(r"(\d+)x(\d+)", comment):
        return found[1], found[2]
    scaled = re.fullmatch(r"\d*\.?\d+", comment)
    return (f"$WIDTH * {comment}", f"$HEIGHT * {comment}") if scaled else None
