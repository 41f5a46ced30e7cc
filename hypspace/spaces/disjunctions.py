"""Disjunctions of tests, one on each feature at most."""

from collections.abc import Sequence

import numpy as np

from hypspace.data import Dataset, Domain
from hypspace.limits import check_time
from hypspace.logic.rules import TRUE, Rule, any_of
from hypspace.versions.encodings import OnePasses
from hypspace.versions.family import Family
from hypspace.versions.member import ALWAYS, NEVER, Member, bits_of
from hypspace.versions.parameters import Parameters


class Disjunctions(Family):
    """With the empty disjunction, `false`, and with `true`."""

    name = "disjunctions"

    def quotas(self, tests: int) -> Sequence[int]:
        return [1]

    def constants(self, domain: Domain) -> Sequence[Member]:
        return [NEVER] if self.monotone else [ALWAYS, NEVER]

    def spell(self, member: Member, domain: Domain) -> Rule:
        return TRUE if member == ALWAYS else any_of(self.tests(member, domain))

    def parameters(self, domain: Domain) -> Parameters:
        return OnePasses(self, domain)

    def witness(self, data: Dataset) -> Rule | None:
        """Cover the positive examples greedily, by tests that pass no negative one (Haussler, 1988).

        That decides on Boolean features. On others the best value of a feature may take a search.
        """
        if data.positive.all() and not self.monotone:
            return TRUE
        bits = bits_of(data.domain, data.codes)
        positives, tests, reach = bits[data.positive], [], 0
        uncovered, coverable = np.ones(len(positives), bool), np.zeros(len(positives), bool)
        for place, feature in enumerate(data.domain):
            check_time()
            safe = np.arange(len(feature.values)) < self.menu_size(feature)
            safe[bits[~data.positive, place]] = False
            column = positives[:, place]
            coverable |= safe[column]
            reach += (np.bincount(column, minlength=len(safe)) * safe).max()
            gains = np.bincount(column[uncovered], minlength=len(safe)) * safe
            if gains.any():
                tests.append((place, 1 << int(gains.argmax())))
                uncovered &= column != gains.argmax()
        if not uncovered.any():
            return self.spell(Member(tuple(tests), 1), data.domain)
        return super().witness(data) if coverable.all() and reach >= len(positives) else None


class MonotoneDisjunctions(Disjunctions):
    """With no negation, and so without `true`."""

    name = "monotone-disjunctions"
    monotone = True
