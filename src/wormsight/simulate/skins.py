"""What a worm looks like when straightened, invented from its anatomy or lifted from a real image."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from wormsight.geometry.curves import normals, resample, smooth
from wormsight.geometry.midline import STATIONS
from wormsight.geometry.straighten import sample
from wormsight.geometry.taper import ADULT_TAPER, taper_at
from wormsight.simulate.noise import log_uniform, mottle, wander

SHAPE = (24, 256)
_ALONG = np.linspace(0, 1, SHAPE[1], dtype=np.float32)
_ACROSS = np.linspace(-1, 1, SHAPE[0], dtype=np.float32)[:, None]


@dataclass(frozen=True, eq=False)
class Skin:
    pattern: np.ndarray  # brightness about a mean of 1; columns from tip to tip, rows from edge to edge
    taper: np.ndarray
    slenderness: float  # length / greatest width
    head_first: bool  # False if it is not known which end is the head
    glows: bool  # fluorescence, as against bright-field


def lifted_skin(image: np.ndarray, midline: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The pattern of a real worm in an image whose values are positive."""
    stations = resample(np.column_stack([midline, widths]), SHAPE[1])
    points = stations[:, :2] + _ACROSS[..., None] * normals(stations[:, :2]) * stations[:, 2:] / 2
    pattern = sample(image, points[..., 0], points[..., 1])
    return pattern / pattern.mean()


def invented_skin(rng: Generator, glows: bool) -> Skin:
    slenderness = log_uniform(rng, 11, 23) if rng.random() < 0.85 else log_uniform(rng, 5.5, 32)
    if rng.random() < 0.1:  # featureless, as in a coarse or overexposed image
        pattern = np.exp(rng.uniform(0, 0.15) * mottle(rng, SHAPE, rng.uniform(1, 6)))
        return Skin(pattern, taper_at(ADULT_TAPER, STATIONS), slenderness, False, glows)
    pattern = np.exp(_glow(rng) if glows else -_density(rng, slenderness) * rng.uniform(0.2, 1.1))
    return Skin(pattern / pattern.mean(), _taper(rng), slenderness, True, glows)


def dark_gut_skin(rng: Generator) -> Skin:
    """A clear body round a gut so dark and sharp that it looks like one or two thinner worms."""
    pharynx, gut, womb = _organs(rng)
    granules = mottle(rng, SHAPE, rng.uniform(1.5, 4), 3)
    density = (
        np.clip(2 * gut, 0, 1)
        * rng.uniform(0.8, 2.2)
        * (1 + 0.15 * granules)
        * (1 - rng.random() ** 2 * womb)
    )
    pattern = np.exp(-density - 0.08 * granules - 0.2 * pharynx - rng.uniform(0, 0.8) * _ACROSS**8)
    return Skin(
        (pattern / pattern.mean()).astype(np.float32), _taper(rng), log_uniform(rng, 11, 21), True, False
    )


def _taper(rng: Generator) -> np.ndarray:
    """A blunt head and a tail that narrows over a longer way."""
    along = np.linspace(0, 1, STATIONS)
    nose, end = rng.uniform(0.25, 0.45), rng.uniform(0.08, 0.2)
    head = nose + (1 - nose) * (1 - np.exp(-along / rng.uniform(0.06, 0.16)))
    head[0] *= 0.7
    tail = end + (1 - end) * np.sin(np.pi / 2 * np.minimum((1 - along) / rng.uniform(0.14, 0.42), 1))
    mix = rng.random() ** 2
    taper = (1 - mix) * head * tail + mix * taper_at(ADULT_TAPER, STATIONS)
    return taper_at(smooth(taper * (1 + 0.03 * wander(rng, STATIONS, 5)), 1), STATIONS)


def _between(start: float, stop: float, softness: float = 0.015) -> np.ndarray:
    return np.clip(np.minimum(_ALONG - start, stop - _ALONG) / softness / 2 + 0.5, 0, 1)


def _spot(along: float, across: float, length: float, breadth: float) -> np.ndarray:
    return np.exp(-(((_ALONG - along) / length) ** 2)) * np.exp(-(((_ACROSS - across) / breadth) ** 2))


