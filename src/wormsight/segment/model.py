"""What every kind of model can do, and loading one from its file."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from wormsight.errors import WormsightError
from wormsight.images.field import Field
from wormsight.segment.maps import MapEdits, Maps
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.worm import Worm

# Imported on demand: each kind needs libraries that the others do not.
_KINDS = {
    "tracing": "wormsight.segment.tracing.model:TracingModel",
    "watershed": "wormsight.segment.watershed.model:WatershedModel",
    "tree": "wormsight.segment.tree_model:TreeModel",
}


class Model(Protocol):
    """Built as `Kind(file, threads)`, and safe to call from several threads at once."""

    file: ModelFile

    def predict(self, field: Field, worm_width: float | None = None) -> Maps:
        """The slow, full-image step."""

    def decode(self, field: Field, maps: Maps, map_edits: MapEdits, keep: Sequence[Worm] = ()) -> list[Worm]:
        """The worms in the maps, other than those in `keep`, which stay as they are and are not returned."""


def load_model(path: Path | None = None, threads: int = 0) -> Model:
    """The shipped model by default. One call may use `threads` cores; 0 means all."""
    return model_of(ModelFile.read(path or SHIPPED_MODEL), threads)


def model_of(file: ModelFile, threads: int = 0) -> Model:
    if file.kind not in _KINDS:
        raise WormsightError(f"A model of kind {file.kind!r} needs a newer version of wormsight.")
    try:
        return resolve_name(_KINDS[file.kind])(file, threads)
    except KeyError as error:
        raise WormsightError(f"The model file is damaged: it lacks {error}.") from error
