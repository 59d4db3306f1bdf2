"""A model's per-pixel output, and a person's strokes on it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from wormsight.worm import Point


@dataclass(frozen=True, eq=False)
class Maps:
    """Float32 planes of one size that span the whole image, usually at a lower resolution."""

    foreground: np.ndarray  # probabilities, as are the next two
    boundary: np.ndarray
    seed: np.ndarray
    extra: dict[str, np.ndarray] = field(default_factory=dict)  # particular to the model
    other_scales: tuple[Maps, ...] = ()  # of a model that looks at several


@dataclass(frozen=True)
class Stroke:
    """A brush stroke, in pixels of the original image. A boundary is a hard cut, a seed a forced worm."""

    layer: Literal["boundary", "seed"]
    points: tuple[Point, ...]
    radius: float
    erase: bool = False


@dataclass(frozen=True)
class MapEdits:
    """A person's corrections to the maps. They outlive the maps and the model."""

    strokes: tuple[Stroke, ...] = ()
    foreground_threshold: float | None = None  # None is the model's own
