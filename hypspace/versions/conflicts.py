"""Why a version space is empty, from nothing but tests of consistency (Hirsh, Mishra and Pitt, 2004)."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hypspace.data import Dataset
from hypspace.limits import Part, check_time, timed
from hypspace.versions.engines.base import mistakes
from hypspace.versions.hypotheses import HypothesisClass

# Examples, and work, within which a conflict is proven smallest.
SMALLEST_CONFLICT_ROWS, SMALLEST_CONFLICT_WORK = 64, 500_000
# The work of one test of consistency, besides a unit for each row.
_FITTING_WORK = 300


@dataclass(frozen=True)
class Conflict:
    """Rows that no hypothesis fits together, though one does if any of them is left out.

    With `smallest`, it is proven that no fewer rows conflict.
    """

    rows: tuple[int, ...]
    smallest: bool


def is_consistent(space: HypothesisClass, data: Dataset) -> bool:
    """Whether some hypothesis of a space fits some examples."""
    check_time(work=_FITTING_WORK + len(data))
    return not data.contradictions() and space.on(data.domain).fits(data)


def inconsistent_prefix(space: HypothesisClass, data: Dataset, given: Sequence[int], most: int) -> int:
    """The length, at most `most`, of the shortest prefix that is inconsistent with the `given` rows added."""

    def is_inconsistent(length: int) -> bool:
        return not is_consistent(space, data.take([*range(length), *given]))

    # A collapse tends to come early, and short prefixes are cheap: double before halving.
    low, high = 0, 0
    while high < most and not is_inconsistent(high):
        low, high = high + 1, min(2 * high + 1, most)
    return bisect_left(range(high), True, low, key=is_inconsistent)


def find_conflict(space: HypothesisClass, data: Dataset) -> Conflict:
    """A conflict among examples that nothing fits: a smallest one, on a small table."""
    pairs = data.contradictions()
    if pairs and all(is_consistent(space, data.rows([row])) for row in pairs[0]):
        minimal = np.flatnonzero(np.isin(data.numbers, pairs[0])).tolist()
    else:
        minimal = minimal_conflict(space, data)
    smallest = len(minimal) <= 1
    if not smallest and len(data) <= SMALLEST_CONFLICT_ROWS:
        smaller = Part("searching", partial(_smaller_conflict, space, data, len(minimal)), share=0.8)
        minimal, smallest = smaller.value or minimal, smaller.is_known
    return Conflict(tuple(data.numbers[sorted(minimal)].tolist()), smallest)


def minimal_conflict(space: HypothesisClass, data: Dataset) -> list[int]:
    """The indices of examples that nothing fits, and all of which are needed for that.

    The last row of a shortest inconsistent prefix is needed. Keep it, and look again among those before it.
    """
    needed: list[int] = []
    while length := inconsistent_prefix(space, data, needed, needed[-1] if needed else len(data)):
        needed.append(length - 1)
    return needed


def _smaller_conflict(space: HypothesisClass, data: Dataset, size: int) -> list[int] | None:
    """A conflict holds a row on which each hypothesis errs. Search for such hitting sets, smallest first.

    Only the hypotheses that have come up as witnesses are known (Moreno-Centeno and Karp, 2013).
    """
    errors: list[frozenset[int]] = []

    def extend(chosen: frozenset[int], barred: frozenset[int], room: int) -> list[int] | None:
        check_time()
        unmet = [rows - barred for rows in errors if chosen.isdisjoint(rows)]
        if not unmet:
            check_time(work=_FITTING_WORK)
            part = data.take(sorted(chosen))
            if part.contradictions() or (witness := space.witness(part)) is None:
                return sorted(chosen)
            errors.append(frozenset(np.flatnonzero(mistakes(witness, data)).tolist()))
            unmet = [errors[-1] - barred]
        options = unmet[0].intersection(*unmet) if room == 1 else min(unmet, key=len)
        for index in sorted(options) if room else ():
            if found := extend(chosen | {index}, barred, room - 1):
                return found
            barred |= {index}
        return None

    with timed("proving a conflict smallest", work=SMALLEST_CONFLICT_WORK):
        return next(filter(None, (extend(frozenset(), frozenset(), room) for room in range(1, size))), None)
