"""The part of a picture that shows no specimen: a mask, a field stop, a well's wall or unscanned tiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from wormsight.geometry.mask import Mask
from wormsight.images.appearance import is_bright_field
from wormsight.images.field import Field
from wormsight.worm import Worm

_SIDE = 200  # of the grid on which it is sought
_THICK = np.ones((13, 13), np.uint8)  # on that grid: more than a worm's width
_RIM = 3  # grid points to either side of the border, between which the step is taken
_DARK = 0.12  # of the way from the darkest level to the lit one
_LEAST_FRAME = 0.25  # of the shorter side: how much of the frame a piece runs along
_MOST_STRAY_LIGHT = 0.03  # of the lit points
_FEWEST_GREY_LEVELS = 5
# As shares of the field's usual level.
_BLACK = 0.25
_LEAST_STEP = 0.28  # a vignette or a glow rises more slowly
_GLOW = 0.006  # some light gets into a well's wall, and none behind a mask
_SURROUNDED = 0.8  # of the rest of a worm's box
_MOST_WORM = 0.25  # of the field; more, and bright worms are the light themselves


@dataclass(frozen=True, eq=False)
class Outside:
    mask: Mask
    is_wall: bool = False  # worms lie against a wall, while they go on behind anything else
    blur: float = 0  # pixels from the mask to where the light is at half


_surrounds: WeakKeyDictionary[Field, tuple[Outside, float] | None] = WeakKeyDictionary()


def outside_of(field: Field, worms: Sequence[Worm], complete: bool = True) -> tuple[Outside, ...]:
    """What the file says is hidden, and what the segmented channel shows to be."""
    found = [Outside(mask) for mask in field.hidden]
    image = field.image
    if field not in _surrounds:
        _surrounds[field] = _dark_surround(image)
    surround, level = _surrounds[field] or (None, 0)
    if surround is None:
        return tuple(found)
    # A lawn or a raft that glows on black looks like a lit field too.
    holds_worms = any(_lies_in_the_dark(worm.mask, image, level) for worm in worms if not worm.rejected)
    is_roomy = complete and sum(w.mask.area for w in worms) < _MOST_WORM * (image.size - surround.mask.area)
    return (*found, surround) if not holds_worms and (is_roomy or is_bright_field(image)) else tuple(found)


def _lies_in_the_dark(mask: Mask, image: np.ndarray, level: float) -> bool:
    top, left = max(mask.top - _RIM, 0), max(mask.left - _RIM, 0)
    dark = image[top : mask.bottom + _RIM, left : mask.right + _RIM] <= image.dtype.type(level)
    around = ~mask.window(top, left, top + dark.shape[0], left + dark.shape[1])
    return bool(np.count_nonzero(dark & around) > _SURROUNDED * np.count_nonzero(around))


def _dark_surround(image: np.ndarray) -> tuple[Outside, float] | None:
    """What is black and empty, runs along the frame and ends in a step, around a broad lit field.

    With it comes the level up to which a pixel is dark.
    """
    spacing = max(round(max(image.shape) / _SIDE), 1)
    grid = image[spacing // 2 :: spacing, spacing // 2 :: spacing].astype(np.float32)
    if min(grid.shape) < 2 * len(_THICK) or not np.isfinite(grid).all():
        return None
    lowest, floor, lit = np.quantile(grid[::2, ::2], (0, 0.005, 0.9))
    # The second finds a painted mask around a background that is itself dark.
    for level in (floor + _DARK * (lit - floor), lowest):
        if not (parts := _surround_and_field(grid <= level)):
            continue
        surround, field = parts
        inwards, outwards = (
            cv2.distanceTransform(p.view(np.uint8), cv2.DIST_C, 3) for p in (~surround, surround)
        )
        rims = grid[field & (inwards == _RIM)], grid[outwards == min(_RIM, outwards.max())]
        if not len(rims[0]):
            continue
        inner, outer, usual = (float(np.median(values)) for values in (*rims, grid[field]))
        least_step = max(_LEAST_STEP * usual, _FEWEST_GREY_LEVELS if image.dtype.kind in "ui" else 0)
        if abs(outer) > _BLACK * usual or inner - outer < least_step:
            continue
        dim = (inwards > 0) & (inwards <= _RIM) & (grid < (inner + outer) / 2)
        outside = Outside(
            _at_full_size(inwards <= 1, spacing, image <= image.dtype.type(level)),
            is_wall=bool(outer - np.median(grid[surround]) > _GLOW * usual),
            blur=spacing * int(dim.sum()) / int((inwards == 1).sum()),
        )
        return outside, level
    return None


def _surround_and_field(dark: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    least_frame, pad = _LEAST_FRAME * min(dark.shape), len(_THICK)
    if np.count_nonzero(_frame(dark)) < least_frame:
        return None
    # All beyond the frame counts as dark, so that a thin border stays while a dark worm goes.
    padded = np.pad(dark, pad, constant_values=True).view(np.uint8)
    thick = cv2.morphologyEx(padded, cv2.MORPH_OPEN, _THICK)[pad:-pad, pad:-pad]
    count, pieces = cv2.connectedComponents(thick, connectivity=4)
    is_kept = np.bincount(_frame(pieces), minlength=count) >= least_frame
    is_kept[0] = False
    surround = is_kept[pieces]
    field = cv2.morphologyEx((~surround).view(np.uint8), cv2.MORPH_OPEN, _THICK).view(bool)
    # Light in thin shapes is that of worms on a dark background.
    is_empty = np.count_nonzero(~field & ~dark) <= _MOST_STRAY_LIGHT * np.count_nonzero(~dark)
    return (surround, field) if surround.any() and is_empty else None


def _frame(grid: np.ndarray) -> np.ndarray:
    return np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]])


def _at_full_size(near: np.ndarray, spacing: int, dark: np.ndarray) -> Mask:
    height, width = dark.shape
    near = np.pad(near, (0, 1), mode="edge").repeat(spacing, axis=1).repeat(spacing, axis=0)
    return Mask.of(near[:height, :width] & dark)
