"""Marking a class: from the files of answers to the report, the gradebook and the feedback pages."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from hypspace.errors import Advice, InputError, listing, option
from hypspace.homework import assignment as stored
from hypspace.homework.answers import waiting
from hypspace.homework.assignment import CONTENTS, FEEDBACK, Assignment
from hypspace.homework.exports import POINTS_POSSIBLE, is_gradebook
from hypspace.homework.review import Review
from hypspace.homework.roster import Spreadsheet, listed, open_spreadsheet, read_number, to_csv
from hypspace.homework.submissions import HandedIn, read_by_name, read_by_roster
from hypspace.homework.times import read_deadline
from hypspace.report import Block, Heading, Inline, Report, Table, Text, Tone, plural, shortened
from hypspace.report.files import FileName, check_target, write_together
from hypspace.report.html import to_html
from hypspace.report.result import Record, facts_of
from hypspace.sources.formats.delimited import for_excel
from hypspace.teaching.grading import Marked, Marks, check_results_file, rounded
from hypspace.teaching.marks import Mark
from hypspace.teaching.puzzle import Puzzle, load_puzzle, setting

# Canvas's import skips a column that has this for its points.
_READ_ONLY = "(read only)"
_LATE = {True: "late", False: "", None: "?"}
_QUOTED_LETTERS = 200
_NAMED_MISTAKES = 3
_OUTCOMES = ("right", "partly right", "wrong", "blank", "to review")


@dataclass(frozen=True)
class QuestionSummary(Record):
    """How many of a class's answers to one question had each outcome, and the named mistakes among them."""

    question: str
    right: int
    partly_right: int
    wrong: int
    blank: int
    to_review: int
    mistakes: dict[str, int]


def _outcome(mark: Mark, worth: int) -> str:
    if mark.needs_review:
        return "to review" if worth else "void"
    if mark.right or mark.points:
        return "right" if mark.right else "partly right"
    return "wrong" if mark.answer else "blank"


@dataclass(frozen=True)
class PendingAnswer(Record):
    """An answer that waits for the lecturer's points."""

    student: str
    question: str


