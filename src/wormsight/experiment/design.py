"""Each image's group, block and unit: the layout's word, and the survey's where the layout is silent."""

import re
from collections.abc import Iterator

import pandas as pd

from wormsight.errors import Message, Option, WormsightError
from wormsight.experiment.checks.check import Check, Gravity
from wormsight.experiment.choices import Unit
from wormsight.experiment.groups import Group, group_key
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.layout.matching import images_of, match_images
from wormsight.experiment.tables_in import Tables
from wormsight.wording import listed

DESIGN = ["group", "condition", "dose", "replicate", "plate", "well"]


def entries_of(tables: Tables, layout: Layout) -> dict[str, Entry]:
    """Folder by folder, so that one layout serves several whose images have the same names."""
    entries: dict[str, Entry] = {}
    for _, images in tables.images.groupby("folder", sort=False):
        places = {name: tables.places[name] for name in images["image"]}
        entries |= match_images(layout, places, tables.other_files)
    return entries


def groups_with_images(
    planned: list[Group], control: Group, entries: dict[str, Entry], layout: Layout, names: list[str]
) -> list[Group]:
    if not entries:
        written = listed((entry.image or entry.well for entry in layout.entries), 2)
        advice = (
            Message("A * stands for any text, as in N2_*; ")
            if any(entry.image for entry in layout.entries)
            else Message("If their names hold wells, segment them with a ", Option("pattern"), "; ")
        )
        raise WormsightError(
            f"No measured image is in the layout. It lists {written}; the images are {listed(names, 2)}. ",
            advice, Option("template"), " writes a layout to fill in.",
        )  # fmt: skip
    seen = {group_key(entry.condition, entry.dose) for entry in entries.values()}
    groups = [group for group in planned if group_key(group.condition, group.dose) in seen]
    if control not in groups:
        raise WormsightError(
            f"The control {control.label!r} is in the layout, but none of its images is here."
        )
    return [control, *(group for group in groups if group != control)]


def designed(images: pd.DataFrame, entries: dict[str, Entry], groups: list[Group]) -> pd.DataFrame:
    """The images that have an entry, with the DESIGN columns.

    `distinct` marks one image of each field, so that its planes and time points add no worms.
    """
    number = {group_key(group.condition, group.dose): index for index, group in enumerate(groups)}
    spellings: dict[tuple[str, str], str] = {}

    def first_spelling(column: str, text: str) -> str:
        """`Day 1` is `day01`, and `2.0` is `2`."""
        plain = re.sub(r"(?<![\d.,])0+(?=\d)|(?<=\d)[.,]0+$|(?<!\d)[ _]|[ _](?!\d)", "", text.casefold())
        return spellings.setdefault((column, plain), text)

    images = images[images["image"].isin(entries)].reset_index(drop=True)
    rows = []
    for entry in map(entries.__getitem__, images["image"]):
        index = number[group_key(entry.condition, entry.dose)]
        batch = first_spelling("replicate", entry.replicate), first_spelling("plate", entry.plate)
        rows.append([index, entry.condition, str(groups[index].dose), *batch, entry.well])
    design = pd.DataFrame(rows, columns=DESIGN)
    plates = design["plate"] if design["plate"].any() else images["plate"]
    design["plate"] = [
        plate if plate.startswith(folder) else _joined(folder, plate, by="/")
        for folder, plate in zip(images["folder"], plates, strict=True)
    ]
    named = design.assign(well=images["well"])
    one_group_a_well = named.groupby(["replicate", "plate", "well"])["group"].nunique().max() == 1
    # Some cameras call every slide A01.
    if not design["well"].any() and named["well"].all() and named["well"].nunique() > 1 and one_group_a_well:
        design = named
    images = images.assign(**design)
    fullest = images.groupby(["group", "field"])["included"].idxmax()
    return images.assign(distinct=images.index.isin(fullest))


def _joined(*texts: str, by: str = ", ") -> str:
    return by.join(dict.fromkeys(filter(None, texts)))


def unit_of(images: pd.DataFrame, layout: Layout, asked: Unit | str | None) -> Unit:
    if asked is None:
        shared = images[images["distinct"]].duplicated(["group", "replicate", "plate", "well"]).any()
        by_well = images["well"].all() and (shared or any(entry.well for entry in layout.entries))
        asked = "replicate" if images["replicate"].any() else "well" if by_well else "image"
    if asked not in list(Unit):
        raise WormsightError(f"The unit is one of {listed(Unit)}, not {asked!r}.")
    unit = Unit(asked)
    if unit in (Unit.REPLICATE, Unit.WELL) and not images[unit].all():
        lacking = listed(images["image"][images[unit] == ""], 3)
        raise WormsightError(
            f"The layout gives no {unit} for {lacking}. Fill it in, or choose another ", Option("unit"), "."
        )
    return unit


