"""Which hypothesis to believe: Bayes' rule over a space, in exact fractions (Mitchell, 1997, chapter 6).

Under *weak* sampling the instances were chosen without regard to the concept, so only their labels count.
Under *strong* sampling each positive example was drawn from the instances that are labelled positive. A small
hypothesis then makes each more likely than a large one does: the size principle (Tenenbaum, 1999).
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Codes, Dataset, DatasetResult, Domain, NumericFeature
from hypspace.errors import Advice, InputError, LimitError, advised, unknown
from hypspace.limits import SHOWN, TRIED_INSTANCES, check_time, timed
from hypspace.logic import InstanceSets, evaluate
from hypspace.logic.rules import Mention, Rule
from hypspace.report import Block, Heading, Line, Plot, Points, Table, Text, Tone, facts_of
from hypspace.report.blocks import Layer
from hypspace.report.numbers import decimal, exact, plural, readable
from hypspace.versions.catalogue import and_more_of, first, named
from hypspace.versions.closest import is_consistent
from hypspace.versions.engines.listed import NO_HYPOTHESES, BitsetEngine, Tables, unpack
from hypspace.versions.hypotheses import HypothesisClass, fitted, whole

# The hypotheses that are weighed, and the values of a feature that get a bar each.
WEIGHED_HYPOTHESES, PLOTTED_VALUES = 100_000, 1_000
PRIORS, SAMPLINGS = ("uniform", "occam"), ("weak", "strong")
_ASSUMED = {
    "uniform": "Every hypothesis starts out as likely as any other",
    "occam": "Each test in a rule halves its prior probability",
    "weak": "the instances were chosen without regard to the concept",
    "strong": "the positive examples were drawn from the concept",
}


class Belief(NamedTuple):
    """A hypothesis, and its probability given the examples."""

    rule: Rule
    probability: Fraction


class _Kind(NamedTuple):
    """A rule's tests, its errors, and the instances that it accepts. What is not needed is 0."""

    tests: int
    errors: int
    accepted: int


class _Candidates(NamedTuple):
    """The hypotheses that can have any probability, with their truth tables if those are at hand."""

    size: int
    rule: Callable[[int], Rule]
    tables: Tables | None = None


