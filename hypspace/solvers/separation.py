"""Whether a hyperplane separates two sets of integer points, with the evidence either way.

Exactly one of two things exists (Gordan, 1873): weights under which every positive point scores more than
every negative one, or equally many positive and negative points with the same sum. HiGHS proposes one.
If exact arithmetic does not bear it out, Wolfe's method decides.

The smallest weights are found by branch and bound (Land and Doig, 1960). HiGHS suggests a dual for each
row, and the bound that follows is added up in integers, so it holds whatever the solver's rounding did.
"""

import contextlib
import heapq
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypspace.errors import LimitError
from hypspace.limits import check_time
from hypspace.solvers.highs import Floats, LinearProgram, SparseRows
from hypspace.solvers.integers import Integers, dot, floats, integers, largest, lowest_terms
from hypspace.solvers.min_norm_point import min_norm_point

# Rows of each class among which a certificate of two rows against two is looked for.
PAIRED_ROWS = 1_000
# Rows, and branches, in the search for a certificate that is shorter than the first one found.
SHORTENED_ROWS = 1_000
SHORTENING_BRANCHES = 200
# That search rarely succeeds past so many rows in the first certificate, or so wide a range in a column.
SHORTENED_SUMMANDS = 16
SHORTENED_RANGE = 20
# Branches in the search for the smallest weights, before it drops columns and asks HiGHS for a proposal.
WEIGHT_BRANCHES = 60
# A total weight past which HiGHS's tolerances hide a step of 1, so that the search could prove nothing.
SEARCHED_WEIGHT = 10**9

_BATCH = 128
# The work for each cell of a program that HiGHS searches in integers.
_INTEGER_WORK = 100
# Duals are rounded to so many parts of the largest.
_PRECISION = 2**28

Weights = tuple[int, ...]
# The least and the greatest value of each weight.
Box = tuple[tuple[int, int], ...]


class Proposal(NamedTuple):
    """Weights, or None if there seem to be none, and the dual of each row. Neither is verified."""

    weights: Floats | None
    duals: Floats


