"""Reading SegBio's files: training folders, both annotators' output, and the editor's export."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from scipy.optimize import linear_sum_assignment

from wormsight.errors import WormsightError
from wormsight.exchange.label_images import worms_of_labels
from wormsight.exchange.labels import Labels, Outlines, check_same_size, decode_json
from wormsight.geometry.mask import Mask, Shape
from wormsight.images import limits
from wormsight.images.faults import blaming
from wormsight.images.field import ChannelSource, Field, FieldSource
from wormsight.images.formats.matlab import read_variable, variable_shape
from wormsight.images.survey.channels import LONE_CHANNEL
from wormsight.worm import Point, Worm

_EDITOR_SHAPE = (512, 512)
_HEAD_REACH = 0.3  # of the worm's length: how far from a tip a click may lie


class _Annotation(msgspec.Struct):
    centerline_points: list[Point]
    max_width_px: float
    worm_id: int = 0
    head_point: Point | None = None
    notes: str = ""
    width_multiplier: float = 1.0


class _Annotations(msgspec.Struct):
    annotations: list[_Annotation]
    image_shape: list[int] = []


def training_folder(out: Path, name: str) -> Labels:
    """`out` is the folder's out.mat."""
    image, own_image = out.with_name("in.mat"), None
    if image.exists():
        with blaming(image):
            count = (*variable_shape(image, "in"), 1)[2]
        order = [1, 0, *range(2, count)] if count > 1 else []  # the second is bright-field
        channels = tuple(ChannelSource(f"ch{index + 1}", image, index) for index in order)
        own_image = FieldSource(name, channels or (ChannelSource(LONE_CHANNEL, image),))
    return Labels(out, name, partial(_read_training_folder, out), is_exact=True, own_image=own_image)


def _read_training_folder(out: Path, field: Field) -> Outlines:
    labels = read_variable(out, "out")
    check_same_size(labels.shape, field.shape)
    return _with_heads(worms_of_labels(labels), out.with_name("head_coords.mat"))


def read_measures(path: Path, field: Field) -> Outlines:
    rows = read_variable(path, "measures")
    limits.check_limit("objects", len(rows), limits.MAX_OBJECTS)
    masks = [row[4] for row in rows if row[4].size]
    for mask in masks:
        check_same_size(mask.shape, field.shape)
    worms = [Worm.from_mask(Mask.of(mask), "imported") for mask in masks if mask.any()]
    stem = path.name[: -len("_measures.mat")]
    return _with_heads(worms, path.with_name(f"{stem}head_coords.mat"))


def _with_heads(worms: list[Worm], clicks_file: Path) -> Outlines:
    """The clicks are in no order, and some worms have none. A click without a worm is an unlabelled worm."""
    if not clicks_file.exists():
        return Outlines(worms)
    with blaming(clicks_file):
        clicks = read_variable(clicks_file, "head_coords").reshape(-1, 2).astype(float) - 1
    too_far = 1e9
    costs = np.full((len(worms), len(clicks)), too_far)
    for cost, worm in zip(costs, worms, strict=True):
        if worm.midline is not None:
            distances = np.linalg.norm(clicks[:, None] - worm.midline, axis=2)
            to_body, to_tip = distances.min(axis=1), distances[:, [0, -1]].min(axis=1)
            is_near = (to_body < worm.width) & (to_tip < _HEAD_REACH * worm.length)
            cost[is_near] = (to_body + 0.1 * to_tip)[is_near]
    heads = {w: c for w, c in zip(*linear_sum_assignment(costs), strict=True) if costs[w, c] < too_far}
    worms = [
        worm.with_head_near(tuple(clicks[heads[w]])) if w in heads else worm for w, worm in enumerate(worms)
    ]
    return Outlines(worms, complete=len(clicks) <= len(worms))


def is_annotation_file(path: Path) -> bool:
    """COCO files are often named alike, and they alone list their images."""
    return "images" not in decode_json(path, dict[str, msgspec.Raw], "label file")


def read_annotations(path: Path, field: Field) -> Outlines:
    file = decode_json(path, _Annotations, "SegBio annotation file")
    check_same_size(tuple(file.image_shape[:2]) or field.shape, field.shape)
    limits.check_limit("objects", len(file.annotations), limits.MAX_OBJECTS)
    return Outlines([_drawn(annotation, field.shape) for annotation in file.annotations])


def _drawn(annotation: _Annotation, shape: Shape) -> Worm:
    width = annotation.max_width_px * annotation.width_multiplier
    worm = Worm.from_clicks(annotation.centerline_points, width, shape)
    if annotation.head_point:
        # Grown again once the head is known, since the taper differs between the ends.
        clicks = worm.with_head_near(annotation.head_point).clicks
        worm = replace(Worm.from_clicks(clicks, width, shape), head_confidence=1.0, head_set_by="person")
    return replace(worm, origin="imported", number=annotation.worm_id, note=annotation.notes)


def read_editor_labels(path: Path, field: Field) -> Outlines:
    """The editor saves 512 x 512 labels whatever the image's size; any other size must be the image's."""
    limits.check_file(path, limits.MAX_LABEL_BYTES)
    try:
        labels = np.load(path, mmap_mode="r", allow_pickle=False)
    except ValueError as error:
        raise WormsightError(
            "not a whole array of numbers; one that holds Python objects is never opened"
        ) from error
    if labels.shape != _EDITOR_SHAPE or field.shape == _EDITOR_SHAPE:
        check_same_size(labels.shape, field.shape)
        return Outlines(worms_of_labels(np.array(labels)))
    rows, columns = (((np.arange(size) + 0.5) * _EDITOR_SHAPE[0] / size).astype(int) for size in field.shape)
    note = "Labels of 512 x 512 pixels were stretched to their images' size."
    return Outlines(worms_of_labels(labels[np.ix_(rows, columns)]), notes=(note,))