@dataclass(frozen=True, repr=False)
class ClassMarks(Marked):
    """The `Marks` of each student who handed in. It is true if every answer is right.

    With an `assignment` they are in the order of its roster, and the students who have none are `absent`.
    With `syntax` the answers were only read, and it is true if all are understood.
    """

    questions: tuple[str, ...]
    students: tuple[Marks, ...]
    notes: tuple[str, ...]
    files: tuple[Path, ...] = ()
    assignment: Assignment | None = None
    absent: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    repeated: tuple[str, ...] = ()
    # With a deadline, whether each student's work was late. That is None where the times do not say.
    lateness: Mapping[str, bool | None] = field(default_factory=dict)

    @property
    def late(self) -> tuple[str, ...]:
        """The students whose work came after the deadline."""
        return tuple(student for student, is_late in self.lateness.items() if is_late)

    @property
    def summary(self) -> list[QuestionSummary]:
        """How the class did on each question."""
        summary = []
        for marks in zip(*(each.marks for each in self.students), strict=True):
            question = self.puzzle.question(marks[0].question)
            outcomes = Counter(_outcome(each, question.points) for each in marks)
            counts = {name.replace(" ", "_"): outcomes[name] for name in _OUTCOMES}
            mistakes = Counter(each.mistake for each in marks if each.mistake and not each.right)
            summary.append(QuestionSummary(question.id, **counts, mistakes=dict(mistakes.most_common())))
        return summary

    @property
    def review(self) -> list[PendingAnswer]:
        """The answers that a person has yet to mark."""
        return [PendingAnswer(each.student, mark.question) for each in self.students for mark in each.pending]

    def __bool__(self) -> bool:
        if self.assignment:
            return bool(self.students) and all(each.right for each in self.students)
        return (self.syntax or all(each.right is not False for each in self.students)) and all(self.students)

    def __repr__(self) -> str:
        return f"<{'answers' if self.syntax else 'marks'} of {plural(len(self.students), 'student')}>"

    def _sources(self) -> list[Path]:
        return list(self.files)

    def _row(self, marks: Marks, total: object) -> list[str]:
        """A student's points by question, with `?` for an answer that is not marked, and what follows them.

        Without an assignment there is no review, so an answer that is not understood has 0.
        """
        waiting = [each for each in marks.pending if self.assignment or each.right is None]
        row = [*("?" if each in waiting else str(rounded(each.points)) for each in marks.marks), str(total)]
        if self.assignment:
            row.append("provisional" if marks.provisional else "final")
        if self.lateness:
            row.append(_LATE[self.lateness[marks.student]])
        return row

    def _header(self, total: str) -> list[str]:
        remarks = {"status": self.assignment, "late": self.lateness}
        return [*self.questions, total, *(name for name, is_there in remarks.items() if is_there)]

    def _grid(self) -> list[list[str]]:
        who = self.assignment.id_column if self.assignment else "student"
        rows = [[each.student, *self._row(each, each.points)] for each in self.students]
        return [[who, *self._header(f"total of {self.students[0].out_of}")], *rows]

    def gradebook(self) -> list[list[str]]:
        """The rows of the gradebook. An assignment's are laid out for Canvas to import the totals."""
        if self.assignment is None:
            return self._grid()
        marked = {each.student: each for each in self.students}
        students = [each for each in self.assignment.students if each.id in marked or each.id in self.absent]
        who = list(dict.fromkeys(name for each in students for name in each.columns))
        title = self.assignment.title
        if title in (*who, *self.questions, "status", "late"):
            title += " total"
        header = self._header(title)
        worth = str(sum(self.puzzle.question(name).points for name in self.questions))
        possible = [worth if name == title else _READ_ONLY for name in header]
        rows = [[*who, *header], [POINTS_POSSIBLE, *("" for _ in who[1:]), *possible]]
        for student in students:
            cells = ["absent" if name == "status" else "" for name in header]
            if (marks := marked.get(student.id)) is not None:
                cells = self._row(marks, "" if marks.provisional else marks.points)
            rows.append([*(student.columns.get(name, "") for name in who), *cells])
        return rows

    def to_csv(self) -> str:
        """The gradebook. A name that a spreadsheet would run gets a `'` before it."""
        return to_csv(self.gradebook())

    def blocks(self) -> Iterator[Block]:
        if self.assignment:
            yield from self._assignment_blocks(self.assignment)
            return
        yield from (Text(note, tone=Tone.QUIET) for note in self.notes)
        rows: list[list[Inline]] = [
            [student.student, each.question, shortened(each.answer, _QUOTED_LETTERS), each.line()]
            for student in self.students
            for each in student.marks
            if self.syntax or not each.right
        ]
        if self.syntax:
            yield Table(["student", "question", "answer", "reading"], rows)
            return
        yield self._points()
        if rows:
            yield Heading("Reasons")
            yield Table(["student", "question", "answer", "mark"], rows)
        if len(self.students) > 1:
            yield from self._by_question()

    def _assignment_blocks(self, assignment: Assignment) -> Iterator[Block]:
        size = plural(len(self.students) + len(self.absent), "student")
        yield Text(f"{assignment.title}: {len(self.students)} of {size} marked", tone=Tone.STRONG)
        yield from map(Text, listed("Absent", self.absent) + listed("Unknown, and not marked", self.unknown))
        yield from map(Text, listed("Answered more than once", self.repeated) + listed("Late", self.late))
        yield from map(Text, self.notes)
        if len(self.students) == 1 and not self.absent:
            yield from self.students[0].blocks()
        elif self.students:
            yield from (*self._by_question(), Heading("Points"), self._points())

    def _points(self) -> Table:
        header, *rows = self._grid()
        return Table(header, rows, align="l" + "r" * (len(self.questions) + 1))

    def _by_question(self) -> Iterator[Block]:
        rows = []
        for each in self.summary:
            counts = (each.right, each.partly_right, each.wrong, each.blank, each.to_review)
            mistakes = [f"{name} ({count})" for name, count in each.mistakes.items()][:_NAMED_MISTAKES]
            rows.append([each.question, *map(str, counts), "; ".join(mistakes)])
        yield Heading("By question")
        yield Table(["question", *_OUTCOMES, "commonest mistakes"], rows, align="lrrrrr")

    def facts(self) -> dict[str, Any]:
        students = [{"student": each.student, **each.facts()} for each in self.students]
        keys = ["notes"] if self.syntax else ["summary", "notes"]
        if self.assignment:
            keys += ["absent", "unknown", "repeated", "late", "review"]
        return {"students": students, **facts_of(self, *keys)}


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
            _check_gradebook(grades, marks, replace)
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
        students[each.student] = replace(each, marks=own)
    absent = tuple(each for each in expected if each not in students)
    written, notes = {}, [*marks.notes, *review.notes]
    if only is None:
        review.renew()
        pages = {each.id: assignment.folder / FEEDBACK / each.file_name for each in assignment.students}
        written = {pages[name]: to_html(_feedback_page(each, assignment)) for name, each in students.items()}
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
    marks = replace(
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
    return replace(marks, lateness=lateness, notes=(*marks.notes, *notes))


def _for_gradescope(marks: ClassMarks, student: str | None) -> str:
    """One student's results. The student reads them, so they have none of the lecturer's notes."""
    if student is None and len(marks.students) != 1:
        cause = f"Gradescope's results are for one student, and the answers have {len(marks.students)}"
        raise InputError(cause, Advice("add {}", student=...))
    if not marks.students:
        return Marks(marks.puzzle, ()).to_gradescope(f"There are no answers of {listing(marks.absent)}.")
    own = marks.students[0]
    return replace(own, marks=tuple(map(_for_student, own.marks))).to_gradescope()


def _check_gradebook(path: FileName, marks: ClassMarks, may_lose: bool) -> None:
    """Refuse to replace any file but an earlier gradebook, or one with marks that the new one lacks."""
    file = Path(path)
    if file.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"the gradebook is a CSV file, which spreadsheets open; name it {file.stem}.csv")
    if not file.exists() or not file.stat().st_size:
        return
    old = None
    with suppress(InputError), open_spreadsheet(file, lambda _: 0) as sheet:
        old = sheet
    if old is None or not is_gradebook(old):
        raise InputError(f"{path} is no earlier gradebook, and is left as it is; write to another name")
    if not may_lose and (lost := list(_losses(old, marks))):
        raise InputError(
            f"{path} would lose {listing(lost)}; mark all the answers together, or write to another name",
            Advice("{} gives those up", replace=True),
        )


