import pickle
import subprocess
import sys
from collections import Counter

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace.versions import closest as conflicts
from tests.versions.brute_force import meaning
from tests.versions.test_engines import tables, using


@pytest.fixture
def fits():
    return hs.space("conjunctions").fit(hs.load("enjoysport"))


def test_members_come_by_tests_then_columns_then_values():
    assert (
        str(list(hs.space("conjunctions").over("ab")))
        == "[true, false, a, ¬a, b, ¬b, a ∧ b, a ∧ ¬b, ¬a ∧ b, ¬a ∧ ¬b]"
    )


def test_adding_an_example_gives_a_new_version_space(fits):
    narrower = fits.add("Sunny, Warm, Normal, Weak, Warm, Same", "No")
    assert (fits.count, narrower.count, narrower.data[-1].number) == (6, 3, 5)


def test_a_new_number_joins_the_domain():
    data = hs.Dataset.from_rows(hs.Domain([hs.NumericFeature("n", [1, 3])]), [[3]], [False])
    fits = hs.space("conjunctions").fit(data)
    assert str(list(fits.add([2], True))) == "[n=2]"
    assert (fits.votes([2]).positive, fits.votes([2]).negative) == (1, 2)


def test_a_version_space_pickles_as_its_space_and_data(files):
    fits = hs.space("conjunctions").fit(hs.load(files / "scale/boundary-18.csv"))
    count, copy = fits.count, pickle.loads(pickle.dumps(fits))
    assert (copy, hash(copy), copy.count) == (fits, hash(fits), count)


def test_a_survey_is_a_value(fits):
    survey = fits.explain(
        why=True,
        trace=True,
        find_s=True,
        sample=2,
        ask=fits.data[0].instance[0] + ",Warm,High,Weak,Cool,Same",
    )
    copy = pickle.loads(pickle.dumps(survey))
    assert (copy, hash(copy), str(copy)) == (survey, hash(survey), str(survey))


@pytest.mark.parametrize("engine", ["listed", "symbolic"])
def test_samples_are_uniform_and_seeded(fits, engine):
    with using(engine):
        drawn = Counter(fits.sample(1200, seed=3))
        assert fits.sample(9, seed=3) == fits.sample(9, seed=3) != fits.sample(9, seed=4)
    assert set(drawn) == set(fits)
    assert all(150 < times < 250 for times in drawn.values())


@settings(max_examples=15)
@given(
    st.sampled_from(["conjunctions", "m-of-n"]).flatmap(lambda name: st.tuples(st.just(name), tables(name)))
)
def test_the_lattice_is_the_transitive_reduction_of_inclusion(case):
    name, data = case
    fits = hs.space(name).fit(data)
    sets = {rule: meaning(rule, data.domain) for rule in fits}
    order = networkx.DiGraph([(low, high) for low in sets for high in sets if sets[low] < sets[high]])
    assert set(fits.lattice().edges) == set(networkx.transitive_reduction(order).edges)


def test_find_s_ignores_the_negative_examples_and_says_so():
    run = hs.space("conjunctions").fit(hs.load("cars")).find_s()
    assert [row for row, _ in run.steps] == [0, 1, 3, 5]
    assert (str(run.rule), run.counterexamples) == ("<Japan, ?, ?, ?, Economy>", (7,))


def test_each_hypothesis_tried_in_the_search_for_a_conflict_counts_as_work(monkeypatch):
    monkeypatch.setattr(conflicts, "_FITTING_WORK", conflicts.SMALLEST_CONFLICT_WORK)
    assert not hs.space("conjunctions").fit(hs.load("cars")).conflict.smallest


def test_a_conflict_that_is_not_proven_smallest_is_still_minimal(monkeypatch):
    monkeypatch.setattr(conflicts, "SMALLEST_CONFLICT_WORK", 1)
    fits = hs.space("m-of-n").fit(hs.truth_table("(a and b) or (c and d)"))
    rows = set(fits.conflict.rows)
    assert not fits.conflict.smallest and not fits.space.fit(fits.data.rows(rows))
    assert all(fits.space.fit(fits.data.rows(rows - {row})) for row in rows)


@pytest.mark.parametrize(("name", "size"), [("conjunctions", 2), ("m-of-n", 0), ("all", 2)])
def test_a_domain_may_have_no_features(name, size):
    fits = hs.space(name).over(0).add([], True)
    assert (fits.size, bool(fits.explain(why=True, trace=True))) == (size, size > 0)


def test_errors_count_repeated_rows():
    data = hs.Dataset.from_rows(hs.Domain.boolean(1), "0000011", "1110001")
    assert [hs.space(name).fit(data).closest()[0] for name in ("conjunctions", "all")] == [3, 3]


def test_bad_arguments_are_refused(fits):
    for call in (
        lambda: fits.sample(-1),
        lambda: fits.explain(limit=-1),
        lambda: fits.space.fit("enjoysport"),
    ):
        with pytest.raises(hs.InputError):
            call()
    with pytest.raises(hs.LimitError, match="lattice of 65,536"):
        hs.space("all").over(4).lattice()


def test_a_small_table_needs_no_slow_library():
    code = (
        "import sys, hypspace as hs; str(hs.space('m-of-n').fit(hs.load('enjoysport')).explain(trace=True));"
        "print({'oxidd', 'sympy', 'networkx', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_membership_in_s_and_g_goes_by_meaning():
    versions = hs.space("m-of-n").fit(hs.load("four-features"))
    assert "¬x2 ∧ x4" in versions.specific
    assert "¬x2 ∧ x4" not in versions.general
    assert hs.parse_rule("x1 and x3 or x1 and x4 or x3 and x4") in versions.general
