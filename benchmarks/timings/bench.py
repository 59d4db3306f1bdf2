"""What a feature's timing is given: its size, scratch space, and the ways to time its work."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from timings import clock
from timings.clock import Cost
from timings.table import Row

SIZES = ("small", "large", "huge")


@dataclass
class Bench:
    feature: str
    size: str
    is_first_size: bool  # what has no size is timed only then
    scratch: Path  # of the whole run, so that features share their inputs
    model: Path | None
    rows: list[Row] = field(default_factory=list)

    @property
    def model_option(self) -> tuple[object, ...]:
        return ("--model", self.model) if self.model else ()

    def pick[T](self, small: T, large: T, huge: T | None = None) -> T | None:
        """None where the work has no input of this size."""
        return (small, large, huge)[SIZES.index(self.size)]

    def fresh(self) -> Path:
        return self.scratch / uuid.uuid4().hex

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """An input, which is made when it is first needed."""
        if not (self.scratch / name).exists():
            make(self.scratch / name)
        return self.scratch / name

    def add(self, what: str, way: str, cost: Cost, **more: Any) -> Cost:
        self.rows.append(Row(self.feature, what, way, cost, **more))
        return cost

    def command(
        self, what: str, arguments: Callable[[Path], Sequence[object]], count: int = 1, **more: Any
    ) -> Cost:
        """A whole process. `arguments` gets a new path for its output; the time is divided by `count`."""
        cost = clock.typical(lambda: clock.of_command(*arguments(self.fresh())))
        return self.add(what, "command", cost.each(count), **more)

    def call(self, what: str, work: Callable[[Path], object], count: int = 1, **more: Any) -> Cost:
        """The same through the Python API."""
        return self.add(what, "API", self.cost_of(work).each(count), **more)

    def cost_of(self, work: Callable[[Path], object]) -> Cost:
        def checked() -> None:
            if problems := getattr(work(self.fresh()), "problems", None):
                raise RuntimeError(f"The work was not all done: {problems[0]}")

        return clock.typical(lambda: clock.of_call(checked))
