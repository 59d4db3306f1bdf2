"""What `pixels train`, `pixels rank` and `pixels compare` do, as functions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wormsight.atomic import write_atomically
from wormsight.errors import WormsightError
from wormsight.images.discover import find_fields
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.pixels.classifier import Preparation
from wormsight.pixels.prepare import Levels, Region
from wormsight.pixels.ranking import Ranked, ranked
from wormsight.results.cells import csv_text
from wormsight.segment.model_file import ModelFile
from wormsight.segment.tree_model import TreeModel
from wormsight.train.pixels.lessons import lessons_from_results, sheets_of
from wormsight.train.pixels.recipe import TreeRecipe
from wormsight.train.pixels.scribbles import lessons_from_scribbles
from wormsight.train.pixels.sheets import Progress, Sheet, table_of
from wormsight.train.pixels.training import train_on_sheets


@dataclass(frozen=True)
class MarkedImages:
    """Results folders or, with a folder of `scribbles`, images."""

    inputs: Sequence[Path]
    scribbles: Path | None = None
    options: ReadOptions = ReadOptions()

    def sheets(self, recipe: TreeRecipe) -> tuple[list[Sheet], Preparation]:
        if self.scribbles:
            return sheets_of(lessons_from_scribbles(self.inputs, self.scribbles, self.options), recipe)
        if self.options != ReadOptions():
            raise WormsightError(
                "A results folder records how its images are read. --channels and --pixel-size are for"
                " images with --scribbles."
            )
        return sheets_of(lessons_from_results(self.inputs), recipe)


def train_tree(
    labels: MarkedImages, out: Path, recipe: TreeRecipe | None = None, progress: Progress | None = None
) -> TreeModel:
    recipe = recipe or TreeRecipe()
    if out.exists():
        try:
            TreeModel(ModelFile.read(out))
        except WormsightError as error:
            raise WormsightError(f"{out} exists and is no tree model. Choose another name.") from error
    model = train_on_sheets(*labels.sheets(recipe), recipe, progress)
    model.file.write(out)
    return model


def rank_attributes(
    labels: MarkedImages, recipe: TreeRecipe, progress: Progress | None = None
) -> list[Ranked]:
    table = table_of(labels.sheets(recipe)[0], recipe.bank, recipe.rows, progress)
    return ranked(table.rows, table.is_worm, recipe.bank.names)


def reference_levels(path: Path, region: Region | None = None) -> Levels:
    found = find_fields([path])
    if found.problems or len(found.sources) != 1:
        raise WormsightError("\n".join(found.problems) or f"{path}: the reference must be one image.")
    return Levels.of(read_field(found.sources[0]).image, region)


def write_ranking(ranking: Sequence[Ranked], folder: Path) -> None:
    rows = [[str(place), name, f"{gain:.6f}"] for place, (name, gain, _) in enumerate(ranking, start=1)]
    write_atomically(folder / "ranking.csv", csv_text([["rank", "attribute", "info_gain"], *rows]).encode())
