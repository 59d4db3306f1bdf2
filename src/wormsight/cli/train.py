"""`train` and `convert`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from wormsight.cli.printing import print_table, progress_bar
from wormsight.wording import counted

if TYPE_CHECKING:
    from wormsight.train.run import Outcome

commands = typer.Typer()

_SHOWN = {
    "pq": "Panoptic quality",
    "s50": "Found / (true + false)",
    "sq": "Outline overlap (IoU)",
    "fn": "Missed per image",
    "fp": "False per image",
    "heads": "Heads right",
}


@commands.command()
def train(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Results folders with imported or reviewed images.")
    ],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    start: Annotated[
        Path | None,
        typer.Option("--from", metavar="MODEL", help="Fine-tune this model, not the shipped one."),
    ] = None,
    recipe: Annotated[
        Literal["auto", "tracing", "paper", "round"] | None,
        typer.Option(help="By default it follows the labels and the starting model."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Finish in about this time.")] = None,
    steps: Annotated[int | None, typer.Option(help="Finish after this many optimiser steps.")] = None,
    device: Annotated[
        Literal["auto", "cpu", "cuda"] | None, typer.Option(help="By default a GPU, if there is one.")
    ] = None,
    validation_share: Annotated[
        float | None, typer.Option(help="The share of images to set aside: 0.2 by default, 0 for none.")
    ] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="More settings. Options replace them.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue from MODEL's last checkpoint.")] = False,
) -> None:
    """Train or fine-tune a model on your own labelled images."""
    from wormsight.train import run
    from wormsight.train.settings import read_settings

    chosen = read_settings(
        settings,
        recipe=recipe,
        minutes=minutes,
        steps=steps,
        device=device,
        validation_share=validation_share,
    )
    with progress_bar("Training") as progress:
        outcome = run.train(folders, out, chosen, start=start, resume=resume, progress=progress)
    _print_outcome(outcome)


@commands.command()
def convert(
    checkpoint: Annotated[Path, typer.Argument(metavar="FILE.pth", help="A checkpoint of SegBio's U-Net.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    more_channel: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Names each input channel after the first.")
    ] = None,
) -> None:
    """Turn a SegBio checkpoint into a model, running none of its code."""
    from wormsight.train.paper.convert import convert_checkpoint

    network = convert_checkpoint(checkpoint, out, more_channel or ())
    typer.echo(f"Wrote {out}: depth {network.depth}, {network.filters} filters; {', '.join(network.maps)}.")


def _print_outcome(outcome: Outcome) -> None:
    images, steps = counted(len(outcome.learnt_from), "image"), counted(outcome.steps, "step")
    typer.echo(f"Wrote {outcome.model}: the {outcome.recipe} recipe, {steps} on {images}.")
    typer.echo(f"The log and the loss plot are in {outcome.journal}.")
    if outcome.steps < outcome.usual_steps / 10:
        typer.echo(
            f"This recipe usually takes {outcome.usual_steps:,} steps, so a longer run may do far better."
        )
    before, after = outcome.before, outcome.after
    if after is None:
        typer.echo("No image was set aside, so the model has no scores.")
        return
    columns = {"before": before, "after": after} if before else {"after": after}
    rows = [
        [label, *(f"{scores[key]:.3f}" if key in scores else "-" for scores in columns.values())]
        for key, label in _SHOWN.items()
        if key in after
    ]
    typer.echo()
    print_table([f"On {counted(len(outcome.scored), 'image')} set aside", *columns], rows)
    if before and after["pq"] < before["pq"]:
        typer.echo("\nThe starting model did better on these images. Keep using it, or review more images.")
