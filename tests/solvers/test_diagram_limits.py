import subprocess
import sys
import threading

import numpy as np
import pytest

import hypspace as hs
from hypspace.limits import timed
from hypspace.solvers import bdd
from hypspace.solvers import bdd as bdd_store
from hypspace.solvers.worker import Worker
from tests.solvers.test_diagrams import halves_differ

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit")


def under_ulimit(limit, code):
    command = ["sh", "-c", f'ulimit {limit} && exec "$0" -c "$1"', sys.executable, code]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def test_a_call_that_cannot_be_interrupted_is_left_behind():
    release, worker = threading.Event(), Worker(1 << 20)
    with hs.limited(time_limit=0.01), timed("waiting"), pytest.raises(hs.LimitError, match="waiting did not"):
        worker.run(release.wait)
    release.set()
    assert worker.run(lambda: 7) == 7


def test_exit_waits_a_moment_for_a_call_that_was_left_behind():
    code = (
        "import contextlib, time, hypspace as hs\n"
        "from hypspace.limits import timed\n"
        "from hypspace.solvers.worker import Worker\n"
        "with contextlib.suppress(hs.LimitError), hs.limited(time_limit=0.01), timed('waiting'):\n"
        "    Worker(1 << 20).run(lambda: (time.sleep(0.4), print('ended')))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stdout.strip() == b"ended"


def test_a_deep_diagram_with_many_nodes_is_worked_on_where_it_can_be_left_behind():
    """On such a diagram, one operation can take hours."""
    diagrams = bdd.Diagrams(1_000)
    assert diagrams.run(threading.current_thread) is threading.current_thread()
    kept = diagrams.all_of([diagrams.variable(i) ^ diagrams.variable(i + 14) for i in range(14)])
    assert kept.size() > 2**15
    assert diagrams.run(threading.current_thread) is not threading.current_thread()


def test_a_workers_thread_ends_with_it():
    thread = Worker(1 << 20).run(threading.current_thread)
    thread.join(60)
    assert not thread.is_alive()


def test_a_store_grows_and_fills_up_in_the_worker_too(monkeypatch):
    monkeypatch.setattr(bdd_store, "FIRST_DIAGRAM_NODES", 16)
    monkeypatch.setattr(bdd_store, "QUICK_DIAGRAM_NODES", 0)
    assert halves_differ(bdd.Diagrams(20)).count() == 2**10
    with hs.limited(max_nodes=1000), pytest.raises(hs.LimitError, match="max_nodes"):
        halves_differ(bdd.Diagrams(60))


def test_without_oxidd_a_count_is_not_computed_and_the_rest_stands(files, monkeypatch):
    monkeypatch.setitem(sys.modules, "oxidd.bdd", None)
    data = hs.load(files / "scale/boundary-18.csv").take(slice(None, None, -1))
    summary = hs.space("conjunctions").fit(data).explain()
    assert (summary.fits, summary.count, summary.general.count) == (True, None, 356)
    assert "not computed here (in the browser)" in summary.incomplete[0].reason


@on_linux
@pytest.mark.slow
def test_several_diagrams_fit_in_three_gigabytes_of_address_space(files):
    code = f"import hypspace as hs; print(hs.explore(hs.load({str(files / 'scale/random-20x16.csv')!r})))"
    assert "82,827" in under_ulimit("-v 3000000", code)


@on_linux
@pytest.mark.slow
def test_the_deepest_diagram_needs_no_large_stack():
    code = (
        "from hypspace.solvers.bdd import Diagrams\n"
        "cube = ~Diagrams(20_000).cube(dict.fromkeys(range(20_000), True))\n"
        "print(cube.count() == 2**20_000 - 1, cube in {cube}, cube.size())"
    )
    assert under_ulimit("-s 1953", code).split() == ["True", "True", "20002"]


@pytest.mark.slow
def test_m_of_n_on_many_categories_ends_at_the_time_limit(cli, files):
    run = cli("versions", files / "scale/categories-200x100.csv", "--space", "m-of-n", "--time-limit", 3)
    assert (run.status, "time limit of 3 s" in run.err) == (3, True)


@pytest.mark.slow
def test_m_of_n_on_250_features_ends_at_the_time_limit(tmp_path):
    rows = np.random.default_rng(2).integers(0, 2, (40, 251))
    np.savetxt(path := tmp_path / "wide.csv", rows, "%d", ",")
    command = [sys.executable, "-m", "hypspace", "versions", path, "--space", "m-of-n", "--time-limit", "3"]
    run = subprocess.run([*command, "--as-is"], capture_output=True, encoding="utf-8", timeout=120)
    assert (run.returncode, "time limit of 3 s" in run.stderr) == (3, True)
