"""The model of an experiment: worms joined with their groups, blocks and units."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from wormsight.errors import Option, WormsightError
from wormsight.experiment.checks.check import Check, Gravity
from wormsight.experiment.choices import Scale, Unit
from wormsight.experiment.design import (
    DESIGN,
    blocked,
    designed,
    entries_of,
    gaps_in,
    groups_with_images,
    unit_of,
)
from wormsight.experiment.groups import Group, control_of, groups_of
from wormsight.experiment.independence import NAMES, require_explained_words, require_other_worms
from wormsight.experiment.layout.columns import BLOCKS
from wormsight.experiment.layout.guessing import guessed_layout
from wormsight.experiment.layout.headings import spelling
from wormsight.experiment.layout.layout import Layout
from wormsight.experiment.layout.reading import read_layout
from wormsight.experiment.tables_in import Tables
from wormsight.measure.counts import COUNT
from wormsight.measure.declaration import Bias, Level, Measure
from wormsight.wording import counted, listed

_UNIT_KEYS = {
    Unit.REPLICATE: ["replicate"],
    Unit.WELL: ["replicate", "plate", "well"],
    Unit.IMAGE: ["field"],
    Unit.WORM: ["image", "worm"],
}


@dataclass(frozen=True)
class DefinedMeasure(Measure):
    """A measure that an analysis adds to those of worms.csv."""

    parts: tuple[Measure, ...] = ()  # those that it is computed from, whose biases it shares
    scale: Scale = Scale.AMOUNT
    # A randomisation test of some worms, the control's and one group's, that a t-test's finding must pass.
    retest: Callable[[pd.DataFrame], float] | None = None


@dataclass(frozen=True, eq=False)
class Study:
    tables: Tables
    images: pd.DataFrame  # the measured images that have a condition, with the DESIGN columns
    worms: pd.DataFrame  # their worms, excluded ones too; `group` is an index into `groups`
    groups: list[Group]  # the control first
    unit: Unit
    measures: Mapping[str, Measure]
    factors: tuple[str, ...]
    checks: list[Check]  # on the design
    where: DefinedMeasure | None = None  # the condition that the included worms meet
    order: tuple[int, ...] = ()  # of the groups in figures, if a person chose it

    @classmethod
    def of(
        cls,
        tables: Tables,
        layout: Layout | Path | str | None,
        control: str | None,
        control_dose: str | None = None,
        unit: Unit | str | None = None,
        by: Collection[str] = (),
        ignore: Collection[str] = (),
        plates_repeat: bool = False,
        needs_control: bool = True,
    ) -> Study:
        """Without a layout, the conditions are the subfolders' names. A lone condition needs no `control`.

        With `plates_repeat` and no replicates, plates are the replicates if each group is on several.
        """
        if tables.images.empty:
            raise WormsightError("This results folder holds no images.")
        is_guessed, ignored = layout is None, set(map(spelling, ignore))
        ignored |= set(map(spelling, by)) & set(BLOCKS)  # a factor is no block
        if isinstance(layout, Path | str):
            layout = read_layout(Path(layout), by, [name for name in ignore if spelling(name) != NAMES])
        elif by or ignored - {*BLOCKS, NAMES}:
            raise WormsightError(Option("by"), " and ", Option("ignore"), " name columns of a layout file.")
        layout = layout or guessed_layout(tables.places, control)
        planned = groups_of((entry for entry in layout.entries if entry.condition), layout.dose_unit)
        reference = control_of(planned, control, control_dose) if control or needs_control else planned[0]
        matched = entries_of(tables, layout)
        measured = tables.images[tables.images["included"].notna()]
        entries = {
            name: matched[name]
            for name in measured["image"]
            if name in matched and not matched[name].excluded
        }
        groups = groups_with_images(planned, reference, entries, layout, tables.images["image"].tolist())

        images = designed(measured, entries, groups)
        if NAMES not in ignored:
            plates = images["plate"] if "plate" in ignored else [entries[n].plate for n in images["image"]]
            require_explained_words(tables, images.assign(laid_out=plates), groups, "plate" not in ignored)
        if "replicate" in ignored:  # its wells stay apart
            batches = (images["replicate"] + " " + images["plate"]).str.strip()
            images, ignored = images.assign(plate=batches, replicate=""), ignored | {"plate"}
        on_several = images.groupby("group")["plate"].nunique().min() > 1 and "plate" not in ignored
        if plates_repeat and on_several and not images["replicate"].any():
            images["replicate"] = images["plate"]
        is_unit_guessed, unit = unit is None and NAMES not in ignored, unit_of(images, layout, unit)
        images, checks = blocked(images, unit, layout, "plate" in ignored)
        images[COUNT] = images["worms"].where(images["complete"])
        images["worms"] = images["image"].map(tables.worms["image"].value_counts()).fillna(0)
        joined = images[["image", *DESIGN, "experiment", "block", "field", "distinct"]]
        worms = tables.worms.merge(joined, on="image").assign(filtered=False)
        if is_unit_guessed:
            require_other_worms(tables, images, worms, _UNIT_KEYS[unit])
        checks += gaps_in(tables, matched, layout, [group for group in planned if group not in groups])
        checks += _on_units(images, unit, is_guessed)
        study = cls(tables, images, worms, groups, unit, tables.measures, layout.factors, checks)
        return _with_rates(study)

    def with_measure(self, measure: Measure, values: pd.Series) -> Study:
        worms = self.worms.assign(**{measure.name: values})
        return replace(self, worms=worms, measures={**self.measures, measure.name: measure})

    def parts_of(self, name: str) -> list[Measure]:
        """The measure and all that it rests on, the choice of worms too."""
        measure = self.measures[name]
        return [measure, *getattr(measure, "parts", ()), *(self.where.parts if self.where else ())]

    def scale_of(self, name: str) -> Scale:
        return getattr(self.measures[name], "scale", Scale.AMOUNT)

    @cached_property
    def included(self) -> pd.DataFrame:
        return self.worms[self.worms["included"] & (self.worms["distinct"] | (self.unit != Unit.WORM))]

    @property
    def shown_order(self) -> Sequence[int]:
        return self.order or range(len(self.groups))

    @property
    def unit_keys(self) -> list[str]:
        """The columns that tell one of a group's units from another."""
        return _UNIT_KEYS[self.unit]

    @cached_property
    def followed(self) -> list[set[int]]:
        """Each set of groups that show the same fields, as when time is a factor."""
        shared = self.images[self.images.duplicated("field", keep=False)].groupby("field")["group"]
        return [set(groups) for groups in set(shared.agg(frozenset)) if len(groups) > 1]

    def means_by(self, keys: Sequence[str], measure: str) -> pd.DataFrame:
        """The keys, sorted, with each one's `mean`, the `size` behind it, and its distinct `worms`.

        An image's measure is averaged over images, empty ones too.
        """
        is_of_images = self.measures[measure].level == Level.IMAGE
        rows = self.images if is_of_images else self.included
        if (key := (is_of_images, *keys)) not in self._groupings:
            grouped = rows.groupby(list(keys))
            worms = rows["distinct"].to_numpy(int) * rows["included"].to_numpy(int)
            self._groupings[key] = (
                grouped.size().index.to_frame(index=False),
                grouped.ngroup().to_numpy(),
                worms,
            )
        (table, codes, worms), values = self._groupings[key], rows[measure].to_numpy(float)
        known = ~np.isnan(values)
        size, total, worms = (
            np.bincount(codes[known], w, len(table)) for w in (None, values[known], worms[known])
        )
        table = table.assign(mean=total / np.maximum(size, 1), size=size, worms=worms.astype(int))
        return table if size.all() else table[size > 0].reset_index(drop=True)

    @cached_property
    def _groupings(self) -> dict[tuple, tuple[pd.DataFrame, np.ndarray, np.ndarray]]:
        """For each set of keys: their values, each row's number among those, and its distinct worms."""
        return {}

    def unit_means(self, measure: str) -> pd.DataFrame:
        return self.means_by(["group", *self.unit_keys], measure)


