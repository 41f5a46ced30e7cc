"""The instances that can be clicked: a Karnaugh map, a grid of two features, or rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hypspace.data import Dataset, Domain, Instance
from hypspace.limits.rendering import BOARD_INSTANCES
from hypspace.logic.karnaugh import has_karnaugh_map, karnaugh_table
from hypspace.report import Table
from hypspace.web.examples import key_of

_GRID_SIDE = 12
_KINDS = {
    frozenset(): ("open", "?", "no label"),
    frozenset({True}): ("yes", "+", "positive"),
    frozenset({False}): ("no", "−", "negative"),
    frozenset({True, False}): ("both", "±", "both positive and negative"),
}


@dataclass(frozen=True)
class Cell:
    """An instance, and the examples that label it. `kind`, `sign` and `words` each tell its label."""

    instance: Instance
    rows: Sequence[int]
    kind: str
    sign: str
    words: str


@dataclass(frozen=True)
class Board:
    """Cells by their keys. A `grid` has keys for cells; without one, each instance is a row.

    `left_out` counts the instances of examples for which there was no room.
    """

    cells: dict[str, Cell]
    grid: Table | None
    left_out: int


def board_of(source: Dataset, data: Dataset) -> Board:
    """The source's instances come first, so that a row stays where it is while labels change."""
    domain = source.domain
    numbers, labels = defaultdict(list), defaultdict(set)
    for codes, number, label in zip(
        data.codes.tolist(), data.numbers.tolist(), data.positive.tolist(), strict=True
    ):
        numbers[tuple(codes)].append(number)
        labels[tuple(codes)].add(label)
    own = dict.fromkeys(map(tuple, source.codes.tolist()))
    if domain.size <= BOARD_INSTANCES:
        shown = list(own | dict.fromkeys(map(tuple, domain.all_codes().tolist())))
    else:
        shown = [*list(own)[:BOARD_INSTANCES], *(codes for codes in numbers if codes not in own)]
    cells = {
        key_of(codes): Cell(domain.decode(codes), numbers[codes], *_KINDS[frozenset(labels[codes])])
        for codes in shown
    }
    keys = {cell.instance: key for key, cell in cells.items()}
    return Board(cells, _grid(domain, keys), max(0, len(own) - BOARD_INSTANCES))


def _grid(domain: Domain, keys: dict[Instance, str]) -> Table | None:
    if has_karnaugh_map(domain):
        return karnaugh_table(domain, keys)
    if len(domain) != 2 or any(len(feature.values) > _GRID_SIDE for feature in domain):
        return None
    across, up = domain
    rows = [[up.spell(y), *(keys[x, y] for x in across.values)] for y in reversed(up.values)]
    return Table([f"{up.name} \\ {across.name}", *map(across.spell, across.values)], rows)
