// Value, gradient, curl, fractal and cellular noise, for shaders and kernels:
// #include "afield/noise". One unit holds one cell, or about one wave. The digit in a name is the
// dimension of the input. Floats get coarse as they grow, so keep coordinates, and the finest
// octave's, below about 10,000.
#pragma once
#include "hash.glsl"

// A cell's key is its coordinates times these, summed. So a neighbour's key costs one addition.
#define AF_KEY_X 0x6a09e667u
#define AF_KEY_Y 0x510e527fu
#define AF_KEY_Z 0x9b05688du

// `cell_` has whole coordinates.
AF_FUNCTION uint afCellKey2(AF_VEC2 cell_) {
    return AF_CAST(uint, AF_CAST(int, cell_.x)) * AF_KEY_X
         + AF_CAST(uint, AF_CAST(int, cell_.y)) * AF_KEY_Y;
}

AF_FUNCTION uint afCellKey3(AF_VEC3 cell_) {
    return afCellKey2(cell_.xy) + AF_CAST(uint, AF_CAST(int, cell_.z)) * AF_KEY_Z;
}

// A hash cut into a point inside the unit square or cube. It is never the very centre.
AF_FUNCTION AF_VEC2 afHashPoint2(uint hash_) {
    AF_VEC2 parts_ = afVec2(AF_CAST(float, AF_CAST(int, hash_ >> 16)),
                            AF_CAST(float, AF_CAST(int, hash_ & 65535u)));
    return (parts_ + 0.5f) * (1.0f / 65536.0f);
}

AF_FUNCTION AF_VEC3 afHashPoint3(uint hash_) {
    AF_VEC3 parts_ = afVec3(AF_CAST(float, AF_CAST(int, hash_ >> 22)),
                            AF_CAST(float, AF_CAST(int, (hash_ >> 12) & 1023u)),
                            AF_CAST(float, AF_CAST(int, (hash_ >> 2) & 1023u)));
    return (parts_ + 0.5f) * (1.0f / 1024.0f);
}

// ---- Value noise: a random number at each whole coordinate, and a smooth blend between them.

// Rises from 0 to 1, with no slope and no curvature at either end.
#define AF_FADE(t) ((t) * (t) * (t) * ((t) * ((t) * 6.0f - 15.0f) + 10.0f))

// Blends the values at the four corners of a square, by weights that are already faded.
AF_FUNCTION float afValueSquare(uint key_, AF_VEC2 weight_) {
    float lowLeft_ = afUnitFloat(afHashUint(key_));
    float lowRight_ = afUnitFloat(afHashUint(key_ + AF_KEY_X));
    float highLeft_ = afUnitFloat(afHashUint(key_ + AF_KEY_Y));
    float highRight_ = afUnitFloat(afHashUint(key_ + AF_KEY_X + AF_KEY_Y));
    float low_ = AF_MIX(lowLeft_, lowRight_, weight_.x);
    float high_ = AF_MIX(highLeft_, highRight_, weight_.x);
    return AF_MIX(low_, high_, weight_.y);
}

/// Value noise, in [0, 1]. Its square grid shows.
AF_FUNCTION float afValueNoise2(AF_VEC2 p_) {
    AF_VEC2 within_ = AF_FRACT(p_);
    return afSaturate(afValueSquare(afCellKey2(floor(p_)), AF_FADE(within_)));
}

/// Value noise, in [0, 1]. Its square grid shows.
AF_FUNCTION float afValueNoise3(AF_VEC3 p_) {
    AF_VEC3 within_ = AF_FRACT(p_);
    AF_VEC3 weight_ = AF_FADE(within_);
    uint key_ = afCellKey3(floor(p_));
    float front_ = afValueSquare(key_, weight_.xy);
    float back_ = afValueSquare(key_ + AF_KEY_Z, weight_.xy);
    return afSaturate(AF_MIX(front_, back_, weight_.z));
}

// ---- Gradient noise. Space is cut into triangles or tetrahedra: the simplex lattice. Each corner
// adds a ramp in a random direction, which fades to nothing before it leaves the corner's simplices.

