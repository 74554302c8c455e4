"""The Julia kernel beside the plain one, and a whole frame beside GLSL, PyOpenCL and POV-Ray."""

import functools
import os

from afield import OpenCLSystem, _engine, getOffscreenCanvas, makeTexture
from harness import Row, race
from julia_model import assert_same_julia
from peers import julia_frames, julia_povray
from peers.julia_frames import DIFFUSE, EPSILON, Peer

MUS = [(-0.2, -0.4, 0.3, w) for w in (0.0, 0.5, 0.9)] + [(-0.45, 0.55, 0.0, 0.2)]
INTO_IMAGE = """#include "qjulia/picture.cl"
kernel void julia(write_only image2d_t out, float4 mu, float4 diffuse, float epsilon) {
    qj_draw_image(out, mu, diffuse, epsilon);
}
"""


class Julia:
    def __init__(self, file, size):
        self.cl, self.size = OpenCLSystem(), size
        self.memory = self.cl.makeMemory(4 * size[0] * size[1])
        self.kernel = self.cl.makeKernel(f'#include "{file}"', "QJuliaKernel")
        self.kernel(self.memory, MUS[0], DIFFUSE, EPSILON)

    def launch(self, mu):
        self.kernel[1] = mu
        self.kernel.execute2D(*self.size, -1, -1)

    def trace(self, mus):
        for mu in mus:
            self.launch(mu)
            self.cl.finish()

    def picture(self):
        return self.memory.read("uint8").reshape(self.size[1], self.size[0], 4)


def each_of(mus, *runners, rounds):
    """Milliseconds a frame, on average over the mus."""
    timed = race(*(functools.partial(runner, mus) for runner in runners), rounds=rounds)
    return [[sample / len(mus) for sample in samples] for samples in timed]


def kernel_rows(size, mus, gpu):
    tuned, plain = Julia("qjulia.cl", size), Julia("qjulia_plain.cl", size)
    if gpu:  # long enough for the local size to be tuned, and for the clocks to rise
        tuned.trace(mus * 5)
        plain.trace(mus * 5)
    ours, theirs = each_of(mus, tuned.trace, plain.trace, rounds=9 if gpu else 3)
    assert_same_julia(tuned.picture(), plain.picture())
    work = "Julia kernel, {}x{}".format(*size)
    yield Row(work, ours, peer="the plain kernel", peer_samples=theirs, target=None if gpu else 32)
    if gpu:
        yield Row(work, ours, target=0.7)


def frame_rows(canvas, size, mus, gpu):
    canvas._setSize(*size)
    julia, texture = Julia("qjulia.cl", size), makeTexture(size, "rgba8")
    shown = canvas.show(texture)

    def frames(mus):
        for mu in mus:
            julia.launch(mu)
            texture.copyBufferToTexture(julia.memory)
            canvas.draw()
            canvas._finish()

    ways = {"a fragment shader in moderngl": julia_frames.fragment}
    if gpu:
        ways["a compute shader in moderngl"] = julia_frames.compute
        ways["the plain kernel in PyOpenCL and moderngl"] = julia_frames.plain_kernel
        frames(mus * 5)
    peers = [Peer(way, size) for way in ways.values()]
    ours, *theirs = each_of(mus, frames, *(peer.draw for peer in peers), rounds=9 if gpu else 5)
    assert (canvas.read()[::-1, :, :3] == julia.picture()[..., :3]).all()
    canvas | shown
    work = "Whole Julia frame, {}x{}, {}".format(*size, _engine.interopRoute()[0])
    for name, peer, samples in zip(ways, peers, theirs, strict=True):
        assert_same_julia(peer.end(), julia.picture())
        target = 4 if not gpu else 1 / 1.15 if ways[name] is julia_frames.compute else 1
        yield Row(work, ours, peer=name, peer_samples=samples, target=target)


def texture_rows(canvas, size, mus):
    """A kernel that writes to the texture, and the least that any frame of both APIs can take."""
    canvas._setSize(*size)
    julia, texture, dot = Julia("qjulia.cl", size), makeTexture(size, "rgba8"), makeTexture((1, 1))
    kernel = julia.cl.makeKernel(INTO_IMAGE, "julia")(texture, mus[0], DIFFUSE, EPSILON)
    shown = canvas.show(texture)

    def frames(mus):
        for mu in mus:
            kernel.run(texture, mu=mu)
            canvas.draw()
            canvas._finish()

    def switching(mus):
        for mu in mus:
            julia.trace([mu])
            dot.clear()
            canvas._finish()

    frames(mus * 5)
    peer = Peer(julia_frames.compute, size)
    ours, theirs, least = each_of(mus, frames, peer.draw, switching, rounds=9)
    assert_same_julia(peer.end(), texture.read())
    assert (canvas.read()[..., :3] == texture.read()[::-1, :, :3]).all()
    canvas | shown
    work = "Whole Julia frame, {}x{}, written straight to the texture".format(*size)
    yield Row(work, ours, "ms", "a compute shader in moderngl", theirs, target=1 / 1.15)
    yield Row(work, ours, "ms", "the kernel, then OpenGL clearing one pixel", least)


def povray_row(size, mus):
    """POV-Ray finds the surface and lights it in its own way, so only the outlines are compared."""
    julia = Julia("qjulia.cl", size)
    (ours,) = each_of(mus, julia.trace, rounds=5)
    theirs = []
    for _ in range(3):
        seconds, outlines = zip(*(julia_povray.render(mu, size) for mu in mus), strict=True)
        theirs.append(1000 * sum(seconds) / len(mus))
    wrong = (outlines[-1] != (julia.picture()[..., 3] > 0)).mean()
    assert wrong < 0.01, wrong
    peer = "POV-Ray's julia_fractal, less its start"
    return Row("Julia kernel, {}x{}".format(*size), ours, peer=peer, peer_samples=theirs)


def rows():
    canvas = getOffscreenCanvas(16, 16)
    device = OpenCLSystem().device
    os.environ["PEER_DEVICE"] = device.name
    gpu = device.kind == "gpu"
    mus = MUS * (10 if gpu else 1)
    for size in [(3840, 2160)] if gpu else [(512, 512), (1920, 1080)]:
        yield from kernel_rows(size, mus, gpu)
        yield from frame_rows(canvas, size, mus, gpu)
    if gpu:
        yield from texture_rows(canvas, size, mus)
    else:
        yield povray_row(size, mus)
