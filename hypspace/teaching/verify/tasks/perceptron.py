"""The perceptron: weights that separate a table which can be separated in a few passes."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import Any, ClassVar

from hypspace.teaching.verify.tables import AND_TABLE, TrialTable
from hypspace.teaching.verify.task import FittedModel, Objection, Task, UnreadableResult
from hypspace.textbook.perceptron import perceptron

# Students cap their passes, so only tables that need no more than this are tried.
MOST_PASSES = 10
Vector = Sequence[float]
# Whether an example with the label y (1 or -1) counts as a mistake, given its x, the weights and the bias.
IsMistake = Callable[[int, Vector, Vector, float], bool]


def _dot(w: Vector, x: Vector) -> float:
    return sum(map(operator.mul, w, x))


def _conventions(score: Callable[[Vector, Vector, float], float]) -> list[IsMistake]:
    """The tests of a score, where zero is a mistake, is positive, or is negative."""
    return [
        lambda y, *terms: y * score(*terms) <= 0,
        lambda y, *terms: (score(*terms) >= 0) != (y > 0),
        lambda y, *terms: (score(*terms) > 0) != (y > 0),
    ]


_CONVENTIONS = _conventions(lambda x, w, b: _dot(w, x) + b)


@dataclass(frozen=True)
class PerceptronAnswer:
    """The weights with the bias last, or an object's predictions, or both."""

    weights: Sequence[float] | None
    predictions: Sequence[bool | None] | None = None


@lru_cache(maxsize=8192)
def _train(examples: Any, is_mistake: IsMistake, passes: int, bias_step: int = 1) -> tuple[list[float], bool]:
    """The perceptron with a given test for a mistake, so that it can copy a student's errors.

    Returns the weights with the bias last, and whether a pass made no mistake.
    """
    w, b = [0.0] * len(examples[0][0]), 0.0
    for _ in range(passes):
        is_clean = True
        for x, positive in examples:
            y = 1 if positive else -1
            if is_mistake(y, x, w, b):
                w, b, is_clean = [a + y * c for a, c in zip(w, x, strict=True)], b + y * bias_step, False
        if is_clean:
            return [*w, b], True
    return [*w, b], False


def needs_few_passes(examples: Any) -> bool:
    """Whether the perceptron soon separates some examples, whichever side a zero score counts for."""
    return all(_train(examples, convention, MOST_PASSES)[1] for convention in _CONVENTIONS)


def _mistaken(rules: Sequence[IsMistake], passes: Sequence[int] = (20, 10, 100), bias_step: int = 1) -> Any:
    """The weights that a mistake can end with. They depend on the convention and on the number of passes."""
    return lambda table: (
        _train(table.examples, rule, count, bias_step)[0] for count in passes for rule in rules
    )


_ONE_PASS = _mistaken(_CONVENTIONS, passes=[1])


def _numbers(item: Any) -> list[float] | None:
    if isinstance(item, list):
        parts = list(map(_numbers, item))
        return None if None in parts else [number for part in parts for number in part or ()]
    return [float(item)] if isinstance(item, Real) and not isinstance(item, bool) else None


def _weights(result: Any, features: int, layout: str) -> list[float] | None:
    """The weights with the bias last."""
    numbers = _numbers(list(result.values()) if isinstance(result, dict) else result)
    if numbers is None or len(numbers) != features + 1:
        return None
    # Where the bias stands apart, it is plain which number it is.
    if isinstance(result, list) and features > 1 and len(result) == 2:
        is_last = len(_numbers(result[1]) or ()) == 1
        if is_last != ("after" in layout):
            return None
    numbers = numbers if "after" in layout else [*numbers[1:], numbers[0]]
    return [*numbers[:-1], -numbers[-1]] if "threshold" in layout else numbers


