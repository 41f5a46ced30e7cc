"""A node and its split, the training rows that reach it, and how missing values are filled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.data import MISSING, Dataset, Domain, Feature, Target, require_dataset
from hypspace.data.features import BooleanFeature, CategoricalFeature, NumericFeature
from hypspace.errors import Advice, InputError, LimitError, unknown
from hypspace.limits import check_time
from hypspace.logic import compare
from hypspace.logic.rules import Case, If, Rule, literal
from hypspace.report import decimal
from hypspace.solvers.integers import scale_to_integers

# Digits in the weight of a row that is split by fractions. They can double at each level.
WEIGHT_DIGITS = 20_000

# An amount of rows, which is a fraction once rows with missing values are split.
Rational: TypeAlias = int | Fraction
# Integers, or Python's own fractions once rows have been split.
Counts: TypeAlias = NDArray[Any]
# A way to treat a missing value as a known one (Quinlan, 1986; Mitchell, 1997). It takes the counts of the
# known values at a node, by value and class, and gives how much of a row of each class goes to each value.
Fill: TypeAlias = Callable[[Counts], Counts]


def amount(rows: Rational) -> str:
    """An amount of rows: exact if that is short, and else to four decimals."""
    if rows.denominator == 1:
        return f"{int(rows):,}"
    return str(rows) if rows.denominator < 100 else f"{float(rows):.4f}"


@dataclass(frozen=True)
class Split:
    """A test with a branch for each value of a feature, or for each side of a threshold."""

    feature: Feature = field(hash=False)
    column: int
    threshold: Fraction | None = None

    @property
    def arity(self) -> int:
        """The number of branches."""
        return len(self.feature.values) if self.threshold is None else 2

    def test(self, branch: int) -> Rule:
        """What holds on a branch."""
        if self.threshold is None:
            return literal(self.feature.name, self.feature.values[branch])
        return compare(self.feature.name, ">" if branch else "<=", self.threshold)

    def outcome(self, branch: int) -> str:
        """What is written on a branch."""
        if self.threshold is None:
            return self.feature.spell(self.feature.values[branch])
        return f"{'>' if branch else '<='} {decimal(self.threshold)}"

    def branches(self, codes: NDArray[Any]) -> NDArray[Any]:
        """The branch for each of the feature's codes. A missing value stays -1."""
        if self.threshold is None or not isinstance(self.feature, NumericFeature):
            return codes
        return np.where(codes < 0, -1, codes >= self.feature.rank(self.threshold))

    @property
    def written_order(self) -> Sequence[int]:
        """The branches as a rule has them: `if x` starts with true."""
        return (1, 0) if isinstance(self.feature, BooleanFeature) else range(self.arity)

    def over(self, subtrees: Sequence[Rule]) -> Rule:
        """The rule with this test at its root, above some subtrees in the `written_order`."""
        if isinstance(self.feature, CategoricalFeature):
            return Case(self.feature.name, tuple(zip(self.feature.values, subtrees, strict=True)))
        return If(self.test(self.written_order[0]), *subtrees)

    def __str__(self) -> str:
        return self.feature.name if self.threshold is None else f"{self.feature.name} {self.outcome(0)}"


def taken_branches(codes: NDArray[Any], low: NDArray[Any], last: NDArray[Any]) -> NDArray[Any]:
    """The branches that codes take at many splits: the first up to `low`, then the next, up to the `last`."""
    return np.minimum(np.maximum(codes - low, 0), last)


class TreeNode(NamedTuple):
    """A node, with the training rows of each class that reach it. A leaf has no `split`.

    `label` is an index among the classes. `shares` says how a missing value is sent down the branches.
    """

    depth: int
    counts: tuple[Rational, ...]
    label: int
    split: Split | None = None
    shares: tuple[Rational, ...] = ()

    @property
    def rows(self) -> Rational:
        """How many rows reach the node."""
        return sum(self.counts)

    @property
    def errors(self) -> Rational:
        """How many of them are not of its class."""
        return self.rows - self.counts[self.label]

    def rows_phrase(self) -> str:
        """`no rows`, `1 row` or `5/2 rows`."""
        return "1 row" if self.rows == 1 else f"{amount(self.rows) if self.rows else 'no'} rows"

    def class_counts(self, target: Target) -> list[str]:
        """`Yes: 9`, for each class that has rows here."""
        counts = zip(target.classes, self.counts, strict=True)
        return [f"{name}: {amount(rows)}" for name, rows in counts if rows]


