"""A finding about an experiment, as a value that each interface words in one line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import pandas as pd

from wormsight.errors import Message
from wormsight.experiment.groups import Group
from wormsight.wording import listed


class Gravity(IntEnum):
    WITHHELD = 0  # a result is not given
    DOUBT = 1  # it is given, and may be biased
    NOTE = 2  # what was done, for the record


@dataclass(frozen=True)
class Check:
    gravity: Gravity
    what: str  # a clause, with no full stop
    remedy: str = ""
    groups: tuple[int, ...] = ()
    withholds: frozenset[str] = frozenset()  # the measures on which these groups are compared with no other
    cause: str = ""  # for the `note` of such a row

    def line(self, groups: Sequence[Group]) -> Message:
        """It starts with a capital, unless with a file's name."""
        whom = listed((groups[group].shown for group in self.groups), 3)
        what = self.what + (f" ({whom})" if whom and self.gravity != Gravity.WITHHELD else "")
        start = f"Not compared in {whom}: " if whom and self.gravity == Gravity.WITHHELD else ""
        return Message(
            start + what if start else (what if "." in what.split()[0] else what[0].upper() + what[1:]),
            ". " if self.remedy else ".",
            self.remedy,
        )


def extremes(groups: Sequence[Group], values: pd.Series, show: Callable[[float], str]) -> str:
    low, high = (
        f"{show(values[n])} in {listed([groups[n].shown])}" for n in (values.idxmin(), values.idxmax())
    )
    return f"from {low} to {high}"
