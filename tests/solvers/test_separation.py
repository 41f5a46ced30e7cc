import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from hypspace.solvers.integers import dot, integers, lowest_terms, solve
from hypspace.solvers.min_norm_point import min_norm_point

NUMBERS = (
    st.integers(-3, 3)
    | st.integers(-(2**70), 2**70)
    | st.sampled_from([2**31 - 1, 2**31, -(2**31), 2**32 - 1])
)


def matrices(width, most):
    return st.lists(st.lists(NUMBERS, min_size=width, max_size=width), min_size=1, max_size=most)


@given(matrices(3, 4), st.lists(NUMBERS, min_size=3, max_size=3))
def test_products_never_overflow(rows, vector):
    assert dot(integers(rows), vector).tolist() == [
        sum(a * b for a, b in zip(row, vector, strict=True)) for row in rows
    ]


@example([[1_048_573, 0, 0], [0, 1, 0]])
@example([[1, 0, 0], [2, 0, 0], [3, 0, 0], [3, 1, 0]])
@given(matrices(3, 6))
def test_equations_are_solved_even_if_some_depend_on_others_or_a_prime_divides_them(rows):
    rows = np.array(rows, object)
    matrix, right = rows @ rows.T, rows.sum(axis=1)
    found = np.array(solve(integers(matrix), integers(right)), object)
    assert lowest_terms(matrix @ found) == lowest_terms(right)


@given(matrices(4, 9), st.sets(st.integers(0, 8)))
def test_the_nearest_point_is_in_the_hull_with_no_corner_behind_it(rows, start):
    nearest = min_norm_point([integers(rows)], [(place,) for place in start if place < len(rows)])
    exact, point = np.array(rows, object), np.array(nearest.point)
    assert min(nearest.weights.values()) > 0
    total = sum(exact[place] * weight for (place,), weight in nearest.weights.items())
    assert (total == point * sum(nearest.weights.values())).all()
    assert (exact @ point >= point @ point).all()
