"""Cells of text: what every format is brought to before any cell is given a meaning.

Each distinct text is kept once, and cells are codes. So a table costs four bytes a cell, and whatever is
asked of a text is asked once. Where hardly two cells agree, as with measurements, the texts are packed
as bytes in numpy arrays, since millions of Python strings would take gigabytes.
"""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from hypspace.data import MISSING
from hypspace.errors import Doubt, LimitError
from hypspace.limits import TABLE_CELLS, TABLE_ROWS, check_time
from hypspace.sources.options import Options

# The size of a table: 100,000 rows by 100 columns are well inside.
TABLE_COLUMNS = 50_000

# Fewer words than this are kept as a tuple, and so are longer ones.
MANY_WORDS, _LONGEST = 5_000, 40
# Rows enough to tell a header by.
HEADER_SAMPLE = 2_000
SEPARATOR = "\0"
BLANKS = ("", MISSING)
_ALL_ONES = bytes.maketrans(b"23456789", b"11111111")


class PackedWords(Sequence[str]):
    """Short words in an `array` of bytes of one width.

    >>> words = PackedWords(np.array([b"a", b"", b"bc"]))
    >>> list(words), words[2], "b" in words
    (['a', '', 'bc'], 'bc', False)
    """

    def __init__(self, array: NDArray[np.bytes_]) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(map(bytes.decode, self.array[index].tolist()))
        return self.array[index].decode()

    def __iter__(self) -> Iterator[str]:
        # In pieces, so that looking at the first few words costs little.
        return chain.from_iterable(self[start : start + 256] for start in range(0, len(self), 256))

    def __contains__(self, word: object) -> bool:
        return bool((self.array == str(word).encode(errors="replace")).any())

    def index(self, word: str, *_: Any) -> int:
        return int(np.flatnonzero(self.array == word.encode())[0])

    def packed(self, indices: NDArray[Any]) -> NDArray[np.bytes_]:
        """The bytes of the words at some indices."""
        return self.array[indices]


class WordBuffer(Sequence[str]):
    """Words of any length in UTF-8, each followed by a null byte."""

    def __init__(self, content: bytearray) -> None:
        content += b"?" * _LONGEST
        self._bytes = np.frombuffer(content, np.uint8)
        self.starts = np.append(0, np.flatnonzero(self._bytes == 0) + 1).astype(np.uint32)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: Any) -> Any:
        return self._bytes[self.starts[index] : self.starts[index + 1] - 1].tobytes().decode()

    def packed(self, indices: NDArray[Any]) -> NDArray[np.bytes_] | None:
        """The words at some indices as bytes of one width, unless one is too long for that."""
        starts = self.starts[indices]
        lengths = self.starts[indices + 1] - starts - 1
        width = int(lengths.max(initial=1))
        if width > _LONGEST:
            return None
        windows = sliding_window_view(self._bytes, width)[starts] * (np.arange(width) < lengths[:, None])
        return windows.view(f"S{width}").ravel()


def pick(words: Sequence[str], indices: NDArray[Any]) -> Sequence[str]:
    """The words at some indices. Only many short ones stay packed."""
    packed = words.packed(indices) if isinstance(words, PackedWords | WordBuffer) else None
    if packed is None:
        return tuple(map(words.__getitem__, indices.tolist()))
    return PackedWords(packed) if len(packed) >= MANY_WORDS else PackedWords(packed)[:]


def joined(words: Iterable[str]) -> str:
    """The words in one text, each followed by a null character, to search them all at once."""
    return SEPARATOR.join([*words, ""])


