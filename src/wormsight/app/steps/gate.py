"""A line to drag over a histogram, above the worms that lie on either side of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import Event, MouseEvent

from wormsight.app.control.gate import NEIGHBOURS, Gate, Portrait
from wormsight.app.state import AppState
from wormsight.app.steps.plot import FigurePane, Pick
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import choice, form, label, number_in, row, text_field
from wormsight.errors import WormsightError
from wormsight.experiment.figures.style import COLOURS, group_colour, journal_style
from wormsight.wording import number

_BINS, _ACROSS = 40, 3


class GatePlot(FigurePane):
    """`moved` gets each new limit, and whether the line has been let go."""

    def __init__(self, pick: Pick, moved: Callable[[float, bool], None]) -> None:
        super().__init__()
        self._pick, self._moved, self._is_held = pick, moved, False
        self.tiles: dict[Axes, Portrait | None] = {}
        for event in ("button_press_event", "motion_notify_event", "button_release_event"):
            self.mpl_connect(event, self._on_mouse)

    def show_gate(self, gate: Gate) -> None:
        self.figure.clear()
        study, worms, edges = gate.study, gate.worms, np.linspace(*gate.span, _BINS + 1)
        values = worms[gate.measure].clip(*gate.span)
        self._groups = [n for n in study.shown_order if (worms["group"] == n).any()][: len(COLOURS) + 1]
        with journal_style():
            top, bottom = self.figure.subfigures(2, 1, squeeze=False, height_ratios=[4, 3])[:, 0]
            self.axes = top.add_subplot(xlabel=study.measures[gate.measure].title, ylabel="Worms")
            if len(self._groups) < worms["group"].nunique():
                self.axes.stairs(np.histogram(values, edges)[0], edges, color="0.88", fill=True)
            steps = []
            for group in self._groups:
                counts = np.histogram(values[worms["group"] == group], edges)[0]
                colour = group_colour(study.groups, group)
                self.axes.stairs(counts, edges, color=colour, fill=True, alpha=0.25)
                steps.append(self.axes.stairs(counts, edges, color=colour))
            self._legend = self.axes.legend(steps, [f"{study.groups[n].shown}: 100%" for n in self._groups])
            self._ends = self.axes.get_xlim()
            self._shade = self.axes.axvspan(*self._ends, color=COLOURS[5], alpha=0.07, linewidth=0)
            self._line = self.axes.axvline(gate.limit, color=COLOURS[5], linewidth=2)
            self.axes.set_xlim(self._ends)
            self.tiles = {}
            for side, title in zip(
                bottom.subfigures(1, 2, wspace=0.08), ("Just below the line", "Just above it"), strict=True
            ):
                side.suptitle(title, fontsize=8)
                self.tiles |= dict.fromkeys(side.subplots(NEIGHBOURS // _ACROSS, _ACROSS).ravel())
            self.figure.set_layout_engine("constrained", w_pad=0.03, h_pad=0.04)
        self.show_neighbours([[], []])
        self.move_line(gate)

    def move_line(self, gate: Gate) -> None:
        shares = gate.shares()
        self._line.set_xdata([gate.limit] * 2)
        self._shade.set(x=gate.limit, width=self._ends[gate.above] - gate.limit)
        for text, group in zip(self._legend.get_texts(), self._groups, strict=True):
            text.set_text(f"{gate.study.groups[group].shown}: {shares[group]:.0%}")
        self.draw_idle()

    def show_neighbours(self, sides: list[list[Portrait]]) -> None:
        found = [each for side in sides for each in [*side, *[None] * NEIGHBOURS][:NEIGHBOURS]]
        self.tiles = dict(zip(self.tiles, found, strict=True))
        with journal_style():
            for axes, portrait in self.tiles.items():
                axes.clear()
                axes.set_axis_off()
                if portrait:
                    axes.imshow(portrait[2][..., ::-1])
                    axes.set_title(number(portrait[1]), fontsize=6.5, pad=2)
        self.draw_idle()

    def _on_mouse(self, event: Event) -> None:
        if not isinstance(event, MouseEvent) or not self.tiles:
            return
        if event.name == "button_press_event":
            self._is_held = event.inaxes is self.axes
            if event.inaxes and (portrait := self.tiles.get(event.inaxes)):
                self._pick(portrait[0].image, portrait[0].worm.number)
        if self._is_held:
            self._is_held = event.name != "button_release_event"
            limit = self.axes.transData.inverted().transform((event.x, event.y))[0]
            self._moved(float(np.clip(limit, *self._ends)), not self._is_held)


class GatePanel(Panel):
    """`ask` gets the kind of option, `define` or `where`, and its text."""

    def __init__(self, app: AppState, pick: Pick, ask: Callable[[str, str], None]) -> None:
        super().__init__(app)
        self.gate: Gate | None = None
        self.plot, self._ask = GatePlot(pick, self._move), ask
        self.side, self.limit = choice([("above", True), ("below", False)]), text_field()
        self.side.setMinimumWidth(90)
        self.name = text_field("such as dead, or adult")
        self.side.activated.connect(lambda: app.act(self._take_fields))
        self.limit.editingFinished.connect(lambda: app.act(self._take_fields))
        self.add(
            label("Drag the line between the two kinds of worm", "heading"),
            form({"Worms": row(self.side, self.limit), "Call them": self.name}),
            row(
                self.button("Count them", self._count, tip="Compare their percentage between the groups."),
                self.button("Keep only them", partial(self._use, "where", ""), tip="Leave the others out."),
            ),
        )

    def show_gate(self, gate: Gate) -> None:
        """The line stays where it was, if the measure is the same."""
        is_same = self.gate is not None and self.gate.measure == gate.measure
        limit = self.gate.limit if self.gate and is_same else gate.worms[gate.measure].median()
        self.gate = replace(gate.at(limit), above=self.side.currentData())
        self.plot.show_gate(self.gate)
        self._show(True)

    def _move(self, limit: float, is_dropped: bool) -> None:
        self.gate = self.gate and self.gate.at(limit)
        self._show(is_dropped)

    def _take_fields(self) -> None:
        if self.gate and (limit := number_in(self.limit, "The limit")) is not None:
            before, self.gate = self.gate, replace(self.gate, limit=limit, above=self.side.currentData())
            self._show(before.limit != limit)

    def _show(self, with_worms: bool) -> None:
        if gate := self.gate:
            self.limit.setText(f"{gate.limit:.12g}")
            self.plot.move_line(gate)
            if with_worms:
                self.app.tasks.start("gate", lambda _: gate.neighbours(), self.plot.show_neighbours)

    def _count(self) -> None:
        if not (name := "_".join(self.name.text().split())):
            raise WormsightError("Say first what to call these worms, such as dead.")
        self._use("define", f"{name}=")

    def _use(self, kind: str, start: str) -> None:
        self._take_fields()
        if self.gate:
            self._ask(kind, start + self.gate.expression)
