"""From C. elegans micrographs to per-worm measurements and a figure."""

import os
from pkgutil import resolve_name
from typing import Any

# ONNX Runtime reads this as it loads. Otherwise it stores a device id and queues events for upload.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, so that `wormsight --help` loads nothing heavy.
_PUBLIC = {
    "segment_images": "results.batch:segment",
    "worm_table": "experiment.tables_in:worm_table",
    "analyze": "experiment.analysis:analyze",
    "lipids": "experiment.lipids:lipids",
    "evaluate": "evaluation.evaluate:evaluate",
    "import_labels": "exchange.importing:import_labels",
    "export_labels": "exchange.exporting:export_labels",
    "train_model": "train.run:train",
    "train_tree": "train.pixels.commands:train_tree",
    "rank_attributes": "train.pixels.commands:rank_attributes",
    "compare_classifiers": "train.pixels.commands:compare_classifiers",
    "convert_checkpoint": "train.paper.convert:convert_checkpoint",
    "run_demo": "demo:demo",
    "find_worms": "segment.pipeline:find_worms",
    "load_model": "segment.model:load_model",
    "Assays": "measure.assays:Assays",
    "Editor": "editing.editor:Editor",
    "Field": "images.field:Field",
    "Limits": "segment.settings:Limits",
    "MarkedImages": "train.pixels.commands:MarkedImages",
    "ReadOptions": "images.options:ReadOptions",
    "ResultsFolder": "results.folder:ResultsFolder",
    "SegmentSettings": "segment.settings:SegmentSettings",
    "TrainSettings": "train.settings:TrainSettings",
    "TreeRecipe": "train.pixels.recipe:TreeRecipe",
    "Worm": "worm:Worm",
    "WormsightError": "errors:WormsightError",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'wormsight' has no attribute {name!r}")
    return resolve_name(f"wormsight.{_PUBLIC[name]}")


def __dir__() -> list[str]:
    return __all__
