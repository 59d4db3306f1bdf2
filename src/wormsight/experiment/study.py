"""Worms joined with their conditions: what every comparison and figure starts from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.choices import Unit
from wormsight.experiment.groups import Group, control_of, group_key, groups_of
from wormsight.experiment.layout.guessing import layout_from_subfolders
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.layout.matching import match_images
from wormsight.experiment.layout.reading import read_layout
from wormsight.experiment.tables_in import Tables
from wormsight.wording import listed

DESIGN = ["group", "condition", "dose", "replicate", "plate", "well"]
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
        control: str,
        control_dose: str | None = None,
        unit: Unit | str | None = None,
    ) -> "Study":
        """Without a layout, the conditions are the subfolders' names."""
        names = tables.images["image"].tolist()
        if not names:
            raise WormsightError("This results folder holds no images.")
        is_guessed = layout is None
        if not isinstance(layout, Layout):
            layout = layout_from_subfolders(names, control) if layout is None else read_layout(Path(layout))
        planned = groups_of((entry for entry in layout.entries if entry.condition), layout.dose_unit)
        reference = control_of(planned, control, control_dose)
        matched = match_images(layout, names)
        measured = tables.images[tables.images["worms"].notna()]
        entries = {name: matched[name] for name in measured["image"] if name in matched}
        groups = _groups_with_images(planned, reference, entries, layout, names)
        design = _design(entries, groups)
        images = measured.merge(design, on="image")
        worms = tables.worms.merge(design, on="image")
        gaps = _gaps(tables.images, matched, layout, [group for group in planned if group not in groups])
        if is_guessed and images["replicate"].any():
            gaps.append(
                f"The subfolders {listed(images['replicate'].unique())} were taken as replicates. "
                "If they are treatments, wells or anything else, give a layout."
            )
        return cls(images, worms, groups, _unit(images, unit), tables.channels, gaps)

    @cached_property
    def included(self) -> pd.DataFrame:
        return self.worms[self.worms["included"]]

    @property
    def unit_keys(self) -> list[str]:
        """The columns that tell one of a group's units from another."""
        return _UNIT_KEYS[self.unit]

    def unit_means(self, measures: Sequence[str]) -> pd.DataFrame:
        """The mean over each unit's included worms, indexed by `group` and the unit's keys."""
        return self.included.groupby(["group", *self.unit_keys], sort=True)[list(measures)].mean()


def _groups_with_images(
    planned: list[Group], control: Group, entries: dict[str, Entry], layout: Layout, names: list[str]
) -> list[Group]:
    if not entries:
        written = listed((entry.image or entry.well for entry in layout.entries), 2)
        raise WormsightError(
            f"No measured image is in the layout. It lists {written}; the images are {listed(names, 2)}. "
            "`analyze --template` writes a layout to fill in."
        )
    seen = {group_key(entry.condition, entry.dose) for entry in entries.values()}
    groups = [group for group in planned if group_key(group.condition, group.dose) in seen]
    if control not in groups:
        raise WormsightError(
            f"The control {control.label!r} is in the layout, but none of its images is here."
        )
    return [control, *(group for group in groups if group != control)]


def _design(entries: dict[str, Entry], groups: list[Group]) -> pd.DataFrame:
    number = {group_key(group.condition, group.dose): index for index, group in enumerate(groups)}
    spellings: dict[tuple[str, str], str] = {}

    def first_spelling(column: str, text: str) -> str:
        """`Day 1` is `day01`, and `2.0` is `2`."""
        plain = re.sub(r"(?<![\d.,])0+(?=\d)|(?<=\d)[.,]0+$|(?<!\d)[ _]|[ _](?!\d)", "", text.casefold())
        return spellings.setdefault((column, plain), text)

    rows = []
    for name, entry in entries.items():
        index = number[group_key(entry.condition, entry.dose)]
        batch = first_spelling("replicate", entry.replicate), first_spelling("plate", entry.plate)
        rows.append([name, index, entry.condition, str(groups[index].dose), *batch, entry.well])
    return pd.DataFrame(rows, columns=["image", *DESIGN]).astype({"image": object})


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


def _gaps(images: pd.DataFrame, matched: dict[str, Entry], layout: Layout, empty: list[Group]) -> list[str]:
    found = {entry.image for entry in matched.values()}
    unmeasured = images[images["status"] != ""]
    lists = {
        "Images without a condition, left out": [name for name in images["image"] if name not in matched],
        "Conditions without images": [group.label for group in empty],
        "In the layout but not among the images": [
            entry.image
            for entry in layout.entries
            if entry.condition and entry.image and entry.image not in found
        ],
        **{
            f"Images marked \u201c{status}\u201d": list(rows["image"])
            for status, rows in unmeasured.groupby("status")
        },
    }
    return [f"{title} ({len(items):,}): {listed(items, 10)}." for title, items in lists.items() if items]
