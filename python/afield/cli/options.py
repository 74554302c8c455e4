"""The arguments and options that commands share. A bad value is wrong usage: exit status 2."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from afield.protocol.origin import MAX_SEED
from afield.supervisor.options import RunOptions

#: Only a render is drawn in tiles, up to MAX_SIDE. No device draws more than this at once.
MAX_WHOLE_SIDE = 1 << 15

SheetArgument = Annotated[
    Path,
    typer.Argument(
        metavar="SHEET",
        help="A sheet's folder, or one Python, kernel, shader or effect file.",
        show_default=False,
    ),
]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="BOX.NAME=V",
        help="Set a parameter to one or more numbers, true, false, a choice, a picture or text.",
    ),
]
Seed = Annotated[
    int | None,
    typer.Option("--seed", metavar="N", min=0, max=MAX_SEED, help="Seed the random generators."),
]
Timeout = Annotated[
    float | None,
    typer.Option("--timeout", metavar="S", help="Seconds that a box may take; 0 for no limit."),
]
Device = Annotated[
    str | None,
    typer.Option(
        "--device",
        metavar="DEVICE",
        envvar="AFIELD_DEVICE",
        help="An OpenCL device, by index or part of its name.",
    ),
]
Size = Annotated[str | None, typer.Option("--size", metavar="WxH", help="The size in pixels.")]
Record = Annotated[
    Path | None, typer.Option("--record", metavar="LOG", help="Log the show, for render --replay.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def run_options(
    set_: list[str] | None, seed: int | None, timeout: float | None, device: str | None
) -> RunOptions:
    if timeout is not None and not 0 <= timeout < math.inf:
        raise typer.BadParameter("give a number of seconds from 0 up", param_hint="--timeout")
    return RunOptions(dict(map(assignment, set_ or ())), seed, timeout, device)


def parse_size(text: str, most: int = MAX_WHOLE_SIDE) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", text)
    if not found:
        raise typer.BadParameter(f"{text!r} is not a size such as 1280x720", param_hint="--size")
    width, height = int(found[1]), int(found[2])
    if not (0 < width <= most and 0 < height <= most):
        raise typer.BadParameter(f"each side must be from 1 to {most}", param_hint="--size")
    return width, height


def parse_seeds(text: str, most: int) -> tuple[int, ...]:
    """Numbers and ranges with commas between, in the order given, each once."""
    seeds: dict[int, None] = {}
    for part in text.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,10})\s*(?:[-\u2013]\s*([0-9]{1,10})\s*)?", part)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (1, 0)
        if not first <= last <= MAX_SEED:
            advice = f"write seeds from 0 to {MAX_SEED} as in 1-100 or 3,7,20-25, not {part!r}"
            raise typer.BadParameter(advice, param_hint="--seeds")
        seeds |= dict.fromkeys(range(first, min(last, first + most) + 1))
        if len(seeds) > most:
            raise typer.BadParameter(f"an edition has at most {most:,}", param_hint="--seeds")
    return tuple(seeds)


def assignment(text: str, hint: str = "--set") -> tuple[str, dict[str, Any]]:
    """The address, with the `value` as most parameters read it and the `text` that it was read
    from. Only the stage knows which of the two a parameter takes."""
    address, equals, typed = text.partition("=")
    if "." not in address.strip().strip(".") or not equals:
        raise typer.BadParameter(f"{text!r} is not of the form box.name=value", param_hint=hint)
    if typed != typed.encode(errors="replace").decode():
        raise typer.BadParameter(f"the value of {address} is not UTF-8", param_hint=hint)
    return address.strip(), {"value": _value_of(typed.strip()), "text": typed}


def _value_of(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    with suppress(ValueError):
        numbers = [float(part) for part in re.split(r"\s*,\s*|\s+", text.strip("()[] "))]
        if len(numbers) <= 4 and all(map(math.isfinite, numbers)):
            return numbers if len(numbers) > 1 else numbers[0]
    return text.strip("\"'")
