"""Handing puzzles out to a roster: a table, a sheet and a key for each student."""

import os
import re
import secrets
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

import tomli_w

from hypspace.errors import Advice, InputError, listing, whole_number
from hypspace.homework import assignment as stored
from hypspace.homework.assignment import ALL_SHEETS, KEYS, RECORD, SHEETS, Assignment, Student
from hypspace.homework.roster import Roster, listed
from hypspace.report import Block, Record, Result, Table, Text, Tone, facts_of, plural
from hypspace.report.files import FileName, write_together
from hypspace.report.html import to_html
from hypspace.sources.cells import folded
from hypspace.sources.loading import parse_puzzle
from hypspace.teaching.linting import LintWarning, leaks, unfairness
from hypspace.teaching.making import check_class_size, different_variants, purpose_of
from hypspace.teaching.puzzle import Exercise, Puzzle
from hypspace.teaching.sheets import Picks, Sheet, load_puzzles, picks_of
from hypspace.teaching.variants import for_student

# Homework is drawn from variant numbers that nobody types for practice.
_FIRST_VARIANT = 10**9
# So many times are tables drawn in place of those on which some hint or example is a right answer.
_REDRAWS = 30
# The keys of a puzzle, and of a question, that can be corrected after handing out.
_STORY = ("title", "story", "source", "markdown", "intended")
_WORDING = ("prompt", "hints", "points", "partial", "tolerance", "rubric", "markdown", "intended")
_NAME_LENGTH = 60
# Windows takes these for devices, whatever ending follows.
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class AssignedSheet(Record):
    """A student's id, the file of their sheet within the folder, their first table, and all their tables."""

    student: str
    sheet: str
    table: list[list[str]]
    tables: list[list[list[str]]]


@dataclass(frozen=True, repr=False)
class Handout(Result):
    """What `assign` wrote. `added` are the ids of the students who are new, and `corrected` the changes."""

    title = "Assignment"

    assignment: Assignment
    added: tuple[str, ...]
    corrected: tuple[str, ...]
    warnings: tuple[LintWarning, ...]
    notes: tuple[str, ...]

    @property
    def students(self) -> list[AssignedSheet]:
        """Every student of the assignment."""
        students = []
        for each in self.assignment.students:
            tables = [puzzle.table for puzzle in self.assignment.puzzle(each.id).puzzles]
            students.append(AssignedSheet(each.id, f"{SHEETS}/{each.file_name}", tables[0], tables))
        return students

    def _sources(self) -> list[Path]:
        return [self.assignment.folder / RECORD]

    def blocks(self) -> Iterator[Block]:
        assignment = self.assignment
        size = plural(len(assignment.students), "student")
        yield Text(f"{assignment.title}: {size}, named by {assignment.id_column}", tone=Tone.STRONG)
        if len(self.added) < len(assignment.students):
            added = f"Added: {listing(self.added)}." if self.added else "Nobody is new."
            yield Text(added, " No table changed.")
        corrected = listed("Corrected", self.corrected, "Hand out or publish the new sheets, and mark again.")
        yield from map(Text, (*corrected, *self.notes))
        for each in self.warnings:
            about = f" on question {each.question}" if each.question else ""
            if each.intended:
                about += " (intended)"
            yield Text(Text(f"Warning{about}: ", tone=Tone.NEGATIVE), f"{each.text}.")
        files = [
            [f"{SHEETS}/", "a sheet for each student"],
            [ALL_SHEETS, "all the sheets, for printing"],
            [f"{KEYS}/", "the answer keys; do not hand out"],
            [RECORD, "what marking needs, keys included; keep it, and do not hand out"],
        ]
        yield Table([f"in {assignment.folder}", "holds"], files)

    def facts(self) -> dict[str, Any]:
        return facts_of(self, "students", "warnings", "added", "corrected", "notes")


