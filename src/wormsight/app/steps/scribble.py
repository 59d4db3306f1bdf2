"""Scribble: teach a pixel tree from a few strokes, with a live preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtGui import QImage, QPainter

from wormsight.app.control.scribbles import TRIALS, Captioned, Scribble, Scribbles, compare, rank
from wormsight.app.control.tools.clicks import Select
from wormsight.app.steps.toolbox import BrushSize
from wormsight.app.view import painting, theme
from wormsight.app.view.dialogs import show_page, show_text, table_text
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Fold, Panel, RememberedFields, Step
from wormsight.app.view.widgets import choice, form, grid, label, number_in, row, text_field
from wormsight.errors import WormsightError
from wormsight.pixels.bank import SUBSETS
from wormsight.pixels.prepare import Levels
from wormsight.segment.tree_model import TreeModel
from wormsight.train.pixels.recipe import PRESETS, TreeRecipe
from wormsight.wording import counted
from wormsight.worm import Worm

_ABOUT = (
    "For fluorescence images in which the built-in model fails."
    " It takes seconds, but cannot part worms that touch."
)
_PRESETS = [("Suited to these images", "default"), ("As in Lehner et al.", "paper")]
_FILTERS = [
    (f"{', '.join(bank.families)} ({bank.min_sigma}\u2013{bank.max_sigma})", n) for n, bank in SUBSETS.items()
]
_ON_MATCHING = "Before filtering, every image is brought to the mean and SD of the part now in view."


class ScribbleStep(Step):
    shows_image = shows_list = True

    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.scribbles = Scribbles(self.app.project)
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
        self.brush, self.state = BrushSize(self.app), label()
        self.method = TreeOptions(overlay, self.scribbles)
        self.use = self.primary("Use it for all images", self._use, "Return")
        self.tree = self.button("Show the tree", self._show_tree, tip="The rules that it has learnt")
        self.method.add(self.tree)
        self.state.setMinimumHeight(68)
        self.state.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.add(
            label(_ABOUT, "quiet"),
            label("First, scribble on both", "heading"),
            grid(2, self.pens), self.undo_redo(self.scribbles.undo, self.scribbles.redo),
            self.brush,
            self.button("Clear this image", lambda: self.scribbles.clear(self.current.name)),
            label("Then check, in a dim image too", "heading"), self.state,
            self.use,
            Fold(self.app, "The method", self.method),
        )  # fmt: skip
        self.key("Esc", lambda: self.app.tool.cancel() if self.app.tool else None)
        self.column.addStretch()

    def enter(self) -> None:
        self.overlay.instead = self._paint
        for index, channel in enumerate(self.overlay.canvas.layers):  # the tree sees only the first
            self.overlay.canvas.set_visible(channel, not index)
        self._take_pen(True)
        self.overlay.canvas.look_at(None)

    def leave(self) -> None:
        self.overlay.instead = None
        if self.app.current:
            self.app.tool = Select(self.app.current)

    def refresh(self) -> None:
        if self.app.current is None:
            return
        self.brush.refresh()
        self.method.trials.setEnabled(not self.scribbles.missing)
        self.use.setEnabled(False)  # and it stays so if the method's fields are wrong
        image, field, recipe = self.current.name, self.current.field, self.method.recipe()
        if self._asked != (asked := (image, recipe, self.scribbles.strokes)):
            if self._asked is None or self._asked[0] != image or self.scribbles.missing:
                self._pixels, self.worms = None, []
            self._asked, self.model = asked, None
            self.app.tasks.drop("preview")
            if missing := self.scribbles.missing:
                self.state.setText(f"Scribble on {' and on '.join(missing)} to see it.")
            else:
                self.app.tasks.start(
                    "preview",
                    lambda _: self.scribbles.preview(recipe, image, field),
                    self._preview,
                    "Learning",
                )
        for button in (self.use, self.tree):
            button.setEnabled(self.model is not None)

    def _take_pen(self, on_worm: bool) -> None:
        self.app.tool = Scribble(self.current, self.scribbles, on_worm)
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
        for stroke in self.scribbles.strokes.get(self.current.name, ()):
            colour = painting.faint(theme.BOUNDARY if stroke.erase else theme.SEED, 190)
            painting.paint_line(painter, stroke.points, stroke.radius, colour)

    def _use(self) -> None:
        if self.model:
            self.app.use_model(self.model.file)
            self.app.step_wanted.emit("Review")

    def _show_tree(self) -> None:
        if self.model:
            show_text(self, "The pixel tree", f"{self.model.summary()}\n\n{self.model.tree.text()}")


class TreeOptions(Panel):
    def __init__(self, overlay: Overlay, scribbles: Scribbles) -> None:
        super().__init__(overlay.app)
        self._canvas, self._scribbles = overlay.canvas, scribbles
        self.preset, self.filters = choice(_PRESETS), choice(_FILTERS)
        self.min_area, self.mean, self.sd = map(text_field, ("area: auto", "mean: auto", "SD: auto"))
        self.min_area.setToolTip("In pixels of the scaled image that the tree sees")
        self._choices = RememberedFields(
            self.app, lambda: None,
            tree=self.preset, filters=self.filters, least_area=self.min_area, mean=self.mean, sd=self.sd,
        )  # fmt: skip
        self._choices.recall()
        self.trials = grid(2, [
            self.button("Rank the filters", partial(self._try, rank), tip="By information gain"),
            self.button("Compare methods", partial(self._try, compare), tip="Needs two images"),
        ])  # fmt: skip
        self.add(
            form({
                "Method": self.preset, "It looks at": self.filters, "Smallest worm": self.min_area,
                "Brightness": row(self.mean, self.sd),
            }),
            self.button("Match the brightness of this view", self._match, tip=_ON_MATCHING),
            self.trials,
        )  # fmt: skip

    def recipe(self) -> TreeRecipe:
        mean, sd = number_in(self.mean, "The mean"), number_in(self.sd, "The SD")
        if (mean is None) != (sd is None):
            raise WormsightError("For the brightness, give both a mean and an SD, or neither.")
        return PRESETS[self.preset.currentData()].changed(
            bank=SUBSETS[self.filters.currentData()],
            min_area=number_in(self.min_area, "The smallest worm's area"),
            levels=None if mean is None or sd is None else Levels(mean, sd),
        )

    def _match(self) -> None:
        levels = Levels.of(self.current.field.image, self._canvas.region_in_view())
        self.mean.setText(f"{levels.mean:.1f}")
        self.sd.setText(f"{levels.sd:.1f}")
        self._choices.save("mean", "sd")

    def _try(self, trial: Callable[..., Captioned]) -> None:
        out = self.app.project.folder.path / TRIALS
        work = partial(trial, self._scribbles.examples(), self.recipe(), out)
        self.app.tasks.start("trial", lambda task: work(task.progress), self._show, "Trying")

    def _show(self, tables: Captioned) -> None:
        show_page(self, "Trials", "".join(f"<p>{text}</p>{table_text(t[0], t[1:])}" for text, t in tables))
        self.app.say(f"The tables are in the results folder, under \u201c{TRIALS}\u201d.")
