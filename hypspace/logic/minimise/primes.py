"""Prime implicants: the largest terms that hold some of the on-set and none of the off-set.

Each feature is an axis cut into cells. A point is one cell on each axis. A term allows a set of cells on each
axis, held as a bit mask: one or all of a named feature's values, or an interval of a numeric feature's.
"""

import math
import operator
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cache, reduce
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from hypspace.data import Codes, Domain, Feature, NumericFeature
from hypspace.errors import LimitError
from hypspace.limits import check_time
from hypspace.logic.arithmetic import Column, compare
from hypspace.logic.evaluation import InstanceSets, Truths, evaluate
from hypspace.logic.rules import Mention, Rule, Threshold, all_of, any_of, literal
from hypspace.solvers.bdd import Diagram
from hypspace.solvers.integers import as_mask, bits

# The terms that are tested all at once, and the cells on one of their axes.
ENUMERATED_TERMS, ENUMERATED_CELLS = 5_000_000, 99
# The prime implicants that are kept otherwise, and the cells that a numeric feature may be cut into.
PRIMES, NUMERIC_CELLS = 200_000, 2_000

Point: TypeAlias = Sequence[int]
Term: TypeAlias = tuple[int, ...]
# An axis, and the cells of it that are allowed.
Literal: TypeAlias = tuple[int, int]


@dataclass(frozen=True)
class FeatureAxis:
    """A feature whose literals are `Feature=value`. `starts` holds the code of each cell's first value."""

    feature: Feature
    starts: Sequence[int]

    @property
    def everything(self) -> int:
        """The mask that rules nothing out."""
        return (1 << len(self.starts)) - 1

    def masks(self) -> list[int]:
        """The masks that a term can have here."""
        return list(dict.fromkeys([*(1 << cell for cell in range(len(self.starts))), self.everything]))

    def wider(self, mask: int) -> list[int]:
        """The masks one step more general."""
        return [] if mask == self.everything else [self.everything]

    def literals_at(self, cell: int) -> list[int]:
        """The masks of the single literals that hold in a cell, the narrowest first."""
        return [1 << cell] if len(self.starts) > 1 else []

    def cost(self, mask: int) -> int:
        """How many literals a mask takes."""
        return int(mask != self.everything)

    def literals(self, mask: int, *, negated: bool = False) -> list[Rule]:
        """The literals of a mask, or their negations."""
        if mask == self.everything:
            return []
        name, values, code = self.feature.name, self.feature.values, mask.bit_length() - 1
        if negated and len(values) > 2:
            return [~literal(name, values[code])]
        return [literal(name, values[1 - code if negated else code])]


@dataclass(frozen=True)
class OrderedAxis(FeatureAxis):
    """A numeric feature, whose literals are bounds. `cuts[i]` holds in the cells up to the i-th."""

    cuts: Sequence[Threshold]

    def masks(self) -> list[int]:
        return [(2 << last) - (1 << first) for last in range(len(self.starts)) for first in range(last + 1)]

    def wider(self, mask: int) -> list[int]:
        return [grown for grown in (mask | mask >> 1, (mask | mask << 1) & self.everything) if grown != mask]

    def literals_at(self, cell: int) -> list[int]:
        uppers = [(2 << last) - 1 for last in range(cell, len(self.starts) - 1)]
        return uppers + [self.everything >> first << first for first in range(cell, 0, -1)]

    def cost(self, mask: int) -> int:
        return (not mask & 1) + (mask.bit_length() < len(self.starts))

    def literals(self, mask: int, *, negated: bool = False) -> list[Rule]:
        cells = cell_range(mask)
        bounds = [self.cuts[cells.start - 1].opposite()] if cells.start else []
        bounds += self.cuts[cells.stop - 1 : cells.stop]
        return [bound.opposite() if negated else bound for bound in bounds]


def cell_range(mask: int) -> slice:
    """The cells of a mask, which are always next to each other."""
    return slice((mask & -mask).bit_length() - 1, mask.bit_length())


