"""The limits that several modules share, and the clock: how long a question and its parts may take.

A question starts the clock with `timed`, and its long loops call `check_time`. A question asked
inside another runs on the outer one's clock, so no function has to pass a deadline along.

An optional extra gets a budget of work instead (`within_work`), which is counted and not timed, so that it
ends at the same point on a busy machine as on an idle one.
"""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Self, TypeVar, cast

from hypspace.errors import Advice, InputError, LimitError, TimeLimitError

T = TypeVar("T")

# Defaults that users can change.
SECONDS = 10.0
DIAGRAM_NODES = 8_000_000
SHOWN = 20
DISPUTES_SHOWN = 6

# The decision diagram library numbers its nodes with 32 bits.
MOST_DIAGRAM_NODES = 2**31

# Numbers.
NUMBER_DIGITS = 1_000

# Rules.
RULE_NESTING = 150
RULE_DEGREE = 100

# Instances times features, when a question needs every instance of a domain.
LISTED_CELLS = 25_000_000

# The values in one literal from which building or evaluating it reads the clock.
MANY_VALUES = 1_000

# Instances up to which a rule is tried on each, and not turned into a decision diagram.
TRIED_INSTANCES = 20_000

# The size of a file, or of a workbook once it is unpacked.
FILE_BYTES = 300_000_000

# The size of a table: 100,000 rows by 100 columns are well inside.
TABLE_ROWS = 2_000_000
TABLE_CELLS = 30_000_000

# The values in a declared range, such as 0..10.
RANGE_VALUES = 100_000

# The work that the report of `explore` gives each count and rule.
REPORTED_COUNT_WORK = 800_000

# Memory for the sets of rows that a search, or a count of tied trees, remembers.
REMEMBERED_BYTES = 1_000_000_000

# The default number of passes for a learner that takes one row at a time: as many as make this many
# visits to rows, but within these bounds.
FEWEST_PASSES, MOST_PASSES = 20, 1_000

# Past this many columns, a table of steps leaves the weights out.
STEP_COLUMNS = 12

# Points in a plotted line. A longer run is drawn through evenly spaced steps.
PLOTTED_STEPS = 1_000

# Characters in one answer, once its powers are written out.
ANSWER_LENGTH = 10_000

# Rows that a worksheet prints.
PRINTED_ROWS = 200

# Letters of one paragraph or cell in a notebook.
NOTEBOOK_LETTERS = 2_000

# Seconds of work for one view, unless --time-limit says otherwise.
VIEW_SECONDS = 5.0

MORE_TIME = Advice("raise it with {}", time_limit=...)
MORE_NODES = Advice("raise it with {}", max_nodes=...)

# However late a part starts, it gets this much of the whole limit, so that cheap parts still answer.
_GRACE = 0.03
# The seconds by which all those parts together may overrun the limit.
_OVERRUN = 1.0
# The work between two calls of `check_time`, unless the caller says more. A unit is about a microsecond.
_STEP = 10


class _OutOfWorkError(Exception):
    """Ends `within_work`. It is no `LimitError`, so that code which catches those lets it through."""


@dataclass
class _Allowance:
    """The work or the seconds that are left."""

    left: float


class _Budget(NamedTuple):
    seconds: float = SECONDS
    nodes: int = DIAGRAM_NODES
    deadline: float | None = None
    cutoff: float = math.inf
    work: _Allowance | None = None
    searches: tuple[_Allowance, ...] = ()
    unused: _Allowance | None = None
    task: str = ""
    shared: bool = False
    listener: Callable[[str], None] | None = None


_DEFAULT = _Budget()
_budget = ContextVar("budget", default=_DEFAULT)


@contextmanager
def _using(budget: _Budget) -> Iterator[None]:
    token = _budget.set(budget)
    try:
        yield
    finally:
        _budget.reset(token)


def limited(*, time_limit: float | None = None, max_nodes: int | None = None) -> AbstractContextManager[None]:
    """Set the seconds and the diagram nodes that each question in a `with` block may use.

    >>> with limited(time_limit=60):
    ...     time_left()
    60
    """
    budget = _budget.get()
    if time_limit is not None:
        if not time_limit > 0:
            raise InputError(f"the time limit is {time_limit}; give a positive number of seconds")
        budget = budget._replace(seconds=time_limit)
    if max_nodes is not None:
        if not 0 < max_nodes <= MOST_DIAGRAM_NODES:
            raise InputError(f"the node limit is {max_nodes}; give 1 to {MOST_DIAGRAM_NODES:,}")
        budget = budget._replace(nodes=max_nodes)
    return _using(budget)


def showing_progress(listener: Callable[[str], None]) -> AbstractContextManager[None]:
    """Tell `listener` what is being worked on, each time the clock is read."""
    return _using(_budget.get()._replace(listener=listener))


@contextmanager
def timed(task: str, share: float | None = None, *, work: int | None = None) -> Iterator[None]:
    """Run a block (or, as a decorator, a function) on the clock. Never yield from inside one.

    `task` reads like "counting conjunctions". With `share`, the block gets only that part of the time left.
    With `work`, it also meets a `LimitError` after that much work, so a search can stop at its best so far.
    """
    with _running(_budget.get()) as budget:
        deadline, now = budget.deadline, time.monotonic()
        if share is not None and deadline is not None:
            deadline = min(now + max((deadline - now) * share, budget.seconds * _GRACE), budget.cutoff)
        shared = budget.shared or (share is not None and share < 1)
        searches = budget.searches if work is None else (*budget.searches, _Allowance(_scaled(work)))
        with _using(budget._replace(deadline=deadline, task=task, shared=shared, searches=searches)):
            yield


