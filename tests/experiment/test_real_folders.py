"""Folders as people name them, from the files to the right value or a question."""

from dataclasses import replace
from functools import cache
from itertools import product

import cv2
import numpy as np
import pandas as pd
import pytest
import tifffile
from experiment.studies import GFP, study_of, tables_of
from scipy import stats

from wormsight.errors import WormsightError
from wormsight.experiment.checks.imaging import taken_alike
from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.interactions import interactions_of
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.layout.reading import read_layout
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables, read_table
from wormsight.experiment.tables_out import as_csv
from wormsight.images.discover import find_fields
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.images.survey.places import places_of
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.simulate.field import simulate_field

BY_WELL = Layout((Entry("control", well="C04"), Entry("drug", well="C05")))


@cache
def true_field(column):
    """The worms of column 5 are shorter."""
    return simulate_field(column, shape=(128, 160), count=3, width=7.0, length=70 if column == 4 else 56)


def picture(kind, column):
    planes = true_field(column)[0].channels
    bright, gfp = (cv2.normalize(p, None, 0, 127, cv2.NORM_MINMAX).astype(np.uint8) for p in planes.values())
    made = {"8-bit": 2 * bright, "merge": np.dstack([bright, bright + gfp, bright])}
    return (planes | made | {"small": cv2.resize(2 * bright, (80, 64), interpolation=cv2.INTER_AREA)})[kind]


@pytest.mark.parametrize(
    "files",
    [
        {"C{n}_E0{other}": "bright"},
        {"E1{other}/C{n}": "bright"},
        {"C0{n}": "bright", "C0{n} (2)": "bright", "C0{n} - Kopie": "bright"},
        {"run_C0{n}": "bright", "run_C0{n}_Thumb": "small"},
        {"C0{n}_c1_ORG": "bright", "C0{n}_c2_ORG": "gfp", "C0{n}_c1+2": "merge", "C0{n}_c1": "8-bit"},
        {"x_R_p00_0_C0{n}f00d4": "bright", "x_D_p00_0_C0{n}f00d4": "8-bit"},
        {"C0{n}_ch00": "bright", "C0{n}_ch01": "gfp", "C0{n}": "merge"},
    ],
)
def test_each_worm_counts_once_and_in_its_own_well(files, tmp_path):
    columns = {}
    for column in (4, 5):
        for name, kind in files.items():
            path = tmp_path / "images" / f"{name.format(n=column, other=9 - column)}.tif"
            path.parent.mkdir(parents=True, exist_ok=True)
            tifffile.imwrite(path, picture(kind, column))
            columns[path] = column
    try:
        sources = find_fields([tmp_path / "images"]).sources
    except WormsightError as question:
        assert len(files) == 1
        readings = (
            find_fields([tmp_path / "images"], ReadOptions(pattern=o.value)) for o in question.options
        )
        sources = next(found.sources for found in readings if found.sources[0].place.well[:1] == "C")
    folder = ResultsFolder.create(tmp_path / "results")
    with folder.writing():
        for source in sources:
            worms = [replace(w, number=n) for n, w in enumerate(true_field(columns[source.path])[1], start=1)]
            folder.save(Record(source, (128, 160), tuple(worms), reviewed=True), read_field(source))
    decoys = Entry("drug", well="E05"), Entry("control", well="E04"), Entry("drug", well="E15")
    study = Study.of(Tables.of(folder), Layout((*BY_WELL.entries, *decoys)), "control")
    table = compare_groups(study, ["length_px"])
    lengths = [[worm.length for worm in true_field(column)[1]] for column in (4, 5)]
    assert table["worms"].tolist() == list(map(len, lengths)) and table["n"].tolist() == [1, 1]
    assert table["mean"].tolist() == pytest.approx(list(map(np.mean, lengths)), rel=0.01)
    assert table["percent_of_control"][1] == pytest.approx(80, abs=4)


