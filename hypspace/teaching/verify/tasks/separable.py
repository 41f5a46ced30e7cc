"""Linear separability: whether some threshold rule is consistent with a table."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar

from hypspace.data import Dataset, Domain, NumericFeature
from hypspace.linear import separate
from hypspace.teaching.verify.tables import AND_TABLE, TrialTable
from hypspace.teaching.verify.task import Objection, Task, UnreadableResult
from hypspace.teaching.verify.tasks.perceptron import TASK as PERCEPTRON
from hypspace.teaching.verify.tasks.perceptron import needs_few_passes
from hypspace.textbook.separability import inequalities


@lru_cache(maxsize=1024)
def _solved(examples: frozenset[Any]) -> bool:
    rows = sorted(examples)
    columns = zip(*(x for x, _ in rows), strict=True)
    domain = Domain(NumericFeature(f"x{index}", column) for index, column in enumerate(columns))
    return bool(separate(Dataset.from_rows(domain, [x for x, _ in rows], [y for _, y in rows])))


def _is_separable(table: TrialTable) -> bool:
    if table.is_contradictory:
        return False
    return needs_few_passes(table.examples) or _solved(frozenset(table.examples))


def _through_origin(table: TrialTable) -> bool:
    mirrored = [(tuple(-value for value in x), not positive) for x, positive in table.examples]
    return _is_separable(TrialTable.of([*table.examples, *mirrored]))


def _by_one_feature(table: TrialTable) -> bool:
    columns = range(table.width)
    return any(_is_separable(TrialTable.of([([x[i]], y) for x, y in table.examples])) for i in columns)


class SeparableTask(Task):
    name = "separable"
    textbook_table = AND_TABLE
    returns = "True or False"
    # True alone shows nothing about a call.
    companions = (TrialTable.parse("00- 01+ 10+ 11-"),)
    starter, extras = PERCEPTRON.starter, PERCEPTRON.extras
    is_numeric = True
    order_matters = judges_predictions = False
    mistakes: ClassVar = {
        "it has no bias, so its boundary goes through the origin": _through_origin,
        "it only tries a threshold on one feature": _by_one_feature,
        "it allows rows on the boundary, so zero weights separate everything": lambda table: True,
        "it only checks that no instance has both labels": lambda table: not table.is_contradictory,
    }

    def cases(self, table: TrialTable) -> Iterable[TrialTable]:
        """Code that runs a perceptron for a while is not asked about tables that need many passes."""
        is_fair = len(table.classes) == 2 and (not _is_separable(table) or needs_few_passes(table.examples))
        return [table] if is_fair else []

    def read(self, result: Any, table: TrialTable, layout: str) -> bool:
        """A truth value, perhaps beside weights; or weights, and None if there are none."""
        items = list(result.values()) if isinstance(result, dict) else result
        items = items if isinstance(items, list) else [result]
        if truths := [item for item in items if isinstance(item, bool)]:
            return truths[0]
        if isinstance(result, str) and "separable" in result.lower():
            return not any(word in result.lower() for word in ("not", "non", "insep"))
        if isinstance(result, list | dict | None):
            return any(item is not None for item in items[:1])
        if (truth := table.read_label(result)) is None:
            raise UnreadableResult
        return truth

    def judge(self, answer: bool, table: TrialTable) -> Objection | None:
        if answer == _is_separable(table):
            return None
        if answer:
            return Objection("false-yes", "The rows are not separable: no weights meet the needs below.")
        w, b = PERCEPTRON.expected(table).values()
        return Objection("false-no", f"The rows are separable, by w = {w} and b = {b}.")

    def expected(self, table: TrialTable) -> bool:
        return _is_separable(table)

    def steps(self, table: TrialTable) -> list[list[str]]:
        unknowns = [*(f"w{number}" for number in range(1, table.width + 1)), "θ"]
        rows = [["row", "what it needs: y·(w·x - θ) >= 1"]]
        for number, coefficients in enumerate(inequalities(table.examples), 1):
            terms = [f"{c}·{name}" for c, name in zip(coefficients, unknowns, strict=True) if c]
            rows.append([str(number), " + ".join(terms).replace("+ -", "- ") + " >= 1"])
        return rows


TASK = SeparableTask()
