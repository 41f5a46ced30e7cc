"""Two searches among conjunctions: for G, and for the one with the fewest errors.

G is the minimal hitting sets of a hypergraph, found by MMCS (Murakami and Uno, 2014). A set of vertices is
minimal if each has a *critical* edge, which no other vertex of the set hits. So take an edge that is not yet
hit, try each of its vertices, and go on only while every vertex keeps a critical edge. `logic` does the same
for prime implicants, one branch at a time. Here numpy takes many, as G can have millions.

The fewest errors are found by branch and bound, with sets of rows as bit masks. Adding a literal can only
exclude rows, so the positive examples that a conjunction has lost stay lost. A disjunction is searched for as
its negation: the conjunction of the negated literals, with the labels exchanged.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import and_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, Domain, NumericFeature
from hypspace.limits import check_time
from hypspace.solvers.integers import as_mask
from hypspace.versions.closest import best_within_budget, depth_first
from hypspace.versions.counting_space import CountingSpace
from hypspace.versions.engines.bdd import ALWAYS, NEVER, CountingRule, simplicity
from hypspace.versions.engines.literals import bits_of, passing

# The values of one feature that the search for the closest conjunction tries.
CLOSEST_VALUES = 256

_CELLS_AT_ONCE = 1 << 17


class _Branches(NamedTuple):
    """A row for each unfinished set. Sets of edges are bit masks."""

    chosen: NDArray[np.uint16]
    critical: NDArray[Any]
    unhit: NDArray[Any]
    candidates: NDArray[np.bool_]


def minimal_hitting_sets(edges: NDArray[np.bool_]) -> list[NDArray[np.uint16]]:
    """An array of sets for each size, smallest first and in dictionary order. `edges` has a row for each.

    >>> [each.tolist() for each in minimal_hitting_sets(np.array([[1, 1, 0], [0, 1, 1]], bool))]
    [[[1]], [[0, 2]]]
    """
    if not len(edges):
        return [np.zeros((1, 0), np.uint16)]
    edges = edges[np.argsort(edges.sum(axis=1), kind="stable")]
    kind = np.uint64 if len(edges) <= 64 else object
    bits = np.array([1 << edge for edge in range(len(edges))], kind)
    hits = np.array([bits[column].sum() for column in edges.T], kind)
    root = np.zeros((1, 0), np.uint16), np.zeros((1, 0), kind), bits.sum(keepdims=True)
    waiting = [_Branches(*root, np.ones((1, len(hits)), bool))]
    found = defaultdict(list)
    while waiting:
        branches = waiting.pop()
        first_unhit = np.searchsorted(bits, branches.unhit & -branches.unhit)
        finished, longer = _extended(branches, edges[first_unhit], hits)
        found[finished.shape[1]].append(np.sort(finished, axis=1))
        step = max(1, _CELLS_AT_ONCE // max(1, len(hits)))
        for start in range(0, len(longer.chosen), step):
            waiting.append(_Branches._make(part[start : start + step] for part in longer))
    by_size = (np.vstack(found[size]) for size in sorted(found))
    return [sets[np.lexsort(sets.T[::-1])] for sets in by_size if len(sets)]


def _extended(
    branches: _Branches, edge: NDArray[np.bool_], hits: NDArray[Any]
) -> tuple[NDArray[np.uint16], _Branches]:
    """Each branch with each vertex of its edge: the sets that are now finished, and those that are not."""
    rows, vertices = np.nonzero(branches.candidates & edge)
    cost = len(rows) * (1 + branches.chosen.shape[1]) * (10 if hits.dtype == object else 1)
    check_time(work=100 + cost // 50)
    for critical in branches.critical.T:
        stays_minimal = critical[rows] & ~hits[vertices] != 0
        rows, vertices = rows[stays_minimal], vertices[stays_minimal]
    chosen = np.column_stack([branches.chosen[rows], vertices.astype(np.uint16)])
    unhit = branches.unhit[rows] & ~hits[vertices]
    viable = np.zeros_like(edge)
    viable[rows, vertices] = True
    goes_on = unhit != 0
    rows, vertices = rows[goes_on], vertices[goes_on]
    check_time(work=len(rows) * len(hits) // 500)
    # A set is reached only through the last of its vertices on this edge, so that it is found once.
    earlier = viable[rows] & (np.arange(len(hits)) < vertices[:, None])
    candidates = (branches.candidates & ~edge)[rows] | earlier
    kept, new = branches.critical[rows] & ~hits[vertices, None], branches.unhit[rows] & hits[vertices]
    return chosen[~goes_on], _Branches(
        chosen[goes_on], np.column_stack([kept, new]), unhit[goes_on], candidates
    )


class _Factor(NamedTuple):
    """A mask of the values of a feature, and the rows that stay covered with it."""

    feature: int
    mask: int
    rows: int


# Some factors, the rows that they cover, and the factors that may still be added.
_TermNode = tuple[tuple[_Factor, ...], int, Sequence[_Factor]]


def without_measurements(data: Dataset) -> Dataset:
    """The examples without the numbers whose values are too many to try, unless no other feature is left.

    A test that such a number equals some value would only pick out a row or two.
    """
    measurements = {
        each.name for each in data.domain if isinstance(each, NumericFeature) and each.values[CLOSEST_VALUES:]
    }
    kept = [index for index, name in enumerate(data.domain.names) if name not in measurements]
    if len(kept) in (0, len(data.domain)):
        return data
    return replace(data, domain=Domain(data.domain.features[at] for at in kept), codes=data.codes[:, kept])


def closest_term(space: CountingSpace, data: Dataset) -> tuple[CountingRule, bool]:
    """The best conjunction or disjunction that is found, and whether it is proven."""
    best, finished = best_within_budget(_ever_better(space, data, negated=not space.needs_all))
    return best, finished and all(len(feature.values) <= CLOSEST_VALUES for feature in data.domain)


def _ever_better(space: CountingSpace, data: Dataset, negated: bool) -> Iterator[CountingRule]:
    positive, negative = as_mask(data.positive != negated), as_mask(data.positive == negated)
    errors_of = {ALWAYS: int((~data.positive).sum()), NEVER: int(data.positive.sum())}
    best = min(space.constants(data.domain), key=errors_of.__getitem__)
    fewest, positives = errors_of[best], positive.bit_count()
    root: _TermNode = (), positive | negative, list(_factors(space, data, negated))
    yield best

    def longer(node: _TermNode) -> Iterator[_TermNode]:
        chosen, rows, others = node
        check_time(work=10 + len(others) * (1 + len(data) // 2_000))
        right, wrong, length = rows & positive, rows & negative, len(chosen) + 1
        scored = []
        for factor in others:
            lost, left = positives - (right & factor.rows).bit_count(), wrong & factor.rows
            if left != wrong and (lost, length) <= (fewest, len(best.literals)):
                scored.append((lost + left.bit_count(), lost, factor))
        scored.sort()
        useful = [factor for _, _, factor in scored]
        # At each index, the negative examples that neither this factor nor any later one excludes.
        unavoidable = list(accumulate((each.rows for each in reversed(useful)), and_, initial=wrong))[::-1]
        for index, (_, lost, factor) in enumerate(scored):
            if (lost + unavoidable[index].bit_count(), length) <= (fewest, len(best.literals)):
                later = useful[index + 1 :]
                later = [each for each in later if each.feature != factor.feature] if negated else later
                yield (*chosen, factor), rows & factor.rows, later

    for chosen, rows, _ in depth_first(root, longer):
        errors = (rows ^ positive).bit_count()
        if chosen and errors <= fewest:
            h = _hypothesis(chosen, negated)
            if (errors, simplicity(h)) < (fewest, simplicity(best)):
                best, fewest = h, errors
                yield best


def _factors(space: CountingSpace, data: Dataset, negated: bool) -> Iterator[_Factor]:
    columns = bits_of(data.domain, data.codes).T
    for index, (feature, column) in enumerate(zip(data.domain, columns, strict=True)):
        literals, step = space.literals(feature), math.ceil(len(feature.values) / CLOSEST_VALUES)
        for mask in replace(literals, bits=literals.bits[::step]).factors():
            check_time(work=0)
            yield _Factor(index, mask, as_mask(passing(mask, feature, column) != negated))


def _hypothesis(chosen: Sequence[_Factor], negated: bool) -> CountingRule:
    """Factors on the same feature make one literal, which allows the values that all of them do."""
    masks: dict[int, int] = {}
    for feature, mask, _ in sorted(chosen):
        masks[feature] = masks.get(feature, mask) & mask
    return CountingRule(tuple(masks.items()), 1 if negated else len(masks))
