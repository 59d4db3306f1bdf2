import os
import shutil
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from results.plates import Threshold, rows, tables, write_image, write_images

from wormsight.errors import WormsightError
from wormsight.images.options import ReadOptions
from wormsight.results.folder import ResultsFolder
from wormsight.results.models import find_model
from wormsight.segment.settings import Limits, SegmentSettings


def review(folder, name="A01.tif", **changes):
    """Leaves one worm, with a note."""
    record = folder.read(name)
    worms = (replace(record.worms[0], note="mine"),)
    folder.save(replace(record, worms=worms, model_worms=record.worms, **{"reviewed": True, **changes}))


def notes(out, name="A01.tif"):
    return [row["note"] for row in rows(out / "worms.csv") if row["image"] == name]


def statuses(out):
    return {row["image"]: row["status"] for row in rows(out / "images.csv") if row["status"]}


def test_only_new_and_changed_images_are_segmented(folder, run, images, out, tmp_path):
    assert (run().segmented, run().kept) == (0, 3)
    write_image(images / "sub" / "A00.tif", 9)
    before = (images / "A02.tif").stat()
    write_image(images / "A02.tif", 5, worms=2)
    os.utime(images / "A02.tif", ns=(before.st_atime_ns, before.st_mtime_ns))
    (images / "A03.tif").touch()
    again = run()
    assert (again.segmented, again.redone, again.kept) == (2, 1, 2)
    assert tables(out) == tables(run(out=tmp_path / "fresh", workers=1).folder.path)


@pytest.mark.parametrize(
    ("change", "segmented"),
    [
        ({"model": Threshold(66)}, 3),
        ({"settings": SegmentSettings(worm_width=12)}, 3),
        ({"settings": SegmentSettings(limits=Limits(min_length=160))}, 0),
        ({"options": ReadOptions(pixel_size=2)}, 0),
        ({"profile_bins": 5}, 0),
    ],
)
def test_a_changed_method_gives_what_a_fresh_run_gives(folder, run, out, tmp_path, change, segmented):
    assert run(**change).segmented == segmented
    assert tables(out) == tables(run(out=tmp_path / "fresh", **change).folder.path)


def test_images_of_an_earlier_run_follow_a_new_model(folder, run, images, out):
    assert run(inputs=images / "A01.tif", model=Threshold(66)).segmented == 3
    assert len({row["model"] for row in rows(out / "images.csv")}) == 1


def test_a_cancelled_run_does_not_mix_two_models(run, images, out):
    write_images(images, 6)
    run()
    cancel, model = threading.Event(), Threshold(66)
    stopped = run(model=model, workers=1, cancel=cancel, progress=lambda done, _: done and cancel.set())
    assert stopped.cancelled and 0 < stopped.segmented < 6
    assert list(statuses(out).values()) == ["outdated"] * (6 - stopped.segmented)
    assert {stopped.folder.read(row["image"]).model for row in rows(out / "worms.csv")} == {model.file.digest}


@pytest.mark.parametrize("reviewed", [True, False])
def test_a_persons_work_survives_every_change(folder, run, images, out, reviewed):
    review(folder, reviewed=reviewed)
    run(model=Threshold(66), settings=SegmentSettings(worm_width=9), options=ReadOptions("x=.tif", 2.0))
    assert notes(out) == ["mine"] and rows(out / "worms.csv")[0]["length_um"]
    measured = rows(out / "worms.csv")[0]["x_mean"]
    write_image(images / "A01.tif", 8)
    (problem,) = run().problems
    assert "A01.tif: this image has changed" in problem
    assert rows(out / "worms.csv")[0]["x_mean"] == measured
    assert statuses(out) == {"A01.tif": "image changed after review"}
    with pytest.raises(WormsightError, match="has changed"):
        folder.read("A01.tif").read_field()
    (images / "A01.tif").unlink()
    run()
    assert notes(out) == ["mine"] and statuses(out) == {"A01.tif": "image not found"}


def test_a_deletion_is_an_edit_until_it_is_undone(folder, run, out):
    record = folder.read("A01.tif")
    assert folder.save(replace(record, worms=record.worms[1:])).edited
    assert not folder.save(record).edited
    folder.save(replace(record, worms=()))
    assert run(model=Threshold(66)).segmented == 2
    assert notes(out) == [] and len(folder.read("A01.tif").model_worms) == 3


def test_an_edit_made_while_the_image_is_being_segmented_wins(folder, run, out):
    class Slow(Threshold):
        def predict(self, field, worm_width=None):
            if not self.seen:
                review(folder)
            return super().predict(field)

    with folder.writing():
        assert run(out=folder, model=Slow(66), workers=1).segmented == 2
    assert notes(out) == ["mine"]


@pytest.mark.parametrize("moved", ["", "results", "images"])
def test_a_moved_experiment_is_not_segmented_again(folder, run, images, out, tmp_path, moved):
    before, new = tables(out), tmp_path / "élsewhere" / "deeper"
    new.parent.mkdir()
    (out.parent / moved).rename(new)
    images, out = {"": (new / "images", new / "results"), "results": (images, new), "images": (new, out)}[
        moved
    ]
    if moved != "images":
        assert ResultsFolder.open(out).read("A01.tif").read_field().shape
    again = run(inputs=images, out=out)
    assert (again.segmented, tables(out)) == (0, before) and again.folder.read("A01.tif").read_field().shape


