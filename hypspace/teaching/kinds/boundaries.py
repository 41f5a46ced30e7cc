"""Generality: how two rules compare, and S and G, the most specific and most general hypotheses that fit."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar

from pydantic import Field

from hypspace.data import Dataset
from hypspace.errors import InputError, LimitError, listing
from hypspace.exploration.check import check
from hypspace.logic import accepted_instance, comparing, equivalent, evaluate, generality
from hypspace.logic.rules import FALSE, And, Or, Rule
from hypspace.report import Block, Text, plural, readable
from hypspace.teaching.answers.instances import write_instance
from hypspace.teaching.answers.rules import operands, read_rules
from hypspace.teaching.fields import RuleKey
from hypspace.teaching.kinds.shared import COLLAPSE_MISSED, CONJUNCTIVE, FittingRules, joined, net_share
from hypspace.teaching.marks import KnownMistake, NoAnswer, Wrong
from hypspace.teaching.question import Question, rows_named
from hypspace.teaching.rng import Rng

# Hypotheses in S or G that a student can be asked to write down.
BOUNDARY_HYPOTHESES = 100

# Changing this would change the rules of a variant.
_DRAWN_PAIRS = 300

_RELATIONS = ("more general", "more specific", "equivalent", "incomparable")
_RULE = r"(?:the )?(?P<{}>h1|h2|first|second)(?: rule| one)?"
_RELATION = re.compile(
    rf"(?:{_RULE.format('subject')} (?:is )?|h1 and h2 are |(?:they|both) are )?"
    r"(?:(?:strictly )?(?P<degree>more|less)?[ -]?(?P<way>general|specific)"
    r"|(?P<same>equivalent|equal|(?:the )?same)|incomparable|not comparable|neither)"
    rf"(?: (?:than|to|with|as) {_RULE.format('object')})?"
)


class Generality(Question, name="generality"):
    """How does one rule stand to another, on all instances?"""

    syntax = "`more general`, `more specific`, `equivalent` or `incomparable`"

    rules: Annotated[tuple[RuleKey, ...], Field(min_length=2, max_length=2)]

    @property
    def choices(self) -> tuple[str, ...]:
        return _RELATIONS

    def ask(self) -> Text:
        first, second = (rule.formula() for rule in self.rules)
        meaning = "A rule is more general if it accepts every instance that the other does, and more."
        return Text("How does h1 = ", first, " stand to h2 = ", second, f"? {meaning}")

    def varied(self, rng: Rng) -> dict[str, Any]:
        """Rules of the same shapes. Most such pairs are incomparable, so the relation is drawn first."""
        domain, wanted = self.data.domain, rng.choice(("more general", "more specific", "incomparable"))
        for _ in range(_DRAWN_PAIRS):
            pair = [rng.like(self.rules[index], domain) for index in rng.shuffled(2)]
            if generality(pair[0], pair[1], domain).relation == wanted:
                break
        return {"rules": list(map(str, pair))}

    @cached_property
    def verdict(self) -> comparing.Generality:
        return generality(self.rules[0], self.rules[1], self.data.domain)

    def solve(self) -> str:
        return self.verdict.relation

    def parse(self, text: str) -> str:
        words = re.sub("<_?g?|⊂", " less general than ", text.lower())
        words = re.sub(">_?g?|⊃", " more general than ", words)
        if not (found := _RELATION.fullmatch(" ".join(words.split()))):
            raise InputError("it is none of the four relations")
        if not found["way"]:
            return "equivalent" if found["same"] else "incomparable"
        # Whether each rule that is named says that the sentence is about h2.
        swapped = {found["subject"] in ("h2", "second")} if found["subject"] else set()
        swapped |= {found["object"] in ("h1", "first")} if found["object"] else set()
        if len(swapped) > 1:
            raise InputError("it compares a rule with itself")
        is_general = (found["way"] == "general") ^ (found["degree"] == "less") ^ any(swapped)
        return "more general" if is_general else "more specific"

    def _evidence(self, one: str, other: str) -> str:
        instance = self.verdict.only_first if one == "h1" else self.verdict.only_second
        if instance is None:
            return f"{other} accepts every instance that {one} does"
        return f"{one} accepts {write_instance(instance, self.data.domain)}, and {other} does not"

    def judge(self, answer: str) -> str:
        if (answer in ("more general", "incomparable")) != (self.verdict.only_first is not None):
            raise Wrong(self._evidence("h1", "h2"))
        if answer != self.verdict.relation:
            raise Wrong(self._evidence("h2", "h1"))
        return f"{self._evidence('h1', 'h2')}; {self._evidence('h2', 'h1')}"

    def argument(self) -> list[Block]:
        return [Text(self._evidence("h2", "h1"), "."), Text(self._evidence("h1", "h2"), ".")]


class Boundary(FittingRules):
    """One boundary of the version space."""

    syntax = "one rule or several between semicolons"
    depends_on_values = True
    answer_lines = 4
    letter: ClassVar[str]
    quality: ClassVar[str]

    def ask(self) -> str:
        return f"Give {self.letter}: all the most {self.quality} {self.nouns} that fit the examples."

    @cached_property
    def boundary(self) -> list[Rule]:
        members = getattr(self.version_space, self.quality)
        if members.count > BOUNDARY_HYPOTHESES:
            raise LimitError(f"{self.letter} has {readable(members.count)} members, too many to ask for")
        return list(members)

    def solve(self) -> Text:
        if not self.boundary:
            raise NoAnswer(self.why_empty())
        return joined(self.boundary)

    def parse(self, text: str) -> tuple[Rule, ...]:
        is_conjunctive = self.letter == "S" and self.space.name in CONJUNCTIVE
        rules = read_rules(text, self.data, comma_joins=is_conjunctive)
        if self.space.name in CONJUNCTIVE and any(
            isinstance(rule, Or) and not self.space.holds(rule, self.data.domain) for rule in rules
        ):
            raise InputError("it is not clear whether its or is part of a rule, or stands between two")
        return rules

    def write(self, answer: Sequence[Rule]) -> str:
        return f"{self.letter} = {{{joined(answer)}}}"

    def judge(self, answer: Sequence[Rule]) -> str:
        if missing := len(self.boundary) - len(set(map(self._index, answer))):
            raise Wrong(f"all that you give is in {self.letter}, but {self.letter} has {missing} more")
        return f"that is all of {self.letter}"

    def credit(self, answer: Sequence[Rule]) -> float:
        return net_share(answer, self._index, len(self.boundary))

    def mistakes(self, answer: Sequence[Rule]) -> Iterator[KnownMistake]:
        data, is_s = self.data, self.letter == "S"
        if self.is_boundary(answer, "general" if is_s else "specific", data):
            yield KnownMistake("S and G swapped", "that is G, not S" if is_s else "that is S, not G")
        if _among(self.boundary, answer, data) and all(rule in self.version_space for rule in answer):
            name = "not minimal" if is_s else "not maximal"
            yield KnownMistake(name, f"that keeps hypotheses that are not the most {self.quality}")
        if (row := self.version_space.collapse) is not None:
            # A student may stop just before the collapse, or, as Find-S does, heed only the positive rows.
            heeded = [self.before(row), data.take(data.positive)] if is_s else [self.before(row)]
            if any(self.is_boundary(answer, self.quality, rows) for rows in heeded):
                yield COLLAPSE_MISSED

    def is_boundary(self, rules: Sequence[Rule], quality: str, data: Dataset) -> bool:
        """Whether some rules are the most `specific` or most `general` hypotheses that fit some examples."""
        members = getattr(self.space.fit(data), quality)
        return members.count <= len(rules) and _same(rules, list(members), data)

    def _index(self, rule: Rule) -> int:
        """Which member of the boundary a rule is equivalent to. Otherwise it raises `Wrong`."""
        self.require_in_version_space(rule, str(rule))
        domain = self.data.domain
        for index, member in enumerate(self.boundary):
            inner, outer = (rule, member) if self.letter == "G" else (member, rule)
            if accepted_instance(inner & ~outer, domain) is None:
                between = accepted_instance(outer & ~inner, domain)
                if between is None:
                    return index
                change = "also accepts" if self.letter == "G" else "also rejects"
                raise Wrong(
                    f"{rule} fits, but so does a more {self.quality} one, "
                    f"which {change} {write_instance(between, domain)}"
                )
        raise AssertionError("a member that fits lies between S and G")

    def argument(self) -> Iterator[Block]:
        domain, is_specific = self.data.domain, self.letter == "S"
        verb, label = ("accept", "positive") if is_specific else ("reject", "negative")
        seen = len({each.instance for each in self.data if each.positive == is_specific})
        for rule in self.boundary[:3]:
            more = int((evaluate(rule, domain, domain.all_codes()) == is_specific).sum()) - seen
            rest = plural(more, "other instance") if more else "nothing else"
            subject = rule.formula() if len(self.boundary) > 1 else "It"
            yield Text(subject, f" {verb}s the {label} rows and {rest}.")
        yield Text(f"No {self.space.noun()} that fits can {verb} only a part of those.")


class Specific(Boundary, name="specific"):
    """S."""

    letter, quality = "S", "specific"

    def argument(self) -> Iterator[Block]:
        if self.common_tests is not None:
            yield self.from_positives()
            yield Text("The most specific one uses them all, and it rejects every negative row.")
        elif self.space.name in CONJUNCTIVE and self.data.positive.any():
            positives = self.data.take(self.data.positive)
            values = [
                f"{each.name} {listing(each.spell(each.values[code]) for code in sorted(set(codes)))}"
                for each, codes in zip(positives.domain, positives.codes.T.tolist(), strict=True)
            ]
            yield Text(f"The positive rows have {'; '.join(values)}.")
            yield Text("For each feature, S takes the narrowest test that lets those values through.")
        else:
            yield from super().argument()


class General(Boundary, name="general"):
    """G."""

    letter, quality = "G", "general"

    def argument(self) -> Iterator[Block]:
        if self.common_tests is not None:
            yield from self.narrowing()
            yield Text("G has every conjunction that does this with no test to spare.")
        elif self.space.name in CONJUNCTIVE and self.data.positive.any():
            negatives = self.data.take(~self.data.positive)
            yield Text("Widen each test until one step more would let a negative row in.")
            for rule in self.boundary[:3]:
                jobs = [
                    Text(" The test ", test.formula(), f" rejects {rows_named(fails.tolist())}.")
                    for test in operands(rule, And)
                    if len(fails := negatives.numbers[~evaluate(test, negatives.domain, negatives.codes)])
                ]
                yield Text("One way gives ", rule.formula(), ".", *jobs)
        else:
            yield from super().argument()

    def mistakes(self, answer: Sequence[Rule]) -> Iterator[KnownMistake]:
        yield from super().mistakes(answer)
        # An unpruned G has the true one, and more hypotheses that only a positive row rules out.
        rejecting = self.space.fit(self.data.take(~self.data.positive))
        pruned = [rule for rule in answer if check(rule, self.data)]
        # The rule that accepts nothing rejects the negative rows too, but it is where S starts, not G.
        could_be_in_g = (
            rule in rejecting and not equivalent(rule, FALSE, self.data.domain) for rule in answer
        )
        if pruned and _same(pruned, self.boundary, self.data) and all(could_be_in_g):
            yield KnownMistake("G not pruned", "that is G without dropping what rejects a positive example")


def _among(rules: Sequence[Rule], others: Sequence[Rule], data: Dataset) -> bool:
    """Whether each of some rules is equivalent to one of the others."""
    return all(any(equivalent(rule, other, data.domain) for other in others) for rule in rules)


def _same(rules: Sequence[Rule], others: Sequence[Rule], data: Dataset) -> bool:
    return _among(rules, others, data) and _among(others, rules, data)
