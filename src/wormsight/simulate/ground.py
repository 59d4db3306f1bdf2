"""What the worms lie on and in: agar, lawns, tracks, pillars, and the walls of wells and channels."""

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.geometry.curves import normals
from wormsight.geometry.mask import Shape
from wormsight.simulate.ink import anywhere, draw_line, long_curve
from wormsight.simulate.noise import blurred, log_uniform, mottle, wander


def empty_field(rng: Generator, shape: Shape, width: float, slant: complex = 0) -> np.ndarray:
    """Light of about 1 over agar or glass. `width` is the worms', which sets the size of everything."""
    light = log_uniform(rng, 0.01, 0.3) * mottle(rng, shape, rng.uniform(150, 400))
    for _ in range(rng.integers(3)):
        grain = log_uniform(rng, 1.5, 3 * width + 2)
        texture = mottle(rng, shape, grain, grain * log_uniform(rng, 0.5, 2))
        texture = np.exp(-9 * texture**2) if rng.random() < 0.3 else texture
        light += log_uniform(rng, 0.003, 0.06) * (in_relief(texture, slant, grain / 2) if slant else texture)
    if rng.random() < 0.12:  # a rough lawn, or precipitate
        grains = np.clip(
            mottle(rng, shape, 1.5 + width * log_uniform(rng, 0.1, 0.8)) - rng.uniform(0, 2), 0, 1
        )
        light -= log_uniform(rng, 0.08, 0.9) * grains * np.clip(0.8 + mottle(rng, shape, 150), 0, 1)
    if rng.random() < 0.1:  # the seams of a stitched image
        for axis in (0, 1):
            phase = (np.arange(shape[axis], dtype=np.float32) / rng.uniform(100, 300) + rng.random()) % 1
            light -= np.expand_dims(rng.uniform(0, 0.3) * (phase - 0.4) ** 2 * 3, 1 - axis)
    return np.exp(light)


def in_relief(height: np.ndarray, slant: complex, reach: float) -> np.ndarray:
    """The slope towards the light: the change of height over `reach` pixels."""
    towards = np.conj(slant) / abs(slant) * reach / 8
    return cv2.Sobel(height, cv2.CV_32F, 1, 0) * float(towards.real) - cv2.Sobel(
        height, cv2.CV_32F, 0, 1
    ) * float(towards.imag)


def tracks(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    """Sinuous, and often broken into dashes. Some end at a worm, which made them."""
    paths, thickness, gaps = [], width * log_uniform(rng, 0.25, 1.1), rng.random() < 0.5
    tapering, stride = rng.random() * 1.2, log_uniform(rng, 0.7, 1.5)  # dashes can be pointed, like larvae
    for _ in range(int(log_uniform(rng, 1, 14))):
        waves = rng.uniform(3, 9)
        path = long_curve(rng, ink, width * waves * stride * rng.uniform(6, 9), rng.uniform(0.2, 1.5), 4)
        phase = 2 * np.pi * (np.linspace(0, waves, len(path)) + 0.12 * wander(rng, len(path), waves))
        path += normals(path) * (np.sin(phase) * width * rng.uniform(0.2, 1.2))[:, None]
        if len(near) and rng.random() < 0.4:
            path += near[rng.integers(len(near))] - path[0]
        depth = 0.7 + 0.25 * wander(rng, len(path), waves)
        if gaps:
            depth *= np.clip(
                rng.uniform(0.2, 1.3) + np.sin(phase * rng.integers(1, 3) + rng.uniform(0, 7)), 0, 1
            )
        for i in np.flatnonzero(depth[:-2:2] > 0.1) * 2:
            draw_line(
                ink, path[i : i + 3], min(255.0, 255 * float(depth[i])), thickness * depth[i] ** tapering
            )
        paths.append(path)
    return paths


def pillars(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    """The grid of posts in a microfluidic arena."""
    radius = width * log_uniform(rng, 0.25, 1.8) + 1
    step = max(9.0, radius * rng.uniform(2.3, 6)) * np.exp(1j * rng.uniform(0, 7))
    across = step * (1j if rng.random() < 0.5 else np.exp(1j * np.pi / 3))
    count = int(max(ink.shape) / abs(step)) + 1
    steps = np.arange(-count, count)
    grid = anywhere(rng, ink) @ (1, 1j) + steps * step + steps[:, None] * across
    wall = -1 if rng.random() < 0.3 else max(1, round(radius * rng.uniform(0.1, 0.5)))
    for post in grid[abs(grid - (1 + 1j) * len(ink) / 2) < 0.75 * len(ink)]:
        cv2.circle(ink, (round(post.real), round(post.imag)), round(radius), 255, wall, cv2.LINE_AA)
    return [
        np.column_stack([row.real, row.imag]) for row in grid[count - 1 : count + 1, count // 2 : -count // 2]
    ]


def walls(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    """Parallel lines and arcs: channels, rulings, a lawn's edge, the reflections in a dish's rim."""
    wall, lines = long_curve(rng, ink, 3 * max(ink.shape), 0, 1, bend=rng.normal(0, 5) * rng.integers(2)), []
    for _ in range(rng.integers(1, 5)):
        start = rng.integers(50) * (rng.random() < 0.3)
        lines.append(wall[start : len(wall) - start])
        draw_line(ink, lines[-1], rng.uniform(100, 255), width * log_uniform(rng, 0.15, 2.5))
        wall = wall + normals(wall) * width * log_uniform(rng, 0.7, 8)
    return lines


def well(rng: Generator, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """1 inside a round or square well and 0 beyond, and a curve along its wall."""
    angles = np.linspace(0, 2 * np.pi, 200)
    squareness = 2 if rng.random() < 0.4 else rng.uniform(2, 6)
    radius = rng.uniform(0.35, 1.1) * max(shape)
    reach = radius / (np.abs(np.cos(angles)) ** squareness + np.abs(np.sin(angles)) ** squareness) ** (
        1 / squareness
    )
    angles += rng.uniform(0, 7)
    centre = np.array(shape[::-1]) / 2 + rng.uniform(-1, 1, 2) * (radius - 0.3 * max(shape))
    wall = centre + reach[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return cv2.fillPoly(np.zeros(shape, np.uint8), [wall.astype(np.int32)], 1).astype(np.float32), wall


def add_rim(rng: Generator, image: np.ndarray, width: float) -> np.ndarray:
    """Darken or light what lies beyond the wall of a well, and return a curve along it."""
    inside, wall = well(rng, image.shape)
    beyond = 1 - blurred(inside, log_uniform(rng, 0.6, width + 1))
    image *= 1 + beyond * (rng.uniform(0.3, 3) if rng.random() < 0.2 else -rng.uniform(0.5, 0.97))
    rings, ring = np.zeros(image.shape, np.uint8), wall
    for _ in range(rng.integers(7)):  # its reflections
        ring = ring - normals(ring) * width * log_uniform(rng, 0.5, 3)
        draw_line(
            rings,
            ring[rng.integers(100) * rng.integers(2) :],
            rng.uniform(80, 255),
            width * log_uniform(rng, 0.3, 2),
        )
    image *= np.exp(
        blurred(rings.astype(np.float32), log_uniform(rng, 0.6, 0.7 + width / 3)) * rng.normal(0, 1) / 255
    )
    return wall