@dataclass(frozen=True, repr=False)
class Posterior(DatasetResult):
    """The probability of each hypothesis, given some examples.

    The `prior` is uniform, or else Occam's, which halves with each test in a rule. Each label was flipped
    with probability `noise`.

    >>> from hypspace import load, space
    >>> space("m-of-n").fit(load("four-features")).posterior(prior="occam").map
    at least 2 of {¬x2, x4}
    """

    title = "Which hypothesis to believe?"

    space: HypothesisClass
    data: Dataset
    prior: str
    noise: Fraction
    sampling: str
    limit: int = SHOWN

    @timed("weighing the hypotheses")
    def __post_init__(self) -> None:
        for kind, given, known in (("prior", self.prior, PRIORS), ("sampling", self.sampling, SAMPLINGS)):
            if given not in known:
                raise unknown(kind, given, known)
        if self.sampling == "strong":
            _require_ranges(self.data)
        _ = self._order

    @cached_property
    def _candidates(self) -> _Candidates:
        domain, space = self.data.domain, self.space.on(self.data.domain)
        if self.noise:
            engine = whole(space, domain)
        else:
            engine = fitted(space, self.data) if is_consistent(space, self.data) else NO_HYPOTHESES
        if (count := engine.count()) > WEIGHED_HYPOTHESES:
            raise LimitError(
                f"{plural(count, 'hypothesis')} would have to be weighed, and the limit is "
                f"{WEIGHED_HYPOTHESES:,}; use a smaller space, or more examples and no noise"
            )
        if self.noise and not isinstance(engine, BitsetEngine) and domain.size <= TRIED_INSTANCES:
            engine = BitsetEngine.whole(space.listing(domain))
        if isinstance(engine, BitsetEngine):
            listing, indices = engine.listing, engine.indices.tolist()
            return _Candidates(len(indices), lambda at: listing.rule(indices[at]), listing.tables[indices])
        rules = list(engine.members())
        return _Candidates(len(rules), rules.__getitem__)

    def _verdicts(self, domain: Domain, codes: Codes) -> Iterator[NDArray[np.bool_]]:
        """What each candidate says of some instances. Truth tables say nothing of a number that is new."""
        size, rule, tables = self._candidates
        if tables is None or domain != self.data.domain:
            return (evaluate(rule(index), domain, codes) for index in range(size))
        numbers = domain.numbers(codes)
        return (unpack(table, domain.size)[numbers] for table in tables)

    def _accepted(self, index: int) -> int:
        """The number of instances that a candidate accepts."""
        _, rule, tables = self._candidates
        if tables is not None:
            return int(np.bitwise_count(tables[index]).sum())
        sets = InstanceSets(self.data.domain, [rule(index)])
        return sets.count(sets.meaning(rule(index)))

    @cached_property
    def _kinds(self) -> list[_Kind]:
        """For each candidate, all that its probability depends on. Few differ, so fractions are few."""
        kinds = []
        for index, verdicts in enumerate(self._verdicts(self.data.domain, self.data.codes)):
            check_time()
            parts = self._candidates.rule(index).walk() if self.prior == "occam" else ()
            tests = sum(isinstance(part, Mention) for part in parts)
            accepted = self._accepted(index) if self.sampling == "strong" else 0
            kinds.append(_Kind(tests, int((verdicts != self.data.positive).sum()), accepted))
        return kinds

    def _likelihood(self, kind: _Kind) -> Fraction:
        check_time()
        labels = self.noise**kind.errors * (1 - self.noise) ** (len(self.data) - kind.errors)
        if self.sampling == "weak":
            return labels
        # On average, so many instances are labelled positive, and each positive example is one of them.
        labelled = (1 - self.noise) * kind.accepted + self.noise * (self.data.domain.size - kind.accepted)
        return labels / labelled ** int(self.data.positive.sum())

    @cached_property
    def _chances(self) -> dict[_Kind, Fraction]:
        """The probability of one hypothesis of each kind, likeliest first."""
        counts = Counter(self._kinds)
        weights = {kind: self._likelihood(kind) / 2**kind.tests for kind in counts}
        total = _weighted_sum(weights, counts)
        likeliest_first = sorted(weights, key=weights.__getitem__, reverse=True)
        return {kind: weights[kind] / total for kind in likeliest_first}

    @cached_property
    def _order(self) -> list[int]:
        """The candidates, likeliest first. Those that tie stay in the space's order."""
        ranks = {chance: rank for rank, chance in enumerate(self._chances.values())}
        rank_of = {kind: ranks[chance] for kind, chance in self._chances.items()}
        return sorted(range(len(self._kinds)), key=lambda index: rank_of[self._kinds[index]])

    def __iter__(self) -> Iterator[Belief]:
        for index in self._order:
            yield Belief(self._candidates.rule(index), self._chances[self._kinds[index]])

    @property
    def count(self) -> int:
        """The number of hypotheses that have any probability."""
        return len(self._order)

    @property
    def posterior(self) -> list[Belief]:
        """The likeliest hypotheses, up to the `limit`. Iterating gives them all."""
        return list(first(self, self.limit))

    @property
    def map(self) -> Rule | None:
        """The maximum a posteriori hypothesis: the likeliest, and of those that tie the first."""
        return next((belief.rule for belief in self), None)

    def probability(self, instance: Any) -> Fraction | None:
        """The probability that the concept accepts an instance. None if no hypothesis has any probability."""
        instance = self.data.domain.instance(instance)
        domain = self.data.domain.including([instance])
        return self._accepting(domain, domain.encode([instance]))[0] if self.count else None

    @timed("weighing the votes")
    def _accepting(self, domain: Domain, codes: Codes) -> list[Fraction]:
        votes = {kind: np.zeros(len(codes), int) for kind in self._chances}
        for kind, verdicts in zip(self._kinds, self._verdicts(domain, codes), strict=True):
            check_time()
            votes[kind] += verdicts
        tallies = ({kind: int(votes[kind][at]) for kind in votes} for at in range(len(codes)))
        return [_weighted_sum(self._chances, tally) for tally in tallies]

    def blocks(self) -> Iterator[Block]:
        domain, names = self.data.domain, self.space.names(self.data.domain)
        noisy = f"each label is wrong with probability {decimal(self.noise)}"
        labels = noisy if self.noise else "no label is wrong"
        yield Heading("Which hypothesis to believe")
        yield Text(f"{_ASSUMED[self.prior]}; {_ASSUMED[self.sampling]}; {labels}.", tone=Tone.QUIET)
        if not self.count:
            allow = Advice("allow for wrong labels with {}", noise=0.1)
            yield Text(advised("No hypothesis fits, so none has any probability", allow), ".")
            return
        yield self._best("The MAP hypothesis, the likeliest given the examples,", self._chances)
        if self.prior != "uniform":
            likelihoods = {kind: self._likelihood(kind) for kind in self._chances}
            yield self._best("The maximum likelihood hypothesis, which ignores the prior,", likelihoods)
        matters = [self.prior == "occam", self.noise > 0, self.sampling == "strong"]
        rows = [
            [named(rule, names), *map(readable, compress(self._kinds[at], matters)), probability_text(chance)]
            for at, (rule, chance) in zip(self._order, self.posterior, strict=False)
        ]
        if rows:
            yield Table(["rule", *compress(_Kind._fields, matters), "probability"], rows, "lrrrr")
        yield from and_more_of(self.count, len(rows))
        if len(domain) == 1 and domain.has_numbers and domain.size <= PLOTTED_VALUES:
            yield self._plot(domain)

    def _best(self, opening: str, scores: Mapping[_Kind, Fraction]) -> Text:
        highest = max(scores.values())
        best = [index for index, kind in enumerate(self._kinds) if scores[kind] == highest]
        rule = self._candidates.rule(best[0])
        shown = Text(self.space.names(self.data.domain).get(rule) or rule.formula(), tone=Tone.STRONG)
        tied = f", the first of {readable(len(best))} that tie" if len(best) > 1 else ""
        return Text(f"{opening} is ", shown, f"{tied}.")

    def _plot(self, domain: Domain) -> Plot:
        """A bar for each value, with the positive examples marked."""
        codes, name = domain.all_codes(), domain.names[0]
        at: list[float] = np.array(domain.features[0].values, float).tolist()
        chances = zip(codes[:, 0], self._accepting(domain, codes), strict=True)
        layers: list[Layer] = [Line([(at[code], 0), (at[code], float(chance))]) for code, chance in chances]
        if seen := [(at[code], 0.0) for code in self.data.codes[self.data.positive, 0]]:
            layers.append(Points(seen, Tone.POSITIVE, "positive examples"))
        alt = f"For each value of {name}, the probability that the concept accepts it."
        axes, ticks = (name, f"P({self.data.target.spell(True)})"), [(0, "0"), (0.5, "0.5"), (1, "1")]
        return Plot("posterior", alt, axes, layers, ticks=[(), ticks])

    def facts(self) -> dict[str, Any]:
        names = self.space.names(self.data.domain)
        beliefs = [
            {"rule": str(rule), **({"name": names.get(rule)} if names else {}), "probability": exact(chance)}
            for rule, chance in self.posterior
        ]
        rest = self.count - len(beliefs)
        return {"posterior": beliefs, **facts_of(self, "map"), "omitted": {"posterior": rest} if rest else {}}

    def __reduce__(self) -> tuple[Any, ...]:
        return Posterior, (self.space, self.data, self.prior, self.noise, self.sampling, self.limit)


