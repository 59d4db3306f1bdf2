"""Random crops of round objects, at the two scales at which the model will see them."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from wormsight.segment.watershed.scale import scale_for
from wormsight.train.examples import Example
from wormsight.train.recipe import Arrays, stacked
from wormsight.train.round.sources import Source, diameter_of, source_of
from wormsight.train.settings import RoundSettings

_FIRST_PASS_SHARE = 0.25  # of the crops: scaled for the usual object, not for their own
_ON_OBJECT_SHARE = 0.75
_VALIDATION_BATCHES = 4


class RoundBatches:
    def __init__(self, settings: RoundSettings, training: list[Example], validation: list[Example]) -> None:
        self.settings = settings
        self.diameter = float(np.median([diameter_of(e) for e in training if e.record.real_worms]))
        self._training = [source_of(example, self.diameter) for example in training]
        self._validation = [source_of(example, self.diameter) for example in validation]

    def steps(self, rng: Generator) -> Iterator[list[Arrays]]:
        while True:
            yield [self._batch(self._training, rng)]

    def validation(self) -> list[Arrays]:
        rng = np.random.default_rng(0)
        return [self._batch(self._validation, rng) for _ in range(_VALIDATION_BATCHES) if self._validation]

    def _batch(self, sources: list[Source], rng: Generator) -> Arrays:
        return stacked(
            [self._crop(sources[i], rng) for i in rng.integers(len(sources), size=self.settings.batch)]
        )

    def _crop(self, source: Source, rng: Generator) -> Arrays:
        size = self.settings.crop
        diameter = self.diameter if rng.random() < _FIRST_PASS_SHARE else source.diameter
        scale = scale_for(diameter) * np.exp(rng.normal(0, 0.2))
        centre = rng.random(2) * source.shape[::-1]
        if len(source.centres) and rng.random() < _ON_OBJECT_SHARE:
            centre = rng.choice(source.centres) + rng.uniform(-0.4, 0.4, 2) * size / scale
        stretch = np.exp(rng.normal(0, 0.08))
        turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), size / scale)[:, :2]
        axes = turn * (stretch * rng.choice([-1, 1]), 1 / stretch)

        def cut(plane: np.ndarray, side: int, method: int = cv2.INTER_LINEAR) -> np.ndarray:
            """The same square from a plane of any resolution, mirrored at the image's edges."""
            ratio = np.divide(plane.shape[:2], source.shape)[::-1]
            linear = ratio[:, None] * axes / side
            matrix = np.column_stack([linear, centre * ratio - 0.5 - linear.sum(axis=1) * (side - 1) / 2])
            flags = method | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(plane, matrix, (side, side), flags=flags, borderMode=cv2.BORDER_REFLECT)

        image = cut(source.image.level(scale * source.shape[0] / source.image.shape[0]), size)
        maps = cut(source.maps, size // 2).transpose(2, 0, 1) / np.float32(255)
        sizes = cut(source.sizes, size // 2, cv2.INTER_NEAREST) / np.float32(16) + np.float32(np.log(scale))
        return {"image": _relit(image, rng)[None], "maps": maps[:3], "known": maps[3:], "sizes": sizes}


def _relit(image: np.ndarray, rng: Generator) -> np.ndarray:
    if rng.random() < 0.2:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.5, 1.5))
    image = np.maximum(image, 0) ** np.exp(rng.normal(0, 0.25)) * np.exp(rng.normal(0, 0.15))
    noise = rng.standard_normal(image.shape, np.float32) * rng.uniform(0, 0.15) ** 2
    return (image + noise + rng.normal(0, 0.04)).astype(np.float32)
