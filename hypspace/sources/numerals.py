"""Numbers as tables write them: with a decimal point or a decimal comma, and perhaps in groups of three."""

import re
from collections.abc import Sequence

from hypspace.errors import InputError
from hypspace.sources.cells import BLANKS, Column, Table

_GAPS = " '’\u00a0\u202f"


def _numeral(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}{_GAPS}]\d{{3}})+)"
    number = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"[-+−]?(?:{number}|\d+/0*[1-9]\d*)", re.ASCII)


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_TO_PLAIN = {
    ".": str.maketrans("−", "-", "," + _GAPS),
    ",": str.maketrans("−,", "-.", "." + _GAPS),
}


def is_numeral(word: str) -> bool:
    """Whether a word is a number under either decimal mark."""
    return bool(_NUMERALS["."].fullmatch(word) or _NUMERALS[","].fullmatch(word))


def plain(word: str, mark: str) -> str:
    """A number with a decimal point and no groups. Any other word stays as it is.

    >>> plain("1.234,5", ","), plain("−1,234.5", "."), plain("1,2,3", ",")
    ('1234.5', '-1234.5', '1,2,3')
    """
    return word.translate(_TO_PLAIN[mark]) if _NUMERALS[mark].fullmatch(word) else word


def marks_of(column: Column) -> list[str]:
    """The decimal marks under which a column holds only numbers."""
    words = column.known
    return [mark for mark, numeral in _NUMERALS.items() if words and all(map(numeral.fullmatch, words))]


def decimal_marks(table: Table, places: Sequence[int], given: str | None) -> dict[int, str]:
    """The decimal mark of each column of numbers among some. The clear ones settle the others."""
    possible = {place: marks for place in places if (marks := marks_of(table.columns[place]))}
    clear = {marks[0] for marks in possible.values() if len(marks) == 1}
    chosen = {}
    for place, marks in possible.items():
        if len(marks) == 2 and not given:
            _refuse_doubt(table, table.columns[place], clear)
        usual = given or ("," if clear == {","} else ".")
        chosen[place] = usual if usual in marks else marks[0]
    return chosen


def _refuse_doubt(table: Table, column: Column, clear: set[str]) -> None:
    """1,234 needs other columns to show what a comma is; 1.234 is in doubt beside decimal commas."""
    doubtful = ("." if "," in clear else "") + ("," if len(clear) != 1 else "")
    for word in column.words:
        if word not in BLANKS and any(mark in word for mark in doubtful):
            raise InputError(
                f"{table.where(column.first_row(word))} has {word}, which may be {plain(word, '.')} or "
                f"{plain(word, ',')}; name the decimal mark with --decimal . or --decimal ,"
            )
