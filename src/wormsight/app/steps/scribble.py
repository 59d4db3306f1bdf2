"""Scribble: teach a pixel tree from a few strokes, with a live preview."""

from dataclasses import replace
from functools import partial

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtGui import QImage, QPainter

from wormsight.app.control.scribbles import Scribble, Scribbles
from wormsight.app.control.tools.clicks import Select
from wormsight.app.steps.tree_method import TreeMethod
from wormsight.app.view import painting, theme
from wormsight.app.view.boxes import grid
from wormsight.app.view.brush_size import BrushSize
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.pages import show_text
from wormsight.app.view.panel import Step
from wormsight.app.view.widgets import label
from wormsight.segment.tree_model import TreeModel
from wormsight.wording import counted
from wormsight.worm import Worm

_ABOUT = (
    "For fluorescence images in which the built-in model fails."
    " It takes seconds, but cannot part worms that touch."
)


class ScribbleStep(Step):
    shows_image = shows_list = True

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.scribbles = Scribbles(self.hub.project)
        self.model: TreeModel | None = None
        self.worms: list[Worm] = []
        self._pixels: QImage | None = None
        self._asked: tuple | None = None
        self.pens = [
            self.button(text, partial(self._take_pen, text == "Worm"), text[0])
            for text in ("Worm", "Background")
        ]
        for pen in self.pens:
            pen.setCheckable(True)
        self.brush, self.method, self.state = (
            BrushSize(self.hub),
            TreeMethod(overlay, self.scribbles),
            label(),
        )
        self.use = self.primary("Use it for all images", self._use, "Return")
        self.tree = self.button("Show the tree", self._show_tree, tip="The rules that it has learnt")
        self.method.add(self.tree)
        self.method.hide()
        self.state.setMinimumHeight(68)
        self.state.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.add(
            label(_ABOUT, "quiet"),
            label("First, scribble on both", "heading"),
            grid(2, [
                *self.pens,
                self.button("Undo", self.scribbles.undo, "Ctrl+Z"),
                self.button("Redo", self.scribbles.redo, "Ctrl+Y"),
            ]),
            self.brush,
            self.button("Clear this image's scribbles", lambda: self.scribbles.clear(self.desk.editor.name)),
            label("Then check, in a dim image too", "heading"), self.state,
            self.use,
            self.check("Show the method's settings", self.method.setVisible),
            self.method,
        )  # fmt: skip
        self.key("Esc", lambda: self.hub.tool.cancel() if self.hub.tool else None)
        self.column.addStretch()

    def enter(self) -> None:
        self.overlay.instead = self._paint
        for place, channel in enumerate(self.overlay.canvas.layers):  # the tree sees only the first
            self.overlay.canvas.set_visible(channel, not place)
        self._take_pen(True)

    def leave(self) -> None:
        self.overlay.instead = None
        if self.hub.desk:
            self.hub.tool = Select(self.hub.desk)

    def refresh(self) -> None:
        if self.hub.desk is None:
            return
        self.brush.refresh()
        self.method.trials.setEnabled(not self.scribbles.missing)
        self.use.setEnabled(False)  # and it stays so if the method's fields are wrong
        image, field, recipe = self.desk.editor.name, self.desk.editor.field, self.method.recipe()
        if self._asked != (asked := (image, recipe, self.scribbles.strokes)):
            if self._asked is None or self._asked[0] != image or self.scribbles.missing:
                self._pixels, self.worms = None, []
            self._asked, self.model = asked, None
            self.hub.tasks.drop("preview")
            if missing := self.scribbles.missing:
                self.state.setText(f"Scribble on {' and on '.join(missing)} to see it.")
            else:
                self.hub.tasks.start(
                    "preview",
                    lambda _: self.scribbles.preview(recipe, image, field),
                    self._preview,
                    "Learning",
                )
        for button in (self.use, self.tree):
            button.setEnabled(self.model is not None)

    def _take_pen(self, on_worm: bool) -> None:
        self.hub.tool = Scribble(self.desk, self.scribbles, on_worm)
        self.pens[0].setChecked(on_worm)
        self.pens[1].setChecked(not on_worm)

    def _preview(self, found: tuple[TreeModel, np.ndarray, list[Worm]]) -> None:
        self.model, pixels, self.worms = found
        self._pixels = painting.tinted({theme.DISTINCT[0]: pixels}, 80)
        if any(worm.is_unexplained for worm in self.worms):
            self.state.setText("Much of this image is taken for worm. Scribble on its background too.")
            return
        self.state.setText(
            f"{counted(sum(worm.included for worm in self.worms), 'worm')} would count here. Blue is taken"
            " for worm; a dashed red outline would be left out. Scribble where it is wrong, and press"
            " \u2192 for the next image."
        )

    def _paint(self, painter: QPainter) -> None:
        if self._pixels:
            self.overlay.cover(painter, self._pixels)
        for worm in self.worms:
            painting.paint_worm(painter, replace(worm, number=1), bold=True)
        for stroke in self.scribbles.strokes.get(self.desk.editor.name, ()):
            colour = painting.faint(theme.BOUNDARY if stroke.erase else theme.SEED, 190)
            painting.paint_line(painter, stroke.points, stroke.radius, colour)

    def _use(self) -> None:
        if self.model:
            self.hub.use_model(self.model.file)
            self.hub.step_wanted.emit("Review")

    def _show_tree(self) -> None:
        if self.model:
            show_text(self, "The pixel tree", f"{self.model.summary()}\n\n{self.model.tree.text()}")
