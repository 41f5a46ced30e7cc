"""An assignment: a folder whose `assignment.json` freezes the puzzles, the roster and all the tables."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Self, TypeGuard, TypeVar

from pydantic import BaseModel, Field, ValidationError, model_validator

from hypspace.errors import InputError
from hypspace.report import FileName
from hypspace.sources.cells import folded
from hypspace.sources.files import decode, read_file
from hypspace.sources.loading import naming, puzzle_names
from hypspace.teaching.puzzle import Puzzle, parse
from hypspace.teaching.sheets import Sheet, Worksheets

FORMAT = 2
# What the folder holds.
RECORD, SHEETS, ALL_SHEETS, KEYS = "assignment.json", "sheets", "all-sheets.html", "keys"
FEEDBACK, REVIEW, LINKS, LOCK = "feedback", "review.csv", "links.csv", ".lock"
CONTENTS = (RECORD, SHEETS, KEYS, ALL_SHEETS, FEEDBACK, REVIEW, LINKS)
# So long does a run wait for another to leave the folder.
LOCK_SECONDS = 120

Stored = TypeVar("Stored", bound=BaseModel)


class Student(BaseModel, frozen=True, strict=True, defer_build=True):
    """A student of an assignment. `texts` are the puzzle files with their own tables, and `keys` the answers.

    The `token` is random, and stands for the student where no name may appear.
    """

    id: str
    name: str
    columns: dict[str, str]
    token: str
    file_name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_@.-]*\.html$")]
    variants: list[int | None]
    texts: list[str]
    keys: dict[str, str]

    @property
    def label(self) -> str:
        """How a sheet names the student."""
        return f"{self.name} ({self.id})" if self.name else self.id


class Assignment(BaseModel, frozen=True, strict=True, defer_build=True):
    """The students of an assignment, each with their own tables, as `assignment.json` holds them.

    `puzzles` are the texts of the lecturer's files, whose names were `sources`. If only some of their
    questions are set, those are `picked`. The roster's `id_column` names the students in all output.
    """

    folder: Annotated[Path, Field(exclude=True)]
    format: int = FORMAT
    id: str
    title: str
    sources: list[str]
    puzzles: Annotated[list[str], Field(min_length=1)]
    picked: list[str]
    id_column: str
    id_columns: list[str]
    students: Annotated[list[Student], Field(min_length=1)]
    _sheets: dict[tuple[str, ...], Puzzle | Sheet] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """Format 1 had one puzzle, with all its questions."""
        if keys.get("format") != 1 or not isinstance(keys.get("students"), list):
            return keys
        for student in keys["students"]:
            if isinstance(student, dict):
                student.update(texts=[student.get("text")], variants=[student.get("variant")])
        puzzle = {"sources": [keys.get("source")], "puzzles": [keys.get("puzzle")], "picked": []}
        return keys | puzzle | {"format": FORMAT}

    @cached_property
    def students_by_id(self) -> dict[tuple[str, str], list[Student]]:
        """The students who have a value in an id column, spelled loosely."""
        index = defaultdict(list)
        for student in self.students:
            for column in self.id_columns:
                if value := student.columns.get(column):
                    index[column, _loosely(value)].append(student)
        return index

    def find(self, value: str, columns: Sequence[str] | None = None) -> Student | None:
        """The one student with a value in an id column. The first of the `columns` that has it decides."""
        for column in columns or self.id_columns:
            alike = self.students_by_id.get((column, _loosely(value.strip())), [])
            exact = [each for each in alike if folded(each.columns[column]) == folded(value)]
            if len(exact or alike) == 1:
                return (exact or alike)[0]
        return None

    def student(self, name: str | int) -> Student:
        """The student with an id, from any id column of the roster."""
        if (found := self.find(str(name))) is None:
            columns = " or ".join(self.id_columns)
            raise InputError(f"no student {str(name)!r} is in this assignment; give one student's {columns}")
        return found

    def parsed(self, texts: Sequence[str]) -> list[Puzzle]:
        """The whole puzzles in the lecturer's or a student's texts."""
        return list(map(partial(parse, path=self.folder / RECORD), texts, self.sources))

    def sheet_of(self, texts: Sequence[str]) -> Puzzle | Sheet:
        """The questions that are set, on the tables in some texts. Students with one table share its keys."""
        if (key := (self.title, *texts)) not in self._sheets:
            self._sheets[key] = Sheet.of(self.parsed(texts), self.title, self.picked)
        return self._sheets[key]

    def puzzle(self, student: str | int | None = None) -> Puzzle | Sheet:
        """The puzzle, or the sheet of several, on a student's own tables or else on the lecturer's."""
        return self.sheet_of(self.puzzles if student is None else self.student(student).texts)

    def worksheets(self, students: Sequence[Student] | None = None) -> Worksheets:
        """The named sheets of some students, by default of all."""
        students = students or self.students
        sheets = tuple(self.sheet_of(each.texts) for each in students)
        return Worksheets(sheets, names=tuple(each.label for each in students))

    def changed(self, **fields: Any) -> Self:
        """This assignment with other values for some fields."""
        copy = self.model_copy(update=fields)
        vars(copy).pop("students_by_id", None)
        return copy

    def __repr__(self) -> str:
        return f"<assignment {self.title!r} for {len(self.students)}>"

    __str__ = __repr__


def _loosely(value: str) -> str:
    """An id without its letter case, or the leading zeros that a spreadsheet drops."""
    return (value.lstrip("0") or "0") if value.isdecimal() else folded(value)


def is_assignment(source: object) -> TypeGuard[FileName | Assignment]:
    """Whether a source is meant as an assignment: a folder, or its `assignment.json`.

    A folder with the name of a built-in puzzle is one only if it holds that file.
    """
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Assignment)
    return has_record(source) or (os.path.isdir(source) and source not in puzzle_names())  # noqa: PTH112


def has_record(folder: FileName) -> bool:
    """Whether a folder holds an `assignment.json`."""
    return os.path.isfile(_folder(folder) / RECORD)  # noqa: PTH113 (this never raises)


def _folder(source: FileName) -> Path:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (this never raises)
    return path.parent if path.name == RECORD else path


def locked(folder: FileName) -> AbstractContextManager[object]:
    """Keep other runs out of an assignment's folder, so that none writes over what another has added."""
    from filelock import FileLock, Timeout

    try:
        return FileLock(Path(folder, LOCK)).acquire(timeout=LOCK_SECONDS)
    except Timeout:
        raise InputError(f"another run is still working in {folder}; try again when it has ended") from None
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}; use another folder") from None


