"""The VC dimension: the most instances that get every labelling (Vapnik and Chervonenkis, 1971)."""

from collections.abc import Iterator, Sequence

from hypspace.limits import check_time
from hypspace.versions.capacity.concepts import Concepts
from hypspace.versions.capacity.symmetry import Symmetries


def ever_larger_shattered(concepts: Concepts, symmetries: Symmetries) -> Iterator[tuple[int, ...]]:
    """A shattered set of one instance, then of two, and so on until there is none."""

    def complete(
        chosen: tuple[int, ...], groups: list[int], candidates: Sequence[int], more: int
    ) -> tuple[int, ...] | None:
        """Add `more` instances. `groups` holds the members that give each labelling of the chosen ones."""
        if not more:
            return chosen
        check_time(f"{len(chosen) + more} instances")
        # Each half of each group has yet to label the later instances in every way.
        needed = 1 << (more - 1)
        groups.sort(key=int.bit_count)
        candidates = [x for x in candidates if _splits(concepts.accepting[x], groups, needed)]
        for x in symmetries.extensions(chosen, candidates[: max(0, len(candidates) - more + 1)]):
            accepting = concepts.accepting[x]
            halves = [half for group in groups for half in (group & accepting, group & ~accepting)]
            later = candidates[candidates.index(x) + 1 :]
            if found := complete((*chosen, x), halves, later, more - 1):
                return found
        return None

    size = 1
    while found := complete((), [concepts.everyone], range(len(concepts.accepting)), size):
        yield found
        size += 1


def _splits(accepting: int, groups: Sequence[int], needed: int) -> bool:
    """Whether an instance leaves `needed` members of every group on each side."""
    return all(needed <= (group & accepting).bit_count() <= group.bit_count() - needed for group in groups)
