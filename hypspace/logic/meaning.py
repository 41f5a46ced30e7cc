"""What a rule means, in any Boolean algebra.

The same walk gives one truth value, a column of them, a decision diagram or a sympy formula. Each has
`&`, `|`, `^` and `~`, and its quantities have `+`, `*`, `/` and `**`.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import accumulate, combinations
from math import comb
from typing import Any

import numpy as np

from hypspace.data import BooleanFeature, CategoricalFeature, NumericFeature, Value, parse_number
from hypspace.data.domain import value_symbol
from hypspace.errors import InputError, LimitError, unknown
from hypspace.logic.spellings import has_value, value_text

# The terms that an m-of-n or threshold rule may take when it is spelled out for sympy.
SYMPY_TERMS = 20_000

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
}
# Quantities with their weights.
Weighted = Sequence[tuple[Fraction, Any]]
# The values that a quantity can take, each with the condition under which it does.
Outcomes = Sequence[tuple[Fraction, Any]]


class Algebra(ABC):
    """A way to represent Boolean functions, and the quantities inside them."""

    @abstractmethod
    def constant(self, value: bool) -> Any:
        """True or false everywhere."""

    @abstractmethod
    def among(self, feature: str, values: Sequence[Value]) -> Any:
        """True where a feature has one of some values."""

    @abstractmethod
    def number(self, value: Fraction) -> Any:
        """The same number everywhere."""

    @abstractmethod
    def column(self, feature: str) -> Any:
        """The value of a numeric feature."""

    @abstractmethod
    def indicator(self, holds: Any) -> Any:
        """1 where a condition holds, and 0 elsewhere."""

    def step(self, states: int = 0) -> None:  # noqa: B027
        """Called between operations, with the amount of work ahead, so that an algebra can give up."""

    def meaning(self, expression: Any) -> Any:
        """The function that a rule or a quantity computes."""
        self.step()
        return expression.meaning(self)

    def variable(self, feature: str) -> Any:
        """The value of a Boolean feature in a sum."""
        return self.indicator(self.among(feature, [True]))

    def join(self, sign: str, conditions: Iterable[Any]) -> Any:
        """Some conditions with a connective between them."""
        if sign in "→↔":
            left, right = conditions
            return ~left | right if sign == "→" else ~(left ^ right)
        combine = {"∧": operator.and_, "∨": operator.or_, "⊕": operator.xor}[sign]
        return reduce(combine, conditions, self.constant(sign == "∧"))

    def total(self, terms: Weighted) -> Any:
        """A weighted sum."""
        parts = (self.meaning(term) * self.number(weight) for weight, term in terms)
        return sum(parts, self.number(Fraction(0)))

    def threshold(self, terms: Weighted, comparison: str, bound: Fraction) -> Any:
        """True where a weighted sum passes its bound."""
        return COMPARISONS[comparison](self.total(terms), self.number(bound))

    def at_least(self, least: int, conditions: Sequence[Any]) -> Any:
        """True where at least some of the conditions hold."""
        terms = [[(Fraction(1), holds), (Fraction(0), ~holds)] for holds in conditions]
        return self.total_passes(terms, lambda total: total >= least)

    def total_passes(self, terms: Sequence[Outcomes], passes: Callable[[Fraction], bool]) -> Any:
        """True where the total of some terms passes a bound, without listing their combinations.

        All ways to reach one running total share what follows, and a total that the remaining terms cannot
        carry across the bound is settled at once.
        """
        values = [[value for value, _ in term] for term in reversed(terms)]
        lows, highs = (list(accumulate(map(end, values), initial=Fraction(0)))[::-1] for end in (min, max))

        def is_open(index: int, total: Fraction) -> bool:
            return passes(total + lows[index]) != passes(total + highs[index])

        totals = [{Fraction(0)}]
        for index, term in enumerate(terms):
            self.step(len(totals[index]) * len(term))
            still_open = (total for total in totals[index] if is_open(index, total))
            totals.append({total + value for total in still_open for value, _ in term})

        after: dict[Fraction, Any] = {}
        for index in reversed(range(len(totals))):
            here = {}
            for total in totals[index]:
                self.step()
                if is_open(index, total):
                    cases = [(holds, after[total + value]) for value, holds in terms[index]]
                    here[total] = self.choose(cases)
                else:
                    here[total] = self.constant(passes(total + lows[index]))
            after = here
        return after[Fraction(0)]

    def choose(self, cases: Sequence[tuple[Any, Any]]) -> Any:
        """The function that follows whichever one of some conditions holds."""
        return reduce(operator.or_, (holds & then for holds, then in cases))


class Arrays(Algebra):
    """A function as an array of its values on `size` instances. Each kind says how features are read."""

    size: int

    def constant(self, value: bool) -> Any:
        return np.full(self.size, value)

    def at_least(self, least: int, conditions: Sequence[Any]) -> Any:
        return sum(conditions, np.zeros(self.size, np.int64)) >= min(least, len(conditions) + 1)

    # Quantities are arrays of objects, since numpy's own integers overflow silently.
    def number(self, value: Fraction) -> Any:
        return np.full(self.size, quick_number(value), object)

    def indicator(self, holds: Any) -> Any:
        return holds.astype(int).astype(object)


def quick_number(number: Fraction) -> Fraction | int:
    """A whole number as an integer, which adds up many times faster."""
    return number.numerator if number.denominator == 1 else number


class OneInstance(Arrays):
    """A function as its value on one instance. With no domain, the rule tells each feature's kind."""

    size = 1

    def __init__(self, instance: Any) -> None:
        if domain := getattr(instance, "domain", None):
            instance = dict(zip(domain.names, instance, strict=True))
        elif hasattr(instance, "to_dict"):
            instance = instance.to_dict()
        if not isinstance(instance, Mapping):
            raise InputError(
                f"a rule cannot tell which feature has which value in a {type(instance).__name__}; "
                "give a dict from names to values, or domain.instance(…)"
            )
        self.instance, self.domain = instance, domain

    def _given(self, feature: str) -> Any:
        if feature not in self.instance:
            raise unknown("feature", feature, list(self.instance), of="the instance")
        return self.instance[feature]

    def among(self, feature: str, values: Sequence[Value]) -> Any:
        given = self._given(feature)
        if self.domain:
            groups = dict(getattr(self.domain[feature], "hierarchy", ()))
            meant = (groups.get(value) or [self.domain[feature].read(value)] for value in values)
            return self.constant(any(given in some for some in meant))
        if any(isinstance(each, bool | np.bool_) for each in (given, *values)):
            truth = BooleanFeature(feature).read
            return self.constant(truth(given) in map(truth, values))
        named = dict.fromkeys(map(value_text, values))
        return self.constant(bool(named) and has_value(CategoricalFeature(feature, named), given))

    def column(self, feature: str) -> Value:
        return NumericFeature(feature, [self._given(feature)]).values[0]

    def variable(self, feature: str) -> Any:
        number = parse_number(str(self._given(feature)))
        return super().variable(feature) if number is None else number


