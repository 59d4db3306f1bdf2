from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import stats
from statsmodels.formula.api import ols
from typer.testing import CliRunner

from wormsight.cli import build_cli
from wormsight.errors import WormsightError
from wormsight.experiment.analysis import analyze
from wormsight.experiment.checks.lipids import lipid_checks, require_one_setting
from wormsight.experiment.choices import Scale, Unit
from wormsight.experiment.comparisons import compare_groups, samples_of
from wormsight.experiment.figures.dots import draw_dots
from wormsight.experiment.layout.dose import Dose
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.lipid_counts import LipidSettings, with_counts
from wormsight.experiment.lipids import lipids
from wormsight.experiment.report.lipids import as_bars
from wormsight.experiment.reshuffling import passing_at, steps_around
from wormsight.experiment.statistics import effects_of
from wormsight.measure.lipids import Histogram
from wormsight.worm import Worm

GAINS = {"1": 0.6, "2": 1.0, "3": 1.7}
GRANULES = {0: 120, 10: 60, 100: 0}  # bright pixels in a worm, by dose


def stained(gain, granules):
    def signal(rng, size):
        values = np.full(size, 100.0)
        values[:granules] = rng.uniform(500, 2000, granules)
        return gain * values

    return signal


def layout_by(column):
    return Layout(
        tuple(
            Entry("drug" if dose else "DMSO", f"{day}-{dose}.tif", dose=Dose(dose), **{column: day})
            for day in GAINS
            for dose in GRANULES
        )
    )


@pytest.fixture(scope="module")
def plates(make_folder):
    return make_folder(
        {f"{d}-{dose}.tif": stained(g, n) for d, g in GAINS.items() for dose, n in GRANULES.items()}
    )


@given(st.lists(st.lists(st.integers(0, 40), min_size=1), min_size=1, max_size=3), st.floats(0.01, 0.5))
def test_no_other_threshold_comes_nearer_to_the_share(images, share):
    histogram, pixels = Histogram(), np.concatenate(images)
    for image in images:
        histogram.add(np.array(image, np.uint16))
    misses = {value: abs(np.mean(pixels >= value) - share) for value in pixels}
    assert misses[histogram.threshold_for(share * len(pixels))] == pytest.approx(min(misses.values()))


def test_a_known_reduction_under_staining_that_differs_by_day(plates):
    done = lipids(plates, layout_by("replicate"), "DMSO", settings=LipidSettings(share=8))
    assert done.results["percent_of_control"].tolist() == pytest.approx([100, 50, 0], abs=6)
    assert done.thresholds["share_reached"].tolist() == pytest.approx([8] * 3, abs=0.1)
    assert (done.thresholds["threshold"] - 100).div(pd.Series(GAINS)).std() < 70

    counts = done.study.worms.groupby(["group", "replicate"], as_index=False)["lipid_px"].mean()
    fit = ols("np.log1p(lipid_px) ~ C(group) + replicate", counts).fit()
    assert done.results["p"][1:].tolist() == pytest.approx(fit.pvalues.filter(like="group").tolist())
    assert (done.results["p_adjusted"][1:] < 0.001).all()


def test_the_papers_anova_with_plates_as_experiments(plates):
    done = lipids(plates, layout_by("plate"), "DMSO", settings=LipidSettings(share=8), method="anova")
    percents = done.study.worms.groupby(["group", "plate"])["lipid_percent"].mean().unstack().to_numpy()
    assert done.results["anova_p"][1] == pytest.approx(stats.f_oneway(*percents).pvalue)
    assert done.results["percent_sd"].tolist() == pytest.approx(percents.std(axis=1, ddof=1))


