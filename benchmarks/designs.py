"""Simulated experiments of known truth: tests of shares and of interactions without an effect, and EC50s."""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from experiment.screens import dose_study, factorial_study
from experiment.studies import GFP

from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.defined import with_definitions
from wormsight.experiment.doses import dose_responses
from wormsight.experiment.interactions import interactions_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=300, help="of each design")
    count, rng = parser.parse_args().experiments, np.random.default_rng(0)
    for days in (0, 4):
        p = []
        for _ in range(count):
            study = with_definitions(factorial_study(rng, days), "long=length>100")
            p.append([compare_groups(study, ["long"])["p"][1], *interactions_of(study, [GFP, "long"])["p"]])
        share, signal, of_shares = np.mean(np.less(p, 0.05), axis=0)
        print(
            f"Four {'days' if days else 'wells'}, no effect: p < 0.05 in {share:.1%} of tests of a share, "
            f"{signal:.1%} of interactions, and {of_shares:.1%} of interactions of a share"
        )
    for days in (1, 3):
        studies = (with_definitions(dose_study(rng, days), "long=length>100") for _ in range(count))
        fits = pd.concat(dose_responses(study, [GFP, "long"]) for study in studies)
        for measure, rows in fits.groupby("measure"):
            print(
                f"EC50 of 7, {days} day(s), {measure}: median {rows['ec50'].median():.2f}, median error "
                f"{(rows['ec50'] / 7 - 1).abs().median():.1%}, none in {rows['ec50'].isna().mean():.1%}, "
                f"in the interval in {((rows['ec50_low'] < 7) & (rows['ec50_high'] > 7)).mean():.1%}"
            )


if __name__ == "__main__":
    main()
