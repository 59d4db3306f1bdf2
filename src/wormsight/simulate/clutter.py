"""All that is no worm: uneven light, eggs, dirt, fibres, tracks, bubbles, the well's rim."""

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.geometry.mask import Shape
from wormsight.simulate.chance import blurred, log_uniform, mottle, wander
from wormsight.simulate.postures import curve_of

_FRACTION_BITS = 3


def empty_field(rng: Generator, shape: Shape, width: float) -> np.ndarray:
    """Light of about 1 over agar or glass. `width` is the worms', which sets the size of everything."""
    light = log_uniform(rng, 0.01, 0.3) * mottle(rng, shape, rng.uniform(150, 400))
    for _ in range(rng.integers(3)):
        grain = log_uniform(rng, 1.5, 3 * width + 2)
        texture = mottle(rng, shape, grain, grain * log_uniform(rng, 0.5, 2))
        light += log_uniform(rng, 0.003, 0.06) * (np.exp(-9 * texture**2) if rng.random() < 0.3 else texture)
    if rng.random() < 0.1:  # the seams of a stitched image
        for axis in (0, 1):
            phase = (np.arange(shape[axis], dtype=np.float32) / rng.uniform(100, 300) + rng.random()) % 1
            light -= np.expand_dims(rng.uniform(0, 0.3) * (phase - 0.4) ** 2 * 3, 1 - axis)
    return np.exp(light)


def add_clutter(
    rng: Generator, image: np.ndarray, width: float, glows: bool, near: np.ndarray, amount: float = 1.0
) -> list[np.ndarray]:
    """Paint in place, and return curves along the things that look most like worms.

    Eggs gather at the `near` points. `amount` scales how often each kind of thing appears.
    """
    decoys: list[np.ndarray] = []
    for draw, chance in (
        (_eggs, 0.5),
        (_specks, 0.7),
        (_fibres, 0.18),
        (_tracks, 0.18),
        (_bubbles, 0.2),
        (_label, 0.15),
    ):
        if rng.random() < chance * amount:
            ink = np.zeros(image.shape, np.uint8)
            decoys += draw(rng, ink, width, near)
            strength = blurred(ink.astype(np.float32), log_uniform(rng, 0.4, 0.7 + width / 14)) / 255
            if glows:
                image += strength * log_uniform(rng, 0.05, 0.3 if draw is _tracks else 3)
            elif draw is _tracks:
                shifted = np.roll(strength, rng.choice([-2, -1, 1, 2], 2), (0, 1))
                image *= 1 + rng.uniform(0.03, 0.25) * (shifted * rng.uniform(0.6, 1.2) - strength)
            else:
                image *= 1 - rng.uniform(0.25, 0.95) * strength
    return decoys


