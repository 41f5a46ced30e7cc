"""How large is a space, how many hypotheses are consistent, and when does the last one go?"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from hypspace.data import Count, Dataset
from hypspace.errors import InputError
from hypspace.exploration.check import check
from hypspace.limits import SHOWN
from hypspace.logic import FALSE, TRUE
from hypspace.report import Block, Inline, Table, Text, exact, readable
from hypspace.teaching.answers.formulas import FormulaInN, first_difference, read_formula
from hypspace.teaching.answers.instances import read_examples
from hypspace.teaching.fields import AnySpaceKey
from hypspace.teaching.kinds.shared import (
    COLLAPSE_MISSED,
    CONJUNCTIVE,
    NO_BIAS,
    CitingRows,
    InSpace,
    WholeNumber,
    joined,
    require_count,
    row_named,
)
from hypspace.teaching.marks import Caveat, KnownMistake, NoAnswer, Wrong
from hypspace.teaching.question import ExistenceQuestion, coded, rows_named
from hypspace.versions import Space, VersionSpace
from hypspace.versions.hypotheses import ClosedForm

# A space up to this size is listed in full, each hypothesis with the row that rules it out.
_LISTED = 40

EMPTY_LEFT_OUT = KnownMistake("empty concept left out", "that leaves out the rule that accepts nothing")


class ConsistentCount(InSpace, WholeNumber, name="count"):
    """How many hypotheses are consistent?"""

    def ask(self) -> str:
        return f"How many {self.nouns} fit the examples?"

    def solve(self) -> Text:
        short = readable(self.version_space.count)
        return coded(exact(self.version_space.count) if "≈" in short else short)

    def judge(self, answer: Count) -> str:
        require_count(answer, self.version_space.count)
        return ""

    def mistakes(self, answer: Count) -> Iterator[KnownMistake]:
        versions = self.version_space
        if isinstance(versions.count, int) and answer == versions.count - 1 and FALSE in versions:
            yield EMPTY_LEFT_OUT
        if self.space.name == "all":
            instances = self.data.domain.size
            unseen = instances - len({each.instance for each in versions.data})
            if answer == instances:
                yield KnownMistake("2^n functions", "that counts the instances, not the ways to label them")
            elif answer == unseen:
                yield KnownMistake("instances counted", "that counts the unseen instances, not their labels")
            if answer in (2 * instances, 2 * unseen):
                yield KnownMistake("2·2^n functions", "that doubles once, not once for each instance")
        if answer == versions.size:
            yield KnownMistake("whole space", f"that counts all {self.nouns}, whether they fit or not")

    def argument(self) -> Iterator[Block]:
        data, number = self.data, readable(self.version_space.count)
        if not self.version_space:
            yield from self.why_nothing_fits()
        elif self.space.name == "all":
            seen = len({each.instance for each in data})
            unseen = readable(data.domain.size - seen)
            yield Text(f"The table fixes the labels of {seen} of the {readable(data.domain.size)} instances.")
            total = "" if "^" in number else f" = {number}"
            yield coded(f"Each of the other {unseen} can have either label, which makes 2^{unseen}{total}.")
        elif self.common_tests is not None:
            yield from self.narrowing()
            ways = f"2^{len(self.common_tests)} = {readable(2 ** len(self.common_tests))}"
            yield coded(f"Each of those tests is used or not, which makes {ways} conjunctions.")
            yield Text(f"Keep those that reject every negative row. That leaves {number}.")
        elif len(data) > SHOWN:
            return
        elif self.space.name in CONJUNCTIVE and data.positive.any():
            yield from self._by_feature()
        else:
            yield Text(
                f"Cross out each {self.space.noun()} that gets a row wrong. {_crossing_out(self.space, data)}"
            )

    def _by_feature(self) -> Iterator[Text]:
        """The positive rows limit each feature's test on its own, so those choices multiply."""
        data = self.data.take(np.argsort(~self.data.positive, kind="stable"))
        positives, ways = data.take(data.positive), {}
        for index, name in enumerate(data.domain.names):
            column = replace(positives, domain=data.domain.only([name]), codes=positives.codes[:, [index]])
            ways[name] = readable(self.space.fit(column).count)
        each = ", ".join(f"{count} for {name}" for name, count in ways.items())
        product = f"{'·'.join(ways.values())} = {readable(self.space.fit(positives).count)}"
        yield Text(f"To accept {rows_named(positives.numbers.tolist())}, the choices are {each}: {product}.")
        if len(positives) < len(data):
            yield Text(_crossing_out(self.space, data, len(positives)))

    def working(self) -> Iterator[Block]:
        if self.version_space.size <= _LISTED:
            rows: list[list[Inline]] = []
            for rule in self.space.over(self.data.domain):
                wrong = check(rule, self.data).counterexamples
                rows.append([self.named(rule), row_named(self.data, wrong[0]) if wrong else "none: it fits"])
            yield Table(["rule", "first counterexample"], rows)
        elif 1 < self.version_space.count <= SHOWN and self.space.name != "all":
            yield Table(["what fits"], [[self.named(rule)] for rule in self.version_space])

    def doubts(self) -> Iterator[Caveat]:
        constants = " and ".join(str(rule) for rule in (TRUE, FALSE) if rule in self.version_space)
        if constants and self.space.name != "all":
            yield Caveat("convention", f"the count includes {constants}, which some books leave out")


