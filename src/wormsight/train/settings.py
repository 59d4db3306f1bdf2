"""Training settings, as a TOML file holds them. No torch here: the command line reads these first."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(gt=0)]
Positive = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, not a silent default."""


class LoopSettings(Table, frozen=True):
    minutes: Positive | None = None
    steps: Count | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    mixed_precision: bool = True  # where the hardware gains by it
    compile: bool = False
    workers: Annotated[int, Meta(ge=0)] | None = None  # processes that prepare batches
    seed: Annotated[int, Meta(ge=0)] = 0


class TracingSettings(Table, frozen=True):
    """The defaults suit fine-tuning on a laptop."""

    start: Literal["shipped", "imagenet", "random"] = "shipped"  # `imagenet` downloads ResNet-18
    learning_rate: Positive = 4e-4
    scenes: Count = 2  # in a batch
    strips_per_scene: Count = 8
    crop: Annotated[int, Meta(ge=64, le=384, multiple_of=16)] = (
        224  # pixels of a scene that the finder learns from
    )
    simulated_share: Share = 0.15
    folder_weights: tuple[Positive, ...] = ()  # how often each results folder is drawn; equal by default


class TrainSettings(LoopSettings, frozen=True):
    recipe: Literal["auto", "tracing", "paper", "round"] = "auto"
    validation_share: Share = 0.2
    validation_images: tuple[str, ...] = ()  # name patterns; if given, they replace the share
    tracing: TracingSettings = TracingSettings()
