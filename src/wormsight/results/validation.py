"""Requests that cannot be meant, refused before any work is done."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from itertools import product

from wormsight.errors import Message, Option, WormsightError
from wormsight.images.field import FieldSource
from wormsight.images.listing import sample_of
from wormsight.images.read import read_field
from wormsight.measure.assays import Assays
from wormsight.measure.field import MAX_BINS, check_assays
from wormsight.segment.settings import Limits, SegmentSettings

_SAMPLED = 3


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
            raise WormsightError(
                Option(name.removesuffix("_um").replace("_", "-")), f" must be 0 or more, not {value}."
            )
    for size, unit in [*product(("length", "width"), ("", "um")), ("ratio", "")]:
        low, high = (limits[f"{end}_{size}_{unit}".rstrip("_")] for end in ("min", "max"))
        if low is not None and high is not None and low > high:
            raise WormsightError(
                Option(f"min-{size}", f"{low:g}{unit}"),
                " is above ",
                Option(f"max-{size}", f"{high:g}{unit}"),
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


def check_on_a_sample(sources: Sequence[FieldSource], assays: Assays, limits: Limits = Limits()) -> None:
    """What none of a few images allows would only fail on each, and empty the folder's tables."""
    if assays == Assays() and limits.in_pixels(1) == limits:
        return
    faults = []
    for source in sample_of(sources, _SAMPLED):
        try:
            field = read_field(source)
        except WormsightError:
            continue  # the run names it
        try:
            check_assays(field, assays)
            limits.in_pixels(field.pixel_size)
            return
        except WormsightError as error:
            faults.append(Message(f"{source.path}: ", error.message))
    if faults:
        raise WormsightError(faults[0])
