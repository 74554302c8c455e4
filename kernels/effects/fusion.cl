// Goes before a fuse's kernels: Fusion's image types and functions.
//
// Images and buffers differ only in how one pixel is fetched and stored. Filtering is done here for
// both, since a device's own has as few as 8 bits of weight.
#include "pocl.cl"

#ifdef AFIELD_NO_IMAGES

#define FuReadImage_t const __global float4*
#define FuWriteImage_t __global float4*
#define AFIELD_FETCH(image, at, size) image[(size_t)at.y * size.x + at.x]
#define AFIELD_STORE(image, at, size, pixel) image[(size_t)at.y * size.x + at.x] = pixel

#else

__constant sampler_t afield_nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define FuReadImage_t __read_only image2d_t
#define FuWriteImage_t __write_only image2d_t
#define AFIELD_FETCH(image, at, size) read_imagef(image, afield_nearest, at)
#define AFIELD_STORE(image, at, size, pixel) \
  if (all(at < get_image_dim(image))) write_imagef(image, at, pixel)

#endif

#define FuReadImageT FuReadImage_t
#define FuWriteImageT FuWriteImage_t

bool afield_inside(int2 at, int2 size) {
  return at.x >= 0 && at.y >= 0 && at.x < size.x && at.y < size.y;
}

float4 FuReadImagef(FuReadImage_t image, int2 at, int2 size) {
  if (!afield_inside(at, size)) return (float4)(0.0f);
  return AFIELD_FETCH(image, at, size);
}

float4 FuReadImageCf(FuReadImage_t image, int2 at, int2 size) {
  at = max(min(at, size - 1), (int2)(0));
  return AFIELD_FETCH(image, at, size);
}

void FuWriteImagef(FuWriteImage_t image, int2 at, int2 size, float4 pixel) {
  if (afield_inside(at, size)) {
    AFIELD_STORE(image, at, size, pixel);
  }
}

float4 afield_blend(float4 a, float4 b, float weight) {
  return weight == 0.0f ? a : fma(b, (float4)(weight), a * (1.0f - weight));
}

// In pixels from the centre of the first, and never so far out that an int cannot hold it.
float2 afield_place(float2 uv, int2 size) {
  const float2 extent = convert_float2(size);
  return fmin(fmax(fma(uv, extent, (float2)(-0.5f)), (float2)(-1.0f)), extent);
}

#define AFIELD_SAMPLE_ANY(name, read)                                                      \
  float4 name(FuReadImage_t image, float2 uv, int2 size) {                                 \
    const float2 place = afield_place(uv, size);                                           \
    const int2 at = convert_int2_rtn(place);                                               \
    const float2 weight = place - convert_float2(at);                                      \
    const float4 low =                                                                     \
        afield_blend(read(image, at, size), read(image, at + (int2)(1, 0), size), weight.x); \
    const float4 high = afield_blend(read(image, at + (int2)(0, 1), size),                 \
                                     read(image, at + (int2)(1, 1), size), weight.x);      \
    return afield_blend(low, high, weight.y);                                              \
  }

#if defined(AFIELD_IMAGE) && !defined(AFIELD_NO_IMAGES)

// The same arithmetic, with a short way for the places that are not at an edge.
#define AFIELD_SAMPLE(name, any, read)                                                           \
  static __attribute__((noinline)) AFIELD_SAMPLE_ANY(any, read)                                  \
  static inline __attribute__((always_inline)) float4 name(FuReadImage_t image, float2 uv,       \
                                                           int2 size) {                          \
    const float2 place = fma(uv, convert_float2(size), (float2)(-0.5f));                         \
    global const float4 *low, *high;                                                             \
    if (!afield_four(AFIELD_IMAGE(image), place, size, &low, &high))                             \
      return any(image, uv, size);                                                               \
    const float across = place.x - (int)place.x, up = place.y - (int)place.y;                    \
    return afield_blend(afield_blend(low[0], low[1], across),                                    \
                        afield_blend(high[0], high[1], across), up);                             \
  }

#else
#define AFIELD_SAMPLE(name, any, read) AFIELD_SAMPLE_ANY(name, read)
#endif

AFIELD_SAMPLE(FuSampleImagef, afield_sample, FuReadImagef)
AFIELD_SAMPLE(FuSampleImageCf, afield_sample_clamped, FuReadImageCf)

// The compilers that fuses were written for let convert_float and convert_int take vectors.
#define AFIELD_CONVERT(to, from, width)                                            \
  __attribute__((overloadable)) to##width afield_to_##to(from##width value) {      \
    return convert_##to##width(value);                                             \
  }
#define AFIELD_CONVERT_WIDTHS(to, from) \
  AFIELD_CONVERT(to, from, )            \
  AFIELD_CONVERT(to, from, 2) AFIELD_CONVERT(to, from, 3) AFIELD_CONVERT(to, from, 4)
#define AFIELD_CONVERT_ALL(to)                                          \
  AFIELD_CONVERT_WIDTHS(to, int) AFIELD_CONVERT_WIDTHS(to, uint)        \
  AFIELD_CONVERT_WIDTHS(to, float) AFIELD_CONVERT(to, long, ) AFIELD_CONVERT(to, ulong, )

AFIELD_CONVERT_ALL(float)
AFIELD_CONVERT_ALL(int)

#undef convert_float
#undef convert_int
#define convert_float afield_to_float
#define convert_int afield_to_int
