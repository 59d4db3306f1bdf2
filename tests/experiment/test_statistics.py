"""Against SciPy's and statsmodels' own implementations."""

import numpy as np
import pandas as pd
import pytest
from experiment.studies import study_of
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multitest import multipletests

from wormsight.experiment.choices import StatisticalTest, Unit
from wormsight.experiment.comparisons import compare_groups


def replicates(*rows):
    return [pd.Series(row, dtype=float).dropna() for row in rows]


def compare(samples, unit, method=StatisticalTest.T_TEST):
    """Each value is a unit's one worm. The index names its replicate."""
    rows = [
        {
            "image": f"{group} {key}",
            "condition": str(group),
            "length_px": value,
            "well": f"{group} {key}",
            "replicate": str(key) * (unit == Unit.REPLICATE),
            "included": not np.isnan(value),
        }
        for group, sample in enumerate(samples)
        for key, value in (sample if len(sample) else pd.Series([np.nan])).items()
    ]
    return compare_groups(study_of(rows, "0", unit=unit), ["length_px"], method)


@pytest.mark.parametrize("seed", range(5))
def test_welch_with_holm(seed):
    rng = np.random.default_rng(seed)
    samples = [pd.Series(rng.normal(20 + n, 1 + n, rng.integers(3, 30))) for n in range(4)]
    table = compare(samples, Unit.WORM)[1:]
    expected = [stats.ttest_ind(sample, samples[0], equal_var=False) for sample in samples[1:]]
    assert table["p_adjusted"].tolist() == pytest.approx(
        multipletests([t.pvalue for t in expected], method="holm")[1]
    )
    assert table["difference_low"].tolist() == pytest.approx([t.confidence_interval().low for t in expected])
    assert ((table["percent_low"] > 100) | (table["percent_high"] < 100)).equals(table["p"] < 0.05)


def test_the_ends_of_fiellers_interval_are_just_rejected():
    control, treated = pd.Series([9.0, 11, 12, 8]), pd.Series([4.0, 6, 5, 7, 3])
    row = compare([control, treated], Unit.WELL).loc[1]
    critical = stats.t.ppf(0.975, stats.ttest_ind(treated, control, equal_var=False).df)
    for end in (row.percent_low, row.percent_high):
        t = stats.ttest_ind(treated, control * end / 100, equal_var=False).statistic
        assert abs(t) == pytest.approx(critical)
    assert row.percent_of_control == 50


@pytest.mark.parametrize("seed", range(4))
def test_incomplete_blocks_on_the_log_scale(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(0, 0.1, (3, 5)) * rng.lognormal(4, 0.5, 5) * [[1], [0.8], [1.3]]
    values[rng.integers(3), rng.integers(5)] = np.nan
    long = pd.DataFrame(values).stack().dropna().rename_axis(["group", "day"]).rename("y").reset_index()
    fit = ols("np.log(y) ~ C(day) + C(group)", long).fit()
    terms = ["C(group)[T.1]", "C(group)[T.2]"]
    table = compare(replicates(*values), Unit.REPLICATE, StatisticalTest.ANOVA)[1:]
    assert table["percent_of_control"].tolist() == pytest.approx(100 * np.exp(fit.params[terms]))
    assert table["percent_high"].tolist() == pytest.approx(100 * np.exp(fit.conf_int()[1][terms]))
    assert table["p_adjusted"].tolist() == pytest.approx(np.minimum(2 * fit.pvalues[terms], 1))
    assert table["anova_p"][1] == pytest.approx(anova_lm(fit)["PR(>F)"]["C(group)"])


def test_two_groups_are_a_ratio_paired_t_test_whatever_their_sign():
    control, treated = np.array([100, 210, 52]), np.array([52, 99, 27])
    expected = stats.ttest_rel(np.log(treated), np.log(control)).pvalue
    for sign in (1, -1):
        row = compare(replicates(sign * control, sign * treated), Unit.REPLICATE).loc[1]
        assert (row.p_adjusted, row.percent_of_control) == pytest.approx(
            (expected, 100 * stats.gmean(treated / control))
        )


def test_one_way_anova():
    samples = replicates([1, 2, 3, 4], [3, 5, 4], [7, 6, 9, 8, 8])
    table = compare(samples, Unit.WELL, StatisticalTest.ANOVA)
    assert (table["anova_f"][1], table["anova_p"][1]) == pytest.approx(tuple(stats.f_oneway(*samples)))


@pytest.mark.parametrize("none", [[0.5, -0.4, 0.1], [0.5, 0.004, 0.1]])
def test_a_group_at_zero_is_tested_by_its_ratios_and_leaves_the_others_alone(none):
    control, half = [100, 300, 30], [52, 140, 16]
    table = compare(replicates(control, half, none), Unit.REPLICATE)
    assert table["p"][1] == pytest.approx(compare(replicates(control, half), Unit.REPLICATE)["p"][1])
    assert table["p"][2] == pytest.approx(stats.ttest_1samp(np.divide(none, control), 1).pvalue)
    assert table["percent_of_control"][2] == pytest.approx(0, abs=1)


def test_replicates_that_are_not_shared_are_not_paired():
    control, treated = pd.Series([10.0, 12, 11], list("abc")), pd.Series([5.0, 7, 6], list("def"))
    expected = stats.ttest_ind(np.log(treated), np.log(control), equal_var=False).pvalue
    assert compare([control, treated], Unit.REPLICATE)["p"][1] == pytest.approx(expected)


@pytest.mark.parametrize("unit", [Unit.REPLICATE, Unit.WELL])
@pytest.mark.parametrize("method", list(StatisticalTest))
def test_no_p_value_without_enough_units_or_scatter(unit, method):
    table = compare(replicates([4, 4, 4], [2, 2], [2, 2, 2], []), unit, method)
    assert table["p_adjusted"].isna().all()
    assert table["percent_of_control"][:3].tolist() == pytest.approx([100, 50, 50])
    for note, cause in zip(table["note"][1:], ["too few", "do not vary", "no measured worms"], strict=True):
        assert cause in note


def experiment(rng, effect, baseline=100.0):
    return [
        {
            "image": f"{day}-{condition}-{well}",
            "condition": condition,
            "replicate": str(day),
            "gfp_mean_corrected": y,
        }
        for day, gain in enumerate(rng.lognormal(0, 0.3, 3))
        for condition, level in (("control", baseline), ("treated", effect))
        for well, scatter in enumerate(rng.lognormal(0, 0.1, 2))
        for y in level * gain * scatter + rng.normal(0, 1, 5)
    ]


def test_the_default_unit_keeps_false_positives_rare_and_worms_do_not(make_study):
    rng, found = np.random.default_rng(0), {None: 0, "worm": 0}
    for _ in range(30):
        rows = [row | {"replicate": ""} for row in experiment(rng, 100) if row["replicate"] == "0"]
        found["worm"] += compare_groups(make_study(rows, unit="worm"), ["gfp_mean_corrected"])["p"][1] < 0.05
        found[None] += compare_groups(make_study(experiment(rng, 100)), ["gfp_mean_corrected"])["p"][1] < 0.05
    assert found[None] <= 4 < 9 < found["worm"]


def test_a_control_at_background_gets_a_difference_and_no_percentage(make_study):
    table = compare_groups(make_study(experiment(np.random.default_rng(1), 40, 0.3)), ["gfp_mean_corrected"])
    assert table["percent_of_control"].isna().all()
    assert table["difference_low"][1] < table["mean"][1] < table["difference_high"][1]
    assert "cannot be told from background" in table["note"][1]
