"""Entropy, in bits."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, ClassVar

from hypspace.teaching.verify.tables import ENJOY_SPORT, PLAY_TENNIS, TrialTable
from hypspace.teaching.verify.task import Objection, Task, UnreadableResult
from hypspace.textbook.id3 import entropy

# Code may round to two decimals, and do so more than once.
TOLERANCE = 0.011


class NumberTask(Task):
    """A task whose result is one number."""

    returns = "a number of bits"
    extras: Sequence[str] = ("label name", "label index", "classes", "header", "total", "base", "none")
    order_matters = judges_predictions = False

    def read(self, result: Any, table: Any, layout: str) -> float:
        if isinstance(result, bool) or not isinstance(result, Real):
            raise UnreadableResult
        return float(result)

    def same(self, answer: float, other: float) -> bool:
        return abs(answer - other) <= TOLERANCE

    def is_telltale(self, mistake: str, roles: set[str]) -> bool:
        """A further argument may be one that chooses the unit or the measure."""
        return len(roles) == min(map(len, self.inputs))

    def judge(self, answer: float, table: TrialTable) -> Objection | None:
        if self.same(answer, right := self.expected(table)):
            return None
        kind = "not-a-number" if math.isnan(answer) else "wrong-value"
        of = table.names[table.asked] if self.name == "gain" else "these labels"
        hint = " 0·log 0 counts as 0." if len(table.classes) == 1 else ""
        return Objection(kind, f"The {self.name} of {of} is {right:.3f} bits.{hint}")


def bits(table: TrialTable) -> float:
    """The entropy of a table's labels, which is never -0."""
    return entropy(table.named_examples) + 0.0


def _proportions(table: TrialTable) -> list[float]:
    return [count / len(table.examples) for count in Counter(y for _, y in table.examples).values()]


class EntropyTask(NumberTask):
    name = "entropy"
    textbook_table = PLAY_TENNIS
    companions = (ENJOY_SPORT,)
    starter = ("y",)
    inputs = (
        {"y"},
        *Task.inputs[:3],
        {"counts"},
        {"proportions"},
        {"counts above 0"},
        {"proportions above 0"},
        {"positives", "negatives"},
        {"positives", "total"},
        {"proportion"},
        {"proportion", "negative proportion"},
    )
    mistakes: ClassVar = {
        "it takes natural logarithms, not those to base 2": lambda t: bits(t) * math.log(2),
        "it takes logarithms to base 10, not 2": lambda t: bits(t) * math.log10(2),
        "it leaves out the minus sign": lambda t: -bits(t),
        "it does not weight each logarithm by its proportion": lambda t: (
            -sum(map(math.log2, _proportions(t)))
        ),
        "it adds up the first label's term only": lambda t: (
            -_proportions(t)[0] * math.log2(_proportions(t)[0])
        ),
        "it computes the Gini index": lambda t: 1 - sum(p * p for p in _proportions(t)),
    }

    def cases(self, table: TrialTable) -> Iterable[TrialTable]:
        """The features do not matter, so the small tables on two of them add nothing."""
        return [table] if table.width != 2 else []

    def expected(self, table: TrialTable) -> float:
        return round(bits(table), 6)

    def steps(self, table: TrialTable) -> list[list[str]]:
        counts, total = Counter(row[-1] for row in table.rows), len(table.examples)
        terms = [
            [str(y), f"{n}/{total}", f"{n / total * math.log2(total / n):.3f}"] for y, n in counts.items()
        ]
        return [["label", "p", "-p·log2 p"], *terms, ["sum", "", f"{bits(table):.3f}"]]


TASK = EntropyTask()