class SympyFormulas(Algebra):
    """A function as a sympy formula, in which each `Feature=value` is one Boolean symbol."""

    def __init__(self) -> None:
        import sympy

        self.sympy, self._cases = sympy, 0

    def constant(self, value: bool) -> Any:
        return self.sympy.true if value else self.sympy.false

    def among(self, feature: str, values: Sequence[Value]) -> Any:
        symbol = self.column(feature)
        truths = [symbol if value else ~symbol for value in values if isinstance(value, bool)]
        named = [value_symbol(feature, value_text(value)) for value in values if not isinstance(value, bool)]
        return self.join("∨", truths + named)

    def number(self, value: Fraction) -> Any:
        return self.sympy.Rational(value)

    def column(self, feature: str) -> Any:
        return self.sympy.Symbol(feature)

    def indicator(self, holds: Any) -> Any:
        return self.sympy.Piecewise((1, holds), (0, True))

    def join(self, sign: str, conditions: Iterable[Any]) -> Any:
        # Keep sympy's own connective, so that a student recognises the formula.
        kinds = {"∧": "And", "∨": "Or", "⊕": "Xor", "→": "Implies", "↔": "Equivalent"}
        return getattr(self.sympy, kinds[sign])(*conditions)

    def at_least(self, least: int, conditions: Sequence[Any]) -> Any:
        least = max(0, min(least, len(conditions) + 1))
        self.step(comb(len(conditions), least))
        return self.join("∨", (self.join("∧", some) for some in combinations(conditions, least)))

    def threshold(self, terms: Weighted, comparison: str, bound: Fraction) -> Any:
        if not all(hasattr(term, "rule") for _, term in terms):
            return super().threshold(terms, comparison, bound)
        # A sum of tests is a Boolean function, and sympy's logic can work with it only as one.
        held = [(weight, self.meaning(term.rule)) for weight, term in terms]
        outcomes = [[(weight, holds), (Fraction(0), ~holds)] for weight, holds in held]
        return self.total_passes(outcomes, lambda total: COMPARISONS[comparison](total, bound))

    def choose(self, cases: Sequence[tuple[Any, Any]]) -> Any:
        formula = super().choose(cases)
        self.step(formula.count(self.sympy.And) // 8)
        return formula

    def step(self, states: int = 0) -> None:
        self._cases += states
        if self._cases > SYMPY_TERMS:
            raise LimitError(
                f"sympy has no m-of-n or threshold rules, and spelling this one out takes more than "
                f"{SYMPY_TERMS:,} terms; use a smaller rule"
            )
