import numpy as np
import pytest

from wormsight.train.pixels.peers import HoeffdingTree, RuleList


def corner(seed, count):
    rows = np.random.default_rng(seed).random((count, 3), np.float32)
    return rows, (rows[:, 0] > 0.3) & (rows[:, 2] < 0.6)


@pytest.mark.parametrize(("classifier", "least"), [(HoeffdingTree, 0.95), (RuleList, 0.99)])
def test_a_rule_on_two_attributes_is_learnt(classifier, least):
    rows, truth = corner(1, 1000)
    assert np.mean(classifier().fit(*corner(0, 8000)).predict(rows) == truth) > least


def test_a_hoeffding_tree_waits_for_evidence():
    rows, _ = corner(0, 3000)
    assert HoeffdingTree().fit(rows, np.arange(3000) % 2 == 0).children is None


def test_a_corner_is_one_rule_and_the_rest_another():
    assert len(RuleList().fit(*corner(0, 2000)).rules) == 2
