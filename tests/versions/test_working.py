from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace.report import Table
from hypspace.spaces.term_searches import minimal_hitting_sets
from hypspace.versions import working
from tests.versions.test_engines import tables


def kept(rows):
    return [str(rule).removeprefix("→ ") for _, rule, fate in rows if str(fate) == "kept"]


def written(step):
    return {"S": set(step.specific.facts()), "G": set(step.general.facts())}


def test_mitchells_third_example_has_seven_specialisations_of_which_three_are_kept():
    change, *candidates = (
        hs.space("conjunctions").fit(hs.load("enjoysport")).explain(trace=True).steps[3].working
    )
    assert (change[0], len(candidates)) == ("G", 7)
    assert kept(candidates) == [
        "<Sunny, ?, ?, ?, ?, ?>",
        "<?, Warm, ?, ?, ?, ?>",
        "<?, ?, ?, ?, ?, Same>",
    ]


@settings(max_examples=25)
@given(tables("conjunctions"))
def test_following_the_working_gives_the_engines_boundaries(data):
    summary = hs.space("conjunctions").fit(data).explain(trace=True, find_s=True, limit=999)
    start, *steps = summary.steps
    boundaries = written(start)
    for step in steps:
        for row in step.working:
            if row[0]:
                boundary = boundaries[row[0]]
                boundary.remove(str(row[1]))
            boundary.update(kept([row]))
        assert boundaries == written(step)
    blocks = working.find_s_blocks(summary.find_s, summary.space, data)
    _, *rows = next(block for block in blocks if isinstance(block, Table)).rows
    changed = [(int(row), rule) for row, _, rule, change in rows if not change.startswith("no change")]
    assert changed == [(row, rule.formula()) for row, rule in summary.find_s.steps[1:]]


def test_the_signs_of_the_textbook_may_be_values():
    domain = hs.Domain([hs.CategoricalFeature("a", ["?", "∅"]), hs.CategoricalFeature("b", ["?", "x"])])
    data = hs.Dataset.from_rows(domain, [("?", "?"), ("∅", "?"), ("?", "x")], [True, True, False])
    summary = hs.space("conjunctions").fit(data).explain(trace=True, find_s=True)
    assert "it is generalised to accept a=∅" in str(summary)
    (rule,) = kept(summary.steps[3].working)
    assert hs.check(rule, data)


def test_the_report_gives_each_reason(cli):
    text = " ".join(cli("versions", "enjoysport", "--trace", "--find-s").out.split())
    assert "→ <Cloudy, ?, ?, ?, ?, ?> dropped: it rejects an earlier positive example" in text
    assert "G <?, ?, ?, ?, ?, Same> dropped: it rejects this positive example" in text
    assert "it is generalised to accept Humidity=High" in text


def test_the_working_says_where_it_stops(monkeypatch):
    monkeypatch.setattr(working, "WORKED_CANDIDATES", 6)
    summary = hs.space("conjunctions").fit(hs.load("enjoysport")).explain(trace=True)
    assert [step.working is None for step in summary.steps[1:]] == [False, False, True, True]
    assert str(summary).count("too many candidates") == 1


@given(st.integers(0, 7), st.sampled_from([0, 1, 2, 4, 6, 64, 70]), st.integers(0, 999))
def test_minimal_hitting_sets_agree_with_brute_force(vertices, edge_count, seed):
    edges = np.random.default_rng(seed).random((edge_count, vertices)) < (0.8 if edge_count > 9 else 0.5)

    def hits(chosen):
        return all(edge[list(chosen)].any() for edge in edges)

    subsets = (each for size in range(vertices + 1) for each in combinations(range(vertices), size))
    minimal = [list(s) for s in subsets if hits(s) and not any(hits(set(s) - {v}) for v in s)]
    assert [each for sets in minimal_hitting_sets(edges) for each in sets.tolist()] == minimal


@pytest.mark.slow
def test_g_of_100_features_is_counted_the_same_in_any_order_of_rows_and_columns(files):
    data = hs.load(files / "scale/wide-100.csv")
    turned = hs.Dataset(data.domain, data.target, data.codes[::-1, ::-1], data.labels[::-1], data.numbers)
    with hs.limited(time_limit=60):
        assert {hs.space("conjunctions").fit(each).general.count for each in (data, turned)} == {1_368_297}
