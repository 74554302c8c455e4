// A quaternion Julia set, path-traced with OpenGL alone. Change anything and save: the picture follows.
// The field brings its own parameters. Its mu follows the keys in sheet.toml.
#include "afield/fields/julia"

// afTrap.w is how near the orbit of p came to the origin.
void surface(vec3 p, inout Material m) {
    m.color = mix(vec3(0.9, 0.3, 0.06), vec3(0.1, 0.35, 0.8), smoothstep(0.3, 0.7, afTrap.w));
    m.roughness = 0.25;
}
