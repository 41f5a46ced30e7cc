"""The three kinds of feature, the values that they take, and how a value's text is read."""

import csv
import math
import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from hypspace.errors import InputError, LimitError, unknown
from hypspace.limits import NUMBER_DIGITS
from hypspace.report import decimal

# None is a missing number. A missing category is the value "?".
Value: TypeAlias = bool | str | Fraction | None
MISSING = "?"

TRUTH_WORDS = (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"))
_TRUTHS = {word: bool(index) for pair in TRUTH_WORDS for index, word in enumerate(pair)}
_NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE]([-+]?\d+))?|\d+/0*[1-9]\d*)", re.ASCII)


def parse_truth(text: str) -> bool | None:
    """The truth value that a word such as `Yes`, `f` or `1` stands for, if any."""
    return _TRUTHS.get(text.casefold())


def parse_number(text: str) -> Fraction | None:
    """The exact number that a text spells, if any.

    >>> parse_number("0.1"), parse_number("1/3"), parse_number("0-10")
    (Fraction(1, 10), Fraction(1, 3), None)
    """
    found = _NUMBER.fullmatch(text)
    if not found:
        return None
    if len(text) > NUMBER_DIGITS or abs(int(found[1] or 0)) > NUMBER_DIGITS:
        raise LimitError(f"the number {text[:20]} has more than {NUMBER_DIGITS:,} digits; rescale it")
    return Fraction(text)


def exact_number(numeral: str) -> Fraction:
    """The number in a text that is known to be one. Going through a decimal is twice as fast."""
    return Fraction(numeral) if "/" in numeral else Fraction(*Decimal(numeral).as_integer_ratio())


def _nearest_float(number: Fraction) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


class LazyNumbers(Sequence[Fraction]):
    """A long tuple of numbers that stay text until they are needed, since a fraction takes 100 bytes.

    `floats` has the nearest float to each.

    >>> numbers = LazyNumbers(["0.1", "2"], np.array([0.1, 2]))
    >>> numbers[0], numbers == (Fraction(1, 10), 2)
    (Fraction(1, 10), True)
    """

    def __init__(self, numerals: Sequence[str] | NDArray[Any], floats: NDArray[np.float64]) -> None:
        self._numerals, self.floats, self._lookups = numerals, floats, 0

    @cached_property
    def _numbers(self) -> tuple[Fraction, ...]:
        return tuple(map(exact_number, map(str, self._numerals)))

    def scaled(self) -> tuple[NDArray[np.int64], int] | None:
        """The numbers times a power of ten, and that power, if floats can tell. They can up to 15 digits."""
        if not isinstance(self._numerals, np.ndarray):
            numerals = self._numerals[:]
            # An exponent of three digits may be past the range of floats.
            if max(map(len, numerals)) > 15 or re.search(r"e[-+]?\d{3}", " ".join(numerals).lower()):
                return None
        for power in (10**places for places in range(16)):
            if abs(self.floats).max() >= 1e15 / power:
                break
            whole = np.rint(self.floats * power)
            if (whole / power == self.floats).all():
                return whole.astype(np.int64), power
        return None

    def __len__(self) -> int:
        return len(self._numerals)

    def __getitem__(self, index: Any) -> Any:
        self._lookups += 1
        # After as many lookups as there are numbers, converting them all has paid for itself.
        if isinstance(index, slice) or self._lookups > len(self) or "_numbers" in vars(self):
            return self._numbers[index]
        return exact_number(str(self._numerals[index]))

    def __iter__(self) -> Iterator[Fraction]:
        return iter(self._numbers)

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, tuple | LazyNumbers) and self._numbers == tuple(other))

    def __hash__(self) -> int:
        return hash(self._numbers)

    def __repr__(self) -> str:
        return repr(self._numbers)


def split_list(text: str) -> tuple[str, ...]:
    """The items of `a, b, "c, d"`."""
    try:
        return tuple(item.strip() for item in next(csv.reader([text], skipinitialspace=True)))
    except csv.Error:
        raise InputError(f"cannot read the list {text[:40]!r}; give it on one line, with commas") from None


