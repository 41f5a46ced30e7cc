"""Blowing up the feature space: new variables in which the examples become linearly separable."""

import contextlib
import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, Domain, Feature, NumericFeature
from hypspace.errors import Advice, InputError, LimitError
from hypspace.limits import RULE_DEGREE, check_time, timed
from hypspace.linear.columns import Atom, as_quantity, atoms_of, free_names, product_of
from hypspace.linear.evidence import Certificate, sample_of
from hypspace.logic import Column, Definition, evaluate, measure
from hypspace.logic.rules import And, Quantity, Rule
from hypspace.report import Record, plural
from hypspace.solvers.cover import cheapest_cover
from hypspace.solvers.integers import Integers, as_mask, bits, dot, floats, integers, lowest_terms
from hypspace.solvers.separation import FarkasCertificate, Sample, decide

# The candidates for new variables, and candidates times rows.
BLOW_UP_CANDIDATES = 20_000
BLOW_UP_CELLS = 10_000_000
# The degree up to which powers are candidates, unless the examples need a higher one.
BLOW_UP_DEGREE = 8
# Instances on which a student's new variable is compared with a product.
COMPARED_INSTANCES = 100_000

# Indices among the atoms, in rising order.
Factors: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class CandidateFamily:
    """A kind of new variable. With `negation`, a number is compared with a value and not multiplied."""

    noun: str
    negation: bool = False
    repeats: bool = False


FAMILIES = {
    "products": CandidateFamily("products of features"),
    "terms": CandidateFamily("conjunctions with negation", negation=True),
    "powers": CandidateFamily("powers and products", repeats=True),
}
DNF = "dnf"
BLOW_UPS = (*FAMILIES, DNF)


def is_among(family: CandidateFamily, body: Rule | Quantity, domain: Domain) -> bool:
    """Whether a bound expression, however it is written, has the values of a product of a family's atoms.

    A product changes with each feature as that feature's own factor does, which tells the factors.
    """
    # A conjunction of atoms as it stands needs no instances, however long it is.
    atoms = {atom for name in body.features for atom in atoms_of(domain[name], family.negation)}
    if isinstance(body, And) and set(body.operands) <= atoms:
        return True
    grid = _grid(domain, body.features)
    try:
        values = _measured(body, grid)
    except InputError:
        return False
    if not values.any():
        return False
    point: Any = np.unravel_index(np.argmax(values != 0), values.shape)
    choices = [
        list(_factors_like(values[(*point[:axis], slice(None), *point[axis + 1 :])], feature, family))
        for axis, feature in enumerate(grid)
    ]
    products = (product_of(itertools.chain(*factors)) for factors in itertools.product(*choices))
    return any((_measured(each, grid) == values).all() for each in products)


def _factors_like(values: Integers, feature: Feature, family: CandidateFamily) -> Iterator[list[Atom]]:
    """The factors that one feature can bring whose values are in proportion to some given ones."""
    atoms, first = atoms_of(feature, family.negation), np.argmax(values != 0)
    most = RULE_DEGREE if family.repeats and isinstance(atoms[0], Column) else 1
    for factor in [[], *([atom] * power for atom in atoms for power in range(1, most + 1))]:
        check_time()
        own = _measured(product_of(factor), Domain([feature]))
        if own[first] and (own * values[first] == values * own[first]).all():
            yield factor


