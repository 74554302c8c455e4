// Signed distance functions and their operators, for shaders and kernels: #include "afield/sdf".
// Each shape gives the exact distance from `p_` to its edge, which is negative inside. Shapes stand
// at the origin with y up. To move or turn one, do the opposite to the point.
#pragma once
#include "portable.glsl"

// ---- Shapes in the plane

/// Round the origin.
AF_FUNCTION float afCircle(AF_VEC2 p_, float radius_) { return length(p_) - radius_; }

/// `corner_` is half of the size.
AF_FUNCTION float afBox2(AF_VEC2 p_, AF_VEC2 corner_) {
    AF_VEC2 past_ = AF_ABS(p_) - corner_;
    float most_ = max(past_.x, past_.y);
    return most_ > 0.0f ? length(max(past_, 0.0f)) : most_;
}

/// A line, which has no inside until afRound makes it a capsule.
AF_FUNCTION float afSegment2(AF_VEC2 p_, AF_VEC2 from_, AF_VEC2 to_) {
    AF_VEC2 line_ = to_ - from_;
    float along_ = dot(p_ - from_, line_) / max(dot(line_, line_), 1e-30f);
    return length(p_ - from_ - afSaturate(along_) * line_);
}

// Positive where `p_` is to the left of the line.
AF_FUNCTION float afSide(AF_VEC2 p_, AF_VEC2 from_, AF_VEC2 to_) {
    return (to_.x - from_.x) * (p_.y - from_.y) - (to_.y - from_.y) * (p_.x - from_.x);
}

/// The corners may go either way round.
AF_FUNCTION float afTriangle(AF_VEC2 p_, AF_VEC2 a_, AF_VEC2 b_, AF_VEC2 c_) {
    float edge_ = min(afSegment2(p_, a_, b_), min(afSegment2(p_, b_, c_), afSegment2(p_, c_, a_)));
    AF_VEC3 sides_ = afVec3(afSide(p_, a_, b_), afSide(p_, b_, c_), afSide(p_, c_, a_));
    bool allLeft_ = min(sides_.x, min(sides_.y, sides_.z)) > 0.0f;
    bool allRight_ = max(sides_.x, max(sides_.y, sides_.z)) < 0.0f;
    return allLeft_ || allRight_ ? -edge_ : edge_;
}

/// Turns `p_` into the one of `count_` equal wedges that points up. A shape there appears in all.
AF_FUNCTION AF_VEC2 afRepeatAround(AF_VEC2 p_, float count_) {
    float wedge_ = AF_TAU / count_;
    float angle_ = wedge_ * floor(afAngle(p_.yx) / wedge_ + 0.5f);
    return cos(angle_) * p_ + sin(angle_) * afVec2(-p_.y, p_.x);
}

/// One tip points up. The tips are at `outer_` from the centre, and the notches at `inner_`.
AF_FUNCTION float afStar(AF_VEC2 p_, float tips_, float outer_, float inner_) {
    // By symmetry, only the edge to the right of the top tip matters.
    p_ = afRepeatAround(p_, tips_);
    p_.x = AF_ABS(p_.x);
    AF_VEC2 tip_ = afVec2(0.0f, outer_);
    AF_VEC2 notch_ = inner_ * afVec2(sin(AF_PI / tips_), cos(AF_PI / tips_));
    float edge_ = afSegment2(p_, notch_, tip_);
    return afSide(p_, notch_, tip_) > 0.0f ? -edge_ : edge_;
}

/// A regular polygon whose corners are at `radius_`. One of them points up.
AF_FUNCTION float afPolygon(AF_VEC2 p_, float sides_, float radius_) {
    return afStar(p_, sides_, radius_, radius_ * cos(AF_PI / sides_));
}

/// The part of a circle's line that spans `angle_`, with its middle at the top.
AF_FUNCTION float afArc(AF_VEC2 p_, float radius_, float angle_) {
    float fromTop_ = AF_ABS(afAngle(p_.yx));
    if (fromTop_ <= 0.5f * angle_) return AF_ABS(afCircle(p_, radius_));
    AF_VEC2 end_ = radius_ * afVec2(sin(0.5f * angle_), cos(0.5f * angle_));
    return length(afVec2(AF_ABS(p_.x), p_.y) - end_);
}

// ---- From the plane to space

/// The point at which to measure a plane shape, to spin it about the y axis at `radius_`.
AF_FUNCTION AF_VEC2 afRevolve(AF_VEC3 p_, float radius_) {
    return afVec2(length(p_.xz) - radius_, p_.y);
}

/// Draws a plane shape out along a third axis, on which the point is at `along_`, to `reach_` each
/// way.
AF_FUNCTION float afExtrude(float distance_, float along_, float reach_) {
    AF_VEC2 past_ = afVec2(distance_, AF_ABS(along_) - reach_);
    float most_ = max(past_.x, past_.y);
    return most_ > 0.0f ? length(max(past_, 0.0f)) : most_;
}

// ---- Shapes in space

/// Round the origin.
AF_FUNCTION float afSphere(AF_VEC3 p_, float radius_) { return length(p_) - radius_; }