def commonest(known: Counts) -> Counts:
    """All to the commonest value, the earliest of equals."""
    shares = np.zeros(known.shape, int)
    shares[known.sum(axis=1).argmax()] = 1
    return shares


def commonest_in_class(known: Counts) -> Counts:
    """All to the commonest value in the row's own class, or in all classes if its own has none."""
    shares = np.zeros(known.shape, int)
    shares[known.argmax(axis=0), np.arange(known.shape[1])] = 1
    return np.where(known.sum(axis=0) > 0, shares, commonest(known))


def by_fractions(known: Counts) -> Counts:
    """To each value in proportion to its count."""
    sizes = known.sum(axis=1, keepdims=True).astype(object)
    return np.broadcast_to(sizes / Fraction(sizes.sum()), known.shape) if sizes.sum() else commonest(known)


FILLS: dict[str, Fill] = {"common": commonest, "class": commonest_in_class, "fractions": by_fractions}
PHRASES = {
    "common": "take the commonest value",
    "class": "take the commonest value in their class",
    "fractions": "are split among the values by fractions",
}


def with_missing_codes(data: Dataset) -> Dataset:
    """The same rows, with `?` no longer a value of its own but the code -1, as for a missing number."""
    features, codes = list(data.domain), data.codes.copy()
    for index, feature in enumerate(features):
        if MISSING in feature.values and len(feature.values) > 1:
            missing, column = feature.code(MISSING), codes[:, index]
            codes[:, index] = np.where(column == missing, -1, column - (column > missing))
            known = [value for value in feature.values if value != MISSING]
            features[index] = CategoricalFeature(feature.name, known)
    return replace(data, domain=Domain(features), codes=codes, unlabelled=())


# What a node does: split, or end in the class with this index, or else in its majority.
Decision: TypeAlias = Split | int | None


class TrainingSet:
    """A table, with what all nodes need to know about it."""

    def __init__(self, data: Dataset, fill: str | None = None) -> None:
        if not fill and (data.codes < 0).any():
            row, index = np.argwhere(data.codes < 0)[0]
            raise InputError(
                f"{data.domain.names[index]} is missing in row {data.numbers[row]}",
                Advice("choose {} common, class or fractions", fill=...),
                Advice("or leave such rows out with {}", missing="drop"),
            )
        self.data, self.fill_name, self.fill = data, fill, FILLS[fill] if fill else None
        self.classes = len(data.target.classes)
        seen = data.labels[np.sort(np.unique(data.labels, return_index=True)[1])]
        self.preference = tuple(dict.fromkeys([*seen.tolist(), *range(self.classes)]))
        self.numeric = np.array([isinstance(feature, NumericFeature) for feature in data.domain], bool)
        self.plain_splits = [Split(feature, column) for column, feature in enumerate(data.domain)]
        # One number for each feature, value and class, so that one pass counts them all.
        self.stride = max((len(feature.values) for feature in data.domain), default=0) + 1
        self.key_count = len(data.domain) * self.stride * self.classes
        firsts: Any = np.arange(len(data.domain), dtype=np.int32 if self.key_count < 2**31 else np.int64)
        self.keys = (data.codes + (firsts * self.stride + 1)) * self.classes + data.labels[:, None]

    def root(self) -> "Rows":
        """All the rows."""
        return Rows(self, np.arange(len(self.data)), None, 0, self.preference[0])


