"""The shipped kind of model."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from wormsight.images.field import Field
from wormsight.segment.maps import MapEdits, Maps
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.segment.network import Network
from wormsight.segment.tracing.candidates import mask_of, traced_worm
from wormsight.segment.tracing.propose import ANY_WIDTH
from wormsight.segment.tracing.reader import FieldReader, Networks
from wormsight.segment.tracing.untangle import Untangling
from wormsight.worm import Point, Worm

KIND = "tracing"


def networks_of(file: ModelFile, threads: int = 0) -> Networks:
    """The shipped judge stands in for one that gives no features, or for none, as in the first release."""
    finder, tracer, outliner = (
        Network(file.members[f"{n}.onnx"], threads) for n in ("finder", "tracer", "outliner")
    )
    judge = Network(file.members["judge.onnx"], threads) if "judge.onnx" in file.members else None
    if judge is None or judge.output_count < 2:
        judge = Network(ModelFile.read(SHIPPED_MODEL).members["judge.onnx"], threads)
    return Networks(finder, tracer, judge, outliner)


class TracingModel:
    def __init__(self, file: ModelFile, threads: int = 0) -> None:
        self.file, self.networks = file, networks_of(file, threads)
        self._readers: WeakKeyDictionary[Field, FieldReader] = WeakKeyDictionary()

    def predict(self, field: Field, worm_width: float | None = None) -> Maps:
        return self.reader(field).maps(worm_width)

    def decode(self, field: Field, maps: Maps, map_edits: MapEdits, keep: Sequence[Worm] = ()) -> list[Worm]:
        return Untangling(self.reader(field), maps, map_edits, keep).worms()

    def propose(self, field: Field, points: Sequence[Point], worm_width: float | None = None) -> Worm | None:
        """The whole worm under a click or a line of clicks. It needs no maps, and is quicker with a width."""
        reader = self.reader(field)
        found = reader.proposed(np.array(points, float), [worm_width] if worm_width else ANY_WIDTH)
        if found is None:
            return None
        found = reader.outlined(found)
        return traced_worm(found, mask_of(found, field.shape))

    def reader(self, field: Field) -> FieldReader:
        """Kept for as long as the field lives: the app decodes the same one after every stroke."""
        if field not in self._readers:
            self._readers[field] = FieldReader(self.networks, field.image)
        return self._readers[field]
