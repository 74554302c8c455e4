#version 330 core
// The Julia picture as a fragment shader, for moderngl: the peer that kernels/qjulia.cl is timed
// against. It uses the same arithmetic, which kernels/qjulia/march.cl explains.

uniform vec2 size;  // of the picture, in pixels
uniform vec4 mu;
uniform vec4 diffuse;
uniform float epsilon;
out vec4 colour;

const int ITERATIONS = 10;
const int MAX_STEPS = 2048;

vec2 shift;  // 2 mu: its real part, and the length of the rest
vec2 axis;

// An orbit is (real, along, across^2, imaginary^2) of Z = 2z.
vec4 start(vec3 p)
{
    float along = dot(axis, p.yz), imaginary2 = 4.0 * dot(p.yz, p.yz);
    return vec4(2.0 * p.x, along, imaginary2 - along * along, imaginary2);
}

vec4 iterate(vec4 z)
{
    float real2 = z.x * z.x, along = z.x * z.y + shift.y, across2 = real2 * z.z;
    return vec4(0.5 * (real2 - z.w) + shift.x, along, across2, along * along + across2);
}

float size2(vec4 z) { return z.x * z.x + z.w; }

// The distance needs only Z's real part, its dot product with 4 mu, and its size.
vec3 nextSizes(vec3 z)
{
    float imaginary2 = shift.y * shift.y;
    float rest = shift.x - 0.5 * z.z, both = z.x * z.y + imaginary2;
    return vec3(z.x * z.x + rest, both + (2.0 * shift.x * rest + imaginary2), rest * rest + both);
}

float distanceFrom(vec3 z)
{
    float derivative2 = z.z;
    z = nextSizes(z);
    for (int i = 1; i < ITERATIONS; i++) {
        if (z.z >= 12.0)
            break;
        derivative2 *= z.z;
        z = nextSizes(z);
    }
    float s = max(z.z, 1e-12);
    return s * inversesqrt(s * abs(derivative2)) * (0.125 * log(2.0)) * (log2(s) - 2.0);
}

vec3 normalAt(vec3 p)
{
    const float FAR = 1e6;
    vec4 orbit[ITERATIONS];
    vec4 z = start(p);
    for (int i = 0; i < ITERATIONS; i++) {
        orbit[i] = z;
        z = size2(z) < FAR ? iterate(z) : z;
    }
    vec3 g = vec3(z.xy, 1.0) / size2(z);
    for (int i = ITERATIONS - 1; i >= 0; i--) {
        z = orbit[i];
        vec3 earlier =
            vec3(z.x * (g.x + g.z * z.z) + g.y * z.y, g.y * z.x - g.x * z.y, g.z * z.x * z.x - g.x);
        g = size2(z) < FAR ? earlier : g;
    }
    return normalize(vec3(2.0 * g.x, (g.y - g.z * z.y) * axis + 4.0 * g.z * p.yz));
}

vec3 shade(vec3 p, vec3 d)
{
    vec3 normal = normalAt(p), light = normalize(vec3(1.5, 0.5, 4.0) - p);
    float glint = max(dot(normalize(d - p), reflect(light, normal)), 0.0);
    float glint2 = glint * glint, glint4 = glint2 * glint2;
    return (diffuse.rgb + 0.5 * abs(normal)) * max(dot(normal, light), 0.0) +
           0.45 * glint4 * glint4 * glint2;
}

void main()
{
    float imaginary = length(mu.yzw);
    shift = 2.0 * vec2(mu.x, imaginary);
    axis = imaginary > 0.0 ? 2.0 * mu.yz / imaginary : vec2(0.0);

    vec3 d = normalize(vec3(gl_FragCoord.xy - 0.5 - 0.5 * size, -max(size.x, size.y)));
    float nearest = -4.0 * d.z, halfChord2 = nearest * nearest - 12.0;
    vec3 middle = vec3(0.0, 0.0, 4.0) + nearest * d;

    // t is twice the way past the middle.
    float stride = 1e30, t = -2.0 * sqrt(max(halfChord2, 0.0));
    if (halfChord2 > 0.0) {
        vec3 base = vec3(2.0 * middle.x, 8.0 * dot(mu.xyz, middle), 4.0 * dot(middle, middle));
        float slope = 4.0 * dot(mu.xyz, d), s = t * t + base.z;
        for (int i = 0; i < MAX_STEPS; i++) {
            stride = distanceFrom(vec3(t * d.x + base.x, t * slope + base.y, s));
            t += 2.0 * stride;
            s = t * t + base.z;
            if (!(stride >= epsilon && s < 12.0))
                break;
        }
    }

    colour = vec4(vec3(38.0 / 255.0), 0.0);
    if (stride < epsilon)
        colour = vec4(shade(middle + 0.5 * t * d, d), 1.0);
}
