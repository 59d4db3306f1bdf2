"""Each group's units as arrays, and bringing them to one level across plates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Sample(NamedTuple):
    """One group on one measure, with an entry for each unit."""

    values: np.ndarray
    blocks: np.ndarray  # numbers from 0
    worms: np.ndarray

    @classmethod
    def of(cls, values: Sequence[float], blocks: Sequence[int] = (), worms: Sequence[int] = ()) -> Sample:
        """By default in one block, with a worm in each unit."""
        count = len(values)
        return cls(
            np.asarray(values, float),
            np.asarray(blocks, int) if len(blocks) else np.zeros(count, int),
            np.asarray(worms, float) if len(worms) else np.ones(count),
        )

    @property
    def n(self) -> int:
        return len(self.values)

    def where(self, chosen: np.ndarray | slice) -> Sample:
        return Sample(self.values[chosen], self.blocks[chosen], self.worms[chosen])

    def within(self, other: Sample) -> Sample:
        """The units that share a block with the other's."""
        return self.where(
            np.bincount(other.blocks, minlength=self.blocks.max(initial=0) + 1)[self.blocks] > 0
        )

    def block_means(self) -> np.ndarray:
        """By block number; NaN where it has no unit."""
        counts = np.bincount(self.blocks)
        return np.bincount(self.blocks, self.values) / np.where(counts, counts, np.nan)


def levelled(values: np.ndarray, own: np.ndarray, level: np.ndarray | float, ratios: bool) -> np.ndarray:
    """As they would read if their block's control stood at `level`, and not at `own`."""
    return values * (level / own) if ratios else values + (level - own)


def on_one_level(samples: Sequence[Sample], ratios: bool) -> list[Sample]:
    """Every block brought to the mean of the controls, which come first. Blocks without any are left out."""
    control = samples[0]
    means, level = control.block_means(), control.values.mean() if control.n else np.nan
    inside = [sample.within(control) for sample in samples]
    return [s._replace(values=levelled(s.values, means[s.blocks], level, ratios)) for s in inside]
