import itertools
import math
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.sources import read_text
from hypspace.trees.criteria import LogRatio, criterion_named
from hypspace.trees.id3 import Id3
from hypspace.trees.rows import training_for
from hypspace.trees.tree import build
from hypspace.trees.working import NodeWorking
from tests.trees import plain

criteria = st.sampled_from(plain.CRITERIA)
depths = st.none() | st.integers(0, 3)


def rounded(tree):
    return [round(gain, 4) for gain in tree.gains.values()]


def alternating(size):
    domain = hs.Domain([hs.NumericFeature("x", range(size))])
    return hs.Dataset.from_rows(domain, [[x] for x in range(size)], [x % 2 == 0 for x in range(size)])


@pytest.mark.parametrize("criterion", plain.CRITERIA)
@given(plain.tables(max_size=8), depths)
def test_the_tied_trees_are_those_of_a_brute_force_in_its_order(criterion, data, depth):
    expected = plain.greedy_trees(data, criterion, depth)
    tree = hs.grow_tree(data, criterion=criterion, max_depth=depth, ties=True, limit=12)
    assert tree.valid_trees == len(expected)
    assert list(map(plain.nested, tree.tied_trees)) == expected[:12]
    assert tree == tree.tied_trees[0]


@pytest.mark.parametrize("fill", ["common", "class", "fractions"])
@given(plain.tables(max_size=7, missing=True), criteria)
def test_filling_at_each_node_agrees_with_a_brute_force(fill, data, criterion):
    expected = plain.greedy_trees(data, criterion, 3, fill)
    tree = hs.grow_tree(data, criterion=criterion, fill=fill, max_depth=3, ties=True, limit=1)
    assert (plain.nested(tree), tree.valid_trees) == (expected[0], len(expected))


@given(plain.tables(max_size=30), criteria)
def test_each_gain_at_the_root_is_its_features_best(data, criterion):
    rows, expected = plain.rows_of(data), dict.fromkeys(data.domain.names, 0.0)
    for split in plain.splits(data.domain, rows):
        name = data.domain.names[split[0]]
        gain = plain.score(criterion, rows, plain.parts(data.domain, rows, split))
        expected[name] = max(expected[name], float(gain))
    assert hs.grow_tree(data, criterion=criterion, max_depth=0).gains == expected


@given(plain.tables(hst.domains(max_features=4, max_values=12), max_size=80), criteria, depths)
def test_growing_by_levels_gives_the_tree_that_grows_node_by_node(data, criterion, depth):
    training, method = training_for(data, None), Id3(criterion_named(criterion), depth)
    assert method.grow(training) == build(training, lambda rows: next(iter(method.best_splits(rows)), None))


def partitions(total, most):
    yield from [()] if not total else ()
    for first in range(min(total, most), 0, -1):
        yield from ((first, *rest) for rest in partitions(total - first, first))


def test_on_few_rows_scores_that_differ_do_so_by_more_than_rounding():
    """An impurity depends only on the counts in a branch, so each branch is any partition of its size."""

    def information(counts):
        return math.log2(Fraction(sum(counts) ** sum(counts), math.prod(count**count for count in counts)))

    def gini(counts):
        return sum(counts) - sum(count**2 for count in counts) / sum(counts)

    for rows in range(2, criterion_named("entropy").few_rows + 1):
        tables = [
            table
            for sizes in partitions(rows, rows - 1)
            for table in itertools.product(*(partitions(size, size) for size in sizes))
        ]
        left = np.array([sum(map(information, table)) for table in tables])
        spread = np.array([information(list(map(sum, table))) for table in tables])
        ratios = [(information(classes) - left) / spread for classes in partitions(rows, rows)]
        for scores in (left / rows, [sum(map(gini, table)) / rows for table in tables], *ratios):
            gaps = np.diff(np.sort(scores))
            assert not ((gaps > 1e-14) & (gaps < 1e-9)).any()


def test_playtennis_gives_quinlans_tree():
    tree = hs.grow_tree(hs.load("playtennis"))
    assert rounded(tree) == [0.2467, 0.0292, 0.1518, 0.0481]
    assert str(tree.to_rule()) == "case Outlook {Sunny: Humidity=Normal, Overcast: true, Rain: Wind=Weak}"
    assert "entropy 0.9403" in str(tree)
    assert tree.leaves == 5


def test_playtennis_under_the_other_criteria():
    data = hs.load("playtennis")
    assert rounded(hs.grow_tree(data, criterion="gini")) == [0.1163, 0.0187, 0.0918, 0.0306]
    assert rounded(hs.grow_tree(data, criterion="gain-ratio")) == [0.1564, 0.0188, 0.1518, 0.0488]
    found = NodeWorking(training_for(data, None).root(), criterion_named("majority-error")).options
    assert [option.score for option in found.values()] == [Fraction(1, 14), 0] * 2
    assert hs.grow_tree(data, criterion="majority-error", ties=True).valid_trees == 5


