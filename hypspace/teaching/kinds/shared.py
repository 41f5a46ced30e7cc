"""What several kinds of question share: a space, a number for an answer, partial credit, and phrases."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import islice, permutations
from typing import Annotated, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from hypspace.data import (
    MISSING,
    BooleanFeature,
    CategoricalFeature,
    Count,
    Dataset,
    Domain,
    Feature,
    NumericFeature,
)
from hypspace.errors import InputError
from hypspace.exploration.check import check, predictions
from hypspace.limits import check_time
from hypspace.linear.columns import Encoding
from hypspace.logic import Definition, Rule, evaluate, literal
from hypspace.logic.spellings import quoted, value_text
from hypspace.report import Block, Graph, Inline, Text, decimal, readable
from hypspace.teaching.answers.instances import Cited, write_instance
from hypspace.teaching.answers.numbers import read_count, read_number, write_number
from hypspace.teaching.fields import NumberKey, SpaceKey
from hypspace.teaching.marks import KnownMistake, Wrong
from hypspace.teaching.question import ExistenceQuestion, Question, coded, rows_named, sentence
from hypspace.trees import GrownTree
from hypspace.trees.criteria import Exact, figure
from hypspace.versions import Space, VersionSpace

T = TypeVar("T")

_CONJUNCTIONS = ("conjunctions", "monotone-conjunctions")
# In these spaces a hypothesis joins tests of single features with and.
CONJUNCTIVE = (*_CONJUNCTIONS, "boxes", "value-sets")
# Steps or rules that an argument spells out.
_SAID = 4
# A hypothesis as a student can type it, with no < that a course platform would take for a tag.
_EXAMPLES = {
    "conjunctions": "{a} and {not_b}",
    "monotone-conjunctions": "{a} and {b}",
    "disjunctions": "{a} or {not_b}",
    "monotone-disjunctions": "{a} or {b}",
    "m-of-n": "at least 2 of {{{a}, {not_b}, {c}}}",
    "monotone-m-of-n": "at least 2 of {{{a}, {b}, {c}}}",
    "parities": "{a} xor {b}",
    "dnf": "({a} and {not_b}) or {c}",
    "boxes": "{some_a} and {some_b}",
    "value-sets": "{some_a} and {some_b}",
}

COLLAPSE_MISSED = KnownMistake("collapse missed", "that misses the row after which nothing fits")
NO_BIAS = KnownMistake("no bias", "that counts the weights, and leaves out the threshold")


class InSpace(Question):
    """A question about the hypotheses of a space."""

    space: SpaceKey

    @cached_property
    def version_space(self) -> VersionSpace:
        """The consistent hypotheses."""
        return self.space.fit(self.data)

    @property
    def nouns(self) -> str:
        """What several hypotheses are called."""
        return self.space.noun(2)

    def named(self, rule: Rule) -> Inline:
        """A hypothesis by its name, such as "even numbers", if its space gives it one."""
        return self._names.get(rule) or rule.formula()

    @cached_property
    def _names(self) -> Mapping[Rule, str]:
        return self.space.names(self.data.domain)

    def require_in_space(self, rule: Rule, subject: str = "it") -> None:
        """Raise `Wrong` unless some hypothesis of the space means the same as a rule."""
        if rule not in self.space.over(self.data.domain):
            raise Wrong(f"{subject} is not {indefinite(self.space)}, however it is rewritten")

    def require_in_version_space(self, rule: Rule, subject: str = "it") -> None:
        """Raise `Wrong` unless a rule is in the version space."""
        require_consistent(rule, self.data, subject)
        self.require_in_space(rule, f"{subject} fits, but {'that' if subject == 'it' else 'it'}")

    def why_empty(self) -> str:
        """Why the version space is empty."""
        conflict = self.version_space.conflict
        rows = f" {rows_named(conflict.rows)}" if conflict and conflict.rows else ""
        return f"no {self.space.noun()} fits{rows}"

    def before(self, row: int) -> Dataset:
        """The examples above the row with a number."""
        return self.data[: self.data.numbers.tolist().index(row)]

    @cached_property
    def common_tests(self) -> list[Rule] | None:
        """Where the hypotheses are conjunctions and some row is positive, the tests that all those pass."""
        if self.space.name not in _CONJUNCTIONS or not self.data.positive.any():
            return None
        columns = zip(*(each.instance for each in self.data if each.positive), strict=True)
        return [
            literal(name, column[0])
            for name, column in zip(self.data.domain.names, columns, strict=True)
            if len(set(column)) == 1 and (column[0] is True or self.space.name == "conjunctions")
        ]

    def from_positives(self) -> Text:
        """What the positive rows leave a conjunction to choose from."""
        tests = "tests" if self.space.name == "conjunctions" else "tests without negation"
        only = f"A conjunction that fits can use only {tests} that every positive row passes."
        left = joined(self.common_tests, ", ") if self.common_tests else "none"
        return Text(f"{only} That leaves ", left, ".")

    def narrowing(self) -> Iterator[Text]:
        """How the rows of a table narrow down the conjunctions."""
        yield self.from_positives()
        negatives = self.data.take(~self.data.positive)
        passed = {test: evaluate(test, negatives.domain, negatives.codes) for test in self.common_tests or ()}
        needs: dict[tuple[Rule, ...], int] = {}
        for index, number in enumerate(negatives.numbers.tolist()):
            needs.setdefault(tuple(test for test in passed if not passed[test][index]), number)
        if () in needs:
            yield Text(f"The negative {row_named(self.data, needs[()])} passes too, so nothing fits.")
            return
        # A row says nothing new if whatever rejects another row rejects it too.
        hardest: list[tuple[Rule, ...]] = []
        for tests in sorted(needs, key=len):
            check_time()
            if not any(map(set(tests).issuperset, hardest)):
                hardest.append(tests)
        for tests in hardest[:_SAID]:
            one_of = "at least one of " if len(tests) > 1 else ""
            yield Text(f"To reject row {needs[tests]}, it needs {one_of}", joined(tests, ", "), ".")
        if rest := [needs[tests] for tests in hardest[_SAID:]]:
            yield Text(f"Likewise for {rows_named(rest)}.")
        elif len(hardest) < len(negatives):
            yield Text("That is enough to reject the other negative rows too.")

    def why_nothing_fits(self) -> Iterator[Block]:
        """The argument that no hypothesis fits."""
        conflict = self.version_space.conflict
        if self.data.contradictions():
            yield sentence(f"{contradiction(self.data)}, so nothing fits")
        elif self.common_tests is not None:
            yield from self.narrowing()
        elif conflict and conflict.rows:
            *others, last = conflict.rows
            yield Text(f"No {self.space.noun()} fits even {rows_named(conflict.rows)} alone.")
            yield from self.left_by(others, f"is wrong on {row_named(self.data, last)}")

    def left_by(self, rows: Sequence[int], fate: str) -> Iterator[Text]:
        """The hypotheses that fit some rows, if they are few, and what is true of each."""
        left = self.space.fit(self.data.rows(rows))
        if rows and left.count <= _SAID:
            names = Text.joined("; ", map(self.named, left))
            only, each = ("this fits", "It") if left.count == 1 else ("these fit", "Each")
            yield Text(f"Only {only} {rows_named(rows)}: ", names, f". {each} {fate}.")


class FittingRules(InSpace, ExistenceQuestion):
    """A question that is answered with hypotheses that fit, or with `none` if nothing does."""

    def example(self) -> str:
        return example_of(self.space.name, [self.data])

    def why_none(self) -> Iterator[Block]:
        return self.why_nothing_fits()


class WholeNumber(Question):
    """A question whose answer is a whole number, which may be huge."""

    syntax = "a number, or with a working that ends in one"
    depends_on_values = True

    def parse(self, text: str) -> Count:
        return read_count(text)

    def write(self, answer: Count) -> str:
        return readable(answer)


class CitingRows(Question):
    """A question that is answered with examples of the table."""

    def cited(self, example: Cited) -> str:
        """An example as it is read back."""
        if isinstance(example, int):
            return f"row {example}"
        return f"the instance {write_instance(example, self.data.domain)}"

    def rows_of(self, cited: Cited) -> list[int]:
        """The rows with a number or with an instance."""
        return [each.number for each in self.data if cited in (each.number, each.instance)]

    def row_of(self, cited: Cited) -> int:
        """The one row that is meant."""
        if len(rows := self.rows_of(cited)) != 1:
            raise InputError(f"{self.cited(cited)} is not one row of the table")
        return rows[0]

    def other_readings(self, text: str) -> Iterator[str]:
        """Bare numbers may be rows, or the values of an instance."""
        numbers = re.split(r"[\s,;]+", text.strip("()[]{}. "))
        if all(re.fullmatch(r"[1-9]\d*", each) for each in numbers) and len(set(numbers)) == len(numbers):
            yield "; ".join(f"row {each}" for each in numbers)
        names = map(quoted, self.data.domain.names)
        if len(self.data.domain) == 1:
            yield "; ".join(f"({name}={each})" for name in names for each in numbers)
        elif len(numbers) == len(self.data.domain):
            yield ", ".join(f"{name}={each}" for name, each in zip(names, numbers, strict=True))


class Rounded(Question):
    """A question whose answer is right within a `tolerance`."""

    syntax = "a decimal number, or with a working that ends in one"
    answer_lines = 2

    tolerance: Annotated[NumberKey, Field(gt=0, lt=1)] = Fraction("0.005")

    @property
    @abstractmethod
    def value(self) -> Exact:
        """The exact answer."""

    @abstractmethod
    def mistaken_values(self) -> Iterable[tuple[float, KnownMistake]]:
        """What each known mistake gives on this table."""

    @property
    def form(self) -> str:
        return f"{super().form} Be right to within {decimal(self.tolerance)}."

    def solve(self) -> str:
        return str(self.value) if isinstance(self.value, Fraction) else self.rounded()

    def rounded(self) -> str:
        """The answer, to enough places."""
        return f"{float(self.value):.{max(4, len(decimal(self.tolerance)) - 1)}f}"

    def parse(self, text: str) -> Fraction:
        return read_number(text)

    def write(self, answer: Fraction) -> str:
        return write_number(answer)

    def judge(self, answer: Fraction) -> str:
        if not self.value >= answer - self.tolerance:
            raise Wrong("that is too high")
        if not self.value <= answer + self.tolerance:
            raise Wrong("that is too low")
        return f"it is {figure(self.value)}"

    def mistakes(self, answer: Fraction) -> Iterator[KnownMistake]:
        places = len(decimal(answer).partition(".")[2])
        if places and abs(answer - Fraction(float(self.value))) <= Fraction(1, 2 * 10**places):
            yield KnownMistake("rounded", "that is rounded too far, so give more decimal places")
            return
        for value, mistake in self.mistaken_values():
            # A mistake that makes no difference on this table explains nothing.
            if abs(answer - Fraction(value)) <= self.tolerance and abs(value - float(self.value)) > 1e-9:
                yield mistake


def accuracy_above_chance(said: ArrayLike, true: ArrayLike) -> float:
    """The balanced accuracy, scaled so that a rule that always says one class gets 0, and a right one 1.

    With two classes, that is the share of the positives that it accepts, less the share of the negatives.

    >>> accuracy_above_chance([1, 0, 0, 0], [1, 1, 0, 0]), accuracy_above_chance([1, 1, 1, 1], [1, 1, 0, 0])
    (0.5, 0.0)
    """
    said, true = np.asarray(said), np.asarray(true)
    recalls = [float(np.mean(said[true == label] == label)) for label in np.unique(true)]
    return max(0.0, (sum(recalls) - 1) / (len(recalls) - 1)) if len(recalls) > 1 else 0.0


def brevity(size: int, least: int) -> float:
    """1 up to the least size that a right answer can have, and then evenly down to 0 at twice that.

    >>> brevity(4, 4), brevity(5, 4), brevity(9, 4)
    (1.0, 0.75, 0.0)
    """
    return min(1.0, max(0.0, 2 - size / max(least, 1)))


def net_share(items: Sequence[T], identify: Callable[[T], object], total: int) -> float:
    """Each different right item counts for an answer, and each that `identify` finds `Wrong` against it."""
    found = []
    for item in items:
        with suppress(Wrong):
            found.append(identify(item))
    return (len(set(found)) - (len(items) - len(found))) / max(total, 1)


def definition(space: Space, tables: Sequence[Dataset] = ()) -> Text:
    """What the hypotheses are, since books differ on that. Its example fits none of the `tables`."""
    has_example = bool(tables) and not space.objection(tables[0].domain)
    example = example_of(space.name, tables) if has_example else ""
    such_as = f" An example is `{example}`." if example else ""
    return coded(space.meaning and f"A{indefinite(space)[1:]} {space.meaning}.{such_as}")


def example_of(space: str, tables: Sequence[Dataset]) -> str:
    """A hypothesis in the table's own names that fits none of some tables, if the space has a pattern."""
    domain, pattern = tables[0].domain, _EXAMPLES.get(space, "")
    letters = [letter for letter in "abc" if f"{letter}}}" in pattern]
    for features in islice(permutations(domain, len(letters)), 30):
        tests = {
            prefix + letter: test
            for letter, feature in zip(letters, features, strict=True)
            for prefix, test in zip(("", "not_", "some_"), _typed_tests(feature), strict=True)
        }
        text = pattern.format(**tests)
        if not text or not any(check(text, table) for table in tables):
            return text
    return ""


