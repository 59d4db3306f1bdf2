"""All that is no worm: eggs, dirt, fibres, bubbles and captions, and the marks in the ground."""

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.geometry.curves import resample, smooth
from wormsight.simulate.ground import in_relief, pillars, tracks, walls
from wormsight.simulate.ink import anywhere, draw_line, long_curve
from wormsight.simulate.noise import blurred, log_uniform, mottle, wander
from wormsight.simulate.painting import Body, Optics, paint_worm
from wormsight.simulate.skins import SHAPE as SKIN
from wormsight.simulate.skins import Skin


def add_clutter(
    rng: Generator,
    image: np.ndarray,
    width: float,
    glows: bool,
    near: np.ndarray,
    amount: float = 1.0,
    slant: complex = 0,
) -> list[np.ndarray]:
    """Paint in place, and return curves along the things that look most like worms.

    Eggs and tracks gather at the `near` points. `amount` scales how often each kind of thing appears.
    Oblique light comes from the direction `slant`.
    """
    decoys: list[np.ndarray] = []
    for draw, chance in (
        (_eggs, 0.4),
        (_specks, 0.6),
        (_debris, 0.22),
        (_fibres, 0.2),
        (tracks, 0.55 if slant else 0.3),
        (pillars, 0.05),
        (walls, 0.15),
        (_bubbles, 0.25),
        (_label, 0.12),
    ):
        if rng.random() >= chance * amount:
            continue
        ink = np.zeros(image.shape, np.uint8)
        decoys += draw(rng, ink, width, near)
        softness = log_uniform(rng, 0.4, 0.7 + width / (14 if rng.random() < 0.7 else 4))
        strength = blurred(ink.astype(np.float32), softness) / 255
        if glows:
            image += strength * log_uniform(rng, 0.05, 0.5 if draw is tracks else 5)
        elif draw is not _label and rng.random() < (0.8 if slant else 0.5 if draw is tracks else 0.05):
            reach = 0.5 + width * rng.uniform(0.05, 0.2)
            slope = in_relief(blurred(strength, reach), slant or np.exp(7j * rng.random()), 2.5 * reach)
            image *= np.exp(
                log_uniform(rng, 0.04, 0.5)
                * (rng.choice([-1.0, 1]).item() * slope - rng.random() / 2 * strength)
            )
        elif draw in (tracks, walls, _label) and rng.random() < 0.25:
            image *= 1 + log_uniform(rng, 0.05, 0.8) * strength
        else:
            image *= (
                1 - (log_uniform(rng, 0.08, 0.8) if draw is tracks else rng.uniform(0.15, 0.95)) * strength
            )
    return decoys


def add_threads(
    rng: Generator, image: np.ndarray, width: float, optics: Optics, glows: bool
) -> list[np.ndarray]:
    """Fibres that bend the light as worms do, but have no organs and no taper, and are endless or ragged."""
    threads = []
    for _ in range(rng.integers(1, 5)):
        thickness, short = max(2.0, width * log_uniform(rng, 0.3, 1.5)), rng.random() < 0.2
        length = min(thickness * (rng.uniform(4, 25) if short else rng.uniform(40, 90)), 2.5 * len(image))
        thread = long_curve(rng, image, length, rng.random() ** 2, rng.uniform(1, 6))
        if short:
            thread = smooth(resample(thread[:: rng.integers(17, 59)], len(thread)), 1)
        widths = thickness * np.exp(
            rng.uniform(0.28 * short, 0.4) * wander(rng, len(thread), rng.uniform(5, 20))
        )
        grain = mottle(rng, SKIN, rng.uniform(20, 200), 3) + rng.random() * mottle(rng, SKIN, 4, 6)
        skin = Skin(np.exp(rng.uniform(0.02, 0.3) * grain), widths, 0, False, glows)
        paint_worm(rng, image, image, Body.place(thread, widths, False, image.shape), skin, optics)
        threads.append(thread)
    return threads


