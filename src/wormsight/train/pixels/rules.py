"""A decision list after Frank and Witten's PART, from whole trees where they grow partial ones."""

from typing import Self

import numpy as np

from wormsight.pixels.j48.learn import J48
from wormsight.pixels.j48.tree import LEAF, Tree


class RuleList:
    """Each rule is the fullest leaf of a tree on the rows that no earlier rule covers."""

    def fit(self, rows: np.ndarray, is_worm: np.ndarray) -> Self:
        self.rules: list[tuple[Tree, int]] = []
        names = [str(column) for column in range(rows.shape[1])]
        while len(rows):
            tree = J48().learn(rows, is_worm, names)
            leaf = int(np.argmax(tree.nodes.counts.sum(axis=1) * (tree.nodes.column == LEAF)))
            self.rules.append((tree, leaf))
            rest = ~_covered(tree, leaf, rows)
            rows, is_worm = rows[rest], is_worm[rest]
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        is_worm = np.zeros(len(rows), bool)
        for tree, leaf in reversed(self.rules):  # so that the first rule to cover a row decides it
            is_worm[_covered(tree, leaf, rows)] = tree.nodes.counts[leaf].argmax() == 0
        return is_worm


def _covered(tree: Tree, leaf: int, rows: np.ndarray) -> np.ndarray:
    return tree.leaves_of(rows[:, np.array(tree.names, int)]) == leaf
