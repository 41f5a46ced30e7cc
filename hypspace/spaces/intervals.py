"""Rays, intervals and unions of intervals on a line (Abu-Mostafa, Magdon-Ismail and Lin, 2012, chapter 2).

Read from left to right, each is a labelling of the values that changes only so many times. A ray or an
interval is negative far to the left, so a positive first value counts as a change. In a *signed* space it
does not, which adds the complements.
"""

import math
from collections.abc import Container, Iterator, Mapping
from functools import partial, reduce
from itertools import combinations, pairwise
from operator import xor
from typing import Any, ClassVar

import numpy as np

from hypspace.data import Dataset, Domain, Instance, NumericFeature
from hypspace.errors import Advice
from hypspace.limits import check_time
from hypspace.logic.rules import Among, Rule, any_of
from hypspace.report import readable
from hypspace.versions import ClosedForm, ClosestRule, Counted, KSpace, Space, TruthTables
from hypspace.versions.engines.listed import check_buildable
from hypspace.versions.engines.literals import run_of_values

# The largest number of the number game.
LARGEST_NUMBER = 10_000
_SIGNED = "Start with either label, and change it in at most 2·K of the n - 1 gaps."
# The indices of the values at which the label changes, and whether the first value is negative.
Labelling = tuple[tuple[int, ...], bool]


def _formulas(size: str, changes: str, shattered: str, least: int = 1) -> tuple[ClosedForm, ClosedForm]:
    alternating = "One more value cannot be labelled +, -, + and so on, as that takes too many changes."
    return ClosedForm(size, changes), ClosedForm(shattered, alternating, least)


def _to_rule(domain: Domain, labelling: Labelling) -> Rule:
    """A test for each run of positive values."""
    changes, starts_negative = labelling
    runs = list(pairwise((0, *changes, domain.size)))[starts_negative::2]
    return any_of(run_of_values(domain.features[0], first, stop - 1) for first, stop in runs)


class LineSpace(Space):
    """The labellings of one numeric feature with at most `most_changes` changes."""

    most_changes: int
    signed: ClassVar[bool] = False
    advice = (Advice("or give such a feature, as with {}", values={"x": "1..10"}),)
    n_counts = "values of one numeric feature"
    order = "fewest end points first"
    convention = "An end point is one of the feature's values, and the empty concept is included."

    def size_argument(self, domain: Domain) -> str:
        terms = [math.comb(domain.size - 1, changes) for changes, _ in self._shapes(domain)]
        total = f"{' + '.join(map(readable, terms))} = {readable(sum(terms))}"
        return f"Choose the first label, and the gaps between values at which it changes: {total}."

    def objection(self, domain: Domain) -> str | None:
        if len(domain) == 1 and isinstance(domain.features[0], NumericFeature):
            return None
        return "needs just one feature, a numeric one"

    def size(self, domain: Domain) -> int:
        return sum(math.comb(domain.size - 1, changes) for changes, _ in self._shapes(domain))

    def members(self, domain: Domain) -> Iterator[Rule]:
        return (_to_rule(domain, each) for each in self._labellings(domain))

    def listing(self, domain: Domain) -> TruthTables:
        size, everything = self.size(domain), (1 << domain.size) - 1
        check_buildable(self.name, size, domain)
        tables = {}
        for changes, starts_negative in self._labellings(domain):
            # Each change flips all the values from it on.
            flips = (everything >> index << index for index in changes)
            tables[reduce(xor, flips, 0 if starts_negative else everything)] = changes, starts_negative
        return TruthTables.of_masks(domain, tables, partial(_to_rule, domain))

    def witness(self, data: Dataset) -> Rule | None:
        best = self.search_closest(data)
        return None if best.errors else best.rule

    def search_closest(self, data: Dataset) -> ClosestRule:
        """By dynamic programming over the values, keeping the best labelling so far of each shape."""
        values, ranks = np.unique(data.codes[:, 0], return_inverse=True)
        positives = np.bincount(ranks[data.positive], minlength=len(values)).tolist()
        negatives = np.bincount(ranks[~data.positive], minlength=len(values)).tolist()
        shapes = set(self._shapes(data.domain))
        best: dict[tuple[int, bool], tuple[int, tuple[int, ...]]]
        best = {shape: (0, ()) for shape in shapes if shape[0] == 0}
        # Before each value that occurs, the label may change. Of the places for that, the first is taken.
        indices = [int(values[:1].any()), *(values + 1).tolist()]
        for index, *wrong in zip(indices, negatives, positives, strict=False):
            check_time(work=len(best))
            for (n, start), (errors, at) in list(best.items()):
                if index and (n + 1, start) in shapes:
                    changed = errors, (*at, index)
                    best[n + 1, start] = min(changed, best.get((n + 1, start), changed))
            for (n, start), (errors, at) in best.items():
                best[n, start] = errors + wrong[(n + start) % 2], at
        errors, _, start, changes = min((errors, n, start, at) for (n, start), (errors, at) in best.items())
        return ClosestRule(_to_rule(data.domain, (changes, start)), errors, True)

    def shattered(self, domain: Domain) -> Counted[Instance]:
        """One more value cannot be labelled alternately, starting with a positive one."""
        return Counted.of(*zip(domain.features[0].values[: self.most_changes + self.signed]))

    def _shapes(self, domain: Domain) -> Iterator[tuple[int, bool]]:
        """Each number of changes between values, with whether the first value may then be negative."""
        for changes in range(min(self.most_changes, domain.size - 1) + 1):
            if self.signed or changes < self.most_changes:
                yield changes, False
            yield changes, True

    def _labellings(self, domain: Domain) -> Iterator[Labelling]:
        for count, starts_negative in self._shapes(domain):
            for changes in combinations(range(1, domain.size), count):
                check_time(work=1)
                yield changes, starts_negative


