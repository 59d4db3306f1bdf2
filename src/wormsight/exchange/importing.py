"""Existing labels to a results folder."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from wormsight.errors import WormsightError
from wormsight.exchange.labels import Labels, Outcome, Outlines
from wormsight.exchange.matching import Match, Matcher
from wormsight.exchange.sources import find_labels
from wormsight.images import limits
from wormsight.images.discover import describe_fields, propose_fields
from wormsight.images.faults import blaming
from wormsight.images.field import FieldSource
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.segment.flags import flagged
from wormsight.segment.maps import Guidance
from wormsight.segment.settings import Limits
from wormsight.worm import Worm

_MOST_THREADS = 4  # each holds an image


@dataclass(frozen=True)
class _Job:
    source: FieldSource
    labels: Sequence[Labels]
    in_parts: bool = False


def import_labels(
    source: Path | str,
    images: Path | str | None,
    out: Path | str,
    options: ReadOptions = ReadOptions(),
    *,
    worm_width: float | None = None,
    incomplete: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Outcome:
    """Store a file's or a folder's labels as reviewed worms, pixel for pixel, and measure them.

    Without `images`, they are looked for beside the labels. `worm_width`, in pixels, is for ROIs that
    are midlines. `incomplete` says that some worms have no label.
    """
    source, out = Path(source), Path(out)
    images = Path(images) if images else source if source.is_dir() else source.parent
    for path in (source, images):
        if not path.exists():
            raise WormsightError(f"{path}: no such file or folder")
    labels, pictures, problems = find_labels(source, images, worm_width)
    outcome = Outcome(problems=problems)
    jobs = _jobs(labels, images, options, [out, *pictures], outcome)
    if not jobs:
        raise WormsightError("\n".join(outcome.problems[:10]) or f"{source}: it holds no labels")

    folder = ResultsFolder.create(out)
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    with folder.writing():
        try:
            futures = [pool.submit(_import_one, folder, job, incomplete) for job in jobs]
            for done, future in enumerate(futures, start=1):
                try:
                    count, notes = future.result()
                except WormsightError as error:
                    outcome.problems.append(str(error))
                else:
                    outcome.images, outcome.worms = outcome.images + 1, outcome.worms + count
                    outcome.notes += [note for note in notes if note not in outcome.notes]
                progress(done, len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)
        outcome.problems += folder.write_tables()
    return outcome


def _jobs(
    labels: list[Labels], images: Path, options: ReadOptions, skip: list[Path], outcome: Outcome
) -> list[_Job]:
    discovery = propose_fields([images], options, skip)
    matcher, jobs = Matcher(discovery), []
    claims: dict[FieldSource, list[tuple[Match, Labels]]] = defaultdict(list)
    for one in labels:
        try:
            match = matcher.match(one, is_alone=len(labels) == 1 or one.path.suffix.lower() == ".roi")
            claims[match.source].append((match, one))
        except WormsightError as error:
            if one.own_image:
                jobs.append(_Job(replace(one.own_image, pixel_size=options.pixel_size), [one]))
            elif str(error) not in outcome.problems[-1:]:
                outcome.problems.append(str(error))
    for rivals in claims.values():
        rivals.sort(key=lambda claim: (claim[0].is_part, -claim[0].folders))
        best, first = rivals[0]
        chosen = [
            one for match, one in rivals if (match.is_part, match.folders) == (best.is_part, best.folders)
        ]
        if len(chosen) > 1 and not best.is_part:
            outcome.problems.append(
                f"{best.source.name}: both {first.path} and {chosen[1].path} label it; import one"
            )
            continue
        for _, other in rivals[len(chosen) :]:
            outcome.problems.append(
                f"{other.path}: {other.image!r} has no image of its own; {best.source.name} is {first.image!r}"
            )
        jobs.append(_Job(best.source if options.channels else matcher.led_by(best), chosen, best.is_part))
    if jobs:
        outcome.notes.append(describe_fields([job.source for job in jobs], discovery.names))
    return jobs


def _import_one(folder: ResultsFolder, job: _Job, incomplete: bool) -> tuple[int, list[str]]:
    name = job.source.name
    if folder.summary(name) and _holds_own_work(folder.read(name)):
        raise WormsightError(f"{name}: it was reviewed or edited in {folder.path}, and stays as it is")
    field = read_field(job.source)
    parts: list[Outlines] = []
    for labels in job.labels:
        with blaming(f"{labels.path} (for {name})"):
            parts.append(
                (labels.read_as_part if job.in_parts and labels.read_as_part else labels.read)(field)
            )
            limits.check_limit("objects", sum(len(part.worms) for part in parts), limits.MAX_OBJECTS)
    worms = flagged(_numbered([worm for part in parts for worm in part.worms]), field.shape, Limits())
    complete = not incomplete and all(part.complete for part in parts)
    folder.save(Record(job.source, field.shape, tuple(worms), reviewed=True, complete=complete), field)
    return len(worms), [note for part in parts for note in part.notes]


def _holds_own_work(record: Record) -> bool:
    """An earlier import may be replaced, unless a person has since changed it."""
    if record.model:
        return record.reviewed or record.edited
    return (
        record.model_worms is not None
        or record.guidance != Guidance()
        or any(worm.origin != "imported" or worm.restored or worm.rejected for worm in record.worms)
    )


def _numbered(worms: list[Worm]) -> list[Worm]:
    """The source's numbers stand where they tell its worms apart."""
    if len({worm.number for worm in worms if 0 < worm.number < 2**31}) == len(worms):
        return sorted(worms, key=lambda worm: worm.number)
    return [replace(worm, number=number) for number, worm in enumerate(worms, start=1)]
