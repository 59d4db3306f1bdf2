"""The results that already exist for a folder of images."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wormsight.errors import WormsightError
from wormsight.images.listing import RESULTS_MARKER, sample_of
from wormsight.results.folder import ResultsFolder
from wormsight.wording import counted


@dataclass(frozen=True)
class ExistingResults:
    path: Path
    images: int
    reviewed: int
    edited: int

    @property
    def sentence(self) -> str:
        counts = {"edited": self.edited, "accepted": self.reviewed}
        work = " and ".join(f"{verb} {count:,}" for verb, count in counts.items() if count)
        yours = f"You have {work}" if work else "Nobody has edited them"
        return f"\u201c{self.path.name}\u201d holds the worms of {counted(self.images, 'image')}. {yours}."


def existing_results(inputs: Sequence[Path], recent: Iterable[Path]) -> list[ExistingResults]:
    """Those in the images' folder, beside it or among the `recent`. The most worked on come first."""
    real = [path.resolve() for path in inputs]
    homes = {path if path.is_dir() else path.parent for path in [*inputs, *real]}
    near = [m.parent for home in homes for p in (home, home.parent) for m in p.glob(f"*/{RESULTS_MARKER}")]
    found = []
    for path in dict.fromkeys(path.resolve() for path in [*recent, *homes, *near]):
        with suppress(WormsightError, OSError):
            folder = ResultsFolder.open(path)
            summaries = list(folder.index().values())
            files = (folder.read(summary.name).source.path for summary in sample_of(summaries))
            if any(_lies_in(file, given) for file in files for given in real):
                reviewed, edited = sum(s.reviewed for s in summaries), sum(s.edited for s in summaries)
                found.append(ExistingResults(path, len(summaries), reviewed, edited))
    return sorted(found, key=lambda earlier: -earlier.reviewed - earlier.edited)


def _lies_in(file: Path, given: Path) -> bool:
    return file.is_relative_to(given) or Path(os.path.realpath(file)) == given
