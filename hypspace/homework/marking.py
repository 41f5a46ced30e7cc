"""Marking a class: from the files of answers to the gradebook, the review file and the feedback pages."""

import dataclasses
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from pathlib import Path

from hypspace.errors import Advice, InputError, listing, option
from hypspace.homework import assignment as stored
from hypspace.homework.answers import waiting
from hypspace.homework.assignment import CONTENTS, FEEDBACK, Assignment
from hypspace.homework.gradebook import ClassMarks, check_gradebook, feedback_page, for_student
from hypspace.homework.review import Review
from hypspace.homework.roster import listed
from hypspace.homework.submissions import HandedIn, read_by_name, read_by_roster
from hypspace.homework.times import read_deadline
from hypspace.report.files import FileName, check_target, write_together
from hypspace.report.html import to_html
from hypspace.report.numbers import plural
from hypspace.sources.formats.delimited import for_excel
from hypspace.teaching.grading import Marks, check_results_file
from hypspace.teaching.marks import Mark
from hypspace.teaching.puzzle import Puzzle, load_puzzle


def mark_class(
    puzzle: FileName | Puzzle | Assignment,
    answers: FileName | Sequence[FileName],
    *,
    student: str | None = None,
    review: FileName | None = None,
    grades: FileName | None = None,
    gradescope: FileName | None = None,
    syntax: bool = False,
    due: str | datetime | None = None,
    replace: bool = False,
    encoding: str | None = None,
) -> ClassMarks:
    """Mark a class's `answers`: spreadsheets, and for an assignment also folders of saved answer files.

    With the folder of an assignment, each student is marked on their own table, and the feedback pages and
    the review file are written there. With a puzzle, a column `variant` says which variant each student had.
    `review` is a copy of the review file with points, and `student` marks one student alone. Work after
    `due` is listed as late. `grades` and `gradescope` are files to write, and `replace` lets a gradebook lose
    marks. With `syntax`, the answers are only read. Each answer has the time limit to itself.
    """
    sources = [answers] if isinstance(answers, str | os.PathLike) else list(answers)
    if not sources:
        raise InputError("there are no answers to mark; name one or more files")
    if syntax and (review or grades or gradescope):
        raise InputError(f"{option('syntax', True)} gives no marks, so it takes no file of marks")
    with _opened(puzzle, is_written=not syntax) as source:
        files = [Path(review)] if review else []
        if isinstance(source, Assignment):
            handed_in = read_by_roster(sources, source, student, encoding)
            pages = (f"{FEEDBACK}/{each.file_name}" for each in source.students)
            files += [source.folder / name for name in (*CONTENTS, *pages)]
        elif student is None and review is None:
            handed_in = read_by_name(sources, source, gradescope is not None or syntax, encoding)
        else:
            name = option("review" if review else "student")
            raise InputError(f"{name} goes with the folder of an assignment; see puzzle assign")
        files += [*handed_in.files, *handed_in.puzzle._sources()]
        for output in filter(None, (grades, gradescope)):
            check_target(output, files)
            files.append(Path(output))

        marks, written = _marked(handed_in, syntax, files), dict[Path, str]()
        if isinstance(source, Assignment) and not syntax:
            marks, written = _reviewed(marks, handed_in, source, student, review)
        if due is not None:
            marks = _with_lateness(marks, handed_in, str(due))
        if grades is not None:
            check_gradebook(grades, marks, replace)
            written[Path(grades)] = for_excel(marks.to_csv()) if marks.assignment else marks.to_csv()
        if gradescope is not None:
            check_results_file(gradescope)
            written[Path(gradescope)] = _for_gradescope(marks, student)
        write_together(written)
    return marks


@contextmanager
def _opened(source: FileName | Puzzle | Assignment, is_written: bool) -> Iterator[Puzzle | Assignment]:
    """A puzzle, or an assignment under its lock. A folder that nobody can write in needs none."""
    if not isinstance(source, Assignment) and not stored.is_assignment(source):
        yield load_puzzle(source)
        return
    folder = stored.load_assignment(source).folder
    with stored.locked(folder) if is_written and os.access(folder, os.W_OK) else nullcontext():
        # Another run may have changed it while this one waited.
        yield stored.load_assignment(folder)


