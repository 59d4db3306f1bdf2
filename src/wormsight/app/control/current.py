"""The image on show: which worm is selected, and the reviewer's commands on it."""

from collections.abc import Callable

from wormsight.app.control.project import Project
from wormsight.editing import drawing
from wormsight.editing.editor import Editor
from wormsight.editing.records import typical_width
from wormsight.editing.resegment import Resegmenter
from wormsight.errors import WormsightError
from wormsight.images.field import Field
from wormsight.results.doubt import doubt_of, is_doubtful
from wormsight.results.record import Record
from wormsight.worm import Flag, Worm

_NUDGE = 1.05


class CurrentImage:
    def __init__(self, project: Project, name: str) -> None:
        self.project = project
        self.editor = Editor(project.folder, project.sources.get(name, name))
        self.selected: int | None = None
        self.wants_zoom = False  # to the selected worm, or to the whole image; the view resets it
        self.erasing = False
        self.shows_deleted = False
        self.reach = 4.0  # how near a click must be, in pixels of the image
        self.brush_share = 0.25  # the brush's diameter, in worm widths
        self._round: list[int] = []
        self._offered: Worm | None = None  # opened from the gallery, so shown even if it is rejected
        self._resegmenter: Resegmenter | None = None

    @property
    def record(self) -> Record:
        return self.editor.record

    @property
    def name(self) -> str:
        return self.editor.name

    @property
    def field(self) -> Field:
        return self.editor.field

    @property
    def visible_worms(self) -> list[Worm]:
        return [w for w in self.record.worms if not w.rejected or self.shows_deleted or w is self._offered]

    @property
    def worm(self) -> Worm | None:
        return next((worm for worm in self.visible_worms if worm.number == self.selected), None)

    @property
    def chosen(self) -> Worm:
        if self.worm is None:
            raise WormsightError("Select a worm first: click on it, or press Tab.")
        return self.worm

    @property
    def brush_radius(self) -> float:
        return max(self.brush_share * (typical_width(self.record) or max(self.record.shape) / 40) / 2, 0.5)

    @property
    def resegmenter(self) -> Resegmenter:
        model, field, known = self.project.model, self.editor.field, self._resegmenter
        if known is None or known.model is not model or known.field is not field:
            known = self._resegmenter = Resegmenter(model, field, self.record.settings.worm_width)
        return known

    def open(self, name: str, number: int | None = None) -> None:
        if name != self.editor.name or self.editor.is_stale:
            self.editor.open(self.project.sources.get(name, name))
        self.selected, self.wants_zoom, self._round = number, True, []
        self._offered = next((worm for worm in self.record.worms if worm.number == number), None)

    def follow_run(self) -> None:
        """Show what the background run has made of this image."""
        if self.editor.is_stale:
            self.editor.open(self.project.sources.get(self.editor.name, self.editor.name))
            self.selected = self.selected if self.record.protected else None

    def select_newest(self) -> None:
        self.selected = self.record.worms[-1].number if self.record.worms else None

    def next_doubt(self, step: int = 1) -> bool:
        """Outlines first, the most doubtful ahead. Then the included worms whose head is a guess."""
        worms = [
            w for w in self.record.real_worms if w.is_unexplained or is_doubtful(w) or _has_guessed_head(w)
        ]
        worms.sort(key=doubt_of, reverse=True)
        # A round keeps its order, though each correction changes the confidences.
        if self.selected not in self._round:
            self._round = [worm.number for worm in worms]
        doubtful = {self.selected, *(worm.number for worm in worms)}
        return self._select_next([number for number in self._round if number in doubtful], step)

    def next_worm(self, step: int = 1) -> bool:
        return self._select_next([worm.number for worm in self.visible_worms], step)

    def decide(self, verdict: Callable[..., Record], *arguments: str) -> None:
        """One of `editing.verdicts`, on the selected worm."""
        self.editor.apply(verdict, self.chosen.number, *arguments)

    def nudge(self, steps: int) -> None:
        self.editor.apply(drawing.redraw, self.chosen.number, width=self.chosen.width * _NUDGE**steps)

    def set_threshold(self, threshold: float | None) -> None:
        self.editor.apply(self.resegmenter.everything, threshold)

    def _select_next(self, numbers: list[int], step: int) -> bool:
        """Past the last, show the whole image and return False."""
        numbers = numbers[::step]
        later = numbers[numbers.index(self.selected) + 1 :] if self.selected in numbers else numbers
        self.selected, self.wants_zoom = next(iter(later), None), True
        return self.selected is not None


def _has_guessed_head(worm: Worm) -> bool:
    return worm.included and Flag.UNSURE_HEAD in worm.flags
