from collections import Counter
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.versions import capacity
from tests.logic.plain import column
from tests.versions.test_engines import tables, using


def test_enjoysport_has_mitchells_three_sizes(cli):
    for command in ("list", "capacity"):
        answer = cli(command, "conjunctions", "enjoysport", "--limit", 0, "--json", "--time-limit", 0.5).json
        assert (answer["instances"], answer["written_forms"], answer["size"]) == ("96", "5120", "973")
    assert "written_forms" not in cli("list", "m-of-n", "enjoysport", "--json").json


def test_parities_say_that_their_dimension_rests_on_the_negations():
    measured = hs.capacity("parities", 3)
    assert measured.vc_dimension == 4 and "negations" in measured.convention
    assert "negations" in str(measured)


def test_halving_errs_once_on_one_point_concepts():
    points = hs.space(f"x={value}" for value in range(8))
    measured = hs.capacity(points, hs.Domain([hs.NumericFeature("x", range(8))]))
    assert (measured.halving_mistakes, measured.halving_bound) == (1, 3)


@cache
def worst_case(concepts):
    """Play halving against every instance and label."""
    worst = 0
    for x in range(len(next(iter(concepts)))):
        prediction = 2 * sum(each[x] for each in concepts) >= len(concepts)
        for label in (False, True):
            left = frozenset(each for each in concepts if each[x] == label)
            if left and left != concepts:
                worst = max(worst, (label != prediction) + worst_case(left))
    return worst


def capacity_of(concepts):
    size = len(next(iter(concepts)))
    rules = (" or ".join(f"x={x}" for x in range(size) if each[x]) or "false" for each in sorted(concepts))
    return hs.capacity(hs.space(rules), hs.Domain([hs.NumericFeature("x", range(size))]), limit=0)


@pytest.mark.slow
@settings(max_examples=200)
@given(st.frozensets(st.tuples(*[st.sampled_from([False, False, True])] * 7), min_size=4, max_size=20))
def test_halvings_worst_case_agrees_with_playing_it_out(concepts):
    assert capacity_of(concepts).halving_mistakes == worst_case(concepts)


def test_halving_can_be_worse_than_the_best_learner():
    # Nine one-point concepts outvote the eight that label three other points in every way.
    points = {(True, False, False, False, *(x == y for y in range(9))) for x in range(9)}
    cube = {(False, x & 1 > 0, x & 2 > 0, x & 4 > 0, *[False] * 9) for x in range(8)}
    measured = capacity_of(points | cube)
    assert (measured.mistake_bound, measured.halving_mistakes) == (3, 4)


def test_a_worst_case_that_is_not_found_keeps_its_bounds(monkeypatch):
    monkeypatch.setattr(capacity, "HALVING_WORK", 0)
    measured = capacity_of({tuple(x == y for y in range(8)) for x in range(8)})
    assert (measured.halving_mistakes, measured.halving_mistakes_between) == (None, (1, 3))
    assert [part.key for part in measured.incomplete] == ["halving_mistakes"]


@pytest.mark.parametrize("guess", ["true", "a xor b xor c"])
def test_among_all_functions_every_guess_scores_alike(cli, guess):
    table = "a,b,c,y\n0,0,0,0\n0,0,1,1\n0,1,0,1\n0,1,1,0\n1,0,0,1\n"
    score = cli("versions", "-", "--space", "all", "--guess", guess, "--json", input=table).json["guess"]
    assert [tuple(each.values()) for each in score["agreements"]] == [(3, "1"), (2, "3"), (1, "3"), (0, "1")]
    assert (score["mean"], score["errors"]) == ("3/2", 2 if guess == "true" else 0)


@settings(max_examples=10)
@given(st.data(), tables("m-of-n"), st.sampled_from(["listed", "symbolic"]))
def test_a_guess_is_scored_against_each_consistent_hypothesis(source, data, engine):
    guess, seen = source.draw(hst.formulas(data.domain, max_leaves=3)), {row.instance for row in data}

    def agreed(rule):
        verdicts = zip(
            data.domain.instances(), column(rule, data.domain), column(guess, data.domain), strict=True
        )
        return sum(ours == theirs for instance, ours, theirs in verdicts if instance not in seen)

    with using(engine):
        versions = hs.space("m-of-n").fit(data)
        summary = versions.explain(guess=guess)
        assert dict(summary.guess.agreements) == Counter(map(agreed, versions))
        assert "The guess" in str(summary)
