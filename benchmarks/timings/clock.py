"""How long a function or a whole process takes."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from common import python

_MOST_RUNS, _ENOUGH_SECONDS = 3, 2.0


class Cost(NamedTuple):
    seconds: float
    cpu: float | None = None  # seconds, over all cores
    megabytes: float | None = None  # at the peak

    def each(self, count: float) -> Cost:
        return Cost(self.seconds / count, self.cpu and self.cpu / count, self.megabytes)


def of_call(work: Callable[[], object]) -> Cost:
    start, cpu = time.perf_counter(), _cpu_seconds()
    work()
    return Cost(time.perf_counter() - start, _cpu_seconds() - cpu)


def _cpu_seconds() -> float:
    """With that of the worker processes that have ended."""
    return time.process_time() + os.times().children_user + os.times().children_system


def of_process(*command: object, status: int = 0) -> Cost:
    return Cost(*map(float, python(Path(__file__).with_name("process.py"), status, *command).split()))


def of_command(*arguments: object, status: int = 0) -> Cost:
    return of_process(sys.executable, "-m", "wormsight", *arguments, status=status)


def typical(measure: Callable[[], Cost]) -> Cost:
    """The median of three runs, or of fewer if they are long."""
    costs = [measure()]
    while len(costs) < _MOST_RUNS and sum(cost.seconds for cost in costs) < _ENOUGH_SECONDS:
        costs.append(measure())
    return sorted(costs, key=lambda cost: cost.seconds)[(len(costs) - 1) // 2]
