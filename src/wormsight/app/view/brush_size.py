"""A slider for the brush. Its size follows the image's worms, so one setting suits every magnification."""

import math
from functools import partial

from wormsight.app.hub import Hub
from wormsight.app.view.boxes import row
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import label, slider

_FACTOR = 1.25


class BrushSize(Panel):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.slider = slider(-14, 6, 0)
        self.slider.valueChanged.connect(lambda value: hub.do(self._set, value))
        self.add(row(label(" Size [ ]", wrap=False), self.slider))
        for key, step in (("[", -1), ("]", 1)):
            self.key(key, partial(lambda step: self.slider.setValue(self.slider.value() + step), step))

    def refresh(self) -> None:
        self.slider.setValue(round(math.log(self.desk.brush_share, _FACTOR)))

    def _set(self, value: int) -> None:
        self.desk.brush_share = _FACTOR**value
