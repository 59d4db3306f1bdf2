"""Folders of simulated images under random naming schemes, and whether a survey finds their structure."""

import random
from collections import defaultdict
from functools import cache
from itertools import product
from unittest.mock import patch

import cv2
import numpy as np
import tifffile
from experiment.studies import tables_of

from wormsight.errors import WormsightError
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables
from wormsight.images.discover import propose_fields
from wormsight.images.options import ReadOptions
from wormsight.images.survey.questions import Naming
from wormsight.simulate.field import simulate_field

SHAPE = (128, 160)
PLATES = ["Plate{}", "plate {:02}", "P{}", "day {}", "BC10{}7", "Schale-{}", "2024-03-1{}", "{word}"]
WELLS = ["{row}{column:02}", "{row}{column}", "r{number:02}c{column:02}", "Well{row}{column:02}"]
SITES = ["s{}", "f{:02}", "F{:02}", "site {}", "{}", "Ort{:03}", "XY{:02}"]
CHANNELS = [
    ("w1", "w2", "w3"), ("ch00", "ch01", "ch02"), ("BF", "GFP", "RFP"), ("C1", "C2", "C3"),
    ("d4", "d1", "d2"), ("hell", "gruen", "rot"), ("0", "1", "2"), ("a", "b", "c"),
    ("LED0", "LED470", "LED560"),
]  # fmt: skip
PLANES = ["z{:02}", "ZStep_{}", "t{:03}", "TimePoint_{}", "Ebene{}", "q{}"]
GROUPS = ["ctrl", "drug", "rescue"]
COPIES = ["{} (1).tif", "{} - Copy.tif", "{}_Thumb.tif", "{}_klein.tif", "{}.png", "{}_fig.jpg", "backup"]


@cache
def _field(seed):
    return simulate_field(seed, shape=SHAPE, count=3, width=7.0, length=70)[0].channels


def pixels(seed, channel=0, plane=0, rim=False, agar=None):
    """Equal seeds show the same worms. A rim makes all bright-field pictures correlate.

    Pictures with an equal `agar` have the same faint texture behind their worms.
    """
    image = _field(seed)["gfp" if channel else "bright"].astype(np.float32)
    if channel == 2:
        image = 200 + np.maximum(image - 290, 0) * 3
    if agar is not None and not channel:
        image *= 1 + 0.05 * cv2.GaussianBlur(np.random.default_rng(agar).normal(size=SHAPE), (0, 0), 1)
    if rim and not channel:
        y, x = np.indices(SHAPE)
        image *= np.clip(8 - 8 * np.hypot(y / 64 - 1, x / 80 - 1) / 1.25, 0.05, 1)
    if plane:
        image = cv2.GaussianBlur(image, (0, 0), 0.6 * plane)
    noise = np.random.default_rng([seed, channel, plane]).normal(0, 3 if channel else 15, SHAPE)
    return (image + noise).clip(0).astype(np.uint16)


