"""Going over the rows again and again: the order, the ending, and the report and slides of such a run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset
from hypspace.data.dataset import deck, examples_in_view
from hypspace.learning.learned import Learned, show, thinned
from hypspace.learning.settings import Settings
from hypspace.limits import FEWEST_PASSES, MOST_PASSES, STEP_COLUMNS, Part, check_time
from hypspace.linear import separate
from hypspace.linear.columns import Encoding
from hypspace.linear.figures import of_update
from hypspace.report import Block, Formula, Inline, Line, Plot, Table, Text, Tone, and_more, exact, plural
from hypspace.report.result import counts_of, facts_of
from hypspace.report.slides import Deck, Slide, slides_of

# The default number of passes for a learner that takes one row at a time: as many as make this many
# visits to rows, but within these bounds.
ROW_VISITS = 100_000
# Weights in the table of one update.
SLIDE_WEIGHTS = 8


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
    index for each mistake, and `totals` the mistakes so far, at the start and after each pass.
    """

    def __init__(self, data: Dataset, settings: Settings, start: Sequence[Any]) -> None:
        self.data, self.settings = data, settings
        self.start = self.weights = tuple(start)
        self.passes, self.ending = 0, Ending.OUT_OF_PASSES
        self.totals = [0]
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
            for index in order:
                yield index, labels[index]
            self.totals.append(len(self.mistaken))
            if self.totals[-1] == self.totals[-2]:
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
class Iterated(Learned):
    """A unit found in passes over the rows. `advice` says what would help if they did not converge."""

    run: Run = field(compare=False)
    advice: str
    # The analysis that only a report needs, by its JSON keys.
    parts: dict[str, Part[Any]] = field(compare=False)

    @classmethod
    def of(
        cls, run: Run, method: str, advice: str, bound: Callable[[], Any] = lambda: None, **found: Any
    ) -> Self:
        """The result of a run. `bound` gives the learner's `Bound` on these rows, if it has one."""
        no_bias, kernel = run.settings.no_bias, run.settings.kernel
        decide = partial(separate, run.data, no_bias=no_bias, kernel=kernel, smallest=False)
        parts = {
            "separable": Part("separating the examples", decide),
            "mistake_bound": Part("finding the mistake bound", bound, share=0.3),
        }
        found.setdefault("steps", tuple(run.steps))
        found.setdefault("mistakes", len(run.mistaken))
        return cls(run.data, method, run, advice, parts, **found)

    @property
    def passes(self) -> int:
        """How many times the rows were gone over."""
        return self.run.passes

    @property
    def ending(self) -> str:
        """Why the run stopped."""
        return self.run.ending.value

    @property
    def converged(self) -> bool:
        """Whether more passes would change nothing."""
        return self.run.ending is Ending.CONVERGED

    @property
    def separable(self) -> bool | None:
        """Whether any unit fits the examples. None if that was not computed."""
        if self.converged and not self.errors:
            return True
        separation = self.parts["separable"].value
        return None if separation is None else bool(separation)

    def facts(self) -> dict[str, Any]:
        return super().facts() | facts_of(self, "converged", "ending", "passes", "separable")

    def separability(self, advice: str) -> Iterator[Block]:
        """Unless the run has found a unit that fits, whether any does; and `advice` if so."""
        separation = None if self.converged and not self.errors else self.parts["separable"].value
        if separation is not None:
            yield from separation.summary()
            if separation and advice:
                yield Text(advice)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns that are weighed."""
        return Encoding(self.data.domain).names

    def with_weights(self, header: list[str], lines: list[list[Inline]], steps: Sequence[Any]) -> Table:
        """A table of steps, with a column for each weight if those are few."""
        shown = range(len(self.columns) if len(self.columns) <= STEP_COLUMNS else 0)
        return self.weight_table(header, lines, [step.weights for step in steps], shown)

    def weight_table(
        self, header: list[str], lines: list[list[Inline]], weights: Sequence[Any], columns: Sequence[int]
    ) -> Table:
        """Lines that each go on with their weights for some columns, and with any θ."""
        names, shown = [*self.columns, "θ"], columns if self.no_bias else [*columns, -1]
        rows = [[*line, *(show(each[n]) for n in shown)] for line, each in zip(lines, weights, strict=True)]
        return Table([*header, *(names[n] for n in shown)], rows, align="r" * (len(header) + len(shown)))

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


class Bound(NamedTuple):
    """The most `mistakes` that a learner can make, or None if its bound does not apply; and why."""

    mistakes: int | None
    text: Text


@dataclass(frozen=True, repr=False)
class Online(Iterated):
    """A run that learns from mistakes. `steps` holds the first `limit` of them, or of all rows seen."""

    @property
    def mistake_bound(self) -> int | None:
        """The most mistakes that the learner can make on these rows, in any order."""
        bound = self.parts["mistake_bound"].value
        return bound.mistakes if bound else None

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
        if bound := self.parts["mistake_bound"].value:
            yield bound.text

    def working(self) -> Iterator[Block]:
        lines: list[list[Inline]] = []
        for step, count in zip(self.steps, accumulate(int(each.mistake) for each in self.steps), strict=True):
            row, number = self.data[step.index], str(count) if step.mistake else ""
            label = self.data.target.spell(row.positive)
            lines.append([number, str(step.pass_number), str(row.number), label, show(step.score)])
        header = ["mistake", "pass", "row", self.data.target.name, self.score_name]
        which = "Every row" if self.run.settings.all_steps else "Mistakes"
        heading = f"{which}, and the {'duals' if self.run.settings.kernel else 'weights'} after each"
        yield from self.show_steps(heading, self.with_weights(header, lines, self.steps))
        yield self._plot()

    def step_facts(self, step: OnlineStep) -> dict[str, Any]:
        return self.row_facts(step) | facts_of(step, "mistake")

    @property
    def mistakes_by_pass(self) -> tuple[int, ...]:
        """The number of mistakes in each pass."""
        return tuple(after - before for before, after in pairwise(self.run.totals))

    def facts(self) -> dict[str, Any]:
        return super().facts() | facts_of(self, "mistakes_by_pass") | counts_of(self, "mistake_bound")

    @property
    def _tally(self) -> str:
        return f"{plural(self.mistakes, 'mistake')} in {plural(self.passes, 'pass', 'passes')}"

    def _plot(self) -> Plot:
        line = Line(thinned(list(enumerate(self.run.totals))))
        return Plot("mistakes", f"Mistakes add up to {self._tally}.", ["pass", "mistakes so far"], [line])

    def _slides(self) -> Deck:
        if self.run.settings.kernel:
            return super()._slides()
        examples, before = examples_in_view(self.data), self.run.start
        slides = [Slide("Learning from mistakes", [Text(self.method)], examples)]
        mistakes = [step for step in self.steps if step.mistake]
        for count, step in enumerate(mistakes, 1):
            slides.append(self._mistake_slide(count, before, step))
            before = step.weights
        cut = and_more(len(self.run.mistaken) - len(mistakes), "mistake")
        slides += slides_of("How the run ends", [*cut, *self.outcome(), self._plot()], examples)
        slides += slides_of(self.title, self.hypothesis(), examples_in_view(self.data, self.wrong_rows))
        slides += slides_of(self.title, self.details(), examples)
        return deck(self.title, self.data, slides)

    def _mistake_slide(self, count: int, before: Sequence[Any], step: OnlineStep) -> Slide:
        """A row's score, with the weights before and after; of many weights, the first that changed."""
        example, after, width = self.data[step.index], step.weights, len(self.columns)
        label = Text("positive" if example.positive else "negative", tone=Tone.of(example.positive))
        score = Formula(self.score_name, r"w \cdot x" if self.no_bias else r"w \cdot x - \theta")
        shown = [n for n in range(width) if width <= SLIDE_WEIGHTS or before[n] != after[n]][:SLIDE_WEIGHTS]
        blocks: list[Block] = [
            Text(f"Row {example.number} is ", label, ", but its score is ", score, f" = {show(step.score)}."),
            self.weight_table(["weights"], [["before"], ["after"]], [before, after], shown),
            *and_more(width - len(shown), "weight", advice=""),
        ]
        # Past three columns, each update would be drawn over different axes.
        if width <= 3:
            old, new = (Encoding(self.data.domain).rule(each[:-1], each[-1]) for each in (before, after))
            blocks += of_update(old, new, self.data, example.number)
        title = f"Mistake {count}: row {example.number}, in pass {step.pass_number}"
        return Slide(title, blocks, examples_in_view(self.data, [example.number]))
