"""The cheapest shallow trees in closed form, from counts of pairs (Demirović et al., 2022) and of triples.

A product of 0/1 matrices counts the rows on every path at once. Single precision holds such counts exactly.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.limits import check_time
from hypspace.limits.trees import CLOSED_FORM_CELLS

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Prices:
    """What an error and a leaf cost. No tree costs as much as `ceiling`."""

    error: int
    leaf: int
    ceiling: int

    def of(self, errors: Array, leaves: Array | int) -> Array:
        """The costs of some trees, as Python's own integers if numpy's could overflow."""
        kind = np.int64 if self.ceiling < 2**60 else object
        return (
            errors.astype(np.int64).astype(kind, copy=False) * self.error
            + np.asarray(leaves, kind) * self.leaf
        )


def up_to_two_levels(branches: Array, arities: Array, classes: Array, depth: int, prices: Prices) -> Array:
    """For each split, the least cost of a tree of depth 1 or 2 with that split at its root.

    `branches` has a line for each branch of each split, and `classes` one for each class. Rows are columns.
    """
    starts = np.cumsum(arities) - arities
    branches, classes = branches.astype(np.float32), classes.astype(np.float32)
    counts = classes @ branches.T
    sizes = counts.sum(axis=0)
    costs = prices.of(sizes - counts.max(axis=0), 1)
    if depth == 2:
        by_class = [branches[:, members > 0] for members in classes]
        step = max(1, CLOSED_FORM_CELLS // (8 * len(branches)))
        for first in range(0, len(branches), step):
            if first:
                check_time()
            batch = slice(first, first + step)
            # For each pair of branches, how many rows a leaf at their end gets right.
            right = by_class[0] @ by_class[0][batch].T
            for members in by_class[1:]:
                np.maximum(right, members @ members[batch].T, out=right)
            for arity in set(arities.tolist()):
                lines = starts[arities == arity] + np.arange(arity)[:, None]
                most = right[lines].sum(axis=0).max(axis=0)
                costs[batch] = np.minimum(costs[batch], prices.of(sizes[batch] - most, arity))
    return np.add.reduceat(costs, starts)


def three_levels(tests: Array, positive: Array, prices: Prices) -> Array:
    """The same at depth 3, for two classes and two-way splits. `tests` has one branch of each split.

    With +1 for a positive row and −1 for a negative one, a leaf is right on |sum| more rows than it is wrong
    on. A last split does the same with the signs turned over on one of its sides.
    """
    signs = np.where(positive, 1, -1).astype(np.float32)
    summands = np.vstack([np.ones_like(signs), signs, np.where(tests, signs, -signs)])
    whole = np.int16 if len(signs) < 2**14 else np.int32
    first, second = _pairs(len(tests))
    total = summands.sum(axis=1, keepdims=True).astype(whole)
    single = (summands @ tests.T.astype(np.float32)).astype(whole)
    both = (summands @ (tests[first] & tests[second]).astype(np.float32).T).astype(whole)
    only_first, only_second = single.take(first, axis=1) - both, single.take(second, axis=1) - both
    neither = total - both - only_first - only_second

    def leaf(sums: Array) -> Array:
        return prices.of((sums[0] - abs(sums[1])) // 2, 1)

    def leaf_or_split(sums: Array) -> Array:
        return np.minimum(leaf(sums), prices.of((sums[0] - abs(sums[2:]).max(axis=0)) // 2, 2))

    def two_levels(alone: Array, under_first: Array, under_second: Array) -> Array:
        costs = np.diag(leaf(alone))
        costs[first, second], costs[second, first] = under_first, under_second
        return costs.min(axis=1)

    yes_yes, yes_no, no_yes, no_no = map(leaf_or_split, (both, only_first, only_second, neither))
    passing = two_levels(single, yes_yes + yes_no, yes_yes + no_yes)
    return passing + two_levels(total - single, no_yes + no_no, yes_no + no_no)


def three_levels_fit(tests: int, rows: int) -> bool:
    """Whether the counts of all triples of tests fit in memory."""
    return tests * tests * max(tests, rows) <= 2 * CLOSED_FORM_CELLS


@lru_cache(maxsize=64)
def _pairs(count: int) -> tuple[Array, ...]:
    return np.triu_indices(count, 1)
