"""A Boolean function as its one multilinear polynomial: over 0 and 1, over ±1, or modulo 2."""

import builtins
import keyword
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Value
from hypspace.data.features import parse_truth
from hypspace.errors import InputError, LimitError, unknown
from hypspace.limits import check_time
from hypspace.logic.meaning import Arrays
from hypspace.logic.spellings import LATEX, TEXT, value_text
from hypspace.report import Formula

BASES = {"01": "over 0 and 1", "pm1": "over ±1, where true is 1 and false is −1", "mod2": "modulo 2"}
POLYNOMIAL_FEATURES = 20
POLYNOMIAL_TERMS = 5_000


@dataclass(frozen=True, repr=False)
class Polynomial:
    """Products of features with their coefficients, the shortest first."""

    basis: str
    terms: tuple[tuple[Fraction, tuple[str, ...]], ...]

    @classmethod
    def of_truths(cls, names: Sequence[str], truths: NDArray[np.bool_], basis: str) -> "Polynomial":
        """The polynomial of a truth table, by the Möbius transform, or for ±1 the Walsh transform."""
        if basis not in BASES:
            raise unknown("polynomial", basis, list(BASES))
        table = (2 * truths - 1 if basis == "pm1" else truths).astype(np.int64).reshape([2] * len(names))
        for axis in range(len(names)):
            # f is f(0) + x·(f(1) − f(0)). Over ±1 it is half of f(1) + f(−1) + x·(f(1) − f(−1)).
            low, high = np.moveaxis(table, axis, 0)
            table = np.stack([high + low if basis == "pm1" else low, high - low], axis)
        table = table % 2 if basis == "mod2" else table
        if np.count_nonzero(table) > POLYNOMIAL_TERMS:
            raise LimitError(f"the polynomial has more than {POLYNOMIAL_TERMS:,} terms; use fewer features")
        scale = 2 ** len(names) if basis == "pm1" else 1
        # Among products of one length, those of the first features come first.
        found = sorted(np.argwhere(table)[::-1].tolist(), key=sum)
        terms = ((Fraction(int(table[*bits]), scale), tuple(compress(names, bits))) for bits in found)
        return cls(basis, tuple(terms))

    @classmethod
    def of_rule(cls, rule: Any, names: Sequence[str], basis: str) -> "Polynomial":
        """The polynomial of a rule whose features are the Boolean `names`."""
        if len(names) > POLYNOMIAL_FEATURES:
            raise LimitError(f"a polynomial can have {POLYNOMIAL_FEATURES} features, not {len(names)}")
        return cls.of_truths(names, _TruthTable(names).meaning(rule), basis)

    def _written(self, name: Callable[[str], str], times: str, fraction: str = "%d/%d") -> str:
        text = ""
        for weight, names in self.terms:
            factors = list(map(name, names))
            if abs(weight) != 1 or not names:
                ratio = abs(weight).as_integer_ratio()
                factors.insert(0, str(ratio[0]) if ratio[1] == 1 else fraction % ratio)
            text += (" - " if weight < 0 else " + ") + times.join(factors)
        return ("-" + text[3:] if text.startswith(" -") else text[3:]) or "0"

    def __repr__(self) -> str:
        return self.formula().text

    def formula(self) -> Formula:
        """The polynomial as a block of a report."""
        return Formula(self._written(TEXT.name, "·"), self._written(LATEX.name, r"\,", r"\tfrac{%d}{%d}"))

    def to_sympy(self) -> Any:
        import sympy

        return sympy.Add(*(sympy.Mul(weight, *map(sympy.Symbol, names)) for weight, names in self.terms))

    def facts(self) -> str:
        """Text that sympy parses. A name that means something else to sympy, such as E, is `Symbol('E')`."""
        import sympy

        def name(word: str) -> str:
            is_taken = keyword.iskeyword(word) or word in sympy.__all__ or hasattr(builtins, word)
            return word if word.isidentifier() and word.isascii() and not is_taken else f"Symbol({word!r})"

        return self._written(name, "*")


def not_boolean(feature: str) -> InputError:
    """The error for a feature that no polynomial can hold."""
    return InputError(f"a polynomial needs Boolean features, and {feature} is not one")


class _TruthTable(Arrays):
    """A function as its values on all instances of some Boolean features, the last changing fastest."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.size = list(names), 2 ** len(names)

    def step(self, states: int = 0) -> None:
        check_time()

    def among(self, feature: str, values: Sequence[Value]) -> NDArray[np.bool_]:
        truths = [parse_truth(value_text(value)) for value in values]
        if None in truths:
            raise not_boolean(feature)
        return np.isin(np.arange(self.size) >> self.names[::-1].index(feature) & 1, np.array(truths, int))

    def column(self, feature: str) -> Any:
        raise not_boolean(feature)
