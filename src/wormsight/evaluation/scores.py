"""The scores of one image: SegBio's Table 1, the BBBC010 benchmark's, and pixel scores."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from wormsight.evaluation.pixels import PixelCounts
from wormsight.geometry.mask import Mask, Shape, coverage, neighbour_pairs
from wormsight.worm import Worm

THRESHOLDS = (50, 60, 70, 80, 90)  # IoU, in percent


def score_image(
    truth: Sequence[Worm],
    predicted: Sequence[Worm],
    shape: Shape,
    complete: bool = True,
    ignored: Sequence[Mask] = (),
) -> dict[str, float]:
    """docs/evaluation.md defines each key. Rejected objects do not count, and a ratio of nothing is 0.

    Where the truth is not `complete`, a prediction that lies mostly outside it is not false, and there are
    no pixel scores. `heads` is there only if a matched true worm has a sure head. A worm that lies
    mostly in the `ignored` regions counts neither way, nor do their pixels.
    """
    counts = coverage(ignored, shape) == 0
    truth = [w for w in truth if not w.rejected and _share_on(counts, w.mask) >= 0.5]
    predicted = [w for w in predicted if not w.rejected]
    true_masks, masks = [worm.mask for worm in truth], [worm.mask for worm in predicted]
    iou = iou_matrix(true_masks, masks)
    labelled = coverage(true_masks, shape) > 0
    rows, columns = matches(iou)
    counted = sum(
        column in columns
        or (_share_on(counts, mask) >= 0.5 and (complete or _share_on(labelled, mask) > 0.5))
        for column, mask in enumerate(masks)
    )
    hits = len(rows)
    sq = iou[rows, columns].mean() if hits else 0.0
    rq = 2 * hits / max(len(truth) + counted, 1)
    recall = hits / max(len(truth), 1)
    scores = {
        "n_true": len(truth),
        "n_predicted": counted,
        "found_percent": 100 * recall,
        "tp": hits,
        "fp": counted - hits,
        "fn": len(truth) - hits,
        "precision": hits / max(counted, 1),
        "recall": recall,
        "rq": rq,
        "sq": sq,
        "pq": sq * rq,
        "matched_iou": sq,
    }
    for threshold in THRESHOLDS:
        found = len(matches(iou, threshold / 100)[0])
        scores[f"s{threshold}"] = found / max(len(truth) + counted - found, 1)
    scores["s_mean"] = np.mean([scores[f"s{threshold}"] for threshold in THRESHOLDS])
    pairs = [(truth[row], predicted[column]) for row, column in zip(rows, columns, strict=True)]
    heads = [_head_is_right(true, guess) for true, guess in pairs if true.head_is_sure]
    if heads:
        scores |= {"heads": np.mean(heads), "heads_known": len(heads)}
    if complete:
        scores |= PixelCounts.of(labelled[counts], coverage(masks, shape)[counts] > 0).scores()
    return {key: float(value) for key, value in scores.items()}


def _share_on(pixels: np.ndarray, mask: Mask) -> float:
    return np.count_nonzero(pixels[mask.box][mask.pixels]) / max(mask.area, 1)


def iou_matrix(truth: list[Mask], predicted: list[Mask]) -> np.ndarray:
    iou = np.zeros((len(truth), len(predicted)))
    for row, other in neighbour_pairs(truth + predicted):
        if row < len(truth) <= other:
            iou[row, other - len(truth)] = truth[row].iou(predicted[other - len(truth)])
    return iou


def matches(iou: np.ndarray, threshold: float = 0.5) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns of the most pairs above the threshold. Masks overlap, so greed would miss some."""
    rows, columns = linear_sum_assignment(np.where(iou > threshold, min(iou.shape) + iou, 0), maximize=True)
    good = iou[rows, columns] > threshold
    return rows[good], columns[good]


def _head_is_right(true: Worm, guess: Worm) -> bool:
    if true.midline is None or guess.midline is None:
        return False
    return math.dist(guess.midline[0], true.midline[0]) < math.dist(guess.midline[0], true.midline[-1])
