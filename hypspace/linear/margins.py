"""Margins: of the widest separator and of a given one, and the perceptron's mistake bound that follows.

The widest separator is the hard-margin support vector machine. It bisects the shortest segment between the
hulls of the two classes (Bennett and Bredensteiner, 2000). Through the origin, it points to the nearest point
in the hull of the rows y·x, where y is 1 or -1. The perceptron's bound (Novikoff, 1962) uses that second
margin, on the rows x' = (x, -1).
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from hypspace.data import Dataset
from hypspace.data.dataset import example_table
from hypspace.errors import Advice, InputError, LimitError, advised, listing
from hypspace.limits import SHOWN, timed
from hypspace.linear.columns import Encoding
from hypspace.linear.evidence import Certificate, Separator
from hypspace.linear.kernels import DualForm, PolynomialKernel
from hypspace.linear.threshold_functions import counting_form
from hypspace.logic import Rule, Threshold, measure, scaled_scores
from hypspace.logic.arithmetic import Number, added, compared
from hypspace.report import Block, Formula, Heading, Inline, Table, Text, Tone, and_more, facts_of
from hypspace.report.numbers import decimal, exact, plural, readable
from hypspace.solvers.integers import Integers, dot, integers, lowest_terms, scale_to_integers
from hypspace.solvers.min_norm_point import min_norm_point

# The rows whose kernel matrix is held for the widest separator.
KERNEL_ROWS = 2_000

# A longer square is shown by its decimals alone.
_READABLE = 10**12
# Factors are tried up to this, which simplifies every readable square in full.
_LARGEST_FACTOR = 2**15


@dataclass(frozen=True, repr=False)
class Length:
    """A length whose square is a fraction.

    >>> Length(Fraction(1, 8))
    √2/4 ≈ 0.3536
    """

    squared: Fraction

    @property
    def exact(self) -> Any:
        """The length as a sympy surd."""
        import sympy

        return sympy.sqrt(sympy.Rational(self.squared.numerator, self.squared.denominator))

    @property
    def value(self) -> float:
        """The length, rounded."""
        return float(self._decimal)

    @property
    def is_rounded(self) -> bool:
        """Whether the surd is too long to read, so that only its decimals are shown."""
        return max(self.squared.as_integer_ratio()) > _READABLE

    @property
    def _decimal(self) -> Decimal:
        return (Decimal(self.squared.numerator) / self.squared.denominator).sqrt()

    def _surd(self) -> tuple[str, str, str]:
        """a, b and c in a√b/c. Each is empty if it is a 1 that would not be written."""
        (above, top), (below, bottom) = map(_square_part, self.squared.as_integer_ratio())
        factor, root = Fraction(above, below * bottom), top * bottom
        a, b, c = ("" if each == 1 else str(each) for each in (factor.numerator, root, factor.denominator))
        return a if b else a or "1", b, c

    def formula(self, *, decimals: bool = True, negative: bool = False) -> Formula:
        """The surd, if it is short enough to read, and its `decimals`; or those of its `negative`."""
        sign, value = "-" if negative else "", self._decimal
        rounded = sign + (f"{value:.4f}" if 1e-3 <= value < 1e12 else f"{value:.4e}".replace("+", ""))
        if self.is_rounded:
            return Formula(f"≈ {rounded}", rf"\approx \text{{{rounded}}}")
        a, b, c = self._surd()
        above = " ".join(filter(None, [a, b and rf"\sqrt{{{b}}}"]))
        text = sign + a + (b and f"√{b}") + (c and f"/{c}")
        latex = sign + (rf"\frac{{{above}}}{{{c}}}" if c else above)
        if decimals and (b or c):
            return Formula(f"{text} ≈ {rounded}", rf"{latex} \approx \text{{{rounded}}}")
        return Formula(text, latex)

    def facts(self) -> dict[str, Any]:
        """The length for programs. `exact` is in sympy's syntax."""
        if max(self.squared.as_integer_ratio()) > _READABLE**40:
            surd = f"sqrt({exact(self.squared)})"
        else:
            a, b, c = self._surd()
            surd = "*".join(filter(None, [a, b and f"sqrt({b})"])) + (c and f"/{c}")
        value = self.value if self.value < math.inf else None
        return {"exact": surd, "value": value, "squared": exact(self.squared)}

    def __repr__(self) -> str:
        return self.formula().text


