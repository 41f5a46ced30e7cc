"""Going over the rows again and again: the order, the ending, and the report and slides of such a run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset
from hypspace.data.dataset import deck, examples_in_view
from hypspace.learning.learned import LearnedUnit, show, thinned
from hypspace.learning.settings import Settings
from hypspace.limits import FEWEST_PASSES, MOST_PASSES, STEP_COLUMNS, Part, check_time
from hypspace.linear import separate
from hypspace.linear.columns import Encoding
from hypspace.linear.figures import of_update
from hypspace.linear.separability import Separation
from hypspace.report import Block, Formula, Inline, Line, Plot, Table, Text, Tone
from hypspace.report.numbers import exact, plural
from hypspace.report.result import facts_of
from hypspace.report.slides import Deck, Slide, sections, slides_of

# The default number of passes for a learner that takes one row at a time: as many as make this many
# visits to rows, but within these bounds.
ROW_VISITS = 100_000


class Ending(Enum):
    """Why a learner stopped."""

    CONVERGED = "converged"
    CYCLES = "cycles"
    DIVERGED = "diverged"
    OUT_OF_PASSES = "out of passes"


@dataclass(frozen=True)
class OnlineStep:
    """A row, by its index, with its exact or rounded score; and the weights and θ after any update."""

    pass_number: int
    index: int
    score: Any
    weights: tuple[Any, ...]
    mistake: bool = False


class Run:
    """The log of a learner that goes over the rows. It keeps the first `steps`, and knows when to stop.

    `start` and `weights` are the first and last weights, each with the threshold. `mistaken` has the row's
    index for each mistake.
    """

    def __init__(self, data: Dataset, settings: Settings, start: Sequence[Any]) -> None:
        self.data, self.settings = data, settings
        self.start = self.weights = tuple(start)
        self.passes, self.ending = 0, Ending.OUT_OF_PASSES
        self.mistakes_by_pass: list[int] = []
        self.mistaken: list[int] = []
        self.steps: list[OnlineStep] = []

    def orders(self, most: int = MOST_PASSES, visits: int = ROW_VISITS) -> Iterator[Iterable[int]]:
        """For each pass, the indices of the rows in the order that they are taken, until the run ends."""
        rows, settings = len(self.data), self.settings
        passes = settings.passes or min(max(visits // rows, FEWEST_PASSES), most)
        random = np.random.default_rng(settings.seed) if settings.shuffle else None
        while self.passes < passes and self.ending is Ending.OUT_OF_PASSES:
            self.passes += 1
            order = random.permutation(rows).tolist() if random else range(rows)
            yield _on_the_clock(order, f"pass {self.passes:,}")

    def visits(self, state: NDArray[Any], most: int = MOST_PASSES) -> Iterator[tuple[int, int]]:
        """Each row's index and its label, 1 or -1, until a pass has no mistake or ends as an earlier one did.

        `state` is what the learner changes in place: its weights, or whatever else decides the next pass.
        """
        labels, seen = np.where(self.data.positive, 1, -1).tolist(), set()
        for order in self.orders(most):
            earlier = len(self.mistaken)
            for index in order:
                yield index, labels[index]
            self.mistakes_by_pass.append(len(self.mistaken) - earlier)
            if len(self.mistaken) == earlier:
                self.ending = Ending.CONVERGED
            elif tuple(state) in seen and not self.settings.shuffle:
                # The same weights before the same rows make the same mistakes, for ever.
                self.ending = Ending.CYCLES
            seen.add(tuple(state))

    def keeps(self, mistake: bool) -> bool:
        """Whether a visit to a row is among the steps that are kept."""
        return (mistake or self.settings.all_steps) and len(self.steps) < self.settings.limit

    def keep(self, index: int, score: Any, weights: Iterable[Any], mistake: bool = False) -> None:
        """Note a row's score, and the weights after it."""
        self.steps.append(OnlineStep(self.passes, index, score, tuple(weights), mistake))


def _on_the_clock(order: Sequence[int], progress: str) -> Iterator[int]:
    for first in range(0, len(order), 16):
        check_time(progress)
        yield from order[first : first + 16]


