"""The shipped kind of model."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from wormsight.geometry.scaling import Pyramid
from wormsight.images.field import Field
from wormsight.segment.maps import Guidance, Maps
from wormsight.segment.model_file import ModelFile
from wormsight.segment.network import Network
from wormsight.segment.tone import TonedPyramid
from wormsight.segment.tracing.candidates import mask_of
from wormsight.segment.tracing.outline import outlined
from wormsight.segment.tracing.propose import ANY_WIDTH, proposed
from wormsight.segment.tracing.scale import finder_maps
from wormsight.segment.tracing.untangle import Untangling
from wormsight.segment.tracing.verdict import traced_worm
from wormsight.worm import Point, Worm

KIND, FINDER, TRACER, OUTLINER = "tracing", "finder.onnx", "tracer.onnx", "outliner.onnx"


class TracingModel:
    def __init__(self, file: ModelFile, threads: int = 0) -> None:
        self.file = file
        self.finder, self.tracer, self.outliner = (
            Network(file.members[name], threads) for name in (FINDER, TRACER, OUTLINER)
        )
        self._toned: WeakKeyDictionary[Field, Pyramid] = WeakKeyDictionary()

    def predict(self, field: Field, worm_width: float | None = None) -> Maps:
        foreground, boundary, seed, width = finder_maps(self.finder, self._image(field), worm_width)
        return Maps(foreground, boundary, seed, {"width": width})

    def decode(self, field: Field, maps: Maps, guidance: Guidance, keep: Sequence[Worm] = ()) -> list[Worm]:
        return Untangling(self.tracer, self.outliner, self._image(field), maps, guidance, keep).worms()

    def propose(self, field: Field, points: Sequence[Point], worm_width: float | None = None) -> Worm | None:
        """The whole worm under a click or a line of clicks. It needs no maps, and is quicker with a width."""
        widths = [worm_width] if worm_width else ANY_WIDTH
        found = proposed(self.tracer, self._image(field), np.array(points, float), widths)
        if found is None:
            return None
        found = outlined(self.outliner, self._image(field), found)
        return traced_worm(found, mask_of(found, field.shape))

    def _image(self, field: Field) -> Pyramid:
        """Kept for as long as the field lives: the app decodes the same one after every stroke."""
        if field not in self._toned:
            self._toned[field] = TonedPyramid(field.image)
        return self._toned[field]
