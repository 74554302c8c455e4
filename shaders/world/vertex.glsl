// A material's vertex stage: the user's move(), then the instance's place, then the mesh's.
layout(location = 0) in vec3 _afPositionIn;
layout(location = 2) in vec3 _afNormalIn;
layout(location = 3) in vec4 _afColorIn;
layout(location = 4) in vec4 _afOffsetIn;
layout(location = 5) in vec4 _afRotationIn;
layout(location = 6) in vec3 _afStretchIn;
layout(location = 7) in vec4 _afDataIn;
layout(location = 8) in vec2 _afUvIn;
layout(location = 9) in vec2 _afSecondUvIn;
layout(location = 14) in vec4 _afTangentIn;

#ifdef AF_PLACES
// Only the vertices' places are wanted. With no gl_Position, llvmpipe stops once it has them.
layout(xfb_buffer = 0, xfb_offset = 0) out vec3 _afPlaced;
#undef AF_PLACE
#define AF_PLACE
#endif

vec3 afTurned(vec4 q_, vec3 v_) { return v_ + 2.0 * cross(q_.xyz, cross(q_.xyz, v_) + q_.w * v_); }

#ifdef AF_MOVE
// The normal follows by finite differences, unless move() has set it.
vec3 afMoved(vec3 p_, inout vec3 n_) {
    vec3 moved_ = move(p_), set_ = normal;
    uv = _afUvIn;
    if (set_ != n_ || n_ == vec3(0.0)) {
        n_ = set_;
        return moved_;
    }
    vec3 across_ = normalize(cross(n_, abs(n_.x) < abs(n_.y) ? vec3(1, 0, 0) : vec3(0, 1, 0)));
    vec3 along_ = normalize(cross(n_, across_));
    float step_ = 1e-3 * max(length(p_), 1.0);
    n_ = cross(move(p_ + step_ * across_) - moved_, move(p_ + step_ * along_) - moved_) / (step_ * step_);
    return moved_;
}
#endif

void main() {
    vec3 p_ = _afOwn = _afPositionIn, n_ = normal = _afNormalIn, t_ = _afTangentIn.xyz;
    uv = _afUvIn;
    data = _afData = _afDataIn;
    instance = _afInstance = gl_InstanceID;
#ifdef AF_MOVE
    p_ = afMoved(p_, n_);
#endif
#ifdef AF_STRETCHES
    p_ *= _afStretchIn;
    t_ *= _afStretchIn;
    n_ *= _afStretchIn.yzx * _afStretchIn.zxy;
#endif
#ifdef AF_ROTATIONS
    vec4 turn_ = _afRotationIn * inversesqrt(max(dot(_afRotationIn, _afRotationIn), 1e-30));
    p_ = afTurned(turn_, p_);
    n_ = afTurned(turn_, n_);
    t_ = afTurned(turn_, t_);
#endif
#ifdef AF_OFFSETS
    p_ = p_ * _afOffsetIn.w + _afOffsetIn.xyz;
#endif

    mat3 m_ = mat3(_modelMatrix);
    m_ /= max(length(m_[0]) + length(m_[1]) + length(m_[2]), 1e-30);
    mat3 cofactors_ = mat3(cross(m_[1], m_[2]), cross(m_[2], m_[0]), cross(m_[0], m_[1]));
    float side_ = dot(m_[0], cofactors_[0]) < 0.0 ? -1.0 : 1.0;
    n_ = side_ * (cofactors_ * n_);
    t_ = m_ * t_;
    _afFacing = n_ * inversesqrt(max(dot(n_, n_), 1e-36));
    _afTangent = vec4(t_ * inversesqrt(max(dot(t_, t_), 1e-36)), side_ * _afTangentIn.w);
    _afTint = _afColorIn;
    _afUvs = vec4(_afUvIn, _afSecondUvIn);
    _afWorld = (_modelMatrix * vec4(p_, 1.0)).xyz;
#ifdef AF_PLACES
    _afPlaced = _afWorld;
#else
    gl_Position = _projMatrix * (_viewMatrix * vec4(_afWorld, 1.0));
#endif
}
