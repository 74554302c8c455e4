// Colours from one number, for shaders and kernels: #include "afield/palette". They are in sRGB,
// ready to show. `t_` runs from 0 to 1. The first two palettes repeat, and the rest hold their ends.
#pragma once
#include "color.glsl"

/// mean + swing cos 2 pi (frequency t + phase), for each channel.
AF_FUNCTION AF_VEC3 afPaletteCosine(float t_, AF_VEC3 mean_, AF_VEC3 swing_, AF_VEC3 frequency_,
                                    AF_VEC3 phase_) {
    return mean_ + swing_ * cos(AF_TAU * (frequency_ * t_ + phase_));
}

/// Every hue at one lightness, so that none stands out as a band. No stronger circle fits in sRGB.
AF_FUNCTION AF_VEC3 afPaletteRainbow(float t_) {
    return afLinearToSrgb(afOklabToLinear(afOklchToOklab(afVec3(0.75f, 0.127f, t_))));
}

/// Three colours of your own, at 0, 0.5 and 1, mixed in OKLab.
AF_FUNCTION AF_VEC3 afPaletteThrough(float t_, AF_VEC3 low_, AF_VEC3 middle_, AF_VEC3 high_) {
    float fromMiddle_ = 2.0f * afSaturate(t_) - 1.0f;
    return afMixOklab(middle_, fromMiddle_ < 0.0f ? low_ : high_, AF_ABS(fromMiddle_));
}

/// Blue, pale grey and red, for numbers of either sign.
AF_FUNCTION AF_VEC3 afPaletteCoolWarm(float t_) {
    return afPaletteThrough(t_, afVec3(0.15f, 0.35f, 0.75f), afVec3(0.93f, 0.93f, 0.93f),
                            afVec3(0.7f, 0.13f, 0.15f));
}

/// Black, red, yellow and white: each channel rises in turn.
AF_FUNCTION AF_VEC3 afPaletteHeat(float t_) {
    return clamp(3.0f * t_ - afVec3(0.0f, 1.0f, 2.0f), 0.0f, 1.0f);
}

// Dave Green's cubehelix. It winds from black to white around the greys, and its brightness rises
// steadily, since both of the directions in which it leaves them have none.
/// Dave Green's cubehelix: black to white through the hues, ever brighter.
AF_FUNCTION AF_VEC3 afPaletteHelix(float t_) {
    t_ = afSaturate(t_);
    float angle_ = AF_TAU * (1.0f / 6.0f - 1.5f * t_);
    AF_VEC3 away_ = cos(angle_) * afVec3(-0.14861f, -0.29227f, 1.97294f)
                  + sin(angle_) * afVec3(1.78277f, -0.90649f, 0.0f);
    return t_ + 0.5f * t_ * (1.0f - t_) * away_;
}
