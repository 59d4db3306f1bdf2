"""Writing one COCO file for a results folder."""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec.json import encode
from msgspec.structs import asdict

from wormsight.exchange import rle
from wormsight.exchange.attributes import attributes_of
from wormsight.geometry.mask import Mask, Shape
from wormsight.results.record import Record
from wormsight.worm import Worm

_VISIBLE = 2


def coco_content(records: Iterable[Record]) -> Iterator[bytes]:
    """In pieces, so that memory does not grow with the number of worms."""
    images: list[dict] = []
    count = 0
    yield b'{"annotations":['
    for image_id, record in enumerate(records, start=1):
        height, width = record.shape
        images.append(
            {
                "id": image_id,
                "file_name": record.source.name,
                "height": height,
                "width": width,
                "complete": record.complete and not any(worm.is_unexplained for worm in record.worms),
            }
        )
        annotations = [_annotation(worm, record.shape) for worm in record.real_worms]
        annotations += [_region(mask, record.shape) | {"iscrowd": 1} for mask in record.ignored]
        for annotation in annotations:
            count += 1
            yield b",\n" * (count > 1) + encode({"id": count, "image_id": image_id} | annotation)
    categories = [{"id": 1, "name": "worm", "keypoints": ["head", "tail"]}]
    yield b'],\n"images":' + encode(images) + b',\n"categories":' + encode(categories) + b"}\n"


def _region(mask: Mask, shape: Shape) -> dict:
    return {
        "category_id": 1,
        "iscrowd": 0,
        "area": mask.area,
        "bbox": [mask.left, mask.top, mask.right - mask.left, mask.bottom - mask.top],
        "segmentation": {"size": shape, "counts": rle.encode(mask, shape)},
    }


def _annotation(worm: Worm, shape: Shape) -> dict:
    annotation = _region(worm.mask, shape) | {"score": float(worm.confidence)} | asdict(attributes_of(worm))
    if worm.midline is None:
        return annotation
    head, tail = (
        np.clip(worm.midline[[0, -1]].astype(float), 0, (shape[1] - 1, shape[0] - 1)).round(1).tolist()
    )
    keypoints = [*head, _VISIBLE, *tail, _VISIBLE]
    return annotation | {"keypoints": keypoints, "num_keypoints": 2}
