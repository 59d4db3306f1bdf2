"""Imports every labelled set that the shipped model learns from: labels.py DATA OUT."""

import json
import sys
from pathlib import Path

from PIL import ExifTags, Image

from wormsight import import_labels

LATER = "mating-agar"  # joins with labs/validation, so that Teach can be measured on it
WITHOUT_WORMS = ("well[23489]_*", "well5_640_*")  # of eggs-and-tracks; model-labelled


def imported(truth: Path, images: Path, out: Path) -> None:
    if problems := import_labels(truth, images, out).problems:
        sys.exit("\n".join(problems))


def as_stored(images: Path, out: Path) -> Path:
    """These labels lie on the pixels as they are stored, so a copy drops any EXIF turn."""
    files = list(images.iterdir())
    if not any(
        f.suffix == ".jpg" and Image.open(f).getexif().get(ExifTags.Base.Orientation, 1) != 1 for f in files
    ):
        return images
    out.mkdir(parents=True, exist_ok=True)
    for file in files:
        Image.open(file).save(out / file.name, quality="keep")
    return out


def main(data: Path, out: Path) -> None:
    wells = data / "bbbc010" / "train"
    imported(wells / "truth.json", wells / "brightfield", out / "bright")
    imported(wells / "truth-fluorescence.json", wells / "fluorescence", out / "fluorescence")
    for name in ("rafts", "worme"):
        imported(data / name / "truth.json", data / name / "images", out / name)
    for lab in sorted(data.glob("labs/*/*/")):
        part = "labs" if lab.parent.name == "train" and lab.name != LATER else "later"
        imported(
            lab / "truth.json", as_stored(lab / "images", out / "copies" / lab.name), out / part / lab.name
        )

    agar = data / "unlabelled" / "eggs-and-tracks"
    files = sorted(file for pattern in WITHOUT_WORMS for file in agar.glob(pattern))
    images = [
        {
            "id": number,
            "file_name": file.name,
            "width": Image.open(file).width,
            "height": Image.open(file).height,
        }
        for number, file in enumerate(files)
    ]
    (out / "tracks.json").write_text(json.dumps({"images": images, "annotations": []}))
    imported(out / "tracks.json", agar, out / "labs" / "tracks")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
