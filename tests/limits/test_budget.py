from types import SimpleNamespace

import pytest

from hypspace import InputError, LimitError, limited
from hypspace.limits import Attempts, budget, check_time, showing_progress, time_left, timed


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_a_task_past_its_time_names_the_limit_and_the_flag(clock):
    with limited(time_limit=2), timed("counting"):
        check_time()
        clock.now = 3
        with pytest.raises(LimitError, match=r"counting did not finish .* 2 s; raise it with --time-limit"):
            check_time()


def test_an_inner_question_runs_on_the_outer_clock(clock):
    with timed("outer"):
        clock.now = 4
        with timed("inner"):
            assert time_left() == 6
        with timed("half", share=0.5):
            assert time_left() == 3


def test_a_part_that_runs_out_is_noted_and_a_cheap_one_still_answers(clock):
    def work(seconds):
        clock.now += seconds
        check_time()
        return "done"

    attempts = Attempts()
    with timed("exploring"):
        assert attempts.attempt("slow", "the slow part", lambda: work(11)) is None
        assert attempts.attempt("cheap", "the cheap part", lambda: work(0.1)) == "done"
    assert [gap.key for gap in attempts.incomplete] == ["slow"]


def test_progress_names_the_task():
    heard = []
    with showing_progress(heard.append), timed("counting"):
        check_time("row 3")
    assert heard == ["counting: row 3"]


@pytest.mark.parametrize("limits", [{"time_limit": 0}, {"time_limit": float("nan")}, {"max_nodes": -1}])
def test_a_limit_that_allows_nothing_is_refused(limits):
    with pytest.raises(InputError):
        limited(**limits)
