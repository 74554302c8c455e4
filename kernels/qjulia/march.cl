// The quaternion Julia set as a solid: the distance to it, rays against it, and its normal.
// Nothing here knows of a camera or a pixel. docs/kernels/julia.md derives the arithmetic.
#ifndef QJ_MARCH_CL
#define QJ_MARCH_CL

#include "lanes.cl"

#define QJ_ITERATIONS 10
#define QJ_MAX_STEPS 2048
#define QJ_MIN_EPSILON 1e-6f  // a shorter step is lost in a float's rounding

// ---- The orbit z <- z^2 + mu
//
// Squaring only scales a quaternion's imaginary part, and adding mu only moves that part along
// mu's own. So three numbers describe z in place of four: the real part, the imaginary part along
// mu's, and the square of what is left. They are kept for Z = 2z, which saves two multiplications.

typedef struct {
    float real, along;  // of 2 mu
    float2 axis;        // a point's (y, z), dotted with this, is its Z's `along`
} qj_set;

typedef struct {
    qj_float real, along, across2;
    qj_float imaginary2;  // along^2 + across2
} qj_orbit;

// The set for a mu, as the other functions take it.
QJ_INLINE qj_set qj_make_set(float4 mu)
{
    const float imaginary2 = mu.y * mu.y + mu.z * mu.z + mu.w * mu.w;
    const float scale = imaginary2 > 1e-30f ? 2.0f * rsqrt(imaginary2) : 0.0f;
    const qj_set set = {2.0f * mu.x, scale * imaginary2, scale * mu.yz};
    return set;
}

QJ_INLINE qj_orbit qj_start_orbit(qj_set set, qj_vec p)
{
    qj_orbit z;
    z.real = 2.0f * p.x;
    z.along = set.axis.x * p.y + set.axis.y * p.z;
    z.imaginary2 = 4.0f * (p.y * p.y + p.z * p.z);
    z.across2 = z.imaginary2 - z.along * z.along;
    return z;
}

// Z <- Z^2 / 2 + 2 mu
QJ_INLINE qj_orbit qj_iterate(qj_set set, qj_orbit z)
{
    const qj_float real2 = z.real * z.real;
    qj_orbit next;
    next.real = 0.5f * (real2 - z.imaginary2) + set.real;
    next.along = z.real * z.along + set.along;
    next.across2 = real2 * z.across2;
    next.imaginary2 = next.along * next.along + next.across2;
    return next;
}

// |Z|^2, which is 4 |z|^2.
QJ_INLINE qj_float qj_size(qj_orbit z)
{
    const qj_float real2 = z.real * z.real;  // on its own, so that qj_iterate can share it
    return real2 + z.imaginary2;
}

// ---- The solid

// The lanes whose orbits are followed together. Two halves take turns, and then share the slow end
// of the step.
#ifdef QJ_HALVES
typedef float16 qj_part;
typedef int16 qj_part_mask;
#define qj_any_of_part(mask) (__builtin_ia32_movmskps256(as_float8((mask).lo | (mask).hi)) != 0)
#else
typedef qj_float qj_part;
typedef qj_mask qj_part_mask;
#define qj_any_of_part qj_any
#endif

// The distance needs only the sizes of the orbit, and those follow from three other numbers in
// fewer and shorter steps: Z's real part, its dot product with 4 mu, and its size.
typedef struct {
    qj_part real, dot, size;
} qj_sizes;

QJ_INLINE qj_sizes qj_next_sizes(qj_set set, qj_sizes z)
{
    const float imaginary2 = set.along * set.along;
    const qj_part rest = set.real - 0.5f * z.size;
    const qj_part shared = z.real * z.dot + imaginary2;
    const qj_sizes next = {z.real * z.real + rest, shared + (2.0f * set.real * rest + imaginary2),
                           rest * rest + shared};
    return next;
}

