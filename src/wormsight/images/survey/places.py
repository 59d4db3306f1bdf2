"""From the parts of the fields' names to their places."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from wormsight.images.names import GUID, file_of
from wormsight.images.place import Place
from wormsight.images.survey.parts import USER, WORD, Name, Part, blanked, value_of
from wormsight.images.survey.spellings import AMOUNT, WEEKDAY
from wormsight.images.survey.wells import with_one_well

_PLANES = re.compile(r"(#(z|time|page)\d{4,})+$")
_CLOCK = re.compile(r"(?<!\d)\d{4,}([-_.]\d\d(?!\d))*")
_LABEL = re.compile(rf"[^\W\d_]+-\d+(?![^\W_])|{WORD.pattern}")  # daf-2 is one word
_TIME_OF_DAY = re.compile(r"(?:(?<=\d{6})|(?<=\d{4}-\d\d-\d\d))[-_ T]\d\d([-_.h]?\d\d){1,2}(?!\d)")


def places_of(images: Collection[str]) -> dict[str, Place]:
    """As far as the images' names alone say. A name that could give two wells gives none."""
    names = {}
    for image in images:
        name = within(Name.of(file := file_of(image)), image.removeprefix(file))
        names[image] = name.settled(
            "channel", next((p for p in name.having("channel") if p.is_certain), None)
        )
    return places(with_one_well(names)[0], {}, {})


def completed(stored: Mapping[str, Place | None]) -> dict[str, Place]:
    """For one results folder, whose images may come from several surveys, or from a release without any."""
    found = {image: place for image, place in stored.items() if place}
    if len(found) == len(stored) and not _clash(found.values()):
        return found
    by_name = places_of(stored)
    found = by_name | found
    if _clash(found.values()):  # each survey saw only its own plate
        return {i: replace(p, plate=by_name[i].plate, site=by_name[i].site) for i, p in found.items()}
    return found


def _telling_words(text: str) -> set[str]:
    """Those that may say what was done. Numbers, lone letters and weekdays only count plates or sites."""
    text = WEEKDAY.sub("", text)
    words = [match[0] for match in AMOUNT.finditer(text)]
    words += re.findall(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\d_A-Z]+", AMOUNT.sub(" ", text))
    return {word.casefold() for word in words}


def _clash(found: Iterable[Place]) -> bool:
    fields = {place.field: (place.plate, place.well, place.site) for place in found if place.well}
    return len(set(fields.values())) < len(fields)


def within(file: Name, suffix: str, well: str = "") -> Name:
    """The name of one position and plane of a file. `well` is the one that the file records for it."""
    position = _PLANES.sub("", suffix).removeprefix("#")
    name = file
    if position or well:
        own = Name.of(position, is_file=False)
        if well and not any(part.kind == USER for part in file.having("well")):
            name, own = name.settled("well", None), own.settled("well", None)
            own = replace(own, parts=(*own.parts, Part("well", value_of("well", well), 0, 0, USER)))
        name = name.followed_by(own)
    for plane in re.finditer(r"#([a-z]+)(\d+)", suffix.removeprefix(f"#{position}" if position else "")):
        # Pages that are not marked are as likely to be a movie as anything else.
        part = Part("z" if plane[1] == "z" else "time", str(int(plane[2])), len(plane[1]), len(plane[0]) - 1)
        name = name.followed_by(Name(plane[0][1:], plane[0][1:], (part,)))
    return name


def places(
    names: Mapping[str, Name], twins: Mapping[str, str], series: Mapping[str, str]
) -> dict[str, Place]:
    """By image. Each name has at most one well.

    `twins` gives the first image with the same worms, and `series` the first on the same background.
    """
    fields, leaders = _fields(names), set(twins.values())
    keys: dict[str, str] = {}  # the first of the twins may have been left out as a copy
    merged = {
        fields[image]: keys.setdefault(twins.get(image, image), fields[image])
        for image in names
        if image in twins or image in leaders
    }
    members: dict[str, list[str]] = defaultdict(list)
    for image, field in fields.items():
        members[merged.get(field, field)].append(image)
    firsts = {field: names[images[0]] for field, images in members.items()}
    plates = _plates(firsts)
    sites = _sites(firsts, plates)
    found = {}
    for field, images in members.items():
        labels = _differences([fields[image] for image in images])
        words = tuple(sorted(set.intersection(*(_telling_words(_unread(names[image])) for image in images))))
        for image, label in zip(images, labels, strict=True):
            time = "-".join(filter(None, [label, names[image].value("time")]))
            well, z = firsts[field].value("well"), names[image].value("z")
            found[image] = Place(
                plates[field], well, sites[field], z, time, field, (), words, series.get(image, "")
            )
    return found


