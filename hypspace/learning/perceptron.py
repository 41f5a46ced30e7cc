"""The perceptron (Rosenblatt, 1958), which adds to its weights after each mistake.

It works on x' = (x, -1) and w' = (w, θ), so the score w'·x' is w·x - θ. It is exact: the rows and the weights
are each held times a scale that makes them whole.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import count
from typing import Any

import numpy as np

from hypspace.data import Dataset
from hypspace.errors import option
from hypspace.learning.learned import Floats, Unit, show
from hypspace.learning.passes import Bound, Online, Run
from hypspace.learning.settings import Settings
from hypspace.limits import MOST_PASSES, PLOTTED_STEPS, STEP_COLUMNS
from hypspace.linear.columns import Encoding, column_names
from hypspace.linear.evidence import Certificate, find_evidence
from hypspace.linear.figures import of_kernel
from hypspace.linear.kernels import DualForm, PolynomialKernel
from hypspace.linear.margins import kernel_variables, mistake_bound
from hypspace.report import Block, Heading, Inline, Label, Line, Plot, Points, Region, Table, Text, Tone
from hypspace.report.blocks import Layer, Point
from hypspace.report.numbers import readable
from hypspace.report.result import facts_of
from hypspace.report.text import and_more
from hypspace.solvers.integers import Integers, floats, largest, scale_to_integers

# The rows, and the steps, up to which each is drawn with its number in weight space.
NUMBERED = 12


def perceptron(data: Dataset, settings: Settings) -> Run:
    """On each mistake, add the row to the weights if it is positive, and subtract it if not.

    >>> from hypspace import truth_table
    >>> run = perceptron(truth_table("a and b"), Settings())
    >>> len(run.mistaken), [int(weight) for weight in run.weights]
    (18, [3, 2, 4])
    """
    rows, row_scale = _extended(data, settings)
    run = Run(data, settings, settings.first_weights([Fraction(0)] * rows.shape[1]))
    (*start, rate), scale = scale_to_integers([*run.start, Fraction(settings.rate or 1, row_scale)])
    weights = np.array(start, object)

    # Machine integers are several times faster, if no score can pass them even with every visit a mistake.
    visits, size = len(rows) * (settings.passes or MOST_PASSES), max(largest(rows), 1)
    if (largest(weights) + visits * rate * size) * size * len(weights) < 2**63:
        rows, weights = rows.astype(np.int64), weights.astype(np.int64)

    for index, y in run.visits(weights):
        score = int(weights.dot(rows[index]))
        if mistake := settings.guess(score, "mistake") != y:
            run.mistaken.append(index)
            weights += rate * y * rows[index]
        if run.keeps(mistake):
            run.keep(index, Fraction(score, scale * row_scale), _divided(weights, scale), mistake)
    run.weights = _divided(weights, scale)
    return run


def _extended(data: Dataset, settings: Settings) -> tuple[Integers, int]:
    """The rows x' = (x, -1), or (x, 0) with no bias, times a scale that makes them whole; and that scale."""
    encoding = Encoding(data.domain)
    bias = np.full(len(data), 0 if settings.no_bias else -encoding.denominator, object)
    return np.c_[encoding.whole(data.codes).astype(object), bias], encoding.denominator


def _divided(weights: Integers, scale: int) -> tuple[Fraction, ...]:
    return tuple(Fraction(weight, scale) for weight in weights.tolist())


def kernel_perceptron(data: Dataset, settings: Settings, kernel: PolynomialKernel) -> Run:
    """The dual form (Aizerman, Braverman and Rozonoer, 1964), which never writes the weights out.

    If row i has been a mistake α_i times, the score of x is Σ α_i y_i K(x_i, x). The kernel's constant term
    takes the place of θ.
    """
    encoding, run = Encoding(data.domain), Run(data, settings, ())
    rows, scores = encoding.whole(data.codes), np.zeros(len(data), object)
    unit = Fraction(settings.rate or 1, encoding.denominator ** (2 * kernel.degree))
    for index, y in run.visits(scores):
        score = scores[index]
        if mistake := settings.guess(score, "mistake") != y:
            run.mistaken.append(index)
            # α of this row grows by 1, and so every row's score by y·K.
            scores += y * kernel.values(rows, rows[index], encoding.denominator)
        if run.keeps(mistake):
            run.keep(index, score * unit, (), mistake)
    return run


