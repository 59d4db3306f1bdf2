from dataclasses import replace

import numpy as np
import pytest

from wormsight.results.overlay import overlay
from wormsight.worm import Worm

SHAPE = (300, 1000)
WORM = Worm.from_clicks([(100, 150), (500, 150)], 30, SHAPE)


def coloured(picture):
    return np.ptp(picture, axis=2) > 60


def test_dim_fluorescence_shows_in_spite_of_a_hot_pixel():
    image = (1000 + 12 * WORM.mask.full(SHAPE)).astype(np.uint16)
    image[0, 0] = 65535
    picture = overlay(image, [])
    assert picture[150, 300].min() > 200 and picture[20, 20].max() < 50


def test_heads_exclusions_and_rejections_differ():
    def draw(**changes):
        return overlay(np.zeros(SHAPE, np.uint8), [replace(WORM, **changes)])

    assert coloured(draw(head_confidence=1))[150, 100] and not coloured(draw(head_confidence=0.5))[150, 100]
    excluded = draw(excluded="dead")
    assert excluded[coloured(excluded)].mean(axis=0).argmax() == 2
    assert coloured(excluded).sum() < 0.9 * coloured(draw()).sum()
    assert not draw(rejected=True).any()


@pytest.mark.parametrize("shape", [(1, 1), (2, 9000), (40, 30)])
@pytest.mark.parametrize("value", [0, np.nan, 1e-9])
def test_odd_images_get_a_picture(shape, value):
    assert 1000 <= max(overlay(np.full(shape, value, np.float32), []).shape) <= 1600
