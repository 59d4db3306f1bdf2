"""Batches for the three networks, all cut from the same scenes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.random import Generator

from wormsight.errors import WormsightError
from wormsight.geometry.curves import resample
from wormsight.geometry.scaling import Pyramid
from wormsight.segment.network import Network
from wormsight.segment.tracing.strip import Guide, Strip, within
from wormsight.train.examples import Example
from wormsight.train.recipe import Arrays
from wormsight.train.settings import TracingSettings
from wormsight.train.tracing.bands import band_lesson
from wormsight.train.tracing.finder_targets import finder_targets
from wormsight.train.tracing.own_guides import own_prompt
from wormsight.train.tracing.prompts import guide_on, guide_on_nothing
from wormsight.train.tracing.scenes import SIZE, Scene, random_width, real_scene, simulated_scene
from wormsight.train.tracing.sources import Source, source_of
from wormsight.train.tracing.tracer_targets import NOTHING, tracer_targets

_LEAST_TRACED_WIDTH = 4.5  # pixels
_DECOY_SHARE = 0.15
_OWN_GUIDE_SHARE = 0.5  # of the attempts
_PLAIN_SHARE = 0.45  # of bands, at least: real images as they are, since distortion hides where an edge lies
_VALIDATION_BATCHES = 6
_SAMPLE_SCENES = 16


class TracingLessons:
    def __init__(
        self,
        settings: TracingSettings,
        training: Sequence[Example],
        validation: Sequence[Example],
        tracer: Network | None,
    ) -> None:
        self.settings, self.tracer = settings, tracer
        usual_width = float(np.median([worm.width for e in training for worm in e.record.real_worms]))
        with ThreadPoolExecutor() as pool:
            sources = list(
                pool.map(partial(source_of, usual_width=usual_width, tracer=tracer), [*training, *validation])
            )
        self.validation_sources = [source for source in sources[len(training) :] if source.labels]
        self.collections: dict[int, list[Source]] = defaultdict(list)
        for source in sources[: len(training)]:
            self.collections[source.collection].append(source)
        if not any(source.labels for source in sources[: len(training)]):
            raise WormsightError("No label has the shape of a worm. For round objects, use --recipe round.")
        folders = max(example.collection for example in [*training, *validation]) + 1
        if len(settings.folder_weights) not in (0, folders):
            raise WormsightError(
                f"folder_weights needs one number for each of the {folders} results folders."
            )
        weights = np.array(settings.folder_weights or [1.0] * folders)[list(self.collections)]
        self.chances = weights / weights.sum()

    def steps(self, rng: Generator) -> Iterator[list[Arrays]]:
        while True:
            scenes = [self._scene(rng) for _ in range(self.settings.scenes)]
            yield [self._batch(rng, scenes, partial(self._source, rng), self.settings.learner)]

    def validation(self) -> list[Arrays]:
        rng, sources = np.random.default_rng(0), self.validation_sources
        return [
            self._batch(
                rng,
                [real_scene(rng, sources[i], 14, change=0) for i in picks],
                lambda: sources[rng.integers(len(sources))],
                self.settings.learner,
            )
            for picks in (
                rng.integers(len(sources), size=(_VALIDATION_BATCHES, self.settings.scenes))
                if sources
                else []
            )
        ]

    def sample(self) -> Arrays:
        """Inputs of all kinds for every network."""
        rng = np.random.default_rng(0)
        scenes = [self._scene(rng) for _ in range(_SAMPLE_SCENES)]
        return self._batch(rng, scenes, partial(self._source, rng), "all")

    def _collection(self, rng: Generator) -> list[Source]:
        return self.collections[rng.choice(list(self.collections), p=self.chances)]

    def _source(self, rng: Generator) -> Source:
        collection = self._collection(rng)
        return collection[rng.integers(len(collection))]

    def _scene(self, rng: Generator) -> Scene:
        if rng.random() < self.settings.simulated_share:
            collection = self._collection(rng)
            skins = [skin for i in rng.integers(len(collection), size=6) for skin in collection[i].skins]
            return simulated_scene(rng, skins, random_width(rng))
        source = self._source(rng)
        # Small worms are seen at their own size when in use, so that is where they should be learnt best.
        near_own_size = source.width < 16 and rng.random() < 0.6
        return real_scene(
            rng, source, source.width * rng.uniform(0.9, 1.3) if near_own_size else random_width(rng)
        )

    def _batch(
        self, rng: Generator, scenes: list[Scene], any_source: Callable[[], Source], learner: str
    ) -> Arrays:
        rows: dict[str, list] = defaultdict(list)
        count = len(scenes) * self.settings.strips_per_scene
        if learner in ("all", "finder"):
            for scene in scenes:
                image, maps = _crop(rng, scene, self.settings.crop)
                rows["image"].append(image)
                rows["maps"].append(maps)
        if learner in ("all", "tracer"):
            # Scenes are drawn by their worms, so that a lone worm is not asked for again and again.
            weights = np.array([1.0 + min(len(scene.bodies), 8) for scene in scenes])
            while len(rows["pixels"]) < count:
                scene = scenes[rng.choice(len(scenes), p=weights / weights.sum())]
                for name, value in _strip(rng, scene, self.tracer).items():
                    rows[name].append(value)
        if learner in ("all", "outliner"):
            for lesson in _bands(rng, scenes, any_source, count):
                for name, value in lesson.items():
                    rows[name].append(value)
        wide = ("columns", "missed")
        return {name: np.array(x, np.float32 if name in wide else np.float16) for name, x in rows.items()}


def _crop(rng: Generator, scene: Scene, size: int) -> tuple[np.ndarray, np.ndarray]:
    """One example for the finder, mostly about a worm or a decoy, since empty ground teaches little."""
    curves = [body.midline for body in scene.bodies] * 3 + scene.decoys
    points = np.concatenate([rng.random((1, 2)) * SIZE, *(resample(curve, 5) for curve in curves)])
    points = points[within(points, scene.image.shape, margin=-1)]
    corner = points[rng.integers(len(points))] + size * (rng.uniform(-0.25, 0.25, 2) - 0.5)
    left, top = np.clip(corner, 0, SIZE - size).astype(int) // 2
    image = scene.image[None, 2 * top : 2 * top + size, 2 * left : 2 * left + size]
    return image, finder_targets(scene)[:, top : top + size // 2, left : left + size // 2]


def _bands(
    rng: Generator, scenes: list[Scene], any_source: Callable[[], Source], count: int
) -> Iterator[dict[str, np.ndarray | float]]:
    """Examples for the outliner: whole worms of the scenes, then of the images as they are."""
    whole = [
        (scene, body)
        for scene in scenes
        for body in scene.bodies
        if body.width >= _LEAST_TRACED_WIDTH and within(body.midline, scene.image.shape).all()
    ]
    picks = rng.permutation(2 * len(whole))[: int(count * (1 - _PLAIN_SHARE))]
    for scene, body in (whole[pick // 2] for pick in picks):
        yield band_lesson(rng, Pyramid(scene.image), body.midline, body.widths)
    left = count - len(picks)
    while left:
        if (source := any_source()).labels:
            label, left = source.labels[rng.integers(len(source.labels))], left - 1
            yield band_lesson(rng, source.as_seen, label.midline, label.widths)


def _strip(rng: Generator, scene: Scene, tracer: Network | None) -> dict[str, np.ndarray | float]:
    """One example for the tracer; empty if this attempt gave none."""
    bodies = [body for body in scene.bodies if body.width >= _LEAST_TRACED_WIDTH]
    if not bodies or rng.random() < _DECOY_SHARE:
        prompt = guide_on_nothing(rng, scene)
    else:
        prompt = guide_on(rng, scene, bodies[rng.integers(len(bodies))])
    if prompt and tracer and rng.random() < _OWN_GUIDE_SHARE:
        prompt = own_prompt(rng, tracer, scene, prompt.guide)
    if prompt is None:
        return {}
    guide, body, middle = prompt
    strip, columns, missed, head = Strip.along(guide), NOTHING, 0.0, 0.5
    if body:
        if (targets := tracer_targets(strip, body, middle, scene.image.shape)) is None:
            return {}
        (columns, missed), head = targets, 1.0 if body.head_first else 0.5
        if rng.random() < 0.5:
            # Seen from the other end, the strip is turned by half a circle.
            strip = Strip.along(Guide(guide.points[::-1], guide.width))
            columns, head = columns[:, ::-1] * np.array([[1], [-1], [1]]), 1 - head
    pixels = strip.pixels(Pyramid(scene.image))
    return {"pixels": pixels, "course": strip.course(), "columns": columns, "missed": missed, "head": head}
