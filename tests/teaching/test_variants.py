import json
import tomllib
from itertools import combinations, product

import pytest

import hypspace as hs
from hypspace.sources.loading import puzzle_names
from hypspace.teaching.linting import unfairness, variant_warnings
from hypspace.teaching.making import different_variants, practice_variant
from hypspace.teaching.puzzle import parse
from tests.teaching.altering import assert_key_passes_and_altered_answers_fail
from tests.trees import plain

INSTANCES = list(product((False, True), repeat=4))
M_OF_N = {
    frozenset(x for x in INSTANCES if sum(bit == want for bit, want in zip(x, wants, strict=True)) >= m)
    for wants in product((None, False, True), repeat=4)
    for m in range(1, 5 - wants.count(None))
}


def consistent(data):
    return [rule for rule in M_OF_N if all((row.instance in rule) == row.positive for row in data)]


def leaves(tree):
    return 1 if isinstance(tree, str) else sum(map(leaves, tree[2]))


@pytest.mark.slow
def test_a_hundred_different_tables_each_leave_exactly_one_m_of_n_rule():
    variants = different_variants(hs.new_puzzle(space="m-of-n", fit=1, rows=7), 100)
    assert len(M_OF_N) == 216
    assert len({frozenset((row.instance, row.positive) for row in each.data) for each in variants}) == 100
    for variant in variants:
        assert len(consistent(variant.data)) == 1
        assert_key_passes_and_altered_answers_fail(variant)


@pytest.fixture(params=range(3))
def made(request):
    def make(**specification):
        puzzle = hs.new_puzzle(seed=request.param, **specification)
        assert_key_passes_and_altered_answers_fail(puzzle)
        return puzzle.data

    return make


def test_exactly_k_members_fit(made):
    assert len(consistent(made(space="m-of-n", fit=3, rows=6))) == 3


def test_no_smaller_space_fits(made):
    data = made(space="m-of-n", no_smaller_space=True)
    assert consistent(data)
    assert not any(hs.space(name).fit(data) for name in ("conjunctions", "disjunctions", "monotone-m-of-n"))


def test_id3_meets_no_tie(made):
    assert len(plain.greedy_trees(made(no_ties=True))) == 1


def test_no_greedy_tree_is_smallest(made):
    data = made(greedy_not_smallest=True)
    fewest = min(size for size, errors in plain.outcomes(data).items() if not errors)
    assert min(map(leaves, plain.greedy_trees(data))) > fewest


def test_separating_takes_exactly_k_new_variables(made):
    data = made(features=3, new_variables=2)
    products = ["x1 & x2", "x1 & x3", "x2 & x3", "x1 & x2 & x3"]
    enough = [any(hs.separate(data, add=some) for some in combinations(products, k)) for k in range(3)]
    assert enough == [False, False, True]


def test_a_seed_gives_the_same_table_on_every_machine_and_in_every_release():
    data = hs.new_puzzle(space="m-of-n", fit=1, seed=7).data
    rows = " ".join("".join(data.domain.spell(row.instance)) + ":" + row.label for row in data)
    assert rows == "0000:0 1011:0 1000:0 1111:0 1001:1 0101:1 1110:0 0111:0"


@pytest.mark.parametrize(
    ("specification", "reason"),
    [
        ({"rows": 20}, "only 16 instances"),
        ({"space": "conjunctions", "fit": 100}, "only 82 conjunctions"),
        ({"space": "all", "fit": 3}, "256 of all functions fit"),
        ({"space": "conjunctions", "new_variables": 1}, "every conjunction is linear"),
        ({"features": 2, "new_variables": 2}, "never need more than 1"),
        ({"features": 2, "greedy_not_smallest": True}, "of all 32 with 3 rows"),
        ({"features": 2, "space": "m-of-n", "no_smaller_space": True}, "of all 32 with 3 rows.*no smaller"),
        ({"space": "monotone-conjunctions", "fit": 15}, "nearest counts"),
        ({"rows": 6, "positives": "6..9"}, "positive rows is at most 5"),
        ({"space": "conjunctions", "fit": 2, "g_size": 3}, "size of G is at most 2"),
        ({"space": "conjunctions", "fit": "100..200"}, "only 82 conjunctions"),
    ],
)
def test_an_impossible_specification_is_refused_with_the_reason(specification, reason):
    with pytest.raises(hs.InputError, match=f"no table can meet this: .*{reason}"):
        hs.new_puzzle(**specification)


CONJUNCTIONS = {
    frozenset(x for x in INSTANCES if all(want in (None, bit) for bit, want in zip(x, wants, strict=True)))
    for wants in product((None, False, True), repeat=4)
}


def conjunctions_and_g(data):
    rules = [h for h in CONJUNCTIONS if all((row.instance in h) == row.positive for row in data)]
    return rules, [h for h in rules if not any(h < other for other in rules)]


def fewest_terms(data):
    positives = {row.instance for row in data if row.positive}
    terms = [h for h in CONJUNCTIONS if not any(row.instance in h for row in data if not row.positive)]
    return next(
        k for k in range(1, 9) if any(positives <= set().union(*some) for some in combinations(terms, k))
    )


