"""How the pixel tree is learnt, and the paper's trials of other ways."""

from collections.abc import Callable
from functools import partial

from wormsight.app.control import tree_trials
from wormsight.app.control.scribbles import Scribbles
from wormsight.app.view.boxes import form, grid, row
from wormsight.app.view.choices import Choices
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.pages import show_page, table_text
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import choice, number_in, text_field
from wormsight.errors import WormsightError
from wormsight.pixels.bank import SUBSETS
from wormsight.pixels.prepare import Levels
from wormsight.train.pixels.recipe import PRESETS, TreeRecipe

_PRESETS = [("Suited to these images", "default"), ("As in Lehner et al.", "paper")]
_FILTERS = [
    (f"{', '.join(bank.families)} ({bank.min_sigma}\u2013{bank.max_sigma})", n) for n, bank in SUBSETS.items()
]
_ON_MATCHING = "Before filtering, every image is brought to the mean and SD of the part now in view."


class TreeMethod(Panel):
    def __init__(self, overlay: Overlay, scribbles: Scribbles) -> None:
        super().__init__(overlay.hub)
        self._canvas, self._scribbles = overlay.canvas, scribbles
        self.preset, self.filters = choice(_PRESETS), choice(_FILTERS)
        self.min_area, self.mean, self.sd = map(text_field, ("area: auto", "mean: auto", "SD: auto"))
        self.min_area.setToolTip("In pixels of the scaled image that the tree sees")
        self._choices = Choices(
            self.hub, lambda: None,
            tree=self.preset, filters=self.filters, least_area=self.min_area, mean=self.mean, sd=self.sd,
        )  # fmt: skip
        self._choices.recall()
        self.trials = grid(2, [
            self.button("Rank the filters", partial(self._try, tree_trials.rank), tip="By information gain"),
            self.button("Compare methods", partial(self._try, tree_trials.compare), tip="Needs two images"),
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
        levels = Levels.of(self.desk.editor.field.image, self._canvas.region_in_view())
        self.mean.setText(f"{levels.mean:.1f}")
        self.sd.setText(f"{levels.sd:.1f}")
        self._choices.save("mean", "sd")

    def _try(self, trial: Callable[..., tree_trials.Tables]) -> None:
        out = self.hub.project.folder.path / tree_trials.FOLDER
        work = partial(trial, self._scribbles.lessons(), self.recipe(), out)
        self.hub.tasks.start("trial", lambda task: work(task.progress), self._show, "Trying")

    def _show(self, tables: tree_trials.Tables) -> None:
        show_page(self, "Trials", "".join(f"<p>{text}</p>{table_text(t[0], t[1:])}" for text, t in tables))
        self.hub.say(f"The tables are in the results folder, under \u201c{tree_trials.FOLDER}\u201d.")