@contextmanager
def _running(asked: _Budget) -> Iterator[_Budget]:
    """The budget of the question that is running. If none is, start the clock on what `asked` left unused."""
    current = _budget.get()
    if current.deadline is not None:
        yield current
        return
    unused = asked.unused or _Allowance(asked.seconds)
    deadline = time.monotonic() + unused.left
    limits = current._replace(seconds=asked.seconds, nodes=asked.nodes, unused=unused)
    try:
        with _using(started := limits._replace(deadline=deadline, cutoff=deadline + _OVERRUN)):
            yield started
    finally:
        unused.left = deadline - time.monotonic()


def time_left() -> float:
    """The seconds that the current task may still take."""
    budget = _budget.get()
    return budget.seconds if budget.deadline is None else max(0.0, budget.deadline - time.monotonic())


def max_nodes() -> int:
    """The nodes that one decision diagram may have."""
    return _budget.get().nodes


def check_time(progress: str = "", *, work: int = _STEP) -> None:
    """Report progress, count the `work` since the last call, and raise `LimitError` if time is up."""
    budget = _budget.get()
    if budget.work:
        budget.work.left -= work
        if budget.work.left < 0:
            raise _OutOfWorkError
    for search in budget.searches:
        search.left -= work
        if search.left < 0:
            raise LimitError(f"{budget.task} takes more work than the time limit allows for it", MORE_TIME)
    if budget.listener:
        budget.listener(f"{budget.task}: {progress}" if progress else budget.task)
    if time.monotonic() > (math.inf if budget.deadline is None else budget.deadline):
        limit = "its share of the time limit" if budget.shared else "the time limit"
        raise TimeLimitError(
            f"{budget.task} did not finish within {limit} of {budget.seconds:g} s", MORE_TIME
        )


def within_work(work: int, compute: Callable[[], T]) -> T | None:
    """The value of `compute()`, or None if it takes more than `work`, which grows with the time limit."""
    budget = _budget.get()
    allowed = min(_scaled(work), budget.work.left if budget.work else math.inf)
    inner = _Allowance(allowed)
    try:
        with _using(budget._replace(work=inner)):
            return compute()
    except _OutOfWorkError:
        return None
    finally:
        if budget.work:
            budget.work.left -= allowed - inner.left


def _scaled(work: int) -> float:
    return work * max(1.0, _budget.get().seconds / SECONDS)


def is_counting_work() -> bool:
    """Whether this has a budget of work."""
    budget = _budget.get()
    return bool(budget.work or budget.searches)


@dataclass(frozen=True)
class Incomplete:
    """A part of a result that was not computed: its JSON key, and why."""

    key: str
    reason: str


class Part(Generic[T]):
    """A part of a result, computed once, when it is first asked for. Past a limit it has an `error` instead.

    It gets a `share` of the time that its question has left, also if it is asked for after that has ended.

    >>> count = Part("counting", lambda: 2**9)
    >>> count.known, count.value, count.known
    (None, 512, 512)
    """

    def __init__(self, task: str, compute: Callable[[], T], *, share: float = 1.0) -> None:
        self._task, self._share, self._asked = task, share, _budget.get()
        self._compute: Callable[[], T] | None = compute
        self._value: T | None = None
        self.error: LimitError | None = None

    @classmethod
    def of(cls, value: T | None, error: LimitError | None = None) -> "Part[T]":
        """A part that needs no computing."""
        part: Part[T] = cls.__new__(cls)
        part._compute, part._value, part.error = None, value, error
        return part

    def __repr__(self) -> str:
        return f"Part({self._value!r})" if self.is_known else "Part(not computed)"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and self.value == other.value

    def __hash__(self) -> int:
        return hash(Part)

    def __reduce__(self) -> tuple[Any, ...]:
        return Part.of, (self.value, self.error)

    @property
    def is_known(self) -> bool:
        """Whether it has been computed, within the limits."""
        return self._compute is None and self.error is None

    @property
    def known(self) -> T | None:
        """The value if it has been computed, and otherwise None. This starts no work."""
        return self._value

    @property
    def value(self) -> T | None:
        """The value, or None if computing it goes past a limit."""
        return self.compute()._value

    def compute(self) -> Self:
        """Compute it now, unless that has been done."""
        if self._compute is not None:
            try:
                with _running(self._asked), timed(self._task, self._share):
                    self._value = self._compute()
            except LimitError as error:
                self.error = error.with_traceback(None)
            self._compute = None
        return self

    def required(self) -> T:
        """The value, for something that cannot do without it. If it is missing, its error is raised."""
        value = self.value
        if self.error:
            raise self.error
        return cast(T, value)

    def within(self, work: int) -> T | None:
        """The value if it takes no more than `work`. Otherwise None, and `value` may still compute it."""
        compute = self._compute
        with _running(self._asked):
            within_work(work, self.compute)
        # On a busy machine the clock may run out before the work does. That must not change the report.
        if compute and isinstance(self.error, TimeLimitError):
            self._compute, self.error = compute, None
        return self._value


def incomplete(parts: Mapping[str, Part[Any]]) -> tuple[Incomplete, ...]:
    """Those of some parts, by their JSON keys, that were asked for and went past a limit."""
    return tuple(Incomplete(key, str(part.error)) for key, part in parts.items() if part.error)
