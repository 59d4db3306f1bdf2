"""Doses as people type them: 10, 0,5, 2.5 mM, 100nM, or a word."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from wormsight.errors import WormsightError

_NUMBER = re.compile(r"(\d{1,3}(?:[ '\u2019]\d{3})+(?:[.,]\d+)?|[\d.,]*\d(?:e[+-]?\d+)?) ?(\D.*)?", re.I)
_THOUSANDS = {mark: re.compile(rf"[1-9]\d{{0,2}}{re.escape(mark)}\d{{3}}") for mark in ".,"}
_PREFIXED = re.compile(r"([pnµm]?)(M|mol/[lL]|g/.?[lL]|g)")
_PREFIXES = {"p": 1e-12, "n": 1e-9, "µ": 1e-6, "m": 1e-3, "": 1.0}
_NO_DOSE = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "none"}


@dataclass(frozen=True)
class Dose:
    amount: float | None = None
    unit: str = ""  # without an amount, the whole dose in words, such as "low"

    @classmethod
    def parse(cls, text: str, decimal_mark: str | None = None) -> Dose:
        """`decimal_mark` settles `1,000` and `1.000`; without it they are refused."""
        if text.casefold() in _NO_DOSE:
            return cls()
        if not (match := _NUMBER.fullmatch(text)):
            return cls(None, text)
        number = re.sub("[ '\u2019]", "", match[1])
        doubtful = any(form.fullmatch(number) for mark, form in _THOUSANDS.items() if mark != decimal_mark)
        if doubtful or len(re.findall("[.,]", number)) > 1:
            raise WormsightError(
                f"the dose {text!r} could be read in two ways. Write thousands with no mark (1000), "
                "and decimals with a point and other than three digits (1.25 or 1.2500)"
            )
        unit = re.sub("^[u\u03bc](?=M|mol|g)", "µ", match[2] or "")
        return cls(float(number.replace(",", ".")), unit)

    @property
    def on_common_scale(self) -> tuple[str, float]:
        """The unit without its prefix and the amount in it, so that 1 µM equals 1000 nM."""
        match = _PREFIXED.fullmatch(self.unit)
        if self.amount is None or not match:
            return self.unit, -1.0 if self.amount is None else self.amount
        return match[2], float(f"{self.amount * _PREFIXES[match[1]]:.12g}")

    def __str__(self) -> str:
        return self.unit if self.amount is None else f"{self.amount:.12g} {self.unit}".strip()


def decimal_mark_of(doses: Collection[str], usual: str | None) -> str | None:
    """The mark that the unambiguous doses use; `usual` if they use none."""
    numbers = [match[1] for dose in doses if (match := _NUMBER.fullmatch(dose))]
    marks = {
        mark for mark, form in _THOUSANDS.items() for n in numbers if mark in n and not form.fullmatch(n)
    }
    return usual if not marks else marks.pop() if len(marks) == 1 else None
