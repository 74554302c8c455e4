"""Calls the functions of shaders/afield on arrays, in GLSL and in OpenCL C, for their tests."""

import itertools
import re

import numpy as np

from afield import OpenCLSystem, makeShader, makeTexture
from support import ROOT

PAGE = (ROOT / "docs/reference/library.md").read_text(encoding="utf-8")
#: The parts for both languages. Lighting and the tracer are GLSL alone, and have their own tests.
FILES = sorted(
    file
    for file in (ROOT / "shaders" / "afield").glob("*.glsl")
    if file.stem not in ("lighting", "trace")
)
CODE = re.sub(r"//.*", "", "\n".join(file.read_text() for file in FILES))
WIDTHS = {"float": 1, "uint": 1, "AF_VEC2": 2, "AF_VEC3": 3, "AF_VEC4": 4}
MOST_ARGUMENTS = 5
MOST_CALLS = 8192

#: Each function's result type and argument types.
SIGNATURES = {
    name: (result, [argument.split()[0] for argument in arguments.split(",")])
    for result, name, arguments in re.findall(r"AF_FUNCTION (\w+) (\w+)\((.*?)\)", CODE, re.DOTALL)
}

#: The functions in the manual's tables of parts, where one easing stands for three.
PUBLIC = sorted(
    {
        name.replace("EaseIn", kind)
        for name in re.findall(r"`\w+ (af\w+)\(", PAGE)
        for kind in ("EaseIn", "EaseOut", "EaseInOut")
    }
)


def _call(name):
    """A call that takes its arguments from a0, a1 and so on, and leaves its result in `got`."""
    result, types = SIGNATURES[name]
    if result == "uint":  # as two halves, which floats hold exactly
        return (
            f"{{ uint n = {name}(AF_CAST(uint, a0.x) * 65536u + AF_CAST(uint, a0.y));"
            "got.xy = afVec2(AF_CAST(float, n >> 16), AF_CAST(float, n & 65535u)); }"
        )
    arguments = ", ".join(f"a{n}.{'xyzw'[: WIDTHS[each]]}" for n, each in enumerate(types))
    return f"got.{'xyzw'[: WIDTHS[result]]} = {name}({arguments});"


def _body(fetch):
    return "\n".join(
        [
            *(f"AF_VEC4 a{n} = {fetch.format(n)};" for n in range(MOST_ARGUMENTS)),
            "AF_VEC4 got = afVec4(0.0f, 0.0f, 0.0f, 0.0f);",
            # llvmpipe drops the later cases of a switch that is this long.
            *(f"if (which == {n}) {_call(name)}" for n, name in enumerate(PUBLIC)),
        ]
    )


class Library:
    """`library.afNoise2(points)` checks that the languages agree, and gives their answer.

    An argument is one value for all, or an array with a row for each call. There is one program for
    each language, with every function in it.
    """

    def __init__(self):
        # Of one size, since llvmpipe would compile the shader again for some others.
        self.given = makeTexture((MOST_CALLS, MOST_ARGUMENTS), "rgba32f")
        self.cl = OpenCLSystem()
        self.kernel = self.cl.makeKernel(f"""#include "afield/all.glsl"
            kernel void call(global const float4* given, global float4* results, int which) {{
                {_body("given[{} * get_global_size(0) + get_global_id(0)]")}
                results[get_global_id(0)] = got;
            }}""")
        self.shader = makeShader(
            fragment=f"""#version 330 core
            #include "afield/all.glsl"
            uniform sampler2D given;
            uniform int which;
            void main() {{
                {_body("texelFetch(given, ivec2(gl_FragCoord.x, {}), 0)")}
                _output = got;
            }}"""
        )

    def both(self, name, *arguments):
        result, types = SIGNATURES[name]
        widths = [2 if each == "uint" else WIDTHS[each] for each in (result, *types)]
        columns = [np.reshape(a, (-1, w)) for a, w in zip(arguments, widths[1:], strict=True)]
        count = max(map(len, columns))
        given = np.zeros((MOST_ARGUMENTS, count, 4), np.float32)
        for n, column in enumerate(columns):
            given[n, :, : column.shape[1]] = column
        which = PUBLIC.index(name)

        target = makeTexture((count, 1), "rgba32f")
        self.given.write(given, x=0, y=0)
        self.shader.run(target, given=self.given, which=which)
        results = self.cl.makeMemory(np.zeros((count, 4), np.float32))
        self.kernel.run(count, given=given, results=results, which=which)

        parts = 0 if widths[0] == 1 else slice(widths[0])
        return [each.reshape(count, 4)[:, parts] for each in (target.read(), results.read())]

    def __getattr__(self, name):
        def call(*arguments):
            glsl, opencl = self.both(name, *arguments)
            # A gradient is steep enough to magnify the rounding of its position.
            limit = 0 if "Hash" in name else 1e-3 if re.search("Slope|Curl", name) else 1e-4
            np.testing.assert_allclose(glsl, opencl, rtol=0, atol=limit, equal_nan=False)
            return opencl.astype(float)

        return call


def spread(*shape, reach=1.0, seed=0):
    """Numbers from -reach to reach, which a float32 holds exactly."""
    values = np.random.default_rng(seed).uniform(-reach, reach, shape)
    return values.astype(np.float32).astype(float)


def grid(*axes):
    return np.array(list(itertools.product(*axes)), float)


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def assert_near(got, want, limit=1e-4):
    np.testing.assert_allclose(got, np.broadcast_to(want, np.shape(got)), rtol=0, atol=limit)
