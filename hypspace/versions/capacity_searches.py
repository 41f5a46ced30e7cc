"""The searches behind capacity: shattered sets, the growth function, mistake bounds and teaching sets.

Most spaces stay the same when two features or two values trade places. Sets of instances that such a
renaming turns into each other are labelled in equally many ways, so only the first of them in
dictionary order is searched. That first set, less its last instance, is again a first set: so they can
be grown one instance at a time (orderly generation; Read, 1978).
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain, combinations, count, product, repeat, takewhile

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Count, Dataset, Domain, Instance, Power
from hypspace.errors import Advice, LimitError
from hypspace.limits import check_time, time_left
from hypspace.logic import Rule, evaluate
from hypspace.report.numbers import plural
from hypspace.solvers.cover import Cover, cheapest_cover
from hypspace.solvers.integers import as_mask
from hypspace.versions.closest import is_consistent
from hypspace.versions.engines.listed import BitsetEngine
from hypspace.versions.hypotheses import HypothesisClass, whole

# Hypotheses times instances in the table that `capacity` searches.
CAPACITY_CELLS = 100_000_000
# Renamings kept to shorten a search (any part of them is sound), and the most instances to rename.
RENAMINGS = 4_000
RENAMED_INSTANCES = 256
# Sets of instances times hypotheses for one value of the growth function, for each second that is left.
GROWTH_WORK = 10_000_000
# Bits of the sets of hypotheses that the search for a mistake bound remembers.
REMEMBERED_BITS = 1_000_000_000
# A step of a search, or an answer that it remembers, costs about as much as this many more hypotheses.
_OVERHEAD = 2_000
# Rivals that join the cover for a teaching set in one round.
_BATCH = 200

Labels = tuple[bool, ...]
Renaming = NDArray[np.intp]
# For each hypothesis, the labelling that it gives some instances. Those that occur are numbered from 1.
Labellings = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Concepts:
    """`verdicts[x, h]` says whether hypothesis h accepts instance x. No two hypotheses are the same function.

    Instances are numbered as `domain.instances()` yields them. A set of hypotheses is a bit mask.
    """

    domain: Domain
    verdicts: NDArray[np.bool_]

    @property
    def size(self) -> int:
        """The number of hypotheses."""
        return self.verdicts.shape[1]

    @property
    def all_hypotheses(self) -> int:
        """The set of all hypotheses."""
        return (1 << self.size) - 1

    @cached_property
    def accepting(self) -> list[int]:
        """For each instance, the set of hypotheses that accept it."""
        return [as_mask(row) for row in self.verdicts]

    @cached_property
    def weights(self) -> NDArray[np.uint64]:
        """At [x, r], the weight of instance x after renaming r, of those that keep the hypotheses the same.

        The first renaming changes nothing. Weights halve from one instance to the next, so the heavier of two
        sets comes first in dictionary order. Past 64 instances they are zero, which only lets some equivalent
        sets through.
        """
        count, kept = self.domain.size, []
        if count <= RENAMED_INSTANCES and self.domain.is_free:
            hypotheses = _sorted_columns(self.verdicts)
            kept = [
                renaming
                for renaming in _simple_renamings(self.domain)
                if np.array_equal(_sorted_columns(self.verdicts[renaming]), hypotheses)
            ]
        weights = np.array([(1 << 63) >> index for index in range(count)], np.uint64)
        return weights[np.array(_products(kept, count)).T]

    def extensions(self, chosen: Sequence[int], candidates: Sequence[int]) -> list[int]:
        """The candidates that can join the `chosen` instances with no equivalent set coming earlier."""
        check_time()
        totals = self.weights[list(candidates)] + self.weights[list(chosen)].sum(axis=0)
        first = totals[:, 0] == totals.max(axis=1)
        return [candidate for candidate, is_first in zip(candidates, first, strict=True) if is_first]


@lru_cache(maxsize=1)
def concepts_of(space: HypothesisClass, domain: Domain) -> Concepts:
    """The table of a space. The last one is kept, since each measure asks for it."""
    if (size := space.size(domain)) > CAPACITY_CELLS // domain.size:
        raise LimitError(
            f"{plural(size, 'hypothesis')} on {plural(domain.size, 'instance')} "
            f"are past the limit of {CAPACITY_CELLS:,} verdicts; use fewer features or values"
        )
    engine = whole(space, domain)
    listing = engine.listing if isinstance(engine, BitsetEngine) else space.listing(domain)
    return Concepts(domain, np.ascontiguousarray(listing.verdicts().T))


def _sorted_columns(verdicts: NDArray[np.bool_]) -> NDArray[np.uint8]:
    check_time()
    packed = np.packbits(verdicts, axis=0)
    return packed[:, np.lexsort(packed)]


def _simple_renamings(domain: Domain) -> Iterator[Renaming]:
    """Reverse or rotate a feature's values, swap its first two, or swap two features."""
    grid = np.arange(domain.size).reshape([len(each.values) for each in domain if len(each.values) > 1])
    for axis, values in enumerate(grid.shape):
        yield np.flip(grid, axis).ravel()
        if values > 2:
            yield np.roll(grid, 1, axis).ravel()
            yield grid.take([1, 0, *range(2, values)], axis).ravel()
    for one, other in combinations(range(grid.ndim), 2):
        if grid.shape[one] == grid.shape[other]:
            yield grid.swapaxes(one, other).ravel()


