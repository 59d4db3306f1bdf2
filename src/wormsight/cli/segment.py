"""`wormsight segment`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from wormsight.cli.options import (
    Channels,
    Page,
    Pattern,
    PixelSize,
    Regions,
    ResetOptions,
    Spots,
    Stain,
    Time,
    Z,
    with_remembered,
)
from wormsight.cli.printing import exit_on_problems, progress_bar

commands = typer.Typer()
_INTERRUPTED = 130


def _limit(text: str, metavar: str = "PX") -> Any:
    return typer.Option(
        metavar=metavar, help=text, rich_help_panel="Limits: a worm outside them is flagged and not included"
    )


def _running(text: str, metavar: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Running")


@commands.command()
def segment(
    context: typer.Context,
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT", help="Image files or folders.", readable=False)
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The results folder. A rerun continues it.")],
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="Instead of the shipped model.")] = None,
    worm_width: Annotated[
        float | None, typer.Option(metavar="PX", help="A typical worm's width, instead of finding it.")
    ] = None,
    head_marker: Annotated[
        str | None, typer.Option(metavar="CHANNEL", help="A channel that is brightest at the head end.")
    ] = None,
    profile_bins: Annotated[
        int, typer.Option(metavar="N", help="Bins from head to tail in profiles.csv.")
    ] = 20,
    reset_options: ResetOptions = False,
    region: Regions = None,
    spots: Spots = None,
    stain: Stain = None,
    channels: Channels = None,
    pattern: Pattern = None,
    pixel_size: PixelSize = None,
    z: Z = None,
    time: Time = None,
    page: Page = None,
    min_length: Annotated[str | None, _limit("Least length, in pixels or as 800um.", "SIZE")] = None,
    max_length: Annotated[str | None, _limit("Greatest length.", "SIZE")] = None,
    min_width: Annotated[str | None, _limit("Least width, at the worm's widest.", "SIZE")] = None,
    max_width: Annotated[str | None, _limit("Greatest width.", "SIZE")] = None,
    min_ratio: Annotated[float | None, _limit("Least length / width.", "RATIO")] = None,
    max_ratio: Annotated[float | None, _limit("Greatest length / width.", "RATIO")] = None,
    border: Annotated[int, _limit("A worm this near the image's edge counts as cut.")] = 0,
    keep_edge: Annotated[
        bool,
        typer.Option("--keep-edge", help="Turn the border rule off, and include worms that the edge cuts."),
    ] = False,
    workers: Annotated[int | None, _running("Use this many cores, instead of all.", "N")] = None,
    scheduler: Annotated[str | None, _running("Run on the Dask cluster at this address.", "ADDRESS")] = None,
) -> None:
    """Find and measure the worms in images."""
    from wormsight.cli.run_summary import summary_of
    from wormsight.images.options import ReadOptions
    from wormsight.measure.assays import Assays
    from wormsight.results import batch
    from wormsight.results.models import remembered_model
    from wormsight.results.remembered import RunOptions
    from wormsight.segment.model_file import SHIPPED_MODEL
    from wormsight.segment.settings import Limits, SegmentSettings

    limits = Limits(
        min_ratio=min_ratio, max_ratio=max_ratio, border=None if keep_edge else border
    ).with_sizes(min_length=min_length, max_length=max_length, min_width=min_width, max_width=max_width)
    given = RunOptions(
        ReadOptions(channels, pixel_size, z, time, page, pattern),
        SegmentSettings(worm_width, head_marker, limits),
        profile_bins,
        Assays.of(region or (), spots or (), stain),
    )
    last_model = None if model or reset_options else remembered_model(out)
    chosen = with_remembered(context, out, given, last_model)
    found = batch.find_images(inputs, out, chosen.options)
    if not found.sources:
        exit_on_problems(found.problems or [f"no images in {', '.join(map(str, inputs))}."])
    if found.pairing:
        typer.echo(found.pairing)
    try:
        with progress_bar("Segmenting") as progress:
            run = batch.segment(
                found,
                out,
                model=model or last_model or SHIPPED_MODEL,
                **vars(chosen),
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )
    except KeyboardInterrupt:
        typer.echo("Stopped. The finished images are safe: run this again to continue.", err=True)
        os._exit(_INTERRUPTED)  # an ordinary exit would wait for the images in hand
    typer.echo(summary_of(run, out))
    exit_on_problems(run.problems)
