"""From the paths that a user gives to the fields that they hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from wormsight.errors import Message, WormsightError
from wormsight.images.faults import blaming
from wormsight.images.field import FieldSource
from wormsight.images.formats import SUFFIXES
from wormsight.images.label_files import ADDITION, label_pictures
from wormsight.images.listing import list_files, sample_of
from wormsight.images.options import ReadOptions
from wormsight.images.stacks import PAGES_ARE_CHANNELS, chosen_planes, position_suffixes
from wormsight.images.survey.channels import Channels, Pairing, fields_inside, find_channels
from wormsight.images.survey.copies import named_copies
from wormsight.images.survey.description import describe_fields, describe_places, draft_of
from wormsight.images.survey.files import Files
from wormsight.images.survey.named import channels_inside, named_channels
from wormsight.images.survey.pattern import Draft
from wormsight.images.survey.places import places, within
from wormsight.images.survey.questions import Naming, Question, about_wells
from wormsight.images.survey.repeats import Repeats, find_repeats
from wormsight.images.survey.wells import wells_in, with_one_well
from wormsight.wording import listed

_FOR_LATER = "Only the statistics depend on this. They will ask again, unless the layout settles it."


@dataclass(frozen=True)
class Discovery:
    sources: list[FieldSource]
    problems: list[str]  # a "path: cause" for each input that is missing, unreadable or a stack
    pairing: str  # what the survey found, for the user to check
    names: dict[Path, str] = field(default_factory=dict)  # of every file, relative to its input
    refused: dict[Path, str] = field(default_factory=dict)  # the problems that concern a file
    doubts: dict[Path, Question] = field(default_factory=dict)  # files whose reading the user must settle
    copies: dict[Path, Path] = field(default_factory=dict)  # files that are left out, and their originals
    spares: list[FieldSource] = field(default_factory=list)  # copies that labels may have been drawn on
    draft: Callable[[], Draft] | None = None  # the parts of the names, with the roles that they were given
    options: ReadOptions | None = None
    pixel_sizes: list[float | None] = field(default_factory=list)  # that each source's files record


def find_fields(
    inputs: Sequence[Path], options: ReadOptions = ReadOptions(), skip: Sequence[Path] = ()
) -> Discovery:
    """Raises where the files can be read in two ways."""
    discovery = propose_fields(inputs, options, skip)
    for question in discovery.doubts.values():
        raise WormsightError(question.message)
    return discovery


def propose_fields(
    inputs: Sequence[Path], options: ReadOptions = ReadOptions(), skip: Sequence[Path] = ()
) -> Discovery:
    """As `find_fields`, but doubtful files come as fields of their own, and are listed in `doubts`."""
    listing, texts = list_files(inputs, skip), list(options.named_channels().values())
    labels = {} if any(map(ADDITION.search, texts)) else dict.fromkeys(label_pictures(listing.names))
    files = Files({path: name for path, name in listing.names.items() if path not in labels}, options.pattern)
    is_each_its_own = len(texts) == 1 and texts[0].lower() in SUFFIXES
    copies = {} if is_each_its_own else named_copies(files, texts)
    paths = [path for path in files.names if path not in copies]
    pairing = named_channels(files, paths, options) if texts and paths else find_channels(files, paths)

    refused = {
        path: cause for path, cause in files.unreadable.items() if path not in copies
    } | pairing.problems
    sources = []
    for channels in _with_usual_colours(files, sorted(pairing.fields, key=lambda field: field[0].path)):
        if channels[0].path not in refused:
            readable = tuple(channel for channel in channels if channel.path not in refused)
            sources += _sources(files, readable, pairing, options, refused)
    sources.sort(key=lambda source: source.name)

    used = dict.fromkeys(channel.path for source in sources for channel in source.channels)
    settled, unclear = with_one_well(
        {p: files.names[p].settled("channel", pairing.marks.get(p)) for p in used}
    )
    doubts = pairing.doubts
    if unclear and not doubts:
        asked_about, question = {name.path for name in unclear}, about_wells(unclear, files.written)
        doubts = {path: question for path in used if settled[path].path in asked_about}
    files.names |= settled
    sources, spares, originals = _placed(files, sources, copies, not (is_each_its_own or pairing.doubts))

    left_out = {
        "copies of other images": sorted(files.images[path] for path in originals),
        "labels of other images": [listing.names[path] for path in labels],
        "they do not fit the pattern": [
            name for path, name in files.images.items() if path not in files.names
        ],
        "results folders, or formats that are not read": [path.name for path in listing.passed_over],
    }
    lines = [describe_fields(sources, files.images), describe_places(sources), *pairing.notes]
    if alone := [files.images[path] for path in pairing.alone if path not in originals]:
        lines.append(f"Without a partner, and so segmented alone: {listed(alone)}")
    lines += [f"Left out as {reason}: {listed(names)}" for reason, names in left_out.items() if names]
    placed = {source.name: source.place for source in sources if source.place}
    if asked := Naming(placed, list(files.images.values()), options.pattern).questions():
        lines += [*(question.message for question in asked), _FOR_LATER]
    return Discovery(
        sources,
        listing.problems + [refused[path] for path in files.names if path in refused],
        Message.joined("\n", filter(None, lines)),
        files.images,
        refused,
        doubts,
        originals,
        spares,
        partial(draft_of, files, sources) if sources else None,
        options,
        [_recorded_size(files, source) for source in sources],
    )


def _placed(
    files: Files, sources: list[FieldSource], named_copies: dict[Path, list[Path]], compare: bool
) -> tuple[list[FieldSource], list[FieldSource], dict[Path, Path]]:
    """The fields with their places, those that only pixels show to be copies, and each copy's original."""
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
    repeats = find_repeats(files, sources, names) if compare else Repeats()
    kept = {source.name: source for source in sources if source.name not in repeats.copies}
    leads = {path: s.path for s in kept.values() for path in s.paths}
    spares = {spare: repeats.copies[spare.name] for spare in sources if spare.name not in kept}
    copies = {path: kept[name].path for spare, name in spares.items() for path in spare.paths - leads.keys()}
    leads |= copies
    copies |= {path: next(filter(None, map(leads.get, own)), own[0]) for path, own in named_copies.items()}
    copies_of = defaultdict(list)
    for path in sorted(copies):
        copies_of[copies[path]].append(files.images[path])
    found = places({name: names[name] for name in kept}, repeats.twins, repeats.series)
    return (
        [replace(s, place=replace(found[s.name], copies=tuple(copies_of[s.path]))) for s in kept.values()],
        [replace(spare, place=found[name]) for spare, name in spares.items()],
        copies,
    )


