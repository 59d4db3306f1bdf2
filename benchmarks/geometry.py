"""Drawn worms of known size, at any angle and bend, measured back from their masks."""

import numpy as np

from wormsight.worm import Worm

WORMS = 300
ALONG = np.linspace(0, 1, 12)


def errors(rng: np.random.Generator, width: float) -> tuple[float, float]:
    headings = rng.uniform(0, 2 * np.pi) + ALONG * rng.uniform(-3.5, 3.5)
    headings += rng.random() * np.sin(ALONG * rng.uniform(3, 9) + rng.uniform(0, 7))
    clicks = (
        np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), axis=0) * width * rng.uniform(1, 1.8)
    )
    drawn = Worm.from_clicks(clicks - clicks.min(axis=0) + width + rng.random(2), width, (4000, 4000))
    found = Worm.from_mask(drawn.mask)
    return found.length / drawn.length - 1, found.width / width - 1


if __name__ == "__main__":
    print(f"Worst error of {WORMS} worms (allowed: length 1.5 %, width 5 %)")
    for width in (8, 12, 30, 60, 120):
        rng = np.random.default_rng(width)
        length_error, width_error = np.abs([errors(rng, width) for _ in range(WORMS)]).max(axis=0)
        print(f"{width:4} pixels wide: length {length_error:.2%}, greatest width {width_error:.2%}")
