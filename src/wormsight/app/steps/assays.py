"""The choice of regions, spots and a stain, in Settings."""

from collections.abc import Iterable

from wormsight.app.view.boxes import form
from wormsight.app.view.widgets import choice, set_choices, text_field
from wormsight.measure.assays import OIL_RED_O, Assays


class AssayControls:
    def __init__(self) -> None:
        self.regions, self.spots = text_field("head=0-15, gut=20-60"), choice()
        self.stain = choice([("None", None), ("Oil Red O", OIL_RED_O)])
        self.regions.setToolTip("Stretches of the body, in percent of its length from the head")
        self.spots.setToolTip("Count aggregates, droplets or puncta. There is no threshold to set")
        self.stain.setToolTip("For colour bright-field pictures")
        self.form = form({"Region": self.regions, "Spots": self.spots, "Stain": self.stain})

    def show(self, assays: Assays, channels: Iterable[str]) -> None:
        self.regions.setText(", ".join(map(str, assays.regions)))
        # The command line may have chosen several channels.
        offered = dict.fromkeys(["", *channels, ", ".join(assays.spots)])
        set_choices(self.spots, [(f"Count in {names}" if names else "None", names) for names in offered])
        self.spots.setCurrentIndex(self.spots.findData(", ".join(assays.spots)))
        self.stain.setCurrentIndex(max(self.stain.findData(assays.stain), 0))

    def chosen(self) -> Assays:
        return Assays.of(self.regions.text(), self.spots.currentData() or (), self.stain.currentData())
