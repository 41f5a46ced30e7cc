"""A rule that picks at most one literal on each feature and counts how many pass, as plain numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Codes, Domain
from hypspace.limits import check_time
from hypspace.logic.comparing import accepted_instance
from hypspace.logic.evaluation import evaluate
from hypspace.logic.rules import Rule
from hypspace.solvers.integers import as_mask
from hypspace.versions.engines.literals import in_order, passing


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


def only_candidate(rule: Rule, domain: Domain) -> CountingRule:
    """The one hypothesis that could mean the same as a rule, however that is written.

    Take two neighbouring instances that an m-of-n rule tells apart. One passes exactly m literals and the
    other m - 1, so changing one value of either shows every literal.
    """
    accepted, rejected = accepted_instance(rule, domain), accepted_instance(~rule, domain)
    if accepted is None or rejected is None:
        return NEVER if accepted is None else ALWAYS
    start, end = domain.encode([accepted, rejected])
    path = np.where(np.tri(len(domain) + 1, len(domain), -1, dtype=bool), end, start)
    first_outside = int(evaluate(rule, domain, path).argmin())
    inside, outside = path[first_outside - 1], path[first_outside]
    literals, m = [], 0
    for index in sorted(map(domain.index, rule.features)):
        check_time()
        mask = _accepted_values(rule, domain, inside, index)
        if mask.bit_count() < len(domain.features[index].values):
            m += 1
        else:
            mask = _accepted_values(rule, domain, outside, index)
        literals += [(index, mask)] if mask else []
    return CountingRule(tuple(literals), m)


def _accepted_values(rule: Rule, domain: Domain, codes: Codes, index: int) -> int:
    """The mask of the values of one feature with which an instance is accepted."""
    feature = domain.features[index]
    variants = np.tile(codes, (len(feature.values), 1))
    variants[:, index] = [feature.code(value) for value in in_order(feature)]
    return as_mask(evaluate(rule, domain, variants))
