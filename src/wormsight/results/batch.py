"""From image files to a results folder. A run may be stopped at any moment and started again."""

import errno
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from wormsight.atomic import FileInUse
from wormsight.errors import Message, WormsightError
from wormsight.images.discover import Discovery, find_fields
from wormsight.images.options import ReadOptions
from wormsight.measure.assays import Assays
from wormsight.progress import Progress, unwatched
from wormsight.results.cluster import cluster_workers
from wormsight.results.folder import ResultsFolder
from wormsight.results.hand_edits import hand_edit_notes
from wormsight.results.job import BatchSettings, Failed, Job
from wormsight.results.manifest import FORMAT_VERSION, Manifest, Notice
from wormsight.results.models import remembered_model, store_model
from wormsight.results.moved_images import follow_renames
from wormsight.results.plan import Plan, make_plan
from wormsight.results.remembered import RunOptions
from wormsight.results.reports import existing_reports, outdated_notes
from wormsight.results.summary import Summary
from wormsight.results.validation import check_on_a_sample, check_request
from wormsight.results.workers import Workers, local_workers
from wormsight.segment.model import Model
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.segment.settings import SegmentSettings

Paths = Path | str | Sequence[Path | str]


@dataclass
class Run:
    folder: ResultsFolder
    segmented: int = 0  # images that went through the model
    redone: int = 0  # those of them whose earlier results came from other pixels, settings or another model
    kept: int = 0  # images whose worms were already there
    cancelled: bool = False
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # "path: cause" for each image that was not done


def segment(
    inputs: Paths | Discovery,
    out: Path | str | ResultsFolder,
    *,
    model: Path | str | ModelFile | Model | None = None,
    options: ReadOptions | None = None,
    settings: SegmentSettings | None = None,
    profile_bins: int | None = None,
    assays: Assays | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = unwatched,
    cancel: threading.Event | None = None,
) -> Run:
    """Find and measure the worms in image files and folders, and keep what an earlier run left valid.

    Each of `model`, `options`, `settings`, `profile_bins` and `assays` that is not given stays as it was.
    It uses `workers` cores (by default all), or the Dask cluster at `scheduler`.
    To run beside other writing in this process, pass the `ResultsFolder` that holds the lock.
    Setting `cancel` ends the run after the images in hand. Unreadable images go into `Run.problems`.
    """
    out_path = out.path if isinstance(out, ResultsFolder) else Path(out)
    last = RunOptions.of(out_path)
    settings, profile_bins = (
        settings or last.settings,
        last.profile_bins if profile_bins is None else profile_bins,
    )
    model = model or remembered_model(out_path)
    loaded = ModelFile.read(Path(model or SHIPPED_MODEL)) if isinstance(model, Path | str | None) else model
    file = loaded if isinstance(loaded, ModelFile) else loaded.file
    batch = BatchSettings(version("wormsight"), file.digest, settings, profile_bins, assays or last.assays)
    found = (
        inputs if isinstance(inputs, Discovery) else find_images(inputs, out_path, options or last.options)
    )
    if not found.sources:
        raise WormsightError(Message.joined("\n", found.problems) or "No images were found.")
    check_request(found.sources, settings, profile_bins, workers)
    check_on_a_sample(found.sources, batch.assays, settings.limits)
    try:
        folder = out if isinstance(out, ResultsFolder) else ResultsFolder.create(out)
        with folder.writing():
            if model is not None:
                store_model(folder.path, file)
            plan, reports = make_plan(folder, found.sources, batch), existing_reports(folder.path)
            run = Run(
                folder, kept=plan.up_to_date, notes=plan.notes, problems=[*found.problems, *plan.problems]
            )
            with (
                cluster_workers(file, scheduler)
                if scheduler
                else local_workers(loaded, len(plan.todo), workers) as pool
            ):
                _carry_out(
                    plan,
                    batch,
                    found.options or last.options,
                    pool,
                    run,
                    progress,
                    cancel or threading.Event(),
                )
            run.notes += folder.blank_notes()
            run.notes += outdated_notes(folder.path, reports) + hand_edit_notes(folder.path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise WormsightError(
            f"{out_path}: the disk is full. The finished images are safe: make room and run this again."
        ) from error
    run.problems = list(dict.fromkeys(run.problems))
    return run


def find_images(inputs: Paths, out: Path, options: ReadOptions) -> Discovery:
    paths = [inputs] if isinstance(inputs, Path | str) else inputs
    return find_fields([Path(path) for path in paths], options, skip=[out])


def _carry_out(
    plan: Plan,
    batch: BatchSettings,
    options: ReadOptions,
    pool: Workers,
    run: Run,
    progress: Progress,
    cancel: threading.Event,
) -> None:
    folder = run.folder
    expected = {source.name: "not segmented" for source, _ in plan.todo}

    def write_manifest() -> None:
        waiting = {name: status for name, status in expected.items() if not folder.record_path(name).exists()}
        folder.set_manifest(
            Manifest(
                FORMAT_VERSION, **vars(batch), options=options, waiting=waiting, notices=dict(plan.notices)
            )
        )

    folder.tidy()
    for name in plan.replaced:
        folder.remove(name)
    write_manifest()
    in_hand: dict[str, tuple[str, Summary | None]] = {}

    def jobs() -> Iterator[Job]:
        for source, stamp in plan.todo:
            if cancel.is_set():
                run.cancelled = True
                return
            # The summary first: if an edit comes between the two, the outcome is dropped and not the edit.
            summary = folder.summary(source.name)
            in_hand[source.name] = stamp, summary
            yield Job(source, batch, folder.read(source.name) if summary else None)

    total = plan.up_to_date + len(plan.todo)
    progress(plan.up_to_date, total)
    try:
        for done, (job, outcome) in enumerate(pool.outcomes(jobs()), start=plan.up_to_date + 1):
            stamp, earlier = in_hand.pop(job.source.name)
            if isinstance(outcome, Failed):
                run.problems.append(outcome.problem)
                expected[job.source.name] = outcome.status
                if earlier:
                    plan.notices[earlier.revision] = Notice(outcome.status, in_tables=earlier.protected)
            elif folder.commit(outcome.record, outcome.derived, stamp, earlier) and outcome.segmented:
                run.segmented += 1
                run.redone += bool(earlier and not earlier.blank)
            else:
                run.kept += 1
            progress(done, total)
    except KeyboardInterrupt, WormsightError:
        with suppress(FileInUse):
            folder.write_tables(measure=False)
        raise
    if plan.lost:
        plan.notices |= follow_renames(folder, plan.lost)
    revisions = {summary.revision for summary in folder.index().values()}
    plan.notices = {revision: notice for revision, notice in plan.notices.items() if revision in revisions}
    write_manifest()
    try:
        run.problems += folder.write_tables(measure=not run.cancelled)
    except FileInUse as error:
        raise FileInUse(
            "Every image is done, but the tables are still the old ones. ", error.message
        ) from error
