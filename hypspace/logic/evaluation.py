"""A rule on a domain: tying it to the features, and evaluating it on rows or as a decision diagram."""

import operator
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partialmethod
from itertools import product
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Codes, Domain, Feature, Instance, Value, parse_number
from hypspace.data.features import BooleanFeature, CategoricalFeature, NumericFeature
from hypspace.errors import Advice, InputError, LimitError, listing
from hypspace.limits import MANY_VALUES, MORE_NODES, check_time, max_nodes
from hypspace.logic import rules
from hypspace.logic.arithmetic import Column, Definition, Indicator, Quotient, Raised, Sum
from hypspace.logic.meaning import COMPARISONS, Algebra, Arrays, Weighted, quick_number
from hypspace.logic.rules import Expression, Quantity, Rule
from hypspace.logic.spellings import quoted, value_text
from hypspace.solvers.bdd import BitField, Diagram
from hypspace.solvers.integers import scale_to_integers

E = TypeVar("E", bound=Expression)


def bind(expression: E, domain: Domain) -> E:
    """Check every name and value against a domain, and write each literal as the feature's kind has it.

    So `Windy=yes` becomes `Windy`, and a numeric feature in a sum becomes its `Column`.
    """

    def visit(part: Any) -> Any:
        match part:
            case Definition(new, rules.Var(name)) if isinstance(domain[name], NumericFeature):
                return Definition(new, Column(name))
            case Column(name) | Indicator(rules.Var(name)):
                return _quantity(domain[name])
            case rules.Threshold(((weight, quantity),), bound, comparison):
                if (own := _name_of(quantity)) and isinstance(domain[own], CategoricalFeature):
                    passes, numbers = COMPARISONS[comparison], _numbers(domain[own]).items()
                    return rules.Among(own, tuple(each for each, n in numbers if passes(weight * n, bound)))
            case rules.Between():
                low, high = map(visit, part.operands)
                if isinstance(low, rules.Among):
                    return rules.Among(low.feature, tuple(each for each in low.values if each in high.values))
                return rules.Between((low, high))
            case rules.Var(name):
                return _truth(domain[name])
            case rules.Equals(name, value):
                values = _values(domain[name], [value])
                return rules.literal(name, values[0]) if len(values) == 1 else rules.Among(name, values)
            case rules.Among(name, values):
                return rules.Among(name, _values(domain[name], values))
            case rules.Case():
                return _case(domain[part.feature], part.map_parts(visit))
            case rules.Vector():
                literals = tuple(map(visit, part.operands))
                # A group of a hierarchy fills no single slot.
                grouped = any(isinstance(each, rules.Among) for each in literals)
                return rules.And(literals) if grouped else rules.Vector.over(domain, literals)
        return part.map_parts(visit)

    return visit(expression)


def _quantity(feature: Feature) -> Quantity:
    if isinstance(feature, CategoricalFeature):
        tests = ((number, rules.Equals(feature.name, value)) for value, number in _numbers(feature).items())
        return Sum(tuple((number, Indicator(test)) for number, test in tests))
    return Column(feature.name) if isinstance(feature, NumericFeature) else Indicator(_truth(feature))


def _numbers(feature: Feature) -> dict[Value, Any]:
    """The number that each value of a categorical feature spells, as the lengths 3, 4 and 5 do."""
    numbers = {value: parse_number(str(value)) for value in feature.values}
    if None in numbers.values():
        example = rules.Among(feature.name, feature.values[:2])
        raise InputError(f"the values of {feature.name} are no numbers, so name those meant, as in {example}")
    return numbers


def _truth(feature: Feature) -> Rule:
    if not isinstance(feature, BooleanFeature):
        example = rules.Equals(feature.name, feature.values[0])
        raise InputError(f"{feature.name} is not Boolean, so test it against a value, as in {example}")
    return rules.Var(feature.name)


def _values(feature: Feature, values: Iterable[Value]) -> tuple[Value, ...]:
    groups: dict[Any, Any] = dict(feature.hierarchy) if isinstance(feature, CategoricalFeature) else {}
    return tuple(dict.fromkeys(one for value in values for one in groups.get(value) or [feature.read(value)]))


def _case(feature: Feature, case: rules.Case) -> Rule:
    branches = {feature.read(value): branch for value, branch in case.branches}
    if len(branches) < len(case.branches):
        raise InputError(f"case {feature.name} has two branches for one value; keep one")
    if absent := [feature.spell(value) for value in feature.values if value not in branches]:
        raise InputError(f"case {feature.name} has no branch for {listing(absent)}; give each value one")
    if isinstance(feature, BooleanFeature):
        return rules.If(rules.Var(feature.name), branches[True], branches[False])
    return rules.Case(feature.name, tuple(branches.items()))


def guess_numbers(expression: E) -> E:
    """With no domain at hand, take a name in arithmetic as Boolean unless that would make no sense.

    It is numeric if it is raised to a power, divides, or is compared alone with a number outside 0 to 1.
    """
    numeric: set[str | None] = set()
    parts = list(expression.walk())
    for part in parts:
        match part:
            case Raised(quantity) | Quotient(_, quantity):
                numeric.add(_name_of(quantity))
            case rules.Threshold(((weight, quantity),), bound, comparison):
                if COMPARISONS[comparison](0, bound) == COMPARISONS[comparison](weight, bound):
                    numeric.add(_name_of(quantity))

    def visit(part: Any) -> Any:
        if name := _name_of(part):
            return Column(name) if name in numeric else Indicator(rules.Var(name))
        return part.map_parts(visit)

    return visit(expression) if any(map(_name_of, parts)) else expression


