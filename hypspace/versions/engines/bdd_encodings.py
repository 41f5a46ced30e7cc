"""Hypotheses as assignments to Boolean variables, so that a diagram is a set of hypotheses."""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, takewhile
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Domain
from hypspace.limits import check_time
from hypspace.solvers.bdd import BitField, Diagram
from hypspace.versions.engines.counting_rule import NEVER, CountingRule, Generalisation, Literals, simplicity

# Hypotheses of a diagram that are few enough to be taken one by one.
FEW_HYPOTHESES = 50
# Examples that are searched for near misses, to be taken first.
SORTED_ROWS = 3_000
# The near misses that are compared with each other, and the most features in which one differs.
NEAR_MISSES = 100
NEAR_MISS_FEATURES = 4


class BddEncoding(ABC):
    """From the top: a variable for each kind of hypothesis, of which one is set. Then a field for each
    feature that has `literals`, which holds the mask of one of them, or 0.

    The first kind and the lowest bit come last, so that a diagram yields them first.
    """

    def __init__(
        self, domain: Domain, literals: Sequence[Literals], constants: Sequence[CountingRule]
    ) -> None:
        self.domain, self.literals, self.constants = domain, literals, constants
        kinds = range(self.kind_count(domain))
        self.diagrams, (self.kind_field, *fields) = BitField.in_a_row(
            [kinds, *(each.bits for each in literals)]
        )
        self.fields = {index: field for index, field in enumerate(fields) if field.bits}
        self.kinds = [self.kind_field.equal_to(1 << kind) for kind in kinds]
        self.tested = [field.nonzero for field in self.fields.values()]
        self.valid = {index: literals[index].held_by(field) for index, field in self.fields.items()}

    def kind_count(self, domain: Domain) -> int:
        """How many kinds of hypothesis there are. Unless overridden, one constant and all the others."""
        return 2

    @staticmethod
    def path(h: CountingRule, features: int) -> tuple[int, ...]:
        """A key that sorts hypotheses as a diagram yields them: the kind, and then the masks."""
        return h.m, *h.masks(features)

    def m(self, kind: int, length: int) -> int:
        """How many literals have to pass in a hypothesis of some kind."""
        return kind

    @abstractmethod
    def all_hypotheses(self) -> Diagram:
        """The assignments that are hypotheses."""

    @abstractmethod
    def accepting(self, counted: Sequence[Diagram]) -> Diagram:
        """The hypotheses that accept an instance, given `counting` for each of its values."""

    @abstractmethod
    def constraints(self, bits: NDArray[np.int32], positive: NDArray[np.bool_]) -> Iterator[Diagram]:
        """Sets of hypotheses whose intersection fits some examples, in an order that keeps diagrams small."""

    @abstractmethod
    def generalisations(self) -> Iterator[Generalisation]:
        """Ways to generalise, such that any hypothesis reaches any above it by a chain of them."""

    def counting(self, index: int, bit: int) -> Diagram:
        """The hypotheses whose literal on a feature is true of a value. Conjunctions count false ones."""
        return self.fields[index].has(bit)

    def agreeing(self, bits: Sequence[int], positive: bool) -> Diagram:
        """The hypotheses consistent with one example."""
        accepting = self.accepting([self.counting(index, bits[index]) for index in self.fields])
        return accepting if positive else ~accepting

    def hypothesis(self, assignment: Sequence[bool]) -> CountingRule:
        """The hypothesis that an assignment stands for."""
        masks = ((index, field.read(assignment)) for index, field in self.fields.items())
        literals = tuple((index, mask) for index, mask in masks if mask)
        kind = self.kind_field.read(assignment).bit_length() - 1
        return CountingRule(literals, self.m(kind, len(literals)))

    def in_order(self, hypotheses: Diagram) -> Iterator[CountingRule]:
        """A set of hypotheses, simplest first and lazily."""
        left = hypotheses.count()
        if left <= FEW_HYPOTHESES:
            yield from sorted(map(self.hypothesis, hypotheses.assignments()), key=simplicity)
            return
        for length, so_many in enumerate(self.diagrams.exactly(self.tested)):
            layer = hypotheses & so_many
            for block in self._by_features(layer, length):
                of_each_kind = (map(self.hypothesis, (block & kind).assignments()) for kind in self.kinds)
                yield from heapq.merge(*of_each_kind, key=simplicity)
            left -= layer.count()
            if not left:
                return

    def _by_features(self, hypotheses: Diagram, length: int) -> Iterator[Diagram]:
        """Hypotheses of one length, in blocks that test the same features, the earliest features first."""
        waiting = [(hypotheses, 0, length)]
        while waiting:
            block, depth, missing = waiting.pop()
            if block and not missing:
                yield block
            elif block:
                waiting.append((block - self.tested[depth], depth + 1, missing))
                waiting.append((block & self.tested[depth], depth + 1, missing - 1))