def blocked(
    images: pd.DataFrame, unit: Unit, layout: Layout, ignore_plates: bool
) -> tuple[pd.DataFrame, list[Check]]:
    """With `experiment`, which names the replicate and plate, and `block`, the number that tests go by.

    Where each condition has plates or replicates of its own, they can be no blocks.
    """
    is_control, checks = images["group"] == 0, []

    def holds_both(columns: list[str]) -> bool:
        kinds = is_control.groupby([images[column] for column in columns]).nunique()
        return bool(kinds.max() == 2 or is_control.all())

    kept = []
    if images["replicate"].any() and (unit == Unit.REPLICATE or holds_both(["replicate"])):
        kept.append("replicate")
    if not ignore_plates and images.groupby(kept or (lambda _: 0))["plate"].nunique().max() > 1:
        is_laid_out = unit != Unit.REPLICATE and all(
            entry.plate and not entry.image for entry in layout.entries
        )
        labels = zip(images["plate"], images["condition"], strict=True)  # a strain's folder is no plate
        is_a_factor = all(
            f" {plate} ".casefold() in f" {condition} ".casefold() for plate, condition in labels
        )
        if (holds_both([*kept, "plate"]) and not is_a_factor) or is_laid_out:
            kept.append("plate")
        elif images["well"].all() or any(entry.plate for entry in layout.entries):
            what = (
                f"the controls have plates of their own ({listed(images['plate'][is_control].unique(), 3)})"
            )
            checks.append(Check(Gravity.DOUBT, what, "A difference between plates would read as an effect."))
    names = pd.Series([_joined(*row) for row in images[kept].to_numpy()], images.index, object)
    block = images.groupby(kept or (lambda _: 0), sort=False).ngroup()
    if unit == Unit.WORM and (images.groupby(block)["group"].nunique() == images["group"].nunique()).all():
        block = 0 * block  # every group is everywhere, so the plain test of all worms is fair
    images = images.assign(experiment=names, block=block)
    return images, [*checks, *_without_controls(images, unit, "plate" in kept)]


def _without_controls(images: pd.DataFrame, unit: Unit, has_plates: bool) -> Iterator[Check]:
    controls = images[(images["group"] == 0) & (images["included"] > 0)]
    lacking = images[~images["block"].isin(controls["block"]) & (images["group"] > 0)]
    if unit == Unit.REPLICATE:  # there the test allows for a replicate that lacks them wholly
        lacking = lacking[lacking["replicate"].isin(controls["replicate"])]
    if len(lacking) and len(controls):
        kind = "plate" if has_plates else "replicate"
        names = listed(lacking["experiment"].unique(), 3)
        what = f"there are no control worms in the {kind} {names}, so its images are in no comparison"
        remedy = Message("To compare across ", kind, "s, give ", Option("ignore", kind), ".")
        yield Check(Gravity.WITHHELD, what, remedy)


def gaps_in(tables: Tables, matched: dict[str, Entry], layout: Layout, empty: list[Group]) -> Iterator[Check]:
    images, listed_images = tables.images, [entry for entry in layout.entries if entry.image]
    found = images_of(listed_images, images["image"].tolist(), tables.other_files)
    unmeasured = images[(images["status"] != "") & (images["included"].isna() | images["worms"].notna())]
    lists = {
        "images without a condition, left out": [name for name in images["image"] if name not in matched],
        "conditions without images": [group.label for group in empty],
        "in the layout but not among the images": [
            entry.image for entry, names in found if entry.condition and not names
        ],
        **{
            f"images marked \u201c{status}\u201d": list(rows["image"])
            for status, rows in unmeasured.groupby("status")
        },
    }
    notes = {
        "marked in the layout to be excluded": [
            entry.image or entry.well for entry in layout.entries if entry.excluded
        ],
        "columns of the layout that were ignored": list(layout.ignored),
    }
    for gravity, titled in ((Gravity.DOUBT, lists), (Gravity.NOTE, notes)):
        yield from (
            Check(gravity, f"{title} ({len(items):,}): {listed(items, 5)}")
            for title, items in titled.items()
            if items
        )
