"""The report's dot plot and plate, with dots that can be clicked."""

import io
from collections.abc import Callable

import cv2
import numpy as np
import pandas as pd
from matplotlib.backend_bases import Event, MouseEvent
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from qtpy.QtCore import Qt

from wormsight.app.hub import Hub
from wormsight.experiment.figures.dots import draw_dots
from wormsight.experiment.figures.plates import plate_plot, wells_of
from wormsight.experiment.figures.style import journal_style
from wormsight.experiment.study import Study

_REACH = 12  # screen pixels
_DPI = 120  # the report's type is small for a screen


class Plot(FigureCanvasQTAgg):
    def __init__(self, hub: Hub) -> None:
        super().__init__(Figure(dpi=_DPI))
        self.figure.set_layout_engine("constrained", w_pad=0.08, h_pad=0.08)
        self._hub = hub
        self.points: pd.DataFrame | None = None
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.mpl_connect("button_press_event", self._on_click)

    def show_measure(self, study: Study, measure: str, results: pd.DataFrame, plate: bool = True) -> None:
        self.figure.clear()
        places = wells_of(study)
        heights = [3, 2] if plate and len(places) else [1]
        with journal_style():
            panels = self.figure.subfigures(len(heights), 1, squeeze=False, height_ratios=heights)[:, 0]
            self.axes = panels[0].add_subplot()
            self.points = draw_dots(self.axes, study, measure, results)
            (self._ring,) = self.axes.plot([], [], "o", markersize=9, color="red", fillstyle="none", zorder=9)
            if len(heights) > 1:
                plate_plot(study, measure, places, wells := panels[1].add_subplot(aspect="equal"))
                wells.tick_params("x", labelrotation=90)
            self.draw()

    def _on_click(self, event: Event) -> None:
        if self.points is None or self.points.empty or not isinstance(event, MouseEvent):
            return
        on_screen = self.axes.transData.transform(self.points[["x", "y"]].to_numpy())
        distances = np.hypot(*(on_screen - (event.x, event.y)).T)
        if distances.min() <= _REACH * self.device_pixel_ratio:
            point = self.points.iloc[int(distances.argmin())]
            self._ring.set_data([point["x"]], [point["y"]])
            self.draw_idle()
            self._hub.act(self._hub.show, point["image"], int(point["worm"]))


def picture_of(draw: Callable[[], Figure]) -> np.ndarray:
    """One of the report's figures, for a `Picture`."""
    with journal_style():
        draw().savefig(png := io.BytesIO(), format="png", dpi=2 * _DPI, bbox_inches="tight")
    return np.asarray(cv2.imdecode(np.frombuffer(png.getvalue(), np.uint8), cv2.IMREAD_COLOR))
