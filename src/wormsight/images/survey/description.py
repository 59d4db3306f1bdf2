"""What the survey found, for the user to check: in a few lines, and as the parts of a pattern."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from wormsight.images.field import ChannelSource, FieldSource
from wormsight.images.place import Place
from wormsight.images.survey.files import Files
from wormsight.images.survey.parts import WORD, Name, Part
from wormsight.images.survey.pattern import Draft, plainest
from wormsight.wording import counted, listed


def draft_of(files: Files, sources: Sequence[FieldSource]) -> Draft:
    """From a file that has all the usual parts."""
    places = {
        files.names[path]: source.place or Place()
        for source in sources
        for path in (c.path for c in source.channels)
    }

    def parts_of(name: Name) -> list[Part]:
        parts = name.having("plate", "well", "site", "channel", "z", "time")
        return [part for part in parts if part.value and part.end <= len(name.text)]

    counts = Counter(len(parts_of(name)) for name in places)
    usual = max(count for count in counts if 4 * counts[count] >= max(counts.values()))
    name = plainest(name for name in places if len(parts_of(name)) == usual)
    parts = [part for part in parts_of(name) if not part.is_certain or part.role == "channel"]
    draft = Draft.of(name, parts, (name.path for name in places), files.written)
    # Words without a known spelling have their roles from where they stand, or from the pixels.
    well = next((n for n, role in enumerate(draft.roles) if role in ("well", "row")), 0)
    for index, values in enumerate(draft.values):
        for role in ("time", "plate" if index < well else "site") if draft.roles[index] == "*" else ():
            found = {word for own in places.values() for word in WORD.findall(getattr(own, role))}
            if found >= set(values) and not (role in draft.roles and role != "plate"):
                draft = draft.with_role(index, role)
                break
    return draft


def describe_places(sources: Sequence[FieldSource]) -> str:
    places = [source.place for source in sources if source.place]
    plates = sorted({place.plate for place in places} - {""})
    wells = sorted({(place.well, place.plate) for place in places if place.well})
    fields = {place.field: place for place in places}
    sites = max(Counter((p.plate, p.well) for p in fields.values() if p.well).values(), default=0)
    lines = []
    if len(wells) > 1:
        where = f" on the plates {listed(plates)}" if len(plates) > 1 else ""
        each = f", with up to {sites} sites each" if sites > 1 else ""
        lines.append(f"{len(wells):,} wells{where}, from {wells[0][0]} to {wells[-1][0]}{each}")
    if len(fields) < len(places):
        field = Counter(place.field for place in places).most_common(1)[0][0]
        example = listed(
            (source.name for source in sources if source.place and source.place.field == field), 2
        )
        lines.append(
            f"These are the planes or time points of {counted(len(fields), 'field')}, such as {example}."
            " Statistics count each field once."
        )
    return "\n".join(lines)


def describe_fields(sources: Sequence[FieldSource], file_names: dict[Path, str]) -> str:
    """Each set of channels, with how many fields have it and the files of one."""
    alike = defaultdict(list)
    for source in sources:
        alike[tuple(channel.name for channel in source.channels)].append(source)
    lines = []
    for names, (first, *others) in alike.items():
        count = f"{len(others) + 1:,} fields" if others else "1 field"
        if len(names) == 1:
            lines.append(f"{count} with one channel, {names[0]}{_within(first.channels[0], first)}")
            continue
        lines.append(f"{count} with the channels {names[0]} (segmented), {', '.join(names[1:])}, such as")
        lines += [
            f"  {c.name}: {file_names.get(c.path, first.name)}{_within(c, first)}" for c in first.channels
        ]
    return "\n".join(lines)


def _within(channel: ChannelSource, source: FieldSource) -> str:
    is_shared = not channel.colour and sum(other.path == channel.path for other in source.channels) > 1
    colour = channel.colour or channel.usual_colour
    return f", channel {channel.index + 1}" * is_shared + (f" ({colour} plane)" if colour else "")
