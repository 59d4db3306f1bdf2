"""How a model does on the images that training set aside, through the same steps as `segment`."""

import math
import time
from collections.abc import Sequence

from wormsight.evaluation.scores import score_image
from wormsight.evaluation.summary import summarise
from wormsight.segment.model import model_of
from wormsight.segment.model_file import ModelFile
from wormsight.segment.pipeline import find_worms
from wormsight.train.examples import Example

Scores = dict[str, dict[str, float]]  # by image


def scores_of(file: ModelFile, examples: Sequence[Example], seconds: float = math.inf) -> Scores:
    """After `seconds`, no further image is begun."""
    deadline = time.monotonic() + seconds
    model, scores = model_of(file), {}
    for example in examples:
        record = example.record
        name = record.source.name
        if name in scores:
            name += f" (folder {example.collection + 1})"
        found = find_worms(example.read(), model, record.settings)
        scores[name] = score_image(record.worms, found, record.shape, record.complete, record.ignored)
        if time.monotonic() > deadline:
            break
    return scores


def mean_scores(scores: Scores) -> dict[str, float]:
    return {measure: figure.mean for measure, figure in summarise(scores.values()).items()}
