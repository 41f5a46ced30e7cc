"""Reading text with commas, semicolons, tabs, bars or spaces between its cells, and writing CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from hypspace.data import Dataset, parse_number, require_dataset
from hypspace.errors import InputError, option
from hypspace.report import FileName, write_whole
from hypspace.sources.cells import Grid, lines_of
from hypspace.sources.formats.objects import table_of

_SAMPLE_LINES, _TITLE_LINES = 200, 4
_DELIMITERS = "\t;,|"
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "spaces": " ", "comma": ",", "semicolon": ";"}
# Columns that are lined up stand two spaces or more apart, and may have single spaces in their cells.
_ALIGNED = "  "
# The apostrophe that keeps a spreadsheet from taking a cell for a formula.
_ESCAPED = re.compile(r"'++(?:[=@]|[-+].)", re.DOTALL)
_BRACKETED = re.compile(r"^[(\[<⟨]+([^()\[\]<>⟨⟩]*+)[)\]>⟩]+,?$")
_LIST_END = re.compile(r"[\w .=(]*\[|\]\)?")
_END = "\uffff"
# A spreadsheet takes such a cell for a formula, unless an apostrophe leads it. A sign alone is safe.
_FORMULA = re.compile(r"\s*'*(?:[=@]|[-+].)", re.DOTALL)


def _rows(lines: Iterable[str], delimiter: str, quote: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line on which it starts."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif delimiter == _ALIGNED:
        delimiter, lines = "\t", (re.sub(r"\s{2,}", "\t", line.strip()) + "\n" for line in lines)
    # An open quote would swallow the rest of the file in silence, but then it swallows the end mark too.
    reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for row in reader:
            if row == [_END]:
                continue
            if row and row[-1].endswith(_END):
                raise csv.Error
            yield line, row
            line = reader.line_num + 1
        return
    raise InputError(
        f"line {line} opens a quote ({quote}) that is not closed, or has a cell of over "
        f"{csv.field_size_limit():,} characters; close the quote, or remove it"
    )


def read_delimited(text: str, given: str | None = None) -> Grid:
    """The cells of a text whose lines end in a line feed."""
    sample = _sample(text)
    delimiter = _likeliest(sample) if given is None else _NAMED.get(given, given)
    if given is not None and (len(delimiter) != 1 or delimiter in "\"'\r\n"):
        raise InputError(f"{option('delimiter')} takes one sign, tab or space, not {delimiter!r}")
    quote = _quote(sample, delimiter)
    rows = _rows(lines_of(text), delimiter, quote)
    if quote == '"' and "'" in text and _ESCAPED.search(text):
        rows = ((line, [cell[1:] if _ESCAPED.match(cell) else cell for cell in row]) for line, row in rows)
    return replace(Grid.of(rows, from_text=True), delimiter=delimiter)


def split_single_column(grid: Grid) -> Grid:
    """The cells of a CSV file that a spreadsheet opened as one column and saved so. Any other grid stays."""
    if not len(grid) or grid.codes[:, 1:].any():
        return grid
    cells = [grid.words[code] for code in grid.codes[:, 0].tolist()]
    if not any(all(sign in cell for cell in cells) for sign in ",;"):
        return grid
    gaps = np.diff(grid.lines, prepend=1).tolist()
    text = "".join("\n" * gap + cell for gap, cell in zip(gaps, cells, strict=True))
    return read_delimited(text + "\n")


def tidied(text: str) -> str:
    """A text without numpy's # before the names, a spreadsheet's padding, or brackets around each row."""
    sample = _sample(text)
    numpy = re.match(r"# ([^\W\d].*)\n((?:[-+.\de]+ +)+\S+)$", text, re.MULTILINE)
    if numpy and len(numpy[1].split()) == len(numpy[2].split()):
        return text.removeprefix("# ")
    if sample and all(re.fullmatch(r"(?:[^;,]*+,[^;]*+)?;++\s*", line) for line in sample):
        return re.sub(r"(?m)(?<!;);++ *$", "", text)
    rows = [line for line in map(str.strip, sample) if not _LIST_END.fullmatch(line)]
    if not rows or not all(map(_BRACKETED.fullmatch, rows)):
        return text
    lines = map(str.strip, text.split("\n"))
    return "\n".join("" if _LIST_END.fullmatch(line) else _BRACKETED.sub(r"\1", line) for line in lines)


def _likeliest(sample: list[str]) -> str:
    """The delimiter that gives most rows the same number of cells. A sign goes before spaces."""
    scores = {sign: _regularity(sample, sign) for sign in (*_DELIMITERS, " ", _ALIGNED)}
    spaces = max((" ", _ALIGNED), key=lambda sign: scores[sign][0])
    bare = re.sub(r'"[^"]*"', "", "".join(sample))
    signs = [sign for sign in _DELIMITERS if sign in bare]
    signs = [sign for sign in signs if scores[sign][0] >= 0.5 or _in_most(sample, sign)]
    decimal_commas = not re.search(r"(?<!\d),|,(?!\d)|\d,\d+,\d", "".join(sample[len(sample) // 2 :]))
    if "," in signs and decimal_commas and (len(signs) > 1 or scores[spaces][0] >= scores[","][0]):
        signs.remove(",")
    best = max(signs, key=scores.__getitem__, default=spaces)
    # Where only spaces give an even table, tabs merely line it up, and other signs lie inside its cells.
    inside = scores[spaces][1] >= scores[best][1] and not any(f"{best} " in line for line in sample)
    return spaces if scores[best][0] < scores[spaces][0] == 1 and (best == "\t" or inside) else best


def _sample(text: str) -> list[str]:
    """Some first lines, without comments, and without a few that a blank line sets off as a title."""
    lines = list(islice(lines_of(text), _SAMPLE_LINES))
    start = next((index for index, line in enumerate(lines[:_TITLE_LINES]) if not line.strip()), 0)
    below = [line for line in lines[start:] if line.strip() and not line.startswith("#")]
    return below if len(below) > 1 else [line for line in lines if line.strip()]


def _in_most(sample: list[str], sign: str) -> bool:
    unquoted = re.sub(r'"[^"]*"|\'[^\'\n]*\'', "", "".join(sample)).splitlines()
    return 2 * sum(sign in line.strip() for line in unquoted) > len(unquoted)


def _regularity(sample: list[str], delimiter: str) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells past one, and that number."""
    widths: Counter[int] = Counter()
    try:
        for _, row in _rows(sample, delimiter, _quote(sample, delimiter)):
            widths[len(row) if sum(map(bool, map(str.strip, row))) > 1 else 1] += 1
    except InputError:
        # The sample may end inside a quoted cell.
        widths[1] += 1
    scores = [(rows / widths.total(), width) for width, rows in widths.items() if width > 1]
    return max(scores, default=(0, 1))


