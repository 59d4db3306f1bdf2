"""Every check that bears on some measures."""

from collections.abc import Sequence

from wormsight.experiment.checks import imaging, worms
from wormsight.experiment.checks.check import Check
from wormsight.experiment.study import Study

_WITHHOLDING = worms.dim_worms, worms.uncounted, worms.blanks, imaging.settings
_WARNING = (
    imaging.pixel_sizes_differ,
    imaging.saturation,
    imaging.background,
    worms.exclusions,
    worms.crowding,
)


def guards_of(study: Study, measures: Sequence[str]) -> list[Check]:
    """Those that can withhold a result."""
    return [check for find in _WITHHOLDING for check in find(study, measures)]


def checks_of(study: Study, measures: Sequence[str], further: Sequence[Check] = ()) -> list[Check]:
    """The gravest first."""
    doubts = [check for find in _WARNING for check in find(study, measures)]
    return sorted(
        [*guards_of(study, measures), *further, *doubts, *study.checks], key=lambda check: check.gravity
    )


def withheld(guards: Sequence[Check], measure: str) -> dict[int, str]:
    """The cause, for each group that is compared with no other on this measure."""
    return {
        group: check.cause for check in guards[::-1] if measure in check.withholds for group in check.groups
    }
