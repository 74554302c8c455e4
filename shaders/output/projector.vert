#version 450
// An output's mesh, with a strip of triangles for each row, bent and then pinned to its corners.
layout(binding = 1) uniform sampler2D mesh;   // a point of the square, and how far it is moved
layout(location = 2) uniform mat3 fromSquare;
out vec2 shift;

void main() {
    vec4 vertex = texelFetch(mesh, ivec2(gl_VertexID >> 1, gl_InstanceID + (gl_VertexID & 1)), 0);
    vec3 p = fromSquare * vec3(vertex.xy + vertex.zw, 1);
    shift = vertex.zw;
    gl_Position = vec4(2.0 * p.xy - p.z, 0, p.z);
}