@dataclass(frozen=True, repr=False)
class Perceptron(Online):
    """A run of the perceptron, with its weights as a sum of rows and as a path."""

    @cached_property
    def duals(self) -> dict[int, int]:
        """For each row's number, the mistakes that were made on it."""
        counts = Counter(self.data.numbers[list(self.run.mistaken)].tolist())
        return {row: counts[row] for row in self.data.numbers.tolist()}

    def details(self) -> Iterator[Block]:
        w, theta = ("w₀ + ", "θ₀ − ") if any(self.run.start) else ("", "−")
        threshold = "" if self.no_bias else f" and θ = {theta}{self.dual_sum}"
        yield from self.show_duals(f"w = {w}{self.dual_sum} x{threshold}")
        yield from super().details()
        yield from weight_space(self.run)

    @property
    def dual_sum(self) -> str:
        """Σ α y, times any rate."""
        rate = self.run.settings.rate or 1
        return "Σ α y" if rate == 1 else f"{show(rate)} Σ α y"

    def show_duals(self, hypothesis: str) -> Iterator[Block]:
        """The duals, under the hypothesis in terms of them."""
        if self.limit:
            yield Heading("The dual form")
            yield Text(f"α counts the mistakes on each row. With y = 1 or −1, {hypothesis}.")
            is_short = len(self.duals) <= self.limit
            used = [[str(row), f"{count:,}"] for row, count in self.duals.items() if count or is_short]
            yield Table(["row", "α"], used[: self.limit], align="rr")
            yield from and_more(len(used) - self.limit, "row with mistakes", "rows with mistakes")

    def facts(self) -> dict[str, Any]:
        return super().facts() | facts_of(self, "duals")


@dataclass(frozen=True, repr=False)
class KernelPerceptron(Perceptron):
    """A run in the dual form. Its steps have no weights, and its rule is the dual form multiplied out."""

    form: DualForm = field(kw_only=True)
    score_name = "score"

    def with_weights(self, header: list[str], lines: list[list[Inline]], steps: Sequence[Any]) -> Table:
        counts: Counter[int] = Counter()
        few = len(self.duals) <= STEP_COLUMNS
        for step, line in zip(steps, lines, strict=True):
            row = int(self.data.numbers[step.index])
            counts[row] += step.mistake
            line += [str(counts[each]) for each in (self.duals if few else [row])]
        header += [f"α{row}" for row in self.duals] if few else ["its α"]
        return Table(header, lines, align="r" * len(header))

    def details(self) -> Iterator[Block]:
        yield from self.show_duals(f"the score of x is {self.dual_sum} K(row, x)")
        yield from kernel_variables(self.form, self.limit)
        yield from of_kernel(self.form)


def run_perceptron(data: Dataset, settings: Settings) -> Perceptron:
    """Run the perceptron on the columns of a dataset."""
    kernel, rate, strict = settings.kernel, settings.rate or Fraction(1), settings.zero == "negative"
    variant = " with no bias" if settings.no_bias else ""
    if kernel:
        variant = f" with the kernel K(x, z) = (x·z + 1)^{kernel.degree}, whose 1 stands for the bias"
    method = (
        f"The perceptron{variant}, from {'the given weights' if settings.start else 'zero'}, at rate "
        f"{show(rate)}, {settings.order}. {settings.zero_sentence('mistake')}"
    )
    advice = f"So the perceptron converges in the end; give it more {option('passes')}."
    bound = partial(_bound, data, settings)
    if kernel is None:
        run = perceptron(data, settings)
        unit = Unit.over(Encoding(data.domain), run.weights, strict)
        return Perceptron.of(run, method, advice, bound, unit=unit)
    run = kernel_perceptron(data, settings, kernel)
    counts = sorted(Counter(run.mistaken).items())
    form = DualForm(kernel, data, {index: rate * (n if data.positive[index] else -n) for index, n in counts})
    terms, constant = form.polynomial()
    unit = Unit(column_names(terms), tuple(terms), (*terms.values(), -constant), is_exact=True, strict=strict)
    return KernelPerceptron.of(run, method, advice, bound, unit=unit, form=form)


