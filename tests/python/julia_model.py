"""The Julia picture of the manual in float64, on whole quaternions, to hold the kernels to."""

import numpy as np

ITERATIONS = 10
BACKGROUND = (38, 38, 38, 0)
EYE = np.array([0.0, 0.0, 4.0])
LIGHT = np.array([1.5, 0.5, 4.0])


def julia(width, height, mu, diffuse, epsilon):
    """The picture as uint8 (height, width, 4), with row 0 at the bottom. Needs epsilon > 0."""
    mu = np.asarray(mu, float)
    j, i = np.divmod(np.arange(width * height), width)
    target = np.stack([i - width / 2, j - height / 2, 0 * i], axis=-1) * 4 / max(width, height)
    d = _unit(target - EYE)

    p, hit = _march(d, mu, epsilon)

    pixels = np.full((width * height, 4), BACKGROUND, np.uint8)
    colour = _shade(p[hit], d[hit], _normal(p[hit], mu), np.asarray(diffuse, float)[:3])
    pixels[hit, :3] = np.clip(np.rint(255 * colour), 0, 255)
    pixels[hit, 3] = 255
    return pixels.reshape(height, width, 4)


def assert_same_julia(got, want):
    """At most 0.05% of the pixels differ in being hit, and colours by 0.25 of 255 on average."""
    assert got.shape == want.shape, f"the shape is {got.shape}, not {want.shape}"
    hits = np.mean(got[..., 3] != want[..., 3])
    colour = np.mean(np.abs(got[..., :3].astype(int) - want[..., :3]))
    assert hits <= 0.0005, f"{hits:.3%} of the pixels differ in being hit; the limit is 0.05%"
    assert colour <= 0.25, f"colours differ by {colour:.3f} on average; the limit is 0.25"


def _dot(a, b):
    return np.einsum("...i,...i", a, b)


def _unit(v):
    return v / np.sqrt(_dot(v, v))[..., None]


def _quaternion(p):
    return np.concatenate([p, np.zeros_like(p[..., :1])], axis=-1)


def _multiply(p, q):
    a, b, c, d = np.moveaxis(p, -1, 0)
    e, f, g, h = np.moveaxis(q, -1, 0)
    parts = [
        a * e - b * f - c * g - d * h,
        a * f + b * e + c * h - d * g,
        a * g - b * h + c * e + d * f,
        a * h + b * g - c * f + d * e,
    ]
    return np.stack(parts, axis=-1)


def _distance(p, mu):
    z = _quaternion(p)
    derivative = np.zeros_like(z) + np.array([1, 0, 0, 0])
    live = np.arange(len(z))
    for _ in range(ITERATIONS):
        derivative[live] = 2 * _multiply(z[live], derivative[live])
        z[live] = _multiply(z[live], z[live]) + mu
        live = live[_dot(z[live], z[live]) < 3]
    size = np.sqrt(_dot(z, z))
    return 0.5 * size * np.log(size) / np.sqrt(_dot(derivative, derivative))


def _march(d, mu, epsilon):
    """Where each ray ends, and whether that is on the surface."""
    b = _dot(d, EYE)
    discriminant = b * b - _dot(EYE, EYE) + 4
    p = EYE + d * (-b - np.sqrt(np.maximum(discriminant, 0)))[:, None]
    hit = np.zeros(len(d), bool)
    live = np.flatnonzero(discriminant > 0)
    while len(live):
        stride = _distance(p[live], mu)
        p[live] += stride[:, None] * d[live]
        hit[live] = stride < epsilon
        live = live[~hit[live] & (_dot(p[live], p[live]) < 3)]
    return p, hit


def _normal(p, mu):
    """Carries the derivatives of z over p's three coordinates forwards, by the product rule."""
    z = _quaternion(p)[:, None]
    partials = np.zeros((len(p), 3, 4)) + np.eye(3, 4)
    for _ in range(ITERATIONS):
        live = _dot(z, z)[:, 0] < 1e30  # the direction has long settled, and z would overflow
        partials[live] = _multiply(z[live], partials[live]) + _multiply(partials[live], z[live])
        z[live] = _multiply(z[live], z[live]) + mu
    return _unit(_dot(partials, z))


def _shade(p, d, normal, diffuse):
    light = _unit(LIGHT - p)
    facing = _dot(normal, light)[:, None]
    glint = _dot(_unit(d - p), light - 2 * facing * normal)[:, None]
    lit = (diffuse + 0.5 * np.abs(normal)) * np.maximum(facing, 0)
    return lit + 0.45 * np.maximum(glint, 0) ** 10
