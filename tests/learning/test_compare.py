import itertools
import json
import math
import pickle
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_validate
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import hypspace as hs
from hypspace import strategies as hst
from hypspace.features import Bins, MostGain, Rescale, TextFeatures, make_features
from hypspace.learning.evaluation.experiment import scheme

FORMULA = "(a and b) or (c and d)"
SCHEMES = [{"cv": 3}, {"holdout": 0.4, "repeats": 2}, {"bootstrap": 2}]


class Spy(ClassifierMixin, BaseEstimator):
    seen = None

    def fit(self, X, y):
        Spy.seen.append((X.tolist(), y.tolist()))
        return self

    def predict(self, X):
        return np.zeros(len(X), int)


def seen_by_a_learner(run, data, **options):
    Spy.seen = []
    run(data, [Spy()], **options)
    return Spy.seen


def test_leaving_one_out_makes_the_majority_wrong_every_time(cli):
    rows = "x,y\n" + "".join(f"{row % 7},{row % 2}\n" for row in range(200))
    [result] = cli("compare", "-", "--with", "majority", "--cv", "loo", "--json", input=rows).json["results"]
    assert (result["test_error"], result["train_error"]) == (1, pytest.approx(99 / 199))


@pytest.mark.parametrize("loss, scoring, offset", [("0-1", "accuracy", 1), ("squared", "neg_brier_score", 0)])
def test_errors_are_those_of_scikit_learns_own_cross_validation(loss, scoring, offset):
    data = hs.truth_table(FORMULA)
    splits = list(scheme(16, cv=2).splits(np.random.default_rng(3)))
    peer = cross_validate(
        BernoulliNB(), data.codes, data.positive, cv=splits, scoring=scoring, return_train_score=True
    )
    [ours] = hs.compare(data, [BernoulliNB()], cv=2, seed=3, loss=loss).results
    assert float(ours.test_error) == pytest.approx(offset - peer["test_score"].mean())
    assert float(ours.train_error) == pytest.approx(offset - peer["train_score"].mean())


@pytest.mark.parametrize("options", SCHEMES)
@pytest.mark.parametrize("run", [hs.compare, partial(hs.learning_curve, sizes=[6])])
@pytest.mark.parametrize("makers", [[], [Bins("size", 2)], [Rescale("size")], [Bins("size", 3), MostGain(3)]])
def test_changing_the_test_rows_changes_nothing_that_a_learner_sees(run, options, makers):
    rows = [[f"w{row % 3} v{row % 4}", "pqr"[row % 3], row * row, row % 2, row % 5 + 2] for row in range(12)]
    _, test = next(scheme(12, **options).splits(np.random.default_rng(0)))
    others = [
        [f"new{row}", "s", -1000 * row, 1 - row % 2, 9] if row in test else rows[row] for row in range(12)
    ]

    def first_fit(rows):
        plain = hs.load([["text", "kind", "size", "y", "cost"], *rows], label="y", keep=["text"], as_is=True)
        data = make_features(plain, TextFeatures("text", "words"), *makers)
        return seen_by_a_learner(run, data, cost="cost", **options)[0]

    assert first_fit(rows) == first_fit(others)


def test_a_bag_of_words_from_the_command_line_knows_no_word_of_a_test_row(cli):
    rows = "text,y\n" + "".join(f"only{row} filler,{row % 2}\n" for row in range(8))
    data = hs.load([line.split(",") for line in rows.split("\n")[:-1]], text=["text=words"])
    assert len(data.domain) == 8
    assert {len(X[0]) for X, _ in seen_by_a_learner(hs.compare, data, cv=4)} == {6}
    words = "compare", "-", "--text", "text=words", "--with", "tree", "--cv", "loo", "--json"
    assert cli(*words, input=rows).json["results"][0]["train_error"] == 0


def test_a_curve_starts_even_where_rows_are_too_few_for_features_or_neighbours():
    data = hs.load(
        [["text", "y"], *([f"word{row % 2} x", row % 2] for row in range(10))], text=["text=words"]
    )
    [curve] = hs.learning_curve(data, "knn:3", sizes=[1, 2, 9]).results
    assert (curve[0].train_error, curve[-1].test_error) == (0, 0)


def errors_on(folder, train, test, learners, *makers):
    (folder / "train.csv").write_text(train)
    (folder / "test.csv").write_text(test)
    data = make_features(hs.load(folder / "train.csv"), *makers)
    return hs.compare(data, learners, test=hs.load(folder / "test.csv", like=data))


def test_a_test_row_that_cannot_be_classified_is_an_error_and_is_named(tmp_path):
    train, test = "sky,y\nsun,1\nrain,0\nsun,1\n", "sky,y\nsun,1\nfog,1\nrain,1\n"
    found = errors_on(tmp_path, train, test, ["tree", "halving:all", "majority", "conjunctions"])
    assert [each.test_error * 3 for each in found.results] == [2, 2, 0, 2]
    assert [each["unclassified"] for each in found.to_dict()["results"]] == [[2], [2], [], []]
    assert "tree cannot classify 1 test row, each counted as an error: 2" in str(found)


