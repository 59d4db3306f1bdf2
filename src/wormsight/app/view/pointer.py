"""Mouse events on the image, passed to the tool in use. Only zooming is left to napari."""

from qtpy.QtCore import QEvent, QObject, QPointF, Qt
from qtpy.QtGui import QMouseEvent
from qtpy.QtWidgets import QWidget

from wormsight.app.control.tools.base import Tool
from wormsight.app.control.tools.clicks import Select
from wormsight.app.control.wording import values_at
from wormsight.app.view.overlay import Overlay

_REACH = 8  # screen pixels: a press that moves less is a click


class Pointer(QObject):
    def __init__(self, overlay: Overlay, owner: QWidget) -> None:
        super().__init__(owner)
        self._overlay, self._owner, self._app, self._canvas = overlay, owner, overlay.app, overlay.canvas
        self._pressed_at: QPointF | None = None
        self._dragging: Tool | None = None
        self._panning = False
        self._handlers = {
            QEvent.Type.MouseButtonPress: self._press,
            QEvent.Type.MouseButtonDblClick: self._double_click,
            QEvent.Type.MouseMove: self._move,
            QEvent.Type.MouseButtonRelease: self._release,
        }
        self._canvas.surface.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind, tool = event.type(), self._app.tool
        if kind == QEvent.Type.Resize:
            self._overlay.resize(self._canvas.surface.size())
        if tool is None or not self._owner.isVisible():
            return False
        if kind in self._handlers and isinstance(event, QMouseEvent):
            self._handlers[kind](tool, event)
            return True
        if kind == QEvent.Type.Wheel:
            self._canvas.forget()
        elif kind == QEvent.Type.Leave:
            tool.cursor = None
            self._app.pointed.emit("")
            self._overlay.update()
        elif kind == QEvent.Type.FocusIn:
            self._owner.setFocus()
        return False

    def _press(self, tool: Tool, event: QMouseEvent) -> None:
        self._owner.setFocus()
        self._pressed_at, self._panning = event.position(), False
        tool.current.reach = _REACH / self._canvas.camera.zoom
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._dragging = tool if is_left and tool.press(self._canvas.to_image(event.position())) else None
        self._overlay.update()

    def _double_click(self, tool: Tool, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and tool.finish():
            self._app.act(lambda: None)
        else:
            self._press(tool, event)

    def _move(self, tool: Tool, event: QMouseEvent) -> None:
        tool.cursor = point = self._canvas.to_image(event.position())
        tool.current.reach = _REACH / self._canvas.camera.zoom
        self._app.pointed.emit(values_at(tool.current.field, point))
        if self._dragging:
            self._dragging.drag(point)
        elif self._pressed_at is not None:
            moved = event.position() - self._pressed_at
            if self._panning or moved.manhattanLength() > _REACH:
                self._pressed_at, self._panning = event.position(), True
                self._canvas.pan(moved)
        if not isinstance(tool, Select):
            self._overlay.update()

    def _release(self, tool: Tool, event: QMouseEvent) -> None:
        dragging, pressed_at = self._dragging, self._pressed_at
        self._dragging = self._pressed_at = None
        if dragging:
            self._app.act(dragging.release)
        elif pressed_at is not None and not self._panning:
            is_left = event.button() == Qt.MouseButton.LeftButton
            self._app.act(tool.click if is_left else tool.right_click, self._canvas.to_image(pressed_at))
