"""What a user can choose about a pixel tree, and what is found from the images when they do not."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.scaling import scaled_shape
from wormsight.images.field import Field
from wormsight.pixels.bank import SUBSETS, FilterBank
from wormsight.pixels.classifier import MAX_ENLARGEMENT, Preparation
from wormsight.pixels.j48.learn import J48
from wormsight.pixels.prepare import Levels, background_offset, noise_share, resized

PAPER_SIDE = 694
# Balancing repeats rows, and at Weka's confidence the tree learns the repeats by heart.
_HARD_PRUNING = J48(confidence=0.001)
_NARROWEST_WORM = 10  # pixels, after scaling


@dataclass(frozen=True)
class TreeRecipe:
    """None is found from the training images. Sizes are in pixels of the scaled image."""

    bank: FilterBank = SUBSETS[1]
    scale: float | None = None
    longest_side: int | None = None  # scale each image to this, unless `scale` is given
    adjust: bool = True
    levels: Levels | None = None
    balance: bool = True
    j48: J48 = _HARD_PRUNING
    smoothing: float = 1.5
    min_area: float | None = None
    rows: int = 200_000  # at most this many marked pixels are drawn

    def __post_init__(self) -> None:
        if self.scale is not None and not 0 < self.scale <= MAX_ENLARGEMENT:
            raise WormsightError(f"The scale is above 0 and at most {MAX_ENLARGEMENT}, not {self.scale:g}.")
        if not (0 <= self.smoothing <= 50 and 0 <= (self.min_area or 0) < np.inf):
            raise WormsightError("Smoothing lies between 0 and 50, and the smallest area is 0 or more.")
        if self.levels and not self.adjust:
            raise WormsightError("A mean and SD were given, but adjusting is turned off.")

    def changed(self, **choices: Any) -> TreeRecipe:
        """With those of the choices that are not None."""
        return replace(self, **{name: value for name, value in choices.items() if value is not None})

    def preparation(self, fields: Iterable[Field], worm_width: float | None = None) -> Preparation:
        """For images like these. The first sets the scale; `worm_width` is in its pixels, if known."""
        scaling, found = None, []
        for item in fields:
            scaling = scaling or self._scaling(item, worm_width)
            if self.adjust:
                found.append(resized(item.image, scaled_shape(item.shape, min(1, scaling.scale_of(item)))))
        if scaling is None:
            raise WormsightError("There is no image to learn from.")
        if not found:
            return scaling
        return replace(
            scaling,
            levels=self.levels or Levels.suiting(found),
            noise=max(map(noise_share, found)),
            background=float(np.median([background_offset(image) for image in found])),
        )

    def _scaling(self, first: Field, worm_width: float | None) -> Preparation:
        if self.longest_side and not self.scale:
            return Preparation(None, longest_side=self.longest_side)
        shrink = round(worm_width // _NARROWEST_WORM if worm_width else max(first.shape) / PAPER_SIDE)
        return Preparation(None, self.scale or 1 / max(shrink, 1), first.pixel_size)


PRESETS = {
    "default": TreeRecipe(),
    "paper": TreeRecipe(longest_side=PAPER_SIDE, j48=J48(), smoothing=0, min_area=4000),
}
