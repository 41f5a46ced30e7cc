"""Add, flip or remove examples so that the table meets a goal."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, TypeAlias

import numpy as np

from hypspace.data import Dataset, Instance
from hypspace.errors import InputError, LimitError
from hypspace.limits import TRIED_INSTANCES
from hypspace.linear import separate
from hypspace.report import Block, Text, plural, readable
from hypspace.sources.loading import naming
from hypspace.teaching.answers.instances import read_examples, read_labelled, write_instance
from hypspace.teaching.fields import SpaceKey
from hypspace.teaching.kinds.separating import evidence_blocks
from hypspace.teaching.kinds.shared import CitingRows, picture
from hypspace.teaching.marks import NoAnswer, Wrong
from hypspace.teaching.question import ExistenceQuestion, sentence
from hypspace.teaching.specification import IN_A_SPACE, MEASURES, MET, Goal, as_marked
from hypspace.trees import grow_tree
from hypspace.versions import Space

# The number of a row to flip or remove, or an example to add.
Change: TypeAlias = int | tuple[Instance, bool]

_ASKED = {"add": "Add {} new examples", "flip": "Flip the labels of {} rows", "remove": "Remove {} rows"}


class Edit(CitingRows, ExistenceQuestion, name="edit"):
    """Change the table so that it meets a `goal`, which has the keys of `[variants]`."""

    answer_lines = 2

    change: Literal["add", "flip", "remove"]
    goal: dict[str, Any]
    fewest: bool = False
    space: SpaceKey | None = None

    def check_keys(self) -> None:
        if len(self.data.target.classes) > 2:
            raise InputError("the table has more than two classes; name one with the key positive")
        with naming("goal"):
            if len(self.aim.conditions) < 2:
                raise InputError("it asks for nothing; give a key of [variants], as in {separable = false}")

    @cached_property
    def aim(self) -> Goal:
        """The goal. It takes the question's space only if one of its keys needs a space."""
        inherits = self.space is not None and any(key in self.goal for key in IN_A_SPACE)
        return Goal.read({"space": self.space, **self.goal} if inherits else self.goal, self.data)

    @property
    def spaces(self) -> list[Space]:
        return [self.aim.space] if self.aim.space else []

    @property
    def form(self) -> str:
        if self.change != "add":
            items = "rows between semicolons, each as the word `row` and its number"
        else:
            example = self.typed(self.data[0].instance, self.data[0].positive)
            items = f"examples between semicolons, written as row {self.data[0].number} would be: `{example}`"
        return f"Answer with {items}; or with `none`, if no change does it or none is needed."

    def ask(self) -> str:
        _, *phrases = self.aim.conditions
        asked = _ASKED[self.change].format("as few" if self.fewest else "some")
        notes = [f"{asked}{' as you can,' if self.fewest else ''} so that {' and '.join(phrases)}."]
        if self.change != "add" or not self._has_both_labels:
            notes.append("Both labels must occur then.")
        if self.aim.leaves or self.aim.depth:
            notes.append("Where gains tie, ID3 takes the earlier column.")
        return " ".join(notes)

    @property
    def _has_both_labels(self) -> bool:
        return 0 < self.data.positive.sum() < len(self.data)

    def typed(self, instance: Instance, positive: bool) -> str:
        """An added example as it stands in an answer."""
        return f"{write_instance(instance, self.data.domain)} {'+' if positive else '-'}"

    def parse(self, text: str) -> tuple[Change, ...]:
        if self.change == "add":
            pairs = read_labelled(text, self.data)
            return tuple(dict.fromkeys((each, label == self.data.target.positive) for each, label in pairs))
        return tuple(dict.fromkeys(map(self.row_of, read_examples(text, self.data))))

    def write(self, answer: Sequence[Change]) -> str:
        return "; ".join(f"row {each}" if isinstance(each, int) else self.typed(*each) for each in answer)

    def _changed(self, changes: Sequence[Any]) -> Dataset:
        data = as_marked(self.data)
        if self.change == "add":
            for instance, positive in changes:
                data = data.with_example(instance, positive)
            return data
        chosen = np.isin(data.numbers, changes)
        return data.take(~chosen) if self.change == "remove" else replace(data, labels=data.labels ^ chosen)

    def _moves(self) -> list[Change]:
        """The changes that can be part of a smallest answer."""
        data, aim = as_marked(self.data), self.aim
        if self.change != "add":
            return data.numbers.tolist()
        if data.domain.size > TRIED_INSTANCES:
            amount = readable(data.domain.size)
            raise LimitError(f"{amount} instances are too many to try; use fewer features")
        seen = {each.instance for each in data}
        unseen = [each for each in data.domain.instances() if each not in seen]
        is_about_space = self.goal.keys() <= {"space", "fit", "s_size", "g_size"}
        if aim.space and aim.must_fit and is_about_space and self._has_both_labels:
            # Where all that fit agree, one label tells nothing and the other leaves nothing.
            versions = aim.space.fit(data)
            unseen = [each for each in unseen if versions and versions.forced_label(each) is None]
        return [(instance, positive) for instance in unseen for positive in (True, False)]

    def _distance(self, changes: Sequence[Change]) -> tuple[float, int]:
        if len({each if isinstance(each, int) else each[0] for each in changes}) < len(changes):
            return np.inf, 0
        try:
            return self.aim.distance(self._changed(changes))
        except InputError:
            # Such as a DNF of a table in which the changes made two rows contradict each other.
            return len(self.aim.conditions), 1

    @cached_property
    def solution(self) -> tuple[Change, ...]:
        """Changes that meet the goal. It tries first those that come nearest to it."""
        if self._distance(()) == MET:
            return ()
        moves = self._moves()
        found = self._best_first(moves)
        sizes = range(2, len(found)) if self.fewest else ()
        fewer = (changes for size in sizes for changes in combinations(moves, size))
        return next((changes for changes in fewer if self._distance(changes) == MET), found)

    def _best_first(self, moves: Sequence[Change]) -> tuple[Change, ...]:
        waiting: list[tuple[tuple[float, int], int, tuple[int, ...]]] = [(MET, 0, ())]
        tried: set[tuple[int, ...]] = set()
        while waiting:
            *_, before = heapq.heappop(waiting)
            larger = {tuple(sorted({*before, new})) for new in range(len(moves)) if new not in before}
            for indices in sorted(larger - tried):
                tried.add(indices)
                changes = tuple(moves[index] for index in indices)
                if (distance := self._distance(changes)) == MET:
                    return changes
                if distance[0] < np.inf:
                    heapq.heappush(waiting, (distance, len(indices), indices))
        raise NoAnswer("a search of all such changes finds none that meets the goal")

    def solve(self) -> str:
        if not self.solution:
            raise NoAnswer("the table meets the goal as it is")
        return self.write(self.solution)

    def judge(self, answer: Sequence[Change]) -> str:
        added = [each[0] for each in answer if not isinstance(each, int)]
        for instance in added:
            if added.count(instance) > 1 or self.rows_of(instance):
                shown = write_instance(instance, self.data.domain)
                raise Wrong(f"{shown} would stand in the table twice, and an added example has to be new")
        if unmet := self._distance(answer)[0]:
            reasons = [f"that misses the goal that {list(self.aim.conditions)[-int(unmet)]}"]
            raise Wrong("; ".join([*reasons, *self._sizes(self._changed(answer))]))
        if self.fewest and len(answer) > len(self.solution):
            raise Wrong(f"that meets the goal, but {plural(len(self.solution), 'change')} would do")
        return "that meets the goal, and fewer changes do not" if self.fewest else "that meets the goal"

    def _sizes(self, data: Dataset) -> Iterator[str]:
        """What the goal counts, on a table."""
        aim = self.aim
        if aim.space and aim.fit:
            yield f"the number of {aim.space.noun(2)} that fit is {readable(aim.space.fit(data).count)}"
        for key, measure in MEASURES.items():
            if getattr(aim, key) and len(data) and not data.contradictions():
                yield measure.phrase.format(measure.of(data, aim.space))

    def argument(self) -> Iterator[Block]:
        data, aim = self._changed(self.solution), self.aim
        yield from (sentence(f"before, {size}") for size in self._sizes(as_marked(self.data)))
        yield from (sentence(f"now {size}") for size in self._sizes(data))
        if aim.space and aim.space.name != "all" and (witness := aim.space.fit(data).witness):
            alone = ", and every other is wrong on some row" if aim.fit == (1,) else ""
            yield Text("The rule ", witness.formula(), f" fits the new table{alone}.")
        if aim.separable is not None:
            found = separate(data)
            yield Text("Now ", found.rule.formula(), " fits.") if found.rule else Text("Now no weights fit.")
            yield from evidence_blocks(found)
        if aim.leaves or aim.depth:
            yield picture(grow_tree(data))
        if self.fewest and len(self.solution) > 1:
            yield Text(f"Trying every smaller set of changes shows that it takes {len(self.solution)}.")
