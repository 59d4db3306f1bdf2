import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wormsight.pixels.j48.learn import J48, balanced
from wormsight.pixels.j48.tree import Tree
from wormsight.pixels.ranking import ranked

NAMES = [f"x{index}" for index in range(10)]
VARIANTS = {"tree": J48(), "tree_unpruned": J48(pruned=False), "tree_no_raising": J48(raising=False)}


@pytest.fixture(params=["smooth", "ties", "skewed"])
def file(request, shared):
    return lambda ending: shared / "reference/weka" / f"{request.param}_{ending}"


def table(path):
    frame = pd.read_csv(path)
    return np.ascontiguousarray(frame[NAMES], float), np.array(frame["class"] == "worm"), NAMES


@pytest.mark.parametrize("variant", VARIANTS)
def test_trees_are_wekas_node_by_node(file, variant):
    tree = VARIANTS[variant].learn(*table(file("train.csv")))
    assert tree.text() == file(f"{variant}.txt").read_text().strip()


def test_a_stored_tree_predicts_as_weka(file):
    tree = Tree.from_json(J48().learn(*table(file("train.csv"))).to_json())
    test = pd.read_csv(file("test.csv"))
    probability = tree.worm_probability(test[list(tree.names)].to_numpy(float))
    np.testing.assert_allclose(probability, test["weka_p_worm"], atol=1e-12)
    np.testing.assert_array_equal(probability >= 0.5, test["weka_predicted"] == "worm")


def test_rankings_are_wekas(file):
    expected = pd.read_csv(file("infogain.csv"), dtype={"cut_points": str}, keep_default_na=False)
    found = ranked(*table(file("train.csv")))
    assert [item.gain for item in found] == pytest.approx(list(expected["info_gain"]), abs=1e-12)
    cuts = {item.attribute: item.cuts for item in found}
    for name, points in zip(expected["attribute"], expected["cut_points"], strict=True):
        assert cuts[name] == pytest.approx([float(point) for point in points.split()])


@given(st.integers(0, 999), st.integers(1, 300))
def test_row_order_is_irrelevant_and_leaves_hold_every_row(seed, size):
    random = np.random.default_rng(seed)
    rows = random.integers(0, 20, (size, 10)).astype(np.float32)
    is_worm, shuffled = rows[:, 0] + rows[:, 1] + random.normal(0, 4, size) > 20, random.permutation(size)
    tree = J48().learn(rows, is_worm, NAMES)
    assert tree.text() == J48().learn(rows[shuffled], is_worm[shuffled], NAMES).text()
    used = rows[:, [NAMES.index(name) for name in tree.names]]
    assert tree.worm_probability(used).sum() == pytest.approx(is_worm.sum())


def test_balancing_draws_half_from_each_class():
    is_worm = np.arange(101) < 3
    assert is_worm[balanced(is_worm)].tolist() == [True] * 50 + [False] * 50


@pytest.mark.parametrize("damage", [{"column": [5, -1, -1]}, {"children": [[0, 2], [0, 0], [0, 0]]}])
def test_a_damaged_tree_is_refused(damage):
    rows = np.arange(20, dtype=np.float32)[:, None]
    stored = json.loads(J48().learn(rows, rows[:, 0] > 9, ["x"]).to_json())
    with pytest.raises(ValueError, match="do not form a tree"):
        Tree.from_json(json.dumps(stored | damage).encode())
