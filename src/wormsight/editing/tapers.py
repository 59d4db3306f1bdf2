"""Taper profiles of a person's own, for drawing."""

import math
from itertools import islice

from wormsight.errors import WormsightError
from wormsight.geometry.taper import mean_taper
from wormsight.results.folder import ResultsFolder

_ENOUGH_WORMS = 200


def parse_taper(text: str) -> tuple[float, ...]:
    """Widths in any unit, parted by spaces or semicolons. They are scaled so that the greatest is 1."""
    try:
        widths = [float(word.strip(",").replace(",", ".")) for word in text.replace(";", " ").split()]
    except ValueError:
        widths = []
    if len(widths) < 3 or not all(0 <= width < math.inf for width in widths) or not all(widths[1:-1]):
        raise WormsightError(
            "A shape is three or more widths above 0 with spaces between them, like 0.2 1 0.1."
        )
    return tuple(width / max(widths) for width in widths)


def reviewed_taper(folder: ResultsFolder) -> tuple[float, ...]:
    """The mean of reviewed worms whose outlines come from the image, and whose heads are sure."""
    records = (folder.read(name) for name, summary in folder.index().items() if summary.reviewed)
    worms = (worm for record in records for worm in record.worms if worm.included and worm.head_is_sure)
    widths = list(islice((w.widths for w in worms if w.widths is not None and not w.clicks), _ENOUGH_WORMS))
    if not widths:
        raise WormsightError(
            "No reviewed image has a worm with a sure head that was found or painted, not drawn."
        )
    return mean_taper(widths)
