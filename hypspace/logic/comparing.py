"""Comparing two rules by meaning: are they equivalent, and is one more general?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hypspace.data import BooleanFeature, Dataset, Domain, Instance
from hypspace.errors import listing
from hypspace.limits import TRIED_INSTANCES, timed
from hypspace.logic.evaluation import InstanceSets, accepts, evaluate
from hypspace.logic.parsing import RuleLike, with_domain
from hypspace.logic.rules import And, Rule
from hypspace.report import Block, Result, Table, Text, Tone


@dataclass(frozen=True, repr=False)
class Equivalence(Result):
    """True if two rules agree on every instance. Otherwise they disagree on the instance `differ_on`."""

    title = "Are the rules equivalent?"

    first: Rule
    second: Rule
    domain: Domain
    differ_on: Instance | None

    def __bool__(self) -> bool:
        return self.differ_on is None

    equal = property(__bool__)

    def __repr__(self) -> str:
        if self.differ_on is None:
            return "<the rules are equivalent>"
        return f"<the rules differ on {self.domain.show(self.differ_on)}>"

    def blocks(self) -> Iterator[Block]:
        if self.differ_on is None:
            yield Text(Text("Equivalent.", tone=Tone.POSITIVE), " These agree on every instance:")
            yield from (self.first.formula(), self.second.formula())
            for feature in self.domain.only((self.first ^ self.second).features):
                if not isinstance(feature, BooleanFeature):
                    values = listing(map(feature.spell, feature.values))
                    yield Text(f"That is for {feature.name} in {{{values}}}.", tone=Tone.QUIET)
            return
        instance = _named(self.domain, self.differ_on)
        yield Text(Text("Not equivalent.", tone=Tone.NEGATIVE), f" They differ on {instance}:")
        says = accepts(self.first, self.domain, self.differ_on)
        sides = ((self.first, says), (self.second, not says))
        yield Table(["rule", "says"], [[rule.formula(), str(truth).lower()] for rule, truth in sides])

    def facts(self) -> dict[str, Any]:
        spelled = None if self.differ_on is None else self.domain.spell(self.differ_on)
        return {"equal": bool(self), "differ_on": spelled}


def _named(domain: Domain, instance: Instance) -> str:
    """An instance with its features' names: `a=1, b=0`."""
    pairs = zip(domain.names, domain.spell(instance), strict=True)
    return ", ".join(f"{name}={value}" for name, value in pairs) or "every instance"


@timed("comparing the rules")
def equivalent(first: RuleLike, second: RuleLike, domain: Domain | Dataset | None = None) -> Equivalence:
    """Compare two rules by meaning: over a domain, or else over the features and values that they mention.

    >>> equivalent("a -> b", "not a or b"), equivalent("a or b", "a xor b")
    (<the rules are equivalent>, <the rules differ on 11>)
    """
    (first, second), domain = with_domain([first, second], domain)
    return Equivalence(first, second, domain, accepted_instance(first ^ second, domain))


@dataclass(frozen=True, repr=False)
class Generality(Result):
    """How one rule stands to another. A rule is more general if it accepts all that the other does, and more.

    `only_first` is an instance that only the first accepts, if there is one, and `only_second` likewise.
    A `first` of None is a table's label, and the instances are then its rows.
    """

    title = "Is one rule more general than the other?"

    first: Rule | None
    second: Rule
    domain: Domain
    only_first: Instance | None
    only_second: Instance | None

    @property
    def relation(self) -> str:
        """`equivalent`, `more general`, `more specific` or `incomparable`: the first rule to the second."""
        if self.only_first is None:
            return "equivalent" if self.only_second is None else "more specific"
        return "more general" if self.only_second is None else "incomparable"

    def _verdict(self) -> Text:
        first = "On its rows, the table" if self.first is None else self.first.formula()
        word = {"equivalent": "to", "incomparable": "with"}.get(self.relation, "than")
        return Text(first, " is ", Text(self.relation, tone=Tone.STRONG), f" {word} ", self.second.formula())

    def __repr__(self) -> str:
        return f"<{self._verdict()}>"

    def blocks(self) -> Iterator[Block]:
        yield Text(self._verdict(), ".")
        directions = (("first", "second", self.only_first), ("second", "first", self.only_second))
        for one, other, instance in directions:
            if instance is None:
                yield Text(f"Whatever the {one} accepts, the {other} accepts too.")
            else:
                yield Text(f"Only the {one} accepts {_named(self.domain, instance)}.")

    def facts(self) -> dict[str, Any]:
        instances = {"only_first": self.only_first, "only_second": self.only_second}
        spelled = {key: None if each is None else self.domain.spell(each) for key, each in instances.items()}
        return {"relation": self.relation, **spelled}


@timed("comparing the rules")
def generality(first: RuleLike, second: RuleLike, domain: Domain | Dataset | None = None) -> Generality:
    """Whether one rule is more general than another, more specific, equivalent or incomparable.

    >>> generality("a or b", "a and b")
    <a ∨ b is more general than a ∧ b>
    """
    (first, second), domain = with_domain([first, second], domain)
    only_first = accepted_instance(And((first, ~second)), domain)
    return Generality(first, second, domain, only_first, accepted_instance(And((second, ~first)), domain))


def accepted_instance(rule: Rule, domain: Domain) -> Instance | None:
    """A possible instance that a bound rule accepts, if there is one."""
    mentioned = domain.only(rule.features)
    is_listed = all(each.codes is not None for each in mentioned.dependencies)
    # What no combination of values satisfies, no instance does.
    codes = _accepted_codes(rule, mentioned if is_listed else mentioned.free)
    if codes is None:
        return None
    known = dict(zip(mentioned.names, codes, strict=True))
    for dependency in domain.dependencies:
        rows = dependency.listed()
        for column, name in enumerate(dependency.names):
            rows = rows[rows[:, column] == known[name]] if name in known else rows
        known |= zip(dependency.names, rows[0].tolist(), strict=True)
    return domain.decode(known.get(name, 0) for name in domain.names)


def _accepted_codes(rule: Rule, domain: Domain) -> Sequence[int] | None:
    if domain.size <= TRIED_INSTANCES:
        codes = domain.all_codes()
        accepted = codes[evaluate(rule, domain, codes)]
        return accepted[0].tolist() if len(accepted) else None
    sets = InstanceSets(domain, [rule])
    return next(sets.codes(sets.meaning(rule)), None)