def _quote(sample: list[str], delimiter: str) -> str:
    """Quotes are single if more cells stand in those than in double ones. An apostrophe is no quote."""
    text, edge = "".join(sample), re.escape(delimiter[0]) + r"\n"

    def quoted(mark: str) -> int:
        return len(re.findall(rf"(?<![^{edge} ]){mark}(?:[^{mark}\n]|{mark * 2})*{mark}(?![^{edge} ])", text))

    singles = "'" in text and re.search(rf"(?:^|[{edge}]) ?'", text) and quoted("'") > quoted('"')
    return "'" if singles else '"'


def to_csv(data: Dataset) -> str:
    """The examples under a header, with the label last.

    >>> from hypspace import load
    >>> print(to_csv(load([{"cell": "=1+1", "y": "+"}, {"cell": "-2", "y": "-"}])))
    "cell","y"
    "'=1+1","+"
    "-2","-"
    """
    table = table_of(require_dataset(data))
    names = [*map(spreadsheet_safe, table.names or ())]
    columns = [column.map(spreadsheet_safe) for column in table.columns]
    # Quotes throughout leave no doubt about which sign separates the cells, here or in a spreadsheet.
    doubt = any(re.search(r"[';|\t]", "".join(words)) for words in (names, *(each.words for each in columns)))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL if doubt else csv.QUOTE_MINIMAL)
    writer.writerow(names)
    writer.writerows(zip(*(map(each.words.__getitem__, each.codes) for each in columns), strict=True))
    return text.getvalue()


def write_csv(data: Dataset, path: FileName) -> None:
    """Write the examples to a file, whole or not at all, and never over the one that they came from."""
    write_whole(path, for_excel(to_csv(data)), sources=[data.reading.path] if data.reading.path else [])


def for_excel(text: str) -> str:
    """A text with the byte-order mark without which Excel takes UTF-8 for the local code page."""
    return text if text.isascii() else "\ufeff" + text


def spreadsheet_safe(word: str) -> str:
    """The text of a cell, with an apostrophe before it if a spreadsheet would run it as a formula."""
    return f"'{word}" if _FORMULA.match(word) and parse_number(word) is None else word
