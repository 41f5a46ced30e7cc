from itertools import product

import pytest

from hypspace import LimitError, limited
from hypspace.solvers import bdd as bdd_store
from hypspace.solvers.bdd import Diagrams


def halves_differ(diagrams):
    """A function whose diagram is exponential in this order of the variables."""
    half = diagrams.variables // 2
    return diagrams.all_of([diagrams.variable(i) ^ diagrams.variable(i + half) for i in range(half)])


def test_at_least_counts_are_sums_of_binomials():
    diagrams = Diagrams(5)
    enough = diagrams.at_least([diagrams.variable(number) for number in range(5)])
    assert [each.count() for each in enough] == [31, 26, 16, 6, 1]


def test_counts_are_exact_past_a_double():
    diagrams = Diagrams(200)
    assert (~diagrams.cube(dict.fromkeys(range(200), True))).count() == 2**200 - 1


def test_assignments_come_in_binary_order_whether_listed_or_ranked():
    diagrams = Diagrams(6)
    function = diagrams.variable(0).ite(diagrams.variable(3), diagrams.variable(2) - diagrams.variable(3))
    rows = map(list, product([False, True], repeat=6))
    expected = [row for row in rows if (row[3] if row[0] else row[2] and not row[3])]
    assert list(function.assignments()) == expected
    assert list(function.assignments_at(range(len(expected)))) == expected
    assert not list(diagrams.false.assignments())


def test_diagrams_keep_their_meaning_and_hash_when_the_store_grows(monkeypatch):
    monkeypatch.setattr(bdd_store, "FIRST_DIAGRAM_NODES", 16)
    diagrams = Diagrams(21)
    before = {diagrams.variable(3) | diagrams.variable(20), diagrams.true, diagrams.false}
    assert halves_differ(diagrams).count() == 2**11
    assert before == {diagrams.variable(20) | diagrams.variable(3), diagrams.true, diagrams.false}


@pytest.mark.parametrize("nodes", [1, 1000, 200_000])
def test_running_out_of_nodes_names_the_option(nodes):
    with limited(max_nodes=nodes), pytest.raises(LimitError, match=f"{nodes:,} nodes.*max_nodes"):
        halves_differ(Diagrams(60))
