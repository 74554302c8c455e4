# A cut stone. Noise bends noise, and thin bands follow its contours.
_self.param("bands", 26.0, 4, 80)
warp = noise(0.9, 0.02).rotate(noise(0.5, 0.01) * 0.9)
depth = noise(0.55, 0.015).modulate(warp, 0.16) + noise(7, 0.02) * 0.012
wave = "0.5 + 0.5 * sin(d(uv).r * n + 2.5 * sin(d(uv).r * n * 2.3))"
rings = glsl(wave, d=depth, n=lambda: _self.bands)

colours = "#04121f", "#0b4a63", "#2fa3a5", "#f3ead3", "#e0913c", "#6b1d16"
stone = (depth * 0.75 + 0.5).palette(*colours) * (rings * 0.55 + 0.55)
(stone + rings.thresh(0.985, 0.015) * 0.12).grain(0.02, 0.001, 0).show(draft=True)