def _square_part(number: int) -> tuple[int, int]:
    """a and b such that the number is a²b."""
    outside = inside = 1
    for factor in range(2, min(math.isqrt(number), _LARGEST_FACTOR) + 1):
        while number % factor**2 == 0:
            number, outside = number // factor**2, outside * factor
        if number % factor == 0:
            number, inside = number // factor, inside * factor
    root = math.isqrt(number)
    return (outside * root, inside) if root**2 == number else (outside, inside * number)


def equal_to(length: Length) -> Text:
    """`= √2 ≈ 1.4142`, or `≈ 1.4142` alone."""
    return Text("" if length.is_rounded else "= ", length.formula())


def short_fraction(number: Fraction) -> str:
    """A fraction as it is, or rounded if it is too long to read."""
    if max(abs(number.numerator), number.denominator) < 10**6:
        return exact(number)
    return Length(number**2).formula(negative=number < 0).text


@dataclass(frozen=True, repr=False)
class Margin(Length):
    """The distance from the widest separator to the nearest examples, whose row numbers are `support`.

    The separator is also w·x + b >= 0, scaled so that y(w·x + b) = 1 on those rows. `duals` holds each row's
    α, such that w = Σ α y x. Under a kernel, w·φ(x) is the `dual_form`.
    """

    separator: Separator
    support: tuple[int, ...]
    w: dict[str, Fraction] = field(hash=False)
    b: Fraction
    duals: dict[int, Fraction] = field(hash=False)
    dual_form: DualForm | None

    @property
    def width(self) -> Length:
        """The distance between the two classes, which is twice the margin."""
        return Length(4 * self.squared)

    def facts(self) -> dict[str, Any]:
        machine = facts_of(self, "support", "width", "w", "b", "duals")
        return super().facts() | self.separator.facts() | machine

    def blocks(self, data: Dataset, limit: int) -> Iterator[Block]:
        """The separator and its margin, and then its form as a support vector machine."""
        no_bias, form, listed = self.separator.no_bias, self.dual_form, max(limit, 1)
        yield Heading("The widest separator through the origin" if no_bias else "The widest separator")
        rule, advice = self.separator.brief(), Advice("{} lists them", json=True)
        yield rule if isinstance(rule, Formula) else Text(advised(f"It has {rule}", advice), ".")
        yield Text("Its margin, the distance to the nearest examples, is ", self.formula(), ".")
        yield Text(f"The support rows, at just that distance, are {listing(self.support, listed)}.")
        yield Text("The full width, which is twice the margin, is ", self.width.formula(), ".")

        yield Heading("As a support vector machine")
        x = "φ(x)" if form else "x"
        score = f"w·{x}" if no_bias else f"w·{x} + b"
        scale = f"With y = 1 or −1, scale so that y({score}) = 1 on the support rows."
        yield Text(f"{scale} The margin is then 1/‖w‖.")
        parts = [] if form else [f"w = ({listing(map(short_fraction, self.w.values()), listed)})"]
        if not no_bias:
            parts.append(f"b = {short_fraction(self.b)}")
        if parts:
            yield Text(", ".join(parts))
        yield Text(f"The duals α give w = Σ α y {x}, and are 0 outside the support rows.")
        rows: list[list[Inline]] = []
        for example in data.rows(self.support[:limit]):
            y = Text("+1" if example.positive else "-1", tone=Tone.of(example.positive))
            rows.append([str(example.number), y, short_fraction(self.duals[example.number])])
        yield Table(["row", "y", "α"], rows, align="rrr")
        yield from and_more(len(self.support) - limit, "row")
        dimension = form.dimension if form else len(self.w) + (not no_bias)
        if len(self.support) > dimension or not all(self.duals[row] for row in self.support):
            yield Text("Other duals may give the same w.", tone=Tone.QUIET)
        if form:
            yield from kernel_variables(form, limit)


