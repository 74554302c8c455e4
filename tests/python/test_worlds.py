"""Worlds, their lights and their materials, against the laws that they should keep."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from afield import (
    ArgumentError,
    BuildError,
    Error,
    Material,
    OpenCLSystem,
    Quaternion,
    Vector3,
    getOffscreenCanvas,
    makeLight,
    makeShader,
    makeWorld,
    meshContainer,
    picture,
)
from afield.shapes import cube, cylinder, plane, sphere, torus, tube
from drawing import drawn, flat
from lighting import SIDE, X, Z, from_above, matt, messages, seen, srgb_to_linear
from model_files import facing
from support import assert_same_picture

#: The picture is of half floats.
CLOSE = {"rtol": 3e-3, "atol": 1e-4}
R = np.hypot(X, Z)


def lit_floor(light, material=None):
    world = from_above()
    world << plane(8, material=material or matt(0.5))
    world << light
    return world


def test_the_furnace():
    world = makeWorld("plain")
    ball = world << sphere(2, material=matt(0.5))
    got = seen(world)
    assert_allclose(got[[0, SIDE // 2], SIDE // 2], [(1, 1, 1, 1), (0.5, 0.5, 0.5, 1)], **CLOSE)
    world << torus(2.5, material=ball.material)
    ball.material.color, ball.material.specular = 1, 1
    for metallic, roughness in [(0, 0), (0, 0.4), (0.5, 0.7), (1, 0.1), (1, 1)]:
        ball.material.metallic, ball.material.roughness = metallic, roughness
        assert_allclose(seen(world), 1, **CLOSE)


def test_a_sun_keeps_lamberts_law():
    world = from_above()
    world << sphere(1.8, detail=256, material=matt((0.8, 0.4, 0.2)))
    world << makeLight("sun", 2, position=(2, 2, 1), color=(1, 1, 0.5))
    normals = np.dstack([X, np.sqrt(np.maximum(1.8**2 - R**2, 0)), Z]) / 1.8
    cosine = np.maximum(normals @ np.divide((2, 2, 1), 3), 0)
    want = cosine[..., None] * 2 / np.pi * (0.8, 0.4, 0.1)
    assert_allclose(seen(world)[R < 1.7, :3], want[R < 1.7], atol=2e-3)
    assert_allclose(world.normals.read((SIDE, SIDE))[R < 1.7, :3], normals[R < 1.7], atol=2e-3)
    depth = world.depth.read((SIDE, SIDE))[..., 0]
    assert_allclose(depth[R < 1.7], 10 - 1.8 * normals[R < 1.7, 1], atol=2e-3)
    assert (depth[R > 1.9] == world.camera.far).all()


def test_a_point_falls_off_with_the_square_of_the_distance_and_moves_with_its_parent():
    light, holder = makeLight("point", 7, position=(0, 1, 0)), meshContainer()
    holder.transform = np.eye(4) + np.pad([[0.5], [0.5], [0]], ((0, 1), (3, 0)))
    holder << light
    world = lit_floor(holder)
    distance = np.sqrt((X - 0.5) ** 2 + 1.5**2 + Z**2)
    want = 0.5 / np.pi * 7 / distance**2 * 1.5 / distance
    assert_allclose(seen(world)[..., 0], want, **CLOSE)
    light.range = 2.5
    assert_allclose(seen(world)[..., 0], want * np.maximum(1 - (distance / 2.5) ** 4, 0), **CLOSE)


def test_a_spot_has_gltfs_cone():
    world = lit_floor(makeLight("spot", 20, position=(0, 2, 0), angle=40, softness=0.5))
    cosine, (inner, outer) = 2 / np.hypot(R, 2), np.cos(np.radians([20, 40]))
    cone = np.clip((cosine - outer) / (inner - outer), 0, 1) ** 2
    assert_allclose(seen(world)[..., 0], 0.5 / np.pi * 20 * cosine**3 / 4 * cone, **CLOSE)


def test_a_highlight_is_ggx():
    """Off a black dielectric, where only the coat reflects. Its later bounces add under 1%."""
    light = makeLight("point", 1, position=(0, 2, 0))
    got = seen(lit_floor(light, Material(color=0, roughness=0.4)))[..., 0]
    cosine, a2 = 2 / np.hypot(R, 2), 0.4**4
    half = np.sqrt((1 + cosine) / 2)
    facets = a2 / (np.pi * (half**2 * (a2 - 1) + 1) ** 2)
    visible = 0.5 / (cosine + np.sqrt(cosine**2 * (1 - a2) + a2))
    fresnel = 0.04 + 0.96 * (1 - half) ** 5
    assert_allclose(got, facets * visible * fresnel * cosine**3 / 4, rtol=0.02, atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("sun", (2, 2, 1)),
        ("spot", (1.2, 4, 0.5)),
        ("point", (1.2, 4, 0.5)),
        ("point", (1.5, 1.7, 0.2)),
        ("point", (-0.3, 1.7, -1.5)),
    ],
)
def test_a_balls_shadow_is_where_rays_meet_it(kind, source):
    light = makeLight(kind, position=source, angle=45, shadowSize=1024)
    world = lit_floor(light)
    centre = np.array((0.4, 1, 0))
    world << sphere(0.5, position=centre, material=matt())
    unshadowed = seen(world)[..., 0]
    light.shadows = True
    share = seen(world)[..., 0] / unshadowed.clip(1e-9)
    floor = np.dstack([X, 0 * X, Z])
    ray = source - (0 * floor if kind == "sun" else floor)
    miss = np.linalg.norm(np.cross(centre - floor, ray), axis=2) / np.linalg.norm(ray, axis=2)
    is_floor = (np.hypot(X - 0.4, Z) > 0.55) & (unshadowed > 1e-3)
    assert (is_floor & (miss < 0.47)).sum() > 50
    assert_allclose(share[is_floor & (miss < 0.47)], 0, atol=1e-3)
    assert_allclose(share[is_floor & (miss > 0.53)], 1, atol=1e-3)


@pytest.mark.parametrize("side", [32, 1024])
def test_a_shadow_is_the_same_whether_the_host_or_gl_draws_it(side):
    """A software renderer's small triangles are filled on the host, unless they may be cut out."""

    def lit(surface="", top=0):
        glsl = f"""uniform float top;
        vec3 move(vec3 p) {{ return p + vec3(instance % 5 - 2, 1, instance / 5 - 2) / 2; }}
        void surface(vec3 p, inout Material m) {{ {surface} }}"""
        shadows = {"shadows": True, "shadowSize": side}
        world = lit_floor(makeLight("point", 9, position=(0.1, 1, 0), **shadows))
        world << makeLight("sun", 1, **shadows)
        (world << sphere(0.15, detail=8, material=matt(glsl=glsl, top=top))).instances = 25
        return seen(world)[..., 0]

    on_host, by_gl, bare = lit(), *(lit("if (p.y > top) discard;", top) for top in (9, -9))
    assert (abs(on_host - by_gl) > 0.01).mean() < 0.005
    assert (on_host < 0.8 * bare).mean() > 0.2
    assert_allclose(bare, bare.clip(0.1), **CLOSE)  # what is cut out casts nothing


