#version 450
// Copies the pixels of a grid, exactly.
layout(binding = 0) uniform sampler2D image;
layout(location = 0) uniform ivec3 grid;   // its corner, and its stride
out vec4 color;

void main() {
    color = texelFetch(image, grid.xy + ivec2(gl_FragCoord.xy) * grid.z, 0);
}
