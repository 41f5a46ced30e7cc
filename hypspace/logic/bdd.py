"""A rule as a decision diagram over its instances, so that no truth table is needed."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partialmethod
from itertools import product
from typing import Any

from hypspace.data import Domain, Value
from hypspace.errors import LimitError
from hypspace.limits import MORE_NODES, check_time, max_nodes
from hypspace.logic import rules
from hypspace.logic.arithmetic import Sum
from hypspace.logic.meaning import COMPARISONS, Algebra, Weighted
from hypspace.logic.rules import Expression, Quantity, Rule
from hypspace.solvers.bdd import BitField, Diagram


class InstanceSets(Algebra):
    """Sets of instances. The code of a feature's value is written in binary, with a variable for each bit.

    Codes past a feature's last value stand for that value, so every assignment is an instance.
    """

    def __init__(self, domain: Domain, given: Iterable[Rule]) -> None:
        self.domain = domain
        # Features that are mentioned together are kept together, which keeps diagrams small.
        names = dict.fromkeys(name for rule in given for name in _mentions(rule))
        names |= dict.fromkeys(name for dependency in domain.dependencies for name in dependency.names)
        bits = [range((len(domain[name].values) - 1).bit_length()) for name in names]
        self.diagrams, fields = BitField.in_a_row(bits)
        self.fields = dict(zip(names, fields, strict=True))

    def constant(self, value: bool) -> Diagram:
        return self.diagrams.true if value else self.diagrams.false

    def among(self, feature: str, values: Sequence[Value]) -> Diagram:
        codes = map(self.domain[feature].code, set(values).intersection(self.domain[feature].values))
        return self.diagrams.any_of([self.coded(feature, code, code + 1) for code in codes])

    def coded(self, feature: str, start: int, stop: int) -> Diagram:
        """Where the code of a feature's value is in `range(start, stop)`."""
        field, is_last = self.fields[feature], stop == len(self.domain[feature].values)
        return _from(field, start) if is_last else _from(field, start) - _from(field, stop)

    def count(self, instances: Diagram) -> int:
        """The size of a set of instances."""
        unmentioned = self.domain.size // self.domain.only(self.fields).size
        return (instances & self._possible).count() * unmentioned

    def codes(self, instances: Diagram) -> Iterator[list[int]]:
        """The instances of a set, as codes. A feature that no rule mentions has its first value."""
        for values in (instances & self._possible).assignments():
            yield [self.fields[name].read(values) if name in self.fields else 0 for name in self.domain.names]

    @cached_property
    def _possible(self) -> Diagram:
        """One assignment for each instance that the domain's dependencies allow."""
        spare = [_from(field, len(self.domain[name].values)) for name, field in self.fields.items()]
        possible = ~self.diagrams.any_of(spare)
        for each in self.domain.dependencies:
            fields = [self.fields[name] for name in each.names]
            rows = [self.join("∧", map(BitField.equal_to, fields, codes)) for codes in each.listed().tolist()]
            possible &= self.diagrams.any_of(rows)
        return possible

    def threshold(self, terms: Weighted, comparison: str, bound: Fraction) -> Diagram:
        scaled = [self.meaning(term) * weight for weight, term in _heaviest_first(terms)]
        outcomes = [list(each.where.items()) for each in scaled]
        return self.total_passes(outcomes, lambda total: COMPARISONS[comparison](total, bound))

    def number(self, value: Fraction) -> "_Amounts":
        return _Amounts(self, {value: self.constant(True)})

    def column(self, feature: str) -> "_Amounts":
        values: Any = enumerate(self.domain[feature].values)
        return _Amounts(self, {value: self.coded(feature, code, code + 1) for code, value in values})

    def indicator(self, holds: Diagram) -> "_Amounts":
        return _Amounts(self, {Fraction(1): holds, Fraction(0): ~holds})

    def step(self, states: int = 1) -> None:
        check_time()
        # A state takes about ten times the memory of a node.
        if 10 * states > max_nodes():
            reason = f"a sum in the rule has too many running totals for the limit of {max_nodes():,} nodes"
            raise LimitError(reason, MORE_NODES)


@dataclass(frozen=True)
class _Amounts:
    """A quantity as the values that it takes, each with the instances `where` it does."""

    sets: InstanceSets
    where: dict[Fraction, Diagram]

    def _combined(self, combine: Callable[[Any, Any], Fraction], other: Any) -> "_Amounts":
        other = other if isinstance(other, _Amounts) else self.sets.number(other)
        merged: dict[Fraction, Diagram] = {}
        for (first, here), (second, there) in product(self.where.items(), other.where.items()):
            self.sets.step(len(merged))
            if together := here & there:
                value = combine(first, second)
                merged[value] = merged[value] | together if value in merged else together
        return _Amounts(self.sets, merged)

    __add__ = partialmethod(_combined, operator.add)
    __mul__ = partialmethod(_combined, operator.mul)
    __truediv__ = partialmethod(_combined, operator.truediv)
    __pow__ = partialmethod(_combined, operator.pow)


def _from(field: BitField, start: int) -> Diagram:
    """True where a field holds `start` or more."""
    if start >= 1 << len(field.bits):
        return field.diagrams.false
    reached = field.diagrams.true
    for bit in reversed(field.bits):
        reached = field.has(bit) & reached if start >> bit & 1 else field.has(bit) | reached
    return reached


def _heaviest_first(terms: Weighted) -> list[tuple[Fraction, Quantity]]:
    """Heavy terms settle a sum early: two binary numbers are then compared from their highest bits."""
    return sorted(terms, key=lambda term: -abs(term[0]))


def _mentions(part: Expression) -> Iterator[str]:
    if isinstance(part, rules.Mention):
        yield part.feature
    elif isinstance(part, rules.Threshold):
        part = Sum(tuple(_heaviest_first(part.terms)))
    for each in part.parts():
        yield from _mentions(each)