def test_a_range_for_fit_spreads_the_counts_and_the_other_keys_even_out_the_work():
    puzzle = hs.new_puzzle(space="conjunctions", rows=5, fit="3..6", positives=[2, 3], s_size=1, g_size=2)
    counts = set()
    for variant in different_variants(puzzle, 12):
        rules, general = conjunctions_and_g(variant.data)
        assert (sum(row.positive for row in variant.data), len(general)) in ((2, 2), (3, 2))
        counts.add(len(rules))
    assert counts == {3, 5, 6}


def test_a_range_of_mostly_impossible_counts_still_gives_a_table():
    assert len(conjunctions_and_g(hs.new_puzzle(space="conjunctions", fit="1..5000").data)[0]) >= 1


def test_the_tree_and_the_dnf_have_the_sizes_asked_for(made):
    data = made(no_ties=True, leaves=5, terms=2)
    assert ([*map(leaves, plain.greedy_trees(data))], fewest_terms(data)) == ([5], 2)


def test_unfair_variants_are_warned_of_with_the_counts():
    text = (
        hs.new_puzzle(space="conjunctions", fit=4, rows=6).text
        + '[[questions]]\nkind = "general"\nspace = "conjunctions"'
    )
    variants = different_variants(puzzle := parse(text), 20)
    singles = sum(sum(row.positive for row in each.data) == 1 for each in variants)
    sizes = [len(conjunctions_and_g(each.data)[1]) for each in variants]
    warnings = {each.question: each.text for each in unfairness(puzzle, variants)}
    assert warnings[None].startswith(f"{singles} of 20 tables have a single positive row")
    assert warnings["1"].startswith("the answer 4 is right on 20 of 20 tables")
    assert warnings["3"].startswith(
        f"the size of G is {min(sizes)} on some tables and {max(sizes)} on others"
    )


def test_fair_variants_get_no_warning():
    assert variant_warnings(hs.new_puzzle(space="conjunctions", rows=5, fit="1..4", positives="2..3")) == []


@pytest.mark.parametrize("given", [-1, 2.5, True, "6..2", "many", []])
def test_a_size_is_a_number_a_list_or_a_range(given):
    with pytest.raises(hs.InputError, match="positives: "):
        hs.new_puzzle(positives=given)


def rows_of(puzzle):
    return " ".join(",".join([*puzzle.data.domain.spell(row.instance), row.label]) for row in puzzle.data)


def test_each_stored_variant_keeps_its_table_and_what_its_questions_draw(files):
    """The file must never change. The variants of committee in it are those of release 0.2."""
    stored = json.loads((files / "puzzles" / "variants.json").read_text(encoding="utf-8"))
    assert len(stored) >= 18
    for name, (table, drawn) in stored.items():
        variant = hs.load_puzzle(name).variant(1)
        assert rows_of(variant) == table, name
        sections = tomllib.loads(variant.text)["questions"]
        assert all(keys.items() <= sections[int(number) - 1].items() for number, keys in drawn.items()), name


def test_practice_never_shows_a_table_of_the_homework():
    puzzle = hs.new_puzzle(features=3, rows=4, space="conjunctions", fit="2..6")
    homework = {each.examples for each in different_variants(puzzle, 40, purpose="homework")}
    practice = {each.examples for each in hs.worksheets(puzzle, students=40).puzzles}
    assert (len(homework), len(practice)) == (40, 40)
    assert homework.isdisjoint(practice | {practice_variant(puzzle, number).examples for number in range(9)})


def test_with_few_tables_homework_takes_them_all_and_practice_repeats_its_own():
    puzzle = hs.new_puzzle(features=2, rows=4)
    assert len({each.examples for each in different_variants(puzzle, 14, purpose="homework")}) == 14
    assert len(hs.worksheets(puzzle, students=20).puzzles) == 20


def test_a_family_of_variables_that_cannot_separate_some_table_does_not_end_the_search(files):
    variants = different_variants(hs.load_puzzle(files / "puzzles" / "numeric-variants.toml"), 30)
    assert all(hs.separate(each.data) for each in variants)


def test_separable_and_depth_are_conditions(made):
    assert not hs.separate(made(separable=False))
    assert hs.grow_tree(made(depth=3, separable=True)).depth == 3


def test_vary_draws_an_unseen_instance_and_a_rule_that_can_be_refuted():
    variants = different_variants(hs.load_puzzle("four-features"), 8)
    for variant in variants:
        assert variant.question(7).instance not in [row.instance for row in variant.data]
        assert not hs.check(variant.question(3).rule, variant.data)
        assert parse(variant.text).solve().answers == variant.solve().answers
    assert len({each.question(7).instance for each in variants}) > 3
    assert len({str(each.question(11).key) for each in variants}) > 1


def test_every_variant_has_rows_for_a_question_on_some_of_them():
    text = "format = 1\ntitle = 'T'\nformula = 'a and b or c'\n[variants]\nrows = 3\n"
    text += "[[questions]]\nkind = 'impurity'\nwhere = 'a and b and c'"
    assert all(len(each.questions[-1].data) for each in different_variants(parse(text), 10))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in puzzle_names() if hs.load_puzzle(name).variants])
def test_the_variants_of_a_built_in_puzzle_are_solved_and_argued(name):
    for variant in different_variants(hs.load_puzzle(name), 6):
        assert "Not computed" not in str(variant.solve())
        assert all(each.mark(str(each.key)).right for each in variant.questions)