// One corner's ramp at `offset_` from it, as (slope, value).
AF_FUNCTION AF_VEC3 afCorner2(uint key_, AF_VEC2 offset_) {
    AF_VEC2 uphill_ = afHashPoint2(afHashUint(key_)) - 0.5f;
    uphill_ *= AF_RSQRT(dot(uphill_, uphill_));
    float height_ = dot(uphill_, offset_);
    float fade_ = max(0.5f - dot(offset_, offset_), 0.0f);
    AF_VEC2 slope_ = fade_ * uphill_ - 6.0f * height_ * offset_;
    return fade_ * fade_ * afVec3(slope_.x, slope_.y, fade_ * height_);
}

AF_FUNCTION AF_VEC4 afCorner3(uint key_, AF_VEC3 offset_) {
    AF_VEC3 uphill_ = afHashPoint3(afHashUint(key_)) - 0.5f;
    uphill_ *= AF_RSQRT(dot(uphill_, uphill_));
    float height_ = dot(uphill_, offset_);
    float fade_ = max(0.5f - dot(offset_, offset_), 0.0f);
    AF_VEC3 slope_ = fade_ * uphill_ - 6.0f * height_ * offset_;
    return fade_ * fade_ * afVec4(slope_.x, slope_.y, slope_.z, fade_ * height_);
}

/// afNoise2 in z, and its gradient in xy.
AF_FUNCTION AF_VEC3 afNoiseSlope2(AF_VEC2 p_) {
    // The noise is 0 at every corner, so the lattice is moved off the origin.
    p_ += afVec2(0.31f, 0.17f);

    // Stretched along the diagonal, each pair of triangles becomes a unit square.
    const float stretch_ = 0.366025404f;  // (sqrt(3) - 1) / 2
    const float squash_ = 0.211324865f;   // its inverse, (3 - sqrt(3)) / 6
    AF_VEC2 cell_ = floor(p_ + (p_.x + p_.y) * stretch_);
    AF_VEC2 offset_ = p_ - cell_ + (cell_.x + cell_.y) * squash_;
    uint key_ = afCellKey2(cell_);

    // The middle corner is one step along the axis on which the point is further.
    bool alongX_ = offset_.x > offset_.y;
    AF_VEC2 middle_ = afVec2(alongX_ ? 1.0f : 0.0f, alongX_ ? 0.0f : 1.0f);
    AF_VEC3 sum_ = afCorner2(key_, offset_)
                 + afCorner2(key_ + (alongX_ ? AF_KEY_X : AF_KEY_Y), offset_ - middle_ + squash_)
                 + afCorner2(key_ + AF_KEY_X + AF_KEY_Y, offset_ - (1.0f - 2.0f * squash_));
    return sum_ * 32.9f;  // the most that the ramps can add up to becomes 1
}

/// afNoise3 in w, and its gradient in xyz.
AF_FUNCTION AF_VEC4 afNoiseSlope3(AF_VEC3 p_) {
    // The lattice is turned and moved, so that no plane of the axes runs along a layer of corners.
    // Such a plane would show their pattern, and would pulse as it moved through the layers.
    AF_VEC3 axisX_ = afVec3(-0.8915818f, 0.3483708f, -0.2893435f);
    AF_VEC3 axisY_ = afVec3(-0.3959320f, -0.2895142f, 0.8714467f);
    AF_VEC3 axisZ_ = afVec3(0.2198176f, 0.8915264f, 0.3960567f);
    p_ = afVec3(dot(p_, axisX_) + 0.31f, dot(p_, axisY_) + 0.17f, dot(p_, axisZ_) + 0.07f);

    // Stretched along the diagonal, each six tetrahedra become a unit cube.
    AF_VEC3 cell_ = floor(p_ + (p_.x + p_.y + p_.z) * (1.0f / 3.0f));
    AF_VEC3 offset_ = p_ - cell_ + (cell_.x + cell_.y + cell_.z) * (1.0f / 6.0f);
    uint key_ = afCellKey3(cell_);

    // The corners lie on a path across the cube, along the axes from the furthest to the nearest.
    bool xFirst_ = offset_.x >= offset_.y && offset_.x >= offset_.z;
    bool yFirst_ = !xFirst_ && offset_.y >= offset_.z;
    bool xLast_ = offset_.x < offset_.y && offset_.x < offset_.z;
    bool yLast_ = !xLast_ && offset_.y < offset_.z;
    AF_VEC3 first_ = afVec3(xFirst_ ? 1.0f : 0.0f, yFirst_ ? 1.0f : 0.0f,
                            xFirst_ || yFirst_ ? 0.0f : 1.0f);
    AF_VEC3 last_ = afVec3(xLast_ ? 1.0f : 0.0f, yLast_ ? 1.0f : 0.0f,
                           xLast_ || yLast_ ? 0.0f : 1.0f);
    uint firstKey_ = xFirst_ ? AF_KEY_X : yFirst_ ? AF_KEY_Y : AF_KEY_Z;
    uint lastKey_ = xLast_ ? AF_KEY_X : yLast_ ? AF_KEY_Y : AF_KEY_Z;
    uint farKey_ = key_ + AF_KEY_X + AF_KEY_Y + AF_KEY_Z;

    AF_VEC4 sum_ = afCorner3(key_, offset_)
                 + afCorner3(key_ + firstKey_, offset_ - first_ + 1.0f / 6.0f)
                 + afCorner3(farKey_ - lastKey_, offset_ + last_ - 2.0f / 3.0f)
                 + afCorner3(farKey_, offset_ - 0.5f);
    AF_VEC3 slope_ = sum_.x * axisX_ + sum_.y * axisY_ + sum_.z * axisZ_;
    return afVec4(slope_.x, slope_.y, slope_.z, sum_.w) * 37.8f;
}

