"""The best possible mistake bound (Littlestone, 1988).

An adversary can force d mistakes if some instance leaves it able to force d - 1 more, whichever label it
then gives. It simply contradicts the learner's guess.
"""

from collections.abc import Iterator
from functools import lru_cache

from hypspace.limits import check_time
from hypspace.limits.classes import REMEMBERED_BITS
from hypspace.versions.capacity.concepts import Concepts

# Remembering an answer costs about so many bits, besides its set of members.
_ENTRY = 2_000


def ever_more_mistakes(concepts: Concepts, known: int) -> Iterator[int]:
    """The numbers of mistakes past those `known` that every online learner can be forced to make, rising."""

    @lru_cache(maxsize=REMEMBERED_BITS // (concepts.size + _ENTRY))
    def can_force(members: int, mistakes: int) -> bool:
        check_time()
        count = members.bit_count()
        if mistakes <= 1:
            return count > mistakes
        # Forcing d mistakes takes 2^d members. Even splits are likeliest to work, and small halves to fail.
        smaller = [
            half if 2 * half.bit_count() <= count else members ^ half
            for half in dict.fromkeys(members & accepting for accepting in concepts.accepting)
        ]
        return any(
            can_force(half, mistakes - 1) and can_force(members ^ half, mistakes - 1)
            for half in sorted(smaller, key=int.bit_count, reverse=True)
            if half.bit_count() >= 1 << (mistakes - 1)
        )

    mistakes = known + 1
    while can_force(concepts.everyone, mistakes):
        yield mistakes
        mistakes += 1
