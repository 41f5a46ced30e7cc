"""The demand that a DNF equal a rule with too many instances to list."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from hypspace.data import Domain
from hypspace.logic.demands import Demand
from hypspace.logic.primes import minimal_hitting_sets
from hypspace.logic.rules import Rule
from hypspace.logic.symbolic import InstanceSets
from hypspace.logic.terms import Axis, Point, Term, stretch
from hypspace.solvers.diagrams import Diagram


class SymbolicDemand(Demand):
    """Points as decision diagrams."""

    def __init__(self, axes: Sequence[Axis], rule: Rule, domain: Domain) -> None:
        self._sets = InstanceSets(domain, [rule])
        positive = self._sets.meaning(rule)
        super().__init__(axes, positive, ~positive)

    def _where(self, place: int, mask: int) -> Diagram:
        axis, cells = self.axes[place], stretch(mask)
        starts = [*axis.starts, len(axis.feature.values)]
        return self._sets.coded(axis.feature.name, starts[cells.start], starts[cells.stop])

    def pick(self, points: Diagram) -> Point:
        codes = self._sets.pick(points)
        return [bisect_right(axis.starts, code) - 1 for axis, code in zip(self.axes, codes, strict=True)]

    def implicants_at(self, point: Point) -> Iterator[Term]:
        """Exclude the negative points met so far, and learn of another whenever that is not enough.

        This is "dualize and advance" (Gunopulos, Khardon, Mannila and Toivonen, 1997).
        """
        literals = self.literals_at(point)
        excludes, met = [0] * len(literals), 0
        found: set[Term] = set()
        while True:
            for chosen in minimal_hitting_sets(excludes, (1 << met) - 1):
                term = self.term(literals[number] for number in chosen)
                if term not in found:
                    if let_in := self.inside(term, self.negative):
                        break
                    found.add(term)
                    yield term
            else:
                return
            # The negative point that the fewest literals exclude teaches the most.
            for number, literal in enumerate(literals):
                if nearer := let_in & self.where(*literal):
                    let_in = nearer
                else:
                    excludes[number] |= 1 << met
            met += 1
