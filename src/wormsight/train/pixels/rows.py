"""Marked images at the tree's scale, and the table of training rows drawn from them."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from wormsight.errors import WormsightError
from wormsight.exchange.labels import check_same_size
from wormsight.geometry.mask import Shape
from wormsight.geometry.scaling import resized
from wormsight.pixels.bank import Attributes, FilterBank
from wormsight.pixels.classifier import MAX_VALUES
from wormsight.progress import Progress, unwatched
from wormsight.results.workers import cores
from wormsight.worm import Worm

UNMARKED, WORM, BACKGROUND = 0, 1, 2
_MOST_THREADS = 4  # each holds an image's planes
_NEAR = 0.4  # worm widths
_NEAR_SHARE = 0.75  # of the background rows


@dataclass(frozen=True, eq=False)
class PreparedImage:
    attributes: Attributes
    marks: np.ndarray
    worm_areas: tuple[float, ...] = ()  # where the marks are whole worms
    worm_widths: tuple[float, ...] = ()

    @classmethod
    def of(cls, attributes: Attributes, marks: np.ndarray, worms: Sequence[Worm] = ()) -> Self:
        """From marks and worms at the size of the original image."""
        shape = attributes.image.shape
        # The class with more of a pixel gets it, so that shrinking loses no thin scribble.
        lead = resized((marks == WORM).astype(np.float32) - (marks == BACKGROUND), shape)
        small = np.select([lead > 1e-4, lead < -1e-4], [WORM, BACKGROUND], UNMARKED).astype(np.uint8)
        ratio = small.size / marks.size
        areas = tuple(worm.mask.area * ratio for worm in worms)
        return cls(attributes, small, areas, tuple(worm.width * ratio**0.5 for worm in worms))

    def draw(self, quota: float | None, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The flat indices of all marked pixels or of about `quota`, and how many each stands for."""
        random, pixels, weights = np.random.default_rng(seed), [], []
        for stratum, share in self._strata():
            members = np.flatnonzero(stratum)
            count = min(len(members), math.ceil(share * quota)) if quota else len(members)
            pixels.append(random.choice(members, count, replace=False))
            weights.append(np.full(count, len(members) / max(count, 1)))
        return np.concatenate(pixels), np.concatenate(weights)

    def _strata(self) -> list[tuple[np.ndarray, float]]:
        """Groups of pixels, each with its share of the rows.

        Around whole worms, much of the background is drawn from just outside them. Drawn evenly,
        it would hardly hold any of their glow, and a balanced tree would make every worm too wide.
        """
        worm, background = self.marks == WORM, self.marks == BACKGROUND
        if not self.worm_widths:
            return [(worm, 0.5), (background, 0.5)]
        distance = cv2.distanceTransform((~worm).view(np.uint8), cv2.DIST_L2, 3)
        near = background & (distance <= _NEAR * np.median(self.worm_widths))
        return [(worm, 0.5), (near, _NEAR_SHARE / 2), (background & ~near, (1 - _NEAR_SHARE) / 2)]


class TrainingSet(NamedTuple):
    rows: np.ndarray
    is_worm: np.ndarray
    image: np.ndarray  # which one each row came from
    weight: np.ndarray  # how many marked pixels each row stands for


def training_set(
    images: Sequence[PreparedImage], bank: FilterBank, limit: int, progress: Progress = unwatched
) -> TrainingSet:
    """Every marked pixel or, if they are more than `limit`, a seeded sample."""
    marked = _count_marks(images)
    if min(marked, limit) * len(bank.names) > MAX_VALUES // 4:
        raise WormsightError(f"With these attributes, use at most {MAX_VALUES // 4 // len(bank.names)} rows.")
    quota = None if marked <= limit else limit / len(images)

    def part(number: int) -> TrainingSet:
        image = images[number]
        pixels, weights = image.draw(quota, seed=number)
        is_worm = image.marks.ravel()[pixels] == WORM
        return TrainingSet(
            image.attributes.rows(bank, pixels), is_worm, np.full(len(pixels), number), weights
        )

    parts = []
    with ThreadPoolExecutor(min(cores(), _MOST_THREADS)) as pool:
        for done in pool.map(part, range(len(images))):
            parts.append(done)
            progress(len(parts), len(images))
    return TrainingSet(*map(np.concatenate, zip(*parts, strict=True)))


def _count_marks(images: Sequence[PreparedImage]) -> int:
    """The number of marked pixels, if both classes have some."""
    total = 0
    for name, mark in {"worm": WORM, "background": BACKGROUND}.items():
        count = sum(np.count_nonzero(image.marks == mark) for image in images)
        if not count:
            raise WormsightError(
                f"Nothing is marked as {name}. A tree needs scribbles on both worms and background."
            )
        total += int(count)
    return total


def checked_scribbles(marks: np.ndarray, shape: Shape) -> np.ndarray:
    check_same_size(marks.shape, shape)
    if (others := marks[~np.isin(marks, (UNMARKED, WORM, BACKGROUND))]).size:
        raise WormsightError(f"scribbles are 1 for worm, 2 for background and 0 elsewhere, not {others[0]}")
    return marks
