from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import tifffile

from wormsight.exchange.importing import import_labels
from wormsight.results.folder import ResultsFolder
from wormsight.simulate.field import simulate_field
from wormsight.worm import Worm

SHAPE = (120, 160)
MIDLINES = [
    [(15, 20), (70, 30), (140, 15)],
    [(145, 60), (80, 50), (20, 65)],
    [(20, 100), (80, 105), (140, 90)],
]


@dataclass
class Bench:
    """A folder with the image `a.tif`, and three separate worms to label it with."""

    root: Path
    pixels: object
    worms: list

    def image(self, name):
        path = self.root / "images" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(path, self.pixels)

    def path(self, name):
        path = self.root / "labels" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def imported(self, source="labels", out="out", **options):
        """The records by name."""
        outcome = import_labels(self.root / source, self.root / "images", self.root / out, **options)
        assert not outcome.problems
        return {record.source.name: record for record in ResultsFolder.open(self.root / out).records()}

    @property
    def masks(self):
        return [worm.mask.full(SHAPE) for worm in self.worms]

    def has_the_worms(self, record):
        return sorted(w.mask.full(SHAPE).tobytes() for w in record.worms) == sorted(
            m.tobytes() for m in self.masks
        )


@pytest.fixture(scope="session")
def pixels():
    return simulate_field(0, shape=SHAPE, count=2, width=6.0)[0].image


@pytest.fixture
def bench(tmp_path, pixels):
    worms = [
        replace(Worm.from_clicks(line, 9, SHAPE), number=number, head_confidence=1.0)
        for number, line in zip((2, 5, 300), MIDLINES, strict=True)
    ]
    bench = Bench(tmp_path, pixels, worms)
    bench.image("a.tif")
    return bench
