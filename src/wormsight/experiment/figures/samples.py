"""Choosing the worms that a report shows, and cutting them out of their images."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.study import Study
from wormsight.images.field import Field
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.worm import SURE_HEAD, Worm

MOST_GROUPS = 24
_GALLERY_WORMS, _GALLERY_IMAGES = 8, 3


@dataclass(frozen=True, eq=False)
class Sample:
    """One worm with the pixels around it, so that its image need not stay in memory."""

    image: str
    worm: Worm
    field: Field  # a box of the image
    corner: tuple[int, int]  # of that box: x, y
    alone: np.ndarray  # over that box, the worm's pixels that are no other worm's


def typical_worms(worms: pd.DataFrame) -> pd.DataFrame:
    """Evenly spaced in the table, with a sure head if enough have one. Brightness and size play no part."""
    sure = worms[worms["head_confidence"] >= SURE_HEAD]
    worms = sure if len(sure) >= min(_GALLERY_WORMS / 2, len(worms)) else worms
    images = _evenly(worms["image"].drop_duplicates(), _GALLERY_IMAGES)
    return _evenly(worms[worms["image"].isin(images)], _GALLERY_WORMS)


def sample_worms(
    folder: ResultsFolder, study: Study, choose: Callable[[pd.DataFrame], pd.DataFrame]
) -> tuple[dict[int, list[Sample]], list[str]]:
    """What `choose` takes of each group's included worms, and the images that could not be read."""
    samples: dict[int, list[Sample]] = {}
    problems = []
    for group, worms in study.included[study.included["group"] < MOST_GROUPS].groupby("group"):
        for image, rows in choose(worms).groupby("image"):
            try:
                record = folder.read(image)
                field = record.read_field()
            except WormsightError as error:
                problems.append(str(error))
                continue
            chosen = [worm for worm in record.real_worms if worm.number in set(rows["worm"])]
            samples.setdefault(group, []).extend(_cut_out(record, worm, field) for worm in chosen)
    return samples, problems


def _evenly(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    return (
        rows if len(rows) <= count else rows.iloc[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]
    )


def _cut_out(record: Record, worm: Worm, field: Field) -> Sample:
    mask, margin = worm.mask, int(worm.width) + 2
    top, left = max(mask.top - margin, 0), max(mask.left - margin, 0)
    box = slice(top, mask.bottom + margin), slice(left, mask.right + margin)
    channels = {name: np.nan_to_num(plane[box].astype(np.float32)) for name, plane in field.channels.items()}
    part = Field(channels, field.pixel_size)
    window = top, left, top + part.shape[0], left + part.shape[1]
    alone = mask.window(*window) & (sum(other.mask.window(*window) for other in record.real_worms) == 1)
    return Sample(record.source.name, worm, part, (left, top), alone)
