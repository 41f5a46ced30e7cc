"""Set cover: the cheapest candidates that leave no row uncovered.

A row is a bit mask of the candidates that cover it. The reductions are Quine's and McCluskey's (1956): take
what is forced, and drop what is dominated. What is left, the cyclic core, falls into parts that are searched
one by one.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from hypspace.errors import LimitError
from hypspace.limits import check_time


@dataclass(frozen=True)
class Cover:
    """The chosen candidates. No cover has fewer than `bound`; if `proven`, none is smaller or cheaper."""

    chosen: tuple[int, ...]
    proven: bool
    bound: int


def cheapest_cover(rows: Sequence[int], costs: Sequence[int]) -> Cover:
    """The fewest candidates that cover every row, and among those the cheapest.

    When time runs out during the search, this is the best cover found.

    >>> cheapest_cover([0b011, 0b110, 0b101], costs=[3, 1, 1])
    Cover(chosen=(1, 2), proven=True, bound=2)
    """
    if not all(rows):
        raise ValueError("a row has no candidate")
    forced, core = _reduce(rows, costs)
    parts = [_cover_core(part, costs) for part in sorted(_connected(core), key=len)]
    chosen = sorted([*forced, *(candidate for part in parts for candidate in part.chosen)])
    return Cover(tuple(chosen), all(part.proven for part in parts), len(forced) + sum(p.bound for p in parts))


def bits(mask: int) -> Iterator[int]:
    """The places of a mask's ones, from the lowest."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def _reduce(rows: Iterable[int], costs: Sequence[int]) -> tuple[list[int], list[int]]:
    """The candidates that some best cover holds, and the rows that they leave."""
    forced = 0
    left = list(dict.fromkeys(rows))
    while left:
        if lone := sum({row for row in left if not row & (row - 1)}):
            forced |= lone
            left = [row for row in left if not row & lone]
            continue
        fewer = _undominated(left, costs)
        if fewer == left:
            break
        left = fewer
    return list(bits(forced)), left


def _undominated(rows: list[int], costs: Sequence[int]) -> list[int]:
    """Drop the rows that covering another row covers, then the candidates that another can stand in for."""
    rows = sorted(dict.fromkeys(rows), key=int.bit_count)
    # For each candidate: the rows that it covers, and the candidates that cover all of those.
    covers: dict[int, int] = {}
    rivals: dict[int, int] = {}
    members = []
    for place, row in enumerate(rows):
        if not place % 64:
            check_time()
        members.append(list(bits(row)))
        for candidate in members[place]:
            covers[candidate] = covers.get(candidate, 0) | 1 << place
    kept, implied = [], 0
    for place, row in enumerate(rows):
        if not implied >> place & 1:
            kept.append(row)
            wider = -1
            for candidate in members[place]:
                wider &= covers[candidate]
                rivals[candidate] = rivals.get(candidate, row) & row
            implied |= wider
    alive = sum(1 << candidate for candidate in rivals)
    # From the last, so that of two equals the earlier stays.
    for candidate in sorted(rivals, reverse=True):
        others = (rivals[candidate] & alive) ^ 1 << candidate
        if others and any(costs[other] <= costs[candidate] for other in bits(others)):
            alive ^= 1 << candidate
    return [row & alive for row in kept]


def _connected(rows: list[int]) -> Iterator[list[int]]:
    """Groups of rows that share no candidate with other groups."""
    while rows:
        reach, before = rows[0], 0
        while reach != before:
            before = reach
            for row in rows:
                if row & reach:
                    reach |= row
        yield [row for row in rows if row & reach]
        rows = [row for row in rows if not row & reach]


def _cover_core(rows: list[int], costs: Sequence[int]) -> Cover:
    from hypspace.solvers.cover_search import CoverSearch

    search = CoverSearch([list(bits(row)) for row in rows], costs)
    try:
        search.run()
    except LimitError:
        return Cover(search.chosen, False, search.bound)
    return Cover(search.chosen, True, len(search.chosen))
