"""What a task has to say: its tables, how to read a result, and how to judge it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations, product
from typing import Any, ClassVar

from hypspace.teaching.verify.tables import SPELLINGS, TELLING, TELLING_NUMBERS, TrialTable, random_tables


class UnreadableResult(Exception):
    """A result that has none of the shapes that a task knows."""


@dataclass(frozen=True)
class Objection:
    """What is wrong with a result. One whose `kind` is `CONVENTION` is only noted."""

    kind: str
    reason: str
    # Objections of one kind count as the same, unless their topics differ.
    topic: str = ""


CONVENTION = "convention"


@dataclass(frozen=True)
class FittedModel:
    """An object after `fit`: its attributes and the `result` of `fit`, and its predictions for the rows."""

    parts: Mapping[str, Any]
    predictions: Sequence[Any] | None = None


@dataclass(frozen=True)
class Reading:
    """Where the answer is in a result, by the indices or keys of its `part`, and its `layout`."""

    part: tuple[Any, ...] = ()
    layout: Any = ""

    def part_of(self, result: Any) -> Any:
        """What is judged. If the result lacks the part, as None does, that is all of it."""
        is_model = isinstance(result, FittedModel)
        holder = result.parts if is_model else result
        if self.part and isinstance(holder, list | dict):
            with suppress(LookupError, TypeError):
                items = [holder[key] for key in self.part]
                part = items[0] if len(items) == 1 else items
                has_predictions = is_model and result.predictions is not None
                return FittedModel({"result": part}, result.predictions) if has_predictions else part
        return result

    def __str__(self) -> str:
        items = " and ".join(f"result[{key!r}]" for key in self.part)
        return "; ".join(filter(None, [items and f"the answer is {items}", str(self.layout)]))


class Task(ABC):
    """An algorithm that students implement. Its file defines a subclass, and its instance `TASK`."""

    name: ClassVar[str]
    textbook_table: ClassVar[TrialTable]
    # Where a wrong call could get that table right by luck, further ones that a call has to get right.
    companions: ClassVar[Sequence[TrialTable]] = ()
    # What the code should take and return, for advice and for the starter file.
    takes: ClassVar[str] = "the examples"
    returns: ClassVar[str]
    # The roles of the starter's parameters. `calls.py` has all roles.
    starter: ClassVar[Sequence[str]] = ("rows",)
    # Each of these sets of roles tells the code enough.
    inputs: ClassVar[Sequence[set[str]]] = (
        {"X", "y"},
        {"rows"},
        {"pairs"},
        {"file"},
        {"label first"},
        {"header and rows"},
    )
    # The roles that further parameters may have, in the order in which they are tried.
    extras: Sequence[str] = (
        *("names", "label name", "header", "indices", "label index", "set of names"),
        *("values", "values by name", "width", "positive", "negative", "classes"),
        *("none", "zero", "passes", "empty list"),
    )
    # The ways in which a result can be laid out, and the most items of it that make up the answer.
    layouts: ClassVar[Sequence[Any]] = ("",)
    pieces: ClassVar[int] = 1
    is_numeric: ClassVar[bool] = False
    # Whether code is likely to go wrong on one order of the rows only.
    order_matters: ClassVar[bool] = True
    # Whether an object that the code makes is asked for predictions.
    judges_predictions: ClassVar[bool] = True
    # Whether a few passes are enough, so that an optional argument for their number is set too.
    limits_passes: ClassVar[bool] = False
    # Known wrong ways to do the task, each of which gives what `read` would.
    mistakes: ClassVar[Mapping[str, Callable[[TrialTable], Any]]] = {}

    def readings(self, result: Any, table: TrialTable) -> Iterator[Reading]:
        """The ways to read a result: whole, or the answer beside other things or as the last of its steps."""
        holder = result.parts if isinstance(result, FittedModel) else result
        keys: Sequence[Any] = ()
        if isinstance(holder, dict):
            keys = list(holder)
        elif isinstance(holder, list):
            keys = [*range(len(holder))[:3], -1]
        for size in range(self.pieces + 1):
            for part in permutations(keys, size):
                yield from (Reading(part, layout) for layout in self.layouts)

    def telling_tables(self) -> list[TrialTable]:
        """The small tables that show most faults, which are tried first."""
        return list(map(TrialTable.parse, TELLING_NUMBERS if self.is_numeric else TELLING))

    def small_tables(self, values: Sequence[tuple[Any, ...]], most_rows: int) -> Iterator[TrialTable]:
        """The tables on the first feature or on both, the smaller first, without those that add nothing.

        Values that are only names can be swapped, so the first row always has the first values. A repeated
        row of numbers is only another pass. Unless the order matters, only the first row is out of order.
        """
        for rows, features in product(range(1, most_rows + 1), (1, 2)):
            names, own = ("A1", "A2")[:features], tuple(values[:features])
            instances = list(product(*own))
            for examples in product(product(instances, (True, False)), repeat=rows):
                is_new = len(set(examples)) == rows if self.is_numeric else examples[0][0] == instances[0]
                if is_new and (self.order_matters or list(examples[1:]) == sorted(examples[1:])):
                    yield TrialTable(examples, names, own)

    def rounds(self, is_coded: bool) -> dict[str, Iterable[TrialTable]]:
        """The tables of each round. The telling ones come first."""
        values = ((0, 1), (0, 1)) if self.is_numeric else (("a", "b"), ("c", "d"))
        small = dict.fromkeys([*self.telling_tables(), *self.small_tables(values, most_rows=4)])
        rounds: dict[str, Iterable[TrialTable]] = {
            "the textbook's table": [self.textbook_table],
            "small tables": [table for table in small if not table.is_contradictory],
            "contradictory rows": [table for table in small if table.is_contradictory],
            "larger random tables": sorted(random_tables(self.is_numeric), key=lambda table: table.size),
        }
        if self.is_numeric:
            rounds["negative values"] = self.small_tables(((-1, 1), (-2, 0)), most_rows=3)
        elif not is_coded:
            rounds |= {name: self.small_tables(each, most_rows=3) for name, each in SPELLINGS.items()}
        return rounds

    def shows_the_call(self, answer: Any, table: TrialTable) -> bool:
        """Whether enough of a wrong answer on the textbook's table is right to show that the call is."""
        return False

    def is_telltale(self, mistake: str, roles: set[str]) -> bool:
        """Whether no wrong call with these roles could make right code give the results of a mistake."""
        return False

    def cases(self, table: TrialTable) -> Iterable[TrialTable]:
        """The questions to ask about a table: none if it does not suit the task."""
        return [table]

    def excuse(self, result: Any, table: TrialTable) -> str | None:
        """Why a wrong result on a table is no fault, if courses differ on it."""
        return None

    def allows_no_result(self, table: TrialTable) -> bool:
        """Whether the code may answer by raising an error of its own."""
        return False

    def deserves_more_passes(self, answer: Any, table: TrialTable) -> bool:
        """Whether a wrong answer may only show that the code stopped too soon."""
        return False

    @abstractmethod
    def read(self, result: Any, table: TrialTable, layout: Any) -> Any:
        """The meaning of a result, whose arrays, tuples and sets are now lists; or `UnreadableResult`."""

    @abstractmethod
    def judge(self, answer: Any, table: TrialTable) -> Objection | None:
        """What is wrong with what `read` gave, if anything."""

    @abstractmethod
    def expected(self, table: TrialTable) -> Any:
        """A right result, as plain data."""

    @abstractmethod
    def steps(self, table: TrialTable) -> list[list[str]]:
        """The textbook's working as a table, with its header first."""

    def same(self, answer: Any, other: Any) -> bool:
        """Whether an answer is the one that a known mistake gives."""
        return answer == other
