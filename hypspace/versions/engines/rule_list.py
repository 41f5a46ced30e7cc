"""The engine for a list of rules on too many instances to tabulate: each rule is a diagram of instances."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, Domain, Instance
from hypspace.limits import check_time
from hypspace.logic.bdd import InstanceSets
from hypspace.logic.rules import Rule, literal
from hypspace.solvers.bdd import Diagram
from hypspace.versions.engines.base import Counted, Engine, mistakes
from hypspace.versions.engines.bitset import check_rule_count


@dataclass(frozen=True, eq=False)
class RuleListEngine(Engine):
    """Rules, each under the set of instances that it accepts."""

    sets: InstanceSets
    rules: dict[Diagram, Rule]

    @classmethod
    def whole(cls, domain: Domain, rules: Iterable[Rule]) -> "RuleListEngine":
        """Some rules. Of those that mean the same, the first is kept."""
        # With the variables in column order, a diagram yields instances in the domain's order.
        engine = cls(InstanceSets(domain, [literal(each.name, each.values[0]) for each in domain]), {})
        for rule in rules:
            engine.rules.setdefault(engine.sets.meaning(rule), rule)
            check_rule_count(len(engine.rules))
        return engine

    def consistent_with(self, data: Dataset) -> Engine:
        return self._only(errors == 0 for errors in self._errors(data))

    def count(self) -> int:
        return len(self.rules)

    def members(self) -> Iterator[Rule]:
        return iter(self.rules.values())

    def drawn(self, draw: Callable[[int], Sequence[int]]) -> list[Rule]:
        return list(map(list(self.members()).__getitem__, draw(self.count())))

    def boundary(self, *, general: bool) -> Counted[Rule]:
        beyond = self.generality().sum(axis=1 if general else 0) - 1
        return Counted.of(*self._only(beyond == 0).members())

    def generality(self) -> NDArray[np.bool_]:
        within = [not one - other for one in self.rules for other in self.rules]
        return np.array(within, bool).reshape(self.count(), self.count())

    def best_queries(self) -> Counted[Instance]:
        votes = list(self.sets.diagrams.exactly(list(self.rules)))
        splits = (votes[minority] | votes[-1 - minority] for minority in range(self.count() // 2, 0, -1))
        best = next(filter(None, splits))
        return Counted(self.sets.count(best), lambda: map(self.sets.domain.decode, self.sets.codes(best)))

    def fewest_errors(self, data: Dataset) -> tuple[int, Engine]:
        errors = list(self._errors(data))
        fewest = min(errors, default=0)
        return fewest, self._only(each == fewest for each in errors)

    def _errors(self, data: Dataset) -> Iterator[int]:
        for rule in self.members():
            check_time()
            yield int(mistakes(rule, data).sum())

    def _only(self, chosen: Iterable[bool]) -> "RuleListEngine":
        return replace(self, rules=dict(compress(self.rules.items(), chosen)))
