// The whole picture: a fixed camera and one light. A kernel of your own can draw it in one call.
#ifndef QJ_PICTURE_CL
#define QJ_PICTURE_CL

#include "block.cl"
#include "eye.cl"
#include "march.cl"
#include "tile.cl"

// The colour of the surface at p, seen along d.
QJ_INLINE qj_vec qj_shade(qj_vec p, qj_vec d, qj_vec normal, float3 diffuse)
{
    const qj_vec light = qj_normalize(qj_subtract(qj_spread((float3)(1.5f, 0.5f, 4.0f)), p));
    const qj_float facing = qj_dot(normal, light);
    const qj_vec reflected = qj_along(light, normal, -2.0f * facing);
    const qj_vec eye = qj_normalize(qj_subtract(d, p));

    const qj_float lit = qj_max(facing, 0.0f);
    const qj_float glint = qj_max(qj_dot(eye, reflected), 0.0f);
    const qj_float glint2 = glint * glint, glint4 = glint2 * glint2;
    const qj_float highlight = 0.45f * glint4 * glint4 * glint2;
    return qj_make_vec((diffuse.x + 0.5f * qj_abs(normal.x)) * lit + highlight,
                       (diffuse.y + 0.5f * qj_abs(normal.y)) * lit + highlight,
                       (diffuse.z + 0.5f * qj_abs(normal.z)) * lit + highlight);
}

QJ_INLINE qj_vec qj_colour(qj_set set, qj_vec p, qj_vec d, qj_mask hit, float4 diffuse,
                           qj_float *alpha)
{
    *alpha = hit ? (qj_float)1.0f : (qj_float)0.0f;
    const qj_vec background = qj_spread((float3)(38.0f / 255.0f));
    if (!qj_any(hit))
        return background;
    const qj_vec lit = qj_shade(p, d, qj_normal(set, p), diffuse.xyz);
    return qj_choose(hit, qj_make_vec(qj_saturate(lit.x), qj_saturate(lit.y), qj_saturate(lit.z)),
                     background);
}

// The colours of this work-item's tile, between 0 and 1. Alpha is 1 on the set and 0 elsewhere.
QJ_INLINE qj_vec qj_picture(float4 mu, float4 diffuse, float epsilon, qj_float *alpha)
{
    qj_float x, y;
    qj_pixels(&x, &y);
    qj_vec p = QJ_EYE;
    const qj_vec d = qj_look_at(x, y, qj_picture_size());
    const qj_set set = qj_make_set(mu);
    const qj_mask entered = qj_enter(&p, d);
    const qj_mask hit = qj_march(set, &p, d, epsilon, entered);
    return qj_colour(set, p, d, hit, diffuse, alpha);
}

#ifdef QJ_BLOCKS

// PoCL builds this sooner if it is not inlined, and for that it must not ask for any id.
__attribute__((noinline, unused))
static void qj_draw_block(__global int *result, qj_block block, float4 mu, float4 diffuse,
                          float epsilon)
{
    const qj_set set = qj_make_set(mu);
    const size_t width = block.size.x;
    qj_stragglers left;
    while (qj_has_more(block)) {
        const qj_packet rays = qj_next_packet(&block, &left, set, epsilon);
        qj_float alpha;
        const qj_vec colour = qj_colour(set, rays.p, rays.d, rays.hit, diffuse, &alpha);
        const qj_int bytes = qj_bytes(colour, alpha);
        const qj_mask inside = rays.x < block.size.x && rays.y < block.size.y;
        if (rays.is_tile && inside[QJ_LANES - 1]) {
            __global int *corner = result + rays.y[0] * width + rays.x[0];
#pragma unroll  // into one store a row
            for (int lane = 0; lane < QJ_LANES; lane++)
                corner[lane / QJ_TILE_WIDTH * width + lane % QJ_TILE_WIDTH] = bytes[lane];
        } else if (inside[0]) {
#pragma unroll
            for (int lane = 0; lane < QJ_LANES; lane++)
                if (inside[lane])
                    result[rays.y[lane] * width + rays.x[lane]] = bytes[lane];
        }
    }
}

#endif

// Draws the picture into a buffer of RGBA bytes. Call it from every work-item.
QJ_INLINE void qj_draw_buffer(__global uchar4 *result, float4 mu, float4 diffuse, float epsilon)
{
#ifdef QJ_BLOCKS
    if (qj_owns_block())
        qj_draw_block((__global int *)result, qj_own_block(), mu, diffuse, epsilon);
#else
    if (!qj_owns_tile())
        return;
    qj_float alpha;
    const qj_vec colour = qj_picture(mu, diffuse, epsilon, &alpha);
    qj_write_buffer(result, colour, alpha);
#endif
}

#ifdef __IMAGE_SUPPORT__
// Draws the picture into an image. Call it from every work-item.
QJ_INLINE void qj_draw_image(__write_only image2d_t out, float4 mu, float4 diffuse, float epsilon)
{
    if (!qj_owns_tile())
        return;
    qj_float alpha;
    const qj_vec colour = qj_picture(mu, diffuse, epsilon, &alpha);
    qj_write_image(out, colour, alpha);
}
#endif

#endif
