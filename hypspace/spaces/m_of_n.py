"""Rules that need at least m of n literals to pass, with one literal on each feature at most."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, Domain, Instance
from hypspace.errors import listing
from hypspace.limits import check_time, within_work
from hypspace.logic.rules import TRUE, AtLeast, Connective, Constant, Rule
from hypspace.report import readable
from hypspace.spaces import conjunctions
from hypspace.spaces.term_searches import closest_term, without_measurements
from hypspace.spaces.threshold import Thresholds
from hypspace.versions import ClosedForm, Counted, pack
from hypspace.versions.closest import ClosestRule, best_within_budget
from hypspace.versions.counting_space import QUICKLY_LISTED, CountingSpace, ways_to_choose
from hypspace.versions.engines.bdd import ALWAYS, CountingRule, simplicity
from hypspace.versions.engines.literals import bits_of
from hypspace.versions.hypotheses import fitted, with_features_on

# The 64-bit words within which the closest rule is found by trying every one. Past that, the search is local.
M_OF_N_WORDS = 5_000_000
# Within this, the diagram is tried before the local search, which may not decide.
BRIEF_DIAGRAM_WORK = 80_000


class MOfNRules(CountingSpace):
    """For every m from 1 to n."""

    name = "m-of-n"
    nouns = ("m-of-n rule", "m-of-n rules")
    meaning = "needs at least m of some n tests on different features to pass, where m is from 1 to n"
    convention = "m runs from 1 to n, so the constants that other values of m give are not counted."
    size_in_n = ClosedForm(
        "2*n*3**(n - 1)",
        "A set of k tests allows k values of m, so count each set once for each of its members. Each of "
        "the 2n tests is in 3^(n - 1) sets.",
    )
    vc_in_n = ClosedForm(
        "n + 1",
        "The instance with no feature on and the n with just one are shattered. Each rule is a threshold "
        "function, and those shatter no more.",
        least=2,
    )
    subspaces = (conjunctions.Disjunctions(), conjunctions.Conjunctions())

    def m_values(self, length: int) -> Sequence[int]:
        return range(1, length + 1)

    def constants(self, domain: Domain) -> Sequence[CountingRule]:
        # The literal of a feature with one value always passes. It adds no function but this one.
        return [ALWAYS] if any(len(feature.values) == 1 for feature in domain) else []

    def size(self, domain: Domain) -> int:
        # Each set of literals gives as many hypotheses as it has literals.
        sets, hypotheses = 1, 0
        for choices in self.literal_counts(domain):
            sets, hypotheses = sets * (1 + choices), hypotheses * (1 + choices) + sets * choices
        return hypotheses + len(self.constants(domain))

    def size_argument(self, domain: Domain) -> str:
        ways = ways_to_choose(self.literal_counts(domain), len(domain))
        terms = [f"{readable(count)}·{k}" for k, count in enumerate(ways) if k]
        terms += ["1" for _ in self.constants(domain)]
        return (
            f"For n = 1, 2 and so on, there are {listing(map(readable, ways[1:]))} ways to choose the n "
            f"tests. Each way allows n values of m. That makes {' + '.join(terms) or 0} = "
            f"{readable(self.size(domain))}."
        )

    def to_rule(self, h: CountingRule, domain: Domain) -> Rule:
        return TRUE if h == ALWAYS else AtLeast(tuple(self.literal_rules(h, domain)), h.m)

    def witness(self, data: Dataset) -> Rule | None:
        """The diagram decides, but can be far too large. If it is not small, quicker ways come first."""
        if not len(data):
            return next(self.members(data.domain), None)
        if self.size(data.domain) <= QUICKLY_LISTED or data.domain.has_numbers:
            return super().witness(data)
        # A disjunction is such a rule with m = 1, and a conjunction one with m = n.
        for subspace in self.subspaces if data.domain.is_boolean else ():
            rule = subspace.witness(data)
            if rule is not None and not isinstance(rule, Constant):
                literals = rule.operands if isinstance(rule, Connective) else (rule,)
                return AtLeast(literals, subspace.m_values(len(literals))[0])
        # Each such rule is a threshold function.
        if not Thresholds().fits(data):
            return None
        is_large = within_work(BRIEF_DIAGRAM_WORK, partial(fitted, self, data)) is None
        if is_large and not (found := self.search_closest(data)).errors:
            return found.rule
        return super().witness(data)

    def shattered(self, domain: Domain) -> Counted[Instance] | None:
        """The instances that `vc_in_n` speaks of."""
        sizes = [1] if self.monotone else [0, 1]
        return with_features_on(domain, sizes) if domain.is_boolean and len(domain) > 1 else None

    def search_closest(self, data: Dataset) -> ClosestRule:
        tried = without_measurements(data)
        if not any(self.literal_counts(tried.domain)):
            return super().search_closest(data)
        best, proven = try_every_rule(self, tried), tried is data
        if best is None:
            starts = [closest_term(each, tried)[0] for each in self.subspaces]
            best, proven = best_within_budget(local_search(self, tried, starts))
        rules = (self.to_rule(h, tried.domain) for h in [*self.constants(data.domain), best])
        return min((ClosestRule.of(rule, data, proven) for rule in rules), key=lambda each: each.errors)


class MonotoneMOfN(MOfNRules):
    """With no negation."""

    name = "monotone-m-of-n"
    nouns = ("m-of-n rule without negation", "m-of-n rules without negation")
    meaning = "needs at least m of some n features to be true, where m is from 1 to n"
    size_in_n = ClosedForm(
        "n*2**(n - 1)",
        "A set of k features allows k values of m, so count each set once for each of its members. Each of "
        "the n features is in 2^(n - 1) sets.",
    )
    vc_in_n = ClosedForm(
        "n",
        "The n instances with just one feature on are shattered. Each rule is w·x >= 1 for some n weights, "
        "and such rules shatter no more.",
        least=2,
    )
    monotone = True
    subspaces = (conjunctions.MonotoneDisjunctions(), conjunctions.MonotoneConjunctions())


# In a choice of one literal for each feature, each is the bit of its value, or this.
_NO_LITERAL = -1
_MOST_AXES = 32


def try_every_rule(space: CountingSpace, data: Dataset) -> CountingRule | None:
    """The simplest of the rules with literals that make the fewest errors, unless they are too many."""
    choices = [1 + count for count in space.literal_counts(data.domain)]
    labels = pack(data.positive)
    if len(choices) > _MOST_AXES or math.prod(choices) * (len(choices) + 1) * len(labels) > M_OF_N_WORDS:
        return None
    # At [m, set of literals], the rows on which at least m of them hold.
    at_least, lengths = pack(np.ones((1, 1, len(data)), bool)), np.zeros(1, np.int8)
    for column, count in zip(bits_of(data.domain, data.codes).T, choices, strict=True):
        check_time()
        holds = pack(np.arange(_NO_LITERAL, count - 1)[:, None] == column)
        same = np.concatenate([at_least, 0 * at_least[:1]])
        one_less = np.concatenate([at_least[:1], at_least])
        at_least = (same[:, :, None] | one_less[:, :, None] & holds).reshape(len(same), -1, len(labels))
        lengths = (lengths[:, None] + (np.arange(count) > 0)).ravel()
    errors = np.bitwise_count(at_least[1:] ^ labels).sum(axis=2, dtype=np.int64)
    errors[np.arange(1, len(at_least))[:, None] > lengths] = len(data) + 1
    cost = errors * len(at_least) + lengths
    best = np.argwhere(cost == cost.min()).tolist()
    return min((_rule(np.array(np.unravel_index(at, choices)) - 1, m + 1) for m, at in best), key=simplicity)


def local_search(space: CountingSpace, data: Dataset, starts: list[CountingRule]) -> Iterator[CountingRule]:
    """Ever better rules, without end: descend from each start, and then from random changes to the best."""
    counts, source = space.literal_counts(data.domain), random.Random(0)
    best, best_choice = (math.inf, 0), np.full(len(counts), _NO_LITERAL)
    while True:
        if starts:
            choice = np.array([mask.bit_length() - 1 for mask in starts.pop().masks(len(counts))])
        else:
            choice = best_choice.copy()
            for index in (int(source.random() * len(choice)) for _ in range(4)):
                choice[index] = int(source.random() * (counts[index] + 1)) - 1
        for errors, length, m in _descend(choice, counts, data):
            if (errors, length) < best:
                yield _rule(choice, m)
            if (errors, length) <= best:
                best, best_choice = (errors, length), choice.copy()


def _descend(choice: NDArray[np.int_], counts: list[int], data: Dataset) -> Iterator[tuple[int, int, int]]:
    """Give one feature after another the best of its literals, or none, with the best m for that.

    It changes `choice` in place, and yields the errors, the length and m after each improvement.
    """
    columns = np.ascontiguousarray(bits_of(data.domain, data.codes).T)
    # Accepting a row adds an error if it is negative, and takes one away if it is positive.
    costs, positives = np.where(data.positive, -1.0, 1.0), int(data.positive.sum())
    passed = (columns == choice[:, None]).sum(axis=0)
    best, before = (math.inf, 0), None
    while best != before:
        before = best
        for index in np.flatnonzero(counts).tolist():
            column, size = columns[index], len(data.domain.features[index].values)
            # Each row passes `others` of the `length` literals on the other features.
            others = passed - (column == choice[index])
            length = int(np.count_nonzero(choice >= 0) - (choice[index] >= 0))
            check_time(work=40 + (len(data) + size * length) // 50)
            # At [count, value], the cost of accepting the rows with that value that pass so many others.
            cost = np.bincount(others * size + column, costs, (length + 1) * size).reshape(-1, size)
            without = positives + cost.sum() - cost.sum(axis=1).cumsum()
            # At [choice, m - 1]. A literal lets in the rows that were one short.
            errors = np.vstack([without, without + cost.T[: counts[index]]])
            errors[0, length] = math.inf
            row, place = divmod(int(errors.argmin()), length + 1)
            if (found := (int(errors.min()), length + (row > 0))) < best:
                best, choice[index], passed = found, row - 1, others + (column == row - 1)
                yield *found, place + 1


def _rule(choice: NDArray[np.int_], m: int) -> CountingRule:
    return CountingRule(tuple((index, 1 << bit) for index, bit in enumerate(choice.tolist()) if bit >= 0), m)
