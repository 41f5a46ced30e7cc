"""The cheapest tree, by branch and bound over sets of rows, as in DL8.5 (Aglin, Nijssen and Schaus, 2020).

A tree costs so much for each error and so much for each leaf. The cheapest tree for some rows is a leaf, or a
split over the cheapest trees for its parts. Many paths lead to the same rows, so results are remembered.
The last levels are solved in closed form, from counts of pairs (Demirović et al., 2022) and of triples.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.errors import Advice, LimitError
from hypspace.limits import REMEMBERED_BYTES, check_time
from hypspace.solvers.integers import as_mask
from hypspace.trees.rows import Rows, Split, TrainingSet
from hypspace.trees.splits import candidates

# Branches times rows in the table that the search for a best tree works on.
SEARCH_CELLS = 50_000_000
# Levels that the search descends, which keeps it inside Python's recursion limit.
SEARCH_LEVELS = 200
# Numbers held at once while the last levels are solved in closed form.
CLOSED_FORM_CELLS = 8_000_000
# Words that are worked on at once, so that they stay in the processor's cache.
_BATCH = 50_000
# Words of 64 rows that are compared for one bound. With more, comparing costs more time than it saves.
_WORDS = 4096
_ENTRY_BYTES = 250
# With fewer splits, a search under a tight budget is quicker than a closed form.
_MANY_SPLITS = 30
_SHALLOWER = Advice("set a lower {}", max_depth=...)

Array: TypeAlias = NDArray[Any]
# A column for each set, holding 64 rows in each of its words.
Sets: TypeAlias = NDArray[np.uint64]


@dataclass(frozen=True)
class UnitCosts:
    """What an error and a leaf cost. No tree costs as much as `ceiling`."""

    error: int
    leaf: int
    ceiling: int

    def of(self, errors: Array, leaves: Array | int) -> Array:
        """The costs of some trees, as Python's own integers if numpy's could overflow."""
        kind = np.int64 if self.ceiling < 2**60 else object
        return errors.astype(kind) * self.error + np.asarray(leaves, kind) * self.leaf


class Cut(NamedTuple):
    """A split, with the rows of the whole table on each of its branches."""

    split: Split
    branches: tuple[int, ...]


# A split, and the parts into which it divides some rows.
Partition: TypeAlias = tuple[Cut, list[int]]


class RowSets:
    """The classes and the splits of a table that has no missing values. It may leave out `thresholds`."""

    def __init__(self, training: TrainingSet, thresholds: bool) -> None:
        self.training, self._size, self._thresholds = training, len(training.data), thresholds
        self.everything = (1 << self._size) - 1
        self.classes = [as_mask(training.data.labels == label) for label in training.preference]
        # The rows whose label is in the minority for their instance. No tree has fewer errors.
        data, votes = training.data, np.zeros((self._size, training.classes), np.int32)
        np.add.at(votes, (data.first_indices, data.labels), 1)
        self.unavoidable = as_mask(data.labels != votes.argmax(axis=1)[data.first_indices])

    def rows(self, rows: int) -> Rows:
        """The rows in a set."""
        return replace(self.training.root(), indices=np.flatnonzero(self._bits([rows])))

    def cut(self, split: Split) -> Cut:
        """A split with its sets."""
        branches = split.branches(self.training.data.codes[:, split.column])
        return Cut(split, tuple(as_mask(branches == branch) for branch in range(split.arity)))

    @cached_property
    def cuts(self) -> list[Cut]:
        """Every split, in column order. Of those that divide the table alike, only the first."""
        if not self._thresholds and self.training.numeric.all():
            return []
        found = candidates(self.training.root())
        listed = found.in_order(np.flatnonzero(self._thresholds | ~self.training.numeric[found.columns]))
        if (branches := np.diff(found.starts)[listed].sum()) * self._size > SEARCH_CELLS:
            raise LimitError(
                f"{branches:,} branches times {self._size:,} rows are past the search's limit of "
                f"{SEARCH_CELLS:,}; use fewer rows or features"
            )
        cuts = list(map(self.cut, found.splits(listed)))
        return [cut for cut, _ in partitions_of(self.everything, cuts)]

    def within(self, groups: Sequence[int], sets: Sequence[int]) -> list[Sets]:
        """Some sets for numpy, once for each group of rows, with the bits of that group alone."""
        bits = self._bits([*groups, *sets])
        return [_words(bits[len(groups) :].compress(kept, axis=1)) for kept in bits[: len(groups)]]

    def _bits(self, sets: Sequence[int]) -> NDArray[np.uint8]:
        width = (self._size + 7) // 8
        packed = b"".join([each.to_bytes(width, "little") for each in sets])
        return np.unpackbits(np.frombuffer(packed, np.uint8).reshape(-1, width), axis=1, bitorder="little")


def partitions_of(rows: int, cuts: list[Cut]) -> list[Partition]:
    """The splits that divide some rows, with the parts. Of those with equal parts, only the first."""
    distinct: dict[tuple[int, ...], Partition] = {}
    for cut in cuts:
        parts = [rows & branch for branch in cut.branches]
        if rows not in parts:
            distinct.setdefault(tuple(sorted(parts)), (cut, parts))
    return list(distinct.values())


def _words(bits: NDArray[np.uint8]) -> Sets:
    padded = np.zeros((len(bits), (bits.shape[1] + 63) // 64 * 64), np.uint8)
    padded[:, : bits.shape[1]] = bits
    return np.packbits(padded).view(np.uint64).reshape(len(bits), -1).T.copy()


class SimilarityBound:
    """The sets of rows that were last searched at one depth, each with a lower bound on its cost.

    Adding rows never makes the cheapest tree cheaper, and removing a row saves one error at most. So a bound
    for one set gives one for any other that lacks few of its rows, as in MurTree (Demirović et al., 2022).
    """

    def __init__(self, table_size: int, error_cost: int) -> None:
        self._error_cost, self._words = error_cost, table_size // 64 + 1
        self._room, self._added = _WORDS // self._words + 2, 0
        self._sets = np.zeros((self._words, self._room), np.uint64)
        self._lows = [0] * self._room
        # The same bounds as numbers of errors. They are rounded, so they only choose the set to compare with.
        self._errors = np.zeros(self._room)

    def add(self, rows: int, low: int) -> None:
        """Remember that no tree for some rows costs under `low`. When full, forget the oldest set."""
        index = self._added % self._room
        self._sets[:, [index]] = self._column(rows)
        self._lows[index], self._errors[index] = low, low / self._error_cost
        self._added += 1

    def low(self, rows: int) -> int:
        """The best lower bound that the remembered sets give for some rows."""
        if not self._added:
            return 0
        removed = np.bitwise_count(self._sets[:, : self._added] & ~self._column(rows)).sum(0, np.int32)
        best = (self._errors[: self._added] - removed).argmax()
        return self._lows[best] - int(removed[best]) * self._error_cost

    def _column(self, rows: int) -> Sets:
        return np.frombuffer(rows.to_bytes(8 * self._words, "little"), np.uint64)[:, None]


@dataclass(slots=True)
class Problem:
    """Some rows, and the `depth` left for them. Their cheapest tree costs from `low` to `high`.

    A tree that costs `high` is known: it starts with `cut`, or is a leaf.
    """

    rows: int
    depth: float
    low: int
    high: int
    cut: Cut | None = None


class BranchAndBound:
    """The problems met so far. An unlimited depth is infinite, so that all levels share their problems."""

    def __init__(self, sets: RowSets, unit_costs: UnitCosts) -> None:
        self.sets, self.unit_costs = sets, unit_costs
        self._problems: dict[tuple[int, float], Problem] = {}
        self._similar: dict[float, SimilarityBound] = defaultdict(
            lambda: SimilarityBound(sets.everything.bit_length(), unit_costs.error)
        )
        self._room = REMEMBERED_BYTES // (_ENTRY_BYTES + sets.everything.bit_length() // 7)

    def problem(self, rows: int, depth: float) -> Problem:
        """What is known of some rows."""
        if known := self._problems.get((rows, depth)):
            return known
        error, leaf = self.unit_costs.error, self.unit_costs.leaf
        counts = sorted([(rows & of_class).bit_count() for of_class in self.sets.classes])
        wrong = sum(counts) - counts.pop()
        low = high = error * wrong + leaf
        # Each further leaf can put one more class right, but not the unavoidable errors.
        unavoidable, leaves = (rows & self.sets.unavoidable).bit_count(), 1
        while depth and wrong > unavoidable:
            wrong, leaves = max(wrong - counts.pop(), unavoidable), leaves + 1
            low = min(low, error * wrong + leaf * leaves)
        self._problems[rows, depth] = known = Problem(rows, depth, low, high)
        return known

    def below(self, problem: Problem, cut: Cut) -> list[Problem]:
        """The problems that a split leaves."""
        return [self.problem(problem.rows & branch, problem.depth - 1) for branch in cut.branches]

    def solve(self, problem: Problem, budget: int, level: int = 0) -> None:
        """Find the cheapest tree, or else prove that none costs less than `budget`."""
        budget = min(budget, problem.high)
        if problem.low < budget:
            self.search(problem, budget, level)
            self._similar[problem.depth].add(problem.rows, problem.low)

    def search(self, problem: Problem, budget: int, level: int) -> None:
        """The same, where the bounds that are known do not settle it."""
        partitions = partitions_of(problem.rows, self.sets.cuts)
        if not self._solved_in_closed_form(problem, budget, partitions):
            least = self.branch(problem, budget, partitions, level)
            problem.low = max(problem.low, least)

    def branch(self, problem: Problem, budget: int, partitions: list[Partition], level: int) -> int:
        """Try some splits in turn. No tree that starts with one of them costs less than the result."""
        self.check_limits(level)
        least = problem.high
        for cut, sets in partitions:
            parts = [self.problem(rows, problem.depth - 1) for rows in sets]
            total = self.solve_parts(parts, budget, level)
            if total < budget:
                budget = problem.high = total
                problem.cut = cut
            least = min(least, total)
            if problem.depth == math.inf:
                # A tree for these rows serves for any part of them, so it costs at least as much.
                problem.low = max(problem.low, *[part.low for part in parts])
            if problem.low >= budget:
                return problem.low
        return least

    def solve_parts(self, parts: list[Problem], budget: int, level: int) -> int:
        """The total cost of a split's parts, or a bound once that uses up the budget."""
        # The part with the most errors as a leaf is the likeliest to use up the budget alone.
        parts.sort(key=lambda part: -part.high)
        total = sum([part.low for part in parts])
        for part in parts:
            if total < budget and part.low < part.high:
                others = total - part.low
                part.low = max(part.low, self._similar[part.depth].low(part.rows))
                total = others + part.low
        for part in parts:
            if total >= budget:
                break
            check_time()
            others = total - part.low
            self.solve(part, budget - others, level + 1)
            total = others + part.low
        return total

    def affordable_depth(self, problem: Problem, budget: int) -> tuple[float, int]:
        """The depth that the leaves within a budget can reach, and the least that a deeper tree costs."""
        floor = self.unit_costs.error * (problem.rows & self.sets.unavoidable).bit_count()
        leaves = (budget - 1 - floor) // self.unit_costs.leaf
        return leaves - 1, floor + (leaves + 1) * self.unit_costs.leaf

    def _solved_in_closed_form(self, problem: Problem, budget: int, partitions: list[Partition]) -> bool:
        """Use a closed form if the depth is small, or if the budget pays for too few leaves to go deep."""
        # Depths to try, each with the least that any other tree could cost.
        depths = [(problem.depth, problem.high)]
        if len(partitions) >= _MANY_SPLITS:
            depths.append(self.affordable_depth(problem, budget))
        for depth, if_deeper in depths:
            costs = self._closed_form(problem.rows, depth, partitions)
            if costs is not None:
                cost = int(costs.min())
                if cost < min(problem.high, if_deeper):
                    problem.high, problem.cut = cost, partitions[costs.argmin()][0]
                problem.low = min(problem.high, if_deeper)
                return True
        return False

    def _closed_form(self, rows: int, depth: float, partitions: list[Partition]) -> Array | None:
        """For each split, the cost of the cheapest tree that starts with it."""
        if depth > 3 or not partitions:
            return None
        arities = np.array([len(parts) for _, parts in partitions])
        classes = [rows & of_class for of_class in self.sets.classes if rows & of_class]
        if depth <= 2:
            branches = self.sets.within(classes, [part for _, parts in partitions for part in parts])
            return up_to_two_levels(branches, arities, int(depth), self.unit_costs)
        if len(classes) == arities.max() == 2 and three_levels_fit(len(arities), rows.bit_count()):
            (sets,) = self.sets.within([rows], [classes[0], rows, *(parts[0] for _, parts in partitions)])
            return three_levels(sets[:, 1:], sets[:, :1], self.unit_costs)
        return None

    def unfold(self, problem: Problem, cut: Cut) -> None:
        """Solve the problems below a split if their trees are not known: a closed form names only a root."""
        parts = self.below(problem, cut)
        if sum(part.high for part in parts) > problem.high:
            for part in parts:
                others = sum(other.low for other in parts) - part.low
                self.solve(part, problem.high - others + 1)

    def check_limits(self, level: int) -> None:
        """Stop a search that is out of time or memory, or too deep."""
        check_time(f"{len(self._problems):,} sets of rows")
        if len(self._problems) > self._room:
            raise LimitError("the search ran out of memory", _SHALLOWER)
        if level > SEARCH_LEVELS:
            raise LimitError(f"the search went more than {SEARCH_LEVELS} levels deep", _SHALLOWER)


