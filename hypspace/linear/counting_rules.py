"""Conjunctions, disjunctions and m-of-n rules count the tests that pass, so each is a threshold rule."""

from collections import Counter
from fractions import Fraction

from hypspace.data import Domain
from hypspace.errors import InputError
from hypspace.logic import rules
from hypspace.logic.arithmetic import Indicator
from hypspace.logic.parsing import with_domain
from hypspace.logic.rules import Rule, Threshold


def as_threshold(rule: str | Rule, domain: Domain | None = None) -> Threshold:
    """A conjunction, disjunction or m-of-n rule as `w·x >= θ`, on any number of features.

    >>> as_threshold("x1 and x3 and not x5"), as_threshold("at least 2 of {x1, x3, x5}")
    (x1 + x3 - x5 >= 2, x1 + x3 + x5 >= 2)
    """
    (bound,), _ = with_domain([rule], domain)
    threshold = counting_form(bound)
    if threshold is None:
        raise InputError(
            f"{bound} is no conjunction, disjunction or m-of-n rule of Boolean or categorical tests; "
            "to look for its weights, use separate on its truth table"
        )
    return threshold


def counting_form(rule: Rule) -> Threshold | None:
    """The weights of a bound rule, if its form shows them."""
    tests, least = _quota(rule)
    weights: Counter[Rule] = Counter()
    for test in tests:
        sign = 1
        while isinstance(test, rules.Not):
            # ¬x is 1 - x, and the 1 moves across to the threshold.
            test, least, sign = test.operand, least - sign, -sign
        match test:
            case rules.Constant(value):
                least -= sign * value
            case rules.Var() | rules.Equals(_, str()):
                weights[test] += sign
            case rules.Among(feature, values) if all(isinstance(value, str) for value in values):
                weights.update({rules.Equals(feature, value): sign for value in values})
            case _:
                return None
    terms = tuple((Fraction(weight), Indicator(test)) for test, weight in weights.items() if weight)
    return Threshold(terms, Fraction(least))


def _quota(rule: Rule) -> tuple[tuple[Rule, ...], int]:
    """Some tests, and how many of them have to pass."""
    match rule:
        case rules.AtLeast(tests, least):
            return tests, least
        case rules.And(operands):
            flat = rules.all_of(operands)
            tests = flat.operands if isinstance(flat, rules.And) else (flat,)
            return tests, len(tests)
        case rules.Or(operands):
            flat = rules.any_of(operands)
            return flat.operands if isinstance(flat, rules.Or) else (flat,), 1
    return (rule,), 1