def assign(
    puzzle: FileName | Puzzle | Sequence[FileName | Puzzle],
    roster: FileName,
    output: FileName,
    *,
    id: str | None = None,
    seed: int = 0,
    title: str | None = None,
    question: Picks = None,
    encoding: str | None = None,
) -> Handout:
    """Freeze a table for each student of a roster in the folder `output`, with their sheets and keys.

    Several puzzles make one sheet with a `title`, and `question` picks some of their questions. `id` is the
    roster's column that names the students. If the folder holds this assignment already, new students are
    added, and new wording, hints and points are taken over. No table changes.
    """
    whole_number("the seed", seed)
    folder = Path(os.path.expanduser(output))  # noqa: PTH111 (this never raises)
    sources = [puzzle] if isinstance(puzzle, str | os.PathLike | Puzzle) else list(puzzle)
    picked = picks_of(question)
    if len(sources) == 1 and stored.is_assignment(sources[0]):
        given = stored.load_assignment(sources[0])
        puzzles, title, picked = given.parsed(given.puzzles), title or given.title, picked or given.picked
    else:
        puzzles = load_puzzles(sources)
    if empty := [each.title for each in puzzles if not each.questions]:
        raise InputError(f"{empty[0]!r} has no questions; start one with a line [[questions]]")

    with _claimed(folder) as old:
        people = Roster(roster, id or (old.id_column if old else None), encoding)
        check_class_size(len(people.students))
        newcomers, notes = _newcomers(people, old) if old else (people.students, [])
        corrected: list[str] = []
        if old is None:
            assignment = _without_students(folder, puzzles, title, picked, people)
            _refuse_leaks(assignment.puzzle())
        elif change := _change_of_substance(old, puzzles, bool(newcomers)):
            assignment = old
            notes.append(f"{change}, so nothing is corrected. The newcomers get it as the others did.")
        else:
            assignment, corrected = _corrected(old, puzzles, title, picked)
        assignment = _extended(assignment, people, newcomers, seed)
        added = tuple(row[assignment.id_column] for row in newcomers)
        warnings = tuple(_warnings(assignment))
        changed = [each.id for each in assignment.students] if corrected else added
        write_together(dict(_files(assignment, changed)))
    if len(assignment.students) > 1:
        fixed = [each.data.reading.source for each in assignment.puzzle().puzzles if each.variants is None]
        notes += [f"{name} has no [variants] section, so every student has the same table." for name in fixed]
    return Handout(assignment, added, tuple(corrected), warnings, (*people.notes, *notes))


@contextmanager
def _claimed(folder: Path) -> Iterator[Assignment | None]:
    """The assignment in a folder, if it has one, under its lock. A new one that fails leaves nothing."""
    if os.path.lexists(folder) and not os.path.isdir(folder):  # noqa: PTH112 (this never raises)
        raise InputError(f"{folder} is a file; give the name of a folder for the assignment")
    if not os.path.isdir(folder.parent):  # noqa: PTH112
        raise InputError(f"cannot write {folder}: there is no folder {folder.parent}; make it first")
    is_new = not folder.exists()
    try:
        with stored.locked(folder):
            taken = [name for name in stored.CONTENTS if os.path.lexists(folder / name)]
            if taken and RECORD not in taken:
                raise InputError(f"{folder} is no assignment, but holds {listing(taken)}; use another folder")
            yield stored.load_assignment(folder) if taken else None
    finally:
        if not stored.has_record(folder):
            with suppress(OSError):
                (folder / stored.LOCK).unlink(missing_ok=True)
                if is_new:
                    folder.rmdir()


def _title(puzzles: Sequence[Puzzle]) -> str:
    return " and ".join(each.front.title for each in puzzles)


def _leaks(sheet: Exercise) -> dict[str, str]:
    """For each question that has its answer somewhere on the sheet, a sentence that says where."""
    return {
        question.id: f"{puzzle.data.reading.source}: question {question.id} is given away, since {leak.text}"
        for puzzle in sheet.puzzles
        for question in puzzle.questions
        if question.kind != "open" and "leak" not in question.intended
        for leak in leaks(puzzle, question)
    }


def _refuse_leaks(sheet: Exercise, whose: str = "", known: Collection[str] = ()) -> None:
    """Refuse a sheet that gives away the answer to a question, unless that is `known` already."""
    for question, leak in _leaks(sheet).items():
        if question not in known:
            raise InputError(f'{leak}{whose}; reword that, or give the question intended = ["leak"]')