def load_assignment(folder: FileName | Assignment) -> Assignment:
    """The assignment in a folder that `assign` wrote."""
    if isinstance(folder, Assignment):
        return folder
    if not has_record(folder):
        raise InputError(f"{folder} is no assignment: it has no {RECORD}; make one with puzzle assign")
    path, restore = _folder(folder) / RECORD, "restore it from a copy, as it holds the students' tables"
    with naming(str(path)):
        found = read_stored(path, Assignment, FORMAT, restore, folder=path.parent)
        sizes = {len(each) for student in found.students for each in (student.texts, student.variants)}
        if {*sizes, len(found.sources)} != {len(found.puzzles)}:
            raise InputError(f"it is damaged: some puzzle is missing; {restore}")
    return found


def read_stored(file: Path, model: type[Stored], newest: int, way_out: str, **known: object) -> Stored:
    """The content of a JSON file of ours, in any format up to the `newest`, with some `known` fields."""
    text = decode(read_file(file))
    try:
        keys = json.loads(text) | known
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"it is not valid JSON, or it was cut short; {way_out}") from None
    if isinstance(keys.get("format"), int) and keys["format"] > newest:
        raise InputError(f"format is {keys['format']}, but this hypspace reads format {newest}; upgrade it")
    try:
        return model.model_validate(keys)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))[:60]
        raise InputError(f"it is damaged: {where} is missing or wrong; {way_out}") from None
