import numpy as np
import pytest

from wormsight.segment.tracing.patches import patches


@pytest.mark.parametrize("seed", range(30))
def test_every_marked_cell_lies_in_one_patch(seed):
    rng = np.random.default_rng(seed)
    marked = rng.random(rng.integers(1, 60, 2)) < rng.random() ** 4
    covered = np.zeros(marked.shape, int)
    for top, left, bottom, right in patches(marked):
        covered[top:bottom, left:right] += 1
    assert covered.max() <= 1 and covered[marked].all()


def test_the_ground_between_distant_things_is_left_out():
    marked = np.zeros((50, 50), bool)
    marked[2:5, 3:9] = marked[40:44, 30:32] = True
    assert patches(marked) == [(2, 3, 5, 9), (40, 30, 44, 32)]