def _products(simple: Sequence[Renaming], count: int) -> list[Renaming]:
    """The renamings made of simple ones in a row, shortest first."""
    found = [np.arange(count)]
    seen = {found[0].tobytes()}
    for renaming in found:
        if len(found) >= RENAMINGS:
            break
        for longer in (renaming[step] for step in simple):
            if longer.tobytes() not in seen:
                seen.add(longer.tobytes())
                found.append(longer)
    return found


@dataclass(frozen=True, repr=False)
class ShatterVerdict:
    """True if the instances are shattered. If not, `missing` is the first labelling that is lacking."""

    instances: tuple[str, ...]
    missing: Labels | None

    @property
    def reason(self) -> str:
        """The verdict as a sentence."""
        if self.missing is None:
            return "every labelling has a hypothesis"
        labelled = zip(self.instances, signs(self.missing).split(), strict=True)
        return "no hypothesis labels " + ", ".join(f"({instance}) as {sign}" for instance, sign in labelled)

    def __bool__(self) -> bool:
        return self.missing is None

    def __repr__(self) -> str:
        return f"<{'shattered' if self else 'not shattered'}: {self.reason}>"


def signs(labels: Labels) -> str:
    """A labelling, as in `+ - +`."""
    return " ".join("+" if label else "-" for label in labels)


def missing_labelling(space: HypothesisClass, domain: Domain, instances: Sequence[Instance]) -> Labels | None:
    """The first labelling that no hypothesis gives, if any. This needs no list of the hypotheses."""
    absent = (labels for labels, data in _labelled(domain, instances) if not is_consistent(space, data))
    return next(absent, None)


def labelling_rules(
    space: HypothesisClass, domain: Domain, instances: Sequence[Instance]
) -> tuple[tuple[Labels, Rule], ...]:
    """A hypothesis for each labelling that some hypothesis gives."""
    labelled = ((labels, data) for labels, data in _labelled(domain, instances) if not data.contradictions())
    return tuple((labels, rule) for labels, data in labelled if (rule := space.on(domain).witness(data)))


def _labelled(domain: Domain, instances: Sequence[Instance]) -> Iterator[tuple[Labels, Dataset]]:
    for labels in product((False, True), repeat=len(instances)):
        yield labels, Dataset.from_rows(domain, instances, labels)


def shattered_sets(concepts: Concepts) -> Iterator[tuple[int, ...]]:
    """A shattered set of one instance, then of two, and so on (Vapnik and Chervonenkis, 1971)."""

    def complete(
        chosen: tuple[int, ...], groups: list[int], candidates: Sequence[int], more: int
    ) -> tuple[int, ...] | None:
        """Add `more` instances. `groups` holds the hypotheses that give each labelling of the chosen ones."""
        if not more:
            return chosen
        check_time(f"{len(chosen) + more} instances")
        # Each half of each group has yet to label the later instances in every way.
        needed = 1 << (more - 1)
        groups.sort(key=int.bit_count)
        candidates = [x for x in candidates if _splits(concepts.accepting[x], groups, needed)]
        for x in concepts.extensions(chosen, candidates[: max(0, len(candidates) - more + 1)]):
            accepting = concepts.accepting[x]
            halves = [half for group in groups for half in (group & accepting, group & ~accepting)]
            later = candidates[candidates.index(x) + 1 :]
            if found := complete((*chosen, x), halves, later, more - 1):
                return found
        return None

    size = 1
    while found := complete((), [concepts.all_hypotheses], range(len(concepts.accepting)), size):
        yield found
        size += 1


def _splits(accepting: int, groups: Sequence[int], needed: int) -> bool:
    """Whether an instance leaves `needed` hypotheses of every group on each side."""
    return all(needed <= (group & accepting).bit_count() <= group.bit_count() - needed for group in groups)


def sauer_bound(dimension: int, instances: int) -> int:
    """The most labellings that a space of some VC dimension can give (Sauer, 1972).

    >>> [sauer_bound(2, m) for m in range(1, 6)]
    [2, 4, 7, 11, 16]
    """
    return sum(math.comb(instances, size) for size in range(min(dimension, instances) + 1))


def _including(labellings: Labellings, verdicts: NDArray[np.bool_]) -> Labellings:
    """The labellings of one more instance, given each hypothesis's verdict on it."""
    check_time()
    longer = 2 * labellings + verdicts
    return np.cumsum(np.bincount(longer) > 0, dtype=np.intp)[longer]


def greedy_growth(concepts: Concepts, start: Sequence[int]) -> Iterator[int]:
    """Lower bounds for 1, 2, … instances: those of `start`, and then each time the one that adds most."""
    labellings = np.ones(concepts.size, np.intp)
    for choices in chain((concepts.verdicts[[instance]] for instance in start), repeat(concepts.verdicts)):
        labellings = max((_including(labellings, verdicts) for verdicts in choices), key=np.max)
        yield int(labellings.max())


