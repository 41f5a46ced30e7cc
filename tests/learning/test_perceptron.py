from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace.learning.passes import Ending
from hypspace.learning.perceptron import perceptron
from hypspace.learning.settings import ZERO_SCORES, Settings
from hypspace.learning.winnow import winnow
from tests.linear.plain import numeric

fractions = st.fractions(-3, 3, max_denominator=6)
rates = st.fractions(Fraction(1, 6), 3, max_denominator=6)


def tables(values):
    return st.lists(st.tuples(st.tuples(values, values, values), st.booleans()), min_size=1, max_size=7)


def run(learner, table, **options):
    return learner(numeric(*zip(*table, strict=True)), Settings(limit=10**6, **options))


@given(tables(fractions), rates, st.tuples(*[fractions] * 4), st.sampled_from(ZERO_SCORES))
def test_the_perceptron_takes_the_steps_of_the_plain_algorithm(table, rate, start, zero):
    ours = run(perceptron, table, rate=rate, start=start, zero=zero, passes=6)
    *w, theta = start
    steps = []
    for _ in range(ours.passes):
        for index, (x, y) in enumerate(table):
            score = sum(a * b for a, b in zip(w, x, strict=True)) - theta
            if (zero == "mistake" or (zero == "positive") != y) if score == 0 else (score > 0) != y:
                change = rate if y else -rate
                w, theta = [a + change * b for a, b in zip(w, x, strict=True)], theta - change
                steps.append((index, score, (*w, theta)))
    assert [(step.index, step.score, step.weights) for step in ours.steps] == steps
    assert ours.weights == (*w, theta)


@given(tables(st.integers(0, 1)) | tables(st.integers(-3, 3)), rates.map(lambda rate: rate + 1))
def test_winnow_takes_the_steps_of_the_plain_algorithm(table, rate):
    ours = run(winnow, table, rate=rate, passes=6)
    w, steps = [Fraction(1)] * 3, []
    for _ in range(ours.passes):
        for index, (x, y) in enumerate(table):
            score = sum(a * b for a, b in zip(w, x, strict=True)) - 3
            if (score >= 0) != y:
                w = [a * rate ** (b if y else -b) for a, b in zip(w, x, strict=True)]
                steps.append((index, score, (*w, 3)))
    assert [(step.index, step.score, step.weights) for step in ours.steps] == steps
    assert ours.weights == (*w, 3)


@pytest.mark.parametrize("shuffle, ending", [(False, Ending.CYCLES), (True, Ending.OUT_OF_PASSES)])
def test_only_rows_in_a_fixed_order_can_prove_a_cycle(shuffle, ending):
    xor = [((0, 0), False), ((0, 1), True), ((1, 0), True), ((1, 1), False)]
    assert run(perceptron, xor, shuffle=shuffle, passes=50).ending is ending


def test_numbers_past_64_bits_stay_exact():
    ours = run(perceptron, [((10**30,), True), ((-(10**30) - 1,), False)])
    assert (ours.weights, ours.ending) == ((10**30, -1), Ending.CONVERGED)


def test_winnow_sees_a_weight_that_is_too_small_for_a_float_to_add():
    table = [((1, 1), False)]
    start = (1, Fraction(1, 10**30), 1)
    assert run(winnow, table, start=start, zero="negative", passes=1).steps[0].score == start[1]


def test_winnow_eliminates_at_a_rate_that_a_float_takes_for_one():
    table = [((1, 1), False), ((1, 1), False)]
    assert run(winnow, table, rate=1 + Fraction(1, 10**30), eliminate=True, passes=1).mistaken == [0]


@pytest.mark.parametrize(
    ("formula", "passes", "ending"),
    [("a and b", None, "converged"), ("a and b", 2, "out of passes"), ("a xor b", None, "cycles")],
)
def test_the_json_says_how_a_run_ended_and_the_mistakes_of_each_pass(formula, passes, ending):
    facts = hs.learn(hs.truth_table(formula), "perceptron", passes=passes).to_dict()
    by_pass = facts["mistakes_by_pass"]
    assert (facts["ending"], sum(by_pass), len(by_pass)) == (ending, facts["mistakes"], facts["passes"])
