import numpy as np
import pytest
from experiment.studies import lines_of

from wormsight.errors import Option, WormsightError
from wormsight.experiment.checks.check import Gravity
from wormsight.experiment.checks.collect import checks_of
from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.measures import choose_measures

SIZES = {"length_px": 100.0, "length_um": 200.0, "gfp_sum_corrected": 9.0}


def rows(condition, count=10, **values):
    return [
        {"image": f"{condition} {image}", "condition": condition, **SIZES, **values}
        for image in range(3)
        for _ in range(count)
    ]


def test_a_sound_experiment_has_no_warning(make_study):
    assert lines_of(make_study(rows("control") + rows("drug", 9))) == []


@pytest.mark.parametrize(
    ("usual", "treated", "warning"),
    [
        ({}, rows("drug", 4), "Worms per image differ"),
        (
            {"included": True},
            rows("drug", 6, included=True) + rows("drug", 4, included=False),
            "Exclusions differ",
        ),
        ({"gfp_saturated_share": 0}, rows("drug", gfp_saturated_share=0.05), "Saturation in gfp differs"),
        ({"gfp_exposure_ms": 100}, rows("drug", gfp_exposure_ms=200), "another exposure (100 to 200 ms)"),
        ({"gfp_background": 12}, rows("drug", gfp_background=190), "background of gfp differs between cond"),
        (
            {"gfp_background": 190},
            rows("drug", gfp_background=190) + rows("drug", 1, image="8-bit", gfp_background=12),
            "from 12.0 in \u201c8-bit\u201d",
        ),
        ({"pixel_size_um": 2}, rows("drug", pixel_size_um=4), "Pixel sizes differ"),
    ],
)
def test_what_differs_between_conditions_is_warned_of(make_study, usual, treated, warning):
    found = lines_of(make_study(rows("control", **usual) + treated))[-1]
    assert warning in found


@pytest.mark.parametrize(("other", "comparable"), [(2.0, set(SIZES)), (4.0, {"length_um"}), (np.nan, set())])
def test_different_pixel_sizes_are_never_compared_in_pixels(make_study, other, comparable):
    study = make_study(rows("control", pixel_size_um=2.0) + rows("drug", pixel_size_um=other))
    assert set(choose_measures(study)) & set(SIZES) == comparable
    for measure in set(SIZES) - comparable:
        with pytest.raises(WormsightError, match="pixel size"):
            choose_measures(study, [measure])


def test_another_exposure_gives_no_percentage_unless_asked_per_millisecond(make_study):
    longer = rows("long", gfp_exposure_ms=200, gfp_mean_corrected=100)
    usual = {"gfp_exposure_ms": 100, "gfp_mean_corrected": 50}
    study = make_study(rows("control", **usual) + longer + rows("same", **usual))
    table = compare_groups(study, ["gfp_mean_corrected", "gfp_mean_per_ms", "length_px"])
    assert table["percent_of_control"].tolist() == pytest.approx([100, np.nan, *[100] * 7], nan_ok=True)
    assert table.iloc[1][["n", "mean"]].tolist() == [3, 100] and "exposure" in table["note"].iloc[1]


def test_a_recorded_lamp_counts_as_exposure_does_per_millisecond_too(make_study):
    dimmed = rows("drug", gfp_exposure_ms=200, gfp_lamp=0.053)
    study = make_study(rows("control", gfp_exposure_ms=100, gfp_lamp=0.1) + dimmed)
    table = compare_groups(study, ["gfp_mean_corrected", "gfp_mean_per_ms", "length_px"]).loc[1]
    assert table["percent_of_control"].tolist() == pytest.approx([np.nan, np.nan, 100], nan_ok=True)
    assert "lamp" in table["note"].iloc[1]
    assert not any("per_ms" in line for line in lines_of(study))


def test_no_count_where_a_model_left_worms_unexplained(make_study):
    heaped = rows("drug", 6)[:12] + rows("drug", 4, complete=False, unexplained=1)[8:]
    study = make_study(rows("control") + heaped + rows("other", 5))
    table = compare_groups(study, ["worms_in_image", "length_px"])
    assert table["percent_of_control"].tolist() == pytest.approx(
        [100, np.nan, 50, 100, 100, 100], nan_ok=True
    )
    assert lines_of(study, ["worms_in_image"])[0].startswith("Not compared in \u201cdrug\u201d: the count")


def test_a_measure_that_most_of_a_group_lacks_is_not_compared(make_study):
    lacking = (
        rows("drug", 4)
        + rows("drug", 6, length_px=np.nan)
        + rows("other", 9)
        + rows("other", 1, length_px=np.nan)
    )
    table = compare_groups(make_study(rows("control") + lacking), ["length_px"])
    assert table["percent_of_control"].tolist() == pytest.approx([100, np.nan, 100], nan_ok=True)


def test_checks_come_gravest_first_in_a_line_each(make_study):
    study = make_study(
        rows("control", gfp_exposure_ms=100) + rows("drug", 4, gfp_exposure_ms=200), unit="worm"
    )
    first, *others = checks_of(study, ["gfp_mean_corrected", "length_px"])
    assert (first.gravity, first.groups, first.withholds) == (Gravity.WITHHELD, (1,), {"gfp_mean_corrected"})
    assert first.remedy.options == [Option("measure", "gfp_mean_per_ms")]
    assert [check.gravity for check in others] == [Gravity.DOUBT] * 2
    assert all(len(line) < 200 for line in lines_of(study))


def test_another_magnification_gives_no_percentage_of_an_intensity(make_study):
    study = make_study(rows("control", pixel_size_um=2.0) + rows("drug", pixel_size_um=4.0))
    percents = compare_groups(study, ["gfp_mean_corrected", "length_um"])["percent_of_control"][1]
    assert percents.tolist() == pytest.approx([np.nan, 100], nan_ok=True)


def test_an_exposure_that_differs_only_by_day_cancels(make_study):
    worms = [
        {"image": f"{name} {day}", "condition": name, "replicate": str(day), "gfp_exposure_ms": 10 * day,
         "gfp_mean_corrected": level * day}
        for name, level in (("control", 50.0), ("drug", 25.0)) for day in (1, 2, 4)
    ]  # fmt: skip
    table = compare_groups(make_study(worms[:-1]), ["gfp_mean_corrected"])
    assert table["percent_of_control"][1] == pytest.approx(50)


def test_a_replicate_must_be_given_for_all_images_or_none(make_study):
    with pytest.raises(WormsightError, match=r"no replicate for .drug 0"):
        make_study(rows("control", replicate="1") + rows("drug", replicate=""))


def test_replicates_are_the_same_however_they_are_typed(make_study):
    study = make_study(rows("control", replicate="Day 1") + rows("drug", replicate="day01"))
    assert set(study.images["replicate"]) == {"Day 1"}


def test_a_background_near_zero_does_not_differ(make_study):
    study = make_study(rows("control", gfp_background=0.1) + rows("drug", gfp_background=2))
    assert lines_of(study) == []


def test_a_control_without_included_worms(make_study):
    study = make_study(rows("control", included=False, exclusion="edge") + rows("drug", included=True))
    with pytest.raises(WormsightError, match="all 30 are excluded, most as 'edge'"):
        compare_groups(study, ["length_px"])
