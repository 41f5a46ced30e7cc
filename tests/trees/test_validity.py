import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace.trees.criteria import Entropy, criterion_named
from hypspace.trees.id3 import Id3, node_faults
from hypspace.trees.rows import training_for
from hypspace.trees.working import NodeWorking
from tests.trees import plain

TENNIS = "case Outlook {{Sunny: {}, Overcast: {}, Rain: Wind=Weak}}"


def faults(text, data, criterion="entropy", max_depth=None):
    return node_faults(hs.parse_rule(text, data.domain), data, Id3(criterion_named(criterion), max_depth))


def is_greedy_tree(text, data, **options):
    return not any(faults(text, data, **options))


@given(plain.tables(max_size=8), st.sampled_from(plain.CRITERIA), st.sampled_from(plain.CRITERIA))
def test_a_tree_is_valid_just_when_a_brute_force_grows_it(data, grower, judge):
    best_splits = plain.greedy_trees(data, judge)
    trees = [
        *hs.grow_tree(data, criterion=grower, ties=True, limit=4).tied_trees,
        hs.grow_tree(data, alpha=0),
    ]
    for tree in trees:
        assert bool(is_greedy_tree(str(tree.to_rule()), data, criterion=judge)) == (
            plain.nested(tree) in best_splits
        )


@pytest.mark.parametrize(
    "rule",
    [
        TENNIS.format("not Humidity=High", "true"),
        TENNIS.format("case Humidity {Normal: class Yes, High: class No}", "class Yes"),
        "if Outlook=Overcast then true else if Outlook=Sunny then Humidity=Normal else Wind!=Strong",
    ],
)
def test_a_tree_may_be_spelt_in_several_ways(rule):
    assert is_greedy_tree(rule, hs.load("playtennis"))


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("Wind=Weak", "at the root, Wind has the gain 0.0481, but Outlook has 0.2467"),
        (TENNIS.format("false", "true"), "where Outlook=Sunny, the rows still differ in class"),
        (TENNIS.format("Humidity=High", "true"), "the majority is No, but the leaf says Yes"),
        (TENNIS.format("Humidity=Normal", "Wind=Weak"), "where Outlook=Overcast, all rows have one class"),
        (TENNIS.format("Outlook=Rain", "true"), "Outlook does not part the rows"),
    ],
)
def test_an_invalid_tree_is_told_its_first_fault(rule, reason):
    assert reason in next(filter(None, faults(rule, hs.load("playtennis"))))


def test_the_depth_limit_counts():
    data = hs.load("playtennis")
    assert is_greedy_tree("Outlook!=Sunny", data, max_depth=1)
    assert "depth limit" in faults(TENNIS.format("Humidity=Normal", "true"), data, max_depth=1)[1]


def test_any_threshold_that_parts_the_rows_alike_is_valid():
    data = hs.Dataset.from_rows(hs.Domain([hs.NumericFeature("x", [1, 2, 4])]), [[1], [2], [4]], [0, 0, 1])
    rules = ["x > 2", "x >= 4", "if x < 2.5 then false else true", "not x <= 3", "x >= 2", "x > 4", "x < 4"]
    assert [bool(is_greedy_tree(rule, data)) for rule in rules] == [True] * 4 + [False] * 3


def test_a_formula_is_not_a_tree():
    with pytest.raises(hs.InputError, match="is not one test of a tree"):
        is_greedy_tree("x4 and not x2", hs.load("four-features"))


def test_the_gains_at_the_root_compare_exactly():
    found = NodeWorking(training_for(hs.load("four-features"), None).root(), Entropy()).options
    gains = {name: option.score for name, option in found.items()}
    assert [name for name in gains if gains[name] == max(gains.values())] == ["x2", "x4"]


def test_the_nodes_that_id3_allows_are_counted_past_a_fault():
    data = hs.load("playtennis")
    right = "case Outlook {Sunny: Humidity=Normal, Overcast: true, Rain: Wind=Weak}"
    assert faults(right, data).count("") == 8
    assert faults(right.replace("Humidity=Normal", "Wind=Weak"), data).count("") == 5
    assert faults("Wind=Weak", data).count("") == 0
