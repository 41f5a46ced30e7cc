"""Spaces whose members pick at most one test on each feature, and count how many tests pass.

Conjunctions need all to pass, disjunctions one, and m-of-n rules m. Such a space is listed while that is
quick, and is otherwise held as a decision diagram over its members' parameters.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hypspace.data import BooleanFeature, Domain, Feature, Value
from hypspace.limits import check_time
from hypspace.limits.versions import QUICKLY_LISTED, QUICKLY_LISTED_CELLS
from hypspace.logic.rules import Rule, literal
from hypspace.versions.engine import Engine
from hypspace.versions.listed import Listed
from hypspace.versions.listing import Listing, check_listable, pack
from hypspace.versions.space import Space, boolean_only

if TYPE_CHECKING:
    from hypspace.versions.parameters import Parameters


class Member(NamedTuple):
    """It accepts an instance on which `least` of its tests pass. With no tests it is a constant.

    A test is the place of a feature, and a mask of the values that pass: bit i is `in_order(feature)[i]`.
    """

    tests: tuple[tuple[int, int], ...]
    least: int

    def implies(self, other: "Member") -> bool:
        """Whether `other`, of the same space, accepts all that this accepts."""
        if self == NEVER or other == ALWAYS:
            return True
        # The worst instance passes every test of ours that it can without passing one of theirs.
        theirs = dict(other.tests)
        free = sum(bool(mask & ~theirs.get(place, 0)) for place, mask in self.tests)
        return self.least - free >= other.least


ALWAYS, NEVER = Member((), 0), Member((), 1)


def in_order(feature: Feature) -> Sequence[Value]:
    """A feature's values in the order of their tests, where `x` comes before `¬x`."""
    return feature.values[::-1] if isinstance(feature, BooleanFeature) else feature.values


def bits_of(domain: Domain, codes: np.ndarray) -> np.ndarray:
    """Codes as places in `in_order`."""
    return codes ^ np.array([isinstance(feature, BooleanFeature) for feature in domain], codes.dtype)


class Family(Space, ABC):
    """Members come by their number of tests, then by the features tested, the values, and `least`."""

    monotone = False

    @abstractmethod
    def quotas(self, tests: int) -> Sequence[int]:
        """The values of `least` for a member with one or more tests."""

    def constants(self, domain: Domain) -> Sequence[Member]:
        """The members with no tests."""
        return [ALWAYS, NEVER]

    @abstractmethod
    def spell(self, member: Member, domain: Domain) -> Rule:
        """A member as a rule."""

    @abstractmethod
    def parameters(self, domain: Domain) -> "Parameters":
        """The members as assignments to the variables of a diagram."""

    def menu(self, feature: Feature) -> Sequence[int]:
        """The masks of the tests on a feature, rising. None passes every value."""
        if len(feature.values) == 1:
            return []
        return [1] if self.monotone else [1 << bit for bit in range(len(feature.values))]

    def menu_size(self, feature: Feature) -> int:
        """The length of the menu, without making it."""
        return 0 if len(feature.values) == 1 else 1 if self.monotone else len(feature.values)

    def tests(self, member: Member, domain: Domain) -> list[Rule]:
        """A member's tests as rules."""
        return [self.test(domain.features[place], mask) for place, mask in member.tests]

    def test(self, feature: Feature, mask: int) -> Rule:
        """One test as a rule."""
        return literal(feature.name, in_order(feature)[mask.bit_length() - 1])

    def objection(self, domain: Domain) -> str | None:
        return boolean_only(domain) if self.monotone else None

    def size(self, domain: Domain) -> int:
        return len(self.constants(domain)) + math.prod(1 + self.menu_size(each) for each in domain) - 1

    def members(self, domain: Domain) -> Iterator[Rule]:
        return (self.spell(member, domain) for member in self._in_order(domain))

    def engine(self, domain: Domain) -> Engine:
        size = self.size(domain)
        if size <= QUICKLY_LISTED and size * domain.size <= QUICKLY_LISTED_CELLS:
            return Listed.whole(self.listing(domain))
        from hypspace.versions.symbolic import Symbolic

        return Symbolic.whole(self.parameters(domain))

    def listing(self, domain: Domain) -> Listing:
        check_listable(self.size(domain), domain)
        return self.listing_of(list(self._in_order(domain)), domain)

    def listing_of(self, members: Sequence[Member], domain: Domain) -> Listing:
        """The truth tables of some members."""
        masks = np.zeros((len(members), len(domain)), object)
        for row, member in enumerate(members):
            for place, mask in member.tests:
                masks[row, place] = mask
        least = np.array([member.least for member in members])
        step = max(1, QUICKLY_LISTED_CELLS // domain.size)
        tables = [
            pack(_passed(masks[start : start + step], domain) >= least[start : start + step, None])
            for start in range(0, len(members), step)
        ]
        keys = [self.ticket(member, row) for member, row in zip(members, masks.tolist(), strict=True)]
        tickets = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
        return Listing(domain, np.vstack(tables), lambda row: self.spell(members[row], domain), tickets)

    def ticket(self, member: Member, masks: Sequence[int]) -> tuple[int, ...]:
        """A key that sorts members as the paths of their diagram are sorted."""
        return (member.least, *masks)

    def _in_order(self, domain: Domain) -> Iterator[Member]:
        yield from self.constants(domain)
        testable = [place for place, feature in enumerate(domain) if self.menu_size(feature)]
        menus = {place: self.menu(domain.features[place]) for place in testable}
        for count in range(1, len(testable) + 1):
            for places in combinations(testable, count):
                for masks in _product([menus[place] for place in places]):
                    check_time()
                    tests = tuple(zip(places, masks, strict=True))
                    yield from (Member(tests, least) for least in self.quotas(count))


def _product(menus: Sequence[Sequence[int]]) -> Iterator[tuple[int, ...]]:
    """Like `itertools.product`, which would first list each menu."""
    if not menus:
        yield ()
        return
    for mask in menus[0]:
        yield from ((mask, *rest) for rest in _product(menus[1:]))


def _passed(masks: np.ndarray, domain: Domain) -> np.ndarray:
    """At [member, instance], the number of tests that pass."""
    passed = np.zeros((len(masks), 1), np.uint8)
    for feature, column in reversed(list(zip(domain, masks.T, strict=True))):
        check_time()
        menu, choices = np.unique(column, return_inverse=True)
        bits = bits_of(Domain([feature]), np.arange(len(feature.values))).tolist()
        passes = np.array([[mask >> bit & 1 for bit in bits] for mask in menu], np.uint8)[choices]
        passed = (passes[:, :, None] + passed[:, None, :]).reshape(len(masks), -1)
    return passed
