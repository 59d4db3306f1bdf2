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
        return Sketch(line=self.line, radius=self.desk.brush_radius, brush_at=self.cursor)


class Brush(BrushTool):
    hint = "Paint to add to the selected worm, or elsewhere for a new one. With Erase on, it takes away."
    layer = "mask"

    def use(self, line: list[Point]) -> None:
        desk, radius = self.desk, self.desk.brush_radius
        stroke = masks.stroke_mask(line, radius + 1, desk.record.shape)
        touched = [worm for worm in desk.record.real_worms if worm.mask.shared_area(stroke)]
        worm = desk.worm if desk.worm in touched else worm_at(touched, line[0])
        if desk.erasing:
            worm = worm or max(touched, key=lambda worm: worm.mask.shared_area(stroke), default=None)
        if worm:
            desk.selected = worm.number
            desk.editor.apply(masks.erase if desk.erasing else masks.paint, worm.number, line, radius)
        elif stroke.area and not desk.erasing:
            if max(math.dist(line[0], point) for point in line) < 2 * desk.reach:  # a stray click is no worm
                raise WormsightError("That touches no worm. To paint a new one, drag along it.")
            desk.editor.apply(masks.paint, None, line, radius)
            desk.select_newest()


class Boundary(BrushTool):
    hint = "Paint a boundary (pink) between worms that share one outline. Let go, and they are found again."
    layer: Literal["boundary", "seed"] = "boundary"

    def use(self, line: list[Point]) -> None:
        desk = self.desk
        stroke = Stroke(self.layer, tuple(line), desk.brush_radius, desk.erasing)
        reach = masks.stroke_mask(line, stroke.radius, desk.record.shape)
        touched = [worm for worm in desk.record.real_worms if worm.mask.shared_area(reach)]
        if self.layer == "boundary" and touched and all(by_hand(worm) for worm in touched):
            raise WormsightError(
                f"Worm {touched[0].number} is your own work, which the model leaves alone. Use Cut or Brush."
            )
        desk.editor.apply(desk.resegmenter.stroke, stroke)


class Seed(Boundary):
    hint = "Paint a seed (green) along the middle of a missed worm. Let go, and it is found."
    layer = "seed"
