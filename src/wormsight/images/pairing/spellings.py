"""The usual ways of spelling a channel in a path."""

import re
from pathlib import Path

from wormsight.images.pairing.groups import Mark, without_mark

_BRIGHT_WORDS = r"bright[-_ ]?field|bright|bf|transmitted|trans|tl|dic|phase"
_DYE_WORDS = (
    r"e?[gycb]fp|m?rfp|m?cherry|m?scarlet|dsred|tdtomato|txred|texas[-_ ]?red|nile[-_ ]?red|sytox|bodipy"
    r"|dapi|hoechst|fitc|tritc|cy[357]|fluorescence|fluorescent|fluor|fluo|fl|green|red|blue"
)


def _word(pattern: str) -> re.Pattern[str]:
    """It may follow a digit or, if it starts with a capital, a small letter; but no other letter."""
    return re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:{pattern})")


# In order of trust. The last two are as likely to be days and wells, so the pixels must agree.
FAMILIES = {
    "wavelength": _word(r"(w\d)(?!\d)(?:[a-z][^_./]*)?"),  # MetaMorph may add the filter's name: w1GFP
    "channel": _word(r"((?:ch|chan|channel)[-_ ]?\d+)"),
    "word": _word(rf"({_BRIGHT_WORDS}|{_DYE_WORDS})(?![a-z])"),
    "d": _word(r"(d\d)(?!\d)"),
    "c": _word(r"(c\d{1,4})(?!\d)"),
}
WEAK_FAMILIES = ("d", "c")
ANY_FOLDER, ANY_TEXT = "folder", "text"
_COPY = _word(r"(overlay|merged?|composite|thumb)(?![a-z])")
_BRIGHT = _word(rf"({_BRIGHT_WORDS})(?![a-z])")
_OTHER_WELL = _word(r"([abe-p]\d\d?)(?!\d)")
_TOKEN = re.compile(r"[^\W\d_]+|\d+")


def usual_marks(texts: dict[Path, str]) -> dict[Path, list[Mark]]:
    """C3 and D1 are wells, and no marks, where other files have a well of another row in their place."""
    wells = {without_mark(text, mark) for text in texts.values() for mark in _marks("", _OTHER_WELL, text)}
    return {
        path: [
            mark
            for family, pattern in FAMILIES.items()
            for mark in _marks(family, pattern, text)
            if family not in WEAK_FAMILIES or without_mark(text, mark) not in wells
        ]
        # Bright-field is often the file with no mark: worm1.tif beside worm1_gfp.tif.
        + [Mark("word", "", len(text), len(text))]
        for path, text in texts.items()
    }


def with_marks_blanked(text: str) -> str:
    """The path with spaces for the channel in its file's name, so that every position stays."""
    folder, slash, name = text.rpartition("/")
    for family in FAMILIES.keys() - set(WEAK_FAMILIES):
        name = FAMILIES[family].sub(lambda found: " " * len(found[0]), name)
    return folder + slash + name


def _marks(family: str, pattern: re.Pattern[str], text: str) -> list[Mark]:
    return [Mark(family, found[1].lower(), *found.span()) for found in pattern.finditer(text)]


def any_marks(text: str) -> list[Mark]:
    """Every folder, and every run of letters or digits in the file's name."""
    folders = [Mark(ANY_FOLDER, found[1], *found.span(1)) for found in re.finditer("([^/]+)/", text)]
    tokens = _TOKEN.finditer(text, text.rfind("/") + 1, text.rfind("."))
    return folders + [Mark(ANY_TEXT, found[0], *found.span()) for found in tokens]


def copy_marks(text: str) -> list[Mark]:
    """Marks of the merged pictures and thumbnails that microscopes save beside the channels."""
    return _marks("copy", _COPY, text)


def says_bright_field(name: str) -> bool:
    return bool(_BRIGHT.search(name))
