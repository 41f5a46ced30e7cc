"""Rules that need at least m of n tests to pass, with one test on each feature at most."""

from collections.abc import Sequence

from hypspace.data import Domain
from hypspace.logic.rules import TRUE, AtLeast, Rule
from hypspace.versions.encodings import SomePass
from hypspace.versions.family import Family
from hypspace.versions.member import ALWAYS, Member


class MOfN(Family):
    """For every m from 1 to n."""

    name = "m-of-n"
    encoding = SomePass

    def quotas(self, tests: int) -> Sequence[int]:
        return range(1, tests + 1)

    def constants(self, domain: Domain) -> Sequence[Member]:
        # The test of a feature with one value always passes. It adds no function but this one.
        return [ALWAYS] if any(len(feature.values) == 1 for feature in domain) else []

    def size(self, domain: Domain) -> int:
        # Each set of tests gives as many members as it has tests.
        sets, members = 1, 0
        for choices in map(self.menu_size, domain):
            sets, members = sets * (1 + choices), members * (1 + choices) + sets * choices
        return members + len(self.constants(domain))

    def spell(self, member: Member, domain: Domain) -> Rule:
        return TRUE if member == ALWAYS else AtLeast(tuple(self.tests(member, domain)), member.least)


class MonotoneMOfN(MOfN):
    """With no negation."""

    name = "monotone-m-of-n"
    monotone = True
