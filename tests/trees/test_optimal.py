import itertools
import random
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.trees import branch_and_bound
from hypspace.trees import optimal as best
from tests.trees import plain

TWO_WAY = hst.domains(min_features=3, max_features=5, kinds=[hs.BooleanFeature, hs.NumericFeature])
SHAPES = {
    "mixed": plain.tables(max_size=12),
    "two-way": plain.tables(TWO_WAY, max_size=14, max_classes=2),
}
PRICES = st.sampled_from([0, Fraction(1, 3), Fraction(1, 2), 1, 2, Fraction(1, 10**30), 10**30])


def least(data, depth=None, alpha=0):
    return min((errors + alpha * leaves, leaves) for leaves, errors in plain.outcomes(data, depth).items())


@pytest.mark.parametrize("shape", SHAPES)
@given(st.data(), st.none() | st.integers(0, 4), PRICES, st.sampled_from([0, 30]))
def test_the_cheapest_tree_is_that_of_a_brute_force(shape, draws, depth, alpha, many):
    data = draws.draw(SHAPES[shape])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(branch_and_bound, "_MANY_SPLITS", many)
        tree = hs.grow_tree(data, alpha=alpha, max_depth=depth)
    assert (tree.errors + alpha * tree.leaves, tree.leaves) == least(data, depth, alpha)
    assert (tree.proven, tree.bound) == (True, tree.errors + alpha * tree.leaves)
    assert depth is None or tree.depth <= depth


NUMBERS = hst.domains(min_features=2, max_features=3, max_values=9, kinds=[hs.NumericFeature])
MEASURED = plain.tables(NUMBERS, max_size=11) | plain.tables(max_size=12)


@given(MEASURED, st.none() | st.integers(0, 4), PRICES)
def test_bisecting_the_thresholds_finds_the_tree_of_a_brute_force(data, depth, alpha):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(best, "LISTED_THRESHOLDS", 0)
        tree = hs.grow_tree(data, alpha=alpha, max_depth=depth)
    assert (tree.errors + alpha * tree.leaves, tree.leaves) == least(data, depth, alpha)
    assert (tree.proven, tree.errors_on(data)) == (True, tree.errors)
    assert depth is None or tree.depth <= depth