def test_the_command_with_a_fixed_threshold(plates, tmp_path):
    layout_by("replicate").save(tmp_path / "layout.xlsx")
    arguments = ["lipids", plates.path, "--layout", tmp_path / "layout.xlsx", "--control", "DMSO"]
    assert CliRunner().invoke(build_cli(), [*map(str, arguments), "--threshold", "350"]).exit_code == 0
    table = pd.read_csv(plates.path / "lipids.csv")
    assert list(table)[:6] == ["condition", "dose", "percent_of_control", "percent_sd", "n", "p_adjusted"]
    assert table[["px_per_worm", "percent_of_control", "n"]].to_numpy().tolist() == [
        [120, 100, 3], [60, 50, 3], [0, 0, 3]
    ]  # fmt: skip
    assert "fixed at 350" in (plates.path / "lipids.html").read_text(encoding="utf-8")


def test_each_plate_of_a_replicate_has_its_own_threshold_and_vehicle(make_folder):
    gains = {"A": 1, "B": 1.6}
    entries = [
        Entry(name, f"{day}{plate}-{name}.tif", plate=plate, replicate=day)
        for day in "123"
        for plate in gains
        for name in ("DMSO", plate)
    ]
    folder = make_folder({entry.image: stained(gains[entry.plate], 120) for entry in entries})
    done = lipids(folder, Layout(tuple(entries)), "DMSO", settings=LipidSettings(share=8))
    assert done.results["percent_of_control"].tolist() == pytest.approx([100] * 3, abs=10)
    assert (len(done.thresholds), done.results["n"].tolist()) == (6, [3] * 3)


def test_the_bars_are_the_tables_numbers_however_many_worms_a_well_has(make_folder):
    granules = {"DMSO/a.tif": 200, "DMSO/b.tif": 20, "DMSO/c.tif": 20, "drug/a.tif": 40}
    folder = make_folder({name: stained(1, count) for name, count in granules.items()})
    record = folder.read("DMSO/a.tif")
    folder.save(replace(record, worms=record.worms[:1]))
    done = lipids(folder, None, "DMSO", settings=LipidSettings(threshold=350))
    assert done.results[["percent_of_control", "px_per_worm"]].to_numpy().tolist() == [[100, 80], [50, 40]]
    draw_dots(axes := Figure().subplots(), done.study, "lipid_percent", as_bars(done.results))
    assert [bar[0, 1] for bar in axes.collections[0].get_segments()] == [100, 50]
    assert done.study.unit_means("lipid_percent").groupby("group")["mean"].mean().tolist() == [100, 50]


def test_halving_and_doubling_cancel_and_the_papers_mean_stays(make_folder):
    granules = {"1": 39, "2": 159, "3": 79}
    folder = make_folder(
        {
            f"{day}/{name}/a.tif": stained(1, count if name == "drug" else 79)
            for day, count in granules.items()
            for name in ("DMSO", "drug")
        }
    )
    row = lipids(folder, None, "DMSO", settings=LipidSettings(threshold=350)).results.loc[1]
    assert (row["percent_of_control"], row["percent_mean"]) == pytest.approx((100, 100 * 277 / 237))


def test_the_count_is_a_measure_of_analyze_too(plates):
    layout = layout_by("replicate")
    table = analyze(
        plates, layout, "DMSO", measures=["lipid_px"], define=["density=lipid_px/area"]
    ).comparisons
    expected = lipids(plates, layout, "DMSO").results["percent_of_control"]
    assert table["percent_of_control"][:3].tolist() == pytest.approx(expected.tolist())
    assert table["measure"].unique().tolist() == ["lipid_px", "density"]


def test_the_summed_light_of_a_crossing_is_no_lipid(make_folder):
    cross = [replace(Worm.from_clicks([(20, y), (140, 120 - y)], 10, (120, 160)), number=y) for y in (40, 80)]
    folder = make_folder({"DMSO/a.tif": 100}, tuple(cross))
    assert lipids(folder, None, "DMSO").thresholds["threshold"].item() < 220  # 300 where they cross


def test_the_review_is_scored_on_the_passing_pixels(make_folder):
    folder = make_folder({"DMSO/a.tif": stained(1, 60)})
    record = folder.read("DMSO/a.tif")
    worms = (replace(record.worms[0], excluded="debris"), *record.worms[1:])
    folder.save(replace(record, model="some", worms=worms, model_worms=record.worms))
    lipids(folder, None, "DMSO", settings=LipidSettings(threshold=350))
    scores = pd.read_excel(folder.path / "lipids.xlsx", "Review").iloc[0]
    assert (scores["sensitivity"], scores["precision"]) == pytest.approx((1, 2 / 3))


