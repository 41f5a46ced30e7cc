"""A rule's meaning, one instance at a time, sharing no code with the evaluator."""

import math
import operator
from fractions import Fraction

from hypothesis import strategies as st

from hypspace import strategies as hst
from hypspace.data import NumericFeature
from hypspace.logic import arithmetic, rules

SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def holds(rule, at):
    def of(part):
        return holds(part, at)

    match rule:
        case rules.Constant():
            return rule.value
        case rules.Var():
            return at[rule.feature]
        case rules.Equals():
            return at[rule.feature] == rule.value
        case rules.Among():
            return at[rule.feature] in rule.values
        case rules.Not():
            return not of(rule.operand)
        case rules.And():
            return all(map(of, rule.operands))
        case rules.Or():
            return any(map(of, rule.operands))
        case rules.Xor():
            return sum(map(of, rule.operands)) % 2 == 1
        case rules.AtLeast():
            return sum(map(of, rule.operands)) >= rule.least
        case rules.Implies():
            return of(rule.premise) <= of(rule.conclusion)
        case rules.Iff():
            return of(rule.left) == of(rule.right)
        case rules.If():
            return of(rule.then if of(rule.test) else rule.otherwise)
        case rules.Case():
            return of(dict(rule.branches)[at[rule.feature]])
    return SIGNS[rule.comparison](amount(arithmetic.Sum(rule.terms), at), rule.bound)


def amount(quantity, at):
    match quantity:
        case arithmetic.Number():
            return quantity.value
        case arithmetic.Column():
            return at[quantity.feature]
        case arithmetic.Indicator():
            return Fraction(holds(quantity.rule, at))
        case arithmetic.Sum():
            return sum(weight * amount(term, at) for weight, term in quantity.terms)
        case arithmetic.Product():
            return math.prod(amount(factor, at) for factor in quantity.factors)
        case arithmetic.Raised():
            return amount(quantity.base, at) ** quantity.exponent
    return amount(quantity.dividend, at) / amount(quantity.divisor, at)


def column(rule, domain):
    """The rule's truth table."""
    return [holds(rule, dict(zip(domain.names, instance, strict=True))) for instance in domain.instances()]


def thresholds(domain):
    """Sums, products and powers of tests and numbers, compared with a bound."""
    numbers = [arithmetic.Column(feature.name) for feature in domain if isinstance(feature, NumericFeature)]
    atoms = st.one_of(
        st.builds(arithmetic.Indicator, hst.formulas(domain, max_leaves=2)), *map(st.just, numbers)
    )
    quantities = st.one_of(
        atoms,
        st.builds(arithmetic.Product, st.tuples(atoms, atoms)),
        st.builds(arithmetic.Raised, atoms, st.integers(2, 3)),
    )
    weights = st.fractions(-3, 3, max_denominator=3).filter(bool)
    terms = st.lists(st.tuples(weights, quantities), min_size=1, max_size=4).map(tuple)
    return st.builds(
        rules.Threshold, terms, st.fractions(-3, 3, max_denominator=2), st.sampled_from(list(SIGNS))
    )


@st.composite
def domains_with_rules(draw, count=1, domains=None):
    """A domain, and rules of every kind over it."""
    domain = draw(hst.domains() if domains is None else domains)
    kinds = st.one_of(hst.formulas(domain), hst.trees(domain), thresholds(domain))
    return domain, *(draw(kinds) for _ in range(count))
