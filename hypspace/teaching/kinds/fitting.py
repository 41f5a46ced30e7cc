"""Give a rule or a DNF that fits, and refute one that does not."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice, product, takewhile
from typing import Any

import numpy as np

from hypspace.data import Dataset, Domain, NumericFeature
from hypspace.errors import InputError
from hypspace.exploration.check import Check, check
from hypspace.logic import Column, accepts, equivalent, evaluate
from hypspace.logic.minimise.normal_forms import NormalForm, minimal_dnf
from hypspace.logic.rules import Among, And, AtLeast, Constant, Equals, Mention, Not, Or, Rule, Threshold, Var
from hypspace.report import Block, Inline, Text, plural
from hypspace.teaching.answers.instances import Cited, read_examples, write_instance
from hypspace.teaching.answers.parsing import first_understood
from hypspace.teaching.answers.rules import operands, read_conjunction, read_terms, two_valued
from hypspace.teaching.answers.trees import read_outline
from hypspace.teaching.fields import RuleKey
from hypspace.teaching.kinds.shared import (
    CitingRows,
    FittingRules,
    accuracy_above_chance,
    brevity,
    contradiction,
    example_of,
    indefinite,
    misclassified,
    row_named,
)
from hypspace.teaching.marks import Caveat, KnownMistake, NoAnswer, Wrong
from hypspace.teaching.question import ExistenceQuestion, require_proof, rows_named, sentence
from hypspace.teaching.rng import Rng

# Changing this would change the rule of a variant.
_DRAWN_RULES = 30
# Sets of examples that are tried as the proof that a DNF has the fewest terms, up to so many terms.
_TRIED_SETS, _ARGUED_TERMS = 200, 8


class ConsistentRule(FittingRules, name="rule"):
    """Give a consistent hypothesis, or a simplest one."""

    syntax = "a rule"
    answer_lines = 2

    simplest: bool = False

    def check_keys(self) -> None:
        if self.simplest and self.space.order != "simplest first":
            raise InputError(f"simplest: the {self.nouns} are not ranked by their tests; leave it out")

    def ask(self) -> str:
        if self.space.name == "all":
            return "Give any rule that fits the examples."
        fewest = ", with the fewest tests" if self.simplest else ""
        return f"Give {indefinite(self.space)} that fits the examples{fewest}."

    @cached_property
    def chosen(self) -> Rule:
        rule = self.version_space.simplest if self.simplest else self.version_space.witness
        if rule is None:
            raise NoAnswer(self.why_empty())
        return rule

    @cached_property
    def fewest(self) -> list[Rule]:
        """The consistent hypotheses with the fewest literals."""
        least = literal_count(self.chosen)
        return list(takewhile(lambda rule: literal_count(rule) <= least, self.version_space))

    def solve(self) -> Inline:
        return self.chosen.formula()

    def parse(self, text: str) -> Rule:
        return first_understood(
            lambda: read_conjunction(text, self.data),
            lambda: two_valued(read_outline(text, self.data), self.data),
        )

    def mistakes(self, answer: Rule) -> Iterator[KnownMistake]:
        if check(~answer, self.data):
            yield KnownMistake("other class", "that is a rule for the other class")

    def judge(self, answer: Rule) -> str:
        self.require_in_version_space(answer)
        if self.simplest and not any(equivalent(answer, other, self.data.domain) for other in self.fewest):
            least = plural(literal_count(self.chosen), "test")
            raise Wrong(f"it fits, but a smaller one exists, with {least}")
        return "it fits, and nothing smaller does" if self.simplest else "it fits"

    def argument(self) -> Iterator[Block]:
        rule, data = self.chosen, self.data
        if self.common_tests is not None:
            yield from self.narrowing()
        elif isinstance(rule, AtLeast) and 0 < data.positive.sum() < len(data):
            passed = np.sum([evaluate(test, data.domain, data.codes) for test in rule.operands], axis=0)
            least, most = passed[data.positive].min(), passed[~data.positive].max()
            yield Text(f"Each positive row passes at least {least} of these tests.")
            yield Text(f"Each negative row passes at most {most}.")
            if self.version_space.count == 1:
                yield Text(f"Every other {self.space.noun()} gets some row wrong.")
        else:
            accepted = rows_named(data.numbers[data.positive].tolist()) if data.positive.any() else "no row"
            yield Text(f"Try it on each row. It accepts {accepted}, and those are just the positive ones.")

    def doubts(self) -> Iterator[Caveat]:
        if self.simplest and len(self.fewest) > 1:
            yield Caveat("tie", f"{len(self.fewest):,} {self.nouns} share the fewest tests; each passes")


def literal_count(rule: Rule) -> int:
    """How many times a rule reads a feature."""
    return sum(isinstance(part, Mention) for part in rule.walk())


class Refutation(CitingRows, ExistenceQuestion, name="refute"):
    """Give an example that a rule gets wrong."""

    syntax = "the word `row` and a row's number"

    rule: RuleKey

    @cached_property
    def verdict(self) -> Check:
        return check(self.rule, self.data)

    def ask(self) -> Text:
        return Text("Which example shows that ", self.rule.formula(), " is not the rule behind the labels?")

    def solve(self) -> str:
        if self.verdict:
            raise NoAnswer(f"the rule {self.rule} fits every example")
        return f"row {self.verdict.counterexamples[0]}"

    def parse(self, text: str) -> tuple[Cited, ...]:
        return read_examples(text, self.data)

    def write(self, answer: Sequence[Cited]) -> str:
        return "; ".join(map(self.cited, answer))

    def judge(self, answer: Sequence[Cited]) -> str:
        rows = list(map(self._row, answer))
        for number in rows:
            if number not in self.verdict.counterexamples:
                label = self.data.rows([number])[0].label
                raise Wrong(f"{row_named(self.data, number)} is labelled {label}, and the rule agrees")
        return misclassified(self.rule, self.data, rows[0])

    def _row(self, cited: Cited) -> int:
        """The row that is cited. Of several rows with one instance, it is a counterexample if any is."""
        if not (holding := self.rows_of(cited)):
            raise Wrong(f"{self.cited(cited)} is not among the examples")
        return max(holding, key=self.verdict.counterexamples.__contains__)

    def varied(self, rng: Rng) -> dict[str, Any]:
        """A rule of the same shape that is wrong, but on as few rows as can be found."""
        drawn = dict.fromkeys(rng.like(self.rule, self.data.domain) for _ in range(_DRAWN_RULES))
        errors = {rule: len(check(rule, self.data).counterexamples) or math.inf for rule in drawn}
        return {"rule": str(min(errors, key=errors.__getitem__))}

    def argument(self) -> Iterator[Block]:
        first, *others = self.verdict.counterexamples
        yield sentence(misclassified(self.rule, self.data, first))
        if others:
            yield sentence(f"{rows_named(others)} would do as well")


class Dnf(ExistenceQuestion, name="dnf"):
    """A DNF that fits the examples, or that means the same as a `rule`."""

    syntax = "terms joined by `or`, each of which joins tests with `and`"
    answer_lines = 2

    rule: RuleKey | None = None
    minimal: bool = True

    def ask(self) -> Text:
        aim = Text("that means the same as ", self.rule.formula()) if self.rule else "that fits the examples"
        fewest = ", with the fewest terms and then the fewest literals" if self.minimal else ""
        return Text("Give a DNF ", aim, fewest, ".")

    def example(self) -> str:
        return example_of("dnf", [self.data]) if self.rule is None else ""

    def varied(self, rng: Rng) -> dict[str, Any]:
        return {} if self.rule is None else {"rule": str(rng.like(self.rule, self.data.domain))}

    @cached_property
    def least(self) -> NormalForm:
        if self.rule is None and self.data.contradictions():
            raise NoAnswer(f"{contradiction(self.data)}, so nothing fits")
        form = minimal_dnf(self.data) if self.rule is None else minimal_dnf(self.rule, self.data.domain)
        require_proof(form.proven or not self.minimal, "the minimal DNF")
        return form

    def solve(self) -> Inline:
        return self.least.rule.formula()

    def parse(self, text: str) -> Rule:
        return read_terms(text, self.data)

    def judge(self, answer: Rule) -> str:
        if (other := _non_literal(answer, Or, And, self.data.domain)) is not None:
            raise Wrong(f"that is not a DNF: {other} is not a test of one feature for one value or bound")
        if flaw := self._flaw(answer):
            raise Wrong(flaw)
        verdict = "it is equivalent" if self.rule else "it fits"
        if self.minimal and _size(answer) > (max(self.least.terms, 1), self.least.literals):
            size = f"{plural(self.least.terms, 'term')} and {plural(self.least.literals, 'literal')}"
            raise Wrong(f"{verdict}, but a smaller one exists, with {size}")
        return f"{verdict}, and none is smaller" if self.minimal else verdict

    def mistakes(self, answer: Rule) -> Iterator[KnownMistake]:
        is_dnf = _non_literal(answer, Or, And, self.data.domain) is None
        if is_dnf and not self._flaw(~answer):
            yield KnownMistake("other class", "that is a DNF for the other class")
        is_cnf = _non_literal(answer, And, Or, self.data.domain) is None
        if is_cnf and not is_dnf and not self._flaw(answer):
            yield KnownMistake("CNF for DNF", "that is a CNF")

    def credit(self, answer: Rule) -> float:
        """How accurate the DNF is, times how small if it has to be minimal."""
        domain = self.data.domain
        if _non_literal(answer, Or, And, domain) is not None:
            return 0
        if self.rule is None:
            codes, true = self.data.codes, self.data.positive
        else:
            domain = domain.only((*answer.features, *self.rule.features))
            codes = domain.all_codes()
            true = evaluate(self.rule, domain, codes)
        shortness = min(map(brevity, _size(answer), (self.least.terms, self.least.literals)))
        accuracy = accuracy_above_chance(evaluate(answer, domain, codes), true)
        return accuracy * shortness if self.minimal else accuracy

    def _flaw(self, rule: Rule) -> str:
        """How a rule differs from the examples or from the given rule, if it does."""
        domain = self.data.domain
        if self.rule is None:
            wrong = check(rule, self.data).counterexamples
            return f"it does not fit: {misclassified(rule, self.data, wrong[0])}" if wrong else ""
        if (instance := equivalent(rule, self.rule, domain).differ_on) is None:
            return ""
        verb = "accepts" if accepts(rule, domain, instance) else "rejects"
        return f"it {verb} {write_instance(instance, domain)}, and the given rule does not"

    def argument(self) -> Iterator[Block]:
        data, domain = self.data, self.data.domain
        if self.rule is not None:
            codes = domain.all_codes()
            data = Dataset.from_rows(domain, map(domain.decode, codes), evaluate(self.rule, domain, codes))
        terms = operands(self.least.rule, Or)
        accepted = np.array([evaluate(term, domain, data.codes) for term in terms])
        yield Text("No term accepts a negative example, and none can do without one of its tests.")
        yield Text("Together the terms accept all the positive ones.")
        if not self.minimal or not 1 < len(terms) <= _ARGUED_TERMS:
            return
        # Each term has examples that no other term accepts. One of each can show that no term is spare.
        own = [np.flatnonzero(row & (accepted.sum(axis=0) == 1)).tolist() for row in accepted]
        for indices in islice(product(*own), _TRIED_SETS):
            if all(_share_no_term(data, *pair) for pair in combinations(indices, 2)):
                rows = rows_named(sorted(data.numbers[list(indices)].tolist()))
                instances = ", ".join(write_instance(data[each].instance, domain) for each in indices)
                named = rows if self.rule is None else instances
                yield Text(f"No term can accept two of {named} without accepting a negative example.")
                yield Text(f"So it takes {len(terms)} terms.")
                return


def _share_no_term(data: Dataset, first: int, second: int) -> bool:
    """Whether the tests that the examples at two indices both pass let a negative example through."""
    is_numeric = np.array([isinstance(feature, NumericFeature) for feature in data.domain])
    low, high = np.sort(data.codes[[first, second]], axis=0)
    negatives = data.codes[~data.positive]
    passes = ((low <= negatives) & (negatives <= high)) | ((low != high) & ~is_numeric)
    return bool(passes.all(axis=1).any())


def _size(dnf: Rule) -> tuple[int, int]:
    """The terms and the literals of a DNF."""
    terms = [operands(term, And) for term in operands(dnf, Or)]
    return len(terms), sum(not isinstance(literal, Constant) for term in terms for literal in term)


def _non_literal(rule: Rule, outer: type[And | Or], inner: type[And | Or], domain: Domain) -> Rule | None:
    """The first part that keeps a rule from being a normal form with these two connectives, if any."""
    parts = (part for group in operands(rule, outer) for part in operands(group, inner))
    return next((part for part in parts if not _is_literal(part, domain)), None)


def _is_literal(literal: Rule, domain: Domain) -> bool:
    """`Wind!=Weak` is a literal if it leaves one value, since then it means `Wind=Strong`."""
    inner = literal.operand if isinstance(literal, Not) else literal
    match inner:
        case Constant() | Var() | Threshold(((_, Column()),)):
            return True
        case Equals(name) | Among(name) if not isinstance(domain[name], NumericFeature):
            line = domain.only([name])
            return evaluate(literal, line, line.all_codes()).sum() == 1
    return False
