import random
from functools import reduce
from itertools import combinations
from operator import or_

from hypothesis import given, settings
from hypothesis import strategies as st

from hypspace import limited
from hypspace.limits import timed
from hypspace.solvers.cover import cheapest_cover, without_spares

CANDIDATES = 9
# Rows with two or three candidates leave cyclic cores, which the reductions cannot settle.
ROWS = st.lists(st.sets(st.integers(0, CANDIDATES - 1), min_size=2, max_size=3), max_size=25)


@given(ROWS, st.lists(st.integers(0, 5), min_size=CANDIDATES, max_size=CANDIDATES))
@settings(max_examples=150)
def test_the_cover_has_the_fewest_candidates_and_then_the_least_cost(rows, costs):
    covers = [
        (size, sum(costs[each] for each in some))
        for size in range(CANDIDATES + 1)
        for some in combinations(range(CANDIDATES), size)
        if all(row.intersection(some) for row in rows)
    ]
    cover = cheapest_cover([sum(1 << each for each in row) for row in rows], costs)
    assert cover.proven
    assert all(row.intersection(cover.chosen) for row in rows)
    assert (len(cover.chosen), sum(costs[each] for each in cover.chosen)) == min(covers)


@given(st.lists(st.integers(0, 63), max_size=8))
def test_without_spares_all_is_still_covered_and_each_set_is_needed(masks):
    def union(indices):
        return reduce(or_, (masks[index] for index in indices), 0)

    everything = range(len(masks))
    kept = without_spares(everything, masks.__getitem__, union(everything))
    assert union(kept) == union(everything)
    for index, alone in kept.items():
        assert alone and alone & masks[index] & ~union(kept.keys() - {index}) == alone


def test_a_search_that_runs_out_of_time_gives_a_cover_and_a_bound():
    chance = random.Random(0)
    rows = [sum(1 << each for each in chance.sample(range(200), 5)) for _ in range(1500)]
    with limited(time_limit=1), timed("covering"):
        cover = cheapest_cover(rows, [1] * 200)
    chosen = sum(1 << each for each in cover.chosen)
    assert not cover.proven
    assert all(row & chosen for row in rows)
    assert 1 <= cover.bound < len(cover.chosen)
