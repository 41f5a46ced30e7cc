"""Quantities: what stands in a threshold rule, or defines a new numeric variable."""

from fractions import Fraction

from hypspace.logic.rules import Between, Expression, Mention, Quantity, Rule, Threshold, node


@node
class Number(Quantity):
    """A constant."""

    value: Fraction


@node
class Column(Quantity, Mention):
    """The value of a numeric feature."""


@node
class Indicator(Quantity):
    """1 where a rule holds, and 0 elsewhere. A Boolean feature enters a sum this way."""

    rule: Rule


@node
class Sum(Quantity):
    """Weighted quantities, added up."""

    terms: tuple[tuple[Fraction, Quantity], ...]


@node
class Product(Quantity):
    """`x*y`."""

    factors: tuple[Quantity, ...]


@node
class Quotient(Quantity):
    """`weight/height`."""

    dividend: Quantity
    divisor: Quantity


@node
class Raised(Quantity):
    """`x^2`."""

    base: Quantity
    exponent: int


@node
class Definition(Expression):
    """`z1 := x1 ∧ x2` or `z2 := x^2`: a new variable, Boolean or numeric."""

    name: str
    body: Rule | Quantity


def compare(feature: str, comparison: str, bound: Fraction) -> Threshold:
    """A test on one numeric feature, such as `Humidity <= 75`."""
    return Threshold(((Fraction(1), Column(feature)),), bound, comparison)


def between(feature: str, low: Fraction, high: Fraction) -> Between:
    """`low <= feature <= high`."""
    return Between((compare(feature, ">=", low), compare(feature, "<=", high)))
