"""Three real experiments, from the raw files to their reports."""

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from common import DATA, wormsight

from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.results.folder import ResultsFolder


def analysed(out: Path, layout: Path, control: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    wormsight("analyze", out, "--layout", layout, "--control", control)
    return pd.read_csv(out / "comparisons.csv"), pd.read_csv(out / "profile-means.csv")


def listed_by(out: Path, condition_of) -> Path:
    entries = [Entry(condition_of(name), name) for name in ResultsFolder.open(out).names()]
    Layout(tuple(entries)).save(out / "layout.csv")
    return out / "layout.csv"


def bbbc010(out: Path, labels: bool) -> None:
    wells, channels = DATA / "bbbc010" / "train", ["--channels", "bright=_w2_,sytox=_w1_"]
    source = ["import", wells / "truth.json", "--images"] if labels else ["segment"]
    wormsight(*source, wells, *channels, "--out", out)
    table, _ = analysed(out, DATA / "bbbc010" / "plate-map.csv", "ampicillin")
    by_well = pd.read_excel(out / "tables.xlsx", "By well")
    for measure in ("straightness", "curvature", "sytox_mean_corrected"):
        row = table[table["measure"] == measure].iloc[1]
        treated, untreated = (rows[measure].to_numpy() for _, rows in by_well.groupby("condition"))
        above = (untreated[:, None] > treated).mean()
        print(
            f"BBBC010, {measure}: untreated is {row.percent_of_control:.0f} % of ampicillin, "
            f"p = {row.p_adjusted:.1g}, AUC over wells {max(above, 1 - above):.3f}"
        )


def gfp_pairs(out: Path) -> None:
    wormsight("segment", DATA / "unlabelled" / "gfp-pairs", "--out", out)
    table, profiles = analysed(out, listed_by(out, lambda name: name.split("_")[0]), "pL")
    for row in table[table["measure"] == "length_um"].itertuples():
        profile = profiles[
            (profiles["condition"] == row.condition) & (profiles["measure"] == "d1_normalised")
        ]
        print(f"gfp-pairs, {row.condition}: {row.worms} worms of {row.mean:.0f} µm; {peak(profile)}")


def bbbc012(out: Path) -> None:
    wormsight("segment", DATA / "unlabelled" / "bbbc012", "--out", out)
    _, profiles = analysed(out, listed_by(out, lambda name: name.split("_")[1]), "M08")
    for well, profile in profiles[profiles["measure"] == "w3_normalised"].groupby("condition"):
        print(f"bbbc012, {well}, pharynx marker: {peak(profile)}")
    bins = pd.read_csv(out / "profiles.csv").query("included").dropna(subset="w3_mean")
    peaks = bins.loc[bins.groupby(["image", "worm"])["w3_mean"].idxmax()]
    sure = peaks[peaks["head_sure"]]
    print(
        f"bbbc012: the marker peaks in the front half of {(sure['position'] < 0.5).sum()} of the {len(sure)} "
        f"worms with a sure head; {len(peaks) - len(sure)} are unsure. The marker was not used to find heads."
    )


def peak(profile: pd.DataFrame) -> str:
    if profile.empty:
        return "no worm with a sure head"
    top = profile.loc[profile["mean"].idxmax()]
    return f"the profile of {top['n']} {top['unit']}s peaks {top['position']:.0%} of the way from the head"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["bbbc010-labels", "bbbc010", "gfp-pairs", "bbbc012"])
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the reports")
    arguments = parser.parse_args()
    studies = {
        "bbbc010-labels": lambda out: bbbc010(out, labels=True),
        "bbbc010": lambda out: bbbc010(out, labels=False),
        "gfp-pairs": gfp_pairs,
        "bbbc012": bbbc012,
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name in [arguments.only] if arguments.only else studies:
            studies[name]((arguments.keep or Path(scratch)) / name)


if __name__ == "__main__":
    main()