/// Gradient noise on a simplex lattice, in [-1, 1].
AF_FUNCTION float afNoise2(AF_VEC2 p_) { return afNoiseSlope2(p_).z; }
/// Gradient noise on a simplex lattice, in [-1, 1].
AF_FUNCTION float afNoise3(AF_VEC3 p_) { return afNoiseSlope3(p_).w; }

// ---- Curl noise: a flow with no sources and no sinks, so that what it carries never bunches up.

/// A flow with no divergence. Its mean speed is about 3.
AF_FUNCTION AF_VEC2 afCurl2(AF_VEC2 p_) {
    AF_VEC3 slope_ = afNoiseSlope2(p_);
    return afVec2(slope_.y, -slope_.x);
}

// The curl of a field whose three parts are afNoise3 at three distant places.
/// A flow with no divergence. Its mean speed is about 3.
AF_FUNCTION AF_VEC3 afCurl3(AF_VEC3 p_) {
    AF_VEC4 ofX_ = afNoiseSlope3(p_);
    AF_VEC4 ofY_ = afNoiseSlope3(p_ + afVec3(19.0f, -7.0f, 11.0f));
    AF_VEC4 ofZ_ = afNoiseSlope3(p_ + afVec3(-13.0f, 17.0f, 5.0f));
    return afVec3(ofZ_.y - ofY_.z, ofX_.z - ofZ_.x, ofY_.x - ofX_.y);
}

// ---- Fractal noise: octaves of gradient noise, each twice as fine and half as strong as the last.

/// 1 to 16 octaves of gradient noise, in [-1, 1]. A fraction fades the last one in.
AF_FUNCTION float afFbm2(AF_VEC2 p_, float octaves_) {
    float sum_ = 0.0f, total_ = 0.0f, strength_ = 1.0f;
    for (float left_ = clamp(octaves_, 1.0f, 16.0f); left_ > 0.0f; left_ -= 1.0f) {
        float weight_ = strength_ * min(left_, 1.0f);
        sum_ += weight_ * afNoise2(p_);
        total_ += weight_;
        strength_ *= 0.5f;
        p_ = 2.0f * p_ + 5.0f;  // moved, or the octaves would all be alike near the origin
    }
    return sum_ / total_;
}

/// 1 to 16 octaves of gradient noise, in [-1, 1]. A fraction fades the last one in.
AF_FUNCTION float afFbm3(AF_VEC3 p_, float octaves_) {
    float sum_ = 0.0f, total_ = 0.0f, strength_ = 1.0f;
    for (float left_ = clamp(octaves_, 1.0f, 16.0f); left_ > 0.0f; left_ -= 1.0f) {
        float weight_ = strength_ * min(left_, 1.0f);
        sum_ += weight_ * afNoise3(p_);
        total_ += weight_;
        strength_ *= 0.5f;
        p_ = 2.0f * p_ + 5.0f;
    }
    return sum_ / total_;
}

