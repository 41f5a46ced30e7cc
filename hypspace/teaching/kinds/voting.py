"""What the consistent hypotheses say of a new instance, and which instance to ask about."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any, ClassVar

from hypspace.data import Instance
from hypspace.logic.tokens import split_items
from hypspace.report import Block, Table, Text, exact, readable
from hypspace.teaching.answers.instances import (
    Counts,
    read_instance,
    read_instances,
    read_label,
    read_tally,
    write_instance,
)
from hypspace.teaching.answers.parsing import first_understood
from hypspace.teaching.fields import InstanceKey
from hypspace.teaching.kinds.shared import InSpace, require_count
from hypspace.teaching.marks import Caveat, KnownMistake, NoAnswer, Wrong
from hypspace.teaching.question import ExistenceQuestion, rows_named
from hypspace.teaching.rng import Rng
from hypspace.versions.engines.base import Query, Votes

# Hypotheses up to which an argument names each.
_NAMED = 8
# Changing this would change the instance of a variant.
_DRAWN_INSTANCES = 100


class AboutInstance(InSpace):
    """A question on one instance."""

    # What the hypotheses may say of a drawn instance, where None is that they differ.
    verdicts: ClassVar[tuple[bool | None, ...]] = (None,)

    instance: InstanceKey

    @property
    def shown(self) -> str:
        return write_instance(self.instance, self.data.domain)

    def varied(self, rng: Rng) -> dict[str, Any]:
        """An unseen instance. Most are rejected by all that fit, so what they say of it is drawn first."""
        domain, seen = self.data.domain, {each.instance for each in self.data}
        wanted = rng.choice(self.verdicts)
        unseen = (each for each in map(domain.numbered, rng.shuffled(domain.size)) if each not in seen)
        drawn = list(islice(unseen, _DRAWN_INSTANCES)) or [self.instance]
        suiting = (each for each in drawn if self.version_space.forced_label(each) == wanted)
        return {"instance": domain.spell(next(suiting, drawn[0]))}

    def argument(self) -> Iterator[Block]:
        if not self.version_space:
            yield from self.why_nothing_fits()
        elif rows := [each.number for each in self.data if each.instance == self.instance]:
            yield Text(f"It is row {rows[0]}, so whatever fits gives it that row's label.")
        elif self.space.name == "all":
            yield Text("Take any function that fits, and change its label on this instance alone.")
            yield Text("That fits too, so the functions come in pairs that disagree here.")
        else:
            yield from self.on_unseen()

    def on_unseen(self) -> Iterator[Block]:
        """The argument where some hypotheses fit, and the instance is no row of the table."""
        return _sides(self, self.instance)

    def doubts(self) -> Iterator[Caveat]:
        if not self.version_space:
            yield Caveat("premise", self.why_empty())
        if seen := [example.number for example in self.data if example.instance == self.instance]:
            yield Caveat("premise", f"{self.shown} is not new: it is row {seen[0]}")


class Classification(AboutInstance, name="classify"):
    """Do the consistent hypotheses agree on an instance's label?"""

    verdicts = (True, False, None)

    @property
    def choices(self) -> tuple[str, ...]:
        return self.write(True), self.write(False), self.write(None)

    @property
    def form(self) -> str:
        return "Answer with `{}` or `{}`, or with `{}` if they differ.".format(*self.choices)

    def ask(self) -> str:
        return f"Which label do the {self.nouns} that fit give to {self.shown}?"

    @cached_property
    def forced(self) -> bool | None:
        return self.version_space.forced_label(self.instance)

    def solve(self) -> str:
        return self.write(self.forced)

    def parse(self, text: str) -> bool | None:
        return read_label(text, self.data)

    def write(self, answer: bool | None) -> str:
        return "undecided" if answer is None else self.data.target.spell(answer)

    def judge(self, answer: bool | None) -> str:
        if not self.version_space:
            if answer is None:
                return self.why_empty()
            raise Wrong(self.why_empty())
        if answer is None and self.forced is not None:
            raise Wrong("all that fit agree on it")
        if answer != self.forced:
            raise Wrong(str(self._dissent(not answer)))
        if answer is None:
            return "those that fit differ on it"
        return f"none that fits says {self.write(not answer)}"

    def _dissent(self, label: bool) -> Text:
        """A hypothesis that fits and gives the instance a label, where there is one."""
        witness = self.version_space.add(self.instance, label).witness
        assert witness is not None
        return Text(self.named(witness), f" fits, and says {self.write(label)}")

    def on_unseen(self) -> Iterator[Block]:
        if self.forced is None:
            yield from (Text("The rule ", self._dissent(label), ".") for label in (True, False))
        elif self.forced and self.common_tests is not None:
            yield self.from_positives()
            yield Text("All of those hold on this instance, so every conjunction that fits accepts it.")
        else:
            conflict = self.version_space.add(self.instance, not self.forced).conflict
            rows = [number for number in conflict.rows if number in self.data.numbers] if conflict else []
            fitting = f" that fits {rows_named(rows)}" if rows else ""
            yield from self.left_by(rows, f"says {self.write(self.forced)}")
            yield Text(f"No {self.space.noun()}{fitting} can say {self.write(not self.forced)} here.")


