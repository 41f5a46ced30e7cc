"""Numbers, and workings that end in one. Each step that can be worked out must agree with the next."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from hypspace.data import Count, Power, parse_number, power
from hypspace.errors import InputError
from hypspace.limits import ANSWER_LENGTH
from hypspace.logic import with_decimal_points
from hypspace.report import decimal, readable
from hypspace.teaching.answers.parsing import Meanings, first_understood

_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"""
_NUMBER_WORDS = dict(zip(_WORDS.split(), [*range(20), *range(20, 100, 10)], strict=True))
_NUMBER_WORDS |= {"no": 0, "none": 0, "single": 1}
# How far two steps of a working may differ through rounding, as a share of their size or of 1.
_ROUNDING = Fraction(11, 1000)
_MOST_BITS = 4 * ANSWER_LENGTH


@dataclass(frozen=True)
class Term:
    """A piece of arithmetic. Its `value` is None if that depends on a `symbol` such as H(S).

    `parts` are the values that it is made from, and `leftmost` is the first of them.
    """

    value: Fraction | Power | None
    parts: frozenset[Fraction] = frozenset()
    leftmost: Fraction | Power | None = None
    symbol: str = ""

    @classmethod
    def of(cls, number: Fraction | int) -> "Term":
        return cls(Fraction(number), leftmost=Fraction(number))


def _agree(first: Fraction | Power, second: Fraction | Power) -> bool:
    """Whether two numbers are equal but for rounding. A large one may be rounded to a whole number."""
    if isinstance(first, Power) or isinstance(second, Power) or first.denominator == second.denominator == 1:
        return first == second
    return abs(first - second) <= _ROUNDING * max(Fraction(1), abs(first)) or (
        first > 2 and second in (math.floor(first), math.ceil(first))
    )


def _is_order_of_magnitude(rounded: object, exact: object) -> bool:
    """Whether a large count is followed by its first digits, as in 2^51 ≈ 2.25e15."""
    if not isinstance(rounded, Fraction) or not isinstance(exact, Fraction):
        return False
    return exact > 10**6 and rounded % 1000 == 0 and abs(rounded - exact) < exact / 20


def _operation(function: Callable[..., Any]) -> Callable[..., Term]:
    """The meaning of a line of the grammar that applies a function to its terms."""

    def apply(_: Meanings, *terms: Term) -> Term:
        values = [term.value for term in terms]
        try:
            if any(isinstance(value, Power) for value in values):
                raise OverflowError
            value = None if None in values else function(*values)
            value = Fraction(value) if isinstance(value, int | float) else value
            if isinstance(value, Fraction) and max(map(abs, value.as_integer_ratio())) >> _MOST_BITS:
                raise OverflowError
        except (OverflowError, TypeError):
            raise InputError("its numbers are too long to work with") from None
        except (ValueError, ZeroDivisionError):
            # A working may hold 0*log(0), which is 0 by convention.
            value = None
        parts = {each for term in terms for each in (*term.parts, term.value) if isinstance(each, Fraction)}
        return Term(value, frozenset(parts), terms[0].leftmost)

    return apply


def _raised(base: Fraction, exponent: Fraction) -> Fraction | float | Count:
    if exponent.denominator != 1:
        return math.pow(base, exponent)
    if base == 2 and exponent >= 0:
        return power(int(exponent))
    if abs(exponent) * max(map(abs, base.as_integer_ratio())).bit_length() > 2 * _MOST_BITS:
        raise OverflowError
    return base ** int(exponent)


def _whole(number: Fraction) -> int:
    if number.denominator != 1 or number > 1000:
        raise ValueError
    return int(number)


