import math

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.logic.polynomials import BASES, Polynomial
from tests.logic.plain import column, domains_with_rules


@given(domains_with_rules(domains=st.just(hs.Domain.boolean(4))), st.sampled_from(list(BASES)))
@settings(max_examples=60)
def test_a_polynomial_has_the_value_of_its_rule_on_every_instance(drawn, basis):
    domain, rule = drawn
    polynomial, false = Polynomial.of_rule(rule, domain.names, basis), -1 if basis == "pm1" else 0
    for instance, truth in zip(domain.instances(), column(rule, domain), strict=True):
        at = {name: 1 if value else false for name, value in zip(domain.names, instance, strict=True)}
        total = sum(weight * math.prod(map(at.get, names)) for weight, names in polynomial.terms)
        assert (total % 2 if basis == "mod2" else total) == (1 if truth else false)


@given(hst.truth_tables(hs.Domain.boolean(["S", "E", "is red"])), st.sampled_from(list(BASES)))
@settings(max_examples=15)
def test_sympy_parses_the_text_of_a_polynomial_whatever_the_names(table, basis):
    polynomial = hs.describe(table, polynomial=basis).polynomial
    assert sympy.expand(sympy.sympify(polynomial.facts()) - polynomial.to_sympy()) == 0


def test_the_polynomials_of_xor_and_majority_are_those_of_the_books():
    a, b, c = sympy.symbols("a b c")
    xor, majority = hs.parse_rule("a xor b"), hs.parse_rule("majority(a, b, c)")
    assert [xor.to_polynomial(basis) for basis in BASES] == [a + b - 2 * a * b, -a * b, a + b]
    assert sympy.expand(majority.to_polynomial("pm1") - (a + b + c - a * b * c) / 2) == 0
    assert (hs.parse_rule("true").to_polynomial(), hs.parse_rule("a and not a").to_polynomial()) == (1, 0)


def test_the_report_names_the_product_that_xor_needs(cli):
    assert "needs the product x1·x2" in cli("formula", "xor", "--polynomial", "01").out
    assert "needs no blow-up" in cli("formula", "-f", "a and b", "--polynomial", "01").out
    assert cli("formula", "xor", "--polynomial", "01", "--json").json["polynomial"] == "x1 + x2 - 2*x1*x2"


@pytest.mark.parametrize(
    ("source", "basis", "reason"),
    [("a", "fourier", "01, pm1, mod2"), ("Sky=Sunny", "01", "Sky is not"), (None, "01", "every instance")],
)
def test_what_has_no_polynomial_says_why(source, basis, reason):
    with pytest.raises(hs.InputError, match=reason):
        hs.describe(source or hs.load("four-features"), polynomial=basis)


def test_a_polynomial_past_the_limits_is_refused():
    for count in (14, 40):
        with pytest.raises(hs.LimitError):
            hs.parse_rule(" or ".join(f"x{number}" for number in range(count))).to_polynomial()
