"""`pixels rank` and `pixels compare` on the app's scribbles."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wormsight.pixels.bank import RANKING_BANK
from wormsight.pixels.classifier import Preparation
from wormsight.progress import Progress
from wormsight.train.pixels.commands import MarkedImages, compare_classifiers, rank_attributes
from wormsight.train.pixels.lessons import Lesson, sheets_of
from wormsight.train.pixels.recipe import TreeRecipe
from wormsight.train.pixels.sheets import Sheet

Tables = list[tuple[str, list[list[str]]]]  # a caption; the headings, then the rows
FOLDER = "pixel-trials"
_ROWS, _BEST = 20_000, 50
_CAPTIONS = (
    "Classifiers, each scored on images that it did not learn from. Judge by MCC and F1."
    " Only scribbled pixels are scored, which flatters every row.",
    "Sets of filters",
    "Least areas",
)


@dataclass(frozen=True)
class _Scribbled(MarkedImages):
    lessons: Sequence[Lesson] = ()

    def sheets(self, recipe: TreeRecipe) -> tuple[list[Sheet], Preparation]:
        return sheets_of(self.lessons, recipe)


def rank(lessons: Sequence[Lesson], recipe: TreeRecipe, out: Path, progress: Progress) -> Tables:
    recipe = recipe.changed(bank=RANKING_BANK, rows=_ROWS)
    ranking = rank_attributes(_Scribbled((), lessons=lessons), recipe, out, progress)
    rows = [[name, f"{gain:.4f}"] for name, gain, _ in ranking[:_BEST]]
    return [("The filters that tell worm from background best", [["Filter", "Gain (bits)"], *rows])]


def compare(lessons: Sequence[Lesson], recipe: TreeRecipe, out: Path, progress: Progress) -> Tables:
    from wormsight.train.pixels.report import tables_of

    labels = _Scribbled((), lessons=lessons)
    comparison = compare_classifiers(labels, recipe.changed(rows=_ROWS), out, progress=progress)
    return list(zip(_CAPTIONS, tables_of(comparison).values(), strict=True))
