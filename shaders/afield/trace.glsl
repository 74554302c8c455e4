// A path tracer for distance fields: #include "afield/trace", and write
//
//     float field(vec3 p)                        the distance from p to the nearest surface
//     void surface(vec3 p, inout Material m)     what it is made of there, if you wish
//
// This file is the shader's main(). docs/pictures/tracing.md describes it.
#pragma once
#if __VERSION__ < 330
#error the tracer needs GLSL 330 or later. Raise the version, or rename any variable called sample, buffer, filter or another keyword of modern GLSL
#endif
#include "trace/parameters.glsl"
#include "trace/path.glsl"

// The camera's ray through a place on the picture, from a place on its lens.
void afCameraRay(vec2 pixel_, vec2 lens_, out vec3 from_, out vec3 d_, out vec3 ahead_) {
    ahead_ = _afTarget == _afEye ? vec3(0.0, 0.0, -1.0) : normalize(_afTarget - _afEye);
    vec3 right_ = cross(ahead_, _afUp);
    right_ = dot(right_, right_) > 1e-12 ? normalize(right_) : afFrame(ahead_)[0];
    vec3 up_ = cross(right_, ahead_);
    vec2 at_ = (2.0 * pixel_ - _afSize) / _afSize.y * tan(radians(0.5 * _afFov));
    vec3 shift_ = aperture * (lens_.x * right_ + lens_.y * up_);
    from_ = _afEye + shift_;
    d_ = normalize((focus > 0.0 ? focus : afReach()) * (ahead_ + at_.x * right_ + at_.y * up_) -
                   shift_);
}

void main() {
    afBeginSample(uvec2(gl_FragCoord.xy));
    vec2 within_ = afNext(), lens_ = afOnDisc(afNext());
    vec3 from_, d_, ahead_;
    afCameraRay(gl_FragCoord.xy + (_afDraft ? vec2(0.0) : within_ - 0.5),
                _afDraft ? vec2(0.0) : lens_, from_, d_, ahead_);

    AfSeen seen_ = afFollow(from_, d_);
    vec3 light_ = seen_.light;
    // The floor fades into the environment, so that it has no edge at the horizon.
    if (seen_.what == AF_FLOOR) {
        float nearness_ = afReach() / max(length((from_ + seen_.t * d_ - _afTarget).xz), 1e-9);
        light_ = mix(afSky(d_), light_, smoothstep(0.1, 1.33, nearness_));
    }
    light_ = mix(afFogLight(d_), light_, exp(-max(fog, 0.0) * min(seen_.t, 4.0 * afReach())));

    if (afIsNan(light_.r + light_.g + light_.b)) afMark = AF_GAVE_NAN;
    if (afLoopsRanOut()) afMark = AF_GAVE_UP;
    _output = vec4(afMark == AF_GAVE_NAN ? vec3(0.0) : light_, afMark);
    if (_afPick) _output.r = seen_.what == AF_SKY ? 0.0 : seen_.t * dot(d_, ahead_);
}