def sort_keys(words: PackedWords) -> NDArray[Any]:
    """A key for each word, equal just where the words are. Integers sort far faster than bytes do."""
    width = -(-words.array.itemsize // 8)
    parts = words.array.astype(f"S{8 * width}").view(np.uint64).reshape(-1, width).T
    keys = parts[0]
    for part in parts[1:]:
        ranks = [np.unique(each, return_inverse=True)[1] for each in (keys, part)]
        keys = ranks[0] * len(words) + ranks[1]
    return keys


def folded(text: str) -> str:
    """A text without the differences that nobody means: letter case, spacing, and how accents are coded."""
    return unicodedata.normalize("NFC", " ".join(text.split())).casefold()


@dataclass(frozen=True, eq=False)
class TextColumn:
    """The distinct `words` of a column in order of first appearance, and for each row its word's index."""

    words: Sequence[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, words: Sequence[str], codes: NDArray[Any]) -> "TextColumn":
        """The column with these codes, keeping only the words that occur, once each."""
        keys = codes
        if isinstance(words, WordBuffer):
            # There each cell has a word of its own.
            words, codes = pick(words, codes), np.arange(len(codes))
            keys = sort_keys(words) if isinstance(words, PackedWords) else codes
        _, first, indices = np.unique(keys, return_index=True, return_inverse=True)
        is_first = np.zeros(len(codes), bool)
        is_first[first] = True
        ranks = is_first.cumsum(dtype=np.int32)[first] - 1
        column = cls(pick(words, codes[is_first]), ranks[indices])
        return column if isinstance(column.words, PackedWords) else column.map(str)

    @classmethod
    def from_cells(cls, cells: Iterable[str]) -> "TextColumn":
        """The column with a row for each of some cells."""
        indices: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(indices.__getitem__, cells), np.int32)
        return cls(tuple(indices), codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.words[self.codes[row]]

    def take(self, rows: NDArray[Any] | slice) -> "TextColumn":
        """Some of the rows."""
        return TextColumn.of(self.words, self.codes[rows])

    def map(self, change: Callable[[str], str]) -> "TextColumn":
        """The column with each word changed. Words that become equal are merged."""
        changed = TextColumn.from_cells(map(change, self.words))
        return TextColumn(changed.words, changed.codes[self.codes])

    def per_row(self, per_word: ArrayLike) -> NDArray[np.int32]:
        """A number for each row, from one for each word."""
        return np.array(per_word, np.int32)[self.codes]

    def among(self, words: Iterable[str]) -> NDArray[np.bool_]:
        """For each row, whether it holds one of a few words."""
        return np.isin(self.codes, [self.words.index(word) for word in words if word in self.words])

    def first_row(self, word: str) -> int:
        """The index of the first row that holds a word."""
        return int(self.among([word]).argmax())

    @property
    def all_differ(self) -> bool:
        """Whether each row has a value of its own."""
        return len(self.known) == len(self)

    @property
    def is_text(self) -> bool:
        """Whether most of the first values are sentences."""
        return 2 * sum(word.count(" ") > 1 for word in self.words[:10]) > len(self.words[:10])

    @cached_property
    def known(self) -> Sequence[str]:
        """The words that are not missing."""
        blanks = [self.words.index(blank) for blank in BLANKS if blank in self.words]
        return pick(self.words, np.delete(np.arange(len(self.words)), blanks)) if blanks else self.words

    @cached_property
    def shapes(self) -> set[str]:
        """The known words with a 1 for each digit but 0. Many numbers have few such shapes."""
        if not isinstance(self.known, PackedWords):
            return set(joined(self.known).translate(_ALL_ONES).split(SEPARATOR)) - {""}
        shapes = np.frombuffer(self.known.array.tobytes().translate(_ALL_ONES), self.known.array.dtype)
        return {shape.decode() for shape in set(shapes.tolist())}


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows as a file has them, titles and header included. Code 0 is the empty cell.

    `widths` says how many cells each row really had, and `lines` where it starts.
    """

    words: Sequence[str]
    codes: NDArray[np.int32]
    widths: NDArray[np.intc]
    lines: NDArray[np.intc]
    delimiter: str | None = None

    @classmethod
    def of(cls, rows: Iterable[tuple[int, Sequence[str]]], from_text: bool = False) -> "Grid":
        """Collect numbered rows, one at a time. Blank ones are dropped. Only those `from_text` get packed."""
        indices: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        cells, widths, lines, widest = array("i"), array("i"), array("i"), 0
        content, packed_rows = bytearray(), array("i")
        for line, row in rows:
            if not any(map(str.strip, row)):
                continue
            if len(row) > widest or len(lines) % 1024 == 0:
                widest = max(widest, len(row))
                check_size(len(lines) + 1, widest)
                check_time(f"reading line {line:,}")
                packing = from_text and len(indices) > max(10 * MANY_WORDS, len(cells) // 4)
            # A row of known words still gets their codes, so that a repeated header is found.
            if packing and not all(map(indices.__contains__, map(str.strip, row))):
                content += (SEPARATOR.join(map(str.strip, row)) + SEPARATOR).encode(errors="replace")
                packed_rows.append(len(lines))
            else:
                cells.extend(map(indices.__getitem__, map(str.strip, row)))
            widths.append(len(row))
            lines.append(line)
        check_size(len(lines), widest)
        codes = np.zeros((len(lines), widest), np.int32)
        present = np.arange(widest) < np.array(widths)[:, None]
        packed = present & np.isin(np.arange(len(lines)), packed_rows)[:, None]
        codes[present & ~packed] = cells
        words: Sequence[str] = list(indices)
        if packed_rows:
            content[:0] = joined(words).encode(errors="replace")
            words = WordBuffer(content)
            is_filled = np.diff(words.starts[len(indices) :]) > 1
            codes[packed] = np.arange(len(indices), len(words), dtype=np.int32) * is_filled
        return cls(words, codes, np.array(widths), np.array(lines))

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int) -> list[str]:
        """The cells of one row."""
        return [self.words[code] for code in self.codes[index].tolist()]

    def take(self, rows: NDArray[Any] | list[int] | slice) -> "Grid":
        """Some of the rows."""
        return Grid(self.words, self.codes[rows], self.widths[rows], self.lines[rows])

    def columns(self) -> list[TextColumn]:
        """Every column."""
        return [TextColumn.of(self.words, codes) for codes in self.codes.T]

    @cached_property
    def first_cells(self) -> list[tuple[str, TextColumn]]:
        """Each cell of the first row, with a sample of what stands below it."""
        return list(zip(self.row(0), self.take(slice(1, HEADER_SAMPLE)).columns(), strict=True))


@dataclass(frozen=True, eq=False)
class TextTable:
    """A row for each example. `names` is the header if there is one, and `own` what the file declares.

    `label` is the index of the label where the format leaves no choice. `doubts` are about how the rows
    and columns were found.
    """

    columns: Sequence[TextColumn]
    names: Sequence[str] | None
    lines: NDArray[Any]
    notes: tuple[str, ...] = ()
    own: Options = field(default_factory=Options)
    unit: str = "line"
    label: int | None = None
    doubts: tuple[Doubt, ...] = ()
    # Spreadsheets put semicolons between the cells where the comma is the decimal mark.
    has_semicolons: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: NDArray[Any]) -> "TextTable":
        """The rows under a mask, or at some indices."""
        if rows.dtype == bool and rows.all():
            return self
        return replace(self, columns=[column.take(rows) for column in self.columns], lines=self.lines[rows])

    def where(self, row: int) -> str:
        """Where the file has a row, for a message."""
        return f"{self.unit} {self.lines[row]}"

    def changed(self, columns: Mapping[int, TextColumn]) -> "TextTable":
        """The table with other columns at some indices."""
        return replace(self, columns=[columns.get(index, each) for index, each in enumerate(self.columns)])

    def noting(self, *notes: str) -> "TextTable":
        """The table with further notes."""
        return replace(self, notes=(*self.notes, *notes))


def lines_of(text: str) -> Iterator[str]:
    """The lines of a text with their line feeds, without a copy of it all."""
    return (found[0] for found in re.finditer(r".+\n?|\n", text))


def numbered_lines(text: str, comment: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, stripped, with their numbers."""
    for number, line in enumerate(map(str.strip, lines_of(text)), 1):
        if line and not line.startswith(comment):
            yield number, line


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is past a limit."""
    for size, limit, unit in (
        (rows, TABLE_ROWS, "rows"),
        (columns, TABLE_COLUMNS, "columns"),
        (rows * columns, TABLE_CELLS, "cells"),
    ):
        if size > limit:
            raise LimitError(f"the table is past the limit of {limit:,} {unit}; use a part of it")