def test_a_few_bright_worms_and_stunted_ones_are_warned_of(make_study):
    worms = [
        {"image": name, "condition": name, "area_px": area, "lipid_px": 5 + 500 * (n == 7)}
        for name, area in (("control", 1000), ("drug", 600)) for n in range(20)
    ]  # fmt: skip
    row = {"share_reached": 0.35, "at_saturation": False, "vehicle_px_per_worm": 30}
    study = make_study(worms)
    few, stunted = (check.line(study.groups) for check in lipid_checks(study, pd.DataFrame(row, [""]), 0.35))
    assert "84% of the vehicle's passing pixels lie in 1 of its 20 worms, most in worm 7" in few
    assert "60% of the vehicle's (\u201cdrug\u201d)" in stunted


def test_one_threshold_needs_one_exposure(make_study):
    study = make_study([{"image": str(ms), "condition": "control", "gfp_exposure_ms": ms} for ms in (10, 20)])
    with pytest.raises(WormsightError, match="mixes exposure"):
        require_one_setting(study, "gfp")


@pytest.mark.parametrize(
    ("second_day", "settings", "cause"),
    [
        ({"drug": stained(1, 60)}, {}, "Experiment '2' has no vehicle group"),
        ({"DMSO": stained(9, 60), "drug": 50}, {}, "Experiment '2' has a saturated vehicle"),
        ({"DMSO": None, "drug": None}, {}, "Experiment '2' has no worms\\."),
        ({"DMSO": None, "drug": 50}, {}, "no worms in its vehicle group"),
        ({"DMSO": 0, "drug": 50}, {}, "no brighter in 'gfp' than their background"),
        ({}, {"threshold": 4000}, "no vehicle pixel reaches 4000"),
        ({}, {"channel": "red"}, "no channel 'red'"),
        ({}, {"share": 0}, "percentage above 0"),
    ],
)
def test_bad_experiments_get_a_cause_and_no_number(make_folder, second_day, settings, cause):
    signals = {f"{day}/DMSO/a.tif": stained(1, 60) for day in "13"}
    folder = make_folder(signals | {f"2/{name}/a.tif": signal for name, signal in second_day.items()})
    with pytest.raises(WormsightError, match=cause):
        lipids(folder, None, "DMSO", settings=LipidSettings(**settings))
    assert not list(folder.path.glob("lipids*"))


@pytest.mark.parametrize("is_real", [False, True])
def test_one_bright_well_a_day_is_no_effect_and_four_are(make_study, is_real):
    """Either way the other group reads near 0 on all three days, and a t-test finds that significant."""
    rng, counts = np.random.default_rng(0), []
    study = make_study([
        {"image": f"{day}{name}{well}", "condition": name, "replicate": day}
        for day in "123" for name in ("control", "drug") for well in range(4)
    ])  # fmt: skip
    for passing in (12, 14, 16):
        levels = [1500, *[1500 if is_real else 1000] * 3, *[1000] * 4]
        wells = rng.normal(np.array(levels)[:, None], 100, (8, 1000)).round()
        (vehicle := Histogram()).add(wells[:4])
        steps = steps_around(vehicle.threshold_for(passing), vehicle)
        counts += [passing_at(steps, well) for well in wells]
    study = with_counts(study, np.array(counts), "gfp")
    (plain,) = effects_of(samples_of(study, "lipid_px"), Unit.REPLICATE, scale=Scale.COUNT)
    row = compare_groups(study, ["lipid_px"]).loc[1]
    assert plain.p < 0.01 and row["percent_of_control"] == 0
    if is_real:
        assert row["p"] == plain.p and not row["note"]
    else:
        assert row["p"] > 0.05 and np.isnan(row["percent_low"]) and "at random" in row["note"]
