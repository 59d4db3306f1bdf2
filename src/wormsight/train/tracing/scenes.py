"""Training pictures: real images bent and crowded further, and wholly simulated ones."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.geometry.curves import normals, resample
from wormsight.geometry.scaling import rescaled_points, resized, scaled_shape
from wormsight.segment.tone import toned
from wormsight.simulate import postures
from wormsight.simulate.chance import blurred, log_uniform, mottle
from wormsight.simulate.clutter import add_clutter, add_rim, empty_field
from wormsight.simulate.painting import Body, Optics, covered, moved, paint_meniscus, paint_worm
from wormsight.simulate.skins import Skin, invented_skin
from wormsight.train.tracing.sources import Source
from wormsight.train.tracing.warp import Warp

SIZE = 384
SHAPE = (SIZE, SIZE)


@dataclass(frozen=True, eq=False)
class Scene:
    image: np.ndarray  # toned
    known: np.ndarray  # where a pixel that lies on none of the bodies is surely background
    bodies: list[Body]
    decoys: list[np.ndarray]  # curves along things that are no worm
    width: float


def random_width(rng: Generator) -> float:
    """Mostly the sizes that inference aims for; the rest teach the finder to say that the scale is off."""
    return log_uniform(rng, 8, 20) if rng.random() < 0.8 else log_uniform(rng, 2.5, 42)


def real_scene(rng: Generator, source: Source, width: float, change: float = 1.0) -> Scene:
    """`change` is 1 for training and 0 for the image as it is, only turned and scaled."""
    scale = width / source.width
    level = source.image.level(scale)
    if source.labels and rng.random() < 0.9:
        centre = source.labels[rng.integers(len(source.labels))].midline[50] + rng.normal(0, 40 / scale, 2)
    else:
        centre = rng.random(2) * source.image.shape[::-1]
    warp = Warp.random(rng, centre, scale, SIZE, change)
    where = warp.sources()
    fill = float(np.median(level[[0, -1], ::8]))
    on_level = (
        where
        if level.shape == source.image.shape
        else rescaled_points(where, source.image.shape, level.shape)
    )
    image = cv2.remap(
        level, on_level.astype(np.float32, copy=False), None, cv2.INTER_LINEAR, borderValue=fill
    )
    known = cv2.remap(source.known, where, None, cv2.INTER_NEAREST, borderValue=1) > 0.5

    bodies = []
    for label in source.labels:
        midline = warp(label.midline)
        if ((midline > 0) & (midline < SIZE)).all(axis=1).any():
            flank = warp(label.midline + normals(label.midline) * label.widths[:, None] / 2) - midline
            widths = 2 * np.abs((flank * normals(midline)).sum(axis=1))
            stations = resample(np.column_stack([midline, widths]), len(midline))
            bodies.append(Body.place(stations[:, :2], stations[:, 2], label.head_first, SHAPE))
    if not change:
        return Scene(toned(image), known, bodies, [], width)

    if source.skins and rng.random() < 0.5 * (1 - 3 * sum(len(b.pixels.index) for b in bodies) / SIZE**2):
        skins = [source.skins[i] for i in rng.integers(len(source.skins), size=rng.integers(1, 6))]
        optics = Optics(source.worm_level, 0.6 if source.glows else 0.12)
        empty = image.copy()
        for skin in skins:
            bodies.append(_scattered(rng, skin, width * rng.normal(1, 0.08), bodies, rng.random(), 0.85))
            paint_worm(rng, image, empty, bodies[-1], skin, optics)
    decoys = [] if source.glows else add_clutter(rng, image, width, False, _flanks(bodies), amount=0.3)
    return Scene(_photographed(rng, image, width, rng.random(), source.glows), known, bodies, decoys, width)


def simulated_scene(rng: Generator, real_skins: list[Skin], width: float) -> Scene:
    glows = rng.random() < 0.2
    optics = Optics.random(rng, glows)
    real_share = rng.choice([0, 0.5, 1], p=[0.35, 0.15, 0.5]) if real_skins else 0

    def next_skin() -> Skin:
        if rng.random() >= real_share:
            return invented_skin(rng, glows)
        skin = real_skins[rng.integers(len(real_skins))]
        pattern = skin.pattern if skin.glows == glows else np.minimum(1 / skin.pattern, 3)
        return replace(
            skin, pattern=pattern, glows=glows, slenderness=skin.slenderness * log_uniform(rng, 0.8, 1.35)
        )

    bodies, skins = list[Body](), list[Skin]()
    count = 0 if rng.random() < 0.06 else int(np.clip(log_uniform(rng, 1.5, 24) * (12 / width) ** 1.2, 1, 30))
    packed = rng.random() < 0.2
    liveliness, crowding, mixed_ages = rng.random() ** 0.5, rng.uniform(0, 0.8), rng.random() < 0.25
    if optics.opaque:  # such worms crawl apart on agar, and a heap of them could not be told apart
        count, packed, liveliness, crowding = min(count, 6), False, rng.uniform(0.6, 1), crowding / 3
    while len(bodies) < count:
        in_raft = int(rng.integers(4, 14)) if packed and not bodies else int(rng.integers(2, 4))
        if (packed and not bodies) or rng.random() < 0.12:
            group = [next_skin() for _ in range(in_raft)]
            widths = [skin.taper * width * rng.normal(1, 0.08) for skin in group]
            midlines = postures.raft(
                rng, [s.slenderness * w.max() for s, w in zip(group, widths, strict=True)], widths
            )
            centre = rng.normal(SIZE / 2, SIZE / (4 if bodies else 12), 2)
            skins += group
            bodies += [
                Body.place(midline + centre, w, skin.head_first, SHAPE)
                for midline, w, skin in zip(midlines, widths, group, strict=True)
            ]
        else:
            size = log_uniform(rng, 0.25, 1) if mixed_ages and rng.random() < 0.5 else rng.normal(1, 0.1)
            skins.append(next_skin())
            bodies.append(_scattered(rng, skins[-1], max(2.0, width * size), bodies, liveliness, crowding))

    empty = empty_field(rng, SHAPE, width)
    decoys = add_clutter(rng, empty, width, glows, _flanks(bodies))
    image = empty.copy()
    wet = bool(bodies) and not glows and optics.level < 0.6 and rng.random() < (0.6 if packed else 0.02)
    if wet:
        optics = replace(optics, rim=rng.uniform(-0.9, -0.1), halo=0)
    for body, skin in zip(bodies, skins, strict=True):
        paint_worm(rng, image, empty, body, skin, optics)
    if wet:
        paint_meniscus(rng, image, covered(bodies, SHAPE), width)
    if not packed and rng.random() < (0.25 if optics.opaque else 0.03):
        image = moved(rng, image, width)
    if not packed and rng.random() < (0.55 if optics.opaque else 0.15):  # or blur alone would mean dirt
        image = blurred(image, width * rng.uniform(0.06, 0.18))
    if glows:
        image += rng.uniform(0, 0.5) * blurred(np.maximum(image - empty, 0), width * rng.uniform(0.3, 1.5))
    if rng.random() < 0.15:
        decoys.append(add_rim(rng, image, width))
    return Scene(_photographed(rng, image, width, 1.0, glows), np.ones(SHAPE, bool), bodies, decoys, width)


def _scattered(
    rng: Generator, skin: Skin, width: float, others: list[Body], liveliness: float, crowding: float
) -> Body:
    midline = postures.random_midline(rng, skin.slenderness * width, width, liveliness)
    if others and rng.random() < crowding:
        midline = postures.meeting(rng, midline, others[rng.integers(len(others))].midline, width)
    else:
        midline += rng.uniform(0.12, 0.88, 2) * SIZE
    return Body.place(midline, skin.taper * width, skin.head_first, SHAPE)


def _flanks(bodies: list[Body]) -> np.ndarray:
    flanks = [(body.midline + normals(body.midline) * body.widths[:, None] * 0.7)[::10] for body in bodies]
    return np.concatenate([np.zeros((0, 2)), *flanks])


def _photographed(
    rng: Generator, light: np.ndarray, width: float, harshness: float, glows: bool
) -> np.ndarray:
    """What another microscope and camera might have recorded, toned."""
    image = light * np.exp(rng.uniform(0, 0.25) * harshness * mottle(rng, SHAPE, rng.uniform(100, 300)))
    if rng.random() < 0.7 * harshness:
        image = blurred(image, log_uniform(rng, 0.3, 0.5 + 0.1 * width))
    if not glows and rng.random() < 0.15 * harshness:
        image += rng.uniform(0.3, 1.5) * (image - blurred(image, rng.uniform(1, 3)))
    if width > 12 and rng.random() < 0.1:  # a small worm, enlarged
        image = resized(resized(image, scaled_shape(SHAPE, rng.uniform(8, 12) / width)), SHAPE)
    survey = image[::6, ::6]
    typical = float(np.median(survey) if glows else np.percentile(survey, 80))
    image += rng.standard_normal(SHAPE, np.float32) * (typical * log_uniform(rng, 0.002, 0.05) * harshness)
    if rng.random() < 0.15:
        image = np.minimum(
            image, np.percentile(survey, rng.uniform(97, 100) if glows else rng.uniform(55, 95))
        )
    if glows and rng.random() < 0.15:
        image = np.maximum(image, typical * rng.uniform(0.9, 1.05))
    image = np.maximum(image / typical, 1e-3) ** log_uniform(rng, 0.6, 1.5)
    if not glows and rng.random() < 0.04:  # dark-field
        image = -image
    # The scene may be a corner of an image whose darkest and brightest things lie elsewhere.
    gain = log_uniform(rng, 0.25, 1.1) if rng.random() < 0.4 else 1.0
    return toned(image) * gain + (1 - gain) * rng.random()