def overlaps(left: Sets, right: Sets, kind: type) -> Array:
    """How many rows each set on the left shares with each on the right."""
    counts: Array = np.zeros((left.shape[1], right.shape[1]), kind)
    step = max(1, _BATCH // counts.size)
    for word in range(0, len(left), step):
        shared = np.bitwise_count(left[word : word + step, :, None] & right[word : word + step, None, :])
        counts += shared[0] if step == 1 else shared.sum(axis=0, dtype=kind)
    return counts


def up_to_two_levels(branches: Sequence[Sets], arities: Array, depth: int, unit_costs: UnitCosts) -> Array:
    """For each split, the least cost of a tree of depth 1 or 2 with that split at its root.

    `branches` holds each branch of each split, once for the rows of each class.
    """
    starts = np.cumsum(arities) - arities
    counts = np.array([np.bitwise_count(sets).sum(axis=0, dtype=np.int32) for sets in branches])
    sizes = counts.sum(axis=0)
    costs = unit_costs.of(sizes - counts.max(axis=0), 1)
    step = max(1, CLOSED_FORM_CELLS // (16 * len(costs)))
    for first in range(0, len(costs) if depth == 2 else 0, step):
        if first:
            check_time()
        batch = slice(first, first + step)
        # For each pair of branches, how many rows a leaf at their end gets right.
        right = reduce(np.maximum, (overlaps(sets, sets[:, batch], np.int32) for sets in branches))
        for arity in set(arities.tolist()):
            lines = starts[arities == arity] + np.arange(arity)[:, None]
            most = right[lines].sum(axis=0, dtype=np.int32).max(axis=0)
            costs[batch] = np.minimum(costs[batch], unit_costs.of(sizes[batch] - most, arity))
    return np.add.reduceat(costs, starts)


def three_levels(tests: Sets, positives: Sets, unit_costs: UnitCosts) -> Array:
    """The same at depth 3, for two classes and two-way splits.

    `tests` holds all the rows, and then one branch of each split. `positives` holds the rows of one class.
    """
    count = tests.shape[1]
    first, second, pair_of = _pairs(count)
    everything = tests[:, :1]
    kind = np.min_scalar_type(int(np.bitwise_count(everything).sum())).type
    # The rows that each test gets wrong, if it predicts that the rows which pass it are the positives.
    mistakes = tests ^ positives

    # For the rows that pass a pair of tests: their number, and the mistakes of each third test among them.
    # Pairs with all the rows come first, and give the single tests. The other outcomes follow by subtraction.
    both = overlaps(np.hstack([everything, mistakes]), tests[:, first] & tests[:, second], kind)
    ends = np.empty((2, 2, *both.shape), kind)
    ends[0, 0] = both
    np.subtract(both.take(first, axis=1), both, out=ends[0, 1])
    np.subtract(both.take(second, axis=1), both, out=ends[1, 0])
    np.subtract(both[:, :1] - both, ends[0, 1] + ends[1, 0], out=ends[1, 1])

    # With its two labels swapped, a test gets the other rows wrong. The test that all rows pass is a leaf.
    size, wrong = ends[:, :, 0], ends[:, :, 1:]
    leaves = unit_costs.of(np.minimum(wrong[:, :, 0], size - wrong[:, :, 0]), 1)
    last = np.minimum(leaves, unit_costs.of(np.minimum(wrong.min(axis=2), size - wrong.max(axis=2)), 2))

    # Either test of a pair can be the root, with the other on one of its sides.
    below = np.hstack([last[:, 0] + last[:, 1], last[0] + last[1]]).take(pair_of, axis=1).min(axis=2)
    return np.minimum(below, leaves[0, :, 1:count]).sum(axis=0)


def three_levels_fit(tests: int, rows: int) -> bool:
    """Whether the counts of all triples of tests fit in memory, and take only a moment."""
    return tests**3 * (2 + rows // 1000) <= CLOSED_FORM_CELLS


@lru_cache(maxsize=64)
def _pairs(count: int) -> tuple[Array, Array, Array]:
    """Each pair's first and second test, and for a root and a test below it, the index of their cost."""
    first, second = np.triu_indices(count)
    indices = np.empty((count, count), np.intp)
    indices[second, first] = np.arange(len(first)) + len(first)
    indices[first, second] = np.arange(len(first))
    return first, second, indices[1:, 1:]
