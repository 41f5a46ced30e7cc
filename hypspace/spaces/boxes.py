"""Axis-parallel boxes: an interval on each numeric feature (Mitchell, 1997, exercise 2.4).

The bounding box of the positive examples is S, so Find-S decides whether any box fits.
"""

from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, Domain, Feature, Instance, NumericFeature
from hypspace.limits import check_time
from hypspace.logic import FALSE, And, Rule, evaluate
from hypspace.report import Line, Plot, Points, Region, Tone, plural
from hypspace.report.blocks import Layer, Point
from hypspace.spaces.conjunctions import Conjunctions
from hypspace.spaces.term_searches import CLOSEST_VALUES
from hypspace.versions import ClosedForm, ClosestRule, Counted, VersionSpace
from hypspace.versions.engines.bdd import NEVER, CountingRule
from hypspace.versions.engines.literals import Literals, Runs, bits_of, interval, passing
from hypspace.versions.hypotheses import one_change_from

# Hypotheses of G in the picture of a version space of boxes.
DRAWN_BOXES = 8
# Half the height of a box on a number line.
_HEIGHT = 0.25


class Boxes(Conjunctions):
    """An interval starts and ends at values of its feature. Other features are tested as in conjunctions.

    >>> list(Boxes().over(Domain([NumericFeature("x", [1, 2, 3])])))
    [true, false, x <= 1, x=2, x <= 2, x >= 3, x >= 2]
    """

    name = "boxes"
    nouns = ("axis-parallel box", "axis-parallel boxes")
    meaning = (
        "allows one interval of each number, and joins these tests with `and`. The rule `false` counts too"
    )
    convention = "A side of a box is at one of its feature's values, and the empty concept is included."
    n_counts = "numeric features, each with 3 values or more"
    size_in_n = ClosedForm(None, "It depends on the values: with v of them each, it is (v(v + 1)/2)^n + 1.")
    vc_in_n = ClosedForm("2*n", "Each instance has to stick out on one of the 2n sides, a side of its own.")
    has_single_values = False
    work_for_a_value = 1_000

    def literals(self, feature: Feature) -> Literals:
        single = super().literals(feature)
        return Runs(feature, single.bits) if isinstance(feature, NumericFeature) else single

    def search_closest(self, data: Dataset) -> ClosestRule:
        """Branch and bound can prove a box best, but on many values a descent comes closer in the time."""
        found = ClosestRule.of(self.to_rule(_descend(data), data.domain), data)
        if any(len(feature.values) > CLOSEST_VALUES for feature in data.domain):
            return found
        return min(super().search_closest(data), found, key=lambda each: each.errors)

    def figure(self, versions: VersionSpace) -> Plot | None:
        domain = versions.domain
        can_draw = len(domain) in (1, 2) and all(isinstance(feature, NumericFeature) for feature in domain)
        return _figure(versions) if can_draw else None

    def shattered(self, domain: Domain) -> Counted[Instance] | None:
        """Each instance has to stick out on a side of its own, and a box has two sides for each feature."""
        if not domain or not all(isinstance(each, NumericFeature) and each.values[2:] for each in domain):
            return None
        middle = tuple(feature.values[len(feature.values) // 2] for feature in domain)
        sides = [(index, feature.values[end]) for index, feature in enumerate(domain) for end in (0, -1)]
        return Counted.of(*one_change_from(middle, sides))


def _descend(data: Dataset) -> CountingRule:
    """Start with no tests. Change the one feature's test that saves most errors, until none saves any."""
    features, columns = data.domain.features, np.ascontiguousarray(bits_of(data.domain, data.codes).T)
    signs, failed = np.where(data.positive, 1, -1), np.zeros(columns.shape, bool)
    # The score of a box is the positive examples in it less the negative ones.
    score = int(signs.sum())
    masks: dict[int, int] = {}
    while True:
        check_time(work=0)
        failures, changes = failed.sum(axis=0, dtype=np.int16), [(score, 0, 0)]
        for index, feature in enumerate(features):
            rows = np.flatnonzero(failures == failed[index])
            scores = np.bincount(columns[index, rows], signs[rows], len(feature.values))
            gain, mask = _best_test(feature, scores)
            changes.append((gain, index, mask))
        best, index, mask = max(changes, key=lambda change: change[0])
        if best == score:
            literals = tuple((at, masks[at]) for at in sorted(masks) if failed[at].any())
            return CountingRule(literals, len(literals)) if score > 0 else NEVER
        score, masks[index], failed[index] = best, mask, ~passing(mask, features[index], columns[index])


def _best_test(feature: Feature, scores: NDArray[Any]) -> tuple[int, int]:
    """The highest total of the values' scores that a test can take in, and the mask of that test."""
    if not isinstance(feature, NumericFeature):
        any_value = int(scores.sum()), interval(0, len(scores) - 1)
        return max(any_value, (int(scores.max()), 1 << int(scores.argmax())))
    before = np.cumsum(scores) - scores
    totals = before + scores - np.minimum.accumulate(before)
    # Of the intervals that tie, the widest.
    last = len(totals) - 1 - int(totals[::-1].argmax())
    return int(totals[last]), interval(int(before[: last + 1].argmin()), last)


def _figure(versions: VersionSpace) -> Plot:
    domain, data = versions.domain, versions.data
    layers: list[Layer] = []
    for rule in (rule for rule in versions.specific if rule != FALSE):
        corners = _corners(rule, domain, _HEIGHT)
        # The outline shows even a box that is one value wide.
        layers += [Region(corners, Tone.POSITIVE, f"S: {rule}"), Line([*corners, corners[0]], Tone.POSITIVE)]
    # The first mark has the colour of S.
    for mark, rule in enumerate((rule for rule in islice(versions.general, DRAWN_BOXES) if rule != FALSE), 2):
        corners = _corners(rule, domain, _HEIGHT * mark)
        layers.append(Line([*corners, corners[0]], legend=f"G: {rule}", mark=mark))
    for positive in (True, False):
        instances: list[Any] = [example.instance for example in data if example.positive == positive]
        if instances:
            legend = f"{data.target.name} = {data.target.spell(positive)}"
            points = [(*map(float, instance), 0.0)[:2] for instance in instances]
            layers.append(Points(points, Tone.of(positive), legend))
    count = versions.general.count
    title = plural(versions.count, "box fits", "boxes fit") if versions else "No box fits"
    if count > DRAWN_BOXES:
        title += f"; the first {DRAWN_BOXES} of the {count:,} in G are drawn"
    alt = f"The examples, with the most specific box and the most general ones. {title}."
    return Plot("boxes", alt, (*domain.names, "")[:2], layers, title)


def _corners(box: Rule, domain: Domain, height: float) -> list[Point]:
    literals = box.operands if type(box) is And else [box]
    spans = [(-height, height)] * 2
    for index, feature in enumerate(domain):
        line, values = Domain([feature]), np.array(feature.values, float)
        own = And(tuple(lit for lit in literals if lit.features == (feature.name,)))
        inside = values[evaluate(own, line, line.all_codes())].tolist()
        spans[index] = inside[0], inside[-1]
    (left, right), (bottom, top) = spans
    return [(left, bottom), (right, bottom), (right, top), (left, top)]
