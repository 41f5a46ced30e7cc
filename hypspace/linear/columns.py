"""A table as numbers: the columns that a threshold rule weighs, and new variables, which are more columns."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.data import BooleanFeature, Codes, Dataset, Domain, Feature, NumericFeature
from hypspace.errors import Advice, InputError, LimitError
from hypspace.limits import check_time
from hypspace.logic import parse_definition
from hypspace.logic.arithmetic import Column, Definition, Indicator, Product, Raised
from hypspace.logic.evaluation import E, evaluate, measure
from hypspace.logic.rules import Equals, Mention, Quantity, Rule, Threshold, Var, all_of, literal
from hypspace.solvers.integers import Integers, dot, integers

# Rows times columns, once each categorical feature has become a column for each value.
LINEAR_CELLS = 30_000_000

# A literal or a numeric feature.
Atom: TypeAlias = Rule | Column


@dataclass(frozen=True)
class Encoding:
    """One column for a Boolean or numeric feature, and one for each value of a categorical feature.

    >>> from hypspace import CategoricalFeature
    >>> encoding = Encoding(Domain([BooleanFeature("Windy"), CategoricalFeature("Sky", ["Sunny", "Rainy"])]))
    >>> encoding.names, encoding.rule([-1, 2, 0], 2)
    (('Windy', 'Sky=Sunny', 'Sky=Rainy'), -Windy + 2*(Sky=Sunny) >= 2)
    """

    domain: Domain

    @cached_property
    def quantities(self) -> tuple[Quantity, ...]:
        """What each column measures."""
        return tuple(as_quantity(atom) for feature in self.domain for atom in atoms_of(feature))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns' names."""
        return column_names(self.quantities)

    @cached_property
    def denominator(self) -> int:
        """The least number that makes every value whole."""
        return math.lcm(*(each.scaled[1] for each in self.domain if isinstance(each, NumericFeature)))

    def whole(self, codes: Codes) -> Integers:
        """A row of integers for each instance: its columns, times `denominator`."""
        if len(codes) * len(self.quantities) > LINEAR_CELLS:
            raise LimitError(
                f"{len(codes):,} rows of {len(self.quantities):,} columns are past the limit of "
                f"{LINEAR_CELLS:,} cells",
                Advice("leave out the features with most values, using {}", ignore=...),
            )
        if self.domain.is_boolean:
            return codes.astype(np.int64)
        return np.hstack([self._block(feature, codes[:, index]) for index, feature in enumerate(self.domain)])

    def matrix(self, codes: Codes) -> NDArray[Any]:
        """A row for each instance, of Python's own integers or fractions, which never overflow."""
        whole = self.whole(codes).astype(object)
        return whole if self.denominator == 1 else whole * Fraction(1, self.denominator)

    def rule(
        self, weights: Iterable[Fraction | int], threshold: Fraction | int, comparison: str = ">="
    ) -> Threshold:
        """The rule `w·x >= θ`, without the columns whose weight is zero."""
        terms = zip(weights, self.quantities, strict=True)
        return Threshold(
            tuple((Fraction(weight), quantity) for weight, quantity in terms if weight),
            Fraction(threshold),
            comparison,
        )

    def weights_in(self, rule: Threshold) -> dict[Quantity, Fraction]:
        """The weight that a rule gives each column, and then each of its terms that is no column."""
        weights = dict.fromkeys(self.quantities, Fraction(0))
        for weight, quantity in rule.terms:
            weights[quantity] = weights.get(quantity, 0) + weight
        return weights

    def _block(self, feature: Feature, codes: Codes) -> Integers:
        if (codes < 0).any():
            raise InputError(
                f"{feature.name} is missing in some rows", Advice("leave those out with {}", missing="drop")
            )
        if isinstance(feature, NumericFeature):
            check_time()
            whole, scale = feature.scaled
            return integers(dot(integers(whole)[:, None], [self.denominator // scale]))[codes, None]
        ones = [1] if isinstance(feature, BooleanFeature) else np.arange(len(feature.values))
        return integers([0, self.denominator])[(codes[:, None] == ones).astype(np.intp)]


def atoms_of(feature: Feature, negation: bool = False) -> list[Atom]:
    """What a feature's columns hold. With `negation`, a test for each value, even of a number."""
    if isinstance(feature, BooleanFeature):
        return [literal(feature.name, value) for value in ((True, False) if negation else (True,))]
    if isinstance(feature, NumericFeature) and not negation:
        return [Column(feature.name)]
    return [literal(feature.name, value) for value in feature.values]


def as_quantity(body: Rule | Quantity) -> Quantity:
    """A quantity as it is, or a rule as 1 where it holds and 0 elsewhere."""
    return Indicator(body) if isinstance(body, Rule) else body


def column_names(quantities: Collection[Quantity]) -> tuple[str, ...]:
    """A name for each column. Two that would read alike are written as in a rule, with its quotes."""
    plain = {quantity: _name(quantity) for quantity in quantities}
    uses = Counter(plain.values())
    return tuple(name if uses[name] == 1 else str(quantity) for quantity, name in plain.items())


def _name(quantity: Quantity) -> str:
    match quantity:
        case Indicator(Equals(feature, value)):
            return f"{feature}={value}"
        case Indicator(Var(feature)) | Column(feature):
            return feature
    return str(quantity)


def free_names(taken: Collection[str], letter: str = "z") -> Iterator[str]:
    """z1, z2 and so on, without those that are taken."""
    return (name for number in count(1) if (name := f"{letter}{number}") not in taken)


def read_variables(given: Iterable[str | Definition], data: Dataset) -> tuple[Definition, ...]:
    """Definitions in terms of the table's own features. As given, each may use those before it."""
    variables: list[Definition] = []
    wider = data
    for text in [given] if isinstance(given, str | Definition) else given:
        variable = parse_definition(str(text), wider.domain, next(free_names(wider.domain.names)))
        if variable.name in wider.domain.names:
            raise InputError(
                f"there is a feature {variable.name} already; give the new variable another name"
            )
        # Through its text, so that the limits on a rule's length and degree hold for a chain of definitions.
        variables.append(parse_definition(str(written_out(variable, variables)), data.domain))
        wider = extend(wider, variables[-1:])
    return tuple(variables)


def product_of(atoms: Iterable[Atom]) -> Rule | Quantity:
    """A product of literals and numeric columns, as it is written: `x1 ∧ ¬x2`, or `x^2*y`."""
    powers = Counter(atoms)
    literals = all_of(atom for atom in powers if isinstance(atom, Rule))
    numbers: list[Quantity] = [
        Raised(atom, power) if power > 1 else atom
        for atom, power in powers.items()
        if isinstance(atom, Column)
    ]
    if not numbers:
        return literals
    if len(numbers) < len(powers):
        numbers.append(Indicator(literals))
    return Product(tuple(numbers)) if len(numbers) > 1 else numbers[0]


def written_out(expression: E, variables: Sequence[Definition]) -> E:
    """An expression with each new variable replaced by its definition."""
    bodies = {variable.name: variable.body for variable in variables}

    def visit(part: Any) -> Any:
        if not isinstance(part, Mention) or part.feature not in bodies:
            return part.map_parts(visit)
        if not isinstance(part, Var | Column):
            raise InputError(f"{part} tests a new variable for a value; compare it with <= and >= instead")
        return bodies[part.feature]

    return visit(expression)


def extend(data: Dataset, variables: Sequence[Definition]) -> Dataset:
    """The examples with a column for each variable. Instances without a label are left out."""
    if not variables:
        return data
    features, columns = zip(*(_column(variable, data) for variable in variables), strict=True)
    domain = Domain([*data.domain, *features])
    return replace(data, domain=domain, codes=np.column_stack([data.codes, *columns]), unlabelled=())


def _column(variable: Definition, data: Dataset) -> tuple[Feature, Any]:
    check_time()
    if isinstance(variable.body, Rule):
        return BooleanFeature(variable.name), evaluate(variable.body, data.domain, data.codes)
    values = measure(variable.body, data.domain, data.codes).tolist()
    feature = NumericFeature(variable.name, values or [0])
    return feature, np.array([feature.code(value) for value in values], np.int32)
