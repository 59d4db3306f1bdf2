"""How worms lie: alone, across each other, tip to tip and side by side."""

import numpy as np
from numpy.random import Generator

from wormsight.geometry.curves import normals, resample, smooth, tangents
from wormsight.geometry.midline import STATIONS
from wormsight.simulate.noise import wander

_SHARPEST_BEND = 1.6  # radians in one width of length


def curve_of(headings: np.ndarray, length: float) -> np.ndarray:
    """Centred on the origin."""
    points = (
        np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), axis=0)
        * length
        / (len(headings) - 1)
    )
    return points - points.mean(axis=0)


def random_midline(rng: Generator, length: float, width: float, liveliness: float) -> np.ndarray:
    """`liveliness` runs from 0, a dead and straight worm, to 1, where many coil."""
    along = np.linspace(0, 1, STATIONS)
    vigour = liveliness * rng.random()
    headings = (0.08 + 1.1 * vigour) * np.sin(along * rng.uniform(3, 12) + rng.uniform(0, 7)) * rng.random()
    headings += along * rng.normal(0, 0.3 + 2 * vigour) + (0.04 + 0.25 * vigour) * wander(rng, STATIONS, 5)
    if rng.random() < 0.45 * liveliness:
        span = rng.uniform(0.3, 1)
        headings += (
            rng.choice([-1, 1])
            * rng.uniform(2, 7.5)
            * np.clip((along - rng.uniform(0, 1 - span)) / span, 0, 1)
        )
    if rng.random() < 0.15 * liveliness:  # a kink or a hairpin
        headings += (
            rng.choice([-1, 1])
            * rng.uniform(1.2, 3.6)
            * np.clip((along - rng.uniform(0.2, 0.7)) / 0.14, 0, 1)
        )
    for end in (along, 1 - along):
        if rng.random() < 0.3:
            headings += rng.normal(0, 0.7) * np.exp(-((end / 0.09) ** 2))
    limit = _SHARPEST_BEND * length / width / STATIONS
    bends = np.clip(smooth(np.diff(headings, prepend=headings[0]), 2), -limit, limit)
    return curve_of(np.cumsum(bends) + rng.uniform(0, 7), length)


def crawling_midline(rng: Generator, length: float) -> np.ndarray:
    """The wave of a worm that crawls on agar, which its track has too."""
    along = np.linspace(0, 1, STATIONS)
    wave = np.sin(2 * np.pi * rng.uniform(1.1, 2.1) * along + rng.uniform(0, 7))
    headings = rng.uniform(0.4, 1.05) * wave * (1 + 0.25 * wander(rng, STATIONS, 2)) + along * rng.normal(
        0, 0.6
    )
    return curve_of(headings + rng.uniform(0, 7), length)


def meeting(rng: Generator, midline: np.ndarray, other: np.ndarray, width: float) -> np.ndarray:
    """`midline`, moved to touch `other`: the cases that are hardest to tell apart."""
    kind = rng.random()
    if kind < 0.3:  # tip to tip
        here, there, turn = int(rng.integers(0, 12)), STATIONS - 1, rng.normal(0, 0.5)
    elif kind < 0.5:  # a tip against a flank
        here, there, turn = int(rng.integers(0, 8)), int(rng.integers(STATIONS)), rng.uniform(0, 7)
    else:  # a shallow crossing
        here, there, turn = int(rng.integers(STATIONS)), int(rng.integers(STATIONS)), rng.normal(0, 0.6)
    mine, theirs = (1 if rng.random() < 0.5 else -1 for _ in range(2))
    midline, other = midline[::mine], other[::theirs]
    rotation = np.exp(1j * turn) * (tangents(other)[there] @ (1, 1j)) / (tangents(midline)[here] @ (1, 1j))
    turned = ((midline - midline[here]) @ (1, 1j)) * rotation
    return (np.column_stack([turned.real, turned.imag]) + other[there] + rng.normal(0, 0.3 * width, 2))[
        ::mine
    ]


def raft(rng: Generator, lengths: list[float], widths: list[np.ndarray]) -> list[np.ndarray]:
    """Midlines packed side by side about the origin, each lying against those before it."""
    span = 2.2 * max(lengths)
    count = 2 * STATIONS
    along = np.linspace(0, span, count)
    half_breadth = sum(w.max() for w in widths) / 2
    bends = rng.normal(0, 0.8) + wander(rng, count, rng.uniform(3, 8)) * rng.uniform(0.3, 2.5)
    limit = 0.7 * max(lengths) / half_breadth
    spine = curve_of(np.cumsum(np.clip(bends, -limit, limit)) * 2.2 / count + rng.uniform(0, 7), span)
    spine -= spine[count // 2]
    fronts = np.zeros((2, count))  # how far the raft reaches on each side of its spine
    stagger, cling = rng.uniform(0.03, 0.25), rng.uniform(0.3, 1)
    midlines = []
    for length, width in zip(lengths, widths, strict=True):
        side, direction = int(rng.integers(2)), 1 if rng.random() < 0.5 else -1
        start = span / 2 - length * (0.5 + np.clip(rng.normal(0, stagger), -0.55, 0.55))
        stretch = np.linspace(start, start + length, len(width))
        touching = np.interp(stretch, along, fronts[side]) + width[::direction] * rng.uniform(0.46, 0.52)
        offset = smooth(touching, 7)
        offset += (1 - cling) * (offset.max() - offset) * rng.random()
        outer = np.interp(along, stretch, offset + width[::direction] / 2, left=0, right=0)
        fronts[side] = np.maximum(fronts[side], outer)
        base = np.column_stack([np.interp(stretch, along, axis) for axis in spine.T])
        midline = base + normals(base) * (offset * (2 * side - 1))[:, None]
        midlines.append(resample(midline, len(width))[::direction])
    return midlines
