"""From marked images to a tree model."""

from collections.abc import Sequence

import cv2
import numpy as np

from wormsight.errors import Option, WormsightError
from wormsight.images.field import Field
from wormsight.pixels.bank import Attributes
from wormsight.pixels.classifier import Preparation, Sizes, TreeSettings, regions_of, worm_probability
from wormsight.pixels.j48.learn import balanced
from wormsight.pixels.j48.tree import Tree
from wormsight.pixels.regions import OVERSIZE
from wormsight.progress import Progress, unwatched
from wormsight.segment.maps import Maps
from wormsight.segment.tree_model import TreeModel, maps_of
from wormsight.train.pixels.recipe import TreeRecipe
from wormsight.train.pixels.rows import UNMARKED, WORM, PreparedImage, checked_scribbles, training_set

_SMALL_PERCENTILE, _MIN_SHARE = 10, 0.6  # dim worms lose their ends, and must still pass the size filter
_LEAST_AREA = 4  # squared widths; a smaller region is a speck or a piece


def train_on_images(
    images: Sequence[PreparedImage],
    preparation: Preparation,
    recipe: TreeRecipe,
    progress: Progress = unwatched,
) -> TreeModel:
    table = training_set(images, recipe.bank, recipe.rows, progress)
    tree = learn(table.rows, table.is_worm, recipe)
    if not tree.names:
        raise WormsightError(
            "No attribute tells the worm marks from the background marks. Mark more, or add filter families."
        )
    return TreeModel.of(
        tree, TreeSettings(preparation, recipe.bank, recipe.smoothing, sizes_of(images, tree, recipe))
    )


def learn(rows: np.ndarray, is_worm: np.ndarray, recipe: TreeRecipe) -> Tree:
    chosen = balanced(is_worm) if recipe.balance else slice(None)
    return recipe.j48.learn(rows[chosen], is_worm[chosen], recipe.bank.names)


class ScribbleTrainer:
    """For a live preview: trains again and again on the same fields, and filters each of them only once."""

    def __init__(self, fields: Sequence[Field], recipe: TreeRecipe = TreeRecipe()) -> None:
        self._fields, self._recipe = fields, recipe
        self._preparation = self._recipe.preparation(fields)
        self._attributes = [Attributes(self._preparation.apply(field), keep=True) for field in fields]

    def train(self, scribbles: Sequence[np.ndarray | None]) -> TreeModel:
        """For each field, None or an array of its shape: 1 on worm, 2 on background, 0 elsewhere."""
        images = []
        for field, attributes, marks in zip(self._fields, self._attributes, scribbles, strict=True):
            if marks is not None and (marks != UNMARKED).any():
                images.append(PreparedImage.of(attributes, checked_scribbles(marks, field.shape)))
        return train_on_images(images, self._preparation, self._recipe)

    def preview(self, model: TreeModel, index: int) -> Maps:
        """What `model.predict` gives for that field, from the kept planes. The model comes from `train`."""
        recipe = self._recipe
        return maps_of(worm_probability(model.tree, self._attributes[index], recipe.bank, recipe.smoothing))


def sizes_of(images: Sequence[PreparedImage], tree: Tree, recipe: TreeRecipe) -> Sizes:
    """From the whole worms among the labels or, failing those, from the regions under the worm scribbles."""
    found = [size for image in images for size in zip(image.worm_areas, image.worm_widths, strict=True)]
    found = found or [size for image in images for size in _scribbled_worms(image, tree, recipe)]
    if not found:
        return Sizes(recipe.min_area or 0)
    areas, widths = np.transpose(found)
    learned = round(_MIN_SHARE * np.percentile(areas, _SMALL_PERCENTILE))
    if recipe.min_area and recipe.min_area > np.median(areas):
        raise WormsightError(
            f"The size filter of {recipe.min_area:,.0f} pixels would reject most of these worms, which"
            f" typically have {np.median(areas):,.0f} in the scaled image. Give ",
            Option("min-area", str(learned)),
            ", or less.",
        )
    min_area = learned if recipe.min_area is None else recipe.min_area
    return Sizes(min_area, float(np.median(areas)), float(np.median(widths)))


def _scribbled_worms(image: PreparedImage, tree: Tree, recipe: TreeRecipe) -> list[tuple[float, float]]:
    """The area and width of the region that holds most of each worm scribble.

    A scribbled worm may touch others. Then the image's median region stands in for its own.
    """
    labels, areas = regions_of(worm_probability(tree, image.attributes, recipe.bank, recipe.smoothing))
    on_worm = (image.marks == WORM) & (labels > 0)
    if not on_worm.any():
        return []
    strokes, under = (
        cv2.connectedComponents((image.marks == WORM).view(np.uint8))[1][on_worm],
        labels[on_worm],
    )
    scribbled = list({np.bincount(under[strokes == stroke]).argmax() for stroke in np.unique(strokes)})
    widths = 2 * cv2.distanceTransform((labels > 0).view(np.uint8), cv2.DIST_L2, 5)
    worm_sized = np.flatnonzero(areas >= _LEAST_AREA * np.median(widths[on_worm]) ** 2)
    if worm_sized.size:
        median = worm_sized[areas[worm_sized].argsort()[(worm_sized.size - 1) // 2]]
        scribbled = [median if areas[label] > OVERSIZE * areas[median] else label for label in scribbled]
    return [(areas[label], float(widths[labels == label].max())) for label in scribbled]
