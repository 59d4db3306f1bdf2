"""Black, white and brightness of one channel. They hold for all images, and the folder remembers them."""

import math
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from qtpy.QtWidgets import QSizePolicy, QWidget

from wormsight.app.control.display import Adjustment, DisplayRange
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import choice, label, row, set_choices, slider

_STEPS = 100  # to either side of the middle, which is the picture's own contrast
_WIDEST, _BRIGHTEST = 8, 4  # factors at a slider's end
_TIPS = {
    "black": "The value that is shown as black",
    "white": "The value that is shown as white",
    "gamma": "Lifts or darkens the greys between. No measurement changes.",
}


class ContrastBar(Panel):
    def __init__(self, overlay: Overlay, own: Callable[[str], DisplayRange | None]) -> None:
        """`own` gives the contrast that a channel would have by itself."""
        super().__init__(overlay.app)
        self._canvas, self._own = overlay.canvas, own
        self.channel, self.sliders = choice(), {part: slider(-_STEPS, _STEPS, 0) for part in _TIPS}
        self.channel.setMinimumWidth(96)
        self.channel.activated.connect(lambda: self.app.do(lambda: None))
        self.auto = self.button("Auto", self._reset, tip="Let the app choose this channel's contrast")
        parts: list[QWidget] = [self.channel]
        self._values = {part: label(style="quiet", wrap=False) for part in ("black", "white")}
        for (part, bar), name in zip(self.sliders.items(), ("Black", "White", "Brightness"), strict=True):
            bar.setToolTip(_TIPS[part])
            bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            bar.setMinimumWidth(24)
            bar.valueChanged.connect(partial(self.app.do, self._move, part))
            bar.sliderReleased.connect(lambda: self.app.attempt(self._save))
            parts += [label(f"  {name}", "quiet", wrap=False), bar]
            if value := self._values.get(part):
                value.setFixedWidth(44)
                parts.append(value)
        self.add(line := row(*parts, self.auto))
        line.setObjectName("bare")
        for bar in self.sliders.values():
            line.layout().setStretchFactor(bar, 1)  # type: ignore[union-attr]
        self.column.setContentsMargins(8, 4, 8, 2)

    def refresh(self) -> None:
        names = list(self._canvas.layers)
        if names != [self.channel.itemText(index) for index in range(self.channel.count())]:
            set_choices(self.channel, [(name, name) for name in names])
        name = self.channel.currentText()
        own = self._own(name)
        self.auto.setEnabled(name in self._canvas.adjustments)
        if own is None:
            return
        shown, span = self._canvas.adjustment(name).over(own), own.white - own.black
        for part, value in self._values.items():
            value.setText(f"{getattr(shown, part):.{0 if span > 20 else 2}f}")
        if any(bar.isSliderDown() for bar in self.sliders.values()):
            return
        settings = {
            "black": (shown.black - own.black) / span,
            "white": math.log(max(shown.white - own.black, span / _WIDEST) / span, _WIDEST),
            "gamma": -math.log(shown.gamma / own.gamma, _BRIGHTEST),
        }
        for part, bar in self.sliders.items():
            bar.blockSignals(True)
            bar.setValue(round(_STEPS * min(max(settings[part], -1), 1)))
            bar.blockSignals(False)

    def _move(self, part: str, position: int) -> None:
        name, setting = self.channel.currentText(), position / _STEPS
        if own := self._own(name):
            span = own.white - own.black
            values = {
                "black": own.black + setting * span,
                "white": own.black + span * _WIDEST**setting,
                "gamma": own.gamma * _BRIGHTEST**-setting,
            }
            self._canvas.adjust(name, replace(self._canvas.adjustment(name), **{part: values[part]}))
            if not self.sliders[part].isSliderDown():
                self._save()

    def _reset(self) -> None:
        self._canvas.adjust(self.channel.currentText(), Adjustment())
        self._save()

    def _save(self) -> None:
        self.app.project.remember(contrasts=self._canvas.adjustments)
