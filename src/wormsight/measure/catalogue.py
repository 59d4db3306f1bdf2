"""The one list of measures. Columns, labels, guards and the key of stored rows all follow from it.

A new measure is a file with a function from a `Setup` to its `Measure`s, named in `_FAMILIES`.
"""

from collections.abc import Mapping
from functools import lru_cache

from wormsight.errors import Option, WormsightError
from wormsight.measure.assays import Assays
from wormsight.measure.counts import count_measures
from wormsight.measure.declaration import Measure, Setup
from wormsight.measure.intensity import intensity_measures
from wormsight.measure.regions import region_measures
from wormsight.measure.shape import shape_measures
from wormsight.measure.spots import spot_measures
from wormsight.measure.stain import stain_measures

_FAMILIES = shape_measures, intensity_measures, region_measures, spot_measures, stain_measures, count_measures
_SHARED_VERSION = 2  # of what has no declaration: the background, the profiles and the other columns


@lru_cache(64)
def measures_of(setup: Setup) -> Mapping[str, Measure]:
    """By name, in the order of the columns."""
    measures: dict[str, Measure] = {}
    for measure in (measure for family in _FAMILIES for measure in family(setup)):
        if (other := measures.setdefault(measure.name, measure)) is not measure:
            raise WormsightError(
                f"The column {measure.name} would hold both \u201c{other.label}\u201d and"
                f" \u201c{measure.label}\u201d. Choose other names with ",
                Option("region" if setup.assays.regions else "channels"),
                ".",
            )
    return measures


@lru_cache(64)
def version_of(assays: Assays) -> str:
    """It changes when any measure of these assays does, and when one is added."""
    measures = measures_of(Setup(("any channel",), calibrated=True, assays=assays))
    return repr([_SHARED_VERSION, *((name, measure.version) for name, measure in measures.items())])
