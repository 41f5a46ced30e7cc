"""Finding out how some code wants to be called, and then what is wrong with it.

A wrong call could make right code look wrong, so no fault counts until the call is settled: by the user, by a
right result on the textbook's table, or by the very numbers of a mistake that no wrong call can imitate.

The calls are searched lazily, as in Korat (Boyapati, Khurshid and Marinov, 2002). Every argument starts open.
Only when the code uses one are its roles tried, so a call that fails early rules out all that continue it.
"""

import inspect
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice, permutations, product, takewhile
from typing import Any

from hypspace.errors import AmbiguousError, Choice, Doubt, InputError
from hypspace.teaching.verify.calls import PASSES, PREDICT, ROLES, STYLES, WAYS_TO_ASK, Argument, Call
from hypspace.teaching.verify.guard import EXCEPTION, Crash
from hypspace.teaching.verify.script import STARTER, call_of_starter
from hypspace.teaching.verify.tables import Labels, TrialTable
from hypspace.teaching.verify.task import FittedModel, Reading
from hypspace.teaching.verify.trials import (
    WIDTHS,
    Examiner,
    FaultSearch,
    Trial,
    faulty,
    smallest_of_each_kind,
)
from hypspace.teaching.verify.verdict import Verdict, shown

WHICH_CALL = "To see its faults, say which call is meant."

_WORDS = "Yes/No yes/no YES/NO Y/N y/n +/- Positive/Negative positive/negative True/False true/false"
_TEXT_LABELS = [tuple(pair.split("/")) for pair in f"{_WORDS} TRUE/FALSE pos/neg P/N p/n T/F 1/0".split()]
_NUMBER_LABELS = [(1, -1), (1, 0), (True, False)]
_BIAS = re.compile(r"_?(b|w_?0|bias|intercept|threshold)_?")
# The time for the search, and for each of its afterthoughts, as multiples of the time limit.
_SEARCH_SHARE, _BRIEF_SHARE = 1.5, 0.375
# A wrong call often loops for ever. After the first that does, calls get this share of their time.
_IMPATIENT = 0.2
# For each style and spelling: the calls that are tried, those that may loop, and those that get more passes.
_MOST_CALLS, _MOST_ENDLESS, _RETRIES = 1_200, 2, 3
_CALLS_SHOWN, _CALLS_COMPARED = 3, 15

# The trials of one call on the textbook's tables, and then on the telling ones.
Attempt = list[Trial]


def examine(examiner: Examiner, takes: str | None, labels: Sequence[Labels]) -> Verdict:
    """Find the call, and try it on every round."""
    calls = CallSearch(examiner, takes, labels)
    attempt = calls.find()
    if not attempt:
        raise calls.question()
    search = FaultSearch(examiner, attempt[0].call)
    wrong = smallest_of_each_kind(search.trials)
    # The call may have been right so far by luck. Another one may be right on the faulty tables too.
    if wrong and not faulty(attempt) and not any(trial.is_endless for trial in wrong):
        calls.telling[:0] = [trial.table for trial in wrong]
        other = calls.find()
        if other and not faulty(other) and other[0].call.is_coded == search.call.is_coded:
            search = FaultSearch(examiner, other[0].call)
    return search.verdict()


