#version 450
// A layer scaled down into a rectangle of the target, over black.
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) uniform vec4 place;   // x, y, width and height, in the target's pixels
out vec4 color;

void main() {
    vec2 centre = (gl_FragCoord.xy - place.xy) / place.zw;
    vec2 reach = 0.25 / place.zw;
    color = vec4(0, 0, 0, 1);
    for (int i = 0; i < 4; ++i) {
        vec2 at = centre + reach * vec2(2 * (i & 1) - 1, (i & 2) - 1);
        color.rgb += 0.25 * textureLod(picture, at, 0.0).rgb;
    }
}
