import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import tifffile
from results.plates import rows, tables

from wormsight.errors import WormsightError
from wormsight.results.batch import segment
from wormsight.results.folder import ResultsFolder
from wormsight.segment.settings import Limits, SegmentSettings

SEGMENT = [sys.executable, "-m", "wormsight", "segment"]


def test_bad_files_are_named_and_the_others_finished(simulated, out):
    whole = (simulated / "0.tif").read_bytes()
    bad = {"empty.tif": b"", "cut.tif": whole[: len(whole) // 2], "text.png": b"no image"}
    for name, content in {**bad, "._0.tif": b"litter"}.items():
        (simulated / name).write_bytes(content)
    tifffile.imwrite(
        simulated / "=[red] \N{GREEK SMALL LETTER MU}.tif", tifffile.imread(simulated / "0.tif")[::-1]
    )
    tifffile.imwrite(simulated / "blank.tif", np.zeros((200, 200), np.uint8))
    ended = subprocess.run(
        [*SEGMENT, simulated, "missing.tif", "--out", out, "--min-length", "5000"],
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 1 and "Traceback" not in ended.stderr and "._0" not in ended.stderr
    assert all(name in ended.stderr for name in [*bad, "missing.tif"])
    worms = rows(out / "worms.csv")
    assert f"{len(worms)} worms in 10 images" in ended.stdout and len(worms) > 9
    assert all((simulated / row["image"]).exists() and row["image"][0] != "=" for row in worms)
    assert all("outside_limits" in row["flags"] and row["included"] == "false" for row in worms)
    assert len(list((out / "overlays").iterdir())) == 10


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends Ctrl-C to a whole console, not a process")
def test_ctrl_c_ends_quietly_and_a_rerun_with_other_workers_finishes(simulated, out, tmp_path):
    with subprocess.Popen(
        [*SEGMENT, simulated, "--out", out, "--workers", "1"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        while not list(out.glob("records/*.json")) and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    assert process.returncode == 130 and "run this again" in said and "Traceback" not in said
    assert 0 < len(ResultsFolder.open(out).names()) < 8
    segment(simulated, out, workers=3)
    assert tables(out) == tables(segment(simulated, tmp_path / "unbroken").folder.path)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"settings": SegmentSettings(worm_width=float("nan"))}, "--worm-width"),
        ({"settings": SegmentSettings(head_marker="red")}, "none of the channels: intensity"),
        ({"settings": SegmentSettings(limits=Limits(min_width=9, max_width=5))}, "no worm could pass"),
        ({"settings": SegmentSettings(limits=Limits(border=-1))}, "--border"),
        ({"profile_bins": 1}, "--profile-bins"),
        ({"workers": 0}, "--workers"),
        ({"model": "absent.model"}, "absent.model"),
        ({"inputs": "absent"}, "no such file"),
    ],
)
def test_a_senseless_request_changes_nothing(run, out, asked, message):
    with pytest.raises(WormsightError, match=message):
        run(**asked)
    assert not out.exists()
