"""The reading options, and the conventions by which a table is read.

Each option is declared once, in `Options`. It is a keyword of `load`, and the command line makes its flag
from the same declaration. So this module imports nothing that would slow down `--help`.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeAlias

from hypspace.errors import Advice, InputError, LimitError, option, unknown
from hypspace.limits import RANGE_VALUES

# A name, a number from 1, "first" or "last".
ColumnRef: TypeAlias = str | int
# The values in each group of a hierarchy.
Groups: TypeAlias = Mapping[str, Sequence[object]]


@dataclass(frozen=True)
class Conventions:
    """The rules of reading that are newer than the first format of puzzles."""

    # LaTeX, LIBSVM, C4.5, ruled lines, bars between groups of columns, and the finer rules of other formats.
    more_formats: bool = True
    # A second line of the header, pandas' numbered columns, a full row of totals, and more kinds of id.
    more_layouts: bool = True
    # Don't-cares, units, and numbers such as `(3)`.
    shorthand: bool = True
    # A doubtful reading is a question.
    asks: bool = True
    # No class is positive unless it is plainly the one.
    obvious_positive_only: bool = True


# How a stored puzzle of format 1 reads its table, for good. A new rule gets a field above.
FORMAT_1 = Conventions(**{rule.name: False for rule in fields(Conventions)})


def declared_values(given: str | Iterable[object]) -> tuple[str, ...]:
    """The values in a list, in a text with commas, or in a range of whole numbers.

    >>> declared_values("Sunny, Rainy"), declared_values("-1..1")
    (('Sunny', 'Rainy'), ('-1', '0', '1'))
    """
    from hypspace.data.features import split_list  # That package needs numpy.

    if isinstance(given, str) and (ends := re.fullmatch(r"\s*(-?\d{1,30})\s*\.\.\s*(-?\d{1,30})\s*", given)):
        given = range(int(ends[1]), int(ends[2]) + 1)
    if isinstance(given, range) and given[RANGE_VALUES:]:
        raise LimitError(f"a range may hold {RANGE_VALUES:,} values at most; declare a narrower one")
    values = split_list(given) if isinstance(given, str) else _texts(given)
    if not values or not all(values):
        raise InputError("declared values are a list such as Sunny,Rainy or a rising range such as 0..10")
    return values


def assignments(name: str, given: Iterable[str], example: str) -> dict[str, str]:
    """The columns and their settings in an option's texts, such as `Sky=Sunny,Rainy`."""
    settings = {}
    for column, sign, setting in (each.partition("=") for each in given):
        if not sign:
            raise InputError(f"{option(name, column)} needs a column and an =, as in {option(name, example)}")
        settings[column.strip()] = setting.strip()
    return settings


def _texts(given: Any) -> tuple[str, ...]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(str, given if several else [given]))


def _by_name(given: Any, read: Callable[[Any], Any] = lambda each: each) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InputError(f"values and hierarchies are mappings from names, not {type(given).__name__}")
    return {str(name): read(each) for name, each in given.items()}


def _values(given: Any) -> dict[str, tuple[str, ...]]:
    if isinstance(given, list):
        given = assignments("values", _texts(given), "Sky=Sunny,Rainy")
    return _by_name(given, declared_values)


def _declare(read: Callable[[Any], Any], default: Callable[[], Any], typed: type, **flag: Any) -> Any:
    """An option that `read` brings to one form. With a `help` it is also a flag, whose value is `typed`."""
    return field(default_factory=default, metadata={"read": read, "typed": typed, **flag})


def _one(metavar: str, help: str) -> Any:
    """An option with one value. A `metavar` such as `value|drop` lists all that are allowed."""
    return _declare(str, lambda: None, str, metavar=metavar, help=help, words=metavar.split("|"))


def _several(metavar: str, help: str) -> Any:
    return _declare(_texts, tuple, list[str], metavar=metavar, help=help)


@dataclass(frozen=True)
class Options:
    """The keywords of `load`. A column is given by its name, its number from 1, "first" or "last"."""

    label: str | None = _one("COL", "The label: a name, a number from 1, first or last (the default).")
    positive: str | None = _one("VALUE", "The positive class.")
    ignore: tuple[str, ...] = _several("COL", "Leave a column out.")
    keep: tuple[str, ...] = _several("COL", "Keep a column that looks like an id.")
    counts: tuple[str, ...] = _several("COL", "The column that counts each row, or one for each class.")
    categorical: tuple[str, ...] = _several("COL|all", "Read a column's numbers as names.")
    values: Mapping[str, tuple[str, ...]] = _declare(
        _values, dict, list[str], metavar="COL=VALUES", help="Declare values: 'Sky=Sunny,Rainy' or 'x=0..10'."
    )
    hierarchies: Mapping[str, Groups] = _declare(lambda given: _by_name(given, _by_name), dict, dict)
    header: bool | None = _declare(
        bool, lambda: None, bool, help="Whether the first row names the columns.", has_opposite=True
    )
    missing: str | None = _one("value|drop", "Keep ? as a value (the default), or drop its rows.")
    # For callers that can fill a missing number, as trees can.
    missing_numbers: bool = _declare(bool, bool, bool)
    na: tuple[str, ...] = _several("WORD", "Read a word, such as NA, as missing.")
    empty: str | None = _one("missing|above|no", "What an empty cell means.")
    delimiter: str | None = _one("SIGN", "What separates the cells: a character, tab or space.")
    decimal: str | None = _one(".|,", "The decimal mark, where it is in doubt.")
    sheet: str | None = _one("NAME", "A workbook's sheet, by name or number.")
    text: tuple[str, ...] = _several("COL[=KINDS]", "Make features from a column of text.")
    encoding: str | None = _one("NAME", "The file's encoding, such as cp1250, where it is not recognised.")
    as_is: bool = _declare(bool, bool, bool, help="Take the plain reading, and ask no question about it.")
    conventions: Conventions = field(default_factory=Conventions)

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Options":
        """The options that some keywords mean. None stands for the default."""
        declared = {each.name: each.metadata for each in fields(cls) if each.metadata}
        given = {}
        for name, value in keywords.items():
            if name not in declared:
                raise unknown("reading option", name, list(declared))
            if value is None:
                continue
            given[name], words = declared[name]["read"](value), declared[name].get("words", ())
            if len(words) > 1 and given[name] not in words:
                raise InputError(f"{option(name)} takes {' or '.join(words)}, not {value!r}")
        return cls(**given)

    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        defaults = vars(Options())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}

    def over(self, own: "Options") -> "Options":
        """These options on top of a file's `own`: lists add up, and anything else is replaced."""
        merged = self.given()
        for name, value in merged.items():
            if isinstance(value, tuple):
                merged[name] = (*getattr(own, name), *value)
            elif isinstance(value, Mapping):
                merged[name] = {**getattr(own, name), **value}
        return replace(own, **merged)


def with_hint(note: str, hint: str, /, **options: Any) -> str:
    """A note for the opening line, with an `Advice` in brackets if this front can offer it."""
    advice = str(Advice(hint, **options))
    return f"{note} ({advice})" if advice else note