class PerceptronTask(Task):
    name = "perceptron"
    textbook_table = AND_TABLE
    companions = tuple(map(TrialTable.parse, ("00- 01+ 10+ 11+", "00+ 01+ 10- 11-", "00+ 01+ 10+ 11-")))
    starter = ("X", "y")
    inputs = (*Task.inputs[:3], {"X", "y column"}, {"file"}, {"label first"})
    extras = ("rate", "passes", "zero", "weights", "weights and bias", "width", "none")
    returns = "the weights and the bias, such as ([2, 1], -3)"
    layouts = tuple(
        f"the {b} comes {side} the weights" for b in ("bias", "threshold") for side in ("after", "before")
    )
    pieces = 2
    is_numeric = limits_passes = True
    order_matters = False
    mistakes: ClassVar = {
        "the bias is inside the dot product, as in w·(x + b)": _mistaken(
            _conventions(lambda x, w, b: _dot(w, x) + b * sum(w))
        ),
        "the bias is inside the dot product, as in (w + b)·x": _mistaken(
            _conventions(lambda x, w, b: _dot(w, x) + b * sum(x))
        ),
        "the bias is outside the label's product, as in y·(w·x) + b": _mistaken(
            [lambda y, x, w, b: y * _dot(w, x) + b <= 0]
        ),
        "the score leaves out the bias": _mistaken(_conventions(lambda x, w, b: _dot(w, x))),
        "it never updates the bias": _mistaken(_CONVENTIONS, bias_step=0),
        "it updates the bias the wrong way": _mistaken(_CONVENTIONS, bias_step=-1),
        "a score of zero never counts as a mistake, so the zero weights never change": _mistaken(
            [lambda *_: False]
        ),
        "it stops after one pass": _ONE_PASS,
    }

    def same(self, answer: PerceptronAnswer, other: Iterable[list[float]]) -> bool:
        """The learning rate only scales the weights."""

        def unit(weights: Sequence[float]) -> list[float]:
            return [weight / (max(map(abs, weights)) or 1) for weight in weights]

        own = answer.weights
        return own is not None and any(math.dist(unit(own), unit(each)) < 1e-6 for each in other)

    def is_telltale(self, mistake: str, roles: set[str]) -> bool:
        """A wrong call can stop the learning early, but cannot move the bias within a formula."""
        return "bias" in mistake

    def cases(self, table: TrialTable) -> Iterable[TrialTable]:
        is_fair = len(table.classes) == 2 and not table.is_contradictory and needs_few_passes(table.examples)
        return [table] if is_fair else []

    def deserves_more_passes(self, answer: PerceptronAnswer, table: TrialTable) -> bool:
        """Random or non-zero first weights need more passes than the book's."""
        return not self.same(answer, _ONE_PASS(table))

    def read(self, result: Any, table: TrialTable, layout: str) -> PerceptronAnswer:
        predictions = None
        if isinstance(result, FittedModel) and len(result.predictions or ()) == len(table.examples):
            predictions = list(map(table.read_label, result.predictions or ()))
            result = result.parts.get("result")
        weights = _weights(result, table.width, layout)
        if weights is None and predictions is None:
            raise UnreadableResult
        return PerceptronAnswer(weights, predictions)

    def judge(self, answer: PerceptronAnswer, table: TrialTable) -> Objection | None:
        if answer.predictions is not None:
            wrong = [said != y for said, (_, y) in zip(answer.predictions, table.examples, strict=True)]
        else:
            wrong = _misclassified(answer.weights or (), table)
        if not any(wrong):
            return None
        row = wrong.index(True) + 1
        return Objection("does-not-separate", f"The rows can be separated, but it gets row {row} wrong.")

    def expected(self, table: TrialTable) -> Any:
        *_, last = perceptron(table.examples)
        return {"weights": last.weights, "bias": -last.threshold}

    def steps(self, table: TrialTable) -> list[list[str]]:
        rows = [["pass", "mistake on row", "w·x + b", "new w", "new b"]]
        for index, visit in enumerate(perceptron(table.examples)):
            if visit.mistake:
                where = index // len(table.examples) + 1, visit.row
                rows.append(list(map(str, (*where, visit.score, visit.weights, -visit.threshold))))
        return rows


def _misclassified(weights: Sequence[float], table: TrialTable) -> list[bool]:
    """For each row, whether it is on the wrong side. A zero score may count for one class."""
    scores = [_dot(weights, (*x, 1)) for x, _ in table.examples]
    if not all(map(math.isfinite, scores)):
        return [True] * len(scores)
    tiny = 1e-9 * max(map(abs, weights))
    scored = list(zip(scores, (positive for _, positive in table.examples), strict=True))
    tied = [positive for score, positive in scored if abs(score) <= tiny]
    # With weights such as 0.1, rounding decides which side the student's own sum falls on.
    is_rounded = any(weight * 1024 % 1 for weight in weights)
    return [
        (positive != tied[0] and not is_rounded) if abs(score) <= tiny else (score > 0) != positive
        for score, positive in scored
    ]


TASK = PerceptronTask()
