"""Marking one answer or one student's answers, and the results file that Gradescope reads."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from hypspace.data import Dataset, DatasetResult
from hypspace.errors import InputError
from hypspace.report import Block, FileName, Text, Tone, check_target, plural, write_whole
from hypspace.report.result import facts_of, to_json
from hypspace.teaching.marks import Mark
from hypspace.teaching.puzzle import Exercise, Puzzle, load_puzzle


class GradescopeTest(NamedTuple):
    """One line of a student's results, with the `output` that opens under it."""

    name: str
    score: float
    max_score: float
    output: str


def gradescope_results(tests: Sequence[GradescopeTest], output: str = "") -> str:
    """The file's text. `output` is about the whole submission, and all output is shown as plain text.

    >>> results = json.loads(gradescope_results([GradescopeTest("entropy", 0.5, 1, "Half right.")]))
    >>> results["score"], results["tests"][0]["status"]
    (0.5, 'failed')
    """
    plain, entries = {"output_format": "text"}, []
    for test in tests:
        status = "passed" if test.score >= test.max_score else "failed"
        entries.append({**test._asdict(), "status": status, **plain})
    return to_json({"score": sum(test.score for test in tests), "output": output, **plain, "tests": entries})


def check_results_file(path: FileName) -> None:
    """Refuse to write Gradescope's results over any file but earlier results."""
    check_target(path)
    if Path(path).exists() and (content := Path(path).read_bytes().strip()):
        with suppress(ValueError, TypeError, RecursionError):
            if {"score", "tests"} & {*json.loads(content)}:
                return
        raise InputError(f"{path} holds something other than Gradescope's results; write to another name")


def mark(puzzle: str | os.PathLike[str] | Puzzle, question: str | int, answer: object) -> Mark:
    """Mark one answer by its meaning. The mark is true if the answer is right, and has a `reason`.

    >>> mark("four-features", 6, "x4 and not x2")
    <Right: it fits.>
    >>> mark("four-features", 6, "x4")
    <Wrong: it does not fit: row 7 (0101) is labelled 0, but the rule says 1.>
    """
    return load_puzzle(puzzle).question(question).mark(answer)


def rounded(points: float) -> float:
    """Points to two places, and as an int if they are whole."""
    return int(whole) if (whole := round(float(points), 2)).is_integer() else whole


@dataclass(frozen=True, repr=False)
class Marked(DatasetResult):
    """Answers to a puzzle that were marked, or with `syntax` only read. Marks open as the puzzle does."""

    title = "Marks"

    puzzle: Exercise
    syntax: bool = field(default=False, kw_only=True)

    @property
    def data(self) -> Dataset | None:  # type: ignore[override]
        """The table that the marks open with. Several puzzles have no one table."""
        return self.puzzle.data if isinstance(self.puzzle, Puzzle) and not self.syntax else None

    def _sources(self) -> Sequence[FileName]:  # type: ignore[override]
        return self.puzzle._sources()


@dataclass(frozen=True, repr=False)
class Marks(Marked):
    """One student's marks on a puzzle. It is true if every answer is right.

    With `syntax` the answers were only read, and it is true if all are understood.
    """

    marks: tuple[Mark, ...]
    student: str = ""

    @classmethod
    def of(cls, puzzle: Exercise, answers: Mapping[str, object], *, syntax: bool = False) -> "Marks":
        """Mark the answers to some questions, given by their ids."""
        pairs = ((puzzle.question(name), answer) for name, answer in answers.items())
        marks = tuple(each.read_back(answer) if syntax else each.mark(answer) for each, answer in pairs)
        return cls(puzzle, marks, syntax=syntax)

    @property
    def variant(self) -> int | None:
        """The number of the student's variant."""
        return self.puzzle.front.variant if isinstance(self.puzzle, Puzzle) else None

    @property
    def points(self) -> float:
        """The points earned."""
        return rounded(sum(each.points for each in self.marks))

    @property
    def out_of(self) -> int:
        """The points that the marked questions are worth."""
        return sum(self.puzzle.question(each.question).points for each in self.marks)

    @property
    def right(self) -> bool | None:
        """Whether every answer is right. It is None if that depends on one that is not marked."""
        rights = [each.right for each in self.marks]
        if False in rights:
            return False
        return None if None in rights else True

    @property
    def pending(self) -> list[Mark]:
        """The marks that a person has to give. A question with no points needs none."""
        worth = {question.id: question.points for question in self.puzzle.questions}
        return [each for each in self.marks if each.needs_review and worth[each.question]]

    @property
    def provisional(self) -> bool:
        """Whether the points may still rise, since some answer needs a person to mark it."""
        return bool(self.pending)

    def total(self) -> str:
        """The points, in words."""
        return f"{self.points} of {plural(self.out_of, 'point')}"

    def to_gradescope(self, output: str = "") -> str:
        """Gradescope's `results.json`, with a test for each question of the puzzle, answered or not."""
        given = {each.question: each for each in self.marks}
        tests = []
        for question in self.puzzle.questions:
            mark = given[question.id] if question.id in given else question.mark("")
            name = f"Question {question.id}"
            tests.append(GradescopeTest(name, mark.points, question.points, str(mark.line())))
        return gradescope_results(tests, output)

    def write_gradescope(self, path: FileName) -> None:
        """Write the marks as Gradescope's `results.json`."""
        check_results_file(path)
        write_whole(path, self.to_gradescope(), sources=self._sources())

    def __bool__(self) -> bool:
        # Unless some answer is wrong, one that could not be marked raises `LimitError`.
        return (self.syntax or self.right is not False) and all(self.marks)

    def __repr__(self) -> str:
        if self.syntax:
            return f"<{sum(map(bool, self.marks))} of {plural(len(self.marks), 'answer')} understood>"
        return f"<{self.total()}>"

    def blocks(self) -> Iterator[Block]:
        for each in self.marks:
            is_blank = self.syntax and not each.answer
            yield Text(f"Question {each.question}. ", "No answer." if is_blank else each.line())
        if len(self.marks) > 1 and not self.syntax:
            yield Text(self.total(), tone=Tone.STRONG)

    def facts(self) -> dict[str, Any]:
        keys = () if self.syntax else ("variant", "right", "points", "out_of", "provisional")
        return facts_of(self, *keys, "marks")
