from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tifffile

from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables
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
    """A study without pixels, from worms' rows: `image`, `condition`, any measures, and perhaps more."""

    def make(rows, control="control", **options):
        worms = pd.DataFrame(rows)
        defaults = {"included": True, "exclusion": "", "replicate": "", "pixel_size_um": np.nan}
        defaults |= {"gfp_median_corrected": 50.0, "gfp_mean_corrected": 50.0, "gfp_background_sd": 3.0}
        defaults |= {"gfp_saturated_share": 0.0, "head_confidence": 1.0, "gfp_exposure_ms": np.nan}
        defaults |= {"gfp_background": 100.0}
        worms = worms.assign(worm=worms.index, **{k: v for k, v in defaults.items() if k not in worms})
        of_image = ["condition", "replicate", "pixel_size_um", "gfp_exposure_ms"]
        by_image = worms.groupby("image", sort=False)
        counts = {"worms": by_image.size(), "included": by_image["included"].sum()}
        images = by_image[of_image].first().assign(**counts, status="").reset_index()
        layout = Layout(
            tuple(Entry(i.condition, i.image, replicate=i.replicate) for i in images.itertuples())
        )
        tables = Tables(worms.drop(columns=of_image), images.drop(columns=of_image[:2]))
        return Study.of(tables, layout, control, **options)

    return make
