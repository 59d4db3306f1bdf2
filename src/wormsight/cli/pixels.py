"""`wormsight pixels`: train, show, rank and compare."""

from pathlib import Path
from typing import Annotated

import typer

from wormsight.cli import pixel_options as the
from wormsight.cli.options import Channels, PixelSize
from wormsight.cli.printing import print_table, progress_bar
from wormsight.wording import counted

commands = typer.Typer()
pixels = typer.Typer(help="The pixel classifier: a decision tree on filtered images.", no_args_is_help=True)
commands.add_typer(pixels, name="pixels")


@pixels.command()
def train(
    inputs: the.Inputs,
    out: Annotated[Path, the.option(None, "MODEL", "The model file to write.")],
    scribbles: the.Scribbles = None,
    preset: the.Preset = "default",
    rows: the.Rows = 200_000,
    subset: the.Subset = None,
    families: the.Families = None,
    sigma: the.Sigma = None,
    scale: the.Scale = None,
    levels: the.Numbers = None,
    reference: the.Reference = None,
    region: the.Part = None,
    adjust: the.Adjust = True,
    balance: Annotated[bool, typer.Option(help="Balance the classes.", rich_help_panel=the.TREE)] = True,
    prune: Annotated[bool, typer.Option(help="Prune the tree.", rich_help_panel=the.TREE)] = True,
    confidence: Annotated[
        float | None, the.option(the.TREE, "P", "Up to 0.5; a lower one prunes more.")
    ] = None,
    min_leaf: Annotated[int, the.option(the.TREE, "N", "The fewest rows in a leaf.")] = 2,
    smoothing: Annotated[
        float | None, the.option(the.TREE, "PX", "Blur the tree's output by this SD.")
    ] = None,
    min_area: Annotated[
        float | None, the.option(the.TREE, "PX", "Reject smaller regions, in pixels of the scaled image.")
    ] = None,
    channels: Channels = None,
    pixel_size: PixelSize = None,
) -> None:
    """Train a tree, by default on entropy at scales 1 to 16. Use it with `segment --model`."""
    from wormsight.pixels.j48.learn import J48
    from wormsight.train.pixels.commands import train_tree

    labels, recipe = the.lesson_of(locals())
    j48 = J48(recipe.j48.confidence if confidence is None else confidence, min_leaf, prune)
    recipe = recipe.changed(j48=j48, balance=balance, smoothing=smoothing, min_area=min_area)
    with progress_bar("Filtering") as progress:
        model = train_tree(labels, out, recipe, progress)
    typer.echo(f"Wrote {out}, from {counted(model.tree.nodes.counts[0].sum(), 'pixel')}.\n{model.summary()}")


@pixels.command()
def show(model: Annotated[Path, typer.Argument(metavar="MODEL", help="A tree's model file.")]) -> None:
    """Print a tree, as Weka does, and its settings."""
    from wormsight.segment.model_file import ModelFile
    from wormsight.segment.tree_model import TreeModel

    loaded = TreeModel(ModelFile.read(model))
    typer.echo(f"{loaded.tree.text()}\n\n{loaded.summary()}")


@pixels.command()
def rank(
    inputs: the.Inputs,
    scribbles: the.Scribbles = None,
    out: Annotated[
        Path | None, the.option(None, "FOLDER", "Write every attribute to ranking.csv here.")
    ] = None,
    top: Annotated[int, the.option(None, "N", "Print this many.", min=1)] = 50,
    preset: the.Preset = "default",
    rows: the.Rows = 50_000,
    subset: the.Subset = None,
    families: the.Families = None,
    sigma: the.Sigma = None,
    scale: the.Scale = None,
    levels: the.Numbers = None,
    adjust: the.Adjust = True,
    channels: Channels = None,
    pixel_size: PixelSize = None,
) -> None:
    """Rank attributes by information gain: by default all 20 families at scales 16 to 32, as in the paper."""
    from wormsight.pixels.bank import RANKING_BANK
    from wormsight.train.pixels.commands import rank_attributes

    with progress_bar("Filtering") as progress:
        ranking = rank_attributes(*the.lesson_of(locals(), RANKING_BANK), out, progress)
    print_table(["attribute", "gain (bits)"], [[name, f"{gain:.4f}"] for name, gain, _ in ranking[:top]])


@pixels.command()
def compare(
    inputs: the.Inputs,
    scribbles: the.Scribbles = None,
    out: Annotated[
        Path | None, the.option(None, "FOLDER", "Write the tables and the histogram here.")
    ] = None,
    folds: Annotated[int, the.option(None, "N", "At most one for each image.", min=2)] = 10,
    cutoff: Annotated[
        list[int] | None, the.option(None, "PX", "A size cut-off to try; repeat it.", min=0)
    ] = None,
    preset: the.Preset = "default",
    rows: the.Rows = 20_000,
    subset: the.Subset = None,
    families: the.Families = None,
    sigma: the.Sigma = None,
    scale: the.Scale = None,
    levels: the.Numbers = None,
    adjust: the.Adjust = True,
    channels: Channels = None,
    pixel_size: PixelSize = None,
) -> None:
    """Compare classifiers, the eight attribute subsets and size cut-offs, cross-validated by image."""
    from wormsight.train.pixels import report
    from wormsight.train.pixels.commands import compare_classifiers

    with progress_bar("Comparing") as progress:
        comparison = compare_classifiers(*the.lesson_of(locals()), out, folds, cutoff or (), progress)
    images = counted(len(comparison.cutoffs[0].counts), "image")
    typer.echo(f"{images} in {comparison.folds} folds. Judge by MCC and F1.")
    for headings, *lines in report.tables_of(comparison).values():
        typer.echo()
        print_table(headings, lines)
    typer.echo("\nSizes of the predicted regions:")
    print_table(*report.size_table(comparison))
