import shutil
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from results.plates import rows, tables

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask
from wormsight.images.field import ChannelSource, Field, FieldSource
from wormsight.results import cells
from wormsight.results.folder import ResultsFolder
from wormsight.results.naming import picture_path
from wormsight.results.record import Record
from wormsight.results.store import FolderInUse
from wormsight.segment.maps import MapEdits, Stroke
from wormsight.worm import Flag, Worm

SOURCE = FieldSource("a.tif", (ChannelSource("bright", Path("/absent/a.tif")),))


def test_a_record_of_format_1_still_opens(tmp_path):
    folder = ResultsFolder.create(tmp_path)
    folder.record_path("a.tif").parent.mkdir()
    shutil.copy(Path(__file__).with_name("format-1.json"), folder.record_path("a.tif"))
    record = folder.read("a.tif")
    (worm,) = record.worms
    assert (worm.mask.top, worm.mask.left, worm.mask.pixels.tolist()) == (1, 2, [[True, True], [False, True]])
    assert (worm.midline.tolist(), worm.widths.tolist()) == ([[2, 1], [3, 2]], [1, 1.5])
    assert (worm.origin, worm.number, worm.confidence, worm.head_confidence) == ("corrected", 7, 0.25, 0.9)
    assert (worm.flags, worm.excluded, worm.note, worm.restored) == ({Flag.EDGE}, "burst", "é", True)
    assert (worm.clicks, worm.parts, record.model_worms[0].rejected) == (((2, 1),), {"head": (2, 1)}, True)
    assert record.guidance == MapEdits((Stroke("seed", ((1, 2),), 3, True),), 0.4)
    assert (record.source.pixel_size, record.source.z, record.source.channels[0].index) == (1.5, "max", 1)
    assert (record.shape, record.model, record.reviewed, record.complete) == ((4, 5), "abc", True, False)
    assert (record.settings.worm_width, record.settings.limits.border, record.checksums) == (9, 2, ("x",))
    assert folder.index()["a.tif"].protected


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=19)), st.text(), st.floats(0, 1))
def test_a_worm_comes_back_exactly(tmp_path_factory, pixels, note, confidence):
    folder = ResultsFolder.create(tmp_path_factory.mktemp("results"))
    line = np.random.default_rng(0).random((5, 2))[::-1]
    worm = Worm(Mask.of(pixels), line, line[:, 0], note=note, confidence=np.float64(confidence))
    folder.save(Record(SOURCE, (20, 20), (worm,)))
    (back,) = folder.read("a.tif").worms
    assert np.array_equal(back.mask.full(pixels.shape), pixels)
    for name in (field.name for field in fields(Worm) if field.name != "mask"):
        assert np.array_equal(getattr(back, name), getattr(worm, name)), name


@given(st.text("=+-@'\t a1"))
def test_cells_hold_no_formula_and_give_the_text_back(text):
    assert not cells.text_cell(text).startswith(tuple("=+-@\t"))
    assert cells.cell_text(cells.text_cell(text)) == text
    assert cells.image_name(cells.image_cell(text)) == text
    assert Path(cells.image_cell(text)) == Path(text)


@given(st.text("./\\:aé", min_size=1, max_size=8) | st.just("é" * 200))
def test_a_picture_stays_inside_its_folder(name):
    path = picture_path(Path("/results"), name, ".jpg")
    assert path.is_relative_to("/results") and ".." not in path.parts and len(path.name.encode()) < 256


def test_tables_and_overlays_are_rebuilt(folder, images):
    before, overlay = tables(folder.path), folder.overlay_path("A01.tif").read_bytes()
    shutil.rmtree(folder.path / "measurements")
    shutil.rmtree(folder.path / "overlays")
    assert folder.write_tables() == []
    assert (tables(folder.path), folder.overlay_path("A01.tif").read_bytes()) == (before, overlay)
    shutil.rmtree(images)
    (folder.path / "worms.csv").unlink()
    assert not folder.tables_are_current()
    assert folder.write_tables() == [] and tables(folder.path) == before and folder.tables_are_current()


def test_a_quick_save_is_durable_and_the_tables_follow(folder):
    record = folder.read("A02.tif")
    first = replace(record.worms[0], excluded="=dead", confidence=0.2)
    folder.save(replace(record, worms=(first, replace(record.worms[1], rejected=True))))
    summary = ResultsFolder.open(folder.path).index()["A02.tif"]
    assert (summary.worms, summary.included, summary.edited, summary.reviewed) == (1, 0, True, False)
    assert summary.doubt == 0 and not folder.tables_are_current()
    folder.write_tables()
    (row,) = [row for row in rows(folder.path / "worms.csv") if row["image"] == "A02.tif"]
    assert (row["included"], row["exclusion"]) == ("false", "'=dead")


def test_images_with_other_channels_share_one_table(folder):
    record = folder.read("A01.tif")
    image = record.read_field().image
    field = Field({"intensity": image, "gfp": image // 2}, 2.0, acquisition={"gfp": {"exposure_ms": 50.0}})
    folder.save(replace(record, source=replace(record.source, name="B01.tif")), field)
    folder.write_tables()
    first, *_, last = rows(folder.path / "worms.csv")
    assert (first["length_um"], first["gfp_mean"], first["origin"]) == ("", "", "model")
    assert float(last["length_um"]) == pytest.approx(2 * float(last["length_px"]))
    assert [row["gfp_exposure_ms"] for row in rows(folder.path / "images.csv")] == ["", "", "", "50.0"]


def test_an_unseen_image_is_no_count_of_zero(tmp_path):
    folder, field = ResultsFolder.create(tmp_path), Field({"bright": np.zeros((9, 9), np.uint8)})
    folder.save(Record.blank(SOURCE, field), field)
    folder.write_tables()
    assert [(row["worms"], row["status"]) for row in rows(tmp_path / "images.csv")] == [("", "not segmented")]
    assert (tmp_path / "worms.csv").read_text().startswith("image,worm,length_px")


def test_a_second_writer_is_refused_but_may_read(folder):
    second = ResultsFolder.open(folder.path)
    with folder.writing():
        folder.save(replace(folder.read("A01.tif"), reviewed=True))
        with pytest.raises(FolderInUse):
            second.save(replace(second.read("A01.tif"), worms=()))
        assert second.index()["A01.tif"].reviewed and len(second.read("A01.tif").worms) == 3
    second.save(second.read("A01.tif"))


def test_what_is_no_results_folder_is_named(folder, tmp_path):
    (tmp_path / "worms.csv").write_text("mine")
    with pytest.raises(WormsightError, match="would be overwritten"):
        ResultsFolder.create(tmp_path)
    with pytest.raises(WormsightError, match="not a results folder"):
        ResultsFolder.open(tmp_path)
    folder.record_path("A01.tif").write_text("{")
    with pytest.raises(WormsightError, match=r"A01\.tif.*damaged"):
        folder.read("A01.tif")
    (folder.path / "wormsight.json").write_text('{"format_version": 99, "settings": 1}')
    with pytest.raises(WormsightError, match="newer version"):
        ResultsFolder.open(folder.path)
