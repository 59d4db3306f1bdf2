"""What all tools share."""

from dataclasses import dataclass, field

from wormsight.app.control.current import CurrentImage
from wormsight.editing import verdicts
from wormsight.editing.records import worm_at
from wormsight.errors import WormsightError
from wormsight.worm import Point, Worm


@dataclass
class Sketch:
    """What a tool shows of an edit that is not made yet."""

    worm: Worm | None = None
    line: list[Point] = field(default_factory=list)
    radius: float = 0  # of the brush that draws the line
    handles: list[Point] = field(default_factory=list)
    brush_at: Point | None = None


class Tool:
    hint = ""
    layer = ""  # what its strokes paint

    def __init__(self, current: CurrentImage) -> None:
        self.current = current
        self.cursor: Point | None = None
        self.is_done = False  # it hands back to the selecting tool

    @property
    def is_unfinished(self) -> bool:
        return False

    def press(self, point: Point) -> bool:
        """True if a drag from here is the tool's. Otherwise it moves the image, or ends as a `click`."""
        return False

    def drag(self, point: Point) -> None:
        self.cursor = point

    def release(self) -> None:
        """Ends a drag."""

    def click(self, point: Point) -> None:
        worm = worm_at(self.current.visible_worms, point)
        self.current.selected = worm.number if worm else None

    def right_click(self, point: Point) -> None:
        """Most tools have no use for it."""

    def backspace(self) -> None:
        self.current.decide(verdicts.delete)

    def finish(self) -> bool:
        """End the work in hand, on Enter or a double click. False if there is none."""
        return False

    def cancel(self) -> None:
        """Take back the work in hand, on Esc."""

    def forget(self) -> None:
        """Another image is shown, and the work in hand stays as it is."""

    def again(self) -> None:
        """The tool's key was pressed while it was in use."""

    def sketch(self) -> Sketch:
        return Sketch()

    def worm_under(self, point: Point) -> Worm:
        worm = worm_at(self.current.record.real_worms, point)
        if worm is None:
            raise WormsightError("There is no outlined worm there.")
        return worm


class LineTool(Tool):
    """One drag draws a line, which `use` turns into an edit."""

    def __init__(self, current: CurrentImage) -> None:
        super().__init__(current)
        self.line: list[Point] = []

    def press(self, point: Point) -> bool:
        self.line = [point]
        return True

    def drag(self, point: Point) -> None:
        self.cursor = point
        if self.line:
            self.line.append(point)

    def release(self) -> None:
        line, self.line = self.line, []
        if line:
            self.use(line)

    def cancel(self) -> None:
        self.line = []

    def use(self, line: list[Point]) -> None:
        raise NotImplementedError

    def sketch(self) -> Sketch:
        return Sketch(line=self.line)