def _require_ranges(data: Dataset) -> None:
    """Refuse a numeric feature that has only the table's values, unless those are evenly spaced."""
    for feature, column in zip(data.domain, data.codes.T, strict=True):
        values: Any = feature.values
        is_undeclared = isinstance(feature, NumericFeature) and len(set(column)) == len(values)
        if is_undeclared and len(set(np.diff(values))) != 1:
            raise InputError(
                f"strong sampling counts the instances that each hypothesis accepts, but {feature.name} "
                "has only the table's values",
                Advice("give its whole range, as with {}", values={feature.name: "1..100"}),
            )


def probability_text(chance: Fraction | None) -> str:
    """A probability to four digits, after its fraction if that is short.

    >>> probability_text(Fraction(1, 3)), probability_text(Fraction(1, 3**20))
    ('1/3 = 0.3333', '2.868e-10')
    """
    if chance is None:
        return "?"
    rounded = f"{Context(prec=4).divide(chance.numerator, chance.denominator):g}"
    if chance.denominator == 1:
        return exact(chance)
    return f"{exact(chance)} = {rounded}" if chance.denominator < 10**5 else rounded


def _weighted_sum(values: Mapping[_Kind, Fraction], counts: Mapping[_Kind, int]) -> Fraction:
    total = Fraction(0)
    for kind, count in counts.items():
        check_time()
        total += count * values[kind]
    return total
