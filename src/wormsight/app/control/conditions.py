"""The layout as a person paints it: a condition, a dose and a replicate for each image."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from wormsight.editing.history import History
from wormsight.errors import WormsightError
from wormsight.experiment.groups import Group, groups_of
from wormsight.experiment.layout.dose import Dose
from wormsight.experiment.layout.guessing import layout_from_subfolders, template_for
from wormsight.experiment.layout.layout import Entry, Layout, tidy
from wormsight.experiment.layout.matching import match_images
from wormsight.experiment.layout.reading import read_layout
from wormsight.images.place import Place
from wormsight.images.survey.places import places_of
from wormsight.results.reports import LAYOUT_FILE


def guessed_entries(names: Sequence[str], places: Mapping[str, Place] | None = None) -> list[Entry]:
    """One for each image: its well or, where the names give none, what its subfolders say."""
    places = places or places_of(names)
    entries = template_for(places).entries
    if any(entry.condition for entry in entries):
        found = match_images(layout_from_subfolders(places), places)
        return [found.get(entry.image, Entry("", entry.image)) for entry in entries]
    return list(entries)


class Conditions:
    """Each change is saved in the results folder as a layout file, which `analyze` reads too."""

    def __init__(self, folder: Path, names: Sequence[str], places: Mapping[str, Place] | None = None) -> None:
        """Without `places`, they are read from the names."""
        self.path, self.places = folder / LAYOUT_FILE, places or places_of(names)
        self._history = History(self._store)
        self.undo, self.redo = self._history.undo, self._history.redo
        is_saved = self.path.is_file()
        self.layout = (
            self._laid_over(read_layout(self.path))
            if is_saved
            else Layout(tuple(guessed_entries(names, self.places)))
        )

    @property
    def groups(self) -> list[Group]:
        return groups_of((entry for entry in self.layout.entries if entry.condition), self.layout.dose_unit)

    @property
    def unassigned(self) -> int:
        return sum(not entry.condition for entry in self.layout.entries)

    def as_one(self) -> Layout:
        """For an experiment without conditions."""
        return Layout(tuple(replace(entry, condition="all images") for entry in self.layout.entries))

    def paint(self, images: Iterable[str], condition: str, dose: str, replicate: str) -> None:
        """A condition goes with its dose. An empty condition or replicate leaves the one that is there."""
        condition, replicate = tidy(condition), tidy(replicate)
        if not (condition or replicate):
            raise WormsightError("Type a condition or a replicate first, then paint with it.")
        changes: dict = (
            {"condition": condition, "dose": Dose.parse(tidy(dose)), "levels": ()} if condition else {}
        )
        self._change(images, changes | ({"replicate": replicate} if replicate else {}))

    def clear(self, images: Iterable[str]) -> None:
        self._change(images, {"condition": "", "dose": Dose(), "replicate": ""})

    def load(
        self,
        path: Path,
        other_files: Mapping[str, str] | None = None,
        by: Sequence[str] = (),
        ignore: Sequence[str] = (),
    ) -> None:
        """It may name an image by the file of another channel, if that is among `other_files`."""
        self._take(read_layout(path, by, ignore), other_files)

    def use_subfolders(self) -> None:
        if not any("/" in name for name in self.places):
            raise WormsightError("These images are not in subfolders.")
        self._take(layout_from_subfolders(self.places))

    def _take(self, layout: Layout, other_files: Mapping[str, str] | None = None) -> None:
        taken = self._laid_over(layout, other_files)
        if not taken.conditions:
            raise WormsightError("That layout names none of these images or wells.")
        self._history.do(self.layout, taken)

    def _laid_over(self, layout: Layout, other_files: Mapping[str, str] | None = None) -> Layout:
        found, entries = match_images(layout, self.places, other_files), []
        for blank in template_for(self.places).entries:
            entry = found.get(blank.image, Entry(""))
            entry = Entry("") if entry.excluded else entry
            place = (entry.plate or blank.plate, entry.well or blank.well)
            entries.append(replace(entry, image=blank.image, plate=place[0], well=place[1]))
        return Layout(tuple(entries), layout.dose_unit, layout.factors)

    def _change(self, images: Iterable[str], changes: dict) -> None:
        chosen = set(images)
        entries = tuple(replace(e, **changes) if e.image in chosen else e for e in self.layout.entries)
        if entries != self.layout.entries:
            self._history.do(self.layout, replace(self.layout, entries=entries))

    def _store(self, layout: Layout) -> None:
        groups_of((entry for entry in layout.entries if entry.condition), "")  # refuses look-alike names
        if layout.conditions:
            layout.save(self.path)
        else:
            self.path.unlink(missing_ok=True)
        self.layout = layout
