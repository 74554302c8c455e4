#version 450
// One polygon of an output's mask: 0 inside it, by the even-odd rule, and 1 outside.
layout(location = 0) uniform vec2 edge;   // its width in pixels, and 1 / gamma
layout(location = 1) uniform int count;
layout(location = 2) uniform vec2 points[64];
out vec4 color;

void main() {
    float nearest = 1e20, side = 1.0;
    vec2 a = points[count - 1] - gl_FragCoord.xy;
    for (int i = 0; i < count; ++i) {
        vec2 b = points[i] - gl_FragCoord.xy, along = b - a;
        vec2 closest = a + along * clamp(-dot(a, along) / max(dot(along, along), 1e-12), 0.0, 1.0);
        nearest = min(nearest, dot(closest, closest));
        if ((a.y > 0.0) != (b.y > 0.0) && a.x - a.y * along.x / along.y > 0.0) side = -side;
        a = b;
    }
    float light = smoothstep(-0.5, 0.5, side * sqrt(nearest) / edge.x);
    color = vec4(vec3(pow(light, edge.y)), 1);
}
