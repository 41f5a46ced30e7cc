"""Rules that count how many literals pass, and a set of them as one decision diagram over their parameters.

An example is one conjunction, and counts, samples and boundaries are read off the diagram.
"""

import heapq
import math
from bisect import insort
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise, product, takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, Domain, Instance
from hypspace.limits import check_time
from hypspace.logic import Rule
from hypspace.solvers.bdd import BitField, Diagram
from hypspace.versions.engines.base import Counted, Engine, mistakes
from hypspace.versions.engines.listed import most_even
from hypspace.versions.engines.literals import Generalisation, Literals, bits_of, in_order, passing

# Hypotheses of a diagram, and those times instances, whose votes on every instance are tabulated.
TABULATED_HYPOTHESES, TABULATED_CELLS = 2_000, 200_000_000
# Hypotheses of a diagram that are few enough to be taken one by one.
FEW_HYPOTHESES = 50
# Examples that are searched for near misses, to be taken first.
SORTED_ROWS = 3_000
# The near misses that are compared with each other, and the most features in which one differs.
NEAR_MISSES, NEAR_MISS_FEATURES = 100, 4


class CountingRule(NamedTuple):
    """It accepts an instance on which `m` of its literals pass. With no literals it is a constant.

    A literal is the index of a feature, and a mask of the values that pass: bit i is `in_order(feature)[i]`.
    """

    literals: tuple[tuple[int, int], ...]
    m: int

    def masks(self, features: int) -> list[int]:
        """A mask for each feature, which is 0 where there is no literal."""
        masks = [0] * features
        for index, mask in self.literals:
            masks[index] = mask
        return masks

    def verdicts(self, domain: Domain) -> NDArray[np.bool_]:
        """Whether it accepts each instance."""
        passed = np.zeros(1, np.uint8)
        for feature, mask in zip(domain.features[::-1], self.masks(len(domain))[::-1], strict=True):
            passes = passing(mask, feature, np.argsort([feature.code(each) for each in in_order(feature)]))
            passed = np.add.outer(passes, passed).ravel()
        return passed >= self.m

    def implies(self, other: "CountingRule") -> bool:
        """Whether `other`, of the same space, accepts all that this accepts."""
        if self == NEVER or other == ALWAYS:
            return True
        # The worst instance passes every literal of ours that it can without passing one of theirs.
        theirs = dict(other.literals)
        free = sum(bool(mask & ~theirs.get(index, 0)) for index, mask in self.literals)
        return self.m - free >= other.m


ALWAYS, NEVER = CountingRule((), 0), CountingRule((), 1)


def simplicity(h: CountingRule) -> tuple[Any, ...]:
    """The key that sorts by the number of literals, then their features, their values, and `m`."""
    return len(h.literals), *zip(*h.literals, strict=True), h.m


