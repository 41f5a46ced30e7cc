"""When nothing fits: the rows that conflict, and the hypothesis that comes closest.

A conflict is found from nothing but tests of consistency (Hirsh, Mishra and Pitt, 2004).

Finding the fewest errors (empirical risk minimisation) is NP-hard even for conjunctions (Kearns, Schapire and
Sellie, 1994). So a search that runs out of work gives its best rule so far, and does not call it proven.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset
from hypspace.errors import InputError
from hypspace.limits import Part, check_time, timed
from hypspace.logic import Rule
from hypspace.solvers.cover import cheapest_cover
from hypspace.versions.engines.base import mistakes
from hypspace.versions.hypotheses import HypothesisClass, whole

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


# The closest rule: the work for trying every hypothesis, and for a search that keeps its best so far.
EXACT_CLOSEST_WORK, CLOSEST_WORK = 400_000, 80_000

T = TypeVar("T")


@dataclass(frozen=True)
class ClosestRule:
    """A rule and its errors on some examples. With `proven`, no hypothesis of its space makes fewer."""

    rule: Rule
    errors: int
    proven: bool

    @classmethod
    def of(cls, rule: Rule, data: Dataset, proven: bool = False) -> "ClosestRule":
        """Count a rule's errors."""
        return cls(rule, int(mistakes(rule, data).sum()), proven)

    def facts(self) -> dict[str, Any]:
        """The rule for JSON."""
        return {"rule": str(self.rule), "errors": self.errors, "proven": self.proven}


def best_within_budget(search: Iterator[T]) -> tuple[T, bool]:
    """The last answer of a search that keeps improving, and whether it finished. The first has no budget."""
    found = [next(search)]
    rest = Part("finding the closest rule", lambda: found.extend(search), share=0.6)
    rest.within(CLOSEST_WORK)
    return found[-1], rest.is_known


def depth_first(root: T, children: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """The nodes of a search tree, however deep it is."""
    path = [iter([root])]
    while path:
        check_time()
        for node in path[-1]:
            yield node
            path.append(iter(children(node)))
            break
        else:
            path.pop()


def closest_of_all(space: HypothesisClass, data: Dataset) -> ClosestRule | None:
    """The first hypothesis with the fewest errors, if the space is small enough to try them all."""

    def search() -> ClosestRule | None:
        errors, best = whole(space, data.domain).fewest_errors(data)
        return ClosestRule(next(best.members()), errors, True) if best.count() else None

    return Part("finding the closest rule", search, share=0.6).within(EXACT_CLOSEST_WORK)


def greedy_consistent_subset(space: HypothesisClass, data: Dataset) -> Iterator[ClosestRule]:
    """Take the examples from the most typical on, and skip each that no hypothesis fits with those before."""
    order, kept = _typical_first(data), 0
    best = ClosestRule.of(_witness(space, data.take([])), data)
    yield best
    while kept < len(order):
        rest, given = len(order) - kept, range(len(order) - kept, len(order))
        # The rows that are kept go last, where they are no part of any prefix.
        length = inconsistent_prefix(space, data.take(np.roll(order, -kept)), given, rest + 1)
        kept += length - 1
        order = np.delete(order, kept) if kept < len(order) else order
        found = ClosestRule.of(_witness(space, data.take(order[:kept])), data)
        if found.errors < best.errors:
            yield (best := found)


def fewest_errors_by_conflicts(data: Dataset, space: HypothesisClass) -> Rule | None:
    """A hypothesis with the fewest errors, found by asking only whether one is consistent.

    Every hypothesis errs on some row of each conflict. So give up the fewest rows that meet all the conflicts
    known; if the rest are consistent, none can do better, and if not, they hold new conflicts.
    """
    conflicts: list[int] = []
    while True:
        check_time(f"{len(conflicts):,} conflicts")
        cover = cheapest_cover(conflicts, [1] * len(data))
        kept = np.setdiff1d(np.arange(len(data)), cover.chosen)
        if cover.proven and is_consistent(space, data.take(kept)):
            return space.witness(data.take(kept))
        while not is_consistent(space, data.take(kept)):
            conflict = kept[minimal_conflict(space, data.take(kept))].tolist()
            if not conflict:
                return None
            conflicts.append(sum(1 << index for index in conflict))
            kept = np.setdiff1d(kept, conflict)


def no_hypotheses(space: HypothesisClass) -> InputError:
    """The error for a space that is empty, so that no rule is closest."""
    return InputError(f"the space {space.name} has no hypotheses on these features; choose another")


def _witness(space: HypothesisClass, data: Dataset) -> Rule:
    if (rule := space.witness(data)) is None:
        raise no_hypotheses(space)
    return rule


def _typical_first(data: Dataset) -> NDArray[np.intp]:
    """The rows, by how sure naive Bayes is of their labels. Mislabelled ones tend to come last."""
    log_odds = np.zeros(len(data))
    for feature, column in zip(data.domain, data.codes.T, strict=True):
        check_time(work=0)
        for sign, rows in ((1, data.positive), (-1, ~data.positive)):
            counts = 1 + np.bincount(column[rows], minlength=len(feature.values))
            log_odds += sign * np.log(counts / counts.sum())[column]
    return np.argsort(np.where(data.positive, -log_odds, log_odds).round(9), kind="stable")


def unavoidable_errors(data: Dataset) -> int:
    """The errors that every function makes: where an instance has both labels, those of the rarer one."""
    sides = (data.positive, ~data.positive)
    positives, negatives = (np.bincount(data.first_indices[rows], minlength=len(data)) for rows in sides)
    return int(np.minimum(positives, negatives).sum())
