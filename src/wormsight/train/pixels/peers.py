"""The paper's other classifiers. Each has `fit(rows, is_worm)` and `predict(rows)`."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from wormsight.pixels.j48.learn import J48
from wormsight.pixels.j48.tree import LEAF, Tree
from wormsight.pixels.ranking import bits

_GRACE = 200  # rows between attempts to split
_DELTA = 1e-7  # the accepted chance of splitting on another attribute than the best
_TIE = 0.05  # bits
_CUTS = np.arange(1, 11) / 11  # quantiles


class HoeffdingTree:
    """A node splits as soon as the rows so far show its best attribute. Its children see only later rows."""

    children: tuple[HoeffdingTree, HoeffdingTree] | None = None

    def fit(self, rows: np.ndarray, is_worm: np.ndarray) -> Self:
        order = np.random.default_rng(0).permutation(len(rows))
        return self._grow(rows[order], is_worm[order], is_worm[:0])

    def predict(self, rows: np.ndarray) -> np.ndarray:
        is_worm = np.full(len(rows), self.majority)
        if self.children:
            low = rows[:, self.column] <= self.cut
            for child, side in zip(self.children, (low, ~low), strict=True):
                is_worm[side] = child.predict(rows[side])
        return is_worm

    def _grow(self, rows: np.ndarray, is_worm: np.ndarray, inherited: np.ndarray) -> Self:
        self.majority = np.append(inherited, is_worm).mean() >= 0.5
        for seen in range(_GRACE, len(rows) + 1, _GRACE):
            if split := _sure_split(rows[:seen], is_worm[:seen]):
                self.column, self.cut = split
                low = rows[:, self.column] <= self.cut
                first, second = (
                    HoeffdingTree()._grow(
                        rows[seen:][s[seen:]], is_worm[seen:][s[seen:]], is_worm[:seen][s[:seen]]
                    )
                    for s in (low, ~low)
                )
                self.children = first, second
                break
        return self


def _sure_split(rows: np.ndarray, is_worm: np.ndarray) -> tuple[int, float] | None:
    if is_worm.all() or not is_worm.any():
        return None
    cuts = np.quantile(rows, _CUTS, axis=0)
    below = np.stack([(rows[own, None] <= cuts).sum(axis=0) for own in (is_worm, ~is_worm)], axis=-1)
    whole = np.array([is_worm.sum(), (~is_worm).sum()])
    gains = (bits(whole) - bits(below) - bits(whole - below)) / len(rows)
    second, best = np.sort(np.append(0, gains.max(axis=0)))[-2:]
    bound = np.sqrt(np.log(1 / _DELTA) / (2 * len(rows)))
    if best < 1e-9 or (best - second <= bound and bound >= _TIE):
        return None
    cut, column = np.unravel_index(gains.argmax(), gains.shape)
    return int(column), float(cuts[cut, column])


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


_TREE = partial(DecisionTreeClassifier, criterion="entropy", random_state=0)
PEERS: dict[str, Callable] = {
    "DecisionTreeClassifier(max_features='log2')": partial(_TREE, max_features="log2"),
    "DecisionTreeClassifier(ccp_alpha=0.001)": partial(_TREE, ccp_alpha=0.001),
    "DecisionTreeClassifier(max_depth=1)": partial(_TREE, max_depth=1),
    "RandomForestClassifier": partial(RandomForestClassifier, random_state=0),
    "LogisticRegression": lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "LinearSVC": lambda: make_pipeline(StandardScaler(), LinearSVC(dual=False)),
    "GaussianNB": GaussianNB,
    "Hoeffding tree": HoeffdingTree,
    "Rules from J48 leaves": RuleList,
}