def kernel_variables(form: DualForm, limit: int) -> Iterator[Block]:
    """The new variables that a kernel stands for, with their weights in w = Σ α y φ(row)."""
    kernel, sums = form.kernel, form.sums
    yield Heading("The variables that the kernel stands for")
    yield Text(
        f"K(x, z) = (x·z + 1)^{kernel.degree} = φ(x)·φ(z), where φ(x) has "
        f"{plural(form.dimension, 'entry', 'entries')}: a multiple of each product of up to "
        f"{plural(kernel.degree, 'column')}.",
        "" if sums else " They are too many to write out.",
    )
    names = [name if name.isidentifier() else f"({name})" for name in Encoding(form.data.domain).names]
    rows: list[list[Inline]] = []
    for monomial, total in list(sums.items())[:limit]:
        # An entry is written as `√2·x1·x2`, `x1^2` or `1`.
        square = Fraction(kernel.coefficient(monomial))
        factors = [Length(square).formula(decimals=False).text] if square > 1 else []
        factors += [
            f"{names[n]}^{power}" if power > 1 else names[n] for n, power in Counter(monomial).items()
        ]
        weight = Length(square * total**2).formula(decimals=False, negative=total < 0)
        rows.append(["·".join(factors) or "1", weight])
    if rows:
        yield Table(["φ(x)", "w"], rows, align="lr")
    yield from and_more(len(sums) - limit, "entry", "entries")


@timed("finding the widest separator")
def widest_margin(
    data: Dataset, no_bias: bool = False, kernel: PolynomialKernel | None = None
) -> Margin | Certificate:
    """The widest separator, or a certificate that there is none. With a bias, both classes have to occur."""
    (rows, gram, scale), y = _vectors(data, kernel), np.where(data.positive, 1, -1)
    sides = [np.arange(len(data))] if no_bias else [np.flatnonzero(y > 0), np.flatnonzero(y < 0)]
    # With a bias, moving all rows changes nothing, and keeps the numbers small.
    moved = rows if no_bias or kernel else integers(rows - rows[0])
    nearest = min_norm_point([moved[side] * y[side, None] for side in sides], gram=gram)
    counts: Counter[int] = Counter()
    for corner, weight in nearest.weights.items():
        counts.update({int(side[index]): weight for side, index in zip(sides, corner, strict=True)})
    if not nearest.squared:
        multiplicities = dict(sorted(zip(counts, lowest_terms(counts.values()), strict=True)))
        return Certificate.of(multiplicities, data, no_bias)

    squared = nearest.squared / scale / len(sides) ** 2
    # The duals are in proportion to the rows' weights in the nearest point, and add up to 1/γ².
    signed = {index: int(y[index]) * count / (squared * counts.total()) for index, count in counts.items()}
    duals = dict.fromkeys(data.numbers.tolist(), Fraction(0))
    for index, dual in signed.items():
        duals[int(data.numbers[index])] += abs(dual)
    direction, common = scale_to_integers(nearest.point)
    scores = dot(rows if gram is None else gram, direction).astype(object)
    # w·x is `scores / unit`, and the nearest rows of the two classes lie 1 on either side of -b.
    unit, first = squared * len(sides) * common * scale, next(iter(counts))
    offset = int(y[first]) * unit - scores[first]
    support = tuple(dict.fromkeys(data.numbers[(scores + offset) * y == unit].tolist()))

    encoding, constant, b = Encoding(data.domain), Fraction(0), offset / unit
    if form := DualForm(kernel, data, signed) if kernel else None:
        weights, constant = form.polynomial()
    else:
        columns = zip(encoding.quantities, direction, strict=True)
        weights = {column: entry * encoding.denominator / unit for column, entry in columns}
    whole = dict(zip(weights, lowest_terms(weights.values()), strict=True))
    stretch = next((whole[column] / weight for column, weight in weights.items() if weight), 1)
    separator = Separator(whole, -(b + constant) * stretch, no_bias=no_bias)
    w = dict(zip(separator.weights, weights.values(), strict=True)) | ({"(1)": constant} if constant else {})
    return Margin(squared, separator, support, w, b, duals, form)


