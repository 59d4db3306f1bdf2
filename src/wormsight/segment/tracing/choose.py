"""Picking the candidates that are good and that do not claim each other's pixels."""

from collections.abc import Sequence

import numpy as np

from wormsight.geometry.mask import Mask, neighbour_pairs
from wormsight.segment.tracing.candidates import Candidate

_LEAST_RUNNER_UP = 0.03
_CROSSING = 0.15  # the share of a worm that an ordinary crossing covers
_RIVALRY = 2.0  # what a share beyond that costs
_SAME_WORM = 0.75
_FORCED = 100.0


class Choice:
    """Among candidates, beside masks that stay. The list may grow and its verdicts change, but no mask."""

    def __init__(self, kept: Sequence[Mask]) -> None:
        self.kept = list(kept)
        self.candidates: list[Candidate] = []
        self._prices: list[float] = []  # of each candidate's overlap with the kept masks
        self._costs: list[dict[int, float]] = []  # and with other candidates
        self._chosen_among: list[Candidate] = []
        self._best: list[Candidate] = []

    def best(self) -> list[Candidate]:
        """The set with the highest total gain, less a cost for each pair that overlaps too far."""
        if self._chosen_among == self.candidates:
            return self._best
        known, kept = len(self._prices), len(self.kept)
        self._prices += [0.0 for _ in self.candidates[known:]]
        self._costs += [{} for _ in self.candidates[known:]]
        masks = [*self.kept, *(candidate.mask for candidate in self.candidates)]
        for i, j in neighbour_pairs(masks, first=kept + known):
            if (cost := _cost(masks[i], masks[j])) and i < kept:
                self._prices[j - kept] += cost
            elif cost:
                self._costs[i - kept][j - kept] = self._costs[j - kept][i - kept] = cost
        gains = [_gain(c) - price for c, price in zip(self.candidates, self._prices, strict=True)]
        self._chosen_among = list(self.candidates)
        self._best = [self.candidates[i] for i in sorted(_best_set(gains, self._costs))]
        return self._best

    def rivals(self) -> list[list[Candidate]]:
        """For each candidate that `best` has weighed, those that claim its pixels."""
        return [[self.candidates[j] for j in costs] for costs in self._costs]

    def runners_up(self, listed: Sequence[Candidate]) -> list[Candidate]:
        """Objects too unlike a worm to count, which a person can restore. None repeats another."""
        others = [c for c in self.candidates if c not in listed and c.verdict.right > _LEAST_RUNNER_UP]
        others.sort(key=lambda candidate: -candidate.verdict.right)
        masks = [*self.kept, *(candidate.mask for candidate in [*listed, *others])]
        shared, first = np.zeros(len(masks)), len(masks) - len(others)
        for i, j in neighbour_pairs(masks, first):
            shared[j] += masks[i].shared_area(masks[j]) / masks[j].area
        return [c for c, share in zip(others, shared[first:], strict=True) if share < 0.4]


def _cost(one: Mask, other: Mask) -> float:
    share = one.shared_area(other) / max(min(one.area, other.area), 1)
    cost = _RIVALRY * max(share - _CROSSING, 0)
    if share > _SAME_WORM:
        cost += 2 * _FORCED if one.iou(other) > _SAME_WORM else 1
    return cost


def _gain(candidate: Candidate) -> float:
    """Cubed, so that one probable whole is preferred to two doubtful halves."""
    return candidate.verdict.right**3 + 1e-4 + _FORCED * candidate.forced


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
