"""Answers from lectures and books, and from tables that other tools get wrong."""

from collections import Counter

import hypspace as hs


def fit(name, source):
    return hs.space(name).fit(hs.load(source))


def texts(rules):
    return list(map(str, rules))


def counts(fits):
    return [step.count for step in fits.trace()]


def test_all_functions_split_evenly_on_every_unseen_instance():
    fits = fit("all", "four-features")
    query = fits.best_query()
    assert (fits.size, fits.count, query.tie_count) == (65536, 512, 9)
    assert {(votes.positive, votes.negative) for votes in map(fits.votes, query.ties)} == {(256, 256)}


def test_each_simple_rule_has_the_lectures_counterexample():
    rejected = {str(rule): row for rule, row in fit("monotone-conjunctions", "four-features").rejected()}
    assert len(rejected) == 16
    assert {rule: row for rule, row in rejected.items() if row != 3} == {
        "true": 1,
        "x2": 2,
        "x3": 1,
        "x4": 7,
        "x3 ∧ x4": 4,
    }


def test_with_negation_one_conjunction_fits_and_no_disjunction():
    assert texts(fit("conjunctions", "four-features")) == ["¬x2 ∧ x4"]
    assert not fit("disjunctions", "four-features")


def test_one_monotone_m_of_n_rule_fits():
    fits = fit("monotone-m-of-n", "four-features")
    assert texts(fits) == ["at least 2 of {x1, x3, x4}"]
    assert fit("m-of-n", "four-features").count == 4
    assert "x1 + x3 + x4 >= 2" in fits
    assert "x4 and (x1 or x3)" not in fits


def test_enjoysport_has_973_conjunctions():
    domain = hs.load("enjoysport").domain
    wider = hs.Domain([*domain, hs.CategoricalFeature("Current", ["Light", "Moderate", "Strong"])])
    assert [hs.space("conjunctions").over(each).size for each in (domain, wider)] == [973, 3889]


def test_enjoysport_has_mitchells_trace():
    fits = fit("conjunctions", "enjoysport")
    sunny, warm = "<Sunny, ?, ?, ?, ?, ?>", "<?, Warm, ?, ?, ?, ?>"
    assert counts(fits) == [64, 32, 28, 6]
    assert texts(list(fits.trace())[2].general) == [sunny, warm, "<?, ?, ?, ?, ?, Same>"]
    assert (texts(fits.specific), texts(fits.general)) == (["<Sunny, Warm, ?, Strong, ?, ?>"], [sunny, warm])
    assert counts(fits.space.fit(fits.data.rows([4, 3, 2, 1]))) == [64, 56, 12, 6]


def test_enjoysport_votes():
    fits = fit("conjunctions", "enjoysport")
    expected = {
        "Sunny,Warm,Normal,Strong,Cool,Change": (6, 0, True),
        "Rainy,Cold,Normal,Weak,Warm,Same": (0, 6, True),
        "Sunny,Warm,Normal,Weak,Warm,Same": (3, 3, False),
        "Sunny,Cold,Normal,Strong,Warm,Same": (2, 4, False),
    }
    assert [(each.positive, each.negative, each.forced) for each in map(fits.votes, expected)] == [
        *expected.values()
    ]
    assert (fits.best_query().positive, fits.best_query().tie_count) == (3, 8)


def test_enjoysport_has_mitchells_lattice():
    fits = fit("conjunctions", "enjoysport")
    graph = fits.lattice()
    assert (len(graph), graph.number_of_edges()) == (6, 7)
    assert [rule for rule, marked in graph.nodes(data="specific") if marked] == list(fits.specific)
    assert [rule for rule, marked in graph.nodes(data="general") if marked] == list(fits.general)
    assert all(len(low.operands) == len(high.operands) + 1 for low, high in graph.edges)


def test_cars_converge_and_then_collapse():
    fits = fit("conjunctions", "cars")
    assert (counts(fits), fits.collapse) == ([32, 30, 6, 5, 1, 1, 0], 7)
    assert texts(list(fits.trace())[4]) == ["<Japan, ?, ?, ?, Economy>"]


def test_cards_generalise_along_their_hierarchies():
    ranks = [*map(str, range(1, 11)), "J", "Q", "K"]
    rank = hs.CategoricalFeature("Rank", ranks, {"numbered": ranks[:10], "face": ranks[10:]})
    suit = hs.CategoricalFeature("Suit", "♣♠♥♦", {"black": "♣♠", "red": "♥♦"})
    data = hs.Dataset.from_rows(hs.Domain([rank, suit]), ["4,♣", "7,♣", "5,♥", "2,♠", "J,♠"], "++-+-")
    fits = hs.space("value-sets").fit(data)
    assert (fits.size, counts(fits), texts(fits)) == (113, [9, 6, 4, 2, 1], ["Rank=numbered ∧ Suit=black"])


def test_dolphins_need_a_set_of_lengths():
    length, teeth = hs.NumericFeature("Length", [3, 4, 5]), hs.CategoricalFeature("Teeth", ["few", "many"])
    domain = hs.Domain([length, hs.BooleanFeature("Gills"), hs.BooleanFeature("Beak"), teeth])
    rows = ["3,no,yes,many", "4,no,yes,many", "3,no,yes,few", "5,yes,yes,many"]
    fits = hs.space("value-sets").fit(hs.Dataset.from_rows(domain, rows, "+++-"))
    assert (fits.size, counts(fits), texts(fits.general)) == (
        190,
        [32, 16, 8, 6],
        ["Length in {3, 4}", "¬Gills"],
    )


def test_there_is_no_free_lunch():
    data = hs.Dataset.from_rows(hs.Domain.boolean(3), ["000", "001", "010", "011", "100"], "01101")
    unseen = [{"x1": 1, "x2": x2, "x3": x3} for x2, x3 in [(0, 1), (1, 0), (1, 1)]]
    members = list(hs.space("all").fit(data))
    assert len(members) == 8
    for guess in members:
        agreements = Counter(sum(guess(x) == target(x) for x in unseen) for target in members)
        assert agreements == {3: 1, 2: 3, 1: 3, 0: 1}


def test_negative_examples_may_come_first(files):
    fits = fit("conjunctions", files / "traps/negatives-first.csv")
    assert counts(fits) == [29, 22, 3, 1]
    assert [step.general.count for step in fits.trace()] == [4, 7, 2, 1]
    assert ["false" in step for step in fits.trace()] == [True, True, False, False]


def test_a_collapse_has_its_row_and_a_smallest_conflict(files):
    fits = fit("conjunctions", files / "traps/collapse.csv")
    assert (counts(fits), fits.collapse) == ([8, 6, 5, 1, 0, 0], 5)
    assert (len(fits.conflict.rows), fits.conflict.smallest) == (3, True)
    assert not fits.space.fit(fits.data.rows(fits.conflict.rows))
