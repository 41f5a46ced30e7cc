"""Find-S: the most specific conjunction that accepts every positive row."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from hypspace.logic.names import EMPTY_MARKS
from hypspace.teaching.verify.tables import ENJOY_SPORT, TrialTable
from hypspace.teaching.verify.task import Objection, Task, UnreadableResult
from hypspace.textbook.find_s import ANY, EMPTY, Examples, Hypothesis, accepts, find_s

NONE_IS_ANY = "None stands for any value"


def read_hypotheses(result: Any, table: TrialTable, layout: str) -> list[Hypothesis]:
    """One hypothesis or a collection of them, without those that accept nothing."""
    if isinstance(result, str) and result[:1] in ("<", "⟨", "(", "[") and result[-1] in ">⟩)]":
        result = [slot.strip(" '\"") for slot in result[1:-1].split(",")]
    # Code says in words, or with None, that there is no hypothesis.
    if result is None or result is False or isinstance(result, str):
        return []
    if isinstance(result, dict):
        keys = table.names if set(result) <= set(table.names) else range(table.width)
        if not set(result) <= set(keys):
            raise UnreadableResult
        result = [result.get(key, ANY) for key in keys]
    if not isinstance(result, list):
        raise UnreadableResult
    if all(isinstance(each, list | dict) or str(each)[:1] in ("<", "⟨") for each in result):
        return [h for each in result for h in read_hypotheses(each, table, layout)]
    # Some code keeps the label's column.
    if len(result) == table.width + 1 and result[-1] == table.labels[0]:
        result = result[:-1]
    if len(result) != table.width:
        if all(str(slot).lower() in EMPTY_MARKS for slot in result) and len(result) == 1:
            return []
        raise UnreadableResult(f"A hypothesis has {len(result)} slots, and a row has {table.width}.")
    h = tuple(_constraint(slot, values, layout) for slot, values in zip(result, table.values, strict=True))
    return [] if EMPTY in h else [h]


def _constraint(slot: Any, values: tuple[Any, ...], layout: str) -> Any:
    text = str(slot)
    for value in values:
        if text.lower() == str(value).lower() or (isinstance(slot, float) and slot == value):
            return value
    if text.lower() in (ANY, "*", "any") or (slot is None and NONE_IS_ANY in layout):
        return ANY
    return EMPTY if text.lower() in EMPTY_MARKS or slot == [] else text


def meanings(hypotheses: Iterable[Hypothesis], table: TrialTable) -> frozenset[Hypothesis]:
    """Hypotheses as a set. Where all rows share a value, to require it means the same on them as `?`."""
    columns = [set(column) for column in zip(*(x for x, _ in table.examples), strict=True)]
    return frozenset(
        tuple(ANY if column == {slot} else slot for slot, column in zip(h, columns, strict=True))
        for h in hypotheses
        if EMPTY not in h
    )


def shown(hypotheses: Iterable[Hypothesis]) -> str:
    """Hypotheses as Mitchell's vectors."""
    return "  ".join(f"<{', '.join(map(str, h))}>" for h in hypotheses) or "none"


def row_names(table: TrialTable) -> list[str]:
    """What to call the start and each row in a table of steps."""
    return ["the start", *(f"row {n} ({'+' if y else '-'})" for n, (_, y) in enumerate(table.examples, 1))]


def most_specific(table: TrialTable) -> Hypothesis:
    """Find-S's answer."""
    return list(find_s(table.examples, table.width))[-1]


def _last(examples: Examples, table: TrialTable) -> frozenset[Hypothesis]:
    return meanings(list(find_s(examples, table.width))[-1:], table)


def _positives(table: TrialTable) -> Examples:
    return [example for example in table.examples if example[1]]


def _zero_is_empty(table: TrialTable) -> frozenset[Hypothesis]:
    h: list[Any] = ["0"] * table.width
    for x, _ in _positives(table):
        h = [value if slot in ("0", value) else ANY for slot, value in zip(h, x, strict=True)]
    return meanings(read_hypotheses(h, table, ""), table)


def _by_letters(table: TrialTable) -> frozenset[Hypothesis]:
    columns = zip(*(map(str, x) for x, _ in _positives(table)), strict=True)
    h = tuple(c[0] if all(v.startswith(c[0]) or c[0].startswith(v) for v in c) else ANY for c in columns)
    return meanings([h] if h else [], table)


# The mistakes that can also spoil the S of candidate elimination.
WRONG_GENERALISING: dict[str, Callable[[TrialTable], frozenset[Hypothesis]]] = {
    "it takes the first row to be positive": lambda t: _last([(t.examples[0][0], True), *t.examples], t),
    "it generalises on negative rows too": lambda t: _last([(x, True) for x, _ in t.examples], t),
    "it skips the first row": lambda t: _last(t.examples[1:], t),
    "it skips the last row": lambda t: _last(t.examples[:-1], t),
    "it uses '0' as its empty mark, which is also a value here": _zero_is_empty,
    "it compares values letter by letter, or with `in`": _by_letters,
}


class ConjunctionTask(Task):
    """A task whose result is made of conjunctions."""

    textbook_table = ENJOY_SPORT
    layouts = ("", NONE_IS_ANY)
    judges_predictions = False

    def excuse(self, result: Any, table: TrialTable) -> str | None:
        return None if True in table.classes else "When no row is positive"


class FindSTask(ConjunctionTask):
    name = "find-s"
    returns = "one hypothesis, such as ['Sunny', '?', 'Strong']"
    mistakes: ClassVar = {
        "it returns inside its loop, at the first positive row": lambda t: _last(_positives(t)[:1], t),
        "it returns inside its loop, at the second positive row": lambda t: _last(_positives(t)[:2], t),
        "it returns inside its loop, after the first row": lambda t: _last(t.examples[:1], t),
        **WRONG_GENERALISING,
    }

    def allows_no_result(self, table: TrialTable) -> bool:
        """Some courses add a check that the hypothesis rejects the negative rows."""
        return any(accepts(most_specific(table), x) for x, positive in table.examples if not positive)

    def read(self, result: Any, table: TrialTable, layout: str) -> frozenset[Hypothesis]:
        # The hypothesis may be the last step of its history.
        return meanings(read_hypotheses(result, table, layout)[-1:], table)

    def judge(self, answer: frozenset[Hypothesis], table: TrialTable) -> Objection | None:
        if answer == _last(table.examples, table) or (not answer and self.allows_no_result(table)):
            return None
        for number, (x, positive) in enumerate(table.examples, 1):
            if positive and not any(accepts(h, x) for h in answer):
                return Objection("too-specific", f"The hypothesis rejects row {number}, which is positive.")
        return Objection("too-general", "A more specific hypothesis also accepts every positive row.")

    def expected(self, table: TrialTable) -> Any:
        return list(most_specific(table))

    def steps(self, table: TrialTable) -> list[list[str]]:
        steps = zip(row_names(table), find_s(table.examples, table.width), strict=True)
        return [["after", "h"], *([name, shown([h])] for name, h in steps)]


TASK = FindSTask()
