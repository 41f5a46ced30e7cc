import json
import pickle
import random
import re
from itertools import combinations
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.exploration import explore, space_summary
from tests.logic.plain import column, holds


def by_name(answer):
    return {summary["name"]: summary for summary in answer["spaces"]}


def test_the_lectures_table_gives_the_lectures_counts(cli):
    answer = cli("explore", "four-features", "--json").json
    assert [(summary["size"], summary["count"]) for summary in answer["spaces"]] == [
        ("16", "0"),
        ("16", "0"),
        ("82", "1"),
        ("82", "0"),
        ("32", "1"),
        ("216", "4"),
        ("1882", "53"),
        ("65536", "512"),
    ]
    assert by_name(answer)["conjunctions"]["simplest"] == "¬x2 ∧ x4"
    assert by_name(answer)["monotone-m-of-n"]["simplest"] == "at least 2 of {x1, x3, x4}"
    assert answer["separable"] is True
    assert answer["tree"]["dnf"]["1"]["rule"] == "¬x2 ∧ x4"


def test_every_null_that_is_no_answer_has_its_reason(cli):
    answer = cli("explore", "enjoysport", "--json").json
    nulls = {
        f"spaces.{summary['name']}.{key}"
        for summary in answer["spaces"]
        for key in ("size", "count", "fits", "simplest", "witness")
        if summary[key] is None and summary["fits"] is not False
    }
    assert nulls
    assert nulls == {gap["key"] for gap in answer["incomplete"]}


@pytest.mark.parametrize("puzzle", ["four-features", "xor"])
def test_a_small_table_fits_one_screen(cli, puzzle):
    lines = cli("explore", puzzle).out.splitlines()
    assert len(lines) <= 32
    assert max(len(line.rstrip()) for line in lines) <= 100


def test_playtennis_grows_quinlans_tree():
    data = hs.load("playtennis")
    textbook = "Outlook=Overcast or Outlook=Sunny and Humidity=Normal or Outlook=Rain and Wind=Weak"
    assert hs.equivalent(hs.explore(data).tree.to_dnf(), textbook, data.domain)


def test_rows_that_contradict_each_other_are_named_as_the_reason(cli):
    table = "a,b,y\n0,1,1\n1,1,0\n0,1,0\n"
    assert "rows 1 and 3 have equal features and different labels" in cli("explore", "-", input=table).out
    answer = cli("explore", "-", "--json", input=table).json
    assert {(summary["fits"], summary["count"]) for summary in answer["spaces"]} == {(False, "0")}
    assert answer["contradictions"] == [[1, 3]]


@pytest.mark.parametrize(
    ("table", "functions"),
    [
        ("a,b,y\n0,1,1\n1,1,1\n", "4"),
        ("a,b,y\n0,1,0\n", "8"),
        ("a,y\n0,1\n1,0\n", "1"),
        ("Sunny,Warm,yes\n", "8"),
    ],
    ids=["one class", "one row", "one feature", "one bare row"],
)
def test_the_smallest_tables_work(cli, table, functions):
    assert cli("explore", "-", input=table).status == 0
    answer = cli("explore", "-", "--json", input=table).json
    assert (by_name(answer)["all"]["count"], answer["separable"]) == (functions, True)


def test_chosen_spaces_replace_the_usual_ones_and_one_that_does_not_apply_is_an_error(cli):
    answer = cli("explore", "xor", "--space", "parities", "--space", "2-term-dnf", "--json").json
    assert [(summary["name"], summary["count"]) for summary in answer["spaces"]] == [
        ("parities", "1"),
        ("2-term-dnf", "1"),
    ]
    run = cli("explore", "enjoysport", "--space", "monotone")
    assert (run.status, "needs Boolean features" in run.err) == (2, True)


