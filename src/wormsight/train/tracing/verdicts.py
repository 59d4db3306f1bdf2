"""Examples for the judge: a model's own traces in a scene, right and wrong, and what each truly is."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from wormsight.geometry.curves import normals, resample, smooth
from wormsight.geometry.midline import STATIONS
from wormsight.geometry.scaling import Pyramid
from wormsight.geometry.taper import ADULT_TAPER, taper_at
from wormsight.segment.network import Network
from wormsight.segment.tracing.guides import guides_in
from wormsight.segment.tracing.judge import Verdict, evidence
from wormsight.segment.tracing.scale import maps_at
from wormsight.segment.tracing.strip import within
from wormsight.segment.tracing.trace import Trace, trace
from wormsight.simulate.noise import log_uniform, wander
from wormsight.simulate.painting import Body
from wormsight.train.tracing.prompts import distances, guide_on, guide_on_nothing
from wormsight.train.tracing.scenes import Scene

_LEAST_WIDTH = 3.2  # pixels
_MOST_ON_WORMS, _MOST_ELSEWHERE = 6, 7  # of the finder's guides in one scene
_CUT_SHARE = 0.35  # of the cut worms are kept, since a small scene cuts far more than an image does
_REACH = 1 / 3  # widths by which a pixel may miss the other outline
_NEAR_SHARE = (0.86, 0.95)  # of each outline near the other: from plainly wrong to plainly right
_AREA_RATIO = (1.7, 1.35)


def verdict_examples(
    rng: Generator, finder: Network, tracer: Network, scene: Scene
) -> Iterator[dict[str, np.ndarray]]:
    image = Pyramid(scene.image)
    # A worm that is smaller than its neighbours is only glimpsed by the finder.
    maps = maps_at(finder, image, 1 if rng.random() < 0.8 else min(1, rng.uniform(3, 10) / scene.width))
    guides = guides_in(maps.seed > log_uniform(rng, 0.06, 0.5), maps.extra["width"], image.shape, 0.8)
    worms = np.concatenate([[[-99, -99]], *(body.midline[::3] for body in scene.bodies)])
    on_worm = np.array([distances(g.points[None, len(g.points) // 2], worms).min() < g.width for g in guides])
    picks = [
        *rng.permutation(np.flatnonzero(on_worm))[:_MOST_ON_WORMS],
        *np.flatnonzero(on_worm == 0)[:_MOST_ELSEWHERE],
    ]
    guides = [guides[i] for i in picks]
    bodies = [scene.bodies[i] for i in rng.permutation(len(scene.bodies))[:1]]
    decoys = [prompt.guide for _ in range(3) if (prompt := guide_on_nothing(rng, scene))]
    guides += [prompt.guide for body in bodies if (prompt := guide_on(rng, scene, body))]
    traces = [found for guide in guides + decoys if (found := trace(tracer, image, guide))]
    traces += [_spoiled(rng, body, scene) for body in bodies if body.width > 1.5 * _LEAST_WIDTH]
    for guide in decoys[: len(scene.decoys) > 0]:
        traces.append(
            Trace(resample(guide.points, STATIONS), guide.width * taper_at(ADULT_TAPER, STATIONS), 0, 0)
        )
    for found in traces:
        truth = true_verdict(found, scene) if _LEAST_WIDTH < found.width < found.length else None
        if truth and (truth.cut < 1 or rng.random() < _CUT_SHARE):
            planes, course = evidence(image, maps, found)
            yield {"planes": planes.astype(np.float16), "planes_course": course, "verdict": np.array(truth)}


def true_verdict(found: Trace, scene: Scene) -> Verdict | None:
    """Between plainly right and plainly wrong it is shared. None where the labels cannot tell."""
    shape = scene.image.shape
    points, weights = _filling(found.midline, found.widths, shape)
    if not len(points):
        return None
    near = np.array([_near(points, body.midline, body.widths, _reach(body)) for body in scene.bodies])
    on_worms = np.average(near.any(axis=0), weights=weights) if len(near) else 0
    if on_worms < 0.4:
        return Verdict(nothing=1) if scene.known[tuple(points.astype(int).T[::-1])].mean() > 0.7 else None

    fits = []
    for body, inside in zip(scene.bodies, near @ weights / weights.sum(), strict=True):
        if inside > 0 and len((shown := _filling(body.midline, body.widths, shape))[0]):
            covered = np.average(_near(shown[0], found.midline, found.widths, _reach(body)), weights=shown[1])
            fits.append((min(inside, covered), inside, weights.sum() / shown[1].sum(), body))
    if not fits:
        return None
    fit, _, area, body = max(fits, key=lambda fit: fit[0])
    right = float(
        np.interp(fit, _NEAR_SHARE, (0, 1)) * np.interp(max(area, 1 / area), _AREA_RATIO[::-1], (1, 0))
    )
    cut = body.cut or within(body.midline, shape).mean() < 0.97
    fragment = max(fit[1] for fit in fits) > 0.9 and area < 1.2
    return Verdict(right * (not cut), right * cut, (1 - right) * fragment, (1 - right) * (not fragment))


def _reach(body: Body) -> float:
    return _REACH * body.width * (1.3 if body.rough else 1) + 0.5


def _filling(
    midline: np.ndarray, widths: np.ndarray, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Points spread over the part of a tube that lies in the picture, and the area that each stands for."""
    across = np.array([-0.4, -0.2, 0, 0.2, 0.4])[:, None, None] * (normals(midline) * widths[:, None])[::2]
    points = (midline[::2] + across).reshape(-1, 2)
    areas = np.tile(widths[::2], len(across)) * np.linalg.norm(midline[1] - midline[0])
    shown = within(points, (shape[0], shape[1]), 0.5)
    return points[shown], areas[shown] + 1e-6


