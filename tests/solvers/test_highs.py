import _thread
import threading

import highspy
import numpy as np
import pytest

import hypspace as hs
from hypspace.solvers.highs import LinearProgram, SparseRows


def program(least, branches=0):
    """Minimise x + 2y, with 2x + 2y >= least, x <= 1 and y <= 5."""
    model = LinearProgram(np.array([1, 2]), 0, [1, 5], branches)
    model.add_rows(SparseRows.of(np.array([[2, 2]])), least, np.inf)
    return model


def test_a_program_gives_values_and_duals():
    solution = program(3).solve()
    assert (solution.optimal, solution.values.tolist(), solution.duals.tolist()) == (True, [1, 0.5], [1])
    assert program(3, branches=9).solve().values.tolist() == [1, 1]


def test_an_infeasible_program_gives_a_ray():
    solution = program(13).solve()
    assert not solution.optimal
    assert solution.duals[0] > 0


@pytest.mark.parametrize("threads", [0, 1, 3])
def test_others_can_use_highspy_before_and_after(threads):
    theirs = highspy.Highs()
    theirs.silent()
    theirs.setOptionValue("threads", threads)
    theirs.addVar(0, 1)
    for _ in range(2):
        assert program(3).solve().optimal
        assert theirs.run() == highspy.HighsStatus.kOk
    assert program(3, branches=9).solve().values.tolist() == [1, 1]


def test_a_refused_program_is_an_error():
    with pytest.raises(hs.HypspaceError, match="HiGHS refused"):
        program(3).add_rows(SparseRows(np.array([0]), np.array([7]), np.array([1])), 0, 1)


def test_ctrl_c_does_not_wait_for_the_solver(monkeypatch):
    released, finished = threading.Event(), threading.Event()

    def deaf(_):
        _thread.interrupt_main()
        released.wait(60)
        finished.set()

    monkeypatch.setattr(highspy.Highs, "run", deaf)
    with pytest.raises(KeyboardInterrupt):
        program(3, branches=9).solve()
    assert not finished.is_set()
    released.set()
