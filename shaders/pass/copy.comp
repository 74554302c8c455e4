#version 450
// Copies a texture. The engine defines FORMAT as an unsigned type of the size of its pixel, so the
// bits pass unchanged.
layout(local_size_x = 32, local_size_y = 8) in;
layout(FORMAT, binding = 0) writeonly uniform uimage2D target;
layout(FORMAT, binding = 1) readonly uniform uimage2D source;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(at, imageSize(target)))) imageStore(target, at, imageLoad(source, at));
}
