"""From results folders to a model file, with its scores before and after."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wormsight.errors import WormsightError
from wormsight.extras import require_extra
from wormsight.progress import Progress, unwatched
from wormsight.segment.model_file import ModelFile
from wormsight.train.choice import model_to_beat, recipe_name, recipe_of
from wormsight.train.comparison import Scores, mean_scores, scores_of
from wormsight.train.examples import reviewed_examples, split
from wormsight.train.output import check_output, write_model
from wormsight.train.settings import TrainSettings

if TYPE_CHECKING:
    from wormsight.train.journal import Journal
    from wormsight.train.loop import Training

_SECONDS_BETWEEN_CHECKPOINTS = 30
_EXPORT_SECONDS = 15
_SCORING_SECONDS = 0.5  # for an image, where there is no starting model to time
_LEAST_LEARNING_SHARE = 0.5  # of the minutes given
_MOST_SCORING_SHARE = 0.15  # of them, for each of the two models


class Cancelled(WormsightError):
    """Training stopped on request and left a checkpoint."""


@dataclass(frozen=True)
class Outcome:
    model: Path
    journal: Path  # the folder with the log, the loss plot, the checkpoint and each image's scores
    recipe: str
    steps: int
    usual_steps: int  # of this recipe, when nothing limits it
    learnt_from: list[str]  # image names
    set_aside: list[str]
    scored: list[str]  # of those set aside: all, unless the minutes did not allow it
    before: dict[str, float] | None  # means over the scored images; None without a starting model
    after: dict[str, float] | None  # None if no image was set aside


def train(
    folders: Sequence[Path | str],
    out: Path | str,
    settings: TrainSettings = TrainSettings(),
    *,
    start: Path | str | None = None,
    resume: bool = False,
    progress: Progress = unwatched,
    cancelled: Callable[[], bool] = lambda: False,
) -> Outcome:
    """Learn from the reviewed images of `folders`, beginning with the model `start`, and write `out`.

    `progress` gets percent done and 100. Once `cancelled` returns true, `Cancelled` is raised within a step.
    """
    began, out = time.monotonic(), Path(out)
    require_extra("train", "Training")
    check_output(out)
    first = None if start is None else ModelFile.read(Path(start))
    examples = reviewed_examples([Path(folder) for folder in folders])
    name = recipe_name(settings, examples, first)
    taught, aside = split(examples, settings.validation_share, settings.validation_images, settings.seed)
    taught_names, aside_names = ([e.record.source.name for e in part] for part in (taught, aside))

    import torch

    from wormsight.train.journal import Journal
    from wormsight.train.loop import Training

    torch.manual_seed(settings.seed)
    training = Training(recipe_of(name, settings, taught, aside, first), settings)
    identity = {
        "recipe settings": repr(getattr(settings, name)),
        "images": repr((taught_names, aside_names)),
        "starting weights": first.digest if first else "",
    }
    journal = Journal(out, identity)
    if resume:
        journal.restore(training)

    scoring_began = time.monotonic()
    rival = model_to_beat(name, settings, first) if aside else None
    allowed = _MOST_SCORING_SHARE * 60 * (settings.minutes or math.inf)
    before = scores_of(rival, aside, allowed) if rival else {}
    if settings.minutes:
        scoring = time.monotonic() - scoring_began if rival else _SCORING_SECONDS * len(aside)
        left = settings.minutes - (time.monotonic() - began + scoring + _EXPORT_SECONDS) / 60
        training.settings = replace(settings, minutes=max(left, _LEAST_LEARNING_SHARE * settings.minutes))

    _learn(training, journal, progress, cancelled)
    model = training.recipe.model_file()
    write_model(model, out)
    journal.plot(training.log)
    after = {}
    if aside:
        after = scores_of(model, aside[: len(before)]) if before else scores_of(model, aside, allowed)
    journal.write_scores(before, after)
    progress(100, 100)
    names = taught_names, aside_names, list(after)
    steps = training.position.step, training.recipe.steps
    return Outcome(out, journal.path, name, *steps, *names, _means(before), _means(after))


def _learn(
    training: Training,
    journal: Journal,
    progress: Progress,
    cancelled: Callable[[], bool],
) -> None:
    saved = training.position.seconds

    def on_report() -> None:
        nonlocal saved
        if training.progress >= 1:
            journal.save(training)
        elif training.position.seconds > saved + _SECONDS_BETWEEN_CHECKPOINTS:
            journal.save(training)
            journal.plot(training.log)
            saved = training.position.seconds
        journal.write_log(training.log)

    def on_step(done: float) -> None:
        progress(int(99 * done), 100)
        if cancelled():
            journal.save(training)
            raise Cancelled("Training was stopped. Resume it to continue from here.")

    # Now, so that a folder that cannot be written to costs no training time.
    journal.path.mkdir(parents=True, exist_ok=True)
    training.run(on_report, on_step)


def _means(scores: Scores) -> dict[str, float] | None:
    return mean_scores(scores) if scores else None