def _grid(domain: Domain, names: Sequence[str]) -> Domain:
    """Some features, with few enough of each one's numbers to try every instance."""
    grid = domain.only(names)
    named = math.prod(len(each.values) for each in grid if not isinstance(each, NumericFeature))
    numeric = sum(isinstance(each, NumericFeature) for each in grid)
    most = int((COMPARED_INSTANCES // named) ** (1 / max(numeric, 1)))
    if most < (3 if numeric else 1):
        raise LimitError(f"a new variable with {len(grid):,} features is too long to judge; use fewer")
    return Domain(
        NumericFeature(each.name, each.values[:: -(-len(each.values) // most)])
        if isinstance(each, NumericFeature)
        else each
        for each in grid
    )


def _measured(body: Rule | Quantity, grid: Domain) -> Integers:
    """An expression's value on every instance, with an axis for each feature."""
    shape = [len(feature.values) for feature in grid]
    codes = np.indices(shape, np.int32).reshape(len(shape), math.prod(shape)).T
    return measure(as_quantity(body), grid, codes).reshape(shape)


class CandidatePool:
    """A family's candidates by rising degree. Of several that agree on every example, the first is kept.

    `columns` has a row of values for each candidate. It holds all up to `degree`, or all if `complete`.
    """

    def __init__(self, family: CandidateFamily, data: Dataset) -> None:
        self.family, self._positive = family, data.positive
        self._atoms = [atom for feature in data.domain for atom in atoms_of(feature, family.negation)]
        self._room = min(BLOW_UP_CANDIDATES, BLOW_UP_CELLS // len(data))
        if len(self._atoms) * len(data) > 3 * BLOW_UP_CELLS:
            raise LimitError(f"the table has too many values to try {family.noun}; use fewer features")
        self._values = [_values(atom, data) for atom in self._atoms]
        self.factors: list[Factors] = []
        self.columns: Integers = np.zeros((0, len(data)), np.int64)
        self.degree, self.complete, self.full = 0, False, False
        self._level: list[tuple[Factors, Integers]] = [((), np.ones(len(data), np.int64))]
        self._seen = {self._key((), np.full(len(data), value)) for value in (0, 1)}

    def grow(self) -> None:
        """Take in the candidates of the next degree, or as many as there is room for."""
        room = self._room - len(self.factors)
        # If time runs out half way through a degree, the pool has to count as cut short.
        self.full = True
        level = list(itertools.islice(self._next_level(), room + 1))
        self.full = len(level) > room or self.degree == RULE_DEGREE
        self.complete = not level
        self._level = level[:room] if self.degree < RULE_DEGREE else []
        if not (self.full or self.complete):
            self.degree += 1
        self._add(self._level)

    def _next_level(self) -> Iterator[tuple[Factors, Integers]]:
        for factors, column in self._level:
            check_time(f"{len(self.factors):,} candidates")
            used = {self._atoms[index].features for index in factors}
            for index, atom in enumerate(self._atoms):
                if atom.features not in used or (self.family.repeats and isinstance(atom, Column)):
                    longer, product = tuple(sorted((*factors, index))), integers(column * self._values[index])
                    if (key := self._key(longer, product)) not in self._seen:
                        self._seen.add(key)
                        yield longer, product

    def _key(self, factors: Factors, column: Integers) -> Hashable:
        """Equal for two candidates that have the same values, and can be multiplied by the same atoms."""
        spent = [] if self.family.repeats else [n for n in factors if isinstance(self._atoms[n], Column)]
        return (*spent, tuple(column) if column.dtype == object else column.astype(np.int32).tobytes())

    def _add(self, found: Sequence[tuple[Factors, Integers]]) -> None:
        self.factors += [factors for factors, _ in found]
        self.columns = np.vstack([self.columns, *(column for _, column in found)])

    def breakers(self, certificate: FarkasCertificate) -> int:
        """The candidates that make the two sums of a certificate differ, as a bit mask."""
        return as_mask(self._breaks(self.columns, certificate))

    def _breaks(self, columns: Integers, certificate: FarkasCertificate) -> NDArray[np.bool_]:
        signed = [count if self._positive[index] else -count for index, count in certificate.items()]
        return dot(columns[:, list(certificate)], signed) != 0

    def add_breaker(self, certificate: FarkasCertificate) -> None:
        """Take in one more candidate, made to break a certificate by narrowing in on one of its rows."""
        indices = list(certificate)
        literals = [index for index, atom in enumerate(self._atoms) if isinstance(atom, Rule)]
        holds = np.array([self._values[each][indices] for each in literals]).reshape(-1, len(indices))
        row = np.argmax(holds.sum(axis=0))
        factors, column = [], np.ones(len(self._positive), np.int64)
        while not self._breaks(column[None], certificate).any():
            left = np.where(holds[:, row], holds @ column[indices], len(indices))
            if left.min(initial=len(indices)) >= column[indices].sum():
                raise LimitError(
                    f"none of the first {len(self.factors):,} {self.family.noun} helps, and there is no "
                    "room for more",
                    Advice("use fewer features, or {}", blow_up="terms"),
                )
            factors.append(literals[np.argmin(left)])
            column = column * self._values[factors[-1]]
        self._add([(tuple(sorted(factors)), column)])

    def body(self, candidate: int) -> Rule | Quantity:
        """A candidate as it is written: `x1 ∧ ¬x2`, or `x^2*y`."""
        return product_of(self._atoms[index] for index in self.factors[candidate])


def _values(atom: Atom, data: Dataset) -> Integers:
    """An atom's column. Scaling it to whole numbers scales its products, which changes no verdict."""
    if isinstance(atom, Rule):
        return evaluate(atom, data.domain, data.codes).astype(np.int64)
    return integers(lowest_terms(measure(atom, data.domain, data.codes)))


class FamilyTooSmall(Exception):
    """Even all the candidates of a family leave a certificate standing."""


class HittingSetSearch:
    """The fewest candidates for examples that are neither separable nor contradictory. It can stop any time.

    This is an implicit hitting set. A certificate stands until some new variable makes its two sums differ,
    so it names candidates of which one has to be added. Take the fewest that hit all such sets so far. If
    they separate, nothing smaller can. If not, their certificate is one more set (Moreno-Centeno and Karp,
    2013).
    """

    def __init__(self, sample: Sample, pool: CandidatePool) -> None:
        self._sample, self._pool = sample, pool
        # Each certificate met so far, with the candidates that break it as a bit mask.
        self._known: list[tuple[FarkasCertificate, int]] = []
        self.best: list[int] = []
        self.bound = 1

    def run(self) -> None:
        """Find some variables that do, and then improve on them while there is time."""
        pool = self._pool
        with contextlib.suppress(LimitError), timed("listing candidates", share=0.3):
            while not (pool.full or pool.complete or (pool.family.repeats and pool.degree >= BLOW_UP_DEGREE)):
                pool.grow()
        self.best = self._completed([])
        with contextlib.suppress(LimitError):
            self.best = self._pruned(self.best)
            with timed("finding the fewest new variables", share=0.9):
                self._prove()
        with contextlib.suppress(LimitError):
            self._simplify()

    def steps(self) -> Iterator[tuple[FarkasCertificate, int]]:
        """The best variables in turn, each with the shortest known certificate that it is first to break."""
        for index, candidate in enumerate(self.best):
            taken = _mask(self.best[: index + 1])
            broken = [known for known, breakers in self._known if breakers & taken == 1 << candidate]
            yield min(broken, key=lambda known: sum(known.values())), candidate

    def _certificate(self, chosen: Sequence[int]) -> FarkasCertificate | None:
        """A certificate that stands when some candidates are added, if there is one."""
        check_time(f"best so far {len(self.best)}, at least {self.bound}" if self.best else "")
        taken = _mask(chosen)
        for known, breakers in self._known:
            if not breakers & taken:
                return known
        points = np.hstack([self._sample.points, self._pool.columns[list(chosen)].T])
        found = decide(Sample(integers(points), self._sample.positive))
        if not isinstance(found, FarkasCertificate):
            return None
        self._known.append((found, self._pool.breakers(found)))
        return found

    def _prove(self) -> None:
        while self.bound < len(self.best):
            cover = cheapest_cover([breakers for _, breakers in self._known], [1] * len(self._pool.factors))
            self.bound = max(self.bound, cover.bound)
            if self.bound < len(self.best):
                self.best = min(self.best, self._pruned(self._completed(cover.chosen)), key=len)

    def _completed(self, start: Sequence[int]) -> list[int]:
        """Add the most promising breaker of each certificate, until none is left."""
        chosen = list(start)
        while certificate := self._certificate(chosen):
            while not (mask := self._pool.breakers(certificate)):
                self._widen(certificate)
            breakers = np.array(list(bits(mask)))
            chosen.append(int(breakers[np.argmax(self._least_squares_gain(breakers, chosen))]))
        return chosen

    def _widen(self, certificate: FarkasCertificate) -> None:
        pool = self._pool
        if pool.complete:
            raise FamilyTooSmall
        if pool.family.repeats and not pool.full:
            pool.grow()
        else:
            pool.add_breaker(certificate)
        self._known = [(known, pool.breakers(known)) for known, _ in self._known]

    def _least_squares_gain(self, candidates: NDArray[np.intp], chosen: Sequence[int]) -> NDArray[np.float64]:
        """How much each candidate adds to a least-squares fit of the rows that are hard to get right."""
        signs = self._sample.signs
        columns = [np.ones_like(signs), self._sample.points.T, self._pool.columns[list(chosen)]]
        held = _scaled(np.vstack(columns)).T
        hard = np.ones(len(signs), bool)
        for _ in range(4):
            scores = held @ np.linalg.lstsq(held[hard], signs[hard], rcond=None)[0]
            hard = scores * signs < 1
        inverse = np.linalg.pinv(held[hard], rcond=1e-10)
        gains = []
        for batch in np.array_split(candidates, 1 + len(candidates) * len(signs) // 10**6):
            check_time()
            fresh = _scaled(self._pool.columns[batch][:, hard])
            fresh -= fresh @ inverse.T @ held[hard].T
            gains.append(np.abs(fresh @ signs[hard]) / (np.linalg.norm(fresh, axis=1) + 1e-9))
        return np.concatenate(gains).round(6)

    def _pruned(self, chosen: Sequence[int]) -> list[int]:
        """Drop each variable that the others can do without."""
        kept = list(chosen)
        for candidate in chosen:
            rest = [other for other in kept if other != candidate]
            if not self._certificate(rest):
                kept = rest
        return sorted(kept)

    def _simplify(self) -> None:
        """Swap each variable for the earliest candidate that does as well: x² before x⁴."""
        chosen = list(self.best)
        for index, candidate in enumerate(chosen):
            rest = chosen[:index] + chosen[index + 1 :]
            taken, earlier = _mask(rest), (1 << candidate) - 1
            for _, breakers in self._known:
                if not breakers & taken:
                    earlier &= breakers
            swaps = (other for other in bits(earlier) if not self._certificate([*rest, other]))
            chosen[index] = next(swaps, candidate)
        self.best = self._pruned(list(dict.fromkeys(chosen)))


def _mask(candidates: Sequence[int]) -> int:
    return sum(1 << candidate for candidate in set(candidates))


def _scaled(rows: NDArray[np.int64]) -> NDArray[np.float64]:
    return floats(rows, np.abs(rows).max(axis=1, keepdims=True, initial=1))


@dataclass(frozen=True)
class BlowUpStep(Record):
    """A certificate that stands with only the earlier variables, and a variable that breaks it."""

    certificate: Certificate
    variable: Definition


class BlowUp(NamedTuple):
    """Variables that make the examples separable. No fewer than `bound` of those named by `among` do.

    If the candidates had to be cut short, the sentence `tried` gives the bound among those that were left.
    """

    steps: tuple[BlowUpStep, ...]
    among: str
    bound: int
    tried: str = ""


def fewest_variables(data: Dataset, wider: Dataset, family: CandidateFamily) -> BlowUp:
    """The fewest of a family, in the features of `data`, that separate the same examples in `wider`."""
    pool = CandidatePool(family, data)
    search = HittingSetSearch(sample_of(wider), pool)
    search.run()
    names = free_names(wider.domain.names)
    steps = tuple(
        BlowUpStep(Certificate.of(certificate, data), Definition(next(names), pool.body(candidate)))
        for certificate, candidate in search.steps()
    )
    if pool.complete:
        return BlowUp(steps, family.noun, search.bound)
    if family.repeats and not pool.full:
        return BlowUp(steps, f"{family.noun} up to degree {pool.degree}", search.bound)
    tried = f"{plural(len(pool.factors), 'candidate')}, with all up to degree {pool.degree}"
    return BlowUp(steps, family.noun, 1, f" Among those tried ({tried}), it takes at least {search.bound}.")
