// The quaternion Julia set, step for step as docs/kernels/julia.md describes it, one ray at a time.
// Read this one first. qjulia.cl draws the same picture much faster, and is measured against it.

#define QJ_PLAIN_ITERATIONS 10
#define QJ_PLAIN_MAX_STEPS 2048  // so that an epsilon of 0 ends

// A quaternion is a float4 with its real part in x.
float4 qj_plain_multiply(float4 a, float4 b)
{
    return (float4)(a.x * b.x - dot(a.yzw, b.yzw), a.x * b.yzw + b.x * a.yzw + cross(a.yzw, b.yzw));
}

float4 qj_plain_square(float4 a)
{
    return (float4)(a.x * a.x - dot(a.yzw, a.yzw), 2.0f * a.x * a.yzw);
}

// How far a ray can go from p without passing the surface. Negative inside.
float qj_plain_distance(float3 p, float4 mu)
{
    float4 z = (float4)(p, 0.0f);
    float4 derivative = (float4)(1.0f, 0.0f, 0.0f, 0.0f);
    for (int i = 0; i < QJ_PLAIN_ITERATIONS; i++) {
        derivative = 2.0f * qj_plain_multiply(z, derivative);
        z = qj_plain_square(z) + mu;
        if (dot(z, z) >= 3.0f)
            break;
    }
    return 0.5f * length(z) * log(length(z)) / length(derivative);
}

// |z| after all the iterations: the surface is a contour of this.
float qj_plain_growth(float3 p, float4 mu)
{
    float4 z = (float4)(p, 0.0f);
    for (int i = 0; i < QJ_PLAIN_ITERATIONS; i++)
        z = qj_plain_square(z) + mu;
    return length(z);
}

float3 qj_plain_normal(float3 p, float4 mu)
{
    const float3 dx = (float3)(1e-5f, 0.0f, 0.0f), dy = dx.yxz, dz = dx.zyx;
    return normalize((float3)(qj_plain_growth(p + dx, mu) - qj_plain_growth(p - dx, mu),
                              qj_plain_growth(p + dy, mu) - qj_plain_growth(p - dy, mu),
                              qj_plain_growth(p + dz, mu) - qj_plain_growth(p - dz, mu)));
}

// Moves p along d, and says whether it reached the surface.
bool qj_plain_march(float3 *p, float3 d, float4 mu, float epsilon)
{
    for (int i = 0; i < QJ_PLAIN_MAX_STEPS; i++) {
        const float stride = qj_plain_distance(*p, mu);
        *p += stride * d;
        if (stride < epsilon)
            return true;
        if (!(dot(*p, *p) < 3.0f))  // written so that NaN leaves too
            return false;
    }
    return true;  // a ray that is still creeping is on the surface
}

float3 qj_plain_shade(float3 p, float3 d, float3 normal, float3 diffuse)
{
    const float3 light = normalize((float3)(1.5f, 0.5f, 4.0f) - p);
    const float3 reflected = light - 2.0f * dot(normal, light) * normal;
    const float3 eye = normalize(d - p);
    return (diffuse + 0.5f * fabs(normal)) * fmax(dot(normal, light), 0.0f) +
           0.45f * pow(fmax(dot(eye, reflected), 0.0f), 10.0f);
}

__kernel void QJuliaKernel(__global uchar4 *result, const float4 mu, const float4 diffuse,
                           const float epsilon)
{
    const float2 pixel = (float2)(get_global_id(0), get_global_id(1));
    const float2 size = (float2)(get_global_size(0), get_global_size(1));
    const float3 eye = (float3)(0.0f, 0.0f, 4.0f);
    const float3 target = (float3)(4.0f * (pixel - 0.5f * size) / fmax(size.x, size.y), 0.0f);
    const float3 d = normalize(target - eye);

    uchar4 colour = (uchar4)(38, 38, 38, 0);

    // The ray meets the sphere of radius 2 where |eye + t d|^2 = 4.
    const float b = dot(eye, d);
    const float discriminant = b * b - dot(eye, eye) + 4.0f;
    if (discriminant > 0.0f) {
        float3 p = eye + (-b - sqrt(discriminant)) * d;
        if (qj_plain_march(&p, d, mu, epsilon)) {
            const float3 lit = qj_plain_shade(p, d, qj_plain_normal(p, mu), diffuse.xyz);
            colour = convert_uchar4_sat_rte(255.0f * (float4)(lit, 1.0f));
        }
    }
    result[get_global_id(1) * get_global_size(0) + get_global_id(0)] = colour;
}
