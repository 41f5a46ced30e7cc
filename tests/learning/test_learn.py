import json
import math
import pickle
import sys
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.linear.margins import mistake_bound
from hypspace.versions.closest import fewest_errors_by_conflicts
from tests.logic.plain import holds

EXERCISE = (
    "101000:1 100100:1 101010:1 110011:1 111100:1 100011:1 100010:0 "
    "011101:1 011011:0 000110:0 010101:0 000101:0 011011:0 011100:0"
)
LEARNERS = "perceptron winnow halving:all lms sgd naive-bayes fisher logistic svm knn:3 mlp tree:2 m-of-n"


def table(text):
    instances, labels = zip(*(row.split(":") for row in text.split()), strict=True)
    return hs.Dataset.from_rows(hs.Domain.boolean(len(instances[0])), instances, labels)


def verdicts(rule, data):
    return [holds(rule, dict(zip(data.domain.names, each.instance, strict=True))) for each in data]


@cache
def truth_tables(name):
    everything = hs.truth_table("x1", 3)
    return [verdicts(member, everything) for member in hs.space(name).over(3)]


@pytest.mark.parametrize(
    "zero, mistakes, threshold, weights",
    [("mistake", 64, 4, [8, -1, 4, -1, -5, 3]), ("positive", 37, 3, [4, 0, 2, -1, -3, 2])],
)
def test_the_perceptron_exercise_depends_on_what_a_zero_score_means(zero, mistakes, threshold, weights):
    run = hs.learn(table(EXERCISE), "perceptron", zero=zero)
    assert (run.mistakes, run.threshold, list(run.weights.values())) == (mistakes, threshold, weights)
    assert run.converged and run.errors == 0


def test_winnow_learns_a_disjunction_of_two_in_five_mistakes(cli):
    out = cli("learn", "-f", "x1 or x2", "--features", 4, "--with", "winnow", "--limit", 3, "--json").json
    assert (out["mistakes"], list(out["weights"].values()), out["threshold"]) == (5, list("4411"), "4")
    assert (len(out["steps"]), out["omitted"], out["errors"]) == (3, {"steps": 2}, 0)


def test_the_perceptron_makes_18_mistakes_on_and_where_the_bound_is_51():
    run = hs.learn(hs.truth_table("a and b"), "perceptron")
    assert (run.mistakes, run.mistake_bound) == (18, 51)


@given(
    hst.separable_datasets(hst.domains(max_features=3), min_size=1),
    st.sampled_from(["mistake", "positive", "negative"]),
    st.booleans(),
)
def test_the_perceptron_stays_within_its_bound(data, zero, shuffle):
    bound = mistake_bound(data).ratio
    assume(bound < 10**5)
    run = hs.learn(data, "perceptron", zero=zero, shuffle=shuffle, rate="1/3", passes=int(bound) + 2)
    assert run.converged and run.mistakes <= bound
    assert verdicts(run.rule, data) == data.positive.tolist()


@given(st.sampled_from(["conjunctions", "m-of-n", "threshold", "all"]), st.data())
def test_halving_follows_the_majority_and_stays_within_the_log_of_the_size(name, draw):
    members = truth_tables(name)
    target = members[draw.draw(st.integers(0, len(members) - 1))]
    rows = draw.draw(st.lists(st.integers(0, 7), min_size=1, max_size=10))
    data = table(" ".join(f"{row:03b}:{target[row]:d}" for row in rows))
    run = hs.learn(data, f"halving:{name}")
    alive, mistakes = [[member[row] for row in rows] for member in members], 0
    for place, label in enumerate(data.positive):
        mistakes += (2 * sum(member[place] for member in alive) >= len(alive)) != label
        alive = [member for member in alive if member[place] == label]
    assert (run.mistakes, run.steps[-1].count) == (mistakes, len(alive))
    assert run.mistakes <= math.log2(len(members))


def test_halving_votes_as_its_rule_does():
    run, everything = hs.learn(table("1100:1 0011:0"), "halving:conjunctions"), hs.truth_table("x1", 4)
    votes = np.mean([verdicts(member, everything) for member in run.version_space], axis=0)
    assert run.outputs(everything) == pytest.approx(votes)
    few = hs.learn(table("1100:1 1101:1 0011:0"), "halving:conjunctions")
    assert few.accepts(everything).tolist() == verdicts(few.rule, everything)


def test_halving_names_the_row_that_leaves_no_hypothesis(cli):
    out = cli("learn", "cars", "--with", "halving", "--space", "conjunctions", "--json").json
    assert out["errors"] is None
    assert {"key": "errors", "reason": "no hypothesis in conjunctions is left after row 7"} in out[
        "incomplete"
    ]


def test_halving_counts_past_what_can_be_written_out():
    run = hs.learn(table(f"{'0' * 70}:0 {'1' * 70}:1"), "halving:all")
    assert (run.mistakes, run.mistake_bound, run.predict("01" * 35)) == (1, 2**70, "1")
    assert "1 mistake" in str(run)


@given(hst.datasets(hst.domains(max_features=3), min_size=1), st.sampled_from(["conjunctions", "m-of-n"]))
def test_the_best_member_is_the_first_with_the_fewest_errors(data, name):
    def errors(rule):
        return (verdicts(rule, data) != data.positive).sum()

    assert hs.learn(data, name).rule == min(hs.space(name).over(data.domain), key=errors)


