"""The scores of many images as mean and SD, and pooled."""

import statistics
from collections.abc import Collection, Mapping
from typing import NamedTuple

from wormsight.evaluation.pixels import PixelCounts

TITLES = {
    "n_true": "True worms",
    "n_predicted": "Predicted worms",
    "found_percent": "Objects found (%)",
    "tp": "True positives",
    "fp": "False positives",
    "fn": "False negatives",
    "precision": "Precision",
    "recall": "Recall",
    "rq": "Recognition quality",
    "sq": "Segmentation quality",
    "pq": "Panoptic quality",
    "matched_iou": "Matched instance IoU",
    "foreground_iou": "Foreground IoU",
    **{f"s{iou}": f"TP / (TP + FP + FN) at IoU > 0.{iou // 10}" for iou in range(50, 100, 10)},
    "s_mean": "Mean of these five",
    "heads": "Heads at the right end",
    "pixel_sensitivity": "Pixel sensitivity",
    "pixel_specificity": "Pixel specificity",
    "pixel_accuracy": "Pixel accuracy",
    "pixel_precision": "Pixel precision",
    "pixel_f1": "Pixel F1",
    "pixel_mcc": "Pixel MCC",
}


class ScoreSummary(NamedTuple):
    mean: float
    sd: float | None  # the sample's; None for one image
    pooled: float | None  # over all pixels at once
    images: int


def summarise(images: Collection[Mapping[str, float]]) -> dict[str, ScoreSummary]:
    """From `score_image`'s results. The mean of `heads` is over worms, every other mean over images."""
    counts = (sum(int(scores.get(f"pixel_{kind}", 0)) for scores in images) for kind in PixelCounts._fields)
    pooled = PixelCounts(*counts).scores()
    figures = {}
    for key in TITLES:
        scored = [scores for scores in images if key in scores]
        if values := [scores[key] for scores in scored]:
            weights = [scores["heads_known"] for scores in scored] if key == "heads" else None
            sd = statistics.stdev(values) if len(values) > 1 else None
            figures[key] = ScoreSummary(statistics.fmean(values, weights), sd, pooled.get(key), len(values))
    return figures
