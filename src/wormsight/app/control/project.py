"""An open results folder: its lock, its model, and the images that still wait for it."""

import threading
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import replace

from wormsight.app.control.preferences import Preferences
from wormsight.app.control.reports import Reports
from wormsight.errors import WormsightError
from wormsight.images.discover import Discovery, find_fields
from wormsight.images.field import FieldSource
from wormsight.images.place import Place
from wormsight.images.survey.places import completed
from wormsight.progress import Progress
from wormsight.results.batch import Run, segment
from wormsight.results.folder import ResultsFolder
from wormsight.results.models import find_model, store_model
from wormsight.results.remembered import RunOptions
from wormsight.segment.model import load_model, model_of
from wormsight.segment.model_file import ModelFile
from wormsight.segment.settings import SegmentSettings
from wormsight.segment.tracing.model import TracingModel

MISSING_MODEL = (
    "These worms were found by a model that is not in the results folder, so corrections use the built-in"
    " one. To segment again, first choose a model in Settings."
)
_EARLIER_MODEL = (
    "An earlier version of the built-in model found these worms, and they stay as they are. If you add images"
    " or change a setting, the present one redoes the images that you have not touched."
)
_LOCATE = "If it has moved, press \u201cLocate images\u201d in step 2."
CHECKPOINTS = (".pth", ".pt")


class Project:
    """Holds the writer's lock until `close`. Its methods may be called from any thread."""

    def __init__(self, folder: ResultsFolder) -> None:
        with ExitStack() as stack:
            stack.enter_context(folder.writing())
            self.folder, self.preferences = folder, Preferences.read(folder.path)
            self.sources: dict[str, FieldSource] = {}  # those that were dropped, with or without a record
            self._problems: list[str] = []
            digest = folder.manifest.model
            file = find_model(folder.path, digest) if digest else None
            self.lacks_model = bool(digest and not file)
            self.notes = [MISSING_MODEL] if self.lacks_model else []  # to be shown on opening
            self.notes += [_EARLIER_MODEL] if file and file.digest != digest else []
            self.model = model_of(file) if file else load_model()
            self.reports = Reports(folder)
            self.is_read_anew = False  # its records have other channels or pixel sizes than its sources
            self.close = stack.pop_all().close

    @classmethod
    def reopen(cls, path: Path) -> Project:
        project = cls(ResultsFolder.open(path))
        try:
            project._find_images_again()
        except WormsightError as error:
            project.notes.append(error.message)
        return project

    @cached_property
    def tracer(self) -> TracingModel:
        """Proposes single worms, which other kinds of model cannot."""
        model = self.model if isinstance(self.model, TracingModel) else load_model()
        assert isinstance(model, TracingModel)
        return model

    def remember(self, **choices: Any) -> None:
        self.preferences = replace(self.preferences, **choices)
        self.preferences.write(self.folder.path)

    def add_images(self, found: Discovery) -> None:
        self.sources, self._problems = {source.name: source for source in found.sources}, found.problems

    def _find_images_again(self) -> None:
        """Those that were dropped last time, if some are still to be done."""
        inputs = [path for path in self.preferences.inputs if path.exists()]
        if inputs and (len(self.folder.names()) < self.preferences.images or self.folder.manifest.notices):
            self.add_images(
                find_fields(inputs, RunOptions.of(self.folder.path).options, skip=[self.folder.path])
            )

    def names(self) -> list[str]:
        return sorted({*self.folder.names(), *self.sources})

    def places(self) -> dict[str, Place]:
        stored = {name: summary.place for name, summary in self.folder.index().items()}
        return completed(dict(sorted((stored | {n: s.place for n, s in self.sources.items()}).items())))

    def require_in_place(self, name: str) -> None:
        source = self.sources.get(name) or self.folder.read(name).source
        if missing := sorted(path for path in source.paths if not path.exists()):
            raise WormsightError(f"This image is no longer where it was. {_LOCATE}\n{missing[0]}")

    def other_files(self) -> dict[str, str]:
        """The image to which each file of a further channel belongs."""
        from wormsight.experiment.tables_in import Tables

        if self.sources:
            return {file: n for n, source in self.sources.items() for file in source.partner_names().values()}
        return Tables.of(self.folder).other_files

    def use_model(self, file: ModelFile) -> None:
        """For corrections at once, and for the images that nobody has touched at the next `segment`."""
        model = model_of(file)
        store_model(self.folder.path, file)
        if file.digest != self.model.file.digest:
            self.remember(previous_model=self.model.file.digest)
        self.model, self.lacks_model = model, False
        vars(self).pop("tracer", None)

    def segment(
        self, settings: SegmentSettings, progress: Progress, cancel: threading.Event, new_images: bool = True
    ) -> Run:
        """Bring every image up to the model and the settings. Edited and reviewed worms stay."""
        if self.lacks_model:
            raise WormsightError(MISSING_MODEL)
        index = self.folder.index()
        stored = (self.folder.read(name).source for name in index if not index[name].damaged)
        sources = [
            s for s in self.sources.values() or stored if s.path.exists() and (new_images or s.name in index)
        ]
        if not sources:
            raise WormsightError(f"The images are no longer where they were. {_LOCATE}")
        return segment(
            Discovery(sources, self._problems, ""),
            self.folder,
            model=self.model.file,
            settings=settings,
            profile_bins=self.folder.manifest.profile_bins,
            progress=progress,
            cancel=cancel,
        )


def read_model(path: Path) -> ModelFile:
    if path.suffix.lower() not in CHECKPOINTS:
        return ModelFile.read(path)
    from wormsight.train.paper.convert import convert_checkpoint

    with TemporaryDirectory() as scratch:
        convert_checkpoint(path, converted := Path(scratch) / "converted.model")
        return ModelFile.read(converted)
