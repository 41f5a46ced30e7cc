"""Rivest's greedy learner of decision lists (1987).

Find a test, a conjunction of at most K literals, such that the remaining rows that pass it all have one
label. Add it to the list, set those rows aside, and repeat. It gets stuck only if no list is consistent.

This tries every test, to choose as courses do. `spaces/rule_lists.py` takes any test that
works, which is faster when the question is only whether some list is consistent.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from hypspace.data import Dataset, NumericFeature
from hypspace.errors import listing
from hypspace.learning.learned import Learned
from hypspace.learning.settings import Settings
from hypspace.limits import RULE_NESTING, check_time
from hypspace.logic import Constant, Rule, Truths, all_of, compare, evaluate, literal
from hypspace.report import Block, Inline, Table, Text, Tone, facts_of, plural
from hypspace.solvers.integers import as_mask, bits
from hypspace.spaces.rule_lists import LiteralRows, common_rows, if_chain
from hypspace.versions.engines.listed import check_row_bits
from hypspace.versions.engines.literals import in_order

# A conjunction of literals. The `position` of each is its column.
Test = Sequence[LiteralRows]


@dataclass(frozen=True)
class Decision:
    """A line of a decision list: its test and label, the rows that it decides, and how many tests tie."""

    test: Rule
    label: bool
    rows: tuple[int, ...]
    ties: int = 0


def run_decision_list(data: Dataset, settings: Settings, width: int = 1) -> "LearnedList":
    """Learn a list whose tests have at most `width` literals.

    >>> from hypspace import truth_table
    >>> run_decision_list(truth_table("a or b"), Settings()).rule
    if a then true else if b then true else false
    """

    def numbers(rows: int) -> tuple[int, ...]:
        return tuple(dict.fromkeys(data.numbers[list(bits(rows))].tolist()))

    literals, positive, left = list(_literals(data)), as_mask(data.positive), (1 << len(data)) - 1
    # A shortest test has at most two literals on a feature, which bound a number from both sides.
    longest = min(width, 2 * len(data.domain))
    steps: list[Decision] = []
    while left and (tied := _best_tests(literals, longest, left, positive)):
        test = min(tied, key=lambda test: [lit.position for lit in test])
        conjunction, rows = all_of(lit.rule for lit in test), common_rows(test, left)
        steps.append(Decision(conjunction, bool(rows & positive), numbers(rows), len(tied) - 1))
        left &= ~rows
        # A literal that all or none of the remaining rows pass is in no shortest test.
        literals = [lit for lit in literals if lit.rows & left not in (0, left)]
    if left:
        lead = (left & positive).bit_count() - (left & ~positive).bit_count()
        steps.append(Decision(Constant(True), lead > 0 if lead else bool(data.positive[0]), numbers(left)))
    method = (
        f"Rivest's greedy decision list, with at most {plural(width, 'literal')} in a test. It prefers a "
        "shorter test, then one that covers more rows, then earlier columns."
    )
    return LearnedList(data, method, not left, width, steps=tuple(steps))


def _best_tests(literals: Test, longest: int, left: int, positive: int) -> list[Test]:
    """Of the shortest tests whose rows all have one label, those that cover the most rows."""
    best: list[Test] = []
    most = 1
    for size in range(longest + 1):
        for number, test in enumerate(combinations(literals, size)):
            if not number % 1024:
                check_time(f"{left.bit_count():,} rows left")
            rows = common_rows(test, left)
            if rows & positive in (0, rows) and rows.bit_count() >= most:
                if rows.bit_count() > most:
                    best, most = [], rows.bit_count()
                best.append(test)
        if best:
            break
    return best


def _literals(data: Dataset) -> Iterator[LiteralRows]:
    """`x` and `¬x`, `Feature=value`, and `x <= t` and `x > t` for each t halfway between two numbers."""
    check_row_bits(len(data), sum(len(feature.values) for feature in data.domain))
    for index, (feature, column) in enumerate(zip(data.domain, data.codes.T, strict=True)):
        if not isinstance(feature, NumericFeature):
            for value in in_order(feature):
                check_time()
                yield LiteralRows(index, literal(feature.name, value), as_mask(column == feature.code(value)))
            continue
        values: Any = feature.values
        for low, high in pairwise(np.unique(column).tolist()):
            check_time()
            cut = (values[low] + values[high]) / 2
            yield LiteralRows(index, compare(feature.name, "<=", cut), as_mask(column <= low))
            yield LiteralRows(index, compare(feature.name, ">", cut), as_mask(column > low))


@dataclass(frozen=True, repr=False)
class LearnedList(Learned):
    """A decision list. If no list is `consistent`, the last of its `steps` takes the majority of the rest."""

    consistent: bool
    width: int

    @cached_property
    def rule(self) -> Rule | None:
        cases = [(step.test, step.label) for step in self.steps[:-1]]
        return if_chain(cases, self.steps[-1].label) if len(self.steps) < RULE_NESTING else None

    def accepts(self, data: Dataset) -> Truths:
        labels = np.zeros(len(data), bool)
        for step in reversed(self.steps):
            check_time()
            labels[evaluate(step.test, data.domain, data.codes)] = step.label
        return labels

    def outcome(self) -> Iterator[Block]:
        if not self.consistent:
            yield Text(
                f"No {self.width}-decision list is consistent: every test passes both classes of the last "
                f"{len(self.steps[-1].rows):,} rows, or none of them. They get their majority.",
                tone=Tone.NEGATIVE,
            )

    def working(self) -> Iterator[Block]:
        rows: list[list[Inline]] = []
        for number, step in enumerate(self.steps[: self.limit], 1):
            test = "otherwise" if number == len(self.steps) else step.test.formula()
            label = Text(self.data.target.spell(step.label), tone=Tone.of(step.label))
            ties = f"ties with {plural(step.ties, 'later test')}" if step.ties else ""
            rows.append([str(number), test, label, listing(step.rows, max(self.limit // 2, 1)), ties])
        table = Table(["step", "test", self.data.target.name, "rows", ""], rows, align="r")
        yield from self.show_steps("Tests, and the rows that each decides", table)

    def step_facts(self, step: Decision) -> dict[str, Any]:
        return facts_of(step, "test", "rows", "ties") | {"prediction": self.data.target.spell(step.label)}

    def facts(self) -> dict[str, Any]:
        return super().facts() | facts_of(self, "consistent")
