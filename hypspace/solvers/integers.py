"""Exact arithmetic on arrays of integers, and sets as the bits of an integer."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.limits import check_time

# int64 with entries under 2^31, so that any two can be multiplied, and else Python's integers.
Integers: TypeAlias = NDArray[Any]
# Small enough that a sum of many products of two residues fits in 64 bits.
_PRIMES_BELOW = 2**20


def largest(array: Integers) -> int:
    """The largest absolute value."""
    return max(int(array.max(initial=0)), -int(array.min(initial=0)))


def integers(array: Any) -> Integers:
    """Whole numbers in the quickest array that is safe."""
    array = array if isinstance(array, np.ndarray) else np.array(array, object)
    return array.astype(np.int64 if largest(array) < 2**31 else object, copy=False)


def dot(matrix: Integers, vector: Sequence[int] | Integers) -> NDArray[Any]:
    """A matrix times a vector, exactly.

    >>> dot(integers([[2**30, 1]]), [2**40, 1]).tolist() == [2**70 + 1]
    True
    """
    used = [index for index, entry in enumerate(vector) if entry]
    factors = [int(vector[index]) for index in used]
    kind = matrix.dtype if sum(map(abs, factors)) < 2**32 else object
    return matrix[:, used].astype(kind, copy=False) @ np.array(factors, kind)


def scale_to_integers(numbers: Iterable[Any]) -> tuple[list[int], int]:
    """Fractions times their least common denominator, and that denominator.

    >>> scale_to_integers([Fraction(1, 2), Fraction(2, 3), 1])
    ([3, 4, 6], 6)
    """
    exact = list(numbers)
    scale = math.lcm(*{number.denominator for number in exact})
    return [int(number.numerator) * (scale // int(number.denominator)) for number in exact], scale


def lowest_terms(numbers: Iterable[Any]) -> tuple[int, ...]:
    """The smallest integers in the same proportion as some integers or fractions."""
    whole, _ = scale_to_integers(numbers)
    divisor = math.gcd(*whole) or 1
    return tuple(number // divisor for number in whole)


def floats(array: Integers, divisor: Any) -> NDArray[np.float64]:
    """Quotients, rounded. Dividing comes first, since the integers may be too large for a float."""
    return np.asarray(array / divisor, float)


def solve(matrix: Integers, right: Integers) -> tuple[int, ...]:
    """Integers in proportion to a solution of `matrix @ x = right`, for a positive semidefinite matrix.

    There has to be one. Elimination in fractions slows down as its numbers grow. Dixon (1982) eliminates
    once, modulo a prime, and then gains a digit of x in that base from each product with the inverse.

    >>> solve(np.array([[2, 1], [1, 3]]), np.array([1, 1]))
    (2, 1)
    """
    # By Cramer's rule and Hadamard's inequality, no numerator or denominator is larger than this.
    limit = math.prod(int(entry) + 1 for entry in matrix.diagonal()) * len(right) * max(largest(right), 1)
    for prime in filter(_is_prime, range(_PRIMES_BELOW, 1, -1)):
        inverse, residue = _inverse(matrix, prime), right.astype(object)
        solution, modulus = np.zeros(len(right), object), 1
        while modulus <= 2 * limit**2:
            check_time()
            digits = inverse @ (residue % prime).astype(np.int64) % prime
            solution += digits.astype(object) * modulus
            residue = (residue - dot(matrix, digits)) // prime
            modulus *= prime
        denominator = 1
        for entry in solution:
            # If this is n/d modulo the modulus, the nearest short fraction to its quotient has the same d.
            quotient = Fraction(entry * denominator % modulus, modulus)
            denominator = min(denominator * quotient.limit_denominator(limit).denominator, limit)
        numerators = (solution * denominator + limit) % modulus - limit
        # This fails only for the rare prime that divides a pivot.
        if (dot(matrix, numerators) == right.astype(object) * denominator).all():
            return lowest_terms(numerators)
    raise ArithmeticError("the equations have no solution")


def _is_prime(number: int) -> bool:
    return all(number % factor for factor in range(2, math.isqrt(number) + 1))


def _inverse(matrix: Integers, prime: int) -> NDArray[np.int64]:
    """The inverse modulo a prime. It is zero in each row and column that depends on earlier ones."""
    work = (matrix % prime).astype(np.int64)
    is_pivot = np.zeros(len(work), bool)
    for index in range(len(work)):
        check_time()
        factors = work[:, index] % prime
        if factors[index]:
            # Gauss-Jordan elimination in place: the cleared column takes that of the identity matrix.
            work[:, index], work[index, index], is_pivot[index] = 0, 1, True
            pivot = work[index] % prime * pow(int(factors[index]), -1, prime) % prime
            work -= np.outer(factors, pivot)
            work[index] = pivot
    return work % prime * np.outer(is_pivot, is_pivot)


def bits(mask: int) -> Iterator[int]:
    """The indices of a mask's ones, from the lowest."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def as_mask(truths: np.ndarray) -> int:
    """A column of truth values as the bits of one integer, the first lowest."""
    return int.from_bytes(np.packbits(truths.astype(bool), bitorder="little").tobytes(), "little")
