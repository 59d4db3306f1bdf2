"""`wormsight app`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from wormsight.errors import WormsightError
from wormsight.extras import require_extra

commands = typer.Typer()


@commands.command()
def app(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Images, or a results folder.")
    ] = None,
) -> None:
    """Open the desktop app: find, correct, review and analyse worms."""
    require_extra("app", "The app")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        raise WormsightError("The app needs a screen, and this session has none.")
    from wormsight.app.window import run

    raise typer.Exit(run(paths or ()))
