"""COCO's run lengths: alternately background and mask, down each column in turn."""

import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask, Shape


def encode(mask: Mask, shape: Shape) -> list[int]:
    height, width = shape
    x, y = np.nonzero(np.diff(mask.pixels.T, axis=1, prepend=False, append=False))
    # A run that goes on in the next column ends and starts at one position, which is no change.
    positions, times = np.unique((x + mask.left) * height + y + mask.top, return_counts=True)
    runs = np.diff([0, *positions[times == 1], height * width]).tolist()
    return runs if runs[-1] else runs[:-1]


def decode(counts: list[int] | str, shape: Shape) -> Mask:
    """Takes memory only for the columns that the mask spans."""
    height, width = shape
    runs = _unpack(counts) if isinstance(counts, str) else counts
    if min(runs, default=0) < 0 or sum(runs) != height * width:
        raise WormsightError(f"a mask's run lengths do not add up to {width} x {height} pixels")
    if len(runs) < 2:
        return Mask.of(np.zeros((0, 0), bool))
    left, top = divmod(runs[0], height)
    inner = [top, *runs[1 : len(runs) // 2 * 2]]
    inner.append(-sum(inner) % height)
    columns = np.repeat(np.arange(len(inner)) % 2 == 1, inner).reshape(-1, height)
    return Mask.of(columns.T, 0, left)


def _unpack(text: str) -> list[int]:
    """Each number is signed, five bits a character; from the fourth on, less the run two before it."""
    runs: list[int] = []
    groups: list[int] = []
    for code in text.encode("ascii"):
        more, bits = divmod(code - ord("0"), 32)
        groups.append(bits)
        if len(groups) > 12:
            raise WormsightError("a mask's compressed run lengths are damaged")
        if not more:
            groups[-1] -= 32 * (bits >= 16)
            number = sum(group * 32**power for power, group in enumerate(groups))
            runs.append(number + runs[-2] if len(runs) >= 3 else number)
            groups = []
    return runs
