"""Karnaugh maps (Karnaugh, 1953): a truth table folded so that neighbouring cells differ in one feature."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, product

from hypspace.data import Domain, Instance
from hypspace.logic.evaluation import accepts
from hypspace.logic.rules import Rule
from hypspace.report import Inline, Label, Line, Plot, Region, Table, Text, Tone

_GRAY_CODES: dict[int, list[Instance]] = {
    0: [()],
    1: [(False,), (True,)],
    2: [(False, False), (False, True), (True, True), (True, False)],
}


def has_karnaugh_map(domain: Domain) -> bool:
    """Whether a domain has one to four features, all Boolean."""
    return domain.is_boolean and 1 <= len(domain) <= 4


def karnaugh_table(domain: Domain, cells: Mapping[Instance, Inline]) -> Table:
    """The map as a table, with `cells[instance]` in each cell."""
    rows, columns = _sides(domain)
    corner = " \\ ".join(filter(None, _side_names(domain)))
    body = [[_bits(row), *(cells[row + column] for column in columns)] for row in rows]
    return Table([corner, *map(_bits, columns)], body, align="r" + "c" * len(columns))


def karnaugh_map(domain: Domain, cells: Mapping[Instance, Inline], terms: Sequence[Rule] = ()) -> Plot:
    """The map as a figure. Each of `terms` is ringed, with its number from 1 as its mark."""
    rows, columns = _sides(domain)
    # The first row is drawn at the top.
    rows = rows[::-1]
    right, top = len(columns) - 0.5, len(rows) - 0.5
    grid = [Line([(x - 0.5, -0.5), (x - 0.5, top)], Tone.QUIET) for x in range(len(columns) + 1)]
    grid += [Line([(-0.5, y - 0.5), (right, y - 0.5)], Tone.QUIET) for y in range(len(rows) + 1)]
    rings = [ring for mark, term in enumerate(terms, 1) for ring in _rings(domain, rows, columns, term, mark)]
    labels = [
        _label((x, y), cells[row + column]) for y, row in enumerate(rows) for x, column in enumerate(columns)
    ]
    ringed = f", with the terms {'; '.join(map(str, terms))} ringed" if terms else ""
    return Plot(
        "karnaugh",
        f"The Karnaugh map over {', '.join(domain.names)}{ringed}.",
        _side_names(domain)[::-1],
        [*grid, *rings, *labels],
        ticks=[list(enumerate(map(_bits, side))) for side in (columns, rows)],
        equal_scales=True,
    )


def _sides(domain: Domain) -> tuple[list[Instance], list[Instance]]:
    return _GRAY_CODES[len(domain) // 2], _GRAY_CODES[(len(domain) + 1) // 2]


def _side_names(domain: Domain) -> tuple[str, str]:
    half = len(domain) // 2
    return " ".join(domain.names[:half]), " ".join(domain.names[half:])


def _bits(part: Instance) -> str:
    return "".join("1" if value else "0" for value in part)


def _label(at: tuple[int, int], cell: Inline) -> Label:
    return Label(at, str(cell), cell.tone if isinstance(cell, Text) else Tone.PLAIN)


def _rings(
    domain: Domain, rows: Sequence[Instance], columns: Sequence[Instance], term: Rule, mark: int
) -> Iterator[Region]:
    """A term is a rectangle, in pieces where it wraps round an edge."""
    held = [[accepts(term, domain, row + column) for column in columns] for row in rows]
    # Each term keeps its own distance from the grid, so that overlapping rings stay apart.
    reach = 0.46 - 0.035 * ((mark - 1) % 6)
    legend = str(term)
    row_runs, column_runs = _runs(map(any, held)), _runs(map(any, zip(*held, strict=True)))
    for (bottom, top), (left, right) in product(row_runs, column_runs):
        xs, ys = (left - reach, right + reach), (bottom - reach, top + reach)
        corners = [(xs[0], ys[0]), (xs[1], ys[0]), (xs[1], ys[1]), (xs[0], ys[1])]
        yield Region(corners, legend=legend, mark=mark)
        legend = ""


def _runs(truths: Iterator[bool]) -> Iterator[tuple[int, int]]:
    for held, run in groupby(enumerate(truths), key=lambda pair: pair[1]):
        indices = [index for index, _ in run]
        if held:
            yield indices[0], indices[-1]
