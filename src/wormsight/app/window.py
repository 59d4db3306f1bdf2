"""The app's own window: napari's canvas without napari's menus and layer list."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from napari.components import ViewerModel
from napari.qt import QtViewer
from qtpy.QtCore import Qt, QTimer
from qtpy.QtGui import QCloseEvent
from qtpy.QtWidgets import QApplication, QMainWindow

from wormsight.app.main_view import MainView
from wormsight.app.view import theme


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        viewer = ViewerModel()
        viewer.canvas.background_color_override = theme.BACKGROUND
        self._picture = QtViewer(viewer)
        self._picture.setAcceptDrops(False)
        self._picture.canvas.native.setAcceptDrops(False)
        self._picture.dims.hide()
        if QApplication.platformName() == "xcb":
            # Or OpenGL composes the whole window at every change, which is slow without a graphics card.
            QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)
            self._picture.canvas.native.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
        self.main = MainView(viewer, self._picture.canvas.native, self._picture)
        self.setCentralWidget(self.main)
        self.main.app.listed.connect(self._name)
        self.main.app.opened.connect(self._name)
        self._name()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.main.setFocus()  # which saves a note that is being typed
        self.main.app.do(self.main.app.close)
        self.main.app.tasks.stop_all()
        self._picture.close()
        event.accept()

    def _name(self) -> None:
        app = self.main.app
        is_named = app.is_open and not app.project.preferences.blind
        self.setWindowTitle(f"{app.project.folder.path.name} - wormsight" if is_named else "wormsight")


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
        QTimer.singleShot(0, lambda: window.main.open(paths))
    return application.exec()
