"""Finding the table in a grid: its header, and its rows among titles, comments and footnotes."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from hypspace.data import MISSING
from hypspace.data.features import parse_truth
from hypspace.errors import Advice, Choice, Doubt, InputError, listing
from hypspace.report import plural
from hypspace.sources.cells import HEADER_SAMPLE, Grid, TextColumn, TextTable, folded, joined
from hypspace.sources.columns import is_numeral
from hypspace.sources.options import Conventions, with_hint
from hypspace.sources.roles import counts_from

# Tells from a first row whether it is the header. None leaves that to the rows below it.
HeaderTest = Callable[[Sequence[str]], bool | None]

# The most rows of titles, or of footnotes; and of titles that look like rows of the table.
_MARGIN, _FULL_TITLES = 30, 3
NO_EXAMPLES = "it has a header and no examples; add a row for each"
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)
# Labels that nobody would take as the name of a column.
_LABEL_WORDS = {"yes", "no", "true", "false", "+", "-"}
# Units and types. Single letters are left out, as they may be names.
UNIT = re.compile(
    r"[(\[].*[)\]]|.*[/°%$€£µμ²³].*|[kmcd][mgls]|lbs?|oz|ft|mph|kph|psi|ppm|k?pa|hpa|mmhg|k?cal|k?wh?|k?hz|bpm|usd|eur"
    r"|(sec|second|min|minute|hour|hr|day|week|month|year|yr|met(er|re)|gram|degree|dollar|euro|unit)s?|celsius|percent"
    r"|na|int(eger|64)?|float(64)?|real|numeric|number|bool(ean)?|str(ing)?|text|categor(y|ical)|nominal|binary|bit",
    re.IGNORECASE,
)


def find_table(grid: Grid, header: HeaderTest, conventions: Conventions, unit: str = "line") -> TextTable:
    """The examples in a grid, with a note for each row that was taken as something else."""
    if not len(grid):
        raise InputError("it is empty; give a table with a row for each example")
    skip = _rows_to_skip(grid, conventions)
    skipped = grid.lines[skip].tolist()
    grid = _rectangle(grid.take(~skip) if skipped else grid, unit)
    top, names, notes, doubts = grid.row(0), None, [], []

    def doubt(*choices: Choice) -> Doubt:
        cells = listing((word[:30] for word in grid.row(0)), 4)
        return Doubt(f"What is {unit} {grid.lines[0]} ({cells})?", choices)

    named = said = header(top)
    if said is None:
        named = is_header(grid) or (conventions.more_layouts and _numbers_its_columns(grid))
        if not named:
            notes.append("no header" if len(grid) > 1 else "its one row read as an example")
        if _is_doubtful(grid, named):
            if len(grid) == 1 < len(top) and conventions.more_layouts:
                raise InputError(NO_EXAMPLES, Advice("or if its one row is an example, add {}", header=False))
            doubts = [doubt(Choice("the columns' names", header=True), Choice("an example", header=False))]
    if named:
        names = [top[0].removeprefix("# "), *top[1:]]
        # Tables that were joined repeat their header.
        again = (grid.codes == grid.codes[0]).all(axis=1)
        if again[1:].any() and is_surely_header(grid):
            skipped, grid = sorted([*skipped, *grid.lines[again][1:].tolist()]), grid.take(~again)
        else:
            grid = grid.take(slice(1, None))
    if names and said is None and (longer := _two_line_names(names, grid, conventions)):
        note = f"{unit} {grid.lines[0]} read as part of the header"
        notes.append(with_hint(note, "{} makes it an example", header=True))
        # It surely is if it holds only units, or names what a heading spans.
        has_units = all(word in ("", "-") or UNIT.fullmatch(word) for word in grid.row(0))
        if not doubts and not has_units and all(names[1:]) and _rest_of_header(grid) is None:
            doubts = [doubt(Choice("part of the header", as_is=True), Choice("an example", header=True))]
        names, grid = longer, grid.take(slice(1, None))
    notes = [*skipped_note(skipped, unit), *notes]
    return TextTable(grid.columns(), names, grid.lines, tuple(notes), unit=unit, doubts=tuple(doubts))


def skipped_note(lines: Sequence[int], unit: str = "line") -> Iterable[str]:
    """The note on lines that hold no example, if there are any."""
    units = f"{unit}s" if len(lines) > 1 else unit
    return [f"{units} {listing(lines, 4)} skipped as no example"] if lines else []


def outputs_note(count: int) -> str:
    """The note on a truth table with several outputs."""
    return with_hint(f"{count} outputs", "{} picks one", label=...)


def _rows_to_skip(grid: Grid, conventions: Conventions) -> NDArray[np.bool_]:
    """For each row, whether it is a title, a comment, a footnote or the totals."""
    filled = np.count_nonzero(grid.codes, axis=1)
    width, full = _commonest(grid.widths[filled > 1]), _commonest(filled[filled > 1])
    skip = np.zeros(len(grid), bool)
    if not width:
        return skip
    odd, sparse = (grid.widths != width) | (filled == 1), (filled == 1) | (2 * filled <= full)
    # Whether a blank line follows. Where all rows have one, it says nothing.
    blank_after = np.diff(grid.lines) > 1
    blank_after &= not blank_after.all()
    for row in np.flatnonzero(odd):
        skip[row] = grid.words[grid.codes[row, 0]].startswith(("#", "%", "//"))
    skip[: _titles(grid, odd, sparse, blank_after, full)] = True
    for start in range(max(1, len(grid) - _MARGIN), len(grid)):
        skip[start:] |= blank_after[start - 1] and sparse[start:].all()
    last = len(grid) - 1 - int(skip[::-1].argmin())
    name, *cells = filter(None, grid.row(last))
    # `average` may be a value, so a full row needs more than its name.
    all_sums = conventions.more_layouts and "total" in folded(name) and all(map(is_numeral, cells))
    is_alone = np.count_nonzero(grid.codes[:, 0] == grid.codes[last, 0]) == 1
    skip[last] |= bool(_TOTAL.fullmatch(name)) and (filled[last] < full or (all_sums and is_alone))
    return ~skip if skip.all() else skip


def _titles(
    grid: Grid, odd: NDArray[np.bool_], sparse: NDArray[np.bool_], blank_after: NDArray[np.bool_], full: int
) -> int:
    """How many rows stand above the table. The more one looks like its rows, the more evidence it takes."""
    titles, unlike = 0, True
    for row in range(min(len(grid) - 1, _MARGIN)):
        unlike = unlike and bool(odd[row] or sparse[row])
        rest = grid.take(slice(row + 1, None))
        may_head = np.count_nonzero(rest.codes[0]) >= max(2, full - 1)
        if unlike:
            ends = blank_after[row] or grid.widths[row] == 1 or (sparse[row] and may_head and is_header(rest))
        else:
            set_off = blank_after[row] or grid.words[grid.codes[row, 0]].startswith("# ")
            ends = row < titles + _FULL_TITLES and set_off and may_head and is_surely_header(rest)
        titles = row + 1 if ends else titles
    return titles


def _commonest(numbers: NDArray[np.integer]) -> int:
    """On a tie the first to appear, so that of two rows the second is called the ragged one."""
    return int(numbers[np.bincount(numbers)[numbers].argmax()]) if len(numbers) else 0


def _rectangle(grid: Grid, unit: str) -> Grid:
    """The grid without its blank columns. Rows may differ in length only by those."""
    grid = _with_whole_header(grid)
    width = _commonest(grid.widths)
    used = np.count_nonzero(grid.codes, axis=0) > 0
    needed = int(np.flatnonzero(used[:width]).max(initial=0)) + 1
    ragged = (grid.widths < needed) | grid.codes[:, width:].any(axis=1)
    if ragged.any():
        row, model = int(ragged.argmax()), int((grid.widths == width).argmax())
        short = grid.widths[row] < width
        remedy = "mark a missing value with ?" if short else "quote a cell that holds a delimiter"
        raise InputError(
            f"{unit} {grid.lines[row]} has {plural(int(grid.widths[row]), 'cell')}, but {unit} "
            f"{grid.lines[model]} has {width}; {remedy}",
            Advice("or name the delimiter with {}", delimiter=...),
        )
    return grid if used.all() else Grid(grid.words, grid.codes[:, used], grid.widths, grid.lines)


def _with_whole_header(grid: Grid) -> Grid:
    """Give an empty cell to a header that is one short: above row numbers, as R prints them, or the label."""
    if len(grid) < 3 or (grid.widths[1:] != grid.widths[0] + 1).any():
        return grid
    codes, rows = grid.codes.copy(), grid.take(slice(1, None))
    first = TextColumn.of(grid.words, rows.codes[:, 0])
    if first[0] in ("0", "1") and counts_from(first) is not None:
        codes[0] = np.roll(codes[0], 1)
    else:
        names = codes[0, :-1]
        is_example = np.isin(names, rows.codes).any() or any(map(is_numeral, grid.row(0)))
        may_name_rows = len(first.words) == len(first) and not any("." in word for word in first.words)
        if is_example or may_name_rows or is_header(rows):
            return grid
    return Grid(grid.words, codes, np.full_like(grid.widths, grid.widths[1]), grid.lines)


def is_header(grid: Grid) -> bool:
    """The first row is an example if it is alone, has numbers above the numeric columns, or mostly recurs."""
    if len(grid) < 2:
        return False
    if is_surely_header(grid):
        return True
    cells = [(word, column) for word, column in grid.first_cells if word]
    recurs = [_recurs(word, column) for word, column in cells]
    # pandas names its columns 0, 1, 2… when it has no names.
    if len(cells) > 3 and all(word == str(index) for index, (word, _) in enumerate(cells)) and not recurs[-1]:
        return True
    labels = [cells[-1][0], *cells[-1][1].known]
    if 2 * sum(recurs) > len(recurs) or _LABEL_WORDS.issuperset(map(folded, labels)):
        return False
    if not any(_holds(column, is_numeral) for word, column in cells if is_numeral(word) or word == MISSING):
        return True
    # Columns may be named 2023 and 2024, which shows when a word such as `passed` stands above yes and no.
    return any(_differs_in_kind(word, column) for word, column in cells) and not recurs[-1]


def _numbers_its_columns(grid: Grid) -> bool:
    """Whether the first row is 0, 1, 2, perhaps after an empty corner, as pandas writes it with no names."""
    top = grid.row(0)
    numbers = top[1:] if top[0] == "" else top
    if len(grid) < 2 or len(top) < 3 or numbers != [str(number) for number in range(len(numbers))]:
        return False
    if top[0] == "":
        return counts_from(grid.first_cells[0][1]) in (0, 1)
    name, label = grid.first_cells[-1]
    return not _recurs(name, label) and len(label.known) < 3


def is_surely_header(grid: Grid) -> bool:
    """Whether no cell of the first row recurs (copies of that row aside), and one is unlike its column."""
    sample = grid.take(slice(HEADER_SAMPLE))
    others = (sample.codes != sample.codes[0]).any(axis=1)
    others[0] = True
    sample = grid if others.all() else sample.take(others)
    cells = [(word, column) for word, column in sample.first_cells if word]
    if any(is_numeral(word) or _recurs(word, column) for word, column in cells):
        return False
    return any(_differs_in_kind(word, column) for word, column in cells)


def _rest_of_header(grid: Grid) -> list[str] | None:
    """What the row under a header adds to each name, unless it is an example. Units add nothing."""
    if len(grid) < 3 or any(map(is_numeral, grid.row(0))):
        return None
    top, cells = grid.row(0), grid.first_cells
    if any(_recurs(word, column) for word, column in cells if word):
        return None
    blank = sum(not word and "" not in column.words for word, column in cells)
    units = sum(word not in ("", "-") and _holds(column, is_numeral) for word, column in cells)
    if units and units + blank + top.count("-") == len(top):
        return [""] * len(top)
    return top if 2 * blank >= len(top) > 2 else None


def _two_line_names(upper: Sequence[str], grid: Grid, conventions: Conventions) -> list[str] | None:
    """The names from a header and the row under it, unless that row is an example. Units are left out."""
    lower = added = _rest_of_header(grid)
    if conventions.more_layouts and len(grid) > 2:
        if _exact_repeats(grid).any() or (added is None and not (len(grid) > 3 and is_surely_header(grid))):
            return None
        row, distinct = grid.row(0), all(upper) and len(set(upper)) == len(upper)
        only_numbers = added is not None and not any(added)
        if distinct and (any(map(UNIT.fullmatch, row)) or (only_numbers and {"", "-"} & set(row))):
            return list(upper)
        lower = ["" if word == "-" else word for word in row]
        # Headings over groups of columns add nothing to names that differ already.
        if not distinct and all(lower) and len(set(lower)) == len(lower):
            return lower
    return lower and [f"{first} {second}".strip() for first, second in zip(upper, lower, strict=True)]


def _is_doubtful(grid: Grid, header: bool) -> bool:
    """Whether the first row has signs of being what it was not taken for, and no sure sign against that."""
    cells = [(word, column) for word, column in grid.first_cells if word]
    if len(grid) == 1:
        return not any(is_numeral(word) or _is_truth(word) for word, _ in cells)
    words = [(word, column) for word, column in cells if not is_numeral(word)]
    new = [(word, column) for word, column in words if not _recurs(word, column)]
    # A value stands out if it never recurs, though all the others in its column do.
    stand_out = [np.bincount(column.codes).min() > 1 for _, column in new]
    if header:
        repeats = np.array(grid.row(0), object)[_exact_repeats(grid)]
        if all(map(is_numeral, repeats)) or any(_differs_in_kind(word, column) for word, column in new):
            return False
        # A class may be named like its column, as in Play and Don't Play.
        return len(repeats) > 1 or repeats[0] != cells[-1][0] or not all(stand_out)
    # An empty corner above the names of the rows.
    if not grid.codes[0, 0] and grid.codes[1:, 0].all() and len(set(grid.codes[:, 0])) == len(grid) > 3:
        return True
    odd = [stand_out[index] and not _is_truth(word) and len(grid) > 4 for index, (word, _) in enumerate(new)]
    if not new or new[-1] != cells[-1] or _is_truth(cells[-1][0]):
        return 2 * sum(odd) > len(cells) and len(grid) > 8
    is_name = _differs_in_kind(*cells[-1]) or (odd[-1] and len(cells[-1][1].words) > 1)
    return is_name and (len(new) == len(words) or sum(odd) > 1 or _differs_in_kind(*cells[-1]))


def _exact_repeats(grid: Grid) -> NDArray[np.bool_]:
    """For each cell of the first row, whether the same text stands below it, copies of that row aside."""
    same = grid.codes[1:HEADER_SAMPLE] == grid.codes[0]
    return same[~same.all(axis=1)].any(axis=0) & (grid.codes[0] != 0)


def _recurs(word: str, column: TextColumn) -> bool:
    if word == MISSING or word in column.words:
        return True
    # A sentence never recurs, so it is enough that one stands above others.
    if len(word.split()) > 3 and len(column.words) == len(column) > 3:
        return all(" " in each for each in column.words)
    # One search of all the words is quick, and mostly settles it.
    may_recur = not is_numeral(word) and folded(word) in folded(joined(column.words))
    return may_recur and folded(word) in map(folded, column.words)


def _differs_in_kind(word: str, column: TextColumn) -> bool:
    """Whether a word stands above numbers or truth values."""
    if word == MISSING or is_numeral(word):
        return False
    return _holds(column, is_numeral) or (not _is_truth(word) and _holds(column, _is_truth))


def _is_truth(word: str) -> bool:
    return parse_truth(word) is not None or word in _LABEL_WORDS


def _holds(column: TextColumn, kind: Callable[[str], bool]) -> bool:
    return bool(column.known) and all(map(kind, column.known))
