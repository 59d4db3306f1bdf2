"""Step 2, worm by worm: the whole experiment's outlines, the most doubtful first."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import Qt

from wormsight.app.control.census import measures_of
from wormsight.app.control.gallery import CONDITION, DOUBT, Gallery
from wormsight.app.control.memo import LAYOUT_FILE
from wormsight.app.control.project import Project
from wormsight.app.control.rulings import Rulings
from wormsight.app.control.wording import WHY_EXCLUDED, standing
from wormsight.app.steps.gallery_stage import GalleryStage
from wormsight.app.steps.review_parts import TeachOffer, ViewSwitch
from wormsight.app.view.boxes import grid
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step
from wormsight.app.view.widgets import label
from wormsight.app.view.worm_pictures import Closeup
from wormsight.editing.verdicts import REASONS

_HOW = "Arrows move, and Space turns the page. Shift or Ctrl selects several. C shows the next channel."


class GalleryStep(Step):
    tab = "Review"

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.gallery = gallery = Gallery(self.hub.project)
        self.stage = self.worms = GalleryStage(overlay, gallery, self._open)
        self.closeup, self.offer = Closeup(self.worms.pictures, gallery), TeachOffer(self.hub)
        self.title, self.standing = label(style="heading"), label()
        self.standing.setMinimumHeight(34)
        self.standing.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdicts = grid(2, [
            self.button("Exclude", self._toggle, "X", "It should not count. X again brings it back"),
            self.button("Include", self._ruling(Rulings.include), "R", "Accept a missed or flagged one"),
            self.button("Not a worm", self._ruling(Rulings.delete), "Del"),
            self.button("Flip head", self._ruling(Rulings.flip), "F", "Heads are at the left"),
        ])  # fmt: skip
        self.outlines = self.check("Outlines", self._show_outlines, "O")
        self.outlines.setChecked(True)
        self.blind = self.check("Hide conditions and file names", self._set_blind)
        self.open = self.primary("Correct it in its image", self._open, "Return")
        self.add(
            ViewSwitch(self.hub, "Gallery"), self.title, self.closeup, self.standing,
            self.verdicts, self.open,
            grid(2, [
                self.button("Undo", self._ruling(Rulings.undo), "Ctrl+Z"),
                self.button("Redo", self._ruling(Rulings.redo), "Ctrl+Y"),
            ]),
            label("The pictures", "heading"),
            grid(2, [
                self.button("Smaller", lambda: self.worms.grid.zoom(-1), "-"),
                self.button("Larger", lambda: self.worms.grid.zoom(1), "+"),
            ]),
            self.outlines, self.blind, label(_HOW, "quiet"), self.offer,
        )  # fmt: skip
        self.column.addStretch()
        self.keys |= self.worms.keys
        self.key("Backspace", self._ruling(Rulings.delete))
        for digit, reason in enumerate(REASONS[1:], start=1):
            self.key(str(digit), self._ruling(partial(Rulings.exclude, reason=reason)))
        self._painted = 0
        self.hub.listed.connect(self._catch_up)
        self.hub.tasks.ticked.connect(self._show_new_pictures)

    def enter(self) -> None:
        self._read()
        self.hub.tasks.start("conditions", lambda _: _conditions(self.gallery.project), self._take_conditions)

    def leave(self) -> None:
        for lane in ("thumbnails", "measures"):
            self.hub.tasks.drop(lane)

    def refresh(self) -> None:
        gallery, selection = self.gallery, self.gallery.selection
        key = selection.current
        self.worms.refresh()
        self.closeup.update()
        self.offer.refresh()
        self.blind.setChecked(gallery.project.memo.blind)
        for widget in (self.verdicts, self.open):
            widget.setEnabled(key is not None)
        several = f", {len(selection.chosen):,} selected" if len(selection.chosen) != 1 else ""
        self.title.setText(f"{selection.place + 1:,} of {len(selection.items):,}{several}" if key else "")
        self.standing.setText(standing(gallery.worm(key)) if key else "")

    def _catch_up(self) -> None:
        """With a run that is going on."""
        if self.isVisible() and not self.hub.tasks.busy("gallery"):
            self._read()

    def _read(self) -> None:
        self.hub.tasks.start("gallery", lambda _: self.gallery.look(), self._take)

    def _take(self, sheets: dict) -> None:
        # What has changed meanwhile is little, and is read at once.
        self.gallery.take(self.gallery.look(sheets))
        self._measure()

    def _measure(self) -> None:
        gallery = self.gallery
        work = partial(measures_of, gallery.project.folder, gallery.sheets, gallery.measured)
        if self.isVisible() and not self.hub.tasks.busy("measures"):
            self.hub.tasks.start("measures", lambda task: work(task.progress), self._take_measures)

    def _take_measures(self, measured: dict) -> None:
        gallery = self.gallery
        gallery.take_measures(measured)
        if {m.revision for m in measured.values()} != {s.summary.revision for s in gallery.sheets.values()}:
            self._measure()

    def _take_conditions(self, conditions: dict[str, str]) -> None:
        self.gallery.conditions = conditions

    def _show_new_pictures(self) -> None:
        if self._painted != (made := self.worms.pictures.thumbnails.made):
            self._painted = made
            self.worms.grid.viewport().update()
            self.closeup.update()

    def _ruling(self, rule: Callable[[Rulings], str]) -> Callable[[], None]:
        def act() -> None:
            self.hub.say(rule(Rulings(self.gallery, self.desk.editor)))
            self._measure()

        return act

    def _toggle(self) -> None:
        self._ruling(Rulings.toggle)()
        if (key := self.gallery.selection.current) and self.gallery.worm(key).excluded:
            self.hub.say(WHY_EXCLUDED)

    def _open(self) -> None:
        if key := self.gallery.selection.current:
            self.hub.show(*key)
            self.hub.step_wanted.emit("Review")
            self.hub.say("Press V to go back to the gallery.")

    def _show_outlines(self, shown: bool) -> None:
        self.worms.pictures.shows_outlines = shown

    def _set_blind(self, blind: bool) -> None:
        self.hub.project.remember(blind=blind)
        self.hub.relist()
        self.gallery.arrange(*((None, DOUBT, True) if self.gallery.order == CONDITION else ()))


def _conditions(project: Project) -> dict[str, str]:
    """By image, as far as they are painted or follow from the subfolders."""
    names = project.names()
    if not ((project.folder.path / LAYOUT_FILE).is_file() or any("/" in name for name in names)):
        return {}
    from wormsight.app.control.conditions import Conditions  # with pandas, which is slow to load

    entries = Conditions(project.folder.path, names, project.places()).layout.entries
    return {e.image: ", ".join(filter(None, [e.condition, str(e.dose)])) for e in entries if e.condition}
