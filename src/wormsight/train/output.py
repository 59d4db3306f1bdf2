"""Writing a model without losing what was there."""

from pathlib import Path

from wormsight.errors import WormsightError
from wormsight.segment.model_file import ModelFile


def journal_path(model: Path) -> Path:
    return model.with_name(f"{model.name}.training")


def check_output(out: Path) -> None:
    if out.exists():
        try:
            ModelFile.read(out)
        except WormsightError as error:
            raise WormsightError(f"{out} exists and is no model file. Choose another name.") from error


def write_model(model: ModelFile, out: Path) -> None:
    if out.exists() and (previous := ModelFile.read(out)).digest != model.digest:
        previous.write(journal_path(out) / "previous.model")
    model.write(out)
