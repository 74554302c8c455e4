// The fixed camera of picture.cl.
#ifndef QJ_EYE_CL
#define QJ_EYE_CL

#include "lanes.cl"

#define QJ_EYE qj_spread((float3)(0.0f, 0.0f, 4.0f))

// The way to a pixel. The picture's longer side spans as much as the eye is far from it.
QJ_INLINE qj_vec qj_look_at(qj_float x, qj_float y, int2 size)
{
    const float width = size.x, height = size.y;
    return qj_normalize(qj_make_vec(x - 0.5f * width, y - 0.5f * height, -fmax(width, height)));
}

#endif
