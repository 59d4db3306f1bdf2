"""Local background: the pixels nearest to a worm that are clear of every worm and its glow."""

from collections.abc import Sequence

import cv2
import numpy as np

from wormsight.geometry.mask import Mask, coverage
from wormsight.worm import Worm

_MARGINS = (1.0, 0.5, 0.25)  # in worm widths; the narrower ones serve only a frame with no room to spare
_SAMPLES = 200  # the fewest from which a level is taken
_FAINTEST_EDGE = 0.2  # of the labelled worms' median edge
_ABOVE_NOISE = 4.5  # SDs of a slope


class Surroundings:
    """Where an image's background can be read, on a grid a few points to a worm's width."""

    def __init__(
        self,
        worms: Sequence[Worm],
        image: np.ndarray,
        complete: bool = True,
        ignored: Sequence[Mask] = (),
        outside: Sequence[Mask] = (),
    ) -> None:
        """Unless `complete`, further worms without an outline are sought in the segmented `image`."""
        widths = [worm.width for worm in worms if not worm.rejected]
        widest = max(widths)  # a rejected object, such as a well's rim, may be far wider than its glow
        # An odd step meets every phase of a camera's row and column pattern.
        self._step = int(np.quantile(widths, 0.2) / 5) | 1
        empty = np.broadcast_to(True, image.shape)
        if not complete:
            outlined = coverage((worm.mask for worm in worms), image.shape) > 0
            steps = np.diff(image[:: max(len(image) // 100, 1)].astype(float))
            noise = level_and_noise(steps.ravel())[1] / np.sqrt(2)
            empty = surely_empty(image, outlined, float(np.median(widths)), noise)
        empty = empty[:: self._step, :: self._step].copy()
        empty &= coverage(map(self._on_grid, ignored), empty.shape) == 0
        if outside:  # with the half shadow along it
            hidden = coverage(map(self._on_grid, outside), empty.shape)
            side = 2 * int(np.median(widths) / 2 / self._step) + 3
            empty &= cv2.dilate(hidden, np.ones((side, side), np.uint8)) == 0
        self._seen = {worm: self._on_grid(worm.mask) for worm in worms}
        for self._margin in _MARGINS:
            self._free = empty.copy()
            for worm in worms:
                reach = self._margin * min(worm.width, widest) / self._step
                box, distance = self._distance_to(worm, reach)
                self._free[box] &= distance > reach
            self._free_count = int(np.count_nonzero(self._free))
            if self._free_count >= _SAMPLES:
                break

    def of(self, worm: Worm) -> tuple[np.ndarray, np.ndarray]:
        """Rows and columns of the worm's background pixels; from mid-raft, the search widens to its shore."""
        ring = reach = (self._margin + 1) * max(worm.width / self._step, 1)
        wanted = min(_SAMPLES, self._free_count)
        while True:
            box, distance = self._distance_to(worm, reach)
            found = distance[self._free[box] & (distance <= reach)]
            if len(found) >= wanted:
                break
            reach *= 2
        limit = max(ring, np.sort(found)[wanted - 1]) if wanted else 0
        y, x = np.nonzero(self._free[box] & (distance <= limit))
        return (y + box[0].start) * self._step, (x + box[1].start) * self._step

    def _on_grid(self, mask: Mask) -> Mask:
        step = self._step
        top, left = -(-mask.top // step), -(-mask.left // step)
        seen = Mask.of(mask.pixels[-mask.top % step :: step, -mask.left % step :: step], top, left)
        return seen if seen.area else Mask(mask.top // step, mask.left // step, np.ones((1, 1), bool))

    def _distance_to(self, worm: Worm, reach: float) -> tuple[tuple[slice, slice], np.ndarray]:
        seen, pad, (height, width) = self._seen[worm], int(reach) + 1, self._free.shape
        top, left = max(seen.top - pad, 0), max(seen.left - pad, 0)
        bottom, right = min(seen.bottom + pad, height), min(seen.right + pad, width)
        outside = ~seen.window(top, left, bottom, right)
        distance = cv2.distanceTransform(outside.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_3)
        return (slice(top, bottom), slice(left, right)), distance


def level_and_noise(values: np.ndarray) -> tuple[float, float]:
    """The mean of the middle half, and the SD that its range implies.

    Like a median it ignores eggs and debris, but it is not held to whole grey levels.
    """
    values = np.sort(values[np.isfinite(values)].astype(float))
    if not len(values):
        return np.nan, np.nan
    middle = values[len(values) // 4 : len(values) - len(values) // 4]
    return float(middle.mean()), float(middle[-1] - middle[0]) / 1.349


def surely_empty(image: np.ndarray, labelled: np.ndarray, worm_width: float, noise: float = 0) -> np.ndarray:
    """The pixels far from any edge: every part of a worm is within half its width of its outline.

    Given the pixels' `noise`, slopes that it explains are no edges, however faint the worms are.
    """
    if not labelled.any():
        return np.zeros(image.shape, bool)
    sigma = max(1.0, worm_width / 12)
    soft = cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma)
    slope = cv2.magnitude(cv2.Sobel(soft, cv2.CV_32F, 1, 0), cv2.Sobel(soft, cv2.CV_32F, 0, 1))
    outlines = cv2.morphologyEx(labelled.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    edge = float(np.median(slope[outlines] if outlines.any() else slope))
    slope_noise = noise * np.sqrt(8 / np.pi) / (sigma**2 + 0.4)  # of white noise, after both filters
    flat = slope < max(_FAINTEST_EDGE * edge, _ABOVE_NOISE * slope_noise)
    return cv2.distanceTransform((flat & ~labelled).view(np.uint8), cv2.DIST_L2, 3) > 0.75 * worm_width
