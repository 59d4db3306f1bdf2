"""The command line: parsing and printing only. Commands import their work when they run."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from wormsight.errors import WormsightError

# Each module has a Typer called `commands`. This is their order in the help.
_MODULES = ("demo", "segment", "app", "analyze", "lipids", "exchange", "evaluate", "train", "pixels")


def build_cli() -> typer.Typer:
    cli = typer.Typer(
        help="From C. elegans micrographs to per-worm measurements and a figure.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in _MODULES:
        if find_spec(f"wormsight.cli.{module}"):
            cli.add_typer(import_module(f"wormsight.cli.{module}").commands)
    return cli


def main() -> None:
    try:
        build_cli()(prog_name="wormsight")
    except (WormsightError, OSError) as error:
        sys.exit(f"Error: {error}")
