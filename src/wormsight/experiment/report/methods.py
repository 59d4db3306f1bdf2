"""A methods paragraph, with the versions and settings that were used."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from platform import python_version

import pandas as pd

from wormsight.experiment.choices import StatisticalTest, Unit
from wormsight.experiment.findings import Findings
from wormsight.experiment.measures import pixel_sizes
from wormsight.experiment.screens import HIT
from wormsight.experiment.study import Study
from wormsight.results.manifest import Manifest
from wormsight.wording import counted, listed

_LIBRARIES = ("NumPy", "SciPy", "pandas", "Matplotlib")

_OUTLINES = (
    "Length was measured along the midline from tip to tip, width across it, and volume as a solid of "
    "circular sections. Intensities are of raw pixels; those shared by two worms count toward neither's "
    "median or mean. Each worm's background, the interquartile mean of the nearest pixels at least a body "
    "width from any worm, was subtracted."
)


def segmenting(study: Study) -> str:
    images, manifests = study.images, [folder.manifest for folder in study.tables.folders.values()]
    models = [model for model in images["model"].unique() if model]
    imported = int((images["model"] == "").sum())
    sentences = []
    if models:
        versions = listed(dict.fromkeys(str(manifest.software) for manifest in manifests), quoted=False)
        settings = " or ".join(dict.fromkeys(_settings(manifest) for manifest in manifests))
        sentences.append(
            f"Worms in {counted(len(images) - imported, 'image')} were segmented with wormsight "
            f"{versions} (model {listed(models, quoted=False)}; {settings})."
        )
        checked, edited = (
            int(images[state][images["model"] != ""].sum()) for state in ("reviewed", "edited")
        )
        if checked or edited:
            sentences.append(f"Of these images, {checked:,} were reviewed and {edited:,} edited.")
    if imported:
        sentences.append(f"The outlines in {counted(imported, 'image')} were imported or drawn.")
    if images["pixel_size_um"].notna().any():
        sentences.append(f"The pixel size was {pixel_sizes(images)}.")
    if not images["distinct"].all():
        sentences.append("The planes and time points of a field were averaged, and its worms counted once.")
    worms = study.worms[study.worms["distinct"]]
    reasons = worms["exclusion"][~worms["included"] & ~worms["filtered"]].value_counts()
    why = f" ({listed(reasons.index.str.replace('_', ' '), quoted=False)})" if len(reasons) else ""
    sentences.append(f"Of {len(worms):,} worms, {reasons.sum():,} were excluded{why}.")
    if study.where:
        sentences.append(
            f"Only worms with {study.where.name} were analysed, which "
            f"left out {worms['filtered'].sum():,} more."
        )
    return " ".join(sentences)


def _settings(manifest: Manifest) -> str:
    settings = asdict(manifest.settings)
    settings |= settings.pop("limits")
    given = (
        f"{key.replace('_', ' ')} {value}" for key, value in settings.items() if value not in (None, (), "")
    )
    return ", ".join(given) or "border rule off"


def measuring(study: Study, measures: Sequence[str]) -> str:
    parts = [part for name in measures for part in study.parts_of(name)[::-1]]
    return " ".join(dict.fromkeys(filter(None, [_OUTLINES, *(part.method for part in parts)])))


def testing(study: Study, results: pd.DataFrame, method: StatisticalTest) -> str:
    sentences = [
        "Each worm was one observation, although worms of one image are not independent."
        if study.unit == Unit.WORM
        else f"The unit of analysis was the {study.unit}, as the mean of its worms."
    ]
    blocks = study.images["block"].nunique()
    if blocks > (study.images["replicate"].nunique() if study.unit == Unit.REPLICATE else 1):
        sentences.append("Each value was taken relative to the controls of its own plate and replicate.")
    tests = results["test"][results["test"] != ""].value_counts().index
    if tests.empty:
        return " ".join([*sentences, "No test was made."])
    whom = (
        "The chosen pairs of groups were compared"
        if "versus" in results
        else "Each group was compared with the control"
    )
    correction = "Bonferroni" if method == StatisticalTest.ANOVA else "Holm"
    sentences.append(f"{whom} (two-sided {tests[0]}), with {correction} correction within each measure.")
    if len(tests) > 1:
        sentences.append(f"Where the data called for it: {'; '.join(tests[1:])}.")
    if any(test.startswith("quasi") for test in tests):
        sentences.append(
            "Percentages of worms were compared by least squares with each unit weighted by its worms, and a "
            "dispersion estimated from the units, but at least a quarter of the binomial one."
        )
    return " ".join(sentences)


def effect_sizes(study: Study) -> str:
    if study.unit == Unit.REPLICATE:
        return (
            "The blocked model is value = group + replicate, with one pooled variance. On the log scale, the "
            "percentage of control is the geometric mean of the replicates' ratios. "
            "Intervals are 95 %, unadjusted."
        )
    return "The percentage of control is the ratio of means, with Fieller's 95 % interval, unadjusted."


def further(found: Findings) -> str:
    sentences = []
    if len(found.interactions):
        scales = listed(filter(None, found.interactions["scale"].unique()), quoted=False)
        sentences.append(
            "Interactions were tested by ANOVA (type II F-test) of the units' means, with plates and "
            f"replicates as blocks{f', on the {scales} scale' if scales else ''}."
        )
    if len(found.dose_responses):
        sentences.append(
            "EC50 values are from four-parameter logistic curves, fitted to the units' means by weighted "
            "least squares, with 95 % profile-likelihood intervals."
        )
    if found.screen:
        sentences.append(
            f"Z\u2032 is 1 - 3 (SD + SD) / |difference of the means| of each plate's control and "
            f"{found.study.groups[found.screen.positive].shown} wells. A well's robust z-score is its "
            "distance from the median of its plate's control wells, over 1.4826 times their median absolute "
            "deviation (for a percentage of worms, at least the binomial SD). A hit has a median score of "
            f"at least {HIT} in size."
        )
    return " ".join(sentences)


def software() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return f"The analysis used wormsight {version('wormsight')} (Python {python_version()}, {libraries})."
