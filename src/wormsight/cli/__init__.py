"""The command line: parsing and printing only. Commands import their work when they run."""

import gc
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from wormsight.errors import WormsightError
from wormsight.results.processes import WORKER_FLAG, serve

# Each module has a Typer called `commands`. This is their order in the help.
_MODULES = ("demo", "segment", "app", "analyze", "lipids", "exchange", "evaluate", "train", "pixels")
_HELP = ["-h", "--help"]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"wormsight {version('wormsight')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """What goes before a command."""


def build_cli() -> typer.Typer:
    cli = typer.Typer(
        help="From C. elegans micrographs to per-worm measurements and a figure.",
        no_args_is_help=True,
        add_completion=False,
        # Boxes group a command's options. The list of commands has no need of them, and comes twice as fast.
        rich_markup_mode="rich" if set(sys.argv[1:]) - set(_HELP) else None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": _HELP},
        callback=_options,
    )
    for module in _MODULES:
        cli.add_typer(import_module(f"wormsight.cli.{module}").commands)
    return cli


def main() -> None:
    gc.set_threshold(50_000)  # by default, a tenth of the time goes to searching young objects for cycles
    if sys.argv[1:] == [WORKER_FLAG]:
        serve()
    if isinstance(sys.stdout, TextIOWrapper):  # a name in another script must not end a run on Windows
        sys.stdout.reconfigure(errors="replace")
    try:
        build_cli()(prog_name="wormsight")
    except (WormsightError, OSError) as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        sys.exit(f"Internal error: {type(error).__name__}: {error}\nSet PYTHONDEVMODE=1 to see where.")