class SeparationLp:
    """The linear program that proposes weights: the least Σ|w| that puts a gap between the two classes.

    Each weight is the difference of two variables that are not negative. The last variable is the threshold.
    Few rows matter to the answer, so the model starts with some and takes in those that its weights get
    wrong.
    """

    def __init__(self, points: Floats, positive: NDArray[np.bool_], gap: float = 1.0) -> None:
        self._points, self._signs, self._gap = points, np.where(positive, 1.0, -1.0), gap
        self._width = points.shape[1]
        self._held = np.arange(0, len(points), max(1, len(points) // (_BATCH + self._width)))
        self._model = self._new_model(gap)

    def propose(self) -> Proposal:
        """Solve the program for all rows."""
        while True:
            check_time(work=len(self._held) * self._width // 3)
            solution = self._model.solve()
            values, duals = solution.values, np.zeros(len(self._points))
            duals[self._held] = np.abs(solution.duals)
            if not solution.optimal:
                return Proposal(None, duals)
            weights = values[: self._width] - values[self._width : -1]
            room = self._signs * (self._points @ weights - values[-1]) - self._gap * 0.4999
            room[self._held] = 0
            wrong = np.flatnonzero(room < 0)
            if not len(wrong):
                return Proposal(weights, duals)
            worst = wrong[np.argsort(room[wrong], kind="stable")[:_BATCH]]
            self._model.add_rows(self._rows(worst), self._gap / 2, np.inf)
            self._held = np.concatenate([self._held, worst])

    def propose_whole(self, branches: int) -> list[int]:
        """Small whole weights for the rows held so far, from HiGHS's own search."""
        check_time(work=_INTEGER_WORK * len(self._held) * self._width)
        # Within its tolerances, HiGHS would take a narrower gap for none.
        values = self._new_model(max(self._gap, 1e-4), branches).solve(share=0.5).values
        return list(map(round, values[: self._width] - values[self._width : -1]))

    def confine(self, lower: Floats, upper: Floats) -> None:
        """Keep each weight between two bounds."""
        least, most = np.concatenate([lower, -upper]).clip(0), np.concatenate([upper, -lower]).clip(0)
        self._model.set_bounds(np.append(least, -np.inf), np.append(most, np.inf))

    def _new_model(self, gap: float, branches: int = 0) -> LinearProgram:
        costs = np.append(np.ones(2 * self._width), 0)
        model = LinearProgram(costs, np.where(costs, 0, -np.inf), np.inf, branches)
        model.add_rows(self._rows(self._held), gap / 2, np.inf)
        return model

    def _rows(self, indices: NDArray[np.intp]) -> SparseRows:
        signs = self._signs[indices, None]
        signed = self._points[indices] * signs
        return SparseRows.of(np.hstack([signed, -signed, -signs]))


class FarkasCertificate(dict[int, int]):
    """The multiplicity of each of some points, by index, such that the two classes have the same sum."""


class Sample:
    """Labelled points, moved so that each column starts at zero. That changes neither kind of evidence."""

    def __init__(self, points: Integers, positive: NDArray[np.bool_]) -> None:
        self.points = integers(points - points.min(axis=0)) if len(points) else points
        self.positive = positive
        self.signs = np.where(positive, 1, -1)
        self.width = points.shape[1]

    def is_separated_by(self, weights: Sequence[int]) -> bool:
        """Whether every positive point scores more than every negative one. Both classes have to occur."""
        scores = dot(self.points, weights)
        return bool(scores[self.positive].min() > scores[~self.positive].max())

    def is_refuted_by(self, multiplicities: dict[int, int]) -> bool:
        """Whether some points, with these multiplicities, prove that nothing separates."""
        counts = list(multiplicities.values())
        return min(counts, default=0) > 0 and not dot(self.signed(list(multiplicities)).T, counts).any()

    def signed(self, indices: Sequence[int] | slice = slice(None)) -> Integers:
        """The rows (x, -1), negated for negative points. Separating weights give each a positive score."""
        signs = self.signs[indices, None]
        return np.hstack([self.points[indices] * signs, -signs])


def decide(sample: Sample) -> Weights | FarkasCertificate:
    """Verified evidence for or against separability.

    >>> decide(Sample(np.array([[0], [1], [2]]), np.array([True, False, True])))
    {0: 1, 1: 2, 2: 1}
    """
    if sample.positive.all() or not sample.positive.any():
        return (0,) * sample.width
    spans = np.maximum(sample.points.max(axis=0), 1)
    proposal = SeparationLp(floats(sample.points, spans), sample.positive).propose()
    if proposal.weights is not None:
        shares = zip(proposal.weights.tolist(), spans.tolist(), strict=True)
        weights = lowest_terms(Fraction(weight) / span for weight, span in shares)
        if sample.is_separated_by(weights):
            return rounded(sample, weights)
    if sample.is_refuted_by(pairs := _two_against_two(sample)):
        return FarkasCertificate(pairs)
    # Take the point nearest to the origin in the hull of the signed rows. If it is the origin, the rows that
    # make it up are a certificate, and if not it separates. HiGHS's dual ray names those rows, or nearly.
    support = np.flatnonzero(proposal.duals > proposal.duals.max() * 1e-12).tolist()
    nearest = min_norm_point([sample.signed()], [(index,) for index in support])
    if any(nearest.point):
        return rounded(sample, lowest_terms(nearest.point[:-1]))
    indices = [index for (index,) in nearest.weights]
    return FarkasCertificate(sorted(zip(indices, lowest_terms(nearest.weights.values()), strict=True)))


def rounded(sample: Sample, weights: Weights) -> Weights:
    """The coarsest rounding of some weights that separates, and else the weights themselves."""
    top, size = max(map(abs, weights)), 1
    while size < top:
        check_time()
        coarse = lowest_terms((2 * weight * size + top) // (2 * top) for weight in weights)
        if sample.is_separated_by(coarse):
            return coarse
        size += 1 + size // 8 if size < 1000 else size
    return weights


def _two_against_two(sample: Sample) -> dict[int, int]:
    """A point with both labels, or else two positive points with the sum of two negative ones. Check it.

    Points are hashed linearly, so the hash of a sum is the sum of the hashes.
    """
    prime = 2**61 - 1
    factors = [pow(0x1E3779B97F4A7C15, 7 + k, prime) for k in range(sample.width)]
    hashes = (sample.points % prime).astype(np.uint64) @ np.array(factors, np.uint64)
    sides = [np.flatnonzero(sample.positive), np.flatnonzero(~sample.positive)]
    # Single points, then pairs among the first rows, where most tables have some, and then more pairs.
    for most in (0, PAIRED_ROWS // 10, PAIRED_ROWS):
        groups = [side[np.array(np.triu_indices(len(side[:most])))] if most else side[None] for side in sides]
        sums = [hashes[group].sum(axis=0) for group in groups]
        others = np.sort(sums[1])
        matches = others[np.searchsorted(others, sums[0]) % len(others)] == sums[0]
        if matches.any():
            first = np.argmax(matches)
            second = np.argmax(sums[1] == sums[0][first])
            return Counter(sorted([*groups[0][:, first].tolist(), *groups[1][:, second].tolist()]))
        if max(map(len, sides)) <= most:
            break
    return {}


def smallest_weights(sample: Sample, start: Weights) -> tuple[Weights, int]:
    """The smallest separating weights that the limits let it find, and a lower bound on the total of any."""
    if not 1 < _total(start) < SEARCHED_WEIGHT:
        return start, min(_total(start), 1)
    search = _WeightSearch(sample, start)
    with contextlib.suppress(LimitError):
        search.run()
    return search.best, min(search.bound, _total(search.best))


def _total(weights: Sequence[int]) -> int:
    return sum(map(abs, weights))


class _WeightSearch:
    """Best-first search over boxes of weights. At any moment `best` separates, and `bound` is proven."""

    def __init__(self, sample: Sample, start: Weights) -> None:
        self.best, self.bound = start, 1
        self._sample, self._scale = sample, largest(sample.points)
        self._rough = floats(sample.points, self._scale)
        # Whole weights give whole scores, so the classes are at least 1 apart.
        self._program = SeparationLp(self._rough, sample.positive, 1 / self._scale)

    def run(self) -> None:
        radius, turns = _total(self.best) - 1, itertools.count()
        waiting: list[tuple[int, int, Box]] = [(1, 0, ((-radius, radius),) * self._sample.width)]
        for visit in itertools.count():
            self.bound = waiting[0][0] if waiting else _total(self.best)
            if self.bound >= _total(self.best):
                return
            check_time(f"best so far {_total(self.best)}, at least {self.bound}", work=200)
            if visit == WEIGHT_BRANCHES:
                self._drop_columns()
                self._offer(self._program.propose_whole(WEIGHT_BRANCHES))
            box = heapq.heappop(waiting)[2]
            self._program.confine(*np.array(box, float).T)
            proposal = self._program.propose()
            bound = max(self.bound, self._bound(proposal, box))
            if bound < _total(self.best):
                for half in self._halves(box, proposal):
                    heapq.heappush(waiting, (bound, -next(turns), half))

    def _drop_columns(self) -> None:
        """Drop the column with the least weight in turn, since it forces the other weights to be large."""
        program = SeparationLp(self._rough, self._sample.positive)
        radius = np.full(self._sample.width, np.inf)
        while (weights := program.propose().weights) is not None and weights[radius > 0].any():
            self._offer(rounded(self._sample, lowest_terms(map(Fraction, weights.tolist()))))
            radius[np.argmin(np.where((weights != 0) & (radius > 0), np.abs(weights), np.inf))] = 0
            program.confine(-radius, radius)

    def _offer(self, weights: Sequence[int]) -> None:
        if _total(weights) >= _total(self.best):
            return
        # Most fail by far more than rounding could explain, which floats show much sooner.
        scores, positive = self._rough @ weights, self._sample.positive
        overlap = scores[~positive].max() - scores[positive].min()
        if overlap <= 1e-9 * _total(weights) and self._sample.is_separated_by(weights):
            self.best = lowest_terms(weights)

    def _halves(self, box: Box, proposal: Proposal) -> list[Box]:
        """Try some whole points near the proposal, and cut the box at a fractional weight."""
        lower, upper = np.array(box, float).T
        point = np.clip((lower + upper) / 2 if proposal.weights is None else proposal.weights, lower, upper)
        # Rounding does less harm to weights that are stretched, up to the total that has to be beaten.
        for stretch in np.geomspace(1, _total(self.best) / max(np.abs(point).sum(), 1), 6, endpoint=False):
            self._offer([round(weight) for weight in (point * stretch).tolist()])
        if (lower == upper).all():
            return []
        fractional = np.abs(point - point.round()) * (1 + np.abs(point))
        index = int(np.argmax(fractional + 1e-9 * (upper - lower) / _total(self.best)))
        low, high = box[index]
        cut = min(math.floor(point[index]), high - 1)
        return [(*box[:index], half, *box[index + 1 :]) for half in ((low, cut), (cut + 1, high))]

    def _bound(self, proposal: Proposal, box: Box) -> int:
        """A lower bound on the total of any separating weights in the box.

        Take T positive and T negative rows, and let v be the difference of their sums. Separating weights
        have w·v >= T, so u·Σ|w| >= T + Σ (u·|w| - w·v) for any u. Each term is least at zero or at an end.
        """
        top = proposal.duals.max()
        indices = np.flatnonzero(proposal.duals)
        counts = (proposal.duals[indices] / (top or 1) * _PRECISION).round().astype(np.int64)
        signs = self._sample.signs[indices]
        if len(set(signs.tolist())) < 2:
            return sum(max(low, -high, 0) for low, high in box)
        excess = int(counts @ signs)
        counts[np.argmax(counts * (signs * excess <= 0) + (signs * excess <= 0))] += abs(excess)
        difference = dot(self._sample.points[indices].T, (counts * signs).tolist()).tolist()
        # A ray of the dual can be stretched without end, which is to say that u is zero.
        unit = 0 if proposal.weights is None else self._scale * round(_PRECISION / max(top, 1e-9))
        floor = int(counts[signs > 0].sum()) + sum(
            min(unit * abs(weight) - entry * weight for weight in (low, high, min(max(low, 0), high)))
            for entry, (low, high) in zip(difference, box, strict=True)
        )
        return -(-floor // unit) if unit else _total(self.best) * (floor > 0)


def shorter_certificate(sample: Sample, known: FarkasCertificate) -> FarkasCertificate:
    """A certificate with fewer summands and no more rows, if a brief search finds one."""
    total = sum(known.values())
    if total <= 4 or len(known) > SHORTENED_SUMMANDS or largest(sample.points) > SHORTENED_RANGE:
        return known
    indices = sorted({*known, *range(min(len(sample.points), SHORTENED_ROWS))})
    model = LinearProgram(np.ones(len(indices)), 0, np.inf, branches=SHORTENING_BRANCHES)
    model.add_rows(SparseRows.of(sample.signed(indices).T), 0, 0)
    model.add_rows(SparseRows.of(sample.positive[None, indices]), 1, min(total, SEARCHED_WEIGHT) // 2 - 1)
    with contextlib.suppress(LimitError):
        check_time(work=_INTEGER_WORK * len(indices) * sample.width)
        found = map(round, model.solve(share=0.2).values.tolist())
        counts = {index: count for index, count in zip(indices, lowest_terms(found), strict=True) if count}
        if sample.is_refuted_by(counts) and sum(counts.values()) < total and len(counts) <= len(known):
            return FarkasCertificate(counts)
    return known
