"""Monotone functions: turning a feature on never turns the verdict off. Dedekind (1897) counted them."""

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Codes, Dataset, Domain, Instance
from hypspace.errors import LimitError
from hypspace.limits import check_time
from hypspace.logic import Rule, Var, all_of, any_of
from hypspace.versions import ClosedForm, Counted, Space, TruthTables, pack
from hypspace.versions.engines.listed import unpack
from hypspace.versions.hypotheses import boolean_only, with_features_on

# Features of `monotone` whose functions are listed: the seventh Dedekind number has 13 digits.
MONOTONE_FEATURES = 6
_MIDDLE = "binomial(n, floor(n/2))"


class Monotone(Space):
    """Each is shown as its one minimal DNF, with a term for each minimal instance that it accepts.

    >>> list(Monotone().over(2))
    [true, false, x1, x2, x1 ∨ x2, x1 ∧ x2]
    """

    name = "monotone"
    nouns = ("monotone function", "monotone functions")
    meaning = "never turns from true to false when a feature turns on"
    convention = "Both constants are counted, as in the Dedekind numbers."
    size_in_n = ClosedForm(
        None,
        "These are the Dedekind numbers. The instances with half of the features on can be labelled in any "
        "way. For the upper bound, see Hansel (1966).",
        between=(f"2**{_MIDDLE}", f"3**{_MIDDLE}"),
    )
    vc_in_n = ClosedForm(
        _MIDDLE,
        "A set is shattered if no instance has all the features of another. The largest is that of the "
        "instances with half of the features on (Sperner, 1928).",
    )
    order = "by the tests in their minimal DNF, then those that accept the later instances first"

    def objection(self, domain: Domain) -> str | None:
        return boolean_only(domain)

    def listing(self, domain: Domain) -> TruthTables:
        if len(domain) > MONOTONE_FEATURES:
            raise LimitError(
                f"monotone functions are counted on up to {MONOTONE_FEATURES} features; use fewer features"
            )
        codes = domain.all_codes()
        tables = _monotone_tables(len(domain))[::-1]
        tables = tables[np.argsort(_literals_needed(tables, codes), kind="stable"), None]
        return TruthTables(
            domain, tables, lambda row: _above(codes[unpack(tables[row], domain.size)], domain)
        )

    def possible_listing(self, data: Dataset) -> TruthTables:
        return self.listing(data.domain.free).restricted(data.domain)

    def fits(self, data: Dataset) -> bool:
        """A hypothesis fits unless some negative example has all the features of a positive one."""
        absent = ~pack(data.codes[~data.positive] == 1)
        for present in pack(data.codes[data.positive] == 1):
            check_time()
            if not (present & absent).any(axis=1).all():
                return False
        return True

    def witness(self, data: Dataset) -> Rule | None:
        """The most specific hypothesis."""
        return _above(data.codes[data.positive], data.domain) if self.fits(data) else None

    def shattered(self, domain: Domain) -> Counted[Instance]:
        """Just the sets with no instance above another are shattered. Sperner (1928) found the largest."""
        return with_features_on(domain, [len(domain) // 2])


def _monotone_tables(features: int) -> NDArray[np.uint64]:
    """A function is monotone if its halves are, and its second half accepts all that its first does."""
    tables = np.array([0, 1], np.uint64)
    for half in (1 << known for known in range(features)):
        check_time()
        tables = np.concatenate([tables[tables & ~on == 0] | on << np.uint64(half) for on in tables])
    return tables


def _literals_needed(tables: NDArray[np.uint64], codes: Codes) -> NDArray[np.uint8]:
    """For each function, the literals in its minimal DNF."""
    having = [pack(column == 1)[0] for column in codes.T]
    least = tables.copy()
    for index, on in enumerate(reversed(having)):
        check_time()
        least &= ~(tables << np.uint64(1 << index) & on)
    return sum((np.bitwise_count(least & on) for on in having), np.zeros(len(tables), np.uint8))


def _above(codes: Codes, domain: Domain) -> Rule:
    """The rule that accepts some instances, and those with more features on."""
    least: list[frozenset[int]] = []
    for on in sorted({tuple(np.flatnonzero(row).tolist()) for row in codes}, key=lambda on: (len(on), on)):
        check_time()
        if not any(map(frozenset(on).issuperset, least)):
            least.append(frozenset(on))
    return any_of(all_of(Var(domain.names[index]) for index in sorted(on)) for on in least)
