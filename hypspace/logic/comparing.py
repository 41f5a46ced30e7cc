"""Comparing a rule with examples, or with another rule."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypspace.data import BooleanFeature, Dataset, DatasetResult, Domain, Instance, require_dataset
from hypspace.data.dataset import example_table
from hypspace.errors import InputError, listing, whole_number
from hypspace.limits import SHOWN, TRIED_INSTANCES, timed
from hypspace.logic.bdd import InstanceSets
from hypspace.logic.evaluation import accepts, evaluate
from hypspace.logic.parsing import RuleLike, read_rule, with_domain
from hypspace.logic.rules import And, ClassLeaf, Rule, for_class
from hypspace.report import Block, Heading, Result, Table, Text, Tone
from hypspace.report.numbers import plural
from hypspace.report.result import facts_of


class ConfusionCounts(NamedTuple):
    """True positives, false positives, false negatives and true negatives."""

    tp: int
    fp: int
    fn: int
    tn: int


@dataclass(frozen=True, repr=False)
class Check(DatasetResult):
    """True if the rule is consistent. `counterexamples` holds the numbers of the rows that it gets wrong.

    Its measures set the positive class against the rest. `separator` holds its margin, if asked for.
    """

    title = "Does the rule fit?"

    rule: Rule
    data: Dataset
    counterexamples: tuple[int, ...]
    limit: int = field(default=SHOWN, compare=False)
    separator: Any = None
    # An answer key shows the verdict alone.
    shows_measures: bool = field(default=False, compare=False)

    def __bool__(self) -> bool:
        return self.fits

    def __repr__(self) -> str:
        return f"<{self._verdict()}>"

    @property
    def fits(self) -> bool:
        """Whether the rule is right on every row."""
        return not self.counterexamples

    @cached_property
    def confusion(self) -> ConfusionCounts:
        positive = self.data.positive
        said = predictions(self.rule, self.data) == self.data.target.positive
        cells = (said & positive, said & ~positive, ~said & positive, ~said & ~positive)
        return ConfusionCounts(*(int(cell.sum()) for cell in cells))

    @property
    def coverage(self) -> Fraction | None:
        """The share of the rows that the rule accepts."""
        return Fraction(self.confusion.tp + self.confusion.fp, len(self.data)) if len(self.data) else None

    @property
    def precision(self) -> Fraction | None:
        """The share of the accepted rows that are positive."""
        tp, fp, _, _ = self.confusion
        return Fraction(tp, tp + fp) if tp + fp else None

    @property
    def foil_gain(self) -> float:
        """FOIL's gain over the empty rule, which accepts every row (Quinlan, 1990)."""
        tp, fp, fn, _ = self.confusion
        return tp * (math.log2(tp / (tp + fp)) - math.log2((tp + fn) / len(self.data))) if tp else 0.0

    @property
    def margin(self) -> Any:
        """With `margin=True`, the distance from the boundary to the nearest row, if the rule separates."""
        return self.separator and self.separator.margin

    @property
    def mistake_bound(self) -> Any:
        """With `margin=True`, the most mistakes that this separator allows a perceptron."""
        return self.separator and self.separator.mistake_bound and self.separator.mistake_bound.mistakes

    @property
    def perceptron(self) -> Any:
        """The mistake bound with its radius and margin."""
        return self.separator and self.separator.mistake_bound

    @property
    def perceptron_no_bias(self) -> Any:
        """The same for a perceptron with no bias, if the rule's threshold is zero."""
        return self.separator and self.separator.no_bias_bound

    def _verdict(self) -> Text:
        if self:
            verdict = f" fits {'all ' if len(self.data) > 1 else ''}{plural(len(self.data), 'example')}"
        else:
            verdict = f" is wrong on {len(self.counterexamples):,} of {plural(len(self.data), 'example')}"
        return Text(self.rule.formula(), Text(verdict, tone=Tone.of(self)))

    def blocks(self) -> Iterator[Block]:
        yield self._verdict()
        if not self:
            wrong = self.data.rows(self.counterexamples)
            says = list(predictions(self.rule, wrong))
            yield from example_table(wrong, {"the rule says": says}, self.limit)

        if self.separator:
            yield from self.separator.blocks(self.limit)
        target, rows = self.data.target, len(self.data)
        if not (self.shows_measures and rows and target.positive):
            return
        tp, fp, fn, tn = self.confusion
        yes, no, said = target.positive, target.negative, tp + fp
        yield Heading("Confusion counts")
        cells = [[yes, f"TP = {tp:,}", f"FN = {fn:,}"], [no, f"FP = {fp:,}", f"TN = {tn:,}"]]
        yield Table([f"{target.name} is", f"the rule says {yes}", f"the rule says {no}"], cells)
        yield Text(f"Coverage, the share of rows that it accepts: {said}/{rows} = {said / rows:.3f}")
        if said:
            yield Text(f"Precision, the share of those that are positive: {tp}/{said} = {tp / said:.3f}")
        working = f"{tp}·(log2({tp}/{said}) - log2({tp + fn}/{rows})) = " if tp else ""
        yield Text(f"FOIL's gain over the empty rule: {working}{self.foil_gain:.3f}")

    def facts(self) -> dict[str, Any]:
        is_measured, measures = self.data.target.positive is not None, ("coverage", "precision", "foil_gain")
        return {
            **facts_of(self, "rule", "fits", "counterexamples"),
            "confusion": self.confusion._asdict() if is_measured else None,
            **(facts_of(self, *measures) if is_measured else dict.fromkeys(measures)),
            **dict.fromkeys(("margin", "mistake_bound", "perceptron", "perceptron_no_bias")),
            **(self.separator.facts() if self.separator else {}),
        }


def check(rule: RuleLike, data: Dataset, *, limit: int = SHOWN) -> Check:
    """Test a rule against examples. The report shows up to `limit` of the rows that it gets wrong.

    >>> from hypspace import load
    >>> check("x4", load("four-features")).counterexamples
    (7,)
    """
    rule = read_rule(rule, require_dataset(data).domain, data.target, keyword="rule").rule
    if _class_leaves(rule):
        wrong = predictions(rule, data) != np.array(data.target.classes, object)[data.labels]
    else:
        wrong = evaluate(rule, data.domain, data.codes) != data.positive
    return Check(rule, data, tuple(data.numbers[wrong].tolist()), whole_number("the limit", limit))


def predictions(rule: Rule, data: Dataset) -> NDArray[Any]:
    """The class that a bound rule gives each example."""
    leaves = _class_leaves(rule)
    if not leaves:
        names = np.array([data.target.negative, data.target.positive], object)
        return names[evaluate(rule, data.domain, data.codes).astype(int)]
    said, claims = np.empty(len(data), object), np.zeros(len(data), int)
    for leaf in leaves:
        claimed = evaluate(for_class(rule, leaf), data.domain, data.codes)
        said[claimed] = data.target.read(leaf)
        claims += claimed
    # With every class rejected, what is still accepted is accepted by a `true` leaf.
    if (claims != 1).any() or evaluate(for_class(rule, None), data.domain, data.codes).any():
        raise InputError("the rule mixes class leaves with true and false; end every branch in a class")
    return said


def _class_leaves(rule: Rule) -> list[str]:
    return list(dict.fromkeys(part.name for part in rule.walk() if isinstance(part, ClassLeaf)))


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
