"""A limit on one measure, and the worms on either side of it."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wormsight.experiment.figures.pictures import portraits
from wormsight.experiment.figures.samples import WormCrop, cut_out
from wormsight.experiment.measures import channels_of
from wormsight.experiment.study import Study

NEIGHBOURS = 6  # on each side
_TAILS = 0.5, 99.5  # percent; worms beyond them go into the outermost bins
Portrait = tuple[WormCrop, float, np.ndarray]  # a worm, its value and its picture


@dataclass(frozen=True, eq=False)
class Gate:
    study: Study
    measure: str
    limit: float = np.nan
    above: bool = True

    @property
    def worms(self) -> pd.DataFrame:
        worms = self.study.included
        return worms.loc[
            worms["distinct"] & worms[self.measure].notna(), ["image", "worm", "group", self.measure]
        ]

    @property
    def span(self) -> tuple[float, float]:
        low, high = np.percentile(self.worms[self.measure], _TAILS)
        return (low, high) if high > low else (low - 1, high + 1)

    def at(self, limit: float) -> Gate:
        """Rounded to what a person would type."""
        low, high = self.span
        return replace(self, limit=round(float(limit), 2 - int(np.floor(np.log10(high - low)))))

    @property
    def expression(self) -> str:
        name = re.sub(r"^(?=\d)|\W+", "_", self.measure)
        return f"{name}{'>' if self.above else '<'}{self.limit:.12g}"

    def shares(self) -> pd.Series:
        """Of each group's worms that pass."""
        worms = self.worms
        passes = worms[self.measure] > self.limit if self.above else worms[self.measure] < self.limit
        return passes.groupby(worms["group"]).mean()

    def neighbours(self) -> list[list[Portrait]]:
        """The worms just below the limit and those just above, each side in rising order."""
        worms = self.worms.sort_values(self.measure)
        index = int(worms[self.measure].searchsorted(self.limit, "right"))
        near = worms[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS]
        samples = cut_out(self.study, near)[0]
        values = near.set_index(["image", "worm"])[self.measure]
        channel = [*channels_of(self.study, [self.measure]), *self.study.tables.channels][0]
        pictures = portraits(samples, channel) if samples else []
        found = [
            (s, values[s.image, s.worm.number], picture) for s, picture in zip(samples, pictures, strict=True)
        ]
        return [[each for each in found if (each[1] > self.limit) == side] for side in (False, True)]
