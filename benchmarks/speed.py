"""Time every feature, beside the yardstick or a peer in the same run, and print one table with the goals.

A yardstick is one pass of the SegBio paper's network on this machine. Run it while nothing else does.
"""

import argparse
import os
import sys
import tempfile
import traceback
from pathlib import Path
from pkgutil import resolve_name

from common import yardstick
from timings.bench import SIZES, Bench
from timings.table import table_of

# In the order of the run. Training is last, since PyTorch would weigh on what follows it.
FEATURES = {
    "start": "segmenting:start",
    "segment": "segmenting:segment",
    "labs": "segmenting:labs",
    "assays": "segmenting:assays",
    "steps": "steps:steps",
    "scale": "scale:scale",
    "files": "scale:files",
    "import": "labels:importing",
    "export": "labels:exporting",
    "evaluate": "labels:evaluating",
    "analyze": "experiments:analyze",
    "screen": "experiments:screen",
    "lipids": "experiments:lipids",
    "pixels": "pixels:pixels",
    "app": "app:app",
    "train": "training:train",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument(
        "--sizes", nargs="+", choices=SIZES, default=SIZES[:2], help="huge is left out unless it is named"
    )
    parser.add_argument("--model", type=Path, help="to segment with, instead of the shipped one")
    chosen, rows, failed = parser.parse_args(), [], []
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile the sources anew
    before = yardstick()
    with tempfile.TemporaryDirectory() as scratch:
        for feature in (feature for feature in FEATURES if feature in chosen.features):
            for size in chosen.sizes:
                print(f"{feature}, {size}", file=sys.stderr, flush=True)
                bench = Bench(feature, size, size == chosen.sizes[0], Path(scratch), chosen.model)
                try:
                    resolve_name(f"timings.{FEATURES[feature]}")(bench)
                except Exception:  # the other features' minutes are not lost
                    traceback.print_exc()
                    failed.append(f"{feature} ({size})")
                rows += bench.rows
    after = yardstick()
    unit = min(before, after)
    print(f"One yardstick is {unit:.3f} s: the less of {before:.3f} s before and {after:.3f} s after.")
    print("Times are for each image where a row says so. Those of commands include the start.\n")
    print(table_of(rows, unit))
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
