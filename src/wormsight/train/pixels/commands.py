"""What `pixels train`, `pixels rank` and `pixels compare` do, as functions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from wormsight.atomic import write_atomically
from wormsight.errors import Option, WormsightError
from wormsight.images.discover import find_fields
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.pixels.bank import RANKING_BANK
from wormsight.pixels.classifier import Preparation
from wormsight.pixels.prepare import Levels, Region
from wormsight.pixels.ranking import Ranked, ranked
from wormsight.progress import Progress, unwatched
from wormsight.results.cells import csv_text
from wormsight.segment.tree_model import TreeModel
from wormsight.train.output import check_output, write_model
from wormsight.train.pixels.labelled import from_results, from_scribbles, prepare_images
from wormsight.train.pixels.recipe import TreeRecipe
from wormsight.train.pixels.rows import PreparedImage, training_set
from wormsight.train.pixels.training import train_on_images

if TYPE_CHECKING:
    from wormsight.train.pixels.compare import Comparison


@dataclass(frozen=True)
class MarkedImages:
    """Results folders or, with a folder of `scribbles`, images."""

    inputs: Sequence[Path | str]
    scribbles: Path | str | None = None
    options: ReadOptions = ReadOptions()

    def images(self, recipe: TreeRecipe) -> tuple[list[PreparedImage], Preparation]:
        inputs = [*map(Path, self.inputs)]
        if self.scribbles:
            return prepare_images(from_scribbles(inputs, Path(self.scribbles), self.options), recipe)
        if self.options != ReadOptions():
            raise WormsightError(
                "A results folder records how its images are read. ",
                Option("channels"),
                " and ",
                Option("pixel-size"),
                " are for images with ",
                Option("scribbles"),
                ".",
            )
        return prepare_images(from_results(inputs), recipe)


def train_tree(
    labels: MarkedImages, out: Path | str, recipe: TreeRecipe = TreeRecipe(), progress: Progress = unwatched
) -> TreeModel:
    check_output(Path(out))
    model = train_on_images(*labels.images(recipe), recipe, progress)
    write_model(model.file, Path(out))
    return model


def rank_attributes(
    labels: MarkedImages,
    recipe: TreeRecipe = TreeRecipe(RANKING_BANK, rows=50_000),
    out: Path | str | None = None,
    progress: Progress = unwatched,
) -> list[Ranked]:
    """The most informative first. `out` is a folder for ranking.csv."""
    table = training_set(labels.images(recipe)[0], recipe.bank, recipe.rows, progress)
    ranking = ranked(table.rows, table.is_worm, recipe.bank.names)
    if out:
        write_ranking(ranking, Path(out))
    return ranking


def write_ranking(ranking: Sequence[Ranked], folder: Path) -> None:
    rows = [[str(rank), name, f"{gain:.6f}"] for rank, (name, gain, _) in enumerate(ranking, start=1)]
    write_atomically(folder / "ranking.csv", csv_text([["rank", "attribute", "info_gain"], *rows]).encode())


def compare_classifiers(
    labels: MarkedImages,
    recipe: TreeRecipe = TreeRecipe(rows=20_000),
    out: Path | str | None = None,
    folds: int = 10,
    cutoffs: Sequence[int] = (),
    progress: Progress = unwatched,
) -> Comparison:
    """Also attribute subsets and size cut-offs. `out` is a folder for the tables and the histogram."""
    from wormsight.train.pixels import compare, report  # scikit-learn and Matplotlib are slow to load

    comparison = compare.compare(labels.images(recipe)[0], recipe, folds, cutoffs, progress)
    if out:
        report.write_comparison(comparison, Path(out))
    return comparison


def reference_levels(path: Path, region: Region | None = None) -> Levels:
    found = find_fields([path])
    if found.problems or len(found.sources) != 1:
        raise WormsightError("\n".join(found.problems) or f"{path}: the reference must be one image.")
    return Levels.of(read_field(found.sources[0]).image, region)
