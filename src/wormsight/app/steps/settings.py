"""Settings: the model, further measurements, the limits on size and border, and the taper."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs
from qtpy.QtWidgets import QFileDialog

from wormsight.app.control.project import read_model
from wormsight.app.control.wording import size_ranges
from wormsight.app.state import AppState
from wormsight.app.steps.channel_cards import offer_markers
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Panel, Step
from wormsight.app.view.widgets import choice, form, grid, label, number_in, row, set_choices, text_field
from wormsight.editing import drawing
from wormsight.editing.drawing import parse_taper, reviewed_taper
from wormsight.errors import WormsightError
from wormsight.geometry.taper import ADULT_TAPER
from wormsight.measure.assays import OIL_RED_O, Assays
from wormsight.measure.field import check_assays
from wormsight.results.models import find_model
from wormsight.results.validation import check_request
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.segment.settings import SIZE_LIMITS, Limits
from wormsight.train.output import check_output

_SIZES = {"length": "Length", "width": "Width", "ratio": "Length / width"}
_KINDS = {"tracing": "A tracing network", "watershed": "A watershed network", "tree": "A pixel tree"}
_MODEL_FILES = "wormsight models (*.model);;SegBio checkpoints (*.pth *.pt);;All files (*)"


class SettingsStep(Step):
    shows_image = shows_list = True

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self._shipped = ModelFile.read(SHIPPED_MODEL)
        self.model = label()
        self.previous = self.button("Back to the previous", self._use_previous)
        self.limits = {
            f"{end}_{size}": text_field(hint)
            for size in _SIZES
            for end, hint in (("min", "least"), ("max", "most"))
        }
        self.border, self.worm_width = text_field("none: keep them"), text_field("found in each image")
        self.marker, self.sizes = choice(), label(style="quiet")
        self.border.setToolTip(
            "Worms this near to the image's edge are left out. Empty keeps even those that it cuts."
        )
        self.taper, self.assays = Taper(self.app), AssayControls()
        ranges = {name: row(self.limits[f"min_{s}"], self.limits[f"max_{s}"]) for s, name in _SIZES.items()}
        self.add(
            label("Model", "heading"), self.model,
            grid(2, [
                self.button("Load a model\u2026", self._load), self.button("Save this one\u2026", self._save),
                self.button("Use the built-in", lambda: self.app.use_model(self._shipped)), self.previous,
            ]),
            form({"Worm width (px)": self.worm_width, "Head marker": self.marker}),
            label("Also measure", "heading"), self.assays.form,
            label("Leave out worms beyond these limits", "heading"),
            form({**ranges, "Border (px)": self.border}), self.sizes,
            self.primary("Apply to all images", self._apply), self.taper,
        )  # fmt: skip
        self.column.addStretch()

    def enter(self) -> None:
        settings = self.app.project.folder.manifest.settings
        values = vars(settings.limits) | {"worm_width": settings.worm_width}
        for name, field in (self.limits | {"border": self.border, "worm_width": self.worm_width}).items():
            text = "" if values[name] is None else f"{values[name]:g}"
            if name in SIZE_LIMITS:
                text = f"{text} px" if text and not values[f"{name}_um"] else settings.limits.size_text(name)
            field.setText(text)
        channels = [*(self.current.field.channels if self.app.current else ()), settings.head_marker]
        offer_markers(self.marker, dict.fromkeys(filter(None, channels)), settings.head_marker)
        shown = self.current.field.channels if self.app.current else ()
        self.assays.show(self.app.project.folder.manifest.assays, shown)
        self.taper.show_saved()

    def refresh(self) -> None:
        project = self.app.project
        file = project.model.file
        name = "The built-in model" if file.digest == self._shipped.digest else _KINDS[file.kind]
        self.model.setText(
            "Not in the results folder. Choose one." if project.lacks_model else f"{name} ({file.digest[:8]})"
        )
        self.previous.setEnabled(project.preferences.previous_model is not None)
        self.sizes.setText(
            size_ranges(self.current.record, self.current.field.pixel_size) if self.app.current else ""
        )

    def take(self, paths: Sequence[Path]) -> None:
        self.app.tasks.start("model", lambda _: read_model(paths[0]), self.app.use_model, "Reading the model")

    def _load(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Choose a model", "", _MODEL_FILES)[0]:
            self.take([Path(file)])

    def _save(self) -> None:
        file, _ = QFileDialog.getSaveFileName(self, "Save the model", "my worms.model", "Models (*.model)")
        if file:
            check_output(Path(file))
            self.app.project.model.file.write(Path(file))
            self.app.say(f"Saved {file}")

    def _use_previous(self) -> None:
        project = self.app.project
        file = find_model(project.folder.path, project.preferences.previous_model or "")
        if file is None:
            raise WormsightError("The previous model is no longer in the results folder.")
        self.app.use_model(file)

    def _size(self, name: str) -> str:
        """Beside sizes in micrometres, a bare number could mean those or pixels."""
        text = self.limits[name].text().strip()
        if text[-1:].isdigit() and self.app.current and self.current.field.pixel_size:
            raise WormsightError(f"Is {text} in micrometres or in pixels? Write {text} um or {text} px.")
        return text

    def _apply(self) -> None:
        manifest, border = self.app.project.folder.manifest, number_in(self.border, "The border")
        limits = Limits(
            min_ratio=number_in(self.limits["min_ratio"], "The least ratio"),
            max_ratio=number_in(self.limits["max_ratio"], "The most ratio"),
            border=None if border is None else round(border),
        ).with_sizes(**{name: self._size(name) for name in SIZE_LIMITS})
        settings = replace(
            manifest.settings,
            limits=limits,
            worm_width=number_in(self.worm_width, "The worm width"),
            head_marker=self.marker.currentData(),
        )
        check_request([], replace(settings, head_marker=None), manifest.profile_bins, None)
        assays = self.assays.chosen()
        if self.app.current:
            check_assays(self.current.field, assays)
            limits.in_pixels(self.current.field.pixel_size)
        if assays != manifest.assays:
            self.app.require_idle()
            self.app.project.folder.set_manifest(structs.replace(manifest, assays=assays))
        self.app.segment(settings)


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


class Taper(Panel):
    def __init__(self, app: AppState) -> None:
        super().__init__(app)
        self.numbers = text_field()
        self.numbers.editingFinished.connect(lambda: app.act(self._typed))
        self.add(
            label("Shape of drawn worms", "heading"),
            label("Widths at even steps from head to tail. Type or paste your own.", "quiet"),
            self.numbers,
            grid(2, [
                self.button("An adult's", lambda: self._use(ADULT_TAPER)),
                self.button("My reviewed worms'", lambda: self._use(reviewed_taper(app.project.folder))),
            ]),
            self.button("Give this shape to the selected worm", self._reshape),
        )  # fmt: skip

    def show_saved(self) -> None:
        self.numbers.setText(" ".join(f"{share:.2f}" for share in self.app.project.preferences.taper))
        self.numbers.setCursorPosition(0)

    def _typed(self) -> None:
        if self.numbers.isModified():
            self._use(parse_taper(self.numbers.text()))

    def _use(self, taper: tuple[float, ...]) -> None:
        self.app.project.remember(taper=taper)
        self.show_saved()
        self.app.say("Worms that you draw from now on get this shape.")

    def _reshape(self) -> None:
        self.current.editor.apply(
            drawing.redraw, self.current.chosen.number, taper=self.app.project.preferences.taper
        )
