"""Finding each image's entry in a layout."""

import fnmatch
import glob
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from wormsight.errors import Option, WormsightError
from wormsight.experiment.layout.headings import heading
from wormsight.experiment.layout.layout import Entry, Layout, tidy
from wormsight.images.names import named_in, without_suffix
from wormsight.images.place import Place


def match_images(
    layout: Layout, places: Mapping[str, Place], other_files: Mapping[str, str] | None = None
) -> dict[str, Entry]:
    """The entry of each image that has one. An entry for the image itself wins over one for its well."""
    entries = [entry for entry in layout.entries if entry.condition]
    of_image: dict[str, list[Entry]] = defaultdict(list)
    for entry, images in images_of([e for e in entries if e.image], list(places), other_files or {}):
        if len({image.partition("#")[0] for image in images}) > 1 and "*" not in entry.image:
            raise WormsightError(
                f"The layout's {entry.image!r} could be {images[0]!r} or {images[1]!r}. Write it in full."
            )
        for image in images:
            of_image[image].append(entry)
    of_well: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        of_well[entry.well] += [] if entry.image else [entry]
    plates = {entry.plate for entry in entries if not entry.image} - {""}
    plate_of = {name: named_in(name, plates) for name in places if name not in of_image}
    plates_are_named = any(plate_of.values())
    for name, plate in plate_of.items():
        of_image[name] = [e for e in of_well[places[name].well] if e.plate == plate or not plates_are_named]
    times = {place.time for place in places.values()}
    spots = {(place.plate, place.well, place.time) for name, place in places.items() if of_image[name]}
    if layout.only_time and len(spots) > len({spot[:2] for spot in spots}):
        column, value = layout.only_time
        raise WormsightError(
            f"The layout's {column} is {value!r} throughout, but its images have several time points. Give "
            "a row for each time point, or list only the images that you mean. To average them all, give ",
            Option("ignore", column), ".",
        )  # fmt: skip
    is_timed = [heading(name).name.casefold().startswith("time") for name in layout.factors]
    return {
        name: _only(name, _of_its_levels(name, place.time, of_image[name], times, is_timed))
        for name, place in places.items()
        if of_image[name]
    }


def _of_its_levels(
    name: str, time: str, entries: list[Entry], times: set[str], is_timed: Sequence[bool]
) -> list[Entry]:
    """Of a well's several entries, those whose factors the path names, as `24h/B02.tif` does.

    A bare number must be one of a time column that holds just the survey's time points.
    """
    for place, is_time in enumerate(is_timed if len(entries) > 1 else ()):
        own = [(entry.levels or (entry.condition,))[place:][:1] for entry in entries]
        labels = {label for labels in own for label in labels}
        if len(labels) > 1 and is_time and labels == times:
            label = time
        elif len(labels) > 1 and not any(label.isdecimal() for label in labels):
            label = named_in(name, labels - {""}, loosely=False)
        else:
            continue
        entries = [entry for entry, level in zip(entries, own, strict=True) if level == (label,) or not label]
    return entries


def _plain(path: str) -> str:
    return tidy(path).replace("\\", "/").removeprefix("./")


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def images_of(
    entries: list[Entry], names: Sequence[str], other_files: Mapping[str, str]
) -> Iterator[tuple[Entry, list[str]]]:
    """An image may be written with more or fewer of its folders, in any case, and without its suffix.

    It may be named by another channel's file (a key of `other_files`), and a * stands for any text.
    """
    if not entries:
        return
    exact = {_plain(name): name for name in names}
    whole: dict[str, list[str]] = defaultdict(list)
    partial: dict[str, list[str]] = defaultdict(list)
    known = set(names)
    for file, name in [*exact.items(), *(pair for pair in other_files.items() if pair[1] in known)]:
        path = _plain(file).casefold()
        files = {path, path.partition("#")[0]}  # a file stands for all of its positions
        for form in files | set(map(without_suffix, files)):
            whole[form].append(name)
            for ending in _endings(form)[1:]:
                partial[ending].append(name)
    for entry in entries:
        path = _plain(entry.image)
        endings = _endings(path.casefold())
        choices = [whole.get(endings[0]), partial.get(endings[0]), *map(whole.get, endings[1:])]
        images = [exact[path]] if path in exact else list(dict.fromkeys(next(filter(None, choices), [])))
        if not images and "*" in path:
            pattern = "*".join(map(glob.escape, endings[0].split("*")))
            images = [
                n for forms in (whole, partial) for f in fnmatch.filter(forms, pattern) for n in forms[f]
            ]
        yield entry, images


def _only(name: str, entries: list[Entry]) -> Entry:
    for block in ("plate", "replicate"):
        labels = {getattr(entry, block) for entry in entries} - {""}
        if len(labels) > 1 and (label := named_in(name, labels)):
            entries = [entry for entry in entries if getattr(entry, block) == label]
    distinct = list(dict.fromkeys(replace(entry, image="") for entry in entries))
    if len(distinct) > 1:
        first, second = (
            ", ".join(
                filter(None, [e.condition, str(e.dose), e.plate, e.replicate and f"replicate {e.replicate}"])
            )
            for e in distinct[:2]
        )
        advice = (
            "Its path must hold the plate's name."
            if distinct[0].plate != distinct[1].plate
            else "Keep one, or word what differs as the files' names do."
        )
        raise WormsightError(f"{name}: the layout has two entries for it, ({first}) and ({second}). {advice}")
    return entries[0]