def named(name, words):
    """Two wells, each with an image for each word."""
    rows = [
        {"image": name.format(well=well, word=word), "well": well, "plate": word * name.startswith("{word}")}
        for well in ("C04", "C05")
        for word in words.split(",")
    ]
    return tables_of(rows)[0]


@pytest.mark.parametrize("name", ["{word}/{well}.tif", "{word}_{well}.tif", "{well}_{word}.tif"])
@pytest.mark.parametrize(
    "words", ["0h,6h,24h", "day1,day4,day8", "before,after", "N2,daf-2", "WT,KO", "1uM,10uM", "L1,L4"]
)
def test_a_word_that_divides_wells_and_may_be_a_condition_is_a_question(name, words):
    tables = named(name, words)
    with pytest.raises(WormsightError, match="--ignore names"):
        Study.of(tables, BY_WELL, "control")
    assert len(Study.of(tables, BY_WELL, "control", ignore=["names"]).groups) == 2
    if name.startswith("{well}"):
        with pytest.raises(WormsightError, match="--ignore names"):
            Study.of(tables, BY_WELL, "control", ignore=["plate"])
    by_image = Layout(tuple(Entry(image, image) for image in tables.images["image"]))
    assert len(Study.of(tables, by_image, by_image.conditions[0]).groups) == len(tables.images)


@pytest.mark.parametrize("name", ["{word}/{well}.tif", "{well}_{word}.tif"])
@pytest.mark.parametrize(
    "words", ["1,2", "a,b", "PlateA,PlateB", "run1,run2", "2026-03-01,2026-03-08", "monday,tuesday", "s1,s2"]
)
def test_a_word_that_only_counts_is_none(name, words):
    assert len(Study.of(named(name, words), BY_WELL, "control").images) == 4


@pytest.mark.parametrize(
    ("name", "labels", "is_clear"),
    [
        ("{well}_{hours}h.tif", ("2h", "12h"), True),
        ("TimePoint_{n}/{well}.tif", ("1", "2"), True),
        ("TimePoint_{n}/{well}.tif", ("0", "1"), False),
        ("{well}_{hours}h.tif", ("2h", "24h"), False),
    ],
)
def test_a_layout_by_well_and_time_finds_each_times_images(name, labels, is_clear):
    rows, entries = [], []
    for well, condition in (("C04", "control"), ("C05", "drug")):
        for n, (label, hours) in enumerate(zip(labels, (2, 12), strict=True), start=1):
            image = name.format(well=well, n=n, hours=hours)
            rows.append({"image": image, "well": well, "time": str(n) * ("{n}" in name), GFP: 10.0 * hours})
            entries.append(Entry(f"{condition} {label}", well=well, levels=(condition, label)))
    design = tables_of(rows)[0], Layout(tuple(entries), factors=("treatment", "Time")), f"control {labels[0]}"
    if is_clear:
        assert compare_groups(Study.of(*design), [GFP])["mean"].tolist() == [20, 120, 20, 120]
    else:
        with pytest.raises(WormsightError, match="two entries"):
            Study.of(*design)


def test_a_layout_of_one_time_does_not_average_several_in_silence(tmp_path):
    (tmp_path / "layout.csv").write_text("well,condition,Time\nC04,control,2\nC05,drug,2\n")
    rows = [{"image": f"{w}_t{n}.tif", "well": w, "time": n, GFP: 10.0} for w in ("C04", "C05") for n in "12"]
    layout = read_layout(tmp_path / "layout.csv")
    with pytest.raises(WormsightError, match="several time points"):
        Study.of(tables_of(rows)[0], layout, "control")
    assert len(Study.of(tables_of(rows[1::2])[0], layout, "control").images) == 2
    averaged = read_layout(tmp_path / "layout.csv", ignore=["Time"])
    assert len(Study.of(tables_of(rows)[0], averaged, "control").images) == 4