def test_a_suns_size_makes_the_penumbra_of_a_disc():
    """The edge of a roof, 2 above the floor, cuts off a segment of the sun."""
    world = lit_floor(makeLight("sun", np.pi, position=(0, 1, 0), shadows=True, size=0.05))
    world << plane((4, 8), position=(-2, 2, 0), material=matt())
    world.camera.near = 9  # so that the roof is not seen
    got = 2 * seen(world, 256)[..., 0].mean(axis=0)
    cut = np.clip(((np.arange(256) + 0.5) / 64 - 2) / 0.1, -1, 1)
    assert_allclose(got, 0.5 + (np.arcsin(cut) + cut * np.sqrt(1 - cut**2)) / np.pi, atol=0.08)


def test_a_panorama_lights_a_matt_ball_by_its_cosine_weighted_mean_and_shows_in_a_mirror():
    """Light of 1 + x from the direction (x, y, z) has a mean of 1 + 2x/3 about a normal."""
    across, up = np.meshgrid((np.arange(128) - 63.5) / 64, (np.arange(64) - 31.5) / 64)
    across, up = np.pi * across, np.pi * up
    ways = np.dstack([np.sin(across) * np.cos(up), np.sin(up), -np.cos(across) * np.cos(up)])
    world = from_above(sky=1)
    world.environment = np.float32(1 + ways)
    ball = world << sphere(1.8, material=matt())
    normals = np.dstack([X, np.sqrt(np.maximum(1.8**2 - R**2, 0)), Z]) / 1.8
    assert_allclose(seen(world)[R < 1.6, :3], (1 + 2 * normals / 3)[R < 1.6], atol=0.02)
    ball.material.metallic, ball.material.roughness = 1, 0
    mirrored = 2 * normals[..., [1]] * normals - (0, 1, 0)
    assert_allclose(seen(world)[R < 1.6, :3], (1 + mirrored)[R < 1.6], atol=0.04)


