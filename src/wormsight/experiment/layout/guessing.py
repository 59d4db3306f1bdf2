"""Layouts that need no file: conditions from subfolders, and a template to fill in."""

from collections.abc import Mapping

from wormsight.errors import Option, WormsightError
from wormsight.experiment.layout.layout import Entry, Layout, tidy
from wormsight.images.names import parts_of
from wormsight.images.place import Place
from wormsight.wording import listed


def guessed_layout(places: Mapping[str, Place], control: str | None) -> Layout:
    """Images that lie side by side, with no control to look for, are one condition."""
    if control is None and len({parts_of(place.field)[:-1] for place in places.values()}) == 1:
        return Layout(tuple(Entry("all images", name) for name in places))
    return layout_from_subfolders(places, control)


def layout_from_subfolders(places: Mapping[str, Place], control: str | None = None) -> Layout:
    """The level of folders that holds the control gives the conditions; the other levels, replicates.

    So `day 1/N2/a.tif` and `N2/day 1/a.tif` both work. Without a control it is the first level that varies.
    Folders that only part a field's planes or time points are no replicates.
    """
    paths = {name: [tidy(part) for part in parts_of(name)[:-1]] for name in places}
    depth = max(map(len, paths.values()), default=0)
    levels = [{parts[level] for parts in paths.values() if level < len(parts)} for level in range(depth)]
    first = {place.field: paths[name] for name, place in places.items()}
    within_fields = {
        level for name, place in places.items()
        for level, (own, usual) in enumerate(zip(paths[name], first[place.field], strict=False))
        if own != usual
    }  # fmt: skip
    varied = [level for level in range(depth) if len(levels[level]) > 1 and level not in within_fields]
    if control is None:
        fitting = varied or list(range(depth))
    else:
        wanted = tidy(control).casefold()
        fitting = [level for level in range(depth) if wanted in map(str.casefold, levels[level])]
    if not fitting:
        cause = f"No subfolder is called {control!r}" if levels else "The images are not in subfolders"
        raise WormsightError(
            f"{cause}, so the conditions need a ", Option("layout"), "; ",
            Option("template"), " writes one to fill in.",
        )  # fmt: skip
    level = fitting[0]
    others = [other for other in varied if other != level]
    amounts = {word for place in places.values() for word in place.words if word[0].isdecimal()}
    for names in (sorted(levels[other]) for other in others):
        if len({word for name in names for word in amounts if word in name.casefold()}) > 1:
            raise WormsightError(
                f"The subfolders {listed(names)} read as times or doses, and not as replicates. Say what "
                "they are in a ", Option("layout"), "; ", Option("template"), " writes one to fill in.",
            )  # fmt: skip
    return Layout(
        tuple(
            Entry(parts[level], name, replicate="/".join(parts[n] for n in others if n < len(parts)))
            for name, parts in paths.items()
            if level < len(parts)
        )
    )


def template_for(places: Mapping[str, Place]) -> Layout:
    """One entry for each image, with its well or else the condition that its folder suggests."""
    wells = {place.well for place in places.values()}
    if all(wells) and len(wells) > 1:
        return Layout(tuple(Entry("", name, place.well, place.plate) for name, place in places.items()))
    in_folders = len({name.rpartition("/")[0] for name in places}) > 1
    return Layout(
        tuple(Entry(name.split("/")[-2] if in_folders and "/" in name else "", name) for name in places)
    )
