from dataclasses import replace

import pytest
from pixels.scenes import field_of, scribbles_on, worm_at

from wormsight import find_worms
from wormsight.errors import WormsightError
from wormsight.train.pixels.recipe import PRESETS
from wormsight.train.pixels.training import ScribbleTrainer


def test_a_size_filter_above_the_worms_size_is_refused_with_the_cause():
    worms = [worm_at(30, 40), worm_at(60, 100)]
    recipe = replace(PRESETS["default"], min_area=PRESETS["paper"].min_area)
    with pytest.raises(WormsightError, match=r"filter of 4,000 pixels .* typically have .*--min-area \d+"):
        ScribbleTrainer([field_of(worms)], recipe).train([scribbles_on(worms)])


def test_scribbles_on_worms_that_touch_still_give_the_size_of_one():
    touching, apart = (
        [worm_at(20, 20), worm_at(135, 20)],
        [worm_at(30, 80), worm_at(160, 110), worm_at(30, 150)],
    )
    field = field_of(touching + apart)
    found = find_worms(field, ScribbleTrainer([field]).train([scribbles_on(touching)]))
    assert sorted(worm.mask.top > 50 for worm in found if worm.included) == [True] * 3
