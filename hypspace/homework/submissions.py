"""Whose each submission is, and which of a student's answers count."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import TypeAlias

from pydantic import BaseModel

from hypspace.errors import HypspaceError, InputError, LimitError, listing
from hypspace.homework.answers import Answer, Entry, Origin
from hypspace.homework.assignment import Assignment, read_stored
from hypspace.homework.exports import Export, Submission, header_score
from hypspace.homework.roster import PERSONAL, ColumnRole, listed, open_spreadsheet, role_of
from hypspace.homework.times import Time, TimeColumn
from hypspace.report import FileName
from hypspace.sources.cells import folded
from hypspace.teaching.puzzle import Exercise, Puzzle
from hypspace.teaching.sheets import Sheet

# The most files in a folder of saved answers, and the format of each.
SAVED_FILES, SAVED_FORMAT = 20_000, 1
_NAMELESS = "no column says whose answers these are"
# A student's id, and a submission of theirs.
_Owned: TypeAlias = tuple[str, Submission]


@dataclass
class Work:
    """All that one student handed in, with the puzzle on their own table."""

    student: str
    puzzle: Puzzle | Sheet
    submissions: list[Submission]

    @property
    def is_repeated(self) -> bool:
        """Whether some question was answered more than once. A row that two exports share counts once."""
        distinct = {(each.times, *each.answers.items()): each for each in self.submissions}.values()
        return max(Counter(name for each in distinct for name in each.answers).values(), default=0) > 1

    def _attempts(self, question: str) -> list[Submission]:
        attempts = [each for each in self.submissions if question in each.answers]
        return [each for each in attempts if each.is_finished] or attempts

    def entry(self, question: str) -> Entry:
        """The answer of the last attempt, or each that may be it. A blank does not undo an earlier answer."""
        attempts = self._attempts(question)
        if len({each.answers[question] for each in attempts}) < 2:
            return Entry((attempts[0].answers[question],)) if attempts else Entry()
        last = _latest(attempts)
        doubt = "it is not certain which of the student's attempts is the last"
        if not all(each.answers[question].text for each in last):
            if len(last) == 1:
                doubt = "the student's last attempt leaves blank what an earlier one answered"
            last = [*_latest([each for each in attempts if each.answers[question].text]), *last]
        # Where a row may be another student's, it replaces nothing.
        if any(each.answers[question].may_be_anothers for each in last):
            last += _latest([each for each in attempts if not each.answers[question].may_be_anothers])
        answers = tuple(dict.fromkeys(each.answers[question] for each in attempts if each in last))
        return Entry(answers, next((each.doubt for each in answers if each.doubt), doubt))

    def is_late(self, due: Time) -> bool | None:
        """Whether work that counts came after a deadline, or None if the times do not say."""
        questions = {name for each in self.submissions for name in each.answers}
        last = [each for question in questions for each in _latest(self._attempts(question))]
        verdicts = {time.is_late(due) for each in last for time in each.times}
        if True in verdicts:
            return True
        return None if None in verdicts or not all(each.times for each in last) else False


def _latest(attempts: Sequence[Submission]) -> list[Submission]:
    """The attempts that no other certainly follows. The order of rows says nothing: sorting changes it."""
    last = [
        one for one in attempts if not any(_follows(two, one) and not _follows(one, two) for two in attempts)
    ]
    return last or list(attempts)


def _follows(later: Submission, earlier: Submission) -> bool:
    """Whether their numbers, or their times in some column, put one attempt after another."""
    if later.attempt is not None and earlier.attempt is not None and later.attempt > earlier.attempt:
        return True
    if [each.column for each in later.times] == [each.column for each in earlier.times]:
        return any(one.is_after(two) for one, two in zip(later.times, earlier.times, strict=True))
    # The columns of two files cannot be paired, so one time has to be after all the others.
    return any(bool(earlier.times) and all(map(one.is_after, earlier.times)) for one in later.times)


@dataclass
class HandedIn:
    """What a class handed in for a puzzle: each student's work, and the questions that it has a place for.

    `unknown` are the rows and files that are nobody's, and `files` all that were read.
    """

    puzzle: Puzzle | Sheet
    work: list[Work] = field(default_factory=list)
    asked: set[str] = field(default_factory=set)
    unknown: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    def exports(self, sources: Sequence[FileName], encoding: str | None) -> Iterator[tuple[FileName, Export]]:
        """Each source that is a spreadsheet, with what it holds."""
        questions = self.puzzle.questions
        for source in filterfalse(_holds_saved_answers, sources):
            with open_spreadsheet(source, partial(header_score, questions), encoding) as sheet:
                export = Export(sheet, questions, str(source) if len(sources) > 1 else "")
            self.files.append(Path("/dev/stdin" if source == "-" else source))
            self.notes += export.notes
            self.asked |= export.asked
            yield source, export

    def doubt_strange_columns(self, export: Export, used: Collection[int]) -> None:
        """A question with no column is left out. But a column that was not `used` could be its column."""
        strange = [index for index in export.strange if index not in used]
        names = [export.columns[index][:40] or f"column {index + 1}" for index in strange]
        missing = [question.id for question in self.puzzle.questions if question.id not in export.asked]
        self.notes += listed("Columns that were not used", names)
        if export.is_long or not strange:
            return
        self.asked.update(missing)
        for question in missing:
            doubt = (
                f"no column is named after this question; if {listing(map(repr, names))} "
                f"holds its answers, put 'Question {question}.' before that name, or else delete the column"
            )
            for each in export.submissions:
                cells = " | ".join(filter(None, map(each.details.get, strange)))
                each.answers[question] = Answer(cells, Origin.SPREADSHEET, doubt, where=each.where)


def read_by_roster(
    sources: Sequence[FileName], assignment: Assignment, only: str | None, encoding: str | None
) -> HandedIn:
    """The work of an assignment's students, or of `only` one, whose file needs no ids."""
    owner = None if only is None else assignment.student(only)
    handed_in = HandedIn(assignment.puzzle())
    of_the_roster = set(map(folded, assignment.students[0].columns))
    found: list[_Owned] = []
    for source, export in handed_in.exports(sources, encoding):
        columns = _id_columns(export, assignment)
        known = [index for index, name in export.columns.items() if folded(name) in of_the_roster]
        handed_in.doubt_strange_columns(export, [*known, *(each.index for each in columns)])
        if columns:
            found += _identified(export, columns, handed_in)
        elif owner is not None:
            found += [(owner.id, row) for row in export.submissions]
        elif export.submissions:
            wanted = " or ".join(assignment.id_columns)
            raise InputError(f"{source}: {_NAMELESS}; add one with the roster's {wanted}")
    for source in filter(_holds_saved_answers, sources):
        found += _saved_submissions(Path(source), assignment, handed_in)
    ids = [each.id for each in (assignment.students if owner is None else [owner])]
    rows = {name: [row for student, row in found if student == name] for name in ids}
    handed_in.work = [Work(each, assignment.puzzle(each), rows[each]) for each in ids if rows[each]]
    absent = [assignment.puzzle(each) for each in ids if not rows[each]]
    for work in handed_in.work:
        if work.is_repeated:
            work.submissions = [_unless_mistyped(row, work.puzzle, absent) for row in work.submissions]
    if owner is not None:
        # The result may be shown to this student, so it tells nothing of the others.
        handed_in.unknown, handed_in.notes = [], []
    return handed_in


