// Colour spaces, for shaders and kernels: #include "afield/color". Nothing here clamps, so colours
// above 1 survive. Hues are in turns, from 0 to 1.
#pragma once
#include "portable.glsl"

/// Brightness, by the weights of Rec. 709.
AF_FUNCTION float afLuma(AF_VEC3 rgb_) { return dot(rgb_, afVec3(0.2126f, 0.7152f, 0.0722f)); }

/// (hue, saturation, value). A grey has hue 0.
AF_FUNCTION AF_VEC3 afRgbToHsv(AF_VEC3 rgb_) {
    float value_ = max(rgb_.x, max(rgb_.y, rgb_.z));
    float chroma_ = value_ - min(rgb_.x, min(rgb_.y, rgb_.z));
    // The hue in sixths of a turn, times the chroma. Red is at 0, green at 2 and blue at 4.
    float sixths_ = rgb_.x == value_ ? rgb_.y - rgb_.z
                  : rgb_.y == value_ ? rgb_.z - rgb_.x + 2.0f * chroma_
                                     : rgb_.x - rgb_.y + 4.0f * chroma_;
    float hue_ = chroma_ > 0.0f ? sixths_ / (6.0f * chroma_) : 0.0f;
    return afVec3(AF_FRACT(hue_), value_ != 0.0f ? chroma_ / value_ : 0.0f, value_);
}

/// The hue runs from 0 to 1, and wraps around.
AF_FUNCTION AF_VEC3 afHsvToRgb(AF_VEC3 hsv_) {
    // A channel is full within a sixth of a turn of its own hue, and gone at two sixths.
    AF_VEC3 turns_ = hsv_.x - afVec3(0.0f, 1.0f / 3.0f, 2.0f / 3.0f);
    AF_VEC3 sixths_ = 6.0f * AF_ABS(turns_ - floor(turns_ + 0.5f));
    return hsv_.z * (1.0f - hsv_.y * clamp(sixths_ - 1.0f, 0.0f, 1.0f));
}

// The sRGB curve, for one channel. Its straight part goes on below 0.
AF_FUNCTION float afDecodeSrgb(float x_) {
    return x_ <= 0.04045f ? x_ / 12.92f : pow((x_ + 0.055f) / 1.055f, 2.4f);
}

AF_FUNCTION float afEncodeSrgb(float x_) {
    return x_ <= 0.0031308f ? x_ * 12.92f : 1.055f * pow(x_, 1.0f / 2.4f) - 0.055f;
}

/// Linear light from sRGB.
AF_FUNCTION AF_VEC3 afSrgbToLinear(AF_VEC3 rgb_) {
    return afVec3(afDecodeSrgb(rgb_.x), afDecodeSrgb(rgb_.y), afDecodeSrgb(rgb_.z));
}

/// sRGB from linear light.
AF_FUNCTION AF_VEC3 afLinearToSrgb(AF_VEC3 rgb_) {
    return afVec3(afEncodeSrgb(rgb_.x), afEncodeSrgb(rgb_.y), afEncodeSrgb(rgb_.z));
}

AF_FUNCTION float afCubeRoot(float x_) { return sign(x_) * pow(AF_ABS(x_), 1.0f / 3.0f); }

// OKLab is (lightness, green to red, blue to yellow), in which equal steps look equal. The matrices
// are those of Bjorn Ottosson's definition.
/// Bjorn Ottosson's OKLab, in which equal steps look equal.
AF_FUNCTION AF_VEC3 afLinearToOklab(AF_VEC3 rgb_) {
    AF_VEC3 cones_ = afVec3(
        afCubeRoot(dot(rgb_, afVec3(0.4122214708f, 0.5363325363f, 0.0514459929f))),
        afCubeRoot(dot(rgb_, afVec3(0.2119034982f, 0.6806995451f, 0.1073969566f))),
        afCubeRoot(dot(rgb_, afVec3(0.0883024619f, 0.2817188376f, 0.6299787005f))));
    return afVec3(dot(cones_, afVec3(0.2104542553f, 0.7936177850f, -0.0040720468f)),
                  dot(cones_, afVec3(1.9779984951f, -2.4285922050f, 0.4505937099f)),
                  dot(cones_, afVec3(0.0259040371f, 0.7827717662f, -0.8086757660f)));
}

/// Linear light from OKLab.
AF_FUNCTION AF_VEC3 afOklabToLinear(AF_VEC3 lab_) {
    AF_VEC3 roots_ = afVec3(dot(lab_, afVec3(1.0f, 0.3963377774f, 0.2158037573f)),
                            dot(lab_, afVec3(1.0f, -0.1055613458f, -0.0638541728f)),
                            dot(lab_, afVec3(1.0f, -0.0894841775f, -1.2914855480f)));
    AF_VEC3 cones_ = roots_ * roots_ * roots_;
    return afVec3(dot(cones_, afVec3(4.0767416621f, -3.3077115913f, 0.2309699292f)),
                  dot(cones_, afVec3(-1.2684380046f, 2.6097574011f, -0.3413193965f)),
                  dot(cones_, afVec3(-0.0041960863f, -0.7034186147f, 1.7076147010f)));
}

/// OKLCh is OKLab as (lightness, chroma, hue).
AF_FUNCTION AF_VEC3 afOklabToOklch(AF_VEC3 lab_) {
    float hue_ = afAngle(lab_.yz) / AF_TAU;
    return afVec3(lab_.x, length(lab_.yz), AF_FRACT(hue_));
}

/// OKLab from (lightness, chroma, hue).
AF_FUNCTION AF_VEC3 afOklchToOklab(AF_VEC3 lch_) {
    return afVec3(lch_.x, lch_.y * cos(AF_TAU * lch_.z), lch_.y * sin(AF_TAU * lch_.z));
}

/// Mixes two sRGB colours in OKLab, so that lightness changes evenly between them.
AF_FUNCTION AF_VEC3 afMixOklab(AF_VEC3 from_, AF_VEC3 to_, float amount_) {
    AF_VEC3 start_ = afLinearToOklab(afSrgbToLinear(from_));
    AF_VEC3 end_ = afLinearToOklab(afSrgbToLinear(to_));
    return afLinearToSrgb(afOklabToLinear(AF_MIX(start_, end_, amount_)));
}
