"""A person at the real window: events enter where the window system's do."""

import tempfile
import time
from unittest.mock import patch

import numpy as np
from qtpy.QtCore import QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
from qtpy.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel

from wormsight.app.window import Window

LEFT, RIGHT, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, size=(1366, 768), main=None):
        self._settings = tempfile.TemporaryDirectory()  # the recent experiments of whoever runs this stay
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, self._settings.name)
        self.window = main.window() if main else Window()
        self.main = main or self.window.main
        self.app = self.main.app
        self.window.setGeometry(0, 0, *size)
        self.window.show()
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window)
        self.handle = self.window.windowHandle()

    @property
    def current(self):
        return self.app.current

    @property
    def worms(self):
        return self.current.record.real_worms

    @property
    def step(self):
        return self.main.step

    @property
    def message(self):
        return self.main.status.text

    def close(self):
        self.window.close()
        self.window.deleteLater()
        QApplication.processEvents()
        self._settings.cleanup()

    def texts(self):
        return "\n".join(label.text() for label in self.window.findChildren(QLabel) if label.isVisible())

    def wait(self, until=None, seconds=240):
        """By default until no background work is left."""
        deadline = time.monotonic() + seconds
        while QApplication.processEvents() or not (until() if until else not self.app.tasks.running):
            assert time.monotonic() < deadline, self.message
            time.sleep(0.005)
        QApplication.processEvents()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        at, copy = self.window.rect().center(), Qt.DropAction.CopyAction
        QApplication.sendEvent(self.handle, QDragEnterEvent(QPointF(at), copy, data, LEFT, PLAIN))
        QApplication.sendEvent(self.handle, QDropEvent(QPointF(at), copy, data, LEFT, PLAIN))
        self.wait()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.handle, combination.key(), combination.keyboardModifiers())

    def type(self, text, into=None):
        if into:
            self.click(into)
            self.press("Ctrl+A", "Backspace")
        for character in text:
            QTest.keyClick(self.handle, character)

    def click(self, target, button=LEFT, held=PLAIN):
        """A widget, the text of a button, or a point of the image."""
        QTest.mouseClick(self.handle, button, held, self.place(target))

    def move(self, target):
        """Over the image, which may be a window of its own."""
        surface = self.main.canvas.surface
        receiver = surface if surface.windowHandle() else self.window
        QTest.mouseMove(receiver.windowHandle(), receiver.mapFrom(self.window, self.place(target)))

    def drag(self, targets, release=True):
        places = [self.place(target) for target in targets]
        QTest.mousePress(self.handle, LEFT, PLAIN, places[0])
        for place in places[1:]:
            QTest.mouseMove(self.handle, place)
        if release:
            QTest.mouseRelease(self.handle, LEFT, PLAIN, places[-1])

    def release(self, target):
        QTest.mouseRelease(self.handle, LEFT, PLAIN, self.place(target))

    def choose(self, box, text):
        box.setCurrentIndex(box.findText(text, Qt.MatchFlag.MatchContains))
        box.activated.emit(box.currentIndex())
        self.wait()

    def answering(self, path):
        """The system's dialogs are not ours to test."""
        answer = lambda *_: (str(path), "")  # noqa: E731
        folder = lambda *_: str(path)  # noqa: E731
        return patch.multiple(
            QFileDialog, getOpenFileName=answer, getSaveFileName=answer, getExistingDirectory=folder
        )

    def pick_file(self, button, path):
        with self.answering(path):
            self.click(button)
        self.wait()

    def place(self, target):
        QApplication.processEvents()
        if isinstance(target, QPoint):
            return target
        if isinstance(target, str):
            buttons = self.window.findChildren(QAbstractButton)
            target = next(b for b in buttons if b.isVisible() and b.text().strip("12345 ").startswith(target))
        if isinstance(target, tuple | list | np.ndarray):
            canvas = self.main.canvas
            return canvas.surface.mapTo(
                self.window, canvas.to_screen().map(QPointF(*map(float, target))).toPoint()
            )
        return target.mapTo(self.window, target.rect().center())

    def cell(self, table, row, column):
        middle = table.visualRect(table.model().index(row, column)).center()
        return table.viewport().mapTo(self.window, middle)

    def dot(self, plot, row):
        x, y = plot.axes.transData.transform(plot.points.iloc[row][["x", "y"]].to_numpy(float))
        return plot.mapTo(self.window, QPoint(round(x), round(plot.height() - y)))