def axes_of(domain: Domain, rule: Rule | None = None) -> list[FeatureAxis]:
    """An axis for each feature. One that a rule only compares with numbers is cut at those alone."""
    mentions: Counter[str] = Counter()
    bounds: dict[str, list[Threshold]] = defaultdict(list)
    for part in rule.walk() if rule and domain.has_numbers else ():
        match part:
            case Threshold(((1, Column(name)),)):
                check_time()
                bounds[name].append(part)
            case Mention(name):
                mentions[name] += 1
    only_bounded = {name: own for name, own in bounds.items() if len(own) == mentions[name]}
    return [_axis(feature, only_bounded.get(feature.name)) for feature in domain]


def _axis(feature: Feature, bounds: Sequence[Threshold] | None) -> FeatureAxis:
    if not isinstance(feature, NumericFeature):
        return FeatureAxis(feature, range(len(feature.values)))
    if bounds:
        line = Domain([feature])
        uppers = [bound if "<" in bound.comparison else bound.opposite() for bound in dict.fromkeys(bounds)]
        cuts = {int(evaluate(upper, line, line.all_codes()).sum()): upper for upper in uppers}
    else:
        first_values = feature.values[: NUMERIC_CELLS + 1]
        cuts = {code: compare(feature.name, "<=", value) for code, value in enumerate(first_values, 1)}
    starts = sorted(cuts.keys() - {0, len(feature.values)})
    if len(starts) >= NUMERIC_CELLS:
        raise LimitError(
            f"a minimal formula can tell apart {NUMERIC_CELLS:,} values of a number, and {feature.name} has "
            f"{len(feature.values):,}; round it or cut it into bins"
        )
    return OrderedAxis(feature, [0, *starts], [cuts[start] for start in starts])


def can_enumerate_terms(axes: Sequence[FeatureAxis]) -> bool:
    """Whether there are few enough terms to try each."""
    # An array has at most 64 axes, and a feature with a single cell takes one too.
    if len(axes) >= 60 or any(len(axis.starts) > ENUMERATED_CELLS for axis in axes):
        return False
    return math.prod(len(axis.masks()) for axis in axes) <= ENUMERATED_TERMS


def enumerate_primes(axes: Sequence[FeatureAxis], positive: Truths, negative: Truths) -> list[Term]:
    """The primes that hold some positive point, given grids of the positive and the negative points.

    This tests every term at once: 3^n of them on n Boolean features.
    """
    masks = [axis.masks() for axis in axes]
    # One byte for each term: bit 0 if it holds a positive point, and bit 1 if a negative one.
    holds = np.asarray(positive + 2 * negative.astype(np.uint8), np.uint8)
    for index in reversed(range(len(axes))):
        check_time()
        cells = np.moveaxis(holds, index, 0)
        holds = np.stack([np.bitwise_or.reduce(cells[cell_range(mask)]) for mask in masks[index]], index)
    prime, not_implicant = holds == 1, holds != 1
    for index, axis in enumerate(axes):
        numbers = {mask: number for number, mask in enumerate(masks[index])}
        before = (slice(None),) * index
        for mask, number in numbers.items():
            check_time()
            for wider in axis.wider(mask):
                prime[(*before, number)] &= not_implicant[(*before, numbers[wider])]
    return [tuple(map(list.__getitem__, masks, found)) for found in np.argwhere(prime).tolist()]


def minimal_hitting_sets(excludes: Sequence[int], points: int) -> Iterator[list[int]]:
    """The sets of literals that exclude every one of some points, with no literal to spare.

    `points` is a bit mask, and so is `excludes[i]`, the points that the i-th literal excludes. Each chosen
    literal must keep a point that it alone excludes, which prunes the search (Murakami and Uno, 2014).

    >>> sorted(minimal_hitting_sets([0b01, 0b10, 0b11], points=0b11))
    [[0, 1], [2]]
    """
    waiting: list[tuple[list[int], list[int], int, int]] = [([], [], points, (1 << len(excludes)) - 1)]
    while waiting:
        chosen, alone, left, allowed = waiting.pop()
        check_time(work=10 + allowed.bit_count() if left else 10)
        if not left:
            yield chosen
            continue
        first = left & -left
        for index in bits(allowed):
            if excludes[index] & first:
                allowed ^= 1 << index
                kept = [own & ~excludes[index] for own in alone]
                if all(kept):
                    newly = left & excludes[index]
                    waiting.append(([*chosen, index], [*kept, newly], left & ~newly, allowed))


