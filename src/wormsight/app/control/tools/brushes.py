"""Tools that paint: on a worm's mask, or on the layers from which the model finds worms."""

import math
from typing import Literal

from wormsight.app.control.tools.base import LineTool, Sketch
from wormsight.editing import masks
from wormsight.editing.records import worm_at
from wormsight.editing.resegment import by_hand
from wormsight.errors import WormsightError
from wormsight.segment.maps import Stroke
from wormsight.worm import Point


class BrushTool(LineTool):
    def sketch(self) -> Sketch:
        return Sketch(line=self.line, radius=self.current.brush_radius, brush_at=self.cursor)


class Brush(BrushTool):
    hint = "Paint to add to the selected worm, or elsewhere for a new one. With Erase on, it takes away."
    layer = "mask"

    def use(self, line: list[Point]) -> None:
        current, radius = self.current, self.current.brush_radius
        stroke = masks.stroke_mask(line, radius + 1, current.record.shape)
        touched = [worm for worm in current.record.real_worms if worm.mask.shared_area(stroke)]
        worm = current.worm if current.worm in touched else worm_at(touched, line[0])
        if current.erasing:
            worm = worm or max(touched, key=lambda worm: worm.mask.shared_area(stroke), default=None)
        if worm:
            current.selected = worm.number
            current.editor.apply(masks.erase if current.erasing else masks.paint, worm.number, line, radius)
        elif stroke.area and not current.erasing:
            if (
                max(math.dist(line[0], point) for point in line) < 2 * current.reach
            ):  # a stray click is no worm
                raise WormsightError("That touches no worm. To paint a new one, drag along it.")
            current.editor.apply(masks.paint, None, line, radius)
            current.select_newest()


class Boundary(BrushTool):
    hint = "Paint a boundary (pink) between worms that share one outline. Let go, and they are found again."
    layer: Literal["boundary", "seed"] = "boundary"

    def use(self, line: list[Point]) -> None:
        current = self.current
        stroke = Stroke(self.layer, tuple(line), current.brush_radius, current.erasing)
        reach = masks.stroke_mask(line, stroke.radius, current.record.shape)
        touched = [worm for worm in current.record.real_worms if worm.mask.shared_area(reach)]
        if self.layer == "boundary" and touched and all(by_hand(worm) for worm in touched):
            raise WormsightError(
                f"Worm {touched[0].number} is your own work, which the model leaves alone. Use Cut or Brush."
            )
        current.editor.apply(current.resegmenter.stroke, stroke)


class Seed(Boundary):
    hint = "Paint a seed (green) along the middle of a missed worm. Let go, and it is found."
    layer = "seed"
