"""The app's own window: napari's canvas without napari's menus and layer list."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from napari.components import ViewerModel
from napari.qt import QtViewer
from qtpy.QtCore import QTimer
from qtpy.QtGui import QCloseEvent
from qtpy.QtWidgets import QApplication, QMainWindow

from wormsight.app.view import theme
from wormsight.app.workbench import Workbench


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        viewer = ViewerModel()
        viewer.canvas.background_color_override = theme.BACKGROUND
        self._picture = QtViewer(viewer)
        self._picture.setAcceptDrops(False)
        self._picture.canvas.native.setAcceptDrops(False)
        self._picture.dims.hide()
        self.bench = Workbench(viewer, self._picture.canvas.native, self._picture)
        self.setCentralWidget(self.bench)
        self.bench.hub.listed.connect(self._name)
        self.bench.hub.opened.connect(self._name)
        self._name()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.bench.setFocus()  # which saves a note that is being typed
        self.bench.hub.do(self.bench.hub.close)
        self.bench.hub.tasks.stop_all()
        self._picture.close()
        event.accept()

    def _name(self) -> None:
        hub = self.bench.hub
        is_named = hub.is_open and not hub.project.memo.blind
        self.setWindowTitle(f"{hub.project.folder.path.name} - wormsight" if is_named else "wormsight")


def run(paths: Sequence[Path] = ()) -> int:
    """Returns the exit status once the window is closed."""
    application = QApplication.instance() or QApplication(sys.argv[:1])
    QApplication.setApplicationName("wormsight")
    QApplication.setStyle("Fusion")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C in the terminal: every edit is on disk already
    window = Window()
    window.resize(window.screen().availableSize())
    window.showMaximized()
    if paths:
        QTimer.singleShot(0, lambda: window.bench.open(paths))
    return application.exec()
