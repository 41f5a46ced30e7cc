"""`hypspace puzzle assign` and `hypspace puzzle mark`."""

import operator
from dataclasses import dataclass
from functools import partial
from json import dumps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hypspace as hs
from hypspace.cli.console import print_report, print_text, progress
from hypspace.cli.running import Seed, TimeLimit, answering, explaining_errors, flag
from hypspace.cli.source import READING_FLAGS
from hypspace.errors import InputError
from hypspace.limits import SECONDS, limited

Encoding: Any = READING_FLAGS["encoding"]
PuzzleName = Argument(metavar="PUZZLE", help="A built-in puzzle, a .toml file, or an assignment's folder.")
Variant = Annotated[int | None, Option("--variant", min=0, metavar="N", help="Variant number N.")]
Student = Annotated[str | None, flag("--student", "ID", "In an assignment: this student's table.")]


@dataclass(frozen=True)
class Chosen:
    """A puzzle, one of its variants, or one student's puzzle in an assignment."""

    puzzle: Annotated[str, PuzzleName]
    variant: Variant = None
    student: Student = None

    def is_assignment(self) -> bool:
        """Whether PUZZLE is the folder of an assignment. Flags that do not suit it are refused."""
        if not hs.homework.is_assignment(self.puzzle):
            if self.student is not None:
                raise InputError(f"{self.puzzle} is no assignment, so it has no --student; see puzzle assign")
            return False
        if self.variant is not None:
            raise InputError(f"{self.puzzle} is an assignment; choose a table with --student, not --variant")
        return True

    def own(self) -> "hs.teaching.Puzzle":
        """The puzzle or its variant, where PUZZLE is no assignment."""
        puzzle = hs.load_puzzle(self.puzzle)
        return puzzle if self.variant is None else puzzle.variant(self.variant)

    def load(self) -> "hs.teaching.Puzzle | hs.teaching.Sheet":
        """The puzzle, or a student's sheet of several."""
        if not self.is_assignment():
            return self.own()
        assignment = hs.load_assignment(self.puzzle)
        if self.student is None:
            raise InputError(f"{self.puzzle} has a table for each student; add --student ID")
        return assignment.puzzle(self.student)


def assign(
    puzzle: Annotated[list[str], PuzzleName],
    roster: Annotated[str, flag("--roster", "FILE", "The students: a CSV file or a workbook.")],
    output: Annotated[Path, flag("-o --output", "FOLDER", "The folder of the assignment.")],
    id: Annotated[str | None, flag("--id", "COL", "The roster's column that names the students.")] = None,
    title: Annotated[str | None, flag("--title", "TEXT", "The title of the sheets and of the total.")] = None,
    question: Annotated[
        list[str] | None, flag("-q --question", "ID", "Set only these questions, such as 1.2. Repeatable.")
    ] = None,
    seed: Seed = 0,
    encoding: Encoding = None,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    time_limit: TimeLimit = SECONDS,
) -> None:
    """Give each student of a roster a table, a sheet and a key. Run it again to add or correct."""
    with explaining_errors(), limited(time_limit=time_limit):
        with progress():
            handout = hs.assign(
                puzzle, roster, output, id=id, seed=seed, title=title, question=question, encoding=encoding
            )
        if json:
            print_text(dumps(handout.to_dict(), indent=2) + "\n")
        else:
            print_report(handout.report())


@partial(answering, fails=operator.not_)
def mark(
    chosen: Chosen,
    question: Annotated[
        list[str] | None, flag("-q --question", "ID", "The question that each -a answers. By default 1, 2, …")
    ] = None,
    answer: Annotated[list[str] | None, flag("-a --answer", "TEXT", "An answer. Repeatable.")] = None,
    answers: Annotated[
        list[str] | None, flag("--answers", "FILE", "A spreadsheet, or a folder of saved files. Repeatable.")
    ] = None,
    grades: Annotated[Path | None, flag("--grades", "CSV", "With --answers: write the points here.")] = None,
    review: Annotated[
        Path | None, flag("--review", "CSV", "An assignment's review file, with your points filled in.")
    ] = None,
    gradescope: Annotated[
        Path | None, flag("--gradescope", "FILE", "Write one student's marks as Gradescope's results.json.")
    ] = None,
    syntax: Annotated[bool, Option("--syntax", help="Only show how each answer is read.")] = False,
    due: Annotated[
        str | None, flag("--due", "TIME", "List the work that came later, as in '2026-11-02 23:59'.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Replace a gradebook even if it loses marks.")] = False,
    encoding: Encoding = None,
) -> "hs.report.Result":
    """Mark answers by their meaning, with a reason for each fault."""
    if answers:
        if answer or question:
            raise InputError("--answers holds all the answers; leave out -a and -q")
        return hs.mark_class(
            chosen.puzzle if chosen.is_assignment() else chosen.own(),
            answers,
            student=chosen.student,
            review=review,
            grades=grades,
            gradescope=gradescope,
            syntax=syntax,
            due=due,
            replace=replace,
            encoding=encoding,
        )
    if grades or review or due or replace:
        raise InputError("--grades, --review, --due and --replace are for a class; add --answers FILE")
    if syntax and gradescope:
        raise InputError("--syntax gives no marks; leave out --gradescope")
    if not answer:
        raise InputError("give an answer, as in -q 1 -a 512, or a class's answers with --answers FILE")
    puzzle = chosen.load()
    ids = question or [each.id for each in puzzle.questions[: len(answer)]]
    if len(ids) != len(answer) or len(set(ids)) < len(ids):
        raise InputError("give each question one answer, as in -q 1 -a 512 -q 3 -a 'row 7'")
    marks = hs.homework.Marks.of(puzzle, dict(zip(ids, answer, strict=True)), syntax=syntax)
    if gradescope:
        marks.write_gradescope(gradescope)
    return marks