def test_a_space_past_a_limit_says_so_while_the_others_answer(cli, files):
    answer = cli("explore", files / "scale/m-of-n-16.csv", "--max-nodes", 2000, "--json").json
    assert by_name(answer)["m-of-n"]["count"] is None
    reasons = {gap["key"]: gap["reason"] for gap in answer["incomplete"]}
    assert "--max-nodes" in reasons["spaces.m-of-n.count"]
    assert by_name(answer)["all"]["fits"] is True


@given(hst.datasets(hst.domains(max_features=3), min_size=1))
@settings(max_examples=12)
def test_whatever_is_shown_fits_and_the_disputed_instances_are_counted(data):
    result = hs.explore(data, limit=99)
    assert pickle.loads(pickle.dumps(result)) == result
    assert json.dumps(result.to_dict()) and str(result)
    for summary in result.spaces:
        assert summary.fits == (summary.witness is not None) == (summary.conflict is None)
        assert summary.fits == (summary.closest is None)
        assert not summary.fits or hs.check(summary.witness, data)
    if found := result.disagreement:
        columns = [column(rule, data.domain) for rule in found.rules]
        says = dict(zip(data.domain.instances(), zip(*columns, strict=True), strict=True))
        disputed = {instance: verdicts for instance, verdicts in says.items() if len(set(verdicts)) > 1}
        assert dict(zip(found.instances, found.verdicts, strict=True)) == disputed
        assert found.count == len(disputed)
        assert all(one != other for one, other in combinations(columns, 2))


def test_rules_that_differ_far_from_every_example_are_still_told_apart():
    domain = hs.Domain.boolean(6)
    data = hs.Dataset.from_rows(domain, ["000000"], [False])
    rules = {"never": hs.parse_rule("false"), "seldom": hs.parse_rule("x1 and x2 and x3")}
    with patch.object(explore, "TRIED_INSTANCES", 0):
        found = explore.find_disagreement(rules, data, 3)
    assert (found.count, found.verdicts) == (None, ((False, True),))
    assert holds(rules["seldom"], dict(zip(domain.names, found.instances[0], strict=True)))


@pytest.mark.slow
def test_the_congressional_votes_give_the_lectures_answers(cli, data_dir):
    flags = ["--label", "first", "--positive", "democrat", "--missing", "drop", "--time-limit", 60]
    answer = cli("explore", data_dir / "uci/house-votes-84.data", *flags, "--json").json
    assert answer["reading"]["examples"] == 232
    assert by_name(answer)["all"]["count"] == "2^65376"
    assert (by_name(answer)["m-of-n"]["size"], by_name(answer)["m-of-n"]["count"]) == ("459165024", "0")
    assert (answer["separable"], answer["tree"]["root"]) == (True, "x4")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "flags", "separable"),
    [
        ("agaricus-lepiota.data", ["--label", "first", "--positive", "p"], True),
        ("tic-tac-toe.data", [], False),
    ],
)
def test_large_tables_get_an_answer(cli, data_dir, name, flags, separable):
    answer = cli("explore", data_dir / "uci" / name, *flags, "--json").json
    assert (answer["separable"], answer["tree"]["root"], answer["tree"]["errors"]) == (separable, "x5", 0)
    assert by_name(answer)["conjunctions"]["fits"] is False


def test_a_space_with_no_consistent_rule_has_its_closest(cli):
    spaces = by_name(cli("explore", "four-features", "--json").json)
    assert spaces["monotone-conjunctions"]["closest"] == {"rule": "x4", "errors": 1, "proven": True}
    assert spaces["conjunctions"]["closest"] is None


def test_the_report_shows_short_rules_and_ends_with_the_smallest_space():
    text = str(hs.explore(hs.load("four-features")))
    assert "closest: x4, with 1 error; rows 3, 4, 7 conflict" in text
    assert "at least 2 of {¬x2, x4}, that is ¬x2 ∧ x4" in text
    assert "512   one that fits: ¬x2 ∧ x4\n" in text
    assert "The smallest space that fits is monotone-m-of-n, with 32 hypotheses." in text.splitlines()[-2:]