// ---- Cellular noise: each unit square or cube holds one random point.

// Adds a point to `found_`, which is (nearest, second nearest, the nearest's id).
AF_FUNCTION AF_VEC3 afKeepNearest(AF_VEC3 found_, float distance_, float id_) {
    return afVec3(min(found_.x, distance_), min(found_.y, max(found_.x, distance_)),
                  distance_ < found_.x ? id_ : found_.z);
}

// The id of the cell with this hash. The product keeps it from following the place of the point.
AF_FUNCTION float afCellId(uint hash_) { return afUnitFloat(hash_ * AF_KEY_X); }

// Searches the cells up to `reach_` from that of `p_`. The distances are squared.
AF_FUNCTION AF_VEC3 afSearchCells2(AF_VEC2 p_, int reach_) {
    AF_VEC3 found_ = afVec3(9.0f, 9.0f, 0.0f);
    uint home_ = afCellKey2(floor(p_));
    for (int y_ = -reach_; y_ <= reach_; ++y_) {
        for (int x_ = -reach_; x_ <= reach_; ++x_) {
            AF_VEC2 step_ = afVec2(AF_CAST(float, x_), AF_CAST(float, y_));
            uint hash_ = afHashUint(home_ + afCellKey2(step_));
            AF_VEC2 offset_ = step_ + afHashPoint2(hash_) - AF_FRACT(p_);
            found_ = afKeepNearest(found_, dot(offset_, offset_), afCellId(hash_));
        }
    }
    return found_;
}

AF_FUNCTION AF_VEC3 afSearchCells3(AF_VEC3 p_, int reach_) {
    AF_VEC3 found_ = afVec3(9.0f, 9.0f, 0.0f);
    uint home_ = afCellKey3(floor(p_));
    for (int z_ = -reach_; z_ <= reach_; ++z_) {
        for (int y_ = -reach_; y_ <= reach_; ++y_) {
            for (int x_ = -reach_; x_ <= reach_; ++x_) {
                AF_VEC3 step_ = afVec3(AF_CAST(float, x_), AF_CAST(float, y_), AF_CAST(float, z_));
                uint hash_ = afHashUint(home_ + afCellKey3(step_));
                AF_VEC3 offset_ = step_ + afHashPoint3(hash_) - AF_FRACT(p_);
                found_ = afKeepNearest(found_, dot(offset_, offset_), afCellId(hash_));
            }
        }
    }
    return found_;
}

// (distance to the nearest point, distance to the second nearest, the nearest's id in [0, 1)).
// The cells next door nearly always hold both. Where a point beyond them could be nearer, the search
// goes one cell further, which is always enough. That reach is not a constant, so that the compiler
// keeps the rare search as a small loop.
/// The distances to the nearest and the second-nearest of one random point in each cell, and the
/// nearest's id in [0, 1).
AF_FUNCTION AF_VEC3 afCellular2(AF_VEC2 p_) {
    AF_VEC3 found_ = afSearchCells2(p_, 1);
    AF_VEC2 beyond_ = 1.5f - AF_ABS(AF_FRACT(p_) - 0.5f);
    float second_ = sqrt(found_.y);
    if (second_ > min(beyond_.x, beyond_.y)) {
        found_ = afSearchCells2(p_, AF_CAST(int, ceil(second_)));
    }
    return afVec3(sqrt(found_.x), sqrt(found_.y), found_.z);
}

/// The distances to the nearest and the second-nearest of one random point in each cell, and the
/// nearest's id in [0, 1).
AF_FUNCTION AF_VEC3 afCellular3(AF_VEC3 p_) {
    AF_VEC3 found_ = afSearchCells3(p_, 1);
    AF_VEC3 beyond_ = 1.5f - AF_ABS(AF_FRACT(p_) - 0.5f);
    float second_ = sqrt(found_.y);
    if (second_ > min(beyond_.x, min(beyond_.y, beyond_.z))) {
        found_ = afSearchCells3(p_, AF_CAST(int, ceil(second_)));
    }
    return afVec3(sqrt(found_.x), sqrt(found_.y), found_.z);
}
