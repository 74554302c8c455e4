# A lamp in golden rings, over a sea of stone that glows from below. Drag to look around.
SEA = """uniform float t;  // = _time
#define AT (vec3(instance % 60 - 35 + instance / 60 % 2 * 0.5, 0, 13 - instance / 60 * 0.87) / 2)
vec3 move(vec3 p) { p.y += sin(length(AT) - t - 2) / 3 + sin(length(AT) * 99) / 9; return p + AT; }
void surface(vec3 p, inout Material m) { m.emission *= exp(-12 * p.y - 0.8 * length(AT)); }"""
world = makeWorld(sky=(0.06, 0.25, 0.4), background=(0, 0.004, 0.008), fog=0.07, occlusion=0.6)
world.camera.position, world.camera.target, world.camera.fov = (3, 4.6, 9), (-1, 1.6, 0), 34
world << makeLight("spot", 1100, color="#60a8ff", position=(-8, 6, -1), softness=1, shadows=True)
world << makeLight("point", 26, color="#ffb860", position=(0, 2.4, 0), shadows=True)
world << sphere(0.2, position=(0, 2.4, 0), material=Material(emission=(60, 30, 9), shadows=False))
stone = Material(glsl=SEA, color=(0.04, 0.08, 0.1), roughness=0.4, emission=(300, 50, 4), flat=True)
(world << cylinder(0.275, 1, detail=6, material=stone)).instances, stone.doubleSided = 3000, False
gold = Material(color=(1, 0.55, 0.18), metallic=1, roughness=0.4)
rings = [world << torus(r / 5, 0.06, position=(0, 2.4, 0), material=gold) for r in range(4, 9)]
picture(world).bloom(0.1, 0.012, 2).bloom(0.06, 0.12, 2).tonemap(1.8).saturate(1.3).show(draft=True)


def _r():
    for i, ring in enumerate(rings):
        ring.rotation = (_time / 2 + 2.6 - 0.6 * i, 0, 2.3 - 0.5 * i)
