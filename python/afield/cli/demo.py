"""`afield demo`: opens the user's own copy of a gallery sheet."""

from typing import Annotated

import typer

from afield.cli.options import Device, Seed, Set, Timeout, run_options
from afield.platform import devices, opencl
from afield.sheet import Sheet, copy_demo
from afield.sheet.gallery import TRACED_DEMO


def demo(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="A gallery sheet, or else the Julia set."),
    ] = None,
    set_: Set = None,
    seed: Seed = None,
    timeout: Timeout = None,
    device: Device = None,
) -> None:
    """Open your own copy of a gallery sheet in the editor. With no display, render it.

    The copy is `sheets/NAME` in afield's data folder, and one that is already there is opened as
    you left it. The render is `NAME.png` beside it.
    """
    options = run_options(set_, seed, timeout, device)
    if name is None:
        name = "julia" if opencl.has_device() else TRACED_DEMO
        if name == TRACED_DEMO:
            print("There is no OpenCL device, so a shader traces the set. afield doctor says more")
    folder = copy_demo(name)
    print(f"Your copy of the sheet is in {folder}", flush=True)
    if devices.has_display():
        from afield.cli.edit import edit

        edit(folder, set_=set_, seed=seed, timeout=timeout, device=device)
        return
    from afield.cli.render import carry_out
    from afield.render.plan import Plan

    picture = folder.parent / f"{name}.png"
    # On a CPU, the usual size and samples would take minutes to trace.
    plan = Plan(picture, size=(640, 360), samples=8) if name == TRACED_DEMO else Plan(picture)
    carry_out(Sheet.at(folder), plan, options)
    print(f"There is no display, so the picture is in {picture}")
