// Goes after a fragment shader that is probed, whose main() has become _afProbed().
#ifndef AF_OUTPUT
#error the shader has more than one output
#endif
void main() {
    _afProbeLow = _afProbeHigh = _afProbeVisits = vec4(0.0);
    _afProbed();
    AF_OUTPUT = _afProbeAsked[0] == 0.0 ? _afProbeLow
              : _afProbeAsked[0] == 1.0 ? _afProbeVisits : _afProbeHigh;
}
