"""All the numbers of an analysis, before any is written or drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from wormsight.experiment.checks.check import Check
from wormsight.experiment.checks.collect import checks_of
from wormsight.experiment.choices import StatisticalTest
from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.doses import dose_responses
from wormsight.experiment.groups import Pair, pairs_of
from wormsight.experiment.interactions import interactions_of
from wormsight.experiment.measures import choose_measures, leading_measures
from wormsight.experiment.screens import Screen, screen_of
from wormsight.experiment.study import DefinedMeasure, Study


@dataclass(frozen=True, eq=False)
class Findings:
    study: Study
    measures: list[str]
    leading: list[str]
    method: StatisticalTest
    pairs: list[Pair]
    by_group: pd.DataFrame  # each group against the control
    comparisons: (
        pd.DataFrame
    )  # the rows of comparisons.csv, indexed by group: the same, or those of the pairs
    interactions: pd.DataFrame
    dose_responses: pd.DataFrame
    screen: Screen | None
    checks: list[Check]  # the gravest first

    @classmethod
    def of(
        cls,
        study: Study,
        measures: Sequence[str] = (),
        method: StatisticalTest | str = StatisticalTest.T_TEST,
        pairs: Sequence[str] = (),
        positive_control: str | None = None,
        lead: Sequence[str] = (),
    ) -> Findings:
        """The measures in `lead` are added to the others, and come first."""
        chosen, method = choose_measures(study, measures), StatisticalTest(method)
        leading = choose_measures(study, lead) if lead else leading_measures(study, chosen, measures)
        chosen = list(dict.fromkeys([*chosen, *leading]))
        paired = pairs_of(study.groups, [pairs] if isinstance(pairs, str) else pairs)
        by_group = compare_groups(study, chosen, method)
        screen = screen_of(study, chosen, positive_control) if positive_control else None
        if screen and not (measures or lead or isinstance(study.measures[leading[0]], DefinedMeasure)):
            leading = screen.telling(leading)
        return cls(
            study, chosen, leading, method, paired, by_group,
            compare_groups(study, chosen, method, paired) if paired else by_group,
            interactions_of(study, chosen), dose_responses(study, chosen), screen,
            checks_of(study, chosen, screen.checks(leading) if screen else ()),
        )  # fmt: skip

    @property
    def warnings(self) -> list[str]:
        """A line for each check."""
        return [check.line(self.study.groups) for check in self.checks]

    def brackets(self, measure: str) -> list[tuple[int, int, float]] | None:
        p = rows_on(self.comparisons, measure)["p_adjusted"]
        return [(*pair, value) for pair, value in zip(self.pairs, p, strict=True)] if self.pairs else None


def rows_on(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    return table[table["measure"] == measure]
