"""DNFs, CNFs and decision lists, held as linked lists of steps (*chains*), by their number of literals.

A simplest chain is a step in front of a simplest chain. So the chains with t literals are found by putting
each step in front of those with fewer, and keeping the functions that are new.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, reduce
from itertools import groupby, islice
from operator import itemgetter, or_
from typing import ClassVar, TypeAlias

from hypspace.data import Dataset, Domain, Instance
from hypspace.errors import LimitError
from hypspace.limits import RULE_NESTING, check_time
from hypspace.logic.rules import Constant, Rule, all_of, any_of
from hypspace.solvers.integers import as_mask, bits
from hypspace.spaces.conjunctions import Conjunctions, Disjunctions
from hypspace.spaces.sequential_covering import (
    DecisionStep,
    LiteralRows,
    common_rows,
    greedy_steps,
    if_chain,
    last_verdict,
    literals_on,
    needed_literals,
)
from hypspace.versions import ClosedForm, Counted, KSpace, TruthTables
from hypspace.versions.closest import depth_first
from hypspace.versions.counting_space import ways_to_choose
from hypspace.versions.engines.bitset import check_buildable
from hypspace.versions.hypotheses import with_features_on

# Groups of examples that the search for a K-term DNF remembers.
REMEMBERED_GROUPS = 100_000

# A truth table, the number of steps, the index of the first among all steps, and the rest of the chain.
# A chain of no steps has an index past the last, and ends in None.
# These are plain tuples, since there can be a million.
Chain: TypeAlias = tuple[int, int, int, "Chain | None"]
_MONOMIALS = "Sum(binomial(n, i), (i, 0, K))"


class RuleListSpace(KSpace, ABC):
    """Chains are ordered by their number of literals, then by their steps: shorter ones first, by column."""

    # What a step may say, and whether it takes the rows that fail its literals.
    verdicts: ClassVar[tuple[bool, ...]]
    failing: ClassVar[bool] = False
    size_in_n = ClosedForm(
        None,
        "Each set of K features is used or not, and there are at most (2n + 1)^K sets of literals.",
        between=("2**binomial(n, K)", "2**((2*n + 1)**K)"),
    )
    vc_in_n = ClosedForm(
        None,
        "Each set of K features picks out an instance. Each rule is the sign of a polynomial of degree K.",
        between=("binomial(n, K)", _MONOMIALS),
    )

    @abstractmethod
    def to_rule(self, steps: Sequence[DecisionStep], otherwise: bool) -> Rule:
        """A chain of one or more steps as a rule."""

    def width(self, domain: Domain) -> int:
        """The most literals in a step."""
        return self.k

    def length(self) -> float:
        """The most steps in a chain."""
        return math.inf

    def fits(self, data: Dataset) -> bool:
        return last_verdict(self.fitting_steps(data), data) is not None

    def witness(self, data: Dataset) -> Rule | None:
        steps = self.fitting_steps(data)
        otherwise = last_verdict(steps, data)
        return None if otherwise is None else self._rule(steps, otherwise)

    def fitting_steps(self, data: Dataset) -> list[DecisionStep]:
        """Steps that are right on the examples, and leave those of one label at most if any chain does."""
        return list(greedy_steps(data, self.width(data.domain), self.verdicts, failing=self.failing))

    def listing(self, domain: Domain) -> TruthTables:
        check_buildable(self.name, self.size_lower_bound(domain) if domain.is_free else 1, domain)
        steps = [DecisionStep(*term, verdict) for term in self._terms(domain) for verdict in self.verdicts]

        def to_rule(chain: Chain) -> Rule:
            chosen = []
            while chain[3] is not None:
                chosen.append(steps[chain[2]])
                chain = chain[3]
            return self._rule(chosen, chain[0] != 0)

        return TruthTables.of_masks(domain, self._members(steps, domain), to_rule)

    def size_lower_bound(self, domain: Domain) -> int:
        """A lower bound on the size, to give up at once.

        Take the steps that test one value each of some features, the same number for all, and never the
        first value. Each takes a row that no other does, so each set of them is another function.
        """
        choices = [1 if self.failing and each.values[1:] else len(each.values) - 1 for each in domain]
        free = min(max(ways_to_choose(choices, self.width(domain))), 10**6)
        return sum(math.comb(free, size) for size in range(int(min(self.length(), free, 32)) + 1))

    def _rule(self, steps: Sequence[DecisionStep], otherwise: bool) -> Rule:
        return self.to_rule(steps, otherwise) if steps else Constant(otherwise)

    def _terms(self, domain: Domain) -> Iterator[tuple[tuple[LiteralRows, ...], int]]:
        """The sets of literals that cover some instance, shortest first, each with those instances."""
        check_buildable(self.name, sum(len(feature.values) - 1 for feature in domain), domain)
        literals = literals_on(domain, domain.all_codes(), failing=self.failing)
        terms: list[tuple[tuple[LiteralRows, ...], int]] = [((), (1 << domain.size) - 1)]
        for chosen, rows in terms:
            check_time()
            check_buildable(self.name, len(terms), domain)
            if len(chosen) < self.width(domain):
                later = literals[chosen[-1].position + 1 :] if chosen else literals
                terms += [((*chosen, lit), rows & lit.rows) for lit in later if rows & lit.rows]
        return iter(terms[1:])

    def _members(self, steps: Sequence[DecisionStep], domain: Domain) -> dict[int, Chain]:
        """The first chain for each function."""
        constants = [(1 << domain.size) - 1, 0] if self.length() else [0]
        first: dict[int, Chain] = {table: (table, 0, len(steps), None) for table in constants}
        # By number of literals, the chains that may grow. With a limit on steps, later but shorter ones too.
        levels = [list(first.values()) if self.length() else []]
        shortest: dict[int, int] = {}
        limit, widest = self.length(), len(steps[-1].literals) if steps else 1
        while any(levels[-widest:]):
            grown: list[Chain] = []
            for index, step, tails in self._trials(steps, levels, domain):
                check_time(f"{len(first):,} functions")
                check_buildable(self.name, len(first) + len(shortest), domain)
                said, rest = step.rows * step.verdict, ~step.rows
                for tail in tails:
                    table, length = said | rest & tail[0], tail[1] + 1
                    if table not in first:
                        chain = first[table] = (table, length, index, tail)
                    elif limit < math.inf and length < shortest.get(table, first[table][1]):
                        chain, shortest[table] = (table, length, index, tail), length
                    else:
                        continue
                    if length < limit:
                        grown.append(chain)
            levels.append(grown)
        return first

    def _trials(
        self, steps: Sequence[DecisionStep], levels: Sequence[list[Chain]], domain: Domain
    ) -> Iterator[tuple[int, DecisionStep, list[Chain]]]:
        """Each step, with the chains that it extends to the next level."""
        plan = []
        for index, step in enumerate(steps):
            if len(step.literals) <= len(levels):
                tails = levels[-len(step.literals)]
                # Steps that all say the same can trade places, so one order of them is enough.
                start = bisect_right(tails, index, key=itemgetter(2)) if len(self.verdicts) == 1 else 0
                plan.append((index, step, tails, start))
        check_buildable(self.name, 0, domain, trials=sum(len(tails) - start for _, _, tails, start in plan))
        return ((index, step, tails[start:]) for index, step, tails, start in plan)


class KDnf(RuleListSpace):
    """Disjunctions of terms with at most K literals each (Valiant, 1984).

    >>> KDnf(2).over(3).size
    166
    """

    pattern = "K-dnf"
    nouns = ("K-DNF", "K-DNFs")
    meaning = "joins terms with `or`, where a term joins at most K tests with `and`"
    verdicts = (True,)
    small: ClassVar = {1: (Disjunctions.size_in_n, Disjunctions.vc_in_n)}

    def to_rule(self, steps: Sequence[DecisionStep], otherwise: bool) -> Rule:
        return any_of(all_of(step.rules) for step in steps)


class KCnf(RuleListSpace):
    """Conjunctions of clauses with at most K literals each. One feature may recur in a clause."""

    pattern = "K-cnf"
    nouns = ("K-CNF", "K-CNFs")
    meaning = "joins clauses with `and`, where a clause joins at most K tests with `or`"
    verdicts = (False,)
    failing = True
    small: ClassVar = {1: (Conjunctions.size_in_n, Conjunctions.vc_in_n)}

    def to_rule(self, steps: Sequence[DecisionStep], otherwise: bool) -> Rule:
        return all_of(any_of(step.rules) for step in steps)


class DecisionLists(RuleListSpace):
    """Lists of any length, with at most K literals in each step (Rivest, 1987).

    >>> list(DecisionLists(1).over(1))
    [true, false, if x1 then true else false, if x1 then false else true]
    """

    pattern = "K-decision-lists"
    nouns = ("K-decision list", "K-decision lists")
    meaning = "is a chain of `if`, `then` and `else`, with up to K tests in each `if`"
    verdicts = (True, False)
    size_in_n = ClosedForm(
        None,
        "The VC dimension gives the lower bound. For the upper one, order the terms, and let each say "
        "true, say false or be left out (Rivest, 1987).",
        between=(f"2**{_MONOMIALS}", "3**((2*n + 1)**K)*factorial((2*n + 1)**K)"),
    )
    vc_in_n = ClosedForm(
        _MONOMIALS,
        "A list can pick out the instances in which K or fewer features are on, the fullest first. It is "
        "the sign of a polynomial of degree K, and those shatter no more.",
    )
    small: ClassVar = {1: (size_in_n, replace(vc_in_n, formula="n + 1"))}

    def shattered(self, domain: Domain) -> Counted[Instance] | None:
        """The instances that `vc_in_n` speaks of."""
        return with_features_on(domain, range(min(self.k, len(domain)) + 1)) if domain.is_boolean else None

    def to_rule(self, steps: Sequence[DecisionStep], otherwise: bool) -> Rule:
        cases = [(all_of(step.rules), step.verdict) for step in steps]
        if len(cases) >= RULE_NESTING:
            # Too deep to parse back, so neighbours that say the same share one `if`.
            runs = groupby(cases, key=lambda case: case[1])
            cases = [(any_of(term for term, _ in run), verdict) for verdict, run in runs]
        if len(cases) >= RULE_NESTING:
            raise LimitError(
                f"the list that fits changes its verdict {len(cases):,} times, and a rule nests at most "
                f"{RULE_NESTING} deep; use fewer rows"
            )
        return if_chain(cases, otherwise)


# For each group, a bit mask of the literals that all its examples pass.
Groups = tuple[int, ...]


class TermDnf(KDnf):
    """Disjunctions of at most K terms, of any length.

    Fitting one is NP-hard from K = 2 on (Pitt and Valiant, 1988). It is graph colouring in disguise: put the
    positive examples into K groups, so that the literals which a group shares exclude every negative example.

    >>> TermDnf(2).over(2).size
    16
    """

    pattern = "K-term-dnf"
    nouns = ("K-term DNF", "K-term DNFs")
    meaning = "joins at most K terms with `or`, where a term joins tests with `and`"
    size_in_n = ClosedForm(
        None,
        "Each term is one of the 3^n + 1 conjunctions.",
        between=("(3**n + 1)**Min(1, K)", "(3**n + 1)**K"),
    )
    vc_in_n = ClosedForm(
        None,
        "One term shatters n instances, and d instances take 2^d hypotheses.",
        between=("n*Min(1, K)", "K*log(3**n + 1, 2)"),
    )
    small: ClassVar = {1: (Conjunctions.size_in_n, Conjunctions.vc_in_n)}

    def width(self, domain: Domain) -> int:
        return len(domain)

    def length(self) -> int:
        return self.k

    def fits(self, data: Dataset) -> bool:
        # Even `true` takes a term.
        return super().fits(data) if self.k else not data.positive.any()

    def witness(self, data: Dataset) -> Rule | None:
        return super().witness(data) if self.k or self.fits(data) else None

    def fitting_steps(self, data: Dataset) -> list[DecisionStep]:
        greedy = list(islice(greedy_steps(data, self.width(data.domain), self.verdicts), self.k))
        return greedy if last_verdict(greedy, data) is not None else _grouped(data, self.k)


def _grouped(data: Dataset, most: int) -> list[DecisionStep]:
    """Up to `most` terms that fit, or none. The example with the fewest groups to join is placed first."""
    literals = literals_on(data.domain, data.codes)
    positive, negative = as_mask(data.positive), as_mask(~data.positive)

    @cache
    def passed(row: int) -> int:
        check_time()
        return sum(1 << lit.position for lit in literals if lit.rows >> row & 1)

    @lru_cache(maxsize=REMEMBERED_GROUPS)
    def accepted(group: int) -> int:
        check_time()
        return common_rows((literals[index] for index in bits(group)), positive | negative)

    def uncovered(groups: Groups) -> int:
        return positive & ~reduce(or_, map(accepted, groups), 0)

    def placements(groups: Groups, row: int) -> list[Groups]:
        joined = [(index, group & passed(row)) for index, group in enumerate(groups)]
        ways = [
            (*groups[:at], group, *groups[at + 1 :]) for at, group in joined if not accepted(group) & negative
        ]
        return [*ways, (*groups, passed(row))] if len(groups) < most else ways

    def next_placements(groups: Groups) -> list[Groups]:
        return min((placements(groups, row) for row in bits(uncovered(groups))), key=len)

    root: Groups = ()
    found = next((groups for groups in depth_first(root, next_placements) if not uncovered(groups)), ())
    terms = [needed_literals([literals[index] for index in bits(group)], negative) for group in found]
    return [DecisionStep(term, common_rows(term, positive), True) for term in terms]
