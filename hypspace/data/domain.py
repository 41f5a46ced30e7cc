"""The instance space, and counts that are too large to write out."""

import itertools
import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, total_ordering
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.data.features import (
    BooleanFeature,
    CategoricalFeature,
    Feature,
    NumericFeature,
    Value,
    split_list,
)
from hypspace.errors import InputError, LimitError, listing, unknown
from hypspace.limits import LISTED_CELLS
from hypspace.report import exact, plural, readable

# A count with more digits is kept as a power of 2.
EXACT_DIGITS = 4_000
# A power with at most this exponent is held in memory as an integer too.
_INTEGER_BITS = 2**26
# One value for each feature, in the domain's order.
Instance: TypeAlias = tuple[Value, ...]
# Many instances at once: a row for each, holding its values' codes. A missing number is -1.
Codes: TypeAlias = NDArray[np.int32]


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

    def __float__(self) -> float:
        raise OverflowError(f"{self} is too large for a float; its base-2 logarithm is its `exponent`")

    def _sympy_(self) -> Any:
        import sympy

        # As a power of 2, sympy would try to write it out.
        return sympy.exp(self.exponent * sympy.log(2), evaluate=False)


class _IntegerPower(Power, int):
    """A power that fits in memory is an integer too, since `math.log2` takes nothing else of that size."""

    # sympy converts by class, and would make an integer that is too long to print.
    __class__ = Power  # type: ignore[assignment]

    def __new__(cls, exponent: int) -> "_IntegerPower":
        return int.__new__(cls, 1 << exponent)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return power, (self.exponent,)


Count: TypeAlias = int | Power


def power(exponent: int) -> Count:
    """2 to the power `exponent`: an integer, unless that would have too many digits.

    >>> power(9), power(65376)
    (512, 2^65376)
    """
    if exponent < EXACT_DIGITS / math.log10(2):
        return 1 << exponent
    return _IntegerPower(exponent) if exponent <= _INTEGER_BITS else Power(exponent)


class _Instance(tuple[Value, ...]):
    """An instance that knows its `domain`, so that a rule can be called on it. Else it is a plain tuple."""

    domain: "Domain | None" = None

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


@dataclass(frozen=True)
class Dependency:
    """Features that cannot vary freely, such as x1, x2 and `z := x1 and x2`.

    `codes` has a row for each combination of them that is possible, or is None if those are too many to list.
    """

    names: tuple[str, ...]
    codes: Codes | None = field(compare=False)
    _content: bytes | None = field(init=False, repr=False, default=None)

    def __post_init__(self) -> None:
        if self.codes is not None:
            _, distinct = np.unique(_row_keys(self.codes), return_index=True)
            codes = self.codes[distinct].astype(np.int32)
            vars(self).update(codes=codes, _content=codes.tobytes())

    def listed(self) -> Codes:
        """The `codes`, or a `LimitError`."""
        if self.codes is None:
            raise LimitError(
                f"{listing(self.names, 4)} depend on each other, and their possible combinations are too "
                "many to list"
            )
        return self.codes


def _row_keys(codes: Codes) -> NDArray[np.bytes_]:
    """One item for each row, which compares and sorts as the row does."""
    return np.ascontiguousarray(codes, ">u4").view(f"S{4 * codes.shape[1]}").ravel()


