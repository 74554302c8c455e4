# A million particles. The kernel writes the vertex buffer, so on a GPU they never leave it.
# Drag to look around. Edit the kernel, and they carry on from where they are.
import numpy as np

COUNT = 1_000_000
flow = makeKernelFromElement(cl, _self)


def scatter():
    """Rings of all widths, which the flow draws out into sheets and threads."""
    turn = np.random.uniform(0, 2 * np.pi, COUNT)
    ring = np.random.randint(0, 24, COUNT) / 24
    radius = 0.05 + 1.3 * np.sin(np.pi * ring) + np.random.normal(0, 0.02, COUNT)
    height = 0.7 + np.cos(np.pi * ring) + 0.12 * np.sin(3 * turn + 40 * ring)
    mesh = pointContainer(COUNT)
    mesh.buffer(0).write(np.float32([radius * np.cos(turn), radius * np.sin(turn), height, turn]).T)
    return mesh


points = keep("points", scatter, COUNT)
flow.particles = points.buffer(0)

shader = makeShaderFromElement(_self)
shader.count, shader.share = COUNT, 1.0
shader.blend, shader.depthTest = "add", False
canvas << shader << points
canvas.camera.position = (0, 3.5, 9.5)
canvas.camera.orbit = True


def _r():
    eighths = max(1, round(8 * _quality))  # a slow machine moves fewer of them
    moving = COUNT * eighths // 8
    if shader.share != eighths / 8:
        shader.share, points.faces = eighths / 8, np.arange(moving)
    flow.run(moving)
