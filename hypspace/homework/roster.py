"""Reading and writing the spreadsheets of a class: rosters, answers, reviews and gradebooks.

Typed answers are full of commas, semicolons and quotes, so only the header can tell the delimiter. Every
cell stays text, so that the student number 007 keeps its zeros.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple, TypeAlias

from hypspace.errors import Advice, InputError, advised, listing
from hypspace.limits import FILE_BYTES
from hypspace.report import FileName
from hypspace.sources.cells import folded
from hypspace.sources.files import decode, encoding_of, read_file, read_standard_input
from hypspace.sources.formats.delimited import spreadsheet_safe
from hypspace.sources.formats.objects import is_workbook, read_workbook
from hypspace.sources.loading import naming
from hypspace.sources.roles import find_column

# How much some cells look like the header. Of the first rows, the earliest with the highest score is taken.
HeaderScore: TypeAlias = Callable[[Sequence[str]], int]

_OTHER_ENCODING = Advice("if its letters look wrong, use {}", encoding=...)
_OTHER_COLUMN = Advice("or choose the column of ids with {}", id=...)
_TITLE_LINES = 30
_DELIMITERS = ",;\t|"
# The apostrophe that Moodle, and this module, put before a cell that a spreadsheet would run as a formula.
_GUARD = re.compile(r"^'\s*(?=[-+=@](?:.*[^'])?$)", re.DOTALL)


class Row(NamedTuple):
    """The line on which a row starts, its cells, and how many it had before it was padded."""

    line: int
    cells: list[str]
    width: int


@dataclass(frozen=True)
class Spreadsheet:
    """The rows under a header. Each is at least as long as the header."""

    header: list[str]
    rows: list[Row]
    notes: list[str]

    def column(self, index: int) -> list[str]:
        """The cells under one name."""
        return [row.cells[index] for row in self.rows]

    def overflows(self, row: Row) -> bool:
        """Whether a row has text past the header's last column, as when a comma was left unquoted."""
        return any(row.cells[len(self.header) :])


@contextmanager
def open_spreadsheet(
    source: FileName, score: HeaderScore, encoding: str | None = None
) -> Iterator[Spreadsheet]:
    """The table in a CSV file or a workbook, without titles, blank rows and repeats of the header.

    The source `-` is standard input. Errors in the block name the source.
    """
    with naming("standard input" if source == "-" else str(source)):
        content = read_standard_input() if source == "-" else read_file(Path(source))
        notes = []
        if is_workbook(content):
            grid, name, sheets = read_workbook(content, None)
            rows = [(int(line), grid.row(index)) for index, line in enumerate(grid.lines)]
            scores = [score(cells) for _, cells in rows[:_TITLE_LINES]]
            rows = rows[scores.index(max(scores)) :] if rows else []
            if sheets > 1:
                notes.append(f"Only sheet {name} of {sheets} was read.")
        else:
            detected = encoding or encoding_of(content)
            if not (encoding or content.isascii() or detected.lower().startswith("utf")):
                notes.append(f"{advised(f'The text was read as {detected}', _OTHER_ENCODING)}.")
            rows = _text_rows(decode(content, detected), score)
        if not rows:
            raise InputError("it is empty; give a header, and then a row for each student")
        header = rows[0][1]
        below = [(line, cells) for line, cells in rows if cells != header]
        padded = [Row(line, cells + [""] * (len(header) - len(cells)), len(cells)) for line, cells in below]
        yield Spreadsheet(header, padded, notes)


def _text_rows(text: str, score: HeaderScore) -> list[tuple[int, list[str]]]:
    """The rows from the header down, under the delimiter that makes the best header."""
    lines = io.StringIO(text.lstrip("\ufeff").rstrip("\x1a"), newline=None).readlines()
    read = partial(csv.reader, skipinitialspace=True, strict=True)
    best, start, delimiter = (-1, 0, 0), 0, ","
    filled = islice((index for index, line in enumerate(lines) if line.strip()), _TITLE_LINES)
    for index, sign in product(filled, _DELIMITERS):
        with suppress(csv.Error):
            cells = [cell.strip() for cell in next(read(lines[index:], delimiter=sign))]
            if (rank := (score(cells), -index, len(cells))) > best:
                best, start, delimiter = rank, index, sign
    reader = read(lines[start:], delimiter=delimiter)
    rows, line = [], start + 1
    # One long answer must not stop the whole file.
    usual_limit = csv.field_size_limit(FILE_BYTES)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                rows.append((line, [_GUARD.sub("", cell.strip()) for cell in cells]))
            line = start + reader.line_num + 1
    except csv.Error:
        raise InputError(f'line {line} has a stray quote; inside a quoted cell, write each " twice') from None
    finally:
        csv.field_size_limit(usual_limit)
    return rows


