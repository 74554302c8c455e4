#version 450
// A frame as the bytes of NV12, four to a pixel, in BT.709's limited range. From the top come the
// rows of luma, and then half as many of Cb and Cr in turn, which are drawn with CHROMA.
layout(binding = 0) uniform sampler2D frame;
out vec4 bytes;

const vec3 LUMA = vec3(0.2126, 0.7152, 0.0722);

vec3 at(int x, int y) {
    ivec2 pixel = ivec2(clamp(x, 0, textureSize(frame, 0).x - 1), y);
    return clamp(texelFetch(frame, pixel, 0).rgb, 0.0, 1.0);
}

vec3 column(int x, int y) {
    return 0.5 * (at(x, y) + at(x, y + 1));
}

// H.264 takes it to lie on the left pixel of each pair, and between their two rows.
vec2 chroma(int x, int y) {
    vec3 rgb = 0.25 * (column(x - 1, y) + 2.0 * column(x, y) + column(x + 1, y));
    return 128.0 + 112.0 * (rgb.br - dot(rgb, LUMA)) / (1.0 - LUMA.br);
}

void main() {
    int x = 4 * int(gl_FragCoord.x), y = int(gl_FragCoord.y);
#ifdef CHROMA
    vec4 levels = vec4(chroma(x, 2 * y), chroma(x + 2, 2 * y));
#else
    y -= textureSize(frame, 0).y / 2;
    mat4x3 four = mat4x3(at(x, y), at(x + 1, y), at(x + 2, y), at(x + 3, y));
    vec4 levels = 16.0 + 219.0 * LUMA * four;
#endif
    // OpenGL lets a driver store either of the two nearest levels.
    bytes = floor(levels + 0.5) / 255.0;
}
