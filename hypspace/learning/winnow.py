"""Winnow (Littlestone, 1988), which multiplies its weights after each mistake.

So a weight is its first value times a power of the rate, and only the exponent is kept. Floats suffice for
the sign of most scores. With whole inputs the rest are decided exactly, and the weights are fractions. A
fraction as an exponent makes them irrational, and they are then rounded.
"""

import math
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from hypspace.data import Dataset, NumericFeature
from hypspace.errors import Advice, InputError, LimitError, listing, option
from hypspace.learning.learned import ROUNDING, Floats, Unit, float_columns, show
from hypspace.learning.passes import Bound, Online, Run
from hypspace.learning.settings import Settings
from hypspace.linear.columns import Encoding
from hypspace.report import Text, Tone
from hypspace.solvers.cover import cheapest_cover
from hypspace.solvers.integers import as_mask

# The most passes by default. They are few, since exact weights may gain a digit with each mistake.
MOST_WINNOW_PASSES = 100
# The largest whole input for which Winnow's weights are kept as exact fractions.
WINNOW_EXPONENT = 64


# A run that overflows is refused.
@np.errstate(over="ignore", invalid="ignore")
def winnow(data: Dataset, settings: Settings) -> Run:
    """On a missed positive row, multiply each weight by 2 to the power of its input; on a negative, divide.

    So inputs of 1 double or halve their weights. With `eliminate`, a negative row sets those weights to zero.
    Weights start at 1, and the threshold is the number of columns. A rate takes the place of the 2.
    """
    encoding, rate = Encoding(data.domain), settings.rate or Fraction(2)
    rows = float_columns(encoding.quantities, data)
    *first, threshold = settings.first_weights([Fraction(1)] * rows.shape[1] + [Fraction(rows.shape[1] or 1)])
    if rate <= 1 or min([*first, threshold]) <= 0:
        wanted = f"a {option('rate')} above 1 and a {option('start')} above 0"
        raise InputError(f"Winnow multiplies its weights, so give {wanted}")
    is_exact = encoding.denominator == 1 and abs(rows).max(initial=0) <= WINNOW_EXPONENT
    run, exponents = Run(data, settings, (*first, threshold)), np.zeros(len(first))
    weights = rough_first = np.array(first, float)
    # The rate has to stay above 1 when it is rounded, so that the exponent -∞ gives a weight of 0.
    rough_rate, rough_threshold = max(float(rate), math.nextafter(1, 2)), float(threshold)

    def exact_weight(column: int) -> Fraction:
        return Fraction(0) if exponents[column] == -np.inf else first[column] * rate ** int(exponents[column])

    def exact_score(x: Floats) -> Any:
        return sum(exact_weight(column) * int(x[column]) for column in np.flatnonzero(x).tolist()) - threshold

    def reported() -> tuple[Any, ...]:
        if is_exact:
            return *map(exact_weight, range(len(first))), threshold
        return *weights.tolist(), rough_threshold

    for index, y in run.visits(exponents, MOST_WINNOW_PASSES):
        x = rows[index]
        score = float(weights @ x) - rough_threshold
        if abs(score) <= ROUNDING * (weights @ abs(x) if is_exact else 1):
            score = exact_score(x) if is_exact else 0.0
        mistake = settings.guess(score, "positive") != y
        if is_exact and run.keeps(mistake):
            score = exact_score(x)
        if mistake:
            run.mistaken.append(index)
            exponents += np.where(x > 0, -np.inf, 0) if settings.eliminate and y < 0 else y * x
            weights = rough_first * rough_rate**exponents
            if not weights.max(initial=0) <= rough_threshold * 1e100:
                advice = Advice("use {}, or a {} nearer to 1", rescale=..., rate=...)
                raise LimitError("a weight of Winnow has passed 1e100", advice)
        if run.keeps(mistake):
            run.keep(index, score, reported(), mistake)
    run.weights = reported()
    return run


def winnow_bound(run: Run) -> Bound:
    """The mistake bound for n columns of 0 and 1 with weights that start at 1, and a threshold θ >= 1.

    It needs a consistent disjunction of some k columns. With the factor α it is
    α/(α - 1)·n/θ + k(α + 1)(1 + log_α θ), or with elimination n/θ + kα(1 + log_α θ).

    Each missed positive row multiplies one of those k weights, which never fall and never pass αθ: that is at
    most k(1 + log_α θ) mistakes. Each adds at most (α - 1)θ to the total weight, which starts at n. Each
    missed negative row takes at least (1 - 1/α)θ from it, or θ with elimination, and it cannot go below 0.
    """
    data, encoding = run.data, Encoding(run.data.domain)
    *weights, threshold = run.start
    numbers = {value for each in data.domain if isinstance(each, NumericFeature) for value in each.values}
    if numbers - {0, 1} or set(weights) != {1} or threshold < 1:
        return _no_bound("inputs of 0 and 1, weights that start at 1, and θ of at least 1")
    ones = encoding.whole(data.codes) != 0
    rows = [as_mask(row) for row in ones[data.positive] & ~ones[~data.positive].any(axis=0)]
    if not all(rows):
        return _no_bound("a consistent disjunction of columns")
    chosen = cheapest_cover(rows, [1] * ones.shape[1]).chosen
    n, k, alpha = ones.shape[1], len(chosen), run.settings.rate or Fraction(2)
    promotions = k * (1 + math.log(threshold) / math.log1p(alpha - 1))
    if run.settings.eliminate:
        formula, bound = "n/θ + kα", n / threshold + alpha * promotions
    else:
        formula = "α/(α − 1)·n/θ + k(α + 1)"
        bound = alpha / (alpha - 1) * n / threshold + (alpha + 1) * promotions
    named = f" ({listing(encoding.names[column] for column in chosen)})" if chosen else ""
    text = Text(
        f"A disjunction of k = {k} of the n = {n} columns is consistent{named}. So with the factor α, "
        f"in any order, it makes at most {formula}(1 + log_α θ) = {round(bound, 2):g} mistakes."
    )
    # Rounding must not make the whole number too low.
    return Bound(math.floor(bound * (1 + 1e-12)), text)


def _no_bound(needs: str) -> Bound:
    return Bound(None, Text(f"Winnow's mistake bound does not apply: it needs {needs}.", tone=Tone.QUIET))


def run_winnow(data: Dataset, settings: Settings) -> Online:
    """Run Winnow on the columns of a dataset."""
    encoding, factor = Encoding(data.domain), show(settings.rate or Fraction(2))
    run = winnow(data, settings)
    unit = Unit.over(encoding, run.weights, strict=settings.zero == "negative")
    method = (
        f"Winnow, from {'the given weights' if settings.start else 'weights of 1'}, with threshold "
        f"{show(run.start[-1])} and factor {factor}, {settings.order}. {settings.zero_sentence('positive')}"
    )
    if data.domain.has_numbers:
        method += f" An update multiplies or divides each weight by {factor}^x, for its input x."
    if settings.eliminate:
        method += " A mistake on a negative row sets the weights of its positive inputs to 0."
    if not unit.is_exact:
        method += " The weights are rounded."
    slower = f"a factor ({option('rate')}) nearer to 1"
    advice = f"But Winnow's weights stay positive, and a narrow margin needs {slower}."
    if settings.eliminate:
        advice = "But a weight that is set to 0 never returns, which suits disjunctions alone."
    return Online.of(run, method, advice, partial(winnow_bound, run), unit=unit)
