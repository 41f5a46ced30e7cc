"""DNFs, CNFs and decision lists: fitting one to examples, and listing them all.

A step gives its verdict on the rows where all its literals hold, and passes the others on. A DNF is a list
whose steps all say true. A CNF is one whose steps all say false, each where every literal of a clause fails.

Fitting is greedy, and fails only if no list fits (Rivest, 1987): take any step that is right on the examples
which it decides, set those aside, and repeat. If the steps all say the same, this is Valiant's elimination
(1984) of the terms or clauses that some example contradicts, except that the survivors are searched for as
they are needed. `learning/decision_list.py` is the slower form that courses teach.

For listing, a hypothesis is a linked list of steps, a *chain*. A simplest chain is a step in front of a
simplest chain. So the chains with t literals are found by putting each step in front of those with fewer, and
keeping the functions that are new.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, reduce
from itertools import accumulate, groupby, islice
from operator import and_, itemgetter, or_
from typing import ClassVar, NamedTuple, TypeAlias

from hypspace.data import Codes, Dataset, Domain, Instance
from hypspace.errors import LimitError
from hypspace.limits import RULE_NESTING, check_time
from hypspace.logic import FALSE, TRUE, Constant, If, Rule, all_of, any_of, literal
from hypspace.solvers.cover import without_spares
from hypspace.solvers.integers import as_mask, bits
from hypspace.spaces.conjunctions import Conjunctions, Disjunctions
from hypspace.versions import ClosedForm, Counted, KSpace, TruthTables
from hypspace.versions.closest import depth_first
from hypspace.versions.counting_space import ways_to_choose
from hypspace.versions.engines.listed import check_buildable, check_row_bits
from hypspace.versions.engines.literals import in_order
from hypspace.versions.hypotheses import with_features_on

# Groups of examples that the search for a K-term DNF remembers.
REMEMBERED_GROUPS = 100_000

# A truth table, the number of steps, the index of the first among all steps, and the rest of the chain.
# A chain of no steps has an index past the last, and ends in None.
# These are plain tuples, since there can be a million.
Chain: TypeAlias = tuple[int, int, int, "Chain | None"]
_MONOMIALS = "Sum(binomial(n, i), (i, 0, K))"
# The literals chosen so far, the rows that they cover, and the literals that may still be added.
_PartialTerm = tuple[list["LiteralRows"], int, Sequence["LiteralRows"]]


class LiteralRows(NamedTuple):
    """`Feature=value`, with a bit mask of the rows that it covers."""

    position: int
    rule: Rule
    rows: int


class DecisionStep(NamedTuple):
    """Some literals, the rows that all of them cover, and the verdict on those."""

    literals: Sequence[LiteralRows]
    rows: int
    verdict: bool

    @property
    def rules(self) -> list[Rule]:
        """The literals as rules, in column order."""
        return [lit.rule for lit in sorted(self.literals)]


def if_chain(cases: Sequence[tuple[Rule, bool]], otherwise: bool) -> Rule:
    """A decision list as one rule, given each test with its verdict."""
    rule: Rule = Constant(otherwise)
    for test, verdict in reversed(cases):
        rule = If(test, Constant(verdict), rule)
    return rule


def literals_on(domain: Domain, codes: Codes, *, failing: bool = False) -> list[LiteralRows]:
    """Every literal in column order, with the rows of codes that pass it, or else those `failing` it."""
    check_row_bits(len(codes), sum(len(feature.values) for feature in domain))
    literals: list[LiteralRows] = []
    for feature, column in zip(domain, codes.T, strict=True):
        for value in in_order(feature) if len(feature.values) > 1 else ():
            check_time()
            rows = as_mask((column == feature.code(value)) != failing)
            literals.append(LiteralRows(len(literals), literal(feature.name, value), rows))
    return literals


def common_rows(literals: Iterable[LiteralRows], rows: int) -> int:
    """Those of some rows that all the literals cover."""
    return reduce(and_, (lit.rows for lit in literals), rows)


def greedy_steps(
    data: Dataset, width: int, verdicts: Sequence[bool], *, failing: bool = False
) -> Iterator[DecisionStep]:
    """Steps of up to `width` literals, until the examples left have one label or no step is right on them."""
    literals = literals_on(data.domain, data.codes, failing=failing)
    left = {True: as_mask(data.positive), False: as_mask(~data.positive)}
    before = None
    while all(left.values()) and left != before:
        before = dict(left)
        for verdict in verdicts:
            for row in bits(left[verdict]):
                if not (left[verdict] >> row & 1 and left[not verdict]):
                    continue
                passed = [lit for lit in literals if lit.rows >> row & 1]
                chosen = _excluding(left[not verdict], left[verdict], passed, width)
                if chosen is not None:
                    rows = common_rows(chosen, left[verdict])
                    left[verdict] ^= rows
                    yield DecisionStep(chosen, rows, verdict)
                elif len(verdicts) == 1:
                    # The examples in its way are never set aside, so this row stays uncovered.
                    return


def last_verdict(steps: Iterable[DecisionStep], data: Dataset) -> bool | None:
    """The label of the examples that no step decides, or None if they have both."""
    decided = reduce(or_, (step.rows for step in steps), 0)
    positive, negative = as_mask(data.positive) & ~decided, as_mask(~data.positive) & ~decided
    return None if positive and negative else bool(positive)


def _excluding(
    wrong: int, right: int, literals: Sequence[LiteralRows], width: int
) -> list[LiteralRows] | None:
    """Up to `width` of the literals that cover no `wrong` row, and that try to keep the `right` ones."""

    def longer(node: _PartialTerm) -> Iterator[_PartialTerm]:
        chosen, rows, others = node
        bad, good = rows & wrong, rows & right
        scored = [((bad & lit.rows).bit_count(), (good & lit.rows).bit_count(), lit) for lit in others]
        scored = [score for score in scored if score[0] < bad.bit_count()]
        gains = sorted((bad.bit_count() - kept for kept, _, _ in scored), reverse=True)
        if sum(gains[: width - len(chosen)]) < bad.bit_count():
            return
        # Purest first. A literal that has been tried is left out of the later tries.
        useful = [lit for _, _, lit in sorted(scored, key=lambda score: (score[0] / score[1], -score[1]))]
        unavoidable = list(accumulate((lit.rows for lit in reversed(useful)), and_))[::-1]
        for index, lit in enumerate(useful):
            if bad & unavoidable[index]:
                return
            yield [*chosen, lit], rows & lit.rows, useful[index + 1 :]

    root: _PartialTerm = ([], wrong | right, literals)
    nodes = depth_first(root, longer)
    return next((needed_literals(chosen, wrong) for chosen, rows, _ in nodes if not rows & wrong), None)


def needed_literals(literals: Sequence[LiteralRows], wrong: int) -> list[LiteralRows]:
    """Of literals that together cover no `wrong` row, some that still do, with none to spare."""
    return list(without_spares(literals, lambda lit: ~lit.rows, wrong))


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
        """Some steps, and the verdict on the rows that they pass on, as a rule."""

    def width(self, domain: Domain) -> int:
        """The most literals in a step."""
        return self.k

    def length(self) -> float:
        """The most steps in a chain."""
        return math.inf

    def witness(self, data: Dataset) -> Rule | None:
        steps = self.fitting_steps(data)
        otherwise = last_verdict(steps, data)
        return None if otherwise is None else self.to_rule(steps, otherwise)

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
            return self.to_rule(chosen, chain[0] != 0)

        return TruthTables.of_masks(domain, self._members(steps, domain), to_rule)

    def size_lower_bound(self, domain: Domain) -> int:
        """A lower bound on the size, to give up at once.

        Take the steps that test one value each of some features, the same number for all, and never the
        first value. Each takes a row that no other does, so each set of them is another function.
        """
        choices = [1 if self.failing and each.values[1:] else len(each.values) - 1 for each in domain]
        free = min(max(ways_to_choose(choices, self.width(domain))), 10**6)
        return sum(math.comb(free, size) for size in range(int(min(self.length(), free, 32)) + 1))

    def _terms(self, domain: Domain) -> list[tuple[tuple[LiteralRows, ...], int]]:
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
        return terms[1:]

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
        return TRUE if otherwise else any_of(all_of(step.rules) for step in steps)


class KCnf(RuleListSpace):
    """Conjunctions of clauses with at most K literals each. One feature may recur in a clause."""

    pattern = "K-cnf"
    nouns = ("K-CNF", "K-CNFs")
    meaning = "joins clauses with `and`, where a clause joins at most K tests with `or`"
    verdicts = (False,)
    failing = True
    small: ClassVar = {1: (Conjunctions.size_in_n, Conjunctions.vc_in_n)}

    def to_rule(self, steps: Sequence[DecisionStep], otherwise: bool) -> Rule:
        return all_of(any_of(step.rules) for step in steps) if otherwise else FALSE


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

    def fits(self, data: Dataset) -> bool:
        """This is known even where the list is too long to write."""
        return last_verdict(self.fitting_steps(data), data) is not None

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

    def witness(self, data: Dataset) -> Rule | None:
        # Even `true` takes a term.
        return super().witness(data) if self.k or not data.positive.any() else None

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
