#version 450
// A part of the picture fitted into a frame that goes over the network, with bars if it must be.
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) uniform vec4 place;   // x, y, width and height, in the target's pixels
layout(location = 1) uniform vec4 part;    // the same of the picture, from 0 to 1
layout(location = 2) uniform bool alpha;   // straight, or else the picture is over black
out vec4 color;

vec4 fitted() {
#ifdef SAME_SIZE
    return clamp(texelFetch(picture, ivec2(gl_FragCoord.xy), 0), 0.0, 1.0);
#else
    vec2 centre = (gl_FragCoord.xy - place.xy) / place.zw;
    // Enough taps to see every pixel of a larger picture, and one where it is no larger.
    ivec2 taps = ivec2(clamp(ceil(part.zw * textureSize(picture, 0) / place.zw - 0.01), 1.0, 8.0));
    vec4 sum = vec4(0);
    for (int y = 0; y < taps.y; ++y) {
        for (int x = 0; x < taps.x; ++x) {
            vec2 at = centre + ((vec2(x, y) + 0.5) / taps - 0.5) / place.zw;
            sum += clamp(textureLod(picture, part.xy + at * part.zw, 0.0), 0.0, 1.0);
        }
    }
    bool inside = all(greaterThan(centre, vec2(0))) && all(lessThan(centre, vec2(1)));
    return inside ? sum / (taps.x * taps.y) : vec4(0);
#endif
}

void main() {
    color = fitted();
    if (!alpha) color.a = 1.0;
    else if (color.a > 0.0) color.rgb /= color.a;
}
