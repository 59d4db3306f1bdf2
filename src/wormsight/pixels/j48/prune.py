"""Making a grown tree smaller, in place: collapsing, and pruning by a pessimistic estimate of errors."""

from statistics import NormalDist

import numpy as np
from numba import njit

from wormsight.pixels.j48.tree import LEAF, Nodes, leaf_of

_SLACK = 0.1 + 1e-6  # estimated errors that a simpler tree may add


def collapse(nodes: Nodes) -> None:
    """A subtree that gets no more training rows right than one leaf would becomes that leaf."""
    errors = nodes.counts.min(axis=1)
    for node in np.flatnonzero(nodes.column != LEAF)[::-1]:
        below = errors[nodes.children[node]].sum()
        if below >= errors[node]:
            nodes.column[node] = LEAF
        errors[node] = below


def prune(nodes: Nodes, rows: np.ndarray, is_worm: np.ndarray, confidence: float, raising: bool) -> None:
    """Children first, each node becomes a leaf or its larger child if that is estimated to do as well."""
    level = confidence, NormalDist().inv_cdf(1 - confidence)
    column, threshold, children, counts = nodes.column, nodes.threshold, nodes.children, nodes.counts
    estimate, arrivals = np.zeros(len(column)), np.zeros_like(counts)
    pending = [(0, np.arange(len(rows)), False)]  # no recursion: trees can be a thousand nodes deep
    while pending:
        node, members, children_done = pending.pop()
        if not children_done:
            worms = np.count_nonzero(is_worm[members])
            counts[node] = worms, len(members) - worms
            estimate[node] = _estimated_errors(counts[node], level)
            if column[node] != LEAF:
                low = rows[members, column[node]] <= threshold[node]
                members[:], cut = np.concatenate([members[low], members[~low]]), np.count_nonzero(low)
                left, right = children[node]
                pending += [
                    (node, members, True),
                    (left, members[:cut], False),
                    (right, members[cut:], False),
                ]
            continue
        left, right = children[node]
        cut = counts[left].sum()
        larger, others = (left, members[cut:]) if 2 * cut > len(members) else (right, members[:cut])
        as_is = estimate[left] + estimate[right]
        as_branch = np.inf
        if raising:
            tree = column, threshold, children, counts
            as_branch = estimate[larger] + _added_errors(tree, larger, rows, is_worm, others, arrivals, level)
        if estimate[node] <= min(as_is, as_branch) + _SLACK:
            column[node] = LEAF
        elif as_branch <= as_is + _SLACK:
            column[node], threshold[node], children[node] = (
                column[larger],
                threshold[larger],
                children[larger],
            )
            pending.append((node, members, False))
        else:
            estimate[node] = as_is


@njit(cache=True, nogil=True)
def _added_errors(
    tree: tuple[np.ndarray, ...],
    node: int,
    rows: np.ndarray,
    is_worm: np.ndarray,
    newcomers: np.ndarray,
    arrivals: np.ndarray,
    level: tuple[float, float],
) -> float:
    """How much a subtree's estimate grows if it takes in more rows. `arrivals` is scratch, left all zero."""
    column, threshold, children, counts = tree
    leaves, added = [], 0.0
    for row in newcomers:
        leaf = leaf_of(column, threshold, children, rows[row], node)
        if not arrivals[leaf].any():
            leaves.append(leaf)
        arrivals[leaf, 0 if is_worm[row] else 1] += 1
    for leaf in leaves:
        added += _estimated_errors(counts[leaf] + arrivals[leaf], level) - _estimated_errors(
            counts[leaf], level
        )
        arrivals[leaf] = 0
    return added


@njit(cache=True, nogil=True)
def _estimated_errors(counts: np.ndarray, level: tuple[float, float]) -> float:
    """The upper confidence limit on a leaf's errors. `level` is the confidence and its normal quantile."""
    (confidence, z), size, errors = level, counts.sum(), counts.min()
    if errors == 0:
        return size * (1 - confidence ** (1 / size)) if size else 0.0
    rate = (errors + 0.5) / size
    spread = z * np.sqrt(rate * (1 - rate) / size + z**2 / (4 * size**2))
    return size * (rate + z**2 / (2 * size) + spread) / (1 + z**2 / size)
