"""A library of kernels: reduction, scan, sorting, search, matrices, FFT and image filters.

Each routine takes arrays or device memory, queues its work, and leaves its result on the device.

- A NumPy array is copied to the device. bool becomes uint8, float16 becomes float32, and so does
  float64 on a device that has none. A list becomes float32, int32 or complex64.
- A buffer has the type and shape of the array that filled it, and a mesh's has a row of four floats
  for each vertex. For one of plain bytes, pass `array(memory, dtype, shape)`. For a PyOpenCL array,
  pass `cl.wrap(array)`.
- `out=` is a DeviceArray or a buffer with the result's type and size, or a large enough buffer of
  no type. It may be one of the inputs, but not a sub-buffer of one.
- Work goes to the queue of the inputs' context. `system=` chooses another than the default.
- A filter takes a texture, a frame buffer, a 2D image, or an array of shape (height, width) or
  (height, width, 1 to 4), and gives the same kind and format; a frame buffer gives a texture. Its
  `out` is any picture of the right size. Each channel is filtered alone, in float32, with no change
  of colour space or scale, and integers are rounded and held to their range. `wrap` is "clamp",
  "repeat", "mirror", or "border" for zeros.

An array, or a routine's working space, has at most 2^30 numbers. A picture has at most 32,768
pixels on a side.
"""

from afield._engine import DeviceArray, Solution
from afield.compute._arrays import array, zeros
from afield.compute._dense import fft, fft2, ifft, ifft2, matmul, qr, transpose
from afield.compute._filters import blur, convolve, emboss, resize, sharpen
from afield.compute._sequences import argsort, max, min, reduce, scan, search, sort, sum
from afield.compute._sparse import SparseMatrix, conjugateGradient, steepestDescent

__all__ = [
    "DeviceArray",
    "Solution",
    "SparseMatrix",
    "argsort",
    "array",
    "blur",
    "conjugateGradient",
    "convolve",
    "emboss",
    "fft",
    "fft2",
    "ifft",
    "ifft2",
    "matmul",
    "max",
    "min",
    "qr",
    "reduce",
    "resize",
    "scan",
    "search",
    "sharpen",
    "sort",
    "steepestDescent",
    "sum",
    "transpose",
    "zeros",
]