def read_number(cell: str) -> float | None:
    """The number in a cell, with a decimal point or a decimal comma."""
    return float(cell.replace(",", ".")) if re.fullmatch(r"[-+]?(\d+|\d*[.,]\d+)", cell) else None


def to_csv(rows: Iterable[Iterable[str]]) -> str:
    """Rows as CSV. A cell that a spreadsheet would run as a formula gets a `'` before it."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(spreadsheet_safe, row) for row in rows)
    return text.getvalue()


def listed(words: str, items: Collection[object], advice: str = "") -> list[str]:
    """A note that names all of some students, rows or columns. With none, there is no note."""
    return [f"{words}: {listing(items, len(items))}. {advice}".rstrip()] if items else []


class ColumnRole(Enum):
    """What a column's name says that it holds, as a pattern of a word. The first that matches decides."""

    SCORE = r"scores?|grades?|points|total|marks?|feedback|downloaded|phone|item(id)?|birth"
    GROUP = r"sections?(sis)?(ids?)?|groups?|course|class|institution|department|root"
    EMAIL = r"e?mail(address|adresse)?|courriel|correo"
    ID = r"(sis|student|user|net|u|s)?id|(id|student)?number|login|username|user|\w*nummer|matri\w+|candidate"
    NAME = r"(first|last|full|given|family|sur|fore|vor|nach)?names?|students?|nom|prénom|nombre|apellidos?"


PERSONAL = (ColumnRole.EMAIL, ColumnRole.ID, ColumnRole.NAME)
# Words that may stand beside those in a column's name, as in "SIS Login ID" or "E-mail address".
_QUALIFIERS = re.compile(r"e|sis|address|adresse|first|last|full|given|family|no|nr|your|integration")
# What an id looks like in a column whose name says nothing: one word, and no date or decimal.
_ID_VALUE = re.compile(r"(?![\d.,/-]*[.,/-][\d.,/-]*$)[\w.@+'/-]{3,}")
# Rows of Canvas's gradebook export that are no students.
_CANVAS_ROWS = ("points possible", "student, test")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(name))


def role_of(name: str) -> ColumnRole | None:
    """What a column holds, by its name.

    >>> [role_of(name).name for name in ("SIS Login ID", "section_id", "Your e-mail", "Quiz 1 (8756)")]
    ['ID', 'GROUP', 'EMAIL', 'SCORE']
    """
    if re.search(r"\((\d+|real|percentage|letter)\)$", folded(name)):
        return ColumnRole.SCORE
    words = [] if "@" in name else _words(name)
    role = next((role for role in ColumnRole if any(re.fullmatch(role.value, word) for word in words)), None)
    return ColumnRole.ID if role is ColumnRole.NAME and {"no", "nr"} & set(words) else role


def is_only_about(name: str, roles: Collection[ColumnRole] = PERSONAL) -> bool:
    """Whether every word of a cell has one of some roles, as in no title and no question."""
    words = [word for word in _words(name) if not _QUALIFIERS.fullmatch(word)]
    return "@" not in name and bool(words) and all(role_of(word) in roles for word in words)


