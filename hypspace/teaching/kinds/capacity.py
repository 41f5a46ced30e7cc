"""How much a space can express: shattering, the VC dimension, and the examples that PAC learning needs."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import islice, product
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field

from hypspace.data import Count, Dataset, Instance, Power, Target
from hypspace.errors import InputError, LimitError
from hypspace.exploration.check import check
from hypspace.linear import separate
from hypspace.logic import Rule, evaluate
from hypspace.logic.tokens import inside, split_items
from hypspace.report import Block, Inline, Table, Text, decimal, exact, plural, readable
from hypspace.teaching.answers.instances import read_instances, read_labelling, write_instance
from hypspace.teaching.answers.numbers import read_count
from hypspace.teaching.answers.parsing import first_understood
from hypspace.teaching.answers.rules import read_conjunction, read_rule, read_rules, require_clear_list
from hypspace.teaching.fields import InstanceKey, NumberKey, Positive
from hypspace.teaching.kinds.separating import evidence_blocks
from hypspace.teaching.kinds.shared import CONJUNCTIVE, NO_BIAS, InSpace, WholeNumber, joined, net_share
from hypspace.teaching.marks import KnownMistake, NoAnswer, Wrong
from hypspace.teaching.question import ExistenceQuestion, coded, require_proof
from hypspace.teaching.rng import Rng
from hypspace.versions.capacity import Capacity
from hypspace.versions.capacity_searches import Labels, labelling_rules, missing_labelling, signs
from hypspace.versions.formulas import SampleSizes, probability

# Instances in a set whose every labelling is tried.
ASKED_INSTANCES = 8
# Instances up to which an argument shows a rule for each labelling.
_TABULATED = 3

_VERDICT = re.compile(
    r"(?i)(?:(?P<no>no|not shattered|impossible|not possible)|yes|shattered)\b\s*(?:[:,;.\n]|(?=\()|$)\s*"
    r"(?:(?:e\.g\.|for example)[,:]?\s*)?"
)

# Rules, each with the labelling that it is said to give, if that was said.
Claims: TypeAlias = list[tuple[Rule, Labels | None]]


class OnInstances(InSpace):
    """A question that ignores the table's labels."""

    @cached_property
    def capacity(self) -> Capacity:
        return Capacity(self.space, self.data.domain)

    @property
    def dimension(self) -> int:
        """The VC dimension."""
        require_proof(self.capacity.vc_dimension is not None, "the VC dimension")
        return self.capacity.vc_dimension

    def written(self, instances: Sequence[Instance]) -> str:
        return "; ".join(write_instance(instance, self.data.domain) for instance in instances)

    def labellings(self, instances: Sequence[Instance]) -> Table:
        """A hypothesis for each labelling of some instances that are shattered."""
        found = labelling_rules(self.space, self.data.domain, instances)
        rows: list[list[Inline]] = [[*signs(labels).split(), rule.formula()] for labels, rule in found]
        return Table([*(self.written([each]) for each in instances), "rule"], rows, "c" * len(instances))

    def shattering(self, instances: Sequence[Instance]) -> Iterator[Block]:
        """That some instances are shattered, with the rules if they fit on a slide."""
        yield Text(f"Each of the {2 ** len(instances)} labellings of {self.written(instances)} has a rule.")
        if len(instances) <= _TABULATED:
            yield self.labellings(instances)

    def no_larger(self, dimension: int) -> Text:
        """Why no set larger than the VC dimension is shattered."""
        domain = self.data.domain
        if dimension == domain.size:
            return Text("There are no more instances.")
        form, is_in_n = self.space.vc_in_n, domain.is_boolean and self.space.n_counts == "Boolean features"
        if is_in_n and form.formula and len(domain) >= form.least:
            return coded(f"No larger set is shattered. With n = {len(domain)}: {form.argument}")
        if self.space.name == "boxes" and dimension == 2 * len(domain):
            return Text(
                f"Of any {dimension + 1} instances, pick a lowest and a highest in each feature. "
                "A box around those holds the rest, so the rest cannot be negative."
            )
        if self.space.over(domain).size < 2 ** (dimension + 1):
            return Text(f"{dimension + 1} instances have more labellings than there are {self.nouns}.")
        return Text(f"A search of all sets of {dimension + 1} finds for each a labelling that has no rule.")


