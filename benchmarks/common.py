"""What the benchmarks share: the public data, the scorer and the unit of time."""

import json
import subprocess
import sys
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"


def python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wormsight(*arguments: object) -> str:
    return python("-m", "wormsight", *arguments)


def yardstick() -> float:
    """Seconds that this machine needs for one pass of the SegBio paper's network."""
    return float(python(SHARED / "tools" / "yardstick.py"))


def score(truth: Path, predicted: Path) -> dict[str, float]:
    return json.loads(python(SHARED / "tools" / "score.py", truth, predicted))
