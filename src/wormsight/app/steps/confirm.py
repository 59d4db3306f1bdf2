"""The form on which the reading of the names, the pixel size and the place for results are confirmed."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QFileDialog

from wormsight.app.control.proposal import Proposal, results_in, usual_results
from wormsight.app.state import AppState
from wormsight.app.steps.channel_cards import offer_markers
from wormsight.app.steps.welcome import Welcome
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import choice, form, label, number_in, row, text_field
from wormsight.errors import WormsightError
from wormsight.images.listing import RESULTS_MARKER
from wormsight.images.options import STACK_AXES, ReadOptions
from wormsight.results.remembered import RunOptions

_MOST_ANSWERS = 4


class Confirm(Panel):
    def __init__(self, app: AppState, welcome: Welcome) -> None:
        super().__init__(app)
        self._welcome = welcome
        self.inputs: list[Path] = []
        self.proposal: Proposal | None = None
        self.channels, self.pattern = text_field("as found"), text_field("as found")
        self.channels.setToolTip(
            "The names at the left fill this in. For two colours, type gfp=green,rfp=red."
        )
        self.pattern.setToolTip("The table at the left fills this in. Empty it to start anew.")
        self.pixel_size, self.out = text_field(), text_field()
        self.planes = {axis: text_field("a number, max, min, mean or all") for axis in STACK_AXES}
        self._plane_rows = {axis: form({axis.capitalize(): field}) for axis, field in self.planes.items()}
        self.marker = choice()
        self._marker_row = form({"Head marker": self.marker})
        self.answers = [self.button("", partial(self._answer, index)) for index in range(_MOST_ANSWERS)]
        self.pixel_note, self.layout_note = label(style="quiet"), label(style="quiet")
        self.go = self.primary("Find the worms", partial(self._begin, True), "Return")
        self.by_hand = self.button(
            "Open without finding worms", partial(self._begin, False), tip="To draw or scribble"
        )
        self.importing = self.button("Import outlines from another program\u2026", self._import)
        self.add(
            label("Images", "heading"), *self.answers,
            form({"Channels": self.channels, "Pattern": self.pattern}),
            *self._plane_rows.values(), self._marker_row,
            label("Pixel size (\u00b5m)", "heading"), self.pixel_size, self.pixel_note,
            label("Conditions", "heading"), self.layout_note,
            label("Keep the results in", "heading"),
            row(self.out, self.button("Change\u2026", self._choose_out)),
            label(), self.go, self.by_hand, self.importing,
        )  # fmt: skip
        for field in (self.channels, self.pattern, self.pixel_size, *self.planes.values()):
            field.editingFinished.connect(lambda: app.act(self._survey))
        welcome.cards.changed.connect(lambda: app.act(self._rename))
        welcome.table.changed.connect(lambda pattern: app.act(partial(self._read_as, pattern)))
        self.clear()

    def clear(self) -> None:
        self.inputs, self.proposal = [], None
        self._welcome.show_proposal(None)
        self.hide()

    def propose(self, inputs: Sequence[Path], out: Path | None = None) -> None:
        self.clear()
        self.inputs, out = list(inputs), out or usual_results(inputs)
        last = RunOptions.of(out)
        options, marker = last.options, last.settings.head_marker
        offer_markers(self.marker, filter(None, [marker]), marker)
        self.out.setText(str(out))
        self.pattern.setText(options.pattern or "")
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
            pattern=self.pattern.text().strip() or None,
            **planes,
        )

    def _survey(self, then: Callable[[], None] = lambda: None) -> None:
        """Look at the files as the form now says, unless that is what is shown."""
        inputs, options, out = self.inputs, self._options(), Path(self.out.text())

        def show(proposal: Proposal) -> None:
            self._show(proposal)
            then()

        if self.proposal and self.proposal.options == options:
            self.app.tasks.drop("survey")
            then()
        elif inputs:
            self.app.tasks.start(
                "survey", lambda _: Proposal.of(inputs, options, out), show, "Looking at the files"
            )

    def _show(self, proposal: Proposal) -> None:
        marker = proposal.same_channel(self.marker.currentData(), self.proposal)
        if proposal.channels:
            offer_markers(self.marker, proposal.channels, marker)
        self._marker_row.setVisible(len(proposal.channels) > 1)
        self.proposal, sizes = proposal, {size and f"{size:.4g}" for size in proposal.found.pixel_sizes}
        self._welcome.show_proposal(proposal)
        self.pixel_size.setPlaceholderText(
            "not the same in all" if len(sizes) > 1 else next(iter(sizes), None) or "not known"
        )
        self.pixel_note.setText(proposal.calibration)
        self.layout_note.setText(proposal.layout)
        readings = proposal.question.readings if proposal.question else ()
        for index, button in enumerate(self.answers):
            button.setVisible(index < len(readings))
        for button, (meaning, _) in zip(self.answers, readings, strict=False):
            button.setText(meaning[0].upper() + meaning[1:])
        for axis, line in self._plane_rows.items():
            line.setVisible(proposal.needs(axis))
        for button in (self.go, self.by_hand, self.importing):
            button.setEnabled(bool(proposal.found.sources) and not proposal.question)

    def _answer(self, index: int) -> None:
        if self.proposal and self.proposal.question:
            self._read_as(self.proposal.question.readings[index].pattern)

    def _read_as(self, pattern: str) -> None:
        """Names that were given to the channels go if another part now marks the channel."""

        def channel_of(pattern: str) -> list[str]:
            return re.sub(r"\{(?!channel)\w+\}", "*", pattern).split("{channel}")[1:]

        if (
            self.proposal
            and self.proposal.draft
            and channel_of(self.proposal.draft.pattern) != channel_of(pattern)
        ):
            self.channels.clear()
        self.pattern.setText(pattern)
        self._survey()

    def _rename(self) -> None:
        if self.proposal:
            self.channels.setText(self.proposal.with_names(self._welcome.cards.wishes))
            self._survey()

    def _choose_out(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder for the results"):
            out = results_in(Path(folder), self.inputs)
            self.out.setText(str(out))
            if (out / RESULTS_MARKER).is_file():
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
            if proposal and proposal.found.sources and not proposal.question:
                self.app.open(
                    out, partial(proposal.project, out, self.marker.currentData(), outlines), segment
                )

        self._survey(begin)