class NumberMeanings(Meanings):
    """Arithmetic, and workings made of it. `log` is to base 2."""

    add = _operation(operator.add)
    subtract = _operation(operator.sub)
    multiply = _operation(operator.mul)
    divide = _operation(operator.truediv)
    divide_by_both = _operation(lambda dividend, first, second: dividend / (first * second))
    multiply_by_power = _operation(lambda factor, base, exponent: factor * _raised(base, exponent))
    negate = _operation(operator.neg)
    raised = _operation(_raised)
    root = _operation(math.sqrt)
    ceiling = _operation(math.ceil)
    factorial = _operation(lambda number: math.factorial(_whole(number)))
    binomial = _operation(lambda total, chosen: math.comb(_whole(total), _whole(chosen)))
    _nothing = _operation(lambda *_: None)
    steps = statements = Meanings.listed

    def number(self, token: str) -> Term:
        if (number := parse_number(token)) is None:
            raise InputError(f"{token[:20]} is not a number")
        return Term.of(number)

    def percent(self, token: str) -> Term:
        return self.divide(self.number(token), Term.of(100))

    def number_word(self, token: str) -> Term:
        words = re.split("[- ]", token.casefold().removeprefix("a "))
        return Term.of(sum(_NUMBER_WORDS[word] for word in words))

    def symbol(self, token: str) -> Term:
        name = re.split(r"[(\[]| of | for ", token.casefold())[0]
        return Term(None, symbol="gain" if re.search(r"gain|^i?g\b", name) else token.casefold())

    def unknown(self, *parts: Term | str) -> Term:
        return self._nothing(*(part for part in parts if isinstance(part, Term)))

    def logarithm(self, name: str, argument: Term) -> Term:
        function = math.log if "ln" in name.lower() else math.log10 if "10" in name else math.log2
        return _operation(function)(self, argument)

    def out_of(self, part: Term, whole: Term) -> Term:
        if not (isinstance(part.value, Fraction) and isinstance(whole.value, Fraction)):
            raise InputError("write a part of a whole with two plain numbers, as in 14 of 16")
        if part.value > whole.value:
            raise InputError("the part is larger than the whole")
        return part

    def restated(self, term: Term, steps: tuple[Term, ...]) -> Term:
        """`512 (2^9)`."""
        result = self.statement(steps)
        self.statement((result, replace(term, leftmost=None)))
        return term

    def statement(self, *parts: Any) -> Term:
        """The last of some steps with equals signs between them, under the symbol that they start with."""
        steps: tuple[Term, ...] = parts[-1]
        if steps[-1].value is None:
            raise InputError("it does not end in a number")
        if len(steps) > 1 and _is_order_of_magnitude(steps[-1].value, steps[-2].value):
            steps = steps[:-1]
        known: list[Any] = [step for step in steps if step.value is not None]
        for before, after in pairwise(known):
            # A step may also carry on from the one before, as in 4*243 = 972 + 1 = 973.
            carries_on = after.parts and after.leftmost == before.value and after is not known[-1]
            if not (_agree(before.value, after.value) or carries_on):
                one, other = write_number(before.value), write_number(after.value)
                raise InputError(f"its working has {one} equal to {other}")
        used = frozenset(part for step in steps for part in step.parts)
        return Term(steps[-1].value, used, symbol=(parts[0] if len(parts) > 1 else steps[0]).symbol)

    def working(self, statements: tuple[Any, ...]) -> Fraction | Power:
        """The last statement, if the others only lead up to it: they name other things, or are used later."""
        *earlier, result = statements
        named, others = result.symbol == "gain", ("", "gain", result.symbol)
        used = [
            any(_agree(each.value, part) for later in statements[index:] for part in later.parts)
            or _agree(each.value, result.value)
            for index, each in enumerate(earlier, 1)
        ]
        has_rival = any(each.symbol in others for each, use in zip(earlier, used, strict=True) if not use)
        if has_rival or (earlier and not named and not any(used)):
            raise InputError("it has several results; give only the final one")
        return result.value

    def count(self, steps: tuple[Term, ...]) -> Count:
        return _count(self.statement(steps).value)


def _count(number: Fraction | Power | None) -> Count:
    if isinstance(number, Power):
        return number
    if number is None or number.denominator != 1 or number < 0:
        raise InputError("a count has to be a whole number, 0 or more")
    return int(number)


def _require_no_date(text: str) -> None:
    if re.match(r"(19|20)\d\d([-/])\d\d?\2\d\d?\b|\d\d?([-/.])\d\d?\3(19|20)\d\d\b", text):
        raise InputError("it looks like a date, which a spreadsheet may have made of a fraction")


def read_number(text: str) -> Fraction:
    """A number, in which a comma is the decimal point, or a working that ends in one.

    >>> read_number("Gain(S, Wind) = 0,940 - 0,892 ≈ 0,048 bits")
    Fraction(6, 125)
    """
    _require_no_date(text)
    number = NumberMeanings().read("working", with_decimal_points(text))
    if isinstance(number, Power):
        raise InputError("its numbers are too long to work with")
    return number


def read_count(text: str) -> Count:
    """A whole number, in which commas, points and spaces may group the thousands, or a working.

    >>> read_count("2^16 = 65,536 functions")
    65536
    """
    _require_no_date(text)
    if re.search(r"(?<![\d.])[1-9]\d{0,2}\.000(?![\d.])", text):
        raise InputError("a number such as 2.000 may mean 2 or 2000; write it without the point")
    meanings, text = NumberMeanings(), without_grouping(text)
    return first_understood(
        lambda: _count(meanings.read("working", text)),
        lambda: _count(meanings.read("working", without_grouping(text, r"\."))),
    )


def without_grouping(text: str, marks: str = r"[,_' \u00a0\u2009\u202f]|\{,\}") -> str:
    """A text without the marks that group the digits of its numbers in threes."""
    number = rf"(?<![\w.^])[1-9]\d{{0,2}}(({marks})\d{{3}})+(?!\d)"
    return re.sub(number, lambda found: re.sub(r"\D", "", found[0]), text)


def write_number(number: Fraction | Count) -> str:
    """A number as it is read back: exactly if that is short, and else to six digits."""
    if not isinstance(number, Fraction) or number.denominator == 1:
        return readable(int(number) if isinstance(number, Fraction) else number)
    if number.denominator <= 10**9 or not 1e-300 < abs(number) < 1e300:
        return decimal(number)[:60]
    return f"{float(number):.6g}"
