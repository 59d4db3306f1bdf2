"""Which recipe suits the labels and the starting model."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from wormsight.errors import WormsightError
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.segment.watershed.roundness import are_round
from wormsight.train.examples import Example
from wormsight.train.settings import TrainSettings

if TYPE_CHECKING:
    from wormsight.train.recipe import Recipe

_RECIPES = {
    "tracing": "wormsight.train.tracing.recipe:TracingRecipe",
    "paper": "wormsight.train.paper.recipe:PaperRecipe",
    "round": "wormsight.train.round.recipe:RoundRecipe",
}


def recipe_name(settings: TrainSettings, examples: Sequence[Example], start: ModelFile | None) -> str:
    made_by = None if start is None else start.settings.get("recipe", start.kind)
    name: str = settings.recipe
    if name == "auto" and made_by in ("paper", "round"):
        name = made_by
    elif name == "auto":
        objects = [worm for example in examples for worm in example.record.real_worms]
        name = "round" if are_round(objects) else "tracing"
    if made_by not in (None, name) and (made_by, name) != ("tracing", "round"):
        raise WormsightError(f"The {name} recipe cannot start from a {made_by} model.")
    return name


def recipe_of(
    name: str,
    settings: TrainSettings,
    training: list[Example],
    validation: list[Example],
    start: ModelFile | None,
) -> Recipe:
    return resolve_name(_RECIPES[name])(getattr(settings, name), training, validation, start)


def model_to_beat(name: str, settings: TrainSettings, start: ModelFile | None) -> ModelFile | None:
    if start is None and name == "tracing" and settings.tracing.start == "shipped":
        return ModelFile.read(SHIPPED_MODEL)
    return start
