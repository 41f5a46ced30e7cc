"""What a learner returns: a hypothesis that labels examples, and the steps that found it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, DatasetResult
from hypspace.data.dataset import deck, examples_in_view
from hypspace.errors import InputError, LimitError, listing
from hypspace.limits import PLOTTED_STEPS, SHOWN, timed
from hypspace.linear.columns import Encoding
from hypspace.linear.figures import of_boundary
from hypspace.logic import Truths, scaled_scores
from hypspace.logic.rules import Quantity, Rule, Threshold
from hypspace.report import Block, Deck, Heading, Table, Text, Tone, and_more, decimal, plural, slides_of
from hypspace.report.result import Record, facts_of
from hypspace.trees.predict import is_table, rows_to_predict

Floats = NDArray[np.float64]

# From floating-point weights, a score this near to zero is a zero that rounding has moved.
ROUNDING = 1e-8
# An exact number with a longer denominator is rounded where people read it.
_READABLE = 10**6
_DECIMALS = (4, 6, 8, 12, 20, 40, 120)

T = TypeVar("T")


@dataclass(frozen=True)
class AskedPrediction(Record):
    """An instance, the class that a hypothesis gives it, and its score under a threshold unit."""

    instance: tuple[str, ...]
    score: Fraction | float | None
    prediction: str


@dataclass(frozen=True, repr=False)
class Learned(DatasetResult):
    """A hypothesis learned from `data`. `method` says how, in a sentence.

    `steps` led to it, and a learner that takes a row at a time counts its `mistakes` on the way. The
    hypothesis is a threshold `unit`, unless a subclass has its own way to classify. If learning ended with no
    hypothesis, `failure` says why. `learn` sets the last three fields, which only the report needs.
    """

    title = "Learning a hypothesis"

    data: Dataset
    method: str
    _: KW_ONLY
    steps: tuple[Any, ...] = ()
    mistakes: int | None = None
    unit: "Unit | None" = None
    failure: str | None = None
    asked: tuple[AskedPrediction, ...] = ()
    no_bias: bool = False
    limit: int = field(default=SHOWN, compare=False)

    def accepts(self, data: Dataset) -> Truths:
        """For each of some examples, whether the hypothesis says that it is positive."""
        assert self.unit
        return self.unit.accepts(data)

    def outputs(self, data: Dataset) -> Floats:
        """Graded answers, where 0 is negative and 1 positive. The squared loss is on these."""
        return self.accepts(data).astype(float)

    def is_wrong(self, data: Dataset) -> Truths:
        """For each of some examples that it can classify, whether the hypothesis gives it another class."""
        return self.accepts(data) != data.positive

    def cannot_classify(self, data: Dataset) -> Truths:
        """For each of some examples, whether it lacks a value that the hypothesis needs."""
        return np.asarray((data.codes < 0).any(axis=1))

    @timed("predicting")
    def predict(self, instance: Any, *, unlabelled: bool = False) -> Any:
        """The class of an instance, such as `"Sunny, Warm"` or `"0110"`; or a list of them for a `Dataset`.

        That list follows the examples; with `unlabelled`, or if no row has a label, the rows without one.
        """
        if self.failure:
            raise InputError(f"there is no hypothesis to predict with: {self.failure}")
        self.data.target.require_positive()
        if not is_table(instance):
            return self.answer(instance).prediction
        rows = rows_to_predict(instance, unlabelled)
        for feature in self.data.domain:
            if type(rows.domain[feature.name]) is not type(feature):
                raise InputError(
                    f"{feature.name} was read otherwise in these rows; load them with like=training_data"
                )
        if len(lost := rows.numbers[self.cannot_classify(rows)]):
            raise InputError(f"row {listing(lost)} cannot be classified: a value is missing or new")
        return list(map(self.data.target.spell, self.accepts(rows).tolist())) if len(rows) else []

    def answer(self, instance: Any) -> AskedPrediction:
        """What the hypothesis says of one instance."""
        values = self.data.domain.instance(instance)
        row = Dataset.from_rows(self.data.domain.including([values]), [values], [True])
        prediction = self.data.target.spell(bool(self.accepts(row)[0]))
        score = self.unit.score(row) if self.unit else None
        return AskedPrediction(tuple(self.data.domain.spell(values)), score, prediction)

    @cached_property
    def rule(self) -> Rule | None:
        """The hypothesis in the rule language, if it has a short form there."""
        return self.unit.rule(self.data) if self.unit else None

    @property
    def weights(self) -> dict[str, Fraction | float] | None:
        """The weight of each column, if the hypothesis is a threshold unit."""
        return dict(zip(self.unit.names, self.unit.values[:-1], strict=True)) if self.unit else None

    @property
    def threshold(self) -> Fraction | float | None:
        """θ, if the hypothesis is a threshold unit."""
        return self.unit.values[-1] if self.unit else None

    @property
    def step_count(self) -> int:
        """How many steps were taken. A long run keeps only the first."""
        return len(self.steps)

    @cached_property
    @timed("counting the errors")
    def wrong_rows(self) -> tuple[int, ...]:
        """The numbers of the training rows that the hypothesis labels wrongly."""
        return tuple(self.data.numbers[self.is_wrong(self.data)].tolist())

    @property
    def errors(self) -> int | None:
        """The number of training rows that the hypothesis labels wrongly."""
        return None if self.failure else len(self.wrong_rows)

    def outcome(self) -> Iterable[Block]:
        """How learning ended."""
        return ()

    def working(self) -> Iterable[Block]:
        """The report of the steps."""
        return ()

    def details(self) -> Iterator[Block]:
        """What follows the steps in the report: any weights, and their boundary."""
        if (unit := self.unit) is None:
            return
        yield Heading("Weights")
        *weights, threshold = map(show, unit.values)
        rows = [[name, weight] for name, weight in zip(unit.names, weights, strict=True)][: self.limit]
        yield Table(["column", "weight"], [*rows, [Text("threshold", tone=Tone.STRONG), threshold]], "lr")
        yield from and_more(len(weights) - len(rows), "column")
        if unit.quantities == Encoding(self.data.domain).quantities:
            yield from of_boundary(unit.numbers[:-1], unit.numbers[-1], self.data, self.no_bias)

    def hypothesis(self) -> Iterator[Block]:
        """The rule, its errors, and what it says of the instances that were asked about."""
        yield Heading("Hypothesis")
        if self.rule is not None:
            yield self.rule.formula()
        examples, wrong = plural(len(self.data), "training example"), self.wrong_rows
        if wrong:
            which = (
                f": {'rows' if len(wrong) > 1 else 'row'} {listing(wrong, self.limit)}" if self.limit else ""
            )
            yield Text(f"It is wrong on {len(wrong):,} of {examples}{which}.", tone=Tone.NEGATIVE)
        else:
            yield Text(f"It fits {'all' if len(self.data) > 1 else 'the'} {examples}.", tone=Tone.POSITIVE)
        if self.asked:
            yield Heading("Predictions")
            rows = [
                [", ".join(each.instance), "" if each.score is None else show(each.score), each.prediction]
                for each in self.asked
            ]
            table = Table(["instance", "score", "prediction"], rows, align="lr")
            yield table if self.unit else table.only([0, 2])

    def __repr__(self) -> str:
        outcome = self.failure or f"{self.rule or 'a hypothesis'}, with {plural(self.errors, 'error')}"
        return f"<{outcome}>"

    def _slides(self) -> Deck:
        return deck(self.title, self.data, slides_of(self.title, self.blocks(), examples_in_view(self.data)))

    def blocks(self) -> Iterator[Block]:
        yield Text(self.method)
        yield from self.outcome()
        if not self.failure:
            yield from self.hypothesis()
        yield from self.working()
        yield from self.details()

    def facts(self) -> dict[str, Any]:
        wrong = None if self.failure else list(self.wrong_rows)
        facts = facts_of(self, "method", "rule", "weights", "threshold", "mistakes", "errors")
        steps = list(map(self.step_facts, self.steps[: self.limit]))
        omitted = {"steps": self.step_count - len(steps)} if len(steps) < self.step_count else {}
        return facts | {"wrong_rows": wrong, "steps": steps, "omitted": omitted} | facts_of(self, "asked")

    def step_facts(self, step: Any) -> dict[str, Any]:
        """A step for JSON."""
        return dict(step.facts())

    def show_steps(self, heading: str, table: Table) -> Iterator[Block]:
        """A table of the first steps, and how many more there are."""
        if table.rows:
            yield Heading(heading)
            yield table
            yield from and_more(self.step_count - len(table.rows), "step")

    def to_dict(self) -> dict[str, Any]:
        facts = super().to_dict()
        if self.failure:
            facts["incomplete"].append({"key": "errors", "reason": self.failure})
        return facts


def thinned(steps: Sequence[T]) -> list[T]:
    """The steps to draw a line through: all of a short run, or the first and a spread of the rest."""
    if len(steps) <= PLOTTED_STEPS:
        return list(steps)
    spread = np.linspace(PLOTTED_STEPS // 2, len(steps) - 1, PLOTTED_STEPS // 2).astype(int)
    return [*steps[: PLOTTED_STEPS // 2], *(steps[index] for index in spread)]


@dataclass(frozen=True)
class Unit:
    """`w·x >= θ`, or `>` if `strict`. `numbers` holds w and then θ, from exact arithmetic or not."""

    names: tuple[str, ...]
    quantities: tuple[Quantity, ...]
    numbers: tuple[Fraction, ...]
    is_exact: bool
    strict: bool = False

    @classmethod
    def over(cls, encoding: Encoding, numbers: Sequence[Any], strict: bool = False) -> "Unit":
        """The unit that weighs the columns of an encoding."""
        is_exact = not isinstance(numbers[-1], float)
        return cls(encoding.names, encoding.quantities, tuple(map(Fraction, numbers)), is_exact, strict)

    @property
    def values(self) -> tuple[Fraction | float, ...]:
        """The numbers as users get them: fractions only if they are exact."""
        return self.numbers if self.is_exact else tuple(map(float, self.numbers))

    def scores(self, data: Dataset) -> Floats:
        """w·x - θ for each example."""
        return to_floats(*self._totals(self.numbers, data))

    def score(self, data: Dataset) -> Fraction | float:
        """w·x - θ for the first example: a fraction only if it is exact."""
        totals, scale = self._totals(self.numbers, data)
        return Fraction(totals[0], scale) if self.is_exact else float(self.scores(data)[0])

    def accepts(self, data: Dataset) -> Truths:
        """For each example, whether the unit says that it is positive."""
        if not self.is_exact:
            return self.scores(data) > ROUNDING if self.strict else self.scores(data) >= -ROUNDING
        totals, _ = self._totals(self.numbers, data)
        return np.array(totals > 0 if self.strict else totals >= 0, bool)

    def rule(self, data: Dataset) -> Threshold:
        """The unit as a rule. Long numbers are rounded, as far as leaves every example's label as it is."""
        numbers = self.numbers
        if self.is_exact and all(number.denominator <= _READABLE for number in numbers):
            return self._threshold(numbers)
        said = self.accepts(data)
        for decimals in _DECIMALS:
            *weights, threshold = [round(number, decimals) for number in numbers]
            totals, scale = self._totals([*weights, Fraction(0)], data)
            # Rounding may push a row that lay on the boundary off it, so the threshold gives way.
            outermost, side = (max, ~said) if self.strict else (min, said)
            if side.any():
                threshold = outermost(threshold, Fraction(outermost(totals[side]), scale))
            # The totals are whole numbers.
            bound = threshold * scale
            if ((totals > math.floor(bound) if self.strict else totals >= math.ceil(bound)) == said).all():
                return self._threshold([*weights, threshold])
        return self._threshold(numbers)

    def _threshold(self, numbers: Sequence[Fraction]) -> Threshold:
        terms = tuple(term for term in zip(numbers[:-1], self.quantities, strict=True) if term[0])
        return Threshold(terms, numbers[-1], ">" if self.strict else ">=")

    def _totals(self, numbers: Sequence[Fraction], data: Dataset) -> tuple[NDArray[Any], int]:
        return scaled_scores(self._threshold(numbers).terms, numbers[-1], data.domain, data.codes)


