"""The parities that fit some examples, as the solutions of linear equations modulo 2.

A parity is a bit mask: bit 0 says whether it is negated, and each other bit whether it has one literal. The
last literal of each feature has no bit, being the negated XOR of the others. An equation is a mask of the
bits that an instance adds up, moved up by one to make room for its label.

On a feature that is not Boolean, any of the literals `Feature=value` may be among those that are added up.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import accumulate, combinations, filterfalse, pairwise, product
from operator import xor

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Count, Dataset, Domain, Instance, power
from hypspace.errors import LimitError
from hypspace.limits import check_time
from hypspace.logic.rules import Rule, Xor, any_of, literal
from hypspace.solvers.integers import as_mask, bits
from hypspace.versions import ClosedForm, Space, TruthTables
from hypspace.versions.engines.base import Counted, Engine
from hypspace.versions.engines.listed import NO_HYPOTHESES, check_buildable, check_row_bits
from hypspace.versions.engines.literals import bits_of, in_order
from hypspace.versions.hypotheses import one_change_from

# Parities that are listed, and solutions of their equations that are sorted instead of searched for.
LISTED_PARITIES, SORTED_PARITIES = 2**13, 2**16

_NEVER, _ALWAYS = 0, 1
# The index of a feature, and that of a value in `in_order`.
LiteralKey = tuple[int, int]


@dataclass(frozen=True, eq=False)
class ParityEngine(Engine):
    """The parities that solve some `equations`, which are in echelon form: each is under its highest bit."""

    domain: Domain
    equations: Mapping[int, int] = field(default_factory=dict)

    @cached_property
    def starts(self) -> list[int]:
        """The first bit of each feature, and then the number of bits."""
        return list(accumulate((len(feature.values) - 1 for feature in self.domain), initial=1))

    @property
    def freedom(self) -> int:
        """The number of bits that can be chosen at will."""
        return self.starts[-1] - len(self.equations)

    def consistent_with(self, data: Dataset) -> Engine:
        equations, codes = dict(self.equations), bits_of(data.domain, data.codes)
        unknowns = self.starts[-1]
        # Elimination keeps at most one equation for each unknown.
        check_row_bits(min(len(data), unknowns), unknowns)
        for row, label in enumerate(data.positive.tolist()):
            check_time()
            rest = _reduced(self._added_up(codes[row].tolist()) << 1 | label, equations)
            if rest == 1:
                return NO_HYPOTHESES  # 0 = 1.
            if rest:
                equations[rest.bit_length() - 2] = rest
        return replace(self, equations=equations)

    def count(self) -> Count:
        return power(self.freedom)

    def members(self) -> Iterator[Rule]:
        return map(self.to_rule, self._in_order())

    def drawn(self, draw: Callable[[int], Sequence[int]]) -> list[Rule]:
        return [self.to_rule(self._solution(rank)) for rank in draw(1 << self.freedom)]

    def boundary(self, *, general: bool) -> Counted[Rule]:
        """Each parity but the constants accepts half of the instances, so none of those is below another."""
        first, last = (_ALWAYS, _NEVER) if general else (_NEVER, _ALWAYS)
        if not self.freedom:
            return Counted(1, self.members)
        if not self._syndrome(first):
            return Counted.of(self.to_rule(first))
        self._check_boolean()
        count = (1 << self.freedom) - (0 if self._syndrome(last) else 1)
        return Counted(count, lambda: map(self.to_rule, filter(last.__ne__, self._in_order())))

    def generality(self) -> NDArray[np.bool_]:
        self._check_boolean()
        parities = list(self._in_order())
        return np.array([[low in (high, _NEVER) or high == _ALWAYS for high in parities] for low in parities])

    def best_queries(self) -> Counted[Instance]:
        """An instance whose equation does not follow from the others splits the solutions in half."""
        self._check_boolean()

        def is_open(instance: Instance) -> bool:
            check_time()
            return _reduced(as_mask(np.array([False, True, *instance])), self.equations) > 1

        # Just the sums of an odd number of examples are instances again.
        settled = (1 << len(self.equations)) // 2
        return Counted(self.domain.size - settled, lambda: filter(is_open, self.domain.instances()))

    def fewest_errors(self, data: Dataset) -> tuple[int, Engine]:
        raise LimitError(
            f"the parity with the fewest errors is found by trying each, among up to {LISTED_PARITIES:,}; "
            "use fewer features"
        )

    def to_rule(self, parity: int) -> Rule:
        """A parity as a rule."""
        chosen, negated = self._shortest(parity)
        pairs = ((self.domain.features[index], value) for index, value in chosen)
        literals = [literal(feature.name, in_order(feature)[value]) for feature, value in pairs]
        rule = Xor(tuple(literals)) if len(literals) > 1 else any_of(literals)
        return ~rule if negated else rule

    def order(self, parity: int) -> tuple[int, list[LiteralKey], int]:
        """The key that sorts parities simplest first."""
        check_time()
        literals, negated = self._shortest(parity)
        return len(literals), literals, negated if literals else -negated

    def _shortest(self, parity: int) -> tuple[list[LiteralKey], int]:
        """The fewest literals that make a parity, and whether their XOR is negated."""
        literals, negated = [], parity & 1
        for index, feature in enumerate(self.domain):
            size = len(feature.values)
            chosen = parity >> self.starts[index] & (1 << size - 1) - 1
            if 2 * chosen.bit_count() > size:
                chosen, negated = chosen ^ (1 << size) - 1, 1 - negated
            literals += [(index, value) for value in bits(chosen)]
        return literals, negated

    def _added_up(self, values: Sequence[int]) -> int:
        """The bits that an instance adds up, given the indices of its values in `in_order`."""
        spans = zip(values, pairwise(self.starts), strict=True)
        return 1 | sum(1 << start + value for value, (start, stop) in spans if 0 <= value < stop - start)

    def _literals(self) -> dict[LiteralKey, int]:
        """Each literal that a shortest form can have, with the parity of that literal alone."""
        parities: dict[LiteralKey, int] = {}
        for index, feature in enumerate(self.domain):
            start, stop = self.starts[index : index + 2]
            parities |= {(index, bit - start): 1 << bit for bit in range(start, stop)}
            if len(feature.values) > 2:
                parities[index, stop - start] = (1 << stop) - (1 << start) | 1
        return parities

    def _solution(self, rank: int) -> int:
        """The solution whose free bits are those of `rank`. Each equation settles its highest bit."""
        check_time()
        parity = 0
        for bit in range(self.starts[-1]):
            if bit in self.equations:
                parity |= _unmet(self.equations[bit], parity) << bit
            else:
                parity, rank = parity | (rank & 1) << bit, rank >> 1
        return parity

    def _syndrome(self, parity: int) -> int:
        """A mask of the equations that a parity fails."""
        check_time()
        return sum(_unmet(each, parity) << index for index, each in enumerate(self.equations.values()))

    def _in_order(self) -> Iterator[int]:
        if 1 << self.freedom > SORTED_PARITIES:
            return self.searched()
        return iter(sorted(map(self._solution, range(1 << self.freedom)), key=self.order))

    def searched(self) -> Iterator[int]:
        """The solutions, simplest first: try each set of literals but the last, and look that one up.

        Adding a literal flips the same bits of any parity's syndrome.
        """
        yield from filterfalse(self._syndrome, (_ALWAYS, _NEVER))
        literals, start = self._literals(), self._syndrome(_NEVER)
        flips = {lit: self._syndrome(parity) ^ start for lit, parity in literals.items()}
        lasts, ends = defaultdict(list), (start, self._syndrome(_ALWAYS))
        for lit, negated in product(literals, (0, 1)):
            lasts[flips[lit] ^ ends[negated]].append((lit, negated))
        for size in range(sum(len(feature.values) // 2 for feature in self.domain)):
            for firsts in combinations(literals, size):
                check_time()
                for last, negated in lasts.get(reduce(xor, map(flips.__getitem__, firsts), 0), ()):
                    chosen = [*firsts, last]
                    parity = reduce(xor, map(literals.__getitem__, chosen), negated)
                    if (not firsts or firsts[-1] < last) and self._shortest(parity)[0] == chosen:
                        yield parity

    def _check_boolean(self) -> None:
        if not self.domain.is_boolean:
            raise LimitError(
                f"on features that are not Boolean, this needs a list of all the parities, and the limit is "
                f"{LISTED_PARITIES:,}; use fewer features or values"
            )


def _reduced(equation: int, equations: Mapping[int, int]) -> int:
    """An equation, less the others for as long as its highest bit is one of theirs."""
    while (highest := equation.bit_length() - 2) in equations:
        equation ^= equations[highest]
    return equation


def _unmet(equation: int, parity: int) -> int:
    return (equation & (parity << 1 | 1)).bit_count() & 1


class Parities(Space):
    """The XOR of some literals, or its negation.

    >>> list(Parities().over(2))
    [true, false, x1, ¬x1, x2, ¬x2, x1 ⊕ x2, ¬(x1 ⊕ x2)]
    """

    name = "parities"
    nouns = ("parity function", "parity functions")
    meaning = "joins tests with `xor`, or is the negation of such a rule"
    convention = "The negations are included: on n Boolean features the VC dimension is n + 1, not n."
    size_in_n = ClosedForm("2**(n + 1)", "Each feature is in the sum or not, and the sum is negated or not.")
    vc_in_n = ClosedForm(
        "n + 1",
        "The origin and the n unit vectors give independent equations, one for each of the n + 1 choices.",
    )

    def size_argument(self, domain: Domain) -> str:
        tests = ParityEngine(domain).freedom - 1
        return f"Each independent test is in the sum or not, and the sum is negated or not: 2^{tests}·2."

    def size(self, domain: Domain) -> Count:
        return ParityEngine(domain).count()

    def listing(self, domain: Domain) -> TruthTables:
        parities = ParityEngine(domain)
        check_buildable(self.name, 1 << parities.freedom, domain)
        # The truth table of each parity. Each further bit doubles their number.
        tables = [0, (1 << domain.size) - 1]
        for feature, column in zip(domain, bits_of(domain, domain.all_codes()).T, strict=True):
            for passes in (as_mask(column == value) for value in range(len(feature.values) - 1)):
                tables += [table ^ passes for table in tables]
        first: dict[int, int] = {}
        for parity in sorted(range(len(tables)), key=parities.order):
            first.setdefault(tables[parity], parity)
        return TruthTables.of_masks(domain, first, parities.to_rule)

    def engine(self, domain: Domain) -> Engine:
        is_small = self.size(domain) <= LISTED_PARITIES
        return super().engine(domain) if is_small else ParityEngine(domain)

    def witness(self, data: Dataset) -> Rule | None:
        solutions = ParityEngine(data.domain).consistent_with(data)
        return next(iter(solutions.drawn(lambda _: [0])), None)

    def shattered(self, domain: Domain) -> Counted[Instance]:
        """These instances give independent equations, as many as there are unknowns."""
        first = tuple(feature.values[0] for feature in domain)
        changes = [(index, value) for index, feature in enumerate(domain) for value in feature.values[1:]]
        return Counted.of(first, *one_change_from(first, changes))