def _near(points: np.ndarray, midline: np.ndarray, widths: np.ndarray, reach: float) -> np.ndarray:
    if (points.min(axis=0) > midline.max(axis=0) + 3 * reach).any() or (
        points.max(axis=0) < midline.min(axis=0) - 3 * reach
    ).any():
        return np.zeros(len(points), bool)
    return (distances(points, midline[::2]) - widths[::2] / 2).min(axis=1) < reach


def _spoiled(rng: Generator, body: Body, scene: Scene) -> Trace:
    """The true outline, mostly with one of the faults that are too rare among a model's own traces."""
    line, widths, kind = smooth(body.midline, 1), body.widths * np.exp(rng.normal(0, 0.07)), rng.random()
    error = log_uniform(rng, 0.01, 0.08) * wander(rng, len(line), 5)
    line = (line + normals(line) * body.width * error[:, None])[:: (way := rng.choice([-1, 1]))]
    widths = widths[::way]
    if kind < 0.35:  # stops short, and tapers as if it were whole
        line = line[: int(len(line) * rng.uniform(0.45, 0.9))]
    elif kind < 0.5:  # follows the gut, or one flank
        share = rng.uniform(0.35, 0.65)
        line = (line + normals(line) * widths[:, None] * (1 - share) * rng.uniform(-0.5, 0.5))[
            rng.integers(15) :
        ]
        widths = widths * share
    elif kind < 0.85 and (others := [other.midline for other in scene.bodies if other is not body]):
        gaps = distances(line[40:], np.concatenate(others))
        if gaps.min() < 1.2 * body.width:  # goes on along a neighbour
            leave, joint = np.argwhere(gaps < 1.2 * body.width)[-1]
            other, station = divmod(joint, STATIONS)
            heading = (others[other][min(station + 3, STATIONS - 1)] - others[other][max(station - 3, 0)]) @ (
                line[40 + leave] - line[35 + leave]
            )
            line = smooth(
                np.concatenate([line[: 40 + leave], others[other][station :: 1 if heading > 0 else -1]]), 3
            )
    shown = within(line, scene.image.shape)
    if 5 < shown.sum() < len(line):
        widths = np.interp(np.linspace(0, 1, len(line)), np.linspace(0, 1, len(widths)), widths)[shown]
        line = line[shown]
    widths = np.interp(np.linspace(0, 1, STATIONS), np.linspace(0, 1, len(widths)), smooth(widths, 2))
    return Trace(resample(line, STATIONS), np.maximum(widths, 0.5), 0, 0)