def test_renamed_images_count_once_and_keep_their_edits(folder, run, images, out):
    review(folder)
    (images / "A01.tif").rename(images / "B01.tif")
    (images / "A02.tif").rename(images / "B02.tif")
    assert run().folder.names() == ["A03.tif", "B01.tif", "B02.tif"]
    assert notes(out, "B01.tif") == ["mine"] and not folder.overlay_path("A02.tif").exists()


def test_the_same_files_under_other_names_count_once(folder, run, images, out):
    review(folder)
    assert run(inputs=images.parent).folder.names() == ["A01.tif", "images/A02.tif", "images/A03.tif"]
    assert len(rows(out / "worms.csv")) == 7


def test_a_deleted_or_damaged_image_leaves_the_tables(folder, run, images, out):
    (images / "A01.tif").unlink()
    (images / "A02.tif").write_bytes((images / "A02.tif").read_bytes()[:900])
    assert len(run().problems) == 1
    assert statuses(out) == {"A01.tif": "image not found", "A02.tif": "unreadable"}
    assert {row["image"] for row in rows(out / "worms.csv")} == {"A03.tif"}


def test_another_days_image_of_the_same_name_replaces_nothing(folder, run, images, out, tmp_path):
    before = tables(out)
    write_image(tmp_path / "day2" / "A01.tif", 7)
    (problem,) = run(inputs=tmp_path / "day2").problems
    assert "already hold another image called A01.tif" in problem and tables(out) == before
    assert run(inputs=shutil.copytree(images, tmp_path / "copy")).problems == []


def test_results_inside_the_input_are_no_input(run, images):
    for out in (images / "results", images / "results", images, images):
        assert run(out=out).folder.names() == ["A01.tif", "A02.tif", "A03.tif"]


def test_a_reports_pictures_are_no_input(run, images):
    run(out=images)
    for figures in ("figures", "lipids-figures"):
        write_image(images / figures / "gallery.tif", 0)
    assert run(out=images).folder.names() == ["A01.tif", "A02.tif", "A03.tif"]


def test_the_folder_keeps_a_copy_of_its_model(folder):
    assert find_model(folder.path, folder.manifest.model) == Threshold().file


def test_an_image_that_breaks_the_model_does_not_end_the_run(run, images):
    class Brittle(Threshold):
        def predict(self, field, worm_width=None):
            maps = super().predict(field)
            return maps if len(self.seen) > 1 else 1 / 0

    broken = run(model=Brittle(), workers=1)
    assert broken.segmented == 2 and "A01.tif: could not be segmented" in broken.problems[0]
    assert run().segmented == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_work_or_are_named(run, images, out):
    odd = ['a\nb,"c".tif', "x" * 250 + ".tif", "q?:/-1.TIF"]
    for seed, name in enumerate([*odd, os.fsdecode(b"caf\xe9.tif")], start=3):
        write_image(images / name, seed)
    done = run()
    assert "rename it" in done.problems[0] and {row["image"] for row in rows(out / "worms.csv")} > set(odd)
    assert all(done.folder.overlay_path(name).is_file() for name in odd)


def test_segmenting_another_channel_counts_no_field_twice(run, images, out):
    for path in list(images.iterdir()):
        tifffile.imwrite(path.with_name(f"{path.stem}_w1.tif"), tifffile.imread(path) + 1)
        path.rename(path.with_name(f"{path.stem}_w2.tif"))
    run(options=ReadOptions("bright=w2,stain=w1"))
    first = rows(out / "images.csv")[0]
    assert (first["image"], first["stain_file"], first["complete"]) == ("A01_w2.tif", "A01_w1.tif", "true")
    assert run(options=ReadOptions("stain=w1")).folder.names() == [f"A0{n}_w1.tif" for n in (1, 2, 3)]


def test_a_late_head_marker_decides_the_heads_that_nobody_set(run, images):
    for path in list(images.iterdir()):
        glow = np.zeros_like(tifffile.imread(path))
        glow[:, :50] = 200
        tifffile.imwrite(path, np.stack([tifffile.imread(path), glow]), imagej=True, metadata={"axes": "CYX"})
    options = ReadOptions("bright=1,pharynx=2")
    folder = run(options=options).folder
    record = folder.read("A01.tif")
    backwards = [
        worm.with_head_near((220, 75), 1, by)
        for worm, by in zip(record.worms, ("person", "model", "model"), strict=True)
    ]
    folder.save(replace(record, worms=tuple(backwards), reviewed=True))
    run(options=options, settings=SegmentSettings(head_marker="pharynx"))
    worms = folder.read("A01.tif").worms
    assert [worm.midline[0, 0] < 50 for worm in worms] == [False, True, True]
    assert all(worm.head_is_sure and "unsure_head" not in worm.flags for worm in worms)