def test_making_features_does_not_give_a_tree_a_branch_for_a_value_of_the_test_rows(tmp_path):
    train, test = "sky,x,y\nsun,1,1\nrain,1,0\nsun,2.5,1\nrain,2.5,0\n", "sky,x,y\nsun,1,1\nfog,1,1\n"
    [score] = errors_on(tmp_path, train, test, "tree", Rescale("x")).results
    assert (score.test_error * 2, score.unclassified) == (1, (2,))


@pytest.mark.parametrize("makers", [[], [Rescale("x")], [Bins("x", 2)]])
@pytest.mark.parametrize("learner", ["tree", "perceptron", "logistic", "knn", "decision-list"])
def test_a_test_row_with_an_unreadable_number_is_counted(tmp_path, learner, makers):
    train, test = "x,y\n1,0\n2,0\n7,1\n8,1\n", "x,y\n1,0\nmany,1\n8,1\n"
    [score] = errors_on(tmp_path, train, test, learner, *makers).results
    assert (score.test_error * 3, score.unclassified) == (1, (2,))


@pytest.mark.parametrize(
    "learner, peer",
    [
        ("naive-bayes", GaussianNB()),
        ("fisher", LinearDiscriminantAnalysis()),
        ("logistic", LogisticRegression(tol=1e-8, max_iter=2000)),
        ("svm", SVC(kernel="linear")),
        ("knn:3", KNeighborsClassifier(3, algorithm="kd_tree")),
        (BernoulliNB(binarize=3), BernoulliNB(binarize=3)),
    ],
)
def test_with_no_positive_class_the_errors_are_over_every_class(learner, peer):
    X, y = load_iris(return_X_y=True)
    data = hs.load((X, np.array(["setosa", "versicolor", "virginica"])[y]))
    splits = list(scheme(150, cv=3).splits(np.random.default_rng(0)))
    [ours] = hs.compare(data, learner, cv=3).results
    assert float(ours.test_error) == pytest.approx(
        1 - cross_validate(peer, X, y, cv=splits)["test_score"].mean()
    )


def test_three_classes_have_a_majority_a_tree_and_a_bayes_error():
    data = hs.load(
        [["x", "y"], *zip("aaaabbbc", ["cat", "cat", "dog", "owl", "dog", "dog", "dog", "owl"], strict=True)]
    )
    found = hs.compare(data, ["majority", "tree", "mlp"], test=data)
    assert [each.test_error * 8 for each in found.results] == [4, 2, 2] and found.bayes_error * 8 == 2
    assert hs.select(data, ["majority", "tree"], test=data).chosen.learner == "tree"
    with pytest.raises(hs.AmbiguousError, match="Which class is positive"):
        hs.compare(data, ["tree", "perceptron"])


def test_of_two_classes_only_a_learner_of_one_concept_asks_which_is_positive():
    data = hs.load([["x", "y"], *([row % 2, ["Admitted", "Rejected"][row % 2]] for row in range(8))])
    found = hs.compare(data, ["perceptron", "lms", "decision-list", "tree", "logistic"], cv=2)
    assert found.results[0].train_error == 0 and found.to_dict()["reading"]["positive"] is None
    for learner in ("winnow", "conjunctions", "halving:all"):
        with pytest.raises(hs.AmbiguousError):
            hs.compare(data, learner)
    with pytest.raises(hs.AmbiguousError):
        hs.learn(data, "tree")


def test_choosing_features_from_noise_does_not_beat_chance():
    bits = np.random.default_rng(0).integers(2, size=(40, 300))
    data = make_features(hs.load((bits, np.arange(40) % 2)), MostGain(8))
    leaked = cross_validate(BernoulliNB(), data.codes, data.positive, cv=LeaveOneOut())["test_score"]
    assert 1 - leaked.mean() < 0.2
    assert hs.compare(data, BernoulliNB(), cv=5).results[0].test_error > 0.35


@pytest.mark.parametrize("learner", ["tree", "perceptron", "naive-bayes", "m-of-n", "halving:all", "knn"])
def test_values_that_only_test_rows_have_are_labelled_all_the_same(learner):
    rows = [[f"c{row}", row * 1.5, row % 2, row % 2] for row in range(4)]
    data = hs.load([["kind", "size", "bit", "y"], *rows, ["c0", 7, 1, 1]])
    [score] = hs.compare(data, learner, cv="loo").results
    assert score.train_error == 0 and 0 <= score.test_error <= 1


@pytest.mark.parametrize("options", SCHEMES)
def test_the_true_error_is_over_the_whole_truth_table(options):
    data = hs.truth_table(FORMULA)
    trees = [
        hs.learn(data.take(train), "tree")
        for train, _ in scheme(16, **options).splits(np.random.default_rng(0))
    ]
    wrong = sum(len(hs.check(tree.rule, data).counterexamples) for tree in trees)
    assert hs.compare(data, "tree", **options).results[0].true_error == Fraction(wrong, 16 * len(trees))
    assert hs.compare(data.take(slice(15)), "tree", **options).results[0].true_error is None


