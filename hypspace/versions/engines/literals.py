"""The literals that a space allows on one feature, each as a mask of the values that pass it.

Bit i of a mask stands for `in_order(feature)[i]`.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hypspace.data import BooleanFeature, CategoricalFeature, Domain, Feature, Value
from hypspace.limits import check_time
from hypspace.logic.arithmetic import between, compare
from hypspace.logic.rules import TRUE, Among, InGroup, Rule, literal
from hypspace.solvers.bdd import BitField, Diagram

# Some variables of a diagram. Changing just those, from values that meet the first diagram to values that
# meet the second, generalises a hypothesis.
Generalisation = tuple[Collection[int], Diagram, Diagram]


def in_order(feature: Feature) -> Sequence[Value]:
    """A feature's values in the order of their literals, where `x` comes before `¬x`."""
    return feature.values[::-1] if isinstance(feature, BooleanFeature) else feature.values


def bits_of(domain: Domain, codes: NDArray[Any]) -> NDArray[Any]:
    """Codes as indices in `in_order`."""
    return codes ^ np.array([isinstance(feature, BooleanFeature) for feature in domain], codes.dtype)


def passing(mask: int, feature: Feature, bits: NDArray[Any]) -> NDArray[np.bool_]:
    """Which of some values of a feature, given as indices in `in_order`, pass a literal."""
    octets = np.frombuffer(mask.to_bytes(len(feature.values) // 8 + 1, "little"), np.uint8)
    return np.unpackbits(octets, bitorder="little").view(bool)[bits]


@dataclass(frozen=True)
class Literals:
    """The literals that a space allows on one feature. Their masks have only some `bits` set.

    Here each passes one value, and a subclass has wider ones. No literal passes every value.
    """

    feature: Feature
    bits: Sequence[int]

    def masks(self) -> Iterable[int]:
        """The literals, rising."""
        return (1 << bit for bit in self.bits)

    def count(self) -> int:
        """How many there are, without listing them."""
        return len(self.bits)

    def factors(self) -> Iterable[int]:
        """Masks whose intersections are the literals. They can be far fewer than those."""
        return self.masks()

    def rule(self, mask: int) -> Rule:
        """A literal as a rule."""
        return literal(self.feature.name, in_order(self.feature)[mask.bit_length() - 1])

    def tightest(self, seen: Sequence[int]) -> int:
        """The narrowest literal that passes the values at some bits, or 0 if none does."""
        bit = min(seen, default=0)
        return 1 << bit if len(seen) <= 1 and bit in self.bits else 0

    def above(self, mask: int) -> "Literals":
        """Fewer literals, which still include all that are at least as wide as a `tightest` one."""
        return Literals(self.feature, [mask.bit_length() - 1] if mask else [])

    def held_by(self, field: BitField) -> Diagram:
        """True where the variables of a diagram hold one of the masks, or 0."""
        enough = field.diagrams.at_least([field.has(bit) for bit in field.bits])
        return ~next(islice(enough, 1, None), field.diagrams.false)

    def widenings(self, field: BitField) -> Iterable[Generalisation]:
        """The steps by which a literal reaches every wider one."""
        return ()


class Subsets(Literals):
    """Literals that pass any values of a feature, but for all of them."""

    @property
    def everything(self) -> int:
        """The mask of all the values."""
        return (1 << len(self.feature.values)) - 1

    def masks(self) -> Iterable[int]:
        return range(1, self.everything)

    def count(self) -> int:
        return self.everything - 1

    def factors(self) -> Iterable[int]:
        return (self.everything ^ 1 << bit for bit in self.bits)

    def rule(self, mask: int) -> Rule:
        check_time(work=0)
        values = tuple(value for bit, value in enumerate(in_order(self.feature)) if mask >> bit & 1)
        return super().rule(mask) if len(values) == 1 else Among(self.feature.name, values)

    def tightest(self, seen: Sequence[int]) -> int:
        return sum(1 << bit for bit in seen) if len(seen) < len(self.feature.values) else 0

    def above(self, mask: int) -> Literals:
        return self if mask else super().above(mask)

    def held_by(self, field: BitField) -> Diagram:
        return ~field.equal_to(self.everything)

    def widenings(self, field: BitField) -> Iterator[Generalisation]:
        for bit, variable in field.bits.items():
            yield [variable], field.nonzero - field.has(bit), field.has(bit)


class Groups(Subsets):
    """Literals that pass one value, or one group of the feature's hierarchy."""

    feature: CategoricalFeature

    def names(self) -> dict[int, str]:
        """The masks of the groups, but for the root, each with the first name that it has."""
        names: dict[int, str] = {}
        for name, values in self.feature.hierarchy:
            names.setdefault(sum(1 << self.feature.code(value) for value in values), name)
        names.pop(self.everything, None)
        return names

    def masks(self) -> list[int]:
        return sorted({*Literals.masks(self), *self.names()})

    factors = masks

    def count(self) -> int:
        return len(self.masks())

    def rule(self, mask: int) -> Rule:
        rule = super().rule(mask)
        return InGroup(rule.feature, rule.values, self.names()[mask]) if isinstance(rule, Among) else rule

    def tightest(self, seen: Sequence[int]) -> int:
        return next((mask for mask in self.masks() if all(mask >> bit & 1 for bit in seen)), 0)

    def held_by(self, field: BitField) -> Diagram:
        return Literals.held_by(self, field) | field.diagrams.any_of(list(map(field.equal_to, self.names())))

    def widenings(self, field: BitField) -> Iterator[Generalisation]:
        for mask in self.names():
            outside = field.diagrams.any_of([field.has(bit) for bit in field.bits if not mask >> bit & 1])
            group = field.equal_to(mask)
            yield field.variables, field.nonzero - outside - group, group


class Runs(Subsets):
    """Literals that pass an interval of a number's values."""

    def masks(self) -> Iterator[int]:
        intervals = (interval(first, last) for last in self.bits for first in range(last, -1, -1))
        return (mask for mask in intervals if mask != self.everything)

    def count(self) -> int:
        return math.comb(len(self.feature.values) + 1, 2) - 1

    def factors(self) -> Iterable[int]:
        below = (interval(0, bit - 1) for bit in self.bits if bit)
        return (mask for each in below for mask in (each, self.everything ^ each))

    def rule(self, mask: int) -> Rule:
        return run_of_values(self.feature, (mask & -mask).bit_length() - 1, mask.bit_length() - 1)

    def tightest(self, seen: Sequence[int]) -> int:
        mask = interval(min(seen), max(seen))
        return 0 if mask == self.everything else mask

    def held_by(self, field: BitField) -> Diagram:
        # The masks of the variables so far that read 0…0, 1…10…0 and 0…01…10…0.
        zeros = started = interval = field.diagrams.true
        for bit in map(field.has, self.bits):
            zeros, started, interval = zeros - bit, bit.ite(started, zeros), bit.ite(started, interval)
        return interval & super().held_by(field)


def interval(first: int, last: int) -> int:
    """The mask of the values from one index to another."""
    return (2 << last) - (1 << first)


def run_of_values(feature: Feature, first: int, last: int) -> Rule:
    """The test for a number's values from one index to another. An end of its range is not written."""
    values: Any = feature.values
    if first == 0:
        return TRUE if last == len(values) - 1 else compare(feature.name, "<=", values[last])
    if last == len(values) - 1:
        return compare(feature.name, ">=", values[first])
    low, high = values[first], values[last]
    return literal(feature.name, low) if first == last else between(feature.name, low, high)