def test_subfolders_of_hours_are_no_replicates():
    rows = [{"image": f"{hours}h/{name}/a.tif"} for hours in (0, 6, 24) for name in ("control", "drug")]
    with pytest.raises(WormsightError, match="times or doses"):
        Study.of(tables_of(rows)[0], None, "control")


def test_a_wide_table_takes_further_columns_without_a_warning(tmp_path, recwarn):
    pd.DataFrame(np.ones((2, 150))).to_csv(tmp_path / "worms.csv")
    assert read_table(tmp_path / "worms.csv").assign(more=1).shape == (2, 152) and not recwarn


@pytest.mark.parametrize("layout", ["movie", "scattered", "in a row"])
def test_frames_with_unknown_names_are_a_question_and_other_worms_are_not(layout):
    rng, rows = np.random.default_rng(0), []
    for condition in ("control", "drug"):
        places = rng.uniform(0, 1000, (5, 2))
        for frame in range(4):
            places = {
                "movie": places + rng.normal(0, 15, (5, 2)),
                "scattered": rng.uniform(0, 1000, (5, 2)),
                "in a row": np.column_stack([np.arange(5) * 30, [500] * 5]) + rng.normal(0, 5, 2),
            }[layout]
            image = {"image": f"{condition}/take_{frame}.tif", "condition": condition, "length_px": 200.0}
            ends = ["head_x_px", "head_y_px", "tail_x_px", "tail_y_px"]
            rows += [image | dict(zip(ends, [*place, *place], strict=True)) for place in places]
    if layout == "movie":
        with pytest.raises(WormsightError, match="frames of a movie"):
            study_of(rows)
    assert study_of(rows, unit="image" if layout == "movie" else None).unit == "image"


@pytest.mark.parametrize("is_movie", [True, False])
def test_worms_that_crawled_far_give_a_movie_away_by_their_sizes(is_movie):
    rng, rows = np.random.default_rng(0), []
    for condition in ("control", "drug"):
        for frame in range(5):
            if not (is_movie and frame):
                traits = rng.normal([200, 50], [15, 8], (8, 2))
            image = {"image": f"{condition}/take_{frame}.tif", "condition": condition}
            rows += [image | {"length_px": x, GFP: y} for x, y in traits * rng.normal(1, 0.015, (8, 2))]
    if is_movie:
        with pytest.raises(WormsightError, match="same sizes") as error:
            study_of(rows)
        assert [option.value for option in error.value.options[:2]] == [
            "take_{time}.tif",
            "take_{name}.tif",
        ]
    else:
        assert study_of(rows).unit == "image"


@pytest.mark.parametrize(
    ("name", "plates", "is_asked"),
    [
        ("{plate}/{well}.tif", ("Schale-1", "Schale-2"), False),
        ("{plate}_{well}.tif", ("BC1007", "BC2417"), False),
        ("{plate}/{well}.tif", ("alpha", "beta"), True),
        ("{well}_{plate}.tif", ("alpha", "beta"), True),
    ],
)
def test_plates_without_a_well_in_common_are_blocks(name, plates, is_asked):
    """One is 1.6 times as bright, and each compound equals its own plate's controls."""
    signals, entries = {}, []
    for plate, row, gain in zip(plates, "BE", (1, 1.6), strict=True):
        for column in range(2, 8):
            entries.append(Entry(f"drug {row}" if column > 4 else "control", well=f"{row}0{column}"))
            signals[name.format(plate=plate, well=entries[-1].well)] = gain * (100 + column % 3)
    rows = [
        {"image": image, "plate": place.plate, "well": place.well, GFP: signals[image]}
        for image, place in places_of(signals).items()
    ]
    design = tables_of(rows)[0], Layout(tuple(entries)), "control"
    if is_asked:
        with pytest.raises(WormsightError, match="alpha") as error:
            Study.of(*design)
        assert error.value.options[0].value == name
    else:
        assert compare_groups(Study.of(*design), [GFP])["percent_of_control"].tolist() == pytest.approx(
            [100] * 3
        )


