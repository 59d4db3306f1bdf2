"""Tools that act on one click or one line."""

import math

import numpy as np

from wormsight.app.control.tools.base import LineTool, Sketch, Tool
from wormsight.editing import drawing, masks, verdicts
from wormsight.errors import WormsightError
from wormsight.worm import Point, Worm


class Select(Tool):
    hint = "Click a worm to select it. Drag to move the image, and scroll to zoom."

    def again(self) -> None:
        self.current.selected = None


class Add(Tool):
    hint = "Click the middle of a worm that has no outline."

    def click(self, point: Point) -> None:
        editor = self.current.editor
        editor.apply(drawing.add_at, editor.field, self.current.project.tracer, point)
        self.current.select_newest()


class Delete(Tool):
    hint = "Click each outline that is no worm. For a real worm that should not count, use Exclude instead."

    def click(self, point: Point) -> None:
        self.current.editor.apply(verdicts.delete, self.worm_under(point).number)


class Head(Tool):
    hint = "Click a worm's head."

    def click(self, point: Point) -> None:
        def distance(worm: Worm) -> float:
            ends = np.asarray(worm.midline)[[0, -1]]
            favour = worm.width if worm is self.current.worm else 0
            return float(np.linalg.norm(ends - point, axis=1).min()) - favour

        worms = [
            w for w in self.current.record.real_worms if w.midline is not None and distance(w) < w.length / 3
        ]
        if not worms:
            raise WormsightError("Click nearer to the end of a worm.")
        self.current.selected = min(worms, key=distance).number
        self.current.editor.apply(verdicts.set_head, self.current.selected, point)


class Merge(Tool):
    @property
    def hint(self) -> str:  # type: ignore[override]
        if self.current.worm is None:
            return "Click one piece of the worm, then the other."
        partner = self._partner()
        return f"Click the other piece{f', or press M again for worm {partner.number}' if partner else ''}."

    def click(self, point: Point) -> None:
        other = self.worm_under(point)
        if self.current.worm in (None, other):
            self.current.selected = other.number
        else:
            self._merge(other)

    def again(self) -> None:
        if partner := self._partner():
            self._merge(partner)

    def sketch(self) -> Sketch:
        return Sketch(worm=self._partner())

    def _partner(self) -> Worm | None:
        return self.current.worm and masks.partner_of(self.current.record, self.current.worm)

    def _merge(self, other: Worm) -> None:
        self.current.editor.apply(masks.merge, self.current.chosen.number, other.number)
        self.is_done = True


class Cut(LineTool):
    @property
    def hint(self) -> str:  # type: ignore[override]
        again = ", or press C again to cut where the line is" if self.current.worm else ""
        return f"Drag a line right across the worm{again}."

    def use(self, line: list[Point]) -> None:
        if math.dist(line[0], line[-1]) < self.current.reach / 2:
            self.click(line[0])
        else:
            self.current.editor.apply(masks.cut, line)

    def again(self) -> None:
        if self.current.worm and (waist := masks.waist_of(self.current.worm)):
            self.current.editor.apply(masks.cut, waist)
            self.is_done = True

    def sketch(self) -> Sketch:
        return Sketch(line=self.line or (masks.waist_of(self.current.worm) if self.current.worm else []))


class Width(LineTool):
    hint = "Drag across the selected worm where it is widest, from one side to the other."

    def use(self, line: list[Point]) -> None:
        width = math.dist(line[0], line[-1])
        if width < self.current.reach / 2:
            self.click(line[0])
            return
        worm = self.current.worm or self.worm_under(tuple(np.mean([line[0], line[-1]], axis=0)))
        self.current.selected = worm.number
        self.current.editor.apply(drawing.redraw, worm.number, width=width)

    def sketch(self) -> Sketch:
        worm, ends = self.current.worm, self.line[:1] + self.line[-1:]
        if not (ends and worm and worm.midline is not None and math.dist(*ends) >= 2):
            return Sketch(line=ends)
        return Sketch(drawing.redrawn(worm, self.current.record.shape, width=math.dist(*ends)), ends)
