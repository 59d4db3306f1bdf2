"""What the app makes of the files that were dropped on it, for a person to confirm."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from wormsight.app.control.project import Project
from wormsight.errors import Message, Option, WormsightError
from wormsight.images.discover import Discovery, propose_fields
from wormsight.images.field import Field, FieldSource
from wormsight.images.listing import RESULTS_MARKER
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.images.survey.pattern import Draft
from wormsight.images.survey.questions import Question
from wormsight.results.folder import ResultsFolder
from wormsight.results.remembered import RunOptions
from wormsight.wording import counted, listed

_SAMPLES = 5


@dataclass(frozen=True)
class Proposal:
    inputs: tuple[Path, ...]
    options: ReadOptions
    found: Discovery
    sample: Field | None
    layout: str  # a sentence on the conditions that the names suggest
    draft: Draft | None

    @classmethod
    def of(cls, inputs: Sequence[Path], options: ReadOptions, out: Path) -> Proposal:
        found, sample = propose_fields(inputs, options, skip=[out]), None
        for source in sorted(found.sources, key=lambda source: -len(source.channels))[:_SAMPLES]:
            with suppress(WormsightError):  # the run names every file that it cannot read
                sample = sample or read_field(source)
        draft = found.draft() if found.draft else None
        return cls(tuple(inputs), options, found, sample, _layout_sentence(found.sources), draft)

    @property
    def question(self) -> Question | None:
        """It must be answered before anything is measured."""
        return next(iter(self.found.doubts.values()), None)

    @property
    def calibration(self) -> str:
        """A sentence on where the pixel size comes from."""
        sizes = self.found.pixel_sizes
        known = dict.fromkeys(f"{size:.4g}" for size in sorted(filter(None, sizes)))
        if self.options.pixel_size:
            return "As you gave it, for all images."
        if not known:
            return "The files do not say. Without it, sizes are in pixels."
        if lacking := sizes.count(None):
            return (
                f"{counted(lacking, 'image')} of {len(sizes):,} have none, and the others say"
                f" {listed(known, quoted=False)}. Sizes can be compared once you type one for all."
            )
        if len(known) > 1:
            return (
                f"The files differ: {listed(known, quoted=False)}. Each keeps its own, unless you type one."
            )
        return "Read from the files. Type another only if it is wrong."

    def with_names(self, wishes: dict[str, str]) -> str:
        """The text of the channels option that gives the channels these new names, in this order."""
        names = wishes | {name: name for name in self.channels if name not in wishes}
        if any(sign in name for name in names.values() for sign in ",=") or len(set(names.values())) < len(
            names
        ):
            raise WormsightError("Give each channel a name of its own, without a comma or an equals sign.")
        texts = self.options.named_channels()
        return ",".join(f"{new}={texts.get(old, old)}" for old, new in names.items())

    @cached_property
    def channels(self) -> dict[str, tuple[Path, int]]:
        """By name, where the first image that has a channel keeps it."""
        channels: dict[str, tuple[Path, int]] = {}
        for channel in (channel for source in self.found.sources for channel in source.channels):
            channels.setdefault(channel.name, (channel.path, channel.index))
        return channels

    def same_channel(self, name: str | None, earlier: Proposal | None) -> str | None:
        """What is now called that channel of an earlier proposal."""
        place = earlier.channels.get(name or "") if earlier else None
        return next((new for new, own in self.channels.items() if own == place), name)

    def needs(self, axis: str) -> bool:
        """Whether some file is a stack along this axis."""
        return getattr(self.options, axis) is not None or any(
            Option(axis) in Message(problem).options for problem in self.found.problems
        )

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
        is_changed = (RunOptions.of(out).options, manifest.settings) != (self.options, settings)
        project.is_read_anew = is_changed and bool(project.folder.names()) and not outlines
        project.folder.set_manifest(
            msgspec.structs.replace(manifest, settings=settings, options=self.options)
        )
        project.add_images(self.found)
        project.remember(inputs=self.inputs, images=len(self.found.sources))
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


def _layout_sentence(sources: Sequence[FieldSource]) -> str:
    # This needs pandas, which the window does not wait for.
    from wormsight.app.control.conditions import guessed_entries

    places = {source.name: source.place for source in sources if source.place}
    entries = guessed_entries(list(places), places)
    if conditions := list(dict.fromkeys(entry.condition for entry in entries if entry.condition)):
        return f"From the subfolders: {listed(conditions, 6)}. You can change them in step 3."
    if wells := sorted({entry.well for entry in entries if entry.well}):
        return f"The names give {len(wells)} wells, {wells[0]} to {wells[-1]}. You paint the plate in step 3."
    return "The names give no wells or conditions. You can add them in step 3."