class Rays(LineSpace):
    """Everything from some value up."""

    name = "rays"
    nouns = ("positive ray", "positive rays")
    meaning = "accepts the values from some value up. The rule `false` counts too"
    most_changes = 1
    size_in_n, vc_in_n = _formulas("n + 1", "It starts at one of the n values, or nowhere.", "1")


class SignedRays(Rays):
    """Everything from some value up, or down."""

    name = "signed-rays"
    nouns = ("ray", "rays")
    meaning = "accepts the values from some value up, or from some value down. The rule `false` counts too"
    signed = True
    size_in_n, vc_in_n = _formulas(
        "2*n", "It is constant, or goes up or down from one of n - 1 gaps.", "2", least=2
    )


class Intervals(LineSpace):
    """Everything between two values.

    >>> list(Intervals().over(Domain([NumericFeature("x", [1, 2, 3])])))
    [true, false, x <= 1, x <= 2, x >= 2, x >= 3, x=2]
    """

    name = "intervals"
    nouns = ("interval", "intervals")
    meaning = "accepts the values between two ends. The rule `false` counts too"
    most_changes = 2
    size_in_n, vc_in_n = _formulas(
        "n*(n + 1)/2 + 1", "It is two ends, which may be one value, or empty.", "2", least=2
    )


class SignedIntervals(Intervals):
    """Everything inside an interval, or outside it."""

    name = "signed-intervals"
    nouns = ("signed interval", "signed intervals")
    meaning = "accepts just the values inside an interval, or just those outside it"
    signed = True
    size_in_n, vc_in_n = _formulas("n**2 - n + 2", _SIGNED.replace("2·K", "2"), "3", least=3)


class IntervalUnions(KSpace, LineSpace):
    """Unions of at most K intervals."""

    pattern = "K-intervals"
    nouns = ("K-interval rule", "K-interval rules")
    meaning = "joins at most K intervals with `or`"
    size_in_n, vc_in_n = _formulas(
        "Sum(binomial(n, i), (i, 0, 2*K))",
        "Start negative, and change the label before at most 2·K of the n values.",
        "Min(n, 2*K)",
    )

    @property
    def most_changes(self) -> int:  # type: ignore[override]
        return 2 * self.k


class SignedIntervalUnions(IntervalUnions):
    """Unions of at most K intervals, and their complements."""

    pattern = "signed-K-intervals"
    nouns = ("signed K-interval rule", "signed K-interval rules")
    meaning = "joins at most K intervals with `or`, or is the negation of such a rule"
    signed = True
    size_in_n, vc_in_n = _formulas("2*Sum(binomial(n - 1, i), (i, 0, 2*K))", _SIGNED, "Min(n, 2*K + 1)")


class NumberConcepts(Space):
    """The arithmetic concepts of the number game (Tenenbaum, 1999), on one feature of whole numbers."""

    name = "number-concepts"
    nouns = ("number concept", "number concepts")
    meaning = (
        "is the even numbers, the odd ones, the squares, the cubes, the primes, the multiples of one of 3 "
        "to 10, the numbers that end in one of 1 to 9, the powers of one of 2 to 10, or all numbers"
    )
    convention = "Powers start with the first, so 1 is none. Concepts that have no value here are left out."
    order = "in the usual order"
    advice = (Advice("or give the range, as with {}", values={"n": "1..100"}),)

    def objection(self, domain: Domain) -> str | None:
        # On the few numbers that a table happens to hold, most concepts would be the same.
        values: Any = domain.features[0].values if len(domain) == 1 and domain.has_numbers else ()
        is_in_range = len(values) >= 10 and 0 <= values[0] < values[-1] <= LARGEST_NUMBER
        if is_in_range and values == tuple(range(int(values[0]), int(values[-1]) + 1)):
            return None
        return f"needs just one feature, a range of 10 or more whole numbers from 0 to {LARGEST_NUMBER:,}"

    def rules(self, domain: Domain) -> Iterator[Rule]:
        return iter(self.names(domain))

    def names(self, domain: Domain) -> Mapping[Rule, str]:
        values: Any = domain.features[0].values
        top = int(values[-1]) + 1
        composite = {n for factor in range(2, math.isqrt(top) + 1) for n in range(factor**2, top, factor)}
        concepts: dict[str, Container[int]] = {
            "even numbers": range(0, top, 2),
            "odd numbers": range(1, top, 2),
            "squares": {root**2 for root in range(top)},
            "cubes": {root**3 for root in range(top)},
            "primes": set(range(2, top)) - composite,
            **{f"multiples of {factor}": range(0, top, factor) for factor in range(3, 11)},
            **{f"ending in {digit}": range(digit, top, 10) for digit in range(1, 10)},
            **{f"powers of {base}": {base**k for k in range(1, top.bit_length())} for base in range(2, 11)},
            "all numbers": range(top),
        }
        names: dict[Rule, str] = {}
        for name, numbers in concepts.items():
            if members := tuple(value for value in values if int(value) in numbers):
                names.setdefault(Among(domain.names[0], members), name)
        return names
