from dataclasses import replace

import pytest
from pixels.scenes import field_of, scribbles_on, worm_at

from wormsight.errors import WormsightError
from wormsight.train.pixels.recipe import PRESETS
from wormsight.train.pixels.training import ScribbleTrainer


def test_a_size_filter_above_the_worms_size_is_refused_with_the_cause():
    worms = [worm_at(30, 40), worm_at(60, 100)]
    recipe = replace(PRESETS["default"], min_area=PRESETS["paper"].min_area)
    with pytest.raises(WormsightError, match=r"filter of 4,000 pixels .* typically have .*--min-area \d+"):
        ScribbleTrainer([field_of(worms)], recipe).train([scribbles_on(worms)])
