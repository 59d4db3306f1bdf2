"""`wormsight pixels`: train, show, rank and compare."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wormsight.cli.options import Channels, PixelSize
from wormsight.cli.printing import print_table, progress_bar
from wormsight.errors import WormsightError
from wormsight.wording import counted

if TYPE_CHECKING:
    from wormsight.pixels.bank import FilterBank
    from wormsight.pixels.prepare import Levels, Region
    from wormsight.train.pixels.commands import MarkedImages

commands = typer.Typer()
pixels = typer.Typer(help="The pixel classifier: a decision tree on filtered images.", no_args_is_help=True)
commands.add_typer(pixels, name="pixels")
_FILTERS, _PREPARING, _TREE = "Attributes", "Preparing images (for segmentation only)", "Tree and size filter"


def _option(panel: str | None, metavar: str, text: str, **limits: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel, **limits)


Inputs = Annotated[
    list[Path],
    typer.Argument(metavar="DIR...", help="Results folders with reviewed images; with --scribbles, images."),
]
Scribbles = Annotated[
    Path | None,
    _option(None, "FOLDER", "Label images named as the images: 1 worm, 2 background, 0 unmarked."),
]
Preset = Annotated[
    Literal["default", "paper"],
    typer.Option(
        help="paper: images 694 pixels wide, Weka's pruning, no smoothing, a 4000-pixel size filter."
    ),
]
Rows = Annotated[int, _option(None, "N", "Draw at most this many marked pixels.", min=100)]
Subset = Annotated[int | None, _option(_FILTERS, "1-8", "One of the paper's subsets.", min=1, max=8)]
Families = Annotated[str | None, _option(_FILTERS, "NAME,...", "Filter families by Weka's names, or all.")]
Sigma = Annotated[tuple[int, int] | None, _option(_FILTERS, "MIN MAX", "The range of scales, doubling.")]
Scale = Annotated[float | None, _option(_PREPARING, "FACTOR", "Scale images by this, such as 0.5.")]
Numbers = Annotated[tuple[float, float] | None, _option(_PREPARING, "MEAN SD", "Adjust to these, of 0-255.")]
Reference = Annotated[Path | None, _option(_PREPARING, "IMAGE", "Adjust to this image's mean and SD.")]
Part = Annotated[
    tuple[int, int, int, int] | None,
    _option(_PREPARING, "X Y WIDTH HEIGHT", "Use this part of the reference."),
]
Adjust = Annotated[bool, typer.Option(help="Adjust brightness and contrast.", rich_help_panel=_PREPARING)]


@pixels.command()
def train(
    inputs: Inputs,
    out: Annotated[Path, _option(None, "MODEL", "The model file to write.")],
    scribbles: Scribbles = None,
    preset: Preset = "default",
    rows: Rows = 200_000,
    subset: Subset = None,
    families: Families = None,
    sigma: Sigma = None,
    scale: Scale = None,
    levels: Numbers = None,
    reference: Reference = None,
    region: Part = None,
    adjust: Adjust = True,
    balance: Annotated[bool, typer.Option(help="Balance the classes.", rich_help_panel=_TREE)] = True,
    prune: Annotated[bool, typer.Option(help="Prune the tree.", rich_help_panel=_TREE)] = True,
    confidence: Annotated[float | None, _option(_TREE, "P", "Up to 0.5; a lower one prunes more.")] = None,
    min_leaf: Annotated[int, _option(_TREE, "N", "The fewest rows in a leaf.")] = 2,
    smoothing: Annotated[float | None, _option(_TREE, "PX", "Blur the tree's output by this SD.")] = None,
    min_area: Annotated[
        float | None, _option(_TREE, "PX", "Reject smaller regions, in pixels of the scaled image.")
    ] = None,
    channels: Channels = None,
    pixel_size: PixelSize = None,
) -> None:
    """Train a tree, by default on entropy at scales 1 to 16. Use it with `segment --model`."""
    from wormsight.pixels.j48.learn import J48
    from wormsight.train.pixels.commands import train_tree
    from wormsight.train.pixels.recipe import PRESETS

    recipe = PRESETS[preset].changed(
        bank=_bank(PRESETS[preset].bank, subset, families, sigma),
        levels=_levels(levels, reference, region),
        j48=J48(PRESETS[preset].j48.confidence if confidence is None else confidence, min_leaf, prune),
        rows=rows,
        scale=scale,
        adjust=adjust,
        balance=balance,
        smoothing=smoothing,
        min_area=min_area,
    )
    with progress_bar("Filtering") as progress:
        model = train_tree(_labels(inputs, scribbles, channels, pixel_size), out, recipe, progress)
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
    inputs: Inputs,
    scribbles: Scribbles = None,
    out: Annotated[Path | None, _option(None, "FOLDER", "Write every attribute to ranking.csv here.")] = None,
    top: Annotated[int, _option(None, "N", "Print this many.", min=1)] = 50,
    preset: Preset = "default",
    rows: Rows = 50_000,
    subset: Subset = None,
    families: Families = None,
    sigma: Sigma = None,
    scale: Scale = None,
    levels: Numbers = None,
    adjust: Adjust = True,
    channels: Channels = None,
    pixel_size: PixelSize = None,
) -> None:
    """Rank attributes by information gain: by default all 20 families at scales 16 to 32, as in the paper."""
    from wormsight.pixels.bank import RANKING_BANK
    from wormsight.train.pixels.commands import rank_attributes, write_ranking
    from wormsight.train.pixels.recipe import PRESETS

    bank = _bank(RANKING_BANK, subset, families, sigma)
    recipe = PRESETS[preset].changed(bank=bank, rows=rows, scale=scale, levels=_levels(levels), adjust=adjust)
    with progress_bar("Filtering") as progress:
        ranking = rank_attributes(_labels(inputs, scribbles, channels, pixel_size), recipe, progress)
    print_table(["attribute", "gain (bits)"], [[name, f"{gain:.4f}"] for name, gain, _ in ranking[:top]])
    if out:
        write_ranking(ranking, out)


@pixels.command()
def compare(
    inputs: Inputs,
    scribbles: Scribbles = None,
    out: Annotated[Path | None, _option(None, "FOLDER", "Write the tables and the histogram here.")] = None,
    folds: Annotated[int, _option(None, "N", "At most one for each image.", min=2)] = 10,
    cutoff: Annotated[
        list[int] | None, _option(None, "PX", "A size cut-off to try; repeat it.", min=0)
    ] = None,
    preset: Preset = "default",
    rows: Rows = 20_000,
    subset: Subset = None,
    families: Families = None,
    sigma: Sigma = None,
    scale: Scale = None,
    levels: Numbers = None,
    adjust: Adjust = True,
    channels: Channels = None,
    pixel_size: PixelSize = None,
) -> None:
    """Compare classifiers, the eight attribute subsets and size cut-offs, cross-validated by image."""
    from wormsight.train.pixels import report
    from wormsight.train.pixels.compare import compare as cross_validate
    from wormsight.train.pixels.recipe import PRESETS

    bank = _bank(PRESETS[preset].bank, subset, families, sigma)
    recipe = PRESETS[preset].changed(bank=bank, rows=rows, scale=scale, levels=_levels(levels), adjust=adjust)
    with progress_bar("Comparing") as progress:
        sheets, _ = _labels(inputs, scribbles, channels, pixel_size).sheets(recipe)
        comparison = cross_validate(sheets, recipe, folds, cutoff or (), progress)
    typer.echo(f"{counted(len(sheets), 'image')} in {comparison.folds} folds. Judge by MCC and F1.")
    for headings, *lines in report.tables_of(comparison).values():
        typer.echo()
        print_table(headings, lines)
    typer.echo("\nSizes of the predicted regions:")
    print_table(*report.size_table(comparison))
    if out:
        report.write_comparison(comparison, out)


def _labels(
    inputs: list[Path], scribbles: Path | None, channels: str | None, size: float | None
) -> "MarkedImages":
    from wormsight.images.options import ReadOptions
    from wormsight.train.pixels.commands import MarkedImages

    return MarkedImages(inputs, scribbles, ReadOptions(channels, size))


def _bank(
    usual: "FilterBank", subset: int | None, families: str | None, sigma: tuple[int, int] | None
) -> "FilterBank":
    from wormsight.pixels.bank import SUBSETS, FilterBank

    if subset and (families or sigma):
        raise WormsightError("A subset sets the families and the sigma range: give either it or them.")
    bank = SUBSETS[subset] if subset else usual
    names = families.split(",") if families else bank.families
    return FilterBank.named(names, *(sigma or (bank.min_sigma, bank.max_sigma)))


def _levels(
    numbers: tuple[float, float] | None, reference: Path | None = None, region: "Region | None" = None
) -> "Levels | None":
    from wormsight.pixels.prepare import Levels
    from wormsight.train.pixels.commands import reference_levels

    if (numbers and reference) or (region and not reference):
        raise WormsightError("Give either --levels or --reference. --region is a part of the reference.")
    if reference:
        return reference_levels(reference, region)
    return Levels(*numbers) if numbers else None
