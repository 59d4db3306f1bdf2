"""Lists and numbers in sentences."""

import math
from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(texts: Iterable[str], most: int = 5, quoted: bool = True) -> str:
    items = [f"\u201c{text}\u201d" if quoted else text for text in texts]
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, and an exponent only for the very small."""
    if not math.isfinite(value):
        return ""
    if abs(value) < 1e-4:
        return f"{value:.{digits}g}"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:,.{max(digits - 1 - magnitude, 0)}f}"


def p_value(p: float, named: bool = False) -> str:
    """`0.032` or `< 0.0001`; named, `p = 0.032` or `p < 0.0001`."""
    relation, value = ("< ", "0.0001") if p < 1e-4 else ("= " if named else "", number(p, 2))
    return f"{'p ' if named else ''}{relation}{value}"
