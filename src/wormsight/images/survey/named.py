"""Pairing as --channels says."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from wormsight.errors import Message, Option, WormsightError
from wormsight.images.appearance import COLOURS
from wormsight.images.field import ChannelSource
from wormsight.images.options import ReadOptions
from wormsight.images.survey.channels import Channels, Pairing, ask_about, find_channels
from wormsight.images.survey.files import Files
from wormsight.images.survey.groups import find_groups
from wormsight.images.survey.parts import USER, Name, Part
from wormsight.wording import listed

_OPTION = Option("channels")


def named_channels(files: Files, paths: Iterable[Path], options: ReadOptions) -> Pairing:
    named, pairing, names = options.named_channels(), Pairing(), {path: files.names[path] for path in paths}
    marks: dict[Path, list[Part]] = {path: [] for path in names}
    for channel, text in named.items():
        for path, spans in _occurrences(text, names).items():
            marks[path] += [Part("channel", channel, *span, USER) for span in spans]
    spelled = {mark.value for its_marks in marks.values() for mark in its_marks}

    for path in names.keys() & files.scenes.keys():
        if len(recorded := files.channel_names(path)) > 1:
            try:
                pairing.fields.append(channels_inside(path, recorded, named))
            except WormsightError as error:
                pairing.problems[path] = Message(f"{path}: ", error.message)
        elif not files.scenes[path]:
            pass
        elif channels := _in_one_picture(files, path, options, spelled == set(named), pairing):
            pairing.fields.append(channels)
        else:
            continue
        del marks[path]

    if not pairing.fields and not pairing.problems and spelled != set(named):
        if renamed := _renamed(find_channels(files, names), named, files):
            return renamed
        absent = next(text for channel, text in named.items() if channel not in spelled)
        raise WormsightError(
            _OPTION,
            f": no file has {absent!r} in its name or among its channels. "
            f"The files are called like {files.images[next(iter(names))]}.",
        )
    _pair_by_name(files, marks, named, pairing)
    return pairing


def _renamed(found: Pairing, named: dict[str, str], files: Files) -> Pairing | None:
    """The texts may be the survey's own names for the channels, such as "intensity"."""
    if not set(named.values()) <= {channel.name for channels in found.fields for channel in channels}:
        return None
    fields = [
        tuple(replace(c, name=name) for name, text in named.items() for c in channels if c.name == text)
        for channels in found.fields
    ]
    unused = [channels[0].path for channels, new in zip(found.fields, fields, strict=True) if not new]
    found.fields = list(filter(None, fields))
    _leave_out(files, unused, found)
    return found


def channels_inside(path: Path, names: list[str], named: dict[str, str]) -> Channels:
    if channels := _inside(path, names, named):
        return channels
    offered = ", ".join(f"{number} ({name})" for number, name in enumerate(names, start=1))
    raise WormsightError(_OPTION, f" does not fit its channels, which are {offered}")


def _occurrences(text: str, names: dict[Path, Name]) -> dict[Path, list[tuple[int, int]]]:
    """Where an instrument or a pattern says which part is the channel, C01 is not looked for in the well."""
    marks = {path: [p for p in name.having("channel") if p.is_certain] for path, name in names.items()}
    certain = {
        path: [(part.start, part.end)]
        for path, parts in marks.items()
        for part in parts
        if text.lower() in (part.value, names[path].text[part.start : part.end].lower())
    }
    others = {path: name for path, name in names.items() if not (certain and marks[path])}
    return certain | _in_texts(text, {path: name.text + name.suffix for path, name in others.items()})


def _in_texts(text: str, texts: dict[Path, str]) -> dict[Path, list[tuple[int, int]]]:
    """By the strictest reading that fits any file, so that w1 is not found in w10, nor d1 in the well D1."""
    plain = re.escape(text)
    whole = ("(?<!\\d)" if text[0].isdigit() else "") + plain + ("(?!\\d)" if text[-1].isdigit() else "")
    readings = [whole] * any(map(str.isdigit, text)) + [f"(?i){whole}", f"(?i){plain}"]
    for in_folders in (False, True):
        for pattern in map(re.compile, readings):
            found = {
                path: spans
                for path, whole_text in texts.items()
                if (
                    spans := [
                        m.span()
                        for m in pattern.finditer(whole_text, 0 if in_folders else whole_text.rfind("/") + 1)
                    ]
                )
            }
            if found:
                return found
    return {}


def _inside(path: Path, names: list[str], named: dict[str, str]) -> Channels | None:
    """A whole name comes before a number, and a number before a part of a name."""
    indices = []
    for text in named.values():
        fits = (
            [i for i, name in enumerate(names) if name.casefold() == text.casefold()]
            or [i for i in range(len(names)) if text == str(i + 1)]
            or [
                i
                for i, name in enumerate(names)
                if not text.isdecimal() and text.casefold() in name.casefold()
            ]
        )
        if len(fits) != 1 or fits[0] in indices:
            return None
        indices += fits
    return tuple(ChannelSource(name, path, index) for name, index in zip(named, indices, strict=True))


def _in_one_picture(
    files: Files, path: Path, options: ReadOptions, names_fit: bool, pairing: Pairing
) -> Channels | None:
    """Its unmarked pages by number, its colour planes, or its only channel by its recorded name."""
    named, scene = options.named_channels(), files.scenes[path][0]
    pages = scene.sizes.get("page", 1)
    if pages > 1 and not options.page and (channels := _inside(path, [""] * pages, named)):
        pairing.paged.add(path)
        return channels
    if names_fit:
        return None
    if scene.in_colour and (planes := _inside(path, list(COLOURS), named)):
        return tuple(ChannelSource(plane.name, path, colour=COLOURS[plane.index]) for plane in planes)
    return _inside(path, [scene.channels[0].name], named)


def _pair_by_name(
    files: Files, marks: dict[Path, list[Part]], named: dict[str, str], pairing: Pairing
) -> None:
    free, groups = {path for path in marks if marks[path]}, find_groups(files.names, marks)
    fields: list[dict[str, Path]] = []
    for group in groups:
        if not group.is_ambiguous and free.issuperset(group.marks):
            free.difference_update(group.marks)
            fields.append(group.paths)
            pairing.marks |= group.marks
    if unclear := [group for group in groups if free.issuperset(group.marks)]:
        pairing.doubts = ask_about(files, unclear)
    for path in (path for path in marks if path in free):
        # Where a lone file fits several texts, a suffix says least, and the last of the others most.
        mark = max(marks[path], key=lambda mark: (named[mark.value][0] != ".", mark.end))
        fields.append({mark.value: path})
        for part in filter(mark.overlaps, files.names[path].having("channel")):
            pairing.marks[path] = part

    first, incomplete = next(iter(named)), []
    for paths in fields:
        if first in paths:
            pairing.fields.append(tuple(ChannelSource(name, paths[name]) for name in named if name in paths))
            incomplete += [files.images[paths[first]]] * (len(paths) < len(named))
        else:
            cause = f"it has no partner with {named[first]!r} in its name, which is the channel to segment"
            pairing.problems |= {path: f"{path}: {cause}" for path in paths.values()}
    if incomplete:
        pairing.notes.append(f"A channel is missing for: {listed(incomplete)}")
    _leave_out(files, [path for path in marks if not marks[path]], pairing)


def _leave_out(files: Files, unused: list[Path], pairing: Pairing) -> None:
    if unused:
        pairing.notes.append(f"Left out, as they fit no channel: {listed(files.images[p] for p in unused)}")
    for path in unused:
        files.unreadable.pop(path, None)
