"""Training settings, as a TOML file holds them. No torch here: the command line reads these first."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta

from wormsight.errors import WormsightError
from wormsight.train.paper.settings import PaperSettings
from wormsight.train.setting_types import Count, Positive, SettingsTable, Share

NetworkName = Literal["finder", "tracer", "judge", "outliner"]
NETWORKS = get_args(NetworkName)


class LoopSettings(SettingsTable, frozen=True):
    minutes: Positive | None = None
    steps: Count | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    mixed_precision: bool = True  # where the hardware gains by it
    compile: bool = False
    workers: Annotated[int, Meta(ge=0)] | None = None  # processes that prepare batches
    seed: Annotated[int, Meta(ge=0)] = 0


class TracingSettings(SettingsTable, frozen=True):
    """The defaults suit fine-tuning on a laptop."""

    start: Literal["shipped", "imagenet", "random"] = "shipped"  # `imagenet` downloads ResNet-18
    learning_rate: Positive = 4e-4
    learner: Literal["all"] | NetworkName | tuple[NetworkName, ...] = "all"
    keep_statistics: bool = True  # of a starting model's batch normalisation; small batches would spoil them
    scenes: Count = 3  # in a batch
    strips_per_scene: Count = 8
    repeats: Count = 1  # how often each example is shown; a GPU learns faster than examples are made
    crop: Annotated[int, Meta(ge=64, le=384, multiple_of=16)] = (
        192  # the finder's piece of a scene, in pixels
    )
    simulated_share: Share = 0.15
    folder_weights: tuple[Positive, ...] = ()  # how often each results folder is drawn; equal by default
    rough_folders: tuple[str, ...] = ()  # path patterns of the folders whose labels teach no edges
    rough_share: Share = 0.5  # of the real scenes come from those, which take no `folder_weights`

    @property
    def networks(self) -> tuple[str, ...]:
        if isinstance(self.learner, str):
            return NETWORKS if self.learner == "all" else (self.learner,)
        return self.learner


class RoundSettings(SettingsTable, frozen=True):
    learning_rate: Positive = 1.5e-3
    batch: Count = 8
    crop: Annotated[int, Meta(ge=64, le=512, multiple_of=16)] = 128


class TrainSettings(LoopSettings, frozen=True):
    recipe: Literal["auto", "tracing", "paper", "round"] = "auto"
    validation_share: Share = 0.2
    validation_images: tuple[str, ...] = ()  # name patterns; if given, they replace the share
    tracing: TracingSettings = TracingSettings()
    paper: PaperSettings = PaperSettings()
    round: RoundSettings = RoundSettings()


def read_settings(path: Path | None = None, **options: Any) -> TrainSettings:
    """The file's settings. Options that are not None replace them."""
    given = {name: value for name, value in options.items() if value is not None}
    try:
        stored = msgspec.toml.decode(path.read_text(encoding="utf-8-sig")) if path else {}
        msgspec.convert(stored, TrainSettings)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise WormsightError(f"{path}: {error}") from error
    for part in stored.get("paper", {}).get("parts", ()):
        if path and "labels" in part:
            part["labels"] = str(path.parent / part["labels"])
    try:
        return msgspec.convert(stored | given, TrainSettings)
    except msgspec.ValidationError as error:
        raise WormsightError(f"An option is not valid: {error}") from error
