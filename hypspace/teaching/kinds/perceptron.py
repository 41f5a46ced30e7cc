"""The perceptron's weights after some rows, and the widest margin."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from hypspace.data import Dataset
from hypspace.errors import InputError, listing
from hypspace.learning.passes import Run
from hypspace.learning.perceptron import perceptron
from hypspace.learning.settings import Settings
from hypspace.limits import SHOWN
from hypspace.linear.columns import Encoding
from hypspace.linear.margins import Margin, mistake_bound, widest_margin
from hypspace.report import Block, Table, Text, decimal, plural
from hypspace.teaching.answers.weights import read_separator
from hypspace.teaching.fields import NumberKey
from hypspace.teaching.kinds.separating import BIAS_SIGN
from hypspace.teaching.kinds.shared import Rounded, columns_note
from hypspace.teaching.marks import Caveat, KnownMistake, NoAnswer, Wrong
from hypspace.teaching.question import ExistenceQuestion, Question, rows_named

# Rows that a student can be asked to run the perceptron on.
PERCEPTRON_ROWS = 1_000

# The weights, and then the threshold.
Numbers = tuple[Fraction, ...]

_AT_ZERO = {
    "mistake": "is always a mistake",
    "positive": "predicts positive",
    "negative": "predicts negative",
}


class PerceptronWeights(Question, name="perceptron"):
    """Run the perceptron by hand. The rows are taken in order, and from the top again if `after` is more."""

    syntax = "the weights in column order and the threshold, as `w = (…), θ = …`"
    answer_lines = 4

    after: Annotated[int, Field(ge=1, le=PERCEPTRON_ROWS)] | None = None
    rate: NumberKey = Fraction(1)
    start: tuple[NumberKey, ...] | None = None
    zero: Literal["mistake", "positive", "negative"] = "mistake"
    bias: bool = True

    def check_keys(self) -> None:
        if self.rate <= 0:
            raise InputError("rate: give a number above 0")
        names = [*self.encoding.names, "the threshold"] if self.bias else self.encoding.names
        if self.start is not None and len(self.start) != len(names):
            raise InputError(f"start: give one number for each of {listing(names)}")

    @property
    def encoding(self) -> Encoding:
        return Encoding(self.table.domain)

    @property
    def form(self) -> str:
        return super().form if self.bias else "Answer with the weights in column order, as `w = (…)`."

    @cached_property
    def visited(self) -> Dataset:
        """The rows in the order that they are taken."""
        return self.data.take(np.arange(self.after or len(self.data)) % len(self.data))

    @property
    def first(self) -> Numbers:
        """The weights and the threshold at the start."""
        given = self.start or ()
        return given + (Fraction(0),) * (len(self.encoding.names) + 1 - len(given))

    def ask(self) -> str:
        count, rate = len(self.visited), "" if self.rate == 1 else f"{decimal(self.rate)}·"
        rows = "each row once" if count == len(self.data) else f"the first {plural(count, 'row')}"
        if count > len(self.data):
            rows = f"{count:,} rows, going back to the first after the last"
        score, threshold = ("w·x − θ", f" and takes {rate}y from θ") if self.bias else ("w·x", "")
        return (
            f"Run the perceptron from {self.write(self.first)} on {rows}, in order. With y = 1 for a "
            f"positive row and −1 for a negative one, a mistake adds {rate}y·x to w{threshold}. "
            f"A score {score} of 0 {_AT_ZERO[self.zero]}.{columns_note(self.data.domain)} "
            "What are the weights then?"
        )

    def _run(self, zero: str, bias: bool) -> Run:
        rows, start = self.visited, self.first if bias else self.first[:-1]
        settings = Settings(
            rate=self.rate, passes=1, zero=zero, start=start, no_bias=not bias, limit=len(rows)
        )
        return perceptron(rows, settings)

    @cached_property
    def run(self) -> Run:
        return self._run(self.zero, self.bias)

    def solve(self) -> str:
        return self.write(self.run.weights)

    def parse(self, text: str) -> Numbers:
        rule = read_separator(text, self.data, threshold=None if self.bias else Fraction(0))
        if "<" in rule.comparison:
            raise InputError("a perceptron says positive above its threshold, not below it")
        weights = self.encoding.weights_in(rule)
        if others := list(weights)[len(self.encoding.names) :]:
            raise InputError(f"{others[0]} is not a column")
        return (*weights.values(), rule.bound)

    def write(self, answer: Sequence[Fraction]) -> str:
        threshold = f", θ = {decimal(answer[-1])}" if self.bias or answer[-1] else ""
        return f"w = ({', '.join(map(decimal, answer[:-1]))}){threshold}"

    def judge(self, answer: Numbers) -> str:
        names = [*(f"the weight of {name}" for name in self.encoding.names), "the threshold"]
        for name, given, true in zip(names, answer, self.run.weights, strict=True):
            if given != true:
                raise Wrong(f"{name} is not {decimal(given)}")
        return f"it makes {plural(len(self.run.mistaken), 'mistake')}"

    def mistakes(self, answer: Numbers) -> Iterator[KnownMistake]:
        if answer == (*self.run.weights[:-1], -self.run.weights[-1]):
            yield BIAS_SIGN
        for zero in _AT_ZERO:
            if answer == self._run(zero, self.bias).weights:
                yield KnownMistake("zero score", f"that is the run in which a score of 0 {_AT_ZERO[zero]}")
        if answer == self._run(self.zero, bias=False).weights:
            yield KnownMistake("no bias", "that is the run in which the threshold never changes")

    def argument(self) -> Iterator[Block]:
        shown = len(self.encoding.names) + self.bias
        rows = [
            [str(self.visited[step.index].number), *map(decimal, (step.score, *step.weights[:shown]))]
            for step in self.run.steps
        ]
        if not rows:
            yield Text("It makes no mistake, so nothing changes.")
            return
        which = "they are" if len(rows) <= SHOWN else f"are the last {SHOWN}"
        yield Text(f"Only a mistake changes the weights. Here {which}, each with the weights after it.")
        names = [*(f"w for {name}" for name in self.encoding.names), "θ"]
        yield Table(["row", "score", *names[:shown]], rows[-SHOWN:], "r" * (shown + 2))

    def doubts(self) -> Iterator[Caveat]:
        if self.run.weights == self.first:
            yield Caveat("premise", "the weights end as they start")


class WidestMargin(Rounded, ExistenceQuestion, name="margin"):
    """The distance from the widest separator to the nearest examples."""

    def ask(self) -> str:
        return (
            "What is the largest margin that a separator of the examples can have? The margin is the "
            f"distance from the separator to the nearest example.{columns_note(self.data.domain)}"
        )

    @cached_property
    def margin(self) -> Margin:
        if self.data.positive.all() or not self.data.positive.any():
            raise NoAnswer("the examples are all of one class")
        if not isinstance(widest := widest_margin(self.data), Margin):
            raise NoAnswer("the examples are not linearly separable")
        return widest

    @property
    def value(self) -> Fraction:
        return Fraction(self.margin.value)

    def solve(self) -> str:
        return self.rounded()

    def judge(self, answer: Fraction) -> str:
        super().judge(answer)
        return f"it is {self.margin.formula()}"

    def mistaken_values(self) -> Iterator[tuple[float, KnownMistake]]:
        value = float(self.value)
        yield 2 * value, KnownMistake("width", "that is the width between the classes, twice the margin")
        yield value**2, KnownMistake("squared", "that is the square of the margin")
        if bound := mistake_bound(self.data):
            text = "that is the margin of the perceptron's bound, which counts the threshold as a weight"
            yield bound.gamma.value, KnownMistake("threshold in the norm", text)

    def argument(self) -> Iterator[Block]:
        nearest, separator = rows_named(self.margin.support), self.margin.separator
        yield Text("The widest separator is ", separator.rule.formula(), ".")
        scores = separator.scores(self.data.rows(self.margin.support))
        gap, length = abs(scores[0] - separator.threshold), sum(each**2 for each in separator.terms.values())
        distance = f"|w·x − θ| / |w| = {decimal(gap)} / √{length}"
        yield Text(f"It is nearest to {nearest}, at a distance of {distance} = ", self.margin.formula(), ".")
