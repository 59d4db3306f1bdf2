"""What the values of a label picture stand for, in the many ways that programs and people save one."""

import cv2
import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import pieces_of
from wormsight.images.appearance import is_painted

_LEAST_GREYS = 8  # between black and white, for edges to count as soft
_MOST_STRAY = 0.2  # share of the labelled pixels that lie far from the rest of their label


def as_numbers(pixels: np.ndarray) -> np.ndarray:
    """One plane of whole numbers, with 0 as the background."""
    if pixels.ndim == 3:
        is_grey = not np.ptp(pixels, axis=2).any()
        pixels = pixels[..., 0] if is_grey else _numbered_colours(pixels)
    if pixels.min() < 0 or (pixels.dtype.kind == "f" and (pixels % 1 != 0).any()):
        raise WormsightError("labels must be whole numbers, with 0 as the background")
    if _has_soft_edges(pixels):
        pixels = (pixels > (float(pixels.min()) + float(pixels.max())) / 2).view(np.uint8)
    pixels = _on_zero(pixels)
    if not is_painted(pixels):
        raise WormsightError("it looks like a photograph, and not like labels")
    return pixels


def black_and_white(labels: np.ndarray) -> np.ndarray | None:
    """The objects of a picture with one label; None if it has more, or none."""
    mask = labels > 0
    return mask if mask.any() and labels[mask].min() == labels.max() else None


def check_one_object_each(labels: np.ndarray) -> None:
    """A worm's pieces lie close together, or are joined by the worms that cross it."""
    inside = labels > 0
    if not inside.any():
        return
    width = 2 * cv2.distanceTransform(np.pad(inside, 1).view(np.uint8), cv2.DIST_L2, 3).max()
    clusters, areas = pieces_of(cv2.distanceTransform((~inside).view(np.uint8), cv2.DIST_L2, 3) <= width)
    pairs, counts = np.unique(
        labels[inside].astype(np.int64) * len(areas) + clusters[inside], return_counts=True
    )
    numbers, starts = np.unique(pairs // len(areas), return_index=True)
    strays = np.add.reduceat(counts, starts) - np.maximum.reduceat(counts, starts)
    if strays.sum() > _MOST_STRAY * counts.sum():
        raise WormsightError(
            f"one label ({numbers[strays.argmax()]}) marks objects far apart, so these look like classes"
            " and not worms; give each worm its own number, or save the worms as a black and white mask"
        )


def _numbered_colours(rgb: np.ndarray) -> np.ndarray:
    """Black is 0."""
    colours, numbers = np.unique(rgb.astype(np.int64) @ (2**32, 2**16, 1), return_inverse=True)
    return numbers + (colours[0] > 0)


def _on_zero(pixels: np.ndarray) -> np.ndarray:
    """The background may be white, any entry of a palette or, as from ilastik, a class with a number."""
    frame = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    values, counts = np.unique(frame, return_counts=True)
    background = values[counts.argmax()]
    if not background or ((pixels == background).mean() <= 0.5 and not pixels.all()):
        return pixels
    return np.where(pixels == 0, background, pixels * (pixels != background))


def _has_soft_edges(pixels: np.ndarray) -> bool:
    """Whether it is black and white but for thin rims of grey, as a brush or resizing leaves them."""
    is_low, is_high = pixels == pixels.min(), pixels == pixels.max()
    grey = ~(is_low | is_high)
    if 4 * min(np.count_nonzero(is_low), np.count_nonzero(is_high)) < np.count_nonzero(grey):
        return False
    flat = grey[1:, 1:] & (pixels[1:, 1:] == pixels[1:, :-1]) & (pixels[1:, 1:] == pixels[:-1, 1:])
    is_rough = bool(5 * np.count_nonzero(flat) < np.count_nonzero(grey))
    return is_rough and len(np.unique(pixels[grey])) >= _LEAST_GREYS
