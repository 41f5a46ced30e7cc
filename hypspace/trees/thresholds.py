"""The cheapest tree on measurements, whose thresholds are too many to try one by one.

As a threshold rises, rows move from its right side to its left. The left side's cost then never falls, and
rises by at most one error for each row, and the right side's does the reverse. So one threshold's result
rules out its neighbours, and bisection tries few, as in ConTree (Brita, van der Linden and Demirović, 2025).
"""

import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hypspace.limits import check_time
from hypspace.solvers.integers import as_mask
from hypspace.trees.branch_and_bound import Array, BranchAndBound, Problem, UnitCosts, partitions_of
from hypspace.trees.rows import Rows, Split
from hypspace.trees.splits import candidates

# Cells of the table, times the thresholds that are tried together at depth 2.
_BATCH_CELLS = 600_000


class Probe(NamedTuple):
    """A threshold with so many rows up to it, and lower bounds on the costs of its two sides."""

    rows: int
    left: int
    right: int


class Gap(NamedTuple):
    """The untried thresholds between two probes of a column, whose sorted `codes` these are."""

    column: int
    codes: Sequence[int]
    low: Probe
    high: Probe

    def middle(self, budget: int, error: int) -> int | None:
        """The rows up to the middle one of the thresholds that may still cost less than a budget."""
        low, high = self.low, self.high
        if max(low.left + high.right, high.left + low.right - (high.rows - low.rows) * error) >= budget:
            return None
        # Each error by which a probe misses the budget rules out one more row beside it.
        first = low.rows + max((low.left + low.right - budget) // error, 0) + 1
        last = high.rows - max((high.left + high.right - budget) // error, 0) - 1
        if first > last:
            return None
        # A threshold cannot part equal values.
        code = self.codes[(first + last) // 2]
        ends = bisect_left(self.codes, code), bisect_right(self.codes, code)
        return next((rows for rows in ends if first <= rows <= last), None)


class Stumps:
    """The cheapest trees of depth 1 or less, for some rows and for the two sides of their thresholds."""

    def __init__(self, rows: Rows, unit_costs: UnitCosts) -> None:
        self.rows, self.unit_costs = rows, unit_costs
        self.codes = rows.training.data.codes[rows.indices]
        self._kind = np.int16 if len(self.codes) < 2**15 else np.int32
        self.found = candidates(rows, np.zeros_like(rows.indices))
        self.numeric = rows.training.numeric[self.found.columns]
        arities = np.array([len(feature.values) for feature in rows.training.data.domain])
        self.leaves = np.where(self.numeric, 2, arities[self.found.columns])

    def best(self) -> tuple[int, Split]:
        """The cheapest split of all the rows."""
        errors = len(self.codes) - self.found.summed(self.found.counts.max(axis=0))
        costs = self.unit_costs.of(errors, self.leaves)
        return int(costs.min()), self.found.splits(costs.argmin(0, keepdims=True))[0]

    def sides(self, tests: list[tuple[int, int]]) -> list[list[int]]:
        """For each test that a column is at most a code, the least costs of the rows that pass and fail."""
        columns, codes = zip(*tests, strict=True)
        # A last row that passes nothing starts the running counts, and spare tests fill the last word.
        passing: Array = np.zeros((len(self.codes) + 1, len(columns) + -len(columns) % 4), self._kind)
        passing[:-1, : len(columns)] = self.codes[:, columns] <= codes
        inside = np.stack([passing[:-1], 1 - passing[:-1]])
        sizes = inside.sum(axis=1)
        choices = (*self._right_by_cuts(passing), *self._right_by_names(inside))
        costs = np.min([self.unit_costs.of(sizes - right, leaves) for right, leaves in choices], axis=0)
        return costs.T[: len(columns)].tolist()

    def _right_by_cuts(self, passing: Array) -> Iterator[tuple[Array, int]]:
        """By side and test, the rows that one leaf gets right, and those of the best cut with two leaves."""
        whole: Any = 0
        below, above = whole, whole
        for order, places, counts in self._classes:
            running = passing.take(order, axis=0)
            # Several counts share each word, so that one addition adds them all.
            np.cumsum(running.view(np.int64), axis=1, out=running.view(np.int64))
            passed = np.ascontiguousarray(running.reshape(-1, passing.shape[1]).take(places, axis=0).T)
            # This class's rows on each side of each test: all of them, and those below each cut.
            own = np.stack([running[0, -1], order.shape[1] - 1 - running[0, -1]])
            own_below = np.stack([passed, counts - passed])
            whole, below = np.maximum(whole, own), np.maximum(below, own_below)
            above = np.maximum(above, own[:, :, None] - own_below)
        yield whole, 1
        yield np.max(below + above, axis=2, initial=0), 2

    def _right_by_names(self, inside: Array) -> Iterator[tuple[Array, int]]:
        """The same for each feature that is not numeric, with a leaf for each of its values."""
        classes, named = self.rows.training.classes, ~self.numeric
        for column, leaves in zip(self.found.columns[named], self.leaves[named].tolist(), strict=True):
            cells = self.codes[:, column] * classes + self.rows.labels
            counts = np.equal.outer(np.arange(leaves * classes), cells).astype(np.float32) @ inside
            yield counts.reshape(2, leaves, classes, -1).max(axis=2).sum(axis=1).astype(int), leaves

    @cached_property
    def _classes(self) -> list[tuple[Array, Array, Array]]:
        """For each class: its rows in each number's order, and each cut's place and count among them."""
        numbers, classes = np.flatnonzero(self.rows.training.numeric), []
        blocks = numbers.searchsorted(self.found.columns[self.numeric])
        for label, counts in enumerate(self.found.counts[:, self.found.starts[:-1][self.numeric]]):
            if len(own := np.flatnonzero(self.rows.labels == label)):
                order = np.full((len(numbers), len(own) + 1), len(self.codes))
                order[:, 1:] = own[self.codes[own][:, numbers].T.argsort(axis=1)]
                classes.append((order, blocks * order.shape[1] + counts, counts.astype(self._kind)))
        return classes


class ThresholdSearch(BranchAndBound):
    """The same search, with a bisection for the thresholds of each number."""

    def search(self, problem: Problem, budget: int, level: int) -> None:
        self.check_limits(level)
        depth, if_deeper = min((problem.depth, problem.high), self.affordable_depth(problem, budget))
        rows = self.sets.rows(problem.rows)
        stumps = Stumps(rows, self.unit_costs) if depth <= 2 else None
        least, whole = problem.high, self.unit_costs.leaf
        if stumps and stumps.found:
            cost, split = stumps.best()
            least = whole = min(cost, self.problem(problem.rows, 0).high)
            if cost < budget:
                budget = problem.high = cost
                problem.cut = self.sets.cut(split)
        if depth >= 2:
            least = self.branch(problem, budget, partitions_of(problem.rows, self.sets.cuts), level)
            self._bisect(problem, min(budget, problem.high), rows, whole, stumps, level)
            least = min(least, budget)
        problem.low = max(problem.low, min(least, problem.high, if_deeper))

    def _bisect(
        self, problem: Problem, budget: int, rows: Rows, whole: int, stumps: Stumps | None, level: int
    ) -> None:
        """Try every threshold that its neighbours leave open. One level less costs at least `whole`."""
        training, error, leaf = rows.training, self.unit_costs.error, self.unit_costs.leaf
        numbers = np.flatnonzero(training.numeric)
        ordered = np.sort(np.ascontiguousarray(training.data.codes[rows.indices].T[numbers]), axis=1)
        ends = Probe(0, leaf, whole), Probe(len(rows.indices), whole, leaf)
        gaps = deque(Gap(column, ordered[index].data, *ends) for index, column in enumerate(numbers.tolist()))
        room = _BATCH_CELLS // ordered.size + 4 if stumps else 1
        while gaps and problem.low < budget:
            check_time()
            batch: list[tuple[Gap, int]] = []
            while gaps and len(batch) < room:
                gap = gaps.popleft()
                if middle := gap.middle(budget, error):
                    batch.append((gap, middle))
            if stumps and batch:
                sides = stumps.sides([(gap.column, gap.codes[at - 1]) for gap, at in batch])
            else:
                sides = [self._sides(problem, budget, gap, at, level) for gap, at in batch]
            for (gap, at), (left, right) in zip(batch, sides, strict=True):
                if left + right < budget:
                    feature: Any = training.data.domain.features[gap.column]
                    problem.cut = self.sets.cut(Split(feature, gap.column, feature.values[gap.codes[at - 1]]))
                    budget = problem.high = left + right
                probe = Probe(at, left, right)
                gaps += gap._replace(high=probe), gap._replace(low=probe)

    def _sides(self, problem: Problem, budget: int, gap: Gap, at: int, level: int) -> list[int]:
        """Lower bounds for the two sides of a threshold. They are exact if together they keep the budget."""
        error = self.unit_costs.error
        left = problem.rows & as_mask(self.sets.training.data.codes[:, gap.column] <= gap.codes[at - 1])
        parts = [self.problem(rows, problem.depth - 1) for rows in (left, problem.rows ^ left)]
        before, after = (at - gap.low.rows) * error, (gap.high.rows - at) * error
        parts[0].low = max(parts[0].low, gap.low.left, gap.high.left - after)
        parts[1].low = max(parts[1].low, gap.high.right, gap.low.right - before)
        # Proving that it misses the budget by more is worth the time, since that rules out its neighbours.
        spare = min(before, after) if problem.depth < math.inf and budget > error else 0
        self.solve_parts(list(parts), budget + spare, level)
        return [part.low for part in parts]
