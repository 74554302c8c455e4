// Goes after a fragment shader that is probed, whose main() has become _afProbed().
#ifndef AF_OUTPUT
#error the shader has more than one output
#endif
void main() {
    _afProbeLow = _afProbeHigh = _afProbeVisits = vec4(0.0);
    _afProbed();
    // One draw tells all about most values. A float holds whole numbers of up to 24 bits.
    float _afAbout = dot(min(_afProbeVisits.xyz, 524287.0), vec3(32.0, 8.0, 1.0));
    AF_OUTPUT = _afProbeAsked[0] == 0.0 ? vec4(_afProbeLow.xyz, _afAbout)
              : _afProbeAsked[0] == 1.0 ? _afProbeLow : _afProbeHigh;
}