def _vectors(data: Dataset, kernel: PolynomialKernel | None) -> tuple[Integers, Integers | None, int]:
    """The examples as integer rows, a matrix and a scale. Their inner products are `a @ gram @ b / scale`.

    With a kernel, each row stands for its own φ(x). With none there is no `gram`, and the rows are the x.
    """
    encoding = Encoding(data.domain)
    points, denominator = encoding.whole(data.codes), encoding.denominator
    if kernel is None:
        return points, None, denominator**2
    if len(data) > KERNEL_ROWS:
        advice = Advice("use fewer, or {}", blow_up=...)
        raise LimitError(f"a kernel's exact margin takes up to {KERNEL_ROWS:,} rows", advice)
    gram = integers([kernel.values(points, z, denominator) for z in points])
    return np.eye(len(data), dtype=np.int64), gram, denominator ** (2 * kernel.degree)


# What a mistake bound is measured on, and the learner that it is for.
_EXTENDED, _PLAIN, _MAPPED = "x' = (x, -1)", "x", "φ(x)"
_LEARNERS = {_EXTENDED: "a perceptron", _PLAIN: "a perceptron with no bias", _MAPPED: "a kernel perceptron"}


@dataclass(frozen=True)
class MistakeBound:
    """A perceptron that starts from zero makes at most (R/γ)² mistakes, in any order and at any rate."""

    radius: Length
    gamma: Length
    rows: str = field(repr=False)

    @property
    def ratio(self) -> Fraction:
        """(R/γ)², exactly."""
        return self.radius.squared / self.gamma.squared

    @property
    def mistakes(self) -> int:
        """The bound as a whole number."""
        return int(self.ratio)

    def facts(self) -> dict[str, Any]:
        """The bound for programs."""
        return {"mistakes": exact(self.mistakes), **facts_of(self, "ratio", "radius", "gamma")}

    def text(self, separator: str = "the widest separator through the origin") -> Text:
        """R, the margin γ of some separator, and the bound that they give."""
        return Text(
            f"On the rows {self.rows}, the longest has length R ",
            equal_to(self.radius),
            f", and {separator} has the margin γ ",
            equal_to(self.gamma),
            f". So {_LEARNERS[self.rows]} that starts from zero makes at most ",
            Formula("(R/γ)^2", r"(R/\gamma)^2"),
            f" mistakes: {readable(self.mistakes)}.",
        )


@timed("finding the perceptron's mistake bound")
def mistake_bound(
    data: Dataset, no_bias: bool = False, kernel: PolynomialKernel | None = None
) -> MistakeBound | None:
    """The perceptron's mistake bound, or None if the examples are not separable or there are none.

    >>> from hypspace import truth_table
    >>> mistake_bound(truth_table("a and b")).mistakes
    51
    """
    if not len(data):
        return None
    rows, gram, scale = _vectors(data, kernel)
    measured_on = _MAPPED if kernel else _PLAIN if no_bias else _EXTENDED
    if measured_on == _EXTENDED:
        rows = np.c_[rows, integers([-math.isqrt(scale)] * len(data))]
    squared = min_norm_point([rows * np.where(data.positive, 1, -1)[:, None]], gram=gram).squared
    squares = (rows.astype(object) ** 2).sum(axis=1) if gram is None else gram.diagonal()
    radius = Length(Fraction(int(squares.max()), scale))
    return MistakeBound(radius, Length(squared / scale), measured_on) if squared else None