def check_primes(primes: Sized) -> None:
    """Give up if time is out, or the primes found so far are too many to keep."""
    check_time()
    if len(primes) > PRIMES:
        raise LimitError(f"there are more than {PRIMES:,} prime implicants; use fewer features")


class OnOffSets(ABC):
    """Positive and negative points in a grid. All other points are don't-cares.

    Sets of points have `&`, `|` and `~`, and are false when empty. They are bit masks over the rows of a
    table, or decision diagrams where a rule has too many instances to list.
    """

    def __init__(self, axes: Sequence[FeatureAxis], positive: Any, negative: Any) -> None:
        self.axes, self.positive, self.negative = axes, positive, negative
        self.where = cache(self._where)

    @abstractmethod
    def _where(self, index: int, mask: int) -> Any:
        """The points whose cell on one axis is in a mask."""

    @abstractmethod
    def pick(self, points: Any) -> Point:
        """One of some points."""

    @abstractmethod
    def all_primes(self) -> Iterable[Term]:
        """Every prime implicant that holds some positive point."""

    def literal_count(self, term: Term) -> int:
        """How many literals a term has."""
        return sum(axis.cost(mask) for axis, mask in zip(self.axes, term, strict=True))

    def as_rule(self, term: Term, negated: bool = False) -> Rule:
        """A term as a conjunction; or if `negated`, the disjunction that holds everywhere outside it."""
        tests = (axis.literals(mask, negated=negated) for axis, mask in zip(self.axes, term, strict=True))
        return (any_of if negated else all_of)(chain.from_iterable(tests))

    def simplicity(self, term: Term) -> tuple[int, list[bool], Term]:
        """The key that sorts terms by their number of literals, and then in column order."""
        untested = [mask == axis.everything for axis, mask in zip(self.axes, term, strict=True)]
        return self.literal_count(term), untested, term

    def add_primes(self, points: Iterable[Point], primes: set[Term]) -> None:
        """Add to `primes` at least those that hold any of some points."""
        if not primes:
            primes.update(self.all_primes())

    def inside(self, term: Term, points: Any) -> Any:
        """Those of some points that a term holds."""
        tested = [index for index, axis in enumerate(self.axes) if term[index] != axis.everything]
        return reduce(operator.and_, (self.where(index, term[index]) for index in tested), points)

    def outside(self, points: Any, term: Term) -> Any:
        """Those of some points that a term does not hold."""
        return points & ~self.inside(term, points)

    def good_prime(self, wanted: Any) -> Term:
        """A prime implicant that holds some of the wanted points, found quickly."""
        return self.widened(tuple(1 << cell for cell in self.pick(wanted)))

    def widened(self, term: Term) -> Term:
        """A prime implicant that includes a term."""
        for index in reversed(range(len(term))):
            while wider := self._widening(term, index):
                term = wider
        return term

    def _widening(self, term: Term, index: int) -> Term | None:
        """The term, one step wider on one axis, if it can be so and still hold no negative point."""
        for mask in self.axes[index].wider(term[index]):
            check_time()
            if not self.inside(wider := (*term[:index], mask, *term[index + 1 :]), self.negative):
                return wider
        return None


