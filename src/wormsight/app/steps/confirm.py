"""The form on which the pairing of channels, the pixel size and the place for results are confirmed."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QFileDialog

from wormsight.app.control.memo import Memo
from wormsight.app.control.proposal import Proposal, results_in, usual_results
from wormsight.app.hub import Hub
from wormsight.app.steps.marker import offer_markers
from wormsight.app.steps.welcome import Welcome
from wormsight.app.view.boxes import form, row
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import choice, label, number_in, text_field
from wormsight.errors import WormsightError
from wormsight.images.listing import RESULTS_MARKER
from wormsight.images.options import STACK_AXES, ReadOptions
from wormsight.results.manifest import Manifest

_ANSWERS = ("They are channels of one image", "Each is an image of its own")


class Confirm(Panel):
    def __init__(self, hub: Hub, welcome: Welcome) -> None:
        super().__init__(hub)
        self._welcome = welcome
        self.inputs: list[Path] = []
        self.proposal: Proposal | None = None
        self.channels = text_field("as found; or like bright=w1,gfp=w2")
        self.channels.setToolTip("Names, and what the file names contain. The first is segmented.")
        self.pixel_size, self.out = text_field(), text_field()
        self.planes = {axis: text_field("a number, max, min, mean or all") for axis in STACK_AXES}
        self._plane_rows = {axis: form({axis.capitalize(): field}) for axis, field in self.planes.items()}
        self.marker = choice()
        self._marker_row = form({"Head marker": self.marker})
        self.answers = [self.button(text, partial(self._answer, n)) for n, text in enumerate(_ANSWERS)]
        self.pixel_note, self.layout_note = label(style="quiet"), label(style="quiet")
        self.go = self.primary("Find the worms", partial(self._begin, True), "Return")
        self.by_hand = self.button(
            "Open without finding worms", partial(self._begin, False), tip="To draw or scribble"
        )
        self.importing = self.button("Import outlines from another program\u2026", self._import)
        self.add(
            label("Channels", "heading"), self.channels, *self.answers, *self._plane_rows.values(),
            self._marker_row,
            label("Pixel size (\u00b5m)", "heading"), self.pixel_size, self.pixel_note,
            label("Conditions", "heading"), self.layout_note,
            label("Keep the results in", "heading"),
            row(self.out, self.button("Change\u2026", self._choose_out)),
            label(), self.go, self.by_hand, self.importing,
        )  # fmt: skip
        for field in (self.channels, self.pixel_size, *self.planes.values()):
            field.editingFinished.connect(lambda: hub.act(self._survey))
        self.clear()

    def clear(self) -> None:
        self.inputs, self.proposal = [], None
        self._welcome.show_proposal(None)
        self.hide()

    def propose(self, inputs: Sequence[Path], out: Path | None = None) -> None:
        self.clear()
        self.inputs, out = list(inputs), out or usual_results(inputs)
        options = Memo.read(out).options
        marker = Manifest.read(out).settings.head_marker if (out / RESULTS_MARKER).is_file() else None
        offer_markers(self.marker, filter(None, [marker]), marker)
        self.out.setText(str(out))
        self._pattern = options.pattern
        self.channels.setText(options.channels or "")
        self.pixel_size.setText(f"{options.pixel_size:g}" if options.pixel_size else "")
        for axis, field in self.planes.items():
            field.setText(getattr(options, axis) or "")
            self._plane_rows[axis].setVisible(bool(field.text()))
        for button in self.answers:
            button.hide()
        for button in (self.go, self.by_hand, self.importing):
            button.setEnabled(False)
        self.show()
        self._survey()

    def _options(self) -> ReadOptions:
        planes = {axis: field.text().strip().lower() or None for axis, field in self.planes.items()}
        return ReadOptions(
            self.channels.text().strip() or None,
            number_in(self.pixel_size, "The pixel size"),
            pattern=self._pattern,
            **planes,
        )

    def _survey(self, then: Callable[[], None] = lambda: None) -> None:
        """Look at the files as the form now says, unless that is what is shown."""
        inputs, options, out = self.inputs, self._options(), Path(self.out.text())

        def show(proposal: Proposal) -> None:
            self._show(proposal)
            then()

        if self.proposal and self.proposal.options == options:
            self.hub.tasks.drop("survey")
            then()
        elif inputs:
            self.hub.tasks.start(
                "survey", lambda _: Proposal.of(inputs, options, out), show, "Looking at the files"
            )

    def _show(self, proposal: Proposal) -> None:
        marker = proposal.same_channel(self.marker.currentData(), self.proposal)
        if proposal.channels:
            offer_markers(self.marker, proposal.channels, marker)
        self._marker_row.setVisible(len(proposal.channels) > 1)
        self.proposal, size = proposal, proposal.sample and proposal.sample.pixel_size
        self._welcome.show_proposal(proposal)
        self.pixel_size.setPlaceholderText(f"{size:.4g}" if size else "not known")
        self.pixel_note.setText(
            "As you gave it, for all images." if proposal.options.pixel_size
            else "Read from the files. Type another only if it is wrong." if size
            else "The files do not say. Without it, sizes are in pixels."
        )  # fmt: skip
        self.layout_note.setText(proposal.layout)
        for button in self.answers:
            button.setVisible(len(proposal.answers) == len(_ANSWERS))
        for axis, line in self._plane_rows.items():
            line.setVisible(proposal.needs(axis))
        for button in (self.go, self.by_hand, self.importing):
            button.setEnabled(bool(proposal.found.sources) and not proposal.questions)

    def _answer(self, place: int) -> None:
        if self.proposal:
            self._pattern = self.proposal.answers[place]
            self._survey()

    def _choose_out(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder for the results"):
            out = results_in(Path(folder), self.inputs)
            self.out.setText(str(out))
            if Memo.read(out).inputs:
                self.propose(self.inputs, out)  # with the channels and pixel size that those results have

    def _import(self) -> None:
        if len(self.inputs) != 1 or not self.inputs[0].is_dir():
            raise WormsightError("To import outlines, first open the one folder that holds their images.")
        if file := QFileDialog.getOpenFileName(
            self, "Choose a COCO file, or one file in a folder of outlines"
        )[0]:
            self._begin(False, Path(file))

    def _begin(self, segment: bool, outlines: Path | None = None) -> None:
        def begin() -> None:
            proposal, out = self.proposal, Path(self.out.text().strip()).expanduser()
            if not out.is_absolute():
                raise WormsightError("Choose a folder for the results.")
            if proposal and proposal.found.sources and not proposal.questions:
                self.hub.open(
                    out, partial(proposal.project, out, self.marker.currentData(), outlines), segment
                )

        self._survey(begin)