class SpaceSize(ConsistentCount, name="size"):
    """How many hypotheses has the space?"""

    def ask(self) -> str:
        return f"How many {self.nouns} are there over these features?{_once(self.space)}"

    @property
    def version_space(self) -> VersionSpace:
        return self.space.over(self.data.domain)

    def mistakes(self, answer: Count) -> Iterator[KnownMistake]:
        yield from super().mistakes(answer)
        # Each feature is written as one of its values, as ?, or as ∅.
        spellings = math.prod(len(feature.values) + 2 for feature in self.data.domain)
        if self.space.name == "conjunctions" and answer == spellings:
            yield KnownMistake("spellings counted", "that counts spellings, but all with a ∅ mean the same")

    def argument(self) -> Iterator[Block]:
        instances = f"the {readable(self.data.domain.size)} instances"
        listed = f"List them all, and count only once those that agree on {instances}."
        yield coded(self.space.size_argument(self.data.domain) or listed)

    def working(self) -> Iterator[Block]:
        if self.version_space.count <= SHOWN:
            yield Text("They are ", joined(self.version_space), ".")


def _once(space: Space) -> str:
    return "" if space.name == "all" else " Rules that mean the same count once."


def _crossing_out(space: Space, data: Dataset, start: int = 0) -> str:
    """How many hypotheses are left after each row from an index on, if that row rules some out."""
    counts = [space.fit(data[:end]).count for end in range(start, len(data) + 1)]
    steps = zip(data.numbers[start:], counts, counts[1:], strict=False)
    said = [f"row {number} leaves {readable(after)}" for number, before, after in steps if after != before]
    return f"Of these {readable(counts[0])}, {', '.join(said) or 'no row rules any out'}."


class InN(InSpace, name="formula"):
    """The size or the VC dimension of a space, as a formula in the number of features."""

    syntax = "a formula in n, written as in `5*n^2 + 7^n`"
    answer_lines = 2

    # The question is not about the table's features, so the space need not apply to them.
    space: AnySpaceKey
    of: Literal["size", "vc"] = "size"

    def check_keys(self) -> None:
        if not self.closed_form.formula:
            raise InputError(f"of: no formula in n is known for the {self.of} of the {self.nouns}")

    @property
    def closed_form(self) -> ClosedForm:
        return self.space.size_in_n if self.of == "size" else self.space.vc_in_n

    def ask(self) -> str:
        least = f", for n of {self.closed_form.least} or more" if self.closed_form.least > 1 else ""
        over = f"over n {self.space.n_counts}{least}"
        if self.of == "size":
            return f"How many {self.nouns} are there {over}?{_once(self.space)}"
        return f"What is the VC dimension of the {self.nouns} {over}?"

    def solve(self) -> Text:
        return coded(str(self.closed_form.formula).replace("**", "^"))

    def parse(self, text: str) -> FormulaInN:
        return read_formula(text)

    def _difference(self, answer: FormulaInN, plus: int = 0) -> int | None:
        return first_difference(answer, read_formula(f"{self.solve()} + {plus}"), self.closed_form.least)

    def judge(self, answer: FormulaInN) -> str:
        if (n := self._difference(answer)) is not None:
            raise Wrong(f"it gives the wrong number for n = {n}")
        return "it holds for every n"

    def mistakes(self, answer: FormulaInN) -> Iterator[KnownMistake]:
        if self._difference(answer, -1) is None:
            if self.of == "size" and self.space.name == "conjunctions":
                yield EMPTY_LEFT_OUT
            elif self.of == "vc" and self.space.name == "threshold":
                yield NO_BIAS

    def argument(self) -> Iterator[Block]:
        yield coded(self.closed_form.argument)


class Collapse(InSpace, CitingRows, ExistenceQuestion, name="collapse"):
    """At which row does the version space become empty?"""

    syntax = "the word `row` and a row's number"
    mistakes_behind_none = (COLLAPSE_MISSED,)

    def ask(self) -> str:
        return f"Take the rows in order. Which is the first after which no {self.space.noun()} fits?"

    @property
    def row(self) -> int:
        if self.version_space.collapse is None:
            raise NoAnswer(f"the rule {self.version_space.witness} fits every row")
        return self.version_space.collapse

    def solve(self) -> str:
        return f"row {self.row}"

    def parse(self, text: str) -> int:
        if len(cited := read_examples(text, self.data, rows_first=True)) != 1:
            raise InputError("it is not one row of the table")
        return self.row_of(cited[0])

    def write(self, answer: int) -> str:
        return f"row {answer}"

    def judge(self, answer: int) -> str:
        if answer == self.version_space.collapse:
            return self.why_empty()
        so_far = self.space.fit(self.data[: len(self.before(answer)) + 1])
        if so_far:
            raise Wrong(f"{so_far.witness} still fits after row {answer}")
        raise Wrong(f"nothing fits even before row {answer}")

    def argument(self) -> Iterator[Block]:
        before = self.before(self.row)
        yield Text(f"Take all {self.nouns}. {_crossing_out(self.space, self.data[: len(before) + 1])}")
        yield from self.left_by(before.numbers.tolist(), f"is wrong on {row_named(self.data, self.row)}")
