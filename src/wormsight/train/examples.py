"""The labelled images that training learns from, and their split."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from wormsight.errors import WormsightError
from wormsight.images.field import Field
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record

_MOST_SET_ASIDE = 24  # more would cost minutes of scoring and tell little more


@dataclass(frozen=True, eq=False)
class Example:
    record: Record
    collection: int  # which results folder it came from
    folder: Path

    def read(self) -> Field:
        return self.record.read_field()


def reviewed_examples(folders: Sequence[Path]) -> list[Example]:
    examples = []
    for collection, folder in enumerate(folders):
        reviewed = [record for record in ResultsFolder.open(folder).records() if record.reviewed]
        if not reviewed:
            raise WormsightError(
                f"{folder}: no image is reviewed. Training uses only imported or reviewed images."
            )
        examples += [Example(record, collection, folder) for record in reviewed]
    if not any(example.record.real_worms for example in examples):
        raise WormsightError("The reviewed images hold no worm to learn from.")
    return examples


def split(
    examples: Sequence[Example], share: float, patterns: Sequence[str], seed: int
) -> tuple[list[Example], list[Example]]:
    """The images to learn from, and those set aside: any whose name matches a pattern, or a random share."""
    if patterns:
        matches = {p: [e for e in examples if fnmatchcase(e.record.source.name, p)] for p in patterns}
        if unmatched := [pattern for pattern, found in matches.items() if not found]:
            raise WormsightError(f"No reviewed image is called {unmatched[0]!r}, so it cannot be set aside.")
        aside = {example for found in matches.values() for example in found}
    else:
        labelled = [example for example in examples if example.record.real_worms]
        count = min(max(round(share * len(labelled)), int(share > 0)), len(labelled) - 1, _MOST_SET_ASIDE)
        aside = {labelled[i] for i in np.random.default_rng(seed).permutation(len(labelled))[:count]}
    # The same picture may lie in two of the folders.
    pictures = {example.record.checksums[0] for example in aside if example.record.checksums}
    aside |= {example for example in examples if pictures.intersection(example.record.checksums[:1])}
    training = [example for example in examples if example not in aside]
    if not any(example.record.real_worms for example in training):
        raise WormsightError("Every image with worms is set aside, so none is left to learn from.")
    return training, [example for example in examples if example in aside]