@pytest.mark.parametrize(
    ("spaces", "conclusion"),
    [
        (None, "Only the space of all functions fits"),
        (["conjunctions"], "None of these spaces fits. The closest rule found makes 1 error."),
        (["all", "parities"], "The smallest space that fits is parities, with 8 hypotheses."),
    ],
)
def test_the_conclusion_on_xor(spaces, conclusion):
    assert conclusion in str(hs.explore(hs.load("xor"), spaces))


def test_a_count_that_is_out_of_reach_by_design_is_only_a_mark():
    text = str(hs.explore(hs.load("enjoysport")))
    assert "uncounted" in text and "Not computed" not in text


def test_what_the_report_leaves_out_is_computed_on_demand(monkeypatch):
    data = hs.load("four-features")
    expected = hs.explore(data).to_dict()
    monkeypatch.setattr(space_summary, "REPORTED_COUNT_WORK", -1)
    monkeypatch.setattr(space_summary, "REPORTED_CONFLICT_WORK", -1)
    result = hs.explore(data)
    text = str(result)
    assert "conflict" not in text and "takes longer" in text
    assert result.spaces[0].conflict == (3, 4, 7)
    assert result.to_dict() == expected
    assert "takes longer" not in str(result)


def test_on_the_votes_the_fourth_vote_comes_closest(data_dir):
    data = hs.load(data_dir / "uci/house-votes-84.data", label="first", positive="democrat", missing="drop")
    result = hs.explore(data)
    closest = [summary.closest for summary in result.spaces]
    assert (str(closest[2].rule), closest[2].errors, closest[2].proven) == ("¬x4", 7, True)
    assert closest[5].errors <= 7 and not closest[5].proven
    assert "Not computed" not in str(result)


def test_json_is_given_even_when_no_time_is_left_for_the_parts_on_demand(monkeypatch):
    monkeypatch.setattr(space_summary, "REPORTED_CONFLICT_WORK", -1)
    result = hs.explore(hs.load("playtennis"))
    result.parts["tree"]._asked.unused.left = -60
    answer = result.to_dict()
    assert (answer["tree"]["root"], answer["spaces"][0]["conflict"]) == ("Outlook", None)
    assert "spaces.conjunctions.conflict" in [part["key"] for part in answer["incomplete"]]


def test_a_space_that_has_an_earlier_rule_fits_without_a_search(data_dir):
    result = hs.explore(hs.load(data_dir / "uci/zoo.data", ignore="first", positive="1"))
    assert "not decided" not in str(result).lower()


def test_a_space_is_never_further_than_one_within_it(data_dir):
    data = hs.load(data_dir / "uci/monks-2.train", label="first", categorical="all")
    errors = {each.name: each.closest.errors for each in hs.explore(data).spaces if each.closest}
    assert errors["threshold"] <= errors["m-of-n"] <= errors["conjunctions"]


def test_rules_may_still_disagree_between_the_numbers_of_a_table():
    report = str(hs.explore(hs.load([{"x": x, "y": x > 0} for x in (-2, -1, 0, 1, 3)])))
    assert "only on other numbers" in " ".join(report.split())


def iris(**options):
    from sklearn.datasets import load_iris

    flowers = load_iris()
    names = [name.removesuffix(" (cm)") for name in flowers.feature_names]
    rows = zip(flowers.data.tolist(), flowers.target_names[flowers.target].tolist(), strict=True)
    return hs.load(
        [{**dict(zip(names, row, strict=True)), "species": label} for row, label in rows], **options
    )


def test_measurements_are_tried_by_order_and_not_by_equality():
    result = hs.explore(iris(positive="setosa"))
    assert [summary.name for summary in result.spaces] == ["boxes", "threshold", "all"]
    assert str(result.spaces[0].simplest) == '"petal length" <= 1.9'
    assert '"petal length" <= 1.9' in str(result.table().rows[0][-1])


