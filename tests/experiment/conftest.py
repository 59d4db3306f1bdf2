from dataclasses import replace

import numpy as np
import pytest
import tifffile
from experiment.studies import study_of

from wormsight.images.discover import find_fields
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.worm import Worm

SHAPE = (120, 160)


@pytest.fixture(scope="session")
def make_folder(tmp_path_factory):
    """A results folder from {image: its worms' signal}: a number, a function of `rng, size`, or None."""
    worms = [
        replace(
            Worm.from_clicks([(20, y), (80, y + 3), (140 - y / 9, y)], 10, SHAPE), number=n, head_confidence=1
        )
        for n, y in enumerate((20, 60, 100), start=1)
    ]

    def make(signals, worms=tuple(worms), pixel_size=None):
        root, rng = tmp_path_factory.mktemp("experiment"), np.random.default_rng(0)
        for name, signal in signals.items():
            image = rng.normal(100, 3, SHAPE)
            for worm in worms if signal is not None else ():
                added = signal(rng, worm.mask.area) if callable(signal) else signal
                image[worm.mask.box][worm.mask.pixels] += added
            (root / "images" / name).parent.mkdir(parents=True, exist_ok=True)
            tifffile.imwrite(root / "images" / name, image.round().clip(0, 4095).astype(np.uint16))
        folder = ResultsFolder.create(root / "results")
        with folder.writing():
            for source in find_fields([root / "images"], ReadOptions("gfp=.tif", pixel_size)).sources:
                found = () if signals[source.name] is None else worms
                folder.save(Record(source, SHAPE, found, reviewed=True), read_field(source))
        return folder

    return make


@pytest.fixture(scope="session")
def make_study():
    return study_of