@dataclass(frozen=True, repr=False)
class Iterated(LearnedUnit):
    """A unit found in passes over the rows. `advice` says what would help if they did not converge."""

    run: Run = field(compare=False)
    advice: str
    # The analysis that only a report needs, by its JSON keys.
    parts: dict[str, Part[Any]] = field(compare=False)

    @classmethod
    def of(
        cls, run: Run, method: str, advice: str, bound: Callable[[], Any] = lambda: None, **found: Any
    ) -> Self:
        """The result of a run. `bound` gives the learner's mistake bound, if one applies to these rows."""
        no_bias, kernel = run.settings.no_bias, run.settings.kernel
        decide = partial(separate, run.data, no_bias=no_bias, kernel=kernel, smallest=False)
        parts = {
            "separable": Part("separating the examples", decide),
            "mistake_bound": Part("finding the mistake bound", bound, share=0.3),
        }
        found.setdefault("steps", tuple(run.steps))
        found.setdefault("mistakes", len(run.mistaken))
        return cls(run.data, method, run, advice, parts, no_bias=no_bias, **found)

    @property
    def passes(self) -> int:
        """How many times the rows were gone over."""
        return self.run.passes

    @property
    def converged(self) -> bool:
        """Whether more passes would change nothing."""
        return self.run.ending is Ending.CONVERGED

    @property
    def separation(self) -> Separation | None:
        """The evidence on whether any unit fits, unless the run has found one."""
        return None if self.converged and not self.errors else self.parts["separable"].value

    @property
    def separable(self) -> bool | None:
        """Whether any unit fits the examples. None if that was not computed."""
        if self.separation is not None:
            return bool(self.separation)
        return True if self.errors == 0 else None

    def facts(self) -> dict[str, Any]:
        return super().facts() | facts_of(self, "converged", "passes", "separable")

    def separability(self, advice: str) -> Iterator[Block]:
        """Whether any unit fits the examples, with `advice` if one does."""
        if self.separation is not None:
            yield from self.separation.summary()
            if self.separation and advice:
                yield Text(advice)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns that are weighed."""
        return Encoding(self.data.domain).names

    def with_weights(self, header: list[str], lines: list[list[Inline]], steps: Sequence[Any]) -> Table:
        """A table of steps, with a column for each weight if those are few, and one for any θ."""
        names = [*self.columns, "θ"]
        shown = range(0 if len(names) <= STEP_COLUMNS + 1 else len(names) - 1, len(names) - self.no_bias)
        for line, step in zip(lines, steps, strict=True):
            line += [show(step.weights[n]) for n in shown]
        return Table([*header, *(names[n] for n in shown)], lines, align="r" * (len(header) + len(shown)))

    def weight_facts(self, numbers: Sequence[Any]) -> dict[str, Any]:
        """Some weights and their threshold for JSON. A step under a kernel has none."""
        if not numbers:
            return {}
        *weights, threshold = (each if isinstance(each, float) else exact(each) for each in numbers)
        return {"weights": dict(zip(self.columns, weights, strict=True)), "threshold": threshold}

    def row_facts(self, step: OnlineStep) -> dict[str, Any]:
        """A visit to a row for JSON."""
        place = {"pass": step.pass_number, "row": int(self.data.numbers[step.index])}
        return place | facts_of(step, "score") | self.weight_facts(step.weights)


@dataclass(frozen=True, repr=False)
class Online(Iterated):
    """A run that learns from mistakes. `steps` holds the first `limit` of them, or of all rows seen."""

    @property
    def bound(self) -> Any:
        """The learner's mistake bound with what it rests on, if it applies and is within the limits."""
        return self.parts["mistake_bound"].value

    @property
    def mistake_bound(self) -> int | None:
        """The most mistakes that the learner can make on these rows, in any order."""
        return self.bound.mistakes if self.bound else None

    @property
    def step_count(self) -> int:
        return self.passes * len(self.data) if self.run.settings.all_steps else len(self.run.mistaken)

    @property
    def score_name(self) -> str:
        """How a score is written."""
        return "w·x" if self.no_bias else "w·x − θ"

    def outcome(self) -> Iterator[Block]:
        verdicts = {
            Ending.CONVERGED: f"Converged: {self._tally}, the last of them clean.",
            Ending.CYCLES: f"Never converges: after {self._tally}, the weights repeat those of an "
            "earlier pass.",
            Ending.OUT_OF_PASSES: f"Not converged after {self._tally}.",
        }
        yield Text(verdicts[self.run.ending], tone=Tone.of(self.converged))
        yield from self.separability(self.advice)

    def working(self) -> Iterator[Block]:
        lines: list[list[Inline]] = []
        for step, count in zip(self.steps, accumulate(int(each.mistake) for each in self.steps), strict=True):
            row, number = self.data[step.index], str(count) if step.mistake else ""
            label = self.data.target.spell(row.positive)
            lines.append([number, str(step.pass_number), str(row.number), label, show(step.score)])
        header = ["mistake", "pass", "row", self.data.target.name, self.score_name]
        shown, table = self.step_table(header, lines)
        which = "Every row" if self.run.settings.all_steps else "Mistakes"
        yield from self.show_steps(f"{which}, and the {shown} after each", table)
        totals = thinned(list(enumerate(accumulate(self.run.mistakes_by_pass, initial=0))))
        yield Plot(
            "mistakes", f"Mistakes add up to {self._tally}.", ["pass", "mistakes so far"], [Line(totals)]
        )

    def step_table(self, header: list[str], lines: list[list[Inline]]) -> tuple[str, Table]:
        """What is shown after each step, and the table of the steps with it."""
        return "weights", self.with_weights(header, lines, self.steps)

    def _slides(self) -> Deck:
        return deck(self.title, self.data, mistake_slides(self))

    def step_facts(self, step: OnlineStep) -> dict[str, Any]:
        return self.row_facts(step) | facts_of(step, "mistake")

    def facts(self) -> dict[str, Any]:
        facts = super().facts()
        if self.bound or self.parts["mistake_bound"].error:
            facts["mistake_bound"] = self.bound and exact(self.bound.mistakes)
        return facts

    @property
    def _tally(self) -> str:
        return f"{plural(self.mistakes, 'mistake')} in {plural(self.passes, 'pass', 'passes')}"


