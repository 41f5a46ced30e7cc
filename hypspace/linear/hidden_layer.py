"""Choosing hidden threshold units in whose values the examples are linearly separable.

A unit is known here only by the rows on which it fires. Two constructions give some units that do. A search
then tries each smaller number in turn, which either finds a network or proves that there is none.
"""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from itertools import pairwise
from operator import and_, or_
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset
from hypspace.errors import LimitError
from hypspace.limits import check_time, timed
from hypspace.linear.columns import Encoding
from hypspace.linear.threshold_functions import monotone_gates, threshold_functions
from hypspace.solvers.integers import Integers, as_mask, bits, dot, integers
from hypspace.solvers.separation import FarkasCertificate, Sample, decide

# Hidden units up to which a network is searched for exhaustively: 4 allow 17 output units, and 5 allow 92.
SEARCHED_UNITS = 4
# Two-valued inputs up to which that search lists all threshold functions.
LISTED_INPUTS = 5
# Steps of that search for each number of units: with the list, and with linear programs.
NETWORK_STEPS, NETWORK_PROGRAMS = 40_000, 1_500
# Rows that a greedy hidden unit fails to take in before it stops growing.
FAILED_ROWS = 8

Truths: TypeAlias = NDArray[np.bool_]


def fewest_hidden_units(data: Dataset) -> tuple[list[Truths], int]:
    """Each hidden unit's value on each example, and a number of units under which no network fits."""
    distinct, row_of = np.unique(data.first_indices, return_inverse=True)
    points, positive = Encoding(data.domain).whole(data.codes[distinct]), data.positive[distinct]
    if positive.all() or not positive.any():
        return [], 0
    if _is_separable(points, positive):
        return [data.positive], 1
    points = integers(points - points.min(axis=0))
    best = min(_parallel_units(points, positive), key=len, default=[])
    # One hidden unit is no better than none, since the output can only copy or negate it.
    bound = 2
    try:
        with timed("finding the hidden units", share=0.6):
            if len(best) != bound:
                best = min(filter(None, [best, _pruned(_decision_list(points, positive), positive)]), key=len)
    except LimitError:
        if not best:
            raise
    two_valued = len(data.domain) <= LISTED_INPUTS and all(len(each.values) <= 2 for each in data.domain)
    solver = _by_listing(data.codes[distinct]) if two_valued else _by_linear_programs(points)
    for size in range(2, min(len(best), SEARCHED_UNITS + 1)):
        with contextlib.suppress(LimitError):
            found = _search(solver, positive, size, NETWORK_STEPS if two_valued else NETWORK_PROGRAMS)
            if found:
                best = _pruned(found, positive)
                break
            bound = size + 1
    return [unit[row_of] for unit in best], bound


def _is_separable(points: Any, positive: Truths) -> bool:
    return not isinstance(decide(Sample(integers(points), positive)), FarkasCertificate)


def _scores(points: Integers, on: Sequence[int], off: Sequence[int]) -> Integers | None:
    """Each row's w·x - θ, for a unit that fires on some rows and not on others, if there is such a unit."""
    found = decide(Sample(points[[*on, *off]], np.arange(len(on) + len(off)) < len(on)))
    if isinstance(found, FarkasCertificate):
        return None
    scores = dot(points, found).astype(object)
    return scores - (scores[list(on)].min() if len(on) else 1)


def _parallel_units(points: Integers, positive: Truths) -> Iterator[list[Truths]]:
    """Where the label depends only on one column, or on the sum of all: a unit at each change of label."""
    for scores in (points.astype(object).sum(axis=1), *points.T):
        check_time()
        levels = sorted(set(zip(scores.tolist(), positive.tolist(), strict=True)))
        if len(levels) == len(dict(levels)):
            changes = pairwise(levels)
            yield [scores >= score for (_, before), (score, label) in changes if label != before]


def _decision_list(points: Integers, positive: Truths) -> list[Truths]:
    """Cut off as many rows of one class as a unit can, and repeat on the rest.

    The first unit that fires then gives the label, and an output unit can compute any such decision list.
    """
    left, units = np.arange(len(points)), []
    while len(set(positive[left].tolist())) > 1:
        # The row furthest from the mean is a corner of the hull, so at least that one can be cut off.
        offsets = points[left].astype(object) * len(left) - points[left].astype(object).sum(axis=0)
        by_distance = left[np.argsort(-(offsets**2).sum(axis=1), kind="stable")]
        sides = [by_distance[positive[by_distance] == label] for label in (True, False)]
        cuts = [_cut_off(points, *pair) for pair in (sides, sides[::-1])]
        units.append(max(cuts, key=lambda fires: fires[left].sum()))
        left = left[~units[-1][left]]
    return units


def _cut_off(points: Integers, wanted: NDArray[np.intp], others: NDArray[np.intp]) -> Truths:
    """A unit that fires on none of the `others`, grown from the first wanted row by the nearest ones."""
    fires, failures = np.zeros(len(points), bool), 0
    on: list[int] = []
    while len(wanted) and failures < FAILED_ROWS:
        scores = _scores(points, [*on, wanted[0]], others.tolist())
        if scores is None:
            wanted, failures = wanted[1:], failures + 1
            continue
        fires = scores > scores[others].max()
        on += wanted[fires[wanted]].tolist()
        wanted = wanted[~fires[wanted]]
        wanted = wanted[np.argsort(-scores[wanted], kind="stable")]
    return fires


