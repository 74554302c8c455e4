"""On a card that draws slowly, effects run as compute shaders and give the same picture."""

import numpy as np
import pytest

from afield import _engine, loadEffect, makeTexture
from support import ROOT

EFFECTS = ROOT / "sheets" / "effects" / "effects"
TOY = "void mainImage(out vec4 color, in vec2 at) {{ {} }}"


def pictures(path):
    """As it is drawn, and as such a card makes it."""
    image = makeTexture(data=np.random.default_rng(0).random((21, 37, 4), np.float32))
    for slowly in (False, True):
        usual = _engine.setDrawsSlowly(slowly)
        try:
            yield loadEffect(path)(image, _time=1).read()
        finally:
            _engine.setDrawsSlowly(usual)


@pytest.mark.parametrize("name", ["Glow.fs", "sky.glsl"])
def test_the_picture_is_the_same(name):
    drawn, computed = pictures(EFFECTS / name)
    assert drawn.std() > 0.1
    assert np.abs(drawn - computed).max() < 0.01  # filtering has 8 bits of weight


@pytest.mark.parametrize(
    "body",
    [
        "color = vec4(dFdx(at.x), fwidth(at.y), 0, 1);",
        "if (at.x < 9.0) discard; color = vec4(1);",
        "float afieldTarget = 0.5, shared = 1.0; color = vec4(afieldTarget * shared);",
    ],
)
def test_what_only_a_draw_can_do_is_drawn(tmp_path, body):
    path = tmp_path / "toy.glsl"
    path.write_text(TOY.format(body + "color.b += texture(iChannel0, vec2(0)).b;"))
    drawn, computed = pictures(path)
    assert drawn[..., 0].max() > 0
    assert np.array_equal(drawn, computed)
