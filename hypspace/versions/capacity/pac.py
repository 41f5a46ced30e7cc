"""How many random examples make any hypothesis that fits them probably approximately correct."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context, Decimal, localcontext
from fractions import Fraction
from typing import Any

from hypspace.data import Count, Power, parse_number
from hypspace.errors import InputError
from hypspace.report import Block, Formula, Heading, Inline, Result, Table, Text
from hypspace.report.numbers import decimal, plural, readable
from hypspace.report.result import facts_of

# Decimal places worked with. Half of them are trusted.
_PLACES = 60
# An ε that is solved for is rounded up, so that the guarantee still holds.
_ROUNDED_UP = Context(prec=10, rounding=ROUND_CEILING)
_BY_SIZE = Formula(
    "(ln |H| + ln(1/δ)) / ε", r"\frac{1}{\varepsilon}\left(\ln|H| + \ln\frac{1}{\delta}\right)"
)
_BY_DIMENSION = Formula(
    "(4 log₂(2/δ) + 8 d log₂(13/ε)) / ε",
    r"\frac{1}{\varepsilon}\left(4\log_2\frac{2}{\delta} + 8d\log_2\frac{13}{\varepsilon}\right)",
)
_PAC_BOUNDS: list[list[Inline]] = [
    ["by size", _BY_SIZE, "Blumer et al., 1987"],
    ["by VC dimension", _BY_DIMENSION, "Blumer et al., 1989"],
]


@dataclass(frozen=True)
class Pac:
    """The aim: an error of at most `epsilon`, with probability at least 1 - `delta`.

    >>> Pac.of(0.1, 0.05).finite_class_examples(3**10)
    140
    """

    epsilon: Fraction
    delta: Fraction

    @classmethod
    def of(cls, epsilon: object, delta: object) -> "Pac":
        """The aim, from numbers or their text."""
        return cls(_probability("epsilon", epsilon), _probability("delta", delta))

    def finite_class_examples(self, size: Count) -> int:
        """m ≥ (ln |H| + ln 1/δ) / ε (Blumer, Ehrenfeucht, Haussler and Warmuth, 1987)."""
        scale = size.exponent if isinstance(size, Power) else 1
        return self._ceiling(lambda: _by_size(size, self.delta), scale)

    def vc_examples(self, dimension: int) -> int:
        """m ≥ (4 log₂ 2/δ + 8 d log₂ 13/ε) / ε (Blumer, Ehrenfeucht, Haussler and Warmuth, 1989)."""
        return self._ceiling(lambda: _by_dimension(dimension, self.epsilon, self.delta), dimension)

    def _ceiling(self, numerator: Callable[[], Decimal], scale: int) -> int:
        """A quantity over ε, rounded up. `scale` tells how many digits it has."""
        with localcontext(prec=_PLACES + math.ceil(scale / self.epsilon).bit_length() // 3):
            # Rounding first keeps a whole number, which log₂ can give, from gaining one.
            return math.ceil(round(Fraction(numerator()) / self.epsilon, _PLACES // 2))


USUAL_AIM = Pac(Fraction(1, 10), Fraction(1, 20))


@dataclass(frozen=True, repr=False)
class SampleSizes(Result):
    """The random examples that are enough for an error of `epsilon`, by a `size` and by a VC dimension.

    Given a number of `examples`, `errors` has the error that they guarantee by each, and `epsilon` the least.

    >>> float(SampleSizes.of(3**10, None, Pac.of(0.1, 0.05), examples=140).epsilon)
    0.09987039401
    """

    title = "PAC sample size"

    size: Count | None
    epsilon: Fraction | None
    delta: Fraction
    examples: int | None
    errors: tuple[Fraction | None, Fraction | None]
    pac_examples: int | None
    vc_pac_examples: int | None

    @classmethod
    def of(cls, size: Count | None, dimension: int | None, aim: Pac, examples: int | None) -> "SampleSizes":
        """The bounds for those of the size and the dimension that are known."""
        by_size = by_dimension = None
        if examples and size is not None:
            by_size = Fraction(_ROUNDED_UP.divide(_by_size(size, aim.delta), examples))
        if examples and dimension is not None:
            by_dimension = _error_by_dimension(dimension, examples, aim.delta)
        epsilon = min(filter(None, (by_size, by_dimension)), default=None) if examples else aim.epsilon
        aim = Pac(epsilon or aim.epsilon, aim.delta)
        enough = None if size is None else aim.finite_class_examples(size)
        vc_enough = None if dimension is None else aim.vc_examples(dimension)
        return cls(size, epsilon, aim.delta, examples, (by_size, by_dimension), enough, vc_enough)

    def blocks(self) -> Iterator[Block]:
        yield Heading("PAC sample size")
        if self.epsilon and not self.examples:
            given, error, column = "so many random examples", f"ε = {decimal(self.epsilon)}", "examples"
            cells = [readable(count) if count else "" for count in (self.pac_examples, self.vc_pac_examples)]
        else:
            given, error, column = plural(self.examples, "random example"), "ε", "ε"
            cells = [f"{Decimal(decimal(each)):.4g}" if each else "" for each in self.errors]
        yield Text(
            f"With {given}, every hypothesis that fits them has an error of at most {error}, except with "
            f"probability δ = {decimal(self.delta)}."
        )
        rows = [[name, cell, *rest] for cell, (name, *rest) in zip(cells, _PAC_BOUNDS, strict=True) if cell]
        if rows:
            yield Table(["bound", column, "formula", "source"], rows, align="lr")
        if self.epsilon and self.epsilon >= 1:
            yield Text("An error is never above 1, so these examples are too few to guarantee anything.")

    def facts(self) -> dict[str, Any]:
        return {
            "epsilon": self.epsilon and decimal(self.epsilon),
            "delta": decimal(self.delta),
            **facts_of(self, "pac_examples", "vc_pac_examples"),
            **({"examples": self.examples} if self.examples else {}),
        }


def _error_by_dimension(dimension: int, examples: int, delta: Fraction) -> Fraction:
    """The least ε for which some examples are enough. It is on both sides, so is found by halving a range."""
    # The range is that of ε·m, whose least value is the bound's first term.
    low = high = _by_dimension(0, Fraction(1), delta)
    high += _by_dimension(dimension, Fraction(low) / examples, delta)
    for _ in range(_PLACES):
        middle = (low * high).sqrt()
        is_enough = _by_dimension(dimension, Fraction(middle) / examples, delta) <= middle
        low, high = (low, middle) if is_enough else (middle, high)
    return Fraction(_ROUNDED_UP.divide(high, examples))


def _by_size(size: Count, delta: Fraction) -> Decimal:
    return (size.exponent * _ln(2) if isinstance(size, Power) else _ln(size)) + _ln(1 / delta)


def _by_dimension(dimension: int, epsilon: Fraction, delta: Fraction) -> Decimal:
    return (4 * _ln(2 / delta) + 8 * dimension * max(_ln(13 / epsilon), Decimal(0))) / _ln(2)


def _ln(number: Fraction | int) -> Decimal:
    return (Decimal(number.numerator) / number.denominator).ln()


def _probability(name: str, given: object) -> Fraction:
    number = parse_number(str(given))
    if number is None or not 0 < number < 1:
        raise InputError(f"{name} is {given}; give a number between 0 and 1, such as 0.05")
    return number