@given(hst.datasets(hs.Domain.boolean(2), min_size=2), st.lists(st.integers(0, 5), min_size=8, max_size=8))
def test_the_bayes_error_is_the_least_loss_of_any_function(data, costs):
    costs, cells = np.array(costs[: len(data)]), data.codes @ [2, 1]
    functions = map(np.array, itertools.product([False, True], repeat=4))
    least = min(costs[function[cells] != data.positive].sum() for function in functions)
    assert hs.compare(data, "majority", cost=costs).bayes_error == Fraction(int(least), len(data))
    variance = sum(data.positive[cells == cell].var() * (cells == cell).mean() for cell in set(cells))
    assert float(hs.compare(data, "majority", loss="squared").bayes_error) == pytest.approx(variance)


def test_a_cost_column_prices_mistakes_and_is_no_feature(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("x,price,y\n" + "0,2,0\n" * 4 + "0,7.5,1\n")
    words = "compare", tmp_path / "rows.csv", "--with", "tree", "--cost", "price", "--json"
    for testing in (["--cv", "loo"], ["--test", tmp_path / "rows.csv"]):
        assert cli(*words, *testing).json["results"][0]["test_error"] == 1.5


def test_a_users_classifier_is_copied_and_seeded():
    forest, data = RandomForestClassifier(3), hs.truth_table(FORMULA)
    first, second = (hs.compare(data, forest, cv=2, loss="squared") for _ in range(2))
    assert first == second and not hasattr(forest, "estimators_")


def test_a_learner_with_no_hypothesis_does_not_take_the_others_with_it(cli):
    out = cli("compare", "cars", "--with", "halving:conjunctions", "--with", "tree", "--json").json
    assert [each["test_error"] is None for each in out["results"]] == [True, False]
    assert out["incomplete"][0]["key"] == "results[0]" and out["best"] == ["tree"]


def test_a_learning_curve_ends_where_compare_does_and_nests_its_rows():
    data = hs.truth_table(FORMULA, "a,b,c,d,e,f")
    [curve] = hs.learning_curve(data, "tree", cv=4).results
    assert curve[-1] == hs.compare(data, "tree", cv=4).results[0]
    assert curve[0].true_error > curve[-1].true_error
    fits = seen_by_a_learner(hs.learning_curve, data, holdout=0.25, sizes=[10, 20])
    assert [len(X) for X, _ in fits] == [10, 20] and all(row in fits[1][0] for row in fits[0][0])


@pytest.mark.parametrize(
    "alpha, chosen", [(0, "conjunctions"), (0.1, "monotone-m-of-n"), (2, "monotone-conjunctions")]
)
def test_a_higher_price_per_bit_chooses_a_smaller_space(alpha, chosen):
    selection = hs.select(hs.load("four-features"), alpha=alpha)
    errors, sizes = [1, 1, 0, 1, 0, 0, 0, 0], [16, 16, 82, 82, 32, 216, 1882, 65536]
    expected = [wrong + alpha * math.log2(size) for wrong, size in zip(errors, sizes, strict=True)]
    assert [float(each.score) for each in selection.results] == pytest.approx(expected)
    assert selection.chosen.learner == chosen


def test_validation_finds_the_space_of_the_formula(cli):
    out = cli("compare", "-f", "at least 2 of {a, b, c, d}", "--select", "--cv", 4, "--json").json
    assert out["chosen"] == "monotone-m-of-n"
    assert out["results"][4]["rule"] == "at least 2 of {a, b, c, d}"


@pytest.mark.parametrize("run", [hs.compare, hs.learning_curve, hs.select])
def test_every_evaluation_is_a_value_that_explains_itself(run):
    result = run(hs.load("cars"), ["tree", "halving:conjunctions", hs.space("conjunctions")], cv="loo")
    assert {result} == {pickle.loads(pickle.dumps(result))}
    assert len(json.loads(json.dumps(result.to_dict(), allow_nan=False))["results"]) == 3
    assert "best:conjunctions" in str(result)


@pytest.mark.parametrize(
    "words, hint",
    [
        ("", "--with"),
        ("--with tree --loss hinge", "0-1, squared"),
        ("--with tree --cost Outlook", "numeric column"),
        ("--with tree --cost price", "no feature 'price'"),
        ("--with tree --test playtennis --cv 2", "keep one"),
        ("--with tree --alpha 1", "name only spaces"),
        ("--alpha 1 --cv 2", "leave out --cv"),
        ("--alpha -1", "0 or more"),
        ("--curve --select", "keep one"),
        ("--with monotone", "needs Boolean features"),
    ],
)
def test_bad_options_say_the_way_out(cli, words, hint):
    run = cli("compare", "playtennis", *words.split())
    assert run.status == 2 and hint in run.err


def test_model_selection_draws_each_score_and_rings_the_chosen_one():
    selection = hs.select(hs.load("four-features"), alpha=0.5)
    scores, ringed = selection.report().figures()["scores"].layers
    assert [score for score, _ in scores.at] == [float(each.score) for each in selection.results]
    assert list(ringed.at) == [min(scores.at, key=lambda point: point[0])]
