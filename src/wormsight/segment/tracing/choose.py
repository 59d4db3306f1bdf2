"""Picking the candidates that are good and that do not claim each other's pixels."""

from collections.abc import Sequence

from wormsight.geometry.mask import Mask, neighbour_pairs
from wormsight.segment.tracing.candidates import Candidate

LEAST_SCORE = 0.5
_PRICE = 0.3  # of each worm, so that one whole is preferred to two doubtful halves
_CROSSING = 0.15  # the share of a worm that an ordinary crossing covers
_RIVALRY = 1.2  # what a share beyond that costs
_SAME_WORM = 0.75
_FORCED = 100.0


def chosen(candidates: Sequence[Candidate], kept: Sequence[Mask]) -> list[Candidate]:
    """The set with the highest total score, less a cost for each pair that overlaps too far."""
    masks = [*(candidate.mask for candidate in candidates), *kept]
    gains = [_gain(candidate) for candidate in candidates]
    costs: list[dict[int, float]] = [{} for _ in candidates]
    for i, j in neighbour_pairs(masks):
        if i >= len(candidates):
            continue
        share = masks[i].shared_area(masks[j]) / min(masks[i].area, masks[j].area)
        cost = _RIVALRY * max(share - _CROSSING, 0)
        if share > _SAME_WORM:
            cost += 2 * _FORCED if masks[i].iou(masks[j]) > _SAME_WORM else 1
        if j >= len(candidates):
            gains[i] -= cost
        elif cost:
            costs[i][j] = costs[j][i] = cost
    return [candidates[i] for i in sorted(_best_set(gains, costs))]


def _gain(candidate: Candidate) -> float:
    if candidate.forced:
        return _FORCED + candidate.score
    return candidate.score - _PRICE if candidate.score > LEAST_SCORE else 0


def _best_set(gains: list[float], costs: list[dict[int, float]]) -> set[int]:
    """Greedy, then improved by dropping one member and refilling its place, until nothing gains."""
    picked: set[int] = set()

    def worth(i: int) -> float:
        return gains[i] - sum(cost for j, cost in costs[i].items() if j in picked)

    def fill(options: Sequence[int]) -> tuple[list[int], float]:
        added, total = [], 0.0
        for i in sorted(options, key=lambda i: -gains[i]):
            if i not in picked and (value := worth(i)) > 0:
                picked.add(i)
                added.append(i)
                total += value
        return added, total

    fill(range(len(gains)))
    improved = True
    while improved:
        improved = False
        for i in sorted(picked):
            picked.remove(i)
            lost = worth(i)
            added, total = fill(list(costs[i]))
            if total > lost + 1e-9:
                improved = True
            else:
                picked.difference_update(added)
                picked.add(i)
    return picked
