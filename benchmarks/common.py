"""What the benchmarks share: the public data, the scorer and the unit of time."""

import json
import subprocess
import sys
from collections.abc import Callable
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


def truth_of_some(truth: Path, keep: Callable[[str], bool], out: Path) -> Path:
    """A copy of a COCO file with only the images whose names pass."""
    coco = json.loads(truth.read_text())
    coco["images"] = [image for image in coco["images"] if keep(image["file_name"])]
    numbers = {image["id"] for image in coco["images"]}
    coco["annotations"] = [worm for worm in coco["annotations"] if worm["image_id"] in numbers]
    out.write_text(json.dumps(coco))
    return out


def segmented_and_scored(truth: Path, images: Path, out: Path, model: Path | None = None) -> dict[str, float]:
    """Default settings, through the command line, on the images that the truth lists."""
    files = [images / image["file_name"] for image in json.loads(truth.read_text())["images"]]
    wormsight("segment", *files, "--out", out, *(("--model", model) if model else ()))
    wormsight("export", out, "--format", "coco", "--out", out / "found.json")
    return score(truth, out / "found.json")
