"""Writing SegBio's files: training folders, and the layers and sizes that its editor exports."""

import io

import cv2
import numpy as np
from scipy.io import savemat

from wormsight.exchange.label_images import label_plane
from wormsight.geometry.scaling import resized
from wormsight.results.cells import csv_text
from wormsight.results.record import Record
from wormsight.segment.maps import Maps
from wormsight.segment.model import Model
from wormsight.segment.strokes import layers


def training_files(record: Record) -> dict[str, bytes]:
    """Each file's content, by the ending that follows the image's stem."""
    image, worms = record.read_field().image, record.real_worms
    if image.dtype != np.uint8:  # SegBio divides by 255 whatever the depth
        image = cv2.normalize(image, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    heads = [worm.midline[0] + 1 for worm in worms if worm.midline is not None and worm.head_is_sure]
    variables = {
        "in": image,
        "out": label_plane(worms, record.shape),
        "head_coords": np.reshape(heads, (-1, 2)),
    }
    files = {}
    for name, value in variables.items():
        savemat(content := io.BytesIO(), {name: value}, do_compression=True)
        files[f"/{name}.mat"] = content.getvalue()
    return files


def editor_files(record: Record, model: Model | None) -> dict[str, bytes]:
    """At the image's own size. The layers are the model's, or else the worms', with a person's strokes."""
    labels = label_plane(record.real_worms, record.shape)
    maps = (
        model.predict(record.read_field(), record.settings.worm_width) if model else _maps_of(record, labels)
    )
    np.save(content := io.BytesIO(), labels.astype(np.int32))
    files = {".npy": content.getvalue(), "_sizes.csv": _sizes(record)}
    for name, layer in zip(("boundary", "seed"), layers(maps, record.guidance, record.shape), strict=True):
        full_size = resized(layer * np.uint8(255), record.shape) > 127
        files[f"_{name}.png"] = cv2.imencode(".png", full_size * np.uint8(255))[1].tobytes()
    return files


def _maps_of(record: Record, labels: np.ndarray) -> Maps:
    boundary = cv2.morphologyEx(labels.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    seed = np.zeros(record.shape, np.float32)
    for worm in record.real_worms:
        if worm.midline is None:
            seed[worm.mask.box][worm.mask.pixels & ~boundary[worm.mask.box]] = 1
        else:
            trim = round(0.15 * len(worm.midline))
            cv2.polylines(seed, [np.rint(worm.midline[trim:-trim]).astype(np.int32)], False, 1, 2)
    return Maps((labels > 0).astype(np.float32), boundary.astype(np.float32), seed)


def _sizes(record: Record) -> bytes:
    rows = [["Area", "Lengths", "Widths", "Ratios", "Label", "Included"]]
    for worm in sorted(record.real_worms, key=lambda worm: worm.number):
        sizes = [
            f"{size:.2f}" if np.isfinite(size) else ""
            for size in (worm.length, worm.width, worm.length / worm.width)
        ]
        rows.append([str(worm.mask.area), *sizes, str(worm.number), str(worm.included)])
    return csv_text(rows).encode()
