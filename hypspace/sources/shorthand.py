"""Short ways of writing a table, written out: counts, don't-cares, units, and empty cells."""

import re
import string
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hypspace.data import MISSING, parse_number
from hypspace.data.features import parse_truth
from hypspace.errors import InputError, listing, option
from hypspace.limits import TABLE_CELLS, TABLE_ROWS
from hypspace.report import plural
from hypspace.sources.cells import TextColumn, TextTable, check_size, joined
from hypspace.sources.columns import is_numeral, opposite, plain, truth_spelling
from hypspace.sources.options import Options
from hypspace.sources.table import UNIT

# What truth tables write for "either value".
DONT_CARES = frozenset({"x", "X", "×", "d", "D", "dc", "DC", "d/c", "-", "–", "—", "−", "*", "φ", "Φ", "ϕ"})
DONT_CARES |= {
    case(f"don{mark}t{space}care")
    for case in (str.lower, str.upper, str.capitalize, string.capwords)
    for mark in ("'", "’", "")
    for space in " -"
}
_CROSSES = frozenset("xX×")
_NEGATIVE = re.compile(r"\(\s*([\d.,][^()]*?)\s*\)|([\d.,].*?)\s*[-−]")
_PRICE = re.compile(r"([-+−]?)([$€£¥₹]) ?([-+−]?[\d.,]+)")
_QUANTITY = re.compile(r"([-+−]?[\d.,]+)(\s?[^\d\s.,+-]{1,12})")
_NUMPY_DIGIT = re.compile(r"^(-?\d)\.0+e\+00$")
_MANY_NUMBERS = 6
_UNUSUAL_SIGNS = ("(", "–", "—", "-\0", "−\0", *"０１２３４５６７８９")


def fill_gaps(table: TextTable, options: Options) -> TextTable:
    """The table with `?` for each word that marks a missing value, and with its `empty` cells filled."""
    marks = {*options.na, *table.own.na}

    def filled(column: TextColumn) -> TextColumn:
        if any(word in column.words for word in marks):
            column = column.map(lambda word: MISSING if word in marks else word)
        if options.empty == "above":
            return column.take(np.maximum.accumulate(np.arange(len(column)) * ~column.among([""])))
        if options.empty == "no" and len(column.known) == 1:
            no = opposite(column.known[0]) or f"not {column.known[0]}"
            return column.map(lambda word: word or no)
        return column

    meaning = {"above": "the value above", "no": "no"}.get(options.empty or "")
    notes = [f"empty cells read as {meaning}"] if meaning else []
    return table.changed(dict(enumerate(map(filled, table.columns)))).noting(*notes)


def with_class_column(table: TextTable, options: Options) -> TextTable:
    """If each class has a column of counts, the table with a label column for `repeat_rows` to fill."""
    names = table.names or ()
    if len(options.counts) < 2 and all("," not in each or each in names for each in options.counts):
        return table
    if options.label is not None:
        raise InputError(f"the columns of counts give the classes their names; drop {option('label')}")
    columns = [*table.columns, TextColumn((MISSING,), np.zeros(len(table), np.int32))]
    return replace(table, columns=columns, names=table.names and [*names, "class"], label=len(table.columns))


def repeat_rows(table: TextTable, counts: Sequence[int], decimal: str | None) -> TextTable:
    """Each row as often as its count says. With a column of counts for each class, the label is the last."""
    if not counts:
        return table
    repeats = [_counts(table, index, decimal) for index in counts]
    total = sum(map(sum, repeats))
    if not total:
        raise InputError("every count is 0, so there is no example; check the column of counts")
    check_size(total, len(table.columns))
    rows, classes = np.divmod(np.arange(len(table) * len(counts)).repeat(np.ravel(repeats, "F")), len(counts))
    repeated = table.take(rows)
    if len(counts) == 1:
        return repeated
    names = [table.names[index] if table.names else f"column {index + 1}" for index in counts]
    return repeated.changed({len(table.columns) - 1: TextColumn.of(names, classes)})


def _counts(table: TextTable, index: int, decimal: str | None) -> list[int]:
    column, counts = table.columns[index], []
    for word in column.words:
        number = parse_number(plain(word, decimal or "."))
        # Without a decimal mark to go by, 1.000 may be one or a thousand.
        doubtful = decimal is None and re.search(r"[.,]\d{3}$", word)
        if number is None or number < 0 or number.denominator != 1 or doubtful:
            raise InputError(
                f"{table.where(column.first_row(word))} has the count {word[:40]!r}; "
                "a count is a whole number of 0 or more, in plain digits"
            )
        counts.append(int(number))
    return [counts[code] for code in column.codes.tolist()]


def split_unit(word: str) -> tuple[str, str]:
    """The number and the unit in `150 cm` or `$5`. Any other word has no unit.

    >>> split_unit("150 cm"), split_unit("-$5"), split_unit("5more"), split_unit("many")
    (('150', ' cm'), ('-5', '$'), ('5', 'more'), ('many', ''))
    """
    if price := _PRICE.fullmatch(word):
        return price[1] + price[3], price[2]
    found = _QUANTITY.fullmatch(word)
    return (found[1], found[2]) if found else (word, "")


def _unit(word: str) -> str:
    """The unit of a number, in the singular."""
    unit = split_unit(word)[1].strip()
    return unit.removesuffix("s") if len(unit) > 2 else unit


