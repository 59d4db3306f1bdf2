"""Training pictures: real images bent and crowded further, and wholly simulated ones."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.geometry.curves import normals, resample
from wormsight.geometry.mask import Mask
from wormsight.geometry.scaling import rescaled_points
from wormsight.segment.tone import toned
from wormsight.simulate import postures
from wormsight.simulate.clutter import add_clutter, add_threads
from wormsight.simulate.ground import add_rim, empty_field, well
from wormsight.simulate.noise import blurred, log_uniform
from wormsight.simulate.painting import Body, Optics, covered, moved, paint_meniscus, paint_worm
from wormsight.simulate.skins import Skin, dark_gut_skin, invented_skin
from wormsight.train.tracing.camera import photographed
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
    return log_uniform(rng, 7.5, 20) if rng.random() < 0.72 else log_uniform(rng, 2.3, 42)


def real_scene(
    rng: Generator, source: Source, width: float, change: float = 1.0, on_worm: float = 0.75
) -> Scene:
    """`change` is 1 for training and 0 for the image as it is, only turned and scaled."""
    scale = width / source.width
    level = source.image.level(scale)
    if source.labels and (not change or rng.random() < on_worm):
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
            body = Body.place(stations[:, :2], stations[:, 2], label.head_first, SHAPE)
            bodies.append(replace(body, cut=label.cut, rough=source.rough))
    if not change:
        return Scene(toned(image), known, bodies, [], width)

    optics, skins = Optics(source.worm_level, 0.6 if source.glows else 0.12), source.skins
    if not skins or (not bodies and rng.random() < 0.7):  # real ground, under worms of any optics
        optics = Optics.random(rng, source.glows)
        skins = [_any_skin(rng, [], source.glows) for _ in range(4)]
        image += 0 if source.glows else log_uniform(rng, 0.1, 2) * np.median(image[::8, ::8])
        optics = replace(optics, level=optics.level * 0.1) if source.glows else optics
    if rng.random() < (0.5 if bodies else 0.75) * (
        1 - 3 * sum(len(b.pixels.index) for b in bodies) / SIZE**2
    ):
        empty, lit = image.copy(), 0.25 * np.percentile(image[::8, ::8], 90)
        for skin in (skins[i] for i in rng.integers(len(skins), size=rng.integers(1, 6))):
            body = _scattered(rng, skin, width * rng.normal(1, 0.08), bodies, rng.random(), 0.7)
            if (
                source.glows
                or (empty.reshape(-1)[body.pixels.index] < lit).sum() < len(body.pixels.index) / 10
            ):
                bodies.append(body)
                paint_worm(rng, image, empty, body, skin, optics)
    decoys = add_clutter(rng, image, width, False, _flanks(bodies), amount=0.25 * (not source.glows))
    return Scene(
        photographed(rng, image, bodies, width, rng.random(), source.glows), known, bodies, decoys, width
    )


def simulated_scene(rng: Generator, real_skins: list[Skin], width: float) -> Scene:
    glows = rng.random() < 0.3
    optics = Optics.random(rng, glows)
    real_share = rng.choice([0, 0.5, 1], p=[0.6, 0.15, 0.25] if glows else [0.35, 0.15, 0.5])
    dark_guts = not glows and optics.level > 0.3 and not optics.oblique and rng.random() < 0.18

    def next_skin() -> Skin:
        if dark_guts:
            return dark_gut_skin(rng)
        return _any_skin(rng, real_skins if rng.random() < real_share else [], glows)

    bodies, skins = list[Body](), list[Skin]()
    count = 0 if rng.random() < 0.06 else int(np.clip(log_uniform(rng, 1.5, 24) * (12 / width) ** 1.2, 1, 30))
    packed = rng.random() < 0.15 and not optics.oblique
    liveliness, crowding, mixed_ages = (
        rng.random() ** 0.5,
        max(0, rng.uniform(-0.25, 0.8)),
        rng.random() < 0.3,
    )
    brighter = log_uniform(rng, 3, 25) if glows and rng.random() < 0.35 else 1  # some of the worms
    if brighter > 1:  # a dim worm that lay along a bright one could not be told from its glare
        packed, crowding = False, crowding / 4
    # Such worms crawl apart on agar, and a heap of them could not be told apart.
    if optics.opaque or optics.oblique:
        count, packed, liveliness, crowding = min(count, 8), False, rng.uniform(0.6, 1), crowding / 3
    while len(bodies) < count:
        in_raft = int(rng.integers(4, 14)) if packed and not bodies else int(rng.integers(2, 4))
        if (packed and not bodies) or rng.random() < 0.25 * crowding:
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

    slant = optics.shade if optics.oblique else 0
    empty = empty_field(rng, SHAPE, width, slant)
    if not glows and optics.level > 0.65:  # or the ground would drown a faint worm
        empty **= 0.6
    decoys = add_clutter(rng, empty, width, glows, _flanks(bodies), 1 if rng.random() < 0.75 else 2, slant)
    if rng.random() < 0.22:
        decoys += add_threads(
            rng, empty, width, optics if rng.random() < 0.5 else Optics.random(rng, glows), glows
        )
    image = empty.copy()
    wet = bool(bodies) and not glows and optics.level < 0.6 and rng.random() < (0.6 if packed else 0.02)
    if wet:
        optics = replace(optics, rim=rng.uniform(-0.9, -0.1), halo=0)
    for body, skin in zip(bodies, skins, strict=True):
        thinness = min(body.width / width, 1) ** 0.4  # a larva stops less light
        level = optics.level * brighter ** rng.integers(2) if glows else optics.level**thinness
        paint_worm(rng, image, empty, body, skin, replace(optics, level=level))
    if wet:
        paint_meniscus(rng, image, covered(bodies, SHAPE), width)
    if not packed and rng.random() < (0.25 if optics.opaque else 0.03):
        image = moved(rng, image, width)
    soft = 0.55 if optics.opaque or optics.oblique or optics.solid else 0.15 * (glows or optics.level < 0.65)
    if not packed and rng.random() < soft:  # or blur alone would mean dirt
        image = blurred(image, width * rng.uniform(0.06, 0.24))
    if glows:
        image += (
            rng.uniform(0, 0.6)
            / brighter**0.3
            * blurred(np.maximum(image - empty, 0), width * rng.uniform(0.3, 1.5))
        )
    if rng.random() < 0.18:
        decoys.append(add_rim(rng, image, width))
    grain = min(0.15, optics.level / 3) if glows else 0.06
    scene = Scene(
        photographed(rng, image, bodies, width, 1.0, glows, grain),
        np.ones(SHAPE, bool),
        bodies,
        decoys,
        width,
    )
    return _masked(rng, scene) if rng.random() < 0.08 else scene


def _any_skin(rng: Generator, real_skins: list[Skin], glows: bool) -> Skin:
    if not real_skins:
        return invented_skin(rng, glows)
    skin = real_skins[rng.integers(len(real_skins))]
    pattern = skin.pattern if skin.glows == glows else np.minimum(1 / skin.pattern, 3)
    return replace(
        skin, pattern=pattern, glows=glows, slenderness=skin.slenderness * log_uniform(rng, 0.8, 1.35)
    )


def _masked(rng: Generator, scene: Scene) -> Scene:
    """Black beyond a field stop. Of a worm that it cuts, the longest stretch in view remains."""
    inside, wall = well(rng, SHAPE)
    known, bodies = scene.known.copy(), []
    for body in scene.bodies:
        hidden = np.flatnonzero(Mask(0, 0, inside == 0).contains(body.midline))
        if not len(hidden):
            bodies.append(body)
            continue
        known.reshape(-1)[body.pixels.index] = False
        bounds = np.concatenate([[-1], hidden, [len(body.midline)]])
        first, last = bounds[np.diff(bounds).argmax() :][:2]
        if last - first > 20:
            stations = resample(
                np.column_stack([body.midline, body.widths])[first + 1 : last], len(body.midline)
            )
            bodies.append(replace(Body.place(stations[:, :2], stations[:, 2], False, SHAPE), cut=True))
    image = scene.image + (1 - scene.image) * rng.uniform(0, 0.7)
    return Scene(image * blurred(inside, 0.6), known, bodies, [*scene.decoys, wall], scene.width)


def _scattered(
    rng: Generator, skin: Skin, width: float, others: list[Body], liveliness: float, crowding: float
) -> Body:
    length = skin.slenderness * width
    crawls = rng.random() < 0.55 * liveliness**2 and skin.slenderness > 8
    midline = (
        postures.crawling_midline(rng, length)
        if crawls
        else postures.random_midline(rng, length, width, liveliness)
    )
    if others and rng.random() < crowding:
        midline = postures.meeting(rng, midline, others[rng.integers(len(others))].midline, width)
    else:
        midline += rng.uniform(0.12, 0.88, 2) * SIZE
    return Body.place(midline, skin.taper * width, skin.head_first, SHAPE)


def _flanks(bodies: list[Body]) -> np.ndarray:
    flanks = [(body.midline + normals(body.midline) * body.widths[:, None] * 0.7)[::10] for body in bodies]
    return np.concatenate([np.zeros((0, 2)), *flanks])
