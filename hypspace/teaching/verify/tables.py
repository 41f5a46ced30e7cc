"""The tables that code is tried on. They are plain tuples, since thousands are made."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hypspace.data.features import parse_truth
from hypspace.sources.loading import parse_puzzle, puzzle_text
from hypspace.textbook.id3 import id3

# The positive label and then the negative one.
Labels = tuple[Any, Any]
# The instances that are drawn for the random round.
DRAWS = 30
_SIGNS = {"+": True, "-": False, "-1": False, "positive": True, "negative": False}


@dataclass(frozen=True)
class TrialTable:
    """Examples as `(x, is positive)`, with the `values` of each feature and the spelling of the `labels`."""

    examples: tuple[tuple[tuple[Any, ...], bool], ...]
    names: tuple[str, ...]
    values: tuple[tuple[Any, ...], ...]
    labels: Labels = ("Yes", "No")
    label_name: str = "Class"
    # The feature that a task such as `gain` asks about.
    asked: int = 0

    @classmethod
    def of(cls, examples: Sequence[tuple[Sequence[Any], bool]], names: Sequence[str] = ()) -> "TrialTable":
        """A table whose features have the values that occur, and are named A1, A2… unless told."""
        values = tuple(tuple(dict.fromkeys(column)) for column in zip(*(x for x, _ in examples), strict=True))
        names = names or [f"A{number}" for number in range(1, len(values) + 1)]
        return cls(tuple((tuple(x), positive) for x, positive in examples), tuple(names), values)

    @classmethod
    def parse(cls, text: str) -> "TrialTable":
        """A table with one letter or digit for each value.

        >>> TrialTable.parse("a0+ b1-").rows
        [['a', 0, 'Yes'], ['b', 1, 'No']]
        """
        rows = ([int(each) if each.isdigit() else each for each in word] for word in text.split())
        return cls.of([(row[:-1], row[-1] == "+") for row in rows])

    @property
    def rows(self) -> list[list[Any]]:
        """New lists of the values, with the label last."""
        return [[*x, self.label(positive)] for x, positive in self.examples]

    @property
    def width(self) -> int:
        """The number of features."""
        return len(self.names)

    @property
    def size(self) -> tuple[int, int]:
        """The numbers of rows and features."""
        return len(self.examples), len(self.names)

    @property
    def classes(self) -> set[bool]:
        """Which of positive and negative occur."""
        return {positive for _, positive in self.examples}

    @property
    def is_contradictory(self) -> bool:
        """Whether some instance has both labels."""
        return len(set(self.examples)) > len({x for x, _ in self.examples})

    @property
    def named_examples(self) -> list[tuple[dict[str, Any], Any]]:
        """The examples as `textbook.id3` takes them."""
        return [(dict(zip(self.names, x, strict=True)), self.label(y)) for x, y in self.examples]

    def tree(self) -> Any:
        """ID3's tree as a nested dict."""
        return id3(self.named_examples, dict(zip(self.names, self.values, strict=True)))

    def label(self, positive: bool) -> Any:
        """A label as the code is given it."""
        return self.labels[not positive]

    def read_label(self, given: object) -> bool | None:
        """Whether a label that came back is positive. None if it is no label."""
        text = as_text(given)
        if text in map(str, self.labels):
            return text == str(self.labels[0])
        return _SIGNS.get(text.lower(), parse_truth(text))

    def coded(self) -> "TrialTable":
        """The same with the values of each feature numbered from 0."""
        examples = tuple((tuple(map(tuple.index, self.values, x)), positive) for x, positive in self.examples)
        return replace(self, examples=examples, values=tuple(tuple(range(len(each))) for each in self.values))

    def with_features(self, count: int) -> "TrialTable":
        """The same with its first features alone, or with copies of some in front.

        >>> TrialTable.parse("ac+").with_features(3).rows
        [['c', 'a', 'c', 'Yes']]
        """
        columns = range(count) if count <= self.width else range(self.width - count, self.width)
        names = [self.names[i] if i >= 0 else f"Copy{-i}" for i in columns]
        return self.of([([x[i % self.width] for i in columns], y) for x, y in self.examples], names)

    def smaller(self) -> Iterator["TrialTable"]:
        """This table without a row, or without a feature, or else without what those have left behind."""
        rows, features = self.size
        for row in range(rows if rows > 1 else 0):
            yield replace(self, examples=_without(self.examples, row))
        for column in range(features if features > 1 else 0):
            examples = tuple((_without(x, column), positive) for x, positive in self.examples)
            names, values = _without(self.names, column), _without(self.values, column)
            yield replace(self, examples=examples, names=names, values=values, asked=0)
        plain = TrialTable.of(self.examples)
        values = tuple(
            tuple(value for value in each if value in present)
            for each, present in zip(self.values, plain.values, strict=True)
        )
        names = plain.names if all(re.fullmatch(r"A\d", name) for name in self.names) else self.names
        if (names, values) != (self.names, self.values):
            yield replace(self, names=names, values=values)


def as_text(value: object) -> str:
    """A value or a label that came back. An array may have turned 1 into 1.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _without(items: tuple[Any, ...], index: int) -> tuple[Any, ...]:
    return items[:index] + items[index + 1 :]


def _book_table(puzzle: str) -> TrialTable:
    """The table of a built-in puzzle."""
    header, *rows = (line.split() for line in parse_puzzle(puzzle_text(puzzle))["table"].splitlines())
    return TrialTable.of([(row[:-1], row[-1] == "Yes") for row in rows], header[:-1])


# Mitchell (1997), tables 2.1 and 3.2.
ENJOY_SPORT, PLAY_TENNIS = _book_table("enjoysport"), _book_table("playtennis")
AND_TABLE = TrialTable.parse("00- 01- 10- 11+")

# The smallest tables on which students' code is known to go wrong, of names and of numbers.
TELLING = (
    *("ac+ ad- bc-", "ac- bc+ bd+", "a+ b-", "ac+ bd- ad+", "ac+ ad- bd+"),
    *("a+ a- a-", "a- a+ a+ b-", "ac+", "ac- ad+ bc+ bd-", "a+ a+ a+ b+"),
)
TELLING_NUMBERS = (
    *("00+ 01+ 10- 11-", "00- 01+ 10+ 11+", "00- 01+ 10+ 11-"),
    *("0- 1+", "0+ 1-", "0+ 1- 0+", "11+ 00- 01- 10-"),
)
# The values of two features, in the rounds that spell them awkwardly.
SPELLINGS = {
    "0 and 1 as values": (("0", "1"), ("0", "1")),
    "values shared between columns": (("a", "b"), ("b", "a")),
    "one value a prefix of another": (("a", "ab"), ("cd", "c")),
}


def random_tables(is_numeric: bool) -> Iterator[TrialTable]:
    """Random rows, always the same: with random labels, and with those of two random rules."""
    source = random.Random(0)
    values: Sequence[Sequence[Any]] = [range(-2, 4)] * 3 if is_numeric else ("abe", "cdf", "gh", "ijk")
    for _ in range(DRAWS):
        rows = [tuple(map(source.choice, values)) for _ in range(source.randint(5, 14))]
        yield TrialTable.of([(x, source.random() < 0.5) for x in rows])
        for tested in (source.sample(range(len(values)), count) for count in (1, 2)):
            if is_numeric:
                yield TrialTable.of([(x, sum(x[i] - rows[-1][i] for i in tested) >= 0) for x in rows])
            else:
                yield TrialTable.of([(x, all(x[i] == rows[-1][i] for i in tested)) for x in rows])
