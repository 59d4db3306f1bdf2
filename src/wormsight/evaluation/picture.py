"""A picture of the true and false areas of a prediction."""

import cv2
import numpy as np

from wormsight.errors import WormsightError
from wormsight.evaluation.cases import Case
from wormsight.geometry.mask import coverage
from wormsight.results.overlay import backdrop, picture_scale

# Blue, green, red; from Okabe and Ito's colours. Keyed by 2 * true + predicted.
_AREAS = {3: ("found", (115, 158, 0)), 1: ("false", (0, 94, 235)), 2: ("missed", (255, 170, 70))}
_UNLABELLED = ("not labelled", (66, 228, 240))  # instead of false, where some worms have no label
_LEGEND_HEIGHT = 28


def areas_jpeg(case: Case) -> bytes:
    """On the image, or on black if that can no longer be read."""
    try:
        image = case.record.read_field().image if case.record else None
    except WormsightError:
        image = None
    scale = picture_scale(case.shape, case.truth)
    picture = backdrop(np.zeros(case.shape, np.uint8) if image is None else image, scale)
    true, predicted = (
        coverage((worm.mask for worm in worms if not worm.rejected), case.shape).clip(max=1)
        for worms in (case.truth, case.predicted)
    )
    counts = coverage(case.ignored, case.shape) == 0
    areas = cv2.resize(
        (2 * true + predicted) * counts, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT
    )
    legend = np.zeros((_LEGEND_HEIGHT, picture.shape[1], 3), np.uint8)
    for index, (code, (text, colour)) in enumerate(
        (_AREAS if case.complete else _AREAS | {1: _UNLABELLED}).items()
    ):
        tinted = cv2.transform(picture, np.column_stack([0.35 * np.eye(3), 0.65 * np.array(colour)]))
        cv2.copyTo(tinted, (areas == code).view(np.uint8), picture)
        left = 8 + 150 * index
        cv2.rectangle(legend, (left, 6), (left + 16, 22), colour, cv2.FILLED)
        cv2.putText(
            legend, text, (left + 22, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 255), 1, cv2.LINE_AA
        )
    return cv2.imencode(".jpg", np.vstack([picture, legend]))[1].tobytes()