@dataclass(frozen=True)
class Feature(ABC):
    """A named column and the values that it can take. A value's *code* is its index among them."""

    kind: ClassVar[str] = "categorical"
    name: str
    values: tuple[Value, ...]

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise InputError(f"a feature's name is some text, not {self.name!r}")
        if not self.values:
            raise InputError(f"the feature {self.name} has no values; give it at least one")

    @abstractmethod
    def read(self, given: object) -> Value:
        """The value that a user means by `given`, be it text, a number or a truth value."""

    def read_or_missing(self, given: object) -> Value:
        """Like `read`, but `?` and an empty cell are the value `?`, or None if the feature lacks that."""
        if given in (None, MISSING, ""):
            return MISSING if MISSING in self.values else None
        return self.read(given)

    def spell(self, value: Value) -> str:
        """A value as it is shown."""
        return str(value)

    def code(self, value: Value) -> int:
        """The index of a value among the feature's values."""
        if value not in self._codes:
            raise self._unknown(self.spell(value))
        return self._codes[value]

    @cached_property
    def _codes(self) -> dict[Value, int]:
        return {value: code for code, value in enumerate(self.values)}

    def _unknown(self, given: object) -> InputError:
        return unknown("value", given, [self.spell(value) for value in self.values], of=self.name)


@dataclass(frozen=True, init=False)
class BooleanFeature(Feature):
    """A feature that is false or true. It keeps its table's `spelling` of the two, for display."""

    kind = "Boolean"
    values: tuple[bool, bool]
    spelling: tuple[str, str] = field(compare=False)

    def __init__(self, name: str, spelling: tuple[str, str] = ("0", "1")) -> None:
        object.__setattr__(self, "spelling", tuple(spelling))
        super().__init__(name, (False, True))

    def read(self, given: object) -> bool:
        if given in self.values:
            return bool(given)
        if given in self.spelling:
            return given == self.spelling[True]
        truth = parse_truth(str(given))
        if truth is None:
            raise self._unknown(given)
        return truth

    def spell(self, value: Value) -> str:
        return self.spelling[bool(value)]


@dataclass(frozen=True, init=False)
class CategoricalFeature(Feature):
    """A feature with named values. A `hierarchy` names groups of them, which are nested or disjoint.

    >>> suit = CategoricalFeature("Suit", ["♣", "♠", "♥", "♦"], {"black": ["♣", "♠"], "red": ["♥", "♦"]})
    >>> dict(suit.hierarchy)["red"]
    ('♥', '♦')
    """

    values: tuple[str, ...]
    hierarchy: tuple[tuple[str, tuple[str, ...]], ...]

    def __init__(
        self, name: str, values: Iterable[object], hierarchy: Mapping[str, Sequence[object]] | None = None
    ) -> None:
        super().__init__(name, tuple(map(str, values)))
        if len(self._codes) < len(self.values):
            twice = next(value for code, value in enumerate(self.values) if self._codes[value] != code)
            raise InputError(f"the feature {name} has the value {twice!r} twice; name each value once")
        object.__setattr__(self, "hierarchy", self._groups(hierarchy or {}))

    @classmethod
    def seen(cls, name: str, values: Sequence[str]) -> "CategoricalFeature":
        """The feature with the values seen. A lone value gets an "other", or testing it would say nothing."""
        spare = "another" if values[0].casefold() == "other" else "other"
        return cls(name, values if len(values) > 1 else [*values, spare])

    def _groups(self, hierarchy: Mapping[str, Sequence[object]]) -> tuple[tuple[str, tuple[str, ...]], ...]:
        """Each group with its values. A group may list earlier groups among its items."""
        groups: dict[str, set[str]] = {}
        for group, items in hierarchy.items():
            if group in self.values or not items:
                raise InputError(
                    f"the group {group!r} of {self.name} needs values, and a name that no value has"
                )
            groups[group] = {value for item in items for value in groups.get(str(item)) or [self.read(item)]}
        for (one, first), (other, second) in combinations(groups.items(), 2):
            if first & second and not (first <= second or second <= first):
                raise InputError(
                    f"the groups {one!r} and {other!r} of {self.name} overlap; make them nested or disjoint"
                )
        return tuple((group, tuple(sorted(values, key=self.code))) for group, values in groups.items())

    def read(self, given: object) -> str:
        text = MISSING if given is None else decimal(given) if isinstance(given, Fraction) else str(given)
        if text in self._codes:
            return text
        # `sunny` for Sunny and `2.0` for 2 are clear, as long as only one value matches.
        matches = [value for value in self.values if _plain(value) == _plain(text)]
        if len(matches) != 1:
            raise self._unknown(text)
        return matches[0]


