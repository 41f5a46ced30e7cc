"""The learners as courses vary them, each against the plain algorithm."""

import itertools
import math
from fractions import Fraction

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.cli.models import WITH
from hypspace.learning import learners
from hypspace.learning.settings import Settings
from hypspace.linear import kernels
from tests.linear.plain import numeric
from tests.linear.test_kernels import PLANE, XOR, dot, rows_of

TABLES = PLANE | hst.datasets(min_size=1, max_size=7)
ZEROS = st.sampled_from([None, "positive", "negative", "mistake"])
few = settings(max_examples=30)


@few
@given(TABLES, st.sampled_from([None, 1, 2, 3]), st.booleans(), st.sampled_from([0, 300]))
def test_the_perceptron_is_its_dual_form(data, degree, no_bias, monomials):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "KERNEL_MONOMIALS", monomials)
        options = {"kernel": degree and f"poly:{degree}", "no_bias": no_bias, "ask": [data[0].instance]}
        run = hs.learn(data, "perceptron", all_steps=True, passes=4, rate="1/2", **options)
    rows = rows_of(data)
    alphas, steps = dict.fromkeys(rows, 0), []

    def score(z):
        kernel = (
            (lambda x: (dot(x, z) + 1) ** (degree or 1)) if degree or not no_bias else lambda x: dot(x, z)
        )
        return sum(Fraction(alphas[row], 2) * y * kernel(x) for row, (x, y) in rows.items())

    for _, (row, (x, y)) in itertools.product(range(run.passes), rows.items()):
        steps.append((row, score(x), y * score(x) <= 0))
        alphas[row] += steps[-1][2]
    facts = run.to_dict()
    assert [(step["row"], Fraction(step["score"]), step["mistake"]) for step in facts["steps"]] == steps
    assert run.duals == alphas == {int(row): count for row, count in facts["duals"].items()}
    assert run.asked[0].score == score(rows[data[0].number][0]) == Fraction(facts["asked"][0]["score"])
    wrong = tuple(row for row, (x, y) in rows.items() if (score(x) >= 0) != (y > 0))
    assert run.wrong_rows == wrong == hs.check(facts["rule"], data).counterexamples
    assert run.mistake_bound is None or run.mistakes <= run.mistake_bound
    assert str(run)


@pytest.mark.slow
@few
@given(PLANE, st.booleans(), st.sampled_from([2, Fraction(3, 2)]), ZEROS)
def test_winnow_on_real_inputs_is_the_plain_algorithm(data, eliminate, rate, zero):
    run = hs.learn(data, "winnow", eliminate=eliminate, rate=rate, zero=zero, passes=4, limit=100)
    w, steps = [1, 1], []
    for _, (row, (x, y)) in itertools.product(range(run.passes), rows_of(data).items()):
        score = dot(w, x) - 2
        right_at_zero = {None: y > 0, "positive": y > 0, "negative": y < 0, "mistake": False}[zero]
        if not (right_at_zero if abs(score) <= 1e-8 else y * score > 0):
            if eliminate and y < 0:
                w = [0 if value > 0 else weight for weight, value in zip(w, x, strict=True)]
            else:
                w = [weight * Fraction(rate) ** (y * value) for weight, value in zip(w, x, strict=True)]
            steps.append(row)
    assert [step["row"] for step in run.to_dict()["steps"]] == steps
    whole = all(value.denominator == 1 for x, _ in rows_of(data).values() for value in x)
    assert list(run.weights.values()) == (w if whole else pytest.approx(w))
    assert hs.check(run.rule, data).counterexamples == run.wrong_rows
    assert str(run)
    assert run._slides()


@few
@given(st.sets(st.integers(1, 5)), st.booleans(), st.sampled_from([2, 3, 1.25]), st.integers(0, 9), ZEROS)
def test_winnow_stays_within_its_bound(relevant, eliminate, rate, seed, zero):
    data = hs.truth_table(" or ".join(f"x{n}" for n in relevant) or "false", 5)
    run = hs.learn(data, "winnow", eliminate=eliminate, rate=rate, zero=zero, shuffle=True, seed=seed)
    promotions = len(relevant) * (1 + math.log(5, rate))
    bound = 1 + rate * promotions if eliminate else rate / (rate - 1) + (rate + 1) * promotions
    assert run.converged
    assert run.mistakes <= run.mistake_bound == int(bound)


@pytest.mark.parametrize("rows", [[(1, 1), (2, 1)], [(1, 1), (2, Fraction(3, 2))]])
def test_winnow_can_need_more_than_its_threshold(rows):
    run = hs.learn(numeric(rows, [0, 1]), "winnow", zero="negative")
    assert (run.mistakes, str(run.rule), run.predict([1, 1])) == (0, "x + y > 2", run.data[0].label)


def test_winnow_has_no_bound_without_a_disjunction():
    assert hs.learn(hs.truth_table("a and b"), "winnow").mistake_bound is None
    assert hs.learn(hs.truth_table("x1 or x2", 8), "winnow").mistake_bound == 2 + 3 * 2 * (1 + 3)


@pytest.mark.parametrize("learner", ["lms", "sgd", "logistic", "svm"])
def test_with_no_bias_the_threshold_stays_zero(learner):
    run = hs.learn(numeric([1, 2, 3], [0, 1, 1]), learner, no_bias=True)
    assert (run.threshold, run.errors) == (0, 1)
    assert learner != "lms" or run.weights["x"] == pytest.approx(4 / 14)


def test_stochastic_descent_shows_each_row():
    run = hs.learn(numeric([1, 2], [0, 1]), "sgd", rate="0.1", passes=1, all_steps=True)
    first, second = run.to_dict()["updates"]
    assert (first["score"], first["weights"], first["threshold"]) == (0, {"x": -0.1}, 0.1)
    assert (second["score"], second["weights"]["x"]) == pytest.approx((-0.3, 0.16))


