"""The manual's commands and examples run, its options exist, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from typer.main import get_command
from typer.testing import CliRunner

import wormsight
from wormsight.cli import build_cli
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.geometry.mask import coverage
from wormsight.simulate.field import simulate_field

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CALIBRATED = {"resolution": (2000, 2000), "resolutionunit": "centimeter"}
LAYOUT = Layout((Entry("N2", well="B02"), Entry("DMSO", well="B03")))


def text_of(page):
    return page.read_text(encoding="utf-8")


def commands_in(text):
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    return [shlex.split(line, comments=True)[1:] for line in re.findall("^wormsight .*", script, re.M)]


def all_commands():
    commands = dict(get_command(build_cli()).commands)
    pixels = commands.pop("pixels").commands
    return commands | {f"pixels {name}": command for name, command in pixels.items()}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """What the pages take the reader to have."""
    path = tmp_path_factory.mktemp("desk")
    for folder in ("images", "scribbles"):
        (path / folder).mkdir()
    for seed, entry in enumerate(LAYOUT.entries):
        field, worms = simulate_field(seed)
        for channel, suffix in (("bright", "d4"), ("gfp", "d1")):
            tifffile.imwrite(
                path / "images" / f"{entry.well}_{suffix}.tif", field.channels[channel], **CALIBRATED
            )
        marks = np.where(coverage((worm.mask for worm in worms), field.shape), 1, 2).astype(np.uint8)
        marks[np.arange(len(marks)) % 20 > 0] = 0
        tifffile.imwrite(path / "scribbles" / f"{entry.well}_d4.tif", marks)
    LAYOUT.save(path / "layout.csv")
    found = wormsight.segment_images(path / "images", path / "found").folder
    found.save(replace(found.read("B02_d4.tif"), reviewed=True))
    for name in ("labels.json", "truth.json"):
        wormsight.export_labels(path / "found", "coco", path / name)
    wormsight.import_labels(path / "labels.json", path / "images", path / "reviewed")
    return path


@pytest.mark.parametrize(
    "names",
    [
        "README api",
        "analysis",
        "lipids",
        "results images",
        "measurements",
        "exchange",
        "evaluation",
        "pixels",
    ],
)
def test_commands_and_examples_run(names, desk, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    if names == "evaluation":
        Path("found").rename("results")
    text = "".join(text_of(page) for page in PAGES if page.stem in names.split())
    assert commands_in(text)
    for arguments in commands_in(text):
        fewer_rows = ["--rows", "1000"] if arguments[0] == "pixels" else []
        result = CliRunner().invoke(build_cli(), arguments + fewer_rows, catch_exceptions=False)
        assert result.exit_code == 0, f"{arguments}\n{result.output}"
        if "--template" in arguments:
            LAYOUT.save(Path(arguments[-1]))
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})


@pytest.mark.parametrize(("name", "results"), [("app", "found"), ("training", "reviewed")])
def test_the_examples_of_editing_and_training_run(name, results, desk, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    Path(results).rename("results")
    (example,) = re.findall(r"```python\n(.*?)```", text_of(ROOT / "docs" / f"{name}.md"), re.DOTALL)
    names = {}
    briefly = "steps=1, workers=0, tracing={'learner': 'outliner'}"
    exec(re.sub(r"minutes=\d+", briefly, example), names)
    assert names["editor"].summary.edited if name == "app" else Path("lab.model").is_file()


def test_every_command_is_well_formed_even_if_it_trains_or_needs_a_cluster():
    commands = all_commands()
    for arguments in commands_in("".join(map(text_of, PAGES))):
        words = 2 if arguments[0] == "pixels" else 1
        assert commands[" ".join(arguments[:words])].make_context("wormsight", arguments[words:]).params


def test_the_table_lists_every_command():
    listed = re.findall(r"^\| `([a-z]+(?: [a-z]+)?)", text_of(ROOT / "docs" / "commands.md"), re.M)
    assert sorted(listed) == sorted(all_commands())


def test_every_option_is_in_the_manual():
    named = set(re.findall(r"--[a-z-]+", "".join(map(text_of, PAGES))))
    options = [p.opts + p.secondary_opts for command in all_commands().values() for p in command.params]
    assert [names for names in options if names[0].startswith("--") and named.isdisjoint(names)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", text_of(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_help_loads_nothing_heavy_and_segmenting_needs_no_torch(tmp_path):
    script = """
import sys
from wormsight.cli import build_cli
build_cli()
assert "numpy" not in sys.modules
sys.modules["torch"] = None
import wormsight
from wormsight.simulate.field import simulate_field
assert wormsight.find_worms(simulate_field(0)[0], wormsight.load_model())
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path)
