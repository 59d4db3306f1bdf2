"""The usual ways of spelling a channel in a path."""

import re

from wormsight.images.pairing.groups import Mark

_BRIGHT_WORDS = r"bright[-_ ]?field|bright|bf|transmitted|trans|tl|dic|phase"
_DYE_WORDS = (
    r"e?[gycb]fp|m?rfp|m?cherry|m?scarlet|dsred|tdtomato|txred|texas[-_ ]?red|nile[-_ ]?red|sytox|bodipy"
    r"|dapi|hoechst|fitc|tritc|cy[357]|fluorescence|fluorescent|fluor|fluo|fl|green|red|blue"
)


def _word(pattern: str) -> re.Pattern[str]:
    """Not inside a longer word, though it may follow a digit, or a small letter if it starts with a capital."""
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
_TOKEN = re.compile(r"[^\W\d_]+|\d+")


def usual_marks(text: str) -> list[Mark]:
    marks = [
        Mark(family, found[1].lower(), *found.span())
        for family, pattern in FAMILIES.items()
        for found in pattern.finditer(text)
    ]
    # Bright-field is often the file with no mark: worm1.tif beside worm1_gfp.tif.
    return [*marks, Mark("word", "", len(text), len(text))]


def any_marks(text: str) -> list[Mark]:
    """Every folder, and every run of letters or digits in the file's name."""
    folders = [Mark(ANY_FOLDER, found[1], *found.span(1)) for found in re.finditer("([^/]+)/", text)]
    tokens = _TOKEN.finditer(text, text.rfind("/") + 1, text.rfind("."))
    return folders + [Mark(ANY_TEXT, found[0], *found.span()) for found in tokens]


def copy_marks(text: str) -> list[Mark]:
    """Marks of the merged pictures and thumbnails that microscopes save beside the channels."""
    return [Mark("copy", found[1].lower(), *found.span()) for found in _COPY.finditer(text)]


def says_bright_field(name: str) -> bool:
    return bool(_BRIGHT.search(name))