class ShatterInstances(OnInstances, name="shatter"):
    """Give a hypothesis for each labelling of some instances, or a labelling that none gives."""

    syntax = (
        "a rule for each labelling, between semicolons; or with `no:` and a labelling that none gives, "
        "as one `+` or `-` for each instance"
    )
    answer_lines = 4

    instances: Annotated[tuple[InstanceKey, ...], Field(min_length=1, max_length=ASKED_INSTANCES)]

    def check_keys(self) -> None:
        if len(set(self.instances)) < len(self.instances):
            raise InputError("instances: an instance stands twice; give each once")

    def ask(self) -> str:
        return f"Can {self.nouns} label the instances {self.written(self.instances)} in every way? Show it."

    @cached_property
    def missing(self) -> Labels | None:
        return missing_labelling(self.space, self.data.domain, self.instances)

    def solve(self) -> Inline:
        if self.missing is not None:
            return signs(self.missing)
        return joined(rule for _, rule in labelling_rules(self.space, self.data.domain, self.instances))

    def parse(self, text: str) -> Labels | Claims:
        verdict = _VERDICT.match(text)
        text = text[verdict.end() :] if verdict else text
        if not text:
            raise InputError("a verdict needs its evidence")
        if verdict and verdict["no"]:
            # A labelling may be named by a rule that gives it, as in "no: x1 xor x2".
            return first_understood(
                lambda: read_labelling(text, self.data, self.instances),
                lambda: self._labels(read_rule(text, self.data)),
            )
        readers: list[Callable[[], Labels | Claims]] = [
            lambda: read_labelling(text, self.data, self.instances),
            lambda: self._rules(text),
        ]
        return self._rules(text) if verdict else first_understood(*readers)

    def _rules(self, text: str) -> Claims:
        require_clear_list(text, self.data)
        rules: Claims = first_understood(
            lambda: [self._with_labelling(item) for item in split_items(inside(text), ";", "\n")],
            lambda: [self._with_labelling(item) for item in split_items(inside(text), ",")],
            lambda: [(rule, None) for rule in read_rules(text, self.data, comma_joins=False)],
        )
        if len(rules) < 2:
            raise InputError("it is neither a labelling nor several rules")
        return rules

    def _with_labelling(self, item: str) -> tuple[Rule, Labels | None]:
        """A rule, with the labelling that it is said to give, as in `+ -: x1` or `x1 (+ -)`."""
        parts = split_items(item, ":", "->", "→", "=>", "by", "for", "gives")
        if len(parts) == 1 and (found := re.fullmatch(r"(.+)\s(\([^()]*\))", item)):
            parts = list(found.groups())
        for labelling, rule in (parts, parts[::-1]) if len(parts) == 2 else ():
            with suppress(InputError):
                labels = read_labelling(labelling, self.data, self.instances)
                return read_conjunction(rule, self.data), labels
        return read_rule(item, self.data), None

    def _labels(self, rule: Rule) -> Labels:
        domain = self.data.domain
        return tuple(evaluate(rule, domain, domain.encode(self.instances)).tolist())

    def _labelled(self, labels: Labels) -> Dataset:
        return Dataset.from_rows(self.data.domain, self.instances, labels, Target("label", ("-", "+"), "+"))

    def write(self, answer: Labels | Claims) -> str:
        if isinstance(answer, list):
            return str(joined(rule for rule, _ in answer))
        return f"none gives the labelling {signs(answer)}"

    def judge(self, answer: Labels | Claims) -> str:
        if not isinstance(answer, list):
            if (witness := self.space.fit(self._labelled(answer)).witness) is not None:
                raise Wrong(f"{witness} gives that labelling")
            return f"no {self.space.noun()} gives that labelling"
        given = {self._checked(rule, labels) for rule, labels in answer}
        for labels in product((False, True), repeat=len(self.instances)):
            if labels not in given:
                raise Wrong(f"none of these rules gives the labelling {signs(labels)}")
        return f"these give all {len(given)} labellings"

    def _checked(self, rule: Rule, claimed: Labels | None) -> Labels:
        """The labelling that a hypothesis gives. It raises `Wrong` if that is not the one claimed."""
        self.require_in_space(rule, str(rule))
        labels = self._labels(rule)
        if claimed is not None and claimed != labels:
            raise Wrong(f"{rule} gives {signs(labels)}, not {signs(claimed)}")
        return labels

    def credit(self, answer: Labels | Claims) -> float:
        if not isinstance(answer, list) or self.missing is not None:
            return 0
        return net_share(answer, lambda item: self._checked(*item), 2 ** len(self.instances))

    def varied(self, rng: Rng) -> dict[str, Any]:
        domain = self.data.domain
        drawn = islice(rng.shuffled(domain.size), len(self.instances))
        return {"instances": [domain.spell(domain.numbered(number)) for number in drawn]}

    def argument(self) -> Iterator[Block]:
        if self.missing is None:
            yield from self.shattering(self.instances)
            return
        data = self._labelled(self.missing)
        tightest = self.space.fit(data.take(data.positive))
        if self.space.name == "threshold":
            yield from evidence_blocks(separate(data))
        elif self.space.name in CONJUNCTIVE and tightest:
            [rule] = tightest.specific
            accepted = data.rows(check(rule, data).counterexamples[:1])[0].instance
            yield Text("The tightest rule that accepts the + instances is ", rule.formula(), ".")
            yield Text(f"It accepts {self.written([accepted])} too, and so does every wider one.")
        else:
            yield Text(f"Try each {self.space.noun()}: none gives this labelling.")


