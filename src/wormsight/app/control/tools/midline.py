"""Drawing a midline and moving its points. Each click is an edit, saved and undoable like any other."""

import math
from contextlib import suppress
from dataclasses import replace

from wormsight.app.control.current import CurrentImage
from wormsight.app.control.tools.base import Sketch, Tool
from wormsight.editing import drawing, verdicts
from wormsight.editing.records import typical_width
from wormsight.errors import WormsightError
from wormsight.worm import Point, Worm


class Points(Tool):
    hint = "Drag a point of the selected worm. Click to add a point, and right-click one to remove it."

    def __init__(self, current: CurrentImage) -> None:
        super().__init__(current)
        self._held: int | None = None
        self._moved: list[Point] = []

    @property
    def worm(self) -> Worm | None:
        return self.current.worm if self.current.worm and self.current.worm.midline is not None else None

    def press(self, point: Point) -> bool:
        self._held, self._moved = self._handle_at(point), []
        return self._held is not None

    def drag(self, point: Point) -> None:
        if self.worm and self._held is not None:
            self._moved = drawing.handles_of(self.worm)
            self._moved[self._held] = point

    def release(self) -> None:
        moved, self._held, self._moved = self._moved, None, []
        if moved:
            self.change(moved)

    def cancel(self) -> None:
        self._held, self._moved = None, []

    def click(self, point: Point) -> None:
        worm = self.worm
        if worm and min(math.dist(point, at) for at in drawing.handles_of(worm)) < worm.length / 4:
            self.change(drawing.with_point(worm, point))
        else:
            super().click(point)

    def right_click(self, point: Point) -> None:
        if self.worm and (index := self._handle_at(point)) is not None:
            handles = drawing.handles_of(self.worm)
            self.change(handles[:index] + handles[index + 1 :])

    def change(self, clicks: list[Point]) -> None:
        self.current.editor.apply(drawing.redraw, self.current.chosen.number, clicks)

    def sketch(self) -> Sketch:
        if self.worm and self._moved:
            return Sketch(self.preview(self._moved), handles=self._moved)
        return Sketch(handles=drawing.handles_of(self.worm) if self.worm else [])

    def preview(self, clicks: list[Point]) -> Worm | None:
        with suppress(WormsightError):
            return drawing.redrawn(self.current.chosen, self.current.record.shape, clicks)
        return None

    def _handle_at(self, point: Point) -> int | None:
        handles = drawing.handles_of(self.worm) if self.worm else []
        near = [
            index for index, handle in enumerate(handles) if math.dist(handle, point) <= self.current.reach
        ]
        return min(near, key=lambda index: math.dist(handles[index], point), default=None)


class Draw(Points):
    """Until it is finished the worm is left out, so that a drawing which is broken off counts nowhere."""

    def __init__(self, current: CurrentImage) -> None:
        super().__init__(current)
        self._first: Point | None = None
        self._number: int | None = None  # of the worm being drawn
        self._began_at = 0  # in the editor's history
        self._proposer: drawing.WidthProposer | None = None
        self._proposed: float | None = None  # once its width is another, a person has set it

    @property
    def hint(self) -> str:  # type: ignore[override]
        if self.is_unfinished:
            return "Click on to the other tip, then press Enter. Backspace takes a point back; Esc cancels."
        return "Click the tip of a worm, the head if you can tell, then along its middle."

    @property
    def worm(self) -> Worm | None:
        return self.current.worm if self.current.selected == self._number else None

    @property
    def is_unfinished(self) -> bool:
        return bool(self.worm or self._first)

    def click(self, point: Point) -> None:
        if self.worm:
            self.change([*self.worm.clicks, point])
        elif self._first is None:
            self._first, self.current.selected = point, None
            self._began_at = self.current.editor.history.position
        else:
            clicks = [self._first, point]
            taper = self.current.project.preferences.taper
            self.current.editor.apply(drawing.draw, clicks, self._width(clicks), taper, finished=False)
            self.current.select_newest()
            self._first, self._number, self._proposed = None, self.current.selected, self.current.chosen.width

    def change(self, clicks: list[Point]) -> None:
        worm = self.current.chosen
        width = self._width(clicks) if worm.width == self._proposed and len(set(clicks)) > 1 else None
        self.current.editor.apply(drawing.redraw, worm.number, clicks, width)
        self._proposed = self.current.chosen.width if width else None

    def backspace(self) -> None:
        if self.worm and len(self.worm.clicks) > 2:
            self.change(list(self.worm.clicks[:-1]))
        elif self.worm:
            self._first = self.worm.clicks[0]
            self.current.decide(verdicts.delete)
        else:
            self._first = None

    def finish(self) -> bool:
        was_drawing = self.is_unfinished
        if self.worm and self.worm.excluded == drawing.UNFINISHED:
            self.current.editor.apply(verdicts.restore, self.worm.number)
        self.forget()
        return was_drawing

    def cancel(self) -> None:
        super().cancel()
        if self.is_unfinished:
            self.current.editor.history.take_back(self._began_at)
            self.current.selected = None
        self.forget()

    def forget(self) -> None:
        self._first = self._number = None

    def again(self) -> None:
        self.finish()

    def sketch(self) -> Sketch:
        sketch = super().sketch()
        if self._first:
            return Sketch(line=[self._first, self.cursor or self._first], handles=[self._first])
        if self.worm and self.cursor and self._held is None and self._handle_at(self.cursor) is None:
            sketch.worm = self.preview([*self.worm.clicks, self.cursor])
        return sketch

    def _width(self, clicks: list[Point]) -> float:
        record = self.current.record
        others = replace(record, worms=tuple(worm for worm in record.worms if worm is not self.worm))
        if len(set(clicks)) < 2:
            return typical_width(others) or 1
        if self._proposer is None or self._proposer.field is not self.current.field:
            self._proposer = drawing.WidthProposer(self.current.field, self.current.project.tracer)
        return self._proposer(others, clicks)