def _eggs(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    decoys, filling = [], rng.uniform(30, 255)
    width *= 1 if rng.random() < 0.6 else log_uniform(rng, 1, 5)  # beside larvae, or cysts
    for _ in range(int(log_uniform(rng, 1, 25))):
        place = near[rng.integers(len(near))] if len(near) and rng.random() < 0.5 else anywhere(rng, ink)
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
            cv2.ellipse(ink, egg, 255, max(1, round(width * rng.uniform(0.04, 0.16))), cv2.LINE_AA)
        decoys.append(np.vstack([places[0] - 0.5 * width, places[-1] + 0.5 * width]))
    return decoys


def _specks(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    for _ in range(int(log_uniform(rng, 2, 60))):
        size = width * log_uniform(rng, 0.04, 0.6 if rng.random() < 0.2 else 0.2)
        scrap = anywhere(rng, ink) + np.cumsum(rng.normal(0, size * 0.7, (rng.integers(2, 7), 2)), axis=0)
        draw_line(ink, scrap, rng.uniform(60, 255), size)
    return []


def _debris(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    """Ragged clumps, crumbs and crystals, some as long as a worm."""
    clumps, angular = [], rng.random() < 0.3
    for _ in range(int(log_uniform(rng, 1, 14))):
        size = width * log_uniform(rng, 0.3, 2)
        clumps.append(long_curve(rng, ink, size * log_uniform(rng, 1, 12), rng.random(), 4))
        if angular:
            corners = clumps[-1][::40] + rng.normal(0, size / 2, (2, 3, 2))
            cv2.fillConvexPoly(
                ink, cv2.convexHull(corners.reshape(-1, 2).astype(np.int32)), rng.uniform(90, 255)
            )
            continue
        for centre in clumps[-1][rng.integers(len(clumps[-1]), size=rng.integers(6, 30))]:
            crumb = centre + rng.normal(0, 0.3 * size, (2, 2))
            draw_line(ink, crumb, rng.uniform(120, 255), size * log_uniform(rng, 0.2, 1))
    return clumps


def _fibres(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    """Unlike a worm, a fibre is very long for its thickness, or else kinked, uneven and blunt."""
    fibres = []
    for _ in range(rng.integers(1, 5)):
        thickness, short = max(1.0, width * log_uniform(rng, 0.07, 0.7)), rng.random() < 0.22
        length = (thickness + 1) * (rng.uniform(8, 35) if short else rng.uniform(45, 150))
        fibre = long_curve(rng, ink, length, rng.random(), rng.uniform(1, 7))
        if short:
            fibre = resample(fibre[:: rng.integers(17, 59)] + rng.normal(0, thickness, 2), len(fibre))
        twist, value = np.exp(rng.uniform(0.35 * short, 0.5) * wander(rng, 30, 12)), rng.uniform(120, 255)
        for i, factor in enumerate(twist.tolist()):
            draw_line(ink, fibre[4 * i : 4 * i + 5], value, thickness * factor)
        fibres.append(fibre)
    return fibres


def _bubbles(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    angles, rings = np.linspace(0, 2 * np.pi, 80), []
    for _ in range(rng.integers(1, 6)):
        radius = width * log_uniform(rng, 0.4, 14 if rng.random() < 0.5 else 2.5)
        reach = radius * (1 + rng.uniform(0, 0.25) * np.sin(rng.integers(1, 4) * angles + rng.uniform(0, 7)))
        if rng.random() < 0.3:  # a crumpled skin or a crumb with a clear middle
            reach *= np.exp(0.2 * wander(rng, len(angles), 12))
        rings.append(anywhere(rng, ink) + reach[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))
        draw_line(ink, rings[-1], 255, min(width * log_uniform(rng, 0.1, 0.7), radius))
    return rings


def _label(rng: Generator, ink: np.ndarray, width: float, near: np.ndarray) -> list[np.ndarray]:
    """A scale bar and a caption, or a caption in a box."""
    x, y = anywhere(rng, ink).astype(int).tolist()
    texts = [f"{rng.integers(10, 999)} um", f"Magnification: {rng.integers(2, 40)} x", "N2 day 1"]
    text = str(rng.choice(texts))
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