def training_for(data: Dataset, fill: str | None) -> TrainingSet:
    """A table as the user means it. A named positive class faces the rest, and a filled `?` is no value."""
    require_dataset(data)
    if fill is not None and fill not in FILLS:
        raise unknown("fill", fill, list(FILLS))
    if data.reading.positive_named and len(data.target.classes) > 2:
        target = replace(data.target, classes=(data.target.negative, data.target.require_positive()))
        data = replace(data, target=target, labels=data.positive.astype(np.int32))
    return TrainingSet(with_missing_codes(data) if fill else data, fill)


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows at a node, by their indices in the table. Once split by fractions, they have `weights`."""

    training: TrainingSet
    indices: NDArray[np.intp]
    weights: Counts | None
    depth: int
    parents_majority: int

    @cached_property
    def labels(self) -> NDArray[np.int32]:
        """The class of each row."""
        return self.training.data.labels[self.indices]

    @cached_property
    def counts(self) -> tuple[Rational, ...]:
        """How many rows each class has."""
        return tuple(self.tally(self.labels, self.training.classes).tolist())

    @property
    def is_pure(self) -> bool:
        """Whether no two rows differ in class."""
        return sum(map(bool, self.counts)) <= 1

    @cached_property
    def majority(self) -> int:
        """The commonest class; of equals, the one seen first in the table. With no rows, the parent's."""
        if not len(self.indices):
            return self.parents_majority
        return max(self.training.preference, key=self.counts.__getitem__)

    def tally(self, bins: NDArray[Any], size: int) -> Counts:
        """How many rows fall in each bin, given the bin, or a line of bins, of each row."""
        if self.weights is None:
            return np.bincount(bins.ravel(), minlength=size)
        # Over one denominator, since reducing a long fraction after each addition is slow.
        totals = np.zeros(size, object)
        weights, scale = scale_to_integers(self.weights)
        for line, weight in zip(bins, weights, strict=True):
            check_time()
            totals[line] += weight
        return totals / Fraction(scale)

    def column(self, index: int) -> NDArray[np.int32]:
        """The codes of a feature."""
        return self.training.data.codes[self.indices, index]

    def known(self, index: int) -> Counts:
        """The counts of a feature's values in each class, without the rows that miss it."""
        classes, values = self.training.classes, len(self.training.data.domain.features[index].values)
        bins = (self.column(index).astype(np.int64) + 1) * classes + self.labels
        return self.tally(bins, (values + 1) * classes).reshape(-1, classes)[1:]

    def shares(self, split: Split, fill: Fill) -> Counts:
        """For each branch and class, how much of a row goes there if it misses the feature."""
        by_value = fill(self.known(split.column))
        by_branch = np.zeros((split.arity, self.training.classes), by_value.dtype)
        np.add.at(by_branch, split.branches(np.arange(len(by_value))), by_value)
        return by_branch

    def parts(self, split: Split) -> list["Rows"]:
        """The rows that go down each branch."""
        branches = split.branches(self.column(split.column))
        if not self.training.fill or (branches >= 0).all():
            return [self._part(branches == branch) for branch in range(split.arity)]
        return [
            self._part(np.where(branches < 0, shares[self.labels], branches == branch))
            for branch, shares in enumerate(self.shares(split, self.training.fill))
        ]

    def branch_counts(self, split: Split) -> tuple[tuple[Rational, ...], ...]:
        """The count of each class on each branch that some row takes."""
        return tuple(part.counts for part in self.parts(split) if len(part.indices))

    def _part(self, amounts: Counts) -> "Rows":
        kept = amounts.nonzero()[0]
        weights = None if self.weights is None else self.weights[kept]
        if amounts.dtype == object:
            weights = amounts[kept] * (Fraction(1) if weights is None else weights)
            if any(weight.denominator.bit_length() > WEIGHT_DIGITS * 10 // 3 for weight in weights):
                raise LimitError(
                    f"the fractions of rows pass {WEIGHT_DIGITS:,} digits at depth {self.depth + 1}",
                    Advice("set a lower {}, or choose another {}", max_depth=..., fill=...),
                )
        return Rows(self.training, self.indices[kept], weights, self.depth + 1, self.majority)

    def node(self, decision: Decision) -> TreeNode:
        """The node that decides so about these rows."""
        if not isinstance(decision, Split):
            return TreeNode(self.depth, self.counts, self.majority if decision is None else decision)
        # A new instance has no class to go by.
        fill = commonest if self.training.fill is commonest_in_class else self.training.fill
        shares = self.shares(decision, fill)[:, 0].tolist() if fill else ()
        return TreeNode(self.depth, self.counts, self.majority, decision, tuple(shares))


def filled_once(training: TrainingSet) -> TrainingSet:
    """The table with every missing value filled as it would be at the root."""
    data, codes = training.data, training.data.codes.copy()
    if training.fill:
        for index, column in enumerate(codes.T):
            usual = training.fill(training.root().known(index)).argmax(axis=0)
            column[column < 0] = usual[data.labels[column < 0]]
    return TrainingSet(replace(data, codes=codes), training.fill_name)
