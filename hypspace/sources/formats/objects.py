"""Tables whose cells are values: data frames, arrays, lists of rows or of dicts, datasets and workbooks."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from hypspace.data import MISSING, CategoricalFeature, Dataset
from hypspace.errors import HypspaceError, InputError
from hypspace.report import decimal, plural
from hypspace.sources.cells import Grid, TextColumn, TextTable, check_size
from hypspace.sources.files import check_bytes
from hypspace.sources.options import Conventions, Options
from hypspace.sources.roles import find_column
from hypspace.sources.table import HeaderTest, find_table


def cell_text(value: object) -> str:
    """A value as a file would have it. A float is the shortest decimal that stands for it.

    >>> [cell_text(value) for value in (0.1, 2.0, float("nan"), None, True)]
    ['0.1', '2', '', '', 'True']
    """
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value).removesuffix(".0")
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return decimal(value) if type(value) in (int, Fraction) else str(value)  # type: ignore[arg-type]


def read_object(source: Any, header: HeaderTest) -> TextTable:
    """The table in a Python object. A pair `(X, y)` is the features and their labels."""
    if isinstance(source, Dataset):
        return table_of(source)
    if isinstance(source, tuple) and len(source) == 2 and _has_rows(source[0]):
        return _with_labels(read_object(source[0], lambda _: False), source[1])
    if isinstance(source, np.ndarray):
        return _array(source, header)
    if isinstance(source, Mapping):
        return _table(list(source), source.values())
    if hasattr(type(source), "columns"):
        return _frame(source)
    rows = list(source) if isinstance(source, Iterable) else [source]
    if rows and all(isinstance(row, Mapping) for row in rows):
        names = list(dict.fromkeys(name for row in rows for name in row))
        check_size(len(rows), len(names))
        return _table(names, ([row.get(name) for row in rows] for name in names))
    if not all(_is_list(row) and not isinstance(row, Mapping) for row in rows):
        raise InputError(
            f"cannot read this {type(source).__name__}; give a file's name, a data frame, an array, "
            "or a list of rows or of dicts"
        )
    grid = Grid.of((number, [*map(cell_text, row)]) for number, row in enumerate(rows, 1))
    return find_table(grid, header, Conventions(), "row")


def table_of(data: Dataset) -> TextTable:
    """A dataset as text, with the unlabelled rows back in their original order."""
    codes = np.vstack([data.codes, data.domain.encode(data.unlabelled)])
    labels = np.append(data.labels, [-1] * len(data.unlabelled)).astype(np.int32)
    numbers = np.append(data.numbers, data.reading.unlabelled).astype(int)
    if data.unlabelled and len(numbers) == len(codes):
        order = np.argsort(numbers, kind="stable")
        codes, labels = codes[order], labels[order]
    words = ([*map(feature.spell, feature.values), MISSING] for feature in data.domain)
    columns = list(map(TextColumn.of, words, codes.T))
    columns.append(TextColumn.of([*data.target.classes, MISSING], labels))
    named = tuple(feature.name for feature in data.domain if isinstance(feature, CategoricalFeature))
    names = [*data.domain.names, data.target.name]
    return TextTable(columns, names, np.arange(1, len(codes) + 1), own=Options(categorical=named), unit="row")


def _is_list(thing: object) -> bool:
    return isinstance(thing, Iterable) and not isinstance(thing, str | bytes)


def _has_rows(thing: Any) -> bool:
    if isinstance(thing, list | tuple):
        return bool(thing) and _is_list(thing[0])
    return hasattr(thing, "columns") or getattr(thing, "ndim", 0) == 2


def _with_labels(features: TextTable, labels: Any) -> TextTable:
    column = text_column_of(labels.ravel() if isinstance(labels, np.ndarray) else labels)
    if len(column) != len(features):
        sizes = f"{plural(len(features), 'row')} and {plural(len(column), 'label')}"
        raise InputError(f"it has {sizes}; give one each")
    name = getattr(labels, "name", None)
    names = features.names and [*features.names, name if isinstance(name, str) else ""]
    return replace(features, columns=[*features.columns, column], names=names, label=len(features.columns))


def _array(array: Any, header: HeaderTest) -> TextTable:
    if array.dtype.names and array.ndim == 1:
        return _table(array.dtype.names, (array[name] for name in array.dtype.names))
    if array.ndim != 2:
        raise InputError(f"the array has {plural(array.ndim, 'dimension')}; give it a row for each example")
    check_size(*array.shape)
    if type(array) is np.ndarray and array.dtype.kind in "biuf":
        return _table(None, array.T)
    return read_object((array.astype(str) if array.dtype.kind == "S" else array).tolist(), header)


def _frame(source: Any) -> TextTable:
    import narwhals

    try:
        frame = narwhals.from_native(source).lazy().collect()
    except (TypeError, narwhals.exceptions.NarwhalsError) as error:
        raise InputError(f"cannot read this {type(source).__name__}: {error}") from None
    check_size(*frame.shape)
    series = list(frame.iter_columns())
    plain = [each.dtype.is_numeric() and not each.null_count() for each in series]
    cells = (each.to_numpy() if fast else each.to_list() for each, fast in zip(series, plain, strict=True))
    table = _table(None if frame.columns == list(range(len(series))) else frame.columns, cells)
    kinds = (narwhals.Categorical, narwhals.Enum)
    names = table.names or map(str, range(1, len(series) + 1))
    named = [name for name, each in zip(names, series, strict=True) if name and isinstance(each.dtype, kinds)]
    return replace(table, own=Options(categorical=tuple(named)))


def _table(names: Sequence[object] | None, cells: Iterable[Any]) -> TextTable:
    columns = [text_column_of(each) for each in cells]
    lengths = sorted({len(column) for column in columns})
    if len(lengths) > 1:
        raise InputError(f"its columns have {lengths[0]} to {lengths[-1]} values; make them equally long")
    check_size(sum(lengths), len(columns))
    header = None if names is None else [*map(cell_text, names)]
    return TextTable(columns, header, np.arange(1, sum(lengths) + 1), unit="row")


def text_column_of(values: Any) -> TextColumn:
    """A list or an array of values as a column of text."""
    if not _is_list(values):
        raise InputError(f"a column is a list of values, not {repr(values)[:40]}")
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf" and values.ndim == 1:
        distinct, codes = np.unique(values, return_inverse=True)
        return TextColumn.of([*map(cell_text, distinct)], codes)
    return TextColumn.from_cells(map(cell_text, values))


ERROR_CELLS = ("#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!")
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    """Whether some bytes start as an xlsx, ods or xls file does."""
    return content.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(content: bytes, sheet: str | None) -> tuple[Grid, str, int]:
    """The sheet named, else the first visible one with a table; its name; and how many are visible."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(_ZIP):
            content = _unpacked_safely(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        first = book.sheet_names[0 if sheet is None else find_column(sheet, book.sheet_names, "sheet")]
        sheets = (_open_sheet(book, name) for name in names if sheet is None)
        tables = ((each, merged) for each, merged in sheets if min(each.width, each.height) > 1)
        chosen, merged = next(tables, None) or _open_sheet(book, first)
        check_size(chosen.height, chosen.width)
        grid = Grid.of(_rows(chosen, merged))
    except (HypspaceError, KeyboardInterrupt, MemoryError):
        raise
    # A panic of the Rust library is no `Exception`.
    except BaseException as error:
        raise InputError(
            f"it is no workbook that can be read ({str(error)[:80]}); "
            "unpack it if it is an archive, or save it again as xlsx or CSV, with no password"
        ) from None
    return grid, chosen.name, len(names)


def _open_sheet(book: Any, name: str) -> tuple[Any, list[Any]]:
    """A sheet, and the corners of its merged cells. The library does not know those of an ODS file."""
    import python_calamine

    # Before its version 0.12, merged cells came without being asked for.
    if not hasattr(python_calamine, "MergedCellsNotSupported"):
        sheet = book.get_sheet_by_name(name)
        return sheet, sheet.merged_cell_ranges or []
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except python_calamine.MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _rows(sheet: Any, merged: list[Any]) -> Iterator[tuple[int, list[str]]]:
    rows = sheet.to_python()
    top, left = sheet.start or (0, 0)
    # Cells that are merged down a column all show the value of the first.
    for (first, column), (last, right) in merged:
        if column == right and top < first < top + len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    for number, row in enumerate(rows, top + 1):
        # A spreadsheet shows 15 digits, so what it computes as 0.1 + 0.2 is 0.3.
        yield number, [f"{cell:.15g}" if type(cell) is float else cell_text(cell) for cell in row]


def _unpacked_safely(content: bytes) -> bytes:
    """A workbook of a size that can be read, with its error cells as text. The reader gives them as empty."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(file, "w") as copy:
        check_bytes(sum(entry.file_size for entry in archive.infolist()) // 4)
        for name in archive.namelist():
            part = archive.read(name)
            if name.startswith("xl/worksheets/") or name == "content.xml":
                _check_extent(part)
                part = re.sub(rb'(<c [^<>]*)t="e"', rb'\1t="str"', part) if b't="e"' in part else part
                part = part.replace(b'office:string-value="" calcext:value-type="error"', b"")
            copy.writestr(name, part, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def _check_extent(xml: bytes) -> None:
    """The reader fills the rectangle around a sheet's cells, so one far-off cell could exhaust the memory."""
    filled = rb'<c r="([A-Z]{%d,3})([0-9]{%d,9})"[^>/]*>'
    # Sheets of up to 26 columns or 999 rows are within the limits, and need no closer look.
    if re.search(filled % (2, 1), xml) and re.search(filled % (1, 4), xml):
        rows, letters = 0, set()
        for found in re.finditer(filled % (1, 1), xml):
            letters.add(found[1])
            rows = max(rows, int(found[2]))
        numbers = (sum((sign - 64) * 26**index for index, sign in enumerate(each[::-1])) for each in letters)
        check_size(rows, max(numbers))
