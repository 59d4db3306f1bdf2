"""The image in a napari viewer: one layer for each channel, and the camera."""

from napari.components import ViewerModel
from napari.layers import Image
from qtpy.QtCore import QPointF, QRect
from qtpy.QtGui import QTransform
from qtpy.QtWidgets import QWidget

from wormsight.app.control.display import Adjustment, DisplayRange
from wormsight.images.field import Field
from wormsight.worm import Point, Worm

_COLOURS = ("green", "magenta", "cyan", "yellow", "red")
_AROUND_A_WORM = 1.5


class Canvas:
    def __init__(self, viewer: ViewerModel, surface: QWidget) -> None:
        self.viewer, self.surface, self.camera = viewer, surface, viewer.scene.camera
        self.field: Field | None = None
        self.layers: dict[str, Image] = {}
        self.own: dict[str, DisplayRange] = {}  # what suits each channel of this image
        self.adjustments: dict[str, Adjustment] = {}
        self._fitted: tuple[float, float, float, float] | None = None
        viewer.canvas.events.size.connect(self.fit, position="last")

    def show(self, field: Field | None) -> None:
        channels = field.channels if field else {}
        layers = self.viewer.layers
        if list(channels) != list(self.layers) or any(layer not in layers for layer in self.layers.values()):
            for layer in self.layers.values():
                if layer in layers:  # in napari's own window, a person can delete it
                    layers.remove(layer)
            self.layers = {}
        for (name, pixels), colour in zip(
            channels.items(), ["gray", *_COLOURS * len(channels)], strict=False
        ):
            if name not in self.layers:
                self.layers[name] = self.viewer.add_image(
                    pixels, name=name, colormap=colour, blending="additive", visible=not self.layers,
                    contrast_limits=(0, 1), rgb=False, interpolation2d="linear",
                )  # fmt: skip
            else:
                self.layers[name].data = pixels
            self.own[name] = DisplayRange.suiting(pixels, is_on_top=colour != "gray")
            self._stretch(name)
        self.field = field
        self.camera.orientation2d = "down", "right"

    def set_visible(self, channel: str, visible: bool) -> None:
        self.layers[channel].visible = visible
        first, *others = self.layers.values()
        first.opacity = 0.5 if any(layer.visible for layer in others) else 1  # colours vanish on white

    def adjustment(self, channel: str) -> Adjustment:
        return self.adjustments.get(channel, Adjustment())

    def adjust(self, channel: str, adjustment: Adjustment) -> None:
        changed = self.adjustments | {channel: adjustment}
        self.adjustments = {name: own for name, own in changed.items() if own != Adjustment()}
        self._stretch(channel)

    def _stretch(self, channel: str) -> None:
        layer, contrast = self.layers[channel], self.adjustment(channel).over(self.own[channel])
        layer.contrast_limits = contrast.black, contrast.white
        if layer.gamma != contrast.gamma:
            layer.gamma = contrast.gamma

    def look_at(self, worm: Worm | None) -> None:
        """Or at the whole image."""
        if self.field is None:
            return
        height, width = self.field.shape
        self._fitted = (height - 1) / 2, (width - 1) / 2, height * 1.02, width * 1.02
        if worm:
            mask = worm.mask
            side = _AROUND_A_WORM * max(*mask.pixels.shape, 20)
            x, y = (mask.left + mask.right) / 2, (mask.top + mask.bottom) / 2
            self._fitted = y, x, min(side, height * 1.02), min(side, width * 1.02)
        self.fit()

    def fit(self) -> None:
        """Again after the window's size has changed, unless a person has moved the image since."""
        if self._fitted:
            y, x, height, width = self._fitted
            self.camera.center = 0, y, x
            self.camera.zoom = max(min(self.surface.height() / height, self.surface.width() / width), 1e-4)

    def forget(self) -> None:
        self._fitted = None

    def pan(self, by: QPointF) -> None:
        self.forget()
        _, y, x = self.camera.center
        self.camera.center = 0, y - by.y() / self.camera.zoom, x - by.x() / self.camera.zoom

    def to_screen(self) -> QTransform:
        (_, y, x), zoom = self.camera.center, self.camera.zoom
        middle = self.surface.width() / 2, self.surface.height() / 2
        return QTransform(zoom, 0, 0, zoom, middle[0] - x * zoom, middle[1] - y * zoom)

    def region_in_view(self) -> tuple[int, int, int, int]:
        """The x, y, width and height of the part of the image that is on the screen."""
        height, width = self.field.shape if self.field else (0, 0)
        seen = self.to_screen().inverted()[0].mapRect(self.surface.rect()) & QRect(0, 0, width, height)
        return seen.x(), seen.y(), seen.width(), seen.height()

    def to_image(self, position: QPointF) -> Point:
        point = self.to_screen().inverted()[0].map(position)
        return point.x(), point.y()
