"""The result of verifying some code, and how it reads."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hypspace.errors import Advice, TimeLimitError, advised
from hypspace.limits import Incomplete
from hypspace.report import Block, FileName, Heading, Inline, Report, Result, Table, Text, Tone, plural
from hypspace.report.result import facts_of
from hypspace.report.text import shortened
from hypspace.teaching.grading import GradescopeTest, gradescope_results
from hypspace.teaching.verify.guard import ENDLESS, Crash
from hypspace.teaching.verify.tables import TrialTable
from hypspace.teaching.verify.task import FittedModel, Objection, Task

# The most items of a list, and characters of a result, that are shown.
_LONGEST_LIST, _LONGEST = 200, 600
_TOO_SLOW = "the code is too slow to be tried on every table"
_MORE_TIME = Advice("allow more time with {}", time_limit=...)


@dataclass(frozen=True)
class RoundResult:
    """How many of a round's `tables` were `tried`, and on how many of those the code `failed`."""

    name: str
    tried: int
    tables: int
    failed: int

    @property
    def passed(self) -> bool | None:
        """None if the round was cut short with no fault found."""
        if self.failed:
            return False
        return True if self.tried == self.tables else None

    def facts(self) -> dict[str, Any]:
        return facts_of(self, "name", "passed", "tried", "tables", "failed")

    def cells(self) -> list[Inline]:
        """Its name, the tables that were tried, and its outcome."""
        tried = f"{self.tried:,} of {self.tables:,}" if self.tried < self.tables else f"{self.tried:,}"
        if self.passed is None:
            return [self.name, tried, Text("not finished" if self.tried else "not tried", tone=Tone.QUIET)]
        outcome = "right" if self.passed else f"wrong on {self.failed:,}"
        return [self.name, tried, Text(outcome, tone=Tone.of(self.passed))]


@dataclass(frozen=True)
class Fault:
    """One kind of fault, on the smallest table that shows it. `lines` of Python show it again."""

    kind: str
    reason: str
    trial_table: TrialTable
    # What came back, or else what happened.
    got: Any
    crash: Crash | None
    expected: Any
    steps: list[list[str]]
    round: str = ""
    mistakes: Sequence[str] = ()
    lines: Sequence[str] = ()

    @classmethod
    def of(cls, task: Task, table: TrialTable, result: Any, objection: Objection) -> "Fault":
        """What is wrong with a result, beside the right one and its working."""
        got, crash = (str(result), result) if isinstance(result, Crash) else (shown(result), None)
        return cls(
            objection.kind, objection.reason, table, got, crash, task.expected(table), task.steps(table)
        )

    @property
    def table(self) -> list[list[Any]]:
        """The rows as the code was given them, with the label last."""
        return self.trial_table.rows

    def facts(self) -> dict[str, Any]:
        return facts_of(self, "kind", "table", "expected", "got", "reason", "round", "mistakes", "lines")

    def blocks(self, heading: str) -> Iterator[Block]:
        yield Heading(f"{heading}: {self.kind} ({self.round})" if self.round else f"{heading}: {self.kind}")
        yield Text(self.reason)
        if self.crash and self.crash.line:
            yield Text(f"At {self.crash.location}: ", _code(self.crash.line))
        if self.kind == ENDLESS:
            yield Text(advised("The code may only be slow", _MORE_TIME) + ".", tone=Tone.QUIET)
        if self.mistakes:
            yield Text(Text("Likely mistake: ", tone=Tone.STRONG), "; or ".join(self.mistakes) + ".")
        rows = [[str(number), *map(str, row)] for number, row in enumerate(self.table, 1)]
        yield Table(["row", *self.trial_table.names, self.trial_table.label_name], rows, align="r")
        if not self.crash:
            yield Text("It returned: ", _code(repr(self.got)))
        yield Text("A right result: ", _code(repr(self.expected)))
        yield Text("The textbook's steps:", apart=True)
        yield Table(self.steps[0], self.steps[1:])
        if self.lines:
            yield Text("To see it again:")
            yield from (Text(line, tone=Tone.CODE) for line in self.lines)


