"""Conjunctions and disjunctions of literals, one on each feature at most (Mitchell, 1997, chapter 2).

In value sets, a literal may allow several values: an internal disjunction (Haussler, 1988).
"""

from collections.abc import Iterable, Iterator
from functools import partial, reduce
from itertools import chain, combinations
from operator import or_
from typing import cast

import numpy as np
from numpy.typing import NDArray

from hypspace.data import CategoricalFeature, Dataset, Domain, Feature, Instance
from hypspace.limits import check_time, within_work
from hypspace.logic.rules import FALSE, TRUE, Rule, Vector, all_of, any_of
from hypspace.solvers.integers import as_mask
from hypspace.spaces.term_searches import closest_term, minimal_hitting_sets, without_measurements
from hypspace.textbook.find_s import ANY, EMPTY, Hypothesis
from hypspace.versions import ClosedForm, ClosestRule, Counted
from hypspace.versions.counting_space import CountingSpace
from hypspace.versions.engines.bdd import ALWAYS, NEVER, BddEngine, CountingRule
from hypspace.versions.engines.literals import Groups, Literals, Subsets, bits_of, in_order, passing
from hypspace.versions.hypotheses import Notation, fitted, one_change_from, with_features_on

# G of conjunctions is first searched for briefly. Then it is read off the diagram if that is small, and else
# searched for at length. The work is in the units of `within_work`.
BRIEF_BOUNDARY_WORK = 20_000
BOUNDARY_DIAGRAM_NODES = 20_000
BOUNDARY_WORK = 4_000_000
_AT_MOST_N = "The n instances with just one feature {} are shattered. More would take over 2^n hypotheses."
_EACH_IN_OR_OUT = ClosedForm("2**n", "Each feature is in the rule or not.")


