// Easing curves, for shaders and kernels: #include "afield/easing". Each goes from 0 to 1 as `t_`
// does, and holds its ends outside that. In starts gently, Out ends gently, and InOut does both.
// Each In has those two beside it, as afEaseOutSine and afEaseInOutSine.
#pragma once
#include "portable.glsl"

/// A quarter of a wave.
AF_FUNCTION float afEaseInSine(float t_) {
    return 1.0f - cos(0.5f * AF_PI * afSaturate(t_));
}

/// The square.
AF_FUNCTION float afEaseInQuad(float t_) {
    t_ = afSaturate(t_);
    return t_ * t_;
}

/// The cube.
AF_FUNCTION float afEaseInCubic(float t_) {
    return afEaseInQuad(t_) * afSaturate(t_);
}

/// The fourth power.
AF_FUNCTION float afEaseInQuart(float t_) {
    return afEaseInQuad(afEaseInQuad(t_));
}

/// The fifth power.
AF_FUNCTION float afEaseInQuint(float t_) {
    return afEaseInQuart(t_) * afSaturate(t_);
}

/// A quarter of a circle.
AF_FUNCTION float afEaseInCirc(float t_) {
    return 1.0f - sqrt(1.0f - afEaseInQuad(t_));
}

/// Ten doublings, lowered so that it starts at 0.
AF_FUNCTION float afEaseInExpo(float t_) {
    return (exp2(10.0f * afSaturate(t_)) - 1.0f) / 1023.0f;
}

/// It first draws back by a tenth.
AF_FUNCTION float afEaseInBack(float t_) {
    return 2.70154f * afEaseInCubic(t_) - 1.70154f * afEaseInQuad(t_);
}

/// A spring whose period is 0.3.
AF_FUNCTION float afEaseInElastic(float t_) {
    return afEaseInExpo(t_) * cos(AF_TAU / 0.3f * (1.0f - afSaturate(t_)));
}

/// Backwards in time, a ball that is dropped and bounces three times, each at half the speed.
AF_FUNCTION float afEaseInBounce(float t_) {
    float time_ = 2.75f * (1.0f - afSaturate(t_));  // the drop takes 1
    // Each arc is a parabola, given by the time of its top and by how long it falls from there.
    float top_ = time_ < 1.0f ? 0.0f : time_ < 2.0f ? 1.5f : time_ < 2.5f ? 2.25f : 2.625f;
    float fall_ = time_ < 1.0f ? 1.0f : time_ < 2.0f ? 0.5f : time_ < 2.5f ? 0.25f : 0.125f;
    return fall_ * fall_ - (time_ - top_) * (time_ - top_);
}

// Out is In, turned half a turn about the middle.
#define AF_EASE_OUT(curve, t) (1.0f - curve(1.0f - (t)))

AF_FUNCTION float afEaseOutSine(float t_) { return AF_EASE_OUT(afEaseInSine, t_); }
AF_FUNCTION float afEaseOutQuad(float t_) { return AF_EASE_OUT(afEaseInQuad, t_); }
AF_FUNCTION float afEaseOutCubic(float t_) { return AF_EASE_OUT(afEaseInCubic, t_); }
AF_FUNCTION float afEaseOutQuart(float t_) { return AF_EASE_OUT(afEaseInQuart, t_); }
AF_FUNCTION float afEaseOutQuint(float t_) { return AF_EASE_OUT(afEaseInQuint, t_); }
AF_FUNCTION float afEaseOutCirc(float t_) { return AF_EASE_OUT(afEaseInCirc, t_); }
AF_FUNCTION float afEaseOutExpo(float t_) { return AF_EASE_OUT(afEaseInExpo, t_); }
AF_FUNCTION float afEaseOutBack(float t_) { return AF_EASE_OUT(afEaseInBack, t_); }
AF_FUNCTION float afEaseOutElastic(float t_) { return AF_EASE_OUT(afEaseInElastic, t_); }
AF_FUNCTION float afEaseOutBounce(float t_) { return AF_EASE_OUT(afEaseInBounce, t_); }

// InOut is In and then Out, each at half the size. Each holds its end during the other's half.
#define AF_IN_OUT(curve, t) (0.5f * (curve(2.0f * (t)) + 1.0f - curve(2.0f - 2.0f * (t))))

AF_FUNCTION float afEaseInOutSine(float t_) { return AF_IN_OUT(afEaseInSine, t_); }
AF_FUNCTION float afEaseInOutQuad(float t_) { return AF_IN_OUT(afEaseInQuad, t_); }
AF_FUNCTION float afEaseInOutCubic(float t_) { return AF_IN_OUT(afEaseInCubic, t_); }
AF_FUNCTION float afEaseInOutQuart(float t_) { return AF_IN_OUT(afEaseInQuart, t_); }
AF_FUNCTION float afEaseInOutQuint(float t_) { return AF_IN_OUT(afEaseInQuint, t_); }
AF_FUNCTION float afEaseInOutCirc(float t_) { return AF_IN_OUT(afEaseInCirc, t_); }
AF_FUNCTION float afEaseInOutExpo(float t_) { return AF_IN_OUT(afEaseInExpo, t_); }
AF_FUNCTION float afEaseInOutBack(float t_) { return AF_IN_OUT(afEaseInBack, t_); }
AF_FUNCTION float afEaseInOutElastic(float t_) { return AF_IN_OUT(afEaseInElastic, t_); }
AF_FUNCTION float afEaseInOutBounce(float t_) { return AF_IN_OUT(afEaseInBounce, t_); }