def _fields(names: Mapping[str, Name]) -> dict[str, str]:
    """The path with a star for its plane and time, and for a clock time that goes with a well's."""

    def starred(name: Name) -> str:
        return re.sub("\0+", "*", GUID.sub("\0", blanked(name.path, name.having("z", "time", "skip"), "\0")))

    planes = {image: (name.value("z"), name.value("time")) for image, name in names.items()}
    fields = {image: starred(name) for image, name in names.items() if any(planes[image])}
    timeless = {
        i: _CLOCK.sub("*", field) if names[i].having("well") else field for i, field in fields.items()
    }
    is_one_to_one = len({(field, planes[image]) for image, field in timeless.items()}) == len(fields)
    if is_one_to_one and len(set(timeless.values())) < len(set(fields.values())):
        fields = timeless
    return {image: fields.get(image, image) for image in names}


def _unread(name: Name) -> str:
    """Its text without what has a role. Without a well, a file's own name says nothing of the design."""
    text = blanked(name.text, (part for part in name.parts if part.role != "copy" or part.is_certain))
    return text if name.having("well") else text[: file_of(name.path).rfind("/") + 1]


def _plates(names: Mapping[str, Name]) -> dict[str, str]:
    """What is called a plate, and whatever else before the well tells two fields of that well apart."""
    words = {field: _leading_words(name) for field, name in names.items()}
    plates = {field: [name.value("plate")] for field, name in names.items()}
    wells = {field: name.value("well") for field, name in names.items() if name.having("well")}
    slots = {
        slot: {field: own.get(slot, "") for field, own in words.items()}
        for slot in sorted(set().union(*words.values()))
    }
    for (_, order), values in slots.items():
        seen = defaultdict(set)
        for field, well in wells.items():
            seen[well, *plates[field]].add(values[field])
        own = [values[field] for field in wells]
        is_a_counter = order >= 0 and len(set(own)) == len(own) and "".join(own).isdecimal()
        if any(len(found) > 1 for found in seen.values()) and not is_a_counter:
            for field in wells:
                plates[field].insert(-1, values[field])
    found = {field: "/".join(filter(None, texts)) for field, texts in plates.items()}
    outermost = next((values for values in slots.values() if len(set(values.values())) > 1), {})
    return outermost if not any(found.values()) and _counts_plates(outermost, wells) else found


def _counts_plates(values: Mapping[str, str], wells: Mapping[str, str]) -> bool:
    """Plates without a well in common: each holds several, and their names differ only as counts do."""
    members = defaultdict(set)
    for field, value in values.items():
        members[value].add(wells.get(field, field))
    are_lines = all(
        re.search(rf"(?i)\b(row|col|^{wells.get(field, '_')[0]}$)", values[field]) for field in values
    )
    is_one_word = len({frozenset(_telling_words(value)) for value in members}) == 1
    return is_one_word and not are_lines and sum(map(len, members.values())) >= 2 * len(members)


def _leading_words(name: Name) -> dict[tuple[int, int], str]:
    """Those before the well, or else the folders, by depth and order. A folder is one word, of order -1."""
    if any(part.kind == USER for part in name.having("plate")):
        return {}
    known = name.having("z", "time", "site", "plate")
    known += [part for part in name.having("name", "channel", "copy", "raw") if part.is_certain]
    wells, text = name.having("well"), _TIME_OF_DAY.sub(lambda time: " " * len(time[0]), name.text)
    end = wells[0].start if wells else file_of(name.path).rfind("/") + 1
    *folders, last = blanked(name.text, known)[:end].split("/")
    words = {(depth, -1): folder.strip() for depth, folder in enumerate(folders)}
    last = blanked(text, known)[end - len(last) : end]
    return words | {(len(folders), order): word for order, word in enumerate(_LABEL.findall(last))}


def _sites(names: Mapping[str, Name], plates: Mapping[str, str]) -> dict[str, str]:
    """What is called a site and, where that is not enough, whatever tells one well's fields apart."""
    sites, alike = {field: name.value("site") for field, name in names.items()}, defaultdict(list)
    for field, name in names.items():
        if well := name.value("well"):
            alike[plates[field], well, sites[field]].append(field)
    for fields in alike.values():
        for field, label in zip(fields, _differences(fields), strict=True):
            sites[field] = "-".join(filter(None, [sites[field], label]))
    return sites


def _differences(texts: Iterable[str]) -> list[str]:
    """The words of each text that the others do not share, or else its number. Empty if all are one."""
    texts = list(texts)
    words = {text: WORD.findall(GUID.sub("", text)) for text in texts}
    if len(words) == 1:
        return [""] * len(texts)
    columns = list(map(set, zip(*words.values(), strict=False)))
    labels = {
        text: "-".join(word for n, word in enumerate(own) if n >= len(columns) or len(columns[n]) > 1)
        for text, own in words.items()
    }
    if len(set(labels.values()) - {""}) < len(words):
        labels = {text: str(number) for number, text in enumerate(words, start=1)}
    return [labels[text] for text in texts]
