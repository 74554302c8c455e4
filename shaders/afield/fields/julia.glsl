// The quaternion Julia set, which lies within 2 of the origin: #include "afield/fields/julia".
// docs/kernels/julia.md has the mathematics.
#pragma once
#include "../trace.glsl"
#define AF_SHIPPED_FIELD

uniform vec4 mu;               // = (-0.2, -0.4, 0.3, 0.35) [-1, 1]
uniform float cut;             // = 2 [-1.5, 2]   all that has a greater z is taken away
uniform int juliaIterations;   // = 10 [1, 32]

float afJulia(vec3 p_) {
    vec4 z_ = vec4(p_, 0.0);
    float size_ = dot(z_, z_), slope_ = 1.0;   // the squares of |z| and of its derivative
    afTrap = vec4(abs(p_), size_);
    for (int i_ = 0; i_ < min(juliaIterations, 64) && size_ < 64.0; i_++) {
        slope_ *= 4.0 * size_;
        z_ = vec4(2.0 * z_.x * z_.x - size_, 2.0 * z_.x * z_.yzw) + mu;
        size_ = dot(z_, z_);
        afTrap = min(afTrap, vec4(abs(z_.xyz), size_));
    }
    afTrap.w = sqrt(afTrap.w);
    size_ = max(size_, 1e-20);
    // The estimate holds only near the set, and is wild deep inside it.
    float near_ = clamp(0.25 * log(size_) * sqrt(size_ / max(slope_, 1e-20)), -0.1, 0.5);
    return max(max(near_, length(p_) - 2.0), p_.z - cut);
}

#ifndef AF_OWN_FIELD
float field(vec3 p_) { return afJulia(p_); }
#ifndef AF_OWN_SURFACE
void surface(vec3 p_, inout Material m_) {
    m_.color = mix(vec3(0.8, 0.25, 0.05), vec3(0.03, 0.25, 0.4), smoothstep(0.1, 0.6, afTrap.w));
    if (p_.z > cut - 0.01)
        m_.color = mix(m_.color, vec3(0.9, 0.8, 0.6), 0.5 + 0.5 * cos(60.0 * afTrap.w));
    m_.roughness = 0.25;
}
#endif
#endif