def rate_name(channel: str) -> str:
    return f"{channel}_mean_per_ms"


def _with_rates(study: Study) -> Study:
    """Each corrected mean also over its exposure, where that is recorded."""
    for channel in study.tables.channels:
        times = study.images.set_index("image").get(f"{channel}_exposure_ms")
        if times is not None and (times > 0).all():
            mean = study.measures[f"{channel}_mean_corrected"]
            rate = replace(
                mean, name=rate_name(channel), unit="a.u. per ms", biases=mean.biases - {Bias.EXPOSURE},
                compute=None, short_names=(), compared=False,
            )  # fmt: skip
            study = study.with_measure(rate, study.worms[mean.name] / study.worms["image"].map(times))
    return study


def _on_units(images: pd.DataFrame, unit: Unit, is_guessed: bool) -> list[Check]:
    checks = []
    if unit == Unit.WORM:
        checks.append(
            Check(
                Gravity.DOUBT,
                "worms of one image are not independent",
                "P-values by worm overstate the evidence.",
            )
        )
    if is_guessed and images["replicate"].any():
        what = f"the subfolders {listed(images['replicate'].unique())} were taken as replicates"
        checks.append(
            Check(Gravity.DOUBT, what, "If they are treatments, wells or anything else, give a layout.")
        )
    elif images["folder"].nunique() > 1 and not images["replicate"].any():
        remedy = "If they are independent repeats, name them in the replicate column of the layout."
        checks.append(
            Check(Gravity.NOTE, "the results folders were taken as plates of one experiment", remedy)
        )
    if not images["distinct"].all():
        fields = counted(images["distinct"].sum(), "field")
        what = f"the {len(images):,} images are planes or time points of {fields}"
        checks.append(Check(Gravity.NOTE, what, "They are averaged, and are no further units or worms."))
    return checks
