import math
import pickle
from functools import cache
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.spaces import NAMES
from hypspace.teaching.kinds.capacity import VcDimension
from hypspace.versions.capacity_searches import concepts_of, shattered_sets
from tests.logic.plain import column
from tests.versions.brute_force import meaning

SPACES = [name.replace("K", "1") for name in NAMES] + ["2-term-dnf", "2-cnf", "depth-2-trees"]
SKY, WIND = hs.CategoricalFeature("Sky", "abc"), hs.BooleanFeature("Wind")


def grid(*sides):
    return hs.Domain(hs.NumericFeature(name, range(side)) for name, side in zip("xyz", sides, strict=False))


def labellings(functions, instances):
    return len({function.intersection(instances) for function in functions})


def best_mistake_bound(functions, instances):
    @cache
    def worst(left):
        splits = [frozenset(function for function in left if instance in function) for instance in instances]
        return max(
            (1 + min(worst(half), worst(left - half)) for half in splits if half and half != left), default=0
        )

    return worst(frozenset(functions))


def assert_measured_by_definition(space, domain):
    members, instances = list(space.over(domain)), list(domain.instances())
    functions = [meaning(rule, domain) for rule in members]
    target = functions[len(members) // 2]
    measured = hs.capacity(space, domain, teach=members[len(members) // 2])
    by_size = [list(combinations(instances, size)) for size in range(len(instances) + 1)]
    growth = [max(labellings(functions, some) for some in sets) for sets in by_size]
    dimension = max(size for size, count in enumerate(growth) if count == 2**size)
    assert measured.incomplete == ()
    assert list(measured.growth) == growth[1:]
    assert measured.vc_dimension == dimension == len(measured.shattered)
    assert labellings(functions, measured.shattered) == 2**dimension
    assert all(count <= bound for count, bound in zip(measured.growth, measured.sauer_bound, strict=True))
    for labels, rule in measured.labellings:
        assert tuple(instance in meaning(rule, domain) for instance in measured.shattered) == labels
    assert measured.mistake_bound == best_mistake_bound(functions, instances)
    assert measured.halving_bound == int(math.log2(len(functions)))

    def teaches(some):
        return sum(not (function ^ target).intersection(some) for function in functions) == 1

    assert all((instance in target) == label for instance, label in measured.teaching_set)
    assert teaches(dict(measured.teaching_set))
    assert len(measured.teaching_set) == next(
        size for size, sets in enumerate(by_size) if any(map(teaches, sets))
    )
    assert str(measured)


@pytest.mark.parametrize("name", SPACES)
def test_every_named_space_is_measured_as_the_definitions_say(name):
    mixed = (
        []
        if "monotone" in name or name == "threshold"
        else [hs.Domain([SKY, WIND]), grid(3, 2), hs.Domain([SKY])]
    )
    for domain in [hs.Domain.boolean(1), hs.Domain.boolean(3), *mixed]:
        assert_measured_by_definition(hs.space(name), domain)


@pytest.mark.slow
@given(st.data())
def test_any_set_of_rules_is_measured_as_the_definitions_say(data):
    domain = data.draw(st.sampled_from([hs.Domain.boolean(3), hs.Domain([WIND, SKY]), grid(3, 3)]))
    rules = data.draw(
        st.lists(hst.trees(domain) | hst.formulas(domain, max_leaves=3), min_size=1, max_size=14)
    )
    assert_measured_by_definition(hs.space(rules), domain)


@pytest.mark.parametrize("name", SPACES)
def test_where_a_theorem_gives_the_dimension_the_search_agrees(name):
    space, lone = hs.space(name), hs.CategoricalFeature("site", "a")
    mixed = (
        []
        if "monotone" in name or name == "threshold"
        else [grid(4, 3), hs.Domain([SKY, lone, WIND, *grid(2)])]
    )
    for domain in [hs.Domain.boolean(2), hs.Domain.boolean(4), *mixed]:
        if (known := space.shattered(domain)) is not None:
            assert len(list(known)) == len(list(shattered_sets(concepts_of(space, domain))))
            assert hs.shatters(space, domain, known)


@pytest.mark.parametrize("n", [2, 3, 4])
@pytest.mark.parametrize(
    ("name", "extra"),
    [("conjunctions", 0), ("monotone-m-of-n", 0), ("1-decision-lists", 1), ("threshold", 1)],
)
def test_the_textbook_vc_dimensions(name, extra, n):
    assert hs.capacity(name, n, limit=0).vc_dimension == n + extra


@pytest.mark.parametrize("points", [3, 8, 20])
def test_intervals_give_n_points_on_a_line_a_triangular_number_of_labellings_and_one(points):
    measured = hs.capacity("boxes", grid(points))
    assert measured.vc_dimension == 2
    assert list(measured.growth) == [n * (n + 1) // 2 + 1 for n in range(1, points + 1)]


@pytest.mark.parametrize("side", [3, 5])
def test_rectangles_shatter_four_points(side):
    assert hs.capacity("boxes", grid(side, side), limit=0).vc_dimension == 4


def test_teaching_a_rectangle_takes_two_corners_and_four_sides(cli):
    values = ["--values", "x=0..10", "--values", "y=0..10", "--limit", "4"]
    answer = cli("capacity", "boxes", *values, "--teach", "3 <= x <= 5 and 2 <= y <= 9", "--json").json
    assert sorted(example["positive"] for example in answer["teaching_set"]) == [False] * 4 + [True] * 2
    assert answer["proven"]


@pytest.mark.parametrize("n", [1, 2, 3, 4, 7, 8])
def test_the_best_learner_of_one_feature_out_of_n_errs_log_n_times(n):
    domain = hs.Domain.boolean(n)
    assert hs.capacity(hs.space(domain.names), domain, limit=0).mistake_bound == int(math.log2(n))


def test_pac_sample_sizes_are_the_textbook_ones():
    assert hs.capacity(size=3**10).pac_examples == 140
    assert hs.capacity(vc=3).vc_pac_examples == math.ceil((4 * math.log2(40) + 24 * math.log2(130)) * 10)
    # Both logarithms are whole here, so a rounding error would add an example.
    assert hs.capacity(vc=3, epsilon="13/16", delta="1/2").vc_pac_examples == 128


def test_all_functions_are_measured_without_listing_anything():
    measured = hs.capacity("all", 100)
    assert measured.vc_dimension == measured.mistake_bound == 2**100
    assert measured.pac_examples == pytest.approx(2**100 * math.log(2) * 10)
    assert measured.growth == tuple(2**m for m in range(1, 21))
    assert measured.to_dict()["omitted"] == {"shattered": 2**100 - 20, "growth": 2**100 - 20}


def test_each_part_past_a_limit_is_null_with_its_reason_and_the_others_stand(cli):
    for space, teach in (("2-dnf", "x1"), ("m-of-n", "x1"), ("monotone", "x1")):
        answer = cli("capacity", space, "--features", "30", "--teach", teach, "--json").json
        nulls = {key for key, value in answer.items() if value is None or (key == "growth" and None in value)}
        assert nulls == {gap["key"] for gap in answer["incomplete"]}
        assert (answer["pac_examples"] is None) == (space != "m-of-n")
    assert answer["vc_dimension"] == math.comb(30, 15)


def test_a_search_that_runs_out_of_time_keeps_true_bounds():
    with hs.limited(time_limit=0.3):
        measured = hs.capacity("m-of-n", 7)
    bounds = measured.vc_dimension_between
    assert bounds.low == len(measured.shattered) <= bounds.high <= measured.halving_bound
    assert hs.shatters("m-of-n", 7, measured.shattered[:4])
    assert "time_limit" in str(measured)


def test_a_table_gives_its_features_and_the_line_on_how_it_was_read(cli):
    answer = cli("capacity", "conjunctions", "enjoysport", "--limit", "3", "--json").json
    assert (answer["reading"]["examples"], answer["size"], answer["vc_dimension"]) == (4, "973", 6)
    assert (len(answer["shattered"]), answer["omitted"]) == (3, {"shattered": 3, "growth": 93})


def test_a_capacity_is_a_value():
    measured = hs.capacity("parities", hs.load("four-features"), teach="x1 xor x2")
    assert {pickle.loads(pickle.dumps(measured)), measured} == {measured}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["conjunctions", "--features", "2", "--teach", "x1 xor x2"], "is not in conjunctions"),
        (["conjunctions", "--features", "2", "--teach", "x3"], "no feature 'x3'"),
        (["conjunctions", "--features", "2", "--epsilon", "0"], "between 0 and 1"),
        (["conjunctions", "--features", "2", "--delta", "nan"], "between 0 and 1"),
        (["monotone", "enjoysport"], "needs Boolean features"),
        (["conjunctions"], "--features"),
    ],
)
def test_bad_input_is_named(cli, words, message):
    run = cli("capacity", *words)
    assert run.status == 2
    assert message in " ".join(run.err.split())


@given(
    st.sampled_from(["conjunctions", "1-cnf", "parities"]), st.lists(hst.instances(grid(3, 2)), max_size=4)
)
def test_shatters_names_the_first_missing_labelling(name, instances):
    domain = grid(3, 2)
    given = {
        tuple(each in meaning(rule, domain) for each in instances) for rule in hs.space(name).over(domain)
    }
    missing = [labels for labels in product((False, True), repeat=len(instances)) if labels not in given]
    verdict = hs.shatters(name, domain, instances)
    assert (bool(verdict), verdict.missing) == (not missing, next(iter(missing), None))


def test_shatters_takes_points_off_the_grid():
    assert hs.shatters("boxes", grid(2, 2), [(0, 0.5), (0.5, 0), (1, 0.5), (0.5, 1)])
    assert hs.shatters("threshold", grid(2, 2), [(0, 0), (0.5, 0.5), (7, 7)]).missing == (False, True, False)


def test_a_key_does_not_argue_from_the_formula_for_numbers_on_boolean_features():
    question = VcDimension.read({"kind": "vc-dimension", "id": 1, "space": "boxes"}, hs.load("four-features"))
    assert str(question.key) == "4"
    assert "2n" not in " ".join(map(str, question.argument()))


@pytest.mark.parametrize("name", ["conjunctions", "m-of-n", "boxes"])
def test_renaming_the_values_of_numbers_does_not_change_the_growth_function(name):
    domain = hs.Domain([hs.NumericFeature("x", range(4)), hs.NumericFeature("y", range(3))])
    columns = [column(rule, domain) for rule in hs.space(name).over(domain)]
    most = [
        max(
            len({tuple(each[x] for x in chosen) for each in columns}) for chosen in combinations(range(12), m)
        )
        for m in range(1, 6)
    ]
    assert list(hs.capacity(name, domain, limit=5).growth) == most
