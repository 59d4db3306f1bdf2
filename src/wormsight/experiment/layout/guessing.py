"""Layouts that need no file: conditions from subfolders, and a template to fill in."""

from collections.abc import Sequence

from wormsight.errors import WormsightError
from wormsight.experiment.layout.layout import Entry, Layout, tidy
from wormsight.experiment.layout.wells import wells_in_names


def guessed_layout(names: Sequence[str], control: str | None) -> Layout:
    """Images that lie side by side, with no control to look for, are one condition."""
    if control is None and len({name.rpartition("/")[0] for name in names}) == 1:
        return Layout(tuple(Entry("all images", name) for name in names))
    return layout_from_subfolders(names, control)


def layout_from_subfolders(names: Sequence[str], control: str | None = None) -> Layout:
    """The level of folders that holds the control gives the conditions; the other levels, replicates.

    So `day 1/N2/a.tif` and `N2/day 1/a.tif` both work. Without a control it is the first level that varies.
    """
    paths = {name: [tidy(part) for part in name.split("/")[:-1]] for name in names}
    depth = max(map(len, paths.values()), default=0)
    levels = [{parts[level] for parts in paths.values() if level < len(parts)} for level in range(depth)]
    if control is None:
        fitting = [level for level in range(depth) if len(levels[level]) > 1] or list(range(depth))
    else:
        wanted = tidy(control).casefold()
        fitting = [level for level in range(depth) if wanted in map(str.casefold, levels[level])]
    if not fitting:
        cause = f"No subfolder is called {control!r}" if levels else "The images are not in subfolders"
        raise WormsightError(
            f"{cause}, so the conditions need a --layout; `analyze --template` writes one to fill in."
        )
    level = fitting[0]
    others = [other for other in range(depth) if other != level and len(levels[other]) > 1]
    return Layout(
        tuple(
            Entry(parts[level], name, replicate="/".join(parts[n] for n in others if n < len(parts)))
            for name, parts in paths.items()
            if level < len(parts)
        )
    )


def template_for(names: Sequence[str]) -> Layout:
    """One entry for each image, with what its path suggests: its well, and a condition."""
    conditions = {}
    if len({name.rpartition("/")[0] for name in names}) > 1:
        conditions = {name: name.split("/")[-2] for name in names if "/" in name}
    named = wells_in_names(names)
    if not all(len(found.wells) == 1 for found in named) or len({found.wells for found in named}) < 2:
        return Layout(tuple(Entry(conditions.get(name, ""), name) for name in names))
    several_plates = len({found.folder for found in named}) > 1
    return Layout(
        tuple(
            Entry("", name, found.wells[0], found.folder if several_plates else "")
            for name, found in zip(names, named, strict=True)
        )
    )
