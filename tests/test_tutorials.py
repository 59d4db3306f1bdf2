"""The tutorials' commands run as they stand and give what the text says."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from wormsight.cli import build_cli

DOCS = Path(__file__).parents[1] / "docs"
TUTORIALS = [(DOCS / f"tutorial-{name}.md").read_text(encoding="utf-8") for name in ("reporter", "lipids")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where both were followed. The command that they share runs once."""
    blocks = re.findall(r"```sh\n(.*?)```", "".join(TUTORIALS), re.DOTALL)
    path = tmp_path_factory.mktemp("tutorials")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path)
        for line in dict.fromkeys("".join(blocks).replace("\\\n", "").splitlines()):
            program, *arguments = shlex.split(line)
            result = CliRunner().invoke(build_cli(), arguments, catch_exceptions=False)
            assert (program, result.exit_code) == ("wormsight", 0), f"{line}\n{result.output}"
    return path


def test_the_reporter_and_the_lengths_read_as_the_text_says(folder):
    percents = pd.read_csv(folder / "reporter" / "comparisons.csv").groupby("measure")["percent_of_control"]
    assert list(percents.get_group("gfp_mean_corrected")) == pytest.approx([100, 110, 160, 250], rel=0.1)
    assert list(percents.get_group("length_um")) == pytest.approx([100, 100, 95, 85], abs=3)


def test_the_lipid_counts_rise_with_the_dose_and_the_tree_finds_the_worms(folder):
    percents = pd.read_csv(folder / "fat" / "lipids.csv")["percent_of_control"]
    assert percents.is_monotonic_increasing and percents.iloc[0] == 100 and percents.iloc[-1] > 1000
    assert pd.read_csv(folder / "fat-tree" / "evaluation" / "scores.csv")["pixel_f1"].mean() > 0.9
    assert "Panoptic quality" in (folder / "fat-tree/evaluation/scores.svg").read_text(encoding="utf-8")


def test_the_files_that_they_name_exist(folder):
    text = "".join(TUTORIALS)
    paths = re.findall(r"`((?:demo|reporter|fat|fat-tree)/[^`]+)`", text)
    paths += [f"reporter/figures/{name}" for name in re.findall(r"`([^`/]+\.svg)`", text)]
    assert len(paths) > 10
    assert [path for path in paths if not (folder / path).exists()] == []
