import errno
import itertools
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from results.plates import Threshold, rows, tables, write_images

from wormsight.errors import WormsightError
from wormsight.results.folder import ResultsFolder

RUN = """
import sys
from results.plates import Threshold
from wormsight.results.batch import segment
segment(*sys.argv[1:], model=Threshold(), progress=lambda done, total: print(done, flush=True))
"""


def contents(folder):
    overlays = {path.name: path.read_bytes() for path in (folder / "overlays").iterdir()}
    return tables(folder), overlays


def test_a_run_killed_at_random_moments_ends_like_an_unbroken_one(run, images, out, tmp_path):
    write_images(images, 40)
    chance, counts = random.Random(0), []
    for _ in range(5):
        command = [sys.executable, "-c", RUN, images, out]
        with subprocess.Popen(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE) as process:
            for _ in range(chance.randint(1, 5)):
                process.stdout.readline()
            time.sleep(chance.uniform(0, 0.02))
            process.kill()
        counts.append(len(list(ResultsFolder.open(out).records())))
    assert counts == sorted(counts) and any(0 < count < 40 for count in counts)
    run()
    assert contents(out) == contents(run(out=tmp_path / "unbroken").folder.path)
    assert not list(out.rglob("*.partial"))


def test_a_disk_that_fills_at_any_write_loses_nothing(run, images, out, tmp_path, monkeypatch):
    """The broken run is one with a new model, so that old results could slip through."""
    (images / "A03.tif").unlink()
    expected = contents(run(out=tmp_path / "unbroken").folder.path)
    old = run(out=out.with_name("old"), model=Threshold(66)).folder.path
    for room in itertools.count():
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(old, out)
        writes = itertools.count()

        def fsync(_, room=room, writes=writes):
            if next(writes) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            try:
                run()
                break
            except WormsightError as error:
                assert "disk is full" in str(error)
        assert len(list(ResultsFolder.open(out).records())) == 2
        run()
        assert contents(out) == expected
    assert room > 8


def test_ctrl_c_leaves_a_table_of_the_finished_images(run, out, tmp_path):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(progress=interrupt)
    assert sorted(row["status"] for row in rows(out / "images.csv")) == ["", "not segmented", "not segmented"]
    assert len(rows(out / "worms.csv")) == 3
    assert run().segmented == 2
    assert contents(out) == contents(run(out=tmp_path / "unbroken").folder.path)
