"""Which format a source has. Its content tells, so that a pipe or a pasted text is read as a file is."""

import json
import re
from dataclasses import replace
from pathlib import Path

from hypspace.errors import Advice, InputError, option
from hypspace.sources.cells import Grid, TextTable
from hypspace.sources.formats import declared, delimited, drawn, lines
from hypspace.sources.formats.objects import ERROR_CELLS, read_object, read_workbook
from hypspace.sources.options import Options, with_hint
from hypspace.sources.table import HeaderTest, find_table


def read_table(content: object, options: Options, header: HeaderTest, path: Path | None = None) -> TextTable:
    """The table in a text, in the bytes of a workbook, or in a Python object."""
    if isinstance(content, str):
        return _table_in_text(content, options, header, path)
    if not isinstance(content, bytes):
        return read_object(content, header)
    grid, sheet, sheets = read_workbook(content, options.sheet)
    table = _table_in_grid(grid, options, header, "row")
    if sheets > 1 and options.sheet is None:
        note = with_hint(f"sheet {sheet} of {sheets}", "{} picks another", sheet=...)
        table = replace(table, notes=(note, *table.notes))
    return replace(table, own=Options(na=ERROR_CELLS).over(table.own))


def _table_in_text(text: str, options: Options, header: HeaderTest, path: Path | None) -> TextTable:
    """The table in a text. With a delimiter named, it is delimited text, whatever it looks like."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")
    # A table that was copied from a page may bring its code fence along.
    text = re.sub(r"(?m)^```\w*$", "", text) if "```" in text else text
    if "\0" in text:
        raise InputError("it is neither text nor a workbook; save the table as CSV in UTF-8")
    if options.sheet is not None:
        raise InputError(f"it is text, which has no sheets; drop {option('sheet')}")
    is_new = options.conventions.more_formats
    if options.delimiter is None:
        if re.match(r"\s*<(?:!doctype|html|\?xml|table)", text, re.IGNORECASE):
            raise InputError("it is a web page or XML; download the raw file, or save the table as CSV")
        if re.match(r'\s*(?:\[\s*[\[{]|\{\s*")', text):
            return read_object(_records(text), header)
        if declared.ARFF_START.match(text):
            return declared.read_arff(text, options.conventions)
        if lines.PLA_START.match(text):
            return lines.read_pla(text, options.label)
        if is_new and drawn.is_latex(text):
            return drawn.read_latex(text, header)
        if is_new and lines.is_libsvm(text):
            return lines.read_libsvm(text)
        if path and (table := declared.read_c45(text, path, options)) is not None:
            return table
        if is_new and (table := drawn.read_grouped(text, header)) is not None:
            return table
        if drawn.is_markdown(text):
            return drawn.read_markdown(text, header, options.conventions)
        if lines.is_badges(text, options.label):
            return lines.read_badges(text)
        if is_new:
            text = delimited.tidied(drawn.without_drawing(text))
    grid = delimited.read_delimited(text, options.delimiter)
    table = _table_in_grid(grid, options, header, "line")
    return replace(table, has_semicolons=is_new and grid.delimiter == ";")


def _table_in_grid(grid: Grid, options: Options, header: HeaderTest, unit: str) -> TextTable:
    grid = delimited.split_single_column(grid) if options.delimiter is None else grid
    orange = None if options.header is False else declared.read_orange(grid, unit, options.conventions)
    return find_table(grid, header, options.conventions, unit) if orange is None else orange


def _records(text: str) -> object:
    """JSON, or a JSON object on each line. Numbers keep their text, and so stay exact."""
    rows = text.strip().split("\n")
    if len(rows) > 1 and rows[0].startswith("{") and rows[0].rstrip().endswith("}"):
        text = f"[{','.join(filter(str.strip, rows))}]"
    try:
        return json.loads(text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError) as error:
        advice = Advice("or give {}", delimiter=...)
        raise InputError(f"it starts as JSON but is not ({error}); correct it", advice) from None