def _code(text: str) -> Text:
    return Text(shortened(text, _LONGEST), tone=Tone.CODE)


def shown(result: Any) -> Any:
    """A result as data that JSON can hold, with nothing of the student's own classes in it."""
    if isinstance(result, FittedModel):
        predictions = {} if result.predictions is None else {"predictions": result.predictions}
        return shown({**predictions, **result.parts})
    if isinstance(result, dict):
        return {key if type(key) in (str, int, bool) else str(key): shown(result[key]) for key in result}
    if isinstance(result, list):
        items = list(map(shown, result[:_LONGEST_LIST]))
        return [*items, "…"] if len(result) > _LONGEST_LIST else items
    if isinstance(result, float):
        return result if math.isfinite(result) else str(result)
    return result if type(result) in (str, bool, int, type(None)) else f"<{type(result).__name__}>"


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    """True if every table was tried, and no fault found. That is no proof: `rounds` says what was tried.

    If the search was cut short with no fault found, `passed` is None, and asking for the truth is an error.
    """

    title = "Is the code right?"

    name: str
    task: str
    call: str
    rounds: Sequence[RoundResult]
    faults: Sequence[Fault]
    notes: Sequence[str] = ()
    source: FileName | None = None

    @property
    def passed(self) -> bool | None:
        if self.faults:
            return False
        return True if all(each.passed for each in self.rounds) else None

    @property
    def tried(self) -> int:
        """The number of tables that the code was tried on."""
        return sum(each.tried for each in self.rounds)

    def __bool__(self) -> bool:
        if self.passed is None:
            raise TimeLimitError(_TOO_SLOW, _MORE_TIME)
        return self.passed

    def blocks(self) -> Iterator[Block]:
        """The verdict, the call, each fault, and what was tried."""
        subject = f"{self.name} as {self.task}"
        if self.passed:
            tried = f" {subject} is right on the {plural(self.tried, 'table')} tried. That is no proof."
            yield Text(Text("Passed.", tone=Tone.POSITIVE), tried)
        elif self.passed is None:
            tables = sum(each.tables for each in self.rounds)
            tried = f" {subject} shows no fault on {self.tried:,} of {tables:,} tables, but time ran out."
            yield Text(Text("Not decided.", tone=Tone.STRONG), tried)
        else:
            found = f" {subject} shows {plural(len(self.faults), 'kind of fault', 'kinds of fault')}."
            yield Text(Text("Failed.", tone=Tone.NEGATIVE), found)
        yield Text(f"Called with {self.call}.", tone=Tone.QUIET)
        yield from (Text(f"Note: {note}") for note in self.notes)
        for number, fault in enumerate(self.faults, 1):
            yield from fault.blocks(f"Fault {number}")
        if self.rounds:
            yield Heading("What was tried")
            yield Table(["round", "tables", "result"], [each.cells() for each in self.rounds], align="lr")

    def _sources(self) -> Sequence[FileName]:
        return [self.source] if self.source else []

    @property
    def incomplete(self) -> Sequence[Incomplete]:
        return [Incomplete("passed", advised(_TOO_SLOW, _MORE_TIME))] if self.passed is None else []

    def facts(self) -> dict[str, Any]:
        return facts_of(self, "passed", "tried", "task", "call", "notes", "rounds", "faults")

    def to_gradescope(self) -> str:
        """Gradescope's results.json, with a test worth one point for each round that was finished."""
        tests = []
        for each in self.rounds:
            name, tried, outcome = each.cells()
            faults = (
                block for fault in self.faults if fault.round == name for block in fault.blocks("Fault")
            )
            report = Report("", (Text("Tables tried: ", tried, ". Result: ", outcome, "."), *faults))
            tests.append(GradescopeTest(each.name, 1 if each.passed else 0, 1, str(report)))
        return gradescope_results(tests, str(self))
