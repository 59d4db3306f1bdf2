"""Worms joined with their conditions: what every comparison and figure starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.choices import Unit
from wormsight.experiment.design import design_table, gaps_in, groups_with_images
from wormsight.experiment.groups import Group, control_of, groups_of
from wormsight.experiment.layout.guessing import guessed_layout
from wormsight.experiment.layout.layout import Layout
from wormsight.experiment.layout.matching import match_images
from wormsight.experiment.layout.reading import read_layout
from wormsight.experiment.tables_in import Tables
from wormsight.wording import listed

COUNT, RATE = "worms_in_image", "mean_per_ms"
_UNIT_KEYS = {
    Unit.REPLICATE: ["replicate"],
    Unit.WELL: ["replicate", "plate", "well"],
    Unit.IMAGE: ["image"],
    Unit.WORM: ["image", "worm"],
}


@dataclass(frozen=True, eq=False)
class Study:
    images: pd.DataFrame  # the measured images that have a condition, with the DESIGN columns
    worms: pd.DataFrame  # their worms, excluded ones too; `group` is an index into `groups`
    groups: list[Group]  # the control first
    unit: Unit
    channels: list[str]
    gaps: list[str]  # sentences on what was left out of the layout, or guessed

    @classmethod
    def of(
        cls,
        tables: Tables,
        layout: Layout | Path | str | None,
        control: str | None,
        control_dose: str | None = None,
        unit: Unit | str | None = None,
    ) -> "Study":
        """Without a layout, the conditions are the subfolders' names. A lone condition needs no `control`."""
        names = tables.images["image"].tolist()
        if not names:
            raise WormsightError("This results folder holds no images.")
        is_guessed = layout is None
        if not isinstance(layout, Layout):
            layout = guessed_layout(names, control) if layout is None else read_layout(Path(layout))
        planned = groups_of((entry for entry in layout.entries if entry.condition), layout.dose_unit)
        reference = control_of(planned, control, control_dose)
        matched = match_images(layout, names, tables.other_files)
        measured = tables.images[tables.images["worms"].notna()]
        entries = {name: matched[name] for name in measured["image"] if name in matched}
        groups = groups_with_images(planned, reference, entries, layout, names)
        design = design_table(entries, groups)
        images = measured.merge(design, on="image")
        worms = _with_rates(tables.worms.merge(design, on="image"), images, tables.channels)
        gaps = gaps_in(tables, matched, layout, [group for group in planned if group not in groups])
        if is_guessed and images["replicate"].any():
            gaps.append(
                f"The subfolders {listed(images['replicate'].unique())} were taken as replicates. "
                "If they are treatments, wells or anything else, give a layout."
            )
        return cls(images, worms, groups, _unit(images, unit), tables.channels, gaps)

    @cached_property
    def counted_images(self) -> pd.DataFrame:
        """Those in which every worm has an outline."""
        return self.images[self.images.get("complete", self.images["worms"].notna())]

    @cached_property
    def included(self) -> pd.DataFrame:
        return self.worms[self.worms["included"]]

    @property
    def unit_keys(self) -> list[str]:
        """The columns that tell one of a group's units from another."""
        return _UNIT_KEYS[self.unit]

    def unit_means(self, measures: Sequence[str]) -> pd.DataFrame:
        """The mean over each unit's included worms, indexed by `group` and the unit's keys.

        The count of worms is a mean over images, empty ones too.
        """
        keys = ["group", *self.unit_keys]
        means = self.included.groupby(keys)[list(measures)].mean()
        if COUNT not in measures:
            return means
        counts = self.counted_images.groupby(keys)["worms"].mean().rename(COUNT)
        return means.drop(columns=COUNT).join(counts, how="outer")[list(measures)]


def _with_rates(worms: pd.DataFrame, images: pd.DataFrame, channels: list[str]) -> pd.DataFrame:
    """Each corrected mean also over its exposure, where that is recorded."""
    times = images.set_index("image")
    rates = {
        f"{channel}_{RATE}": worms[f"{channel}_mean_corrected"] / worms["image"].map(times[column])
        for channel in channels
        if (column := f"{channel}_exposure_ms") in times and (times[column] > 0).all()
    }
    return worms.assign(**rates)


def _unit(images: pd.DataFrame, asked: Unit | str | None) -> Unit:
    if asked is None:
        asked = "replicate" if images["replicate"].any() else "well" if images["well"].all() else "image"
    if asked not in list(Unit):
        raise WormsightError(f"The unit is one of {listed(Unit)}, not {asked!r}.")
    unit = Unit(asked)
    if unit in (Unit.REPLICATE, Unit.WELL) and not images[unit].all():
        lacking = listed(images["image"][images[unit] == ""], 3)
        raise WormsightError(
            f"The layout gives no {unit} for {lacking}. Fill it in, or choose another --unit."
        )
    return unit