@pytest.mark.parametrize("learner", ["perceptron", "winnow", "lms", "sgd"])
@pytest.mark.parametrize("formula, separable", [("a xor b", False), ("a and not b", True)])
def test_a_run_that_does_not_converge_says_whether_the_rows_are_separable(cli, learner, formula, separable):
    words = "learn", "-f", formula, "--with", learner, "--passes", 1, "--start", "3,3,1"
    out = cli(*words, "--json").json
    assert (out["converged"], out["separable"]) == (False, separable)
    assert ("Linearly separable" if separable else "Not linearly separable") in cli(*words).out


@pytest.mark.parametrize("rate", ["1", "1e90"])
def test_a_diverging_rate_is_reported_and_leaves_no_weights(cli, rate):
    run = cli("learn", "four-features", "--with", "lms", "--rate", rate, "--json")
    assert run.json["weights"] is None and "diverges" in run.json["incomplete"][0]["reason"]
    assert "Infinity" not in run.out and "NaN" not in run.out
    with pytest.raises(hs.InputError, match="diverges"):
        hs.learn(hs.load("four-features"), "lms", rate=rate).predict("0000")


@given(
    hst.datasets(min_size=1),
    st.sampled_from(["perceptron", "lms", "sgd", "naive-bayes", "fisher", "logistic", "svm", "tree"]),
)
def test_the_rule_that_is_shown_is_wrong_on_just_the_rows_that_are_reported(data, learner):
    run = hs.learn(data, learner, **({"passes": 30} if learner in ("perceptron", "lms", "sgd") else {}))
    assert hs.check(str(run.rule), data).counterexamples == run.wrong_rows


@pytest.mark.parametrize("learner", LEARNERS.split())
def test_every_run_is_a_value_that_explains_itself(learner):
    data = hs.load("playtennis")
    run = hs.learn(data, learner, **({"passes": 5} if learner in ("sgd", "mlp") else {}))
    assert {run} == {pickle.loads(pickle.dumps(run))}
    facts = json.loads(json.dumps(run.to_dict(), allow_nan=False))
    assert {"weights", "threshold", "mistakes", "errors", "steps"} <= facts.keys()
    assert facts["incomplete"] == []
    assert run.errors == sum(run.predict(each.instance) != each.label for each in data)
    assert run.method.split()[0] in str(run)


def test_weights_too_long_to_read_are_rounded_in_the_rule_and_exact_in_the_result():
    data = hs.truth_table("a and not b")
    run = hs.learn(data, "winnow", rate="1.1", start="3,0.0000001,2")
    assert run.weights["b"].denominator > 10**6 and isinstance(run.weights["b"], Fraction)
    assert len(str(run.rule)) < 30 and hs.check(run.rule, data).counterexamples == run.wrong_rows


def test_a_missing_scikit_learn_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    run = cli("learn", "xor", "--with", "svm")
    assert run.status == 2 and 'pip install "hypspace[learn]"' in run.err
    assert cli("compare", "xor", "--with", "perceptron", "--with", "tree").status == 0


@pytest.mark.parametrize(
    "words, hint",
    [
        ("perceptorn", "did you mean 'perceptron'"),
        ("halving", "needs a space"),
        ("best:conjunction", "did you mean 'conjunctions'"),
        ("K-dnf", "K stands for a number"),
        ("svm:2", "nothing after a colon"),
        ("knn:0", "1 or more"),
        ("tree --rate 1", "means nothing to tree"),
        ("perceptron --rate 0", "above 0"),
        ("lms --rate 1e400", "the rate"),
        ("lms --start 1e400,0,0", "first weight"),
        ("perceptron --zero maybe", "mistake, positive, negative"),
        ("perceptron --start 1,2", "give 3"),
        ("winnow --rate 0.5", "above 1"),
        ("lms --passes 0", "1 or more"),
    ],
)
def test_bad_options_say_the_way_out(cli, words, hint):
    run = cli("learn", "xor", "--with", *words.split())
    assert run.status == 2 and hint in run.err


def test_a_long_run_stops_at_the_time_limit(cli):
    run = cli("learn", "xor", "--with", "perceptron", "--shuffle", "--passes", 10**9, "--time-limit", 0.05)
    assert run.status == 3 and "--time-limit" in run.err


@pytest.mark.parametrize("name", ["conjunctions", "threshold", "2-term-dnf"])
@settings(max_examples=15)
@given(data=hst.datasets(hs.Domain.boolean(3), min_size=1))
@pytest.mark.slow
def test_conflicts_alone_lead_to_the_fewest_errors(name, data):
    def errors(rule):
        return sum(
            rule(dict(zip(data.domain.names, row.instance, strict=True))) != row.positive for row in data
        )

    members, found = hs.space(name).over(3), fewest_errors_by_conflicts(data, hs.space(name))
    assert found in members
    assert errors(found) == min(map(errors, members))


@pytest.mark.parametrize("limit", [0, 2])
def test_a_deck_counts_the_mistakes_that_have_no_slide(limit):
    slides = hs.learn(hs.truth_table("a and b"), "perceptron", limit=limit)._slides().slides
    assert sum(slide.title.startswith("Mistake") for slide in slides) == limit
    ending = slides[1 + limit]
    assert ending.title == "How the run ends" and f"{18 - limit} more mistakes" in str(ending.blocks[0])