class Conjunctions(CountingSpace):
    """With the empty conjunction, `true`, and the empty concept, `false`."""

    name = "conjunctions"
    nouns = ("conjunction", "conjunctions")
    meaning = "joins tests with `and`. The rules `true` and `false` count too"
    convention = "The empty concept, false, is counted: on n Boolean features the size is 3^n + 1, not 3^n."
    size_in_n = ClosedForm("3**n + 1", "Each feature is tested, negated or left out; `false` is one more.")
    vc_in_n = ClosedForm(
        "n",
        "The n instances with just one feature off are shattered. In a larger set, each instance would "
        "need a feature of its own to fail on.",
        least=2,
    )
    needs_all = True
    # Whether each literal allows one value, so that a hypothesis can be written as in <Sunny, ?>.
    has_single_values = True

    def to_rule(self, h: CountingRule, domain: Domain) -> Rule:
        literals = [FALSE] if h == NEVER else self.literal_rules(h, domain)
        if self.has_single_values and any(isinstance(feature, CategoricalFeature) for feature in domain):
            return Vector.over(domain, literals)
        return all_of(literals)

    def fits(self, data: Dataset) -> bool:
        """Find-S: if any conjunction is consistent, the most specific one that accepts the positives is."""
        h = self._most_specific(data)
        return h == NEVER or bool(_failed(h, data).any(axis=1).all())

    def witness(self, data: Dataset) -> Rule | None:
        return self.to_rule(self._most_specific(data), data.domain) if self.fits(data) else None

    def simplest(self, data: Dataset) -> Rule | None:
        """The fewest literals of S that exclude all negatives. With wide literals, the diagram is slower."""
        h = self._most_specific(data)
        if self.has_single_values or not len(data):
            return super().simplest(data)
        if h == NEVER or not self.fits(data):
            return self.witness(data)
        excluded = {lit: as_mask(rows) for lit, rows in zip(h.literals, _failed(h, data).T, strict=True)}
        negatives = reduce(or_, excluded.values(), 0)
        for chosen in chain.from_iterable(combinations(excluded, size) for size in range(len(excluded) + 1)):
            check_time()
            if reduce(or_, map(excluded.__getitem__, chosen), 0) == negatives:
                break
        return self.to_rule(_conjunction(chosen), data.domain)

    def specific_boundary(self, data: Dataset) -> Counted[Rule]:
        return Counted.of(self.to_rule(self._most_specific(data), data.domain))

    def general_boundary(self, data: Dataset) -> Counted[Rule]:
        """Of a search and the diagram, either can be exponentially slower than the other."""
        if not self.has_single_values or self._is_small(data.domain) or self._most_specific(data) == NEVER:
            return super().general_boundary(data)
        search = partial(self._hitting_sets, data)
        found = within_work(BRIEF_BOUNDARY_WORK, search)
        if found is None and cast(BddEngine, fitted(self, data)).diagram.size() > BOUNDARY_DIAGRAM_NODES:
            found = within_work(BOUNDARY_WORK, search)
        return found or super().general_boundary(data)

    def _hitting_sets(self, data: Dataset) -> Counted[Rule]:
        """G is the minimal sets of S's literals of which each negative example fails one."""
        h = self._most_specific(data)
        by_size = minimal_hitting_sets(_failed(h, data))

        def stream() -> Iterator[Rule]:
            for chosen in chain(*by_size):
                yield self.to_rule(_conjunction(h.literals[each] for each in chosen.tolist()), data.domain)

        return Counted(sum(map(len, by_size)), stream)

    def textbook_notation(self, domain: Domain) -> Notation | None:
        def to_rule(h: Hypothesis) -> Rule:
            # A feature with only one value has no literal, since any constraint on it is always met.
            tested = [i for i, feature in enumerate(domain) if h[i] != ANY and len(feature.values) > 1]
            rule = NEVER if EMPTY in h else _conjunction((i, 1 << cast(int, h[i])) for i in tested)
            return self.to_rule(rule, domain)

        return to_rule if self.has_single_values and not self.monotone else None

    def search_closest(self, data: Dataset) -> ClosestRule:
        h, proven = closest_term(self, data)
        return ClosestRule.of(self.to_rule(h, data.domain), data, proven)

    def shattered(self, domain: Domain) -> Counted[Instance] | None:
        """Each instance needs a literal that it alone fails. With three or more, their features differ."""
        orders = [in_order(feature) for feature in domain]
        changes = [(index, values[1]) for index, values in enumerate(orders) if len(values) > 1]
        base = tuple(values[0] for values in orders)
        return Counted.of(*one_change_from(base, changes)) if len(changes) > 1 else None

    def useful_literals(self, data: Dataset) -> list[Literals] | None:
        return [each.above(mask) for each, mask in self._tightest(data)] if data.positive.any() else None

    def _most_specific(self, data: Dataset) -> CountingRule:
        if not data.positive.any() and not self.monotone:
            return NEVER
        return _conjunction((index, mask) for index, (_, mask) in enumerate(self._tightest(data)) if mask)

    def _tightest(self, data: Dataset) -> Iterator[tuple[Literals, int]]:
        """The literals on each feature, and the narrowest that passes all the positive examples."""
        columns = bits_of(data.domain, data.codes[data.positive]).T
        for literals, column in zip(map(self.literals, data.domain), columns, strict=True):
            yield literals, literals.tightest(np.flatnonzero(np.bincount(column)).tolist())


def _failed(h: CountingRule, data: Dataset) -> NDArray[np.bool_]:
    """At [negative example, literal], whether the example fails the literal."""
    negatives, features = bits_of(data.domain, data.codes[~data.positive]), data.domain.features
    passed = [passing(mask, features[index], negatives[:, index]) for index, mask in h.literals]
    return ~np.array(passed, bool).reshape(len(passed), len(negatives)).T


def _conjunction(literals: Iterable[tuple[int, int]]) -> CountingRule:
    literals = tuple(literals)
    return CountingRule(literals, len(literals))


class MonotoneConjunctions(Conjunctions):
    """With no negation, and so without `false`."""

    name = "monotone-conjunctions"
    nouns = ("conjunction without negation", "conjunctions without negation")
    meaning = "joins features with `and`, and has no `not`. The rule `true` counts too"
    convention = "The empty conjunction, true, is counted and false is not: the size is 2^n."
    size_in_n = _EACH_IN_OR_OUT
    vc_in_n = ClosedForm("n", _AT_MOST_N.format("off"))
    monotone = True


