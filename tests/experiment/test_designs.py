"""Pairs, interactions, doses and screens, against values that are computed independently."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from experiment.screens import dose_study, factorial_study
from experiment.studies import GFP, study_of
from scipy import optimize, stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multitest import multipletests

from wormsight.errors import WormsightError
from wormsight.experiment.curves import Curve, fit_curve
from wormsight.experiment.defined import with_definitions
from wormsight.experiment.doses import dose_responses
from wormsight.experiment.findings import Findings
from wormsight.experiment.groups import pairs_of
from wormsight.experiment.interactions import interactions_of
from wormsight.images.place import well_name

LEVELS = {"control": 100, "mut": 50, "rescue": 90}
DOSES = np.repeat([0, 0.3, 1, 3, 10, 30, 100, 300], 3)


def strains(replicates):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"image": f"{name} {day}", "condition": name, "replicate": str(day) * replicates}
        | {GFP: level * rng.lognormal(0.3 * day * replicates, 0.1)}
        for name, level in LEVELS.items()
        for day in range(4)
    )


def test_all_pairs_come_once_and_are_corrected_together():
    rows = strains(False)
    table = Findings.of(study_of(rows), [GFP], pairs=["all", "control vs mut"]).comparisons
    pairs = list(zip(table["condition"], table["versus"], strict=True))
    assert pairs == [("mut", "control"), ("rescue", "control"), ("rescue", "mut")]
    values = rows.set_index("condition")[GFP]
    p = [stats.ttest_ind(values[a], values[b], equal_var=False).pvalue for a, b in pairs]
    assert table["p_adjusted"].tolist() == pytest.approx(multipletests(p, method="holm")[1])


def test_a_chosen_pair_takes_its_variance_from_all_groups():
    rows = strains(True)
    (row,) = Findings.of(study_of(rows), [GFP], pairs=["Rescue vs. mut"]).comparisons.itertuples()
    fit = ols(f"np.log({GFP}) ~ replicate + C(condition, Treatment('mut'))", rows).fit()
    assert (row.percent_of_control, row.p_adjusted) == pytest.approx(
        (100 * np.exp(fit.params.iloc[-1]), fit.pvalues.iloc[-1])
    )


@pytest.mark.parametrize(
    ("text", "cause"), [("mut", "no pair"), ("mut vs mut", "no two"), ("a vs mut", "no condition")]
)
def test_bad_pairs(text, cause):
    with pytest.raises(WormsightError, match=cause):
        pairs_of(study_of(strains(False)).groups, [text])


@pytest.mark.parametrize("days", [0, 4])
def test_an_interaction_against_statsmodels(days):
    study = factorial_study(np.random.default_rng(0), days, interaction=1.3, missing=2)
    units = study.unit_means(GFP)
    units[["strain", "treatment"]] = [study.groups[group].levels for group in units["group"]]
    fit = ols("np.log(mean) ~ strain * treatment" + " + replicate" * bool(days), units).fit()
    (row,) = interactions_of(study, [GFP]).itertuples()
    assert row.term == "strain:treatment" and row.p < 0.05
    assert row.p == pytest.approx(anova_lm(fit, typ=2)["PR(>F)"][row.term])


def test_factors_that_are_not_crossed_have_no_interaction():
    assert interactions_of(study_of(strains(True)), [GFP]).empty
    assert interactions_of(dose_study(np.random.default_rng(0), 1), [GFP]).empty


def test_the_curve_against_scipy():
    true = Curve(7, slope=-1.5, start=200, end=20)
    values = true.at(DOSES) + np.tile([-5, 1, 4], 8) + np.repeat([1, -2, 2, 0, -3, 2, 1, -1], 3)

    def model(doses, ec50, slope, start, end):
        return end + (start - end) / (1 + (doses / ec50) ** slope)

    def squares(ec50):
        found = optimize.least_squares(lambda rest: model(DOSES, ec50, *rest) - values, [1.5, 200, 20])
        return 2 * found.cost

    curve, best = fit_curve(DOSES, values), optimize.curve_fit(model, DOSES, values, [5, 1, 200, 0])[0]
    assert (curve.ec50, -curve.slope, curve.start, curve.end) == pytest.approx(best, rel=0.005)
    limit = squares(best[0]) * (1 + stats.f.ppf(0.95, 1, 20) / 20)
    assert [squares(curve.low), squares(curve.high)] == pytest.approx([limit] * 2, rel=0.01)


def test_intervals_hold_the_true_ec50():
    rng, true = np.random.default_rng(0), Curve(7, slope=1.3, start=100, end=300)
    curves = [fit_curve(DOSES, true.at(DOSES) * rng.lognormal(0, 0.05, len(DOSES))) for _ in range(200)]
    assert 0.9 <= np.mean([curve.low < 7 < curve.high for curve in curves]) <= 0.99
    assert np.median([curve.ec50 for curve in curves]) == pytest.approx(7, rel=0.03)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (lambda dose: 100 + 0 * dose, "does not change"),
        (lambda dose: 100 + dose, "not levelled off"),
        (lambda dose: 100 + 100 * (dose > 0), "lowest dose"),
        (lambda dose: 100 + 100 * ((dose > 2) & (dose < 50)), "S-shaped"),
    ],
)
def test_doses_that_bound_no_ec50_give_none(response, cause):
    curve = fit_curve(DOSES, response(DOSES) * np.random.default_rng(0).lognormal(0, 0.04, len(DOSES)))
    assert np.isnan(curve.ec50) and cause in curve.note


def test_an_ec50_across_days_of_different_gain_and_of_a_percentage():
    study = with_definitions(
        dose_study(np.random.default_rng(0), days=3, worms=60, well_scatter=0.01), "long=length>100"
    )
    table = dose_responses(study, [GFP, "long"])
    assert table["ec50"].tolist() == pytest.approx([7, 7], rel=0.1)
    assert table[["start", "end"]].to_numpy().ravel().tolist() == pytest.approx([100, 300, 0, 100], abs=8)


def test_a_screens_scores_go_by_each_plates_own_controls():
    rng, rows, planted = np.random.default_rng(0), [], {"P0 C05": 1.8, "P1 D02": 0.5}
    for plate, row, column in product(range(2), range(8), range(6)):
        name = f"P{plate} {well_name(row, column)}"
        condition, level = {0: ("control", 1), 5: ("positive", 2)}.get(column, (name, planted.get(name, 1)))
        value = 100 * 1.6**plate * level * rng.uniform(0.95, 1.05)
        rows.append({"image": name, "plate": name[:2], "well": name[3:], "condition": condition, GFP: value})
    study = study_of(rows)
    screen = Findings.of(study, [GFP], positive_control="positive").screen
    for plate, wells in pd.DataFrame(rows).groupby("plate"):
        low, high = (wells[GFP][wells["condition"] == name] for name in ("control", "positive"))
        z_prime = 1 - 3 * (low.std() + high.std()) / (high.mean() - low.mean())
        assert screen.plates.set_index("plate")["z_prime"][plate] == pytest.approx(z_prime)
        scores = (wells[GFP] - low.median()) / stats.median_abs_deviation(low, scale="normal")
        assert screen.wells["robust_z"][screen.wells["plate"] == plate].tolist() == pytest.approx(
            scores, rel=1e-4
        )
    assert (
        set(screen.hits["wells"][:2]) == set(planted)
        and screen.hits["robust_z"].abs().is_monotonic_decreasing
    )
    with pytest.raises(WormsightError, match="the control itself"):
        Findings.of(study, [GFP], positive_control="control")
