"""The review file: answers that a person has to mark, and the points that the lecturer gives them.

Points belong to the answer that they were given to. The column `check` holds that answer's checksum, since a
spreadsheet changes the answer itself: 0101 becomes 101, and 1/2 a date.
"""

import hashlib
from collections import UserDict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain, filterfalse
from pathlib import Path
from typing import TypeAlias

from hypspace.errors import InputError, listing, unknown
from hypspace.homework.answers import Entry, waiting
from hypspace.homework.assignment import KEYS, REVIEW, Assignment
from hypspace.homework.exports import question_named
from hypspace.homework.roster import listed, open_spreadsheet, read_number, to_csv
from hypspace.report import FileName
from hypspace.sources.cells import folded
from hypspace.sources.formats.delimited import for_excel
from hypspace.sources.loading import naming
from hypspace.teaching.grading import rounded
from hypspace.teaching.marks import Mark

_ABOUT_THE_ANSWER = ("student", "question", "prompt", "answer", "key", "reason", "out of")
_COLUMNS = (*_ABOUT_THE_ANSWER, "points", "comment", "page", "check")
_NEEDED = ("student", "question", "points")
# In place of a student: every cell that a platform may have emptied. In place of a question: each question.
_ALL = "*"

# A student's id and a question's id.
AnswerId: TypeAlias = tuple[str, str]


class _Row(UserDict[str, str]):
    """The cells of a row of a review file by column, with any that the lecturer added."""

    def __missing__(self, column: str) -> str:
        return ""

    @property
    def answer_id(self) -> AnswerId:
        return self["student"], self["question"]

    @property
    def key(self) -> tuple[AnswerId, str]:
        """The very answer that the row is about. A row that the lecturer has added has no checksum yet."""
        return self.answer_id, self["check"].partition(":")[0] or self["answer"]

    @property
    def by_hand(self) -> list[str]:
        """The points that came with no checksum, and were tied to this row's answer. They follow it."""
        return self["check"].split(":")[1:]

    @property
    def points(self) -> float | None:
        return read_number(self["points"])

    @property
    def written(self) -> dict[str, str]:
        """The cells that the lecturer has filled in."""
        ours = (*_ABOUT_THE_ANSWER, "page", "check")
        return {name: cell for name, cell in self.items() if cell and name not in ours}

    @property
    def essence(self) -> object:
        """What must be the same for a file to be left alone, which may be open in a spreadsheet."""
        return self.answer_id, self.written, [self[name] for name in ("check", "prompt", "reason", "out of")]

    def __str__(self) -> str:
        return f"{self['student']} (question {self['question']})"


