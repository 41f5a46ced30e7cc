import itertools
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.linear.margins import mistake_bound, widest_margin
from tests.linear.plain import assert_separates, comparison, numeric, points


def nearest_squared(corners):
    """The squared distance from the origin to a hull in the plane that leaves it out."""
    best = []
    for (a, b), (c, d) in itertools.combinations_with_replacement(corners, 2):
        length = (c - a) ** 2 + (d - b) ** 2
        along = min(1, max(0, Fraction(-a * (c - a) - b * (d - b)) / (length or 1)))
        best.append((a + along * (c - a)) ** 2 + (b + along * (d - b)) ** 2)
    return min(best)


def test_and_has_its_known_margin_and_mistake_bound():
    result = hs.separate(hs.truth_table("a and b"), margin=True)
    assert (result.margin.exact, result.margin.support) == (sympy.sqrt(2) / 4, (2, 3, 4))
    assert result.mistake_bound.ratio == 51
    assert result.facts()["margin"]["exact"] == "sqrt(2)/4"
    assert result.facts()["margin"]["value"] == pytest.approx(2**0.5 / 4)
    assert "√2/4 ≈ 0.3536" in str(result)


def test_the_diamond_has_its_known_margin():
    margin = widest_margin(numeric([(1, 0), (0, 1), (-1, 0), (0, -1)], [1, 1, 0, 0]))
    assert (margin.exact, margin.support, str(margin.separator.rule)) == (
        sympy.sqrt(2) / 2,
        (1, 2, 3, 4),
        "x + y >= 0",
    )


@given(
    hst.separable_datasets(
        hst.domains(min_features=2, max_features=2, max_values=5, kinds=[hs.NumericFeature])
    )
)
def test_the_margin_in_the_plane_is_half_the_distance_between_the_hulls(data):
    sides = [[each.instance for each in data if each.positive == side] for side in (True, False)]
    not_computed = [(a - c, b - d) for (a, b), (c, d) in itertools.product(*sides)]
    margin = hs.separate(data, margin=True, smallest=False).margin
    assert (margin and 4 * margin.squared) == (nearest_squared(not_computed) if not_computed else None)


@given(hst.separable_datasets(min_size=2, max_size=12))
def test_the_support_rows_are_at_the_margin_and_none_is_nearer(data):
    result = hs.separate(data, margin=True, smallest=False)
    if result.margin is None:
        assert "one class only" in str(result)
        return
    facts, rows = result.facts()["margin"], points(data)
    assert_separates(facts, rows)
    weights, threshold = {name: int(w) for name, w in facts["weights"].items()}, Fraction(facts["threshold"])
    distances = {
        row: (sum(weights[name] * value for name, value in columns.items()) - threshold) ** 2
        / sum(weight**2 for weight in weights.values())
        for row, (columns, _) in rows.items()
    }
    assert min(distances.values()) == sympy.sympify(facts["exact"]) ** 2
    assert facts["support"] == [
        row for row, distance in distances.items() if distance == result.margin.squared
    ]


@given(st.lists(st.fractions(-5, 5, max_denominator=3), min_size=1, max_size=6), st.integers(-5, 5))
def test_the_mistake_bound_on_a_line_matches_a_brute_force(xs, cut):
    signed = [(x, -1) if x >= cut else (-x, 1) for x in xs]
    bound = mistake_bound(numeric(xs, [x >= cut for x in xs]))
    assert bound.ratio == max(x * x + 1 for x in xs) / nearest_squared(signed)


def test_inseparable_examples_have_neither():
    data = hs.truth_table("a xor b")
    assert (widest_margin(data).both, mistake_bound(data)) == (dict.fromkeys([1, 2, 3, 4], 1), None)
    assert "no margin" in str(hs.separate(data, margin=True))


def test_the_margin_is_measured_with_the_new_variables():
    data = numeric([-2, -1, 0, 1, 2], [0, 1, 1, 1, 0])
    assert hs.separate(data, add="x^2", margin=True).margin.exact == sympy.Rational(3, 2)


def test_a_margin_too_thin_for_floats_is_exact():
    margin = widest_margin(numeric([0, 10**20, 10**20 + 1, 10**21], [0, 0, 1, 1]))
    assert (margin.exact, margin.support) == (sympy.Rational(1, 2), (2, 3))
    assert mistake_bound(comparison(30)).mistakes > 4**29


@pytest.mark.parametrize("far", ["1e900", "1e-900"])
def test_margins_beyond_the_range_of_floats_are_reported(far):
    result = hs.separate(numeric([0, far], [0, 1]), margin=True)
    assert sympy.sympify(result.to_dict()["margin"]["exact"]) == sympy.Rational(Fraction(far)) / 2
    assert "5.0000e" in str(result)
