"""Which of a study's measures may be compared, and which lead its report."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from wormsight.errors import Message, Option, WormsightError
from wormsight.experiment.choices import Unit
from wormsight.experiment.study import DefinedMeasure, Study
from wormsight.measure.catalogue import measures_of
from wormsight.measure.declaration import Bias, Level, Setup
from wormsight.wording import listed, number

_SAME_PIXEL_SIZE = 1.002  # formats round a calibration differently
AT_BACKGROUND = 0.5  # a signal under this many SDs of the background's pixels cannot be told from it
_FEW = 4  # measures, which all lead


def one_pixel_size(images: pd.DataFrame) -> bool:
    """Whether the images all have the same pixel size, or all have none."""
    sizes = images["pixel_size_um"]
    return bool(sizes.isna().all() or (sizes.notna().all() and sizes.max() <= _SAME_PIXEL_SIZE * sizes.min()))


def pixel_sizes(images: pd.DataFrame) -> str:
    sizes = images["pixel_size_um"].drop_duplicates().sort_values()
    return listed(("uncalibrated" if np.isnan(s) else f"{number(s, 4)} µm" for s in sizes), quoted=False)


def calibrated(study: Study) -> bool:
    return bool(study.images["pixel_size_um"].notna().all())


def channels_of(study: Study, measures: Sequence[str]) -> list[str]:
    return list(
        dict.fromkeys(part.channel for name in measures for part in study.parts_of(name) if part.channel)
    )


def cannot_compare(study: Study, name: str) -> str:
    """Why the unit or the images' pixel sizes forbid it; empty if they do not."""
    measure = study.measures[name]
    if measure.level == Level.IMAGE and study.unit == Unit.WORM:
        return "it belongs to an image, and the unit is the worm"
    if measure.biases & {Bias.PIXEL_SIZE, Bias.RESOLUTION} and not one_pixel_size(study.images):
        return f"it depends on the pixel size, which differs between images ({pixel_sizes(study.images)})"
    if Bias.CALIBRATION in measure.biases and not calibrated(study):
        return Message("some images have no pixel size; segment them with ", Option("pixel-size"))
    return ""


def comparable_named(study: Study, name: str) -> str:
    """A measure by its name or a short one, in any case. `gfp 2` and `gfp-2` may be written `gfp_2`."""

    def plain(text: str) -> str:
        return re.sub(r"\W+", "_", text.strip().casefold().replace("\u03bc", "u")).strip("_")

    short = [(alias, measure.name) for measure in study.measures.values() for alias in measure.short_names]
    names = [*zip(study.measures, study.measures, strict=True), *short]
    found = [m for alias, m in names if alias == name] or [
        m for alias, m in names if plain(alias) == plain(name)
    ]
    if not found:
        near = get_close_matches(plain(name), dict(names), 3)
        advice = f"Did you mean {' or '.join(near)}?" if near else f"There are: {', '.join(study.measures)}."
        raise WormsightError(f"There is no measure {name.strip()!r}. {advice}")
    if reason := cannot_compare(study, found[0]):
        raise WormsightError(f"{found[0]} cannot be compared: ", reason, ".")
    return found[0]


def choose_measures(study: Study, asked: Sequence[str] = ()) -> list[str]:
    """The defined ones, and those asked for or else the usual ones, wherever they can be compared."""
    chosen = [comparable_named(study, name) for names in asked for name in names.split(",") if name.strip()]
    defined = [
        name
        for name, measure in study.measures.items()
        if isinstance(measure, DefinedMeasure) and measure.compared
    ]
    if not chosen:
        glowing = fluorescent_channels(study)
        usual = [
            measure for measure in study.measures.values() if measure.compared and measure.name in study.worms
        ]
        usual.sort(key=lambda m: (0 if m.channel in glowing else 2 if m.channel else 1, bool(m.twin)))
        usable = [
            m.name
            for m in usual
            if not cannot_compare(study, m.name) and (m.blank_if or study.worms[m.name].notna().any())
        ]
        chosen = [*defined, *usable]
    return list(dict.fromkeys([*chosen, *defined]))


def shown_measures(study: Study, measures: Sequence[str]) -> list[str]:
    """All but sizes in pixels that are there in micrometres too."""
    return [name for name in measures if study.measures[name].twin not in measures]


def leading_measures(study: Study, measures: Sequence[str], asked: Sequence[str] = ()) -> list[str]:
    """Those that a person asked for or defined; or else the assays, each reporter's mean, and the length."""
    if asked or len(measures) <= _FEW:
        return list(measures)
    if defined := [name for name in measures if isinstance(study.measures[name], DefinedMeasure)]:
        return defined
    glowing, shown = fluorescent_channels(study), [study.measures[m] for m in shown_measures(study, measures)]
    named = [measure for measure in shown if measure.short_names and measure.channel in (None, *glowing)]
    always = measures_of(Setup(study.tables.channels, calibrated(study)))
    assays = [measure for measure in named if measure.name not in always]
    reporters = [measure for measure in named if measure.channel]
    sizes = [measure for measure in named if not measure.channel and measure.name in always]
    return list(dict.fromkeys(measure.name for measure in [*assays, *reporters, *sizes[:1]]))


def fluorescent_channels(study: Study) -> list[str]:
    """All but those in which worms are clearly darker than their surroundings."""
    glowing = []
    for channel in study.tables.channels:
        signal, noise = (study.worms[f"{channel}_{value}"] for value in ("mean_corrected", "background_sd"))
        if signal.notna().any() and not (signal < -AT_BACKGROUND * noise).mean() > 0.5:
            glowing.append(channel)
    return glowing


def at_background(study: Study, name: str, group: int = 0) -> bool:
    """Whether a percentage of this group would be a ratio to noise.

    So it is if its signal is under half the background's pixel noise, or if it lies on both sides of zero
    and within three standard errors of it. A defined measure is judged by its own values.
    """
    measure, worms = study.measures[name], study.included
    if not measure.signal and not isinstance(measure, DefinedMeasure):
        return False
    chosen = worms["group"] == group
    signal = worms[measure.signal or name][chosen].dropna()
    level, noise = abs(signal.mean()), worms[measure.noise][chosen].median() if measure.noise else 0
    straddles = signal.min() <= 0 <= signal.max() if measure.signal else signal.min() < 0 < signal.max()
    return bool(level <= AT_BACKGROUND * noise or (straddles and level <= 3 * signal.sem()))
