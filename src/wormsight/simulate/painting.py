"""Painting worms into a picture of light intensity."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.geometry.body import BodyPixels, body_pixels
from wormsight.geometry.curves import curve_length, normals, tangents
from wormsight.geometry.mask import Shape
from wormsight.geometry.straighten import sample
from wormsight.simulate.noise import log_uniform, mottle
from wormsight.simulate.skins import Skin


@dataclass(frozen=True, eq=False)
class Body:
    """A worm of known geometry in a scene."""

    midline: np.ndarray
    widths: np.ndarray
    head_first: bool
    pixels: BodyPixels
    cut: bool = False  # a mask or a frame hides the rest of it
    rough: bool = False  # a label that does not say exactly where the edge lies

    @classmethod
    def place(cls, midline: np.ndarray, widths: np.ndarray, head_first: bool, shape: Shape) -> Body:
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
    # Where that slant is what shows the worm, from 0 to 1: how far the shading keeps to the edges, how much
    # darker a worm is when it lies across the light, and the light or shadow that it throws beside itself.
    oblique: tuple[float, ...] = ()
    core: float = 0.0  # the same lens draws a bright line along the middle
    solid: bool = False  # light follows the body's thickness, so that the flanks and tips fade

    @classmethod
    def random(cls, rng: Generator, glows: bool) -> Optics:
        if not glows and rng.random() < 0.17:  # faint and soft, as larvae are in a whole well
            level = np.exp(-log_uniform(rng, 0.14, 1.2))
            return cls(level, 0.03, rng.uniform(0.2, 1), opaque=True, solid=True)
        optics = cls._of_any_kind(rng, glows)
        return replace(optics, solid=glows and rng.random() < 0.3)

    @classmethod
    def _of_any_kind(cls, rng: Generator, glows: bool) -> Optics:
        slant = np.exp(1j * rng.uniform(0, 7))
        if glows and rng.random() < 0.35:  # dark-field, where edges and granules scatter
            rim, shade = rng.uniform(0, 3) * (rng.random() < 0.7), slant * rng.random() * rng.integers(2)
            return cls(
                log_uniform(rng, 0.3, 10), rng.uniform(0.1, 0.6), rng.uniform(0.5, 1.3), rim, shade=shade
            )
        if glows:
            return cls(log_uniform(rng, 0.12, 10), rng.uniform(0.1, 0.5), rng.uniform(0.5, 1.2))
        if rng.random() < 0.22:  # as grey as the agar, with one flank lit and one in shadow
            level, shade = min(1.15, np.exp(rng.normal(-0.1, 0.2))), log_uniform(rng, 0.15, 1.1) * slant
            rim = abs(shade) * rng.uniform(0.05, 0.8)
            return cls(level, 0.04, rng.uniform(0.05, 0.6), rim, shade=shade, oblique=tuple(rng.random(3)))
        if rng.random() < 0.3:  # transparent worms, seen by their edges and granules
            level, rim = rng.uniform(0.65, 1.03), rng.uniform(0.15, 0.9)
            return cls(level, 0.04, rng.uniform(0.25, 1), rim, rng.uniform(0, 0.5) * rim, rng.normal(0, 0.12))
        if rng.random() < 0.35:  # opaque worms, as a dissecting microscope shows them
            shade = rng.uniform(0, 1.5) * slant * (rng.random() < 0.6)
            level, rim = log_uniform(rng, 0.03, 0.55), rng.uniform(0, 1.2) * (rng.random() < 0.5)
            core = -np.log(level) * rng.uniform(0.2, 1.1) * (rng.random() < 0.4)
            halo = rng.uniform(0, 0.15) if rng.random() < 0.8 else rng.uniform(0.2, 0.9)  # phase contrast
            return cls(level, 0.15, rng.uniform(0.1, 0.9), rim, halo, 0, True, shade, core=core)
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
    facing = (normals(body.midline) @ (1, 1j) * np.conj(optics.shade)).real
    facing = np.interp(at.along, np.linspace(0, 1, len(facing)), facing) if optics.shade else 0.0
    thickness = np.sqrt((1.1 - side**2) * (2 * at.radius / body.width)) if optics.solid else 1.0
    if skin.glows:
        rim = np.exp(-((at.depth / max(0.7, 0.09 * body.width) - 0.8) ** 2)) * np.exp(side * facing)
        flat[at.index] += cover * level * thickness * (pattern + optics.rim * rim) / (1 + optics.rim / 2)
    else:
        line = max(0.6, body.width * rng.uniform(0.04, 0.09))
        rim, halo = (np.exp(-(((at.depth + shift) / line) ** 2)) for shift in (-0.6 * line, 1.1 * line))
        shading, beside = side * facing, optics.halo * halo
        if optics.oblique:
            steepness, darkening, cast = optics.oblique
            shading = shading * np.abs(side) ** (2 * steepness) + (darkening - 0.3) * 0.6 * np.abs(facing)
            beside = (cast - 0.5) * side * facing * np.exp(np.minimum(at.depth, 0) / (1.2 * line))
        lens = optics.core * np.exp(-(((side - 0.25 * np.clip(facing, -1, 1)) / 0.35) ** 2))
        passed = (
            min(level, 0.93) ** (thickness / np.maximum(pattern, 0.4)) if optics.solid else level * pattern
        )
        inside = passed * np.exp(optics.relief * side**3 - optics.rim * rim - shading + lens)
        # Light scatters, so a worm hides part of what lies under it.
        hiding = rng.random()
        under = flat[at.index] ** (1 - hiding) * empty.reshape(-1)[at.index] ** hiding
        flat[at.index] = cover * under * inside + (1 - cover) * flat[at.index] * (1 + beside)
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
