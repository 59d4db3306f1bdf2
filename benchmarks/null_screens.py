"""How often screens with plate and day effects, and no true effect, give p < 0.05."""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from experiment.screens import null_screen
from experiment.studies import GFP

from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.lipids import lipid_results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screens", type=int, default=1000, help="half of one day, and half of three")
    screens, rng = parser.parse_args().screens // 2, np.random.default_rng(0)
    for days in (1, 3):
        found: dict[str, list[pd.DataFrame]] = {"analyze": [], "lipids": []}
        for _ in range(screens):
            study = null_screen(rng, days)
            found["analyze"].append(compare_groups(study, [GFP])[1:])
            found["lipids"].append(lipid_results(study)[1:])
        for command, tables in found.items():
            rows, percent = pd.concat(tables), pd.concat(tables)["percent_of_control"]
            print(
                f"{command}, {screens} screens of {days} day(s): p < 0.05 in {(rows['p'] < 0.05).mean():.1%} "
                f"of {len(rows):,} comparisons, and an adjusted one in "
                f"{np.mean([(table['p_adjusted'] < 0.05).any() for table in tables]):.1%} of screens; "
                f"percentages have the median {percent.median():.1f} and the mean {percent.mean():.1f}"
            )


if __name__ == "__main__":
    main()