def _name_of(quantity: Expression) -> str | None:
    """The feature that a quantity is, if it is no more than one."""
    match quantity:
        case Column(name) | Indicator(rules.Var(name)):
            return name
    return None


def infer_domain(expressions: Iterable[Expression], declared: Iterable[Feature] = ()) -> Domain:
    """The features that some rules mention, in natural order (x2 before x10), with the values mentioned.

    A `declared` feature is taken as it is. Numeric features have to be declared.
    """
    known = {feature.name: feature for feature in declared}
    mentions: dict[str, list[Value]] = defaultdict(list)
    for part in (part for expression in expressions for part in expression.walk()):
        match part:
            case Column(name) if name not in known:
                advice = Advice("declare one, as in {}", values={name: "0..10"})
                raise InputError(f"{quoted(name)} is a number with no known range", advice)
            case rules.Case(name, branches):
                mentions[name] += [value for value, _ in branches]
            case rules.Among(name, values):
                mentions[name] += values
            case rules.Mention(name):
                mentions[name].append(part.value if isinstance(part, rules.Equals) else True)
    names = sorted(mentions, key=_natural)
    return Domain(known.get(name) or _feature(name, mentions[name]) for name in names)


def _feature(name: str, values: list[Value]) -> Feature:
    if any(isinstance(value, bool) for value in values) or set(values) <= {0, 1, "true", "false"}:
        return BooleanFeature(name)
    return CategoricalFeature.seen(name, list(dict.fromkeys(map(value_text, values))))


def _natural(name: str) -> list[tuple[int, str]]:
    """A sort key that compares runs of digits as numbers: by their length, and then as text."""
    pieces = re.split(r"(?=[0-9])0*([0-9]*)", name)
    return [(len(piece) if index % 2 else 0, piece) for index, piece in enumerate(pieces)]


Truths = NDArray[np.bool_]


def evaluate(rule: Rule, domain: Domain, codes: Codes) -> Truths:
    """For each row of codes, whether a rule that is bound to the domain accepts it."""
    return _Rows(domain, codes).meaning(rule)


def measure(quantity: Quantity | Definition, domain: Domain, codes: Codes) -> NDArray[Any]:
    """For each row of codes, the value of a quantity, as Python's own integers and fractions."""
    return _Rows(domain, codes).meaning(quantity)


def scaled_scores(terms: Weighted, bound: Fraction, domain: Domain, codes: Codes) -> tuple[NDArray[Any], int]:
    """For each row, a weighted sum less a bound, times a scale that makes it whole; and that scale.

    Whole numbers add up far quicker than fractions do.
    """
    columns = [_Rows(domain, codes).scaled(term) for _, term in terms]
    weights = [Fraction(weight, scale) for (weight, _), (_, scale) in zip(terms, columns, strict=True)]
    (*factors, whole_bound), scale = scale_to_integers([*weights, bound])
    totals = np.full(len(codes), -whole_bound, object)
    for factor, (values, _) in zip(factors, columns, strict=True):
        check_time(work=0)
        totals += factor * values
    return totals, scale


def accepts(rule: Rule, domain: Domain, instance: Instance) -> bool:
    """Whether a bound rule accepts one instance, whose numbers need not be among the domain's."""
    wider = domain.including([instance])
    return bool(evaluate(rule, wider, wider.encode([instance]))[0])


class _Rows(Arrays):
    """A function as its values on some rows of codes."""

    def __init__(self, domain: Domain, codes: Codes) -> None:
        self.domain, self.codes, self.size = domain, codes, len(codes)

    def among(self, feature: str, values: Sequence[Value]) -> Truths:
        if len(values) > MANY_VALUES:
            check_time()
        wanted = set(values)
        return np.array([value in wanted for value in self.domain[feature].values])[self._column(feature)]

    def threshold(self, terms: Weighted, comparison: str, bound: Fraction) -> Truths:
        match terms:
            case ((1, Column(name)),):
                # A feature's values rise, so a bound on it is a bound on its codes.
                find = bisect_right if comparison in ("<=", ">") else bisect_left
                values: Any = self.domain[name].values
                return (self._column(name) < find(values, bound)) == ("<" in comparison)
        totals, _ = scaled_scores(terms, bound, self.domain, self.codes)
        return COMPARISONS[comparison](totals, 0).astype(bool)

    def scaled(self, term: Quantity) -> tuple[NDArray[Any], int]:
        """A quantity's values times a scale that makes them whole, and that scale."""
        match term:
            case Column(name) if isinstance(feature := self.domain[name], NumericFeature):
                values, scale = feature.scaled
                return values[self._column(name)].astype(object), scale
            case Raised(base, exponent):
                values, scale = self.scaled(base)
                return values**exponent, scale**exponent
            case Indicator():
                return self.meaning(term), 1
        whole, scale = scale_to_integers(self.meaning(term))
        return np.array(whole, object), scale

    def column(self, feature: str) -> NDArray[Any]:
        values: Any = self.domain[feature].values
        codes, places = np.unique(self._column(feature), return_inverse=True)
        return np.array([quick_number(values[code]) for code in codes.tolist()], object)[places]

    def _column(self, feature: str) -> NDArray[np.int32]:
        column = self.codes[:, self.domain.index(feature)]
        if (column < 0).any():
            advice = Advice("leave those out with {}", missing="drop")
            raise InputError(f"{feature} is missing in some rows", advice)
        return column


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