class Disjunctions(CountingSpace):
    """With the empty disjunction, `false`, and with `true`."""

    name = "disjunctions"
    nouns = ("disjunction", "disjunctions")
    meaning = "joins tests of different features with `or`. The rules `true` and `false` count too"
    convention = "The constant true is counted: on n Boolean features the size is 3^n + 1, not 3^n."
    size_in_n = ClosedForm("3**n + 1", "Each feature is tested, negated or left out; `true` is one more.")
    vc_in_n = ClosedForm(
        "n",
        "The n instances with just one feature on are shattered. In a larger set, each instance would need "
        "a feature of its own to pass on.",
        least=2,
    )

    def to_rule(self, h: CountingRule, domain: Domain) -> Rule:
        return TRUE if h == ALWAYS else any_of(self.literal_rules(h, domain))

    def witness(self, data: Dataset) -> Rule | None:
        """Cover the positive examples greedily, by literals that pass no negative one (Haussler, 1988).

        That decides on Boolean features. On others the best value of a feature may take a search.
        """
        if data.positive.all() and not self.monotone:
            return TRUE
        positives, literals, reach = bits_of(data.domain, data.codes[data.positive]), [], 0
        uncovered, coverable = np.ones(len(positives), bool), np.zeros(len(positives), bool)
        for index, safe in enumerate(self._safe(data)):
            check_time()
            column = positives[:, index]
            coverable |= safe[column]
            reach += (np.bincount(column, minlength=len(safe)) * safe).max()
            gains = np.bincount(column[uncovered], minlength=len(safe)) * safe
            if gains.any():
                literals.append((index, 1 << int(gains.argmax())))
                uncovered &= column != gains.argmax()
        if not uncovered.any():
            return self.to_rule(CountingRule(tuple(literals), 1), data.domain)
        return super().witness(data) if coverable.all() and reach >= len(positives) else None

    def search_closest(self, data: Dataset) -> ClosestRule:
        tried = without_measurements(data)
        h, proven = closest_term(self, tried)
        return ClosestRule.of(self.to_rule(h, tried.domain), data, proven and tried is data)

    def shattered(self, domain: Domain) -> Counted[Instance] | None:
        """On Boolean features, as for conjunctions with true and false exchanged."""
        return with_features_on(domain, [1]) if domain.is_boolean and len(domain) > 1 else None

    def useful_literals(self, data: Dataset) -> list[Literals]:
        return list(map(Literals, data.domain, (np.flatnonzero(safe).tolist() for safe in self._safe(data))))

    def _safe(self, data: Dataset) -> Iterator[NDArray[np.bool_]]:
        """For each feature, which of its values have a literal that no negative example passes."""
        negatives = bits_of(data.domain, data.codes[~data.positive])
        for feature, column in zip(data.domain, negatives.T, strict=True):
            safe = np.arange(len(feature.values)) < self.literals(feature).count()
            safe[column] = False
            yield safe


class MonotoneDisjunctions(Disjunctions):
    """With no negation, and so without `true`."""

    name = "monotone-disjunctions"
    nouns = ("disjunction without negation", "disjunctions without negation")
    meaning = "joins features with `or`, and has no `not`. The rule `false` counts too"
    convention = "The empty disjunction, false, is counted and true is not: the size is 2^n."
    size_in_n = _EACH_IN_OR_OUT
    vc_in_n = ClosedForm("n", _AT_MOST_N.format("on"))
    monotone = True


class ValueSets(Conjunctions):
    """A set of allowed values on each feature. With a hierarchy, the set is one value or one group."""

    name = "value-sets"
    nouns = ("value-set rule", "value-set rules")
    meaning = (
        "allows some values of each feature (one group, if it has groups), and joins these tests with `and`"
    )
    convention = "The empty concept, false, is counted once."
    has_single_values = False

    def literals(self, feature: Feature) -> Literals:
        kind = Groups if isinstance(feature, CategoricalFeature) and feature.hierarchy else Subsets
        return kind(feature, super().literals(feature).bits)

    def shattered(self, domain: Domain) -> None:
        """Here one feature can tell many instances apart, so the theorem on conjunctions does not hold."""
