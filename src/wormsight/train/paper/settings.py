"""The `[paper]` table. The defaults are the paper's. Sizes are pixels at 512 x 512, whatever `size` is."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import asdict

from wormsight.segment.settings import Limits
from wormsight.segment.watershed.settings import Area, Part, SplitSettings, Threshold, Tone, WatershedSettings
from wormsight.train.setting_types import Count, Positive, SettingsTable, Share

PAPER_SIZE = 512
MAPS = ("foreground", "boundary", "seed")
Weight = Annotated[float, Meta(ge=0)]


class PartSettings(SettingsTable, frozen=True):
    name: Annotated[str, Meta(pattern=r"^[^\W\d_]\w*$")]
    stretch: tuple[Share, Share] | None = None  # of the length, from the head
    labels: str | None = None  # a folder of label images, named like the images
    positive_weight: Positive = 2
    weight: Positive = 1

    def __post_init__(self) -> None:
        if (self.stretch is None) == (self.labels is None):
            raise ValueError("A part needs either `stretch` or `labels`")
        if self.stretch and self.stretch[0] >= self.stretch[1]:
            raise ValueError("A stretch must end after it begins")


class Augmentation(SettingsTable, frozen=True):
    copies: Count = 5  # of each batch, in one optimiser step
    zoom_out: tuple[Positive, Positive] = (0.75, 0.9)
    zoom_out_probability: Share = 1
    flip_probability: Share = 0.5
    rotation: Weight = 15  # degrees either way
    scale: tuple[Positive, Positive] = (0.95, 1.05)
    brightness: Share = 0.2
    contrast: Share = 0.2
    blur_probability: Share = 0.2

    def __post_init__(self) -> None:
        if any(low > high for low, high in (self.zoom_out, self.scale)):
            raise ValueError("A range must have its lower end first")


class Postprocessing(SplitSettings, frozen=True):
    foreground_threshold: Threshold = 0.1
    min_foreground: Area = 400
    min_boundary: Area = 600
    min_seed: Area = 200
    min_object: Area = 32
    min_length: Weight = 10
    max_length: Positive | None = None
    min_width: Weight = 0
    max_width: Positive = 60
    min_ratio: Weight = 5
    max_ratio: Positive | None = None


class PaperSettings(SettingsTable, frozen=True):
    size: Annotated[int, Meta(ge=32, le=2048)] = PAPER_SIZE
    depth: Annotated[int, Meta(ge=2, le=7)] = 4
    filters: Annotated[int, Meta(ge=1, le=128)] = 32
    pools_before_bottleneck: bool = True
    tone: Tone = "adaptive"
    more_channels: tuple[str, ...] = ()
    parts: tuple[PartSettings, ...] = ()
    boundary_width: Positive = 4
    seed: Literal["skeleton", "distance"] = "skeleton"
    seed_trim: Annotated[float, Meta(ge=0, lt=0.5)] = 0.15
    seed_width: Positive = 3
    min_seed_target: Area = 20
    positive_weights: tuple[Positive, Positive, Positive] = (1, 6, 2)
    map_weights: tuple[Positive, Positive, Positive] = (1, 4, 2)
    dice_weight: Weight = 0.5
    learning_rate: Positive = 1e-3
    weight_decay: Weight = 1e-4
    epochs: Count = 100
    rate_step: Count = 20  # epochs
    rate_factor: Share = 0.5
    batch: Count = 6
    augmentation: Augmentation = Augmentation()
    postprocessing: Postprocessing = Postprocessing()

    def __post_init__(self) -> None:
        if self.size < 2 ** (self.depth + 1):
            raise ValueError(f"A depth of {self.depth} needs a size of at least {2 ** (self.depth + 1)}")
        if len(set(self.maps)) < len(self.maps):
            raise ValueError("Each part needs a name of its own")

    @property
    def maps(self) -> tuple[str, ...]:
        return *MAPS, *(part.name for part in self.parts)

    def for_model(self) -> WatershedSettings:
        """With the sizes in pixels of this network's maps."""
        scale, values = self.size / PAPER_SIZE, asdict(self.postprocessing)
        for name in ("min_foreground", "min_boundary", "min_seed", "min_object"):
            values[name] *= scale**2
        for name in ("min_length", "max_length", "min_width", "max_width"):
            values[name] = values[name] and values[name] * scale
        split = SplitSettings(**{name: values.pop(name) for name in SplitSettings.__struct_fields__})
        return WatershedSettings(
            "paper",
            split,
            size=self.size,
            tone=self.tone,
            pools_before_bottleneck=self.pools_before_bottleneck,
            more_channels=self.more_channels,
            parts=tuple(Part(part.name, part.stretch) for part in self.parts),
            min_object=values.pop("min_object"),
            limits=Limits(**values),
        )