// For Z = 2p.
QJ_INLINE qj_float qj_dot_with_mu(qj_set set, qj_vec p)
{
    return qj_dot(p, qj_spread((float3)(4.0f * set.real, 2.0f * set.along * set.axis)));
}

// Where an orbit ends: |Z|^2, and the same of its derivative.
typedef struct {
    qj_part size, derivative2;
} qj_end;

QJ_INLINE qj_end qj_escape(qj_set set, qj_part real, qj_part dot, qj_part first_size)
{
    const qj_sizes first = {real, dot, first_size};
    qj_sizes z = qj_next_sizes(set, first);

    // Only the length of the derivative z' matters, and |z'|^2 <- 4 |z|^2 |z'|^2.
    qj_part derivative2 = first_size;
#pragma unroll
    for (int i = 1; i < QJ_ITERATIONS; i++) {
        const qj_part_mask bounded = z.size < 4.0f * 3.0f;
        // The widest packet takes about as long to ask as to go on.
        if ((QJ_LANES < 64 || i % 2 == 0) && !qj_any_of_part(bounded))
            break;
        const qj_part size = z.size;
        z = qj_next_sizes(set, z);  // an escaped lane may overflow here, but only its size is read
        derivative2 = bounded ? derivative2 * size : derivative2;
        z.size = bounded ? z.size : size;
    }
    const qj_end end = {z.size, derivative2};
    return end;
}

QJ_INLINE qj_float qj_distance_from(qj_set set, qj_float real, qj_float dot, qj_float size,
                                    qj_mask wanted)
{
    size = wanted ? size : 1e8f;  // which escapes at once
#ifdef QJ_HALVES
    const qj_end low = qj_escape(set, real.lo, dot.lo, size.lo);
    const qj_end high = qj_escape(set, real.hi, dot.hi, size.hi);
    const qj_float last = (qj_float)(low.size, high.size);
    const qj_float derivative2 = (qj_float)(low.derivative2, high.derivative2);
#else
    const qj_end end = qj_escape(set, real, dot, size);
    const qj_float last = end.size, derivative2 = end.derivative2;
#endif

    // |z| ln|z| / (2 |z'|). Rounding can take a size that is almost 0 below it.
    size = qj_max(1e-12f, last);
    return qj_root_of_ratio(size, qj_abs(derivative2)) *
           qj_scaled_log(size, 0.125f, -0.25f * M_LN2_F);
}

// How far a ray can go from p without passing the surface. Negative inside. Shadows, occlusion and
// cuts are built on it.
// Lanes outside `wanted` hold the others up for no time, and get a meaningless answer.
QJ_INLINE qj_float qj_distance(qj_set set, qj_vec p, qj_mask wanted)
{
    return qj_distance_from(set, 2.0f * p.x, qj_dot_with_mu(set, p), 4.0f * qj_dot(p, p), wanted);
}

// Moves p along the unit vector d to the sphere of radius 2, which holds the set, and says which
// lanes meet it. A p that is already inside stays where it is.
QJ_INLINE qj_mask qj_enter(qj_vec *p, qj_vec d)
{
    const qj_float nearest = -qj_dot(*p, d);
    const qj_float half_chord2 = nearest * nearest - (qj_dot(*p, *p) - 4.0f);
    const qj_float half_chord = qj_sqrt(qj_max(half_chord2, 0.0f));
    *p = qj_along(*p, d, qj_max(nearest - half_chord, 0.0f));
    return half_chord2 > 0.0f && nearest + half_chord > 0.0f;
}

// A ray, with t as twice the way past its nearest point to the origin. Each of the orbit's first
// numbers then takes one multiplication.
typedef struct {
    qj_float real, real_slope, dot, dot_slope, least_size;
    qj_float start;  // the t of the point that it was made from
} qj_line;

