"""Worms with a known number of spots on an uneven glow, as a camera records them."""

from dataclasses import replace

import cv2
import numpy as np

from wormsight.geometry.body import body_pixels
from wormsight.worm import Worm

_OFFSET, _READ_NOISE = 100, 3


def spotted_worm(
    seed: int,
    count: int,
    *,
    peaks: tuple[float, float] = (200, 200),
    size: float = 1.5,
    glow: float = 200,
    width: float = 30,
    apart: float = 4,
    solid: bool = False,
) -> tuple[np.ndarray, Worm, np.ndarray]:
    """The image, its worm, and a row of x, y and peak for each spot that found room.

    `peaks` and `glow` are photons. `size` is a Gaussian spot's SD, or half of a `solid` one's radius, and
    spots are at least `apart` times that from each other.
    """
    rng, length = np.random.default_rng(seed), 16 * width
    shape = int(0.5 * length), int(1.1 * length)
    along = np.linspace(0, 1, 7)
    bends = 0.25 + 0.06 * np.sin(rng.uniform(3, 9) * along + rng.uniform(0, 7)) + 0.15 * (along - 0.5)
    clicks = length * np.column_stack([0.08 + 0.92 * along, bends])
    worm = replace(Worm.from_clicks(clicks.tolist(), width, shape), number=1, head_confidence=1.0)
    body = body_pixels(np.asarray(worm.midline), np.asarray(worm.widths), shape, 0)

    thickness = np.zeros(shape, np.float32)
    thickness.ravel()[body.index] = np.sqrt(body.radius**2 - body.across.clip(-body.radius, body.radius) ** 2)
    patches = cv2.GaussianBlur(rng.normal(size=shape), (0, 0), width / 4)
    light = glow * np.sqrt(2 * thickness / width) * np.exp(0.3 * patches / patches.std())

    spots = np.empty((0, 3))
    for index in rng.permutation(body.index[body.depth > 1.5 * size])[: 50 * count]:
        point = np.divmod(index, shape[1])[::-1] + rng.uniform(-0.5, 0.5, 2)
        if len(spots) < count and (np.linalg.norm(spots[:, :2] - point, axis=1) >= apart * size).all():
            spots = np.vstack([spots, [*point, np.exp(rng.uniform(*np.log(peaks)))]])
    light = np.asarray(cv2.GaussianBlur(light, (0, 0), 1), light.dtype)
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    for x, y, peak in spots:
        box = tuple(slice(max(int(at - 5 * size), 0), int(at + 5 * size) + 2) for at in (y, x))
        distance = np.hypot(columns[:, box[1]] - x, rows[box[0]] - y)
        profile = 0.5 + np.tanh(2 * size - distance) / 2 if solid else np.exp(-((distance / size) ** 2) / 2)
        light[box] += peak * profile
    image = rng.poisson(light + 10) + rng.normal(_OFFSET, _READ_NOISE, shape)
    return image.round().clip(0, 65535).astype(np.uint16), worm, spots
