"""Halving (Barzdin and Freivalds, 1972; Littlestone, 1988): predict as most of the version space does.

A mistake removes that majority, so at most log2 |H| mistakes are made while some hypothesis is consistent.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hypspace.data import CategoricalFeature, Count, Dataset, Power
from hypspace.learning.learned import Floats, Learned, thinned
from hypspace.learning.settings import Settings
from hypspace.limits import check_time, timed
from hypspace.logic import Truths, evaluate
from hypspace.logic.rules import AtLeast, Rule
from hypspace.report import Block, Inline, Line, Plot, Points, Table, Text, Tone, plural, readable
from hypspace.report.result import counts_of, facts_of
from hypspace.versions import Space
from hypspace.versions.capacity_searches import halvings
from hypspace.versions.engines.base import Engine
from hypspace.versions.space import VersionSpace, whole


@dataclass(frozen=True)
class HalvingStep:
    """The votes on a row before its label was seen. A tie predicts positive."""

    row: int
    positive: Count
    negative: Count
    label: bool

    @property
    def mistake(self) -> bool:
        """Whether the majority was wrong."""
        return (self.positive >= self.negative) != self.label

    @property
    def count(self) -> Count:
        """The hypotheses that were right, and so are left."""
        return self.positive if self.label else self.negative

    def facts(self) -> dict[str, Any]:
        """The votes for JSON."""
        return facts_of(self, "row", "mistake") | counts_of(self, "positive", "negative", "count")


def halving(hypotheses: Engine, data: Dataset) -> Iterator[HalvingStep]:
    """The votes on each row in turn, among the hypotheses still consistent, until none is left."""
    for seen, example in enumerate(data, 1):
        check_time(f"row {example.number:,}")
        accepting, rejecting = (
            hypotheses.consistent_with(Dataset.from_rows(data.domain, [example.instance], [label]))
            for label in (True, False)
        )
        yield (step := HalvingStep(example.number, accepting.count(), rejecting.count(), example.positive))
        hypotheses = accepting if example.positive else rejecting
        if step.count == 0:
            return
        # With far fewer hypotheses than rows to come, it is quicker to list them.
        if step.count < (len(data) - seen) // 10:
            yield from _votes_by_listing(list(hypotheses.members()), data.take(slice(seen, None)))
            return


def _votes_by_listing(hypotheses: list[Rule], data: Dataset) -> Iterator[HalvingStep]:
    verdicts = np.array([evaluate(hypothesis, data.domain, data.codes) for hypothesis in hypotheses])
    alive = np.ones(len(hypotheses), bool)
    for row, label, accepts in zip(data.numbers.tolist(), data.positive.tolist(), verdicts.T, strict=True):
        yield HalvingStep(row, int((alive & accepts).sum()), int((alive & ~accepts).sum()), label)
        alive &= accepts == label
        if not alive.any():
            return


# The most hypotheses whose majority vote is written out as a rule.
WRITTEN_VOTERS = 12


@dataclass(frozen=True, repr=False)
class Halving(Learned):
    """The majority vote of the `count` hypotheses that are left, of a space of some `size`."""

    version_space: VersionSpace
    size: Count
    count: Count

    @property
    def mistake_bound(self) -> int | None:
        """⌊log2 |H|⌋, which holds if some hypothesis is consistent."""
        return None if self.failure else halvings(self.size)

    @cached_property
    def rule(self) -> Rule | None:
        if self.failure or self.count > WRITTEN_VOTERS:
            return None
        voters = tuple(self.version_space)
        return voters[0] if len(voters) == 1 else AtLeast(voters, (len(voters) + 1) // 2)

    def accepts(self, data: Dataset) -> Truths:
        return np.array([positive >= negative for positive, negative in self._votes(data)], bool)

    def cannot_classify(self, data: Dataset) -> Truths:
        """The hypotheses say nothing of a name that their domain lacks."""
        lost = super().cannot_classify(data)
        for feature in self.data.domain:
            if isinstance(feature, CategoricalFeature):
                is_new = np.array([value not in feature.values for value in data.domain[feature.name].values])
                lost |= is_new[data.codes[:, data.domain.index(feature.name)]]
        return lost

    def outputs(self, data: Dataset) -> Floats:
        return np.array([_share(*votes) for votes in self._votes(data)], float)

    @timed("counting votes")
    def _votes(self, data: Dataset) -> list[tuple[Count, Count]]:
        # On a training row the vote is unanimous.
        known: dict[Any, tuple[Count, Count]] = {
            example.instance: (1, 0) if example.positive else (0, 1) for example in self.data
        }
        indices = [data.domain.index(name) for name in self.data.domain.names]
        instances = [tuple(example.instance[index] for index in indices) for example in data]
        for instance in set(instances) - known.keys():
            check_time()
            votes = self.version_space.votes(instance)
            known[instance] = votes.positive, votes.negative
        return [known[instance] for instance in instances]

    def working(self) -> Iterator[Block]:
        target = self.data.target
        rows: list[list[Inline]] = []
        for step in self.steps[: self.limit]:
            verdict = Text("wrong", tone=Tone.NEGATIVE) if step.mistake else "right"
            votes = map(readable, (step.positive, step.negative))
            rows.append([str(step.row), *votes, target.spell(step.label), verdict, readable(step.count)])
        header = ["row", f"for {target.positive}", f"for {target.negative}", target.name, "majority", "left"]
        yield from self.show_steps("Votes", Table(header, rows, "rrrllr"))
        alive = [(seen, step) for seen, step in enumerate(self.steps, 1) if step.count != 0]
        lost = {seen: log2(self.size) - log2(step.count) for seen, step in alive}
        line = Line([(0, 0), *thinned(list(lost.items()))])
        points = Points(
            [(seen, lost[seen]) for seen, step in alive if step.mistake], Tone.NEGATIVE, "mistake"
        )
        axes = ["examples seen", "halvings: log2 (|H| / hypotheses left)"]
        yield Plot("halving", "Each mistake halves the version space at least once.", axes, [line, points])

    def outcome(self) -> Iterator[Block]:
        mistakes = plural(self.mistakes, "mistake")
        if self.mistake_bound is None:
            yield Text(f"After {mistakes}, {self.failure}. Try a larger space.", tone=Tone.NEGATIVE)
        else:
            left, most = plural(self.count, "hypothesis"), readable(self.mistake_bound)
            yield Text(f"{mistakes}; ⌊log2 |H|⌋ = {most} is the most possible.", tone=Tone.POSITIVE)
            yield Text(f"It predicts by the vote of the {left} left.")

    def facts(self) -> dict[str, Any]:
        return super().facts() | counts_of(self, "size", "count", "mistake_bound")


def log2(count: Count) -> float:
    """The bits that name one of so many hypotheses, for a count of any size."""
    return count.exponent if isinstance(count, Power) else math.log2(count or 1)


def _share(positive: Count, negative: Count) -> float:
    if isinstance(positive, int) and isinstance(negative, int):
        return positive / (positive + negative)
    # Only the space of all functions has such counts, and its votes are tied or unanimous.
    return 0.5 if positive == negative else float(positive > negative)


def run_halving(data: Dataset, settings: Settings, space: Space) -> Halving:
    """Run halving over a space."""
    version_space = space.fit(data)
    size = version_space.size
    hypotheses = plural(size, "hypothesis")
    method = f"Halving over {space.name}, which has {hypotheses}. A tied vote predicts positive."
    steps = tuple(halving(whole(space, data.domain), data))
    left, mistakes = steps[-1].count, sum(step.mistake for step in steps)
    failure = f"no hypothesis in {space.name} is left after row {steps[-1].row}" if left == 0 else None
    return Halving(data, method, version_space, size, left, steps=steps, mistakes=mistakes, failure=failure)
