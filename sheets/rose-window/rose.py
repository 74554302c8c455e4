# Stained glass. One picture of cells gives the panes, and its edges give the lead between them.
_self.param("petals", 8, 3, 24)
cells = voronoi(24, 0.08, 0).modulate(noise(4, 0.03), 0.012).kaleid(lambda: _self.petals)
blues, reds = ("#081048", "#1238b8", "#0a1a70", "#0e7f9c"), ("#6f0a32", "#d01c26", "#ffb52e")
glass = cells.palette(*blues, *reds)
lines = cells.edges(200, 0.002).thresh(0.3, 0.25)
faint = glsl("min(1.0, 0.004 * _size.y)")  # where a pixel is wider than the lead
lead = (lines * faint).invert().blur(0.001)

daylight = shape(99, 0, 1.2) * 1.2 + noise(2.5, 0.1) * 0.2 + noise(70, 0) * 0.1 + 0.7
window = (glass * daylight * lead).mask(shape(99, 0.94, 0.005))
window.bloom(0.6, 0.015, 0.3).add(window.blur(0.16), 0.45).show(draft=True)
