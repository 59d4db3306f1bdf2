"""What a watershed model's file says of its input and post-processing. Add fields, never rename one."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from wormsight.segment.settings import Limits

Threshold = Annotated[float, Meta(gt=0, lt=1)]
Area = Annotated[float, Meta(ge=0)]
Tone = Literal["adaptive", "full_scale"]


class SplitSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """Areas are in pixels of the maps. The defaults clean up nothing."""

    foreground_threshold: Threshold = 0.5
    boundary_threshold: Threshold = 0.5
    seed_threshold: Threshold = 0.5
    min_foreground: Area = 0  # smaller pieces of each map are cleaned away
    min_boundary: Area = 0
    min_seed: Area = 0
    thin_boundary: bool = True
    surface: Literal["distance", "probability"] = "distance"
    unseeded_pieces: bool = False  # a piece of foreground without a seed is one object


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    """A further output of the network."""

    name: str
    stretch: tuple[float, float] | None = None  # shares of the length from the head, if it is defined so


class WatershedSettings(Struct, frozen=True, forbid_unknown_fields=True):
    recipe: Literal["paper", "round"]
    split: SplitSettings
    size: Annotated[int, Meta(gt=0, le=4096)] | None = None  # every image is squashed to a square this wide,
    diameter: Annotated[float, Meta(gt=0)] | None = (
        None  # or else scaled for objects this wide, in its pixels
    )
    tone: Tone = "adaptive"
    pools_before_bottleneck: bool = True  # SegBio's own checkpoints do not; fine-tuning must know
    more_channels: tuple[str, ...] = ()  # inputs after the segmented channel
    parts: tuple[Part, ...] = ()
    min_object: Area = 0  # a smaller one is rejected
    limits: Limits = Limits()  # in pixels of the maps
