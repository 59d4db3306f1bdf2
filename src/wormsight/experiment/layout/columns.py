"""The role of each column of a layout. None that divides a group is dropped unasked."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from wormsight.errors import Option, WormsightError
from wormsight.experiment.layout.headings import INFERRED, Heading, heading, spelling
from wormsight.wording import listed

Row = list[str]
BLOCKS = ("plate", "replicate")
YES = {"x", "y", "yes", "true", "1", "exclude", "excluded"}
_NO = {"", "-", "n", "no", "false", "0"}
_SINGLE = ("image", "well", "plate", "dose", "unit", "replicate", "row", "column", "exclude")
_TIME_OF_DAY = re.compile(r"\d:[0-5]\d(?!\d)")
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class LayoutTable:
    """A list as it was typed, or grids unrolled into one."""

    header: Row
    rows: list[Row]
    places: list[str]  # of each row, for messages


@dataclass(frozen=True)
class Roles:
    """Columns by their index."""

    single: dict[str, int]  # by kind; "condition" is the column without which a row is blank
    joined: list[int]  # those whose cells make up a condition's name
    factors: list[int]  # those that say what was done, whether or not the name needs them
    ignored: list[int]  # those that vary, and play no part


def roles_of(table: LayoutTable, by: Collection[str] = (), ignore: Collection[str] = ()) -> Roles:
    headings = [heading(text) for text in table.header]
    wanted = _named(table, headings, by)
    unwanted = _named(table, headings, [name for name in ignore if spelling(name) not in BLOCKS])
    if both := wanted & unwanted:
        raise WormsightError(f"the column {table.header[both.pop()]!r} cannot be both compared and ignored")
    ranked = sorted(set(range(len(headings))) - unwanted, key=lambda index: headings[index].rank)
    single = _single_columns(table, headings, ranked)
    known = [index for index in ranked if headings[index].kind == "condition"]
    asked = sorted(wanted - {single.get("dose")})
    if known or asked:
        single["condition"] = [*known, *asked][0]
    rows = [row for row in table.rows if "condition" not in single or row[single["condition"]]]
    doses = [single[kind] for kind in ("dose", "unit") if kind in single]
    joined = [single["condition"]] if "condition" in single else []
    for index in dict.fromkeys([*known, *asked]):
        if _divides(rows, index, joined) and (index in wanted or not _is_clock(rows, index)):
            joined.append(index)

    groups, ignored = [*joined, *doses], sorted(unwanted)
    replicates = [index for index in [single.get("replicate")] if index is not None and _varies(rows, index)]
    has_replicates = "replicate" in single and any(row[single["replicate"]] for row in rows)
    for index in sorted(set(ranked) - {*groups, *single.values()}):
        kind = headings[index].kind
        if not _divides(rows, index, groups + (replicates if kind == "day" else [])):
            continue
        is_harmless = kind in ("note", "condition", "well", "image") or (kind == "batch" and has_replicates)
        if not (is_harmless or _is_clock(rows, index) or _differs_everywhere(rows, index, groups)):
            raise _question(table.header[index], kind, [row[index] for row in rows])
        ignored.append(index)

    factors = [n for n in sorted({*known, *asked} - set(ignored)) if _varies(rows, n)]
    parts = [n for n in factors if any(_divides(rows, other, [n]) for other in joined)]
    is_whole = len(parts) > 1 and not any(_divides(rows, index, parts) for index in joined)
    return Roles(single, sorted(joined), parts if is_whole else sorted(joined), ignored)


def _named(table: LayoutTable, headings: list[Heading], names: Collection[str]) -> set[int]:
    found = set()
    for name in names:
        forms = [table.header, [column.name for column in headings]]
        fitting = [[n for n, text in enumerate(texts) if spelling(text) == spelling(name)] for texts in forms]
        if not any(fitting):
            raise WormsightError(f"there is no column {name!r}. There are {listed(table.header, 20)}")
        found |= set(fitting[0] or fitting[1])
    return found


def _single_columns(table: LayoutTable, headings: list[Heading], ranked: list[int]) -> dict[str, int]:
    single = {}
    for kind in _SINGLE:
        columns = [index for index in ranked if headings[index].kind == kind]
        if kind == "exclude":
            columns = [n for n in columns if {row[n].casefold() for row in table.rows} <= YES | _NO]
        best = [index for index in columns if headings[index].rank == headings[columns[0]].rank]
        if len(best) == 1:
            single[kind] = best[0]
        elif best and headings[best[0]].rank != INFERRED:
            raise WormsightError(f"several columns could each be the {kind}. Give only one that name")
    return single


def _values_by_group(rows: list[Row], index: int, groups: Sequence[int]) -> list[list[str]]:
    values = defaultdict(list)
    for row in rows:
        values[tuple(row[n] for n in groups)].append(row[index].casefold())
    return list(values.values())


def _divides(rows: list[Row], index: int, groups: Sequence[int]) -> bool:
    """A blank is a value too: it is how many write "untreated"."""
    return any(len(set(values)) > 1 for values in _values_by_group(rows, index, groups))


def _varies(rows: list[Row], index: int) -> bool:
    return _divides(rows, index, ())


def _is_clock(rows: list[Row], index: int) -> bool:
    """When each image was taken, and not a time course, whose times repeat."""
    stamps = [row[index] for row in rows if _TIME_OF_DAY.search(row[index])]
    return 2 * len(set(stamps)) > len(stamps) >= _NEARLY_ALL * len(rows)


def _differs_everywhere(rows: list[Row], index: int, groups: Sequence[int]) -> bool:
    """In the control too. A screen's genes differ in nearly every row, but its controls are alike."""
    by_group = _values_by_group(rows, index, groups)
    is_numbers = all(
        row[index][:1].isdigit() for row in rows if row[index]
    )  # they may be each drug's own doses
    telling = [values for values in by_group if len(values) > 1 or is_numbers]
    is_spread = len({row[index] for row in rows}) >= _NEARLY_ALL * len(rows)
    return is_spread and len(telling) > 1 and all(len(set(values)) > 1 for values in telling)


def _question(name: str, kind: str, values: list[str]) -> WormsightError:
    shown = listed(dict.fromkeys(value or "(blank)" for value in values), 4)
    repeats = (
        " If it tells independent repeats apart, call it 'replicate'." if kind in ("day", "batch") else ""
    )
    return WormsightError(
        f"the column {name!r} varies within a condition ({shown}).{repeats} Give ",
        Option("by", name), " to compare its values, or ", Option("ignore", name), " to pool over them",
    )  # fmt: skip
