"""The gallery's worms in words: captions for their pictures, and the cells of the table."""

from collections.abc import Callable

from wormsight.app.control.gallery import CONDITION, DOUBT, IMAGE, VERDICT, Gallery, WormId
from wormsight.app.control.wording import verdict_on
from wormsight.app.control.worm_index import HEAD
from wormsight.measure.catalogue import measures_of
from wormsight.measure.declaration import Bias
from wormsight.wording import number


class GalleryText:
    def __init__(self, gallery: Gallery, label: Callable[[str], str]) -> None:
        self._gallery, self._label = gallery, label

    def measures(self) -> dict[str, str]:
        """By column of worms.csv. Sizes are in micrometres only if every image is calibrated."""
        setups = dict.fromkeys(m.setup for m in self._gallery.measured.values() if m.setup)
        measures = {name: m for setup in setups for name, m in measures_of(setup).items() if m.compute}
        calibrated = all(setup.calibrated for setup in setups)
        titles = {
            name: measure.title
            for name, measure in measures.items()
            if not (measure.twin if calibrated else Bias.CALIBRATION in measure.biases)
        }
        return titles | {HEAD: "Sureness of the head"} if titles else {}

    def headings(self) -> dict[str, str]:
        """By the order into which a click on each sorts."""
        condition = {CONDITION: "Condition"} if self._shows_conditions else {}
        return {IMAGE: "Image", **condition, VERDICT: "Counts?", DOUBT: "One whole worm?", **self.measures()}

    def cell(self, key: WormId, column: str) -> str:
        gallery = self._gallery
        if column == IMAGE:
            return f"{self._label(key[0])} \u00b7 {key[1]}"
        if column == CONDITION:
            return gallery.conditions.get(key[0], "") if self._shows_conditions else ""
        if column == VERDICT:
            return verdict_on(gallery.worm(key))
        if column == DOUBT:
            return "" if (probability := gallery.probability(key)) is None else f"{probability:.0%}"
        return "" if (value := gallery.value(key, column)) is None else number(value)

    def caption(self, key: WormId) -> tuple[str, str]:
        """Whose it is, and the value by which it is sorted."""
        order = self._gallery.order
        condition, name = self.cell(key, CONDITION), self.cell(key, IMAGE)
        whose = name if not condition or name.startswith(f"{condition}/") else f"{condition} \u00b7 {name}"
        return whose, self.cell(key, DOUBT if order in (IMAGE, CONDITION, VERDICT) else order)

    @property
    def _shows_conditions(self) -> bool:
        return bool(self._gallery.conditions) and not self._gallery.project.preferences.blind
