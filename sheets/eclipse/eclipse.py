# Streaks of noise, bent into a ring and hidden behind a disc. Light past white becomes the glow.
streaks = noise(4, 0.12).scale(1, 0.22, 9) * 0.5 + noise(4, 0.2).scale(1, 0.06, 9) * 0.16
falloff = glsl("exp(-max(uv.y - 0.42, 0.0) * (6.5 - 5.0 * s(uv).r))", s=streaks.mirror())
corona = (falloff * falloff * 4 + falloff).polar().rotate(0.6, 0.01) * (1, 0.42, 0.16)
stars = voronoi(70, 0, 9).thresh(0.55, 0.3) * 0.7
sky = (corona + stars + (0.004, 0.008, 0.03)) * shape(99, 0.42, 0.004).invert()

flare = glsl("4e-4 / (1e-6 + pow(distance(afCentred(uv), vec2(0.145, 0.155)), 2.0))")
(sky + flare * (1, 0.85, 0.7)).bloom(0.15, 0.03, 1).tonemap().grain(0.015).show(draft=True)
