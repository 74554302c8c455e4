// Tiles: which pixels a work-item's lanes stand for, and how their colours reach the picture.
// All of it assumes a 2D launch of one work-item a pixel. Any size and any local size will do.
#ifndef QJ_TILE_CL
#define QJ_TILE_CL

#include "lanes.cl"

// The work-item at a tile's corner draws all of it, and the others should return at once.
QJ_INLINE bool qj_owns_tile(void)
{
    return get_global_id(0) % QJ_TILE_WIDTH == 0 && get_global_id(1) % QJ_TILE_HEIGHT == 0;
}

QJ_INLINE int2 qj_picture_size(void) { return (int2)(get_global_size(0), get_global_size(1)); }

// From a tile's corner to a lane's pixel.
QJ_INLINE int2 qj_lane_shift(int lane)
{
    return (int2)(lane % QJ_TILE_WIDTH, lane / QJ_TILE_WIDTH);
}

#ifdef QJ_PACKETS

// The pixel of one of the QJ_LANES. At the top and right of the picture it may lie outside.
QJ_INLINE int2 qj_pixel(int lane)
{
    return (int2)(get_global_id(0), get_global_id(1)) + qj_lane_shift(lane);
}

#else

#define QJ_STRIP_WIDTH 8u

// On a GPU, a work-item's pixel is not its global id. Items take pixels in the order in which they
// start, up narrow strips, from the middle of the picture outwards. So those that run in step have
// a compact patch whatever the local size, and the longest rays do not finish last and alone.
QJ_INLINE int2 qj_pixel(int lane)
{
    const uint width = get_global_size(0), height = get_global_size(1);
    const uint group = get_group_id(1) * get_num_groups(0) + get_group_id(0);  // any local size
    const uint row = group * get_local_size(1) + get_local_id(1);              // any local size
    const uint item = row * get_local_size(0) + get_local_id(0);               // any local size

    const uint strips = width / QJ_STRIP_WIDTH;
    const uint turn = item / (QJ_STRIP_WIDTH * height), place = item % (QJ_STRIP_WIDTH * height);
    if (turn == strips)  // the columns that are left over
        return (int2)(strips * QJ_STRIP_WIDTH + place / height, place % height);
    const uint strip = turn % 2 ? strips / 2 - 1 - turn / 2 : strips / 2 + turn / 2;
    return (int2)(strip * QJ_STRIP_WIDTH + place % QJ_STRIP_WIDTH, place / QJ_STRIP_WIDTH);
}

#endif

// False for a lane beyond the top or the right edge.
QJ_INLINE bool qj_in_picture(int2 pixel)
{
    return pixel.x < (int)get_global_size(0) && pixel.y < (int)get_global_size(1);
}

// The pixels of all the lanes.
QJ_INLINE void qj_pixels(qj_float *x, qj_float *y)
{
    qj_float_lanes column, row;
#pragma unroll
    for (int lane = 0; lane < QJ_LANES; lane++) {
        column.lane[lane] = lane % QJ_TILE_WIDTH;
        row.lane[lane] = lane / QJ_TILE_WIDTH;
    }
    *x = column.all + (float)qj_pixel(0).x;
    *y = row.all + (float)qj_pixel(0).y;
}

QJ_INLINE qj_float qj_saturate(qj_float x) { return qj_min(qj_max(x, 0.0f), 1.0f); }

QJ_INLINE qj_int qj_byte(qj_float x) { return qj_to_int(255.0f * qj_saturate(x) + 0.5f); }

// Little-endian: red is the low byte.
QJ_INLINE qj_int qj_bytes(qj_vec colour, qj_float alpha)
{
    return qj_byte(colour.x) | qj_byte(colour.y) << 8 | qj_byte(colour.z) << 16 |
           qj_byte(alpha) << 24;
}

// Writes the tile to a buffer of RGBA bytes, clamping each channel to 0..1.
QJ_INLINE void qj_write_buffer(__global uchar4 *result, qj_vec colour, qj_float alpha)
{
    const qj_int_lanes packed = {qj_bytes(colour, alpha)};

    const size_t width = get_global_size(0);
    __global int *corner = (__global int *)result + qj_pixel(0).y * width + qj_pixel(0).x;
    if (QJ_LANES == 1 || qj_in_picture(qj_pixel(QJ_LANES - 1))) {
#pragma unroll  // into one store a row
        for (int lane = 0; lane < QJ_LANES; lane++)
            corner[lane / QJ_TILE_WIDTH * width + lane % QJ_TILE_WIDTH] = packed.lane[lane];
    } else {
        for (int lane = 0; lane < QJ_LANES; lane++)
            if (qj_in_picture(qj_pixel(lane)))
                corner[lane / QJ_TILE_WIDTH * width + lane % QJ_TILE_WIDTH] = packed.lane[lane];
    }
}

#ifdef __IMAGE_SUPPORT__
// Writes the tile to an image, as it is.
QJ_INLINE void qj_write_image(__write_only image2d_t out, qj_vec colour, qj_float alpha)
{
    const qj_float_lanes r = {colour.x}, g = {colour.y}, b = {colour.z}, a = {alpha};
    for (int lane = 0; lane < QJ_LANES; lane++)
        if (qj_in_picture(qj_pixel(lane)))
            write_imagef(out, qj_pixel(lane),
                         (float4)(r.lane[lane], g.lane[lane], b.lane[lane], a.lane[lane]));
}
#endif

#endif
