"""Defined measures, percentages of worms, and the choice of worms."""

import numpy as np
import pandas as pd
import pytest
from experiment.studies import GFP, lines_of, study_of
from statsmodels.formula.api import wls

from wormsight.errors import WormsightError
from wormsight.experiment.checks.worms import group_counts
from wormsight.experiment.choices import Scale, Unit
from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.defined import with_definitions
from wormsight.experiment.expressions import Expression
from wormsight.experiment.samples import Sample
from wormsight.experiment.statistics import effects_of

RED = "red 2_mean_corrected"


def worms(condition, gfp, red, count=10, **more):
    """The marker's level varies fourfold between worms, and the reporter's with it."""
    return [
        {
            "image": f"{condition} {image}",
            "condition": condition,
            "length_px": 100.0 + 10 * worm,
            "area_px": 9.0,
        }
        | {GFP: gfp * (1 + worm / 3) * (1 + image / 100), RED: red * (1 + worm / 3)}
        | more
        for image in range(3)
        for worm in range(count)
    ]


def defined(rows, define=(), where=()):
    return with_definitions(study_of(rows, channels=("gfp", "red 2")), define, where)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("-a + b*2^2 / 8", [0, -1, np.nan]),
        ("1 < a \u2264 b or a == 1", [1, 1, np.nan]),
        ("not (a > 1 and b > 1)", [1, 0, np.nan]),
        ("a / (b - a)", [1, np.nan, np.nan]),
        ("a * 9**9**9", [np.nan] * 3),
    ],
)
def test_arithmetic_and_blanks(text, values):
    columns = {"a": np.array([1, 2, np.nan]), "b": np.array([2.0, 2, 2])}
    assert Expression.parse(text).evaluate(columns).tolist() == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize(
    ("define", "where", "cause"),
    [
        ("r=gfp/blue", "", "no measure 'blue'"),
        ("r=print(gfp)", "", r"'print\(gfp\)' is not arithmetic"),
        ("r=gfp.real", "", "not arithmetic"),
        ("r=gfp>'a'", "", "not arithmetic"),
        ("r=gfp*0,5", "", "decimal point"),
        ("r=gfp/", "", "not a complete"),
        ("r=gfp and length", "", "need comparisons"),
        ("r=" + "-" * 490 + "gfp", "", "nested"),
        ("gfp>3", "", "defines nothing"),
        ("length=area", "", "names a column already"),
        ("r=3", "", "names no measure"),
        ("r=gfp/(area-9)", "", "divides by zero"),
        ("r=gfp", "length", "needs a comparison"),
        ("r=gfp", "length>9000", "No included worm"),
    ],
)
def test_bad_expressions_name_their_cause(define, where, cause):
    with pytest.raises(WormsightError, match=cause):
        defined(worms("control", 50, 50), define, where)


def test_a_ratio_cancels_the_markers_level():
    study = defined(worms("control", 100, 50) + worms("drug", 90, 30), "ratio=GFP/red_2")
    table = compare_groups(study, ["ratio"])
    assert table["mean"].tolist() == pytest.approx([2.02, 3.03])
    assert table["percent_of_control"][1] == pytest.approx(150)


def test_no_ratio_to_a_signal_at_background():
    study = defined(worms("control", 100, 50) + worms("dark", 100, 0.6), ["r=gfp/red_2", "high=r>3"])
    for measure in ("r", "high"):
        row = compare_groups(study, [measure]).loc[1]
        assert row[["mean", "percent_of_control", "p"]].isna().all()
        assert "cannot be told from background" in row["note"]
    with pytest.raises(WormsightError, match="red 2_mean_corrected cannot be told from background"):
        defined(worms("control", 100, 0.6) + worms("drug", 100, 50), "r=gfp/red_2")


def test_a_definition_or_choice_is_withheld_where_its_parts_are():
    rows = worms("control", 100, 50, gfp_exposure_ms=10) + worms("drug", 200, 50, gfp_exposure_ms=20)
    study = defined(rows, ["bright=gfp>150", "slim=length/area"])
    assert compare_groups(study, ["bright", "slim"])["difference"][1].isna().tolist() == [True, False]
    assert "exposure" in compare_groups(defined(rows, where="gfp>150"), ["length_px"])["note"][1]


def test_where_counts_what_it_leaves_out_of_each_group():
    study = defined(worms("control", 50, 50) + worms("drug", 50, 50, count=6), "adult=length>=140", "adult")
    assert group_counts(study)[["included", "filtered", "excluded"]].to_numpy().tolist() == [
        [18, 12, 0],
        [6, 12, 0],
    ]
    assert compare_groups(study, ["length_px", "worms_in_image"])["mean"].tolist() == [165, 145, 6, 2]
    assert "leaves out 24 of 48, from 40%" in lines_of(study)[-1]


@pytest.mark.parametrize("replicates", [False, True])
def test_a_percentage_of_worms_against_statsmodels(replicates):
    dead = {"control": [(1, 10), (4, 14), (0, 9), (5, 12)], "drug": [(6, 11), (7, 8), (5, 16), (9, 13)]}
    wells = pd.DataFrame(
        [(name, str(day), 100 * k / n, k, n) for name in dead for day, (k, n) in enumerate(dead[name])],
        columns=["condition", "day", "percent", "k", "n"],
    )
    rows = [
        {"image": str(well.Index), "condition": well.condition, "replicate": well.day * replicates}
        | {"straightness": 0.99 if worm < well.k else 0.7}
        for well in wells.itertuples()
        for worm in range(well.n)
    ]
    table = compare_groups(defined(rows, "dead=straightness>0.95"), ["dead"])
    fit = wls("percent ~ condition" + " + day" * replicates, wells, weights=wells["n"]).fit()
    assert table["mean"].tolist() == pytest.approx(wells.groupby("condition")["percent"].mean().tolist())
    assert table.loc[1, ["p", "difference_low"]].tolist() == pytest.approx(
        [fit.pvalues["condition[T.drug]"], fit.conf_int()[0]["condition[T.drug]"]]
    )


def test_shares_at_their_limits_are_tested_by_their_worms():
    def p(control, treated):
        samples = [Sample.of(percents, worms=[20, 21, 19]) for percents in (control, treated)]
        return effects_of(samples, Unit.WELL, scale=Scale.SHARE)[0].p

    assert p([0] * 3, [100] * 3) < 1e-4
    assert p([0] * 3, [100 / 20, 100 / 21, 100 / 19]) > 0.02  # a t-test would give 0.001 for one worm a well


@pytest.mark.parametrize("well_scatter", [0, 0.8])
def test_shares_without_an_effect(well_scatter):
    rng = np.random.default_rng(0)

    def sample():
        worms = rng.integers(8, 30, 6)
        dead = rng.binomial(worms, 1 / (1 + np.exp(rng.normal(1, well_scatter, 6))))
        return Sample.of(100 * dead / worms, worms=worms)

    p = [effects_of([sample(), sample()], Unit.WELL, scale=Scale.SHARE)[0].p for _ in range(1000)]
    assert 0.03 < np.mean(np.less(p, 0.05)) < 0.07