def _typed_tests(feature: Feature) -> tuple[str, str, str]:
    """A test of a feature, one that excludes it, and one that allows several values if it can."""
    name = quoted(feature.name)
    values = ['"?"' if value == MISSING else value_text(value) for value in feature.values]
    if isinstance(feature, BooleanFeature):
        return name, f"not {name}", name
    if isinstance(feature, NumericFeature):
        several = f"{name} in {values[0]}..{values[min(2, len(values) - 1)]}"
    elif isinstance(feature, CategoricalFeature) and feature.hierarchy:
        several = f"{name}={quoted(feature.hierarchy[-1][0])}"
    else:
        several = f"{name} in {{{values[0]}, {values[-1]}}}" if len(values) > 2 else f"{name}={values[0]}"
    return f"{name}={values[0]}", f"{name}={values[-1]}", several


def indefinite(space: Space) -> str:
    """`a conjunction`, `an m-of-n rule`."""
    name = space.noun()
    return f"{'an' if name.startswith(('a', 'e', 'i', 'o', 'm-', '8')) else 'a'} {name}"


def picture(tree: GrownTree) -> Graph:
    """A tree without its DNF, which a later question may ask for."""
    graph = tree.beside_dnf().stacks[0][0]
    assert isinstance(graph, Graph)
    return replace(graph, nodes=[replace(node, mark=None) for node in graph.nodes])


