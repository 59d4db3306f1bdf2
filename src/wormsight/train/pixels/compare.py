"""Classifiers, attribute subsets and size cut-offs, each scored on images that it did not learn from."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from wormsight.errors import WormsightError
from wormsight.evaluation.pixels import PixelCounts
from wormsight.pixels.bank import SUBSETS
from wormsight.pixels.classifier import regions_of, worm_probability
from wormsight.pixels.j48.learn import balanced
from wormsight.progress import Progress, unwatched
from wormsight.train.pixels.peers import PEERS
from wormsight.train.pixels.recipe import TreeRecipe
from wormsight.train.pixels.rows import BACKGROUND, WORM, PreparedImage, TrainingSet, training_set
from wormsight.train.pixels.training import learn, sizes_of

_CUTOFF_SHARES = (0.5, 0.75, 1, 1.25, 1.5, 2)  # of the cut-off that training would choose
Fit = Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], np.ndarray]]


class Trial(NamedTuple):
    name: str
    counts: list[PixelCounts]  # of each image
    seconds: float | None = None  # of CPU time, to build one classifier


@dataclass(frozen=True, eq=False)
class Comparison:
    folds: int
    classifiers: list[Trial]
    subsets: list[Trial]
    cutoffs: list[Trial]
    min_area: float  # the cut-off that training would choose
    regions: np.ndarray  # of each predicted region: its area, and its pixels marked worm and background


def compare(
    images: Sequence[PreparedImage],
    recipe: TreeRecipe,
    folds: int = 10,
    cutoffs: Sequence[int] = (),
    progress: Progress = unwatched,
) -> Comparison:
    """All classifiers and subsets get the same pixels and folds. Classes are balanced within each fold."""
    table = training_set(images, recipe.bank, recipe.rows)
    held_out = _folds(table, folds)
    wide_bank = replace(SUBSETS[7], max_sigma=SUBSETS[8].max_sigma)
    wide = training_set(images, wide_bank, recipe.rows)

    def trials() -> Iterator[Trial]:
        yield _trial("J48", partial(_j48, recipe), table, held_out)
        for name, peer in PEERS.items():
            yield _trial(name, partial(_peer, peer, recipe.balance), table, held_out)
        for number, bank in SUBSETS.items():
            name = f"{number}: {' + '.join(bank.families)}, {bank.min_sigma}-{bank.max_sigma}"
            part = wide._replace(rows=wide.rows[:, np.isin(wide_bank.names, bank.names)])
            yield _trial(name, partial(_j48, replace(recipe, bank=bank)), part, held_out)

    done, classifiers = [], 1 + len(PEERS)
    for trial in trials():
        done.append(trial)
        progress(len(done), classifiers + len(SUBSETS))
    min_area = sizes_of(images, learn(table.rows, table.is_worm, recipe), recipe).min_area
    regions = list(_regions(images, recipe, table, held_out))
    tried = sorted({0, *(cutoffs or (round(share * min_area) for share in _CUTOFF_SHARES))})
    by_size = [Trial(str(cutoff), [_filtered(image, cutoff) for image in regions]) for cutoff in tried]
    pooled = np.vstack([image[1:] for image in regions])
    return Comparison(len(held_out), done[:classifiers], done[classifiers:], by_size, min_area, pooled)


def _folds(table: TrainingSet, folds: int) -> list[np.ndarray]:
    """For each fold, which rows it holds out. Images with both classes are dealt first, one to a fold."""
    both = np.intersect1d(table.image[table.is_worm], table.image[~table.is_worm])
    if len(both) < 2 or folds < 2:
        raise WormsightError(
            "Comparing needs at least two folds, and two images marked with both worm and background,"
            " because each image is scored by classifiers that have not seen it."
        )
    order, folds = np.r_[both, np.setdiff1d(table.image, both)], min(folds, len(both))
    return [np.isin(table.image, order[fold::folds]) for fold in range(folds)]


def _j48(recipe: TreeRecipe, rows: np.ndarray, is_worm: np.ndarray) -> Callable:
    tree = learn(rows, is_worm, recipe)
    return lambda new: tree.worm_probability(new[:, np.isin(recipe.bank.names, tree.names)]) >= 0.5


def _peer(make: Callable, balance: bool, rows: np.ndarray, is_worm: np.ndarray) -> Callable:
    chosen = balanced(is_worm) if balance else slice(None)
    return make().fit(rows[chosen], is_worm[chosen]).predict


def _trial(name: str, fit: Fit, table: TrainingSet, held_out: list[np.ndarray]) -> Trial:
    predicted, seconds = np.zeros(len(table.rows), bool), []
    for test in held_out:
        start = time.process_time()
        predict = fit(table.rows[~test], table.is_worm[~test])
        seconds.append(time.process_time() - start)
        predicted[test] = predict(table.rows[test])
    outcome = 2 * ~predicted + ~table.is_worm  # in the order of PixelCounts
    images = (table.image == number for number in np.unique(table.image))
    counts = [np.bincount(outcome[own], table.weight[own], 4).round().astype(int) for own in images]
    return Trial(name, [PixelCounts(*image.tolist()) for image in counts], float(np.median(seconds)))


def _regions(
    images: Sequence[PreparedImage], recipe: TreeRecipe, table: TrainingSet, held_out: list[np.ndarray]
) -> Iterator[np.ndarray]:
    """For each image, a row for the predicted background and then one for each region."""
    for test in held_out:
        tree = learn(table.rows[~test], table.is_worm[~test], recipe)
        for image in (images[number] for number in np.unique(table.image[test])):
            labels, areas = regions_of(
                worm_probability(tree, image.attributes, recipe.bank, recipe.smoothing)
            )
            marked = (np.bincount(labels[image.marks == m], minlength=len(areas)) for m in (WORM, BACKGROUND))
            yield np.column_stack([areas, *marked])


def _filtered(regions: np.ndarray, cutoff: int) -> PixelCounts:
    kept = regions[:, 0] >= max(cutoff, 1)
    return PixelCounts(*regions[kept, 1:].sum(axis=0).tolist(), *regions[~kept, 1:].sum(axis=0).tolist())
