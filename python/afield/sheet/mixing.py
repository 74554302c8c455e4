"""What the mixer's controls mean: how much of each layer is on air.

The stage draws by it, and the editor lights its strips and boxes by it.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

#: Weights that add up to 1, each with its opacities in place of the faders', by address.
Dissolve = Sequence[tuple[float, Mapping[str, float]]]

STEADY: Dissolve = ((1.0, {}),)


class LayerMix:
    """`read` gives the value of one of the set's parameters."""

    def __init__(
        self, layers: Sequence[str], read: Callable[[str], Any], dissolve: Dissolve = STEADY
    ) -> None:
        heard = [name for name in layers if read(f"_layers.{name}.solo")] or layers
        sides = {n: read(f"_layers.{n}.side") for n in heard if not read(f"_layers.{n}.mute")}
        position = fraction(read("_crossfader.position"))
        weights: dict[tuple[float, ...], float] = {}
        for share, fading in dissolve:
            faders = {}
            for name in sides:
                address = f"_layers.{name}.opacity"
                faders[name] = fraction(fading[address] if address in fading else read(address))
            for weight, cut in ((share * (1 - position), "b"), (share * position, "a")):
                if weight > 1e-9:
                    mix = tuple(faders[n] if sides.get(n, cut) != cut else 0.0 for n in layers)
                    weights[mix] = weights.get(mix, 0.0) + weight
        columns = dict(zip(layers, zip(*weights, strict=True), strict=True))
        moving = [name for name, column in columns.items() if len(set(column)) > 1]
        #: Each layer's mean opacity. At 0 it rests.
        self.levels = {name: column[0] for name, column in columns.items()}
        for name in moving:
            self.levels[name] = sum(
                w * n for w, n in zip(weights.values(), columns[name], strict=True)
            )
        #: The weight and the opacities of each whole mix that the picture is the mean of. There are
        #: none if the levels give the same picture, as they do while one layer alone fades.
        self.mixes = [(weight, mix) for mix, weight in weights.items()] if len(moving) > 1 else []


def fraction(value: float) -> float:
    return min(max(value, 0.0), 1.0)
