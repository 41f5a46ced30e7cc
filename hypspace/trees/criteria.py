"""How good a split is: gain and gain ratio (Quinlan, 1986), Gini and majority error (Breiman et al., 1984).

Floating point rules out the splits that are plainly worse. Exact arithmetic decides among the rest, so that
gains tie when they are equal, and not when they round alike.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, Context, Decimal, getcontext, localcontext
from fractions import Fraction
from functools import cached_property, lru_cache, total_ordering
from itertools import groupby, product
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.errors import unknown
from hypspace.limits import check_time
from hypspace.solvers.integers import scale_to_integers
from hypspace.trees.rows import Counts, Rational
from hypspace.trees.splits import Branches, Candidates, Indices

# Pairs (c, x), which stand for the sum of c·ln x.
Logs: TypeAlias = tuple[tuple[int, int], ...]
# The coefficient of each product of logarithms, by the numbers whose logarithms they are.
LogPolynomial: TypeAlias = Counter[tuple[int, ...]]
Floats: TypeAlias = NDArray[np.float64]
# Far more than rounding can add to a gain.
_SLACK = 1e-10
_TINY = np.finfo(float).tiny


@total_ordering
@dataclass(frozen=True, eq=False)
class LogRatio:
    """A sum of logarithms over another, positive one. It compares exactly, with fractions too.

    The logarithms of coprime integers are independent over the rationals. So a sum of logarithms has one form
    over a coprime base, and comparing the forms decides equality.

    >>> LogRatio(((1, 6), (1, 2), (-1, 3)), ((1, 2),)) == 2
    True
    """

    above: Logs
    below: Logs

    def __float__(self) -> float:
        return float(self._value)

    def __eq__(self, other: object) -> bool:
        return self._compare(other) == 0 if isinstance(other, LogRatio | Rational) else NotImplemented

    def __lt__(self, other: "LogRatio | Rational") -> bool:
        return self._compare(other) < 0

    @cached_property
    def _value(self) -> Decimal:
        above, below = _over_coprimes(self.above, self.below)
        with localcontext(Context(30, Emax=MAX_EMAX)):
            return _evaluated(above) / _evaluated(below)

    def _compare(self, other: "LogRatio | Rational") -> Decimal:
        """A number with the sign of the difference."""
        if not isinstance(other, LogRatio):
            other = LogRatio(((other.numerator, 2),), ((other.denominator, 2),))
        if not math.isclose(self, other):
            return self._value - other._value
        # The sign of a/b − c/d is that of a·d − c·b.
        a, b, c, d = _over_coprimes(self.above, self.below, other.above, other.below)
        difference: LogPolynomial = Counter()
        for sign, left, right in ((1, a, d), (-1, c, b)):
            for p, q in product(left, right):
                difference[tuple(sorted(p + q))] += sign * left[p] * right[q]
        return _evaluated(difference)


def _coprime_base(numbers: Iterable[int]) -> list[int]:
    """Coprime integers of which each of the numbers is a product. Finding them needs no factoring."""
    base: list[int] = []
    waiting = set(numbers) - {1}
    while waiting:
        check_time()
        number = waiting.pop()
        sharer = next((factor for factor in base if math.gcd(factor, number) > 1), None)
        if sharer is None:
            base.append(number)
        else:
            base.remove(sharer)
            common = math.gcd(sharer, number)
            waiting |= {common, sharer // common, number // common} - {1}
    return base


def _over_coprimes(*sums: Logs) -> Iterator[LogPolynomial]:
    """Some sums of logarithms, written over one coprime base."""
    base = _coprime_base(number for logs in sums for _, number in logs)
    for logs in sums:
        coefficients: LogPolynomial = Counter()
        for (coefficient, number), factor in product(logs, base):
            while number % factor == 0:
                number //= factor
                coefficients[(factor,)] += coefficient
        yield coefficients


def _evaluated(polynomial: LogPolynomial) -> Decimal:
    """A value that is good to twenty digits, however many more that takes because its terms cancel."""
    digits = 45
    while any(polynomial.values()):
        with localcontext(Context(digits, Emax=MAX_EMAX)):
            terms = [_decimal(c) * math.prod(_ln(x, digits) for x in xs) for xs, c in polynomial.items()]
            if abs(total := sum(terms, Decimal())) > sum(map(abs, terms), Decimal()).scaleb(25 - digits):
                return total
        check_time()
        digits *= 2
    return Decimal()


def _decimal(number: int) -> Decimal:
    # Converting thousands of digits is slow, and only the first ones count.
    dropped = max(0, number.bit_length() - 4 * getcontext().prec)
    return (number >> dropped) * Decimal(2) ** dropped


@lru_cache(maxsize=4096)
def _ln(number: int, digits: int) -> Decimal:
    with localcontext(Context(digits, Emax=MAX_EMAX)):
        return _decimal(number).ln()


Exact: TypeAlias = Fraction | LogRatio


def figure(score: Exact) -> str:
    """A score to four decimals, after its fraction if it has a short one."""
    short = isinstance(score, Fraction) and 1 < score.denominator < 10_000
    return f"{score} = {float(score):.4f}" if short else f"{float(score):.4f}"


@dataclass(frozen=True)
class Criterion(ABC):
    """A measure of how mixed the classes are, and the score that it gives a split."""

    name: ClassVar[str]
    title: ClassVar[str]
    measure: ClassVar[str]
    score_name: ClassVar[str] = "gain"
    # On up to so many whole rows, scores that differ do so by more than `_SLACK`. A test lists them all.
    few_rows: ClassVar[int] = 12

    @abstractmethod
    def weighted_impurity(self, counts: Counts) -> Counts:
        """For each column of counts, its impurity times its size."""

    def remainder(self, branches: Branches) -> Any:
        """The impurity that a split leaves: the mean over its branches, weighted by their rows."""
        counts = np.array(branches, object).T * Fraction(1)
        return self.weighted_impurity(counts).sum() / counts.sum()

    def impurity(self, counts: Sequence[Rational]) -> Any:
        """How mixed some rows are, exactly. It is what a split with one branch leaves."""
        return self.remainder((tuple(counts),))

    def score(self, branches: Branches) -> Exact:
        """How good a split is. A gain is the impurity before it, less the remainder."""
        return self.impurity(_merged(branches)) - self.remainder(branches)

    def figures(self, branches: Branches) -> dict[str, Exact]:
        """The numbers that a student works out for a split, ending with its score."""
        return {"remainder": self.remainder(branches), self.score_name: self.score(branches)}

    def estimates(self, found: Candidates) -> tuple[Floats, Floats | float]:
        """Every score in floating point, and how far off it may be."""
        counts, totals = found.floats
        gained = self.weighted_impurity(totals)[found.nodes] - found.summed(self.weighted_impurity(counts))
        return gained / totals.sum(axis=0)[found.nodes], _SLACK

    def best(self, found: Candidates, among: Indices | None = None, by: Indices | None = None) -> Indices:
        """The splits that share the highest score, of all or `among` some, in the order of their columns.

        Each node has its own best, or each group `by` some other number that the splits have.
        """
        if not found:
            return found.nodes
        groups, (scores, slack) = found.nodes if by is None else by, self.estimates(found)
        if among is not None:
            scores = np.where(np.isin(np.arange(len(found)), among), scores, np.nan)
        reached = np.full(groups.max() + 1, -np.inf)
        np.fmax.at(reached, groups, scores - slack)
        close = found.in_order((scores + slack >= reached[groups]).nonzero()[0])

        doubtful = np.bincount(groups[close])[groups[close]] > 1
        if found.counts.dtype != object:
            doubtful &= found.totals.sum(axis=0)[found.nodes[close]] > self.few_rows
        beaten = []
        for _, rivals in groupby(close[doubtful].tolist(), groups.item):
            check_time()
            tables = {number: tuple(sorted(found.branches(number))) for number in rivals}
            # Most near ties are between splits with the same counts.
            if len(different := set(tables.values())) > 1:
                exact = {table: self.score(table) for table in different}
                top = max(exact.values())
                beaten += [number for number, table in tables.items() if exact[table] < top]
        return close[~np.isin(close, beaten)] if beaten else close


class Entropy(Criterion):
    """Information gain, in bits. Its sums are of logarithms, so it collects their terms."""

    name, title, measure = "entropy", "information gain", "entropy"

    def weighted_impurity(self, counts: Counts) -> Counts:
        return _x_log_x(counts.sum(axis=0)) - _x_log_x(counts).sum(axis=0)

    def remainder(self, branches: Branches) -> Exact:
        whole = _whole(branches)
        return LogRatio(_information(whole), ((sum(map(sum, whole)), 2),))

    def score(self, branches: Branches) -> Exact:
        whole = _whole(branches)
        return LogRatio(_gained(whole), ((sum(map(sum, whole)), 2),))


class GainRatio(Entropy):
    """Information gain over the entropy of the split itself, which holds back features with many values."""

    name, title, score_name = "gain-ratio", "gain ratio", "gain ratio"

    def score(self, branches: Branches) -> Exact:
        whole = _whole(branches)
        return LogRatio(_gained(whole), _information([list(map(sum, whole))]))

    def figures(self, branches: Branches) -> dict[str, Exact]:
        gain, information = Entropy().figures(branches), self.impurity([sum(branch) for branch in branches])
        return gain | {"split information": information, self.score_name: self.score(branches)}

    def estimates(self, found: Candidates) -> tuple[Floats, Floats | float]:
        (counts, totals), (gains, _) = found.floats, super().estimates(found)
        sizes = totals.sum(axis=0)[found.nodes]
        spread = np.maximum(np.log2(sizes) - found.summed(_x_log_x(counts.sum(axis=0))) / sizes, _SLACK)
        return gains / spread, _SLACK / spread


class Gini(Criterion):
    """The chance that two rows, drawn at random, differ in class."""

    name, title, measure = "gini", "Gini index", "Gini index"

    def weighted_impurity(self, counts: Counts) -> Counts:
        sizes = counts.sum(axis=0)
        return sizes - (counts**2).sum(axis=0) / np.where(sizes, sizes, 1)


class MajorityError(Criterion):
    """The share of the rows that are not of the commonest class."""

    name, title, measure = "majority-error", "majority error", "majority error"
    # On n rows, every score is a multiple of 1/n.
    few_rows = 10**9

    def weighted_impurity(self, counts: Counts) -> Counts:
        return counts.sum(axis=0) - counts.max(axis=0)


CRITERIA = {kind.name: kind() for kind in (Entropy, GainRatio, Gini, MajorityError)}


def criterion_named(name: str) -> Criterion:
    """The criterion with a name."""
    if name not in CRITERIA:
        raise unknown("criterion name", name, list(CRITERIA))
    return CRITERIA[name]


def _merged(branches: Sequence[Sequence[Any]]) -> list[Any]:
    return [sum(column) for column in zip(*branches, strict=True)]


def _whole(branches: Sequence[Sequence[Rational]]) -> list[list[int]]:
    """Counts scaled to whole numbers, which changes no score."""
    counts = iter(scale_to_integers(count for branch in branches for count in branch)[0])
    return [[next(counts) for _ in branch] for branch in branches]


def _information(branches: list[list[int]], sign: int = 1) -> Logs:
    """The sum of each branch's entropy times its size n, which is n·ln n − Σ c·ln c."""
    sizes = [(sign * size, size) for size in map(sum, branches)]
    return (*sizes, *((-sign * count, count) for branch in branches for count in branch if count))


def _gained(branches: list[list[int]]) -> Logs:
    return _information([_merged(branches)]) + _information(branches, sign=-1)


def _x_log_x(shares: Floats) -> Floats:
    return shares * np.log2(np.maximum(shares, _TINY))
