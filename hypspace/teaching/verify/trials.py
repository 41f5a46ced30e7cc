"""Trying a call: on one table, and on every round, to find the smallest table with each kind of fault."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from time import process_time
from typing import Any

from hypspace.errors import InputError
from hypspace.teaching.verify.calls import PASSES, PREDICT, Argument, Call
from hypspace.teaching.verify.guard import ENDLESS, Crash
from hypspace.teaching.verify.implementation import Implementation
from hypspace.teaching.verify.tables import SPELLINGS, TrialTable
from hypspace.teaching.verify.task import CONVENTION, Objection, Reading, UnreadableResult
from hypspace.teaching.verify.verdict import Fault, RoundResult, Verdict

# The factor by which a learner gets more passes before it is called wrong.
MORE_PASSES = 50
# The numbers of features that code with a fixed number of them is tried on.
WIDTHS = range(1, 9)
# The time for all rounds, as a multiple of the time limit, and the faulty tables after which a round stops.
ROUNDS_SHARE, FAULTY_TABLES = 3, 200
# Code that needs this share of a call's time on some table is slow. If it runs out, that is no endless loop.
_SLOW = 0.1


@dataclass(frozen=True)
class Trial:
    """What a call gave for a table, what is wrong with it, and its meaning if it could be read."""

    call: Call
    table: TrialTable
    result: Any
    objection: Objection | None = None
    answer: Any = None
    # Whether the code gave a result of a known shape.
    was_read: bool = False
    round: str = ""

    @property
    def is_fault(self) -> bool:
        return self.objection is not None and self.objection.kind != CONVENTION

    @property
    def crash(self) -> Crash | None:
        return self.result if isinstance(self.result, Crash) else None

    @property
    def is_endless(self) -> bool:
        return self.key[0] == ENDLESS

    @property
    def key(self) -> tuple[str, str]:
        """Faults with one key count as the same."""
        return (self.objection.kind, self.objection.topic) if self.objection else ("", "")


def faulty(trials: Iterable[Trial]) -> list[Trial]:
    """Those of some trials that show a fault."""
    return [trial for trial in trials if trial.is_fault]


class Examiner:
    """Judges the calls of some code. `undefined` says of each name that its file left undefined, why."""

    def __init__(self, code: Implementation, undefined: Mapping[str, str]) -> None:
        self.code, self.task, self.guard, self.undefined = code, code.task, code.guard, undefined
        self.results: dict[Any, Any] = {}

    def cases(self, call: Call, tables: Iterable[TrialTable]) -> list[TrialTable]:
        """The task's questions about some tables, in the spelling of a call."""
        cases = (case for table in tables for case in self.task.cases(call.as_given(table)))
        return list(filter(call.suits, cases))

    def result(self, call: Call, table: TrialTable, passes: int = PASSES) -> Any:
        """What a call gives. It is made once, though its result is read in many ways."""
        # The labels' text keeps True apart from 1.
        key = replace(call, reading=Reading()), repr(call.labels), table, passes
        if key not in self.results:
            self.results[key] = self.code.run(call, table, passes)
        return self.results[key]

    def trial(self, call: Call, table: TrialTable, *, may_retry: bool = True) -> Trial:
        """Try a table. If `may_retry`, a learner that may have stopped too soon is given more passes."""
        result = self.result(call, table)
        if isinstance(result, Argument):
            return self._with_late_argument(call, result, table)
        trial = self._judged(call, table, result)
        if not trial.is_fault or trial.is_endless:
            return trial
        if may_retry and trial.was_read and self.task.deserves_more_passes(trial.answer, table):
            return self._with_more_passes(trial)
        if case := self.task.excuse(result, table):
            what = f"it gives no result: {trial.crash}" if trial.crash else "its result is not the book's"
            reason = f"{case}, {what}. Courses differ on this case."
            return replace(trial, objection=Objection(CONVENTION, reason, case))
        return trial

    def _judged(self, call: Call, table: TrialTable, result: Any) -> Trial:
        if isinstance(result, Crash):
            is_allowed = result.is_deliberate and self.task.allows_no_result(table)
            return Trial(call, table, result, None if is_allowed else objection_to(result))
        try:
            answer = self.task.read(call.reading.part_of(result), table, call.reading.layout)
        except UnreadableResult as error:
            reason = str(error) or f"The result is not {self.task.returns}."
            return Trial(call, table, result, Objection("shape", reason))
        return Trial(call, table, result, self.task.judge(answer, table), answer, was_read=True)

    def _with_late_argument(self, call: Call, argument: Argument, table: TrialTable) -> Trial:
        """The best trial of a call whose open argument is used on some tables only."""
        if argument is PREDICT:
            return self.trial(replace(call, asks="one instance"), table)
        trials = []
        # A label that is chosen for each table would answer for the code.
        for role in self.task.extras:
            if role not in ("positive", "negative"):
                trials.append(self.trial(call.giving(argument, role), table))
                if not trials[-1].is_fault:
                    return trials[-1]
        return max(trials, key=lambda trial: trial.was_read)

    def _with_more_passes(self, trial: Trial) -> Trial:
        """A trial after more passes. Those of an argument were ours to limit; the code's own get a note."""
        call, table = trial.call, trial.table
        if "passes" in call.roles:
            longer = self.result(call, table, PASSES * MORE_PASSES)
            if not self._judged(call, table, longer).is_fault:
                return replace(trial, objection=None)
        repeated = self.result(call, replace(table, examples=table.examples * MORE_PASSES))
        if predictions := getattr(repeated, "predictions", None):
            repeated = replace(repeated, predictions=predictions[: len(table.examples)])
        if self._judged(call, table, repeated).is_fault:
            return trial
        note = "it needed more passes than it takes, and separated the rows once it was given them"
        return replace(trial, objection=Objection(CONVENTION, f"On some tables {note}."))

    def mistakes(self, trials: Sequence[Trial]) -> list[str]:
        """The known mistakes that give the code's own result on every table, of those that it has one for."""
        wrong = [trial for trial in faulty(trials) if trial.was_read]
        right = [trial for trial in trials if trial.was_read and not trial.objection]
        return [
            name
            for name, mistaken in self.task.mistakes.items()
            if wrong and all(self.task.same(trial.answer, mistaken(trial.table)) for trial in wrong + right)
        ]

    def fixed_width(self, call: Call) -> int | None:
        """The one number of features with which a call gets the textbook's table right, if others fail."""
        tables = map(self.task.textbook_table.with_features, WIDTHS)
        trials = [self.trial(call, case, may_retry=False) for case in self.cases(call, tables)]
        right = {trial.table.width for trial in trials} - {trial.table.width for trial in faulty(trials)}
        return right.pop() if len(right) == 1 and not all(trial.was_read for trial in trials) else None

    def require_defined(self, trials: Iterable[Trial]) -> None:
        """Report a name that the file did not define. Whether the code is right with it cannot be told."""
        for crash in (trial.crash for trial in trials):
            if crash and crash.undefined and (why := self.undefined.get(crash.undefined)):
                raise InputError(
                    f"{self.code.name} stops with {crash}. {crash.undefined} is not defined, since {why}. "
                    "Let the function work on its arguments alone"
                )


