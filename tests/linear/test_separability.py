import itertools
import json
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.linear import columns
from hypspace.linear.evidence import find_evidence
from hypspace.solvers.separation import Proposal, SeparationLp
from tests.linear.plain import assert_evidence, comparison, least_total, numeric

AWKWARD = st.builds(
    lambda base, step, scale: (base + step) * scale,
    st.sampled_from([0, 1_700_000_000, -(10**15), 2**63]),
    st.integers(-2, 2),
    st.sampled_from([1, Fraction(1, 10**12), Fraction(1, 3), 10**400]),
)


def decided(data, **options):
    result = hs.separate(data, **options)
    assert_evidence(json.loads(json.dumps(result.to_dict(), allow_nan=False)), data)
    return result


@pytest.mark.parametrize(
    ("formula", "rule"),
    [
        ("x1 and x3 and x5", "x1 + x3 + x5 >= 3"),
        ("at least 2 of {x1, x3, x5}", "x1 + x3 + x5 >= 2"),
        ("(x1 or x2) and x3", "x1 + x2 + 2*x3 >= 3"),
        ("(x1 and not x2) or not x3", "x1 - x2 - 2*x3 >= -1"),
        ("not (a and b)", "-a - b >= -1"),
    ],
)
def test_the_lectures_functions_get_their_smallest_weights(formula, rule):
    result = decided(hs.truth_table(formula))
    assert (str(result.rule), result.proven) == (rule, True)


@pytest.mark.parametrize(
    ("formula", "equation"),
    [
        ("a xor b", "01 + 10 = 00 + 11"),
        ("a <-> b", "00 + 11 = 01 + 10"),
        ("x1 and x2 or x3 and x4", "0011 + 1100 = 0101 + 1010"),
    ],
)
def test_the_lectures_inseparable_functions_get_two_rows_against_two(formula, equation):
    result = decided(hs.truth_table(formula))
    assert not result
    assert repr(result) == f"<Not linearly separable: {equation}>"


@given(hst.datasets(max_size=12))
def test_any_examples_get_evidence_that_checks_and_a_report(data):
    result = decided(data)
    assert str(result.summary()[0]).startswith("Linearly" if result else "Not")
    assert "separable" in str(result)
    assert pickle.loads(pickle.dumps(result)) == result
    assert hash(result) == hash(hs.separate(data))


@pytest.mark.slow
@given(hst.separable_datasets(), hst.inseparable_datasets())
def test_planted_verdicts_are_found(separable, inseparable):
    assert decided(separable, smallest=False)
    assert not decided(inseparable, smallest=False)


@given(st.lists(st.tuples(st.tuples(AWKWARD, AWKWARD), st.booleans()), min_size=1, max_size=6))
def test_numbers_that_defeat_floats_get_evidence_that_checks(rows):
    result = decided(numeric(*zip(*rows, strict=True)), smallest=False)
    assert "separable" in str(result)


@given(hst.separable_datasets(hst.domains(max_features=3, max_values=3), min_size=2))
def test_weights_called_smallest_are_smallest(data):
    result = hs.separate(data)
    total = sum(map(abs, result.weights.values()))
    assert result.proven
    assert least_total(data, min(total, 5)) == (total if total <= 5 else None)


@pytest.mark.parametrize("seed", range(12))
def test_smallest_weights_in_a_thin_wedge_match_a_brute_force(seed):
    source = random.Random(seed)
    cloud = [tuple(Fraction(source.randint(-90, 90), 10) for _ in "xyz") for _ in range(25)]
    data = numeric(cloud, [7 * x - 5 * y + 3 * z > 1 for x, y, z in cloud])
    result = decided(data)
    assert result.proven
    assert result.evidence.total == least_total(data, 15)


@pytest.mark.parametrize("weights", [None, "noise"])
@given(data=hst.datasets(max_size=10), seed=st.integers(0, 9))
def test_a_solver_that_answers_at_random_changes_no_verdict(weights, data, seed):
    source = np.random.default_rng(seed)

    def propose(self):
        rows, width = self._points.shape
        return Proposal(source.normal(size=width) if weights else None, source.random(rows).round())

    honest = hs.separate(data)
    with pytest.MonkeyPatch.context() as patch, hs.limited(time_limit=0.1):
        patch.setattr(SeparationLp, "propose", propose)
        with hs.limited(time_limit=10):
            result = decided(data, smallest=False)
        assert bool(result) == bool(honest)
        if result:
            assert find_evidence(data, work=None).bound <= honest.evidence.total


@pytest.mark.parametrize("pair", [(1_700_000_000, 1_700_000_001), ("1e15", "2e15"), ("1e-900", "1e900")])
def test_two_distinct_points_are_separable(pair):
    result = decided(numeric(pair, [0, 1]))
    assert (result.weights, result.threshold) == ({"x": 1}, Fraction(pair[1]))


@pytest.mark.parametrize("bits", [42, pytest.param(60, marks=pytest.mark.slow)])
def test_the_comparison_of_long_numbers_is_separable_until_one_label_is_wrong(bits):
    data = comparison(bits)
    assert decided(data).weights[f"x{bits}"] >= 2 ** (bits - 1)
    assert not decided(data.with_example([1] * (2 * bits - 1) + [0], False))


def test_noise_on_many_features_gets_a_certificate():
    source = np.random.default_rng(0)
    codes, labels = source.integers(0, 2, (240, 80)), source.integers(0, 2, 240)
    result = decided(hs.Dataset(hs.Domain.boolean(80), hs.Target(), codes, labels, np.arange(1, 241)))
    assert len(result.certificate.positive | result.certificate.negative) <= 82
    assert "more rows" in str(result)


