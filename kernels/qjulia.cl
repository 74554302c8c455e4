// A ray-traced quaternion Julia set. Launch it in 2D, with one work-item a pixel.
//
// qjulia_plain.cl draws the same picture in the simplest way, and is the one to read first.
// The work is done in qjulia/: picture.cl, march.cl, then block.cl.
// docs/kernels/julia.md explains both.

#define QJ_WIDE
#include "qjulia/picture.cl"

__kernel void QJuliaKernel(__global uchar4 *result, const float4 mu, const float4 diffuse,
                           const float epsilon)
{
    qj_draw_buffer(result, mu, diffuse, epsilon);
}
