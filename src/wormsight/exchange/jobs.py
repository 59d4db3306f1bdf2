"""From sets of labels to one job for each field, and reading such a job."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wormsight.errors import WormsightError
from wormsight.exchange.labels import Labels, Outlines
from wormsight.exchange.matching import Match, Matcher
from wormsight.images import limits
from wormsight.images.discover import Discovery
from wormsight.images.faults import blaming
from wormsight.images.field import Field, FieldSource
from wormsight.images.formats.picture import turns_within_its_frame
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.worm import Worm


@dataclass(frozen=True, eq=False)
class ImportJob:
    source: FieldSource
    labels: Sequence[Labels]
    in_parts: bool = False  # a file for each worm

    def read(self) -> tuple[Field, Outlines]:
        field, worms, parts = read_field(self.source), [], []
        if any(labels.may_be_turned for labels in self.labels) and turns_within_its_frame(self.source.path):
            raise WormsightError(
                f"{self.source.path}: some programs show this picture turned or mirrored, as its EXIF tag"
                " asks, and others do not, so its labels could lie either way. Save it as PNG or TIFF from"
                " the program in which it was labelled."
            )
        for labels in self.labels:
            read = labels.read_as_part if self.in_parts and labels.read_as_part else labels.read
            with blaming(f"{labels.path} (for {self.source.name})"):
                parts.append(read(field))
                worms += parts[-1].worms
                limits.check_limit("objects", len(worms), limits.MAX_OBJECTS)
        notes = tuple(note for part in parts for note in part.notes)
        distinct = {
            (w.mask.top, w.mask.left, w.mask.pixels.shape, w.mask.pixels.tobytes()): w for w in worms[::-1]
        }
        if len(distinct) < len(worms):
            kept = set(distinct.values())
            worms = [worm for worm in worms if worm in kept]
            notes += ("Outlines that were there twice were imported once.",)
        ignored = tuple(region for part in parts for region in part.ignored)
        return field, Outlines(_numbered(worms), all(part.complete for part in parts), notes, ignored)


def plan_jobs(
    labels: list[Labels], discovery: Discovery, options: ReadOptions
) -> tuple[list[ImportJob], list[str]]:
    """The jobs, and a problem for the labels that fit no field, several, or one that others have claimed."""
    matcher, jobs = Matcher(discovery), []
    problems: list[str] = []
    claims: dict[FieldSource, list[tuple[Match, Labels]]] = defaultdict(list)
    for one in labels:
        try:
            match = matcher.match(one, is_alone=len(labels) == 1 or one.path.suffix.lower() == ".roi")
            claims[match.source if options.channels else matcher.led_by(match)].append((match, one))
        except WormsightError as error:
            if one.own_image:
                jobs.append(ImportJob(replace(one.own_image, pixel_size=options.pixel_size), [one]))
            else:
                problems.append(error.message)
    for source, rivals in claims.items():
        best = min(match.rank for match, _ in rivals)
        chosen = [one for match, one in rivals if match.rank == best]
        in_parts = best[0]
        if len(chosen) > 1 and not in_parts:
            problems.append(f"{source.name}: both {chosen[0].path} and {chosen[1].path} label it; import one")
        else:
            jobs.append(ImportJob(source, chosen, in_parts))
        problems += [
            f"{one.path}: no image of its own fits {one.image!r}" for m, one in rivals if m.rank != best
        ]
    return jobs, list(dict.fromkeys(problems))


def _numbered(worms: list[Worm]) -> list[Worm]:
    """The source's numbers stand where they tell its worms apart."""
    if len({worm.number for worm in worms if 0 < worm.number < 2**31}) == len(worms):
        return sorted(worms, key=lambda worm: worm.number)
    return [replace(worm, number=number) for number, worm in enumerate(worms, start=1)]
