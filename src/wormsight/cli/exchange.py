"""`wormsight import` and `wormsight export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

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
from wormsight.wording import counted

if TYPE_CHECKING:
    from wormsight.exchange.labels import Outcome

commands = typer.Typer()


@commands.command("import")
def import_(
    context: typer.Context,
    source: Annotated[
        Path,
        typer.Argument(
            help="A file or folder of labels: COCO, label images, ImageJ ROIs or SegBio's files. Or the"
            " folder's own worms.csv, in which you have changed `included` or `note`."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The results folder.")],
    images: Annotated[
        Path | None, typer.Option(help="The folder of images, if not that of the labels.")
    ] = None,
    worm_width: Annotated[
        float | None, typer.Option(min=1, help="The greatest width in pixels, for ROIs that are midlines.")
    ] = None,
    incomplete: Annotated[
        bool,
        typer.Option("--incomplete", help="Some worms have no label, and must not be taught as background."),
    ] = False,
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
) -> None:
    """Turn existing labels into a results folder, as reviewed."""
    if source.suffix.lower() in (".csv", ".xlsx"):
        from wormsight.experiment.typed_verdicts import import_verdicts

        _report("Brought the changes to", import_verdicts(source, out), out)
        return
    from wormsight.exchange.importing import import_labels
    from wormsight.images.options import ReadOptions
    from wormsight.measure.assays import Assays
    from wormsight.results.remembered import RunOptions

    given = RunOptions(
        ReadOptions(channels, pixel_size, z, time, page, pattern),
        assays=Assays.of(region or (), spots or (), stain),
    )
    chosen = with_remembered(context, out, given)
    with progress_bar("Importing") as progress:
        outcome = import_labels(
            source,
            images,
            out,
            chosen.options,
            worm_width=worm_width,
            incomplete=incomplete,
            assays=chosen.assays,
            progress=progress,
        )
    _report("Imported", outcome, out)


@commands.command()
def export(
    folder: Annotated[Path, typer.Argument(help="A results folder.")],
    out: Annotated[Path, typer.Option(help="A file for coco; a folder for the other formats.")],
    format: Annotated[
        Literal["coco", "labels", "rois", "segbio", "editor"],
        typer.Option(
            help="COCO, label images, ImageJ ROI sets, SegBio training folders, or labels with their boundary"
            " and seed layers and sizes, as SegBio's editor saves them."
        ),
    ] = "coco",
    model: Annotated[
        Path | None,
        typer.Option(help="For the format editor: the model that found the worms, if DIR has no copy."),
    ] = None,
) -> None:
    """Write the worms of a results folder for another program."""
    from wormsight.exchange.exporting import export_labels

    with progress_bar("Exporting") as progress:
        outcome = export_labels(folder, format, out, model=model, progress=progress)
    _report("Exported", outcome, out)


def _report(verb: str, outcome: Outcome, out: Path) -> None:
    for note in outcome.notes:
        typer.echo(note)
    typer.echo(f"{verb} {counted(outcome.worms, 'worm')} of {counted(outcome.images, 'image')} to {out}")
    exit_on_problems(outcome.problems)
