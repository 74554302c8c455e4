#version 450 compatibility
// Triangles that are in the world's coordinates already, for a shadow map.
layout(location = 0) in vec3 _afWorld;

void main() {
    gl_Position = _projMatrix * (_viewMatrix * vec4(_afWorld, 1.0));
}
