"""The work on one image, from its files to what is stored. It writes nothing, so it can run anywhere."""

from dataclasses import dataclass, replace

from wormsight.errors import Message, WormsightError
from wormsight.images.field import Field, FieldSource
from wormsight.images.read import read_field
from wormsight.measure.assays import Assays
from wormsight.results.derived import Derived, derive
from wormsight.results.record import Record, checksums_of
from wormsight.segment.head_marker import headed_by_marker
from wormsight.segment.model import Model
from wormsight.segment.pipeline import find_worms
from wormsight.segment.settings import SegmentSettings


@dataclass(frozen=True)
class BatchSettings:
    """All that decides an image's results, apart from its pixels."""

    software: str
    model: str  # its digest
    settings: SegmentSettings
    profile_bins: int
    assays: Assays = Assays()

    def would_repeat(self, record: Record) -> bool:
        """Whether it would outline the same worms again. Limits only set flags."""
        settings = replace(record.settings, limits=self.settings.limits)
        return (record.software, record.model, settings) == (self.software, self.model, self.settings)


@dataclass(frozen=True)
class Job:
    source: FieldSource
    batch: BatchSettings
    earlier: Record | None = None


@dataclass(frozen=True)
class Done:
    record: Record
    derived: Derived
    segmented: bool  # False if the earlier worms still hold


@dataclass(frozen=True)
class Failed:
    problem: str  # "path: cause"
    status: str = "failed"  # for images.csv


def read(job: Job) -> Field | Failed:
    try:
        return read_field(job.source)
    except WormsightError as error:
        return Failed(error.message, "unreadable")
    except MemoryError:
        return Failed(f"{job.source.path}: there is not enough memory to read this image.")


def process(job: Job, field: Field, model: Model) -> Done | Failed:
    try:
        return _process(job, field, model)
    except WormsightError as error:
        return Failed(Message(f"{job.source.path}: ", error.message))
    except Exception as error:  # one odd image must not end a night's run
        return Failed(f"{job.source.path}: could not be segmented ({type(error).__name__}: {error}).")


def _process(job: Job, field: Field, model: Model) -> Done | Failed:
    earlier, batch, checksums = job.earlier, job.batch, checksums_of(field)
    if earlier and earlier.protected and not earlier.lies_on(checksums):
        return Failed(
            f"{job.source.path}: this image has changed since a person reviewed or edited its"
            " worms, which are kept with their old measurements. Put the old image back, or give the new"
            " one another name.",
            "image changed after review",
        )
    kept = earlier and (
        earlier.protected or (batch.would_repeat(earlier) and _same_pixels(earlier, job, checksums))
    )
    if earlier and kept:
        settings = replace(earlier.settings, limits=batch.settings.limits)
        record = replace(earlier, source=job.source, settings=settings)
        record = _with_marked_heads(record, field, batch.settings.head_marker)
    else:
        record = Record(
            job.source,
            field.shape,
            tuple(find_worms(field, model, batch.settings)),
            model=batch.model,
            settings=batch.settings,
            software=batch.software,
        )
    record = record.on(field, checksums)
    record = record.flagged() if kept else record
    return Done(record, derive(record, field, batch.profile_bins, batch.assays), segmented=not kept)


def _with_marked_heads(record: Record, field: Field, marker: str | None) -> Record:
    """A marker that is given after a review decides every head that no person has set."""
    if marker is None or marker == record.settings.head_marker:
        return record
    return replace(
        record,
        worms=tuple(headed_by_marker(record.worms, field, marker)),
        settings=replace(record.settings, head_marker=marker),
    )


def _same_pixels(earlier: Record, job: Job, checksums: tuple[str, ...]) -> bool:
    """Names count too: they say which channel marks the head."""
    names = [[channel.name for channel in source.channels] for source in (earlier.source, job.source)]
    return earlier.checksums == checksums and names[0] == names[1]
