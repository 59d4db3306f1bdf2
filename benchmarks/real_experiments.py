"""Real experiments, from the raw files to their reports."""

import argparse
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, wormsight

from wormsight.errors import WormsightError
from wormsight.experiment.analysis import analyze
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.lipid_counts import LipidSettings, with_lipids
from wormsight.experiment.lipids import lipid_results
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables
from wormsight.progress import unwatched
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


def dead(out: Path, labels: bool) -> None:
    """The limits were chosen on these wells' labels."""
    wells, channels = DATA / "bbbc010" / "train", ["--channels", "bright=_w2_,sytox=_w1_"]
    source = ["import", wells / "truth.json", "--images"] if labels else ["segment"]
    wormsight(*source, wells, *channels, "--out", out)
    gates = {"rods": "curvature<1", "straight": "straightness>0.95", "stained": "sytox>100"}
    layout, define = DATA / "bbbc010" / "plate-map.csv", [f"{name}={gate}" for name, gate in gates.items()]
    done = analyze(
        out, layout, "ampicillin", positive_control="untreated", define=define, measures=list(gates)
    )
    for row in done.screen.plates.itertuples():
        print(
            f"BBBC010, {gates[row.measure]}: {row.control_mean:.0f} % dead with ampicillin and "
            f"{row.positive_mean:.0f} % without, Z' = {row.z_prime:.2f}"
        )


def sham_lipids(out: Path, splits: int = 200) -> None:
    """The untreated wells, dealt at random into a vehicle and a sham group, in three experiments."""
    wells, rng = DATA / "bbbc010" / "train", np.random.default_rng(0)
    wormsight("import", wells / "truth-fluorescence.json", "--images", wells / "fluorescence", "--out", out)
    tables = Tables.of(ResultsFolder.open(out))
    for share in (0.35, 2):
        rows = []
        for _ in range(splits):
            names = enumerate(rng.permutation(tables.images["image"]))
            entries = [Entry("ab"[n % 2], name, replicate=str(n // 2 % 3)) for n, name in names]
            study = Study.of(tables, Layout(tuple(entries)), "a")
            with suppress(WormsightError):  # a vehicle that saturates
                rows.append(
                    lipid_results(with_lipids(study, LipidSettings(share=share), unwatched)[0]).loc[1]
                )
        table = pd.DataFrame(rows)
        print(
            f"{len(rows)} sham splits of {splits} with a share of {share}: "
            f"p < 0.05 in {(table['p'] < 0.05).mean():.1%}"
        )
        for column in ("percent_of_control", "percent_mean"):
            percent = table[column].astype(float)
            print(
                f"  {column}: median {percent.median():.0f}, mean {percent.mean():.0f}, "
                f"quartiles {percent.quantile(0.25):.0f} and {percent.quantile(0.75):.0f}"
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
    studies = {
        "bbbc010-labels": lambda out: bbbc010(out, labels=True),
        "bbbc010": lambda out: bbbc010(out, labels=False),
        "gfp-pairs": gfp_pairs,
        "bbbc012": bbbc012,
        "dead-labels": lambda out: dead(out, labels=True),
        "dead": lambda out: dead(out, labels=False),
        "sham-lipids": sham_lipids,
    }
    parser.add_argument("--only", choices=studies)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the reports")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in [arguments.only] if arguments.only else studies:
            studies[name]((arguments.keep or Path(scratch)) / name)


if __name__ == "__main__":
    main()