def add_rim(rng: Generator, image: np.ndarray, width: float) -> np.ndarray:
    """Darken what lies beyond the wall of a well, and return a curve along it."""
    angles = np.linspace(0, 2 * np.pi, 200)
    squareness = rng.uniform(2, 6)
    radius = rng.uniform(0.45, 1.1) * max(image.shape)
    reach = radius / (np.abs(np.cos(angles)) ** squareness + np.abs(np.sin(angles)) ** squareness) ** (
        1 / squareness
    )
    angles += rng.uniform(0, 7)
    centre = np.array(image.shape[::-1]) / 2 + rng.uniform(-1, 1, 2) * (radius - 0.4 * max(image.shape))
    wall = centre + reach[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    inside = cv2.fillPoly(np.zeros(image.shape, np.uint8), [wall.astype(np.int32)], 1).astype(np.float32)
    image *= 1 - rng.uniform(0.5, 0.97) * (1 - blurred(inside, log_uniform(rng, 0.6, width + 1)))
    return wall


def _anywhere(rng: Generator, ink: np.ndarray) -> np.ndarray:
    return rng.random(2) * ink.shape[::-1]


def _line(ink: np.ndarray, points: np.ndarray, value: float, thickness: float) -> None:
    fixed = (points * 2**_FRACTION_BITS).astype(np.int32)
    cv2.polylines(ink, [fixed], False, value, max(1, round(thickness)), cv2.LINE_AA, _FRACTION_BITS)


def _eggs(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    decoys, filling = [], rng.uniform(60, 255)
    for _ in range(rng.integers(1, 8)):
        place = near[rng.integers(len(near))] if len(near) and rng.random() < 0.5 else _anywhere(rng, ink)
        drift = rng.normal(0, 0.5, 2)
        places = (
            place + np.cumsum(rng.normal(drift, 0.4, (int(log_uniform(rng, 1, 10)), 2)), axis=0) * 0.7 * width
        )
        for centre in places:
            egg = (
                tuple(centre),
                tuple(width * rng.uniform(0.85, 1.15) * np.array([0.85, 0.5])),
                rng.uniform(0, 180),
            )
            cv2.ellipse(ink, egg, filling, -1, cv2.LINE_AA)
            cv2.ellipse(ink, egg, 255, max(1, round(width / 14)), cv2.LINE_AA)
        decoys.append(np.vstack([places[0] - 0.5 * width, places[-1] + 0.5 * width]))
    return decoys


def _specks(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    for _ in range(int(log_uniform(rng, 2, 60))):
        size = width * log_uniform(rng, 0.04, 0.6 if rng.random() < 0.2 else 0.2)
        scrap = _anywhere(rng, ink) + np.cumsum(rng.normal(0, size * 0.7, (rng.integers(2, 7), 2)), axis=0)
        _line(ink, scrap, rng.uniform(60, 255), size)
    return []


def _long_curve(rng: Generator, ink: np.ndarray, length: float, waviness: float, turns: float) -> np.ndarray:
    return _anywhere(rng, ink) + curve_of(rng.uniform(0, 7) + waviness * wander(rng, 120, turns), length)


def _fibres(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    """Unlike a worm, a fibre is very long for its thickness and does not taper."""
    fibres = []
    for _ in range(rng.integers(1, 4)):
        thickness = max(1.0, width * log_uniform(rng, 0.07, 0.45))
        fibres.append(
            _long_curve(rng, ink, (thickness + 1) * rng.uniform(40, 130), rng.random(), rng.uniform(1, 7))
        )
        _line(ink, fibres[-1], rng.uniform(120, 255), thickness)
    return fibres


def _tracks(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    tracks = [
        _long_curve(rng, ink, width * rng.uniform(35, 70), rng.random(), 16)
        for _ in range(rng.integers(1, 7))
    ]
    for track in tracks:
        _line(ink, track, rng.uniform(120, 255), width * rng.uniform(0.3, 1))
    return tracks


def _bubbles(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    angles, rings = np.linspace(0, 2 * np.pi, 80), []
    for _ in range(rng.integers(1, 4)):
        radius = width * log_uniform(rng, 0.4, 14)
        reach = radius * (1 + rng.uniform(0, 0.25) * np.sin(rng.integers(1, 4) * angles + rng.uniform(0, 7)))
        rings.append(_anywhere(rng, ink) + reach[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))
        _line(ink, rings[-1], 255, min(width * log_uniform(rng, 0.1, 0.7), radius))
    return rings


def _label(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    """A scale bar and a caption, or a caption in a box."""
    x, y = _anywhere(rng, ink).astype(int).tolist()
    text = rng.choice([f"{rng.integers(10, 999)} um", f"Magnification: {rng.integers(2, 40)} x", "N2 day 1"])
    font = cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.2, 0.7)
    (length, height), _ = cv2.getTextSize(text, *font, 1)
    cv2.putText(ink, text, (x, y - 2), *font, 255, int(rng.integers(1, 3)))
    if rng.random() < 0.6:
        cv2.rectangle(ink, (x - height, y), (x + length + height, y - int(1.5 * height)), 255, 1)
    if rng.random() < 0.6:
        cv2.rectangle(ink, (x, y + 2), (x + length, y + 2 + int(height * rng.random())), 255, -1)
    if rng.random() < 0.4:  # drawn large, and shrunk with the image
        ink[:] = cv2.blur(ink, (3, 3))
    return [np.array([[x, y - height / 2], [x + length, y - height / 2]])]
