"""What the readers of GLSL share: adapting the text, and the uniforms that a file adds itself.

ISF and Shadertoy code is compiled as GLSL 3.30, and the other tools' as 4.50, with the
compatibility profile. afield first runs the preprocessor itself, and then makes the code mean what
it does in WebGL:

- Variables, arrays, `out` parameters and the colour start at zero. A struct does not if it holds an
  array whose size is not a plain number up to 256.
- A file's own `min`, `mod` and so on add to the built-in ones, and do not hide them.
- A global `const` may be made from a uniform, as NVIDIA allows.
- Names such as `sample` and `input` are free to use.
- `pow(x, 3.0)`, with a whole number written in place, takes a negative `x`.

A uniform that the host knows nothing of is an input too. It can have a comment, and gets one
warning if nothing gives it a value.

A `samplerCube` takes a picture six times as high as it is wide, with the faces +X, -X, +Y, -Y, +Z
and -Z from row 0 up. Any other picture goes on every face. A `sampler3D` takes square slices,
stacked in the same way, and a `sampler1D` takes row 0.
"""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from afield import _engine
from afield._origin import Placed
from afield.errors import BuildError
from afield.hosts.reading import Port, Reading
from afield.hosts.shipped import shipped_shader

#: The kinds that a picture can feed. A cube's faces and a volume's slices are stacked upwards.
SAMPLERS = ("sampler2D", "sampler2DRect", "sampler1D", "samplerCube", "sampler3D")


class Channel(NamedTuple):
    """How a sampler reads one of the graph's images."""

    sampler: str
    image: str
    filter: str = "linear"
    wrap: str = "clamp"
    upside_down: bool = False
    #: Whether it reads a target as the last frame left it, whatever this frame has drawn.
    last_frame: bool = False


def add_opaque_copy(graph: _engine.EffectGraph, image: str) -> None:
    """A pass that makes the graph's result from one of its images, with an alpha of 1."""
    program = _engine.EffectProgram([shipped_shader("cover.vert")], [shipped_shader("opaque.frag")])
    graph.addShaderPass(program, "", [Channel("image", image, "nearest")], {}, None)


class GlslReading(Reading):
    def adapted(
        self, code: Sequence[Placed], supplied: Collection[str], defines: Mapping[str, object]
    ) -> _engine.AdaptedStage:
        """`supplied` is the names that the prelude declares."""
        lines = "".join(f"#define {name} {value}\n" for name, value in defines.items())
        stage = _engine.AdaptedStage(list(code), lines, set(supplied))
        self.files += map(Path, stage.files)
        return stage

    def declare_own(self, uniform: _engine.GlslUniform) -> bool:
        """Lets code set it. Returns whether the file gives it a value itself."""
        if "sampler" in uniform.type and uniform.type not in SAMPLERS:
            message = f"afield does not support {uniform.type} inputs, such as {uniform.name}"
            raise BuildError(message, uniform.file, uniform.line)
        self.own[uniform.name] = uniform
        return self.graph.declareUniform(uniform)

    def take_strays(self, stage: _engine.AdaptedStage, supplied: Collection[str]) -> list[Channel]:
        """Makes inputs of the uniforms that its host knows nothing of. Returns their channels."""
        strays = [it for it in stage.uniforms if it.name not in supplied]
        for uniform in strays:
            if uniform.name in self.own:
                continue
            if not self.declare_own(uniform):
                self.graph.expect(uniform)
            if uniform.type in SAMPLERS:
                self.ports.append(Port(uniform.name, uniform.line, preset=True))
        return [Channel(_engine.adaptedGlslName(it.name), it.name) for it in strays]

    def renamed(self, names: Collection[str] = ()) -> dict[str, str]:
        """The graph's name for each uniform, by its name in adapted text."""
        return {_engine.adaptedGlslName(name): name for name in [*names, *self.own]}

    def translate(self, name: str, value: Any) -> Any:
        """As for afield's own shaders, a matrix with rows is given as in mathematics."""
        uniform = self.own.get(name)
        if uniform is None or isinstance(value, str | int | float):
            return value
        try:
            numbers = np.asarray(value, np.float64)
        except (TypeError, ValueError):
            return value  # the graph says what is wrong with it
        by_rows = uniform.type.startswith("mat") and numbers.ndim > 1 and numbers.shape[-1] <= 4
        return (numbers.swapaxes(-1, -2) if by_rows else numbers).ravel().tolist()
