"""Scale bars and captions that a microscope's software burns into a colour picture."""

import cv2
import numpy as np

from wormsight.geometry.mask import Mask

_MOST_MARKS = 0.04  # of the picture
_DIMMEST_PAINT = 100
_SAME_PAINT = 0.04  # of its value, which allows for JPEG
_LEAST_FLAT = 0.25  # of the bright pixels; the others are the marks' soft edges
_SHORTEST_BAR, _BAR_RATIO, _BAR_FILL = 16, 3, 0.9


def without_marks(rgb: np.ndarray) -> np.ndarray:
    """For judging colours only: what is painted has the background's colour."""
    paints = [paint for index in range(3) if (paint := _paint(rgb[..., index])) is not None]
    if not paints:
        return rgb
    clean = rgb.copy()
    clean[cv2.dilate(np.max(paints, axis=0), np.ones((7, 7), np.uint8)) > 0] = np.median(
        rgb[::8, ::8], (0, 1)
    )
    return clean


def scale_bars(rgb: np.ndarray, measured: int) -> list[Mask]:
    """Solid bars in the planes other than the `measured` one. What lies under them is lost."""
    plane = np.maximum(*(rgb[..., index] for index in range(3) if index != measured))
    if (paint := _paint(plane)) is None:
        return []
    boxes = cv2.connectedComponentsWithStats(paint, connectivity=4)[2][1:]
    return [
        Mask(top, left, np.ones((height, width), bool))
        for left, top, width, height, area in boxes.tolist()
        if width >= max(_SHORTEST_BAR, _BAR_RATIO * height) and area >= _BAR_FILL * width * height
    ]


def _paint(plane: np.ndarray) -> np.ndarray | None:
    """The plane's bright pixels, if they are few and of one value. Light has a range of values."""
    top = plane.max()
    bright = plane > top / 2
    if top < _DIMMEST_PAINT or not 0 < np.count_nonzero(bright) <= _MOST_MARKS * plane.size:
        return None
    values = plane[bright].astype(np.float32)
    usual = np.quantile(values, 0.75)
    return (
        bright.view(np.uint8) if np.mean(abs(values - usual) <= _SAME_PAINT * usual) >= _LEAST_FLAT else None
    )
