"""Karnaugh maps (Karnaugh, 1953): a truth table folded so that neighbouring cells differ in one feature."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from hypspace.data import Domain, Instance
from hypspace.logic.evaluation import accepts
from hypspace.logic.rules import Rule
from hypspace.report import Inline, Label, Line, Plot, Region, Table, Text, Tone


def gray_code(bits: int) -> list[Instance]:
    """Every row of so many bits, in an order in which neighbours differ in one."""
    rows = list(product([False, True], repeat=bits))
    return [rows[index ^ (index >> 1)] for index in range(len(rows))]


def has_karnaugh_map(domain: Domain) -> bool:
    """Whether a domain has one to four features, all Boolean."""
    return domain.is_boolean and 1 <= len(domain) <= 4


def karnaugh_table(domain: Domain, cells: Mapping[Instance, Inline]) -> Table:
    """The map as a table, with `cells[instance]` in each cell."""
    (down, rows), (across, columns) = _sides(domain)
    corner = f"{down} \\ {across}" if down else across
    body = [[_bits(row), *(cells[row + column] for column in columns)] for row in rows]
    return Table([corner, *map(_bits, columns)], body, align="r" + "c" * len(columns))


def karnaugh_map(domain: Domain, cells: Mapping[Instance, Inline], terms: Sequence[Rule] = ()) -> Plot:
    """The map as a figure. Each of `terms` is ringed, with its number from 1 as its mark."""
    (down, rows), (across, columns) = _sides(domain)
    # The first row is drawn at the top.
    rows = rows[::-1]
    right, top = len(columns) - 0.5, len(rows) - 0.5
    layers: list[Line | Region | Label] = []
    layers += [Line([(x - 0.5, -0.5), (x - 0.5, top)], Tone.QUIET) for x in range(len(columns) + 1)]
    layers += [Line([(-0.5, y - 0.5), (right, y - 0.5)], Tone.QUIET) for y in range(len(rows) + 1)]
    for mark, term in enumerate(terms, 1):
        held = [[accepts(term, domain, row + column) for column in columns] for row in rows]
        layers += _rings(held, str(term), mark)
    for (y, row), (x, column) in product(enumerate(rows), enumerate(columns)):
        cell = cells[row + column]
        layers.append(Label((x, y), str(cell), cell.tone if isinstance(cell, Text) else Tone.PLAIN))
    ringed = f", with the terms {'; '.join(map(str, terms))} ringed" if terms else ""
    description = f"The Karnaugh map over {', '.join(domain.names)}{ringed}."
    ticks = [list(enumerate(map(_bits, side))) for side in (columns, rows)]
    return Plot("karnaugh", description, (across, down), layers, ticks=ticks, equal_scales=True)


def _sides(domain: Domain) -> list[tuple[str, list[Instance]]]:
    """The features down the map and those across it, each with their values in order."""
    half = len(domain) // 2
    return [(" ".join(names), gray_code(len(names))) for names in (domain.names[:half], domain.names[half:])]


def _bits(values: Iterable[object]) -> str:
    return "".join("1" if value else "0" for value in values)


def _rings(held: Sequence[Sequence[bool]], legend: str, mark: int) -> Iterator[Region]:
    """The cells that a term holds are a rectangle, in pieces where it wraps round an edge."""
    # Each term keeps its own distance from the grid, so that overlapping rings stay apart.
    reach = 0.46 - 0.035 * ((mark - 1) % 6)

    def spans(lines: Iterable[Sequence[bool]]) -> list[tuple[float, float]]:
        runs = re.finditer("1+", _bits(map(any, lines)))
        return [(run.start() - reach, run.end() - 1 + reach) for run in runs]

    for (bottom, top), (left, right) in product(spans(held), spans(zip(*held, strict=True))):
        yield Region([(left, bottom), (right, bottom), (right, top), (left, top)], legend=legend, mark=mark)
        legend = ""
