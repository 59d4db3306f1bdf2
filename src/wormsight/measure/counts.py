"""How crowded a worm's image is."""

from collections.abc import Iterator

import numpy as np

from wormsight.measure.declaration import Bias, Level, Measure, Setup

COUNT = "worms_in_image"


def count_measures(setup: Setup) -> Iterator[Measure]:
    yield Measure(
        "shared_px",
        "Area shared with other worms",
        "px",
        lambda specimen: int(np.count_nonzero(~specimen.unshared)),
        biases=frozenset({Bias.PIXEL_SIZE}),
    )
    yield Measure(COUNT, "Worms per image", compute=lambda specimen: specimen.image.count, level=Level.IMAGE)
