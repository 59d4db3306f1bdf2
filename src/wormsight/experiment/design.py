"""Which group, replicate and well each image belongs to, and what the layout leaves out."""

import re

import pandas as pd

from wormsight.errors import WormsightError
from wormsight.experiment.groups import Group, group_key
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.layout.matching import images_of
from wormsight.experiment.tables_in import Tables
from wormsight.wording import listed

DESIGN = ["group", "condition", "dose", "replicate", "plate", "well"]


def groups_with_images(
    planned: list[Group], control: Group, entries: dict[str, Entry], layout: Layout, names: list[str]
) -> list[Group]:
    if not entries:
        written = listed((entry.image or entry.well for entry in layout.entries), 2)
        raise WormsightError(
            f"No measured image is in the layout. It lists {written}; the images are {listed(names, 2)}. "
            "A * stands for any text, as in N2_*; `analyze --template` writes a layout to fill in."
        )
    seen = {group_key(entry.condition, entry.dose) for entry in entries.values()}
    groups = [group for group in planned if group_key(group.condition, group.dose) in seen]
    if control not in groups:
        raise WormsightError(
            f"The control {control.label!r} is in the layout, but none of its images is here."
        )
    return [control, *(group for group in groups if group != control)]


def design_table(entries: dict[str, Entry], groups: list[Group]) -> pd.DataFrame:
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


def gaps_in(tables: Tables, matched: dict[str, Entry], layout: Layout, empty: list[Group]) -> list[str]:
    images, listed_images = tables.images, [entry for entry in layout.entries if entry.image]
    found = images_of(listed_images, images["image"].tolist(), tables.other_files)
    unmeasured = images[images["status"] != ""]
    lists = {
        "Images without a condition, left out": [name for name in images["image"] if name not in matched],
        "Conditions without images": [group.label for group in empty],
        "In the layout but not among the images": [
            entry.image for entry, names in found if entry.condition and not names
        ],
        **{
            f"Images marked \u201c{status}\u201d": list(rows["image"])
            for status, rows in unmeasured.groupby("status")
        },
    }
    return [f"{title} ({len(items):,}): {listed(items, 10)}." for title, items in lists.items() if items]