@dataclass(frozen=True, init=False, repr=False)
class Domain:
    """Features in order. Every combination of their values is an instance, unless `dependencies` rule it out.

    >>> from hypspace import CategoricalFeature
    >>> domain = Domain([BooleanFeature("Windy"), CategoricalFeature("Sky", ["Sunny", "Cloudy", "Rainy"])])
    >>> domain.size, domain.instance("yes, Rainy")
    (6, (True, 'Rainy'))
    """

    features: tuple[Feature, ...]
    dependencies: tuple[Dependency, ...]

    def __init__(self, features: Iterable[Feature], dependencies: Iterable[Dependency] = ()) -> None:
        object.__setattr__(self, "features", tuple(features))
        if not all(isinstance(feature, Feature) for feature in self.features):
            raise InputError("a domain is made of features; for names alone use Domain.boolean(names)")
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise InputError(f"two features are named {repeated[0]!r}; rename one")
        object.__setattr__(self, "dependencies", tuple(filter(self._rules_out, dependencies)))

    def _rules_out(self, dependency: Dependency) -> bool:
        if dependency.codes is None:
            return len(dependency.names) > 1
        return len(dependency.codes) < math.prod(len(self[name].values) for name in dependency.names)

    @classmethod
    def boolean(cls, features: int | Iterable[str]) -> "Domain":
        """Boolean features with the given names, or that many named x1, x2 and so on."""
        if isinstance(features, int | np.integer):
            if features < 0:
                raise InputError(f"a domain cannot have {features} features; give a positive number")
            features = [f"x{number}" for number in range(1, features + 1)]
        return cls(map(BooleanFeature, features))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The features' names."""
        return tuple(feature.name for feature in self.features)

    @cached_property
    def size(self) -> int:
        """The number of instances."""
        sizes = [len(feature.values) for feature in self._independent]
        return math.prod([*sizes, *(len(each.listed()) for each in self.dependencies)])

    @property
    def is_free(self) -> bool:
        """Whether every combination of values is an instance."""
        return not self.dependencies

    @property
    def free(self) -> "Domain":
        """The same features, with every combination of values."""
        return self if self.is_free else Domain(self.features)

    @property
    def _independent(self) -> list[Feature]:
        dependent = {name for each in self.dependencies for name in each.names}
        return [feature for feature in self.features if feature.name not in dependent]

    def _columns(self, dependency: Dependency) -> list[int]:
        return [self.index(name) for name in dependency.names]

    def possible(self, codes: Codes) -> NDArray[np.bool_]:
        """For each row of codes, whether it is an instance."""
        possible = np.ones(len(codes), bool)
        for each in self.dependencies:
            possible &= np.isin(_row_keys(codes[:, self._columns(each)]), _row_keys(each.listed()))
        return possible

    @cached_property
    def is_boolean(self) -> bool:
        """Whether every feature is Boolean."""
        return all(isinstance(feature, BooleanFeature) for feature in self.features)

    @cached_property
    def has_numbers(self) -> bool:
        """Whether some feature is numeric."""
        return any(isinstance(feature, NumericFeature) for feature in self.features)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def index(self, name: str) -> int:
        """The column of a feature, from 0."""
        if name not in self._indices:
            raise unknown("feature", name, self.names)
        return self._indices[name]

    def __getitem__(self, name: str) -> Feature:
        return self.features[self.index(name)]

    def __iter__(self) -> Iterator[Feature]:
        return iter(self.features)

    def __len__(self) -> int:
        return len(self.features)

    def __repr__(self) -> str:
        return f"Domain({listing(self.names)})"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        # Hypothesis shows a failing example as Python that runs. IPython calls this too, and shows the names.
        if not type(printer).__module__.startswith("hypothesis"):
            printer.text(repr(self))
        elif self.is_boolean:
            printer.text(f"Domain.boolean({list(self.names)})")
        else:
            printer.text(f"Domain([{', '.join(map(_constructor, self))}])")

    def instance(self, given: str | Iterable[object], *, missing: bool = False) -> Instance:
        """The instance meant by `"Sunny, Warm"`, by bits as in `"0110"`, by a sequence, or by a mapping.

        With `missing`, any value may be `?` or left empty.
        """
        if isinstance(given, str):
            bits = len(given) == len(self) and set(given) <= {"0", "1"}
            given = given if bits else split_list(self._without_brackets(given.strip()))
        elif hasattr(given, "to_dict") and set(self.names) <= set(row := given.to_dict()):
            # A row of a data frame has its own order, and may have its label too.
            given = [row[name] for name in self.names]
        elif isinstance(given, Mapping):
            named = {self[name].name: value for name, value in given.items()}
            given = [named[name] for name in self.names if name in named]
        values = list(given)
        if len(values) != len(self):
            raise InputError(
                f"the instance has {plural(len(values), 'value')}; give one for each of {listing(self.names)}"
            )
        instance = self._own(
            feature.read_or_missing(value) if missing else feature.read(value)
            for feature, value in zip(self, values, strict=True)
        )
        for dependency in self.dependencies:
            self._check_possible(instance, dependency)
        return instance

    def _own(self, values: Iterable[Value]) -> Instance:
        instance = _Instance(values)
        instance.domain = self
        return instance

    def _check_possible(self, instance: Instance, dependency: Dependency) -> None:
        part, values = self.only(dependency.names), tuple(instance[i] for i in self._columns(dependency))
        # Nothing is known of a number that the domain lacks.
        is_known = all(value in feature.values for feature, value in zip(part, values, strict=True))
        if dependency.codes is not None and is_known and not part.possible(part.encode([values]))[0]:
            tests = listing(map("{}={}".format, part.names, part.spell(values)))
            raise InputError(f"no instance has {tests}, as these features depend on each other; change one")

    def _without_brackets(self, text: str) -> str:
        """A text without the brackets around it, unless they belong to a value, as in `<30` or `(0-5]`."""
        if text[:1] + text[-1:] not in ("()", "[]", "<>", "⟨⟩"):
            return text
        names = self.features[0].values if self.features else ()
        return text if any(isinstance(name, str) and name[:1] == text[0] for name in names) else text[1:-1]

    def spell(self, instance: Instance) -> list[str]:
        """The values of an instance as they are shown."""
        return [feature.spell(value) for feature, value in zip(self, instance, strict=True)]

    def show(self, instance: Instance) -> str:
        """An instance in a sentence: `0110` for bits, and else `Sunny, Warm`."""
        words = self.spell(instance)
        return ("" if self.is_boolean and set(words) <= {"0", "1"} else ", ").join(words)

    def instances(self) -> Iterator[Instance]:
        """Every instance, lazily, with the last feature changing fastest."""
        if not self.is_free:
            return map(self.decode, self.all_codes())
        return map(self._own, itertools.product(*(feature.values for feature in self)))

    def numbered(self, number: int) -> Instance:
        """The instance at an index in the order of `instances`, from 0."""
        if not self.is_free:
            return self.decode(self._possible_codes[number])
        values = []
        for feature in reversed(self.features):
            number, code = divmod(number, len(feature.values))
            values.append(feature.values[code])
        return self._own(reversed(values))

    def numbers(self, codes: Codes) -> NDArray[np.int64]:
        """The index of each row of codes in the order of `instances`. The domain's size must fit 63 bits."""
        if not self.is_free:
            return np.searchsorted(_row_keys(self._possible_codes), _row_keys(codes)).astype(np.int64)
        numbers = np.zeros(len(codes), np.int64)
        for feature, column in zip(self, codes.T, strict=True):
            numbers = numbers * len(feature.values) + column
        return numbers

    def all_codes(self) -> Codes:
        """The codes of every instance, in the order of `instances`."""
        return self._combinations() if self.is_free else self._possible_codes

    def _combinations(self) -> Codes:
        """Each value of an independent feature with each row of a dependency, in every way."""
        if self.size * len(self) > LISTED_CELLS:
            raise LimitError(
                f"this needs a table of all {readable(self.size)} instances, which is past the limit of "
                f"{LISTED_CELLS:,} cells; use fewer features"
            )
        codes = np.empty((self.size, len(self)), np.int32)
        rest = np.arange(self.size)
        for feature in reversed(self._independent):
            rest, codes[:, self.index(feature.name)] = np.divmod(rest, len(feature.values))
        for each in self.dependencies:
            rest, rows = np.divmod(rest, len(each.listed()))
            codes[:, self._columns(each)] = each.listed()[rows]
        return codes

    @cached_property
    def _possible_codes(self) -> Codes:
        codes = self._combinations()
        codes = codes[np.argsort(_row_keys(codes))]
        codes.flags.writeable = False
        return codes

    def encode(self, instances: Iterable[Instance]) -> Codes:
        """The codes of instances."""
        rows = []
        for instance in instances:
            pairs = zip(self, instance, strict=True)
            rows.append([-1 if value is None else feature.code(value) for feature, value in pairs])
        return np.array(rows, np.int32).reshape(len(rows), len(self))

    def decode(self, codes: Iterable[int]) -> Instance:
        """The instance with one row of codes."""
        return self._own(
            None if code < 0 else feature.values[code] for feature, code in zip(self, codes, strict=True)
        )

    def only(self, names: Iterable[str]) -> "Domain":
        """The domain of some of these features, in this domain's order."""
        kept, dependencies = set(names), []
        for each in self.dependencies:
            if inside := [index for index, name in enumerate(each.names) if name in kept]:
                codes = None if each.codes is None else each.codes[:, inside]
                dependencies.append(Dependency(tuple(each.names[index] for index in inside), codes))
        return Domain((self.features[index] for index in sorted(map(self.index, kept))), dependencies)

    def including(self, instances: Sequence[Instance]) -> "Domain":
        """This domain, with its numeric features widened to hold the numbers in some instances."""
        wider = Domain(
            NumericFeature(feature.name, {*feature.values, *(row[index] for row in instances)} - {None})
            if isinstance(feature, NumericFeature)
            else feature
            for index, feature in enumerate(self)
        )
        dependencies = []
        for each in self.dependencies:
            old, new = self.only(each.names), wider.only(each.names)
            if each.codes is not None and old.features != new.features:
                added = wider.encode(instances)[:, self._columns(each)]
                codes = np.vstack([new.encode(map(old.decode, each.codes)), added[(added >= 0).all(axis=1)]])
                each = Dependency(each.names, codes)
            dependencies.append(each)
        return Domain(wider, dependencies)

    def to_sympy(self) -> Any:
        """The constraint that each feature that is not Boolean has exactly one of its values."""
        from sympy import And, Or

        constraints = []
        for feature in self:
            if not isinstance(feature, BooleanFeature):
                symbols = [value_symbol(feature.name, feature.spell(value)) for value in feature.values]
                constraints += [Or(*symbols), *(~(a & b) for a, b in itertools.combinations(symbols, 2))]
        return And(*constraints)


def _constructor(feature: Feature) -> str:
    arguments: list[object] = [feature.name]
    if not isinstance(feature, BooleanFeature):
        arguments.append(list(map(feature.spell, feature.values)))
    if isinstance(feature, CategoricalFeature) and feature.hierarchy:
        arguments.append(dict(feature.hierarchy))
    return f"{type(feature).__name__}({', '.join(map(repr, arguments))})"


def value_symbol(name: str, value: str) -> Any:
    """The sympy symbol for `Feature=value`."""
    from sympy import Symbol

    return Symbol(f"{name}={value}")


def require_domain(domain: object) -> Domain:
    """`domain` itself, or an `InputError` that says how to get one."""
    if not isinstance(domain, Domain):
        raise InputError(
            f"the features must be a Domain, not {type(domain).__name__}; "
            "for those of a table, give hypspace.load(…).domain"
        )
    return domain
