"""Guides for training, wrong in the ways that real ones are: short, off-centre, or astray on another worm."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from wormsight.geometry.curves import arc_lengths, curve_length, normals, resample, smooth, tangents
from wormsight.segment.tracing.strip import Guide, within
from wormsight.simulate.noise import log_uniform, wander
from wormsight.simulate.painting import Body
from wormsight.simulate.postures import random_midline
from wormsight.train.tracing.scenes import Scene

_POINTS = 41


class Prompt(NamedTuple):
    guide: Guide
    body: Body | None = None  # the worm that it asks for
    middle: float = 0  # how far along that worm the guide's middle lies, in pixels


def guide_on(rng: Generator, scene: Scene, body: Body) -> Prompt | None:
    """None if too little of the worm shows."""
    along, width = arc_lengths(body.midline), body.width
    visible = along[within(body.midline, scene.image.shape)]
    if len(visible) < 2 or visible[-1] - visible[0] < 2 * width:
        return None
    start, stop = _stretch(rng, visible[0], visible[-1], width)
    steps = np.linspace(start, stop, _POINTS)
    points = np.column_stack([np.interp(steps, along, axis) for axis in body.midline.T])
    beyond = np.column_stack([np.minimum(steps, 0), np.maximum(steps - along[-1], 0)])
    points += beyond @ tangents(body.midline)[[0, -1]]
    middle = points[_POINTS // 2]
    for _ in range(2):
        points = _astray(rng, points, body, scene)[::-1]

    # Never exact: a tracer that can trust its guide copies it, and its errors then grow from pass to pass.
    error = log_uniform(rng, 0.045, 0.22)
    lateral = error * (wander(rng, _POINTS, 1 + (stop - start) / width / 3) + rng.normal(0, 0.5))
    if rng.random() < 0.06:  # along a flank, as on the seam between two neighbours
        lateral += rng.choice([-1, 1]) * rng.uniform(0.2, 0.4)
    points = resample(points, _POINTS)
    points += normals(points) * width * np.clip(lateral, -0.4, 0.4)[:, None]
    # The worm that is asked for must lie under the guide's middle, and for a fair way around it.
    centre = np.linalg.norm(points - middle, axis=1).argmin()
    shift = (_POINTS // 2 - centre) * curve_length(points) / (_POINTS - 1)
    if abs(shift) > 0.25 * (stop - start) or not within(points[_POINTS // 2], scene.image.shape):
        return None
    guess = width * (np.exp(rng.normal(0, 0.15)) if rng.random() < 0.85 else log_uniform(rng, 0.4, 2))
    return Prompt(Guide(points, guess), body, (start + stop) / 2 + shift)


def guide_on_nothing(rng: Generator, scene: Scene) -> Prompt | None:
    width = max(5.0, scene.width * log_uniform(rng, 0.4, 1.3))
    if scene.decoys and rng.random() < 0.75:
        decoy = resample(scene.decoys[rng.integers(len(scene.decoys))], 200)
        share = min(1.0, width * rng.uniform(2, 16) / (curve_length(decoy) + 1e-3))
        first = int(rng.random() * (1 - share) * 197)
        points = decoy[first : first + 3 + int(share * 197)]
    else:
        points = (
            random_midline(rng, width * rng.uniform(2, 14), width, 0.3) + rng.random(2) * scene.image.shape
        )
    points = resample(points, _POINTS)
    core = points[_POINTS // 4 : -_POINTS // 4]
    if not within(core, scene.image.shape).all() or not scene.known[tuple(core.astype(int).T[::-1])].all():
        return None
    if any(distances(core[5:-5], body.midline).min() < 0.8 * body.width for body in scene.bodies):
        return None
    return Prompt(Guide(points, width))


def _stretch(rng: Generator, first: float, last: float, width: float) -> tuple[float, float]:
    kind, length = rng.random(), last - first
    if kind < 0.25:
        span = min(length, width * rng.uniform(1, 6))
        start = first + rng.random() * (length - span)
        return start, start + span
    short = np.maximum(rng.normal(0.15, 0.7, 2) * width, -0.3 * length)
    if kind < 0.55:
        short += rng.uniform(0, 0.4, 2) * length * (rng.random(2) < 0.7)
    short = np.minimum(short, 0.4 * length)
    return first + short[0], last - short[1]


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.abs((a @ (1, 1j))[:, None] - b @ (1, 1j))


def _astray(rng: Generator, points: np.ndarray, body: Body, scene: Scene) -> np.ndarray:
    """Now and then, the guide with its last part replaced by a wrong one."""
    kind, outer = rng.random(), len(points) * 5 // 8
    if kind < 0.25 and len(scene.bodies) > 1:
        others = [other for other in scene.bodies if other is not body]
        gaps = distances(points[outer:], np.concatenate([other.midline for other in others]))
        rows, columns = np.nonzero(gaps < 0.8 * body.width)
        if len(rows):
            pick = rng.integers(len(rows))
            other, station = divmod(columns[pick], len(body.midline))
            leave, path = outer + rows[pick], others[other].midline
            forwards = tangents(path)[station] @ tangents(points)[leave] > 0
            detour = (path[station:] if forwards else path[station::-1])[4 : rng.integers(8, 50)]
            return smooth(resample(np.concatenate([points[: leave + 1], detour]), _POINTS), 1)
    if kind > 0.92:  # overshoot
        turn = (
            np.exp(1j * rng.normal(0, 0.4))
            * (tangents(points)[-1] @ (1, 1j))
            * rng.uniform(0, 2)
            * body.width
        )
        return resample(np.vstack([points, points[-1] + (turn.real, turn.imag)]), _POINTS)
    if kind > 0.77:  # drift
        reach = min(curve_length(points) / 3, rng.uniform(1, 4) * body.width)
        ramp = np.maximum(arc_lengths(points) - curve_length(points) + reach, 0) / reach
        return points + normals(points) * (ramp**2 * rng.normal(0, 0.2) * reach)[:, None]
    return points