class Review:
    """The rows of an assignment's review file, one for each answer, beside the answers that are being marked.

    `entries` and `marks` have the answers that were handed in, and `give_points` changes those marks.
    `students` are all who are marked this time.
    """

    def __init__(
        self,
        assignment: Assignment,
        students: Collection[str],
        entries: Mapping[AnswerId, Entry],
        marks: dict[AnswerId, Mark],
    ) -> None:
        self.assignment, self.students, self.entries, self.marks = assignment, set(students), entries, marks
        self.worth = {question.id: question.points for question in assignment.puzzle().questions}
        self.worth[_ALL] = max(self.worth.values())
        self.path = assignment.folder / REVIEW
        self.stored = self._read(self.path) if self.path.exists() else {}
        self.rows = {row.key: row for row in self._tied(self.stored, self.path)}
        self.notes: list[str] = []
        self._unused: list[_Row] = []
        self._settle_emptied(self.stored.values())

    def _read(self, source: FileName) -> dict[int, _Row]:
        """The rows of a review file, by line."""
        with open_spreadsheet(source, lambda cells: len({*map(folded, cells)} & {*_NEEDED})) as sheet:
            names = [folded(name) if folded(name) in _COLUMNS else name for name in sheet.header]
            if odd := [name for name in _NEEDED if names.count(name) != 1]:
                raise InputError(
                    f"it has {names.count(odd[0]) or 'no'} columns named {odd[0]}; a review file, such as "
                    f"{self.path}, has one each for {listing(_NEEDED)}"
                )
            rows = {}
            for row in sheet.rows:
                with naming(f"line {row.line}"):
                    if sheet.overflows(row):
                        raise InputError("it has more cells than the header; quote cells that hold commas")
                    rows[row.line] = self._checked(_Row(zip(names, row.cells, strict=False)))
            return rows

    def _checked(self, row: _Row) -> _Row:
        """A row with our own ids. Points that make no sense are an error, so that no grade is guessed."""
        assignment, (student, label) = self.assignment, row.answer_id
        # A spreadsheet turns a long id into 1.23457E+11 and question 1.10 into 1.1, but spares the page.
        page, _, anchor = row["page"].partition("#")
        if student != _ALL:
            by_page = (each for each in assignment.students if page == f"{KEYS}/{each.file_name}")
            student = (assignment.find(student) or next(by_page, None) or assignment.student(student)).id
        question = question_named(label, assignment.puzzle().questions)
        if student == _ALL and label in (_ALL, ""):
            question = _ALL
        elif anchor in self.worth and question in (None, anchor.rstrip("0")):
            question = anchor
        if question is None:
            raise unknown("question", label, [each.id for each in assignment.puzzle().questions])
        row, worth = row | {"student": student, "question": question}, self.worth[question]
        # The question may have been worth more when the row was written.
        most = max(worth, read_number(row["out of"]) or 0)
        if row["points"] and (row.points is None or row.points < 0 or (worth and row.points > most)):
            typed = row["points"][:20]
            raise InputError(f"the points are {typed!r} for {row}; give a number from 0 to {worth}")
        return row

    def _checksum(self, answer_id: AnswerId, texts: Iterable[str]) -> str:
        lines = (self.assignment.id, *answer_id, *sorted({" ".join(text.split()) for text in texts}))
        return hashlib.sha256("\n".join(lines).encode(errors="backslashreplace")).hexdigest()[:8]

    def _check(self, answer_id: AnswerId) -> str:
        answers = self.entries.get(answer_id, Entry()).answers
        # The letter keeps a spreadsheet from taking it for a number.
        return "k" + self._checksum(answer_id, (each.text + each.stamp for each in answers))

    def _is_current(self, row: _Row) -> bool:
        """Whether a row is about the very answer that is marked, and not about an earlier attempt."""
        return row.answer_id in self.entries and row.key[1] == self._check(row.answer_id)

    def _tied(self, rows: Mapping[int, _Row], source: FileName) -> list[_Row]:
        """A file's rows, each tied to its answer. Several about one answer are joined, and must agree."""
        joined: dict[object, tuple[int, _Row]] = {}
        for line, read in rows.items():
            row = self._with_check(read) if read["student"] in self.students else read
            first_line, first = joined.setdefault(row.key, (line, row))
            if len({first.points, row.points} - {None}) > 1:
                lines = f"lines {first_line} and {line}"
                raise InputError(f"{source}: {lines} give one answer different points, for {row}; keep one")
            remarks = {
                name: f"{cell} {row[name]}".strip()
                for name, cell in first.written.items()
                if name != "points" and cell != row[name]
            }
            joined[row.key] = first_line, _overwritten(first, row) | remarks
        return [row for _, row in joined.values()]

    def _with_check(self, row: _Row) -> _Row:
        """A row with the checksum of its answer, if it has points and no checksum, or one of format 1."""
        entry, check = self.entries.get(row.answer_id, Entry()), self._check(row.answer_id)
        # In format 1, the last of the student's rows counted where their order was in doubt.
        last = entry.answers[-1]
        if row["check"] in ("c" + self._checksum(row.answer_id, [text]) for text in (last.text, last.cell)):
            return row | {"check": check}
        if row["check"] or row.points is None or folded(row["answer"]) not in ("", folded(entry.text)):
            return row
        return row | self._about(row.answer_id) | {"check": f"{check}:{row.points:g}"}

    def _scored(self, rows: Iterable[_Row]) -> list[_Row]:
        """The rows that give points to a student who is marked this time."""
        return [row for row in rows if row.points is not None and row["student"] in self.students]

    def _outdated(self) -> list[_Row]:
        """The rows with points for other answers than those that are marked."""
        return list(filterfalse(self._is_current, self._scored(self.rows.values())))

    def merge(self, source: FileName) -> None:
        """Take over the points of another review file, such as one marker's copy."""
        if self.path.exists() and Path(source).exists() and self.path.samefile(source):
            return
        passed, outdated = self._read(source), self._outdated()

        def is_new(row: _Row) -> bool:
            """A row with no checksum may have been passed before, when its answer was another."""
            earlier = [old for old in outdated if old.answer_id == row.answer_id and not row["check"]]
            return not any(row.points in (old.points, *map(read_number, old.by_hand)) for old in earlier)

        changes, new = [], {line: row for line, row in passed.items() if is_new(row)}
        for row in self._scored(self._tied(new, source)):
            # Points for work that has not come yet are kept, tied to no answer.
            if not self._is_current(row) and not (row.by_hand and row.answer_id not in self.entries):
                self._unused.append(row)
                continue
            if (before := self.rows.get(row.key, row).points) not in (None, row.points):
                changes.append(f"{row} from {before:g} to {row.points:g}")
            self._write_in(row)
        self._settle_emptied(passed.values())
        self.notes += listed(f"{source} changes points that {self.path} had", changes)

    def _write_in(self, new: _Row) -> None:
        self.rows[new.key] = _overwritten(self.rows.get(new.key, new), new)

    def _waiting(self) -> list[AnswerId]:
        """The answers that a person has yet to mark."""
        return [each for each, mark in self.marks.items() if mark.needs_review and self.worth[mark.question]]

    def _emptied(self) -> list[AnswerId]:
        """Those that a platform may have emptied, and that have never had points."""
        known = {row.answer_id for row in self.rows.values() if row.points is not None}
        emptied = []
        for student, name in (each for each in self._waiting() if each not in known):
            question = self.assignment.puzzle(student).question(name)
            if all(each.may_be_emptied(question) for each in self.entries[student, name].answers):
                emptied.append((student, name))
        return emptied

    def _settle_emptied(self, rows: Iterable[_Row]) -> None:
        """Write the points of a line for all the emptied cells into the row of each."""
        lines = [row for row in rows if row["student"] == _ALL and row.points is not None]
        for line in sorted(lines, key=lambda row: row["question"] == _ALL):
            for student, question in self._emptied():
                if line["question"] in (_ALL, question):
                    points = min(line.points or 0, self.worth[question])
                    row = self._pending((student, question))
                    self._write_in(row | line.written | {"points": f"{points:g}"})

    def give_points(self) -> None:
        """Put the lecturer's points in place of the marks, with notes on which of them count."""
        marks = self.marks
        given = {row.answer_id: row for row in self._scored(self.rows.values()) if self._is_current(row)}
        for row in self._outdated():
            if row.answer_id in marks and row.answer_id not in given:
                mark = marks[row.answer_id]
                if not mark.needs_review and (row.points or 0) > mark.points:
                    marks[row.answer_id] = waiting(mark, "the lecturer gave more points to an earlier answer")
        overrides, reweighted = [], []
        for answer_id, row in given.items():
            mark, points, worth = marks[answer_id], rounded(row.points or 0), self.worth[row["question"]]
            if not worth:
                continue
            if points > worth:
                reason = f"the lecturer gave {points}, but the question is now worth {worth}"
                marks[answer_id] = waiting(mark, reason)
                continue
            reason = f"marked by the lecturer. {row['comment']}".strip().removesuffix(".")
            mark = replace(mark, right=points == worth, reason=reason, points=points, understood=True)
            if row.by_hand or not marks[answer_id].needs_review:
                overrides.append(f"{row} with {points}")
            if points and read_number(row["out of"]) not in (None, worth):
                reweighted.append(f"{row} with {points} of {worth}")
            marks[answer_id] = mark
        unused = [row for row in self._outdated() + self._unused if row.answer_id not in given]
        for_others = {str(row): None for row in unused if row.answer_id in self.entries}
        for_none = {str(row): None for row in unused if row.answer_id not in self.entries}
        since = "Points that do not count, since"
        self.notes += [
            *listed("Your own points count for", overrides),
            *listed("Your points are kept as they were, though the question's worth has changed", reweighted),
            *listed(f"{since} they were given for other answers than these", for_others),
            *listed(f"{since} no file has answers there (add a row for work on paper)", for_none),
        ]

    def renew(self) -> None:
        """List the answers of a whole class that still wait, by question.

        A row in which the lecturer has written is never dropped, and neither is the row of an answer that
        was not marked this time. But the line for all the emptied cells goes, once its points are in theirs.
        """
        by_question = sorted(self._waiting(), key=lambda answer_id: list(self.worth).index(answer_id[1]))
        pending = {row.key: row for row in map(self._pending, by_question)}
        rows = {}
        if emptied := self._emptied():
            cells = {
                "prompt": f"All the empty cells below that have no points of their own ({len(emptied)})",
                "reason": "the platform may have erased them; if the students left them blank, give 0 here",
                "out of": str(max(self.worth[question] for _, question in emptied)),
            }
            rows[(_ALL, _ALL), ""] = _Row(cells, student=_ALL, question=_ALL)
        for key, row in self.rows.items():
            if row["student"] != _ALL and (row.written or row.answer_id not in self.entries):
                rows[key] = row
                pending.pop(key, None)
            elif key in pending:
                rows[key] = pending[key]
        self.rows = rows | pending

    def to_csv(self) -> str | None:
        """The new text of the review file, or None if it can stay."""
        if [row.essence for row in self.rows.values()] == [row.essence for row in self.stored.values()]:
            return None
        header = list(dict.fromkeys(chain(_COLUMNS, *self.rows.values())))
        return for_excel(to_csv([header, *([row[name] for name in header] for row in self.rows.values())]))

    def _about(self, answer_id: AnswerId) -> _Row:
        """The cells that say which answer a row is about."""
        student, question = answer_id
        anchor = f"#{question}" if "." in question else ""
        return _Row(student=student, question=question) | {
            "answer": self.entries.get(answer_id, Entry()).text,
            "out of": str(self.worth[question]),
            "page": f"{KEYS}/{self.assignment.student(student).file_name}{anchor}",
            "check": self._check(answer_id),
        }

    def _pending(self, answer_id: AnswerId) -> _Row:
        student, question = answer_id
        return self._about(answer_id) | {
            "prompt": str(self.assignment.puzzle(student).question(question).wording()),
            "key": self.assignment.student(student).keys.get(question, ""),
            # Later lines only repeat the answer, to point at the fault.
            "reason": self.marks[answer_id].reason.partition("\n")[0],
        }


def _overwritten(old: _Row, new: _Row) -> _Row:
    """A row with what the lecturer has written in another about the same answer."""
    check = ":".join(dict.fromkeys([*old["check"].split(":"), *new.by_hand]))
    out_of = new["out of"] if new["points"] and new["out of"] else old["out of"]
    return old | new.written | {"check": check, "out of": out_of}
