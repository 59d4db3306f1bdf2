"""From the paths that a user gives to the fields that they hold."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from wormsight.errors import WormsightError
from wormsight.images.faults import blaming
from wormsight.images.field import ChannelSource, FieldSource
from wormsight.images.label_files import ADDITION, label_pictures
from wormsight.images.listing import list_files
from wormsight.images.options import ReadOptions
from wormsight.images.pairing.guessed import fields_inside, guess_pairing
from wormsight.images.pairing.named import channels_inside, named_pairing
from wormsight.images.pairing.survey import Channels, Pairing, Survey
from wormsight.images.stacks import PAGES_ARE_CHANNELS, chosen_planes, position_suffixes
from wormsight.sampling import sample_of
from wormsight.wording import listed


@dataclass(frozen=True)
class Discovery:
    sources: list[FieldSource]
    problems: list[str]  # a "path: cause" for each input that is missing, unreadable or a stack
    pairing: str  # for the user to check
    names: dict[Path, str] = field(default_factory=dict)  # of every file, relative to its input
    refused: dict[Path, str] = field(default_factory=dict)  # the problems that concern a file
    doubts: dict[Path, str] = field(default_factory=dict)  # files whose pairing the user must settle


def find_fields(
    inputs: Sequence[Path], options: ReadOptions = ReadOptions(), skip: Sequence[Path] = ()
) -> Discovery:
    """Reads every header and the pixels of a few files. Raises where the pairing is doubtful."""
    discovery = propose_fields(inputs, options, skip)
    for question in discovery.doubts.values():
        raise WormsightError(question)
    return discovery


def propose_fields(
    inputs: Sequence[Path], options: ReadOptions = ReadOptions(), skip: Sequence[Path] = ()
) -> Discovery:
    """As `find_fields`, but doubtful files come as fields of their own, and are listed in `doubts`."""
    listing = list_files(inputs, skip)
    asks_for_labels = any(map(ADDITION.search, options.named_channels().values()))
    labels = {} if asks_for_labels else dict.fromkeys(label_pictures(listing.names))
    names = {path: name for path, name in listing.names.items() if path not in labels}
    survey = Survey(names)
    pairing = named_pairing(survey, options) if options.channels and names else guess_pairing(survey)
    refused = survey.unreadable | pairing.problems
    sources = []
    for channels in _with_usual_colours(survey, pairing.fields):
        if channels[0].path not in refused:
            readable = tuple(channel for channel in channels if channel.path not in refused)
            sources += _sources(survey, readable, pairing, options, refused)
    sources.sort(key=lambda source: source.name)
    problems = listing.problems + [refused[path] for path in names if path in refused]
    if labels:
        pairing.notes.append(
            f"Left out as labels of other images: {listed(listing.names[p] for p in labels)}"
        )
    if passed_over := [path.name for path in listing.passed_over]:
        pairing.notes.append(
            f"Left out as results folders, or formats that are not read: {listed(passed_over)}"
        )
    description = "\n".join([describe_fields(sources, names), *pairing.notes]).strip()
    return Discovery(sources, problems, description, names, refused, pairing.doubts)


def _sources(
    survey: Survey, channels: Channels, pairing: Pairing, options: ReadOptions, refused: dict[Path, str]
) -> list[FieldSource]:
    """Those of one set of files. A position that cannot be read is added to `refused`."""
    path = channels[0].path
    scenes, page = survey.scenes[path], PAGES_ARE_CHANNELS if path in pairing.paged else 0
    layouts = {
        other: [
            {axis: size for axis, size in scene.sizes.items() if size > 1} for scene in survey.scenes[other]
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
                if survey.channel_names(path, number) != survey.channel_names(path):
                    its_channels = _channels_of_position(survey, path, number, options)
                source = FieldSource(
                    survey.names[path] + suffix, its_channels, options.pixel_size, number, page=page
                )
                sources += chosen_planes(source, scene, options)
        except WormsightError as error:
            refused.setdefault(path, str(error))
    return sources


def _channels_of_position(survey: Survey, path: Path, number: int, options: ReadOptions) -> Channels:
    """A project file may hold images with different channels."""
    if not options.channels:
        return fields_inside(survey, [path], number)[0]
    return channels_inside(path, survey.channel_names(path, number), options.named_channels())


def _with_usual_colours(survey: Survey, fields: list[Channels]) -> list[Channels]:
    in_colour = defaultdict(list)
    for channel in (channel for channels in fields for channel in channels if not channel.colour):
        scenes = survey.scenes.get(channel.path)
        if scenes and scenes[0].in_colour:
            in_colour[channel.name].append(channel)
    usual = {}
    for name, channels in in_colour.items():
        looks = [survey.look(channel.path, channel.index) for channel in sample_of(channels)]
        colours = Counter(look.colour for look in looks if look and look.colour and look.darkness)
        usual[name] = max(colours, key=colours.__getitem__, default=None)
    return [tuple(replace(c, usual_colour=usual.get(c.name)) for c in channels) for channels in fields]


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
