"""Plates and replicates are blocks; planes, time points and sites are no further units."""

import numpy as np
import pytest
from experiment.screens import null_screen
from experiment.studies import GFP, lines_of, study_of, tables_of
from scipy import stats
from statsmodels.formula.api import ols

from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.lipids import lipid_results
from wormsight.experiment.report.sections import summary_of
from wormsight.experiment.study import Study

SCATTER = (0.97, 1, 1.03, 1.02)


def wells(plate, gain, levels, replicate="", scatter=SCATTER):
    return [
        {
            "image": f"{replicate}{plate}/{name}{n}",
            "condition": name,
            "plate": plate,
            "well": f"{row}{n + 1:02}",
            "replicate": replicate,
            GFP: 100 * gain * level * factor,
        }
        for row, (name, level) in zip("ABCD", levels.items(), strict=False)
        for n, factor in enumerate(scatter)
    ]


@pytest.mark.parametrize("method", ["t", "anova"])
@pytest.mark.parametrize("days", [{"": 1}, {"mon": 1, "tue": 0.5, "wed": 2}])
def test_a_compound_is_compared_with_its_own_plates_controls(days, method):
    rows = [
        row
        for day, gain in days.items()
        for row in wells("P1", gain, {"control": 1, "a": 1}, day)
        + wells("P2", 1.6 * gain, {"control": 1, "b": 1, "c": 0.5}, day)
    ]
    table = compare_groups(study_of(rows), [GFP], method)
    assert table["percent_of_control"].tolist() == pytest.approx([100, 100, 100, 50])
    assert not (table["p"][:3] < 0.9).any()


def test_plates_within_replicates_against_statsmodels():
    study = null_screen(np.random.default_rng(0), days=3)
    cells = study.means_by(["group", "block"], GFP)
    fit = ols("np.log(mean) ~ C(block) + C(group)", cells).fit()
    table = compare_groups(study, [GFP])[1:]
    assert table["p"].tolist() == pytest.approx(fit.pvalues.filter(like="group").tolist())
    assert table["percent_of_control"].tolist() == pytest.approx(
        100 * np.exp(fit.params.filter(like="group"))
    )


def test_on_one_plate_it_is_welchs_test_and_with_a_well_on_each_a_test_of_ratios():
    rows = wells("P1", 1, {"control": 1, "a": 1.05}) + wells("P2", 3, {"control": 1})
    expected = stats.ttest_ind(np.multiply(SCATTER, 1.05), SCATTER, equal_var=False).pvalue
    assert compare_groups(study_of(rows), [GFP])["p"][1] == pytest.approx(expected)
    ratios = {"P1": 1.1, "P2": 1.3, "P3": 1.15}
    rows = [
        row
        for n, (p, r) in enumerate(ratios.items())
        for row in wells(p, 2**n, {"control": 1, "a": r}, scatter=[1])
    ]
    assert compare_groups(study_of(rows), [GFP])["p"][1] == pytest.approx(
        stats.ttest_1samp([*ratios.values()], 1).pvalue
    )


@pytest.mark.parametrize("replicate", ["", "mon"])
def test_a_plate_without_controls_is_named_and_compared_only_on_request(replicate):
    rows = wells("P1", 1, {"control": 1, "a": 2}, replicate) + wells("P2", 1.6, {"a": 2, "b": 1}, replicate)
    study = study_of(rows)
    table = compare_groups(study, [GFP])
    assert table["percent_of_control"].tolist() == pytest.approx([100, 200, np.nan], nan_ok=True)
    assert "share no plate" in table["note"][2]
    assert "P2" in lines_of(study)[0] and "--ignore plate" in lines_of(study)[0]
    assert compare_groups(study_of(rows, ignore=["plate"]), [GFP])["percent_of_control"][2] == pytest.approx(
        160
    )


def test_a_layout_that_gives_the_controls_a_plate_of_their_own_compares_nothing():
    rows = wells("P1", 1, {"control": 1}) + wells("P2", 1.6, {"a": 1})
    layout = Layout(tuple(Entry(row["condition"], well=row["well"], plate=row["plate"]) for row in rows))
    assert np.isnan(compare_groups(study_of(rows, layout=layout), [GFP])["difference"][1])
    assert "plates of their own" in lines_of(study_of(rows))[0]  # as with a folder for each strain


def stack(folders):
    """One field in each group, with four worms."""
    return [
        {
            "image": f"{name}/{folder}/a.tif",
            "field": f"{name}/*/a.tif",
            "condition": name,
            GFP: level + worm + plane / 10,
        }
        for name, level in (("control", 100), ("drug", 200))
        for plane, folder in enumerate(folders)
        for worm in range(4)
    ]


def test_planes_and_time_points_are_no_further_units_or_worms():
    rows = stack([f"TimePoint_{t}/ZStep_{z}" for t in (1, 2) for z in (1, 2, 3)])
    for study in (study_of(rows), Study.of(tables_of(rows)[0], None, "control")):
        row = compare_groups(study, [GFP]).loc[1]
        assert (row["n"], row["worms"], row["mean"]) == (1, 4, pytest.approx(201.75)) and np.isnan(row["p"])
        assert summary_of(study).startswith("8 included worms of 8")
    assert compare_groups(study_of(rows, unit="worm"), [GFP])["n"].tolist() == [4, 4]


def test_the_sites_of_a_well_are_one_unit_unless_every_slide_is_a01():
    sites = [
        row | {"image": f"{row['image']} s{n}"}
        for row in wells("", 1, {"control": 1, "a": 2}, scatter=[1])
        for n in range(3)
    ]
    assert compare_groups(study_of(sites), [GFP])["n"].tolist() == [1, 1]
    assert compare_groups(study_of([row | {"well": "A01"} for row in sites]), [GFP])["n"].tolist() == [3, 3]


def test_a_well_that_the_layout_excludes_is_left_out_and_named():
    rows = [row for day in ("mon", "tue") for row in wells("", 1, {"control": 1, "a": 2}, day)]
    entries = [
        Entry(row["condition"], well=row["well"], replicate=row["replicate"], excluded=row is rows[-1])
        for row in rows
    ]
    study = study_of(rows, layout=Layout(tuple(entries)), unit="well")
    assert compare_groups(study, [GFP])["n"].tolist() == [8, 7]
    assert lines_of(study) == ["Marked in the layout to be excluded (1): \u201cB04\u201d."]


@pytest.mark.parametrize("days", [1, 3])
def test_screens_without_an_effect_give_none(days):
    """benchmarks/null_screens.py does this a thousand times."""
    rng = np.random.default_rng(0)
    studies = [null_screen(rng, days, plates=4) for _ in range(5)]
    for tables in ([compare_groups(study, [GFP]) for study in studies], list(map(lipid_results, studies))):
        p, percents = (
            np.concatenate([table[column][1:] for table in tables]) for column in ("p", "percent_of_control")
        )
        assert len(p) == 60 and np.mean(p < 0.05) <= 0.12 < np.mean(p < 0.5)
        assert np.median(percents) == pytest.approx(100, abs=10)