@pytest.mark.parametrize("seed", range(12))
def test_bisecting_agrees_with_trying_every_threshold_on_larger_tables(seed, monkeypatch):
    rng = random.Random(seed)
    numbers = [hs.NumericFeature(name, range(size)) for name, size in (("a", 40), ("b", 15), ("c", 4))]
    domain = hs.Domain([*numbers, hs.BooleanFeature("d"), hs.CategoricalFeature("e", "uvw")][: 3 + seed % 3])
    codes = [[rng.randrange(len(feature.values)) for feature in domain] for _ in range(70)]
    labels = [rng.randrange(3) if rng.random() < 0.2 else int(row[0] > 3 * row[1]) for row in codes]
    data = hs.Dataset(domain, hs.Target("y", ("p", "q", "r"), "p"), codes, labels, range(1, 71))
    found = []
    for listed in (0, 1000):
        monkeypatch.setattr(best, "LISTED_THRESHOLDS", listed)
        tree = hs.grow_tree(data, alpha=Fraction(seed // 6, 2), max_depth=2 + seed % 2)
        found.append((tree.errors_on(data), tree.leaves, tree.proven))
    assert found == [(*found[1][:2], True)] * 2


@pytest.mark.parametrize(("name", "errors"), [("iris", 6), ("wine", 6), ("breast_cancer", 22)])
def test_the_fewest_errors_at_depth_two_are_those_that_contree_finds(name, errors):
    table = getattr(pytest.importorskip("sklearn.datasets"), f"load_{name}")(return_X_y=True)
    tree = hs.grow_tree(hs.load(table), optimal=True, max_depth=2)
    assert (tree.errors_on(tree.data), tree.proven) == (errors, True)


@given(plain.tables(max_size=12))
def test_the_smallest_tree_is_that_of_a_brute_force(data):
    tree = hs.grow_tree(data, smallest=True)
    assert (tree.errors, tree.leaves) == least(data)
    assert (tree.proven, tree.bound) == (True, tree.leaves)


@given(plain.tables(TWO_WAY, max_size=40, max_classes=2), st.none() | st.integers(2, 4))
def test_closed_forms_and_batches_change_no_answer(data, depth):
    found = []
    for owner, name, value in [
        (branch_and_bound, "_MANY_SPLITS", 0),
        (branch_and_bound, "CLOSED_FORM_CELLS", 200),
        (branch_and_bound.BranchAndBound, "_solved_in_closed_form", lambda *_: False),
    ]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(owner, name, value)
            tree = hs.grow_tree(data, alpha=0, max_depth=depth)
        found.append((tree.errors, tree.leaves, tree.proven))
    assert found == [(*found[-1][:2], True)] * 3


@pytest.mark.parametrize("size", [64, 255, 256, 600])
def test_three_levels_count_right_on_either_side_of_a_byte(size, monkeypatch):
    rng = random.Random(size)
    rows = [[rng.random() < 0.8 for _ in range(6)] for _ in range(size)]
    labels = [(row[0] ^ row[1] ^ row[2]) != (rng.random() < 0.1) for row in rows]
    data = hs.Dataset.from_rows(hs.Domain.boolean(6), rows, labels)
    tree = hs.grow_tree(data, optimal=True, max_depth=3)
    monkeypatch.setattr(branch_and_bound, "three_levels_fit", lambda *_: False)
    assert str(tree) == str(hs.grow_tree(data, optimal=True, max_depth=3))


ROW_SETS = st.sets(st.integers(0, 129))


@given(st.lists(st.tuples(ROW_SETS, st.integers(0, 999)), max_size=8), ROW_SETS)
def test_the_similarity_bound_is_the_best_from_the_latest_sets(known, rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(branch_and_bound, "_WORDS", 6)  # Room for four sets of 130 rows.
        bound = branch_and_bound.SimilarityBound(130, error_cost=10)
    for other, low in known:
        bound.add(sum(1 << row for row in other), low)
    expected = max((low - 10 * len(other - rows) for other, low in known[-4:]), default=0)
    assert bound.low(sum(1 << row for row in rows)) == expected


@given(SHAPES["two-way"], st.integers(0, 12), st.sampled_from([None, 4]), st.sampled_from([0, 60]))
def test_a_search_cut_short_keeps_a_true_bound(data, steps, depth, listed):
    ticks = itertools.count()

    def check_time(progress=""):
        if next(ticks) >= steps:
            raise hs.LimitError("out of time")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(branch_and_bound, "check_time", check_time)
        patch.setattr(best, "LISTED_THRESHOLDS", listed)
        patch.setattr(best, "check_time", check_time)
        tree = hs.grow_tree(data, smallest=True, max_depth=depth)
    optimum = least(data, depth)
    assert (tree.least_cost, tree.bound) <= optimum <= (tree.errors, tree.leaves)
    assert (tree.errors, tree.leaves) <= (tree.greedy.errors, tree.greedy.leaves)
    assert tree.proven == ((tree.least_cost, tree.bound) == (tree.errors, tree.leaves))


def test_past_a_limit_the_best_tree_comes_with_its_bound_and_the_reason(monkeypatch):
    monkeypatch.setattr(branch_and_bound, "SEARCH_CELLS", 10)
    tree = hs.grow_tree(hs.load("restaurant"), smallest=True)
    facts = tree.to_dict()
    assert (facts["proven"], facts["errors"], facts["bound"]) == (False, 0, 2)
    assert "past the search's limit" in facts["stopped"]
    assert "Not proven" in str(tree)


@pytest.mark.parametrize(
    ("formula", "leaves"),
    [
        ("a and not b", 3),
        ("a or b and c", 4),
        ("a xor b", 4),
        ("a and b or c and d", 7),
        ("a xor (b and c)", 6),
        ("a xor b xor c", 8),
    ],
)
def test_the_fewest_leaves_of_small_formulas(formula, leaves):
    assert hs.grow_tree(hs.truth_table(formula), smallest=True).leaves == leaves


def test_every_greedy_tree_of_depth_two_errs_where_the_best_does_not():
    data = hs.Dataset.from_rows(hs.Domain.boolean(3), ["111", "100", "110", "001"], [1, 1, 0, 0])
    tree = hs.grow_tree(data, optimal=True, max_depth=2, ties=True)
    assert {each.errors for each in tree.tied_trees} == {1}
    assert str(tree.to_rule()) == "if x2 then x3 else x1"


def test_the_lectures_tree_is_half_the_size_of_the_greedy_one():
    tree = hs.grow_tree(hs.truth_table("~F&~H | ~F&H&J | F&~G&K | F&G"), smallest=True)
    minimal = tree.minimal_dnf()
    assert (tree.leaves, tree.greedy.leaves, minimal.terms, minimal.literals) == (6, 12, 4, 8)


def test_when_no_tree_fits_the_smallest_says_so():
    data = hs.load("xor").with_example("00", True)
    assert "no tree fits: each has at least 1 error" in str(hs.grow_tree(data, smallest=True))


@given(plain.tables(max_size=8, missing=True), st.sampled_from(["common", "class"]))
def test_a_search_fills_gaps_once_from_the_whole_table(data, fill):
    rows, domain = plain.rows_of(data), data.domain
    columns = [
        [value for _, value in plain.filled(domain, rows, place, fill)] for place in range(len(domain))
    ]
    whole = hs.Dataset.from_rows(domain, zip(*columns, strict=True), [row[1] for row in rows], data.target)
    tree = hs.grow_tree(data, smallest=True, fill=fill)
    assert (tree.errors, tree.leaves) == least(whole)


def four_variable_kinds():
    """One function of each kind, with how many arise from it by renaming and negating."""
    points = list(itertools.product((0, 1), repeat=4))
    moves = [
        [points.index(tuple(point[place] ^ flips[place] for place in order)) for point in points]
        for order in itertools.permutations(range(4))
        for flips in points
    ]
    seen = set()
    for labels in itertools.product((False, True), repeat=16):
        if labels not in seen:
            kind = {tuple(labels[place] ^ flip for place in move) for move in moves for flip in (False, True)}
            seen |= kind
            yield hs.Dataset.from_rows(hs.Domain.boolean(4), points, labels), len(kind)


@pytest.mark.slow
def test_the_least_depths_of_all_four_variable_functions():
    depths = Counter()
    for data, count in four_variable_kinds():
        fitting = (
            depth for depth in range(5) if not hs.grow_tree(data, optimal=True, max_depth=depth).errors
        )
        depths[next(fitting)] += count
    assert depths == {0: 2, 1: 8, 2: 156, 3: 8240, 4: 57130}
