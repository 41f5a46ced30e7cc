"""A set of hypotheses as one decision diagram over their parameters.

An example is one conjunction, and counts, samples and boundaries are read off the diagram.
"""

import heapq
import math
from bisect import insort
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, Instance
from hypspace.limits import check_time
from hypspace.logic.rules import Rule
from hypspace.solvers.bdd import Diagram
from hypspace.versions.engines.base import Counted, Engine, mistakes
from hypspace.versions.engines.bdd_encodings import FEW_HYPOTHESES, BddEncoding
from hypspace.versions.engines.bitset import most_even
from hypspace.versions.engines.counting_rule import CountingRule, bits_of, in_order

# Hypotheses of a diagram, and those times instances, whose votes on every instance are tabulated.
TABULATED_HYPOTHESES = 2_000
TABULATED_CELLS = 200_000_000


@dataclass(frozen=True, eq=False)
class BddEngine(Engine):
    """The hypotheses whose parameters make `diagram` true."""

    encoding: BddEncoding
    diagram: Diagram
    to_rule: Callable[[CountingRule], Rule]

    def consistent_with(self, data: Dataset) -> "BddEngine":
        left = self
        constraints = self.encoding.constraints(bits_of(data.domain, data.codes), data.positive)
        for done, constraint in enumerate(constraints, 1):
            left = replace(left, diagram=left.diagram & constraint)
            left.diagram.count_work()
            # Counting costs as much as an example does, so it is done ever more rarely.
            should_count = len(data) > FEW_HYPOTHESES and done.bit_count() == 1
            if not left.diagram or (should_count and left.count() <= FEW_HYPOTHESES):
                return left._filtered(data)
        return left

    def _filtered(self, data: Dataset) -> "BddEngine":
        """The same as `consistent_with`, by trying each hypothesis on all the examples at once."""
        kept = self.encoding.diagrams.false
        for assignment in self.diagram.assignments():
            rule = self.to_rule(self.encoding.hypothesis(assignment))
            if not mistakes(rule, data).any():
                kept |= self.encoding.diagrams.cube(dict(enumerate(assignment)))
        return replace(self, diagram=kept)

    def count(self) -> int:
        return self.diagram.count()

    def members(self) -> Iterator[Rule]:
        return map(self.to_rule, self.encoding.in_order(self.diagram))

    def drawn(self, draw: Callable[[int], Sequence[int]]) -> list[Rule]:
        assignments = self.diagram.assignments_at(draw(self.count()))
        return [self.to_rule(self.encoding.hypothesis(assignment)) for assignment in assignments]

    def specific(self) -> Counted[Rule]:
        return self._boundary(
            (variables, upper, lower) for variables, lower, upper in self.encoding.generalisations()
        )

    def general(self) -> Counted[Rule]:
        return self._boundary(self.encoding.generalisations())

    def _boundary(self, generalisations: Iterator[tuple[Collection[int], Diagram, Diagram]]) -> Counted[Rule]:
        """The hypotheses from which no step leads to another.

        Single steps are enough, since all between two consistent hypotheses are consistent (Mitchell, 1982).
        """
        ends = self.diagram
        for variables, start, goal in generalisations:
            reached = (ends & start).exists(variables) & goal & self.diagram
            ends -= reached.exists(variables) & start
        boundary = replace(self, diagram=ends)
        return Counted(boundary.count(), boundary.members)

    def generality(self) -> NDArray[np.bool_]:
        hypotheses, rows = list(self.encoding.in_order(self.diagram)), []
        for one in hypotheses:
            check_time()
            rows.append([one.implies(other) for other in hypotheses])
        return np.array(rows)

    def best_queries(self) -> Counted[Instance]:
        domain, count = self.encoding.domain, self.count()
        if count <= TABULATED_HYPOTHESES and count * domain.size <= TABULATED_CELLS:
            votes = np.zeros(domain.size, np.int16)
            for h in self.encoding.in_order(self.diagram):
                check_time()
                votes += h.verdicts(domain)
            return most_even(votes, count, domain)
        return most_even_splits(self.encoding, self.diagram)

    def fewest_errors(self, data: Dataset) -> tuple[int, Engine]:
        allowed = 2
        while not (within := self._within(allowed, data))[-1] and allowed <= len(data):
            allowed *= 2
        errors = next((errors for errors, hypotheses in enumerate(within) if hypotheses), 0)
        return errors, replace(self, diagram=within[errors])

    def _within(self, allowed: int, data: Dataset) -> list[Diagram]:
        """The hypotheses with no errors, those with one at most, and so on, short of `allowed`."""
        within = [self.diagram] * allowed
        for bits, positive in zip(bits_of(data.domain, data.codes), data.positive, strict=True):
            right = self.encoding.agreeing(bits, positive)
            fewer = [self.encoding.diagrams.false, *within]
            within = [right.ite(same, one_less) for same, one_less in zip(within, fewer, strict=False)]
            within[-1].count_work()
            if not within[-1]:
                break
        return within


class ValueGroup(NamedTuple):
    """The codes of values of one feature that no hypothesis tells apart."""

    counting: Diagram
    codes: list[int]


def most_even_splits(encoding: BddEncoding, hypotheses: Diagram) -> Counted[Instance]:
    """The instances on which the votes of a set of hypotheses are closest, by branch and bound."""
    domain, total = encoding.domain, hypotheses.count()
    groups = {index: _value_groups(encoding, hypotheses, index) for index in encoding.fields}
    indices = [index for index in groups if len(groups[index]) > 1]

    def branch(choices: tuple[ValueGroup, ...]) -> tuple[int, int, bool, tuple[ValueGroup, ...]]:
        """For the instances that start so: the least margin, a guess at it, and whether it is settled."""
        # The votes lie between those where no further literal counts, and those where every one does.
        chosen = [choice.counting for choice in choices]
        further = [encoding.fields[index].nonzero for index in indices[len(choices) :]]
        ends = (hypotheses & encoding.accepting(counted) for counted in (chosen, chosen + further))
        low, high = sorted(2 * accepting.count() - total for accepting in ends)
        return max(low, -high, 0), abs(low + high), low == high, choices

    # Each block of best instances has some codes for each feature.
    blocks: list[list[Sequence[int]]] = []
    best, waiting = total, [branch(())]
    while waiting:
        margin, _, settled, choices = waiting.pop()
        if margin <= best and settled:
            if margin < best:
                best, blocks = margin, []
            codes = {index: choice.codes for index, choice in zip(indices, choices, strict=False)}
            blocks.append([codes.get(index, range(len(each.values))) for index, each in enumerate(domain)])
        elif margin <= best:
            branches = [branch((*choices, choice)) for choice in groups[indices[len(choices)]]]
            waiting += sorted(branches, key=lambda each: each[:2], reverse=True)
    count = sum(math.prod(map(len, block)) for block in blocks)
    return Counted(count, lambda: map(domain.decode, heapq.merge(*(product(*block) for block in blocks))))


def _value_groups(encoding: BddEncoding, hypotheses: Diagram, index: int) -> list[ValueGroup]:
    feature = encoding.domain.features[index]
    alike: dict[Diagram, ValueGroup] = {}
    for bit, value in enumerate(in_order(feature)):
        counting = encoding.counting(index, bit)
        insort(alike.setdefault(hypotheses & counting, ValueGroup(counting, [])).codes, feature.code(value))
    return list(alike.values())
