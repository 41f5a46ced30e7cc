"""The polynomial kernel K(x, z) = (x·z + 1)^D: a blow-up whose new variables need not be written out.

Multiplied out, K(x, z) is φ(x)·φ(z). Here φ(x) has an entry for each product of up to D columns, times the
square root of that product's multinomial coefficient (Boser, Guyon and Vapnik, 1992).
"""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

import numpy as np

from hypspace.data import Dataset
from hypspace.errors import InputError, whole_number
from hypspace.limits import check_time
from hypspace.linear.columns import Encoding, as_quantity, product_of
from hypspace.logic import Indicator, Number, Raised, Sum
from hypspace.logic.rules import Quantity
from hypspace.solvers.integers import Integers, dot

# The degree of a polynomial kernel.
KERNEL_DEGREE = 20
# With more products of columns than this, a kernel's rule has a term for each row instead.
KERNEL_MONOMIALS = 300

# The indices of the columns whose product is an entry of φ(x), but for a factor.
Monomial: TypeAlias = tuple[int, ...]
_ONE = Number(Fraction(1))


@dataclass(frozen=True)
class PolynomialKernel:
    """K(x, z) = (x·z + 1)^degree."""

    degree: int

    @classmethod
    def named(cls, name: "str | PolynomialKernel") -> "PolynomialKernel":
        """The kernel that is written `poly:D`."""
        found = re.fullmatch(r"poly:([0-9]{1,9})", str(name).replace(" ", "").lower())
        if not found:
            raise InputError(f"no kernel {name!r}; write poly:D for (x·z + 1)^D, such as poly:2")
        return cls(whole_number("the kernel's degree", int(found[1]), 1, KERNEL_DEGREE))

    def __str__(self) -> str:
        return f"poly:{self.degree}"

    def values(self, points: Integers, z: Integers, denominator: int) -> Integers:
        """K(x, z) for each x, times denominator^(2·degree). The points come multiplied by the denominator."""
        check_time()
        return (dot(points, z).astype(object) + denominator**2) ** self.degree

    def coefficient(self, monomial: Monomial) -> int:
        """The square of the factor that φ(x) gives a product.

        >>> [PolynomialKernel(2).coefficient(each) for each in [(), (0,), (0, 0), (0, 1)]]
        [1, 2, 1, 2]
        """
        orders = math.prod(map(math.factorial, Counter(monomial).values()))
        return math.perm(self.degree, len(monomial)) // orders


@dataclass(frozen=True)
class DualForm:
    """The function Σ α y K(row, x). `signed` holds α·y, by index, for each row whose dual α is not zero."""

    kernel: PolynomialKernel
    data: Dataset
    signed: dict[int, Fraction] = field(hash=False)

    @property
    def dimension(self) -> int:
        """The number of entries of φ(x), the constant included."""
        return math.comb(len(Encoding(self.data.domain).names) + self.kernel.degree, self.kernel.degree)

    @cached_property
    def sums(self) -> dict[Monomial, Fraction]:
        """Each monomial's sum over the rows, each taken α·y times. Too many monomials give none."""
        if self.dimension > KERNEL_MONOMIALS:
            return {}
        encoding, sums = Encoding(self.data.domain), {}
        points = encoding.whole(self.data.codes[list(self.signed)]).astype(object)
        factors = np.array(list(self.signed.values()), object)
        for size in range(self.kernel.degree + 1):
            for monomial in combinations_with_replacement(range(len(encoding.names)), size):
                check_time()
                total = (points[:, list(monomial)].prod(axis=1) * factors).sum()
                sums[monomial] = Fraction(total) / encoding.denominator**size
        return sums

    def polynomial(self) -> tuple[dict[Quantity, Fraction], Fraction]:
        """The weight of each term, and a constant. A term is a monomial if those are few, and else a row."""
        encoding = Encoding(self.data.domain)
        weights: dict[Quantity, Fraction] = defaultdict(Fraction)
        for monomial, total in self.sums.items():
            if (quantity := _quantity(monomial, encoding)) is not None:
                weights[quantity] += self.kernel.coefficient(monomial) * total
        if not weights:
            for index, factor in self.signed.items():
                terms = encoding.rule(encoding.matrix(self.data.codes[[index]])[0], 0).terms
                inner = Sum((*terms, (Fraction(1), _ONE)))
                weights[Raised(inner, self.kernel.degree) if terms else _ONE] += factor
        constant = weights.pop(_ONE, Fraction(0))
        return dict(weights), constant


def _quantity(monomial: Monomial, encoding: Encoding) -> Quantity | None:
    """A monomial in the rule language, where x·x is x for a 0/1 column. None if it is always zero."""
    factors: list[Any] = [encoding.quantities[column] for column in monomial]
    literals = {factor for factor in factors if isinstance(factor, Indicator)}
    if len({literal.features for literal in literals}) < len(literals):
        return None
    product = product_of(factor.rule if factor in literals else factor for factor in factors)
    return as_quantity(product) if factors else _ONE
