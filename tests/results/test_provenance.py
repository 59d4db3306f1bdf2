"""A derived file is current if, and only if, it was made from the present inputs."""

import shutil

import pytest

from wormsight.measure.assays import Assays, Region
from wormsight.results import provenance
from wormsight.results.folder import ResultsFolder
from wormsight.results.provenance import Provenance


def test_a_write_that_fails_leaves_the_file_current_for_no_inputs(tmp_path, monkeypatch):
    notes, path = Provenance(tmp_path), tmp_path / "overlays" / "a.jpg"
    notes.write(path, b"old", "first")
    assert notes.is_current(path, "first") and not notes.is_current(path, "second")
    monkeypatch.setattr(provenance, "write_atomically", lambda path, content: path.write_bytes(content) / 0)
    with pytest.raises(ZeroDivisionError):
        notes.write(path, b"new", "second")
    assert not notes.is_current(path, "first") and not notes.is_current(path, "second")


def test_another_process_and_a_copy_find_all_current(run, out, tmp_path):
    run(assays=Assays(regions=(Region("head", 0, 15),)))  # stored as 0.0 and 15.0
    for folder in map(ResultsFolder.open, (out, shutil.copytree(out, tmp_path / "copy"))):
        assert folder.tables_are_current() and all(map(folder.is_derived, folder.index().values()))


def test_a_report_of_the_first_release_is_moved_aside_but_no_file_of_the_users(folder, out):
    for name in ("report.html", ".analyze-basis", "lipids.csv"):
        (out / name).write_text("20 digest digest")
    folder.write_tables()
    assert [path.name for path in (out / "outdated").iterdir()] == ["report.html"]
    assert (out / "lipids.csv").exists()


def test_stored_rows_that_were_cut_short_are_measured_again(folder, out):
    before, path = (out / "worms.csv").read_bytes(), next(out.glob("measurements/*.json"))
    path.write_bytes(path.read_bytes()[:100])
    assert folder.write_tables() == [] and (out / "worms.csv").read_bytes() == before
