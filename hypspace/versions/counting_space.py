"""Spaces whose hypotheses pick at most one literal on each feature, and count how many literals pass.

Conjunctions need all to pass, disjunctions one, and m-of-n rules m. Such a space is listed while that is
quick, and is otherwise held as a decision diagram over its hypotheses' parameters.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from hypspace.data import Codes, Dataset, Domain, Feature
from hypspace.limits import check_time
from hypspace.logic import Rule, accepted_instance, equivalent, evaluate
from hypspace.report import readable
from hypspace.solvers.integers import as_mask
from hypspace.versions.engines.base import Engine
from hypspace.versions.engines.bdd import ALWAYS, NEVER, BddEncoding, BddEngine, CountingRule, simplicity
from hypspace.versions.engines.listed import BitsetEngine, TruthTables, check_buildable
from hypspace.versions.engines.literals import Literals, bits_of, in_order, passing
from hypspace.versions.hypotheses import boolean_only
from hypspace.versions.space import Space

# Hypotheses, and hypotheses times instances, up to which listing is quicker than a diagram.
QUICKLY_LISTED, QUICKLY_LISTED_CELLS = 20_000, 20_000_000


class CountingSpace(Space, ABC):
    """Hypotheses come by their number of literals, then by the features tested, the values, and `m`."""

    # Whether the hypotheses are conjunctions.
    needs_all = False
    monotone = False
    # The least work that a diagram takes for each value of a feature.
    work_for_a_value = 40

    def m_values(self, length: int) -> Sequence[int]:
        """The values of `m` for a hypothesis with one or more literals."""
        return [length if self.needs_all else 1]

    def constants(self, domain: Domain) -> Sequence[CountingRule]:
        """The hypotheses with no literals. With no negation there is only the empty rule."""
        empty = ALWAYS if self.needs_all else NEVER
        return [empty] if self.monotone else [ALWAYS, NEVER]

    @abstractmethod
    def to_rule(self, h: CountingRule, domain: Domain) -> Rule:
        """A hypothesis as a rule."""

    def literals(self, feature: Feature) -> Literals:
        """The literals on a feature. A constant feature has none."""
        size = len(feature.values)
        return Literals(feature, range(0 if size == 1 else 1 if self.monotone else size))

    def useful_literals(self, data: Dataset) -> list[Literals] | None:
        """Those that a consistent hypothesis may have, if one pass over the data rules some out."""
        return None

    def literal_counts(self, domain: Domain) -> list[int]:
        """The number of literals on each feature."""
        return [self.literals(feature).count() for feature in domain]

    def literal_rules(self, h: CountingRule, domain: Domain) -> list[Rule]:
        """A hypothesis's literals as rules."""
        return [self.literals(domain.features[index]).rule(mask) for index, mask in h.literals]

    def objection(self, domain: Domain) -> str | None:
        return boolean_only(domain) if self.monotone else None

    def size(self, domain: Domain) -> int:
        nonempty = math.prod(1 + count for count in self.literal_counts(domain)) - 1
        return nonempty + len(self.constants(domain))

    def size_argument(self, domain: Domain) -> str:
        choices = [1 + count for count in self.literal_counts(domain)]
        product = f"{'·'.join(map(readable, choices)) or 1} = {readable(math.prod(choices))}"
        constant = "false" if self.needs_all else "true"
        rest = f" With the rule `{constant}`, that makes {readable(self.size(domain))}."
        return f"Each feature gets one of its tests, or none: {product}.{'' if self.monotone else rest}"

    def members(self, domain: Domain) -> Iterator[Rule]:
        yield from (self.to_rule(h, domain) for h in self.constants(domain))
        testable = {index: each for index, each in enumerate(map(self.literals, domain)) if each.bits}
        for count in range(1, len(testable) + 1):
            for indices in combinations(testable, count):
                for masks in _product([testable[index] for index in indices]):
                    check_time()
                    literals = tuple(zip(indices, masks, strict=True))
                    yield from (self.to_rule(CountingRule(literals, m), domain) for m in self.m_values(count))

    def holds(self, rule: Rule, domain: Domain) -> bool:
        h = _only_candidate(rule, domain)
        if not h.literals:
            return h in self.constants(domain)
        return (
            h.m in self.m_values(len(h.literals))
            and all(mask in self.literals(domain.features[index]).masks() for index, mask in h.literals)
            and bool(equivalent(self.to_rule(h, domain), rule, domain))
        )

    def engine(self, domain: Domain) -> Engine:
        if self._is_small(domain):
            return BitsetEngine.whole(self.listing(domain))
        return self._diagram(domain, list(map(self.literals, domain)))

    def consistent_with(self, data: Dataset) -> Engine:
        if self._is_small(data.domain) or not (useful := self.useful_literals(data)):
            return super().consistent_with(data)
        return self._diagram(data.domain, useful).consistent_with(data)

    def _diagram(self, domain: Domain, literals: Sequence[Literals]) -> BddEngine:
        # Counted beforehand, so that a budget of work which cannot be enough is not even begun on.
        check_time(work=self.work_for_a_value * sum(len(each.bits) for each in literals))
        encoding = BddEncoding(domain, literals, len(self.m_values(len(domain))), self.needs_all)
        hypotheses = encoding.all_hypotheses(self.constants(domain))
        return BddEngine(encoding, hypotheses, lambda h: self.to_rule(h, domain))

    def _is_small(self, domain: Domain) -> bool:
        size = self.size(domain)
        return size <= QUICKLY_LISTED and size * domain.size <= QUICKLY_LISTED_CELLS

    def listing(self, domain: Domain) -> TruthTables:
        return self.possible_listing(Dataset.from_rows(domain, [], []))

    def possible_listing(self, data: Dataset) -> TruthTables:
        domain = data.domain
        tables = {h: (1 << domain.size) - 1 if h == ALWAYS else 0 for h in self.constants(domain)}
        for by_m, h in self._choices(domain, self.useful_literals(data) or list(map(self.literals, domain))):
            for m, table in zip(self.m_values(len(h.literals)), by_m, strict=False):
                tables[CountingRule(h.literals, m)] = table
        first: dict[int, CountingRule] = {}
        for h in sorted(tables, key=simplicity):
            first.setdefault(tables[h], h)
        check_time()
        # A free domain could have a diagram, so samples are drawn in its order: by kind, and then by masks.
        paths = [(h == NEVER if self.needs_all else h.m, h.masks(len(domain))) for h in first.values()]
        ranks = np.argsort(sorted(range(len(paths)), key=paths.__getitem__)) if domain.is_free else None
        return replace(TruthTables.of_masks(domain, first, lambda h: self.to_rule(h, domain)), ranks=ranks)

    def _choices(
        self, domain: Domain, literals: Sequence[Literals]
    ) -> Iterable[tuple[tuple[int, ...], CountingRule]]:
        """Give each feature in turn a literal or none, and of choices that act alike keep the simplest.

        Each comes after its truth tables, one for each of its `m_values`.
        """
        # Tests of features that depend on no others never act alike, which shows at once what is too large.
        dependent = {name for each in domain.dependencies for name in each.names}
        distinct = math.prod(1 + each.count() for each in literals if each.feature.name not in dependent)
        check_buildable(self.name, distinct, domain)
        columns, everything = bits_of(domain, domain.all_codes()).T, (1 << domain.size) - 1
        most_m = len(self.m_values(len(domain)))
        choices: dict[tuple[int, ...], CountingRule] = {(): ALWAYS}
        for index in reversed(range(len(domain))):
            shorter = list(choices.items())
            for mask in literals[index].masks():
                check_time(work=domain.size // 50)
                check_buildable(self.name, (len(choices) + len(shorter)) * most_m, domain)
                passes = as_mask(passing(mask, domain.features[index], columns[index]))
                for by_m, h in shorter:
                    check_time(work=10 + domain.size // 500)
                    longer = CountingRule(((index, mask), *h.literals), 0)
                    # At least m pass if m did before, or m - 1 did and this one does.
                    old = {0: everything} | dict(zip(self.m_values(len(h.literals)), by_m, strict=False))
                    new = tuple(
                        old.get(m, 0) | old[m - 1] & passes for m in self.m_values(len(longer.literals))
                    )
                    if new not in choices or simplicity(longer) < simplicity(choices[new]):
                        choices[new] = longer
        return choices.items()


def _only_candidate(rule: Rule, domain: Domain) -> CountingRule:
    """The one hypothesis that could mean the same as a rule, however that is written.

    Take two neighbouring instances that an m-of-n rule tells apart. One passes exactly m literals and the
    other m - 1, so changing one value of either shows every literal.
    """
    accepted, rejected = accepted_instance(rule, domain), accepted_instance(~rule, domain)
    if accepted is None or rejected is None:
        return NEVER if accepted is None else ALWAYS
    start, end = domain.encode([accepted, rejected])
    path = np.where(np.tri(len(domain) + 1, len(domain), -1, dtype=bool), end, start)
    first_outside = int(evaluate(rule, domain, path).argmin())
    inside, outside = path[first_outside - 1], path[first_outside]
    literals, m = [], 0
    for index in sorted(map(domain.index, rule.features)):
        check_time()
        mask = _accepted_values(rule, domain, inside, index)
        if mask.bit_count() < len(domain.features[index].values):
            m += 1
        else:
            mask = _accepted_values(rule, domain, outside, index)
        literals += [(index, mask)] if mask else []
    return CountingRule(tuple(literals), m)


def _accepted_values(rule: Rule, domain: Domain, codes: Codes, index: int) -> int:
    """The mask of the values of one feature with which an instance is accepted."""
    feature = domain.features[index]
    variants = np.tile(codes, (len(feature.values), 1))
    variants[:, index] = [feature.code(value) for value in in_order(feature)]
    return as_mask(evaluate(rule, domain, variants))


def ways_to_choose(choices: Iterable[int], most: int) -> list[int]:
    """The number of sets of 0, 1, … `most` tests on different features, given each feature's `choices`."""
    ways = [1]
    for count in filter(None, choices):
        ways = [same + count * fewer for same, fewer in zip([*ways, 0], [0, *ways], strict=True)][: most + 1]
    return ways


def _product(literals: Sequence[Literals]) -> Iterator[tuple[int, ...]]:
    """Like `itertools.product`, which would first list each feature's masks."""
    if not literals:
        yield ()
        return
    for mask in literals[0].masks():
        yield from ((mask, *rest) for rest in _product(literals[1:]))
