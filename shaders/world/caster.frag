#version 450 compatibility
// A shadow map keeps only the depth.
void main() {
    _output = vec4(0.0);
}