class CallSearch:
    """Tries calls of some code, within what the user said of its `labels` and of what it `takes`."""

    def __init__(self, examiner: Examiner, takes: str | None, labels: Sequence[Labels]) -> None:
        self.examiner, self.takes, self.labels = examiner, takes, labels
        self.code, self.task, self.guard = examiner.code, examiner.task, examiner.guard
        suiting = [each for each in self.task.inputs if any(ROLES[role].takes == takes for role in each)]
        self.inputs = suiting or self.task.inputs
        self.textbook = [self.task.textbook_table, *self.task.companions]
        self.telling = self.task.telling_tables()
        self.deadline = math.inf
        # Each call that settled nothing, with its trial on the textbook's table.
        self.unsettled: list[Trial] = []

    def find(self) -> Attempt:
        """The first settled call that is right on the telling tables, or else the closest, or none."""
        self.deadline = self._after(_SEARCH_SHARE)
        if self.takes is None and (call := call_of_starter(self.code.code, self.task)):
            calls = (replace(call, reading=Reading(layout=each)) for each in self.task.layouts)
            return self._closest(map(self._attempt, calls))
        usual, rare = self._spellings()
        stages = [self._starts(usual), self._starts(rare)]
        # These calls spare the code some faults, so they are a last resort.
        if not self.task.is_numeric:
            stages.append(self._starts(self.labels or _NUMBER_LABELS, is_coded=True))
        elif self.task.limits_passes and not any(map(_BIAS.fullmatch, self.code.words)):
            stages.append(self._starts(usual, has_ones=True))
        settled = next(filter(None, (self._settled(starts, self.textbook) for starts in stages)), [])
        if all(map(faulty, settled)):
            self.examiner.require_defined(sum(settled, self.unsettled))
        return self._closest(settled or self._with_other_widths(usual[:1]) or self._confirmed())

    def _after(self, share: float) -> float:
        """The time at which a share of the time limit will be over."""
        return self.guard.clock() + share * self.guard.time_limit

    def _closest(self, attempts: Iterable[Attempt]) -> Attempt:
        """The first that is right; or else that a mistake explains; or else with the fewest faults."""

        def rank(attempt: Attempt) -> tuple[bool, bool, int]:
            faults = len(faulty(attempt))
            return faults > 0, not self.examiner.mistakes(attempt), faults

        return min(attempts, key=rank, default=[])

    def _spellings(self) -> tuple[Sequence[Labels], Sequence[Labels]]:
        """The usual labels, those in the code first; and any other two of its strings."""
        if self.labels:
            return self.labels, ()
        strings, plain = self.code.strings, _TEXT_LABELS[:1]
        named = [pair for pair in _TEXT_LABELS if set(pair) & set(strings)]
        named.sort(key=lambda pair: (pair[0] not in strings, pair[1] not in strings))
        usual: list[Any] = [*(named or plain), *_NUMBER_LABELS]
        if self.task.is_numeric:
            usual = [*_NUMBER_LABELS, *named]
        own = [word for word in strings if word.isalpha()][:6]
        rare: list[Any] = [*permutations([*own, "other"], 2), *plain]
        return usual, [pair for pair in rare if pair not in usual]

    def _starts(self, spellings: Sequence[Labels], **spelled: Any) -> Iterator[Call]:
        """The calls with the required arguments open, and then those with some optional ones too."""
        defaults = dict(self.code.parameters())
        required = [each for each in defaults if defaults[each] is inspect.Parameter.empty]
        unset = [each for each in defaults if defaults[each] is None]
        groups = [[], *([each] for each in defaults if each not in required), unset]
        if self.task.limits_passes:
            # A large default is mostly the number of passes, and thousands make the search slow.
            large = (each for each in defaults if type(defaults[each]) is int and defaults[each] > PASSES)
            groups.insert(0, [replace(each, role="passes") for each in large])
        signatures = dict.fromkeys((*required, *group) for group in groups)
        for arguments, labels, style in product(signatures, spellings, self._styles()):
            if len(arguments) >= min(map(len, self.inputs)):
                yield Call(arguments, style, labels, **spelled)

    def _styles(self) -> Sequence[str]:
        if self.takes == "frame":
            return ["frames"]
        if self.inputs[0] in ({"tree"}, {"file"}):
            return STYLES[:1]
        return [style for style in STYLES if style != "frames" or (not self.takes and find_spec("pandas"))]

    def _settled(self, starts: Iterable[Call], textbook: Sequence[TrialTable]) -> list[Attempt]:
        """The calls that the textbook's tables settle, or the first that is right on the telling ones too."""
        settled: list[Attempt] = []
        for start in starts:
            endless, retries = 0, _RETRIES
            for call, result in islice(self._completions(start, textbook), _MOST_CALLS):
                cases = self.examiner.cases(call, textbook)
                if not isinstance(result, Crash):
                    for attempt in self._readings(call, result, cases, may_retry=retries > 0):
                        if not faulty(attempt):
                            return [attempt]
                        settled.append(attempt)
                        # What is left to find is only a better call.
                        self.deadline = min(self.deadline, self._after(_BRIEF_SHARE))
                    retries -= 1
                    continue
                self.unsettled.append(trial := self.examiner.trial(call, cases[0]))
                # It has used no argument, so every call would end like this.
                if result.kind != EXCEPTION and not call.roles:
                    return [[trial]]
                if trial.is_endless:
                    self.guard.allow(_IMPATIENT)
                    if (endless := endless + 1) == _MOST_ENDLESS:
                        break
        return settled

    def _completions(self, call: Call, textbook: Sequence[TrialTable]) -> Iterator[tuple[Call, Any]]:
        """Each way to give roles to the arguments that the code uses on the textbook, with its result."""
        cases = self.examiner.cases(call, textbook)
        if not cases or self.guard.clock() > self.deadline:
            return
        result = self.examiner.result(call, cases[0])
        further: Iterable[Call] = ()
        if result is PREDICT:
            further = (replace(call, asks=way) for way in WAYS_TO_ASK)
        elif isinstance(result, Argument):
            further = self._fillings(call, result)
        elif isinstance(result, Crash):
            yield call, result
            # The code may have the name of the label's column built in.
            if call.label_name == Call.label_name and result.missing in self.code.words:
                further = [replace(call, label_name=str(result.missing))]
        elif any(each <= call.roles for each in self.inputs):
            yield call, result
        elif call.roles <= set().union(*self.inputs):
            # The code ignores some of the examples, such as their labels.
            further = self._fillings(call, next(each for each in call.arguments if not each.role))
        for each in further:
            yield from self._completions(each, textbook)

    def _fillings(self, call: Call, argument: Argument) -> Iterator[Call]:
        """The roles for an open argument that leave room to tell the code all that it needs, once."""
        data = [role for each in self.inputs for role in sorted(each) if role not in call.roles]
        room = sum(not each.role for each in call.arguments) - 1
        # Gain is the same with the feature and the label swapped. The examples mostly come first.
        order = [*self.task.extras, *data] if argument == call.arguments[-1] else [*data, *self.task.extras]
        for role in dict.fromkeys(order):
            roles = call.roles | {role}
            if any(roles <= {*each, *self.task.extras} and len(each - roles) <= room for each in self.inputs):
                yield call.giving(argument, role)

    def _readings(
        self, call: Call, result: Any, cases: list[TrialTable], may_retry: bool
    ) -> Iterator[Attempt]:
        """The readings of a call's result that the textbook's tables settle."""
        for reading in self.task.readings(result, cases[0]):
            read = replace(call, reading=reading)
            trials = [self.examiner.trial(read, cases[0], may_retry=may_retry)]
            if self._vouches(trials[0]):
                trials += [self.examiner.trial(read, each, may_retry=may_retry) for each in cases[1:]]
            if all(map(self._vouches, trials)):
                yield self._attempt(read)
                continue
            # The part of a list is a guess.
            if not reading.part or isinstance(result, dict | FittedModel):
                self.unsettled.append(trials[0])
            if self._is_telltale(trials) and self._is_telltale(attempt := self._attempt(read)):
                yield attempt

    def _vouches(self, trial: Trial) -> bool:
        return trial.was_read and (not trial.is_fault or self.task.shows_the_call(trial.answer, trial.table))

    def _is_telltale(self, trials: Attempt) -> bool:
        return any(
            self.task.is_telltale(each, trials[0].call.roles) for each in self.examiner.mistakes(trials)
        )

    def _attempt(self, call: Call) -> Attempt:
        trials: Attempt = []
        for case in self.examiner.cases(call, [*self.textbook, *self.telling]):
            # More passes take long, and are pointless once the call has shown a fault.
            trials.append(self.examiner.trial(call, case, may_retry=not faulty(trials)))
            if trials[-1].is_endless:
                break
        return trials

    def _with_other_widths(self, spellings: Sequence[Labels]) -> list[Attempt]:
        """The calls that get the textbook's table right with one other number of features alone."""
        unsettled, self.unsettled = self.unsettled, []
        self.deadline = self._after(_BRIEF_SHARE)
        # With two features, a wrong call is too often right.
        resized = ([table.with_features(width) for table in self.textbook] for width in WIDTHS[2:])
        settled = [each for tables in resized for each in self._settled(self._starts(spellings), tables)]
        self.unsettled = unsettled
        return [attempt for attempt in settled if self.examiner.fixed_width(attempt[0].call)]

    def _likeliest(self) -> list[Trial]:
        """One call for each outcome on the textbook's table, by how far into the code it gets."""
        outcomes: dict[Any, Trial] = {}
        self.unsettled.sort(key=lambda each: (each.result is None, not each.was_read, not each.crash))
        for trial in self.unsettled:
            outcomes.setdefault(trial.key if trial.crash else repr(shown(trial.result)), trial)
        deadline = self._after(_BRIEF_SHARE)
        self.guard.allow(_IMPATIENT)

        def reached(trial: Trial) -> int:
            return self.code.lines_reached(trial.call, trial.table) if self.guard.clock() < deadline else 0

        return sorted(outcomes.values(), key=reached, reverse=True)

    def _confirmed(self) -> list[Attempt]:
        """The calls that the user has settled with both options, or the likeliest if none gives a result."""
        likeliest = self._likeliest() if self.takes and self.labels else []
        furthest = takewhile(lambda trial: not trial.crash, likeliest)
        read = [trial for trial in furthest if trial.was_read and trial.result is not None]
        crashed = [trial for trial in likeliest[:1] if trial.crash]
        return [self._attempt(trial.call) for trial in read[:_CALLS_COMPARED] or crashed]

    def question(self) -> InputError:
        """What to say when no call is settled: the calls that ran, with what each gave."""
        name, task, likeliest = self.code.name, self.task, self._likeliest()
        if not likeliest:
            wanted = f"let it take {task.takes} as arguments, and not from a file or a global variable"
            return InputError(f"{name} has no parameters for some of what it needs; {wanted}", STARTER)
        for crash in (trial.crash for trial in likeliest):
            if crash and crash.undefined:
                return InputError(f"{name} stops with {crash}; define that name, or mend its spelling")
        first = likeliest[0]
        if first.result is None:
            prints = "prints its answer, but " if self.guard.terminal.was_written else ""
            return InputError(f"{name} {prints}returns nothing; let it return {task.returns}", STARTER)
        if not first.crash and not any(trial.was_read for trial in likeliest):
            returned = f"with {first.call}, {name} returns {shown(first.result)!r:.200}"
            return InputError(f"{returned}, which is not {task.returns}; return that", STARTER)
        furthest = {trial.call.takes: trial for trial in reversed(likeliest)}
        choices = [
            choice(each.call, each.result)
            for each in likeliest
            if furthest[each.call.takes] is each and (each is first or each.was_read)
        ]
        otherwise = Choice("None of these: copy the code into the starter file, whose call needs no guess")
        right = task.expected(first.table)
        hint = " If it is only slow, allow it more time." if first.is_endless else ""
        return AmbiguousError(
            f"no call of {name} gives a right result on the textbook's table, such as {right!r}. "
            f"So either the code is wrong, or it is meant to be called in another way.{hint}",
            Doubt(WHICH_CALL, [*choices[:_CALLS_SHOWN], otherwise]),
        )


def choice(call: Call, result: Any) -> Choice:
    """A call with what it gave, and the options that settle it."""
    gave = f"gives no result: {result}" if isinstance(result, Crash) else f"returns {shown(result)!r:.300}"
    return Choice(f"With {call}, it {gave}", takes=call.takes, labels="{},{}".format(*call.labels))
