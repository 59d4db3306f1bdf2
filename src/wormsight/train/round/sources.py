"""An image of round objects with its targets, reduced once to what crops are cut from."""

from dataclasses import dataclass

import numpy as np

from wormsight.geometry.mask import coverage
from wormsight.geometry.scaling import Pyramid, resized
from wormsight.measure.background import surely_empty
from wormsight.segment.tone import toned
from wormsight.segment.watershed.pieces import depth_of
from wormsight.segment.watershed.scale import ROUND_DIAMETER
from wormsight.train.examples import Example

_RIM = 0.25  # shares of an object's inner radius
_CORE = 0.5


@dataclass(frozen=True, eq=False)
class Source:
    """Positions and sizes are in pixels of the original image."""

    image: Pyramid
    shape: tuple[int, int]
    maps: np.ndarray  # uint8 (height, width, 4): foreground, boundary, seed, and where they are known
    sizes: np.ndarray  # uint8: 16 times the logarithm of the diameter of the object at each pixel
    centres: np.ndarray
    diameter: float  # of its median object


def source_of(example: Example, usual_diameter: float) -> Source:
    """`usual_diameter` stands in where the image has no object."""
    record = example.record
    diameter = diameter_of(example) if record.real_worms else usual_diameter
    image = Pyramid(toned(example.read().image)).at(min(1.0, 1.5 * ROUND_DIAMETER / diameter))
    maps, sizes = np.zeros((*record.shape, 4), np.uint8), np.zeros(record.shape, np.uint8)
    for worm in record.real_worms:
        mask = worm.mask
        # Where the image's edge cuts an object, it has no rim.
        top, left = max(mask.top - 1, 0), max(mask.left - 1, 0)
        bottom, right = min(mask.bottom + 1, record.shape[0]), min(mask.right + 1, record.shape[1])
        body = mask.window(top, left, bottom, right)
        depth = np.minimum(depth_of(body), max(body.shape))
        rim = np.clip(_RIM * depth.max() + 1.5 - depth, 0, 1) * body
        core = np.clip(depth - _CORE * depth.max() + 0.25, 0, 1) * body
        window = maps[top:bottom, left:right, :3]
        np.maximum(window, (255 * np.dstack([body, rim, core])).astype(np.uint8), out=window)
        sizes[mask.box][mask.pixels] = round(16 * np.log(_diameter(mask.area)))
    maps, sizes = resized(maps, image.shape), resized(sizes, image.shape)
    labelled, reach = maps[..., 0] > 0, diameter * image.shape[0] / record.shape[0]
    maps[..., 3] = 255 if record.complete else 255 * (labelled | surely_empty(image, labelled, reach))
    if record.ignored:
        maps[..., 3] *= labelled | (resized(coverage(record.ignored, record.shape), image.shape) == 0)
    boxes = [(w.mask.left + w.mask.right, w.mask.top + w.mask.bottom) for w in record.real_worms]
    return Source(Pyramid(image), record.shape, maps, sizes, np.array(boxes).reshape(-1, 2) / 2, diameter)


def diameter_of(example: Example) -> float:
    return _diameter(float(np.median([worm.mask.area for worm in example.record.real_worms])))


def _diameter(area: float) -> float:
    return float(2 * np.sqrt(area / np.pi))
