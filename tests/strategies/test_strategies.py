from itertools import combinations_with_replacement, product

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.logic import rules
from hypspace.logic.evaluation import evaluate
from hypspace.logic.parsing import as_rule

THREE = hs.Domain.boolean(3)
LINE = hs.Domain([hs.NumericFeature("x", range(4))])


def smallest(strategy, condition=lambda _: True):
    return find(
        strategy,
        condition,
        settings=settings(max_examples=1000, database=None, phases=[Phase.generate, Phase.shrink]),
    )


def rows(data):
    return [(data.domain.show(example.instance), example.positive) for example in data]


def separable_on_three_bits(data):
    """Weights up to 2 give every threshold function of three variables."""
    for weights in product(range(-2, 3), repeat=3):
        scores = data.codes @ weights
        if scores[data.positive].min(initial=99) > scores[~data.positive].max(initial=-99):
            return True
    return False


@given(
    hst.domains(
        min_features=2, max_features=3, max_values=5, kinds=[hs.CategoricalFeature, hs.NumericFeature]
    )
)
def test_domains_keep_to_their_bounds(domain):
    assert domain.names in (("x1", "x2"), ("x1", "x2", "x3"))
    assert all(
        2 <= len(feature.values) <= 5 and not isinstance(feature, hs.BooleanFeature) for feature in domain
    )


@given(hst.datasets(min_size=2, max_size=6, allow_contradictions=False))
def test_datasets_keep_to_their_bounds(data):
    assert 2 <= len(data) <= 6
    assert not data.contradictions()


@given(hst.truth_tables(hst.domains(max_features=3)))
def test_a_truth_table_holds_each_instance_once(data):
    assert [example.instance for example in data] == list(data.domain.instances())


@given(hst.separable_datasets(THREE, min_size=4))
def test_separable_datasets_are_separable(data):
    assert separable_on_three_bits(data)


@given(hst.inseparable_datasets(THREE, min_size=6))
def test_inseparable_datasets_are_not_separable_though_no_rows_contradict(data):
    assert not separable_on_three_bits(data)
    assert not data.contradictions()
    assert 6 <= len(data) <= 8


@given(hst.inseparable_datasets(LINE))
def test_inseparable_points_on_a_line_change_label_twice(data):
    assert not data.contradictions()
    triples = combinations_with_replacement(sorted(rows(data)), 3)
    assert any(low != middle != high for (_, low), (_, middle), (_, high) in triples)


@given(hst.inseparable_datasets(hs.Domain.boolean(1)))
def test_only_a_contradiction_is_inseparable_on_one_bit(data):
    assert data.contradictions()


@given(st.data())
def test_formulas_and_trees_parse_back_to_the_same_function(data):
    domain = data.draw(hst.domains())
    rule = data.draw(hst.formulas(domain) | hst.trees(domain))
    codes = domain.all_codes()
    assert as_rule(rule, domain) == rule
    assert (evaluate(hs.parse_rule(str(rule), domain), domain, codes) == evaluate(rule, domain, codes)).all()


@given(hst.trees(THREE, max_depth=2))
def test_trees_keep_to_their_depth_and_repeat_no_test_on_a_path(tree):
    def paths(node):
        if isinstance(node, rules.Constant):
            return [[]]
        return [[node.test, *path] for branch in (node.then, node.otherwise) for path in paths(branch)]

    assert all(len(set(path)) == len(path) <= 2 for path in paths(tree))


def test_everything_shrinks_to_the_simplest():
    assert smallest(hst.domains()) == hs.Domain.boolean(1)
    assert smallest(hst.instances(THREE), any) == (False, False, True)
    assert rows(smallest(hst.datasets(), lambda data: data.positive.any())) == [("0", True)]
    assert rows(smallest(hst.truth_tables())) == [("0", False), ("1", False)]
    assert str(smallest(hst.formulas())) == "x1"
    assert str(smallest(hst.formulas(THREE), lambda rule: len(rule.features) == 2)) == "x1 ∧ x2"
    assert str(smallest(hst.trees())) == "false"
    assert len(smallest(hst.separable_datasets(), lambda data: len(set(data.positive)) == 2)) == 2


def test_inseparable_datasets_shrink_to_a_parity_of_two_features():
    data = smallest(hst.inseparable_datasets(hs.Domain.boolean(2)))
    assert sorted(rows(data)) == [("00", False), ("01", True), ("10", True), ("11", False)]


@pytest.mark.parametrize("tables", [hst.datasets, hst.truth_tables, hst.separable_datasets])
def test_a_failing_example_prints_as_python_that_runs(tables):
    @settings(phases=[Phase.generate, Phase.shrink])
    @given(tables(hs.Domain.boolean(1)))
    def fails(data):
        assert not data.positive.any()

    with pytest.raises(AssertionError) as failed:
        fails()
    printed = failed.value.__notes__[0].partition(": ")[2]
    assert eval(printed, {"Dataset": hs.Dataset, "Domain": hs.Domain, "fails": dict})["data"].positive.any()


@pytest.mark.parametrize(
    "kind",
    [
        hs.BooleanFeature,
        hs.CategoricalFeature,
        hs.NumericFeature,
        hs.Domain,
        hs.Target,
        hs.Dataset,
        hs.Rule,
        hs.Space,
        hs.VersionSpace,
    ],
)
@settings(max_examples=10)
@given(data=st.data())
def test_from_type_builds_the_public_types(kind, data):
    assert isinstance(data.draw(st.from_type(kind)), kind)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: hst.domains(min_features=5), "max_features is 4"),
        (lambda: hst.domains(max_values=1), "at least 2 values"),
        (lambda: hst.domains(kinds=["truth"]), "boolean"),
        (lambda: hst.instances(hst.domains()), "flatmap"),
        (lambda: hst.datasets(min_size=-1), "min_size is -1"),
        (lambda: hst.inseparable_datasets(max_size=3), "max_size >= 4"),
        (lambda: hst.formulas(3), "Domain.boolean"),
        (lambda: hst.formulas(max_leaves=0), "at least 1 leaf"),
        (lambda: hst.trees(max_depth=-1), "depth 0"),
    ],
)
def test_arguments_that_nothing_meets_are_refused(build, message):
    with pytest.raises(hs.InputError, match=message):
        build()