def unit_of(column: TextColumn) -> str:
    """The one unit in which most numbers of a column are given, if it holds nothing else."""
    words = column.known
    first = next(filter(_unit, words[:5]), None)
    if len(words) < 2 or first is None:
        return ""
    unit, written = _unit(first), split_unit(first)[1]
    # Letters that follow a few numbers directly, as in 4G and 5G, may be part of their names.
    is_plain = written[0].isspace() or UNIT.fullmatch(written) or _PRICE.fullmatch(first)
    is_usual = (is_plain or len(words) >= _MANY_NUMBERS) and 2 * [*map(_unit, words)].count(unit) > len(words)
    return unit if is_usual and all(is_numeral(_without(unit, word)) for word in words) else ""


def _without(unit: str, word: str) -> str:
    number = split_unit(word)[0] if _unit(word) == unit else word
    # Dollars and pounds are written with a decimal point.
    return plain(number, ".") if unit in ("$", "£") else number


def normalise_numbers(table: TextTable, names: Mapping[int, str], units: Mapping[str, str]) -> TextTable:
    """Some columns of numbers without their `units`, in plain digits, and with `-3` for `(3)` and `3-`."""
    columns, notes = {}, []
    for index, name in names.items():
        column = table.columns[index]
        if unit := units.get(name):
            column = columns[index] = column.map(partial(_without, unit))
            notes.append(f"{name} in {unit}")
        text = joined(column.shapes)
        if any(sign in text for sign in _UNUSUAL_SIGNS) or (len(column.words) <= 10 and "0e+00" in text):
            normalised = column.map(_normalised)
            negatives = [word for word in column.known if _NEGATIVE.fullmatch(word)]
            # (1), (2), (3) with no plain number among them are names.
            if all(map(is_numeral, normalised.known)) and len(negatives) < len(column.known):
                columns[index] = normalised
                notes += [f"{word} read as {_normalised(word)} in {name}" for word in negatives[:1]]
    return table.changed(columns).noting(*notes[:4])


def _normalised(word: str) -> str:
    word = re.sub(r"^[–—]", "-", unicodedata.normalize("NFKC", word) if re.search("[０-９]", word) else word)
    found = _NEGATIVE.fullmatch(word)
    return f"-{found[1] or found[2]}" if found else _NUMPY_DIGIT.sub(r"\1", word)


def normalise_labels(table: TextTable, label: int, features: Sequence[int]) -> TextTable:
    """The table with `?` for a don't-care among truth values, and without C4.5's closing full stops."""
    column, notes = table.columns[label].map(partial(_NUMPY_DIGIT.sub, r"\1")), []
    bare = column.map(lambda word: word.removesuffix(".") or word)
    if len(bare.words) < len(column.words) or truth_spelling(bare.known):
        column = bare
    marks, truths = _split_marks(column)
    # Beside a single truth value, x may be the other class, unless all the table is a truth table.
    if marks and truth_spelling(truths) and (len(truths) > 1 or _is_truth_table(table, features)):
        column = column.map(lambda word: MISSING if word in marks else word)
        notes = [f"{listing(marks)} read as don't-care"] if marks != ["-"] else []
    return table.changed({label: column}).noting(*notes)


def _split_marks(column: TextColumn) -> tuple[list[str], list[str]]:
    """The words of a column that may mean "either value", and the others."""
    words = column.known[: len(DONT_CARES) + 10]
    return [word for word in words if word in DONT_CARES], [word for word in words if word not in DONT_CARES]


def _is_truth_table(table: TextTable, features: Sequence[int]) -> bool:
    others = (_split_marks(table.columns[index])[1] for index in features)
    return all(not words or truth_spelling(words) for words in others)


def expand_cubes(table: TextTable, names: Sequence[str], features: Sequence[int], label: int) -> TextTable:
    """In a truth table, a row with x among its inputs becomes a row for each value of those inputs.

    Data sets write a dash or a star for a missing value, so these must give each input one label.
    """
    marks = {index: found for index in features if (found := _split_marks(table.columns[index])[0])}
    if not marks or not _is_truth_table(table, [*features, label]):
        return table
    truths = [word for index in features for word in _split_marks(table.columns[index])[1]]
    # Beside empty cells or a single truth value, a mark is the other value.
    if len(set(map(parse_truth, truths))) < 2 or any("" in table.columns[index].words for index in marks):
        return table
    spelling = truth_spelling(truths)
    free = np.stack([table.columns[index].among(marks[index]) for index in marks], axis=1)
    size = sum(1 << count for count in free.sum(axis=1).tolist())
    if not spelling or size > min(TABLE_ROWS, TABLE_CELLS // len(table.columns)):
        return table
    sizes = 1 << free.sum(axis=1)
    rows = np.arange(len(table)).repeat(sizes)
    # The copies of a row count in binary through its free inputs.
    copy, cubes = np.arange(size) - (sizes.cumsum() - sizes)[rows], table.take(rows)
    columns = list(cubes.columns)
    for index, is_free in reversed(list(zip(marks, free[rows].T, strict=True))):
        codes = np.where(is_free, copy % 2, columns[index].codes + 2)
        columns[index] = TextColumn.of([*spelling, *columns[index].words], codes)
        copy = copy >> is_free
    signs = sorted({mark for each in marks.values() for mark in each})
    if not _CROSSES.issuperset(signs):
        examples = np.stack([columns[index].codes for index in (*features, label)], axis=1)
        inputs = np.unique(examples[:, :-1], axis=0)
        if not len(inputs) == len(np.unique(examples, axis=0)) == 2 ** len(features):
            return table
    where, both = listing((names[index] for index in marks), 4), " and ".join(spelling)
    note = f"{listing(signs)} in {where} read as both {both}, so {plural(len(table), 'row')} became {size:,}"
    return cubes.changed(dict(enumerate(columns))).noting(note)
