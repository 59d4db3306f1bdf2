"""The report's plots, filling their pane, with dots that can be clicked and their table below."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backend_bases import Event, MouseEvent
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from qtpy.QtCore import Qt
from qtpy.QtGui import QTextOption
from qtpy.QtWidgets import QSizePolicy, QTextBrowser

from wormsight.app.view.dialogs import table_text
from wormsight.experiment.figures.style import journal_style
from wormsight.experiment.report.page import ReportTable

_REACH = 12  # screen pixels
_DPI = 125  # the report's type is small for a screen
_TALLEST_TABLE = 190
Pick = Callable[[str, int], None]  # gets a worm's image and number


class FigurePane(FigureCanvasQTAgg):
    """A figure that takes all the room that it is given."""

    def __init__(self) -> None:
        super().__init__(Figure(dpi=_DPI))
        self.figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.1)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(380, 260)


class Plot(FigurePane):
    def __init__(self, pick: Pick) -> None:
        super().__init__()
        self._pick = pick
        self.points: pd.DataFrame | None = None
        self.mpl_connect("button_press_event", self._on_click)

    def show_drawing(self, draw: Callable[[Axes], Any]) -> None:
        """If `draw` returns a table of worms' dots, they can be clicked."""
        self.figure.clear()
        with journal_style():
            self.axes = self.figure.add_subplot()
            drawn = draw(self.axes)
            self.points = drawn if isinstance(drawn, pd.DataFrame) else None
            (self._ring,) = self.axes.plot([], [], "o", markersize=9, color="red", fillstyle="none", zorder=9)
            if legend := self.axes.get_legend():  # beside the plot it would take half of a narrow pane
                labels = [text.get_text() for text in legend.get_texts()]
                title = legend.get_title().get_text()
                legend.remove()
                handles = list(filter(None, legend.legend_handles))
                self.figure.legend(handles, labels, title=title, loc="outside lower center", ncols=3)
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
            self._pick(point["image"], int(point["worm"]))


class TablePane(QTextBrowser):
    """It takes only the height that they need, at any width."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setStyleSheet("QTextBrowser { font-size: 12px; border: none }")
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)
        self.document().documentLayout().documentSizeChanged.connect(
            lambda size: self.setFixedHeight(min(round(size.height()) + 16, _TALLEST_TABLE))
        )

    def show_tables(self, tables: Sequence[ReportTable]) -> None:
        self.setHtml("".join(table_text(table.headings, table.rows) for table in tables if table.rows))
        self.setVisible(any(table.rows for table in tables))