# Weights in the table of one update.
SLIDE_WEIGHTS = 8

Weights = Sequence[Fraction]


def mistake_slides(run: Online) -> Iterator[Slide]:
    """The method, the mistakes that the run kept, and the rest of its report."""
    data, names = run.data, run.columns
    yield Slide("Learning from mistakes", [Text(run.method)], examples_in_view(data))
    before = run.run.start
    for count, step in enumerate((step for step in run.steps if step.mistake), 1):
        example = data[step.index]
        label = Text("positive" if example.positive else "negative", tone=Tone.of(example.positive))
        score = Formula(run.score_name, r"w \cdot x" if run.no_bias else r"w \cdot x - \theta")
        blocks: list[Block] = [
            Text(f"Row {example.number} is ", label, ", but its score is ", score, f" = {show(step.score)}."),
            _update(names, before, step.weights, bias=not run.no_bias),
        ]
        # Past three columns, each update would be drawn over different axes.
        if len(names) <= 3:
            old, new = (Encoding(data.domain).rule(each[:-1], each[-1]) for each in (before, step.weights))
            blocks += of_update(old, new, data, example.number)
        title = f"Mistake {count}: row {example.number}, in pass {step.pass_number}"
        yield Slide(title, blocks, examples_in_view(data, [example.number]))
        before = step.weights
    for title, blocks in sections(list(run.blocks())[1:], "The run"):
        if title == "Hypothesis":
            yield from slides_of(title, blocks, examples_in_view(data, run.wrong_rows))
        elif title == "The run" or title.endswith("after each"):
            outcome = [block for block in blocks if not isinstance(block, Table)]
            yield from slides_of("How the run ends", outcome, examples_in_view(data))
        else:
            yield from slides_of(title, blocks, examples_in_view(data))


def _update(names: Sequence[str], before: Weights, after: Weights, bias: bool) -> Table:
    """The weights before and after; of many, the first that changed."""
    columns = [n for n in range(len(names)) if len(names) <= SLIDE_WEIGHTS or before[n] != after[n]]
    cut = ["…"] if len(names) > len(columns[:SLIDE_WEIGHTS]) else []

    def row(name: str, weights: Weights, tone: Tone) -> list[Inline]:
        cells = [*(show(weights[n]) for n in columns[:SLIDE_WEIGHTS]), *cut, show(weights[-1])]
        return [name, *(Text(cell, tone=tone) for cell in cells)]

    header = ["weights", *(names[n] for n in columns[:SLIDE_WEIGHTS]), *cut, "θ"]
    rows = [row("before", before, Tone.PLAIN), row("after", after, Tone.STRONG)]
    return Table(header, rows, "l" + "r" * len(header)).only(range(len(header) - (not bias)))
