"""Finding the table in a grid: what stands around it, and whether its first row is a header."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from hypspace.data import MISSING
from hypspace.data.values import parse_truth
from hypspace.errors import InputError, listing
from hypspace.report.numbers import plural
from hypspace.sources.cells import BLANKS, Column, Grid, Table, folded
from hypspace.sources.numerals import is_numeral

# Tells from a first row whether it is the header. None leaves that to the rows below it.
HeaderTest = Callable[[Sequence[str]], bool | None]

# Rows enough to tell a header by.
_SAMPLE = 2_000
_MOST_TITLES = 30
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)
# Labels that nobody would take as the name of a column.
_VERDICTS = {"yes", "no", "true", "false", "+", "-"}


def find_table(grid: Grid, header: HeaderTest, unit: str = "line") -> Table:
    """The examples in a grid, with a note for each row that was taken as something else."""
    if not len(grid):
        raise InputError("it is empty; give a table with a row for each example")
    aside = _asides(grid)
    skipped = grid.lines[aside].tolist()
    grid = _rectangle(grid.take(~aside) if skipped else grid, unit)
    top = grid.row(0)
    said = header(top)
    names, notes = None, []
    if _is_header(grid) if said is None else said:
        names, codes, grid = top, grid.codes[0], grid.take(slice(1, None))
        names[0] = names[0].removeprefix("# ")
        if said is None and (rest := _rest_of_header(grid)):
            names = [f"{upper} {lower}".strip() for upper, lower in zip(top, rest, strict=True)]
            notes.append(f"{unit} {grid.lines[0]} read as part of the header (--header makes it an example)")
            grid = grid.take(slice(1, None))
        # Tables that were joined repeat their header.
        if said is None and (again := (grid.codes == codes).all(axis=1)).any():
            skipped, grid = sorted([*skipped, *grid.lines[again].tolist()]), grid.take(~again)
    elif said is None:
        notes.append("no header" if len(grid) > 1 else "its one row read as an example")
    if skipped:
        notes.insert(0, f"{unit}{'s' * (len(skipped) > 1)} {listing(skipped, 4)} skipped as no example")
    return Table(grid.columns(), names, grid.lines, tuple(notes), unit=unit)


def _asides(grid: Grid) -> np.ndarray:
    """For each row, whether it is a title, a comment, a footnote or the totals."""
    filled = np.count_nonzero(grid.codes, axis=1)
    width, full = _commonest(grid.widths[filled > 1]), _commonest(filled[filled > 1])
    aside = np.zeros(len(grid), bool)
    if not width:
        return aside
    odd = (grid.widths != width) | (filled == 1)
    for row in np.flatnonzero(odd):
        aside[row] = grid.words[grid.codes[row, 0]].startswith(("#", "%", "//"))
    sparse = (filled == 1) | (2 * filled <= full)
    sparse[:_MOST_TITLES] |= [grid.words[code].startswith("# ") for code in grid.codes[:_MOST_TITLES, 0]]
    gap = np.diff(grid.lines) > 1
    # A title is set off by a blank line, stands alone on its line, or is much shorter than a header below it.
    for end in range(1, min(len(grid), _MOST_TITLES + 1)):
        if not (odd | sparse)[end - 1]:
            break
        lone = filled[end - 1] == 1 and grid.widths[end - 1] == 1
        if (gap[end - 1] and not gap.all()) or lone or (sparse[end - 1] and _heads(grid, end, full)):
            aside[:end] = True
    for start in range(len(grid) - 1, max(0, len(grid) - _MOST_TITLES), -1):
        if not (odd | sparse)[start]:
            break
        if gap[start - 1] and not gap.all() and sparse[start:].all():
            aside[start:] = True
    last = len(grid) - 1 - int(aside[::-1].argmin())
    aside[last] |= filled[last] < full and bool(_TOTAL.fullmatch(next(filter(None, grid.row(last)))))
    return aside if not aside.all() else ~aside


def _heads(grid: Grid, row: int, full: int) -> bool:
    rest = grid.take(slice(row, row + _SAMPLE))
    return np.count_nonzero(rest.codes[0]) >= max(2, full - 1) and _is_header(rest)


def _commonest(numbers: np.ndarray) -> int:
    """On a tie the first to appear, so that of two rows the second is called the ragged one."""
    return int(numbers[np.bincount(numbers)[numbers].argmax()]) if len(numbers) else 0


def _rectangle(grid: Grid, unit: str) -> Grid:
    """The grid without its blank columns. Rows may differ in length only by those."""
    grid = _under_row_numbers(grid)
    width = _commonest(grid.widths)
    used = grid.codes.any(axis=0)
    needed = int(np.flatnonzero(used[:width]).max(initial=0)) + 1
    ragged = (grid.widths < needed) | grid.codes[:, width:].any(axis=1)
    if ragged.any():
        row, model = int(ragged.argmax()), int((grid.widths == width).argmax())
        cure = (
            "mark a missing value with ?"
            if grid.widths[row] < width
            else "quote a cell that holds a delimiter"
        )
        raise InputError(
            f"{unit} {grid.lines[row]} has {plural(int(grid.widths[row]), 'cell')}, but {unit} "
            f"{grid.lines[model]} has {width}; {cure}, or name the delimiter with --delimiter"
        )
    return grid if used.all() else Grid(grid.words, grid.codes[:, used], grid.widths, grid.lines)


def _under_row_numbers(grid: Grid) -> Grid:
    """R and pandas print no cell at all above their row numbers. Give the header an empty one."""
    if len(grid) < 3 or (grid.widths[1:] != grid.widths[0] + 1).any():
        return grid
    if not counts_rows(Column.of(grid.words, grid.codes[1:, 0])):
        return grid
    codes = grid.codes.copy()
    codes[0] = np.roll(codes[0], 1)
    return Grid(grid.words, codes, np.full_like(grid.widths, grid.widths[1]), grid.lines)


def counts_rows(column: Column) -> bool:
    """Whether a column counts up from 0 or 1."""
    return len(column.words) == len(column) and any(
        all(word == str(number) for number, word in enumerate(column.words, start)) for start in (0, 1)
    )


def _is_header(grid: Grid) -> bool:
    """The first row is an example if it is alone, has numbers atop the numeric columns, or mostly recurs."""
    if len(grid) < 2:
        return False
    top, columns = grid.row(0), grid.take(slice(1, _SAMPLE)).columns()
    pairs = [(word, column) for word, column in zip(top, columns, strict=True) if word]
    recurs = [word == MISSING or _recurs(word, column) for word, column in pairs]
    # pandas names its columns 0, 1, 2… when it has no names.
    if len(pairs) > 3 and all(word == str(place) for place, (word, _) in enumerate(pairs)) and not recurs[-1]:
        return True
    if 2 * sum(recurs) > len(recurs) or _VERDICTS.issuperset(map(folded, [top[-1], *columns[-1].known])):
        return False
    numbers = [is_numeral(word) or word == MISSING for word, column in pairs if _holds(column, is_numeral)]
    if not any(numbers):
        return True
    # Columns may be named 2023 and 2024, which shows when a word such as `passed` stands atop yes and no.
    alien = not all(numbers) or any(
        word != MISSING and not _is_truth(word) and not is_numeral(word) and _holds(column, _is_truth)
        for word, column in pairs
    )
    return alien and not recurs[-1]


def _rest_of_header(grid: Grid) -> list[str] | None:
    """What the row under a header adds to each name, unless it is an example. Units add nothing."""
    if len(grid) < 3:
        return None
    top, columns = grid.row(0), grid.take(slice(1, _SAMPLE)).columns()
    pairs = list(zip(top, columns, strict=True))
    if any(is_numeral(word) or word == MISSING or _recurs(word, column) for word, column in pairs if word):
        return None
    blank = sum(not word and "" not in column.words for word, column in pairs)
    units = sum(bool(word) and _holds(column, is_numeral) for word, column in pairs)
    if units and units + blank + top.count("-") >= len(top):
        return [""] * len(top)
    return top if 2 * blank >= len(top) > 2 else None


def _recurs(word: str, column: Column) -> bool:
    """A sentence never recurs, so it is enough that one stands atop others."""
    if (
        len(word.split()) > 3
        and len(column.words) == len(column) > 3
        and all(" " in each for each in column.words)
    ):
        return True
    return word in column.words or (not is_numeral(word) and folded(word) in map(folded, column.words))


def _is_truth(word: str) -> bool:
    return parse_truth(word) is not None


def _holds(column: Column, kind: Callable[[str], bool]) -> bool:
    return bool(column.known) and all(word in BLANKS or kind(word) for word in column.words)
