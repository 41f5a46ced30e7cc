import random
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypspace as hs
from hypspace import strategies as hst
from hypspace.logic.evaluation import evaluate
from hypspace.versions import counting_space as family
from hypspace.versions import hypotheses as cache
from hypspace.versions.engines import bdd as symbolic
from tests.spaces.plain_families import functions
from tests.versions.brute_force import assert_agrees, meaning

FAMILIES = [
    "monotone-conjunctions",
    "monotone-disjunctions",
    "conjunctions",
    "disjunctions",
    "monotone-m-of-n",
    "m-of-n",
    "value-sets",
]
# The limits that send even the smallest table down each path.
ENGINES = {
    "listed": [],
    "symbolic": [
        (family, "QUICKLY_LISTED", -1),
        (symbolic, "FEW_HYPOTHESES", 0),
        (symbolic, "TABULATED_HYPOTHESES", 0),
    ],
    "symbolic with shortcuts": [(family, "QUICKLY_LISTED", -1), (symbolic, "FEW_HYPOTHESES", 3)],
}
FEATURES = st.sampled_from(
    [
        hs.BooleanFeature,
        lambda name: hs.CategoricalFeature(name, "abc"),
        lambda name: hs.NumericFeature(name, [1, 2]),
        lambda name: hs.NumericFeature(name, [7]),
        lambda name: hs.CategoricalFeature(name, "abcd", {"low": "ac", "most": ["low", "d"], "any": "abcd"}),
    ]
)


@contextmanager
def using(engine):
    with pytest.MonkeyPatch.context() as patch:
        for setting in ENGINES[engine]:
            patch.setattr(*setting)
        try:
            forget_engines()
            yield
        finally:
            forget_engines()


def forget_engines():
    cache._whole.cache_clear()
    cache._fitted.cache_clear()


def domains(name):
    if name.startswith("monotone"):
        return st.integers(1, 4).map(hs.Domain.boolean)
    kinds = st.lists(FEATURES, min_size=1, max_size=3)
    return kinds.map(lambda kinds: hs.Domain(kind(f"x{place}") for place, kind in enumerate(kinds)))


@st.composite
def tables(draw, name):
    """Random labels soon leave nothing, so half of the tables are labelled by a member."""
    data = draw(hst.datasets(domains(name), max_size=6))
    if draw(st.booleans()):
        return data
    (rule,) = hs.space(name).over(data.domain).sample(seed=draw(st.integers(0, 99)))
    return hs.Dataset.from_rows(
        data.domain, [row.instance for row in data], evaluate(rule, data.domain, data.codes)
    )


def answers(fits):
    return fits.count, list(fits), list(fits.specific), list(fits.general), fits.best_query()


@pytest.mark.parametrize("name", FAMILIES)
@settings(max_examples=12)
@given(st.data())
def test_every_engine_agrees_with_brute_force_and_in_the_same_order(name, source):
    check_engines(name, source.draw(tables(name)))


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
@settings(max_examples=80)
@given(st.data())
def test_every_engine_agrees_on_many_more_tables(name, source):
    check_engines(name, source.draw(tables(name)))


def check_engines(name, data):
    space, expected, results = hs.space(name), functions(name, data.domain), []
    for engine in ENGINES:
        with using(engine):
            assert_agrees(space, data, expected)
            fits = space.fit(data)
            assert isinstance(cache.whole(space, data.domain), symbolic.BddEngine) == (engine != "listed")
            order = fits._engine.generality().tolist()
            results.append((answers(fits), fits.sample(5, seed=1), list(fits.closest()[1]), order))
    assert results[0] == results[1] == results[2]


@settings(max_examples=15)
@given(hst.datasets(hst.domains(max_features=2, max_values=2), max_size=5))
def test_all_functions_agree_with_brute_force(data):
    assert_agrees(hs.space("all"), data, functions("all", data.domain))


@given(st.data(), st.sampled_from(FAMILIES), st.sampled_from(["listed", "symbolic"]))
def test_the_order_of_the_rows_does_not_matter(source, name, engine):
    data = source.draw(tables(name))
    shuffled = data.take(source.draw(st.permutations(range(len(data)))))
    with using(engine):
        assert answers(hs.space(name).fit(data)) == answers(hs.space(name).fit(shuffled))


@settings(max_examples=100)
@given(st.data(), st.sampled_from(FAMILIES))
def test_membership_goes_by_meaning(source, name):
    domain = source.draw(domains(name))
    other = source.draw(st.sampled_from(["m-of-n", "value-sets"]))
    rule = source.draw(
        hst.formulas(domain, max_leaves=4) | st.sampled_from(list(hs.space(other).over(domain)))
    )
    assert (rule in hs.space(name).over(domain)) == (meaning(rule, domain) in functions(name, domain))


def test_where_features_depend_on_each_other_a_sample_is_drawn_from_the_list_of_hypotheses():
    domain = hs.make_features(hs.load("four-features"), hs.Define("z := x1 and x2")).domain
    hypotheses, source = hs.space("conjunctions").over(domain), random.Random(3)
    listed = list(hypotheses)
    assert hypotheses.sample(4, seed=3) == [listed[source.randrange(len(listed))] for _ in range(4)]
