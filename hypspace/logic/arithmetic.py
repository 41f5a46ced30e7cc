"""Quantities, which stand in a threshold rule or define a new numeric variable, and sums made of them."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from hypspace.errors import InputError, LimitError
from hypspace.limits import RULE_DEGREE
from hypspace.logic.meaning import Algebra
from hypspace.logic.rules import Between, Expression, Mention, Quantity, Rule, Threshold, Var
from hypspace.logic.spellings import Level, Writer, Written
from hypspace.report import decimal

_ONE = Fraction(1)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Number(Quantity):
    """A constant."""

    value: Fraction

    def written(self, writer: Writer) -> Written:
        return decimal(self.value), Level.SUM if self.value < 0 or self.value.denominator > 1 else Level.ATOM

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.number(self.value)


class Column(Quantity, Mention):
    """The value of a numeric feature."""

    def written(self, writer: Writer) -> Written:
        return writer.feature(self.feature), Level.ATOM

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.column(self.feature)


class Indicator(Quantity):
    """1 where a rule holds, and 0 elsewhere. A Boolean feature enters a sum this way."""

    rule: Rule

    def written(self, writer: Writer) -> Written:
        text = writer.write(self.rule)
        return text if isinstance(self.rule, Var) else f"({text})", Level.ATOM

    def meaning(self, algebra: Algebra) -> Any:
        if isinstance(self.rule, Var):
            return algebra.variable(self.rule.feature)
        return algebra.indicator(algebra.meaning(self.rule))


class Sum(Quantity):
    """Weighted quantities, added up."""

    terms: tuple[tuple[Fraction, Quantity], ...]

    def written(self, writer: Writer) -> Written:
        return writer.sum(self.terms), Level.SUM

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.total(self.terms)


class Product(Quantity):
    """`x*y`."""

    factors: tuple[Quantity, ...]

    def written(self, writer: Writer) -> Written:
        factors = [writer.write(each, Level.POWER) for each in self.factors]
        return writer.sign("*").join(factors), Level.PRODUCT

    def meaning(self, algebra: Algebra) -> Any:
        return math.prod(map(algebra.meaning, self.factors), start=algebra.number(_ONE))


class Quotient(Quantity):
    """`weight/height`."""

    dividend: Quantity
    divisor: Quantity

    def written(self, writer: Writer) -> Written:
        above, below = writer.write(self.dividend, Level.PRODUCT), writer.write(self.divisor, Level.POWER)
        return f"{above}/{below}", Level.PRODUCT

    def meaning(self, algebra: Algebra) -> Any:
        try:
            return algebra.meaning(self.dividend) * _ONE / algebra.meaning(self.divisor)
        except ZeroDivisionError:
            raise InputError(f"{self} divides by zero in some row; change the rule or drop the row") from None


class Raised(Quantity):
    """`x^2`."""

    base: Quantity
    exponent: int

    def written(self, writer: Writer) -> Written:
        return writer.write(self.base, Level.ATOM) + writer.exponent % self.exponent, Level.POWER

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.meaning(self.base) ** self.exponent


class Definition(Expression):
    """`z1 := x1 ∧ x2` or `z2 := x^2`: a new variable, Boolean or numeric."""

    name: str
    body: Rule | Quantity

    def written(self, writer: Writer) -> Written:
        return f"{writer.name(self.name)} := {writer.write(self.body)}", Level.OPEN

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.meaning(self.body)


def compare(feature: str, comparison: str, bound: Fraction) -> Threshold:
    """A test on one numeric feature, such as `Humidity <= 75`."""
    return Threshold(((_ONE, Column(feature)),), bound, comparison)


def between(feature: str, low: Fraction, high: Fraction) -> Between:
    """`low <= feature <= high`."""
    return Between((compare(feature, ">=", low), compare(feature, "<=", high)))


def terms_of(quantity: Quantity) -> tuple[tuple[Fraction, Quantity], ...]:
    """The weighted terms of a sum, or any other quantity as one term."""
    return quantity.terms if isinstance(quantity, Sum) else ((_ONE, quantity),)


def added(parts: Iterable[tuple[Fraction | int, Quantity]]) -> Quantity:
    """The sum of some weighted quantities. It is worked out if it has only numbers."""
    terms = tuple((factor * weight, term) for factor, part in parts for weight, term in terms_of(part))
    if all(isinstance(term, Number) for _, term in terms):
        return Number(_constant(terms))
    return terms[0][1] if len(terms) == 1 and terms[0][0] == 1 else Sum(terms)


def _constant(terms: Iterable[tuple[Fraction, Quantity]]) -> Fraction:
    return sum((weight * term.value for weight, term in terms if isinstance(term, Number)), Fraction(0))


def multiplied(above: Sequence[Quantity], below: Sequence[Quantity] = ()) -> Quantity:
    """Some factors over some others, with their numbers gathered into one weight."""
    (weight, body), (scale, divisor) = _product(above), _product(below)
    return added([(weight / scale, body if divisor == Number(_ONE) else Quotient(body, divisor))])


def _product(quantities: Sequence[Quantity]) -> tuple[Fraction, Quantity]:
    weight, factors = _ONE, []
    for quantity in quantities:
        scale, factor = terms[0] if len(terms := terms_of(quantity)) == 1 else (_ONE, quantity)
        weight *= scale
        if isinstance(factor, Number):
            weight *= factor.value
        else:
            factors.append(factor)
    if len(factors) > 1:
        return weight, Product(tuple(factors))
    return weight, factors[0] if factors else Number(_ONE)


def raised(base: Quantity, exponent: int) -> Quantity:
    """A power, which is worked out if its base is a number."""
    power = Raised(base, exponent)
    check_degree(degree(power))
    return Number(base.value**exponent) if isinstance(base, Number) else power


def compared(left: Quantity, comparison: str, right: Quantity) -> Threshold:
    """A comparison, with the quantities moved to the left and the numbers to the right."""
    if isinstance(left, Number) and not isinstance(right, Number):
        left, comparison, right = right, _MIRRORED[comparison], left
    terms = terms_of(added([(1, left), (-1, right)]))
    varying = tuple((weight, term) for weight, term in terms if not isinstance(term, Number))
    threshold = Threshold(varying, -_constant(terms), comparison)
    check_degree(degree(threshold))
    return threshold


def degree(expression: Expression) -> int:
    """How many times over the digits of a value can grow. A long constant counts for more."""
    if isinstance(expression, Number):
        return math.ceil(max(map(int.bit_length, expression.value.as_integer_ratio())) / 64)
    degrees = [degree(part) for part in expression.parts()] or [1]
    if isinstance(expression, Raised):
        return expression.exponent * degrees[0]
    return sum(degrees) if isinstance(expression, Product | Quotient) else max(degrees)


def check_degree(found: int) -> None:
    """Refuse a power or a product whose values would be too long to work with."""
    if found > RULE_DEGREE:
        raise LimitError(f"the rule has a power or product of degree above {RULE_DEGREE}; lower it")
