"""Model files that a person brings: wormsight's own, or SegBio's checkpoints."""

from pathlib import Path
from tempfile import TemporaryDirectory

from wormsight.segment.model_file import ModelFile

CHECKPOINTS = (".pth", ".pt")


def read_model(path: Path) -> ModelFile:
    if path.suffix.lower() not in CHECKPOINTS:
        return ModelFile.read(path)
    from wormsight.train.paper.convert import convert_checkpoint

    with TemporaryDirectory() as scratch:
        convert_checkpoint(path, converted := Path(scratch) / "converted.model")
        return ModelFile.read(converted)
