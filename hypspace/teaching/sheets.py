"""One sheet of several puzzles, and worksheets for a class with their keys: a page for each student."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from hypspace.errors import InputError, unknown
from hypspace.limits import Incomplete
from hypspace.report import Block, Report, Result, Text, facts_of
from hypspace.teaching.making import check_class_size, different_variants
from hypspace.teaching.puzzle import Exercise, Keys, Puzzle, load_puzzle
from hypspace.teaching.question import Question

PuzzleSource: TypeAlias = str | os.PathLike[str] | Puzzle
Picks: TypeAlias = str | int | Iterable[str | int] | None

_BLANK = "_" * 48


@dataclass(frozen=True, repr=False)
class Sheet(Exercise):
    """Several puzzles under one title.

    >>> sheet = Sheet.of(["four-features", "xor"], title="Week 1", question=["1.1", "1.6", "2.1"])
    >>> sheet.solve().answers
    {'1.1': '512', '1.6': '¬x2 ∧ x4', '2.1': 'row 2 + row 3 = row 1 + row 4'}
    """

    title: str  # type: ignore[misc]
    puzzles: tuple[Puzzle, ...]
    keys: Keys | None = field(default=None, compare=False)

    @staticmethod
    def of(
        puzzles: "PuzzleSource | Iterable[PuzzleSource] | Sheet",
        title: str | None = None,
        question: Picks = None,
    ) -> "Puzzle | Sheet":
        """The questions of several puzzles are 1.1, 1.2, 2.1 and so on, and `question` picks some of them.

        It takes ids, also between commas, and the number of a puzzle stands for all its questions.
        If only one puzzle is left, that is the result.
        """
        if isinstance(puzzles, Sheet):
            loaded, title = list(puzzles.puzzles), title or puzzles.title
        elif len(loaded := load_puzzles(puzzles)) > 1:
            for n, puzzle in enumerate(loaded, 1):
                numbered = (each.model_copy(update={"id": f"{n}.{each.id}"}) for each in puzzle.questions)
                loaded[n - 1] = replace(puzzle, questions=tuple(numbered))
        if picks := picks_of(question):
            loaded = list(_picked(loaded, picks))
        if len(loaded) > 1:
            return Sheet(title or "Puzzles", tuple(loaded))
        [only] = loaded
        return replace(only, front=only.front.model_copy(update={"title": title})) if title else only

    @property
    def questions(self) -> tuple[Question, ...]:  # type: ignore[override]
        """The questions of all the puzzles."""
        return tuple(question for puzzle in self.puzzles for question in puzzle.questions)

    def report(self) -> Report:
        return replace(super().report(), title="")

    def facts(self) -> dict[str, Any]:
        return {**facts_of(self, "title", "puzzles"), **super().facts()}


def load_puzzles(puzzles: PuzzleSource | Iterable[PuzzleSource]) -> list[Puzzle]:
    """One puzzle or several, as a list."""
    if isinstance(puzzles, str) or not isinstance(puzzles, Iterable):
        return [load_puzzle(puzzles)]
    if not (loaded := list(map(load_puzzle, puzzles))):
        raise InputError("a sheet needs a puzzle; name at least one")
    return loaded


def picks_of(given: Picks) -> list[str]:
    """One pick or several, as a list."""
    return [str(each) for each in ([given] if isinstance(given, str | int) else given or ())]


def _picked(puzzles: Sequence[Puzzle], picks: Sequence[str]) -> Iterator[Puzzle]:
    """The puzzles, each with its picked questions in the order given. One that has none is dropped."""
    ids = [each.id for puzzle in puzzles for each in puzzle.questions]
    picked: list[str] = []
    names = (name for pick in picks for name in ([pick] if pick in ids else pick.split(",")))
    for name in map(str.strip, names):
        meant = [name] if name in ids else [each for each in ids if each.startswith(f"{name}.")]
        if not meant:
            raise unknown("question", name, ids)
        picked += meant
    for puzzle in puzzles:
        if own := [each for name in dict.fromkeys(picked) for each in puzzle.questions if each.id == name]:
            yield replace(puzzle, questions=tuple(own))


@dataclass(frozen=True, repr=False)
class Worksheets(Result):
    """A page for each of some sheets: its questions, or its answers if it is solved. `names` are whose."""

    # A title above the first sheet would make one student's page unlike the rest.
    title = ""

    sheets: tuple[Exercise, ...]
    names: tuple[str, ...] = ()

    @property
    def puzzles(self) -> tuple[Puzzle, ...]:
        """The puzzles of the first sheet, then those of the second, and so on."""
        return tuple(puzzle for sheet in self.sheets for puzzle in sheet.puzzles)

    def key(self) -> "Worksheets":
        """The answer keys of these sheets, once for each different sheet, or for each name."""
        sheets = self.sheets if self.names else dict.fromkeys(self.sheets)
        return Worksheets(tuple(sheet.solve() for sheet in sheets), self.names)

    def blocks(self) -> Iterator[Block]:
        for number, sheet in enumerate(self.sheets):
            yield replace(sheet.heading(), new_page=number > 0)
            if self.names or sheet.keys is None:
                yield Text(f"Name: {self.names[number] if self.names else _BLANK}")
            yield from sheet.body()

    def facts(self) -> dict[str, Any]:
        sheets = [each.facts() for each in self.sheets]
        named = [{"name": name, **sheet} for name, sheet in zip(self.names, sheets, strict=False)]
        return {"sheets": named or sheets}

    @property
    def incomplete(self) -> Sequence[Incomplete]:
        return [part for sheet in self.sheets for part in sheet.incomplete]

    def _sources(self) -> list[Path]:
        return self.sheets[0]._sources()

    def __repr__(self) -> str:
        first = self.sheets[0]
        title = first.front.title if isinstance(first, Puzzle) else first.title
        return f"<{len(self.sheets)} {'keys' if first.keys else 'worksheets'} of {title!r}>"


def worksheets(
    puzzle: PuzzleSource | Iterable[PuzzleSource],
    *,
    students: int | None = None,
    seed: int | None = None,
    title: str | None = None,
    question: Picks = None,
) -> Worksheets:
    """A worksheet of one puzzle or of several. `title` and `question` are as for `Sheet.of`.

    With `students` or a `seed`, a puzzle that has `[variants]` gives each sheet a table for practice.

    >>> worksheets("committee", students=3).key()
    <3 keys of 'Who carries the vote?'>
    """
    amount, picks = 1 if students is None else students, picks_of(question)
    check_class_size(amount)
    puzzles = load_puzzles(puzzle)
    # A question that does not exist is refused before any table is drawn.
    Sheet.of(puzzles, title, picks)
    columns = [
        different_variants(each, amount, seed or 0, purpose="practice")
        if each.variants and (students, seed) != (None, None)
        else [each] * amount
        for each in puzzles
    ]
    return Worksheets(tuple(Sheet.of(row, title, picks) for row in zip(*columns, strict=True)))