class ShatteredSet(OnInstances, ExistenceQuestion, name="shattered-set"):
    """Give a shattered set of some size, or a largest one."""

    syntax = "instances between semicolons, each with its values in column order"
    depends_on_values = True

    size: Positive | None = None

    def ask(self) -> str:
        amount = "as many instances as possible" if self.size is None else plural(self.size, "instance")
        return f"Give {amount} that {self.nouns} can label in every way."

    @cached_property
    def largest(self) -> tuple[Instance, ...]:
        """A shattered set, of the size asked for if there is one, and else a largest."""
        found = self.capacity.vc_dimension_between.low
        size = self.size if self.size and self.size <= found else self.dimension
        if size > ASKED_INSTANCES:
            raise LimitError(
                f"a set of {size:,} instances is too large to ask for; set a size up to {ASKED_INSTANCES}"
            )
        return self.capacity.shattered[:size]

    def solve(self) -> str:
        if len(self.largest) < (self.size or 1):
            raise NoAnswer(f"the VC dimension is {len(self.largest)}")
        return self.written(self.largest)

    def parse(self, text: str) -> tuple[Instance, ...]:
        return read_instances(text, self.data)

    def write(self, answer: Sequence[Instance]) -> str:
        return self.written(answer)

    def judge(self, answer: Sequence[Instance]) -> str:
        if len(set(answer)) < len(answer):
            raise Wrong("an instance stands twice, and cannot have two labels")
        if self.size is not None and len(answer) != self.size:
            raise Wrong(f"that is {plural(len(answer), 'instance')}, not {self.size}")
        # If there are too many, already one more than the most has a labelling that is missing.
        tried = answer[: len(self.largest) + 1]
        missing = missing_labelling(self.space, self.data.domain, tried)
        if missing is not None:
            raise Wrong(f"no {self.space.noun()} labels {self.written(tried)} as {signs(missing)}")
        if len(answer) < len(self.largest):
            raise Wrong("they are shattered, but a larger set is too")
        reason = f"each of their {2 ** len(answer)} labellings has a rule"
        return reason if self.size else f"{reason}, and no larger set is shattered"

    def argument(self) -> Iterator[Block]:
        yield from self.shattering(self.largest)
        if self.size is None:
            yield self.no_larger(len(self.largest))

    def why_none(self) -> list[Block]:
        return [*super().why_none(), self.no_larger(len(self.largest))]

    def working(self) -> Iterator[Block]:
        if _TABULATED < len(self.largest) <= _TABULATED + 2:
            yield self.labellings(self.largest)


