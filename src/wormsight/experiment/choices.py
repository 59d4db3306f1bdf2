"""The choices that the command line lists. It imports nothing heavy."""

from enum import StrEnum

PAPER_SHARE = 0.35  # percent of the vehicle's pixels that pass the lipid threshold


class Unit(StrEnum):
    """What counts as one observation."""

    REPLICATE = "replicate"
    WELL = "well"
    IMAGE = "image"
    WORM = "worm"


class StatisticalTest(StrEnum):
    T_TEST = "t"  # with Holm's correction
    ANOVA = "anova"  # with Bonferroni's


class ShareOf(StrEnum):
    """The pixels of which a share passes the lipid threshold."""

    WORMS = "worms"
    FRAME = "frame"


class Scale(StrEnum):
    """What kind of number a measure is, which decides its test."""

    AMOUNT = "amount"
    SHARE = "share"  # 100 for a worm that meets a condition, else 0
    COUNT = "count"  # of pixels above a threshold: skewed, and often 0
