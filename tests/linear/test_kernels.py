"""Margins with and without a bias or a kernel, checked by the conditions that prove a solution optimal."""

import itertools
import math
import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.linear import kernels
from hypspace.linear.margins import Length, margin_of
from tests.linear.plain import numeric, points, vectors
from tests.logic.plain import holds

NUMBERS = st.integers(-3, 3) | st.sampled_from([Fraction(1, 2), Fraction(-4, 3)])
PLANE = st.lists(st.tuples(st.tuples(NUMBERS, NUMBERS), st.booleans()), min_size=1, max_size=7).map(
    lambda rows: numeric(*zip(*rows, strict=True))
)
XOR = numeric([(-1, -1), (-1, 1), (1, -1), (1, 1)], [0, 1, 1, 0])


def rows_of(data):
    return {row: (list(x.values()), 1 if up else -1) for row, (x, up) in points(data).items()}


def dot(x, z):
    return sum(a * b for a, b in zip(x, z, strict=True))


def assert_fits(text, data):
    rule = hs.parse_rule(text, data.domain)
    for each in data:
        assert holds(rule, dict(zip(data.domain.names, each.instance, strict=True))) == each.positive


def assert_optimal_or_refuted(data, degree, no_bias):
    """The Karush-Kuhn-Tucker conditions hold, or else a certificate's signed sum of φ(x) has length zero."""
    result = hs.separate(data, margin=True, no_bias=no_bias, kernel=degree and f"poly:{degree}")
    facts, rows = result.to_dict(), rows_of(data)
    assert str(result)

    def kernel(x, z):
        return (dot(x, z) + 1) ** degree if degree else dot(x, z)

    def product(alphas, z):
        return sum(alpha * rows[row][1] * kernel(rows[row][0], z) for row, alpha in alphas.items())

    if not result:
        sides = [
            {int(row): int(n) for row, n in facts["certificate"][s].items()} for s in ("positive", "negative")
        ]
        assert all(rows[row][1] == y for side, y in zip(sides, (1, -1), strict=True) for row in side)
        taken = sides[0] | sides[1]
        assert min(taken.values()) > 0
        assert sum(n * rows[row][1] * product(taken, rows[row][0]) for row, n in taken.items()) == 0
        assert no_bias or sum(sides[0].values()) == sum(sides[1].values())
        return
    assert_fits(facts["rule"], data)
    if facts["margin"] is None:
        assert not no_bias
        assert len({y for _, y in rows.values()}) < 2
        return
    margin = facts["margin"]
    alphas = {int(row): Fraction(alpha) for row, alpha in margin["duals"].items()}
    b = Fraction(margin["b"])
    assert not (no_bias and b)
    scores = {row: y * (product(alphas, x) + b) for row, (x, y) in rows.items()}
    assert min(scores.values()) == 1
    assert margin["support"] == [row for row, score in scores.items() if score == 1]
    assert all(alpha == 0 or (alpha > 0 and scores[row] == 1) for row, alpha in alphas.items())
    assert no_bias or sum(alpha * rows[row][1] for row, alpha in alphas.items()) == 0
    assert Fraction(margin["squared"]) == 1 / sum(alphas.values()) == Fraction(margin["width"]["squared"]) / 4
    assert_fits(margin["rule"], data)
    if not degree:
        w = [Fraction(weight) for weight in margin["w"].values()]
        assert all(y * (dot(w, x) + b) == scores[row] for row, (x, y) in rows.items())
    if no_bias:
        longest = max(kernel(x, x) for x, _ in rows.values())
        assert result.mistake_bound.ratio == longest / result.margin.squared


@pytest.mark.slow
@settings(max_examples=60)
@given(PLANE | hst.datasets(max_size=8), st.sampled_from([None, 1, 2, 3]), st.booleans())
def test_the_widest_separator_is_optimal_or_there_is_a_certificate(data, degree, no_bias):
    if len(data):
        assert_optimal_or_refuted(data, degree, no_bias)


@settings(max_examples=25)
@example(numeric([(0, 0), (0, 1)], [0, 1]), 1, False)
@given(PLANE | hst.datasets(min_size=1, max_size=8), st.integers(1, 3), st.booleans())
def test_a_kernel_needs_no_monomials(data, degree, no_bias):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "KERNEL_MONOMIALS", 0)
        assert_optimal_or_refuted(data, degree, no_bias)


@settings(max_examples=40)
@given(PLANE)
def test_weights_through_the_origin_are_the_smallest(data):
    result, rows = hs.separate(data, no_bias=True), rows_of(data).values()
    fitting = (n for n in range(9) for w in vectors(2, n) if all(y * dot(w, x) > 0 for x, y in rows))
    least = next(fitting, None)
    if least is not None or (result and result.evidence.total < 9):
        assert (result.evidence.total, result.threshold, result.proven) == (least, 0, True)


def test_xor_under_the_quadratic_kernel():
    result = hs.separate(XOR, kernel="poly:2")
    assert (str(result.margin), str(result.rule)) == ("√2 ≈ 1.4142", "-x*y >= 0")
    assert result.margin.duals == dict.fromkeys([1, 2, 3, 4], Fraction(1, 8))
    assert "√2·x·y" in str(result)
    assert pickle.loads(pickle.dumps(result)) in {result}


@given(st.integers(1, 4), st.tuples(NUMBERS, NUMBERS), st.tuples(NUMBERS, NUMBERS))
def test_the_variables_that_a_kernel_stands_for_give_its_values(degree, x, z):
    kernel = kernels.PolynomialKernel(degree)
    monomials = kernels.DualForm(kernel, XOR, {}).sums
    terms = [kernel.coefficient(each) * math.prod(x[i] * z[i] for i in each) for each in monomials]
    assert sum(terms) == (dot(x, z) + 1) ** degree


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "rbf"}, "poly:D"),
        ({"kernel": "poly:0"}, "from 1 to 20"),
        ({"kernel": "poly:2", "network": True}, "kernel= does not go with network="),
        ({"blow_up": "terms", "no_bias": True}, "add= gives"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(hs.InputError, match=message):
        hs.separate(XOR, **options)


@given(st.integers(0, 10**6), st.integers(1, 10**6), st.sampled_from([1, 36, 997**2]))
def test_a_surd_is_written_as_sympy_writes_it(above, below, square):
    length = Length(Fraction(above * square, below))
    assert length.facts()["exact"] == str(length.exact)
    assert length.formula(decimals=False).latex == sympy.latex(length.exact)


@given(PLANE, st.sampled_from(list(itertools.product([-2, 0, 1], [-1, 3], [-1, 0, 2]))), st.booleans())
def test_a_given_separator_has_the_margin_of_the_definition(data, numbers, flipped):
    *w, theta = numbers
    text = f"{-w[0]}*x + {-w[1]}*y + {theta} <= 0" if flipped else f"{w[0]}*x + {w[1]}*y >= {theta}"
    found, rows = margin_of(hs.parse_rule(text, data.domain), data), rows_of(data).values()
    least, longest = min(y * (dot(w, x) - theta) for x, y in rows), max(dot(x, x) for x, _ in rows)
    assert found.margin == (Length(Fraction(least**2, dot(w, w))) if least >= 0 else None)
    assert list(found.blocks())
    if least > 0:
        assert found.mistake_bound.ratio == Fraction((longest + 1) * dot(numbers, numbers), least**2)
        assert theta or found.no_bias_bound.ratio == Fraction(longest * dot(w, w), least**2)
    else:
        assert found.mistake_bound is None
