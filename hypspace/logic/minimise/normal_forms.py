"""Minimal normal forms: the fewest terms, and then the fewest literals.

A CNF is the negation of a DNF of the negative instances, so one search gives both.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, reduce
from itertools import chain, product, starmap
from operator import and_
from typing import Any, TypeAlias

import numpy as np

from hypspace.data import Dataset, Domain
from hypspace.errors import InputError, LimitError
from hypspace.limits import check_time, timed
from hypspace.logic.evaluation import evaluate
from hypspace.logic.minimise import primes
from hypspace.logic.minimise.primes import BddOnOffSets, ListedOnOffSets, OnOffSets, Point, Term
from hypspace.logic.parsing import RuleLike, with_domain
from hypspace.logic.rules import Rule, all_of, any_of
from hypspace.report import Text, Tone, facts_of, plural
from hypspace.solvers.cover import cheapest_cover, without_spares
from hypspace.solvers.integers import as_mask

# Terms that cover the on-set, whether they are proven minimal, and the fewest that any cover can have.
TermCover: TypeAlias = tuple[Collection[Term], bool, int]


@dataclass(frozen=True, repr=False)
class NormalForm:
    """A DNF, or a CNF if it is `conjunctive`. Its `parts` are its terms or clauses.

    Unless it is `proven` minimal, all that is known is that no such form has fewer than `bound` parts.
    """

    parts: tuple[Rule, ...]
    conjunctive: bool
    literals: int
    proven: bool
    bound: int

    @property
    def rule(self) -> Rule:
        """The whole formula."""
        return (all_of if self.conjunctive else any_of)(self.parts)

    @property
    def terms(self) -> int:
        """The number of terms or clauses."""
        return len(self.parts)

    def to_sympy(self) -> Any:
        """The formula in sympy."""
        return self.rule.to_sympy()

    def size_note(self) -> Text:
        """How large the formula is, and whether a smaller one might exist."""
        parts = "clause" if self.conjunctive else "term"
        size = f"{plural(self.terms, parts)}, {plural(self.literals, 'literal')}"
        doubt = f"; not proven minimal within the limits: it needs at least {plural(self.bound, parts)}"
        return Text(size if self.proven else size + doubt, tone=Tone.QUIET)

    def facts(self) -> dict[str, Any]:
        """The formula for JSON."""
        return facts_of(self, "rule", "terms", "literals", "proven", "bound")

    def __repr__(self) -> str:
        return str(self.rule)


def minimal_dnf(source: RuleLike | Dataset, domain: Domain | None = None) -> NormalForm:
    """A DNF with the fewest terms and then the fewest literals, of a rule or of examples.

    Instances that are not among the examples are don't-cares.

    >>> minimal_dnf("(rain xor wind) or (rain and wind)")
    rain ∨ wind
    """
    return _minimal(source, domain, conjunctive=False)


def minimal_cnf(source: RuleLike | Dataset, domain: Domain | None = None) -> NormalForm:
    """A CNF with the fewest clauses and then the fewest literals, of a rule or of examples.

    >>> minimal_cnf("a or b and c")
    (a ∨ b) ∧ (a ∨ c)
    """
    return _minimal(source, domain, conjunctive=True)


@timed("listing the prime implicants")
def prime_implicants(source: RuleLike | Dataset, domain: Domain | None = None) -> list[Rule]:
    """The terms that accept some positive instance and no negative one, and cannot be widened.

    >>> prime_implicants("if a then b else c")
    [a ∧ b, ¬a ∧ c, b ∧ c]
    """
    sets = _on_off_sets(source, domain, negated=False)
    return list(map(sets.as_rule, _simplest_first(sets, sets.all_primes())))


def _simplest_first(sets: OnOffSets, terms: Iterable[Term]) -> Iterator[Term]:
    """Terms in order, on the clock, since there may be very many."""
    keys = {}
    for term in terms:
        check_time(work=0)
        keys[term] = sets.simplicity(term)
    for term in sorted(keys, key=keys.__getitem__):
        check_time(work=0)
        yield term


@timed("minimising the formula")
def _minimal(source: RuleLike | Dataset, domain: Domain | None, *, conjunctive: bool) -> NormalForm:
    sets = _on_off_sets(source, domain, negated=conjunctive)
    terms, proven, bound = _select_terms(sets)
    parts = tuple(sets.as_rule(term, conjunctive) for term in sorted(terms, key=sets.simplicity))
    return NormalForm(parts, conjunctive, sum(map(sets.literal_count, terms)), proven, bound)


def _on_off_sets(source: RuleLike | Dataset, domain: Domain | None, *, negated: bool) -> OnOffSets:
    if isinstance(source, Dataset):
        if pairs := source.contradictions():
            raise InputError(
                "rows {} and {} have equal features and different labels, ".format(*pairs[0])
                + "so no formula is consistent with both; correct or drop one"
            )
        source.require_complete()
        distinct = source.take(np.unique(source.first_indices))
        return ListedOnOffSets(primes.axes_of(source.domain), distinct.codes, distinct.positive ^ negated)
    (rule,), domain = with_domain([source], domain)
    # A feature that depends on the rule's own may give a shorter form.
    related = [each.names for each in domain.dependencies if set(each.names) & set(rule.features)]
    return _of_rule(~rule if negated else rule, domain.only(chain(rule.features, *related)))


def _of_rule(rule: Rule, domain: Domain) -> OnOffSets:
    if not domain.is_free:
        # What cannot occur is a don't-care.
        codes = domain.all_codes()
        return ListedOnOffSets(primes.axes_of(domain), codes, evaluate(rule, domain, codes))
    axes = primes.axes_of(domain, rule)
    if not primes.can_enumerate_terms(axes):
        return BddOnOffSets(axes, rule, domain)
    codes = np.array(list(product(*(axis.starts for axis in axes))), np.int32)
    cells = np.array(list(np.ndindex(*(len(axis.starts) for axis in axes))), np.int32)
    return ListedOnOffSets(axes, cells, evaluate(rule, domain, codes))


def _select_terms(sets: OnOffSets) -> TermCover:
    """The fewest terms that cover the on-set, and then the fewest literals; or the best found in time."""
    if isinstance(sets, ListedOnOffSets) and primes.can_enumerate_terms(sets.axes):
        with suppress(LimitError), timed("choosing among the prime implicants", share=0.9):
            return _cover(sets, sets.all_primes(), sets.cells[sets.is_positive].tolist())
    return _cover_point_by_point(sets)


def _cover(sets: OnOffSets, found: Iterable[Term], points: Iterable[Point]) -> TermCover:
    """Solve the prime implicant chart, which has for each point a bit mask of the terms that hold it."""
    terms = list(_simplest_first(sets, found))
    masks = np.array(terms, object if any(len(axis.starts) > 62 for axis in sets.axes) else np.int64)

    @cache
    def allowing(index: int, cell: int) -> int:
        check_time()
        return as_mask(masks[:, index] >> cell & 1)

    chart = [reduce(and_, starmap(allowing, enumerate(point)), (1 << len(terms)) - 1) for point in points]
    cover = cheapest_cover(chart, list(map(sets.literal_count, terms)))
    return [terms[index] for index in cover.chosen], cover.proven, cover.bound


def _cover_point_by_point(sets: OnOffSets) -> TermCover:
    """Cover a few positive points exactly, and take on more for as long as that cover misses some.

    Covering all points is no cheaper than covering a few, so each round gives a lower bound.
    """

    def cost(terms: Collection[Term]) -> tuple[int, int]:
        return len(terms), sum(map(sets.literal_count, terms))

    best = added = _greedy_cover(sets, sets.positive)
    points: list[Point] = []
    found: set[Term] = set()
    bound = min(len(best), 1)
    with suppress(LimitError):
        while True:
            # A point that only one term holds is likely to be hard to cover.
            fresh = list(map(sets.pick, added.values()))
            sets.add_primes(fresh, found)
            points += fresh
            least, proven, least_bound = _cover(sets, found, points)
            bound = max(bound, least_bound)
            added = _greedy_cover(sets, reduce(sets.outside, least, sets.positive))
            best = min(best, _irredundant(sets, [*least, *added], sets.positive), key=cost)
            if not proven or cost(best) == cost(least):
                return best, proven, bound
    return best, False, bound


def _greedy_cover(sets: OnOffSets, wanted: Any) -> dict[Term, Any]:
    """Prime implicants that cover some points, found quickly."""
    terms, left = [], wanted
    while left:
        terms.append(sets.good_prime(left))
        left = sets.outside(left, terms[-1])
    return _irredundant(sets, terms, wanted)


def _irredundant(sets: OnOffSets, terms: Iterable[Term], wanted: Any) -> dict[Term, Any]:
    return without_spares(sorted(terms, key=sets.simplicity), lambda term: sets.inside(term, wanted), wanted)
