"""Formats that declare their columns: Weka's ARFF, C4.5's pair of files (Quinlan, 1993), and Orange's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse, takewhile
from pathlib import Path

import numpy as np

from hypspace.data import MISSING
from hypspace.errors import Advice, Choice, Doubt, InputError
from hypspace.report import plural
from hypspace.sources.cells import Grid, TextColumn, TextTable, numbered_lines
from hypspace.sources.columns import is_numeral
from hypspace.sources.files import decode, read_file
from hypspace.sources.options import Conventions, Options
from hypspace.sources.table import find_table

# The first line that is no comment declares something.
ARFF_START = re.compile(r"(?:\s*+%.*+)*+\s*@(?:relation|attribute)\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_PIECE = re.compile(rf"{_QUOTED}|[,%]|[^,%\s]+|\s+")
_WEIGHT = re.compile(r"\{\s*+([\d.]++)\s*+\}$")
# In quotes, a question mark is an ordinary value. It keeps them, to tell it from a missing one.
_QUESTION_MARK = "'?'"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")


def read_arff(text: str, conventions: Conventions) -> TextTable:
    """The table under `@data`. A row with a weight, such as `{3}`, counts that many times."""
    lines = numbered_lines(text, comment="%")
    names, kinds = _attributes(lines)
    zeros = [kind[0] if isinstance(kind, tuple) else "0" for kind in kinds]
    grid = Grid.of(((number, _row(number, line, zeros)) for number, line in lines), from_text=True)
    *columns, weights = grid.columns() or [TextColumn.of([], grid.lines)]
    if not conventions.more_formats:
        kinds = [tuple(map(_as_missing, kind)) if isinstance(kind, tuple) else kind for kind in kinds]
    for index, (name, kind, column) in enumerate(zip(names, kinds, columns, strict=False)):
        # Weka refuses a quoted ? that is not declared, and it can only have been meant as missing.
        is_value = _QUESTION_MARK in kind or (kind == "string" and conventions.more_formats)
        if _QUESTION_MARK in column.words and not is_value:
            column = columns[index] = column.map(_as_missing)
        if kind in _NUMERIC and (word := next(filterfalse(is_numeral, column.known), None)):
            raise InputError(
                f"line {grid.lines[column.first_row(word)]} has {word[:40]!r} for {name}, which is declared "
                "numeric; correct it, or mark it as missing with ?"
            )
    declared = {name: kind for name, kind in zip(names, kinds, strict=True) if isinstance(kind, tuple)}
    named = tuple(name for name, kind in zip(names, kinds, strict=True) if kind not in _NUMERIC)
    own = Options(values=declared, categorical=named, decimal=".")
    if set(weights.words) <= {"1"}:
        return TextTable(columns, names, grid.lines, own=own)
    return TextTable([*columns, weights], [*names, "weight"], grid.lines, own=replace(own, counts=("last",)))


def _attributes(lines: Iterator[tuple[int, str]]) -> tuple[list[str], list[str | tuple[str, ...]]]:
    """The name of each attribute, and its values or its type."""
    names: list[str] = []
    kinds: list[str | tuple[str, ...]] = []
    for number, line in lines:
        if line.lower().startswith("@data") and names:
            return names, kinds
        if line.lower().startswith("@relation"):
            continue
        found = _ATTRIBUTE.fullmatch(line)
        if not found:
            raise InputError(f"line {number} should be @attribute NAME TYPE, or @data; correct it")
        names.append(" ".join(_unquoted(found[1]).split()))
        kind = found[2]
        # A long list of values may run over several lines.
        while kind.startswith("{") and "}" not in line and (line := next(lines, (0, ""))[1]):
            kind += " " + line
        kinds.append(_kind(number, kind))
    raise InputError("it has no @data line; add one above the examples")


def _kind(number: int, kind: str) -> str | tuple[str, ...]:
    listed = re.match(rf"\{{((?:{_QUOTED}|[^}}])*+)\}}", kind)
    if listed and (values := tuple(filter(None, map(str.strip, _cells(listed[1]))))):
        return values
    if named := re.match(r"numeric|real|integer|string|date", kind.lower()):
        return named[0]
    raise InputError(f"line {number} has the type {kind[:30]!r}; use numeric, string, date or {{a, b}}")


def _as_missing(word: str) -> str:
    return MISSING if word == _QUESTION_MARK else word


def _row(number: int, line: str, zeros: Sequence[str]) -> list[str]:
    """The values in a line, and then its weight."""
    if "%" in line:
        line = "".join(takewhile("%".__ne__, _PIECE.findall(line))).rstrip()
    weight = "1"
    if line.endswith("}") and (found := _WEIGHT.search(line, 1)):
        line, weight = line[: found.start()].rstrip(", \t"), found[1]
    if line.startswith("{"):
        return [*_sparse_row(number, line, zeros), weight]
    # To Weka, any run of commas and spaces separates two values.
    cells = line.replace(",", " ").split()
    if "'" in line or '"' in line:
        cells = [_unquoted(piece) for piece in _PIECE.findall(line) if piece.strip(", \t")]
    # People also leave out the quotes around a value with a space, or the ? of a missing one.
    cells = cells if len(cells) == len(zeros) else _cells(line)
    if len(cells) != len(zeros):
        raise InputError(
            f"line {number} has {plural(len(cells), 'value')} for {plural(len(zeros), 'attribute')}; "
            "give one for each, and ? if it is missing"
        )
    return [*cells, weight]


def _sparse_row(number: int, line: str, zeros: Sequence[str]) -> list[str]:
    row, entry = list(zeros), re.compile(rf"\s*+([0-9]{{1,9}})\s++({_QUOTED}|[^,}}]++)\s*+,?")
    index = 1
    while (found := entry.match(line, index)) and int(found[1]) < len(row):
        row[int(found[1])], index = _unquoted(found[2].strip()), found.end()
    if line[index:].strip() != "}":
        raise InputError(f"line {number} is no sparse row, such as {{0 a, 3 b}}, of indices below {len(row)}")
    return row


def _cells(line: str) -> list[str]:
    """Values stand between commas, or else spaces, in either kind of quote. A % ends the line."""
    pieces = list(takewhile("%".__ne__, _PIECE.findall(line)))
    if "," not in pieces:
        return [_unquoted(piece) for piece in pieces if piece.strip()]
    cells = [""]
    for piece in pieces:
        if piece == ",":
            cells.append("")
        else:
            cells[-1] += _unquoted(piece)
    return cells


def _unquoted(word: str) -> str:
    if len(word) < 2 or word[0] != word[-1] or word[0] not in "'\"":
        return word
    if word[1:-1] == MISSING:
        return _QUESTION_MARK
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])


_NAMES_SUFFIXES = (".names", ".c45-names")
# A bar starts a comment, and a backslash makes the next character an ordinary one.
_BEFORE_COMMENT = re.compile(r"(?:[^|\\]|\\.)*+")
# A full stop ends an entry only before a space or the end of the line.
_ENTRY = re.compile(r"(?:[^.\\]|\\.|\.(?=\S))++")
_DECLARATION = re.compile(r"((?:[^:,\\]|\\.)++):(=?)(.+)")
_ITEM = re.compile(r"(?:^|,)((?:[^,\\]|\\.)*+)")
# C5.0 adds `label`, a column that only names each row, and three types for times.
_IGNORED, _UNLISTED = ("ignore", "label"), re.compile(r"discrete \d+|date|time|timestamp")


def data_file(path: Path) -> Path:
    """The file with the rows: the one given, or the `.data` file beside a `.names` file."""
    data = path.with_name(f"{path.stem}.data")
    return data if path.suffix in _NAMES_SUFFIXES and data.is_file() else path


def _declarations(text: str) -> tuple[list[str], Options] | None:
    """The columns that a `.names` file declares, and what it says of them."""
    text = "\n".join(_BEFORE_COMMENT.findall(line)[0].strip() for line in text.splitlines())
    # An entry goes on in the next line if it ends in a comma or a colon.
    lines = re.sub(r"(?<=[,:])\n+", " ", text).splitlines()
    entries = (entry.strip() for line in lines for entry in _ENTRY.findall(line))
    first, *rest = [*filter(None, entries)] or [""]
    attributes = [_DECLARATION.fullmatch(entry) for entry in rest]
    if not rest or not all(attributes) or _DECLARATION.fullmatch(first):
        return None
    # C5.0 computes an attribute that is defined with :=, so the rows have no column for it.
    kinds = {_plain(found[1]): _items(found[3]) for found in attributes if found and not found[2]}
    excluded, included = kinds.pop("attributes excluded", ()), kinds.pop("attributes included", None)
    # The first entry lists the classes, or in C5.0 names the attribute that is the class.
    label = _plain(first)
    if label not in kinds:
        label = "class" if "class" not in kinds else "y"
        kinds[label] = _items(first)
    ignored = [name for name, kind in kinds.items() if len(kind) == 1 and kind[0] in _IGNORED]
    unwanted = [name for name in kinds if included is not None and name not in (*included, label)]
    named = [name for name, kind in kinds.items() if kind != ("continuous",) and name not in ignored]
    values = {name: kinds[name] for name in named if not _UNLISTED.fullmatch(kinds[name][0])}
    ignore = (*ignored, *excluded, *unwanted)
    return [*kinds], Options(label=label, ignore=ignore, categorical=(*named,), values=values, decimal=".")


def _items(text: str) -> tuple[str, ...]:
    return tuple(map(_plain, _ITEM.findall(text.strip().removeprefix("[ordered]"))))


def _plain(word: str) -> str:
    return re.sub(r"\\(.)", r"\1", " ".join(word.split()))


def read_c45(text: str, path: Path, options: Options) -> TextTable | None:
    """The rows under the declarations beside their file. Many a `.names` file is only a description."""
    if options.header or path.suffix not in (".data", ".test", ".train"):
        return None
    for file in filter(Path.is_file, map(path.with_suffix, _NAMES_SUFFIXES)):
        if declared := _declarations(decode(read_file(file), options.encoding)):
            names, own = declared
            grid = Grid.of(_c45_rows(text, len(names), file.name))
            return TextTable(grid.columns(), names, grid.lines, (f"columns named by {file.name}",), own)
    return None


def _c45_rows(text: str, width: int, file: str) -> Iterator[tuple[int, Sequence[str]]]:
    for number, line in numbered_lines(text, comment="|"):
        cells = _items(re.sub(r"(?<!\\)\.$", "", _BEFORE_COMMENT.findall(line)[0].strip()))
        if len(cells) != width:
            raise InputError(
                f"line {number} has {plural(len(cells), 'value')}, but {file} declares {width}; correct one",
                Advice("or name the delimiter with {} to do without the declarations", delimiter=...),
            )
        yield number, cells


_STRINGS = {"s", "string", "text"}
_NAMES = {"d", "discrete", "categorical", *_STRINGS}
_TYPES = {*_NAMES, "c", "continuous", "numeric", "t", "time"}
_CLASS, _WEIGHT_ROLE = {"c", "class"}, {"w", "weight"}
_ASIDE = {"m", "meta", "i", "ignore", *_WEIGHT_ROLE}
_PREFIXED = re.compile(r"(?=[^#])([cmi]?)([CDST]?)#(.+)")
_MISSING = ("nan", ".", "NA", "~")


def read_orange(grid: Grid, unit: str, conventions: Conventions) -> TextTable | None:
    """The table under an Orange header, if the grid starts with one."""
    header = _header(grid, conventions) if len(grid) > 1 else None
    if header is None:
        return None
    names, types, roles, start = header
    # Orange takes the cells that a row lacks at its end for empty.
    grid = replace(grid, widths=np.maximum(grid.widths, grid.widths[0]))
    table = find_table(grid.take([0, *range(start, len(grid))]), lambda _: True, conventions, unit)
    columns = [(name, kind, set(_words(role))) for name, kind, role in zip(names, types, roles, strict=True)]
    if len(table.columns) != len(columns):
        columns = [each for each in columns if each[0]]
    if len(table.columns) != len(columns):
        raise InputError("a column under its Orange header has no name; give it one")
    classes = [name for name, _, role in columns if role & _CLASS]
    own = Options(
        label=classes[-1] if classes else None,
        ignore=(*classes[:-1], *(name for name, _, role in columns if role & _ASIDE)),
        categorical=tuple(name for name, kind, _ in columns if kind in _NAMES or " " in kind),
        values={name: _words(kind) for name, kind, _ in columns if " " in kind},
    )
    table = replace(table, names=[name for name, _, _ in columns], own=own)
    if not conventions.more_formats:
        return table
    # A string is never a feature, more words mark a missing value, and a row counts with its weight.
    own = Options(ignore=tuple(name for name, kind, _ in columns if kind in _STRINGS), na=_MISSING).over(own)
    for (name, _, role), column in zip(columns, table.columns, strict=True):
        if role & _WEIGHT_ROLE and all(re.fullmatch(r"\d+(\.0)?", word) for word in column.words):
            own = replace(own, counts=(name,), ignore=tuple(each for each in own.ignore if each != name))
        elif role & _WEIGHT_ROLE:
            choices = [Choice("as counts: round them"), Choice("each row counts once", as_is=True)]
            question = f"How do the weights in {name} count, which are not whole numbers?"
            table = replace(table, doubts=(Doubt(question, choices),))
    return replace(table, own=own)


def _header(grid: Grid, conventions: Conventions) -> tuple[list[str], list[str], list[str], int] | None:
    """The names, the types, the roles, and how many rows of the grid they take. It has no blank rows."""
    names, second, blank = grid.row(0), grid.row(1), [""] * grid.codes.shape[1]
    third = grid.row(2) if len(grid) > 2 else None
    steps = np.diff(grid.lines[:3]).tolist()
    if third and all(cell in _TYPES or not cell or " " in cell for cell in second):
        # Rows of single letters are examples, unless none of those letters comes again.
        recur = not conventions.more_formats or len(grid) < 4 or (grid.codes[3:] == grid.codes[1]).any()
        letters, typed = set(map(len, third)) == {1} and recur, _TYPES.intersection(second)
        if all(map(_is_role, third)) and not letters and (typed or "class" in third):
            return names, second, third, 3
        if steps == [1, 2] and typed:
            return names, second, blank, 2
    if conventions.more_formats and steps[0] == 2 and "class" in second and all(map(_is_role, second)):
        return names, blank, second, 2
    if not any(prefixed := [_PREFIXED.fullmatch(name) for name in names]):
        return None
    parts = [found.groups() if found else ("", "", name) for found, name in zip(prefixed, names, strict=True)]
    roles, types, names = ([part[index] for part in parts] for index in range(3))
    return names, [cell.lower() for cell in types], roles, 1


def _is_role(cell: str) -> bool:
    return all(word in _CLASS or word in _ASIDE or "=" in word for word in _words(cell))


def _words(cell: str) -> tuple[str, ...]:
    return tuple(word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", cell) if word)
