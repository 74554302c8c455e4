// For patch.cl and fusion.cl: quicker forms of the built-ins that effects spend their time in on
// PoCL. Its own are calls that work out the format, the filter and the edges anew for each pixel.
//
// Clang prefers an overload that has enable_if, so these stand in for the built-ins of the same
// arguments, and leave all the others as they are.
#if defined(AFIELD_CPU) && defined(POCL_DEVICE_ADDRESS_BITS) && defined(__IMAGE_SUPPORT__)

#define AFIELD_PREFERRED \
  static inline __attribute__((always_inline, overloadable, enable_if(1, "preferred")))

// What an image2d_t points to: dev_image_t, in PoCL's pocl_image_types.h.
typedef struct {
  global char* data;
  int width, height, depth, layers, row_bytes, slice_bytes, levels, samples, order, type;
} afield_image;

#define AFIELD_IMAGE(it) __builtin_astype(it, global const afield_image*)

// Whether the pixel is inside an image of four floats. All else goes to the built-ins.
static inline __attribute__((always_inline)) bool afield_is_plain(global const afield_image* it,
                                                                  int2 at) {
  return (it->order == CLK_RGBA) & (it->type == CLK_FLOAT) & ((uint)at.x < (uint)it->width) &
         ((uint)at.y < (uint)it->height);
}

#define AFIELD_PIXEL(it, at) \
  ((global float4*)(AFIELD_IMAGE(it)->data + (size_t)at.y * AFIELD_IMAGE(it)->row_bytes))[at.x]

static float4 afield_read(read_only image2d_t afield_it, sampler_t sampler, int2 at) {
  return read_imagef(afield_it, sampler, at);
}
static float4 afield_fetch(read_only image2d_t afield_it, int2 at) {
  return read_imagef(afield_it, at);
}
static void afield_write(write_only image2d_t afield_it, int2 at, float4 color) {
  write_imagef(afield_it, at, color);
}

AFIELD_PREFERRED float4 read_imagef(read_only image2d_t it, sampler_t sampler, int2 at) {
  const size_t flags = __builtin_astype(sampler, size_t);
  const bool nearest = (flags & (CLK_FILTER_LINEAR | CLK_NORMALIZED_COORDS_TRUE)) == 0;
  if (nearest & afield_is_plain(AFIELD_IMAGE(it), at)) return AFIELD_PIXEL(it, at);
  return afield_read(it, sampler, at);
}

AFIELD_PREFERRED float4 read_imagef(read_only image2d_t it, int2 at) {
  return afield_is_plain(AFIELD_IMAGE(it), at) ? AFIELD_PIXEL(it, at) : afield_fetch(it, at);
}

AFIELD_PREFERRED void write_imagef(write_only image2d_t it, int2 at, float4 color) {
  if (afield_is_plain(AFIELD_IMAGE(it), at))
    AFIELD_PIXEL(it, at) = color;
  else
    afield_write(it, at, color);
}

// Finds the two pairs of pixels round a place, if they are all plain and within `size`.
static inline __attribute__((always_inline)) bool afield_four(global const afield_image* it,
                                                              float2 place, int2 size,
                                                              global const float4** low,
                                                              global const float4** high) {
  if (!(place.x >= 0 && place.y >= 0 && place.x < min(size.x, it->width) - 1 &&
        place.y < min(size.y, it->height) - 1 && afield_is_plain(it, 0)))
    return false;
  global const char* row = it->data + (size_t)(int)place.y * it->row_bytes;
  *low = (global const float4*)row + (int)place.x;
  *high = (global const float4*)(row + it->row_bytes) + (int)place.x;
  return true;
}

#ifdef cl_khr_fp64
// A double holds the squares of any floats, so this needs none of the built-in's scaling.
AFIELD_PREFERRED float hypot(float x, float y) {
  return isinf(x) || isinf(y) ? INFINITY : (float)sqrt((double)x * x + (double)y * y);
}
#endif

#endif