@pytest.mark.parametrize(
    "name",
    [
        "{strain}/{well}",
        "{strain}_{drug}_{well}",
        "{drug}/{strain} {n} {well}",
        "20260301_10{well[2]}5_{well}",
    ],
)
def test_names_that_repeat_the_layout_or_the_clock_are_no_plates(name):
    rows, entries = [], []
    for (strain, row), drug, n in product([("daf-2", "B"), ("daf-16", "C")], ("vehicle", "zinc"), (1, 2, 3)):
        entries.append(Entry(f"{strain} {drug}", well=f"{row}0{n + 3 * (drug == 'zinc')}"))
        rows.append(name.format(strain=strain, drug=drug, n=n, well=entries[-1].well) + ".tif")
    rows = [
        {"image": image, "plate": place.plate, "well": place.well} for image, place in places_of(rows).items()
    ]
    assert not Study.of(tables_of(rows)[0], Layout(tuple(entries)), "daf-2 vehicle").images["block"].any()


def time_course():
    """Four wells of each strain and diet, which differ far more than a well does from time to time."""
    rng = np.random.default_rng(1)
    logs = rng.normal(5, 0.3, (2, 2, 4, 1)) + rng.normal([0, 0.1, 0.2], 0.03, (2, 2, 4, 3))
    rows, entries = [], []
    for strain, diet, well, time in np.ndindex(logs.shape):
        levels, field = (f"s{strain}", f"d{diet}", f"t{time}"), f"{strain}{diet}{well}"
        entries.append(Entry(" ".join(levels), f"{field}_{time}", levels=levels))
        rows.append({"image": f"{field}_{time}", "field": field, GFP: np.exp(logs[strain, diet, well, time])})
    return study_of(rows, "s0 d0 t0", Layout(tuple(entries), factors=("strain", "diet", "time"))), logs


def test_the_same_fields_at_two_times_are_paired():
    study, logs = time_course()
    table = compare_groups(study, [GFP]).set_index("condition")
    assert table["p"]["s0 d0 t2"] == pytest.approx(stats.ttest_rel(logs[0, 0, :, 2], logs[0, 0, :, 0]).pvalue)
    apart = stats.ttest_ind(np.exp(logs[1, 0, :, 2]), np.exp(logs[0, 0, :, 0]), equal_var=False)
    assert table["p"]["s1 d0 t2"] == pytest.approx(apart.pvalue)


def test_interactions_of_a_time_course_are_those_of_a_split_plot():
    study, logs = time_course()
    table = interactions_of(study, [GFP]).set_index("term")
    wells = logs.mean(axis=3)
    cells = wells.mean(axis=2)
    contrast = cells[0, 0] - cells[0, 1] - cells[1, 0] + cells[1, 1]
    assert table["f"]["strain:diet"] == pytest.approx(contrast**2 / wells.var(axis=2, ddof=1).mean())
    assert table["df_error"].to_dict() == {"strain:diet": 12, "strain:time": 24, "diet:time": 24}


def test_pictures_at_one_contrast_come_from_one_exposure():
    def shown(exposures):
        rows = [
            {"image": f"{name}{n}", "condition": name, "gfp_exposure_ms": ms}
            for name, own in exposures.items()
            for n, ms in enumerate(own)
        ]
        study, unlike = taken_alike(study_of(rows), [0, 1])
        return study.images["gfp_exposure_ms"].tolist(), unlike

    assert shown({"control": [10, 20, 20], "drug": [20, 10, 40]}) == ([20, 20, 20], [])
    assert shown({"control": [10], "drug": [40]}) == ([10, 40], ["gfp"])


def test_a_reports_table_has_a_byte_order_mark_only_beyond_ascii():
    assert as_csv(pd.DataFrame({"dose": ["1 µM"]})) == "dose\r\n1 µM\r\n".encode("utf-8-sig")
    assert as_csv(pd.DataFrame({"dose": ["1 mM"]})) == b"dose\r\n1 mM\r\n"