def test_pictures_are_srgb_and_blending_goes_from_far_to_near():
    world = from_above(sky=1)
    world << plane(4, position=(0, 2, 0), material=matt((0, 0, 1, 0.5)))
    world << plane(4, position=(0, 1, 0), material=matt((0, 1, 0), opacity=0.5))
    corners = np.uint8([[(255, 0, 0), (128, 0, 0)], [(64, 0, 0), (0, 0, 0)]])
    world << plane(4, material=matt(corners.repeat(8, 0).repeat(8, 1)))
    want = srgb_to_linear(corners / 255) / 4 + (0, 0.25, 0.5)
    assert_allclose(seen(world)[16::32, 16::32, :3], want, **CLOSE)


def test_glass_shows_what_is_behind_it_and_fog_fades_to_the_background():
    world = from_above(background=(0, 0, 1), fog=0.1)
    world << plane(8, material=matt(0, emission=(2, 0, 0)))
    clear = np.exp(-1)
    assert_allclose(seen(world)[0, 0], (2 * clear, 0, 1 - clear, 1), **CLOSE)
    world.fog = 0
    world << plane(2, position=(0, 1, 0), material=Material(color=0.5, transmission=1, specular=0))
    assert_allclose(seen(world)[[0, SIDE // 2], SIDE // 2, 0], (2, 1), **CLOSE)


def test_occlusion_darkens_a_corner_and_leaves_open_ground():
    world = from_above(sky=1, occlusion=0.5)
    world << plane(8, material=matt()) << cylinder(1, 0.6, material=matt())
    got = seen(world)[..., 0]
    assert got[(R > 1.02) & (R < 1.15)].mean() < 0.8
    assert_allclose(got[(R < 0.9) | (R > 1.7)], 1, atol=0.01)


def test_glsl_moves_vertices_with_their_normals_and_changes_the_surface():
    material = matt(
        glsl="""uniform float slope;
        vec3 move(vec3 p) { return p + vec3(0, slope * p.x, 0); }
        void surface(vec3 p, inout Material m) { m.color = vec3(uv, fwidth(p.x)); }""",
        slope=0.75,
    )
    world = from_above(sky=1)
    world << plane(4, material=material)
    want = np.dstack([X / 4 + 0.5, 0.5 - Z / 4, 0 * X + 4 / SIDE])
    assert_allclose(seen(world)[..., :3], want, **CLOSE)
    assert_allclose(world.normals.read((4, 4))[..., :3] - (-0.6, 0.8, 0), 0, atol=1e-3)
    assert_allclose(world.depth.read((SIDE, SIDE))[..., 0], 10 - 0.75 * X, atol=1e-4)


def test_instances_and_vertices_that_a_kernel_writes_are_lit():
    world = from_above()
    world << makeLight("sun", np.pi, position=(0, 1, 0))
    tile = world << meshContainer(3)
    tile.material = matt()
    kernel = OpenCLSystem().makeKernel(
        """kernel void corners(global float4* at) {
            int i = get_global_id(0);
            at[i] = (float4)(i == 1 ? 2 : -1, 0, i == 2 ? 2 : -1, 1);
        }"""
    )
    kernel.at = tile.buffer(0)
    kernel.run(3)
    tile.aux(4, 4, perInstance=True).put([(-1, 0, 0, 0.5), (1, 0, 0, 0.5)])
    tile.aux(5, 4, perInstance=True).put([Quaternion(), Quaternion(Vector3(0, 0, 1), np.pi / 3)])
    tile.aux(3, 3, perInstance=True).put([(1, 0, 0), (0, 1, 0)])
    got = seen(world)[SIDE // 2, [16, 32, 47]]
    assert_allclose(got, [(1, 0, 0, 1), (0, 0, 0, 0), (0, 0.5, 0, 1)], **CLOSE)


def test_edges_are_multisampled_and_a_shader_of_ones_own_shares_the_depth():
    world = from_above(sky=1, samples=4)
    world << plane(2 + 4 / SIDE, position=(0, 1, 0), material=matt())
    assert_allclose(picture(world)._read((SIDE, SIDE), True)[32, 14:17, 0], (0, 0.5, 1), **CLOSE)
    world << flat((0, 3, 0, 1)) << plane(3)
    assert_allclose(seen(world)[32, [10, 20]], [(0, 3, 0, 1), (1, 1, 1, 1)], **CLOSE)


def test_a_world_and_its_chains_are_the_same_in_tiles():
    canvas, world = getOffscreenCanvas(96, 64), makeWorld("plain", sky=0.2)
    world << plane(8, material=matt()) << sphere(1, position=(0, 1, 0), material=matt())
    world << makeLight("sun", shadows=True, shadowSize=256)
    for shown in (world, picture(world).bloom(0.3).tonemap()):
        node, whole = canvas.show(shown), drawn(canvas)
        assert whole[..., :3].std() > 10
        for x, y in [(0, 0), (48, 0), (0, 32), (48, 32)]:
            canvas._setRegion(x, y, 48, 32)
            canvas.draw()
            tile = canvas._beginRead(False).result()
            assert_same_picture(tile, whole[32 - y : 64 - y, x : x + 48], largest=1, share=0.002)
        canvas._setRegion()
        canvas | node


def test_tonemap_gives_a_world_the_tracers_curve():
    grey = (picture(makeWorld("plain", background=0.18, size=4)) * 1).delay(0)
    assert_allclose(grey.tonemap().read(), grey.tone().read(), atol=1e-6)
    assert 0.45 < grey.tonemap().read()[0, 0, 0] < 0.55
    assert_allclose(grey.tone("none", 2).read()[0, 0, 0], 0.36, **CLOSE)


def test_a_world_can_be_a_picture_in_itself():
    world = from_above(size=8)
    world << plane(8, material=matt(0, emission=picture(world) + 0.25))
    assert_allclose([picture(world).read()[4, 4, 0] for _ in range(3)], (0.25, 0.5, 0.75), **CLOSE)


TURNS = np.linspace(0, 2 * np.pi, 200, endpoint=False)
LOOP = np.c_[np.cos(TURNS), 0.3 * np.sin(2 * TURNS), np.sin(TURNS)]
LOOP_LENGTH = np.linalg.norm(LOOP - np.roll(LOOP, 1, 0), axis=1).sum()


@pytest.mark.parametrize(
    ("make", "volume"),
    [
        (lambda: sphere(2, detail=128), 32 / 3 * np.pi),
        (lambda: cube((1, 2, 3)), 6),
        (lambda: cube(2, 0.5, detail=128), 1 + 3 + 0.75 * np.pi + np.pi / 6),
        (lambda: torus(2, 0.5, detail=128), np.pi**2),
        (lambda: cylinder(1, 3), 3 * np.pi),
        (lambda: cylinder(1, 3, top=0), np.pi),
        (lambda: tube([(0, 0, 0), (0, 0, 0), (1, 2, 2)], [1, 1, 0.5], detail=64), 1.75 * np.pi),
        (lambda: tube(LOOP, 0.1, closed=True, detail=64), np.pi / 100 * LOOP_LENGTH),
    ],
)
def test_a_shape_is_closed_and_has_its_volume_and_faces_outwards(make, volume):
    shape = make()
    areas = facing(shape)
    assert_allclose(areas.sum(axis=0), 0, atol=1e-4)
    assert_allclose((areas * shape.vertices[shape.faces[:, 0]]).sum() / 3, volume, rtol=4e-3)
    normals = shape.read(2)[shape.faces]
    assert (0.99 * np.linalg.norm(areas, axis=1) < np.einsum("fcx,fx->fc", normals, areas).T).all()
    assert shape.read(8).min() >= -1e-6 and shape.read(8).max() <= 1 + 1e-6


@pytest.mark.parametrize("axis", [(1, 2, 3), (0, 1, 0), (0, -1, 0), (1, 0, 0)])
def test_a_shape_is_scaled_then_turned_then_moved(axis):
    turn = Quaternion(Vector3(axis), np.pi / 2)
    shape = cube(position=(1, 2, 3), rotation=turn, scale=(2, 3, 4))
    shape.position.x = 5
    assert_allclose(
        (shape.transform @ (1, 1, 1, 1))[:3], turn * Vector3(2, 3, 4) + (5, 2, 3), atol=1e-5
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: makeWorld("studoi"), "daylight"),
        (lambda: makeWorld(samples=0), "samples is from 1 to 8"),
        (lambda: makeWorld(sky=(1, -1, 0)), "0 or more"),
        (lambda: makeLight("lamp"), "spot"),
        (lambda: makeLight(position=(0, np.nan, 0)), "position is a finite number"),
        (lambda: Material(roughness=2), "roughness is from 0 to 1"),
        (lambda: Material(metallic=(1, 0, 0)), "metallic takes a number or a picture"),
        (lambda: sphere(-1), "radius is above 0"),
        (lambda: sphere(detail=10**6), "2,048"),
        (lambda: tube([(0, 0, 0)]), "two points"),
        (lambda: tube(LOOP, [1, 2]), "200 points"),
    ],
)
def test_what_does_not_fit_is_refused(call, words):
    with pytest.raises(ArgumentError, match=words):
        call()


def test_mistakes_are_named():
    with pytest.raises(BuildError, match=r"is written vec3 move\(vec3 p\)"):
        Material(glsl="void move(vec3 p) {}")
    world = makeWorld()
    for _ in range(9):
        world << makeLight(shadows=True)
    with pytest.raises(Error, match="8 with shadows"):
        world.show()
    canvas = getOffscreenCanvas(8, 8)
    with messages() as said:
        canvas << sphere(material=Material(roughnes=1))
        canvas.draw()
    assert 'did you mean "roughness"' in said[0] and "only in a world" in said[1]
    with messages() as said:
        ((world := from_above()) << sphere(material=matt())).color = (1, 0, 0)
        seen(world)
    assert said[0].endswith("give it a Material(color=...)")


def test_a_uniform_called_material_is_still_one():
    shader = makeShader(
        fragment="uniform float material; void main() { _output = vec4(material); }"
    )
    mesh = shader << meshContainer()
    mesh.material = 2
    assert mesh.material == 2


BOX = '''world = makeWorld("plain", background=0)
world << sphere(2, material=Material(specular=0, glsl="""
    uniform float tint;  // = 0.5 [0, 1]
    void surface(vec3 p, inout Material m) { m.color = vec3(tint, 0, 0); }"""))
canvas.show(world)
'''


def test_a_sheet_keeps_its_picture_and_its_camera_through_edits(staged):
    sheet = staged({"ball.py": BOX})
    assert "ball.tint" in sheet.parameters
    assert abs(sheet.pixels()[12, 16, :3] - (127.5, 0, 0)).max() < 1
    sheet.frame({"type": "input", "kind": "scroll", "dy": 2})
    flown = tuple(sheet.names["world"].camera.position)
    assert_allclose(flown, np.multiply((0, 2.5, 7), 0.81))

    sheet.save({"ball.py": BOX.replace("tint, 0, 0", "tint, oops, 0")})
    assert sheet.error("ball")[:2] == ("ball.py", 4)
    assert abs(sheet.pixels()[12, 16, :3] - (127.5, 0, 0)).max() < 1
    sheet.save({"ball.py": BOX.replace("tint, 0, 0", "0, tint, 0")})
    assert abs(sheet.pixels()[12, 16, :3] - (0, 127.5, 0)).max() < 1
    assert tuple(sheet.names["world"].camera.position) == flown


def test_a_materials_file_is_followed_and_its_nans_are_reported_and_not_drawn(staged):
    box = """from pathlib import Path
world = makeWorld("plain", background=0)
world << sphere(2, material=Material(specular=0, glsl=Path("paint.glsl")))
canvas.show(world)"""
    paint = "uniform float zero;\nvoid surface(vec3 p, inout Material m) { m.color = vec3(%s); }"
    sheet = staged({"ball.py": box, "paint.glsl": paint % "1, 0, 0"})
    assert tuple(sheet.pixels()[12, 16]) == (255, 0, 0, 255)
    sheet.save({"paint.glsl": paint % "0, 1, 0"})
    assert tuple(sheet.pixels()[12, 16]) == (0, 255, 0, 255)
    sheet.save({"paint.glsl": paint % "zero / zero, 1, 0"})
    sheet.frames(40)
    assert tuple(sheet.pixels()[12, 16]) == (0, 0, 0, 255)
    assert any("NaN" in text for text in sheet.output("warning"))
