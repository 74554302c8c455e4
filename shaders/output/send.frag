#version 450
// A part of the picture fitted into a frame that goes over the network, with bars if it must be.
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) uniform vec4 place;   // x, y, width and height, in the target's pixels
layout(location = 1) uniform vec4 part;    // the same of the picture, from 0 to 1
layout(location = 2) uniform bool alpha;   // straight, or else the picture is over black
out vec4 color;

const int MOST_TAPS = 17;   // each way

vec4 at(ivec2 pixel) {
    return clamp(texelFetch(picture, pixel, 0), 0.0, 1.0);
}

// The mean over what a pixel of the target covers, or over one pixel of the picture if that is
// more, which is linear filtering. The sampler's own is only as precise as the driver chooses.
vec4 fitted() {
#ifdef SAME_SIZE
    return at(ivec2(gl_FragCoord.xy));
#else
    vec2 pixel = gl_FragCoord.xy - place.xy;
    if (any(lessThan(pixel, vec2(0))) || any(greaterThan(pixel, place.zw))) return vec4(0);
    vec2 size = textureSize(picture, 0), scale = part.zw * size / place.zw;
    vec2 centre = part.xy * size + pixel * scale, reach = 0.5 * max(abs(scale), 1.0);
    vec2 low = clamp(centre - reach, vec2(0), size - 0.5);
    vec2 high = clamp(centre + reach, low + 0.5, size);
    ivec2 first = ivec2(low), end = ivec2(ceil(high));
    ivec2 stride = (end - first + MOST_TAPS - 1) / MOST_TAPS;
    vec4 sum = vec4(0);
    for (int y = first.y; y < end.y; y += stride.y) {
        for (int x = first.x; x < end.x; x += stride.x) {
            vec2 covered = min(vec2(ivec2(x, y) + stride), high) - max(vec2(x, y), low);
            sum += covered.x * covered.y * at(ivec2(x, y));
        }
    }
    return sum / ((high.x - low.x) * (high.y - low.y));
#endif
}

void main() {
    color = fitted();
    if (!alpha) color.a = 1.0;
    else if (color.a > 0.0) color.rgb /= color.a;
    // OpenGL lets a driver store either of the two nearest levels.
    color = floor(255.0 * color + 0.5) / 255.0;
}
