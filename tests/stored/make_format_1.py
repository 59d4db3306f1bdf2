"""How format-1.zip was made. It runs only with release 0.1.0, and the zip file must never be made again."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import tifffile

import wormsight as ws
from wormsight.app.control.conditions import Conditions
from wormsight.app.control.preferences import Preferences
from wormsight.editing import drawing, verdicts
from wormsight.editing.resegment import Resegmenter
from wormsight.segment.maps import Stroke
from wormsight.simulate.field import simulate_field

root = Path(sys.argv[1])
(images := root / "images").mkdir(parents=True)
for seed, well in enumerate(("B02", "B03", "C02", "C03")):
    field, _ = simulate_field(seed, shape=(170, 220), count=3, width=8, signal=100 + 100 * (seed % 2))
    tifffile.imwrite(images / f"{well}_w1.tif", (field.image // 64).astype(np.uint8), compression="zlib")
    tifffile.imwrite(
        images / f"{well}_w2.tif", (field.channels["gfp"] // 8).astype(np.uint8), compression="zlib"
    )

options = ws.ReadOptions(channels="bright=w1,gfp=w2", pixel_size=9.0)
settings = ws.SegmentSettings(limits=ws.Limits(min_length=30))
folder = ws.segment_images(images, root / "results", options=options, settings=settings, workers=1).folder
with folder.writing():
    editor = ws.Editor(folder, "B02_w1.tif")
    editor.apply(verdicts.exclude, 1, "burst")
    editor.apply(verdicts.flip, 2)
    editor.apply(verdicts.set_note, 2, "coiled µ")
    editor.apply(drawing.redraw, 3, width=9)
    editor.open("B03_w1.tif")
    seed_stroke = Stroke("seed", tuple(map(tuple, editor.record.worms[0].midline[20:80:10].tolist())), 2)
    editor.apply(Resegmenter(ws.load_model(), editor.field).stroke, seed_stroke)
    editor.open("C02_w1.tif")
    editor.apply(verdicts.accept)
    folder.write_tables()
conditions = Conditions(folder.path, folder.names())
entries = [replace(e, condition="drug" if "03" in e.image else "vehicle") for e in conditions.layout.entries]
conditions._store(replace(conditions.layout, entries=tuple(entries)))
Preferences(inputs=(images,), images=4, options=options).write(folder.path)

teacher = ws.segment_images(images, root / "teacher", options=options, workers=1).folder
for record in teacher.records():
    teacher.save(verdicts.accept(record))
ws.train_tree(ws.MarkedImages([teacher.path]), root / "tree.model", ws.TreeRecipe())
paper = {
    "size": 128, "depth": 2, "filters": 4, "batch": 3, "learning_rate": 0.03, "rate_step": 80,
    "boundary_width": 4, "seed_width": 8, "augmentation": {"copies": 1},
    "postprocessing": {"foreground_threshold": 0.5},
}  # fmt: skip
tiny = {"recipe": "paper", "device": "cpu", "mixed_precision": False, "steps": 150, "paper": paper}
ws.train_model([teacher.path], root / "scratch" / "watershed.model", msgspec.convert(tiny, ws.TrainSettings))
(root / "scratch" / "watershed.model").rename(root / "watershed.model")
for scratch in ("teacher", "scratch"):
    shutil.rmtree(root / scratch)
