"""A methods paragraph, with the versions and settings that were used."""

from dataclasses import asdict
from importlib.metadata import version
from platform import python_version

import pandas as pd

from wormsight.experiment.choices import Method, Unit
from wormsight.experiment.measures import pixel_sizes
from wormsight.experiment.study import Study
from wormsight.results.folder import ResultsFolder
from wormsight.wording import counted, listed

_LIBRARIES = ("NumPy", "SciPy", "pandas", "Matplotlib")

MEASURING = (
    "Length was measured along the midline from tip to tip, width across it, and volume as a solid of "
    "circular sections. Intensities are of raw pixels; those shared by two worms count toward neither's "
    "median or mean. Each worm's background, the interquartile mean of the nearest pixels at least a body "
    "width from any worm, was subtracted."
)


def segmenting(study: Study, folder: ResultsFolder) -> str:
    images, manifest = study.images, folder.manifest
    models = [model for model in images["model"].unique() if model]
    imported = int((images["model"] == "").sum())
    sentences = []
    if models:
        settings = asdict(manifest.settings)
        settings |= settings.pop("limits")
        given = ", ".join(
            f"{key.replace('_', ' ')} {value}" for key, value in settings.items() if value is not None
        )
        sentences.append(
            f"Worms in {counted(len(images) - imported, 'image')} were segmented with wormsight "
            f"{manifest.software} (model {listed(models, quoted=False)}; {given or 'border rule off'})."
        )
        checked = int((images["reviewed"] & (images["model"] != "")).sum())
        if checked or images["edited"][images["model"] != ""].any():
            edited = int(images["edited"][images["model"] != ""].sum())
            sentences.append(f"Of these images, {checked:,} were reviewed and {edited:,} edited.")
    if imported:
        sentences.append(f"The outlines in {counted(imported, 'image')} were imported or drawn.")
    if images["pixel_size_um"].notna().any():
        sentences.append(f"The pixel size was {pixel_sizes(images)}.")
    reasons = study.worms["exclusion"][~study.worms["included"]].value_counts()
    why = f" ({listed(reasons.index.str.replace('_', ' '), quoted=False)})" if len(reasons) else ""
    return " ".join([*sentences, f"Of {len(study.worms):,} worms, {reasons.sum():,} were excluded{why}."])


def testing(study: Study, results: pd.DataFrame, method: Method) -> str:
    unit = (
        "Each worm was one observation, although worms of one image are not independent."
        if study.unit == Unit.WORM
        else f"The unit of analysis was the {study.unit}, as the mean of its worms."
    )
    tests = results["test"][results["test"] != ""].value_counts().index
    if tests.empty:
        return f"{unit} No test was made."
    others = f" Where its conditions were not met: {'; '.join(tests[1:])}." if len(tests) > 1 else ""
    return (
        f"{unit} Each group was compared with the control (two-sided {tests[0]}), with "
        f"{'Bonferroni' if method == Method.ANOVA else 'Holm'} correction across the groups within each "
        f"measure.{others}"
    )


def effect_sizes(study: Study) -> str:
    if study.unit == Unit.REPLICATE:
        return (
            "The blocked model is value = group + replicate, with one pooled variance. On the log scale, the "
            "percentage of control is the geometric mean of the replicates' ratios. "
            "Intervals are 95 %, unadjusted."
        )
    return "The percentage of control is the ratio of means, with Fieller's 95 % interval, unadjusted."


def software() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return f"The analysis used wormsight {version('wormsight')} (Python {python_version()}, {libraries})."
