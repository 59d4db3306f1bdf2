from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wormsight.evaluation.scores import score_image
from wormsight.evaluation.summary import summarise
from wormsight.geometry.mask import Mask
from wormsight.worm import Worm

SHAPE = (20, 20)


def bar(top, left=0, length=10, height=1):
    line = np.array([[left, top], [left + length - 1, top]], float)
    return Worm(Mask(top, left, np.ones((height, length), bool)), line, np.ones(2), head_confidence=1)


TRUTH = [bar(0), bar(2), bar(4)]
PREDICTED = [bar(0), bar(2, length=6).flipped(), bar(8), bar(10), replace(bar(4), rejected=True)]


def test_a_case_worked_by_hand():
    expected = {
        **{"n_true": 3, "n_predicted": 4, "tp": 2, "fp": 2, "fn": 1, "precision": 1 / 2, "recall": 2 / 3},
        **{"found_percent": 200 / 3, "rq": 4 / 7, "sq": 0.8, "matched_iou": 0.8, "pq": 0.8 * 4 / 7},
        **{"s50": 2 / 5, "s60": 1 / 6, "heads": 1 / 2, "foreground_iou": 16 / 50, "pixel_f1": 32 / 66},
        **{"pixel_sensitivity": 16 / 30, "pixel_specificity": 350 / 370, "pixel_precision": 16 / 36},
        **{"pixel_accuracy": 366 / 400, "pixel_mcc": (16 * 350 - 20 * 14) / np.sqrt(36 * 30 * 370 * 364)},
    }
    scores = score_image(TRUTH, PREDICTED, SHAPE)
    assert {key: scores[key] for key in expected} == pytest.approx(expected)


def test_unlabelled_worms_are_not_false():
    scores = score_image(TRUTH, PREDICTED, SHAPE, complete=False)
    assert (scores["fp"], scores["precision"]) == (0, 1) and "pixel_f1" not in scores


def test_means_sds_and_pooled_scores():
    summary = summarise([score_image(TRUTH, PREDICTED, SHAPE), score_image([bar(0)], [bar(0)], SHAPE)])
    assert summary["fp"] == (1, pytest.approx(2**0.5), None, 2)
    assert summary["heads"].mean == pytest.approx(2 / 3)
    assert summary["pixel_f1"].pooled == pytest.approx(52 / 86)


bars = st.lists(st.builds(bar, *[st.integers(0, 3)] * 2, *[st.integers(4, 9)] * 2), max_size=5)


@given(bars, bars)
def test_swapping_truth_and_prediction_swaps_only_the_errors(first, second):
    there, back = score_image(first, second, SHAPE), score_image(second, first[::-1], SHAPE)
    assert (there["fp"], there["pq"], there["s_mean"]) == pytest.approx(
        (back["fn"], back["pq"], back["s_mean"])
    )
    assert score_image(first, first, SHAPE)["pq"] == bool(first)
