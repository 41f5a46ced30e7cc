"""What a version space asks of the representation behind it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Count, Dataset, Domain, Instance
from hypspace.limits import Part, check_time, timed
from hypspace.logic import Rule, evaluate
from hypspace.report.numbers import readable

T = TypeVar("T")


def mistakes(rule: Rule, data: Dataset) -> NDArray[np.bool_]:
    """For each example, whether a rule gets it wrong."""
    return evaluate(rule, data.domain, data.codes) != data.positive


def timed_stream(task: str, stream: Callable[[], Iterable[T]]) -> Iterator[T]:
    """The items of a stream. Each has the time limit to itself, so a reader may take as long as it likes."""
    with timed(task):
        items = iter(stream())
    while True:
        with timed(task):
            taken = list(islice(items, 1))
        if not taken:
            return
        yield taken[0]


def collected(task: str, stream: Callable[[], Iterable[T]], share: float = 1.0) -> Part[tuple[T, ...]]:
    """As many items of a stream as the limits allow. If those are not all, the part also has an `error`."""
    items: list[T] = []
    run = Part(task, lambda: items.extend(stream()), share=share)
    run.value  # noqa: B018
    return Part.of(tuple(items), run.error)


@dataclass(frozen=True, eq=False)
class Counted(Generic[T]):
    """Items that are counted and streamed, not stored."""

    count: Count
    stream: Callable[[], Iterable[T]]

    @classmethod
    def of(cls, *items: T) -> "Counted[T]":
        """A few items that are at hand."""
        return cls(len(items), lambda: items)

    def __iter__(self) -> Iterator[T]:
        return timed_stream("listing", self.stream)

    def __bool__(self) -> bool:
        return self.count != 0

    def __repr__(self) -> str:
        shown = ", ".join(map(repr, islice(self, 5)))
        return f"[{shown}]" if self.count <= 5 else f"[{shown}, … {readable(self.count)} in all]"


class Engine(ABC):
    """Some hypotheses of a space over one domain. Every list of them is in the space's order."""

    @abstractmethod
    def consistent_with(self, data: Dataset) -> "Engine":
        """Those that also fit some examples."""

    @abstractmethod
    def count(self) -> Count:
        """How many there are."""

    @abstractmethod
    def members(self) -> Iterator[Rule]:
        """All of them, lazily."""

    @abstractmethod
    def drawn(self, draw: Callable[[int], Sequence[int]]) -> list[Rule]:
        """The hypotheses at the ranks `draw(count)`, where each has its own rank from 0 to count - 1."""

    @abstractmethod
    def boundary(self, *, general: bool) -> Counted[Rule]:
        """G, those with no other above them; or else S, those with none below.

        One is below another if it accepts only what the other does.
        """

    @abstractmethod
    def generality(self) -> NDArray[np.bool_]:
        """At [i, j], whether hypothesis j accepts all that hypothesis i accepts."""

    @abstractmethod
    def best_queries(self) -> Counted[Instance]:
        """The instances that split two or more hypotheses most evenly, in the domain's order."""

    @abstractmethod
    def fewest_errors(self, data: Dataset) -> tuple[int, "Engine"]:
        """The fewest errors that a hypothesis makes on some examples, and the hypotheses that make so few."""

    def agreements(
        self, domain: Domain, verdicts: NDArray[np.bool_], among: NDArray[np.bool_]
    ) -> Counter[int]:
        """How many agree with `verdicts` on each number of the instances in `among`. Both span the domain."""
        codes, expected, counts = domain.all_codes()[among], verdicts[among], Counter[int]()
        for rule in self.members():
            check_time()
            counts[int((evaluate(rule, domain, codes) == expected).sum())] += 1
        return counts


@dataclass(frozen=True)
class Votes:
    """How many hypotheses accept an instance, and how many reject it."""

    instance: Instance
    positive: Count
    negative: Count

    @property
    def forced(self) -> bool:
        """Whether there are hypotheses, and they all agree."""
        return (self.positive == 0) != (self.negative == 0)

    @property
    def label(self) -> bool | None:
        """The verdict, if it is forced."""
        return self.negative == 0 if self.forced else None


@dataclass(frozen=True)
class Query(Votes):
    """The first instance with the most even split. `ties` has the first of the `tie_count` as good as it.

    Both include the instance itself.
    """

    tie_count: Count
    ties: tuple[Instance, ...]