class VcDimension(OnInstances, WholeNumber, name="vc-dimension"):
    """What is the VC dimension?"""

    def ask(self) -> str:
        return f"What is the VC dimension of the {self.nouns} over these features?"

    def solve(self) -> str:
        return readable(self.dimension)

    def judge(self, answer: Count) -> str:
        if answer > self.dimension:
            raise Wrong(f"no set of {readable(answer)} is shattered")
        if answer < self.dimension:
            raise Wrong("a larger set is shattered")
        return "a set of that size is shattered, and no larger one"

    def mistakes(self, answer: Count) -> Iterator[KnownMistake]:
        if self.space.name == "threshold" and self.data.domain.is_boolean and answer == len(self.data.domain):
            yield NO_BIAS

    def argument(self) -> Iterator[Block]:
        if 0 < self.dimension <= ASKED_INSTANCES:
            yield from self.shattering(self.capacity.shattered)
        yield self.no_larger(self.dimension)


class SampleSize(OnInstances, WholeNumber, name="pac"):
    """How many examples make every consistent hypothesis probably approximately correct?"""

    # The bound itself is a decimal, so this has to say "whole".
    syntax = "a whole number, or with a working that ends in one"
    answer_lines = 2

    epsilon: NumberKey = Fraction(1, 10)
    delta: NumberKey = Fraction(1, 20)
    bound: Literal["size", "vc"] = "size"

    def check_keys(self) -> None:
        probability("epsilon", decimal(self.epsilon))
        probability("delta", decimal(self.delta))

    def ask(self) -> str:
        formula = (
            "m ≥ (ln |H| + ln(1/δ)) / ε, where H holds all of them over these features"
            if self.bound == "size"
            else "m ≥ (4 log₂(2/δ) + 8 d log₂(13/ε)) / ε, where d is their VC dimension"
        )
        return (
            f"After how many random examples do all {self.nouns} that fit have an error of at most "
            f"ε = {decimal(self.epsilon)}, except with probability δ = {decimal(self.delta)}? "
            f"Give the least whole m with {formula}."
        )

    @cached_property
    def examples(self) -> Any:
        if self.bound == "vc":
            return SampleSizes(None, self.dimension, self.epsilon, self.delta).vc_pac_examples
        return SampleSizes(self.version_space.size, None, self.epsilon, self.delta).pac_examples

    def solve(self) -> str:
        return exact(self.examples)

    def parse(self, text: str) -> Count:
        # The answer is itself a lower bound, so "m ≥ 99" and "at least 99" both say 99.
        return read_count(re.sub(r"(?i)\bat least\b", "", re.sub(r">=|≥|\\geq?\b", "=", text)).lstrip("= "))

    def judge(self, answer: Count) -> str:
        if answer != self.examples:
            raise Wrong("fewer meet the bound" if answer > self.examples else "that is below the bound")
        return ""

    def mistakes(self, answer: Count) -> Iterator[KnownMistake]:
        if answer == self.examples - 1:
            yield KnownMistake("rounded down", "the bound has to be rounded up")
        if self.bound == "size" and not isinstance(size := self.version_space.size, Power):
            for base, word in ((2, "binary"), (10, "decimal")):
                if answer == math.ceil((math.log(size, base) - math.log(self.delta, base)) / self.epsilon):
                    yield KnownMistake(f"{word} logarithms", f"that is the bound in {word} logarithms")

    def argument(self) -> Iterator[Block]:
        epsilon, delta = decimal(self.epsilon), decimal(self.delta)
        if self.bound == "vc":
            d = self.dimension
            yield Text(f"d = {d}, so m ≥ (4 log₂(2/{delta}) + 8·{d} log₂(13/{epsilon})) / {epsilon}.")
        else:
            size = readable(self.version_space.size)
            yield coded(self.space.size_argument(self.data.domain) or f"There are {size} {self.nouns}.")
            yield Text(f"So |H| = {size}, and m ≥ (ln {size} + ln(1/{delta})) / {epsilon}.")
        yield Text(f"Work that out and round up, to {readable(self.examples)}.")
