// Lanes: code that is written once, and runs on one ray on a GPU and on a packet of rays on a CPU.
//
// A GPU runs neighbouring work-items side by side by itself. PoCL does not, once a loop's length
// varies between them, so on a CPU one work-item takes a small tile of pixels, one in each lane of
// a vector. Lanes cannot branch apart. So write `mask ? a : b` in place of `if`, and loop while
// `qj_any(mask)`. Join masks with &&, || and !.
#ifndef QJ_LANES_CL
#define QJ_LANES_CL

#if defined(AFIELD_CPU) || (!defined(AFIELD_GPU) && (defined(__SSE2__) || defined(__ARM_NEON)))
#define QJ_PACKETS
#if defined(__AVX512F__) && defined(__clang__)
#define QJ_AVX512
#elif defined(__AVX2__) && defined(__clang__)
#define QJ_AVX2
#endif
#endif

#if defined(QJ_PACKETS) && defined(cl_intel_vec_len_hint)
// Intel's driver would run neighbouring work-items side by side, each with a whole packet, though
// only one of a tile has rays. This hint tells it that the includer's kernels are vectors already.
#define kernel __attribute__((vec_type_hint(float16))) kernel
#define __kernel __attribute__((vec_type_hint(float16))) __kernel
#endif

#define QJ_INLINE static inline __attribute__((always_inline))

#if !defined(QJ_PACKETS)

#define QJ_TILE_WIDTH 1
#define QJ_TILE_HEIGHT 1
typedef float qj_float;
typedef int qj_int;
#define qj_as_int as_int
#define qj_as_float as_float
#define qj_to_int convert_int
#define qj_to_float convert_float
#define qj_sqrt native_sqrt

#elif defined(QJ_WIDE) && (defined(QJ_AVX512) || defined(QJ_AVX2))

// Each step of an orbit waits for the last, so the core has time for four registers' worth.
// OpenCL's own functions stop at 16 lanes, which is why an includer has to ask for QJ_WIDE.
#define QJ_TILE_HEIGHT 8
#ifdef QJ_AVX512
#define QJ_TILE_WIDTH 8
#else
#define QJ_TILE_WIDTH 4
#define QJ_HALVES  // AVX2 has only the registers for half of a packet's orbits at a time
#endif
typedef float qj_float __attribute__((ext_vector_type(8 * QJ_TILE_WIDTH)));
typedef int qj_int __attribute__((ext_vector_type(8 * QJ_TILE_WIDTH)));
#define qj_as_int(x) __builtin_astype(x, qj_int)
#define qj_as_float(x) __builtin_astype(x, qj_float)
#define qj_to_int(x) __builtin_convertvector(x, qj_int)
#define qj_to_float(x) __builtin_convertvector(x, qj_float)
#define QJ_BY_REGISTER(f, x) ((qj_float)(f((x).lo.lo), f((x).lo.hi), f((x).hi.lo), f((x).hi.hi)))
#define qj_sqrt(x) QJ_BY_REGISTER(sqrt, x)

#else

#define QJ_TILE_WIDTH 4
#define QJ_TILE_HEIGHT 4
typedef float16 qj_float;
typedef int16 qj_int;
#define qj_as_int as_int16
#define qj_as_float as_float16
#define qj_to_int convert_int16
#define qj_to_float convert_float16
#ifdef QJ_AVX2
#define QJ_BY_REGISTER(f, x) ((qj_float)(f((x).lo), f((x).hi)))
#else
#define QJ_BY_REGISTER(f, x) f(x)
#endif
#define qj_sqrt sqrt

#endif

#define QJ_LANES (QJ_TILE_WIDTH * QJ_TILE_HEIGHT)

// What comparing two qj_floats gives.
typedef qj_int qj_mask;

typedef union {
    qj_float all;
    float lane[QJ_LANES];
} qj_float_lanes;

typedef union {
    qj_int all;
    int lane[QJ_LANES];
} qj_int_lanes;

#if defined(QJ_PACKETS) && defined(__clang__)
// Clang warns of how vectors wider than a register are passed, but these calls are all inlined.
#pragma clang diagnostic ignored "-Wpsabi"
#endif

// ---- Arithmetic

QJ_INLINE bool qj_any(qj_mask mask)
{
#if !defined(QJ_PACKETS)
    return mask;
#elif __clang_major__ >= 14 && (defined(__SSE2__) || defined(__ARM_NEON))
    return __builtin_reduce_or(mask) < 0;  // one instruction, where PoCL's any() is many
#elif QJ_LANES > 16
    return any(mask.lo.lo | mask.lo.hi | mask.hi.lo | mask.hi.hi);
#else
    return any(mask);
#endif
}

// Whether more than `few` lanes are set.
QJ_INLINE bool qj_more_than(int few, qj_mask mask)
{
#ifdef QJ_PACKETS
    if (few == 0)
        return qj_any(mask);
    const qj_int_lanes set = {mask};
    int count = 0;
#pragma unroll
    for (int lane = 0; lane < QJ_LANES; lane++)
        count -= set.lane[lane];
    return count > few;
#else
    return mask;
#endif
}

// These two give b where a is NaN.
QJ_INLINE qj_float qj_max(qj_float a, qj_float b) { return a > b ? a : b; }
QJ_INLINE qj_float qj_min(qj_float a, qj_float b) { return a < b ? a : b; }