QJ_INLINE qj_line qj_make_line(qj_set set, qj_vec p, qj_vec d)
{
    const qj_float past = qj_dot(p, d);
    const qj_vec nearest = qj_along(p, d, -past);
    const qj_line line = {2.0f * nearest.x,
                          d.x,
                          qj_dot_with_mu(set, nearest),
                          0.5f * qj_dot_with_mu(set, d),
                          4.0f * qj_dot(nearest, nearest),
                          2.0f * past};
    return line;
}

// Steps on until only `few` lanes are moving, or the `steps` are used up. Gives each lane's last
// stride: under epsilon for a hit, and NaN for a miss, which fails that test and its opposite.
QJ_INLINE qj_float qj_advance(qj_set set, qj_line line, qj_float *at, float epsilon, qj_mask wanted,
                              int few, int *steps)
{
    qj_float t = *at, size = t * t + line.least_size;
    qj_float stride = wanted ? (qj_float)INFINITY : (qj_float)NAN;
    for (; *steps > 0; --*steps) {
        const qj_mask moving = stride >= epsilon;
        if (!qj_more_than(few, moving))
            break;
        const qj_float ahead = qj_distance_from(set, t * line.real_slope + line.real,
                                                t * line.dot_slope + line.dot, size, moving);
        t = moving ? 2.0f * ahead + t : t;
        size = t * t + line.least_size;
        stride = moving ? (ahead < epsilon || size < 4.0f * 3.0f ? ahead : NAN) : stride;
    }
    *at = t;
    return stride;
}

// Moves the `wanted` lanes of p along the unit vector d until a step is under epsilon, which is a
// hit, or ends outside |p|^2 < 3. Says which lanes hit.
QJ_INLINE qj_mask qj_march(qj_set set, qj_vec *p, qj_vec d, float epsilon, qj_mask wanted)
{
    epsilon = fmax(epsilon, QJ_MIN_EPSILON);
    const qj_line line = qj_make_line(set, *p, d);
    qj_float t = line.start;
    int steps = QJ_MAX_STEPS;
    const qj_float stride = qj_advance(set, line, &t, epsilon, wanted, 0, &steps);
    *p = qj_along(*p, d, 0.5f * (t - line.start));
    return stride < epsilon;
}

// The unit gradient of |z| after all the iterations. It is exact: the chain rule, taken backwards
// through the orbit.
QJ_INLINE qj_vec qj_normal(qj_set set, qj_vec p)
{
    // Beyond this, mu is too small beside z to turn the gradient, and going on would overflow.
    const float far = 1e6f;

    qj_orbit orbit[QJ_ITERATIONS];
    qj_orbit z = qj_start_orbit(set, p);
#pragma unroll
    for (int i = 0; i < QJ_ITERATIONS; i++) {
        orbit[i] = z;
        const qj_mask near = qj_size(z) < far;
        const qj_orbit next = qj_iterate(set, z);
        z.real = near ? next.real : z.real;
        z.along = near ? next.along : z.along;
        z.across2 = near ? next.across2 : z.across2;
        z.imaginary2 = near ? next.imaginary2 : z.imaginary2;
    }

    // The gradient of ln|Z| over (real, along, across2 / 2): first of the last Z, then of each
    // earlier one.
    const qj_float scale = qj_divide(1.0f, qj_size(z));
    qj_vec g = qj_make_vec(scale * z.real, scale * z.along, scale);
#pragma unroll
    for (int i = QJ_ITERATIONS - 1; i >= 0; i--) {
        z = orbit[i];
        const qj_vec earlier = qj_make_vec(z.real * (g.x + g.z * z.across2) + g.y * z.along,
                                           g.y * z.real - g.x * z.along,
                                           g.z * (z.real * z.real) - g.x);
        g = qj_choose(qj_size(z) < far, earlier, g);
    }

    // And last, back through qj_start_orbit to p.
    const qj_float on_axis = g.y - g.z * z.along;
    return qj_normalize(qj_make_vec(2.0f * g.x, on_axis * set.axis.x + 4.0f * g.z * p.y,
                                    on_axis * set.axis.y + 4.0f * g.z * p.z));
}

#endif
