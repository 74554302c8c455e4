// Random numbers that depend only on their input, for shaders and kernels: #include "afield/hash".
// The arithmetic is on integers, so every device and both languages give the same bits.
#pragma once
#include "portable.glsl"

// Shuffles the 32-bit numbers. Each bit of the input flips each bit of the result half of the time.
// The constants are the fractions of the golden ratio and of the square roots of 3 and 7, made odd.
/// A uint that differs for each input.
AF_FUNCTION uint afHashUint(uint n_) {
    n_ += 0x9e3779b9u;
    n_ = (n_ ^ (n_ >> 16)) * 0xbb67ae85u;
    n_ = (n_ ^ (n_ >> 15)) * 0xa54ff53bu;
    return n_ ^ (n_ >> 16);
}

// A hash as a float in [0, 1). It takes the top 24 bits, which a float holds exactly.
AF_FUNCTION float afUnitFloat(uint hash_) {
    return AF_CAST(float, AF_CAST(int, hash_ >> 8)) * (1.0f / 16777216.0f);
}

// Stirs a float into a hash. -0 and the denormals count as 0, since some devices make them so.
AF_FUNCTION uint afStir(uint hash_, float x_) {
    uint bits_ = AF_BITS(x_);
    return afHashUint(hash_ ^ ((bits_ & 0x7f800000u) == 0u ? 0u : bits_));
}

AF_FUNCTION uint afStir1(float p_) { return afHashUint(afStir(0u, p_)); }
AF_FUNCTION uint afStir2(AF_VEC2 p_) { return afHashUint(afStir(afStir(0u, p_.x), p_.y)); }
AF_FUNCTION uint afStir3(AF_VEC3 p_) {
    return afHashUint(afStir(afStir(afStir(0u, p_.x), p_.y), p_.z));
}

/// A number in [0, 1), from any floats. The least change in them gives another.
AF_FUNCTION float afHash1(float p_) { return afUnitFloat(afStir1(p_)); }
/// A number in [0, 1), from any floats. The least change in them gives another.
AF_FUNCTION float afHash2(AF_VEC2 p_) { return afUnitFloat(afStir2(p_)); }
/// A number in [0, 1), from any floats. The least change in them gives another.
AF_FUNCTION float afHash3(AF_VEC3 p_) { return afUnitFloat(afStir3(p_)); }

/// Independent numbers in [0, 1), as many as the input has.
AF_FUNCTION AF_VEC2 afHashVec2(AF_VEC2 p_) {
    uint first_ = afStir2(p_);
    return afVec2(afUnitFloat(first_), afUnitFloat(afHashUint(first_)));
}

/// Independent numbers in [0, 1), as many as the input has.
AF_FUNCTION AF_VEC3 afHashVec3(AF_VEC3 p_) {
    uint first_ = afStir3(p_);
    uint second_ = afHashUint(first_);
    return afVec3(afUnitFloat(first_), afUnitFloat(second_), afUnitFloat(afHashUint(second_)));
}
