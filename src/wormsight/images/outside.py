"""The part of a picture that shows no specimen: a mask, a field stop, a well's wall or unscanned tiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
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
_PALE_GREYS, _MOST_PALE = (0.97, 0.88), 0.01  # as shares of white, and of the picture
_MOST_WORM = 0.25  # of the field; more, and bright worms are the light themselves


@dataclass(frozen=True, eq=False)
class Outside:
    mask: Mask
    is_wall: bool = False  # worms lie against a wall, while they go on behind anything else
    blur: float = 0  # pixels from the mask to where the light is at half


class _Surround(NamedTuple):
    outside: Outside
    level: float  # from which a pixel is as black as it, or as white
    is_white: bool = False


_surrounds: WeakKeyDictionary[Field, _Surround | None] = WeakKeyDictionary()


def outside_of(field: Field, worms: Sequence[Worm], complete: bool = True) -> tuple[Outside, ...]:
    """What the file says is hidden, and what the segmented channel shows to be."""
    found = [Outside(mask) for mask in field.hidden]
    image = field.image
    if field not in _surrounds:
        _surrounds[field] = _dark_surround(image) or _white_surround(image)
    if (surround := _surrounds[field]) is None:
        return tuple(found)
    # A lawn or a raft that glows on black looks like a lit field too.
    holds_worms = any(_lies_in(surround, worm.mask, image) for worm in worms if not worm.rejected)
    room = image.size - surround.outside.mask.area
    is_roomy = complete and sum(worm.mask.area for worm in worms) < _MOST_WORM * room
    is_field = is_roomy or (not surround.is_white and is_bright_field(image))
    return (*found, surround.outside) if is_field and not holds_worms else tuple(found)


def _lies_in(surround: _Surround, mask: Mask, image: np.ndarray) -> bool:
    top, left = max(mask.top - _RIM, 0), max(mask.left - _RIM, 0)
    box, level = image[top : mask.bottom + _RIM, left : mask.right + _RIM], image.dtype.type(surround.level)
    alike = box >= level if surround.is_white else box <= level
    around = ~mask.window(top, left, top + box.shape[0], left + box.shape[1])
    return bool(np.count_nonzero(alike & around) > _SURROUNDED * np.count_nonzero(around))


def _white_surround(image: np.ndarray) -> _Surround | None:
    """A mask that was painted white is black in the negative. Overexposure fades through the palest greys."""
    white, sample = image.max(), image[::4, ::4]
    if np.count_nonzero(_frame(image) == white) < _LEAST_FRAME * min(image.shape):
        return None
    palest, pale = (np.count_nonzero(sample > share * white) for share in _PALE_GREYS)
    if pale - palest > _MOST_PALE * sample.size or not (found := _dark_surround(white - image)):
        return None
    return _Surround(found.outside, white - found.level, is_white=True)


def _dark_surround(image: np.ndarray) -> _Surround | None:
    """What is black and empty, runs along the frame and ends in a step, around a broad lit field."""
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
        return _Surround(outside, level)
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
