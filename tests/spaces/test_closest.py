import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.spaces import NAMES
from hypspace.spaces import m_of_n as closest_m_of_n
from hypspace.spaces import term_searches as closest_term
from hypspace.versions import closest
from tests.logic.plain import holds
from tests.versions.test_engines import FAMILIES, domains

SPACES = [name.replace("K", "2") for name in NAMES]


def errors(rule, data):
    rows = ((dict(zip(data.domain.names, row.instance, strict=True)), row.positive) for row in data)
    return sum(holds(rule, values) != positive for values, positive in rows)


def noisy(domain):
    return hst.datasets(domain, min_size=4, max_size=14, allow_contradictions=True)


def random_table(domain, rows, seed=0):
    source = np.random.default_rng(seed)
    instances = [[each.values[source.integers(len(each.values))] for each in domain] for _ in range(rows)]
    return hs.Dataset.from_rows(domain, instances, (source.random(rows) < 0.5).tolist())


def check_against_every_hypothesis(name, data):
    everything = list(hs.space(name).over(data.domain))
    found, best = hs.space(name).fit(data).closest_rule, min(everything, key=lambda rule: errors(rule, data))
    assert found.proven and found.errors == errors(found.rule, data) == errors(best, data)
    if name in ("value-sets", "boxes"):
        assert found.rule in everything
    else:
        assert found.rule == best


@pytest.mark.parametrize("name", FAMILIES)
@settings(max_examples=12)
@given(st.data())
def test_the_closest_rule_is_the_simplest_with_the_fewest_errors(name, source):
    check_against_every_hypothesis(name, source.draw(noisy(domains(name))))


@pytest.mark.slow
@pytest.mark.parametrize("name", [*FAMILIES, "boxes"])
@pytest.mark.parametrize("seed", range(6))
def test_the_same_on_larger_random_tables(name, seed):
    mixed = [hs.NumericFeature("n", range(4)), hs.CategoricalFeature("c", "abc"), hs.BooleanFeature("b")]
    is_boolean = name.startswith("monotone") or (seed % 2 and name != "boxes")
    domain = hs.Domain.boolean(5) if is_boolean else hs.Domain(mixed)
    check_against_every_hypothesis(name, random_table(domain, 10 + 8 * seed, seed))


@pytest.mark.slow
@pytest.mark.parametrize("name", SPACES)
def test_without_trying_every_hypothesis_the_rule_is_in_the_space_and_its_errors_are_true(name, monkeypatch):
    data = random_table(hs.Domain.boolean(4), 30)
    fewest = hs.space(name).fit(data).closest()[0]
    monkeypatch.setattr(closest, "EXACT_CLOSEST_WORK", 0)
    monkeypatch.setattr(closest, "CLOSEST_WORK", 10_000)
    monkeypatch.setattr(closest_m_of_n, "M_OF_N_WORDS", 0)
    found = hs.space(name).fit(data).closest_rule
    assert found.rule in hs.space(name).over(4)
    assert fewest <= found.errors == errors(found.rule, data)
    assert found.errors == fewest or not found.proven


@pytest.mark.parametrize("name", ["conjunctions", "disjunctions", "m-of-n", "threshold", "1-decision-lists"])
def test_a_search_with_no_work_gives_a_rule_and_does_not_call_it_proven(name, monkeypatch):
    monkeypatch.setattr(closest, "CLOSEST_WORK", 0)
    data = random_table(hs.Domain.boolean(20), 150)
    found = hs.space(name).fit(data).closest_rule
    assert (found.errors, found.proven) == (errors(found.rule, data), False)


def test_a_search_that_skips_values_is_not_proven(monkeypatch):
    monkeypatch.setattr(closest_term, "CLOSEST_VALUES", 4)
    data = hs.Dataset.from_rows(hs.Domain([hs.NumericFeature("x", range(9))]), zip(range(9)), "011100011")
    assert not hs.space("boxes").fit(data).closest_rule.proven


@pytest.mark.parametrize("name", ["disjunctions", "m-of-n"])
def test_a_measurement_with_many_values_is_not_tested_for_equality(name):
    data = random_table(hs.Domain([hs.NumericFeature("n", range(300)), *hs.Domain.boolean(3)]), 200)
    found = hs.space(name).fit(data).closest_rule
    assert "n" not in found.rule.features
    assert (found.errors, found.proven) == (errors(found.rule, data), False)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["m-of-n", "threshold"])
def test_a_planted_rule_is_found_through_noise(name):
    data = random_table(hs.Domain.boolean(20), 400)
    labels = (data.codes[:, :5].sum(axis=1) >= 3) ^ (np.arange(400) < 8)
    flipped = hs.Dataset(data.domain, data.target, data.codes, labels, data.numbers)
    assert hs.space(name).fit(flipped).closest_rule.errors <= 8


def test_a_threshold_is_exact_on_numbers_of_very_different_sizes():
    rows = [(1_700_000_000 + i, f"0.00{i % 3 + 1}") for i in range(20)]
    domain = hs.Domain(
        hs.NumericFeature(name, set(values)) for name, *values in zip("ab", *rows, strict=True)
    )
    data = hs.Dataset.from_rows(domain, rows, [(i >= 10) != (i in (2, 17)) for i in range(20)])
    found = hs.space("threshold").fit(data).closest_rule
    assert found.errors == errors(found.rule, data) <= 2


def test_a_consistent_rule_is_the_closest():
    found = hs.space("conjunctions").fit(hs.load("four-features")).closest_rule
    assert (str(found.rule), found.errors, found.proven) == ("¬x2 ∧ x4", 0, True)


@pytest.mark.parametrize(("features", "values"), [(3, 800), (40, 60)])
def test_m_of_n_rules_collapse_on_features_with_many_values(features, values):
    names = [f"v{index}" for index in range(values)]
    domain = hs.Domain(hs.CategoricalFeature(f"c{index}", names) for index in range(features))
    rows = [[first, second] + ["v0"] * (features - 2) for first in names[:2] for second in names[:2]]
    xor = hs.Dataset.from_rows(domain, rows, [False, True, True, False])
    assert hs.space("m-of-n").fit(xor).collapse == 4
    assert hs.space("m-of-n").over(domain).closest_rule.errors == 0
