"""Threshold functions, `w·x >= θ`: listed on a few Boolean features, and else reached by linear programs."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hypspace.data import CategoricalFeature, Dataset, Domain, Instance
from hypspace.errors import LimitError
from hypspace.limits import LISTED_CELLS, TRIED_INSTANCES, check_time
from hypspace.linear.columns import Encoding
from hypspace.linear.evidence import Separator, find_evidence
from hypspace.linear.figures import evidence_plot
from hypspace.linear.threshold_functions import counting_form, threshold_functions
from hypspace.logic import Rule, Threshold
from hypspace.report import Plot
from hypspace.solvers.integers import dot
from hypspace.sources import truth_table
from hypspace.versions import ClosedForm, Counted, Space, TruthTables, VersionSpace
from hypspace.versions.closest import ClosestRule, best_within_budget, closest_of_all
from hypspace.versions.hypotheses import one_change_from

# Boolean features whose threshold functions are listed: seven have 8,378,070,864.
THRESHOLD_FEATURES = 6

_LINEAR_PROGRAM_WORK = 3_000
# The weights are rounded so that the largest is each of these in turn.
_LARGEST_WEIGHTS = (1, 2, 3, 4, 6, 9, 15, 30, 100, 1000)
_NEWTON_STEPS = 10
_RIDGE = 0.1
# The regression looks at no more than so many rows, and at the columns that correlate most with the label.
_ROWS, _COLUMNS = 10_000, 200


class Thresholds(Space):
    """The linearly separable functions. When listed, each has the smallest possible integer weights."""

    name = "threshold"
    nouns = ("threshold function", "threshold functions")
    meaning = "compares a weighted sum of the features with a threshold"
    convention = "The threshold may be any number: on n inputs the VC dimension is n + 1, not n."
    size_in_n = ClosedForm(
        None,
        "For the lower bound, see Muroga (1965). The upper one follows from Cover's count (1965) of the ways "
        "in which hyperplanes split 2^n points.",
        least=2,
        between=("2**(n*(n - 1)/2)", "2**(n**2)"),
    )
    vc_in_n = ClosedForm(
        "n + 1",
        "The origin and the n unit vectors are shattered. Any n + 2 points fall into two groups whose "
        "convex hulls meet (Radon, 1921).",
    )
    simplest_first = False
    order = "least total weight first"

    def listing(self, domain: Domain) -> TruthTables:
        if not domain.is_boolean or len(domain) > THRESHOLD_FEATURES:
            raise LimitError(
                f"threshold functions are counted on up to {THRESHOLD_FEATURES} Boolean features; "
                "ask whether any fits instead"
            )
        found, encoding = threshold_functions(len(domain)), Encoding(domain)
        return TruthTables(domain, found.tables[:, None], lambda row: encoding.rule(*found.realisation(row)))

    def possible_listing(self, data: Dataset) -> TruthTables:
        return self.listing(data.domain.free).restricted(data.domain)

    def holds_tables(self, tables: ArrayLike, domain: Domain) -> NDArray[np.bool_]:
        """For many truth tables at once, whether each is a hypothesis. Bit i is the verdict on instance i.

        >>> Thresholds().holds_tables([0b1000, 0b0110], Domain.boolean(2)).tolist()
        [True, False]
        """
        return np.isin(np.asarray(tables, np.uint64), self.listing(domain).tables)

    def by_simplicity(self, domain: Domain) -> Iterator[Rule]:
        """Where they are too many to list, those of the first four features are still known."""
        if domain.is_boolean and len(domain) > THRESHOLD_FEATURES:
            yield from self.members(domain.only(domain.names[:4]))
        yield from self.members(domain)

    def witness(self, data: Dataset) -> Rule | None:
        # One linear program is quicker than a pass over the largest listing.
        if data.domain.is_boolean and len(data.domain) < THRESHOLD_FEATURES:
            return super().witness(data)
        check_time(work=_LINEAR_PROGRAM_WORK)
        evidence = find_evidence(data)
        return evidence.rule if isinstance(evidence, Separator) else None

    def holds(self, rule: Rule, domain: Domain) -> bool:
        # A feature that the rule does not read can have the weight zero.
        domain = domain.only(rule.features)
        columns = set(Encoding(domain).quantities)
        is_linear = isinstance(rule, Threshold) and {term for _, term in rule.terms} <= columns
        if is_linear or counting_form(rule):
            return True
        if domain.size * len(columns) > LISTED_CELLS:
            return super().holds(rule, domain)
        check_time(work=domain.size)
        return self.fits(truth_table(rule, domain))

    def search_closest(self, data: Dataset) -> ClosestRule:
        exact = closest_of_all(self, data)
        return exact or ClosestRule.of(best_within_budget(rounded_regressions(data))[0], data)

    def figure(self, versions: VersionSpace) -> Plot | None:
        return evidence_plot(find_evidence(versions.data), versions.data)

    def shattered(self, domain: Domain) -> Counted[Instance]:
        """One instance, and a step from it in each direction. More are affinely dependent (Radon, 1921)."""
        first = next(domain.instances())
        steps = [
            (index, value)
            for index, feature in enumerate(domain)
            for value in feature.values[1 : None if isinstance(feature, CategoricalFeature) else 2]
        ]
        return Counted.of(first, *one_change_from(first, steps))

    def possible_shattered(self, domain: Domain) -> Counted[Instance] | None:
        """The most instances that are affinely independent, by elimination in integers (Bareiss, 1968)."""
        if domain.size > TRIED_INSTANCES:
            return None
        rows = np.insert(Encoding(domain).whole(domain.all_codes()).astype(object), 0, 1, axis=1)
        chosen, last_pivot = [], 1
        while len(left := np.argwhere(rows != 0)):
            row, column = left[0].tolist()
            chosen.append(domain.numbered(row))
            pivot = rows[row, column]
            rows, last_pivot = (pivot * rows - np.outer(rows[:, column], rows[row])) // last_pivot, pivot
        return Counted.of(*chosen)


def rounded_regressions(data: Dataset) -> Iterator[Rule]:
    """Ever better rules, starting with a constant."""
    encoding, positives = Encoding(data.domain), int(data.positive.sum())
    fewest = min(positives, len(data) - positives)
    constant = encoding.rule([0] * len(encoding.quantities), int(fewest == positives))
    if not fewest or not data.domain:
        yield constant
        return
    columns = encoding.whole(data.codes)
    # Each column is measured from its least value, in a power of ten near its range.
    sample = slice(None, None, -(-len(data) // _ROWS))
    shifted = columns[sample] - columns.min(axis=0)
    units = np.array([10 ** int(math.log10(max(1, span))) for span in shifted.max(axis=0)], object)
    proposal = _logistic_regression(
        (shifted / units.astype(columns.dtype)).astype(float), data.positive[sample]
    )
    yield constant
    for largest in _LARGEST_WEIGHTS if proposal.any() else ():
        rounded = np.rint(proposal * largest / abs(proposal).max()).astype(int).astype(object)
        weights = rounded * (units.max() // units)
        weights //= math.gcd(*weights)
        check_time(work=len(data) // 5)
        errors, threshold = _best_threshold(dot(columns, weights), data.positive)
        if errors < fewest:
            fewest = errors
            yield encoding.rule(weights, Fraction(threshold, encoding.denominator))


def _logistic_regression(columns: NDArray[np.float64], positive: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The weights without the bias, by Newton's method."""
    spreads = np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), 1)
    standard = (columns - columns.mean(axis=0)) / spreads
    used = np.argsort(-abs(positive @ standard), kind="stable")[:_COLUMNS]
    inputs = np.column_stack([standard[:, used], np.ones(len(columns))])
    weights = np.zeros(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        check_time()
        chances = (1 + np.tanh(inputs @ weights / 2)) / 2
        gradient = inputs.T @ (chances - positive) + _RIDGE * weights
        hessian = (inputs.T * (chances * (1 - chances))) @ inputs + _RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(hessian, gradient)
    return np.bincount(used, weights[:-1], len(spreads)) / spreads


def _best_threshold(scores: NDArray[Any], positive: NDArray[np.bool_]) -> tuple[int, int]:
    """The fewest errors of `score >= threshold`, and that threshold."""
    values, ranks = np.unique(scores, return_inverse=True)
    change = np.bincount(ranks, np.where(positive, 1, -1))
    errors = (~positive).sum() + change.cumsum() - change
    return int(errors.min()), int(values[errors.argmin()])
