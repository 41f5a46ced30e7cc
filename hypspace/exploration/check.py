"""A rule against examples: the rows that it gets wrong, the measures of rule learning, and its margin."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, DatasetResult, require_dataset
from hypspace.data.dataset import example_table
from hypspace.errors import InputError, whole_number
from hypspace.limits import SHOWN
from hypspace.linear.margins import GivenMargin, margin_of
from hypspace.logic import RuleLike, evaluate, read_rule
from hypspace.logic.rules import ClassLeaf, Rule, for_class
from hypspace.report import Block, Heading, Table, Text, Tone, counts_of, facts_of, plural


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
    separator: GivenMargin | None = None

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
        return self.perceptron and self.perceptron.mistakes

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

    def outcome(self) -> Iterator[Block]:
        """The verdict, and the rows that the rule gets wrong."""
        yield self._verdict()
        if not self:
            wrong = self.data.rows(self.counterexamples)
            says = list(predictions(self.rule, wrong))
            yield from example_table(wrong, {"the rule says": says}, self.limit)

    def blocks(self) -> Iterator[Block]:
        yield from self.outcome()
        if self.separator:
            yield from self.separator.blocks(self.limit)
        target, rows = self.data.target, len(self.data)
        if not (rows and target.positive):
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
            **facts_of(self, "margin", "perceptron", "perceptron_no_bias"),
            **counts_of(self, "mistake_bound"),
        }


def check(rule: RuleLike, data: Dataset, *, limit: int = SHOWN, margin: bool = False) -> Check:
    """Test a rule against examples. The report shows up to `limit` of the rows that it gets wrong.

    With `margin`, the rule is taken as a separator, and its margin, radius and mistake bound are added.

    >>> from hypspace import load
    >>> result = check("x4", load("four-features"))
    >>> result.counterexamples, result.confusion
    ((7,), ConfusionCounts(tp=2, fp=1, fn=0, tn=4))
    """
    rule = read_rule(rule, require_dataset(data).domain, data.target, keyword="rule").rule
    if _class_leaves(rule):
        wrong = predictions(rule, data) != np.array(data.target.classes, object)[data.labels]
    else:
        wrong = evaluate(rule, data.domain, data.codes) != data.positive
    rows, limit = tuple(data.numbers[wrong].tolist()), whole_number("the limit", limit)
    return Check(rule, data, rows, limit, margin_of(rule, data) if margin else None)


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
