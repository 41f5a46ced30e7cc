"""Find-S and candidate elimination, step by step (Mitchell, 1997, sections 2.4 and 2.5).

On a small table, the working is `hypspace.textbook`'s. That is given the index of each value, since a value
may itself be "?".
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, repeat, zip_longest
from typing import Any

import numpy as np

from hypspace.data import Count, Dataset, Example
from hypspace.data.dataset import examples_in_view
from hypspace.errors import LimitError, listing
from hypspace.limits import check_time
from hypspace.logic import Rule, evaluate
from hypspace.report import Block, Columns, Edge, Formula, Graph, Heading, Inline, Node, Table, Text, Tone
from hypspace.report.numbers import plural, readable
from hypspace.report.result import facts_of
from hypspace.report.slides import Slide, slides_of
from hypspace.report.text import and_more
from hypspace.textbook.candidate_elimination import Boundaries, candidate_elimination
from hypspace.textbook.find_s import EMPTY, Examples, find_s
from hypspace.versions.catalogue import Excerpt, Findings, difference
from hypspace.versions.closest import is_consistent
from hypspace.versions.engines.base import Counted, collected
from hypspace.versions.engines.literals import bits_of
from hypspace.versions.hypotheses import HypothesisClass, Notation, fitted

# The working of the textbook algorithms is shown on tables up to this size, and while an example leads to no
# more than so many candidates.
WORKED_ROWS, WORKED_FEATURES, WORKED_VALUES = 30, 12, 60
WORKED_CANDIDATES = 100
# Examples that a trace covers, unless the limit on lists is higher.
TRACED_ROWS = 50
# Rules of a boundary in the picture and on a slide, and rows of working that share a slide with them.
_DRAWN_RULES, _RULES_SHOWN, _WORKING_ROWS = 4, 8, 2
# A row of the working: S or G, a hypothesis, and what happens to it.
Row = tuple[str, Inline, Inline]


@dataclass(frozen=True)
class FindS:
    """Find-S ends at `rule`, which is None if no hypothesis accepts every positive example.

    `steps` holds the hypothesis at the start, as row 0, and after each row that changed it. `counterexamples`
    are the negative rows that `rule` accepts. With `tied`, some step took the first of several as specific.
    """

    rule: Rule | None
    steps: tuple[tuple[int, Rule], ...]
    counterexamples: tuple[int, ...]
    tied: bool

    def facts(self) -> dict[str, Any]:
        """The run for JSON."""
        steps = [{"example": row, "rule": str(rule)} for row, rule in self.steps]
        return {**facts_of(self, "rule"), "steps": steps, **facts_of(self, "counterexamples", "tied")}


def run_find_s(space: HypothesisClass, data: Dataset) -> FindS:
    """Run Find-S, which never looks at the negative examples."""
    positives, seen, tied = data.take(data.positive), 0, False
    steps: list[tuple[int, Rule]] = []
    while candidates := fitted(space, positives.take(slice(seen))).boundary(general=False):
        rule, tied = next(iter(candidates)), tied or candidates.count > 1
        steps.append((int(positives.numbers[seen - 1]) if seen else 0, rule))
        accepted = evaluate(rule, data.domain, data.codes)
        missed = np.flatnonzero(~accepted[data.positive])
        if not len(missed):
            return FindS(rule, tuple(steps), tuple(data.numbers[accepted & ~data.positive].tolist()), tied)
        seen = missed[0] + 1
    return FindS(None, tuple(steps), (), tied)


def is_lecture_size(data: Dataset) -> bool:
    """Whether somebody could work through a table by hand."""
    values = sum(len(feature.values) for feature in data.domain)
    return len(data) <= WORKED_ROWS and 0 < len(data.domain) <= WORKED_FEATURES and values <= WORKED_VALUES


def find_s_blocks(run: FindS, space: HypothesisClass, data: Dataset) -> Iterator[Block]:
    """The working if there is one, and else the steps that changed the hypothesis."""
    yield Heading("Find-S")
    if len(data) and (to_rule := _notation(space, data)):
        start: list[Inline] = ["", "", run.steps[0][1].formula(), "the most specific, to start with"]
        rows = [start, *_find_s_rows(data, to_rule)]
        yield Table(["row", "label", "hypothesis", "what happens"], rows, align="r")
    else:
        rows = [[f"row {row}" if row else "the start", rule.formula()] for row, rule in run.steps]
        yield Table(["after", "hypothesis"], rows)
    if run.tied:
        yield Text("Where several hypotheses were as specific, the first was taken.", tone=Tone.QUIET)
    if run.rule is None:
        yield Text("No hypothesis accepts all the positive examples.", tone=Tone.NEGATIVE)
    elif run.counterexamples:
        wrong = f"{'rows' if len(run.counterexamples) > 1 else 'row'} {listing(run.counterexamples)}"
        yield Text(f"Find-S ignores negative examples, and its rule accepts {wrong}.", tone=Tone.NEGATIVE)


def _find_s_rows(data: Dataset, to_rule: Notation) -> Iterator[list[Inline]]:
    domain = data.domain
    for example, (old, new) in zip(data, pairwise(find_s(_examples(data), len(domain))), strict=True):
        values = zip(domain.names, domain.spell(example.instance), old, new, strict=True)
        relaxed = ", ".join(f"{name}={value}" for name, value, before, after in values if before != after)
        if not example.positive:
            change = "no change: negatives are ignored"
        elif EMPTY in old:
            change = "it takes the values of the first positive example"
        elif relaxed:
            change = f"it is generalised to accept {relaxed}"
        else:
            change = "no change: it accepts this example"
        label = Text(example.label, tone=Tone.of(example.positive))
        yield [str(example.number), label, to_rule(new).formula(), change]


def _notation(space: HypothesisClass, data: Dataset) -> Notation | None:
    """How to write the hypotheses of the working, if it is shown."""
    return space.on(data.domain).textbook_notation(data.domain) if is_lecture_size(data) else None


def _examples(data: Dataset) -> Examples:
    return list(zip(bits_of(data.domain, data.codes).tolist(), data.positive.tolist(), strict=True))


def elimination_working(space: HypothesisClass, data: Dataset) -> Iterator[tuple[Row, ...]]:
    """What each example does to S and G, up to the first that has too many candidates to read."""
    if not (to_rule := _notation(space, data)):
        return
    values = [range(len(feature.values)) for feature in data.domain]
    steps = pairwise(candidate_elimination(_examples(data), values))
    for positive, (before, after) in zip(data.positive, steps, strict=True):
        check_time()
        if len(after.G) + len(after.dropped) > WORKED_CANDIDATES:
            return
        yield tuple(_changes(before, after, positive, to_rule))


def _changes(before: Boundaries, after: Boundaries, positive: bool, to_rule: Notation) -> Iterator[Row]:
    """A row for each hypothesis that is dropped or replaced, and for each candidate to replace it."""
    moved, wrong, remedy = ("S", "rejects", "generalised") if positive else ("G", "accepts", "specialised")
    for name, old, new in (("S", before.S, after.S), ("G", before.G, after.G)):
        for h in old:
            # Once S and G have met, one hypothesis is in both: dropped from one, and replaced in the other.
            if name == moved and h in after.replaced:
                yield name, to_rule(h).formula(), f"it {wrong} this example, so it is minimally {remedy}:"
                for candidate in after.replaced[h]:
                    yield "", Text("→ ", to_rule(candidate).formula()), _fate(after.dropped.get(candidate))
            elif h not in new:
                yield name, to_rule(h).formula(), _fate(after.dropped[h])


def _fate(dropped: str | None) -> Text:
    return Text(f"dropped: {dropped}", tone=Tone.QUIET) if dropped else Text("kept", tone=Tone.STRONG)


@dataclass(frozen=True)
class TraceStep:
    """A version space after an example, or at the start. A part that was not computed is None."""

    count: Count
    specific: Excerpt | None
    general: Excerpt | None
    working: tuple[Row, ...] | None

    def working_table(self) -> list[Block]:
        """The working as a student would write it, if the example changes anything."""
        return [Table(["in", "hypothesis", "what happens"], self.working)] if self.working else []

    def side_by_side(self) -> Table:
        """S and G."""
        return Table(["S", "G"], list(zip_longest(_lines(self.specific), _lines(self.general), fillvalue="")))


def trace_steps(space: HypothesisClass, data: Dataset, limit: int, parts: Findings) -> tuple[TraceStep, ...]:
    """The start, and as many steps as there is time for. What is missing is noted in `parts`."""
    space = space.on(data.domain)
    workings = chain([None], elimination_working(space, data), repeat(None))

    def boundary(side: str, find: Callable[[Dataset], Counted[Rule]], end: int) -> Excerpt | None:
        # Once S or G has hit a limit, nearly all the time left goes to the counts.
        key, previous = (f"steps[{rows - 1}].{side}" if rows else f"start.{side}" for rows in (end, end - 1))
        return parts.add(key, lambda: Excerpt.of(find(data[:end]), limit), after=previous, share=0.3)

    def step(end: int) -> TraceStep:
        if not is_consistent(space, data[:end]):
            return TraceStep(0, Excerpt((), 0), Excerpt((), 0), next(workings))
        count = fitted(space, data[:end]).count() if end else space.size(data.domain)
        specific = boundary("specific", space.specific_boundary, end)
        return TraceStep(count, specific, boundary("general", space.general_boundary, end), next(workings))

    ends = range(min(len(data), max(limit, TRACED_ROWS)) + 1)
    parts["steps"] = collected("tracing", lambda: map(step, ends), 0.7)
    return parts["steps"].known or ()


def effect(example: Example, before: TraceStep, after: TraceStep) -> str:
    """What an example did. A positive one moves S up and can only thin G, and a negative one the reverse."""
    if after.count in (before.count, 0):
        return "no change" if after.count == before.count else "collapse"
    sides = [("S", before.specific, after.specific), ("G", before.general, after.general)]
    (moved, old, new), (thinned, was, now) = sides if example.positive else sides[::-1]
    if old and new and new.count == len(new.rules) and set(new.rules) <= set(old.rules):
        phrase = _loss(moved, old, new)
    else:
        phrase = f"{moved} is {'generalised' if example.positive else 'specialised'}"
    return f"{phrase}; {_loss(thinned, was, now)}" if was and now and was.count != now.count else phrase


def _loss(name: str, old: Excerpt, new: Excerpt) -> str:
    return f"{name} loses {readable(difference(old.count, new.count))}"


def trace_blocks(steps: Sequence[TraceStep], data: Dataset) -> Iterator[Block]:
    """Each example with what it did, and under it the working, and S and G side by side."""
    yield Heading("Trace")
    yield Text(Text("At the start", tone=Tone.STRONG), f": {plural(steps[0].count, 'hypothesis')}.")
    yield steps[0].side_by_side()
    for example, before, after in zip(data, steps, steps[1:], strict=False):
        yield Text(
            Text(f"Row {example.number}", tone=Tone.STRONG),
            f" ({data.domain.show(example.instance)}) is ",
            Text(_sign(example), tone=Tone.of(example.positive)),
            f": {effect(example, before, after)}; {readable(after.count)} left.",
        )
        yield from after.working_table()
        if before.working is not None and after.working is None:
            yield Text("From here on, the working has too many candidates to show.", tone=Tone.QUIET)
        if after.count not in (before.count, 0):
            yield after.side_by_side()
    yield from and_more(len(data) + 1 - len(steps), "row")


def _lines(boundary: Excerpt | None, most: int | None = None) -> list[Formula | Text]:
    """Up to `most` rules of S or G, and a line for what is left out."""
    if boundary is None or not boundary.count:
        return [Text("not computed" if boundary is None else "empty", tone=Tone.QUIET)]
    lines: list[Formula | Text] = [rule.formula() for rule in boundary.rules[:most]]
    if boundary.count != len(lines):
        lines.append(Text(f"… {readable(boundary.count)} in all", tone=Tone.QUIET))
    return lines


def _sign(example: Example) -> str:
    return "positive" if example.positive else "negative"


def _until_empty(steps: Sequence[TraceStep]) -> Sequence[TraceStep]:
    return steps[: 1 + sum(step.count != 0 for step in steps)]


def trace_figure(steps: Sequence[TraceStep], data: Dataset) -> Graph:
    """A level for each step, in three chains: the examples, S and G. They end if the version space does."""
    steps = _until_empty(steps)
    nodes = [Node("start", plural(steps[0].count, "hypothesis"))]
    for example, step in zip(data, steps[1:], strict=False):
        note = f"row {example.number}, {_sign(example)}: {readable(step.count)} left"
        nodes.append(Node(data.domain.show(example.instance), note, Tone.of(example.positive)))
    sides = {"S": [step.specific for step in steps], "G": [step.general for step in steps]}
    for name, boundaries in sides.items():
        for number, boundary in enumerate(boundaries):
            label = "\n".join(map(str, _lines(boundary, _DRAWN_RULES)))
            nodes.append(Node(label, f"{name}{number}", Tone.PLAIN if boundary else Tone.QUIET))
    edges = [Edge(index - 1, index) for index in range(len(nodes)) if index % len(steps)]
    return Graph("trace", "Each example in turn, with the count, S and G that it leaves.", nodes, edges)


def trace_slides(steps: Sequence[TraceStep], data: Dataset, error: LimitError | None) -> Iterator[Slide]:
    """A slide for each row up to the last, to the one that leaves no hypothesis, or to an `error`."""
    steps, numbers = _until_empty(steps), data.numbers.tolist()
    if steps:
        yield Slide("At the start", _state(steps[0]), examples_in_view(data, active=()))
    for seen, (example, before, after) in enumerate(zip(data, steps, steps[1:], strict=False), 1):
        title = f"Row {example.number} is {_sign(example)}: {effect(example, before, after)}"
        examples, working = examples_in_view(data, [example.number], numbers[:seen]), after.working_table()
        # A long working has slides of its own, before the boundaries that it leads to.
        if len(after.working or ()) > _WORKING_ROWS:
            yield from slides_of(title, working, examples)
            working = []
        yield Slide(title, [*working, *_state(after)], examples)
    if len(steps) <= len(data) and all(step.count for step in steps):
        notes = [Text(f"Not computed: {error}.", tone=Tone.QUIET)] if error else []
        yield Slide("The other rows", [*and_more(len(data) - len(steps[1:]), "row"), *notes])


def _state(step: TraceStep) -> list[Block]:
    sides = {"S, the most specific": step.specific, "G, the most general": step.general}
    columns = [[Text(title, tone=Tone.STRONG), *_lines(side, _RULES_SHOWN)] for title, side in sides.items()]
    return [Columns(columns), Text(f"{plural(step.count, 'hypothesis')} left", tone=Tone.of(step.count != 0))]
