"""The options that `pixels train`, `rank` and `compare` share, and the recipe that they describe."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wormsight.errors import WormsightError

if TYPE_CHECKING:
    from wormsight.pixels.bank import FilterBank
    from wormsight.pixels.prepare import Levels, Region
    from wormsight.train.pixels.commands import MarkedImages
    from wormsight.train.pixels.recipe import TreeRecipe

_FILTERS, _PREPARING, TREE = "Attributes", "Preparing images (for segmentation only)", "Tree and size filter"


def option(panel: str | None, metavar: str, text: str, **limits: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel, **limits)


Inputs = Annotated[
    list[Path],
    typer.Argument(metavar="DIR...", help="Results folders with reviewed images; with --scribbles, images."),
]
Scribbles = Annotated[
    Path | None,
    option(None, "FOLDER", "Label images named as the images: 1 worm, 2 background, 0 unmarked."),
]
Preset = Annotated[
    Literal["default", "paper"],
    typer.Option(
        help="paper: images 694 pixels wide, Weka's pruning, no smoothing, a 4000-pixel size filter."
    ),
]
Rows = Annotated[int, option(None, "N", "Draw at most this many marked pixels.", min=100)]
Subset = Annotated[int | None, option(_FILTERS, "1-8", "One of the paper's subsets.", min=1, max=8)]
Families = Annotated[str | None, option(_FILTERS, "NAME,...", "Filter families by Weka's names, or all.")]
Sigma = Annotated[tuple[int, int] | None, option(_FILTERS, "MIN MAX", "The range of scales, doubling.")]
Scale = Annotated[float | None, option(_PREPARING, "FACTOR", "Scale images by this, such as 0.5.")]
Numbers = Annotated[tuple[float, float] | None, option(_PREPARING, "MEAN SD", "Adjust to these, of 0-255.")]
Reference = Annotated[Path | None, option(_PREPARING, "IMAGE", "Adjust to this image's mean and SD.")]
Part = Annotated[
    tuple[int, int, int, int] | None,
    option(_PREPARING, "X Y WIDTH HEIGHT", "Use this part of the reference."),
]
Adjust = Annotated[bool, typer.Option(help="Adjust brightness and contrast.", rich_help_panel=_PREPARING)]


def lesson_of(given: Mapping[str, Any], bank: FilterBank | None = None) -> tuple[MarkedImages, TreeRecipe]:
    """From a command's parameters by name. `bank` replaces the preset's."""
    from wormsight.images.options import ReadOptions
    from wormsight.train.pixels.commands import MarkedImages
    from wormsight.train.pixels.recipe import PRESETS

    preset = PRESETS[given["preset"]]
    recipe = preset.changed(
        bank=_bank(bank or preset.bank, given["subset"], given["families"], given["sigma"]),
        levels=_levels(given["levels"], given.get("reference"), given.get("region")),
        **{name: given[name] for name in ("rows", "scale", "adjust")},
    )
    options = ReadOptions(given["channels"], given["pixel_size"])
    return MarkedImages(given["inputs"], given["scribbles"], options), recipe


def _bank(
    usual: FilterBank, subset: int | None, families: str | None, sigma: tuple[int, int] | None
) -> FilterBank:
    from wormsight.pixels.bank import SUBSETS, FilterBank

    if subset and (families or sigma):
        raise WormsightError("A subset sets the families and the sigma range: give either it or them.")
    bank = SUBSETS[subset] if subset else usual
    names = families.split(",") if families else bank.families
    return FilterBank.named(names, *(sigma or (bank.min_sigma, bank.max_sigma)))


def _levels(
    numbers: tuple[float, float] | None, reference: Path | None, region: Region | None
) -> Levels | None:
    from wormsight.pixels.prepare import Levels
    from wormsight.train.pixels.commands import reference_levels

    if (numbers and reference) or (region and not reference):
        raise WormsightError("Give either --levels or --reference. --region is a part of the reference.")
    if reference:
        return reference_levels(reference, region)
    return Levels(*numbers) if numbers else None
