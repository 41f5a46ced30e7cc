import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hypspace.learning.lms import run_lms
from hypspace.learning.passes import Ending
from hypspace.learning.settings import Settings
from tests.linear.plain import numeric

bits = st.integers(0, 1)
tables = st.lists(st.tuples(bits, bits, bits, bits), min_size=1, max_size=10).map(np.array)
AND = np.array([[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]])


def run(table, batch, **options):
    return run_lms(numeric(table[:, :-1].tolist(), table[:, -1]), Settings(**options), batch=batch)


def least_squares(table):
    return np.linalg.lstsq(np.c_[table[:, :-1], -np.ones(len(table))], 2 * table[:, -1] - 1)[0]


@settings(max_examples=20)
@given(tables)
def test_batch_descent_converges_to_numpys_least_squares_solution(table):
    descent = run(table, batch=True)
    assert descent.run.ending is Ending.CONVERGED
    assert descent.run.weights == pytest.approx(least_squares(table), abs=1e-6)
    losses = [epoch.loss for epoch in descent.steps]
    assert np.all(np.diff(losses) < 1e-12) and losses[-1] == pytest.approx(descent.least_loss, abs=1e-9)


def test_one_pass_is_the_update_done_by_hand():
    assert run(AND, True, rate=0.1, passes=1).run.weights == pytest.approx([0, 0, 0.2])
    assert run(AND, False, rate=0.5, passes=1).run.weights == pytest.approx([1, 0.875, -0.25])


@pytest.mark.parametrize("share, diverges", [(0.99, False), (1.01, True), (3, True), (1e99, True)])
def test_batch_descent_diverges_just_when_the_rate_passes_the_safe_one(share, diverges):
    rate = share * run(AND, True, passes=1).safe_rate
    assert (run(AND, True, rate=rate, passes=300).run.ending is Ending.DIVERGED) == diverges


def test_stochastic_descent_diverges_under_a_high_rate():
    assert run(AND, False, rate=5).run.ending is Ending.DIVERGED


def test_stochastic_descent_needs_a_decaying_rate_to_near_the_least_loss():
    fixed, decaying = run(AND, False, rate=0.6), run(AND, False, rate=0.6, decay=True)
    assert fixed.steps[-1].loss > fixed.least_loss + 0.1
    assert decaying.steps[-1].loss == pytest.approx(decaying.least_loss, abs=0.01)