def write_folder(root, seed):
    """Returns each real file's (plate, well, site, plane, channel, group)."""
    chance = random.Random(seed)
    counts = [chance.choice(options) for options in ([1, 2], [2, 3], [1, 1, 2], [1, 1, 2, 3], [1, 2, 2, 3])]
    wells = chance.sample(list(product(range(8), range(1, 13))), counts[1])
    has_wells = chance.random() < 0.8
    plate, well, site, plane, channels = map(chance.choice, (PLATES, WELLS, SITES, PLANES, CHANNELS))
    channels = chance.sample(channels[: counts[4]], counts[4]) if "BF" not in channels else channels
    # Only its place tells an unknown word for the plate from one for the site, so those keep their order.
    order = [0, 1, 2]
    for role in (3, 4):
        order.insert(chance.randint(0, len(order)), role)
    order = [role for role in order if counts[role] > 1 or chance.random() < 0.3]
    folders = chance.randint(0, min(2, len(order) - 1))
    separator, start = chance.choice("_- "), chance.choice(["", "", "exp7", "N2", "daf-2 L4", "myo-3 GFP"])
    rim, copy = chance.random() < 0.5, chance.choice([None] * 5 + COPIES)
    # Frames in which the worms have crawled far, and plates without a well in common.
    crawl, apart = chance.random() < 0.25, has_wells and chance.random() < 0.3
    others = [own for own in product(range(8), range(1, 13)) if own not in wells]
    wells = [wells, chance.sample(others, counts[1]) if apart else wells]
    truth = {}
    for place in product(*map(range, counts)):
        row, column = wells[place[0]][place[1]]
        name = well.format(row="ABCDEFGH"[row], number=row + 1, column=column)
        texts = [
            plate.format(place[0] + 1, word=["alpha", "beta"][place[0]]),
            name if has_wells else GROUPS[place[1]],
            site.format(place[2] + 1), plane.format(place[3] + 1), channels[place[4]],
        ]  # fmt: skip
        parts = [texts[role] for role in order]
        path = root.joinpath(
            *parts[:folders], separator.join(filter(None, [start, *parts[folders:]])) + ".tif"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        field = place[0] * 6 + place[1] * 2 + place[2]
        image = (
            pixels(field + 12 * place[3], place[4], 0, rim, agar=field)
            if crawl
            else pixels(field, place[4], place[3], rim)
        )
        tifffile.imwrite(path, image)
        truth[path] = (
            place[0],
            f"{'ABCDEFGH'[row]}{column:02}" if has_wells else place[1],
            *place[2:],
            place[1],
        )
        if copy and (place[1] == 0 or "Thumb" in copy):
            _write_copy(root, path, image, copy)
    return truth


def _write_copy(root, path, image, kind):
    new = root / kind / path.relative_to(root) if kind == "backup" else path.with_name(kind.format(path.stem))
    new.parent.mkdir(parents=True, exist_ok=True)
    if kind[-3:] in ("png", "jpg") or "_" in kind:
        image = cv2.normalize(image, None, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)
    if "Thumb" in kind or "klein" in kind:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(new), image) if new.suffix != ".tif" else tifffile.imwrite(new, image)


def mistake(found, truth):
    """What is wrong with a survey, or None."""

    def together(keys):
        groups = defaultdict(set)
        for path, key in keys.items():
            groups[key].add(path)
        return {frozenset(paths) for paths in groups.values()}

    sources = {path: source for source in found.sources for path in source.paths}
    if sources.keys() != truth.keys():
        return "files"
    has_wells = isinstance(next(iter(truth.values()))[1], str)
    checks = {
        "channels": (lambda s: s.name, lambda t: t[:4]),
        "fields": (lambda s: s.place.field, lambda t: t[:3]),
        "plates": (lambda s: has_wells and s.place.plate, lambda t: has_wells and t[0]),
    }
    for name, (seen, true) in checks.items():
        if together({p: seen(s) for p, s in sources.items()}) != together(
            {p: true(t) for p, t in truth.items()}
        ):
            return name
    if any(truth[source.path][4] for source in found.sources):
        return "segmented channel"
    return "wells" if has_wells and any(s.place.well != truth[p][1] for p, s in sources.items()) else None


def analysis_asks(found, truth):
    """The patterns that the statistics offer, given a layout with each image's group."""
    places = {source.name: source.place for source in found.sources}
    rows = [
        {"image": source.name, "condition": GROUPS[truth[source.path][-1]]}
        | {key: getattr(source.place, key) for key in ("plate", "well", "field", "series")}
        for source in found.sources
    ]
    tables, layout = tables_of(rows)
    tables.images["words"] = [";".join(places[name].words) for name in tables.images["image"]]
    naming = Naming(places, list(found.names.values()), found.options.pattern)
    try:
        with patch.object(Tables, "naming", return_value=naming):
            Study.of(tables, layout, "ctrl")
    except WormsightError as error:
        return [option.value for option in error.options if option.name == "pattern"]
    return []


def outcome(root, seed):
    """ "right", "asked" if one of the answers leads to the truth, or else what is wrong."""
    truth = write_folder(root, seed)

    def survey(pattern=None, depth=0):
        found = propose_fields([root], ReadOptions(pattern=pattern))
        patterns = [r.pattern for question in list(found.doubts.values())[:1] for r in question.readings]
        if not patterns and (wrong := mistake(found, truth)) not in ("fields", "plates"):
            return wrong or "right"
        if not (patterns := patterns or analysis_asks(found, truth)):
            return wrong
        answers = [survey(pattern, depth + 1) for pattern in patterns] if depth < 3 else ["endless questions"]
        return "asked" if {"right", "asked"} & set(answers) else f"no right answer: {answers}"

    return survey()
