"""Set cover: the cheapest candidates that leave no row uncovered.

A row is a bit mask of the candidates that cover it. The reductions are Quine's and McCluskey's (1956): take
what is forced, and drop what is dominated. What is left, the cyclic core, is searched.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from operator import and_
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypspace.errors import LimitError
from hypspace.limits import check_time
from hypspace.solvers.highs import LinearProgram, SparseRows
from hypspace.solvers.integers import bits

T = TypeVar("T")
Mask = NDArray[np.bool_]
# Duals are rounded to multiples of 1 / _SCALE.
_SCALE = 1 << 16


class Cover(NamedTuple):
    """The chosen candidates. No cover has fewer than `bound`; if `proven`, none is smaller or cheaper."""

    chosen: tuple[int, ...]
    proven: bool
    bound: int


def cheapest_cover(rows: Sequence[int], costs: Sequence[int]) -> Cover:
    """The fewest candidates that cover every row, and among those the cheapest.

    When time runs out during the search, this is the best cover found.

    >>> cheapest_cover([0b011, 0b110, 0b101], costs=[3, 1, 1])
    Cover(chosen=(1, 2), proven=True, bound=2)
    """
    if not all(rows):
        raise ValueError("a row has no candidate")
    forced, core = _reduce(rows, costs)
    if not core:
        return Cover(tuple(forced), True, len(forced))
    search = CoverSearch([list(bits(row)) for row in core], costs)
    proven = search.run()
    chosen = forced + search.candidates[search.best].tolist()
    return Cover(tuple(sorted(chosen)), proven, len(forced) + search.bound)


def without_spares(candidates: Sequence[T], covers: Callable[[T], Any], wanted: Any) -> dict[T, Any]:
    """Of candidates that cover a set, some that still do, each with a part that it alone covers.

    The last are dropped first. Sets have `&` and `~`, and are false when empty.
    """
    missed = [~covers(each) for each in candidates]
    # At each index, what the candidates before it leave uncovered.
    left = list(accumulate(missed, and_, initial=wanted))
    needed = {}
    for index in reversed(range(len(candidates))):
        if alone := left[index] & wanted:
            needed[candidates[index]] = alone
            wanted &= missed[index]
    return needed


def _reduce(rows: Iterable[int], costs: Sequence[int]) -> tuple[list[int], list[int]]:
    """The candidates that some best cover holds, and the rows that they leave."""
    forced = 0
    left = list(dict.fromkeys(rows))
    while left:
        if lone := sum({row for row in left if not row & (row - 1)}):
            forced |= lone
            left = [row for row in left if not row & lone]
            continue
        fewer = _undominated(left, costs)
        if fewer == left:
            break
        left = fewer
    return list(bits(forced)), left


def _undominated(rows: list[int], costs: Sequence[int]) -> list[int]:
    """Drop each row that is covered whenever another is, then each candidate that another can replace."""
    rows = sorted(dict.fromkeys(rows), key=int.bit_count)
    # For each candidate: the rows that it covers, and the candidates that cover all of those.
    covers: dict[int, int] = {}
    substitutes: dict[int, int] = {}
    candidates = []
    for index, row in enumerate(rows):
        if not index % 64:
            check_time()
        candidates.append(list(bits(row)))
        for candidate in candidates[index]:
            covers[candidate] = covers.get(candidate, 0) | 1 << index
    kept, implied = [], 0
    for index, row in enumerate(rows):
        if not implied >> index & 1:
            kept.append(row)
            wider = -1
            for candidate in candidates[index]:
                wider &= covers[candidate]
                substitutes[candidate] = substitutes.get(candidate, row) & row
            implied |= wider
    remaining = sum(1 << candidate for candidate in substitutes)
    # From the last, so that of two equals the earlier stays.
    for candidate in sorted(substitutes, reverse=True):
        others = (substitutes[candidate] & remaining) ^ 1 << candidate
        if others and any(costs[other] <= costs[candidate] for other in bits(others)):
            remaining ^= 1 << candidate
    return [row & remaining for row in kept]


class CoverSearch:
    """Branch and bound for the fewest candidates, then the cheapest. It can be stopped at any time.

    `best` always picks a cover from the `candidates`, and `bound` a lower bound on the size of any.

    Any nonnegative duals of the rows give a lower bound: their total, plus each negative reduced cost. HiGHS
    suggests good duals, but the bound is added up in integers, so it holds whatever its rounding did.
    """

    def __init__(self, rows: Sequence[Sequence[int]], costs: Sequence[int]) -> None:
        self._row_of = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        self.candidates, self._column_of = np.unique(np.concatenate(rows), return_inverse=True)
        self._costs = np.array([costs[name] for name in self.candidates], np.int64)
        self._rows_covered = self._per_column(np.ones(len(rows), np.int64))
        self.best = self._complete(np.zeros(len(self.candidates), bool))
        self.bound = 1

    def run(self) -> bool:
        """Prove the size of the best cover, and then its cost. False if time runs out first."""
        try:
            self._minimise(np.ones_like(self._costs))
            self.bound = int(self.best.sum())
            if self._costs.min() < self._costs.max():
                # One more candidate outweighs any saving.
                self._minimise(self._costs + int(self._costs[self.best].sum()))
        except LimitError:
            return False
        return True

    def _minimise(self, weights: NDArray[np.int64]) -> None:
        # Cover each row, with at least as many candidates as are known to be needed.
        model, least = LinearProgram(weights, 0, 1), self.bound
        starts = np.flatnonzero(np.diff(self._row_of, prepend=-1))
        model.add_rows(SparseRows(starts, self._column_of, np.ones(len(self._column_of))), 1, np.inf)
        model.add_rows(SparseRows.of(np.ones((1, len(weights)))), least, np.inf)
        waiting, is_root = [(np.zeros(len(weights), bool), np.ones(len(weights), bool))], True
        while waiting:
            check_time(f"best so far {self.best.sum()}, at least {self.bound}")
            taken, allowed = waiting.pop()
            if not self._per_row(allowed).all():
                continue
            model.set_bounds(taken, allowed)
            solution = model.solve()
            duals = (solution.duals.clip(0, weights.max()) * _SCALE).astype(np.int64)
            reduced = weights * _SCALE - self._per_column(duals[:-1]) - duals[-1]
            gains = reduced[taken | (allowed & (reduced < 0))].sum()
            lower_bound = int(duals[:-1].sum() + duals[-1] * least + gains)
            if is_root and weights.max() == 1:
                self.bound = max(1, -(-lower_bound // _SCALE))
            undecided = np.where(allowed & ~taken, np.minimum(solution.values, 1 - solution.values), -1)
            if is_root or undecided.max() < 1e-6:
                rounded = self._complete(solution.values > 0.5)
                self.best = min(self.best, rounded, key=lambda cover: weights[cover].sum())
            is_root = False
            # How far the bound may rise before nothing here can beat the best cover.
            room = (int(weights[self.best].sum()) - 1) * _SCALE - lower_bound
            if room < 0 or undecided.max() < 0:
                continue
            column = np.argmax(undecided * self._rows_covered)
            taken, allowed = taken | (allowed & (-reduced > room)), allowed & (taken | (reduced <= room))
            one = np.arange(len(weights)) == column
            waiting += [(taken & ~one, allowed & ~one), (taken | one, allowed | one)]

    def _complete(self, some: Mask) -> Mask:
        """Add candidates greedily until every row is covered, then drop those that are not needed."""
        cover = some.copy()
        while (uncovered := self._per_row(cover) == 0).any():
            covered = self._per_column(uncovered)
            cover[np.argmax(covered * (self._costs.max() + 1) - self._costs)] = True
        while (spare := cover & (self._per_column(self._per_row(cover) == 1) == 0)).any():
            cover[np.argmax(spare * (self._costs + 1))] = False
        return cover

    def _per_row(self, some: Mask) -> NDArray[Any]:
        """For each row, how many of some candidates cover it."""
        return np.bincount(self._row_of, some[self._column_of])

    def _per_column(self, amounts: NDArray[Any]) -> NDArray[np.int64]:
        """For each candidate, the total of its rows' amounts."""
        totals = np.zeros(len(self.candidates), np.int64)
        np.add.at(totals, self._column_of, amounts[self._row_of].astype(np.int64))
        return totals
