"""Where a person's look at a worm could change a result."""

from wormsight.worm import MODEL_DOUBTS, Flag, Worm

DOUBTFUL = 0.2  # from here on, a worm is marked and visited
_FAINT_CHANCE = 0.1  # a rejected object that is less probable is not offered
_LEFT_OUT_ANYWAY = frozenset({Flag.EDGE, Flag.LIMIT})


def is_open(worm: Worm) -> bool:
    """Whether the model's word decides if it counts: no person has spoken, and no rule leaves it out."""
    return worm.origin == "model" and not (worm.excluded or worm.restored or worm.flags & _LEFT_OUT_ANYWAY)


def may_be_missed(worm: Worm) -> bool:
    """Left out or rejected by the model alone, and worth a look."""
    if not is_open(worm):
        return False
    return worm.confidence >= _FAINT_CHANCE if worm.rejected else bool(worm.flags & MODEL_DOUBTS)


def doubt_of(worm: Worm) -> float:
    """The chance that it is wrongly included, or wrongly left out. 0 where no answer would matter."""
    if not (is_open(worm) and (worm.included or may_be_missed(worm))):
        return 0.0
    if worm.included:
        return 1 - float(worm.confidence)
    # A merge or a piece is no whole worm, but mending it would give some.
    return float(worm.confidence) if worm.rejected else max(float(worm.confidence), DOUBTFUL)


def is_doubtful(worm: Worm) -> bool:
    return doubt_of(worm) >= DOUBTFUL
