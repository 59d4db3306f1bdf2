"""The same tool as a dock widget in napari's own window."""

import napari
from napari.qt import QtViewer
from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QApplication

from wormsight.app.main_view import MainView


class Plugin(MainView):
    def __init__(self) -> None:
        viewer = napari.current_viewer()
        host = next(w for w in QApplication.allWidgets() if isinstance(w, QtViewer) and w.viewer is viewer)
        super().__init__(host.viewer, host.canvas.native)
        host.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self.app.do(self.app.close)
        return False

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ParentChange and self.parent() is None:  # the dock was closed
            self.app.do(self.app.close)
        return super().event(event)
