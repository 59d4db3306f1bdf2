"""Whole squashed images in batches, each augmented several times."""

from collections.abc import Iterator, Sequence

import numpy as np

from wormsight.errors import WormsightError
from wormsight.segment.watershed.inputs import network_input
from wormsight.train.examples import Example
from wormsight.train.paper.augmentation import augmented
from wormsight.train.paper.settings import MAPS, PAPER_SIZE, PaperSettings
from wormsight.train.paper.targets import targets_of
from wormsight.train.recipe import Arrays, stacked

# Features at the first level of one pass. The paper's whole batch at once would need over 6 GB.
_MOST_FEATURES = 32 * PAPER_SIZE**2


class PaperBatches:
    def __init__(self, settings: PaperSettings, training: list[Example], validation: list[Example]) -> None:
        self.settings = settings
        self._training, self._validation = (
            [self._sample(e) for e in part] for part in (training, validation)
        )
        for index, part in enumerate(settings.parts, start=len(MAPS)):
            if not any(sample["maps"][index].any() for sample in self._training):
                cause = (
                    "no worm has a known head" if part.stretch else f"{part.labels} has no labels for them"
                )
                raise WormsightError(f"The part {part.name!r} is in none of the training images: {cause}.")

    def steps(self, rng: np.random.Generator) -> Iterator[list[Arrays]]:
        settings, changes = self.settings, self.settings.augmentation
        while True:
            order = rng.permutation(len(self._training))
            for batch in np.array_split(order, -(-len(order) // settings.batch)):
                chosen = [_as_float(self._training[i]) for i in batch] * changes.copies
                yield self._passes([augmented(sample, changes, rng) for sample in chosen])

    def validation(self) -> list[Arrays]:
        return [stacked([_as_float(sample)]) for sample in self._validation]

    def _sample(self, example: Example) -> Arrays:
        field, settings = example.read(), self.settings
        try:
            image = network_input(field, settings.for_model(), (settings.size, settings.size))
        except WormsightError as error:
            raise WormsightError(f"{example.record.source.name}: {error}") from error
        maps, known = targets_of(example.record, field.image, settings)
        planes = {"image": image, "maps": maps, "known": known}
        return {name: stack.astype(np.float16) for name, stack in planes.items()}

    def _passes(self, samples: Sequence[Arrays]) -> list[Arrays]:
        """Equal shares. The network and the loss treat each image alone, so the gradient is the same."""
        most = max(1, _MOST_FEATURES // (self.settings.filters * self.settings.size**2))
        count = max(n for n in range(1, min(most, len(samples)) + 1) if len(samples) % n == 0)
        return [stacked(samples[start : start + count]) for start in range(0, len(samples), count)]


def _as_float(sample: Arrays) -> Arrays:
    return {name: stack.astype(np.float32) for name, stack in sample.items()}
