from dataclasses import replace

import numpy as np
import pytest
import tifffile

import wormsight as ws
from wormsight.errors import WormsightError
from wormsight.images.discover import find_fields
from wormsight.measure import catalogue
from wormsight.measure.declaration import Measure, Setup
from wormsight.results.record import Record


@pytest.fixture
def folder(tmp_path):
    worm = replace(ws.Worm.from_clicks([(10, 20), (90, 30)], 8, (60, 100)), number=1)
    image = np.random.default_rng(0).poisson(100 + 900 * worm.mask.full((60, 100))).astype(np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", image)
    record = Record(find_fields([tmp_path / "a.tif"]).sources[0], image.shape, (worm,), reviewed=True)
    folder = ws.ResultsFolder.create(tmp_path / "results")
    folder.save(record, record.read_field())
    return folder


@pytest.fixture
def declare(monkeypatch):
    families = catalogue._FAMILIES

    def declare(*measures):
        monkeypatch.setattr(catalogue, "_FAMILIES", (*families, lambda setup: measures))
        catalogue.measures_of.cache_clear()
        catalogue.version_of.cache_clear()

    yield declare
    declare()


def test_a_new_or_changed_measure_reaches_a_folder_that_was_measured_before(folder, declare):
    assert "legs" not in ws.worm_table(folder)
    for version in (1, 2):
        declare(Measure("legs", "Legs", compute=lambda specimen, n=version: n, version=version))
        assert ws.worm_table(folder)["legs"].tolist() == [version]
        assert folder.measures()["legs"].title == "Legs"


def test_earlier_values_stand_and_say_so_while_the_image_is_gone(folder, declare, tmp_path):
    before = ws.worm_table(folder)
    declare(Measure("legs", "Legs", compute=lambda specimen: 0))
    (tmp_path / "a.tif").rename(tmp_path / "away")
    assert ws.worm_table(folder)["area_px"].equals(before["area_px"])
    assert "measured by an earlier" in (folder.path / "images.csv").read_text()
    (tmp_path / "away").rename(tmp_path / "a.tif")
    assert ws.worm_table(folder)["legs"].tolist() == [0]


def test_two_measures_never_share_a_column(declare):
    declare(Measure("gfp_mean", "Another"))
    with pytest.raises(WormsightError, match="gfp_mean would hold both"):
        catalogue.measures_of(Setup(("gfp",)))
