"""From C. elegans micrographs to per-worm measurements and a figure."""

import os
from typing import TYPE_CHECKING, Any

# ONNX Runtime reads this as it loads. Otherwise it stores a device id and queues events for upload.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, so that `wormsight --help` loads nothing heavy.
_PUBLIC = {
    "run_demo": "demo:demo",
    "Editor": "editing.editor:Editor",
    "Resegmenter": "editing.resegment:Resegmenter",
    "drawing": "editing:drawing",
    "masks": "editing:masks",
    "verdicts": "editing:verdicts",
    "WormsightError": "errors:WormsightError",
    "evaluate": "evaluation.evaluate:evaluate",
    "score_image": "evaluation.scores:score_image",
    "export_labels": "exchange.exporting:export_labels",
    "import_labels": "exchange.importing:import_labels",
    "analyze": "experiment.analysis:analyze",
    "draw_dots": "experiment.figures.dots:draw_dots",
    "Entry": "experiment.layout.layout:Entry",
    "Layout": "experiment.layout.layout:Layout",
    "LipidSettings": "experiment.lipid_counts:LipidSettings",
    "lipids": "experiment.lipids:lipids",
    "worm_table": "experiment.tables_in:worm_table",
    "Mask": "geometry.mask:Mask",
    "mean_taper": "geometry.taper:mean_taper",
    "find_fields": "images.discover:find_fields",
    "Field": "images.field:Field",
    "ReadOptions": "images.options:ReadOptions",
    "read_field": "images.read:read_field",
    "Assays": "measure.assays:Assays",
    "measure_field": "measure.field:measure_field",
    "segment_images": "results.batch:segment",
    "ResultsFolder": "results.folder:ResultsFolder",
    "Record": "results.record:Record",
    "Stroke": "segment.maps:Stroke",
    "load_model": "segment.model:load_model",
    "find_worms": "segment.pipeline:find_worms",
    "Limits": "segment.settings:Limits",
    "SegmentSettings": "segment.settings:SegmentSettings",
    "convert_checkpoint": "train.paper.convert:convert_checkpoint",
    "MarkedImages": "train.pixels.commands:MarkedImages",
    "compare_classifiers": "train.pixels.commands:compare_classifiers",
    "rank_attributes": "train.pixels.commands:rank_attributes",
    "train_tree": "train.pixels.commands:train_tree",
    "TreeRecipe": "train.pixels.recipe:TreeRecipe",
    "train_model": "train.run:train",
    "TrainSettings": "train.settings:TrainSettings",
    "read_settings": "train.settings:read_settings",
    "Flag": "worm:Flag",
    "Worm": "worm:Worm",
}

if TYPE_CHECKING:  # the same names, for editors
    from wormsight.demo import demo as _run_demo
    from wormsight.editing import drawing as drawing
    from wormsight.editing import masks as masks
    from wormsight.editing import verdicts as verdicts
    from wormsight.editing.editor import Editor as Editor
    from wormsight.editing.resegment import Resegmenter as Resegmenter
    from wormsight.errors import WormsightError as WormsightError
    from wormsight.evaluation.evaluate import evaluate as evaluate
    from wormsight.evaluation.scores import score_image as score_image
    from wormsight.exchange.exporting import export_labels as export_labels
    from wormsight.exchange.importing import import_labels as import_labels
    from wormsight.experiment.analysis import analyze as analyze
    from wormsight.experiment.figures.dots import draw_dots as draw_dots
    from wormsight.experiment.layout.layout import Entry as Entry
    from wormsight.experiment.layout.layout import Layout as Layout
    from wormsight.experiment.lipid_counts import LipidSettings as LipidSettings
    from wormsight.experiment.lipids import lipids as lipids
    from wormsight.experiment.tables_in import worm_table as worm_table
    from wormsight.geometry.mask import Mask as Mask
    from wormsight.geometry.taper import mean_taper as mean_taper
    from wormsight.images.discover import find_fields as find_fields
    from wormsight.images.field import Field as Field
    from wormsight.images.options import ReadOptions as ReadOptions
    from wormsight.images.read import read_field as read_field
    from wormsight.measure.assays import Assays as Assays
    from wormsight.measure.field import measure_field as measure_field
    from wormsight.results.batch import segment as _segment_images
    from wormsight.results.folder import ResultsFolder as ResultsFolder
    from wormsight.results.record import Record as Record
    from wormsight.segment.maps import Stroke as Stroke
    from wormsight.segment.model import load_model as load_model
    from wormsight.segment.pipeline import find_worms as find_worms
    from wormsight.segment.settings import Limits as Limits
    from wormsight.segment.settings import SegmentSettings as SegmentSettings
    from wormsight.train.paper.convert import convert_checkpoint as convert_checkpoint
    from wormsight.train.pixels.commands import MarkedImages as MarkedImages
    from wormsight.train.pixels.commands import compare_classifiers as compare_classifiers
    from wormsight.train.pixels.commands import rank_attributes as rank_attributes
    from wormsight.train.pixels.commands import train_tree as train_tree
    from wormsight.train.pixels.recipe import TreeRecipe as TreeRecipe
    from wormsight.train.run import train as _train_model
    from wormsight.train.settings import TrainSettings as TrainSettings
    from wormsight.train.settings import read_settings as read_settings
    from wormsight.worm import Flag as Flag
    from wormsight.worm import Worm as Worm

    segment_images = _segment_images
    train_model = _train_model
    run_demo = _run_demo
else:
    __all__ = list(_PUBLIC)

    def __getattr__(name: str) -> Any:
        if name not in _PUBLIC:
            raise AttributeError(f"module 'wormsight' has no attribute {name!r}")
        module, attribute = _PUBLIC[name].split(":")
        return getattr(__import__(f"wormsight.{module}", fromlist=[attribute]), attribute)

    def __dir__() -> list[str]:
        return __all__