def _unless_mistyped(row: Submission, own: Exercise, absent: Sequence[Exercise]) -> Submission:
    """A row with a typed id may be that of a student who seems absent. Its answers then fit their table."""

    def right_on(sheet: Exercise) -> int:
        return sum(bool(sheet.question(name).mark(answer.text).right) for name, answer in row.answers.items())

    is_typed = all(each.origin is Origin.SPREADSHEET for each in row.answers.values())
    if not absent or not is_typed or any("@" in cell for cell in row.details.values()):
        return row
    # One more right answer on another table is often chance.
    enough = max(right_on(own) + 2, len(row.answers) // 2 + 1)
    if enough > len(row.answers) or not any(right_on(sheet) >= enough for sheet in absent):
        return row
    doubt = f"the answers on {row.where} fit the table of an absent student; check its id"
    return _doubted(row, doubt, may_be_anothers=True)


def _doubted(row: Submission, doubt: str, may_be_anothers: bool = False) -> Submission:
    change = partial(replace, doubt=doubt, may_be_anothers=may_be_anothers)
    return replace(row, answers={name: change(answer) for name, answer in row.answers.items()})


class _IdColumn:
    """A column of the answers read as ids, with the student that each of its cells names, if any."""

    def __init__(self, index: int, export: Export, assignment: Assignment) -> None:
        self.index, self.name = index, export.columns[index]
        self.cells = cells = [each.details[index] for each in export.submissions]
        # A number that is in two columns of the roster is taken from the one that most cells are in.
        keys = sorted(assignment.id_columns, key=lambda k: sum(not assignment.find(c, [k]) for c in cells))
        self.students = [assignment.find(cell, keys) for cell in cells]
        self.hits = sum(map(bool, self.students))
        self.holds_addresses = 2 * sum("@" in cell for cell in cells) > len(cells)
        self.only_counts = any(cells == [str(row + start) for row in range(len(cells))] for start in (0, 1))
        pairs = zip(cells, self.students, strict=True)
        self.exact = len({each.id for cell, each in pairs if each and cell in each.columns.values()})
        # Addresses go first, since a platform records them where a student may have typed the others.
        is_recorded = self.holds_addresses and 2 * self.hits >= len(cells)
        self.trust = (is_recorded, self.hits if is_recorded else self.exact, self.hits)

    def contradicts(self, other: "_IdColumn") -> bool:
        """Whether it mostly fails to name the other's students, as a platform's own numbers do."""
        rows = zip(self.cells, self.students, other.students, strict=True)
        same = [mine is theirs for cell, mine, theirs in rows if cell and theirs]
        return self.trust < other.trust and same.count(False) > same.count(True)


def _id_columns(export: Export, assignment: Assignment) -> list[_IdColumn]:
    """The columns of ids in the answers, the most trusted first."""
    usual = ("student", *map(folded, assignment.id_columns))
    named, others = [], []
    for column in (_IdColumn(index, export, assignment) for index in export.columns):
        name, role = folded(column.name), role_of(column.name)
        if role in (ColumnRole.ID, ColumnRole.EMAIL) or column.holds_addresses or name in usual:
            named.append(column)
        # Any other column must match most rows, since its small numbers could be taken for ids.
        elif role in (None, ColumnRole.NAME) and name != "variant" and 2 * column.hits > len(column.cells):
            others.append(column)
    # A column that numbers the rows is the last resort, and beside another must hold the ids to the letter.
    others = [each for each in others if not each.only_counts]
    named = [each for each in named if not each.only_counts or each.exact == len(each.cells)] or named
    found = [each for each in named if each.hits]
    found = [each for each in found if not each.only_counts] or found
    columns = sorted(found or others or named, key=lambda each: each.trust, reverse=True)
    return [each for each in columns if not each.contradicts(columns[0])]


def _identified(export: Export, columns: Sequence[_IdColumn], handed_in: HandedIn) -> Iterator[_Owned]:
    """Each row with its student. If its ids disagree and no address decides, it may be either's."""
    disagreeing = []
    for index, row in enumerate(export.submissions):
        given = [each for each in columns if each.cells[index]]
        named = {student.id for each in given if (student := each.students[index])}
        if not named:
            handed_in.unknown.append(given[0].cells[index] if given else f"({row.where})")
            continue
        first = given[0].students[index]
        rivals = [each for each in given if each.students[index] not in (None, first)]
        if rivals:
            cells = " and ".join(f"{each.name} {each.cells[index][:60]}" for each in given)
            disagreeing.append(f"{row.where} has {cells}")
        if first and all(given[0].holds_addresses and not each.holds_addresses for each in rivals):
            yield first.id, row
            continue
        doubt = f"the ids on {row.where} do not name one student of the roster; correct them in the file"
        yield from ((student, _doubted(row, doubt, may_be_anothers=True)) for student in named)
    handed_in.notes += listed("Check the rows whose ids disagree", disagreeing)


def read_by_name(
    sources: Sequence[FileName], puzzle: Puzzle, may_be_nameless: bool, encoding: str | None
) -> HandedIn:
    """Without a roster: each row's work, under the name and on the variant that the file gives it."""
    if saved := next(filter(_holds_saved_answers, sources), None):
        raise InputError(f"to mark saved answer files such as {saved}, give their assignment's folder")
    handed_in, variant, plain = HandedIn(puzzle), cache(puzzle.variant), []
    for source, export in handed_in.exports(sources, encoding):
        numbered = [index for index, name in export.columns.items() if folded(name) == "variant"]
        who = _name_column({index: name for index, name in export.columns.items() if index not in numbered})
        if who < 0 and not may_be_nameless:
            raise InputError(f"{source}: {_NAMELESS}; add one named student")
        if not export.submissions:
            raise InputError(f"{source}: nobody has made an attempt yet")
        handed_in.doubt_strange_columns(export, [who])
        joined = defaultdict(list)
        for row in export.submissions:
            joined[row.details.get(who) if export.is_long else row].append(row)
        for rows in joined.values():
            work = Work(rows[0].details.get(who, ""), puzzle, rows)
            typed = listing(sorted({row.details[index] for row in rows for index in numbered} - {""}))
            # A bad variant number leaves only that student unmarked.
            try:
                if re.fullmatch("[0-9]{1,18}", typed):
                    work.puzzle = variant(int(typed))
                elif typed:
                    raise InputError(f"the variant is {typed[:20]!r}; give the number in the sheet's title")
                elif puzzle.variants:
                    plain.append(work.student or source)
            except HypspaceError as error:
                work.submissions = [_doubted(row, str(error)) for row in rows]
            handed_in.work.append(work)
    handed_in.notes += listed("With no variant named, these were marked on the puzzle's own table", plain)
    return handed_in


def _name_column(columns: Mapping[int, str]) -> int:
    """The column that says best whose a row is, or -1 if there is none."""
    usual = [i for word in ("student", "name", "id", "email") for i in columns if folded(columns[i]) == word]
    personal = [i for role in PERSONAL for i in columns if role_of(columns[i]) is role]
    return next(iter([*usual, *personal, *columns]), -1)


class _SavedAnswers(BaseModel, frozen=True, defer_build=True):
    """A file that a student saved from a published assignment. Its `token` says whose it is."""

    format: int
    assignment: str
    token: str
    saved: datetime
    answers: dict[str, str]


def _holds_saved_answers(source: FileName) -> bool:
    """Whether a source is a folder of saved answer files, or one such file."""
    return Path(source).suffix.lower() == ".json" or os.path.isdir(source)  # noqa: PTH112 (never raises)


def _files_in(folder: Path) -> dict[str, Path]:
    """Every file in a folder and those inside it, as Moodle packs them. Hidden files are left out."""
    entries = sorted(islice(folder.rglob("*"), SAVED_FILES + 1))
    if len(entries) > SAVED_FILES:
        raise LimitError(f"{folder} holds over {SAVED_FILES:,} files; give the folder of the answers alone")
    named = {each.relative_to(folder).as_posix(): each for each in entries if each.is_file()}
    if not (files := {name: file for name, file in named.items() if "/." not in f"/{name}"}):
        raise InputError(f"{folder} holds no files; put the students' answer files in it")
    return files


def _saved_submissions(path: Path, assignment: Assignment, handed_in: HandedIn) -> list[_Owned]:
    """The saved files, the earliest first. One that is nobody's is listed as unknown, with the reason."""
    students = {each.token: each.id for each in assignment.students}
    questions = [question.id for question in handed_in.puzzle.questions]
    handed_in.asked.update(questions)
    found = []
    for name, file in (_files_in(path) if path.is_dir() else {path.name: path}).items():
        handed_in.files.append(file)
        try:
            saved = read_stored(file, _SavedAnswers, SAVED_FORMAT, "ask for the file that the page saved")
            if saved.assignment != assignment.id:
                raise InputError("it is from another assignment")
            if saved.token not in students:
                raise InputError("it is from no student of this assignment")
        except HypspaceError as error:
            handed_in.unknown.append(name)
            handed_in.notes.append(f"{name} was not marked: {error}.")
            continue
        others = sorted(saved.answers.keys() - questions)
        handed_in.notes += listed(f"{name} answers questions that do not exist", others)
        answers = {each: Answer(saved.answers.get(each, "").strip(), where=name) for each in questions}
        time = saved.saved.replace(tzinfo=saved.saved.tzinfo or UTC)
        row = Submission(name, answers, times=(Time(time.isoformat(), TimeColumn([])),))
        found.append((time, students[saved.token], row))
    return [(student, row) for _, student, row in sorted(found, key=lambda each: each[0])]
