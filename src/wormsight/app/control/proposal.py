"""What the app makes of the files that were dropped on it, for a person to confirm."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from wormsight.app.control.project import Project
from wormsight.errors import WormsightError
from wormsight.images.discover import Discovery, propose_fields
from wormsight.images.field import Field
from wormsight.images.listing import RESULTS_MARKER
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.results.folder import ResultsFolder
from wormsight.wording import counted, listed

_SAMPLES = 5


@dataclass(frozen=True)
class Proposal:
    inputs: tuple[Path, ...]
    options: ReadOptions
    found: Discovery
    sample: Field | None
    layout: str  # a sentence on the conditions that the names suggest

    @classmethod
    def of(cls, inputs: Sequence[Path], options: ReadOptions, out: Path) -> "Proposal":
        found, sample = propose_fields(inputs, options, skip=[out]), None
        for source in found.sources[:_SAMPLES]:
            with suppress(WormsightError):  # the run names every file that it cannot read
                sample = sample or read_field(source)
        return cls(tuple(inputs), options, found, sample, _layout_sentence([s.name for s in found.sources]))

    @property
    def questions(self) -> list[str]:
        """Each must be answered, by naming the channels, before anything is measured."""
        return [question.message for question in dict.fromkeys(self.found.doubts.values())]

    @property
    def answers(self) -> list[str]:
        """The patterns that the first question offers."""
        return [r.pattern for question in list(self.found.doubts.values())[:1] for r in question.readings]

    @cached_property
    def channels(self) -> dict[str, tuple[Path, int]]:
        """By name, where the first image that has a channel keeps it."""
        channels: dict[str, tuple[Path, int]] = {}
        for channel in (channel for source in self.found.sources for channel in source.channels):
            channels.setdefault(channel.name, (channel.path, channel.index))
        return channels

    def same_channel(self, name: str | None, earlier: "Proposal | None") -> str | None:
        """What is now called that channel of an earlier proposal."""
        place = earlier.channels.get(name or "") if earlier else None
        return next((new for new, own in self.channels.items() if own == place), name)

    def needs(self, axis: str) -> bool:
        """Whether some file is a stack along this axis."""
        return getattr(self.options, axis) is not None or any(f"--{axis} " in p for p in self.found.problems)

    def project(self, out: Path, head_marker: str | None, outlines: Path | None = None) -> Project:
        """Make or continue a results folder. `outlines` is a COCO file, or any file in a folder of them."""
        notes = []
        if outlines:
            from wormsight.exchange.importing import import_labels

            is_coco = outlines.suffix.lower() == ".json" and not outlines.name.endswith("_annotations.json")
            outcome = import_labels(
                outlines if is_coco else outlines.parent, self.inputs[0], out, self.options
            )
            notes = [
                f"Imported {counted(outcome.worms, 'worm')} in {counted(outcome.images, 'image')}.",
                *outcome.problems,
                *outcome.notes,
            ]
        project = Project(ResultsFolder.create(out))
        manifest = project.folder.manifest
        settings = replace(manifest.settings, head_marker=head_marker)
        is_changed = (project.memo.options, manifest.settings) != (self.options, settings)
        project.is_read_anew = is_changed and bool(project.folder.names()) and not outlines
        project.folder.set_manifest(msgspec.structs.replace(manifest, settings=settings))
        project.add_images(self.found)
        project.remember(inputs=self.inputs, images=len(self.found.sources), options=self.options)
        project.notes += notes
        return project


def usual_results(inputs: Sequence[Path]) -> Path:
    """Beside a folder of images, and so the same each time that it is dropped."""
    common = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in inputs]))
    is_one_folder = list(inputs) == [common] and common.name
    return common.with_name(f"{common.name} results") if is_one_folder else common / "wormsight results"


def results_in(chosen: Path, inputs: Sequence[Path]) -> Path:
    """A folder that holds other things, such as the desktop, gets a subfolder."""
    is_free = (chosen / RESULTS_MARKER).is_file() or not any(chosen.iterdir())
    return chosen if is_free else chosen / usual_results(inputs).name


def _layout_sentence(names: list[str]) -> str:
    # This needs pandas, which the window does not wait for.
    from wormsight.app.control.conditions import guessed_entries

    entries = guessed_entries(names)
    if conditions := list(dict.fromkeys(entry.condition for entry in entries if entry.condition)):
        return f"From the subfolders: {listed(conditions, 6)}. You can change them in step 3."
    if wells := sorted({entry.well for entry in entries if entry.well}):
        return f"The names give {len(wells)} wells, {wells[0]} to {wells[-1]}. You paint the plate in step 3."
    return "The names give no wells or conditions. You can add them in step 3."
