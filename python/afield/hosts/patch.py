"""Reads a Quartz Composer kernel, whose signature gives the patch its ports.

It may keep `__rd`, `__wr`, the name `main`, `__constant` on plain numbers, and sampler flags
written in place. .qtz compositions and Core Image kernels are not read.

- `__rd image2d_t`: An input image; transparent black if it is not given.
- `__wr image2d_t`: An output: an `rgba32f` texture.
- A pointer to `const`: An input array: a list, a NumPy array or a buffer.
- Any other `__global` pointer: An output: a buffer, which `.read()` fetches and the next patch
  takes as it is.
- One to four numbers: A parameter that starts at 0. A comment such as `// = 0.5 [0, 1]` gives it a
  default and a slider, or `// = _time` the clock.
- A wider vector: Set by a call; zeros otherwise.
- `__local` pointer: One element for each work-item of the largest group.
- `sampler_t`: Nearest, clamped, in pixels.

Several outputs come back as a named tuple, in the signature's order. 3D images and structs passed
by value are refused. Row 0 is the bottom of the picture, for `get_global_id(1)` as everywhere in
afield.

A patch that writes an image runs at the size of its first input image. One that writes only arrays
runs over its shortest input array, or with none over its first image. `size=` gives the outputs
another size, in one to three dimensions, and `threads=` gives the number of work-items if that
differs. A kernel has `get_array_length(array)` and `get_image_dim(image)`. Outputs start as zeros
at every call.
"""

from pathlib import Path
from typing import Any

import numpy as np

import afield
from afield import _engine
from afield.errors import ArgumentError
from afield.hosts.reading import Call, Port, Reading
from afield.hosts.samplers import with_declared_samplers
from afield.hosts.shipped import shipped_kernel
from afield.hosts.text import Text

#: Apple's compiler took unsuffixed numbers as floats, and kernels of the time count on that.
OPTIONS = "-cl-single-precision-constant"


class Patch(Reading):
    kind = "patch"
    needs_trial = True

    def __init__(self, source: Text, files: list[Path], kernel: str | None = None) -> None:
        super().__init__(source, files)
        self._elements: dict[str, tuple[str, int]] = {}
        self.draws = False
        code, found = _engine.adaptPatch(source.text)
        signatures = {each.name: each for each in found}
        kernel = kernel or ("main" if "main" in signatures else next(iter(signatures), ""))
        if kernel not in signatures:
            known = f": it has {', '.join(signatures)}" if signatures else ""
            raise source.error(f"the file has no kernel {kernel}".rstrip() + known, 1)
        self._signature = signatures[kernel]
        self.graph.addKernelPass(
            _engine.EffectKernels(
                [shipped_kernel("patch.cl"), *with_declared_samplers(self.placed(code))], OPTIONS
            ),
            "main_" if kernel == "main" else kernel,
            self.placed(source.text),
            kernel,
        )

    def finish(self, wait: bool) -> None:
        super().finish(wait)
        for name, kind, is_output, scalar, width in self.graph.ports:
            self._elements[name] = scalar, width
            if is_output:
                self.draws |= kind == "image"
                continue
            line = self._signature.argumentLines.get(name, self._signature.line)
            self.ports.append(Port(name, line, kind, required=kind == "array"))

    def convert(self, port: Port, value: Any) -> Any:
        if port.kind == "image":
            return super().convert(port, value)
        if isinstance(value, _engine.Memory):
            return value
        scalar, width = self._elements[port.name]
        try:
            array = np.asarray(value, scalar or None)
        except (TypeError, ValueError, OverflowError):
            raise ArgumentError(f"{port.name} takes an array of {scalar}, or a buffer") from None
        if width == 3 and array.shape[-1:] == (3,):  # a float3 takes the room of four
            array = np.pad(array, [*[(0, 0)] * (array.ndim - 1), (0, 1)])
        return afield.OpenCLSystem().makeMemory(np.ascontiguousarray(array))

    def sizes_itself(self, call: Call) -> bool:
        return bool(call.arrays) and not self.draws
