"""A worm in its image: what measures are computed from. Whatever they share is worked out once, if needed."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, wraps
from typing import Any, Concatenate

import numpy as np

from wormsight.geometry.mask import Mask, coverage
from wormsight.images.field import Field
from wormsight.images.outside import outside_of
from wormsight.measure.acquisition import saturation_level
from wormsight.measure.background import Surroundings, level_and_noise
from wormsight.worm import Worm


def once[Owner: (Specimen, OutlinedField), **P, T](
    compute: Callable[Concatenate[Owner, P], T],
) -> Callable[Concatenate[Owner, P], T]:
    """Like `functools.cache`, but the result lives only as long as the specimen or field."""

    @wraps(compute)
    def remembered(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if (key := (compute, *args, *kwargs.items())) not in owner.known:
            owner.known[key] = compute(owner, *args, **kwargs)
        return owner.known[key]

    return remembered


def countable(worms: Sequence[Worm], complete: bool, ignored: Sequence[Mask]) -> bool:
    """Whether the number of outlines is the number of worms in the image."""
    return complete and not ignored and not any(worm.is_unexplained for worm in worms)


class OutlinedField:
    """Unless `complete`, the image holds further worms without an outline. So may the `ignored` regions."""

    def __init__(
        self, field: Field, worms: Sequence[Worm], complete: bool = True, ignored: Sequence[Mask] = ()
    ) -> None:
        self.field, self.worms, self.complete, self.ignored = field, worms, complete, ignored
        self.real_worms = [worm for worm in worms if not worm.rejected]
        self.count = len(self.real_worms) if countable(worms, complete, ignored) else None
        self.known: dict[Hashable, Any] = {}

    def specimens(self) -> Iterator[Specimen]:
        """Rejected objects are none, but they are no more background than the worms are."""
        return (Specimen(worm, self) for worm in self.real_worms)

    @cached_property
    def surroundings(self) -> Surroundings:
        outside = [part.mask for part in outside_of(self.field, self.worms, self.complete)]
        return Surroundings(self.worms, self.field.image, self.complete, self.ignored, outside)

    @cached_property
    def coverage(self) -> np.ndarray:
        return coverage((worm.mask for worm in self.real_worms), self.field.shape)

    @once
    def ceiling(self, channel: str) -> float:
        depth = self.field.acquisition.get(channel, {}).get("bit_depth")
        return saturation_level(self.field.channels[channel], depth)


class Specimen:
    def __init__(self, worm: Worm, image: OutlinedField) -> None:
        self.worm, self.image, self.field = worm, image, image.field
        self.known: dict[Hashable, Any] = {}

    def inside(self, plane: np.ndarray) -> np.ndarray:
        """A plane's values on the mask, in row order."""
        return plane[self.worm.mask.box][self.worm.mask.pixels]

    @once
    def pixels(self, channel: str) -> np.ndarray:
        return self.inside(self.field.channels[channel])

    @cached_property
    def unshared(self) -> np.ndarray:
        """Which of the mask's pixels belong to no other worm."""
        return self.inside(self.image.coverage) == 1

    @cached_property
    def around(self) -> tuple[np.ndarray, np.ndarray]:
        """Rows and columns of its background pixels."""
        return self.image.surroundings.of(self.worm)

    @once
    def background(self, channel: str) -> tuple[float, float]:
        """The level and the noise."""
        return level_and_noise(self.field.channels[channel][self.around])
