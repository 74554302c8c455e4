// Rotations, for shaders and kernels: #include "afield/rotation". Angles are in radians, and turn
// anticlockwise as seen from the tip of the axis. A quaternion is (x, y, z, w), with w its real part.
#pragma once
#include "portable.glsl"

/// `p`, turned about the origin.
AF_FUNCTION AF_VEC2 afRotate2(AF_VEC2 p_, float angle_) {
    return cos(angle_) * p_ + sin(angle_) * afVec2(-p_.y, p_.x);
}

/// `p`, turned about that axis.
AF_FUNCTION AF_VEC3 afRotateX(AF_VEC3 p_, float angle_) {
    AF_VEC2 turned_ = afRotate2(p_.yz, angle_);
    return afVec3(p_.x, turned_.x, turned_.y);
}

/// `p`, turned about that axis.
AF_FUNCTION AF_VEC3 afRotateY(AF_VEC3 p_, float angle_) {
    AF_VEC2 turned_ = afRotate2(p_.zx, angle_);
    return afVec3(turned_.y, p_.y, turned_.x);
}

/// `p`, turned about that axis.
AF_FUNCTION AF_VEC3 afRotateZ(AF_VEC3 p_, float angle_) {
    AF_VEC2 turned_ = afRotate2(p_.xy, angle_);
    return afVec3(turned_.x, turned_.y, p_.z);
}

/// The rotation about an axis of any length. An axis of length 0 gives no rotation.
AF_FUNCTION AF_VEC4 afQuat(AF_VEC3 axis_, float angle_) {
    float length_ = length(axis_);
    if (length_ == 0.0f) return afVec4(0.0f, 0.0f, 0.0f, 1.0f);
    axis_ *= sin(0.5f * angle_) / length_;
    return afVec4(axis_.x, axis_.y, axis_.z, cos(0.5f * angle_));
}

/// The rotation by `first_` and then by `second_`.
AF_FUNCTION AF_VEC4 afQuatMultiply(AF_VEC4 second_, AF_VEC4 first_) {
    AF_VEC3 axis_ = second_.w * first_.xyz + first_.w * second_.xyz
                  + cross(second_.xyz, first_.xyz);
    return afVec4(axis_.x, axis_.y, axis_.z, second_.w * first_.w - dot(second_.xyz, first_.xyz));
}

/// The opposite rotation. This and the rest take quaternions of length 1.
AF_FUNCTION AF_VEC4 afQuatInverse(AF_VEC4 q_) { return afVec4(-q_.x, -q_.y, -q_.z, q_.w); }

/// Turns from one rotation to another at a steady speed, the shorter way round.
AF_FUNCTION AF_VEC4 afQuatSlerp(AF_VEC4 from_, AF_VEC4 to_, float amount_) {
    AF_VEC4 between_ = afQuatMultiply(to_, afQuatInverse(from_));
    if (between_.w < 0.0f) between_ = -between_;
    float angle_ = 2.0f * AF_ATAN2(length(between_.xyz), between_.w);
    return afQuatMultiply(afQuat(between_.xyz, amount_ * angle_), from_);
}

/// `p`, turned by a quaternion.
AF_FUNCTION AF_VEC3 afQuatRotate(AF_VEC3 p_, AF_VEC4 q_) {
    AF_VEC3 across_ = 2.0f * cross(q_.xyz, p_);
    return p_ + q_.w * across_ + cross(q_.xyz, across_);
}

/// `p`, turned about an axis of any length. One of length 0 turns nothing.
AF_FUNCTION AF_VEC3 afRotate3(AF_VEC3 p_, AF_VEC3 axis_, float angle_) {
    return afQuatRotate(p_, afQuat(axis_, angle_));
}
