"""The one training loop, for every recipe."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import torch

from wormsight.errors import WormsightError
from wormsight.train.hardware import device_named, half_type_of, layout_for, stream_of
from wormsight.train.recipe import Arrays, Batch, Recipe
from wormsight.train.settings import LoopSettings

_REPORTS = 20  # log rows in a run
_MOST_SECONDS_BETWEEN_REPORTS = 120
_MOST_GRADIENT_NORM = 5.0

LogRow = dict[str, float]


@dataclass
class Position:
    step: int = 0
    seconds: float = 0.0


class Training:
    def __init__(self, recipe: Recipe, settings: LoopSettings) -> None:
        self.recipe, self.settings = recipe, settings
        self.device = device_named(settings.device)
        self.half_type = half_type_of(self.device) if settings.mixed_precision else None
        recipe.network.to(self.device, memory_format=layout_for(recipe.network))  # type: ignore[call-overload]
        if settings.compile:
            holds_several = isinstance(recipe.network, torch.nn.ModuleDict | torch.nn.ModuleList)
            for network in recipe.network.children() if holds_several else [recipe.network]:
                network.compile()
        self.optimizers = recipe.optimizers()
        self.first_rates = [group["lr"] for group in self._groups()]
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=self.half_type == torch.float16)
        self.position = Position()
        self.log: list[LogRow] = []

    @property
    def progress(self) -> float:
        """From 0 to 1, by whichever of the limits on steps and time comes first."""
        minutes = self.settings.minutes
        steps = self.settings.steps or (np.inf if minutes else self.recipe.steps)
        return min(1.0, max(self.position.step / steps, self.position.seconds / 60 / (minutes or np.inf)))

    def run(self, on_report: Callable[[], None], on_step: Callable[[float], None]) -> None:
        """Train to the end. `on_report` follows each new row of the log; `on_step` gets the progress."""
        validation = self.recipe.batches.validation()
        started = time.monotonic() - self.position.seconds

        def goes_on() -> bool:
            """Asked within a step, because one step of the paper's recipe takes minutes on a CPU."""
            on_step(self.progress)
            return time.monotonic() < started + 60 * (self.settings.minutes or np.inf)

        recent: dict[str, list[torch.Tensor]] = defaultdict(list)
        reported_progress, reported_seconds = self.progress, self.position.seconds
        seed = self.settings.seed, self.position.step
        with closing(stream_of(self.recipe.batches, seed, self.device, self.settings.workers)) as stream:
            while self.progress < 1:
                self._step(next(stream), recent, goes_on)
                self.position = Position(self.position.step + 1, time.monotonic() - started)
                if (
                    self.progress >= min(1, reported_progress + 1 / _REPORTS)
                    or self.position.seconds > reported_seconds + _MOST_SECONDS_BETWEEN_REPORTS
                ):
                    self._report(recent, validation)
                    on_report()
                    recent.clear()
                    reported_progress, reported_seconds = self.progress, self.position.seconds
                on_step(self.progress)

    def state(self) -> dict:
        return {
            "network": self.recipe.network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "scaler": self.scaler.state_dict(),
            "position": vars(self.position),
            "log": self.log,
        }

    def resume(self, state: dict) -> None:
        self.recipe.network.load_state_dict(state["network"])
        for optimizer, stored in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(stored)
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
        self.position, self.log = Position(**state["position"]), state["log"]

    def _groups(self) -> list[dict]:
        return [group for optimizer in self.optimizers for group in optimizer.param_groups]

    def _measures(self, arrays: Arrays | Batch) -> dict[str, torch.Tensor]:
        batch = {name: torch.as_tensor(x).to(self.device, non_blocking=True) for name, x in arrays.items()}
        with torch.autocast(self.device.type, self.half_type, enabled=self.half_type is not None):
            return self.recipe.measures(batch)

    def _step(
        self, batches: list[Batch], recent: dict[str, list[torch.Tensor]], goes_on: Callable[[], bool]
    ) -> None:
        factor = self.recipe.rate_factor(self.position.step, self.progress)
        for group, rate in zip(self._groups(), self.first_rates, strict=True):
            group["lr"] = rate * factor
        network = self.recipe.network.train()
        network.zero_grad()
        for batch in batches:
            measures = self._measures(batch)
            self.scaler.scale(measures["loss"] / len(batches)).backward()
            for name, value in measures.items():
                recent[name].append(value.detach())
            if batch is not batches[-1] and not goes_on():
                break
        for optimizer in self.optimizers:
            self.scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(network.parameters(), _MOST_GRADIENT_NORM)
        for optimizer in self.optimizers:
            self.scaler.step(optimizer)
        self.scaler.update()

    @torch.no_grad()
    def _report(self, recent: dict[str, list[torch.Tensor]], validation: list[Arrays]) -> None:
        self.recipe.network.eval()
        checks = [self._measures(batch) for batch in validation]
        columns = defaultdict(list, recent)
        for check in checks:
            for name, value in check.items():
                columns[f"validation_{name}"].append(value)
        means = {name: torch.stack(values).float().mean().item() for name, values in columns.items()}
        if not np.isfinite(means["loss"]):
            raise WormsightError("Training diverged: the loss is not a number. Try a lower learning rate.")
        self.log.append({**vars(self.position), "learning_rate": self._groups()[0]["lr"], **means})