def objection_to(crash: Crash) -> Objection:
    """A crash as a fault. Exceptions differ by their line, and endless loops do not."""
    line = "" if crash.kind == ENDLESS else crash.location
    return Objection(crash.kind, f"It gave no result: {crash.message}.", line)


class FaultSearch:
    """Tries one call on the `cases` of each round, and keeps its `trials`."""

    def __init__(self, examiner: Examiner, call: Call) -> None:
        self.examiner, self.call = examiner, call
        rounds = examiner.task.rounds(call.is_coded).items()
        self.cases = {name: cases for name, tables in rounds if (cases := examiner.cases(call, tables))}
        self.trials = sorted(self._run(), key=lambda trial: list(self.cases).index(trial.round))

    def _run(self) -> Iterable[Trial]:
        """Take a table from each round in turn, so that slow code meets every kind of table."""
        examiner, guard = self.examiner, self.examiner.guard
        examiner.results.clear()
        guard.allow(1)
        # A learner that is given more passes is slow, and has only one kind of fault.
        patience = dict.fromkeys(self.cases, 3 if examiner.task.limits_passes else FAULTY_TABLES)
        deadline, endless, is_slow = guard.clock() + guard.time_limit * ROUNDS_SHARE, 0, False
        for turn in zip_longest(*self.cases.values()):
            for name, case in zip(self.cases, turn, strict=True):
                # Each endless call takes seconds, so the second ends the search.
                if endless > 1 or guard.clock() > deadline:
                    return
                if case is None or not patience[name]:
                    continue
                start = process_time()
                trial = examiner.trial(self.call, case)
                examiner.require_defined([trial])
                if not trial.is_fault:
                    is_slow = is_slow or process_time() - start > _SLOW * guard.seconds
                if not (trial.is_endless and is_slow):
                    yield replace(trial, round=name)
                    endless += trial.is_endless
                    patience[name] -= trial.is_fault

    def verdict(self) -> Verdict:
        """Each kind of fault on its smallest table, and what was tried."""
        code, rounds = self.examiner.code, []
        for name, cases in self.cases.items():
            own = [trial for trial in self.trials if trial.round == name]
            rounds.append(RoundResult(name, len(own), len(cases), len(faulty(own))))
        faults = sorted(self._faults(), key=lambda fault: (fault.round in SPELLINGS, fault.trial_table.size))
        return Verdict(code.name, code.task.name, str(self.call), rounds, faults, self._notes())

    def _faults(self) -> Iterable[Fault]:
        examiner, wrong = self.examiner, faulty(self.trials)
        examiner.guard.allow(1)
        may_be_fixed = wrong and not any(trial.is_endless for trial in wrong)
        if width := examiner.fixed_width(self.call) if may_be_fixed else None:
            # The tables of all other widths show one fault.
            fixed = self._fixed(width)
            wrong = [each if each.table.width == width else replace(each, objection=fixed) for each in wrong]
        mistakes = [] if width else examiner.mistakes(self.trials)
        for first in smallest_of_each_kind(wrong):
            trial = first if width else self._shrunk(first)
            assert trial.objection is not None
            fault = Fault.of(examiner.task, trial.table, trial.result, trial.objection)
            lines = examiner.code.lines(trial.call, trial.table, trial.result)
            yield replace(fault, round=first.round, mistakes=mistakes if trial.was_read else [], lines=lines)

    def _fixed(self, width: int) -> Objection:
        tables = (table.with_features(width) for table in self.examiner.task.telling_tables())
        trials = (self.examiner.trial(self.call, case) for case in self.examiner.cases(self.call, tables))
        works = "runs" if any(trial.is_fault for trial in trials) else "is right"
        return Objection(
            "fixed-features",
            f"The code has a fixed number of features. It {works} on {width} features, and on no other "
            "number. Take that number from the rows.",
        )

    def _shrunk(self, trial: Trial) -> Trial:
        """Drop rows and features for as long as the same fault shows."""
        while not trial.is_endless:
            cases = (case for table in trial.table.smaller() for case in self.examiner.task.cases(table))
            trials = (self.examiner.trial(self.call, case) for case in cases if self.call.suits(case))
            smaller = next((each for each in trials if each.key == trial.key or each.is_endless), None)
            if smaller is None or smaller.is_endless:
                break
            trial = smaller
        return trial

    def _notes(self) -> list[str]:
        """What is no fault, but worth knowing."""
        conventions: dict[str, str] = {}
        for note in (each.objection for each in self.trials if each.objection and not each.is_fault):
            conventions.setdefault(note.topic or note.reason, note.reason)
        notes = [*self.call.caveats(), *conventions.values()]
        if changed := ", ".join(sorted(self.examiner.code.state.changed)):
            notes.append(f"Each call changes {changed}, so a second call may go wrong. That was put back.")
        return notes


def smallest_of_each_kind(trials: Iterable[Trial]) -> list[Trial]:
    """For each kind of fault, the first of its smallest tables."""
    smallest: dict[Any, Trial] = {}
    for trial in faulty(trials):
        if trial.key not in smallest or trial.table.size < smallest[trial.key].table.size:
            smallest[trial.key] = trial
    return list(smallest.values())