class ListedOnOffSets(OnOffSets):
    """Points in a table, with a row of cells for each."""

    def __init__(self, axes: Sequence[FeatureAxis], cells: Codes, positive: Truths) -> None:
        super().__init__(axes, as_mask(positive), as_mask(~positive))
        self.cells, self.is_positive = cells, positive

    def _where(self, index: int, mask: int) -> int:
        column, allowed = self.cells[:, index], cell_range(mask)
        return as_mask((allowed.start <= column) & (column < allowed.stop))

    def pick(self, points: int) -> Point:
        return self.cells[(points & -points).bit_length() - 1].tolist()

    def all_primes(self) -> Iterable[Term]:
        if not can_enumerate_terms(self.axes):
            primes: set[Term] = set()
            self.add_primes(self.cells[self.is_positive].tolist(), primes)
            return primes
        grids = np.zeros((2, *(len(axis.starts) for axis in self.axes)), bool)
        grids[(self.is_positive.astype(int), *self.cells.T)] = True
        return enumerate_primes(self.axes, grids[1], grids[0])

    def add_primes(self, points: Iterable[Point], primes: set[Term]) -> None:
        """A sparse table has too many in all. At one point, each is a minimal hitting set of the off-set."""
        for literals in map(self._literals_at, points):
            excludes = [self.negative & ~self.where(*literal) for literal in literals]
            for chosen in minimal_hitting_sets(excludes, self.negative):
                term = self._term(literals[number] for number in chosen)
                # No literal can be dropped, but a bound on a number might still be loosened.
                if not any(self._widening(term, index) for index in range(len(term))):
                    primes.add(term)
                    check_primes(primes)

    def good_prime(self, wanted: int) -> Term:
        """Keep adding the literal that leaves the largest share of wanted points."""
        literals, chosen, unwanted = self._literals_at(self.pick(wanted)), [], self.negative

        def precision(literal: Literal) -> tuple[float, int]:
            kept, let_in = ((points & self.where(*literal)).bit_count() for points in (wanted, unwanted))
            return kept / (kept + let_in + 1), kept

        while unwanted:
            check_time()
            literals = [literal for literal in literals if unwanted & ~self.where(*literal)]
            chosen.append(max(literals, key=precision))
            wanted, unwanted = (points & self.where(*chosen[-1]) for points in (wanted, unwanted))
        return self.widened(self._term(chosen))

    def _literals_at(self, point: Point) -> list[Literal]:
        return [(at, mask) for at, cell in enumerate(point) for mask in self.axes[at].literals_at(cell)]

    def _term(self, literals: Iterable[Literal]) -> Term:
        masks = [axis.everything for axis in self.axes]
        for index, mask in literals:
            masks[index] &= mask
        return tuple(masks)


class BddOnOffSets(OnOffSets):
    """Points as decision diagrams."""

    def __init__(self, axes: Sequence[FeatureAxis], rule: Rule, domain: Domain) -> None:
        self._sets = InstanceSets(domain, [rule])
        positive = self._sets.meaning(rule)
        super().__init__(axes, positive, ~positive)

    def _where(self, index: int, mask: int) -> Diagram:
        axis, cells = self.axes[index], cell_range(mask)
        starts = [*axis.starts, len(axis.feature.values)]
        return self._sets.coded(axis.feature.name, starts[cells.start], starts[cells.stop])

    def pick(self, points: Diagram) -> Point:
        codes = next(self._sets.codes(points))
        return [bisect_right(axis.starts, code) - 1 for axis, code in zip(self.axes, codes, strict=True)]

    def all_primes(self) -> Iterable[Term]:
        """Choose a mask for one axis after another (Coudert and Madre, 1992).

        The negative points inside the mask are the off-set for the rest of the term. Mask and rest make a
        prime if the rest is a prime for that off-set, and not also for the off-set of a wider mask.
        """
        order = [self._sets.domain.index(name) for name in self._sets.fields]
        # For each axis: the off-sets that reach it, and what each mask leaves of them.
        levels: list[dict[Diagram, dict[int, Diagram]]] = []
        off_sets = {self.negative}
        for index, field in zip(order, self._sets.fields.values(), strict=True):
            inside = {mask: self.where(index, mask) for mask in self.axes[index].masks()}
            levels.append({})
            for off in off_sets:
                levels[-1][off] = {mask: (off & inside[mask]).exists(field.variables) for mask in inside}
            off_sets = {left for choices in levels[-1].values() for left in choices.values()}

        primes: dict[Diagram, set[Term]] = {off: set() if off else {()} for off in off_sets}
        for index, level in zip(reversed(order), reversed(levels), strict=True):
            below, primes = primes, {off: set() for off in level}
            for off, left in level.items():
                for mask in left:
                    wider = [below[left[each]] for each in self.axes[index].wider(mask)]
                    primes[off].update((mask, *rest) for rest in below[left[mask]].difference(*wider))
                    check_primes(primes[off])
        columns = sorted(range(len(order)), key=order.__getitem__)
        return [tuple(term[column] for column in columns) for term in primes[self.negative]]