QJ_INLINE qj_float qj_abs(qj_float x) { return qj_as_float(qj_as_int(x) & 0x7fffffff); }

QJ_INLINE qj_float qj_divide(qj_float a, qj_float b)
{
#ifdef QJ_PACKETS
    return a / b;
#else
    return native_divide(a, b);
#endif
}

#ifdef QJ_AVX512
// One instruction each. The first is good to 14 bits, and the last lies from 1 to 2.
#define QJ_RSQRT(x) __builtin_ia32_rsqrt14ps512_mask(x, x, 0xFFFF)
#define QJ_EXPONENT(x) __builtin_ia32_getexpps512_mask(x, x, 0xFFFF, 4)
#define QJ_MANTISSA(x) __builtin_ia32_getmantps512_mask(x, 0, x, 0xFFFF, 4)
#elif defined(QJ_AVX2)
#define QJ_RSQRT __builtin_ia32_rsqrtps256  // good to 11 bits
#define QJ_EXPONENT(x) __builtin_convertvector((as_int8(x) >> 23) - 127, float8)
#define QJ_MANTISSA(x) as_float8((as_int8(x) & 0x7fffff) | 0x3f800000)
#endif

// The square root of a / b, to three digits or more.
QJ_INLINE qj_float qj_root_of_ratio(qj_float a, qj_float b)
{
#ifdef QJ_RSQRT
    const qj_float product = a * b;
    return a * QJ_BY_REGISTER(QJ_RSQRT, product);
#elif defined(QJ_PACKETS)
    return qj_sqrt(a / b);
#elif defined(__NV_CL_C_VERSION)
    // NVIDIA's native_ functions take care over denormals, which is an eighth of the kernel's time.
    float root;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(a * b));  // any local size
    return a * root;
#else
    return a * native_rsqrt(a * b);
#endif
}

// The natural logarithm of a positive number, to about five digits.
QJ_INLINE qj_float qj_log(qj_float x)
{
#ifdef QJ_PACKETS
    // PoCL's log is slow on vectors. Split x into 2^exponent * (1 + f), with 1 + f between
    // sqrt(1/2) and sqrt(2), where a short polynomial will do.
    const qj_int exponent = (qj_as_int(x) - as_int(M_SQRT1_2_F)) >> 23;
    const qj_float f = qj_as_float(qj_as_int(x) - (exponent << 23)) - 1.0f;
    const qj_float f2 = f * f;
    const qj_float low = M_LN2_F * qj_to_float(exponent) + f * (1.0000037f - 0.4998948f * f);
    const qj_float high = (0.3326591f - 0.2543335f * f) + f2 * (0.2196567f - 0.1402163f * f);
    return low + f2 * f * high;
#elif defined(__NV_CL_C_VERSION)
    float bits;
    asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(bits) : "f"(x));  // any local size
    return M_LN2_F * bits;
#else
    return native_log(x);
#endif
}

// scale * ln(x) + offset, where the logarithm may be out by 0.0001.
QJ_INLINE qj_float qj_scaled_log(qj_float x, float scale, float offset)
{
#ifdef QJ_MANTISSA
    const qj_float m = QJ_BY_REGISTER(QJ_MANTISSA, x), m2 = m * m;
    const qj_float low = scale * 2.8212026f * m + (offset - scale * 1.7417939f);
    const qj_float high = scale * 0.44717955f * m - scale * 1.4699568f - scale * 0.056570851f * m2;
    return scale * M_LN2_F * QJ_BY_REGISTER(QJ_EXPONENT, x) + low + m2 * high;
#else
    return scale * qj_log(x) + offset;
#endif
}

// ---- A point, a direction or a colour in each lane

typedef struct {
    qj_float x, y, z;
} qj_vec;

QJ_INLINE qj_vec qj_make_vec(qj_float x, qj_float y, qj_float z)
{
    const qj_vec v = {x, y, z};
    return v;
}

// The same vector in every lane.
QJ_INLINE qj_vec qj_spread(float3 v) { return qj_make_vec(v.x, v.y, v.z); }

QJ_INLINE qj_vec qj_subtract(qj_vec a, qj_vec b)
{
    return qj_make_vec(a.x - b.x, a.y - b.y, a.z - b.z);
}

// p + t d
QJ_INLINE qj_vec qj_along(qj_vec p, qj_vec d, qj_float t)
{
    return qj_make_vec(p.x + t * d.x, p.y + t * d.y, p.z + t * d.z);
}

QJ_INLINE qj_vec qj_choose(qj_mask mask, qj_vec yes, qj_vec no)
{
    return qj_make_vec(mask ? yes.x : no.x, mask ? yes.y : no.y, mask ? yes.z : no.z);
}

QJ_INLINE qj_float qj_dot(qj_vec a, qj_vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

QJ_INLINE qj_vec qj_normalize(qj_vec v)
{
#ifdef QJ_PACKETS
    const qj_float scale = 1.0f / qj_sqrt(qj_dot(v, v));
#else
    const qj_float scale = rsqrt(qj_dot(v, v));
#endif
    return qj_make_vec(scale * v.x, scale * v.y, scale * v.z);
}

#endif