def _pruned(units: list[Truths], positive: Truths) -> list[Truths]:
    """Drop each unit that the output can do without."""
    for index in reversed(range(len(units))):
        rest = units[:index] + units[index + 1 :]
        if len(rest) > 1 and _is_separable(np.array(rest).T, positive):
            units = rest
    return units


class Unit(NamedTuple):
    """The rows on which a unit must fire and must not, and where one such unit fires, as bit masks."""

    on: int = 0
    off: int = 0
    fires: int = 0


# For a unit with one more requirement, which `fires` may not meet yet: a unit that meets all, if any does.
Solver: TypeAlias = Callable[[Unit], Unit | None]


def _by_linear_programs(points: Integers) -> Solver:
    @cache
    def solve(on: int, off: int) -> Unit | None:
        scores = _scores(points, list(bits(on)), list(bits(off)))
        return None if scores is None else Unit(on, off, as_mask(scores >= 0))

    return lambda unit: unit if unit.fires & (unit.on | unit.off) == unit.on else solve(unit.on, unit.off)


def _by_listing(codes: NDArray[Any]) -> Solver:
    """On a few two-valued inputs, all the threshold functions that are left can be listed.

    The rows on which they all agree are then required too, which prunes the search.
    """
    tables = threshold_functions(codes.shape[1]).tables
    functions = np.zeros(len(tables), np.int64)
    for row, instance in enumerate((codes @ (1 << np.arange(codes.shape[1]))).tolist()):
        functions |= (tables.astype(np.int64) >> instance & 1) << row

    @cache
    def solve(on: int, off: int) -> Unit | None:
        if not len(left := functions[functions & (on | off) == on]):
            return None
        return Unit(int(np.bitwise_and.reduce(left)), ~int(np.bitwise_or.reduce(left)), int(left[0]))

    return lambda unit: solve(unit.on, unit.off)


def _search(solver: Solver, positive: Truths, size: int, steps: int) -> list[Truths] | None:
    """Hidden units of some number that do, or None if none do. Raises `LimitError` after so many steps.

    A hidden unit can be negated, so the output unit may be taken to be monotone, and there are few of those.
    For each, take a row that the network gets wrong, and try each least set of units that can put it right.
    """
    searches = deque(_backtrack(solver, positive, *gate) for gate in monotone_gates(size))
    # The searches take turns, since an output unit that works is usually found long before one is ruled out.
    for _ in range(steps):
        check_time(f"{size} hidden units")
        search = searches.popleft()
        found = next(search, None)
        if found == []:
            searches.append(search)
        elif found or not searches:
            return found
    raise LimitError(f"the search for {size} hidden units ran out of steps")


def _backtrack(
    solver: Solver, positive: Truths, weights: list[int], threshold: int
) -> Iterator[list[Truths]]:
    """Yield an empty list for each step of the search under one output unit, and the units once they fit."""
    # The least sets of units whose firing gives a positive output, and whose silence gives a negative one.
    ways = {True: _least_sets(weights, threshold), False: _least_sets(weights, sum(weights) - threshold + 1)}
    labels = positive.tolist()
    rows = {label: as_mask(positive == label) for label in ways}
    waiting, seen = [[Unit()] * len(weights)], set()
    while waiting:
        units = waiting.pop()
        accepted = 0
        for way in ways[True]:
            accepted |= reduce(and_, (units[unit].fires for unit in way))
        wrong = rows[True] & ~accepted | rows[False] & accepted
        if not wrong:
            yield [np.array([unit.fires >> row & 1 for row in range(len(labels))], bool) for unit in units]
        # For each way, the rows on which it is ruled out. The row with the fewest ways left goes first.
        closed = {
            True: [reduce(or_, (units[n].off for n in way)) for way in ways[True]],
            False: [reduce(or_, (units[n].on for n in way)) for way in ways[False]],
        }
        row = min(bits(wrong), key=lambda row: sum(~mask >> row & 1 for mask in closed[labels[row]]))
        on, off = (1 << row, 0) if labels[row] else (0, 1 << row)
        for way, mask in zip(ways[labels[row]], closed[labels[row]], strict=True):
            if mask >> row & 1:
                continue
            after: list[Any] = list(units)
            for n in way:
                after[n] = solver(Unit(units[n].on | on, units[n].off | off, units[n].fires))
            if all(after):
                # Units of equal weight can swap places.
                key = tuple(sorted((w, unit.on, unit.off) for w, unit in zip(weights, after, strict=True)))
                if key not in seen:
                    seen.add(key)
                    waiting.append(after)
        yield []


def _least_sets(weights: Sequence[int], total: int) -> list[tuple[int, ...]]:
    """The sets of indices whose weights reach a total, with none to spare."""
    sets = [tuple(bits(mask)) for mask in range(1, 2 ** len(weights))]
    return [s for s in sets if 0 <= sum(weights[i] for i in s) - total < min(weights[i] for i in s)]
