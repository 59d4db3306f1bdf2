"""`wormsight evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from wormsight.cli.printing import print_table, progress_bar
from wormsight.wording import counted

commands = typer.Typer()


@commands.command()
def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    truth: Annotated[
        Path | None,
        typer.Argument(
            metavar="TRUTH",
            help="A COCO file or an imported folder. By default, the reviewed worms.",
        ),
    ] = None,
    pictures: Annotated[
        bool, typer.Option(help="Draw each image's false and missed areas, and plot the scores.")
    ] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print the means as JSON.")] = False,
) -> None:
    """Score the worms against labels or corrections."""
    from wormsight.evaluation.evaluate import evaluate
    from wormsight.evaluation.summary import TITLES

    with progress_bar("Scoring") as progress:
        result = evaluate(folder, truth, pictures=pictures, progress=progress)
    if pictures:
        from wormsight.experiment.figures.scores import write_scores_figure

        write_scores_figure(result.images, result.path)
    if as_json:
        means = {key: round(figure.mean, 4) for key, figure in result.summary.items()}
        typer.echo(json.dumps({"images": len(result.images), **means}))
    else:
        rows = [
            [
                f"{TITLES[key]} ({key})",
                *("" if x is None else f"{x:.4f}" for x in figure[:3]),
                str(figure.images),
            ]
            for key, figure in result.summary.items()
        ]
        print_table([counted(len(result.images), "image"), "Mean", "SD", "Pooled", "Images"], rows)
        typer.echo(f"Each image's scores{' and picture' if pictures else ''}: {folder / result.path.name}")
    for note in result.notes:
        typer.echo(note, err=True)
