"""Batches for the four networks, all cut from the same scenes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

import numpy as np
from numpy.random import Generator

from wormsight.errors import Option, WormsightError
from wormsight.geometry.curves import resample
from wormsight.geometry.scaling import Pyramid
from wormsight.segment.model_file import ModelFile
from wormsight.segment.network import Network
from wormsight.segment.tracing.strip import Guide, Strip, within
from wormsight.simulate.noise import log_uniform
from wormsight.train.examples import Example
from wormsight.train.recipe import Arrays
from wormsight.train.settings import TracingSettings
from wormsight.train.tracing.bands import band_example
from wormsight.train.tracing.finder_targets import finder_targets
from wormsight.train.tracing.own_guides import own_prompt
from wormsight.train.tracing.prompts import guide_on, guide_on_nothing
from wormsight.train.tracing.scenes import SIZE, Scene, random_width, real_scene, simulated_scene
from wormsight.train.tracing.sources import Source, source_of
from wormsight.train.tracing.tracer_targets import NOTHING, tracer_targets
from wormsight.train.tracing.verdicts import verdict_examples

_LEAST_TRACED_WIDTH = 4.5  # pixels
_DECOY_SHARE = 0.15
_THUMBNAIL_SHARE = 0.1  # of real scenes show the whole image, in which a rim or a pick has a worm's size
_CLOSE_SHARE = 0.25  # show a rough set's ground at about full size, where its dirt has a larva's
_CROPS = 2  # of each scene
_OWN_GUIDE_SHARE = 0.25  # of the attempts
_PLAIN_SHARE = 0.45  # of bands, at least: real images as they are, since distortion hides where an edge lies
_JUDGED_SHARE = 0.6  # of the scenes, since tracing one costs several times as much as making it
_VALIDATION_BATCHES = 6
_SAMPLE_SCENES = 16


class TracingBatches:
    def __init__(
        self,
        settings: TracingSettings,
        training: Sequence[Example],
        validation: Sequence[Example],
        start: ModelFile | None,
    ) -> None:
        self.settings, self.start, examples = settings, start, [*training, *validation]
        self._networks: dict[str, Network] = {}
        tracer = self._network("tracer")
        usual_width = float(np.median([worm.width for e in training for worm in e.record.real_worms]))
        rough = {e.collection for e in examples if any(map(e.folder.match, settings.rough_folders))}
        with ThreadPoolExecutor() as pool:
            sources = list(
                pool.map(lambda e: source_of(e, usual_width, tracer, e.collection in rough), examples)
            )
        self.validation_sources = [source for source in sources[len(training) :] if source.labels]
        self.collections: dict[int, list[Source]] = defaultdict(list)
        for source in sources[: len(training)]:
            self.collections[source.collection].append(source)
        if not any(source.labels for source in sources[: len(training)]):
            raise WormsightError(
                "No label has the shape of a worm. For round objects, use ", Option("recipe", "round"), "."
            )
        self.probabilities = self._probabilities(sorted({e.collection for e in examples} - rough))

    def __getstate__(self) -> dict:
        """A spawned worker opens the networks anew, since a running one cannot be copied."""
        return {**vars(self), "_networks": {}}

    def _network(self, name: str) -> Network | None:
        """As it was at the start."""
        if self.start and name not in self._networks:
            self._networks[name] = Network(self.start.members[f"{name}.onnx"], threads=1)
        return self._networks.get(name)

    def _probabilities(self, exact: list[int]) -> np.ndarray:
        """Of each collection. Rough ones count by their worms and images, but none drowns the others."""
        given = self.settings.folder_weights or [1.0] * len(exact)
        if len(given) != len(exact):
            raise WormsightError(
                f"folder_weights needs one number for each of the {len(exact)} results folders."
            )
        weights = np.array(
            [
                given[exact.index(number)]
                if number in exact
                else sum(6 + len(s.labels) for s in sources) ** 0.4
                for number, sources in self.collections.items()
            ]
        )
        is_exact, share = np.isin(list(self.collections), exact), self.settings.rough_share
        for part, total in ((is_exact, 1 - share), (~is_exact, share)):
            weights[part] *= total / (weights[part].sum() or 1)
        return weights / weights.sum()

    def steps(self, rng: Generator) -> Iterator[list[Arrays]]:
        while True:
            scenes = [self._scene(rng) for _ in range(self.settings.scenes)]
            yield [self._batch(rng, scenes, partial(self._source, rng), self.settings.networks)]

    def validation(self) -> list[Arrays]:
        rng, sources = np.random.default_rng(0), self.validation_sources
        return [
            self._batch(
                rng,
                [real_scene(rng, sources[i], 14, change=0) for i in picks],
                lambda: sources[rng.integers(len(sources))],
                self.settings.networks,
            )
            for picks in (
                rng.integers(len(sources), size=(_VALIDATION_BATCHES, self.settings.scenes))
                if sources
                else []
            )
        ]

    def sample(self, networks: Sequence[str]) -> Arrays:
        """Inputs of all kinds for these networks."""
        rng = np.random.default_rng(0)
        scenes = [self._scene(rng) for _ in range(_SAMPLE_SCENES)]
        return self._batch(rng, scenes, partial(self._source, rng), networks)

    def _collection(self, rng: Generator) -> list[Source]:
        return self.collections[int(rng.choice(list(self.collections), p=self.probabilities))]

    def _source(self, rng: Generator) -> Source:
        collection = self._collection(rng)
        return collection[rng.integers(len(collection))]

    def _scene(self, rng: Generator) -> Scene:
        if rng.random() < self.settings.simulated_share:
            collection = self._collection(rng)
            skins = [skin for i in rng.integers(len(collection), size=6) for skin in collection[i].skins]
            return simulated_scene(rng, skins, random_width(rng))
        source = self._source(rng)
        if rng.random() < _THUMBNAIL_SHARE:
            return real_scene(
                rng, source, source.width * log_uniform(rng, 150, 450) / max(source.image.shape)
            )
        if source.rough and rng.random() < _CLOSE_SHARE:
            return real_scene(rng, source, source.width * rng.uniform(0.8, 1.5), on_worm=0.35)
        # Small worms are seen at their own size when in use, so that is where they should be learnt best.
        near_own_size = source.width < 16 and rng.random() < 0.6
        return real_scene(
            rng, source, source.width * rng.uniform(0.9, 1.3) if near_own_size else random_width(rng)
        )

    def _batch(
        self,
        rng: Generator,
        scenes: list[Scene],
        any_source: Callable[[], Source],
        networks: Sequence[str],
    ) -> Arrays:
        rows: dict[str, list] = defaultdict(list)
        count = len(scenes) * self.settings.strips_per_scene
        if "finder" in networks:
            for scene in scenes:
                targets = finder_targets(scene)
                for _ in range(_CROPS if self.settings.crop < SIZE else 1):
                    image, maps = _crop(rng, scene, targets, self.settings.crop)
                    rows["image"].append(image)
                    rows["maps"].append(maps)
        if "tracer" in networks:
            # Scenes are drawn by their worms, so that a lone worm is not asked for again and again.
            weights = np.array([1.0 + min(len(scene.bodies), 8) for scene in scenes])
            while len(rows["pixels"]) < count:
                scene = scenes[rng.choice(len(scenes), p=weights / weights.sum())]
                for name, value in _strip(rng, scene, self._network("tracer")).items():
                    rows[name].append(value)
        if (
            "judge" in networks
            and (finder := self._network("finder"))
            and (tracer := self._network("tracer"))
        ):
            for scene in scenes if len(networks) == 1 else scenes[: round(_JUDGED_SHARE * len(scenes))]:
                for example in verdict_examples(rng, finder, tracer, scene):
                    for name, value in example.items():
                        rows[name].append(value)
        if "outliner" in networks:
            for band in _bands(rng, scenes, any_source, count if len(networks) == 1 else -(-count // 2)):
                for name, value in band.items():
                    rows[name].append(value)
        wide = ("columns", "missed")
        return {name: np.array(x, np.float32 if name in wide else np.float16) for name, x in rows.items()}


def _crop(rng: Generator, scene: Scene, targets: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """One example for the finder, mostly about a worm or a decoy, since empty ground teaches little."""
    curves = [body.midline for body in scene.bodies] if rng.random() < 0.72 else scene.decoys
    points = np.concatenate([rng.uniform(0.2, 0.8, (1, 2)) * SIZE, *(resample(curve, 5) for curve in curves)])
    points = points[within(points, scene.image.shape, margin=-1)]
    corner = points[rng.integers(len(points))] + size * (rng.uniform(-0.25, 0.25, 2) - 0.5)
    left, top = np.clip(corner, 0, SIZE - size).astype(int) // 2
    image = scene.image[None, 2 * top : 2 * top + size, 2 * left : 2 * left + size]
    return image, targets[:, top : top + size // 2, left : left + size // 2]


def _bands(
    rng: Generator, scenes: list[Scene], any_source: Callable[[], Source], count: int
) -> Iterator[dict[str, np.ndarray | float]]:
    """Examples for the outliner: whole worms of the scenes, then of the images as they are."""
    whole = [
        (scene, body)
        for scene in scenes
        for body in scene.bodies
        if body.width >= _LEAST_TRACED_WIDTH
        and not body.rough
        and within(body.midline, scene.image.shape).all()
    ]
    picks = rng.permutation(2 * len(whole))[: int(count * (1 - _PLAIN_SHARE))]
    for scene, body in (whole[pick // 2] for pick in picks):
        yield band_example(rng, Pyramid(scene.image), body.midline, body.widths)
    drawn = (any_source() for _ in range(20 * count))
    for source in islice((s for s in drawn if s.labels and not s.rough), count - len(picks)):
        label = source.labels[rng.integers(len(source.labels))]
        yield band_example(rng, source.as_seen, label.midline, label.widths)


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
    return {
        "pixels": pixels,
        "course": strip.course(),
        "columns": columns,
        "missed": missed,
        "head": head,
        "rough": bool(body and body.rough),
    }