def _organs(rng: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pharynx, gut and womb, each from 0 to 1. The gut changes sides at the vulva."""
    neck = rng.uniform(0.1, 0.19)
    pharynx = _spot(neck * 0.9, 0, 0.014, 0.5) + 0.7 * _spot(neck * 0.52, 0, 0.012, 0.5)
    pharynx += 0.5 * _spot(neck / 2, 0, neck / 2, 0.15)
    course = rng.uniform(-0.5, 0.5) * np.sin((_ALONG - neck) * rng.uniform(6, 10)) + 0.1 * wander(
        rng, SHAPE[1], 8
    )
    breadth = rng.uniform(0.3, 0.8) * (1 + 0.7 * np.exp(-(((_ALONG - neck) / 0.07) ** 2)))
    gut = np.exp(-(((_ACROSS - course) / breadth) ** 4)) * _between(neck, rng.uniform(0.9, 0.97))
    if rng.random() < 0.5:
        gut *= 1 - rng.random() * np.exp(-(((_ACROSS - course) / 0.1) ** 2))
    half = rng.uniform(0.05, 0.22)
    return pharynx, gut.astype(np.float32), _between(0.52 - half, 0.52 + half, 0.04) * (1 - _ACROSS**4)


def _density(rng: Generator, slenderness: float) -> np.ndarray:
    pharynx, gut, womb = _organs(rng)
    one_width = SHAPE[1] / slenderness
    granules = mottle(rng, SHAPE, one_width * rng.uniform(0.08, 0.25), rng.uniform(1.5, 5))
    eggs = np.exp(-4 * mottle(rng, SHAPE, one_width * 0.45, 8) ** 2)
    density = rng.uniform(0, 0.7) * np.sqrt(1.01 - _ACROSS**2) * (0.5 + 0.5 * _between(0.12, 0.92, 0.1))
    density = density + gut * rng.uniform(0.2, 1.3) * (1 + rng.uniform(0, 0.4) * granules) * (
        1 - rng.random() * womb
    )
    density += womb * eggs * rng.uniform(0, 0.8) + pharynx * rng.uniform(-0.2, 0.5)
    density += granules * rng.uniform(0, 0.2) + rng.uniform(0, 0.25) * mottle(rng, SHAPE, one_width, 10)
    density += rng.uniform(0, 0.2) * mottle(rng, SHAPE, 3 * one_width, 2)
    for place in rng.uniform(0.25, 0.8, rng.integers(4)):  # the clear bends of the gonad
        density -= rng.uniform(0, 0.8) * _spot(place, rng.uniform(-0.7, 0.7), rng.uniform(0.01, 0.06), 0.45)
    return density.astype(np.float32)


def _glow(rng: Generator) -> np.ndarray:
    """A glow of the whole body, and mostly a reporter in some of its tissues."""
    pharynx, gut, womb = _organs(rng)
    droplets = np.maximum(mottle(rng, SHAPE, rng.uniform(1.5, 4), 3) - 1, 0)
    twist = rng.uniform(0, 0.5) * wander(rng, SHAPE[1], 2)
    muscle = np.exp(-(((np.abs(_ACROSS - twist * rng.integers(2)) - 0.75) / rng.uniform(0.15, 0.35)) ** 2))
    cord = np.exp(-(((_ACROSS - np.clip(0.8 - np.abs(twist), -1, 1)) / 0.12) ** 2)) * _between(0.1, 0.93)
    ganglia = _spot(rng.uniform(0.07, 0.12), 0, 0.018, 0.7) + 0.5 * _spot(0.93, 0.2, 0.012, 0.6)
    ends = 1 + rng.uniform(0, 4) * (
        np.exp(-(((_ALONG - 0.2) / 0.08) ** 2)) + np.exp(-(((_ALONG - 0.88) / 0.07) ** 2))
    )
    tissues = (
        (
            0.7,
            gut
            * ends
            * np.exp(rng.uniform(0, 0.8) * wander(rng, SHAPE[1], 7))
            * (1 + droplets * rng.uniform(0, 3)),
        ),
        (0.25, 4 * pharynx),
        (0.2, womb),
        (0.17, muscle * np.exp(0.4 * mottle(rng, SHAPE, 12, 8)) * (1 + droplets * rng.uniform(0, 5))),
        (0.15, 4 * ganglia + cord * np.exp(rng.random() * wander(rng, SHAPE[1], 60))),
        (0.15, 12 * np.maximum(mottle(rng, SHAPE, rng.uniform(3, 6), 6) - rng.uniform(1.3, 2.2), 0)),
    )
    light = np.sqrt(1.05 - rng.random() * _ACROSS**2) * log_uniform(rng, 0.15, 1.5) + 0 * _ALONG
    for chance, tissue in tissues:
        light += tissue * log_uniform(rng, 0.2, 2.5) * (rng.random() < chance)
    return (np.log(light) + rng.uniform(0, 0.25) * mottle(rng, SHAPE, rng.uniform(2, 12), 5)).astype(
        np.float32
    )
