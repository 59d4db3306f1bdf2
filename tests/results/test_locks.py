"""Drives that cannot lock a file, and Windows, which locks every open one."""

import errno
import os
import sys
import threading

import pytest
from results.plates import Threshold, tables

from wormsight import analyze
from wormsight.atomic import write_atomically
from wormsight.errors import WormsightError
from wormsight.results.folder import ResultsFolder

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks an open file")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOTSUP, errno.ENOSYS, errno.EINVAL])
def test_a_drive_without_locks_is_named_as_the_cause(code, tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    folder = ResultsFolder.create(tmp_path / "results")
    with monkeypatch.context() as patched:
        patched.setattr("fcntl.flock", flock)
        with pytest.raises(WormsightError, match="results is on a drive that cannot lock"), folder.writing():
            pass
        assert folder.names() == []
    with folder.writing():
        pass


@on_windows
@pytest.mark.parametrize("name", ["worms.csv", "images.csv", "profiles.csv"])
def test_an_open_table_keeps_all_tables_as_they_were(name, run, folder, out):
    before = tables(out)
    with (out / name).open("rb"), pytest.raises(WormsightError, match=f"{name} cannot be replaced"):
        run(model=Threshold(66))
    assert tables(out) == before
    assert run(model=Threshold(66)).kept == 3 and tables(out) != before


@on_windows
def test_an_open_overlay_ends_no_run(run, folder):
    with folder.overlay_path("A01.tif").open("rb"):
        held = run(model=Threshold(66))
    assert held.segmented == 3 and "A01.tif.jpg cannot be replaced" in held.problems[0]
    assert not run(model=Threshold(66)).problems


@on_windows
def test_an_open_comparison_keeps_the_whole_report_as_it_was(folder, out, tmp_path):
    def files():
        return {path: path.read_bytes() for path in out.rglob("[!.]*") if path.is_file()}

    (layout := tmp_path / "layout.csv").write_text("well,condition\nA01,N2\nA02,N2\nA03,daf-2\n")
    analyze(folder, layout, "N2", measures=["area"])
    before = files()
    with (
        (out / "comparisons.csv").open("rb"),
        pytest.raises(WormsightError, match=r"comparisons\.csv.*close it"),
    ):
        analyze(folder, layout, "daf-2", measures=["length"])
    assert files() == before


@on_windows
def test_a_reader_that_soon_lets_go_is_waited_for(tmp_path):
    (path := tmp_path / "record.json").write_bytes(b"old")
    threading.Timer(0.1, path.open("rb").close).start()
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"
