"""Importing, exporting and scoring labels."""

import json
import sys
from pathlib import Path
from typing import NamedTuple

from common import DATA, SHARED
from pycocotools import mask as coco_masks

from timings import clock
from timings.bench import Bench
from timings.table import Peer
from wormsight import evaluate, export_labels, import_labels, segment_images
from wormsight.exchange.exporting import FORMATS


class Labelled(NamedTuple):
    what: str
    truth: Path
    images: Path

    def imported(self, bench: Bench) -> Path:
        return bench.made(f"imported {self.what}", lambda out: import_labels(self.truth, self.images, out))


SETS = (
    Labelled("10 rafts, 114 worms", DATA / "rafts/truth.json", DATA / "rafts/images"),
    Labelled("50 wells, 710 worms", DATA / "bbbc010/train/truth.json", DATA / "bbbc010/train/brightfield"),
)


def importing(bench: Bench) -> None:
    if not (labelled := bench.pick(*SETS)):
        return
    what, truth, images = labelled
    peer = Peer("decoding the masks with pycocotools", bench.cost_of(lambda _: _decode(truth)).seconds)
    bench.command(f"coco: {what}", lambda out: ["import", truth, "--images", images, "--out", out])
    bench.call(f"coco: {what}", lambda out: import_labels(truth, images, out), peer=peer)
    for kind in FORMATS[1:] if bench.size == "small" else ():
        export_labels(labelled.imported(bench), kind, files := bench.fresh())
        bench.call(f"{kind}: {what}", lambda out, files=files: import_labels(files, images, out))


def exporting(bench: Bench) -> None:
    if not (labelled := bench.pick(*SETS)):
        return
    folder = labelled.imported(bench)
    bench.command(f"coco: {labelled.what}", lambda out: ["export", folder, "--format", "coco", "--out", out])
    for kind in FORMATS:
        bench.call(f"{kind}: {labelled.what}", lambda out, kind=kind: export_labels(folder, kind, out))


def evaluating(bench: Bench) -> None:
    if not (labelled := bench.pick(*SETS)):
        return
    what, truth, images = labelled
    segment_images(images, found := bench.fresh(), model=bench.model)
    export_labels(found, "coco", exported := bench.fresh())
    scorer = clock.of_process(sys.executable, SHARED / "tools/score.py", truth, exported)
    peer = Peer("score.py", scorer.seconds)
    bench.command(f"{what}, no pictures", lambda _: ["evaluate", found, truth, "--no-pictures"], peer=peer)
    bench.command(what, lambda _: ["evaluate", found, truth])
    bench.call(what, lambda _: evaluate(found, truth))


def _decode(truth: Path) -> None:
    for annotation in json.loads(truth.read_text())["annotations"]:
        runs = annotation["segmentation"]
        coco_masks.decode(coco_masks.frPyObjects(runs, *runs["size"]))
