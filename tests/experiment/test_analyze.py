import csv
import html
import re
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure
from typer.testing import CliRunner

from wormsight.cli import build_cli
from wormsight.errors import WormsightError
from wormsight.experiment.analysis import analyze, write_template
from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.figures.dots import draw_dots
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.profiles import mean_profiles
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables, worm_table
from wormsight.geometry.mask import Mask
from wormsight.results.cells import cell_text
from wormsight.worm import Worm

LEVELS = {"NA": 1, "<b>": 0.5, "=1+1": 1, "0.10": 2, "$x_$": 1}
DAYS = {"A": 100, "B": 170, "C": 60}
MEASURE = "gfp_mean_corrected"


@pytest.fixture(scope="module")
def analysed(make_folder):
    wells = {f"{day}0{n}": (day, name) for day in DAYS for n, name in enumerate(LEVELS, start=1)}
    signals = {f"x_{well}_s1.tif": DAYS[day] * LEVELS[name] for well, (day, name) in wells.items()}
    folder = make_folder(signals | {"x_H12_s2.tif": 10}, pixel_size=2.0)
    lines = ["well;condition;replicate", *(f"{well};{name};{day}" for well, (day, name) in wells.items())]
    (folder.path / "layout.csv").write_text("\n".join([*lines, "G01;forgotten;A"]))
    arguments = ["analyze", folder.path, "--layout", folder.path / "layout.csv", "--control", "NA"]
    result = CliRunner().invoke(build_cli(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return folder


def test_a_halved_signal_reads_half(analysed):
    with (analysed.path / "comparisons.csv").open(encoding="utf-8") as file:
        rows = {cell_text(row["condition"]): row for row in csv.DictReader(file) if row["measure"] == MEASURE}
    assert list(rows) == list(LEVELS)
    for name, row in rows.items():
        assert (row["unit"], row["n"]) == ("replicate", "3")
        assert float(row["percent_of_control"]) == pytest.approx(100 * LEVELS[name], abs=1)
    assert float(rows["<b>"]["p_adjusted"]) < 0.001


def test_the_report_is_whole_and_keeps_text_as_text(analysed):
    page = (analysed.path / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert all(f"<td>{html.escape(name)}</td>" in page for name in LEVELS)
    assert page.index("x_H12_s2.tif") < page.index("forgotten") < page.index("<h2>")
    titles = [
        "Overview",
        "Measures",
        "Profiles",
        "Gallery",
        "Plate heat map",
        "Exclusions",
        "Overlays",
        "Methods",
    ]
    assert re.findall("<h2>(.*)</h2>", page) == [*titles, "Files"]
    assert set(re.findall('src="(.{5})', page)) == {"data:"}
    assert all((analysed.path / link).is_file() for link in re.findall('href="([^#].*?)"', page))


def test_figures_have_editable_text(analysed):
    drawing = ElementTree.parse(analysed.path / "figures" / "length_um.svg")
    assert {*LEVELS, "Length (µm)"} <= {text.text for text in drawing.iterfind(".//{*}text")}
    assert b"/FontFile2" in (analysed.path / "figures" / "length_um.pdf").read_bytes()


def test_the_prism_sheet_has_a_row_for_each_replicate(analysed):
    _, header, *rows = list(
        openpyxl.load_workbook(analysed.path / "tables.xlsx")["Prism"].iter_rows(max_row=5)
    )
    assert [(cell.value, cell.data_type) for cell in header[1:]] == [(name, "s") for name in LEVELS]
    assert {row[0].value: row[1].value for row in rows} == pytest.approx(DAYS, abs=1)


def test_the_worm_table_has_every_worm(analysed):
    table = worm_table(str(analysed.path))
    assert (len(table), table["included"].all(), table["image"][0]) == (48, True, "x_A01_s1.tif")


def test_each_dot_names_its_worm(analysed):
    study = Study.of(Tables.of(analysed), analysed.path / "layout.csv", "NA")
    points = draw_dots(Figure().subplots(), study, MEASURE, compare_groups(study, [MEASURE]))
    brightest = points.loc[points["y"].idxmax()]
    assert (brightest["image"], study.groups[round(brightest["x"])].label) == ("x_B04_s1.tif", "0.10")
    assert len(points.drop_duplicates(["image", "worm"])) == 45


def test_subfolders_edits_and_reruns(make_folder):
    folder = make_folder({"ctl/a.tif": 100, "ctl/b.tif": 300, "rnai/a.tif": 50, "rnai/none.tif": None})
    analyze(folder, None, "ctl", measures=["area_px"])
    (folder.path / "figures" / "mine.svg").write_text("edited by hand")
    for name, change in {"ctl/b.tif": {"excluded": "burst"}, "rnai/a.tif": {"head_confidence": 0.5}}.items():
        record = folder.read(name)
        folder.save(replace(record, worms=tuple(replace(worm, **change) for worm in record.worms)))
    (folder.path.parent / "images" / "ctl" / "a.tif").unlink()

    done = analyze(folder, None, "ctl", measures=[MEASURE])
    row, page = done.comparisons.loc[1], done.report.read_text(encoding="utf-8")
    assert (row.percent_of_control, row.unit) == (pytest.approx(50, abs=1), "image")
    assert np.isnan(row.p_adjusted)
    for sentence in ("too few images", "burst (3)", "3 of 6 included worms have an unsure head", "Not shown"):
        assert sentence in page
    assert set(mean_profiles(done.study).table["group"]) == {0}
    assert [(folder.path / "figures" / name).exists() for name in ("area_px.svg", "mine.svg")] == [
        False,
        True,
    ]


def test_subfolders_taken_as_replicates_are_named(make_folder):
    folder = make_folder(
        {f"{strain}/{heat}/a.tif": 100 for strain in ("N2", "daf") for heat in ("20C", "35C")}
    )
    (guess,) = Study.of(Tables.of(folder), None, "N2").checks
    assert "\u201c20C\u201d and \u201c35C\u201d were taken as replicates" in guess.what


def test_round_objects(make_folder):
    discs = tuple(Worm(Mask.of(np.ones((9, 9)), 30, 30 * n), number=n) for n in (1, 2, 3))
    folder = make_folder({"a.tif": 100, "b.tif": 50}, discs)
    done = analyze(folder, Layout((Entry("a", "a"), Entry("b", "b"))), "a", unit="worm")
    assert set(done.comparisons["measure"]) >= {"area_px", MEASURE}
    assert "length_px" not in set(done.comparisons["measure"])
    assert "Welch" in done.report.read_text(encoding="utf-8")


def test_images_without_conditions_are_described(make_folder):
    done = analyze(make_folder({"a.tif": 100, "b.tif": 50}), measures=["GFP, length"])
    assert done.comparisons["measure"].tolist() == [MEASURE, "length_px"]
    assert done.comparisons["mean"].iloc[0] == pytest.approx(75, abs=1)


def test_counts_are_means_over_the_whole_images_empty_ones_too(make_folder):
    folder = make_folder({"a/1.tif": 100, "a/2.tif": None, "a/3.tif": 100, "b/1.tif": 100})
    record = folder.read("a/3.tif")
    folder.save(replace(record, worms=record.worms[:1], complete=False))
    done = analyze(folder, None, "a", measures=["worms_in_image"])
    assert done.comparisons[["n", "mean"]].to_numpy().tolist() == [[2, 1.5], [1, 3]]
    assert any("no outline (1): \u201ca/3.tif" in warning for warning in done.warnings)


def test_a_template_is_never_written_over_a_layout(analysed, tmp_path):
    write_template(analysed, tmp_path / "layout.csv")
    assert (tmp_path / "layout.csv").read_text().splitlines()[:2] == [
        "image,well,condition,dose,replicate",
        "x_A01_s1.tif,A01,,,",
    ]
    with pytest.raises(WormsightError, match="exists already"):
        write_template(analysed, tmp_path / "layout.csv")


@pytest.mark.parametrize(
    ("layout", "control", "cause"),
    [
        (Layout((Entry("a", well="A01"),)), "b", "no condition 'b'"),
        (Layout((Entry("a", "other.tif"),)), "a", "No measured image is in the layout"),
        (Layout((Entry("a", well="A01"), Entry("b", well="G05"))), "b", "none of its images"),
        (Layout((Entry("a", well="A01"), Entry("b", well="A02"))), None, "--control.*a.* and .b"),
        (None, "a", "not in subfolders"),
    ],
)
def test_bad_requests_leave_the_last_report(analysed, layout, control, cause):
    before = (analysed.path / "report.html").read_bytes()
    with pytest.raises(WormsightError, match=cause):
        analyze(analysed, layout, control)
    assert (analysed.path / "report.html").read_bytes() == before


def run(*arguments):
    result = CliRunner().invoke(build_cli(), ["analyze", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


def test_several_folders_are_one_experiment_in_the_figure_that_was_asked_for(make_folder, tmp_path):
    levels = {"N2": 1, "mut": 0.5, "rescue": 0.9}
    days = [
        make_folder({f"{name}.tif": gain * level for name, level in levels.items()}) for gain in DAYS.values()
    ]
    rows = [f"{name}.tif,{name},{day.path.parent.name}" for day in days for name in levels]
    (tmp_path / "layout.csv").write_text("\n".join(["image,condition,replicate", *rows]))
    folders = [day.path for day in days]
    run(
        *folders, "--out", tmp_path, "--layout", tmp_path / "layout.csv", "--pairs", "rescue vs mut",
        "--measure", "gfp", "--define", "bright=gfp>70", "--order", "rescue,mut,N2",
        "--label", "N2=Wild type", "--colour", "mut=#123456",
    )  # fmt: skip
    signal, share = pd.read_csv(tmp_path / "comparisons.csv").itertuples()
    assert (signal.versus, signal.n, signal.percent_of_control) == ("mut", 3, pytest.approx(180, abs=2))
    assert (share.measure, share.mean) == ("bright", pytest.approx(200 / 3))
    for name in (MEASURE, "montage-gfp"):
        texts = [
            text.text for text in ElementTree.parse(tmp_path / f"figures/{name}.svg").iterfind(".//{*}text")
        ]
        assert texts[:3] == ["rescue", "mut", "Wild type"]
    assert texts[3] == "10 px" and "#123456" in (tmp_path / f"figures/{MEASURE}.svg").read_text(
        encoding="utf-8"
    )
    assert "is the percentage of worms with gfp&gt;70" in (tmp_path / "report.html").read_text(
        encoding="utf-8"
    )
    for bad, out, cause in (
        (folders, None, "--out"),
        (folders[:1] * 2, tmp_path, "twice"),
        (folders, folders[0], "own report"),
    ):
        with pytest.raises(WormsightError, match=cause):
            analyze(bad, tmp_path / "layout.csv", "N2", out=out)


def test_a_screen_leads_its_report_and_its_tables_go_with_it(make_folder):
    levels = {"A": ("neg", 100), "B": ("pos", 200)}
    wells = {f"{row}0{n}": (name, level + 3 * n) for row, (name, level) in levels.items() for n in (1, 2, 3)}
    wells |= {"C01": ("idle", 105), "C02": ("hit", 170)}
    folder = make_folder({f"x_{well}.tif": level for well, (_, level) in wells.items()})
    Layout(tuple(Entry(name, well=well) for well, (name, _) in wells.items())).save(
        layout := folder.path / "l.csv"
    )
    printed = run(
        folder.path, "--layout", layout, "--control", "neg", "--measure", "gfp", "--positive-control", "pos"
    )
    z_prime = pd.read_csv(folder.path / "screen-plates.csv")["z_prime"].item()
    assert (
        z_prime == pytest.approx(1 - 3 * 6 / 100, abs=0.02)
        and f"{z_prime:.2f}" in printed
        and "1. hit" in printed
    )
    assert pd.read_csv(folder.path / "screen-hits.csv")["condition"].tolist() == ["hit"]
    assert "1. hit" in (folder.path / f"figures/{MEASURE}-hits-gfp.svg").read_text(encoding="utf-8")

    def contents():
        files = filter(Path.is_file, folder.path.rglob("[!.]*"))
        return {path: path.read_bytes() for path in files if not path.parent.name.startswith(".")}

    before, replace_file = contents(), Path.replace

    def locked(path, target):
        if target.name == "report.html":
            raise PermissionError(13, "Access is denied")
        return replace_file(path, target)

    with (
        patch.object(Path, "replace", locked),
        pytest.raises(WormsightError, match=r"report\.html.*close it"),
    ):
        analyze(folder, layout, "pos", measures=["area"])
    assert contents() == before
    (folder.path / "comparisons.csv").write_text("my own notes")
    (note, *_) = analyze(folder, layout, "pos", measures=["area"]).warnings
    assert not list(folder.path.glob("screen-*")) and note.startswith("comparisons.csv was changed by hand")
    assert [path.read_text() for path in folder.path.glob("comparisons (*")] == ["my own notes"]
