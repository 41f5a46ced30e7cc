import pickle

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace.versions import inclusion
from tests.versions.brute_force import meaning

NAMES = "conjunctions disjunctions m-of-n threshold all parities monotone 2-dnf 1-decision-lists".split()  # noqa: SIM905


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(NAMES), min_size=2, max_size=3, unique=True), st.integers(1, 3), st.booleans()
)
def test_inclusion_and_its_witness_agree_with_sets_of_functions(names, features, by_tables):
    domain = hs.Domain.boolean(features)
    functions = {name: [meaning(rule, domain) for rule in hs.space(name).over(domain)] for name in names}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inclusion, "_FIRST_TRIED", 0 if by_tables else 30)
        found = hs.inclusions(names, features).inclusions
    assert len(found) == len(names) * (len(names) - 1)
    for each in found:
        outside = [function for function in functions[each.space] if function not in functions[each.other]]
        assert each.within == (not outside)
        assert (hs.space(each.space).over(domain) <= hs.space(each.other).over(domain)) == each.within
        if outside:
            assert meaning(each.witness, domain) in (outside if each.space == "all" else outside[:1])


def test_the_diagram_has_only_the_nearest_inclusions_and_joins_equal_spaces():
    result = hs.inclusions(["conjunctions", "1-term-dnf", "1-decision-lists", "threshold", "all"], 3)
    graph = result.to_networkx()
    assert list(networkx.topological_sort(graph)) == ["conjunctions", "1-decision-lists", "threshold", "all"]
    assert graph.number_of_edges() == 3
    assert graph.nodes["conjunctions"]["spaces"] == ("conjunctions", "1-term-dnf")
    assert pickle.loads(pickle.dumps(result)) == result


def test_the_command_compares_each_ordered_pair(cli):
    answer = cli("list", "monotone-m-of-n", "--against", "conjunctions", "--features", 3, "--json").json
    assert [(each["within"], each["witness"]) for each in answer["inclusions"]] == [
        (False, "at least 1 of {x1, x2}"),
        (False, "true"),
    ]


def test_a_simplest_function_shows_that_not_all_are_conjunctions():
    assert str(hs.inclusions(["all", "conjunctions"], 20).inclusions[0].witness) == "x1 ∨ x2"


def test_an_inclusion_that_is_out_of_reach_is_not_guessed():
    with hs.limited(time_limit=0.3):
        result = hs.inclusions(["conjunctions", "threshold"], 30)
    assert result.inclusions[0].within is None
    assert result.to_dict()["incomplete"][0]["key"] == "inclusions[0].within"


def test_one_space_is_nothing_to_compare():
    with pytest.raises(hs.InputError, match="two different spaces"):
        hs.inclusions(["all", "all"], 2)


def test_a_constant_does_not_hide_what_else_is_lacking():
    text = " ".join(str(hs.inclusions(["threshold", "m-of-n", "conjunctions"], 3)).split())
    assert "threshold is not within m-of-n true; besides the constants, 2*x1 + x2 + x3 >= " in text
    only_constants = hs.inclusions(["conjunctions", "m-of-n"], 3).inclusions[0]
    assert (str(only_constants.witness), only_constants.besides_constants) == ("true", None)


def test_a_witness_on_a_few_features_is_one_on_many():
    assert str(hs.inclusions(["threshold", "parities"], 9).inclusions[0].witness) == "x1 + x2 >= 1"
