"""The two kinds of evidence, in the table's own terms, and a certificate as a sum to check on the board."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from hypspace.data import CategoricalFeature, Dataset
from hypspace.limits import timed
from hypspace.linear.columns import Encoding, column_names
from hypspace.logic import scaled_scores
from hypspace.logic.rules import Quantity, Threshold
from hypspace.report import Block, Inline, Table, Text, Tone, and_more, decimal, exact, plural
from hypspace.solvers.integers import dot
from hypspace.solvers.separation import (
    FarkasCertificate,
    Sample,
    decide,
    shorter_certificate,
    smallest_weights,
)

# The most columns of a table, and the most characters of an equation, that fit on a line.
WIDE, _LINE = 10, 70


@dataclass(frozen=True)
class Separator:
    """An integer weight for each column, and a threshold, that fit. No total weight under `bound` does.

    With `no_bias` the boundary passes through the origin, and no example lies on it.
    """

    terms: dict[Quantity, int] = field(hash=False)
    threshold: Fraction
    bound: int = 0
    no_bias: bool = False

    @property
    def weights(self) -> dict[str, int]:
        """The weight of each column, by its name."""
        return dict(zip(column_names(self.terms), self.terms.values(), strict=True))

    @property
    def total(self) -> int:
        """The total absolute weight, without the threshold."""
        return sum(map(abs, self.terms.values()))

    @property
    def rule(self) -> Threshold:
        """`w·x >= θ`, without the columns whose weight is zero."""
        terms = tuple((Fraction(weight), column) for column, weight in self.terms.items() if weight)
        return Threshold(terms, self.threshold)

    def scores(self, data: Dataset) -> list[Fraction]:
        """w·x for each example."""
        totals, scale = scaled_scores(self.rule.terms, Fraction(0), data.domain, data.codes)
        return [Fraction(total, scale) for total in totals]

    def brief(self) -> Inline:
        """The rule, unless it would run over several lines."""
        rule = self.rule
        if len(rule.terms) <= 2 * WIDE and self.total < 10**12:
            return rule.formula()
        digits = len(exact(max(map(abs, self.terms.values()))))
        weights = plural(len(rule.terms), "integer weight")
        return f"{weights} of up to {digits:,} digits" if digits > 3 else weights

    def facts(self) -> dict[str, Any]:
        """The weights and the threshold for JSON."""
        weights = {name: exact(weight) for name, weight in self.weights.items()}
        return {"weights": weights, "threshold": exact(self.threshold)}


@dataclass(frozen=True)
class Certificate:
    """Equally many positive and negative rows with equal column sums: each row's number and multiplicity.

    Any weights give both sides the same total score, yet a separator would score the positive side higher.
    With `no_bias`, which speaks of separators through the origin, the sides need not be equally many.
    """

    positive: dict[int, int] = field(hash=False)
    negative: dict[int, int] = field(hash=False)
    no_bias: bool = field(default=False, repr=False)

    @classmethod
    def of(cls, multiplicities: dict[int, int], data: Dataset, no_bias: bool = False) -> "Certificate":
        """The certificate whose rows are given by their indices. The origin of `sample_of` is left out."""
        sides: tuple[Counter[int], ...] = (Counter(), Counter())
        for index, count in multiplicities.items():
            if index < len(data):
                sides[not data.positive[index]][int(data.numbers[index])] += count
        return cls(dict(sides[0]), dict(sides[1]), no_bias)

    @property
    def both(self) -> dict[int, int]:
        """The multiplicity of each row, the positive ones first."""
        return self.positive | self.negative

    @property
    def is_contradiction(self) -> bool:
        """Whether this is one instance with both labels."""
        return list(self.positive.values()) == list(self.negative.values()) == [1]

    def facts(self) -> dict[str, dict[str, str]]:
        """The rows and their multiplicities for JSON."""
        sides = {"positive": self.positive.items(), "negative": self.negative.items()}
        return {side: {str(row): exact(count) for row, count in rows} for side, rows in sides.items()}


def sample_of(data: Dataset, no_bias: bool = False) -> Sample:
    """The examples as integer points.

    With `no_bias`, w has to make y·(w·x) positive for each x with its label y, 1 or -1. That is to separate
    the points y·x from the origin, which then comes last, as the only negative point.
    """
    points = Encoding(data.domain).whole(data.codes)
    if not no_bias:
        return Sample(points, data.positive)
    signed = np.where(data.positive[:, None], points, -points)
    origin = np.zeros((1, points.shape[1]), points.dtype)
    return Sample(np.vstack([signed, origin]), np.arange(len(data) + 1) < len(data))


def find_evidence(data: Dataset, no_bias: bool = False, *, work: int | None = 0) -> Separator | Certificate:
    """A verified separator, or a verified certificate that there is none.

    So much `work` goes into making it small. With None, that may take up to half of the time left.
    """
    found, bound = _decided(data, no_bias), 1
    if work != 0:
        sample = sample_of(data, no_bias)
        with timed("making the evidence small", share=0.5, work=work):
            if isinstance(found, FarkasCertificate):
                found = shorter_certificate(sample, found)
            else:
                found, bound = smallest_weights(sample, found)
    if isinstance(found, FarkasCertificate):
        return Certificate.of(found, data, no_bias)
    encoding, threshold = Encoding(data.domain), Fraction(0 if no_bias else 1)
    if not no_bias and data.positive.any():
        lowest = dot(encoding.whole(data.codes[data.positive]), found).min()
        threshold = Fraction(int(lowest), encoding.denominator)
    terms = dict(zip(encoding.quantities, found, strict=True))
    return Separator(terms, threshold, bound if any(found) else 0, no_bias)


# `explore` asks this of one table for the separator, for threshold functions and for m-of-n rules.
@lru_cache(maxsize=8)
def _decided(data: Dataset, no_bias: bool) -> tuple[int, ...] | FarkasCertificate:
    return decide(sample_of(data, no_bias))


def equation(certificate: Certificate, data: Dataset) -> Text:
    """`01 + 10 = 00 + 11`, or the same with row numbers where the instances would be too long."""
    sides = certificate.positive, certificate.negative
    sums = [_sum((count, _point(data, row)) for row, count in side.items()) for side in sides]
    if sum(map(len, sums)) > _LINE or any(isinstance(feature, CategoricalFeature) for feature in data.domain):
        sums = [_sum((count, f"row {row}") for row, count in side.items()) for side in sides]
    if sum(map(len, sums)) > 3 * _LINE:
        sums = [f"a sum of {plural(len(sides[0]), 'positive row')}", f"a sum of {len(sides[1])} negative"]
    return Text(Text(sums[0], tone=Tone.POSITIVE), " = ", Text(sums[1], tone=Tone.NEGATIVE))


def addition(certificate: Certificate, data: Dataset, limit: int) -> Iterator[Block]:
    """The two sums, feature by feature. A wide table is turned on its side."""
    counts, names = certificate.both, data.domain.names
    rows = data.rows(counts)
    if len(names) <= WIDE:
        header, *lines = _summed(certificate, rows, names)
        yield Table(header, lines, align="rr")
    elif len(rows) <= WIDE:
        varying = [name for name, column in zip(names, rows.codes.T, strict=True) if len(set(column)) > 1]
        turned = list(zip(*_summed(certificate, rows, varying[:limit]), strict=True))
        yield Table(turned[0], turned[1:])
        yield from and_more(len(varying) - limit, "feature")
        if same := len(names) - len(varying):
            yield Text(f"These rows agree on the other {plural(same, 'feature')}.", tone=Tone.QUIET)
    else:
        lines = [
            [str(each.number), each.label, exact(counts[each.number])] for each in rows.take(slice(limit))
        ]
        yield Table(["row", data.target.name, "times"], lines, align="rlr")
        yield from and_more(len(rows) - limit, "row")


def _summed(certificate: Certificate, data: Dataset, names: Sequence[str]) -> Iterator[Sequence[Inline]]:
    """A header, and then each side's rows above their sum."""
    yield ["row", "times", *names, data.target.name]
    for side, tone in ((certificate.positive, Tone.POSITIVE), (certificate.negative, Tone.NEGATIVE)):
        for row, count in side.items():
            example = data.rows([row])[0]
            cells = dict(zip(data.domain.names, data.domain.spell(example.instance), strict=True))
            yield [str(row), exact(count), *(cells[name] for name in names), Text(example.label, tone=tone)]
        if side:
            sums = [column_sum(name, side, data) for name in names]
            yield [Text(cell, tone=Tone.STRONG) for cell in ("sum", exact(sum(side.values())), *sums, "")]


