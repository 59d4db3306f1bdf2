"""Files whose names say that they were made from others: thumbnails, merges and pictures for display."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np

from wormsight.images.listing import sample_of
from wormsight.images.survey.files import Files
from wormsight.images.survey.looks import Imitation
from wormsight.images.survey.parts import RUN, Name, Part, blanked


def named_copies(files: Files, asked_for: Collection[str]) -> dict[Path, list[Path]]:
    """Each with its originals, if the pixels of a few of its kind agree. So an empty well's goes too.

    A file stays if it alone holds one of the texts that the user `asked_for`.
    """
    by_rest = defaultdict(list)
    for path, name in files.names.items():
        for rest in {_rest(name), *(_rest(name, part) for part in name.having("channel"))}:
            by_rest[rest].append(path)
    kinds: dict[tuple[str, bool], dict[Path, list[Path]]] = defaultdict(dict)
    for path, name in files.names.items():
        own = [part for part in name.having("channel") if part.is_certain and name.having("copy")]
        others = [other for other in by_rest[_rest(name, *own)] if other != path]
        originals = [other for other in others if _rawness(files.names[other]) > _rawness(name)]
        is_said = bool(originals)
        if (
            not is_said and not own and not name.having("raw")
        ):  # Leica calls the merge what it calls the field
            originals = [other for other in others if _rest(files.names[other]) != _rest(name)]
        theirs = " ".join(files.names[other].path for other in originals).lower()
        is_wanted = any(
            text.lower() in name.path.lower() and text.lower() not in theirs for text in asked_for
        )
        if (is_said or len(originals) > 1) and not is_wanted:
            kinds[name.value("copy"), is_said][path] = originals
    return {
        path: originals
        for (mark, is_said), found in kinds.items()
        if _are_copies(files, found, bool(mark), is_said)
        for path, originals in found.items()
    }


def _rawness(name: Name) -> int:
    """EVOS's D is one channel for display, and so rawer than a merge."""
    return {"": int(bool(name.having("raw"))), "d": -1}.get(name.value("copy"), -2)


def _rest(name: Name, *without: Part) -> tuple[str, ...]:
    return tuple(RUN.findall(blanked(name.text, [*name.having("copy", "raw"), *without])))


def _are_copies(files: Files, found: dict[Path, list[Path]], is_marked: bool, is_said: bool) -> bool:
    agreements = []
    for path in sample_of(list(found)):
        looks = [
            files.look(other, i) for other in found[path] for i in range(len(files.channel_names(other)))
        ]
        copy, originals = files.look(path), [look for look in looks if look]
        if copy and any(look.darkness for look in originals):
            is_exported = is_said or not all(map(copy.is_stored_like, originals))
            agreements.append(Imitation(copy, originals, exported=True).agreement * is_exported)
    return bool(np.median(agreements) > (0.4 if is_marked else 0.75)) if agreements else is_marked
