"""The rows that the features give, with their goals, as one Markdown table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from timings.clock import Cost
from wormsight.wording import number


class Peer(NamedTuple):
    """Another program that does the same work, or a plain part of it."""

    name: str
    seconds: float


@dataclass(frozen=True)
class Goal:
    yardsticks: float | None = None
    seconds: float | None = None
    megabytes: float | None = None
    speedup: float | None = None  # over the peer


@dataclass(frozen=True)
class Row:
    feature: str
    what: str
    way: str
    cost: Cost
    goal: Goal = Goal()
    peer: Peer | None = None
    note: str = ""

    def verdict(self, unit: float) -> str:
        goal, (seconds, _, megabytes) = self.goal, self.cost
        checks = {}
        if goal.yardsticks:
            checks[f"{goal.yardsticks:g} yardsticks"] = seconds <= goal.yardsticks * unit
        if goal.seconds:
            checks[f"{goal.seconds:g} s"] = seconds <= goal.seconds
        if goal.megabytes and megabytes:
            checks[f"{goal.megabytes:g} MB"] = megabytes <= goal.megabytes
        if goal.speedup and self.peer:
            checks[f"{goal.speedup:g} x the peer"] = seconds * goal.speedup <= self.peer.seconds
        return ", ".join(f"{text}: {'met' if is_met else 'MISSED'}" for text, is_met in checks.items())

    def cells(self, unit: float) -> list[str]:
        seconds, cpu, megabytes = self.cost
        notes = [self.note] if self.note else []
        if self.peer:
            notes.append(f"{self.peer.name} takes {number(self.peer.seconds / seconds, 2)} x as long")
        figures = [
            number(value) if value else "" for value in (1000 * seconds, cpu and 1000 * cpu, megabytes)
        ]
        texts = self.verdict(unit), "; ".join(notes)
        return [self.feature, self.what, self.way, *figures, number(seconds / unit, 2), *texts]


def table_of(rows: Sequence[Row], unit: float) -> str:
    headings = ["Feature", "What", "Way", "ms", "CPU ms", "MB", "Yardsticks", "Goal", "Beside"]
    lines = [headings, *(row.cells(unit) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    widths[-1] = len(headings[-1])  # the notes are long, and nothing follows them
    lines.insert(1, ["-" * width for width in widths])
    cells = (f"{{:{side}{width}}}" for side, width in zip("<<<>>>><<", widths, strict=True))
    template = f"| {' | '.join(cells)} |"
    return "\n".join(template.format(*line) for line in lines)
