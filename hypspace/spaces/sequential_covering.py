"""Fitting a decision list greedily, which fails only if no list fits (Rivest, 1987).

A step gives its verdict on the rows where all its literals hold, and passes the others on. A DNF is a list
whose steps all say true. A CNF is one whose steps all say false, each where every literal of a clause fails.

Take any step that is right on the examples which it decides, set those aside, and repeat. If the steps all
say the same, this is Valiant's elimination (1984) of the terms or clauses that some example contradicts,
except that the survivors are searched for as they are needed instead of being listed.

`learning/decision_list.py` is the slower form that courses teach, which takes the shortest and widest step.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import accumulate
from operator import and_, or_
from typing import NamedTuple

from hypspace.data import Codes, Dataset, Domain
from hypspace.errors import Advice, LimitError
from hypspace.limits import check_time
from hypspace.logic.rules import Constant, If, Rule, literal
from hypspace.solvers.cover import without_spares
from hypspace.solvers.integers import as_mask, bits
from hypspace.versions.closest import depth_first
from hypspace.versions.engines.counting_rule import in_order

# Rows times literals, when a search keeps the rows that each literal covers.
ROW_BITS = 1_000_000_000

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
        return [lit.rule for lit in sorted(self.literals, key=lambda lit: lit.position)]


def if_chain(cases: Sequence[tuple[Rule, bool]], otherwise: bool) -> Rule:
    """A decision list as one rule, given each test with its verdict."""
    rule: Rule = Constant(otherwise)
    for test, verdict in reversed(cases):
        rule = If(test, Constant(verdict), rule)
    return rule


def check_row_bits(rows: int, literals: int) -> None:
    """Refuse to keep a bit for each row and literal. With decimal columns, that grows as the rows squared."""
    if rows * literals > ROW_BITS:
        raise LimitError(
            f"{rows:,} rows by {literals:,} literals of the form Feature=value are past the limit of "
            f"{ROW_BITS // 8_000_000} MB",
            Advice("cut the numbers into ranges with {}", bins=...),
        )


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
    return without_spares(literals, lambda lit: ~lit.rows, wrong)
