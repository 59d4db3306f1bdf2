import numpy as np
import pytest

from wormsight.images.width import width_along
from wormsight.simulate.field import simulate_field


@pytest.mark.parametrize("width", [10.0, 24.0])
def test_width_comes_from_the_picture(width):
    field, worms = simulate_field(1, count=4, width=width)
    ratios = [width_along(field.image, worm.midline) / worm.width for worm in worms]
    assert np.median(ratios) == pytest.approx(1, abs=0.15)
