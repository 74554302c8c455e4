#version 450
// An output's part of the picture. Only the grid's shift is interpolated, so with no grid each
// pixel's place is exact.
#include "pass/present.glsl"
layout(binding = 2) uniform sampler2D mask;
layout(location = 3) uniform vec4 blend;       // left, right, bottom and top
layout(location = 4) uniform float toSignal;   // 1 / gamma
layout(location = 5) uniform vec2 size;
in vec2 shift;
out vec4 color;

void main() {
    vec2 at = square(gl_FragCoord.xy) - shift;
    color = vec4(presented(at), 1);
#ifdef OUTLINED
    vec2 fromEdge = min(at, 1.0 - at) / fwidth(at);
    float pixels = min(fromEdge.x, fromEdge.y);
#endif
#ifdef BLENDED
    // smoothstep(t) + smoothstep(1 - t) is 1, and that must hold of the light.
    vec4 share = smoothstep(0.0, 1.0, vec4(at.x, 1.0 - at.x, at.y, 1.0 - at.y) / max(blend, 1e-9));
    share = max(share, vec4(equal(blend, vec4(0))));
    color.rgb *= pow(share.x * share.y * share.z * share.w, toSignal);
#endif
#ifdef OUTLINED
    color.rgb = mix(color.rgb, vec3(1, 0.8, 0), clamp(min(pixels + 0.5, 2.5 - pixels), 0.0, 1.0));
#endif
#ifdef MASKED
    color.rgb *= textureLod(mask, gl_FragCoord.xy / size, 0.0).r;
#endif
}