def plain_list(data, width):
    """Rivest's algorithm on every term, with the preferences as a sort key."""
    literals = []
    for column, feature in enumerate(data.domain):
        if isinstance(feature, hs.NumericFeature):
            for low in sorted({each.instance[column] for each in data})[:-1]:
                below = {each.number for each in data if each.instance[column] <= low}
                literals += [(column, below), (column, {each.number for each in data} - below)]
        else:
            values = [True, False] if isinstance(feature, hs.BooleanFeature) else feature.values
            literals += [
                (column, {each.number for each in data if each.instance[column] == v}) for v in values
            ]
    terms = [term for size in range(width + 1) for term in itertools.combinations(literals, size)]
    labels, steps = {each.number: each.positive for each in data}, []
    while labels:
        covers = [([c for c, _ in term], set(labels).intersection(*(r for _, r in term))) for term in terms]
        pure = [(columns, rows) for columns, rows in covers if len({labels[row] for row in rows}) == 1]
        if not pure:
            return steps, False
        _, rows = min(pure, key=lambda each: (len(each[0]), -len(each[1]), each[0]))
        steps.append((tuple(sorted(rows)), labels[min(rows)]))
        labels = {row: label for row, label in labels.items() if row not in rows}
    return steps, True


@settings(max_examples=60)
@given(TABLES | hst.truth_tables(hst.domains(max_features=3, kinds=[hs.BooleanFeature])), st.integers(1, 3))
def test_a_decision_list_is_that_of_a_brute_force(data, width):
    run, (steps, consistent) = hs.learn(data, f"decision-list:{width}"), plain_list(data, width)
    assert [(step.rows, step.label) for step in run.steps[: None if consistent else -1]] == steps
    assert run.consistent == consistent == (run.errors == 0)
    assert hs.check(run.to_dict()["rule"], data).counterexamples == run.wrong_rows
    assert str(run)


def test_a_tie_between_tests_goes_to_the_earlier_columns_whatever_their_signs():
    rows = ["1101", "0101", "0000", "1000", "1011", "0110", "0001", "0011", "1010"]
    domain = hs.Domain.boolean(4)
    data = hs.Dataset.from_rows(domain, map(domain.instance, rows), [bit == "1" for bit in "011001011"])
    assert hs.learn(data, "decision-list:2").to_dict()["steps"][0]["test"] == "¬x1 ∧ x2"


@pytest.mark.parametrize("learner", ["perceptron", "tree", "decision-list:2", "knn", "halving:all", None])
def test_tables_are_predicted_with_or_without_labels(learner, tmp_path):
    data = hs.truth_table("a and b")
    model = hs.learn(data, learner) if learner else hs.grow_tree(data)
    assert model.predict(data) == ["false", "false", "false", "true"]
    for instance in ("11", [1, 1], {"b": 1, "a": 1}, pandas.Series({"a": 1, "b": 1})):
        assert model.predict(instance) == "true"
    for text, examples in [("b,a\n1,1\n0,1\n", None), ("a,b,y\n1,1,?\n0,0,false\n1,0,?\n", ["false"])]:
        (tmp_path / "new.csv").write_text(text, encoding="utf-8")
        rows = hs.load(tmp_path / "new.csv", like=data)
        assert model.predict(rows, unlabelled=True) == ["true", "false"]
        assert model.predict(rows) == (examples or ["true", "false"])
    assert model.predict(data, unlabelled=True) == []
    frame = pandas.DataFrame({"a": [2, 1], "b": [1, 1]})
    for rows in (frame, frame.to_numpy(), frame.to_numpy().tolist()):
        with pytest.raises(hs.InputError, match="like=training_data"):
            model.predict(rows)
    if learner:
        with pytest.raises(hs.InputError, match="row 1 cannot be classified"):
            model.predict(hs.load(frame, like=data))


def test_a_table_is_no_domain():
    data = hs.truth_table("a and b")
    for table in (data, data.to_pandas(), data.codes):
        with pytest.raises(hs.InputError, match="must be a Domain"):
            hs.space("conjunctions").over(table)


def test_the_shell_completes_learners_that_exist():
    names = WITH.completions()
    assert {"perceptron", "rays", "signed-2-intervals"} <= set(names)
    assert learners.named([name for name in names if name not in ("halving", "best")], Settings())


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        ("winnow", {"no_bias": True}, "no_bias= means nothing to winnow"),
        ("perceptron", {"no_bias": True, "start": "1,2,3"}, "give 2"),
        ("perceptron", {"kernel": "poly:2", "start": "1,2,3"}, "leave out start="),
        ("perceptron", {"ask": ["1"]}, "give one for each"),
        ("decision-list:0", {}, "1 or more"),
    ],
)
def test_bad_options_are_explained(learner, options, message):
    with pytest.raises(hs.InputError, match=message):
        hs.learn(XOR, learner, **options)


def test_the_path_in_weight_space_follows_the_steps():
    run = hs.learn(numeric([(1, 2), (2, -1), (-1, 1), (-1, 3)], [1, 1, 0, 1]), "perceptron", no_bias=True)
    [plot] = [block for block in run.blocks() if getattr(block, "name", "") == "weights"]
    layers = {layer.legend: layer for layer in plot.layers if hasattr(layer, "legend")}
    assert layers["path"].through == [[0, 0], *(list(step.weights[:2]) for step in run.steps)]
    corners = layers["consistent weights"].corners
    assert all(y * dot(x, corner) > -1e-9 for corner in corners for x, y in rows_of(run.data).values())