@pytest.mark.parametrize(("fill", "gain"), [("common", 0.1946), ("class", 0.2710), ("fractions", 0.2244)])
def test_a_missing_outlook_is_filled_three_ways(fill, gain):
    data = hs.load("playtennis")
    lines = [",".join([*example.instance, example.label]) for example in data]
    text = "\n".join([",".join([*data.domain.names, "Play"]), *lines, "?,Mild,Normal,Weak,Yes"])
    tree = hs.grow_tree(read_text(text), fill=fill)
    assert rounded(tree)[0] == gain
    assert "?" not in str(tree.to_rule())


def test_four_features_has_two_valid_trees_of_one_function():
    tree = hs.grow_tree(hs.load("four-features"), ties=True)
    assert rounded(tree) == [0.0617, 0.4696, 0.0060, 0.4696]
    assert [str(each.minimal_dnf()) for each in tree.tied_trees] == ["¬x2 ∧ x4"] * 2


def test_five_features_tie_when_the_restaurant_is_full():
    tree = hs.grow_tree(hs.load("restaurant"), ties=True)
    assert (round(tree.gains["Patrons"], 4), tree.gains["Type"], tree.valid_trees) == (0.5409, 0, 28)
    step = tree.facts()["working"][1]
    assert (step["path"], len(step["best"])) == (["Patrons=Full"], 5)


def test_different_counts_with_equal_gains_tie():
    entropy, ratio = criterion_named("entropy"), criterion_named("gain-ratio")
    assert entropy.score(((1, 2), (2, 4), (3, 0))) == entropy.score(((3, 6), (1, 0), (2, 0)))
    assert entropy.score(((1, 1), (3, 3))) == 0
    assert ratio.score(((3, 0), (0, 7))) == ratio.score(((1, 0), (0, 1))) == 1


def test_gains_that_round_alike_are_told_apart():
    entropy, many = criterion_named("entropy"), 10**30
    lower, higher = (entropy.score(((many + more, many // 2), (many // 2, many))) for more in (0, 1))
    assert float(lower) == float(higher)
    assert lower < higher
    assert 0 < entropy.score(((many + 1, many), (many, many))) < Fraction(1, 10**60)
    assert LogRatio(((1, 8),), ((1, 4),)) == Fraction(3, 2)


def test_zero_gain_does_not_stop_growth(files):
    tree = hs.grow_tree(hs.load(files / "traps/zero-gain.csv"))
    assert (tree.leaves, tree.errors) == (4, 0)
    assert "site" not in tree.to_rule().features


def test_numbers_split_many_ways_only_when_they_are_names(files):
    path = files / "traps/integer-categories.csv"
    assert (hs.grow_tree(hs.load(path, categorical="all")).depth, hs.grow_tree(hs.load(path)).depth) == (1, 3)


def test_a_table_without_rows_gives_one_leaf():
    tree = hs.grow_tree(hs.load("xor").take([]), smallest=True, ties=True)
    assert (tree.leaves, tree.root, tree.valid_trees, tree.proven) == (1, None, 1, True)
    assert tree.facts()["rule"] == "false"
    assert "1 leaf" in str(tree)


@pytest.mark.slow
def test_a_tree_deeper_than_the_recursion_limit_works():
    size = sys.getrecursionlimit() + 50
    with hs.limited(time_limit=100):
        tree = hs.grow_tree(alternating(size), criterion="majority-error")
        assert (tree.depth, tree.errors, tree.path([size + 0.25]).prediction) == (size - 1, 0, "0")
        assert hs.check(tree.to_dnf(), tree.data)
        assert hs.tree_from_networkx(tree.to_networkx(), tree.data) == pickle.loads(pickle.dumps(tree))
    with pytest.raises(hs.LimitError, match="use its DNF"):
        tree.to_rule()


def test_the_deepest_nested_rule_parses_back():
    tree = hs.grow_tree(alternating(71))
    assert hs.check(str(tree.to_rule()), tree.data)
    facts = hs.grow_tree(alternating(72)).to_dict()
    assert (facts["rule"], facts["incomplete"][0]["key"]) == (None, "rule")


def test_ties_are_counted_without_listing_them():
    tree = hs.grow_tree(hs.truth_table("a xor b xor c xor d xor e xor f"), ties=True, limit=2)
    assert tree.valid_trees == 6 * 5**2 * 4**4 * 3**8 * 2**16
    assert tree.facts()["omitted"]["tied_trees"] == tree.valid_trees - 2


def test_a_small_tree_needs_no_slow_library():
    code = (
        "import sys, hypspace as hs; tree = hs.grow_tree(hs.load('xor')); str(tree); tree.to_dict();"
        "assert not {'networkx', 'sympy', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": "giny"}, "did you mean 'gini'"),
        ({"fill": "mean"}, "common, class, fractions"),
        ({"max_depth": -1}, "whole number"),
        ({"max_depth": 1.5}, "whole number"),
        ({"optimal": True}, "needs max_depth="),
        ({"smallest": True, "alpha": 0}, "choose one"),
        ({"alpha": -1}, "cost of a leaf"),
        ({"alpha": float("nan")}, "cost of a leaf"),
        ({"smallest": True, "fill": "fractions"}, "whole rows"),
        ({"ask": ["1,2,3"]}, "give one for each"),
        ({"test": "rows.csv"}, "hypspace.load"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(hs.InputError, match=message):
        hs.grow_tree(hs.load("xor"), **options)
