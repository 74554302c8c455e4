#version 450
// Part of the way from one picture to another of its size, in colour and in alpha.
layout(binding = 0) uniform sampler2D from;
layout(binding = 1) uniform sampler2D to;
layout(location = 0) uniform float along;
out vec4 color;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    color = mix(texelFetch(from, at, 0), texelFetch(to, at, 0), along);
}
