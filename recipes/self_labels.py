"""Lets a model label images, so that the next one learns their look: self_labels.py MODEL IMAGES OUT."""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from wormsight import ResultsFolder, segment_images
from wormsight.geometry.mask import Mask, coverage
from wormsight.geometry.scaling import resized
from wormsight.segment.model_file import ModelFile
from wormsight.segment.tracing.model import TracingModel

SURE = 0.55  # the probability from which an outline becomes a label
SUSPECT = 0.15  # other foreground above this is neither worm nor background


def main(model_path: Path, images: Path, out: Path) -> None:
    segment_images(images, out, model=model_path)
    folder, model = ResultsFolder.open(out), TracingModel(ModelFile.read(model_path))
    for record in list(folder.records()):
        field = record.read_field()
        sure = [replace(w, flags=frozenset()) for w in record.real_worms if w.confidence >= SURE]
        width = float(np.median([worm.width for worm in sure] or [15]))
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(2 * width),) * 2)
        maps = model.predict(field)
        foreground = np.max([resized(m.foreground, field.shape) for m in (maps, *maps.other_scales)], axis=0)
        labelled = cv2.dilate(np.uint8(coverage((worm.mask for worm in sure), field.shape) > 0), disc)
        suspect = cv2.dilate(np.uint8((foreground > SUSPECT) & (labelled == 0)), disc, iterations=2) > 0
        ignored = (Mask.of(suspect),) if suspect.any() else ()
        folder.save(replace(record, worms=tuple(sure), ignored=ignored, reviewed=True), field)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
