"""How much a person's review changed the passing pixels: Table 3 of Lehner et al."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from wormsight.evaluation.pixels import PixelCounts
from wormsight.experiment.study import Study
from wormsight.geometry.mask import Shape, coverage
from wormsight.worm import Worm

SCORES = ("sensitivity", "specificity", "accuracy", "mcc", "precision")


def review_scores(study: Study, channel: str, thresholds: pd.Series) -> pd.DataFrame:
    """For each experiment, the model's passing pixels against the reviewed ones, pooled over its images."""
    images = study.images[study.images["complete"]]
    rows = []
    for name, reviewed in images[images["reviewed"] & (images["model"] != "")].groupby(
        "experiment", sort=False
    ):
        counts = []
        for record in map(study.tables.record, reviewed["image"]):
            if (plane := record.read_field().channels.get(channel)) is not None:
                passing = plane >= thresholds[name]
                found = record.worms if record.model_worms is None else record.model_worms
                after, before = (_counted(worms, record.shape) & passing for worms in (record.worms, found))
                counts.append(PixelCounts.of(after, before))
        if counts:
            scores = PixelCounts(*map(sum, zip(*counts, strict=True))).scores()
            rows.append([name, len(counts), *(scores[f"pixel_{score}"] for score in SCORES)])
    return pd.DataFrame(rows, columns=["experiment", "images", *SCORES])


def _counted(worms: Iterable[Worm], shape: Shape) -> np.ndarray:
    real = [worm for worm in worms if not worm.rejected]
    alone = coverage((worm.mask for worm in real), shape) == 1
    return alone & (coverage((worm.mask for worm in real if worm.included), shape) > 0)
