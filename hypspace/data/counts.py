"""Counts too large to write out, such as the 2^(10^14) functions on the mushroom table."""

import math
import sys
from dataclasses import dataclass
from functools import total_ordering
from typing import TypeAlias

from hypspace.limits.sizes import EXACT_DIGITS
from hypspace.report.numbers import exact


@total_ordering
@dataclass(frozen=True, eq=False)
class Power:
    """Exactly 2 to the power `exponent`. It compares with integers without being written out.

    >>> Power(10**14) > 10**100, Power(10) == 1024
    (True, True)
    """

    exponent: int

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int):
            return other > 0 and other.bit_count() == 1 and other.bit_length() - 1 == self.exponent
        return self.exponent == other.exponent if isinstance(other, Power) else NotImplemented

    def __lt__(self, other: "Count") -> bool:
        if isinstance(other, int):
            return other > 0 and self.exponent < (other - 1).bit_length()
        return self.exponent < other.exponent if isinstance(other, Power) else NotImplemented

    def __hash__(self) -> int:
        return pow(2, self.exponent, sys.hash_info.modulus)

    def __repr__(self) -> str:
        return f"2^{exact(self.exponent)}"


Count: TypeAlias = int | Power


def power(exponent: int) -> Count:
    """2 to the power `exponent`: an integer, unless that would have too many digits.

    >>> power(9), power(65376)
    (512, 2^65376)
    """
    return 1 << exponent if exponent < EXACT_DIGITS / math.log10(2) else Power(exponent)