def _recorded_size(files: Files, source: FieldSource) -> float | None:
    sizes = (files.scenes[channel.path][source.scene].pixel_size for channel in source.channels)
    return next((size[0] for size in sizes if size), None)


def _sources(
    files: Files, channels: Channels, pairing: Pairing, options: ReadOptions, refused: dict[Path, str]
) -> list[FieldSource]:
    """Those of one set of files. A position that cannot be read is added to `refused`."""
    path = channels[0].path
    scenes, page = files.scenes[path], PAGES_ARE_CHANNELS if path in pairing.paged else 0
    layouts = {
        other: [
            {axis: size for axis, size in scene.sizes.items() if size > 1} for scene in files.scenes[other]
        ]
        for other in (channel.path for channel in channels)
    }
    if unlike := [other for other in layouts if layouts[other] != layouts[path]]:
        refused[path] = f"{path}: its partner {unlike[0].name} has other positions, planes or frames"
        return []
    sources = []
    for number, (scene, suffix) in enumerate(zip(scenes, position_suffixes(scenes), strict=True)):
        try:
            with blaming(f"{path}{suffix}"):
                its_channels = channels
                if files.channel_names(path, number) != files.channel_names(path):
                    its_channels = _channels_of_position(files, path, number, options)
                source = FieldSource(
                    files.images[path] + suffix, its_channels, options.pixel_size, number, page=page
                )
                sources += chosen_planes(source, scene, options)
        except WormsightError as error:
            refused.setdefault(path, error.message)
    return sources


def _channels_of_position(files: Files, path: Path, number: int, options: ReadOptions) -> Channels:
    """A project file may hold images with different channels."""
    if not options.channels:
        return fields_inside(files, [path], number)[0]
    return channels_inside(path, files.channel_names(path, number), options.named_channels())


def _with_usual_colours(files: Files, fields: list[Channels]) -> list[Channels]:
    in_colour = defaultdict(list)
    for channel in (channel for channels in fields for channel in channels if not channel.colour):
        scenes = files.scenes.get(channel.path)
        if scenes and scenes[0].in_colour:
            in_colour[channel.name].append(channel)
    usual = {}
    for name, channels in in_colour.items():
        looks = filter(None, (files.look(c.path, c.index) for c in sample_of(channels, 2)))
        if all(look.darkness > 0 and not look.colour for look in looks):
            continue
        looks = filter(None, (files.look(c.path, c.index) for c in sample_of(channels)))
        colours = Counter(look.colour for look in looks if look.colour and look.darkness)
        usual[name] = max(colours, key=colours.__getitem__, default=None)
    return [tuple(replace(c, usual_colour=usual.get(c.name)) for c in channels) for channels in fields]
