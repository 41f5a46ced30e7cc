"""Threshold functions that need no solver: rules that count literals, and all those of a few variables."""

import itertools
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Domain
from hypspace.errors import InputError
from hypspace.limits import check_time
from hypspace.logic import Indicator, Rule, Threshold, rules, with_domain

# For each number of variables, the largest weight that any function needs (OEIS A003218).
_LARGEST_WEIGHT = (0, 1, 1, 2, 3, 5, 9)
Small = NDArray[np.int8]


def as_threshold(rule: str | Rule, domain: Domain | None = None) -> Threshold:
    """A conjunction, disjunction or m-of-n rule as `w·x >= θ`, on any number of features.

    >>> as_threshold("x1 and x3 and not x5"), as_threshold("at least 2 of {x1, x3, x5}")
    (x1 + x3 - x5 >= 2, x1 + x3 + x5 >= 2)
    """
    (bound,), _ = with_domain([rule], domain)
    threshold = counting_form(bound)
    if threshold is None:
        raise InputError(
            f"{bound} is no conjunction, disjunction or m-of-n rule of Boolean or categorical literals; "
            "to look for its weights, use separate on its truth table"
        )
    return threshold


def counting_form(rule: Rule) -> Threshold | None:
    """The weights of a bound rule, if its form shows them."""
    literals, least = _m_of_n(rule)
    weights: Counter[Rule] = Counter()
    for literal in literals:
        sign = 1
        while isinstance(literal, rules.Not):
            # ¬x is 1 - x, and the 1 moves across to the threshold.
            literal, least, sign = literal.operand, least - sign, -sign
        match literal:
            case rules.Constant(value):
                least -= sign * value
            case rules.Var() | rules.Equals(_, str()):
                weights[literal] += sign
            case rules.Among(feature, values) if all(isinstance(value, str) for value in values):
                weights.update({rules.Equals(feature, value): sign for value in values})
            case _:
                return None
    terms = tuple((Fraction(weight), Indicator(literal)) for literal, weight in weights.items() if weight)
    return Threshold(terms, Fraction(least))


def _m_of_n(rule: Rule) -> tuple[tuple[Rule, ...], int]:
    """Some literals, and how many of them have to be true."""
    match rule:
        case rules.AtLeast(literals, least):
            return literals, least
        case rules.And(operands):
            flat = rules.all_of(operands)
            literals = flat.operands if isinstance(flat, rules.And) else (flat,)
            return literals, len(literals)
        case rules.Or(operands):
            flat = rules.any_of(operands)
            return flat.operands if isinstance(flat, rules.Or) else (flat,), 1
    return (rule,), 1


@dataclass(frozen=True, eq=False)
class ThresholdFunctions:
    """Truth tables by rising total weight. Bit i is the value at the instance that is i in binary.

    Each monotone function, with its `weights` and `thresholds`, has its negations from `starts` on.
    """

    tables: NDArray[np.uint64]
    weights: Small
    thresholds: Small
    starts: NDArray[np.intp]

    def realisation(self, index: int) -> tuple[list[int], int]:
        """The weights and the threshold of one function."""
        monotone = int(np.searchsorted(self.starts, index, side="right")) - 1
        weights, threshold = self.weights[monotone].tolist(), int(self.thresholds[monotone])
        negated = index - int(self.starts[monotone])
        for bit, variable in enumerate(np.flatnonzero(weights)[::-1]):
            if negated >> bit & 1:
                # w·(1 - x) >= θ is -w·x >= θ - w.
                threshold -= weights[variable]
                weights[variable] *= -1
        return weights, threshold


def threshold_functions(variables: int) -> ThresholdFunctions:
    """All threshold functions of up to six variables, each with its smallest weights (Muroga, 1971).

    Up to the order and the negation of its variables, such a function has weights that fall and are not
    negative. There are few of those, so they are tried in turn, then permuted, then negated.

    >>> [len(threshold_functions(n).tables) for n in range(5)]
    [2, 4, 14, 104, 1882]
    """
    weights, thresholds = _permuted(*_falling(variables))
    instances = _instances(variables)
    tables = np.empty((len(weights), 2**variables), np.uint64)
    tables[:, 0] = _tables(weights, thresholds)
    for bit in range(variables):
        check_time()
        # Negating a variable swaps the instances in which it is 0 with those in which it is 1.
        step, ones = 2**bit, _packed(instances[None, :, variables - 1 - bit] == 1)
        known = tables[:, :step]
        tables[:, step : 2 * step] = (known & ones) >> np.uint64(step) | (known & ~ones) << np.uint64(step)
    # Negating a variable of weight zero gives nothing new.
    distinct = (weights == 0).astype(np.int8) @ instances.T == 0
    counts = distinct.sum(axis=1)
    return ThresholdFunctions(tables[distinct], weights, thresholds, counts.cumsum() - counts)


def monotone_gates(variables: int) -> list[tuple[list[int], int]]:
    """The weights and threshold of each monotone function that needs all its variables, up to their order.

    >>> monotone_gates(2)
    [([1, 1], 2), ([1, 1], 1)]
    """
    weights, thresholds = _falling(variables)
    return [gate for gate in zip(weights.tolist(), thresholds.tolist(), strict=True) if all(gate[0])]


def _falling(variables: int) -> tuple[Small, Small]:
    """The least falling weights, with their threshold, of each function that has such weights."""
    sizes = range(_LARGEST_WEIGHT[variables], -1, -1)
    vectors = sorted(itertools.combinations_with_replacement(sizes, variables), key=sum)
    totals = np.array([sum(vector) for vector in vectors])
    owners, thresholds = np.nonzero(np.arange(totals.max() + 2) <= totals[:, None] + 1)
    weights = np.array(vectors, np.int8)[owners]
    first = np.unique(_tables(weights, thresholds.astype(np.int8)), return_index=True)[1]
    return weights[first], thresholds[first].astype(np.int8)


def _permuted(weights: Small, thresholds: Small) -> tuple[Small, Small]:
    """Each distinct order of each row: by total weight, then heavier on earlier variables, then threshold."""
    variables = weights.shape[1]
    orders = np.array(list(itertools.permutations(range(variables))), np.intp)
    weights = weights[:, orders].reshape(len(weights) * len(orders), variables)
    thresholds = thresholds.repeat(len(orders))
    rank = weights.sum(axis=1, dtype=np.int64)
    for digit in (*-weights.T, thresholds):
        rank = rank * 128 + digit
    first = np.unique(rank, return_index=True)[1]
    return weights[first], thresholds[first]


def _instances(variables: int) -> Small:
    return np.array(list(itertools.product((0, 1), repeat=variables)), np.int8)


def _tables(weights: Small, thresholds: Small) -> NDArray[np.uint64]:
    return _packed(weights @ _instances(weights.shape[1]).T >= thresholds[:, None])


def _packed(verdicts: NDArray[np.bool_]) -> NDArray[np.uint64]:
    padded = np.pad(verdicts, ((0, 0), (0, 64 - verdicts.shape[1])))
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")[:, 0]
