"""The Julia set from the same eye in POV-Ray, at its default precision and with no shadows."""

import subprocess
import tempfile
import time
from pathlib import Path

from afield import loadImage

SCENE = """#version 3.7;
global_settings {{ assumed_gamma 1 }}
camera {{ location 4 * z direction -z right x up {height} / {width} * y }}
light_source {{ <1.5, 0.5, 4> rgb 1 shadowless }}
julia_fractal {{
    <{mu}> quaternion sqr max_iteration 10
    pigment {{ rgb <0.5, 0.7, 1> }} finish {{ diffuse 1 ambient 0 phong 0.45 phong_size 10 }}
}}
"""


def render(mu, size):
    """Seconds beyond those of an empty picture, and its hits, bottom row first."""
    width, height = size
    scene = SCENE.format(width=width, height=height, mu=", ".join(map(str, mu)))
    with tempfile.TemporaryDirectory() as folder:

        def seconds(text):
            Path(folder, "a.pov").write_text(text)
            command = ["povray", "a.pov", f"+W{width}", f"+H{height}", "-D", "-A", "+UA", "+Oa.png"]
            began = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            return time.perf_counter() - began

        empty = seconds(scene.partition("julia_fractal")[0])
        return seconds(scene) - empty, loadImage(Path(folder, "a.png"))[..., 3] > 127