class TermOrClauseEncoding(BddEncoding):
    """One literal decides the `verdict`: a failed literal rejects, or a passed literal accepts.

    Besides the ordinary kind of hypothesis there is the constant that always gives that verdict.
    """

    verdict: ClassVar[bool]

    @property
    def constant(self) -> Diagram:
        """The kind of the constant. `true` comes before the ordinary kind, and `false` after it."""
        return self.kinds[not self.verdict]

    def all_hypotheses(self) -> Diagram:
        ordinary = self.kinds[self.verdict] & self.diagrams.all_of([*self.valid.values()])
        constant = self.constant - self.diagrams.any_of(self.tested)
        return ordinary | constant if len(self.constants) > 1 else ordinary

    def accepting(self, counted: Sequence[Diagram]) -> Diagram:
        decided = self.constant | self.diagrams.any_of(counted)
        return decided if self.verdict else ~decided

    def constraints(self, bits: NDArray[np.int32], positive: NDArray[np.bool_]) -> Iterator[Diagram]:
        """On an example whose label is the `verdict`, some literal must decide. On the others, none may."""
        undecided, decided = bits[positive != self.verdict], bits[positive == self.verdict]
        allowed, can_decide = [], np.zeros(decided.shape, bool)
        for index in self.fields:
            banned = [self.counting(index, bit) for bit in np.unique(undecided[:, index])[::-1].tolist()]
            allowed.append(self.valid[index] - self.diagrams.any_of(banned))
            values, rows = np.unique(decided[:, index], return_inverse=True)
            possible = [bool(allowed[-1] & self.counting(index, bit)) for bit in values.tolist()]
            can_decide[:, index] = np.array(possible, bool)[rows]
        if len(undecided):
            yield self.kinds[self.verdict] & self.diagrams.all_of(allowed)
        clauses = np.where(can_decide, decided, -1)[np.argsort(can_decide.sum(axis=1), kind="stable")]
        for clause in {clause.tobytes(): clause for clause in clauses}.values():
            counted = [self.counting(index, clause[index]) for index in np.flatnonzero(clause >= 0).tolist()]
            yield self.constant | self.diagrams.any_of(counted)

    def generalisations(self) -> Iterator[Generalisation]:
        way = 1 if self.verdict else -1
        yield Generalisation(
            range(self.diagrams.variables), *(self.kinds[self.verdict], self.constant)[::way]
        )
        for index, field in self.fields.items():
            yield Generalisation(field.variables, *(~field.nonzero, field.nonzero)[::way])
            yield from self.literals[index].widenings(field)


class ConjunctionEncoding(TermOrClauseEncoding):
    """Conjunctions."""

    verdict = False

    @staticmethod
    def path(h: CountingRule, features: int) -> tuple[int, ...]:
        return h == NEVER, *h.masks(features)

    def m(self, kind: int, length: int) -> int:
        return 1 if kind else length

    def counting(self, index: int, bit: int) -> Diagram:
        return self.fields[index].nonzero - super().counting(index, bit)


class DisjunctionEncoding(TermOrClauseEncoding):
    """Disjunctions."""

    verdict = True


class MOfNEncoding(BddEncoding):
    """M-of-n rules. A hypothesis's kind is its m, and `true` is the one hypothesis of kind 0."""

    def kind_count(self, domain: Domain) -> int:
        return len(domain) + 1

    def all_hypotheses(self) -> Diagram:
        reachable = self.accepting(self.tested) & self.diagrams.all_of([*self.valid.values()]) - self.kinds[0]
        constant = self.kinds[0] - self.diagrams.any_of(self.tested)
        return reachable | constant if self.constants else reachable

    def accepting(self, counted: Sequence[Diagram]) -> Diagram:
        return self.diagrams.at_least_m(self.kinds, counted)

    def constraints(self, bits: NDArray[np.int32], positive: NDArray[np.bool_]) -> Iterator[Diagram]:
        """Near misses, close examples with opposite labels, rule out most hypotheses. So they come first."""
        pairs = _close_pairs(bits, positive)
        differences = (_differences(bits[accepted], bits[rejected]) for accepted, rejected in pairs)
        near = dict.fromkeys(takewhile(lambda each: len(each) <= NEAR_MISS_FEATURES, differences))
        yield from map(self._passing_more, islice(near, NEAR_MISSES))
        for row in dict.fromkeys([*chain(*pairs), *range(len(bits))]):
            yield self.agreeing(bits[row], positive[row])

    def _passing_more(self, differences: Sequence[tuple[int, int, int]]) -> Diagram:
        """A positive example passes more literals than a negative one, whatever m and their common values."""
        accepted = self.diagrams.at_least([self.counting(index, bit) for index, bit, _ in differences])
        rejected = self.diagrams.at_least([self.counting(index, bit) for index, _, bit in differences])
        return self.diagrams.any_of([more - fewer for more, fewer in zip(accepted, rejected, strict=True)])

    def generalisations(self) -> Iterator[Generalisation]:
        """Add a literal; lower m; or do without a literal and lower m."""
        kind_variables = self.kind_field.variables
        for field in self.fields.values():
            yield Generalisation(field.variables, ~field.nonzero, field.nonzero)
        for lower, higher in pairwise(self.kinds):
            yield Generalisation(kind_variables, higher, lower)
            for field in self.fields.values():
                variables = [*kind_variables, *field.variables]
                yield Generalisation(variables, higher & field.nonzero, lower - field.nonzero)
        yield Generalisation(range(self.diagrams.variables), ~self.kinds[0], self.kinds[0])


def _differences(one: NDArray[np.int32], other: NDArray[np.int32]) -> tuple[tuple[int, int, int], ...]:
    return tuple((at, int(one[at]), int(other[at])) for at in np.flatnonzero(one != other).tolist())


def _close_pairs(bits: NDArray[np.int32], positive: NDArray[np.bool_]) -> list[list[int]]:
    """Positive rows, each with its nearest negative row, the closest pair first."""
    rows = np.unique(np.linspace(0, len(bits) - 1, min(len(bits), SORTED_ROWS), dtype=int))
    accepted, rejected = rows[positive[rows]], rows[~positive[rows]]
    distances = np.zeros((len(accepted), len(rejected)), np.int16)
    for column in bits.T:
        check_time()
        distances += column[accepted, None] != column[rejected]
    if not distances.size:
        return []
    order = np.argsort(distances.min(axis=1), kind="stable")
    return np.column_stack([accepted, rejected[distances.argmin(axis=1)]])[order].tolist()
