"""Choosing the worms that a report shows, and cutting them out of their images."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.choices import Scale
from wormsight.experiment.study import Study
from wormsight.images.field import Field
from wormsight.results.record import Record
from wormsight.worm import SURE_HEAD, Worm

MOST_GROUPS = 24
_FLAW = 0.03  # in squared shares of the ranks, so that no flaw makes an extreme worm the typical one


@dataclass(frozen=True, eq=False)
class WormCrop:
    """One worm with the pixels around it, so that its image need not stay in memory."""

    image: str
    worm: Worm
    field: Field  # a box of the image
    corner: tuple[int, int]  # of that box: x, y
    alone: np.ndarray  # over that box, the worm's pixels that are no other worm's


def typical_worms(
    study: Study, measures: Sequence[str], count: int
) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """The choice of a group's worms that lie nearest to its median in these measures and in length.

    Worms with a sure head that no other crosses come first.
    """
    parts = (
        part
        for name in measures
        for part in getattr(study.measures[name], "parts", None) or [study.measures[name]]
    )
    columns = list(
        dict.fromkeys(
            [*(part.name for part in parts if study.scale_of(part.name) != Scale.SHARE), "length_px"]
        )
    )

    def choose(worms: pd.DataFrame) -> pd.DataFrame:
        ranks = worms[columns].rank()
        distance = (((ranks - 0.5) / ranks.count() - 0.5) ** 2).fillna(0.25).mean(axis=1)
        flaws = (worms["head_confidence"] < SURE_HEAD) * 1 + (worms["shared_px"] > 0)
        return worms.loc[(distance + _FLAW * flaws).nsmallest(count).index]

    return choose


def sample_worms(
    study: Study, groups: Iterable[int], choose: Callable[[pd.DataFrame], pd.DataFrame]
) -> tuple[dict[int, list[WormCrop]], list[str]]:
    """What `choose` takes of each group's included worms, and the images that could not be read."""
    worms = study.included[study.included["distinct"]]
    samples, problems = {}, []
    for group in groups:
        if len(own := worms[worms["group"] == group]):
            samples[group], unread = cut_out(study, choose(own))
            problems += unread
    return {group: found for group, found in samples.items() if found}, problems


def cut_out(study: Study, worms: pd.DataFrame) -> tuple[list[WormCrop], list[str]]:
    """These rows' worms in their order, and the images that could not be read."""
    found, problems = {}, []
    for image, rows in worms.groupby("image"):
        try:
            record = study.tables.record(image)
            field = record.read_field()
        except WormsightError as error:
            problems.append(str(error))
            continue
        for worm in (worm for worm in record.real_worms if worm.number in set(rows["worm"])):
            found[image, worm.number] = _cut_out(image, record, worm, field)
    return [found[key] for key in zip(worms["image"], worms["worm"], strict=True) if key in found], problems


def _cut_out(image: str, record: Record, worm: Worm, field: Field) -> WormCrop:
    mask, margin = worm.mask, int(worm.width) + 2
    top, left = max(mask.top - margin, 0), max(mask.left - margin, 0)
    box = slice(top, mask.bottom + margin), slice(left, mask.right + margin)
    channels = {name: np.nan_to_num(plane[box].astype(np.float32)) for name, plane in field.channels.items()}
    part = Field(
        channels,
        field.pixel_size,
        colour=None if field.colour is None else field.colour[box].astype(np.float32),
    )
    window = top, left, top + part.shape[0], left + part.shape[1]
    alone = mask.window(*window) & (sum(other.mask.window(*window) for other in record.real_worms) == 1)
    return WormCrop(image, worm, part, (left, top), alone)
