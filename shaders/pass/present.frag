#version 450
// The picture fitted to a window, or scaled down for a preview.
#include "present.glsl"
out vec4 color;

void main() {
    color = vec4(presented(square(gl_FragCoord.xy)), 1);
}
