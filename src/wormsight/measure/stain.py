"""Oil Red O in colour bright-field pictures.

The dye absorbs green and lets red through, while a worm's own darkness takes both alike. So the difference
of the two optical densities is the dye's alone, whatever the lamp's brightness and colour.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from wormsight.errors import Option, WormsightError
from wormsight.images.appearance import darkness_of_objects
from wormsight.images.field import Field
from wormsight.measure import regions
from wormsight.measure.assays import OIL_RED_O, Region
from wormsight.measure.background import level_and_noise
from wormsight.measure.declaration import Bias, Measure, Setup
from wormsight.measure.specimen import Specimen, once

STAINED = 0.1  # optical density; unstained tissue reaches about half of it
_DARKEST = 1 / 500  # of the background: what a pixel of 0 stands for
_METHOD = (
    "Oil Red O was measured as the optical density in the green plane less that in the red plane, each"
    " against the worm's local background, which cancels the worm's own darkness. Pixels above"
    f" {STAINED:g} counted as stained."
)
_NO_LIGHT = "no lit background lies near enough to give an optical density"


def check_colour(field: Field) -> None:
    if field.colour is None or np.array_equal(field.colour[..., 0], field.colour[..., 1]):
        cause = "this picture is grey"
    elif darkness_of_objects(field.colour[..., 1]) < 0:
        cause = "this picture's background is dark"
    else:
        return
    raise WormsightError(Option("stain", OIL_RED_O), f" needs a colour bright-field picture, and {cause}.")


def stain_measures(setup: Setup) -> Iterator[Measure]:
    if not setup.assays.stain:
        return
    declared = partial(Measure, compared=True, method=_METHOD)
    yield declared(
        "oro_mean",
        "Oil Red O mean",
        "OD",
        partial(_of, np.mean, None),
        short_names=("oro",),
        blank_if=_NO_LIGHT,
    )
    yield declared("oro_sum", "Oil Red O sum", "OD \u00d7 px", _sum, biases=frozenset({Bias.PIXEL_SIZE}))
    yield declared("oro_stained_share", "Oil Red O stained share", "", partial(_of, _stained_share, None))
    for region in setup.assays.regions:
        yield declared(
            f"oro_{region.name}_mean",
            f"Oil Red O {region.name} mean",
            "OD",
            partial(_of, np.mean, region),
            short_names=(f"oro_{region.name}",),
            blank_if=regions.UNSURE_HEAD,
        )


def _stained_share(density: np.ndarray) -> float:
    return float(np.mean(density > STAINED))


def _sum(specimen: Specimen) -> float | None:
    """Where worms cross, their densities add up, so those pixels get the worm's own mean."""
    mean = _of(np.mean, None, specimen)
    return None if mean is None else mean * specimen.worm.mask.area


def _of(summary: Callable[[np.ndarray], float], region: Region | None, specimen: Specimen) -> float | None:
    density, chosen = _density(specimen), regions.pixels_in(specimen, region) if region else True
    if density is None or chosen is None or not (own := specimen.unshared & chosen).any():
        return None
    return float(summary(density[own]))


@once
def _density(specimen: Specimen) -> np.ndarray | None:
    """Of the mask's pixels."""
    assert specimen.field.colour is not None
    planes = [specimen.field.colour[..., index] for index in (0, 1)]
    lights = [level_and_noise(plane[specimen.around])[0] for plane in planes]
    if not all(light > 0 for light in lights):
        return None
    red, green = (
        np.maximum(specimen.inside(plane) / light, _DARKEST)
        for plane, light in zip(planes, lights, strict=True)
    )
    return np.log10(red / green)
