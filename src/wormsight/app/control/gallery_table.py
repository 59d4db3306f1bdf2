"""The gallery's worms in words: captions for their pictures, and the cells of the table."""

from collections.abc import Callable

from wormsight.app.control.gallery import CONDITION, DOUBT, IMAGE, VERDICT, Gallery, Key
from wormsight.app.control.wording import verdict_on
from wormsight.measure.shape import size_columns
from wormsight.wording import number

_UNITS = {"um": "\u00b5m", "um2": "\u00b5m\u00b2", "um3": "\u00b5m\u00b3", "px": "px"}
_NAMES = {
    "length_width_ratio": "Length / width",
    "shared_px": "Overlap with others (px)",
    "head_confidence": "Sureness of the head",
    "worms_in_image": "Worms in its image",
}
_INTENSITIES = {
    "_corrected": " above background",
    "_background_sd": " background noise",
    "_sum": " total",
    "_": " ",
}


class GalleryTable:
    def __init__(self, gallery: Gallery, label: Callable[[str], str]) -> None:
        self._gallery, self._label = gallery, label

    def measures(self) -> dict[str, str]:
        """By column of worms.csv. Sizes are in micrometres only if every image is calibrated."""
        rows = [next(iter(m.values.values())) for m in self._gallery.measured.values() if m.values]
        columns = dict.fromkeys(column for row in rows for column in row)
        calibrated = all("area_um2" in row for row in rows)
        return {c: _name_of(c) for c in columns if c not in size_columns(not calibrated)}

    def headings(self) -> dict[str, str]:
        """By the order into which a click on each sorts."""
        condition = {CONDITION: "Condition"} if self._shows_conditions else {}
        return {IMAGE: "Worm", **condition, VERDICT: "Counts?", DOUBT: "One whole worm?", **self.measures()}

    def cell(self, key: Key, column: str) -> str:
        gallery = self._gallery
        if column == IMAGE:
            return f"{self._label(key[0])} \u00b7 {key[1]}"
        if column == CONDITION:
            return gallery.conditions.get(key[0], "") if self._shows_conditions else ""
        if column == VERDICT:
            return verdict_on(gallery.worm(key))
        if column == DOUBT:
            return "" if (chance := gallery.chance(key)) is None else f"{chance:.0%}"
        return "" if (value := gallery.value(key, column)) is None else number(value)

    def caption(self, key: Key) -> tuple[str, str]:
        """Whose it is, and the value by which it is sorted."""
        order = self._gallery.order
        whose = " \u00b7 ".join(filter(None, [self.cell(key, CONDITION), self.cell(key, IMAGE)]))
        return whose, self.cell(key, DOUBT if order in (IMAGE, CONDITION, VERDICT) else order)

    @property
    def _shows_conditions(self) -> bool:
        return bool(self._gallery.conditions) and not self._gallery.project.memo.blind


def _name_of(column: str) -> str:
    name, _, unit = column.rpartition("_")
    if column in _NAMES or not name:
        return _NAMES.get(column, column.capitalize())
    if unit in _UNITS:
        return f"{name.replace('_', ' ').capitalize()} ({_UNITS[unit]})"
    for part, words in _INTENSITIES.items():
        column = column.replace(part, words)
    return column