@dataclass(frozen=True)
class GivenMargin:
    """How far a threshold rule's boundary is from the examples. `scores` holds y(w·x - θ) for each.

    There is no `margin` if some row is on the wrong side, and no `mistake_bound` unless the margin is above
    zero. If θ is zero, `no_bias_bound` is that of a perceptron without a bias.
    """

    data: Dataset
    scores: tuple[Fraction, ...]
    norm: Length
    margin: Length | None
    mistake_bound: MistakeBound | None
    no_bias_bound: MistakeBound | None

    def blocks(self, limit: int = SHOWN) -> Iterator[Block]:
        """The margin and the bounds, and then each row's distance."""
        yield Heading("Margin")
        row = self.data.numbers[self.scores.index(min(self.scores))]
        if self.margin is None:
            signed = self._distance(min(self.scores))
            yield Text(f"There is none: row {row} is on the wrong side, at the signed distance ", signed, ".")
        else:
            yield Text(
                f"The margin, the distance to the nearest row ({row}), is ", self.margin.formula(), "."
            )
        if self.margin and not self.mistake_bound:
            yield Text(
                "That row is on the boundary, so no mistake bound follows; move θ between the classes."
            )
        if self.no_bias_bound:
            yield self.no_bias_bound.text("this separator")
        if self.mistake_bound:
            yield self.mistake_bound.text("w' = (w, θ)")
        norm = equal_to(self.norm)
        yield Text("A row's distance is y(w·x − θ)/‖w‖, where y is 1 or −1 and ‖w‖ ", norm, ".")
        scores = self.scores[:limit]
        columns = {"y(w·x − θ)": list(map(decimal, scores)), "distance": list(map(self._distance, scores))}
        yield from example_table(self.data, columns, limit)  # type: ignore[arg-type]

    def _distance(self, score: Fraction) -> Inline:
        return Length(score**2 / self.norm.squared).formula(negative=score < 0)


@timed("measuring the margin")
def margin_of(rule: Rule, data: Dataset) -> GivenMargin:
    """The margin of a bound threshold rule. A term that is not a column, such as x^2, counts as one more.

    >>> from hypspace import parse_rule, truth_table
    >>> data = truth_table("a and b")
    >>> found = margin_of(parse_rule("2*a + 2*b >= 3", data.domain), data)
    >>> found.margin, found.mistake_bound.mistakes
    (√2/4 ≈ 0.3536, 51)
    """
    form = rule if isinstance(rule, Threshold) else counting_form(rule)
    if form is None or form.comparison not in ("<", "<=", ">", ">="):
        raise InputError(f"{rule} has no margin, as it is no threshold rule; write one such as 2*a - b >= 1")
    # This opens any sums in its terms, and takes their numbers across to the threshold.
    form, encoding = compared(added(form.terms), form.comparison, Number(form.bound)), Encoding(data.domain)
    weights = encoding.weights_in(form)
    norm = Fraction(sum(weight**2 for weight in weights.values()))
    if not norm or not len(data):
        raise InputError("a margin needs a weight that is not zero, and at least one labelled row")

    totals, scale = scaled_scores(form.terms, form.bound, data.domain, data.codes)
    signed = np.where(data.positive == (">" in form.comparison), totals, -totals)
    scores = tuple(Fraction(total, scale) for total in signed)
    # The table's own columns are squared in integers, which is much quicker than in fractions.
    own = (encoding.whole(data.codes).astype(object) ** 2).sum(axis=1) * Fraction(1, encoding.denominator**2)
    others = (measure(term, data.domain, data.codes) ** 2 for term in weights.keys() - encoding.quantities)
    least, longest = min(scores), Fraction(sum(others, own).max())
    margin = Length(least**2 / norm) if least >= 0 else None
    with_bias = without = None
    if margin and least:
        with_bias = MistakeBound(Length(longest + 1), Length(least**2 / (norm + form.bound**2)), _EXTENDED)
        without = None if form.bound else MistakeBound(Length(longest), margin, _PLAIN)
    return GivenMargin(data, scores, Length(norm), margin, with_bias, without)