def _parted(text: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keys of a puzzle file that decide its tables and answers, and those that can be corrected."""
    keys = parse_puzzle(text)
    wording = {key: keys.pop(key, None) for key in _STORY}
    wording["story of the variants"] = keys.get("variants", {}).pop("story", None)
    for number, question in enumerate(keys.pop("questions"), 1):
        name = question.get("id", number)
        wording |= {f"{key} of question {name}": question.pop(key, None) for key in _WORDING}
        keys |= {f"{key} of question {name}": value for key, value in question.items()}
    return keys | {"order": None, "table": keys.get("table", "").split()}, wording


def _differing(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    return [key for key in {**before, **after} if before.get(key) != after.get(key)]


def _change_of_substance(old: Assignment, puzzles: Sequence[Puzzle], has_newcomers: bool) -> str | None:
    """What has changed beyond a correction. That is refused, unless the run is there to add students."""
    models, advice = old.parsed(old.puzzles), f"to add students, give {old.folder} in place of the puzzle"
    another = InputError(
        f"{old.folder} holds another assignment, {old.title!r}; use a new folder, or {advice}"
    )
    if len(models) != len(puzzles):
        raise another
    for model, puzzle in zip(models, puzzles, strict=True):
        source = puzzle.data.reading.source
        alike = (model.data.reading.source == source, model.title == puzzle.title)
        if not any(alike):
            raise another
        if keys := _differing(_parted(model.text)[0], _parted(puzzle.text)[0]):
            change = f"{source} has changed since it was assigned ({listing(keys)})"
            if has_newcomers and all(alike):
                return change
            raise InputError(
                f"{change}. Only wording, hints and points can be corrected, and points = 0 voids a "
                f"question; {advice}"
            )
    return None


def _corrected(
    old: Assignment, puzzles: Sequence[Puzzle], title: str | None, picked: Sequence[str]
) -> tuple[Assignment, list[str]]:
    """An assignment with the wording, hints and points of some puzzles on its tables, and what changed."""
    models, ids = old.parsed(old.puzzles), list(old.students[0].keys)
    if [each.id for each in Sheet.of(puzzles, None, picked or old.picked).questions] != ids:
        raise InputError(f"{old.folder} sets the questions {listing(ids)}; to void one, give it points = 0")
    # A title that the lecturer chose stays. One that came from the puzzles follows them.
    title = title or (_title(puzzles) if old.title == _title(models) else old.title)
    changes = [] if title == old.title else ["the title of the assignment"]
    for model, puzzle in zip(models, puzzles, strict=True):
        place = f" in {puzzle.data.reading.source}" if len(puzzles) > 1 else ""
        differing = _differing(_parted(model.text)[1], _parted(puzzle.text)[1])
        changes += [f"the {key}{place}" for key in differing]
    if not changes:
        return old, []
    new = old.changed(title=title, puzzles=[each.text for each in puzzles])
    # What has been given away already must not stop a correction, which may be to void it.
    _refuse_leaks(new.puzzle(), known=_leaks(old.puzzle()))
    students = []
    for student in old.students:
        texts = list(map(_reworded, student.texts, new.puzzles))
        sheet = new.sheet_of(texts)
        _refuse_leaks(sheet, f" (on the table of {student.id})", known=_leaks(old.puzzle(student.id)))
        # A rubric is its question's key, and a tolerance decides how many digits a key has.
        keys = {q.id: str(q.key) for q in sheet.questions if hasattr(q, "rubric") or hasattr(q, "tolerance")}
        students.append(student.model_copy(update={"texts": texts, "keys": student.keys | keys}))
    return new.changed(students=students), changes


def _reworded(text: str, model: str) -> str:
    """A student's puzzle file with the wording and the points of the lecturer's."""
    own, new = parse_puzzle(text), parse_puzzle(model)
    if "story" in new.get("variants", {}):
        new["story"] = new["variants"]["story"]

    def reworded(mine: dict[str, Any], theirs: dict[str, Any], keys: Sequence[str]) -> dict[str, Any]:
        kept = {key: value for key, value in mine.items() if key not in keys}
        return kept | {key: value for key, value in theirs.items() if key in keys}

    pairs = zip(own["questions"], new["questions"], strict=True)
    own["questions"] = [reworded(mine, theirs, _WORDING) for mine, theirs in pairs]
    return tomli_w.dumps(reworded(own, new, _STORY), multiline_strings=True)


def _newcomers(roster: Roster, old: Assignment) -> tuple[list[dict[str, str]], list[str]]:
    """The rows of a roster that are no students of the assignment yet, and notes on the others."""
    if folded(roster.id_column) != folded(old.id_column):
        raise InputError(f"{old.folder} names its students by {old.id_column}", Advice("drop {}", id=...))
    exact = {folded(each.id): each for each in old.students}
    known = [exact.get(folded(row[roster.id_column])) for row in roster.students]
    missing = {each.id for each in old.students} - {each.id for each in known if each}
    newcomers, changed = [], []
    for row, student in zip(roster.students, known, strict=True):
        # A student whose id was retyped, or has lost its zeros, is still known by some id column.
        alike = (old.find(row[column], [column]) for column in old.id_columns if row.get(column))
        found = student or next((each for each in alike if each and each.id in missing), None)
        if found is None:
            newcomers.append({old.id_column if key == roster.id_column else key: row[key] for key in row})
            continue
        missing.discard(found.id)
        if any(folded(row.get(column, value)) != folded(value) for column, value in found.columns.items()):
            changed.append(found.id)
    gone = [each.id for each in old.students if each.id in missing]
    notes = listed("Kept, though no longer on the roster", gone)
    return newcomers, notes + listed("Kept as first listed, though changed", changed)


def _without_students(
    folder: Path, puzzles: Sequence[Puzzle], title: str | None, picked: list[str], roster: Roster
) -> Assignment:
    return Assignment.model_construct(
        folder=folder,
        id=secrets.token_hex(16),
        title=title or _title(puzzles),
        sources=[each.data.reading.source for each in puzzles],
        puzzles=[each.text for each in puzzles],
        picked=picked,
        id_column=roster.id_column,
        id_columns=roster.id_columns,
        students=[],
    )


def _extended(old: Assignment, roster: Roster, newcomers: Sequence[dict[str, str]], seed: int) -> Assignment:
    """The assignment with more students, each on tables that nobody else has."""
    columns = [_new_tables(old, index, len(newcomers), seed) for index in range(len(old.puzzles))]
    students, taken = list(old.students), {each.file_name.lower() for each in old.students}
    for row, *tables in zip(newcomers, *columns, strict=True):
        texts = [for_student(each.text) for each in tables]
        student = Student(
            id=row[old.id_column],
            name=" ".join(filter(None, map(row.get, roster.name_columns))),
            columns=row,
            token=secrets.token_hex(16),
            file_name=_file_name(row[old.id_column], taken),
            variants=[each.front.variant for each in tables],
            texts=texts,
            keys={question.id: str(question.key) for question in old.sheet_of(texts).questions},
        )
        students.append(student)
        taken.add(student.file_name.lower())
    return old.changed(students=students)


def _new_tables(old: Assignment, index: int, wanted: int, seed: int) -> list[Puzzle]:
    """Variants of one of the puzzles that no student has, and whose sheets give no answer away."""
    models = old.parsed(old.puzzles)
    model = models[index]

    def as_set(puzzle: Puzzle) -> list[Puzzle]:
        sheet = Sheet.of([*models[:index], puzzle, *models[index + 1 :]], old.title, old.picked)
        return [each for each in sheet.puzzles if each.text == puzzle.text]

    if not (model.variants and wanted and as_set(model)):
        return [model] * wanted
    taken = [old.parsed(each.texts)[index] for each in old.students]
    seed = max([_FIRST_VARIANT + seed, *((each.variants[index] or 0) + 1 for each in old.students)])
    found: list[Puzzle] = []
    for _ in range(_REDRAWS):
        drawn = different_variants(model, wanted - len(found), seed, taken, purpose="homework")
        found += [each for each in drawn if not any(map(_leaks, as_set(each)))]
        if len(found) == wanted:
            return found
        taken, seed = taken + drawn, 1 + max(each.front.variant or 0 for each in drawn)
    for puzzle in chain(*map(as_set, drawn)):
        _refuse_leaks(puzzle, " (on most tables)")
    return found


def _file_name(student: str, taken: set[str]) -> str:
    """A name that is safe on every system, and unlike the others even where letter case is ignored.

    >>> _file_name("../Zoë", set()), _file_name("NUL", set()), _file_name("Ann", {"ann.html"})
    ('Zoe.html', '_NUL.html', 'Ann-2.html')
    """
    letters = "".join(c for c in unicodedata.normalize("NFKD", student) if not unicodedata.combining(c))
    stem = re.sub(r"[^A-Za-z0-9@.-]+|\.{2,}", "_", letters).strip("_.@-")[:_NAME_LENGTH] or "student"
    stem = "_" + stem if _DEVICE.fullmatch(stem) else stem
    names = chain([f"{stem}.html"], (f"{stem}-{number}.html" for number in count(2)))
    return next(name for name in names if name.lower() not in taken)


def _warnings(assignment: Assignment) -> Iterator[LintWarning]:
    sheets = [assignment.sheet_of(each.texts).puzzles for each in assignment.students]
    for model, *tables in zip(assignment.puzzle().puzzles, *sheets, strict=True):
        if not model.variants:
            continue
        if shared := sum(purpose_of(each) == "practice" for each in tables):
            text = f"{plural(shared, 'table')} can also come up in practice, so hand out no practice keys"
            yield LintWarning(None, "leak", text)
        yield from unfairness(model, tables)


def _files(assignment: Assignment, changed: Collection[str]) -> Iterator[tuple[Path, str]]:
    """The files that are missing or belong to `changed` students, with the record last."""
    folder = assignment.folder
    for student in assignment.students:
        sheet = assignment.worksheets([student])
        if not (file := folder / SHEETS / student.file_name).exists() or student.id in changed:
            yield file, to_html(sheet.report())
        if not (file := folder / KEYS / student.file_name).exists() or student.id in changed:
            yield file, to_html(sheet.key().report())
    if changed or not (folder / ALL_SHEETS).exists():
        yield folder / ALL_SHEETS, to_html(assignment.worksheets().report())
    if changed:
        yield folder / RECORD, assignment.model_dump_json(indent=1) + "\n"
