"""From a table of attributes to a tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wormsight.errors import WormsightError
from wormsight.pixels.j48.grow import grow
from wormsight.pixels.j48.prune import collapse, prune
from wormsight.pixels.j48.tree import LEAF, Tree


@dataclass(frozen=True)
class J48:
    """The defaults are Weka's."""

    confidence: float = 0.25  # a lower one prunes more
    min_leaf: int = 2
    pruned: bool = True
    raising: bool = True

    def __post_init__(self) -> None:
        if not 1e-9 <= self.confidence <= 0.5 or self.min_leaf < 1:
            raise WormsightError("J48 needs a confidence above 0 and up to 0.5, and at least 1 row a leaf.")

    def learn(self, rows: np.ndarray, is_worm: np.ndarray, names: Sequence[str]) -> Tree:
        """`rows` has a column for each name. The tree keeps the names that it tests, in their order."""
        nodes = grow(rows, is_worm, self.min_leaf)
        collapse(nodes)
        if self.pruned:
            prune(nodes, rows, is_worm, self.confidence, self.raising)
        nodes = nodes.reachable()
        used = np.unique(nodes.column[nodes.column != LEAF])
        column = np.where(nodes.column == LEAF, LEAF, np.searchsorted(used, nodes.column))
        return Tree(tuple(names[index] for index in used), replace(nodes, column=column), self.pruned)


def balanced(is_worm: np.ndarray) -> np.ndarray:
    """Row numbers as Weka balances classes: half of the total from each, drawn with replacement."""
    random = np.random.default_rng(1)
    classes = np.flatnonzero(is_worm), np.flatnonzero(~is_worm)
    return np.concatenate([random.choice(members, len(is_worm) // 2) for members in classes])
