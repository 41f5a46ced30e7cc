"""The spaces that `explore` does not try by default, against their definitions."""

import pickle
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.logic import rules
from hypspace.spaces.boxes import Boxes
from hypspace.spaces.parities import Parities, ParityEngine
from tests.spaces import by_definition
from tests.versions.brute_force import assert_agrees, assert_decides, fitting, maximal, meaning, minimal

SKY = hs.CategoricalFeature("Sky", ["Sunny", "Cloudy", "Rainy"])
SUIT = hs.CategoricalFeature("Suit", "♣♠♥♦", {"black": "♣♠"})
LONE = hs.CategoricalFeature("site", ["here"])
WIND, X, Y = hs.BooleanFeature("Wind"), hs.NumericFeature("x", [-1, 0.5, 2]), hs.NumericFeature("y", range(3))
BOOLEAN = [hs.Domain.boolean(count) for count in (3, 2, 1, 0)]
MIXED = [hs.Domain(features) for features in ([SKY, WIND], [WIND, LONE, X], [SUIT, WIND], [X, Y], [SKY])]

DEFINITIONS = {
    "parities": by_definition.parities,
    "monotone": by_definition.monotone,
    "boxes": by_definition.boxes,
    **{
        pattern.format(k): partial(definition, k=k)
        for pattern, definition, numbers in [
            ("{}-term-dnf", by_definition.term_dnf, (0, 1, 2, 3)),
            ("{}-dnf", by_definition.dnf, (0, 1, 2)),
            ("{}-cnf", by_definition.cnf, (0, 1, 2, 3)),
            ("{}-decision-lists", by_definition.decision_lists, (0, 1, 2)),
            ("depth-{}-trees", by_definition.trees, (0, 1, 2, 3)),
        ]
        for k in numbers
    },
}


def domains_of(name):
    return BOOLEAN if name == "monotone" else BOOLEAN + MIXED


def tables(domains):
    domain = st.sampled_from(domains)
    return hst.datasets(domain, allow_contradictions=False) | hst.truth_tables(domain) | hst.datasets(domain)


def count_tests(rule):
    return sum(isinstance(part, rules.Mention) for part in rule.walk()) - sum(
        isinstance(part, rules.Between) for part in rule.walk()
    )


@pytest.mark.parametrize("name", DEFINITIONS)
def test_each_function_is_listed_once_with_its_fewest_tests_and_simplest_first(name):
    for domain in domains_of(name):
        fewest = DEFINITIONS[name](domain)
        members = list(hs.space(name).over(domain))
        functions = [meaning(rule, domain) for rule in members]
        assert len(functions) == len(fewest)
        assert set(functions) == set(fewest)
        assert list(map(count_tests, members)) == list(map(fewest.get, functions)) == sorted(fewest.values())
        for rule, function in list(zip(members, functions, strict=True))[::17]:
            assert meaning(hs.parse_rule(str(rule), domain), domain) == function


def agreement(name, examples):
    @settings(max_examples=examples)
    @given(tables(domains_of(name)))
    def agrees(data):
        assert_agrees(hs.space(name), data, DEFINITIONS[name](data.domain))

    agrees()


@pytest.mark.parametrize("name", [name for name in DEFINITIONS if not set(name) & set("013")])
def test_counts_boundaries_votes_and_witnesses_agree_with_brute_force(name):
    agreement(name, 12)


@pytest.mark.slow
@pytest.mark.parametrize("name", DEFINITIONS)
def test_they_agree_for_every_k_and_on_more_tables(name):
    agreement(name, 40)


@pytest.mark.parametrize("name", DEFINITIONS)
def test_a_witness_exists_for_just_the_functions_of_the_space(name):
    for domain in domains_of(name)[:5:4]:
        everything = list(domain.instances())
        for number in range(2 ** len(everything)):
            labels = [bool(number >> place & 1) for place in range(len(everything))]
            function = frozenset(
                instance for instance, label in zip(everything, labels, strict=True) if label
            )
            witness = hs.space(name).fit(hs.Dataset.from_rows(domain, everything, labels)).witness
            wanted = function if function in DEFINITIONS[name](domain) else None
            assert (witness and meaning(witness, domain)) == wanted


@pytest.mark.slow
@pytest.mark.parametrize("name", ["2-term-dnf", "3-term-dnf", "2-cnf", "1-decision-lists", "depth-2-trees"])
@given(data=hst.datasets(hs.Domain.boolean(4), min_size=6, max_size=14, allow_contradictions=False))
def test_searches_decide_as_brute_force_does_on_four_features(name, data):
    assert_decides(hs.space(name), data, DEFINITIONS[name](data.domain))


class SolvedParities(Parities):
    def engine(self, domain):
        return ParityEngine(domain)


class SymbolicBoxes(Boxes):
    def _is_small(self, domain):
        return False


@given(tables([*BOOLEAN, *MIXED]))
def test_the_equations_of_parities_give_what_listing_gives(data):
    solved, listed = SolvedParities().fit(data), Parities().fit(data)
    expected = fitting(by_definition.parities(data.domain), data)
    assert list(solved) == list(listed)
    assert solved.count == len(expected)
    assert {meaning(rule, data.domain) for rule in solved.sample(5)} <= expected
    if data.domain.is_boolean:
        for boundary, wanted in ((solved.specific, minimal(expected)), (solved.general, maximal(expected))):
            assert ({meaning(rule, data.domain) for rule in boundary}, boundary.count) == (
                wanted,
                len(wanted),
            )
        assert solved.best_query() == listed.best_query()
        assert (solved._engine.generality() == listed._engine.generality()).all()


@given(hst.consistent_datasets("parities", st.sampled_from([*BOOLEAN, *MIXED]), max_size=4))
def test_parities_come_in_the_same_order_when_they_are_too_many_to_sort(data):
    solutions = ParityEngine(data.domain).consistent_with(data)
    assert list(map(solutions.to_rule, solutions.searched())) == list(Parities().fit(data))


@given(hst.datasets(hst.domains(max_features=3, max_values=4), max_size=5))
def test_the_diagram_of_boxes_gives_what_listing_gives(data):
    symbolic, listed = SymbolicBoxes().fit(data), Boxes().fit(data)
    assert symbolic.count == len(fitting(by_definition.boxes(data.domain), data))
    assert list(symbolic) == list(listed)
    assert (list(symbolic.specific), list(symbolic.general)) == (list(listed.specific), list(listed.general))
    assert symbolic.best_query() == listed.best_query()
    assert symbolic.sample(3) == listed.sample(3)


@pytest.mark.parametrize("name", DEFINITIONS)
def test_a_space_is_a_value_with_the_name_that_it_was_asked_by(name):
    space = hs.space(name)
    assert space.name == name
    assert {space, pickle.loads(pickle.dumps(space))} == {hs.space(name)}
    assert space != hs.space("7-dnf")
