"""The tools for the mouse, the size of the brush, and the foreground threshold."""

import math
from functools import partial

from qtpy.QtWidgets import QWidget

from wormsight.app.control.tools.base import Tool
from wormsight.app.control.tools.brushes import Boundary, Brush, BrushTool, Seed
from wormsight.app.control.tools.clicks import Add, Cut, Delete, Head, Merge, Select, Width
from wormsight.app.control.tools.midline import Draw, Points
from wormsight.app.state import AppState
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import Button, grid, label, row, slider
from wormsight.editing import verdicts
from wormsight.worm import Worm

_TOOLS: dict[type[Tool], tuple[str, str]] = {
    Select: ("Esc", "Select worms and move the image. It cancels a drawing or a stroke in hand"),
    Add: ("A", "One click outlines a missed worm"),
    Draw: ("D", "Click a worm's midline; its width is read from the image"),
    Points: ("P", "Drag, add or remove the points of a midline"),
    Width: ("W", "Draw a worm's width"),
    Head: ("H", "Click a worm's head"),
    Merge: ("M", "Join two pieces of one worm"),
    Cut: ("C", "Part an outline along a line"),
    Delete: ("Del", "Remove what is no worm: the selected outline, or each that you click"),
    Brush: ("B", "Paint an outline directly"),
    Boundary: ("L", "Paint where worms touch, and let the model find them again"),
    Seed: ("S", "Paint along a worm, and let the model find it"),
}
_FACTOR = 1.25


class Toolbox(Panel):
    def __init__(self, app: AppState) -> None:
        super().__init__(app)
        self.buttons: dict[type[Tool], Button] = {
            kind: self.button(kind.__name__, partial(self._choose, kind), key, tip)
            for kind, (key, tip) in _TOOLS.items()
        }
        self.erase = self.button("Erase", self._toggle_erasing, "E", "For Brush, Boundary and Seed")
        for button in (*self.buttons.values(), self.erase):
            button.setCheckable(True)
        self.brush = BrushSize(app)
        self.threshold, self._value = slider(5, 95, 50), label(wrap=False)
        self.threshold.setToolTip(
            "Lower finds fainter worms; higher finds fewer false ones. Your corrections stay."
        )
        self.threshold.setTracking(False)
        self.threshold.sliderMoved.connect(lambda value: self._value.setText(f"{value / 100:.2f}"))
        self.threshold.valueChanged.connect(lambda value: app.act(self.current.set_threshold, value / 100))
        self._value.setFixedWidth(34)
        tip = "Find this image's worms at the model's own threshold"
        self.find_button = self.button("Find", lambda: self.current.set_threshold(None), "G", tip)
        self.add(
            self._tools(Select, Delete, Head),
            label("A worm is missing", "heading"),
            self._tools(Add, Draw, Seed),
            label("An outline is wrong", "heading"),
            self._tools(Merge, Cut, Boundary, Points, Width, Brush),
            row(self.erase, self.brush),
            label("The whole image", "heading"),
            row(label("Threshold", wrap=False), self.threshold, self._value, self.find_button),
        )
        self.keys |= self.brush.keys
        self._mapped: object = None  # the resegmenter whose maps were last asked for
        self.key("Backspace", lambda: app.tool.backspace() if app.tool else None)

    def warm_up(self) -> None:
        self.app.tasks.start("warm", lambda _: warm_up())

    def reset(self) -> None:
        if current := self.app.current:
            self.app.tool, current.erasing = Select(current), False

    def refresh(self) -> None:
        current, tool = self.current, self.app.tool
        for kind, button in self.buttons.items():
            button.setChecked(type(tool) is kind)
        self.erase.setChecked(current.erasing)
        self.brush.refresh()
        threshold = current.record.guidance.foreground_threshold
        if not self.threshold.isSliderDown():
            self.threshold.blockSignals(True)
            self.threshold.setValue(round(100 * (threshold or 0.5)))
            self.threshold.blockSignals(False)
            self._value.setText("auto" if threshold is None else f"{threshold:.2f}")
        if isinstance(tool, Boundary) and (resegmenter := current.resegmenter) is not self._mapped:
            self._mapped = resegmenter
            self.app.tasks.start("maps", lambda _: resegmenter.maps())

    def _tools(self, *kinds: type[Tool]) -> QWidget:
        return grid(3, [self.buttons[kind] for kind in kinds])

    def _choose(self, kind: type[Tool]) -> None:
        current, tool = self.current, self.app.tool
        if kind is Delete and current.worm and not current.worm.rejected:
            current.decide(verdicts.delete)
        elif tool and type(tool) is kind:
            tool.again()
        else:
            if tool and kind is Select:
                tool.cancel()
            elif tool:
                tool.finish()
            self.app.tool, current.erasing = kind(current), False

    def _toggle_erasing(self) -> None:
        if not isinstance(self.app.tool, BrushTool):
            self._choose(Brush)
        self.current.erasing = not self.current.erasing


class BrushSize(Panel):
    def __init__(self, app: AppState) -> None:
        super().__init__(app)
        self.slider = slider(-14, 6, 0)
        self.slider.valueChanged.connect(lambda value: app.do(self._set, value))
        self.add(row(label(" Size [ ]", wrap=False), self.slider))
        for key, step in (("[", -1), ("]", 1)):
            self.key(key, partial(lambda step: self.slider.setValue(self.slider.value() + step), step))

    def refresh(self) -> None:
        self.slider.setValue(round(math.log(self.current.brush_share, _FACTOR)))

    def _set(self, value: int) -> None:
        self.current.brush_share = _FACTOR**value


def warm_up() -> None:
    Worm.from_mask(Worm.from_clicks([(5, 10), (55, 10)], 6, (20, 60)).mask)
