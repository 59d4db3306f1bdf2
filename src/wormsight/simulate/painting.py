"""Painting worms into a picture of light intensity."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.geometry.body import BodyPixels, body_pixels
from wormsight.geometry.curves import curve_length, normals, tangents
from wormsight.geometry.mask import Shape
from wormsight.geometry.straighten import sample
from wormsight.simulate.chance import log_uniform, mottle
from wormsight.simulate.skins import Skin


@dataclass(frozen=True, eq=False)
class Body:
    """A worm of known geometry in a scene."""

    midline: np.ndarray
    widths: np.ndarray
    head_first: bool
    pixels: BodyPixels

    @classmethod
    def place(cls, midline: np.ndarray, widths: np.ndarray, head_first: bool, shape: Shape) -> "Body":
        return cls(
            midline, widths, head_first, body_pixels(midline, widths, shape, 1.5 + 0.15 * widths.max())
        )

    @property
    def width(self) -> float:
        return float(self.widths.max())


@dataclass(frozen=True)
class Optics:
    """How one microscope shows worms."""

    level: float  # bright-field: the share of light that passes a worm; fluorescence: the light that it adds
    spread: float = 0.1  # of that level between worms, on a log scale
    contrast: float = 1.0  # of the worm's inner pattern
    rim: float = 0.0  # darkens (positive) or lights the line inside the outline
    halo: float = 0.0  # lights (positive) or darkens the line outside it
    relief: float = 0.0  # oblique light: one flank bright, the other dark
    opaque: bool = False
    shade: complex = 0  # a worm is a lens: under slanted light, the flank that faces this way goes dark

    @classmethod
    def random(cls, rng: Generator, glows: bool) -> "Optics":
        if glows:
            return cls(log_uniform(rng, 0.15, 10), rng.uniform(0.1, 0.9), rng.uniform(0.5, 1.2))
        if rng.random() < 0.3:  # transparent worms, seen by their edges and granules
            level, rim = rng.uniform(0.65, 1.03), rng.uniform(0.15, 0.9)
            return cls(level, 0.04, rng.uniform(0.25, 1), rim, rng.uniform(0, 0.5) * rim, rng.normal(0, 0.12))
        if rng.random() < 0.25:  # opaque worms, as a dissecting microscope shows them
            shade = rng.uniform(0, 1.5) * np.exp(1j * rng.uniform(0, 7)) * (rng.random() < 0.6)
            level, rim = log_uniform(rng, 0.03, 0.45), rng.uniform(0, 1.2) * (rng.random() < 0.5)
            return cls(level, 0.15, rng.uniform(0.1, 0.9), rim, rng.uniform(0, 0.15), 0, True, shade)
        rim, halo, relief = (
            rng.normal(*spread) * (rng.random() < 0.6) for spread in ((0.3, 0.4), (0.1, 0.1), (0, 0.2))
        )
        return cls(rng.uniform(0.08, 0.7), rng.uniform(0.03, 0.2), rng.uniform(0.5, 1.4), rim, halo, relief)


def paint_worm(
    rng: Generator, image: np.ndarray, empty: np.ndarray, body: Body, skin: Skin, optics: Optics
) -> None:
    """Add a worm to `image`, in place. `empty` is the picture without it or its neighbours."""
    at = body.pixels
    if not len(at.index):
        return
    rows, columns = skin.pattern.shape
    side = np.clip(at.across / at.radius, -1, 1)
    flip = 1 if rng.random() < 0.5 else -1
    pattern = (
        _lookup(skin.pattern, at.along * (columns - 1), (flip * side + 1) / 2 * (rows - 1)) ** optics.contrast
    )
    cover = np.clip(at.depth + 0.5, 0, 1)
    level = optics.level * np.exp(rng.normal(0, optics.spread))
    flat = image.reshape(-1)
    if skin.glows:
        flat[at.index] += cover * level * pattern
    else:
        line = max(0.6, body.width * rng.uniform(0.04, 0.09))
        rim, halo = (np.exp(-(((at.depth + shift) / line) ** 2)) for shift in (-0.6 * line, 1.1 * line))
        facing = (normals(body.midline) @ (1, 1j) * np.conj(optics.shade)).real
        shading = side * np.interp(at.along, np.linspace(0, 1, len(facing)), facing) if optics.shade else 0
        inside = level * pattern * np.exp(optics.relief * side**3 - optics.rim * rim - shading)
        # Light scatters, so a worm hides part of what lies under it.
        hiding = rng.random()
        under = flat[at.index] ** (1 - hiding) * empty.reshape(-1)[at.index] ** hiding
        flat[at.index] = cover * under * inside + (1 - cover) * flat[at.index] * (1 + optics.halo * halo)
    if skin.head_first and not skin.glows and rng.random() < 0.7:
        _paint_whip(rng, image, body, rng.uniform(0.01, 0.08), min(level, 0.8))


def _lookup(pattern: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """OpenCV wants a grid of positions with short sides."""
    grid = (-(-len(x) // 256), 256)
    return sample(pattern, np.resize(x, grid), np.resize(y, grid)).ravel()[: len(x)]


def _paint_whip(rng: Generator, image: np.ndarray, body: Body, share: float, level: float) -> None:
    """The thread at the end of the tail, which labels leave out."""
    turn = np.exp(1j * rng.normal(0, 0.3)) * (tangents(body.midline)[-1] @ (1, 1j))
    tip = body.midline[-1] + share * curve_length(body.midline) * np.array([turn.real, turn.imag])
    whip = body_pixels(
        np.array([body.midline[-1], tip]), body.widths[-1] * np.array([0.7, 0.1]), image.shape, 1
    )
    image.reshape(-1)[whip.index] *= 1 - 0.6 * (1 - level) * np.clip(whip.depth + 0.4, 0, 1)


def covered(bodies: list[Body], shape: Shape) -> np.ndarray:
    """From 0 to 1, how much of each pixel lies on a worm."""
    cover = np.zeros(shape, np.float32)
    flat = cover.reshape(-1)
    for body in bodies:
        flat[body.pixels.index] = np.maximum(flat[body.pixels.index], np.clip(body.pixels.depth + 0.5, 0, 1))
    return cover


def moved(rng: Generator, image: np.ndarray, width: float) -> np.ndarray:
    """The picture with a fainter copy beside each worm, as when they crawl during the exposure."""
    y, x = np.indices(image.shape, np.float32)
    reach = width * rng.uniform(0.15, 0.45)
    copy = sample(image, *(axis + reach * mottle(rng, image.shape, 5 * width) for axis in (x, y)))
    return image + rng.uniform(0.15, 0.35) * (copy - image)


def paint_meniscus(rng: Generator, image: np.ndarray, cover: np.ndarray, width: float) -> None:
    """The film of liquid that clings to worms on agar, and shows as a dark seam around a group."""
    distance = cv2.distanceTransform((cover < 0.5).view(np.uint8), cv2.DIST_L2, 3)
    seam = np.exp(-((np.minimum(distance, 2 * width) / (width * rng.uniform(0.08, 0.4))) ** 2))
    image *= 1 - rng.uniform(0.4, 0.9) * seam * (1 - cover)
