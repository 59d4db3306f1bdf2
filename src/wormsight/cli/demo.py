"""`wormsight demo`."""

from pathlib import Path
from typing import Annotated

import typer

from wormsight.cli.analyze import print_analysis
from wormsight.cli.printing import progress_bar

commands = typer.Typer()


@commands.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the images and results.")],
) -> None:
    """Do the whole job on a simulated experiment."""
    from wormsight import demo as simulated

    with progress_bar("Simulating, segmenting and analysing") as progress:
        done = simulated.demo(out, progress)
    typer.echo(f"Worms: {out / 'worms.csv'}\nOverlays: {out / 'overlays'}")
    print_analysis(done, out)