def _losses(old: Spreadsheet, new: ClassMarks) -> Iterator[str]:
    """What an earlier gradebook has, and a new one lacks."""
    kept = (*new.gradebook()[0], "late")
    filled = [name for index, name in enumerate(old.header) if any(old.column(index))]
    if columns := [name for name in filled if name not in kept and "total of " not in name]:
        yield from (f"the column {name!r}" for name in columns)
        return
    marked = {each.student: each for each in new.students}
    for row in old.rows:
        cells = dict(zip(old.header, row.cells, strict=False))
        if row.cells[0] == POINTS_POSSIBLE or cells.get("status") == "absent":
            continue
        name = cells.get(new.assignment.id_column, "") if new.assignment else row.cells[0]
        student = new.assignment.find(name) if new.assignment else None
        marks = marked.get(student.id if student else name)
        scored = {question for question in new.questions if cells.get(question, "") not in ("", "0")}
        total = [cell for column, cell in cells.items() if column not in ("status", "late")][-1]
        if marks is None or any(
            each.question in scored and each == marks.puzzle.question(each.question).mark("")
            for each in marks.marks
        ):
            yield f"marks of {name}"
        # A lecturer may have taken off a penalty.
        elif total and read_number(total) != rounded(sum(read_number(cells[each]) or 0 for each in scored)):
            yield f"your change to the total of {name}"


def _feedback_page(marks: Marks, assignment: Assignment) -> Report:
    """A student's tables, and each question with their answer, its mark, and perhaps a right answer."""
    student, sheet = assignment.student(marks.student), assignment.puzzle(marks.student)
    total = marks.total()
    if marks.provisional:
        total += ", so far: the lecturer has yet to mark some answers"
    blocks: list[Block] = [Text(f"Name: {student.label}"), Text(total, tone=Tone.STRONG)]
    by_question = {each.question: each for each in marks.marks}
    for puzzle in sheet.puzzles:
        if len(sheet.puzzles) > 1:
            blocks.append(Heading(puzzle.title))
        blocks += setting(puzzle)
        for question in puzzle.questions:
            if (mark := by_question.get(question.id)) is None:
                continue
            points = "?" if mark in marks.pending else rounded(mark.points)
            blocks.append(Heading(f"Question {question.id}: {points} of {plural(question.points, 'point')}"))
            blocks.append(question.wording())
            if mark.answer:
                blocks.append(Text("Your answer: ", mark.answer))
            blocks.append(_for_student(mark).line())
            if not mark.right and not mark.needs_review and question.kind != "open":
                blocks.append(Text("A right answer: ", student.keys.get(question.id, "")))
    return Report(f"Feedback: {sheet.title}", tuple(blocks))


def _for_student(mark: Mark) -> Mark:
    """A mark without its reason for review, which is for the lecturer and may tell a right answer."""
    return replace(mark, reason="it is left to the lecturer") if mark.right is None else mark