def _marked(handed_in: HandedIn, syntax: bool, files: Sequence[Path]) -> ClassMarks:
    """The marks for the questions that the files have a place for."""
    ids = [question.id for question in handed_in.puzzle.questions]
    asked = tuple(name for name in ids if name in handed_in.asked)
    students = []
    for work in handed_in.work:
        marks = tuple(work.entry(name).mark(work.puzzle.question(name), syntax) for name in asked)
        students.append(Marks(work.puzzle, marks, work.student, syntax=syntax))
    missing = [name for name in ids if name not in asked]
    notes = listed("Questions that have no column are left out of the totals", missing) + handed_in.notes
    if syntax:
        notes += listed("Unknown, and not read", handed_in.unknown)
    return ClassMarks(handed_in.puzzle, asked, tuple(students), tuple(notes), tuple(files), syntax=syntax)


def _reviewed(
    marks: ClassMarks, handed_in: HandedIn, assignment: Assignment, only: str | None, copy: FileName | None
) -> tuple[ClassMarks, dict[Path, str]]:
    """An assignment's marks with the lecturer's points in place, and the files to write in its folder."""
    expected = [each.id for each in assignment.students] if only is None else [assignment.student(only).id]
    entries = {(work.student, name): work.entry(name) for work in handed_in.work for name in marks.questions}
    given = {(s.student, m.question): _checked(m, s, assignment) for s in marks.students for m in s.marks}
    review = Review(assignment, expected, entries, given)
    if copy is not None:
        review.merge(copy)
    review.give_points()
    students = {}
    for each in marks.students:
        own = tuple(review.marks[each.student, question] for question in marks.questions)
        students[each.student] = dataclasses.replace(each, marks=own)
    absent = tuple(each for each in expected if each not in students)
    written, notes = {}, [*marks.notes, *review.notes]
    if only is None:
        review.renew()
        pages = {each.id: assignment.folder / FEEDBACK / each.file_name for each in assignment.students}
        written = {pages[name]: to_html(feedback_page(each, assignment)) for name, each in students.items()}
        earlier = [name for name in absent if pages[name].exists()]
        notes += listed("Absent now, but marked before", earlier, "Mark all the answers together.")
        if students:
            notes.append(f"Each student's feedback page is in {assignment.folder / FEEDBACK}.")
        if pending := [len(each.pending) for each in students.values() if each.provisional]:
            notes.append(
                f"To review: {plural(sum(pending), 'answer')}, leaving {plural(len(pending), 'total')} "
                f"provisional. Fill in the points in {review.path}, and mark again."
            )
    if text := review.to_csv():
        written[review.path] = text
    marks = dataclasses.replace(
        marks,
        students=tuple(students.values()),
        notes=tuple(notes),
        assignment=assignment,
        absent=absent,
        unknown=tuple(dict.fromkeys(handed_in.unknown)),
        repeated=tuple(work.student for work in handed_in.work if work.is_repeated),
    )
    return marks, written


def _checked(mark: Mark, marks: Marks, assignment: Assignment) -> Mark:
    """If this release no longer accepts the key that was handed out, a person marks that question."""
    question = marks.puzzle.question(mark.question)
    key = assignment.student(marks.student).keys.get(mark.question)
    if not mark.answer or key in (None, str(question.key)) or question.mark(key).right is not False:
        return mark
    return waiting(mark, "this version of hypspace does not accept the key that was handed out")


def _with_lateness(marks: ClassMarks, handed_in: HandedIn, due: str) -> ClassMarks:
    times = [time for work in handed_in.work for each in work.submissions for time in each.times]
    deadline = read_deadline(due, times)
    if handed_in.work and not times:
        raise InputError("the answers have no column of times", Advice("leave out {}", due=...))
    lateness = {work.student: work.is_late(deadline) for work in handed_in.work}
    unsure = [student for student, is_late in lateness.items() if is_late is None]
    advice = "Where 3/4 may be March or April, write the deadline as the answers write their times."
    notes = listed("The times do not say whether these were late", unsure, advice)
    return dataclasses.replace(marks, lateness=lateness, notes=(*marks.notes, *notes))


def _for_gradescope(marks: ClassMarks, student: str | None) -> str:
    """One student's results. The student reads them, so they have none of the lecturer's notes."""
    if student is None and len(marks.students) != 1:
        cause = f"Gradescope's results are for one student, and the answers have {len(marks.students)}"
        raise InputError(cause, Advice("add {}", student=...))
    if not marks.students:
        return Marks(marks.puzzle, ()).to_gradescope(f"There are no answers of {listing(marks.absent)}.")
    own = marks.students[0]
    return dataclasses.replace(own, marks=tuple(map(for_student, own.marks))).to_gradescope()
