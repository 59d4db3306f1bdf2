"""Copies of the models that a results folder was made with, so that it needs no file from elsewhere."""

from pathlib import Path

from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile


def shelve(folder: Path, model: ModelFile) -> None:
    if find_model(folder, model.digest) is None:
        model.write(folder / "models" / f"{model.digest}.model")


def find_model(folder: Path, digest: str) -> ModelFile | None:
    """Among the folder's copies and the shipped model."""
    paths = [*(path for path in folder.glob("models/*.model") if path.stem == digest), SHIPPED_MODEL]
    return next((file for file in map(ModelFile.read, paths) if file.digest == digest), None)
