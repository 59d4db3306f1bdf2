"""Fine-tuning on the reviewed images, with a picture of the model before and after."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wormsight.app.control.project import Project
from wormsight.errors import WormsightError
from wormsight.extras import require_extra
from wormsight.progress import Progress
from wormsight.results.overlay import overlay
from wormsight.segment.model import model_of
from wormsight.segment.model_file import ModelFile
from wormsight.segment.pipeline import find_worms
from wormsight.train.comparison import mean_scores, scores_of
from wormsight.train.examples import Example
from wormsight.train.run import Outcome, train
from wormsight.train.settings import TrainSettings
from wormsight.wording import counted

_MOST_PICTURES = 6


@dataclass(frozen=True)
class TaughtModel:
    outcome: Outcome
    model: ModelFile
    before: dict[str, float]  # the scores of the model in use, on the images set aside
    pictures: dict[str, list[np.ndarray]]  # by image: the old model's worms, the new one's, the person's

    @property
    def verdict(self) -> str:
        """By missed and false worms: the outlines that a person accepted are mostly the old model's own."""
        if not self.outcome.after:
            return "One image is too few to set any aside. There are no scores, and the pictures flatter."
        old, new = (scores["fn"] + scores["fp"] for scores in (self.before, self.outcome.after))
        mistakes = "fewer" if new < old else "more" if new > old else "as many"
        return (
            f"On {counted(len(self.outcome.set_aside), 'image')} set aside, the new model has {mistakes}"
            " missed or false worms. The other scores favour the old one, whose outlines you accepted."
        )


def how_to_install() -> str:
    """Empty if PyTorch is there."""
    try:
        require_extra("train", "Teach")
    except WormsightError as error:
        return str(error)
    return ""


def teach(
    project: Project,
    settings: TrainSettings,
    progress: Progress,
    cancelled: Callable[[], bool],
) -> TaughtModel:
    """The project's own model stays as it is. "auto" goes on from it; "paper" starts the U-Net afresh."""
    folder, old = project.folder, project.model
    start = None
    if settings.recipe == "auto" and old.file.kind != "tree":
        old.file.write(start := folder.path / "models" / "before-teaching.model")
    out = folder.path / "models" / "taught.model"
    outcome = train([folder.path], out, settings, start=start, progress=progress, cancelled=cancelled)
    new, pictures = model_of(ModelFile.read(out)), {}
    for name in (outcome.set_aside or outcome.learnt_from)[:_MOST_PICTURES]:
        record = folder.read(name)
        field = record.read_field()
        found = [find_worms(field, model, record.settings) for model in (old, new)]
        pictures[name] = [overlay(field.image, worms) for worms in (*found, record.worms)]
    # Training scores the model that it starts from, which need not be the one in use.
    aside = [Example(folder.read(name), 0, folder.path) for name in outcome.set_aside]
    before = outcome.before if start and outcome.before else mean_scores(scores_of(old.file, aside))
    return TaughtModel(outcome, new.file, before, pictures)