def test_a_certificate_is_completed_where_the_solvers_ray_lacks_a_row():
    source = np.random.default_rng(5)
    codes, labels = source.integers(0, 2, (120, 40)), source.integers(0, 2, 120)
    data = hs.Dataset(hs.Domain.boolean(40), hs.Target(), codes, labels, np.arange(1, 121))
    honest = SeparationLp.propose

    def propose(self):
        weights, duals = honest(self)
        duals[duals.argmax()] = 0
        return Proposal(weights, duals)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SeparationLp, "propose", propose)
        assert len(decided(data).certificate.both) <= 42


def test_a_certificate_is_shortened_where_two_rows_against_two_do_not_exist():
    data = numeric([0, 1, 3, 11, 17], [1, 0, 1, 0, 1])
    assert sum(decided(data).certificate.positive.values()) == 3


@pytest.mark.parametrize(
    ("name", "separable"),
    [("svm-thin-margin", True), ("lp-tiny-scale", True), ("lp-collinear-decimals", False)],
)
def test_the_traps_get_the_right_verdict(files, name, separable):
    assert bool(decided(hs.load(files / "traps" / f"{name}.csv"))) == separable


@pytest.mark.parametrize(
    ("name", "flags", "separable"),
    [
        ("house-votes-84.data", {"positive": "democrat", "missing": "drop"}, True),
        ("monks-1.train", {"categorical": "all"}, False),
        ("monks-1.test", {"categorical": "all"}, False),
        ("monks-3.test", {"categorical": "all"}, True),
        ("SPECT.train", {}, False),
        pytest.param("agaricus-lepiota.data", {"positive": "p"}, True, marks=pytest.mark.slow),
    ],
)
def test_public_tables_get_their_known_verdicts(data_dir, name, flags, separable):
    result = decided(hs.load(data_dir / "uci" / name, label="first", **flags))
    assert bool(result) == separable
    assert len(str(result.summary()[0])) < 220


@pytest.mark.slow
def test_exactly_104_functions_of_three_variables_are_separable():
    domain = hs.Domain.boolean(3)
    tables = itertools.product([False, True], repeat=8)
    results = [decided(hs.Dataset.from_rows(domain, domain.instances(), labels)) for labels in tables]
    assert sum(map(bool, results)) == 104


def test_a_certificate_names_rows_by_the_numbers_that_they_kept():
    data = numeric([9, 0, 1, 2], [1, 1, 0, 1]).rows([4, 3, 2])
    certificate = decided(data).certificate
    assert (certificate.positive, certificate.negative) == ({2: 1, 4: 1}, {3: 2})


def test_the_report_has_the_canonical_form():
    text = str(hs.separate(hs.truth_table("(x1 or x2) and x3")))
    assert "x' = (x1, x2, x3, -1)" in text
    assert "w' = (1, 1, 2, 3)" in text


def test_a_wide_certificate_is_set_on_its_side():
    text = str(hs.separate(hs.truth_table("x1 xor x11", 11)))
    assert "These rows agree on the other 9 features" in text


def test_weights_that_are_not_proven_smallest_say_so():
    result = hs.separate(hs.truth_table("(x1 or x2) and x3"), smallest=False)
    assert result.proven is False
    assert "not proven smallest" in str(result)


def test_columns_that_would_share_a_name_are_told_apart():
    domain = hs.Domain([hs.BooleanFeature("a=b"), hs.CategoricalFeature("a", ["b", "c"])])
    assert columns.Encoding(domain).names == ('"a=b"', "(a=b)", "a=c")


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(columns, "LINEAR_CELLS", 7)
    with pytest.raises(hs.LimitError, match="ignore="):
        hs.separate(hs.truth_table("a and b"))


def test_bad_arguments_name_the_way_out():
    with pytest.raises(hs.InputError, match="must be a Dataset"):
        hs.separate("a xor b")
    with pytest.raises(hs.InputError, match="did you mean 'products'"):
        hs.separate(hs.truth_table("a xor b"), blow_up="product")
    with pytest.raises(hs.InputError, match='missing="drop"'):
        hs.separate(hs.Dataset(hs.Domain([hs.NumericFeature("x", [1])]), hs.Target(), [[-1]], [0], [1]))


def test_the_command_answers_no_with_status_zero(cli):
    run = cli("separate", "-f", "a xor b", "--json")
    assert run.status == 0
    assert run.json["certificate"] == {"positive": {"2": "1", "3": "1"}, "negative": {"1": "1", "4": "1"}}


def test_the_weights_get_a_little_work_unless_the_smallest_are_asked_for(monkeypatch):
    data = hs.truth_table("a or b and (c or d and (e or f))")
    monkeypatch.setattr("hypspace.linear.separability.SHRINKING_WORK", 1)
    brief = hs.separate(data)
    assert (brief.proven, bool(hs.check(brief.rule, data)), brief.incomplete) == (False, True, ())
    assert "smallest=True searches" in " ".join(str(brief).split())
    assert (hs.separate(data, smallest=True).total_weight, hs.separate(data, smallest=True).proven) == (
        20,
        True,
    )


@pytest.mark.slow
def test_a_longer_search_finds_weights_that_no_rounding_does():
    from sklearn.datasets import load_wine

    points, classes = load_wine(return_X_y=True)
    data = hs.load((points, classes == 0))
    # The work that the search gets grows with the time limit.
    with hs.limited(time_limit=60):
        result = hs.separate(data)
    assert hs.check(result.rule, data)
    assert result.total_weight <= 16