class BddEncoding:
    """From the top: a variable for each kind of hypothesis, of which one is set. Then a field for each
    feature that has `literals`, which holds the mask of one of them, or 0.

    A hypothesis's kind is its m, up to `most`. The first kind and the lowest bit come last, so that a diagram
    yields them first. With `needs_all`, the hypotheses are conjunctions. Those count the literals that fail,
    and reject if one does. Their kind is 0, and that of `false` is 1.
    """

    def __init__(self, domain: Domain, literals: Sequence[Literals], most: int, needs_all: bool) -> None:
        self.domain, self.literals, self.needs_all = domain, literals, needs_all
        bits = [range(most + 1), *(each.bits for each in literals)]
        self.diagrams, (self.kind_field, *fields) = BitField.in_a_row(bits)
        self.fields = {index: field for index, field in enumerate(fields) if field.bits}
        self.tested = [field.nonzero for field in self.fields.values()]
        self.valid = {index: literals[index].held_by(field) for index, field in self.fields.items()}
        self.kinds = [self.kind_field.equal_to(1 << kind) for kind in range(most + 1)]
        # At each index, the kind that needs so many literals to count.
        self.needing = self.kinds[::-1] if needs_all else self.kinds

    def all_hypotheses(self, constants: Sequence[CountingRule]) -> Diagram:
        """The assignments that are hypotheses."""
        with_literals = self.diagrams.at_least_m(self.needing, self.tested) - self.needing[0]
        with_literals &= self.diagrams.all_of([*self.valid.values()])
        constant = self.diagrams.any_of([self.kinds[h.m] for h in constants])
        return with_literals | constant - self.diagrams.any_of(self.tested)

    def counting(self, index: int, bit: int) -> Diagram:
        """The hypotheses whose literal on a feature counts, given its value."""
        field = self.fields[index]
        return field.nonzero - field.has(bit) if self.needs_all else field.has(bit)

    def accepting(self, counted: Sequence[Diagram]) -> Diagram:
        """The hypotheses that accept an instance, given `counting` for each of its values."""
        enough = self.diagrams.at_least_m(self.needing, counted)
        return ~enough if self.needs_all else enough

    def agreeing(self, bits: Sequence[int], positive: bool) -> Diagram:
        """The hypotheses consistent with one example."""
        accepting = self.accepting([self.counting(index, bits[index]) for index in self.fields])
        return accepting if positive else ~accepting

    def generalisations(self) -> Iterator[Generalisation]:
        """Ways to generalise, such that any hypothesis reaches any above it by a chain of them."""
        for variables, harder, easier in self._easings():
            yield (variables, easier, harder) if self.needs_all else (variables, harder, easier)
        for index, field in self.fields.items():
            yield from self.literals[index].widenings(field)

    def _easings(self) -> Iterator[Generalisation]:
        """Ways to reach the count more often: need none; add a literal; need one fewer, perhaps of fewer."""
        yield range(self.diagrams.variables), ~self.needing[0], self.needing[0]
        for field in self.fields.values():
            yield field.variables, ~field.nonzero, field.nonzero
        for fewer, more in pairwise(self.needing[1:]):
            yield self.kind_field.variables, more, fewer
            for field in self.fields.values():
                variables = [*self.kind_field.variables, *field.variables]
                yield variables, more & field.nonzero, fewer - field.nonzero

    def hypothesis(self, assignment: Sequence[bool]) -> CountingRule:
        """The hypothesis that an assignment stands for."""
        masks = ((index, field.read(assignment)) for index, field in self.fields.items())
        literals = tuple((index, mask) for index, mask in masks if mask)
        kind = self.kind_field.read(assignment).bit_length() - 1
        return CountingRule(literals, len(literals) if self.needs_all and not kind else kind)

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

    def constraints(self, data: Dataset) -> Iterator[Diagram]:
        """Sets of hypotheses whose intersection fits some examples, in an order that keeps diagrams small."""
        bits = bits_of(data.domain, data.codes)
        if len(self.kinds) == 2:
            return self._clauses(bits, data.positive != self.needs_all)
        return self._near_misses_first(bits, data.positive)

    def _clauses(self, bits: NDArray[np.int32], needs_one: NDArray[np.bool_]) -> Iterator[Diagram]:
        """Where one literal decides: on some examples one must count, and on the others none may."""
        undecided, decided = bits[~needs_one], bits[needs_one]
        allowed, can_decide = [], np.zeros(decided.shape, bool)
        for index in self.fields:
            banned = [self.counting(index, bit) for bit in np.unique(undecided[:, index])[::-1].tolist()]
            allowed.append(self.valid[index] - self.diagrams.any_of(banned))
            values, rows = np.unique(decided[:, index], return_inverse=True)
            possible = [bool(allowed[-1] & self.counting(index, bit)) for bit in values.tolist()]
            can_decide[:, index] = np.array(possible, bool)[rows]
        if len(undecided):
            yield self.needing[1] & self.diagrams.all_of(allowed)
        clauses = np.where(can_decide, decided, -1)[np.argsort(can_decide.sum(axis=1), kind="stable")]
        for clause in {clause.tobytes(): clause for clause in clauses}.values():
            counted = [self.counting(index, clause[index]) for index in np.flatnonzero(clause >= 0).tolist()]
            yield self.needing[0] | self.diagrams.any_of(counted)

    def _near_misses_first(self, bits: NDArray[np.int32], positive: NDArray[np.bool_]) -> Iterator[Diagram]:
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


@dataclass(frozen=True, eq=False)
class BddEngine(Engine):
    """The hypotheses whose parameters make `diagram` true."""

    encoding: BddEncoding
    diagram: Diagram
    to_rule: Callable[[CountingRule], Rule]

    def consistent_with(self, data: Dataset) -> "BddEngine":
        left = self
        for done, constraint in enumerate(self.encoding.constraints(data), 1):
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

    def boundary(self, *, general: bool) -> Counted[Rule]:
        """The hypotheses from which no step leads to another.

        Single steps are enough, since all between two consistent hypotheses are consistent (Mitchell, 1982).
        """
        ends = self.diagram
        for variables, lower, upper in self.encoding.generalisations():
            start, goal = (lower, upper) if general else (upper, lower)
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
