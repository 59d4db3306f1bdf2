"""`wormsight segment`."""

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wormsight.cli.options import Channels, Page, PixelSize, Time, Z
from wormsight.cli.printing import exit_on_problems, progress_bar
from wormsight.wording import counted

if TYPE_CHECKING:
    from wormsight.results.batch import Run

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
    channels: Channels = None,
    pixel_size: PixelSize = None,
    z: Z = None,
    time: Time = None,
    page: Page = None,
    min_length: Annotated[float | None, _limit("Least length.")] = None,
    max_length: Annotated[float | None, _limit("Greatest length.")] = None,
    min_width: Annotated[float | None, _limit("Least width, at the worm's widest.")] = None,
    max_width: Annotated[float | None, _limit("Greatest width.")] = None,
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
    from wormsight.images.options import ReadOptions
    from wormsight.results import batch
    from wormsight.segment.settings import Limits, SegmentSettings

    limits = Limits(
        min_length, max_length, min_width, max_width, min_ratio, max_ratio, None if keep_edge else border
    )
    found = batch.find_images(inputs, out, ReadOptions(channels, pixel_size, z, time, page))
    if not found.sources:
        exit_on_problems(found.problems or [f"no images in {', '.join(map(str, inputs))}."])
    if found.pairing:
        typer.echo(found.pairing)
    try:
        with progress_bar("Segmenting") as progress:
            run = batch.segment(
                found,
                out,
                model=model,
                settings=SegmentSettings(worm_width, head_marker, limits),
                profile_bins=profile_bins,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )
    except KeyboardInterrupt:
        typer.echo("Stopped. The finished images are safe: run this again to continue.", err=True)
        os._exit(_INTERRUPTED)  # an ordinary exit would wait for the images in hand
    _print_summary(run, out)
    exit_on_problems(run.problems)


def _print_summary(run: "Run", out: Path) -> None:
    left_out, notices = run.folder.left_out(), run.folder.manifest.notices
    index = run.folder.index().values()
    images = [summary for summary in index if summary.name not in left_out]
    worms, included = sum(image.worms for image in images), sum(image.included for image in images)
    excluded = (
        f"; {worms - included:,} not included (see `exclusion` in worms.csv)" if worms > included else ""
    )
    lines = [f"{counted(worms, 'worm')} in {counted(len(images), 'image')}{excluded}."]
    if empty := sum(not image.worms for image in images):
        lines.append(f"No worms in {counted(empty, 'image')}.")
    if run.kept:
        lines.append(f"{counted(run.kept, 'image')} already done.")
    if run.redone:
        lines.append(
            f"{counted(run.redone, 'image')} done again: the image, the settings or the model changed."
        )
    if protected := sum(image.protected for image in images):
        lines.append(f"{counted(protected, 'image')} reviewed or edited by a person: those worms are kept.")
    amiss = Counter(notices[summary.revision] for summary in index if summary.revision in notices)
    for notice, count in amiss.items():
        fate = "still in" if notice.in_tables else "left out of"
        lines.append(f"{counted(count, 'image')} {fate} the tables: {notice.text} (see images.csv).")
    lines += [
        f"{report} is from before this run: `{command}` brings it up to date."
        for report, command in (("report.html", "analyze"), ("lipids.html", "lipids"))
        if (out / report).exists()
    ]
    lines += [*run.notes, f"Table: {out / 'worms.csv'}", f"Overlays: {out / 'overlays'}"]
    typer.echo("\n".join(lines))
