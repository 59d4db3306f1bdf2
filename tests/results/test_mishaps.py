"""What people and other programs do to a results folder between runs."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from results.plates import Threshold, rows, tables, write_image
from typer.testing import CliRunner

from wormsight.cli import build_cli
from wormsight.cli.run_summary import summary_of
from wormsight.editing import verdicts
from wormsight.editing.records import put
from wormsight.errors import WormsightError
from wormsight.exchange.exporting import export_labels
from wormsight.experiment.analysis import analyze
from wormsight.experiment.typed_verdicts import import_verdicts
from wormsight.images.options import ReadOptions
from wormsight.results import batch, workers
from wormsight.results.folder import ResultsFolder
from wormsight.results.hand_edits import hand_edit_notes
from wormsight.worm import Flag, Worm

KEPT = "worms (changed by hand).csv"


@pytest.fixture
def command(monkeypatch):
    monkeypatch.setattr(workers, "model_of", lambda file, _: Threshold(file.settings.get("level", 120)))

    def invoke(*arguments):
        result = CliRunner().invoke(build_cli(), list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return invoke


def test_the_folder_remembers_its_options_until_they_are_replaced(command, images, out, tmp_path):
    Threshold(130).file.write(model := tmp_path / "mine.model")
    segment = "segment", images, "--out", out
    command(
        *segment,
        "--pixel-size",
        7,
        "--min-length",
        160,
        "--keep-edge",
        "--model",
        model,
        "--region",
        "a=0-50",
    )
    first = tables(out)
    said = command(*segment).splitlines()[0]
    assert tables(out) == first and batch.segment(images, out).kept == 3 and tables(out) == first
    for option in ("--pixel-size 7", "--min-length 160", "--keep-edge", "--model", "--region a=0-50"):
        assert option in said
    assert "--min-length" not in command(*segment, "--min-length", "10um", "--border", 0)
    worms = pd.read_csv(out / "worms.csv")
    assert worms["included"].all() and worms["length_um"][0] == pytest.approx(7 * worms["length_px"][0])
    assert ResultsFolder.open(out).manifest.settings.limits.border == 0
    assert "Remembered" not in command(*segment, "--reset-options") + command(*segment)
    assert "length_um" not in rows(out / "worms.csv")[0]
    assert ResultsFolder.open(out).manifest.model != Threshold(130).file.digest


@pytest.mark.parametrize("saved_as", [{}, {"sep": ";", "decimal": ",", "encoding": "cp1252"}])
def test_typing_in_a_table_is_kept_and_can_be_brought_in(saved_as, command, folder, out):
    table = pd.read_csv(out / "worms.csv").assign(strain="N2", note="")
    table.loc[1, ["included", "note"]] = False, "gepläzt"
    table.to_csv(out / "worms.csv", index=False, **saved_as)
    typed = (out / "worms.csv").read_bytes()
    assert KEPT in " ".join(map(str, analyze(out).warnings))
    assert (out / KEPT).read_bytes() == typed and pd.read_csv(out / "worms.csv")["included"].all()
    assert "1 worm of 1 image" in command("import", out / KEPT, "--out", out)
    worms = pd.read_csv(out / "worms.csv")
    assert worms.index[~worms["included"]].tolist() == [1] and worms["note"][1] == "gepläzt"
    assert not hand_edit_notes(out) and (out / "worms (imported).csv").read_bytes() == typed


def test_an_old_table_changes_no_other_worm_and_undoes_nothing(run, folder, images, out, tmp_path):
    table = pd.read_csv(out / "worms.csv")
    table.loc[0, "included"] = False
    table.to_csv(tmp_path / "old.csv", index=False)
    folder.save(verdicts.exclude(folder.read("A02.tif"), 1, "dead"))
    write_image(images / "A01.tif", 9)
    assert not run().notes
    assert "outline has changed" in import_verdicts(tmp_path / "old.csv", out).problems[0]
    assert [row["exclusion"] for row in rows(out / "worms.csv") if row["exclusion"]] == ["dead"]


@pytest.mark.parametrize("share_left", [0, 0.5])
def test_a_damaged_record_is_named_and_redone_unless_it_was_edited(share_left, run, folder, out, tmp_path):
    with folder.writing():
        folder.save(verdicts.exclude(folder.read("A02.tif"), 1, "dead"))
        folder.write_tables()
    whole, before = folder.record_path("A02.tif").read_bytes(), tables(out)
    for path in map(folder.record_path, ("A01.tif", "A02.tif")):
        path.write_bytes(path.read_bytes()[: int(share_left * path.stat().st_size)])
    exported = export_labels(out, "coco", tmp_path / "labels.json")
    assert exported.images == 1 and len(exported.problems) == 2
    again = run()
    assert again.segmented == 1 and "A01.tif" in again.notes[0] and "person's work" in again.problems[0]
    assert [row["status"] for row in rows(out / "images.csv")] == ["", "record damaged", ""]
    folder.record_path("A02.tif").write_bytes(whole)
    assert not run().problems and tables(out) == before


def held_open(monkeypatch, name, tries=1000):
    """As Windows has it."""
    replace_file, refusals = Path.replace, iter([True] * tries)

    def refuse(path, target):
        if name in (path.name, Path(target).name) and next(refusals, False):
            raise PermissionError(13, "Access is denied", str(path))
        return replace_file(path, target)

    monkeypatch.setattr(Path, "replace", refuse)


def test_an_open_table_leaves_all_tables_as_they_were_and_loses_no_typing(run, folder, out, monkeypatch):
    before = tables(out)
    with (
        monkeypatch.context() as patch,
        pytest.raises(WormsightError, match=r"images\.csv cannot be replaced"),
    ):
        held_open(patch, "images.csv")
        run(model=Threshold(66))
    assert tables(out) == before
    (out / "images.csv").write_text("typed, and saved on closing")
    again = run(model=Threshold(66))
    assert again.kept == 3 and "images (changed by hand).csv" in again.notes[0] and tables(out) != before


def test_a_table_that_a_scanner_holds_for_a_moment_is_written(run, folder, out, monkeypatch):
    before = tables(out)
    held_open(monkeypatch, "worms.csv", tries=2)
    assert run(model=Threshold(66)).folder.tables_are_current() and tables(out) != before


def test_an_open_overlay_ends_no_run_and_is_redrawn_later(run, folder, out, monkeypatch):
    old = folder.overlay_path("A01.tif").read_bytes()
    with monkeypatch.context() as patch:
        held_open(patch, "A01.tif.jpg")
        held = run(model=Threshold(66))
    assert held.segmented == 3 and "A01.tif.jpg cannot be replaced" in held.problems[0]
    assert [row["status"] for row in rows(out / "images.csv")] == [""] * 3
    assert not run(model=Threshold(66)).problems and folder.overlay_path("A01.tif").read_bytes() != old


def test_only_a_table_with_more_than_ascii_has_a_byte_order_mark(run, folder, images, out):
    assert all(table.startswith(b"image,") for table in tables(out))
    write_image(images / "10 µM.tif", 5)
    run()
    assert all(table.startswith(b"\xef\xbb\xbfimage,") for table in tables(out))


def test_unexplained_matter_gives_no_count_until_a_person_has_dealt_with_it(run, out):
    class Heaps(Threshold):
        def decode(self, *arguments):
            *worms, last = super().decode(*arguments)
            return [*worms, Worm(last.mask, flags=frozenset({Flag.TANGLE}))]

    done = run(model=Heaps())
    assert (
        not done.problems
        and "No count for 3 images" in summary_of(done, out)
        and "Teach" in summary_of(done, out)
    )
    record = done.folder.read("A02.tif")
    heap = next(worm for worm in record.worms if worm.is_unexplained)
    done.folder.save(verdicts.delete(record, heap.number))
    done.folder.write_tables()
    columns = "worms", "included", "unexplained", "complete", "status"
    assert [tuple(map(row.get, columns)) for row in rows(out / "images.csv")][:2] == [
        ("", "2", "1", "false", "unexplained matter"), ("2", "2", "0", "true", ""),
    ]  # fmt: skip
    assert replace(record, reviewed=True).unexplained == 0
    outlined = put(record, Worm.from_mask(heap.mask, "drawn"))
    assert outlined.countable and len(outlined.real_worms) == 3


@pytest.mark.parametrize("edited", [[], ["A01 (1).tif"], ["A01 (1).tif", "A01.tif"]])
def test_a_copy_that_an_earlier_run_took_for_an_image_counts_once(edited, run, images, out):
    shutil.copy(images / "A01.tif", images / "A01 (1).tif")
    first = run(options=ReadOptions(pattern="{name}"))
    assert "very same picture" in summary_of(first, out)
    for name in edited:
        first.folder.save(verdicts.accept(first.folder.read(name)))
    places = run(options=ReadOptions()).folder.places()
    assert list(places) == [*(edited or ["A01.tif"]), "A02.tif", "A03.tif"]
    assert len({place.field for place in places.values()}) == 3


def test_plates_that_were_segmented_one_by_one_stay_apart(run, tmp_path, out):
    for seed, plate in enumerate("xy"):
        write_image(tmp_path / plate / f"{plate}_B02.tif", seed)
        run(inputs=tmp_path / plate)
    assert [(row["plate"], row["well"]) for row in rows(out / "images.csv")] == [("x", "B02"), ("y", "B02")]
