"""How instruments and people spell the parts of a path. A group's name is the role of what it matches."""

import re

# Each must fit the end of a file's name. `any` tells files apart, and `skip` means nothing.
_INSTRUMENTS = {
    # People end names so too, as in B2_F02_w1, so its well is chosen like any other.
    "ImageXpress": r"[A-P]\d\d(_s(?P<site>\d+))?_(?P<channel>w\d)(?P<copy>_[Tt]humb)? *",
    "Operetta": r"r(?P<row>\d\d)c(?P<column>\d\d)f(?P<site>\d+)p(?P<z>\d+)-(?P<channel>ch\d+)"
    r"(sk|t)(?P<time>\d+)(fk\d+fl\d+)?",
    "Yokogawa": r"(?P<well>[A-P]\d\d)_T(?P<time>\d+)F(?P<site>\d+)L(?P<any>\d+)(?P<skip>A\d+)Z(?P<z>\d+)"
    r"(?P<channel>C\d+)",
    "Yokogawa CQ1": r"W(?P<any>\d{4})F(?P<site>\d{4})T(?P<time>\d{4})Z(?P<z>\d{3})(?P<channel>C\d)",
    "Cytation": r"(?P<well>[A-P]\d\d?)(ROI\d+)?_-?(?P<any>\d+)_(?P<skip>\d+)_(?P<site>\d+)(Z(?P<z>\d+))?"
    r"_(?P<channel>[A-Za-z].*)_(?P<time>\d{3})",
    "Incucyte": r"(?P<well>[A-P]\d\d?)_(?P<site>\d+)_"
    r"((?P<channel>Ph|Ch\d)|(?P<time>\d+d\d\dh\d\dm|\d{4}y\d\dm\d\dd_\d\dh\d\dm))",
    "EVOS, on a slide": r"Slide_((?P<raw>R)|(?P<copy>D|M))_p(?P<time>\d+)(_z(?P<z>\d+))?_\d+_"
    r"(?P<any>[A-P]\d\d)f(?P<site>\d+)(?P<channel>d\d)",
    "EVOS": r"((?P<raw>R)|(?P<copy>D|M))_p(?P<time>\d+)(_z(?P<z>\d+))?_\d+_(?P<well>[A-P]\d\d)f(?P<site>\d+)"
    r"(?P<channel>d\d)",
    "IN Cell": r"(?P<row>[A-P]) - (?P<column>\d\d?)\((fld (?P<site>\d+))? ?(wv (?P<channel>.+?))?"
    r"( z (?P<z>\d+))?( time (?P<time>\d+)(?P<skip>[^)]*))?\)",
    "IN Cell 6000": r"(?P<row>[A-P])_(?P<column>\d\d?)_fld_(?P<site>\d+)_wv_(?P<channel>.+)",
    "Keyence": r"XY(?P<site>\d+)(_(?P<any>\d{5}))?(_Z(?P<z>\d+))?_((?P<channel>CH\d)|(?P<copy>Overlay))",
    "ZEN": r"(b\d+)?(s(?P<site>\d+))?(t(?P<time>\d+))?(z(?P<z>\d+))?(?P<channel>c\d+)(?P<raw>_ORG)",
    "LAS X": r"(s(?P<site>\d+)_)?(t(?P<time>\d+)_)?(z(?P<z>\d+)_)?((?P<raw>RAW)_)?(?P<channel>ch\d\d)",
}
INSTRUMENTS = {name: re.compile(rf"(?<![^\W_]){row}$") for name, row in _INSTRUMENTS.items()}

_BRIGHT = r"bright[-_ ]?field|bright|bf|transmitted|trans|tl|dic|phase"
_DYES = (
    r"e?[gycb]fp|m?rfp|m?cherry|m?scarlet|dsred|tdtomato|txred|texas[-_ ]?red|nile[-_ ]?red|sytox|bodipy"
    r"|dapi|hoechst|fitc|tritc|cy[357]|fluorescence|fluorescent|fluor|fluo|fl|green|red|blue"
)


def _word(pattern: str) -> re.Pattern[str]:
    """It may follow a digit or, if it starts with a capital, a small letter; but no other letter."""
    return re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:{pattern})")


# Anywhere in a path. A lone letter counts only where it cannot be the middle of a serial number.
SPELLINGS = [
    _word(r"(?P<plate>(plate|plt)[-_ #]?(\d+|(?-i:[A-Z](?![A-Za-z\d]))))(?![a-z])"),
    _word(r"(site|field|fld|fov|pos|position|xy|tile|scene)[-_ ]?(?P<site>\d+)"),
    re.compile(r"(?<![^\W_])[sf](?P<site>\d+)(?![^\W_tzcw])"),
    _word(r"(z[-_ ]?(step|plane|slice)?|plane|slice)[-_ ]?(?P<z>\d+)"),
    _word(r"(time[-_ ]?(point)?|frame|tp)[-_ ]?(?P<time>\d+)"),
    re.compile(r"(?<![A-Za-z])(t|T(?=\d\d))(?P<time>\d+)(?![^\W_szcwSZCWF])"),
    _word(r"(?P<copy>overlay|merged?|composite|thumb(nail)?s?|c\d+([+]\d+)+|(?-i:c)1-\d$)(?![a-z])"),
    _word(r"(?P<raw>org|raw)(?![a-z])"),
]
# In order of trust. The last two are as likely to be days and wells, so the pixels must agree.
CHANNELS = {
    "wavelength": _word(r"(w\d)(?!\d)(?:[a-z][^_./]*)?"),  # MetaMorph may add the filter's name: w1GFP
    "channel": _word(r"((?:ch|chan|channel)[-_ ]?\d+)"),
    "word": _word(rf"({_BRIGHT}|{_DYES})(?![a-z])"),
    "d": _word(r"(d\d)(?!\d)"),
    "c": _word(r"(c\d{1,4})(?![\d+])"),
}
WEAK_CHANNELS = ("d", "c")
# Not the start of a number with decimals, nor of a gene's name such as C05D9.2.
WELL = re.compile(
    r"(?:(?P<word>well[ _-]*)|(?<![a-z\d]))(?P<row>[a-p])(?: - )?(?P<column>\d\d?)(?!\d)(?!\.\d)"
    r"(?![a-z]\d+\.\d)(?=[^a-z]|[a-z]\d|$)|(?<![a-z])r(?P<number>\d\d)c(?P<of>\d\d)(?!\d)",
    re.IGNORECASE,
)
# What is left of a name may still say what was done: a time, an age or a dose.
AMOUNT = _word(
    r"(day|d|hour|h|week|age|(?-i:L))[-_ ]?\d{1,3}(?!\d)"
    r"|(?<!\d)\d+(\.\d+)?([-_ ]?(hours?|hrs?|min|days?|[mnuµμ]m)|[hd])(?![a-z])"
)
WEEKDAY = _word(r"(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?(?![a-z])")
_SAYS_BRIGHT = _word(rf"({_BRIGHT}|ph)(?![a-z])")


def says_bright_field(name: str) -> bool:
    return bool(_SAYS_BRIGHT.search(name))
