"""Measures that a person defines, and the choice of worms by a condition."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from wormsight.errors import Option, WormsightError
from wormsight.experiment.checks.check import Check, Gravity, extremes
from wormsight.experiment.choices import Scale
from wormsight.experiment.expressions import Expression
from wormsight.experiment.measures import AT_BACKGROUND, comparable_named
from wormsight.experiment.study import DefinedMeasure, Study
from wormsight.measure.counts import COUNT
from wormsight.wording import listed

_DEFINITION = re.compile(r"\s*([^\W\d]\w*)\s*=(?!=)(.+)", re.S)
_RESERVED = ("worms", "row")  # of the tables that are made from the worms
_MANY_UNDIVIDED = 0.1  # of a group's worms; leaving out more would pick worms by their brightness


def with_definitions(study: Study, define: Sequence[str] = (), where: Sequence[str] = ()) -> Study:
    """`define` holds texts such as `ratio=gfp/red`, and `where` conditions such as `length_um>800`."""
    for text in [define] if isinstance(define, str) else define:
        if not (match := _DEFINITION.fullmatch(text)):
            raise WormsightError(
                f"{text!r} defines nothing. Write a name, = and an expression, as in ratio=gfp/red."
            )
        short = {alias for measure in study.measures.values() for alias in measure.short_names}
        if match[1].casefold() in map(str.casefold, {*study.worms, *study.measures, *short, *_RESERVED}):
            raise WormsightError(f"{match[1]!r} names a column already. Choose another name.")
        study = study.with_measure(*_computed(study, match[1], match[2]))
    conditions = [where] if isinstance(where, str) else where
    if conditions := [text for text in conditions if text.strip()]:
        study = _filtered(
            study, " and ".join(f"({text})" for text in conditions) if conditions[1:] else conditions[0]
        )
    for measure in study.measures.values():
        study = _with_sound_divisors(study, measure) if isinstance(measure, DefinedMeasure) else study
    return study


def _computed(study: Study, name: str, text: str) -> tuple[DefinedMeasure, pd.Series]:
    shares = [measure for measure in study.measures if study.scale_of(measure) == Scale.SHARE]
    expression = Expression.parse(text, shares)
    if not (columns := {typed: comparable_named(study, typed) for typed in expression.names}):
        raise WormsightError(f"{expression.text!r} names no measure.")
    numbers = {
        typed: study.worms[m].to_numpy(float) / (100 if m in shares else 1) for typed, m in columns.items()
    }
    values = pd.Series(expression.evaluate(numbers), study.worms.index)
    faint = []
    for divisor in (study.measures[columns[typed]] for typed in expression.divisors):
        if divisor.signal and divisor.noise:
            is_faint = study.worms[divisor.signal].abs() <= AT_BACKGROUND * study.worms[divisor.noise]
            values[is_faint] = None
            faint += [divisor.name] * bool(is_faint.any())
    own = [study.measures[measure] for measure in columns.values()]
    is_share = expression.is_condition
    meanings = listed((f"{typed} is {m}" for typed, m in columns.items() if typed != m), 20, quoted=False)
    meaning = (
        f"the percentage of worms with {expression.text}" if is_share else f"{expression.text} in each worm"
    )
    measure = DefinedMeasure(
        name,
        name,
        "% of worms" if is_share else "",
        compared=True,
        blank_if=f"the divisor {listed(faint, quoted=False)} cannot be told from background" if faint else "",
        method=f"{listed([name])} is {meaning}{meanings and f', where {meanings}'}.",
        parts=tuple(part for measure in own for part in (measure, *getattr(measure, "parts", ()))),
        scale=Scale.SHARE if is_share else Scale.AMOUNT,
    )
    if values[study.worms["included"]].isna().all() and study.worms["included"].any():
        why = measure.blank_if or "it divides by zero, is too large, or rests on a blank"
        raise WormsightError(f"{expression.text!r} has a value for no worm: {why}.")
    return measure, values * (100 if is_share else 1)


def _with_sound_divisors(study: Study, measure: DefinedMeasure) -> Study:
    """A group in which many worms cannot be divided keeps no value, and so is not compared."""
    if not (
        why := next(
            (m.blank_if for m in (measure, *measure.parts) if isinstance(m, DefinedMeasure) and m.blank_if),
            "",
        )
    ):
        return study
    worms = study.included
    known = (
        worms[[part.name for part in measure.parts if not isinstance(part, DefinedMeasure)]]
        .notna()
        .all(axis=1)
    )
    share = worms[measure.name][known].isna().groupby(worms["group"]).mean()
    if share.get(0, 0) > _MANY_UNDIVIDED:
        raise WormsightError(
            f"{measure.name} cannot be computed: in {share[0]:.0%} of the control's worms, "
            f"{why}. Divide by another measure, or choose the worms that glow with ", Option("where"), ".",
        )  # fmt: skip
    is_unsound = study.worms["group"].isin(share.index[share > _MANY_UNDIVIDED])
    return study.with_measure(measure, study.worms[measure.name].mask(is_unsound))


def _filtered(study: Study, text: str) -> Study:
    where, values = _computed(study, text.strip(), text)
    if where.scale != Scale.SHARE:
        raise WormsightError(Option("where"), f" needs a comparison, such as length>800, and not {text!r}.")
    worms, meets = study.worms, values > 0
    filtered = worms["included"] & ~meets
    if not (worms["included"] & meets).any():
        raise WormsightError(f"No included worm has {where.name}.")
    worms = worms.assign(
        included=worms["included"] & meets,
        filtered=filtered,
        exclusion=worms["exclusion"].mask(filtered, f"not {where.name}"),
    )
    counts = study.images["image"].map(meets.groupby(worms["image"]).sum()).fillna(0)
    images = study.images.assign(**{COUNT: counts.where(study.images[COUNT].notna())})
    before = study.worms["included"] & worms["distinct"]
    share = filtered[before].groupby(worms["group"]).mean()
    span = f", {extremes(study.groups, share, '{:.0%}'.format)}" if share.nunique() > 1 else ""
    lost = f"{filtered[before].sum():,} of {before.sum():,}"
    what = f"only worms with {where.name} count, which leaves out {lost}{span}"
    return replace(
        study, images=images, worms=worms, where=where, checks=[*study.checks, Check(Gravity.NOTE, what)]
    )
