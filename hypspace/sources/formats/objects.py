"""Tables that are already in memory: data frames, arrays, lists of rows or of dicts, and datasets."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from hypspace.data import MISSING, CategoricalFeature, Dataset
from hypspace.errors import InputError
from hypspace.report.numbers import decimal, plural
from hypspace.sources.cells import Grid, TextColumn, TextTable, check_size
from hypspace.sources.options import Conventions, Options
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
        raise InputError(
            f"it has {plural(len(features), 'row')} and {plural(len(column), 'label')}; give one each"
        )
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