def _bound(data: Dataset, settings: Settings) -> Bound | None:
    """The mistake bound of a run that starts from zero on separable rows (Novikoff, 1962)."""
    if any(settings.start or ()):
        return None
    # A linear program rules a bound out far sooner than the search for the margin would.
    if settings.kernel is None and isinstance(find_evidence(data, settings.no_bias), Certificate):
        return None
    if (bound := mistake_bound(data, settings.no_bias, settings.kernel)) is None:
        return None
    most = bound.mistakes
    return Bound(most, Text(f"In any order it makes at most ⌊(R/γ)²⌋ = {readable(most)} mistakes."))


def weight_space(run: Run) -> Iterator[Plot]:
    """The figure, if there are two or three weights. θ is one of them, unless there is no bias."""
    data, settings = run.data, run.settings
    axes = [f"weight of {name}" for name in Encoding(data.domain).names]
    if not settings.no_bias:
        axes.append("θ")
    if len(axes) not in (2, 3):
        return
    rows, scale = _extended(data, settings)
    if largest(rows) > 10**100 * scale:
        return
    signed = floats(rows[:, : len(axes)], scale) * np.where(data.positive, 1, -1)[:, None]
    moves = signed[run.mistaken[:PLOTTED_STEPS]] * float(settings.rate or 1)
    path = np.vstack([np.array(run.start[: len(axes)], float), moves]).cumsum(axis=0)
    layers = list(_constraints(data, signed, 1.3 * abs(path).max() or 1)) if len(axes) == 2 else []
    is_whole = len(run.mistaken) <= PLOTTED_STEPS
    layers += [
        Line(path.tolist(), Tone.STRONG, "path" if is_whole else f"first {PLOTTED_STEPS:,} updates"),
        Points(path[:1].tolist(), Tone.QUIET, "start"),
        Points(path[-1:].tolist(), Tone.STRONG, "last weights" if is_whole else "", ringed=True),
    ]
    if len(moves) <= NUMBERED:
        layers += (
            Label(point, words, Tone.STRONG, beside=True) for point, words in _named(path[1:], count(1))
        )
    alt = "The weights after each mistake, as a path through weight space."
    yield Plot("weights", alt, axes, layers, equal_scales=len(axes) == 2)


def _constraints(data: Dataset, signed: Floats, reach: float) -> Iterator[Layer]:
    """Within a square, the weights that get every row right, and for each row the line where it scores 0."""

    def on_square(directions: Floats) -> Floats:
        return reach * np.round(directions / abs(directions).max(axis=1, keepdims=True), 12)

    # Such weights are within a right angle of each row y·x, so those rows leave a gap of over half a turn.
    angles, is_drawn = np.sort(np.arctan2(signed[:, 1], signed[:, 0])), signed.any(axis=1)
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    if is_drawn.all() and gaps.max() > np.pi + 1e-9:
        arc = angles[gaps.argmax()] + np.linspace(1.5 * np.pi, gaps.max() + np.pi / 2, 200)
        wedge = [[0, 0], *on_square(np.c_[np.cos(arc), np.sin(arc)]).tolist()]
        yield Region(wedge, Tone.POSITIVE, "consistent weights")
    if len(data) <= NUMBERED:
        ends = on_square(signed[is_drawn, ::-1] * [-1, 1])
        for place, ((x, y), rows) in enumerate(_named(ends, data.numbers[is_drawn])):
            yield Line([(-x, -y), (x, y)], Tone.QUIET, "" if place else "a row scores 0", dashed=True)
            yield Label((x, y), f"row {rows}", Tone.QUIET, beside=True)


def _named(points: Floats, numbers: Iterable[int]) -> list[tuple[Point, str]]:
    """Each distinct point, with the numbers of all that fall on it."""
    names: dict[Point, list[str]] = {}
    for point, number in zip(points.tolist(), numbers, strict=False):
        names.setdefault(tuple(point), []).append(str(number))
    return [(point, ", ".join(dict.fromkeys(words))) for point, words in names.items()]