class Tally(AboutInstance, name="votes"):
    """How do the consistent hypotheses vote on an instance?"""

    syntax = "how many accept it, the word `to`, and how many reject it"
    depends_on_values = True

    def ask(self) -> str:
        return f"Of the {self.nouns} that fit, how many accept {self.shown}, and how many reject it?"

    @cached_property
    def votes(self) -> Votes:
        return self.version_space.votes(self.instance)

    def solve(self) -> str:
        return f"{exact(self.votes.positive)} to {exact(self.votes.negative)}"

    def parse(self, text: str) -> Counts:
        return read_tally(text, self.data)

    def write(self, answer: Counts) -> str:
        return f"{readable(answer[0])} accept, {readable(answer[1])} reject"

    def judge(self, answer: Counts) -> str:
        require_count(answer[0], self.votes.positive, "those that accept it are")
        require_count(answer[1], self.votes.negative, "those that reject it are")
        return ""

    def mistakes(self, answer: Counts) -> Iterator[KnownMistake]:
        if answer == (self.votes.negative, self.votes.positive):
            yield KnownMistake("votes swapped", "those are the votes the other way round")

    def credit(self, answer: Counts) -> float:
        """Half for each number that is right."""
        return ((answer[0] == self.votes.positive) + (answer[1] == self.votes.negative)) / 2


class BestQuery(InSpace, ExistenceQuestion, name="query"):
    """Which instance splits the consistent hypotheses most evenly?"""

    syntax = "an instance: its values in column order, between commas and in round brackets"
    depends_on_values = True

    @property
    def has_short_key(self) -> bool:
        return True

    def ask(self) -> str:
        return f"You may ask for one more label. Which instance splits the {self.nouns} that fit most evenly?"

    @cached_property
    def best(self) -> Query:
        if not self.version_space:
            raise NoAnswer(self.why_empty())
        if (query := self.version_space.best_query()) is None:
            raise NoAnswer("only one fits, so no label can tell more")
        return query

    def solve(self) -> str:
        return self.write([self.best.instance])

    def parse(self, text: str) -> tuple[Instance, ...]:
        """An instance, or several that are said to tie."""
        return first_understood(
            lambda: (read_instance(text, self.data),),
            lambda: read_instances("; ".join(split_items(text, "or")), self.data),
        )

    def write(self, answer: Sequence[Instance]) -> str:
        return " or ".join(write_instance(instance, self.data.domain) for instance in answer)

    def judge(self, answer: Sequence[Instance]) -> str:
        best = self.best
        for instance in answer:
            votes = self.version_space.votes(instance)
            if min(votes.positive, votes.negative) < min(best.positive, best.negative):
                subject = "it" if len(answer) == 1 else self.write([instance])
                raise Wrong(f"{subject} splits them {_split(votes)}, and another splits them {_split(best)}")
        return f"it splits them {_split(votes)}, and none does better"

    def argument(self) -> Iterator[Block]:
        yield from _sides(self, self.best.instance)
        most = readable(max(self.best.positive, self.best.negative))
        yield Text(f"Whichever label it has, at most {most} are left. No instance promises fewer.")

    def doubts(self) -> Iterator[Caveat]:
        if self.best.tie_count > 1:
            yield Caveat("tie", f"{readable(self.best.tie_count)} instances split equally well; each passes")


def _split(votes: Votes) -> str:
    return f"{readable(votes.positive)} to {readable(votes.negative)}"


def _sides(question: InSpace, instance: Instance) -> Iterator[Block]:
    """The hypotheses that accept an instance beside those that reject it, or else how many they are."""
    versions = question.version_space
    votes = versions.votes(instance)
    if versions.count > _NAMED or versions.space.name == "all":
        total, yes, no = map(readable, (versions.count, votes.positive, votes.negative))
        yield Text(f"In all {total} fit. Count again with this instance as a positive row: {yes} are left.")
        yield Text(f"The other {no} reject it.")
        return
    sides = [[question.named(rule) for rule in versions.add(instance, label)] for label in (True, False)]
    yield Table(["accept it", "reject it"], list(zip_longest(*sides, fillvalue="")))