def column_sum(name: str, side: dict[int, int], data: Dataset) -> str:
    """A column's sum. For a categorical feature, that is how often each value occurs."""
    feature = data.domain[name]
    counts: Counter[Any] = Counter()
    for row, count in side.items():
        counts[feature.values[data.rows([row]).codes[0, data.domain.index(name)]]] += count
    if isinstance(feature, CategoricalFeature):
        return _sum((counts[value], value) for value in feature.values if counts[value])
    return decimal(sum(Fraction(value) * count for value, count in counts.items()))


def _point(data: Dataset, row: int) -> str:
    values: Any = data.rows([row])[0].instance
    words = [value if isinstance(value, str) else decimal(Fraction(value)) for value in values]
    return "".join(words) if data.domain.is_boolean and len(words) > 1 else f"({', '.join(words)})"


def _sum(summands: Iterable[tuple[int, str]]) -> str:
    return " + ".join(word if count == 1 else f"{exact(count)} × {word}" for count, word in summands) or "0"


def narrow(data: Dataset, names: Collection[str]) -> Dataset:
    """A table that fits a page: with all features, or else those named, or else none."""
    if len(data.domain) <= 2 * WIDE:
        return data
    indices = [index for index, name in enumerate(data.domain.names) if name in names]
    indices = indices if len(indices) <= 2 * WIDE else []
    domain = data.domain.only(data.domain.names[index] for index in indices)
    return replace(data, domain=domain, codes=data.codes[:, indices], unlabelled=())
