# Ray-traces the Julia set into a texture, for the next box.
source = makeTexture(format="rgba8")
kernel = makeKernelFromElement(cl, _self)


def trace():
    share = max(2, round(8 * _quality)) / 8  # a slow machine has fewer pixels, in every effect
    source.resize(round(canvas.width * share), round(canvas.height * share))
    kernel.run(source, out=source)


_r = trace
