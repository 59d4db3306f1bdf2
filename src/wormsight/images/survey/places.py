"""From the parts of the fields' names to their places."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from wormsight.images.names import GUID, without_suffix
from wormsight.images.place import Place
from wormsight.images.survey.parts import USER, WORD, Name, Part, blanked, value_of
from wormsight.images.survey.spellings import AMOUNT, WEEKDAY
from wormsight.images.survey.wells import wells_in

_PLANES = re.compile(r"(#(z|time|page)\d{4,})+$")
_IN_A_FILE = re.compile(r"(.*?\.(?:tiff?|btf|tf8|stk|lsm|czi|nd2|lif|png))#(.*)", re.IGNORECASE | re.DOTALL)
_CLOCK = re.compile(r"(?<!\d)\d{4,}([-_.]\d\d(?!\d))*")


def places_of(images: Collection[str]) -> dict[str, Place]:
    """As far as the images' names alone say. A name that could give two wells gives none."""
    names = []
    for image in images:
        inside = _IN_A_FILE.fullmatch(image)
        names.append(within(Name.of(inside[1]), f"#{inside[2]}") if inside else Name.of(image))
    wells = (parts[0] if len(parts) == 1 else None for parts in wells_in(names))
    settled = (name.settled("well", well) for name, well in zip(names, wells, strict=True))
    return places(dict(zip(images, settled, strict=True)), {})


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


def telling_words(field: str) -> set[str]:
    """Those that may say what was done. Numbers, lone letters and weekdays only count plates or sites."""
    text = WEEKDAY.sub("", GUID.sub("", without_suffix(field)))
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


def places(names: Mapping[str, Name], twins: Mapping[str, str]) -> dict[str, Place]:
    """By image. Each name has at most one well. `twins` gives the first image that shows the same worms."""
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
        for image, label in zip(images, labels, strict=True):
            time = "-".join(filter(None, [label, names[image].value("time")]))
            well, z = firsts[field].value("well"), names[image].value("z")
            found[image] = Place(plates[field], well, sites[field], z, time, field)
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


def _plates(names: Mapping[str, Name]) -> dict[str, str]:
    """What is called a plate, and whatever else before the well tells two fields of that well apart."""
    words = {field: _words_before_the_well(name) for field, name in names.items() if name.having("well")}
    plates = {field: [name.value("plate")] for field, name in names.items()}
    for place in sorted({place for own in words.values() for place in own}):
        seen = defaultdict(set)
        for field, own in words.items():
            seen[names[field].value("well"), *plates[field]].add(own.get(place, ""))
        values = [own.get(place, "") for own in words.values()]
        is_a_counter = place[1] >= 0 and len(set(values)) == len(values) and "".join(values).isdecimal()
        if any(len(found) > 1 for found in seen.values()) and not is_a_counter:
            for field, value in zip(words, values, strict=True):
                plates[field].insert(-1, value)
    return {field: "/".join(filter(None, texts)) for field, texts in plates.items()}


def _words_before_the_well(name: Name) -> dict[tuple[int, int], str]:
    """By their depth and order. A folder is one word, of order -1."""
    if any(part.kind == USER for part in name.having("plate")):
        return {}
    known = name.having("z", "time", "site", "plate")
    known += [part for part in name.having("name", "channel", "copy", "raw") if part.is_certain]
    *folders, last = blanked(name.text, known)[: name.having("well")[0].start].split("/")
    words = {(depth, -1): folder.strip() for depth, folder in enumerate(folders)}
    return words | {(len(folders), order): word for order, word in enumerate(WORD.findall(last))}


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