def joined(rules: Iterable[Rule | Definition], between: str = "; ") -> Text:
    """Rules in a line, by default as a student can type them."""
    return Text.joined(between, (rule.formula() for rule in rules))


def row_named(data: Dataset, number: int) -> str:
    """`row 3 (0011)`."""
    instance = write_instance(data.rows([number])[0].instance, data.domain)
    return f"row {number} {instance if instance.startswith('(') else f'({instance})'}"


def contradiction(data: Dataset) -> str:
    """Two rows that no rule fits both of, in a table that has some."""
    first, second = data.contradictions()[0]
    return f"rows {first} and {second} have equal features and different labels"


def misclassified(rule: Rule, data: Dataset, number: int) -> str:
    """What a rule says of a row, against its label."""
    row = data.rows([number])
    [said] = predictions(rule, row)
    return f"{row_named(data, number)} is labelled {row[0].label}, but the rule says {said}"


def require_count(given: Count, true: Count, subject: str = "there are") -> None:
    """Raise `Wrong` unless a count is right."""
    if given < true:
        raise Wrong(f"{subject} more than {readable(given)}")
    if given > true:
        raise Wrong(f"{subject} not as many as {readable(given)}" if given > 1 else f"{subject} none")


def require_consistent(rule: Rule, data: Dataset, subject: str = "it") -> None:
    """Raise `Wrong`, with a counterexample, unless a rule fits."""
    if wrong := check(rule, data).counterexamples:
        raise Wrong(f"{subject} does not fit: {misclassified(rule, data, wrong[0])}")


def columns_note(domain: Domain) -> str:
    """How the features become numbers, unless they are numbers already. It starts with a space."""
    if any(isinstance(feature, CategoricalFeature) for feature in domain):
        names = ", ".join(Encoding(domain).names)
        return f" The columns are {names}, where a test that passes counts 1, and else 0."
    spellings = dict.fromkeys(each.spelling for each in domain if isinstance(each, BooleanFeature))
    return "".join(f" Count {no} as 0 and {yes} as 1." for no, yes in spellings if (no, yes) != ("0", "1"))
