"""A trained tree: predicting with it, printing it and storing it."""

from dataclasses import dataclass

import msgspec
import numpy as np
from numba import njit

LEAF = -1
CLASSES = ("worm", "background")


@dataclass(frozen=True, eq=False)
class Nodes:
    """Arrays with an entry for each node. The root is the first, and children come after their parent."""

    column: np.ndarray  # the attribute that is tested, or LEAF
    threshold: np.ndarray  # values up to it go to the first child
    children: np.ndarray  # (nodes, 2)
    counts: np.ndarray  # (nodes, 2): training rows of worm and of background

    def reachable(self) -> Nodes:
        """Without the nodes that pruning has cut off."""
        order = [0]
        for node in order:
            if self.column[node] != LEAF:
                order.extend(self.children[node])
        new_index = np.zeros(len(self.column), np.int64)
        new_index[order] = np.arange(len(order))
        inner = self.column[order] != LEAF
        children = new_index[self.children[order]] * inner[:, None]
        return Nodes(self.column[order], self.threshold[order] * inner, children, self.counts[order])


@dataclass(frozen=True, eq=False)
class Tree:
    names: tuple[str, ...]  # of the attributes that it tests, which `nodes.column` counts
    nodes: Nodes
    pruned: bool = True

    @property
    def leaves(self) -> int:
        return int(np.count_nonzero(self.nodes.column == LEAF))

    def worm_probability(self, rows: np.ndarray) -> np.ndarray:
        """For rows with a column for each of `names`. From one half up, the class is worm."""
        counts = self.nodes.counts
        return (counts[:, 0] / np.maximum(counts.sum(axis=1), 1))[self.leaves_of(rows)]

    def leaves_of(self, rows: np.ndarray) -> np.ndarray:
        return _leaves(self.nodes.column, self.nodes.threshold, self.nodes.children, rows)

    def text(self) -> str:
        """As Weka prints it. A leaf (n/e) holds n training rows, e of them of the other class."""
        nodes, lines = self.nodes, []
        pending = [(0, 0, "")]
        while pending:
            node, depth, line = pending.pop()
            if nodes.column[node] == LEAF:
                counts = nodes.counts[node]
                wrong = f"/{counts.min():.1f}" if counts.min() else ""
                lines.append(f"{line}: {CLASSES[counts.argmax()]} ({counts.sum():.1f}{wrong})")
                continue
            lines += [line] if line else []
            name = "|   " * depth + self.names[nodes.column[node]]
            value = np.format_float_positional(nodes.threshold[node], precision=6, trim="-")
            low, high = nodes.children[node]
            pending += [(high, depth + 1, f"{name} > {value}"), (low, depth + 1, f"{name} <= {value}")]
        title = f"J48 {'pruned' if self.pruned else 'unpruned'} tree\n------------------\n"
        sizes = f"\nNumber of Leaves  : \t{self.leaves}\n\nSize of the tree : \t{len(nodes.column)}"
        return "\n".join([title, *lines, sizes])

    def to_json(self) -> bytes:
        arrays = {name: array.tolist() for name, array in vars(self.nodes).items()}
        return msgspec.json.encode(_Stored(self.names, self.pruned, **arrays))

    @classmethod
    def from_json(cls, content: bytes) -> Tree:
        """Raises ValueError unless this is a tree, since the compiled walk through it checks nothing."""
        stored = msgspec.json.decode(content, type=_Stored)
        column, children, counts = (
            np.array(values, np.int64) for values in (stored.column, stored.children, stored.counts)
        )
        size, inner = len(column), np.flatnonzero(column != LEAF)
        if not (
            0 < size == len(stored.threshold) == len(children) == len(counts)
            and ((column >= LEAF) & (column < len(stored.names))).all()
            and (children[inner] > inner[:, None]).all()
            and np.array_equal(np.sort(children[inner], axis=None), np.arange(1, size))
        ):
            raise ValueError("the nodes do not form a tree")
        return cls(stored.names, Nodes(column, np.array(stored.threshold), children, counts), stored.pruned)


class _Stored(msgspec.Struct):
    names: tuple[str, ...]
    pruned: bool
    column: list[int]
    threshold: list[float]
    children: list[tuple[int, int]]
    counts: list[tuple[int, int]]


@njit(cache=True, nogil=True, inline="always")
def leaf_of(
    column: np.ndarray, threshold: np.ndarray, children: np.ndarray, row: np.ndarray, node: int
) -> int:
    while column[node] != LEAF:
        node = children[node, 1] if row[column[node]] > threshold[node] else children[node, 0]
    return node


@njit(cache=True, nogil=True)
def _leaves(column: np.ndarray, threshold: np.ndarray, children: np.ndarray, rows: np.ndarray) -> np.ndarray:
    leaves = np.empty(len(rows), np.int64)
    for row in range(len(rows)):
        leaves[row] = leaf_of(column, threshold, children, rows[row], 0)
    return leaves
