"""Every function: the unbiased learner's space (Mitchell, 1997, section 2.7), in closed form."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Codes, Count, Dataset, Domain, Instance, Target, power
from hypspace.errors import LimitError
from hypspace.limits import check_time
from hypspace.logic import Rule, all_of, any_of, literal
from hypspace.logic.minimise.normal_forms import minimal_dnf
from hypspace.report import exact, plural, readable
from hypspace.spaces.rule_lists import KDnf
from hypspace.spaces.shallow_trees import two_classes
from hypspace.trees import grow_tree
from hypspace.versions import ClosedForm, ClosestRule, Space, TruthTables
from hypspace.versions.closest import unavoidable_errors
from hypspace.versions.engines.base import Counted, Engine
from hypspace.versions.engines.listed import NO_HYPOTHESES

# Literals in a rule that lists instances one by one.
WRITTEN_LITERALS = 200_000
# Instances whose functions are listed, which takes 128 MB.
LISTED_INSTANCES = 24
# Instances of a domain on which each hypothesis of `all` is shown as a minimal DNF.
MINIMISED_INSTANCES = 64
# Instances whose functions can be put in the order of their shortest DNFs.
_ORDERED_INSTANCES = 16
# Unseen instances on which a guess is scored against all functions.
SCORED_INSTANCES = 5_000


class AllFunctions(Space):
    """Hypotheses count up in binary over the unseen instances, of which the first is the lowest digit."""

    name = "all"
    nouns = ("function", "functions")
    meaning = "is any way at all to label every instance"
    size_in_n = ClosedForm("2**(2**n)", "Each of the 2^n instances gets either label.")
    vc_in_n = ClosedForm("2**n", "Every labelling of all the instances is a hypothesis.")
    simplest_first = False
    order = "counting in binary over the unseen instances"

    def size_argument(self, domain: Domain) -> str:
        size = f"2^{exact(domain.size)}"
        return f"Each instance gets either label, and there are {readable(domain.size)}: that makes {size}."

    def on(self, domain: Domain) -> Space:
        return self

    def engine(self, domain: Domain) -> "AllFunctionsEngine":
        return AllFunctionsEngine(Dataset.from_rows(domain, [], []))

    def listing(self, domain: Domain) -> TruthTables:
        if domain.size > LISTED_INSTANCES:
            raise LimitError(f"the {power(domain.size)} functions are too many to list; use fewer features")
        tables = np.arange(1 << domain.size, dtype=np.uint64)[:, None]
        return TruthTables(domain, tables, self.engine(domain).hypothesis)

    def by_simplicity(self, domain: Domain) -> Iterator[Rule]:
        """The functions of the first feature, then of the first two and so on, the shortest DNF first."""
        for count in range(len(domain) + 1):
            first = domain.only(domain.names[:count])
            if first.size > _ORDERED_INSTANCES:
                break
            yield from KDnf(count).on(first).members(first)
        yield from self.members(domain)

    def fits(self, data: Dataset) -> bool:
        return True

    def witness(self, data: Dataset) -> Rule:
        """The rote learner's rule: accept the positive examples and nothing else."""
        return _rote(data.domain, _distinct(data.take(data.positive)).codes)

    def search_closest(self, data: Dataset) -> ClosestRule:
        """ID3 splits until rows have one label or equal features, so no function makes fewer errors."""
        return ClosestRule.of(grow_tree(two_classes(data)).to_dnf(), data)

    def holds(self, rule: Rule, domain: Domain) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class AllFunctionsEngine(Engine):
    """The functions that agree with some examples: one for each way to label the unseen instances."""

    data: Dataset

    def consistent_with(self, data: Dataset) -> Engine:
        codes = np.vstack([self.data.codes, data.codes])
        positive = np.concatenate([self.data.positive, data.positive])
        numbers = np.arange(1, len(codes) + 1, dtype=np.int32)
        both = Dataset(data.domain, Target(), codes, positive.astype(np.int32), numbers)
        return NO_HYPOTHESES if both.contradictions() else AllFunctionsEngine(_distinct(both))

    def count(self) -> Count:
        return power(self._open)

    def members(self) -> Iterator[Rule]:
        ranks = itertools.takewhile(lambda rank: rank.bit_length() <= self._open, itertools.count())
        return map(self.hypothesis, ranks)

    def hypothesis(self, rank: int) -> Rule:
        """The hypothesis that accepts the unseen instances at the bits of `rank`."""
        check_time()
        domain = self.data.domain
        unseen = itertools.islice(self._unseen(), rank.bit_length())
        extra = domain.encode(instance for bit, instance in enumerate(unseen) if rank >> bit & 1)
        return self._shown(_rote(domain, np.vstack([self.data.codes[self.data.positive], extra])))

    def drawn(self, draw: Callable[[int], Sequence[int]]) -> list[Rule]:
        _check_writable(self._open // 2, self.data.domain)
        return [self.hypothesis(rank) for rank in draw(1 << self._open)]

    def boundary(self, *, general: bool) -> Counted[Rule]:
        if general:
            negatives = self.data.codes[~self.data.positive]
            return Counted(1, lambda: [self._shown(~_rote(self.data.domain, negatives))])
        return Counted(1, lambda: [self.hypothesis(0)])

    def generality(self) -> NDArray[np.bool_]:
        ranks = np.arange(1 << self._open)
        return ranks[:, None] & ~ranks == 0

    def best_queries(self) -> Counted[Instance]:
        return Counted(self._open, self._unseen)

    def fewest_errors(self, data: Dataset) -> tuple[int, Engine]:
        """Each instance takes its majority's label, and either label on a tie."""
        lead = np.bincount(data.first_indices, np.where(data.positive, 1, -1), len(data))
        majorities = replace(data, target=Target(), labels=(lead > 0).astype(np.int32))
        return unavoidable_errors(data), self.consistent_with(majorities.take(lead != 0))

    def agreements(
        self, domain: Domain, verdicts: NDArray[np.bool_], among: NDArray[np.bool_]
    ) -> Counter[int]:
        """Whatever the verdicts, each set of unseen instances is where just one function agrees."""
        if self._open > SCORED_INSTANCES:
            raise LimitError(
                f"a guess is scored against all functions on up to {SCORED_INSTANCES:,} unseen instances; "
                "on average they agree with any guess on exactly half"
            )
        return Counter({agreed: math.comb(self._open, agreed) for agreed in range(self._open + 1)})

    @property
    def _open(self) -> int:
        return self.data.domain.size - len(self.data)

    def _unseen(self) -> Iterator[Instance]:
        domain, seen = self.data.domain, {row.tobytes() for row in self.data.codes}
        return (each for each in domain.instances() if domain.encode([each]).tobytes() not in seen)

    def _shown(self, rule: Rule) -> Rule:
        domain = self.data.domain
        return minimal_dnf(rule, domain).rule if domain.size <= MINIMISED_INSTANCES else rule


def _distinct(data: Dataset) -> Dataset:
    return data.take(np.unique(data.first_indices))


def _rote(domain: Domain, codes: Codes) -> Rule:
    """The rule that accepts just some instances."""
    _check_writable(len(codes), domain)
    check_time(work=5 * codes.size)
    return any_of(all_of(map(literal, domain.names, domain.decode(row))) for row in codes.tolist())


def _check_writable(instances: int, domain: Domain) -> None:
    if instances * len(domain) > WRITTEN_LITERALS:
        raise LimitError(
            f"a rule that lists {plural(instances, 'instance')} is past the limit of {WRITTEN_LITERALS:,} "
            "tests; use a smaller table, or a smaller space"
        )