/// `corner` is half of the size.
AF_FUNCTION float afBox3(AF_VEC3 p_, AF_VEC3 corner_) {
    return afExtrude(afBox2(p_.xy, corner_.xy), p_.z, corner_.z);
}

/// A line, which has no inside until afRound makes it a capsule.
AF_FUNCTION float afSegment3(AF_VEC3 p_, AF_VEC3 from_, AF_VEC3 to_) {
    AF_VEC3 line_ = to_ - from_;
    float along_ = dot(p_ - from_, line_) / max(dot(line_, line_), 1e-30f);
    return length(p_ - from_ - afSaturate(along_) * line_);
}

/// All that is below `height_` along `up_`, which may have any length.
AF_FUNCTION float afPlane(AF_VEC3 p_, AF_VEC3 up_, float height_) {
    return dot(p_, normalize(up_)) - height_;
}

/// About the y axis.
AF_FUNCTION float afTorus(AF_VEC3 p_, float radius_, float tube_) {
    return afCircle(afRevolve(p_, radius_), tube_);
}

/// From -reach_ to reach_ along y.
AF_FUNCTION float afCylinder(AF_VEC3 p_, float radius_, float reach_) {
    return afExtrude(afCircle(p_.xz, radius_), p_.y, reach_);
}

/// Its base is at y = 0, and its tip at `height_`.
AF_FUNCTION float afCone(AF_VEC3 p_, float radius_, float height_) {
    return afTriangle(afRevolve(p_, 0.0f), afVec2(-radius_, 0.0f), afVec2(radius_, 0.0f),
                      afVec2(0.0f, height_));
}

/// Its corners are on the axes, at `radius_`.
AF_FUNCTION float afOctahedron(AF_VEC3 p_, float radius_) {
    // By symmetry, only one face matters. The nearest point is straight below on it, or on its edge.
    p_ = AF_ABS(p_);
    float above_ = (p_.x + p_.y + p_.z - radius_) / 3.0f;
    if (min(p_.x, min(p_.y, p_.z)) >= above_) return above_ * sqrt(3.0f);
    AF_VEC3 a_ = afVec3(radius_, 0.0f, 0.0f);
    return min(afSegment3(p_, a_, a_.yxy),
               min(afSegment3(p_, a_.yxy, a_.yyx), afSegment3(p_, a_.yyx, a_)));
}

// ---- Operators on distances. Where two shapes meet, the result may be less than the true distance,
// and never more, so a ray can still march by it.

/// Either shape.
AF_FUNCTION float afUnion(float a_, float b_) { return min(a_, b_); }
/// Both shapes.
AF_FUNCTION float afIntersect(float a_, float b_) { return max(a_, b_); }
/// The first shape without the second.
AF_FUNCTION float afSubtract(float a_, float b_) { return max(a_, -b_); }

/// Where the distances are within `width_` of each other, a parabola takes the place of min's
/// corner.
AF_FUNCTION float afSmoothUnion(float a_, float b_, float width_) {
    float overlap_ = max(width_ - AF_ABS(a_ - b_), 0.0f);
    return min(a_, b_) - overlap_ * overlap_ / max(4.0f * width_, 1e-30f);
}

/// Blended where the distances are within `width` of each other.
AF_FUNCTION float afSmoothIntersect(float a_, float b_, float width_) {
    return -afSmoothUnion(-a_, -b_, width_);
}

/// Blended where the distances are within `width` of each other.
AF_FUNCTION float afSmoothSubtract(float a_, float b_, float width_) {
    return -afSmoothUnion(-a_, b_, width_);
}

/// Grows a shape by `radius_`, which rounds its corners.
AF_FUNCTION float afRound(float distance_, float radius_) { return distance_ - radius_; }

/// A shell that reaches `reach_` to each side of the edge.
AF_FUNCTION float afOnion(float distance_, float reach_) { return AF_ABS(distance_) - reach_; }

/// 1 inside and 0 outside, with a ramp of `width_` across the edge. One pixel's width antialiases
/// it.
AF_FUNCTION float afFill(float distance_, float width_) {
    return afSaturate(0.5f - distance_ / max(width_, 1e-30f));
}

// ---- Repetition: the point's offset from the nearest multiple of `spacing_`. An axis whose spacing
// is 0 does not repeat.

/// Where to measure a shape, to repeat it. A spacing of 0 leaves that axis alone.
AF_FUNCTION float afRepeat1(float p_, float spacing_) {
    return spacing_ == 0.0f ? p_ : p_ - spacing_ * floor(p_ / spacing_ + 0.5f);
}

/// Where to measure a shape, to repeat it. A spacing of 0 leaves that axis alone.
AF_FUNCTION AF_VEC2 afRepeat2(AF_VEC2 p_, AF_VEC2 spacing_) {
    return afVec2(afRepeat1(p_.x, spacing_.x), afRepeat1(p_.y, spacing_.y));
}

/// Where to measure a shape, to repeat it. A spacing of 0 leaves that axis alone.
AF_FUNCTION AF_VEC3 afRepeat3(AF_VEC3 p_, AF_VEC3 spacing_) {
    return afVec3(afRepeat1(p_.x, spacing_.x), afRepeat1(p_.y, spacing_.y),
                  afRepeat1(p_.z, spacing_.z));
}
