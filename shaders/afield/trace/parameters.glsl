// The tracer's sliders, and what the engine feeds it.
#pragma once

// The parameter `floor` hides the function of that name, which lives on as a macro.
float afFloor(float x_) { return floor(x_); }
vec2 afFloor(vec2 x_) { return floor(x_); }
vec3 afFloor(vec3 x_) { return floor(x_); }
vec4 afFloor(vec4 x_) { return floor(x_); }

/// "studio", "daylight", "plain", which is 1 in every direction, or a panorama, such as
/// "hall.hdr". That is any equirectangular picture, with its middle along -z. One of floats is
/// linear, and one of whole numbers is sRGB.
uniform sampler2D environment;   // = "studio"
/// Multiplies the environment.
uniform vec3 sky;                // = (1, 1, 1) color
/// The light that falls on a surface which faces the sun, so that matt white shows sun / pi. 0
/// turns it off.
uniform float sun;               // = 1.5 [0, 10]
/// The way to the sun.
uniform vec3 sunDirection;       // = (-0.6, 0.7, 0.4) [-1, 1]
/// Its radius, in radians.
uniform float sunSize;           // = 0.05 [0.005, 0.5] log
/// Its colour.
uniform vec3 sunColor;           // = (1, 0.92, 0.8) color
/// A matt floor, which fades into the environment far from the camera's target.
uniform bool floor;              // = true
/// Its y.
uniform float floorHeight;       // = -1 [-4, 2]
/// Its colour.
uniform vec3 floorColor;         // = (0.12, 0.12, 0.135) color
/// After the first surface, at most 64. Four crossings of glass count as one.
uniform int bounces;             // = 4 [0, 16]
/// A ray has hit when it is within 10 to the minus this of the way that it has come. It does not
/// depend on the picture's size.
uniform float detail;            // = 3.5 [2, 5.5]
/// The density of a haze between the camera and what it sees.
uniform float fog;               // = 0 [0, 0.5]
/// The lens's radius.
uniform float aperture;          // = 0 [0, 0.3]
/// The distance that is sharp. 0 is that of the camera's target.
uniform float focus;             // = 0 [0, 10]
/// Multiplies the mean of the samples.
uniform float exposure;          // = 1 [0.06, 16] log
/// The curve for that mean: AgX, Khronos's neutral one, or none, which leaves the linear numbers
/// as they are, for an EXR.
uniform int tone;                // = agx {agx, neutral, none}

#define floor(x_) afFloor(x_)

uniform int _afSample;           // = _sample
uniform bool _afDraft;           // = _draft
uniform bool _afPick;            // = _pick
uniform vec2 _afSize;            // = _size
uniform vec3 _afEye;             // = _eye
uniform vec3 _afTarget;          // = _target
uniform vec3 _afUp;              // = _up
uniform float _afFov;            // = _fov

// The scene's scale: how far the camera is from what it looks at.
float afReach() { return max(distance(_afEye, _afTarget), 1e-6); }
