"""Existing labels to a results folder."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from wormsight.errors import Message, WormsightError
from wormsight.exchange.jobs import ImportJob, plan_jobs
from wormsight.exchange.labels import Outcome
from wormsight.exchange.sources import find_labels
from wormsight.images.discover import propose_fields
from wormsight.images.faults import blaming
from wormsight.images.listing import sample_of
from wormsight.images.options import ReadOptions
from wormsight.images.survey.description import describe_fields, describe_places
from wormsight.measure.assays import Assays
from wormsight.measure.field import check_assays
from wormsight.progress import Progress, unwatched
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.results.remembered import RunOptions
from wormsight.results.reports import existing_reports, outdated_notes
from wormsight.results.validation import check_on_a_sample
from wormsight.results.workers import cores
from wormsight.segment.watershed.roundness import are_round
from wormsight.worm import Worm

_MOST_THREADS = 4  # each holds an image
_SURELY_A_WORM = 8  # length / width
_STAMP = "imported"  # any later save drops it, so only an import that nobody touched is ever replaced


def import_labels(
    source: Path | str,
    images: Path | str | None,
    out: Path | str,
    options: ReadOptions = ReadOptions(),
    *,
    worm_width: float | None = None,
    incomplete: bool = False,
    assays: Assays | None = None,
    progress: Progress = unwatched,
) -> Outcome:
    """Store a file's or a folder's labels as reviewed worms, pixel for pixel, and measure them.

    Without `images`, they are looked for beside the labels. `worm_width`, in pixels, is for ROIs that
    are midlines. `incomplete` says that some worms have no label. Without `assays`, the folder's stay.
    """
    source, out = Path(source), Path(out)
    images = Path(images) if images else source if source.is_dir() else source.parent
    for path in (source, images):
        if not path.exists():
            raise WormsightError(f"{path}: no such file or folder")
    labels, pictures, problems = find_labels(source, images, worm_width)
    discovery = propose_fields([images], options, [out, *pictures])
    jobs, unmatched = plan_jobs(labels, discovery, options)
    sources = [job.source for job in jobs]
    notes = [describe_fields(sources, discovery.names), describe_places(sources)]
    outcome = Outcome(notes=list(filter(None, notes)), problems=problems + unmatched)
    if not jobs:
        raise WormsightError(Message.joined("\n", outcome.problems[:10]) or f"{source}: it holds no labels")
    assays = assays or RunOptions.of(out).assays
    check_on_a_sample(sources, assays)
    if is_round := _show_round_objects(jobs):
        outcome.notes.append("The objects are round, so they have no midline or head.")

    folder, pool = ResultsFolder.create(out), ThreadPoolExecutor(min(cores(), _MOST_THREADS))
    with folder.writing():
        folder.set_manifest(structs.replace(folder.manifest, assays=assays, options=options))
        try:
            futures = [pool.submit(_import_one, folder, job, incomplete, is_round) for job in jobs]
            for done, future in enumerate(futures, start=1):
                try:
                    count, own_notes = future.result()
                except WormsightError as error:
                    outcome.problems.append(error.message)
                else:
                    outcome.images, outcome.worms = outcome.images + 1, outcome.worms + count
                    outcome.notes = list(dict.fromkeys([*outcome.notes, *own_notes]))
                progress(done, len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)
        reports = existing_reports(folder.path)
        outcome.problems += folder.write_tables()
        outcome.notes += folder.blank_notes() + outdated_notes(folder.path, reports)
    return outcome


def _show_round_objects(jobs: list[ImportJob]) -> bool:
    """Decided once, so that an image of oblong nuclei is treated like the rest."""
    objects: list[Worm] = []
    for job in sample_of(jobs):
        with suppress(WormsightError):  # its own turn will report it
            objects += job.read()[1].worms
        slender = sum(worm.length > _SURELY_A_WORM * worm.width for worm in objects)
        if slender > len(objects) / 2 or any(worm.head_is_sure or worm.clicks for worm in objects):
            return False
    return are_round(objects)


def _import_one(
    folder: ResultsFolder, job: ImportJob, incomplete: bool, is_round: bool
) -> tuple[int, tuple[str, ...]]:
    earlier = folder.summary(job.source.name)
    if earlier and earlier.protected and earlier.stamp != _STAMP:
        raise WormsightError(
            f"{earlier.name}: it was reviewed or edited in {folder.path}, and stays as it is"
        )
    field, outlines = job.read()
    worms = [replace(w, midline=None, widths=None) for w in outlines.worms] if is_round else outlines.worms
    record = (
        Record(
            job.source,
            field.shape,
            tuple(worms),
            reviewed=True,
            complete=outlines.complete and not incomplete,
            ignored=outlines.ignored,
        )
        .on(field)
        .flagged()
    )
    with blaming(job.source.path):
        check_assays(field, folder.manifest.assays)
    folder.commit(record, folder.derive(record, field), _STAMP, earlier)
    return len(worms), outlines.notes