def most_labellings(concepts: Concepts, size: int, known: int, ceiling: int) -> int:
    """The growth function at `size`, given that it lies between `known` and `ceiling`."""
    instances = len(concepts.verdicts)
    work = math.comb(instances + 1, size) // concepts.weights.shape[1] * (concepts.size + _OVERHEAD)
    if known < ceiling and work > GROWTH_WORK * time_left():
        raise LimitError(
            "the rest of the growth function needs a search of too many sets of instances",
            Advice("use fewer features or values, or raise {}", time_limit=...),
        )

    def search(chosen: tuple[int, ...], labellings: Labellings, best: int) -> int:
        more, so_far = size - len(chosen), int(labellings.max())
        # An instance at most doubles the labellings.
        if min(so_far << more, ceiling) <= best:
            return best
        if not more:
            return so_far
        check_time(f"{size} instances")
        for x in concepts.extensions(chosen, range(max(chosen, default=-1) + 1, instances - more + 1)):
            best = search((*chosen, x), _including(labellings, concepts.verdicts[x]), best)
            if best == ceiling:
                break
        return best

    return search((), np.ones(concepts.size, np.intp), known)


def halvings(size: Count) -> int:
    """⌊log₂ size⌋: how often a number of hypotheses can be halved."""
    return size.exponent if isinstance(size, Power) else max(size.bit_length() - 1, 0)


def forced_mistakes(concepts: Concepts, known: int) -> Iterator[int]:
    """The numbers of mistakes past those `known` that every online learner can be forced to make, rising.

    An adversary can force d mistakes if some instance leaves it able to force d - 1 more, whichever label it
    then gives. It simply contradicts the learner's guess (Littlestone, 1988).
    """

    @lru_cache(maxsize=REMEMBERED_BITS // (concepts.size + _OVERHEAD))
    def can_force(hypotheses: int, mistakes: int) -> bool:
        check_time()
        if mistakes <= 1:
            return hypotheses.bit_count() > mistakes
        # Forcing d mistakes takes 2^d hypotheses. Try even splits first, and their smaller half first.
        return any(
            can_force(minority, mistakes - 1) and can_force(majority, mistakes - 1)
            for minority, majority in _votes(concepts, hypotheses)
            if minority.bit_count() >= 1 << (mistakes - 1)
        )

    return takewhile(partial(can_force, concepts.all_hypotheses), count(known + 1))


def forced_halving_mistakes(concepts: Concepts, known: int) -> Iterator[int]:
    """The same for the halving algorithm, which follows the majority, and on a tie predicts positive."""

    @lru_cache(maxsize=REMEMBERED_BITS // (concepts.size + _OVERHEAD))
    def can_force(start: int, mistakes: int) -> bool:
        if mistakes <= 1:
            return start.bit_count() > mistakes
        # The adversary may first agree with the majority any number of times, to set up a closer vote.
        waiting, seen = [start], {start}
        while waiting:
            hypotheses = waiting.pop()
            check_time(work=len(concepts.accepting) * (1 + concepts.size // 2_000))
            votes = _votes(concepts, hypotheses)
            # Sides only shrink, so a minority that is too small now is too small for good.
            minorities = [minority for minority, _ in votes if minority.bit_count() >= 1 << (mistakes - 1)]
            if any(can_force(each, mistakes - 1) for each in minorities):
                return True
            for _, majority in votes if minorities else ():
                if majority.bit_count() >= 1 << mistakes and majority not in seen:
                    seen.add(majority)
                    waiting.append(majority)
        return False

    return takewhile(partial(can_force, concepts.all_hypotheses), count(known + 1))


def _votes(concepts: Concepts, hypotheses: int) -> list[tuple[int, int]]:
    """The losing and the winning side of each vote that is not unanimous, the closest vote first."""
    size, votes = hypotheses.bit_count(), []
    for accepting in dict.fromkeys(hypotheses & each for each in concepts.accepting):
        if accepting and (rejecting := hypotheses ^ accepting):
            is_positive = 2 * accepting.bit_count() >= size
            votes.append((rejecting, accepting) if is_positive else (accepting, rejecting))
    return sorted(votes, key=lambda vote: -vote[0].bit_count())


def smallest_teaching_set(concepts: Concepts, rule: Rule) -> Cover:
    """The fewest instances such that every other hypothesis differs from a rule on one of them.

    That is a set cover with a row for each rival (Goldman and Kearns, 1995). Most rows are never needed:
    the nearest rivals are covered first, and any that survive join them.
    """
    differs = concepts.verdicts != evaluate(rule, concepts.domain, concepts.domain.all_codes())[:, None]
    distances = differs.sum(axis=0)
    rivals = np.argsort(distances, kind="stable")[np.count_nonzero(distances == 0) :]
    rows: list[int] = []
    while True:
        cover = cheapest_cover(rows, [1] * len(differs))
        survivors = rivals[~differs[list(cover.chosen)].any(axis=0)[rivals]]
        if not len(survivors):
            return cover
        check_time(f"at least {cover.bound} examples")
        rows += [as_mask(differs[:, rival]) for rival in survivors[:_BATCH]]
