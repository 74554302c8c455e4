"""Joins the commands into one program, with its help and its version."""

import importlib
from typing import Annotated

import typer


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"afield {version('afield')}")
        raise typer.Exit


def _afield(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Live-code visuals in Python, GLSL and OpenCL. To begin, try: afield demo

    The exit status is 0 when done, which for `play` includes Ctrl-C; 1 for a fault in the sheet, a
    finding of `check`, or something missing on the machine; 2 for wrong usage; and 130 if Ctrl-C
    ended a command early. A fault reads `file:line: message`, on standard error.

    `--set` holds a parameter as a slider would. Its value is a number, up to four with commas,
    `#rrggbb` (over 255, and not decoded from sRGB), `true`, `false`, or a choice's or a picture's
    name. `--timeout` is 5 when playing, and otherwise 0.
    """


def application(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_afield)
    for name in names:
        app.command(name)(getattr(importlib.import_module(f"afield.cli.{name}"), name))
    return app
