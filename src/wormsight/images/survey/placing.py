"""Once the channels are known, each field gets its place, or is found to be a copy."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wormsight.images.field import FieldSource
from wormsight.images.survey.channels import Pairing
from wormsight.images.survey.files import Files, Question, Reading
from wormsight.images.survey.parts import Part
from wormsight.images.survey.places import places, within
from wormsight.images.survey.repeats import Repeats, find_repeats
from wormsight.images.survey.wells import wells_in


@dataclass(frozen=True)
class Placed:
    sources: list[FieldSource]
    spares: list[FieldSource]  # the copies that only their pixels gave away
    copies: dict[Path, Path]  # every file that is left out, and its original
    doubts: dict[Path, Question]


def placed(
    files: Files,
    sources: Sequence[FieldSource],
    pairing: Pairing,
    named: dict[Path, list[Path]],
    compare: bool,
) -> Placed:
    """`named` are the copies that are known already. Unless `compare`, no others are looked for."""
    paths = list(dict.fromkeys(channel.path for source in sources for channel in source.channels))
    for path in paths:
        files.names[path] = files.names[path].settled("channel", pairing.marks.get(path))
    doubts = _settle_wells(files, paths)
    inner = [
        within(
            files.names[s.path], s.name.removeprefix(files.images[s.path]), files.scenes[s.path][s.scene].well
        )
        for s in sources
    ]
    names = {
        source.name: name.settled("well", wells[-1] if wells else None)
        for source, name, wells in zip(sources, inner, wells_in(inner), strict=True)
    }
    repeats = find_repeats(files, sources, names) if compare and not pairing.doubts else Repeats()
    kept = {source.name: source for source in sources if source.name not in repeats.copies}
    spares = [source for source in sources if source.name not in kept]
    copies = {path: kept[repeats.copies[spare.name]].path for spare in spares for path in spare.paths}
    in_use = {path: source.path for source in kept.values() for path in source.paths}
    copies = {path: original for path, original in copies.items() if path not in in_use}
    for path, originals in named.items():
        leads = (in_use.get(original) or copies.get(original) for original in originals)
        copies[path] = next(filter(None, leads), originals[0])
    copies_of = defaultdict(list)
    for path in sorted(copies):
        copies_of[copies[path]].append(files.images[path])
    found = places({name: names[name] for name in kept}, repeats.twins)
    return Placed(
        [replace(s, place=replace(found[s.name], copies=tuple(copies_of[s.path]))) for s in kept.values()],
        [replace(spare, place=found[repeats.copies[spare.name]]) for spare in spares],
        copies,
        doubts,
    )


def _settle_wells(files: Files, paths: list[Path]) -> dict[Path, Question]:
    wells = dict(zip(paths, wells_in([files.names[path] for path in paths]), strict=True))
    doubts = {}
    if unclear := [path for path in paths if len(wells[path]) > 1]:
        path = files.plainest(unclear)
        text, channel = (
            files.names[path].text,
            [part for part in files.names[path].having("channel") if part.value],
        )

        def reading(well: Part) -> Reading:
            roles = [
                part._replace(role="well" if part is well else "plate" if part.start < well.start else "site")
                for part in wells[path]
            ]
            return Reading(
                f"the well is {text[well.start : well.end]}",
                files.draft(path, roles + channel, unclear).pattern,
            )

        neither = files.draft(path, [part._replace(role="name") for part in wells[path]] + channel, unclear)
        question = Question(
            f"It is not clear which part of {files.images[path]} is the well.",
            (*map(reading, wells[path]), Reading("there is no well", neither.pattern)),
        )
        doubts = dict.fromkeys(unclear, question)
    for path, parts in wells.items():
        files.names[path] = files.names[path].settled("well", parts[0] if len(parts) == 1 else None)
    return doubts
