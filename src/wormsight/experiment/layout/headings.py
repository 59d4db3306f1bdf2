"""What the heading of a layout's column says it holds."""

import re
from typing import NamedTuple

# A column under an earlier name is preferred, should a file have several.
_NAMES = {
    "image": ("image", "imagename", "imagefile", "filename", "file", "path"),
    "well": ("well", "wellid", "wellname", "wellposition"),
    "plate": ("plate", "plateid", "platename", "platenumber", "barcode"),
    "condition": (
        "condition", "treatment", "group", "compound", "drug", "genotype", "strain", "rnai",
        "diet", "food", "temperature", "temp", "sex", "stage", "age", "timepoint", "time",
    ),
    "dose": ("dose", "concentration", "conc"),
    "unit": ("unit", "doseunit", "concentrationunit", "concunit"),
    "replicate": ("replicate", "biologicalreplicate", "biorep", "rep", "repeat", "experiment", "trial"),
    "day": ("day",),  # a replicate, or the worms' age
    "batch": ("date", "batch"),  # a replicate, unless another column gives those
    "row": ("row",),
    "column": ("column", "col"),
    "exclude": ("exclude", "excluded", "omit", "skip"),
    "note": ("note", "comment", "remark", "site", "field", "channel", "technicalreplicate", "techrep"),
}  # fmt: skip
FACTOR = "factor: "  # before any name, it makes the column a factor
INFERRED = 100  # the rank of a heading that is no name above
_DOSE_WORD = re.compile(r"(?<![a-z])(?:dose|concentration|conc)(?![a-z])\.?", re.I)
_DOSE_UNIT = re.compile(r"(?<![^\W_])(?:[pnuµμm]M|(?<=[(\[])M|[nuµμm]?(?:g|mol)/[uµμm]?[lL])(?![^\W_])")


class Heading(NamedTuple):
    kind: str  # a key of the names above; empty for an unknown column
    rank: int
    name: str  # as typed, less any unit
    unit: str = ""


def heading(text: str) -> Heading:
    if text.casefold().startswith(FACTOR):
        return Heading("condition", INFERRED, text[len(FACTOR) :])
    name, bracket = re.split(r"[(\[]", text)[0].strip(), re.search(r"[(\[](.+?)[)\]]", text)
    for typed in (text, name):
        word = re.sub(r"[\W_]+", "", typed.casefold().removeprefix("metadata"))
        for kind, names in _NAMES.items():
            for form in (word, word.removesuffix("s"), re.sub("(id|no|number|name)$", "", word)):
                if form in names:
                    return Heading(kind, names.index(form), name, bracket[1] if bracket else "")
    if (dose := _DOSE_WORD.match(text)) and (rest := re.sub("^in ", "", text[dose.end() :].strip(" _,"))):
        return Heading("dose", _NAMES["dose"].index(dose[0].casefold().rstrip(".")), dose[0], rest)
    if (unit := _DOSE_UNIT.search(text)) or _DOSE_WORD.search(text):
        name = _DOSE_UNIT.sub("", name).strip(" _,") or text
        return Heading("dose", INFERRED, name, unit[0] if unit else bracket[1] if bracket else "")
    return Heading("", INFERRED, name or text)


def spelling(text: str) -> str:
    """Equal for headings that differ only in case and punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold().removeprefix(FACTOR)) or text
