"""Scribbles on worms and background, the pixel tree that is learnt from them, and its trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from wormsight.app.control.current import CurrentImage
from wormsight.app.control.project import Project
from wormsight.app.control.tools.brushes import BrushTool
from wormsight.atomic import write_atomically
from wormsight.editing.history import History
from wormsight.geometry.mask import Shape
from wormsight.images.field import Field
from wormsight.images.read import read_field
from wormsight.pixels.bank import RANKING_BANK
from wormsight.pixels.classifier import Preparation
from wormsight.progress import Progress
from wormsight.results import encoding
from wormsight.segment.maps import MapEdits, Stroke
from wormsight.segment.strokes import painted
from wormsight.segment.tree_model import TreeModel
from wormsight.train.pixels.commands import MarkedImages, compare_classifiers, rank_attributes
from wormsight.train.pixels.labelled import LabelledImage, prepare_images
from wormsight.train.pixels.recipe import TreeRecipe
from wormsight.train.pixels.rows import BACKGROUND, WORM, PreparedImage
from wormsight.train.pixels.training import ScribbleTrainer
from wormsight.worm import Point, Worm

Strokes = dict[str, tuple[Stroke, ...]]  # by image. A seed marks worm, and an erased seed background.
Captioned = list[tuple[str, list[list[str]]]]  # a caption; the headings, then the rows
TRIALS = "pixel-trials"
_ROWS, _BEST = 20_000, 50
_CAPTIONS = (
    "Classifiers, each scored on images that it did not learn from. Judge by MCC and F1."
    " Only scribbled pixels are scored, which flatters every row.",
    "Sets of filters",
    "Least areas",
)


class Scribbles:
    def __init__(self, project: Project) -> None:
        self._project, self._path = project, project.folder.path / "scribbles.json"
        self.strokes: Strokes = {}
        if self._path.is_file():
            self.strokes = encoding.read(self._path, Strokes, project.folder.path)
        self._history = History(self._store)
        self.undo, self.redo = self._history.undo, self._history.redo
        self._trainer: tuple[object, ScribbleTrainer, list[Shape]] | None = None

    @property
    def missing(self) -> list[str]:
        """The classes that have no scribble yet."""
        marked = {stroke.erase for strokes in self.strokes.values() for stroke in strokes}
        return [name for erase, name in enumerate(["worm", "background"]) if erase not in marked]

    def add(self, image: str, line: list[Point], radius: float, on_worm: bool) -> None:
        strokes = (*self.strokes.get(image, ()), Stroke("seed", tuple(line), radius, not on_worm))
        self._history.do(self.strokes, self.strokes | {image: strokes})

    def clear(self, image: str) -> None:
        if image in self.strokes:
            self._history.do(self.strokes, {name: s for name, s in self.strokes.items() if name != image})

    def examples(self) -> list[LabelledImage]:
        return [
            LabelledImage(
                partial(self._field, name), partial(lambda own, field: marks_of(own, field.shape), strokes)
            )
            for name, strokes in self.strokes.items()
        ]

    def preview(
        self, recipe: TreeRecipe, image: str, field: Field
    ) -> tuple[TreeModel, np.ndarray, list[Worm]]:
        """The tree of all scribbles, the pixels of an image that it takes for worm, and the worms in them."""
        strokes = self.strokes
        names = list(strokes)
        if self._trainer is None or self._trainer[0] != (names, recipe):
            fields = [self._field(name) for name in names]
            self._trainer = (names, recipe), ScribbleTrainer(fields, recipe), [f.shape for f in fields]
        _, trainer, shapes = self._trainer
        model = trainer.train(
            [marks_of(strokes[name], shape) for name, shape in zip(names, shapes, strict=True)]
        )
        maps = trainer.preview(model, names.index(image)) if image in names else model.predict(field)
        worms = [worm for worm in model.decode(field, maps, MapEdits()) if not worm.rejected]
        return model, maps.foreground >= 0.5, worms

    def _field(self, name: str) -> Field:
        project = self._project
        return read_field(project.sources.get(name) or project.folder.read(name).source)

    def _store(self, strokes: Strokes) -> None:
        write_atomically(self._path, msgspec.json.encode(strokes))
        self.strokes = strokes


def marks_of(strokes: tuple[Stroke, ...], shape: Shape) -> np.ndarray:
    paint = painted(MapEdits(strokes), "seed", shape, shape)
    return np.select([paint > 0, paint < 0], [WORM, BACKGROUND]).astype(np.uint8)


class Scribble(BrushTool):
    def __init__(self, current: CurrentImage, scribbles: Scribbles, on_worm: bool) -> None:
        super().__init__(current)
        self._scribbles, self._on_worm = scribbles, on_worm
        self.layer = "seed" if on_worm else "boundary"
        self.hint = (
            "Scribble inside a few worms, dim ones too."
            if on_worm
            else "Scribble on the background: close beside worms, and on anything wrongly taken for worm."
        )

    def use(self, line: list[Point]) -> None:
        self._scribbles.add(self.current.name, line, self.current.brush_radius, self._on_worm)


@dataclass(frozen=True)
class _Scribbled(MarkedImages):
    examples: Sequence[LabelledImage] = ()

    def images(self, recipe: TreeRecipe) -> tuple[list[PreparedImage], Preparation]:
        return prepare_images(self.examples, recipe)


def rank(examples: Sequence[LabelledImage], recipe: TreeRecipe, out: Path, progress: Progress) -> Captioned:
    recipe = recipe.changed(bank=RANKING_BANK, rows=_ROWS)
    ranking = rank_attributes(_Scribbled((), examples=examples), recipe, out, progress)
    rows = [[name, f"{gain:.4f}"] for name, gain, _ in ranking[:_BEST]]
    return [("The filters that tell worm from background best", [["Filter", "Gain (bits)"], *rows])]


def compare(
    examples: Sequence[LabelledImage], recipe: TreeRecipe, out: Path, progress: Progress
) -> Captioned:
    from wormsight.train.pixels.report import tables_of

    labels = _Scribbled((), examples=examples)
    comparison = compare_classifiers(labels, recipe.changed(rows=_ROWS), out, progress=progress)
    return list(zip(_CAPTIONS, tables_of(comparison).values(), strict=True))