def float_columns(quantities: Sequence[Quantity], data: Dataset) -> Floats:
    """A column for each quantity. The data may hold values that the quantities do not know."""
    terms = (((Fraction(1), quantity),) for quantity in quantities)
    columns = [to_floats(*scaled_scores(term, Fraction(0), data.domain, data.codes)) for term in terms]
    return np.array(columns).reshape(len(quantities), len(data)).T


def to_floats(numbers: NDArray[Any], scale: int = 1) -> Floats:
    """Exact numbers over a scale as floats, small enough to be squared and summed."""
    if abs(numbers).max(initial=0) > 10**100 * scale:
        raise LimitError(
            "a number is past 1e100, and this learner works in floating point; rescale the features"
        )
    return (numbers / scale).astype(float)


def show(number: Fraction | float) -> str:
    """A weight or a score for people: exact if that is short, and else with four decimals or digits.

    >>> show(Fraction(1, 32)), show(-0.123456), show(2.5e-9), show(Fraction(1, 3**20))
    ('0.03125', '-0.1235', '2.500e-09', '≈2.868e-10')
    """
    if isinstance(number, float):
        return f"{number + 0:.4f}" if not number or 1e-4 <= abs(number) < 1e7 else f"{number:.3e}"
    return decimal(number) if number.denominator <= _READABLE else f"≈{show(float(number))}"
