"""Copies of the models that a results folder was made with, so that it needs no file from elsewhere."""

from pathlib import Path

from wormsight.images.listing import RESULTS_MARKER
from wormsight.results.manifest import Manifest
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile

# Add the digest of the shipped model here when another replaces it. Folders hold no copy of a shipped
# model, so the current one stands in for these.
EARLIER_SHIPPED_MODELS = (
    "b991138968184402",  # release 0.1.0
    "73490511c0f599a3",
    "9bbf2ab5687c27ef",
)


def store_model(folder: Path, model: ModelFile) -> None:
    found = find_model(folder, model.digest)
    if found is None or found.digest != model.digest:
        model.write(folder / "models" / f"{model.digest}.model")


def find_model(folder: Path, digest: str) -> ModelFile | None:
    """Among the folder's copies and the shipped model."""
    if (copy := _copy_path(folder, digest)) and (file := ModelFile.read(copy)).digest == digest:
        return file
    shipped = ModelFile.read(SHIPPED_MODEL)
    return shipped if digest in (shipped.digest, *EARLIER_SHIPPED_MODELS) else None


def remembered_model(folder: Path) -> Path | None:
    """The folder's copy of the model of its last run. It has none of a shipped model."""
    return _copy_path(folder, Manifest.read(folder).model) if (folder / RESULTS_MARKER).is_file() else None


def _copy_path(folder: Path, digest: str | None) -> Path | None:
    return next((path for path in folder.glob("models/*.model") if path.stem == digest), None)