class Roster:
    """The `students` in a CSV file or a workbook, each with the cells that identify, name or group them.

    The `id_column` names them in all output. By default it is the first full column of ids.
    """

    def __init__(self, source: FileName, id_column: str | None, encoding: str | None) -> None:
        with open_spreadsheet(source, partial(_header_score, id_column), encoding) as whole:
            names = whole.header
            if not _header_score(id_column, names):
                first = listing(names, 4)[:80]
                raise InputError(f"it starts with {first}; add a header such as id,name,email", _OTHER_COLUMN)
            sheet = _only_students(whole)
            ids = [index for index, name in enumerate(names) if _holds_ids(name, sheet.column(index))]
            personal = [index for index, name in enumerate(names) if role_of(name) is ColumnRole.NAME]
            groups = [index for index, name in enumerate(names) if role_of(name) is ColumnRole.GROUP]
            chosen = find_column(id_column, names) if id_column else _default_column(sheet, ids, personal)
            if fault := next(_faults(sheet, chosen), None):
                raise InputError(f"{fault}; correct the roster", _OTHER_COLUMN)
            kept = sorted({chosen, *ids, *personal, *groups})
            if twice := [name for name, uses in Counter(names[index] for index in kept).items() if uses > 1]:
                raise InputError(f"two columns are named {twice[0]!r}; rename or delete one")
        self.id_column, self.notes = names[chosen], sheet.notes
        self.id_columns = [self.id_column, *(names[index] for index in ids if index != chosen)]
        self.name_columns = [names[index] for index in personal if names[index] not in self.id_columns]
        self.students = [{names[index]: row.cells[index] for index in kept} for row in sheet.rows]


def _header_score(id_column: str | None, cells: Sequence[str]) -> int:
    if id_column and folded(id_column) in map(folded, cells):
        return 1000 + len(cells)
    has_ids = len(cells) > 1 and any(role_of(cell) in (ColumnRole.ID, ColumnRole.EMAIL) for cell in cells)
    return 2 * sum(map(is_only_about, cells)) + has_ids


def _only_students(sheet: Spreadsheet) -> Spreadsheet:
    """The sheet without repeated rows, footnotes and the rows that Canvas adds, with a note on those."""
    rows: dict[tuple[str, ...], Row] = {}
    skipped = []
    for row in sheet.rows:
        line, cells, _ = row
        filled = [cell for cell in cells if cell]
        is_remark = len(sheet.header) > 1 and len(filled) == 1 and not _ID_VALUE.fullmatch(filled[0])
        is_setting = all(re.match("muted|manual posting", folded(cell)) for cell in filled)
        if is_remark or is_setting or folded(cells[0]) in _CANVAS_ROWS or tuple(cells) in rows:
            skipped.append(f"{line} ({filled[0][:30]})")
        elif sheet.overflows(row):
            raise InputError(f"line {line} has more cells than the header; quote names that hold commas")
        else:
            rows[tuple(cells)] = row
    if not rows:
        raise InputError("it has no students; give a header, and then a row for each student")
    notes = listed("Lines of the roster that repeat another, or are no student", skipped)
    return Spreadsheet(sheet.header, list(rows.values()), sheet.notes + notes)


def _holds_ids(name: str, cells: Sequence[str]) -> bool:
    role = role_of(name)
    if role in (ColumnRole.ID, ColumnRole.EMAIL):
        return True
    # "student" heads ids in some rosters, and names in others.
    if not name or (role is not None and folded(name) != "student"):
        return False
    return all(map(_ID_VALUE.fullmatch, cells)) and len(set(map(folded, cells))) == len(cells)


def _default_column(sheet: Spreadsheet, ids: Sequence[int], personal: Sequence[int]) -> int:
    """A column whose name says that it holds ids goes first. A roster of names alone goes by the names."""
    choices = sorted(ids, key=lambda index: role_of(sheet.header[index]) is None) or personal
    if not ids and len(personal) != 1:
        advice = "add one of numbers, logins or e-mail addresses"
        raise InputError(f"no column holds ids (there are {listing(sheet.header)}); {advice}", _OTHER_COLUMN)
    return next((index for index in choices if not any(_faults(sheet, index))), choices[0])


def _faults(sheet: Spreadsheet, column: int) -> Iterator[str]:
    """Why a column does not tell the students apart."""
    name, first_lines = sheet.header[column], dict[str, int]()
    for line, cells, _ in sheet.rows:
        value = cells[column]
        if not value:
            yield f"line {line} has no {name}"
        elif re.fullmatch(r"\d[.,]\d+E\+\d+", value):
            yield f"the {name} on line {line} is {value}, a number that a spreadsheet has rounded"
        elif (first := first_lines.setdefault(folded(value), line)) != line:
            yield f"lines {first} and {line} have the same {name}, {value[:60]}"