def test_with_no_positive_class_each_class_gets_its_smallest_space():
    answer = hs.explore(iris()).to_dict()
    assert (answer["spaces"], answer["reading"]["positive"], answer["tree"]["errors"]) == (None, None, 0)
    assert answer["classes"][0] == {
        "positive": "setosa",
        "smallest": "boxes",
        "rule": '"petal length" <= 1.9',
    }
    assert [each["smallest"] for each in answer["classes"][1:]] == ["all", "all"]


@given(hst.domains(max_features=3), st.data())
@settings(max_examples=12)
def test_a_class_gets_the_space_that_its_own_exploration_ends_on(domain, draw):
    instances = draw.draw(st.lists(st.sampled_from(list(domain.instances())), min_size=1, max_size=5))
    labels = [draw.draw(st.sampled_from("abc")) for _ in instances]
    data = hs.Dataset.from_rows(domain, instances, labels, hs.Target("y", ("a", "b", "c"), None))
    result = hs.explore(data)
    assert str(result) and pickle.loads(pickle.dumps(result)) == result
    for summary in result.classes:
        concept = data.with_positive(summary.positive)
        sizes = {each.name: each.size for each in hs.explore(concept).spaces if each.fits}
        assert (summary.smallest is None) == (not sizes)
        if sizes:
            assert sizes[summary.smallest] == min(size for size in sizes.values() if size is not None)
            assert summary.rule in hs.space(summary.smallest).fit(concept)


@pytest.mark.parametrize("flags", [["--define", "z := x1 and x2"], ["--one-hot", "all"]])
def test_derived_columns_add_no_unseen_instances(cli, flags):
    table = "x1,x2,c,y\n" + "".join(f"{a},{b},{c},{a ^ b}\n" for a in (0, 1) for b in (0, 1) for c in "pqr")
    assert "Every instance is among the examples" in cli("explore", "-", *flags, input=table).out
    assert by_name(cli("explore", "-", *flags, "--json", input=table).json)["all"]["size"] == str(2**12)


def test_a_hard_space_gets_a_mark_unless_it_is_named_or_asked_for(monkeypatch):
    monkeypatch.setattr(space_summary, "REPORTED_FIT_WORK", -1)
    data = hs.load("playtennis")
    result = hs.explore(data)
    text = str(result)
    assert "not decided by a brief search" in text and "Not computed" not in text
    assert result.spaces[0].fits is False
    assert "not decided" not in str(hs.explore(data, "conjunctions")).lower()


def test_no_disagreement_is_claimed_where_none_was_found(monkeypatch):
    monkeypatch.setattr(explore, "TRIED_INSTANCES", 0)
    monkeypatch.setattr(explore, "DISPUTE_WORK", -1)
    data = hs.Dataset.from_rows(hs.Domain.boolean(20), ["0" * 20], [False])
    rules = {"never": hs.parse_rule("false"), "seldom": hs.parse_rule(" and ".join(data.domain.names))}
    found = explore.find_disagreement(rules, data, 3)
    assert (found.count, found.instances) == (None, ())
    assert "could still be wrong" in str(next(found.blocks()))


def test_possible_instances_that_are_too_many_are_named_as_the_reason():
    rows = [{**{f"f{n}": bool(row >> n % 3 & 1) for n in range(24)}, "y": row > 4} for row in range(8)]
    data = hs.make_features(hs.load(rows, as_is=True), hs.Define("z := f0 xor f1"))
    result = hs.explore(data)
    assert all(summary.fits is not None for summary in result.spaces)
    assert re.search(r"Not counted: .* on 16,777,216 instances\s+they are too many", str(result))


def test_a_single_rule_that_fits_is_reported_where_the_instances_cannot_be_counted():
    source, names = random.Random(1), [f"f{n}" for n in range(20)]
    rows = [{name: source.random() < 0.5 for name in [*names, "y"]} for _ in range(120)]
    data = hs.make_features(hs.load(rows, as_is=True), hs.Define("z := " + " xor ".join(names)))
    result = hs.explore(data, "conjunctions")
    assert (result.tree.errors, result.disagreement) == (0, None)
    assert "too many to list" in " ".join(str(result).split())