def _plain(text: str) -> Fraction | str:
    number = parse_number(text)
    return text.casefold() if number is None else number


@dataclass(frozen=True, init=False)
class NumericFeature(Feature):
    """A feature whose values are exact numbers, in increasing order.

    Spaces are counted over these values, but a rule can be tried on any number.
    """

    kind = "numeric"
    values: tuple[Fraction, ...]

    def __init__(self, name: str, values: Iterable[object]) -> None:
        object.__setattr__(self, "name", name)
        super().__init__(name, tuple(sorted({self.read(value) for value in values})))

    @classmethod
    def from_sorted(cls, name: str, values: Sequence[Fraction]) -> "NumericFeature":
        """The feature with values that are known to be sorted and distinct. Sorting fractions is slow."""
        feature = cls.__new__(cls)
        Feature.__init__(
            feature, name, cast(Any, values) if isinstance(values, LazyNumbers) else tuple(values)
        )
        return feature

    @classmethod
    def from_floats(cls, name: str, numbers: NDArray[Any]) -> "NumericFeature":
        """The feature with sorted, distinct and finite numbers, each standing for its shortest decimal."""
        # The shortest decimal of a narrow float is not that of the same number as a wide one.
        is_narrow = numbers.dtype.kind == "f" and numbers.itemsize < 8
        floats = (numbers.astype(str) if is_narrow else numbers).astype(float)
        return cls.from_sorted(name, LazyNumbers(numbers, floats))

    @cached_property
    def floats(self) -> NDArray[np.float64]:
        """The nearest float to each value, or infinity past their range. Rounding keeps the order."""
        values: Sequence[Fraction] = self.values
        return values.floats if isinstance(values, LazyNumbers) else np.array([*map(_nearest_float, values)])

    @cached_property
    def scaled(self) -> tuple[NDArray[Any], int]:
        """The values times their least common denominator, in 64 bits if they fit, and that denominator."""
        values: Sequence[Fraction] = self.values
        if isinstance(values, LazyNumbers) and (quick := values.scaled()):
            common = math.gcd(int(np.gcd.reduce(quick[0])), quick[1])
            return quick[0] // common, quick[1] // common
        denominator = math.lcm(*{value.denominator for value in values})
        whole = [value.numerator * (denominator // value.denominator) for value in values]
        return np.array(whole, np.int64 if max(map(abs, whole)) < 2**63 else object), denominator

    def rank(self, number: Fraction) -> int:
        """How many values are at most a number. Only those that round like it are compared exactly."""
        near = _nearest_float(number)
        low, high = self.floats.searchsorted(near), self.floats.searchsorted(near, "right")
        return bisect_right(self.values, number, int(low), int(high))

    def __hash__(self) -> int:
        # Hashing the values would convert every one of them.
        return hash((self.name, len(self.values)))

    def read(self, given: object) -> Fraction:
        # Through its text, so that 0.1 is one tenth.
        number = Fraction(given) if isinstance(given, Fraction | int) else parse_number(str(given))
        if number is None:
            raise InputError(f"{self.name} is numeric, but {given!r} is not a number")
        return number

    def spell(self, value: Value) -> str:
        return decimal(value) if isinstance(value, Fraction | int) else MISSING
