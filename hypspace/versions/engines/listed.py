"""The engines that list their hypotheses: List-Then-Eliminate (Mitchell, 1997, section 2.5).

They keep truth tables in 64-bit words, or else, on too many instances for that, a diagram for each rule.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, Domain, Instance
from hypspace.errors import Advice, LimitError
from hypspace.limits import check_time
from hypspace.logic import InstanceSets, Rule, evaluate, literal
from hypspace.report.numbers import plural, readable
from hypspace.solvers.bdd import Diagram
from hypspace.solvers.integers import as_mask
from hypspace.versions.engines.base import Counted, Engine, T, mistakes

# Truth tables of a listed space, in 64-bit words.
LISTED_WORDS = 32_000_000
# Rules of a space that is given rule by rule.
LISTED_RULES = 1_000_000
# Of a space that is built up: the hypotheses, the bits of all their tables, and the trials in one round.
BUILT_HYPOTHESES, BUILT_BITS, BUILT_TRIALS = 1_200_000, 1_000_000_000, 12_000_000
# Rows times literals, when a search keeps the rows that each literal covers.
ROW_BITS = 1_000_000_000

# A row for each hypothesis. Bit i % 64 of word i // 64 is its verdict on instance i; spare bits are 0.
Tables: TypeAlias = NDArray[np.uint64]
_WORDS_AT_ONCE = 1 << 18


class TooManyError(LimitError):
    """A space that proved too large to build, whatever the time limit."""


@dataclass(frozen=True, eq=False)
class TruthTables:
    """The distinct hypotheses of a space, in its order. `rule(i)` builds one when it is shown.

    Instances are numbered as `domain.instances()` yields them. `ranks` numbers the hypotheses for sampling,
    where another engine for the same space has to draw the same ones.
    """

    domain: Domain
    tables: Tables
    rule: Callable[[int], Rule]
    ranks: NDArray[np.intp] | None = None

    @classmethod
    def of_rules(cls, domain: Domain, rules: Iterable[Rule]) -> "TruthTables":
        """The listing of some rules. Of those that mean the same, the first is kept."""
        codes = domain.all_codes()
        kept: dict[int, Rule] = {}
        for rule in rules:
            check_time()
            kept.setdefault(as_mask(evaluate(rule, domain, codes)), rule)
            check_rule_count(len(kept))
            if len(kept) * _words(domain.size) > LISTED_WORDS:
                raise LimitError(
                    f"{plural(len(kept), 'truth table')} of {readable(domain.size)} instances "
                    f"are past the limit of {LISTED_WORDS * 8 // 10**6} MB; use fewer features"
                )
        return cls.of_masks(domain, kept, lambda rule: rule)

    @classmethod
    def of_masks(
        cls, domain: Domain, derivations: Mapping[int, T], to_rule: Callable[[T], Rule]
    ) -> "TruthTables":
        """The listing of truth tables that are integers, each with what `to_rule` makes its rule of."""
        words = _words(domain.size)
        octets = b"".join([table.to_bytes(8 * words, "little") for table in derivations])
        tables, in_order = np.frombuffer(octets, "<u8").reshape(-1, words), list(derivations.values())
        return cls(domain, tables, lambda row: to_rule(in_order[row]))

    def restricted(self, domain: Domain) -> "TruthTables":
        """This listing on the possible instances alone. Of tables that are then the same, the first stays."""
        possible = domain.possible(self.domain.all_codes())
        check_time(work=self.tables.size // 10)
        kept = np.sort(np.unique(row_keys(self.tables & pack(possible)), return_index=True)[1])
        tables = [pack(unpack(batch, len(possible))[:, possible]) for batch in in_batches(self.tables, kept)]
        return TruthTables(domain, np.vstack(tables), lambda row: self.rule(int(kept[row])))

    def __len__(self) -> int:
        return len(self.tables)

    def verdicts(self) -> NDArray[np.bool_]:
        """At [i, j], whether hypothesis i accepts instance j."""
        return unpack(self.tables, self.domain.size)


def check_rule_count(rules: int) -> None:
    """Raise `LimitError` if a space that is given rule by rule has too many."""
    if rules > LISTED_RULES:
        raise LimitError(f"the space has more than the limit of {LISTED_RULES:,} rules; give fewer")


def check_buildable(name: str, hypotheses: int, domain: Domain, trials: int = 0) -> None:
    """Raise `LimitError` unless a space can be built up from smaller hypotheses, dropping the repeats."""
    if hypotheses > min(BUILT_HYPOTHESES, BUILT_BITS // domain.size) or trials > BUILT_TRIALS:
        raise TooManyError(
            f"{name} is counted by listing its functions, and on {plural(domain.size, 'instance')} they "
            "are too many; use fewer features or values, or a smaller space"
        )


def check_row_bits(rows: int, literals: int) -> None:
    """Refuse to keep a bit for each row and literal. With decimal columns, that grows as the rows squared."""
    if rows * literals > ROW_BITS:
        raise LimitError(
            f"{rows:,} rows by {literals:,} literals of the form Feature=value are past the limit of "
            f"{ROW_BITS // 8_000_000} MB",
            Advice("cut the numbers into ranges with {}", bins=...),
        )


def pack(verdicts: NDArray[np.bool_]) -> Tables:
    """Truth tables from verdicts whose last axis runs over the instances.

    >>> pack(np.array([[True, False, True]])).tolist()
    [[5]]
    """
    packed = np.packbits(verdicts, axis=-1, bitorder="little")
    padded = np.zeros((*packed.shape[:-1], 8 * _words(verdicts.shape[-1])), np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view("<u8")


def unpack(tables: Tables, instances: int) -> NDArray[np.bool_]:
    """The reverse of `pack`."""
    octets = np.ascontiguousarray(tables, "<u8").view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=instances, bitorder="little").view(bool)


def row_keys(tables: Tables) -> NDArray[Any]:
    """Each truth table as one item that numpy can sort."""
    words = tables.shape[1]
    return tables[:, 0] if words == 1 else np.ascontiguousarray(tables).view(f"V{8 * words}")[:, 0]


def in_batches(tables: Tables, indices: NDArray[Any]) -> Iterator[Tables]:
    """The tables at some indices, a few megabytes at a time."""
    step = max(1, _WORDS_AT_ONCE // tables.shape[1])
    for start in range(0, max(1, len(indices)), step):
        batch = tables[indices[start : start + step]]
        check_time(work=10 + batch.size // 100)
        yield batch


def _words(instances: int) -> int:
    return -(-instances // 64)


@dataclass(frozen=True, eq=False)
class BitsetEngine(Engine):
    """The hypotheses at some indices of a listing."""

    listing: TruthTables
    indices: NDArray[np.int32]

    @classmethod
    def whole(cls, listing: TruthTables) -> "BitsetEngine":
        """Every hypothesis."""
        return cls(listing, np.arange(len(listing), dtype=np.int32))

    def consistent_with(self, data: Dataset) -> "BitsetEngine":
        if not self.count():
            return self
        positive, negative = pack(self._tally(data) > 0)
        wrong = self._each(lambda tables: (positive & ~tables | negative & tables).any(axis=1))
        return self._only(~wrong)

    def count(self) -> int:
        return len(self.indices)

    def members(self) -> Iterator[Rule]:
        return (self.listing.rule(int(index)) for index in self.indices)

    def drawn(self, draw: Callable[[int], Sequence[int]]) -> list[Rule]:
        ranks = self.listing.ranks
        indices = self.indices if ranks is None else self.indices[np.argsort(ranks[self.indices])]
        return [self.listing.rule(int(indices[rank])) for rank in draw(len(indices))] if len(indices) else []

    def boundary(self, *, general: bool) -> Counted[Rule]:
        """The smallest table is in S, and rules out all above it. G is the same for the inverted tables."""
        view: Callable[[Tables], Tables] = np.invert if general else np.asarray
        sizes = self._each(lambda tables: _ones(view(tables)))
        rest, found = self._only(np.argsort(sizes, kind="stable")), []
        while rest.count():
            found.append(rest.indices[0])
            rest = rest._only(~rest._above(self.listing.tables[found[-1]], view))
        least = replace(self, indices=np.sort(np.array(found, np.int32)))
        return Counted(len(found), least.members)

    def generality(self) -> NDArray[np.bool_]:
        above = [self._above(self.listing.tables[index], np.asarray) for index in self.indices]
        return np.array(above, bool).reshape(self.count(), self.count())

    def best_queries(self) -> Counted[Instance]:
        domain = self.listing.domain
        batches = in_batches(self.listing.tables, self.indices)
        votes = sum(unpack(tables, domain.size).sum(axis=0, dtype=np.int64) for tables in batches)
        return most_even(np.asarray(votes), self.count(), domain)

    def fewest_errors(self, data: Dataset) -> tuple[int, Engine]:
        tally, errors = self._tally(data), np.zeros(self.count(), np.int64)
        # An instance may recur, so errors are summed over the binary digits of how often it does.
        for digit in range(int(tally.max()).bit_length()):
            errors += self._mistakes(*pack(tally >> digit & 1 == 1)) << digit
        fewest = int(errors.min(initial=len(data)))
        return fewest, self._only(errors == fewest)

    def agreements(
        self, domain: Domain, verdicts: NDArray[np.bool_], among: NDArray[np.bool_]
    ) -> Counter[int]:
        agreed = among.sum() - self._mistakes(pack(verdicts & among), pack(~verdicts & among))
        return Counter({int(each): int(count) for each, count in zip(*np.unique_counts(agreed), strict=True)})

    def _mistakes(self, positive: Tables, negative: Tables) -> NDArray[np.int64]:
        return self._each(lambda tables: _ones(positive & ~tables) + _ones(negative & tables))

    def _above(self, table: Tables, view: Callable[[Tables], Tables]) -> NDArray[np.bool_]:
        return ~self._each(lambda tables: np.any(view(table) & ~view(tables), axis=1))

    def _tally(self, data: Dataset) -> NDArray[np.int64]:
        """How often each instance is a positive example, and how often a negative one."""
        numbers, size = self.listing.domain.numbers(data.codes), self.listing.domain.size
        sides = (numbers[data.positive], numbers[~data.positive])
        return np.array([np.bincount(side, minlength=size) for side in sides])

    def _each(self, measure: Callable[[Tables], NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([measure(tables) for tables in in_batches(self.listing.tables, self.indices)])

    def _only(self, chosen: NDArray[Any]) -> "BitsetEngine":
        return replace(self, indices=self.indices[chosen])


def most_even(votes: NDArray[Any], voters: int, domain: Domain) -> Counted[Instance]:
    """The instances that split some voters most evenly, given the votes for each instance."""
    minority = np.minimum(votes, voters - votes)
    best = np.flatnonzero(minority == minority.max())
    return Counted(len(best), lambda: map(domain.numbered, best.tolist()))


def _ones(tables: Tables) -> NDArray[np.int64]:
    return np.bitwise_count(tables).sum(axis=1, dtype=np.int64)


# A version space can be known to be empty even if its space cannot be represented.
NO_HYPOTHESES = BitsetEngine.whole(TruthTables.of_rules(Domain([]), []))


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
