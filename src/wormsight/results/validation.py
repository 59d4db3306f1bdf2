"""Requests that cannot be meant, refused before any image is read."""

import math
from collections.abc import Sequence
from dataclasses import asdict

from wormsight.errors import Option, WormsightError
from wormsight.images.field import FieldSource
from wormsight.measure.field import MAX_BINS
from wormsight.segment.settings import SegmentSettings


def check_request(
    sources: Sequence[FieldSource], settings: SegmentSettings, profile_bins: int, workers: int | None
) -> None:
    channels = sorted({channel.name for source in sources for channel in source.channels})
    if settings.head_marker not in (None, *channels):
        raise WormsightError(
            Option("head-marker", settings.head_marker), f" is none of the channels: {', '.join(channels)}."
        )
    limits = asdict(settings.limits)
    for name, value in limits.items():
        if value is not None and not 0 <= value < math.inf:
            raise WormsightError(Option(name.replace("_", "-")), f" must be 0 or more, not {value}.")
    for size in ("length", "width", "ratio"):
        low, high = limits[f"min_{size}"], limits[f"max_{size}"]
        if low is not None and high is not None and low > high:
            raise WormsightError(
                Option(f"min-{size}", f"{low:g}"),
                " is above ",
                Option(f"max-{size}", f"{high:g}"),
                ", so no worm could pass.",
            )
    if settings.worm_width is not None and not 1 <= settings.worm_width < math.inf:
        raise WormsightError(
            Option("worm-width"), f" is in pixels and at least 1, not {settings.worm_width}."
        )
    if not 2 <= profile_bins <= MAX_BINS:
        raise WormsightError(Option("profile-bins"), f" must be from 2 to {MAX_BINS}, not {profile_bins}.")
    if workers is not None and workers < 1:
        raise WormsightError(Option("workers"), f" must be at least 1, not {workers}.")
