"""Step 2, worm by worm: the whole experiment's outlines, the most doubtful first."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import Qt

from wormsight.app.control.gallery import CONDITION, DOUBT, IMAGE, Gallery
from wormsight.app.control.gallery_edits import GalleryEdits
from wormsight.app.control.project import Project
from wormsight.app.control.wording import WHY_EXCLUDED, status_of
from wormsight.app.control.worm_index import read_measures
from wormsight.app.steps.gallery_page import GalleryPage
from wormsight.app.steps.review import TeachOffer, ViewSwitch
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step
from wormsight.app.view.widgets import grid, label
from wormsight.app.view.worm_pictures import Closeup
from wormsight.editing.verdicts import REASONS
from wormsight.results.reports import LAYOUT_FILE

_HOW = "Arrows move, and Space turns the page. Shift or Ctrl selects several. C shows the next channel."


class GalleryStep(Step):
    tab = "Review"

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.gallery = gallery = Gallery(self.app.project)
        self.page = self.worms = GalleryPage(overlay, gallery, self._open)
        self.closeup, self.offer = Closeup(self.worms.pictures, gallery), TeachOffer(self.app)
        self.title, self.status = label(style="heading", wrap=False), label()
        self.title.setMinimumWidth(1)
        self.status.setMinimumHeight(34)
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdicts = grid(2, [
            self.button("Exclude", self._toggle, "X", "It should not count. X again brings it back"),
            self.button("Include", self._edit(GalleryEdits.include), "R", "Accept a missed or flagged one"),
            self.button("Not a worm", self._edit(GalleryEdits.delete), "Del"),
            self.button("Flip head", self._edit(GalleryEdits.flip), "F", "Heads are at the left"),
        ])  # fmt: skip
        self.outlines = self.check("Outlines", self._show_outlines, "O")
        self.outlines.setChecked(True)
        self.blind = self.check("Hide conditions and file names", self._set_blind)
        self.open = self.primary("Correct it in its image", self._open, "Return")
        self.add(
            ViewSwitch(self.app, "Gallery"), self.title, self.closeup, self.status,
            self.verdicts, self.open,
            self.undo_redo(self._edit(GalleryEdits.undo), self._edit(GalleryEdits.redo)),
            label("The pictures", "heading"),
            grid(2, [
                self.button("Smaller", lambda: self.worms.grid.zoom(-1), "-"),
                self.button("Larger", lambda: self.worms.grid.zoom(1), "+"),
            ]),
            self.outlines, self.blind, label(_HOW, "quiet"), self.offer,
        )  # fmt: skip
        self.column.addStretch()
        self.keys |= self.worms.keys
        self.key("Backspace", self._edit(GalleryEdits.delete))
        for digit, reason in enumerate(REASONS[1:], start=1):
            self.key(str(digit), self._edit(partial(GalleryEdits.exclude, reason=reason)))
        self._painted = 0
        self.app.listed.connect(self._catch_up)
        self.app.tasks.ticked.connect(self._show_new_pictures)

    def enter(self) -> None:
        self._read()
        self.app.tasks.start("conditions", lambda _: _conditions(self.gallery.project), self._take_conditions)

    def leave(self) -> None:
        for kind in ("thumbnails", "measures"):
            self.app.tasks.drop(kind)

    def refresh(self) -> None:
        gallery, selection = self.gallery, self.gallery.selection
        key = selection.current
        self.worms.refresh()
        self.closeup.update()
        self.offer.refresh()
        self.blind.setChecked(gallery.project.preferences.blind)
        for widget in (self.verdicts, self.open):
            widget.setEnabled(key is not None)
        several = f", {len(selection.chosen):,} selected" if len(selection.chosen) != 1 else ""
        counter = f"{selection.cursor + 1:,} of {len(selection.items):,}{several}"
        self.title.setText(f"{counter}: {self.worms.words.cell(key, IMAGE)}" if key else "")
        self.status.setText(status_of(gallery.worm(key)) if key else "")

    def _catch_up(self) -> None:
        """With a run that is going on."""
        if self.isVisible() and not self.app.tasks.busy("gallery"):
            self._read()

    def _read(self) -> None:
        self.app.tasks.start("gallery", lambda _: self.gallery.read(), self._take)

    def _take(self, images: dict) -> None:
        # What has changed meanwhile is little, and is read at once.
        self.gallery.take(self.gallery.read(images))
        self._measure()

    def _measure(self) -> None:
        gallery = self.gallery
        work = partial(read_measures, gallery.project.folder, gallery.images, gallery.measured)
        if self.isVisible() and not self.app.tasks.busy("measures"):
            self.app.tasks.start("measures", lambda task: work(task.progress), self._take_measures)

    def _take_measures(self, measured: dict) -> None:
        gallery = self.gallery
        gallery.take_measures(measured)
        if {m.revision for m in measured.values()} != {s.summary.revision for s in gallery.images.values()}:
            self._measure()

    def _take_conditions(self, conditions: dict[str, str]) -> None:
        self.gallery.conditions = conditions

    def _show_new_pictures(self) -> None:
        if self._painted != (made := self.worms.pictures.thumbnails.made):
            self._painted = made
            self.worms.grid.refresh()
            self.closeup.update()

    def _edit(self, rule: Callable[[GalleryEdits], str]) -> Callable[[], None]:
        def act() -> None:
            self.app.say(rule(GalleryEdits(self.gallery, self.current.editor)))
            self._measure()

        return act

    def _toggle(self) -> None:
        self._edit(GalleryEdits.toggle)()
        if (key := self.gallery.selection.current) and self.gallery.worm(key).excluded:
            self.app.say(WHY_EXCLUDED)

    def _open(self) -> None:
        if key := self.gallery.selection.current:
            self.app.show(*key)
            self.app.step_wanted.emit("Review")
            self.app.say("Press V to go back to the gallery.")

    def _show_outlines(self, shown: bool) -> None:
        self.worms.pictures.shows_outlines = shown

    def _set_blind(self, blind: bool) -> None:
        self.app.project.remember(blind=blind)
        self.app.relist()
        self.gallery.arrange(*((None, DOUBT, True) if self.gallery.order == CONDITION else ()))


def _conditions(project: Project) -> dict[str, str]:
    """By image, as far as they are painted or follow from the subfolders."""
    names = project.names()
    if not ((project.folder.path / LAYOUT_FILE).is_file() or any("/" in name for name in names)):
        return {}
    from wormsight.app.control.conditions import Conditions  # with pandas, which is slow to load

    entries = Conditions(project.folder.path, names, project.places()).layout.entries
    return {e.image: ", ".join(filter(None, [e.condition, str(e.dose)])) for e in entries if e.condition}
