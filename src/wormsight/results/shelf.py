"""Copies of the models that a results folder was made with, so that it needs no file from elsewhere."""

from pathlib import Path

from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile

# Folders hold no copy of a shipped model, so the current one stands in for those of earlier releases.
_EARLIER_SHIPPED = ("b991138968184402",)


def shelve(folder: Path, model: ModelFile) -> None:
    found = find_model(folder, model.digest)
    if found is None or found.digest != model.digest:
        model.write(folder / "models" / f"{model.digest}.model")


def find_model(folder: Path, digest: str) -> ModelFile | None:
    """Among the folder's copies and the shipped model."""
    copies = (ModelFile.read(path) for path in folder.glob("models/*.model") if path.stem == digest)
    if copy := next((file for file in copies if file.digest == digest), None):
        return copy
    shipped = ModelFile.read(SHIPPED_MODEL)
    return shipped if digest in (shipped.digest, *_EARLIER_SHIPPED) else None
