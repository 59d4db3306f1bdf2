"""Pairing as --channels says."""

import re
from pathlib import Path

from wormsight.errors import WormsightError
from wormsight.images.appearance import COLOURS
from wormsight.images.field import ChannelSource
from wormsight.images.options import ReadOptions
from wormsight.images.pairing.groups import Mark, Match, find_groups
from wormsight.images.pairing.spellings import with_marks_blanked
from wormsight.images.pairing.survey import Channels, Pairing, Survey
from wormsight.wording import listed


def named_pairing(survey: Survey, options: ReadOptions) -> Pairing:
    named, pairing = options.named_channels(), Pairing()
    marks: dict[Path, list[Mark]] = {path: [] for path in survey.names}
    for name, text in named.items():
        for path, spans in _occurrences(text, survey.texts).items():
            marks[path] += [Mark("", name, *span) for span in spans]
    spelled = {mark.value for its_marks in marks.values() for mark in its_marks}

    for path, scenes in survey.scenes.items():
        names = survey.channel_names(path)
        if len(names) > 1:
            try:
                pairing.fields.append(channels_inside(path, names, named))
            except WormsightError as error:
                pairing.problems[path] = f"{path}: {error}"
        elif channels := scenes and _in_one_picture(survey, path, options, spelled == set(named), pairing):
            pairing.fields.append(channels)
        elif scenes:
            continue
        del marks[path]

    if (
        not pairing.fields
        and not pairing.problems
        and (absent := [t for n, t in named.items() if n not in spelled])
    ):
        raise WormsightError(
            f"--channels: no file has {absent[0]!r} in its name or among its channels. "
            f"The files are called like {next(iter(survey.names.values()))}."
        )
    _pair_by_name(survey, marks, named, pairing)
    return pairing


def channels_inside(path: Path, names: list[str], named: dict[str, str]) -> Channels:
    if channels := _inside(path, names, named):
        return channels
    offered = ", ".join(f"{number} ({name})" for number, name in enumerate(names, start=1))
    raise WormsightError(f"--channels does not fit its channels, which are {offered}")


def _occurrences(text: str, texts: dict[Path, str]) -> dict[Path, list[tuple[int, int]]]:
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
    survey: Survey, path: Path, options: ReadOptions, names_fit: bool, pairing: Pairing
) -> Channels | None:
    """Its unmarked pages by number, its colour planes, or its only channel by its recorded name."""
    named, scene = options.named_channels(), survey.scenes[path][0]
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
    survey: Survey, marks: dict[Path, list[Mark]], named: dict[str, str], pairing: Pairing
) -> None:
    free = {path for path in marks if marks[path]}
    groups = find_groups(survey.texts, marks, Match.UP_TO_THE_MARK_BUT_A_FOLDER)
    # The folders may be what was named, while the files' names spell the channel again.
    in_folders = {path: [m for m in marks[path] if "/" in survey.texts[path][m.start :]] for path in marks}
    blanked = {path: with_marks_blanked(survey.texts[path]) for path in marks if in_folders[path]}
    fields: list[dict[str, Path]] = []
    for group in groups + find_groups(blanked, in_folders, Match.BUT_SUFFIX):
        if not group.is_ambiguous and free.issuperset(group.paths):
            free.difference_update(group.paths)
            fields.append(dict(group.members))
    for group in groups:
        in_one_folder = group.match not in (Match.BUT_A_FOLDER, Match.UP_TO_THE_MARK_BUT_A_FOLDER)
        if in_one_folder and free.issuperset(group.paths):
            files = ", ".join(survey.names[path] for path in group.paths[:4])
            question = f"These files fit --channels, but their names do not pair them one to one: {files}."
            pairing.doubts |= dict.fromkeys(group.paths, question)
    # Where a lone file fits several texts, a suffix says least, and the last of the others most.
    fields += [
        {max(marks[path], key=lambda mark: (named[mark.value][0] != ".", mark.end)).value: path}
        for path in marks
        if path in free
    ]

    first, incomplete = next(iter(named)), []
    for paths in fields:
        if first in paths:
            pairing.fields.append(tuple(ChannelSource(name, paths[name]) for name in named if name in paths))
            incomplete += [survey.names[paths[first]]] * (len(paths) < len(named))
        else:
            cause = f"it has no partner with {named[first]!r} in its name, which is the channel to segment"
            pairing.problems |= {path: f"{path}: {cause}" for path in paths.values()}
    if incomplete:
        pairing.notes.append(f"A channel is missing for: {listed(incomplete)}")
    if unused := [path for path in marks if not marks[path]]:
        pairing.notes.append(f"Left out, as they fit no channel: {listed([survey.names[p] for p in unused])}")
    for path in unused:
        survey.unreadable.pop(path, None)
