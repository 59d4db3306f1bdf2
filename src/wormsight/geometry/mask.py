"""A set of pixels, stored as a box so that its cost follows the worm's size and not the image's."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

Shape = tuple[int, int]  # height, width
_WORD = 64  # bits
_MASKS_AT_ONCE = 256  # so that thousands of masks need no table of all pairs


@dataclass(frozen=True, eq=False)
class Mask:
    top: int
    left: int
    pixels: np.ndarray  # bool, trimmed to the pixels that are set

    @classmethod
    def of(cls, pixels: np.ndarray, top: int = 0, left: int = 0) -> Mask:
        """The non-zero pixels of an array whose corner lies at (top, left) in the image."""
        pixels = np.ascontiguousarray(pixels, dtype=bool)
        x, y, width, height = cv2.boundingRect(pixels.view(np.uint8)) if pixels.size else (0, 0, 0, 0)
        return cls(int(top + y), int(left + x), pixels[y : y + height, x : x + width].copy())

    @classmethod
    def of_runs(cls, rows: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> Mask:
        """From stretches of rows, in reading order, none of them empty or overlapping another."""
        if not len(rows):
            return cls(0, 0, np.zeros((0, 0), bool))
        top, left = int(rows[0]), int(starts.min())
        height, width = rows[-1] + 1 - top, stops.max() - left
        changes = ((rows - top) * width - left + np.array([starts, stops])).T.ravel()
        edges, is_set = np.concatenate([[0], changes, [height * width]]), np.zeros(len(changes) + 1, bool)
        is_set[1::2] = True
        return cls(top, left, is_set.repeat(edges[1:] - edges[:-1]).reshape(height, width))

    @property
    def bottom(self) -> int:
        return self.top + self.pixels.shape[0]

    @property
    def right(self) -> int:
        return self.left + self.pixels.shape[1]

    @property
    def box(self) -> tuple[slice, slice]:
        """`image[mask.box][mask.pixels]` are the mask's pixels."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels))

    def window(self, top: int, left: int, bottom: int, right: int) -> np.ndarray:
        """The mask as seen through any box of the image."""
        seen = np.zeros((bottom - top, right - left), bool)
        y0, y1 = max(top, self.top), min(bottom, self.bottom)
        x0, x1 = max(left, self.left), min(right, self.right)
        if y0 < y1 and x0 < x1:
            inside = self.pixels[y0 - self.top : y1 - self.top, x0 - self.left : x1 - self.left]
            seen[y0 - top : y1 - top, x0 - left : x1 - left] = inside
        return seen

    def full(self, shape: Shape) -> np.ndarray:
        return self.window(0, 0, *shape)

    def contains(self, points: np.ndarray) -> np.ndarray:
        """Whether each of the (n, 2) points lies on the mask."""
        x, y = (np.rint(points).astype(int) - (self.left, self.top)).T
        inside = (x >= 0) & (y >= 0) & (x < self.pixels.shape[1]) & (y < self.pixels.shape[0])
        inside[inside] = self.pixels[y[inside], x[inside]]
        return inside

    def shared_area(self, other: Mask) -> int:
        top, bottom = max(self.top, other.top), min(self.bottom, other.bottom)
        left, right = max(self.left, other.left), min(self.right, other.right)
        if top >= bottom or left >= right:
            return 0
        first, end = left // _WORD, -(-right // _WORD)
        a, b = (
            m._words[first - m.left // _WORD : end - m.left // _WORD, top - m.top : bottom - m.top]
            for m in (self, other)
        )
        return int(np.bitwise_count(a & b).sum())

    @cached_property
    def _words(self) -> np.ndarray:
        """The pixels as bits, by column of words. All masks' words start at the same image columns."""
        left, right = self.left // _WORD * _WORD, -(-self.right // _WORD) * _WORD
        whole = self.window(self.top, left, self.bottom, right)
        return np.packbits(whole).view(np.uint64).reshape(len(whole), whole.shape[1] // _WORD).T.copy()

    def iou(self, other: Mask) -> float:
        shared = self.shared_area(other)
        return shared / max(self.area + other.area - shared, 1)


def union(masks: Iterable[Mask]) -> Mask:
    masks = [mask for mask in masks if mask.area]
    top, left = min((mask.top for mask in masks), default=0), min((mask.left for mask in masks), default=0)
    bottom, right = max((m.bottom for m in masks), default=0), max((m.right for m in masks), default=0)
    pixels = np.zeros((bottom - top, right - left), bool)
    for mask in masks:
        pixels[mask.top - top : mask.bottom - top, mask.left - left : mask.right - left] |= mask.pixels
    return Mask(top, left, pixels)


def coverage(masks: Iterable[Mask], shape: Shape) -> np.ndarray:
    """How many of the masks cover each pixel of the image."""
    counts = np.zeros(shape, np.uint8)
    for mask in masks:
        counts[mask.box] += mask.pixels
    return counts


def neighbour_pairs(masks: list[Mask], first: int = 0) -> list[tuple[int, int]]:
    """Index pairs (i < j, first <= j) of the masks whose boxes meet: the only ones that can share pixels."""
    top, left, bottom, right = np.array([(m.top, m.left, m.bottom, m.right) for m in masks]).reshape(-1, 4).T
    pairs: list[tuple[int, int]] = []
    for start in range(first, len(masks), _MASKS_AT_ONCE):
        later = slice(start, start + _MASKS_AT_ONCE), None
        meet = (top < bottom[later]) & (bottom > top[later]) & (left < right[later]) & (right > left[later])
        j, i = np.tril(meet, start - 1).nonzero()
        pairs += zip(i.tolist(), (j + start).tolist(), strict=True)
    return pairs


def masks_of_labels(labels: np.ndarray) -> list[Mask]:
    """One mask for each positive number in a label image, in rising order."""
    from scipy.ndimage import find_objects

    return [
        Mask.of(labels[box] == number, box[0].start, box[1].start)
        for number, box in enumerate(find_objects(labels), start=1)
        if box is not None
    ]


def pieces_of(plane: np.ndarray, connectivity: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """The label image, and each label's area. Label 0 is the rest, and its area is given as 0."""
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(
        plane.view(np.uint8), connectivity=connectivity
    )
    areas = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    return labels, areas
