"""A size or a VC dimension as a formula in n. It is read by a grammar of our own, and never run as code."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Context
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import Any

from lark import Lark, Tree, UnexpectedInput

from hypspace.errors import InputError, LimitError, TimeLimitError
from hypspace.limits import check_time
from hypspace.logic.tokens import split_items
from hypspace.teaching.answers.parsing import plain_answer, syntax_reason

FORMULA_LENGTH = 200
# The bits of a value, and the terms of a series or a factorial, that are still worked out.
_MOST_BITS, _MOST_TERMS = 100_000, 2_000
# Formulas are compared on this many n in a row, and on some large ones that catch a slow floor or logarithm.
_RUN, _LARGE = 64, (100, 127, 128, 243, 1000, 1024, 10**6, 10**20)
_FEWEST_COMPARED = 6
# Logarithms have 60 digits, and values that agree to 45 places are equal.
_DIGITS, _TOLERANCE = Context(prec=60), Fraction(1, 10**45)
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵏ⁽⁾"
_PLAIN = str.maketrans(_SUPERSCRIPTS, "0123456789+-nik()")
_BRACKETS = {"lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉"}
# `|H| =`, `d =` or `VC(H) =` before it, and what is counted or the range of n after it.
_HEAD = re.compile(r"(?i)^(\|\w+\||(?!n\b)[a-z][a-z _-]*(\(\w+\))?) ?(=|:| is )")
_TAIL = re.compile(r"(?i)( (hypothes[ie]s|[a-z]{3,}s))?,?( \(?for (all n|every n|n ?>=? ?\d)\)?)?$")


def _whole(number: Fraction) -> int:
    if number.denominator != 1:
        raise ArithmeticError
    if abs(number) > _MOST_TERMS:
        raise OverflowError
    return int(number)


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if abs(exponent) * (max(map(abs, base.as_integer_ratio())).bit_length() - 1) > _MOST_BITS:
        raise OverflowError
    if exponent.denominator == 1:
        return base ** int(exponent)
    return Fraction(_DIGITS.power(*(_DIGITS.divide(*each.as_integer_ratio()) for each in (base, exponent))))


def _ln(number: Fraction) -> Fraction:
    if number <= 0:
        raise ArithmeticError
    return Fraction(_DIGITS.ln(_DIGITS.divide(*number.as_integer_ratio())))


def _binomial(total: Fraction, chosen: Fraction) -> Fraction | int:
    return math.prod((total - step) / (step + 1) for step in range(_whole(chosen))) if chosen >= 0 else 0


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negate": operator.neg,
    "least": min,
    "greatest": max,
    "power": _power,
    "binomial": _binomial,
    "factorial": lambda number: math.prod(range(1, _whole(number) + 1)),
    "floor": lambda number: math.floor(number + _TOLERANCE),
    "ceiling": lambda number: math.ceil(number - _TOLERANCE),
    "natural_logarithm": _ln,
    "logarithm": lambda number, base=Fraction(2): _ln(number) / _ln(base),
}


def _value(tree: Any, letters: Mapping[str, int]) -> Fraction:
    check_time()
    if tree.data == "number":
        return Fraction(tree.children[0])
    if tree.data == "letter":
        if (letter := tree.children[0].lower()) not in letters:
            raise InputError(f"it has the letter {letter}, and the only letter here is n")
        return Fraction(letters[letter])
    if tree.data in ("series", "sympy_series"):
        parts = tree.children
        letter, first, last, term = parts if tree.data == "series" else (*parts[1:], parts[0])
        start, stop = (_whole(_value(end, letters)) for end in (first, last))
        if stop - start > 2 * _RUN:
            raise OverflowError
        return Fraction(sum(_value(term, {**letters, letter.lower(): i}) for i in range(start, stop + 1)))
    return Fraction(_OPERATIONS[tree.data](*(_value(part, letters) for part in tree.children)))


@dataclass(frozen=True)
class FormulaInN:
    """A formula whose one variable is n. `log` is to base 2."""

    text: str
    tree: Tree[Any] = field(compare=False, repr=False)

    def __str__(self) -> str:
        return self.text

    def at(self, n: int) -> Fraction | None:
        """Its value, or None where it has none, as 1/n at 0."""
        try:
            return _value(self.tree, {"n": n})
        except OverflowError:
            raise LimitError(f"{self} is too large to work out at n = {n}") from None
        except ArithmeticError:
            return None


def first_difference(first: FormulaInN, second: FormulaInN, start: int = 1) -> int | None:
    """An n from `start` on at which two formulas differ, or None if they are equal.

    Sums of terms such as n²·3ⁿ that agree on more n in a row than they have coefficients agree on every n.

    >>> first_difference(read_formula("2n"), read_formula("2^n"))
    3
    """
    # A term such as C(n, 70) is 0 up to its own number.
    numbers = [int(digits) + 1 for digits in re.findall(r"\d+", f"{first} {second}")]
    compared = 0
    for n in sorted({*range(start, start + _RUN), *(each for each in (*_LARGE, *numbers) if each > start)}):
        try:
            one, other = first.at(n), second.at(n)
        except LimitError as error:
            if isinstance(error, TimeLimitError) or compared < _FEWEST_COMPARED:
                raise
            continue
        if one is None or other is None or abs(one - other) > _TOLERANCE:
            return n
        compared += 1
    return None


@cache
def _parser() -> Lark:
    return Lark.open("formulas.lark", rel_to=__file__, parser="lalr", start="sum")


def read_formula(text: str) -> FormulaInN:
    """A formula in n, perhaps at the end of a working whose steps are all equal.

    >>> read_formula("|H| = 3ⁿ + 1").at(4)
    Fraction(82, 1)
    """
    text = re.sub(f"[{_SUPERSCRIPTS}]+", lambda found: f"^({found[0].translate(_PLAIN)})", text)
    text = re.sub(r"\\([lr]floor|[lr]ceil|log|ln|min|max)", lambda m: _BRACKETS.get(m[1], m[1]), text)
    text = " ".join(plain_answer(text.replace(r"\choose", " choose ")).replace("**", "^").split())
    steps = list(map(_one_formula, split_items(_TAIL.sub("", _HEAD.sub("", text)), "=") or [""]))
    for earlier, later in pairwise(steps):
        if first_difference(earlier, later):
            raise InputError(f"its working has {earlier} equal to {later}")
    return steps[-1]


def _one_formula(text: str) -> FormulaInN:
    if len(text) > FORMULA_LENGTH:
        raise InputError(f"a formula has at most {FORMULA_LENGTH} characters")
    if found := re.search(r"[\^/] ?(\d+ ?[nN(]|[nN]\d)|\d \d|[nN]\d+(?![\d^])", text):
        raise InputError(f"it is not clear what {found[0]} means; add brackets or a *")
    try:
        formula = FormulaInN(re.sub(r"\^\((\w+)\)(?![\w(])", r"^\1", text), _parser().parse(text))
    except UnexpectedInput as error:
        raise InputError(syntax_reason(text, error)) from None
    # This finds any letter other than n.
    formula.at(2)
    return formula
