"""Least mean squares (Widrow and Hoff, 1960), by batch and by stochastic gradient descent.

With x' = (x, -1), w' = (w, θ) and targets t of +1 and -1, the loss is E = ½ Σ (t - o)², where o = w'·x'.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from hypspace.data import Dataset
from hypspace.errors import option
from hypspace.learning.learned import ROUNDING, Floats, Unit, float_columns, show, thinned
from hypspace.learning.passes import Ending, Iterated, OnlineStep, Run
from hypspace.learning.settings import Settings
from hypspace.limits import check_time
from hypspace.linear.columns import Encoding
from hypspace.report import Block, Columns, Heading, Inline, Line, Plot, Text, Tone, facts_of, plural
from hypspace.report.text import and_more

# The default passes of batch gradient descent: as many as make this many visits to cells, but at most these.
CELL_VISITS = 200_000_000
MOST_BATCH_PASSES = 20_000

# Descent has converged when the gradient is this small a part of the largest that it could be at w' = 0.
_FLAT = 1e-10
# It has diverged when the loss is this many times what it was at the start.
_BLOWN_UP = 1e30


@dataclass(frozen=True)
class Epoch:
    """The state after some passes: the rate of the last, the squared loss, and the rows labelled wrongly."""

    number: int
    rate: float
    loss: float
    errors: int
    weights: tuple[float, ...]


# A run that diverges may overflow within one pass, and is reported as diverged.
@np.errstate(over="ignore", invalid="ignore")
def descend(run: Run, rows: Floats, targets: Floats, rate: float, batch: bool) -> list[Epoch]:
    """Descend the squared loss until it is flat, and give each pass from pass 0 on. The first hold weights.

    A batch step is Δw = R Σ (t - o) x, for the whole table. A stochastic step is Δw = R (t - o) x, for a row.
    """
    settings, weights = run.settings, np.array(run.start, np.float64)
    flat = _FLAT * np.linalg.norm(rows, axis=0) * np.linalg.norm(targets)

    def epoch(step: float) -> Epoch:
        outputs = rows @ weights
        errors = int(((outputs >= -ROUNDING) != (targets > 0)).sum())
        kept = tuple(weights.tolist()) if run.passes < settings.limit else ()
        return Epoch(run.passes, step, _loss(targets - outputs), errors, kept)

    epochs = [epoch(rate)]
    for order in run.orders(MOST_BATCH_PASSES, CELL_VISITS // len(weights)) if batch else run.orders():
        step = rate / run.passes**0.5 if settings.decay else rate
        if batch:
            check_time(f"pass {run.passes:,}")
            weights += step * (targets - rows @ weights) @ rows
        else:
            for index in order:
                output = weights @ rows[index]
                weights += step * (targets[index] - output) * rows[index]
                if run.keeps(mistake=False) and np.isfinite(weights).all():
                    run.keep(index, float(output), weights.tolist())
        latest = epoch(step)
        if not latest.loss < _BLOWN_UP * (epochs[0].loss + 1):
            run.ending = Ending.DIVERGED
            break
        epochs.append(latest)
        if (abs((targets - rows @ weights) @ rows) <= flat).all():
            run.ending = Ending.CONVERGED
    run.weights = tuple(weights.tolist())
    return epochs


def _loss(residuals: Floats) -> float:
    return float(residuals @ residuals) / 2


def _is_running_away(epochs: Sequence[Epoch], safe_rate: float, batch: bool) -> bool:
    """Whether the loss is still rising under too high a rate. Stochastic steps may raise it a little."""
    first, before, last = epochs[0], epochs[-2], epochs[-1]
    bar = before.loss * (1 + 1e-9) if batch else max(before.loss * 1.01, first.loss)
    return last.rate > safe_rate and last.loss > bar


@dataclass(frozen=True, repr=False)
class LmsResult(Iterated):
    """A run of LMS. `steps` holds the state at the start and after each pass.

    `mistakes` is the last 0-1 loss. No rate under `safe_rate` diverges, and no loss is under `least_loss`.
    """

    safe_rate: float
    least_loss: float

    @property
    def updates(self) -> tuple[OnlineStep, ...]:
        """With `all_steps`, the first stochastic steps."""
        return tuple(self.run.steps)

    @property
    def diverged(self) -> bool:
        """Whether the rate was so high that the loss grew."""
        return self.failure is not None

    @property
    def loss(self) -> float | None:
        """The squared loss at the end."""
        return None if self.diverged else self.steps[-1].loss

    def outputs(self, data: Dataset) -> Floats:
        assert self.unit
        # From the targets -1 and 1 to 0 and 1.
        return (self.unit.scores(data) + 1) / 2

    def outcome(self) -> Iterator[Block]:
        passes, loss = plural(self.passes, "pass", "passes"), show(self.steps[-1].loss)
        if self.failure:
            verdict = f"{self.failure.capitalize()}."
        elif self.converged:
            verdict = f"Converged after {passes}, to the least possible loss, {loss}."
        else:
            least = show(self.least_loss)
            verdict = f"Not converged after {passes}: the loss is {loss}, and could be {least}. {self.advice}"
        yield Text(verdict, tone=Tone.of(self.converged))
        yield from self.separability("LMS lowers the squared loss, not the mistakes." if self.errors else "")

    def working(self) -> Iterator[Block]:
        lines: list[list[Inline]] = []
        for step in self.updates:
            row, target = self.data.numbers[step.index], "1" if self.data.positive[step.index] else "-1"
            lines.append([str(step.pass_number), str(row), target, show(step.score)])
        if lines:
            yield Heading("Each row's output, and the weights after it")
            yield self.with_weights(["pass", "row", "t", "o"], lines, self.updates)
            yield from and_more(self.passes * len(self.data) - len(lines), "step")
        shown = self.steps[: self.limit]
        lines = [[str(step.number), show(step.loss), f"{step.errors:,}"] for step in shown]
        table = self.with_weights(["pass", "loss", "mistakes"], lines, shown)
        yield from self.show_steps("Loss, mistakes and weights after each pass", table)
        yield self._plots()

    def step_facts(self, step: Epoch) -> dict[str, Any]:
        state = {"pass": step.number, "rate": step.rate, "loss": step.loss, "mistakes": step.errors}
        return state | self.weight_facts(step.weights)

    def facts(self) -> dict[str, Any]:
        descent = facts_of(self, "diverged", "loss", "least_loss", "safe_rate")
        return super().facts() | descent | {"updates": list(map(self.row_facts, self.updates))}

    def _plots(self) -> Columns:
        steps = thinned(self._eventful())
        loss = Line([(step.number, step.loss) for step in steps])
        errors = Line([(step.number, step.errors) for step in steps])
        by_loss = Plot("loss", "The squared loss by pass.", ["pass", "squared loss"], [loss])
        by_errors = Plot("mistakes", "The rows labelled wrongly, by pass.", ["pass", "mistakes"], [errors])
        columns = [[replace(by_loss, log_y=bool(self.failure))], [by_errors]]
        return Columns(columns, "descent", "The squared loss beside the number of mistakes.")

    def _eventful(self) -> tuple[Epoch, ...]:
        """The passes up to a while after the last change that a plot could show."""
        last = self.steps[-1]
        visible = abs(self.steps[0].loss - last.loss) / 1000
        for step in reversed(self.steps):
            if step.errors != last.errors or abs(step.loss - last.loss) > visible:
                break
        return self.steps[: 2 * step.number + 10]


def run_lms(data: Dataset, settings: Settings, *, batch: bool) -> LmsResult:
    """Run LMS on the columns of a dataset.

    >>> from hypspace import truth_table
    >>> run_lms(truth_table("a"), Settings(), batch=True).rule
    2*a >= 1
    """
    encoding, targets = Encoding(data.domain), np.where(data.positive, 1.0, -1.0)
    rows = np.c_[float_columns(encoding.quantities, data), np.full(len(data), 0 if settings.no_bias else -1)]
    # A step overshoots when the rate passes 2 over the curvature: of the whole loss, or of one row's.
    curvature = np.linalg.norm(rows, 2) ** 2 if batch else (rows**2).sum(axis=1).max()
    safe_rate = 2 / float(curvature or 1)
    rate = float(settings.rate or safe_rate / (2 if batch or settings.decay else 20))
    run = Run(data, settings, settings.first_weights([Fraction(0)] * rows.shape[1]))
    epochs = descend(run, rows, targets, rate, batch)
    if run.ending is Ending.OUT_OF_PASSES and _is_running_away(epochs, safe_rate, batch):
        run.ending = Ending.DIVERGED

    method = (
        f"LMS by {'batch' if batch else 'stochastic'} gradient descent, from "
        f"{'the given weights' if settings.start else 'zero'}, at rate {rate:.4g}"
        f"{'/√pass' if settings.decay else ''}{'' if batch else ', ' + settings.order}. "
        f"The loss is ½ Σ (t − o)², with o = w·x{'' if settings.no_bias else ' − θ'} and t = 1 or −1."
    )
    advice = f"Stochastic steps need a falling rate ({option('decay', True)}) to settle."
    if batch or settings.decay:
        advice = f"More {option('passes')}, or features of like scale, would help."
    least = _loss(targets - rows @ np.linalg.lstsq(rows, targets)[0])
    result = partial(
        LmsResult.of, run, method, advice, steps=tuple(epochs), safe_rate=safe_rate, least_loss=least
    )
    if run.ending is Ending.DIVERGED:
        safe = f"no rate under {safe_rate:.4g} does on these examples"
        return result(failure=f"the rate {rate:g} diverges; {safe}", mistakes=None)
    return result(unit=Unit.over(encoding, run.weights), mistakes=epochs[-1].errors)
