// A part of the picture on any four corners of a target.
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) uniform mat3 toSquare;   // from the target's pixels to 0..1 within the corners
layout(location = 1) uniform vec4 part;       // x, y, width and height, from 0 to 1

vec2 square(vec2 pixel) {
    vec3 p = toSquare * vec3(pixel, 1);
    return p.z > 0.0 ? p.xy / p.z : vec2(-1e6);
}

// The colour at a point of the square, which is black beyond it.
vec3 presented(vec2 centre) {
    vec2 reach = fwidth(centre);
    vec2 inside = clamp(min(centre, 1.0 - centre) / reach + 0.5, 0.0, 1.0);
    // The taps close in on the centre as the picture nears its own size, which then stays sharp.
    vec2 spread = 0.25 * reach * clamp(reach * part.zw * textureSize(picture, 0) - 1.0, 0.0, 1.0);
    vec3 sum = vec3(0);
    for (int i = 0; i < 4; ++i) {
        vec2 at = centre + spread * vec2(2 * (i & 1) - 1, (i & 2) - 1);
        sum += textureLod(picture, part.xy + at * part.zw, 0.0).rgb;
    }
    return sum * (0.25 * inside.x * inside.y);
}
