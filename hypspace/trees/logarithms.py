"""Entropies as exact numbers, so that gains tie when they are equal and not when they round alike.

The logarithms of coprime integers are independent over the rationals. So a sum of logarithms has one spelling
over a coprime base, and comparing the spellings decides equality.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache, total_ordering
from typing import TypeAlias

from hypspace.limits import check_time

Rational: TypeAlias = int | Fraction
# Pairs (c, x), which stand for the sum of c·ln x.
Logs: TypeAlias = tuple[tuple[Rational, Rational], ...]

_DIGITS = 45


@total_ordering
@dataclass(frozen=True, eq=False)
class LogRatio:
    """A sum of logarithms over another, positive one. It compares exactly, with fractions too.

    >>> LogRatio(((1, 6), (1, 2), (-1, 3)), ((1, 2),)) == 2
    True
    """

    above: Logs
    below: Logs

    def __float__(self) -> float:
        digits = _DIGITS
        while True:
            with localcontext(Context(digits)):
                above, below = (
                    _total([_decimal(c) * _ln(x, digits) for c, x in logs]) for logs in self._sums
                )
                if above and below:
                    return float(above / below)
            if self == 0:
                return 0.0
            digits *= 2

    def __eq__(self, other: object) -> bool:
        return not self._minus(other) if isinstance(other, LogRatio | Rational) else NotImplemented

    def __lt__(self, other: "LogRatio | Rational") -> bool:
        return _sign(self._minus(other)) < 0

    def __hash__(self) -> int:
        return hash(float(self))

    def __repr__(self) -> str:
        return f"{float(self):.4f}"

    @property
    def _sums(self) -> tuple[Logs, Logs]:
        return self.above, self.below

    def _minus(self, other: "LogRatio | Rational") -> dict[tuple[int, int], Rational]:
        """The top of the difference, a·d − c·b, as the coefficient of each product ln p · ln q."""
        if not isinstance(other, LogRatio):
            other = LogRatio(((other, 2),), ((1, 2),))
        sums = (*self._sums, *other._sums)
        base = _coprime_base(part for logs in sums for _, x in logs for part in x.as_integer_ratio())
        a, b, c, d = (_over(base, logs) for logs in sums)
        products: dict[tuple[int, int], Rational] = defaultdict(int)
        for sign, left, right in ((1, a, d), (-1, c, b)):
            for p in left:
                for q in right:
                    products[min(p, q), max(p, q)] += sign * left[p] * right[q]
        return {pair: coefficient for pair, coefficient in products.items() if coefficient}


def _coprime_base(numbers: Iterable[int]) -> list[int]:
    """Coprime integers of which each of the numbers is a product. Finding them needs no factoring."""
    base: list[int] = []
    waiting = set(numbers) - {1}
    while waiting:
        check_time()
        number = waiting.pop()
        sharer = next((member for member in base if math.gcd(member, number) > 1), None)
        if sharer is None:
            base.append(number)
        else:
            base.remove(sharer)
            common = math.gcd(sharer, number)
            waiting |= {common, sharer // common, number // common} - {1}
    return base


def _over(base: list[int], logs: Logs) -> dict[int, Rational]:
    """The coefficient of each member's logarithm."""
    coefficients: dict[int, Rational] = defaultdict(int)
    for coefficient, number in logs:
        for part, step in ((number.numerator, coefficient), (number.denominator, -coefficient)):
            for member in base:
                while part % member == 0:
                    part //= member
                    coefficients[member] += step
    return coefficients


def _sign(products: dict[tuple[int, int], Rational]) -> int:
    """Take more and more digits, until rounding cannot explain the total."""
    digits = _DIGITS
    while products:
        with localcontext(Context(digits)):
            if total := _total(
                [_decimal(c) * _ln(p, digits) * _ln(q, digits) for (p, q), c in products.items()]
            ):
                return 1 if total > 0 else -1
        check_time()
        digits *= 2
    return 0


def _total(terms: list[Decimal]) -> Decimal:
    """A sum that is good to twenty digits, or zero if too much of it cancels."""
    total, size = sum(terms, Decimal()), sum(map(abs, terms), Decimal())
    return total if size + total.scaleb(-25) != size else Decimal()


def _decimal(number: Rational) -> Decimal:
    return Decimal(number.numerator) / number.denominator


@lru_cache(maxsize=4096)
def _ln(number: Rational, digits: int) -> Decimal:
    # A fraction next to 1 would lose its difference from 1 in the division.
    gap = abs(number - 1)
    lost = max(0, gap.denominator.bit_length() - gap.numerator.bit_length()) // 3
    return Context(digits + lost).divide(number.numerator, number.denominator).ln(Context(digits))
