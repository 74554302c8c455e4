// Goes before a fragment shader that is probed. _afProbe(value) notes its argument, and returns it.
uniform vec2 _afProbeAsked;   // what to write, and which visit's value: 0 is the last
vec4 _afProbeLow;             // the value. A float holds only half of a whole number's bits
vec4 _afProbeHigh;
vec4 _afProbeVisits;          // how many; the type: float, int, uint or bool; and its width

void _afProbeNote(vec4 _afLow, vec4 _afHigh, float _afType, float _afWidth) {
    _afProbeVisits = vec4(_afProbeVisits[0] + 1.0, _afType, _afWidth, 1.0);
    if (_afProbeAsked[1] != 0.0 && _afProbeAsked[1] != _afProbeVisits[0]) return;
    _afProbeLow = _afLow;
    _afProbeHigh = _afHigh;
}

#define AF_PROBE(T1, T2, T3, T4, LOW, HIGH, TYPE) AF_PROBE_1(T1, T4(_afIt, 0, 0, 0), LOW, HIGH, TYPE, 1.0) AF_PROBE_1(T2, T4(_afIt, 0, 0), LOW, HIGH, TYPE, 2.0) AF_PROBE_1(T3, T4(_afIt, 0), LOW, HIGH, TYPE, 3.0) AF_PROBE_1(T4, _afIt, LOW, HIGH, TYPE, 4.0)
#define AF_PROBE_1(T, WIDE, LOW, HIGH, TYPE, WIDTH) T _afProbe(T _afIt) { _afProbeNote(LOW(WIDE), HIGH(WIDE), TYPE, WIDTH); return _afIt; }
#define AF_PROBE_NONE(WIDE) vec4(0.0)
AF_PROBE(float, vec2, vec3, vec4, vec4, AF_PROBE_NONE, 0.0)
AF_PROBE(bool, bvec2, bvec3, bvec4, vec4, AF_PROBE_NONE, 3.0)
#if __VERSION__ >= 130
#define AF_PROBE_LOW(WIDE) vec4(uvec4(WIDE) & 65535u)
#define AF_PROBE_HIGH(WIDE) vec4(WIDE >> 16)
AF_PROBE(int, ivec2, ivec3, ivec4, AF_PROBE_LOW, AF_PROBE_HIGH, 1.0)
AF_PROBE(uint, uvec2, uvec3, uvec4, AF_PROBE_LOW, AF_PROBE_HIGH, 2.0)
#else
AF_PROBE(int, ivec2, ivec3, ivec4, vec4, AF_PROBE_NONE, 1.0)
#endif
