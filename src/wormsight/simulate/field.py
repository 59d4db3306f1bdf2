"""A tidy two-channel micrograph whose worms and signal are known."""

import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Shape
from wormsight.geometry.tube import tube_mask
from wormsight.images.field import Field
from wormsight.simulate.noise import blurred, mottle
from wormsight.simulate.painting import Body, Optics, paint_worm
from wormsight.simulate.postures import random_midline
from wormsight.simulate.skins import invented_skin
from wormsight.worm import Worm

_BRIGHT_LEVEL, _DARK_LEVEL, _NOISE = 3000, 200, 4
_ATTEMPTS = 200  # to find a free place for one worm


def simulate_field(
    seed: int,
    *,
    shape: Shape = (520, 696),
    count: int = 8,
    width: float = 16.0,
    length: float | None = None,
    signal: float = 100.0,
    touching: bool = False,
) -> tuple[Field, list[Worm]]:
    """Channels `bright` and `gfp`, and the true worms, head first.

    Worms vary by a few percent about `width` and `length` (pixels; 14 widths by default). Their mean
    `gfp` above the background is about `signal`, strongest in the front of the gut. Unless `touching`,
    worms keep apart, and those that find no free place are left out.
    """
    rng = np.random.default_rng(seed)
    empty = np.exp(0.04 * mottle(rng, shape, max(shape) / 2))
    bright, gfp = empty.copy(), np.zeros(shape, np.float32)
    taken, worms = np.zeros(shape, bool), list[Worm]()
    for _ in range(count):
        skin = invented_skin(rng, glows=False)
        size = rng.normal(1, 0.03)
        widths = size * width * skin.taper
        midline = _free_place(rng, size * (length or 14 * width), width, taken)
        if midline is None:
            continue
        body = Body.place(midline, widths, True, shape)
        paint_worm(rng, bright, empty, body, skin, Optics(level=0.4, rim=0.4, halo=0.08))
        at = body.pixels
        cover, pattern = np.clip(at.depth + 0.5, 0, 1), 1 + 2 * np.exp(-(((at.along - 0.22) / 0.08) ** 2))
        gfp.reshape(-1)[at.index] += (
            cover * pattern * signal * rng.normal(1, 0.08) / np.average(pattern, weights=cover)
        )
        worms.append(
            Worm(
                tube_mask(midline, widths, shape), midline, widths, "drawn", len(worms) + 1, head_confidence=1
            )
        )
        if not touching:
            taken |= tube_mask(midline, np.full(len(midline), 3 * width), shape).full(shape)
    if count and not worms:
        raise WormsightError("Worms of that size do not fit in an image of that shape.")
    channels = {
        "bright": blurred(bright, 0.7) * _BRIGHT_LEVEL + rng.normal(0, 5 * _NOISE, shape),
        "gfp": gfp + rng.normal(_DARK_LEVEL, _NOISE, shape),
    }
    return Field(
        {name: np.clip(x.round(), 0, 65535).astype(np.uint16) for name, x in channels.items()}
    ), worms


def _free_place(
    rng: np.random.Generator, length: float, width: float, taken: np.ndarray
) -> np.ndarray | None:
    for _ in range(_ATTEMPTS):
        midline = random_midline(rng, length, width, liveliness=0.5)
        low, high = width - midline.min(axis=0), np.array(taken.shape[::-1]) - width - midline.max(axis=0)
        fifth = len(midline) // 5
        curled = np.linalg.norm(midline[fifth:] - midline[:-fifth], axis=1).min() < 0.17 * length
        curled |= np.linalg.norm(midline[0] - midline[-1]) < 0.5 * length
        if (low < high).all() and not curled:
            midline += rng.uniform(low, high)
            if not taken[tuple(midline.astype(int).T[::-1])].any():
                return midline
    return None
