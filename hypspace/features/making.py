"""What all feature makers share: they learn from training rows alone, and then treat any rows alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Codes, Dataset, Dependency, Domain, Feature, require_dataset
from hypspace.errors import InputError, LimitError
from hypspace.limits import LISTED_CELLS, check_time

# Rows times features, once a feature maker has run.
MADE_CELLS = 100_000_000
# The most combinations that are listed of features that depend on each other. Exact numbers are slower.
_COMBINATIONS, _NUMERIC_COMBINATIONS = 2**17, 10_000

# A feature, and the code of each row.
NewColumn: TypeAlias = tuple[Feature, NDArray[Any]]
# What takes the place of one feature with its codes.
Change: TypeAlias = Callable[[Any, Codes], list[NewColumn]]


class Maker(ABC):
    """A way to get new features from old ones."""

    @abstractmethod
    def fit(self, train: Dataset) -> "FittedMaker":
        """Learn cut points or the like. Take them from the rows, since the domain also covers test rows."""


@dataclass(frozen=True, eq=False)
class FittedMaker:
    """What a maker has learnt: `changes` to some features, or an `addition`, and a `note` that says so.

    `made` counts the new features. Each set of `linked` old and new features cannot vary freely.
    """

    maker: Maker
    note: str
    changes: Mapping[str, Change] = field(default_factory=dict)
    addition: Callable[[Domain, Codes], NewColumn] | None = None
    made: int = 0
    linked: Sequence[set[str]] = ()

    def apply(self, data: Dataset) -> Dataset:
        """The same examples with the new features."""
        codes = np.vstack([data.codes, data.domain.encode(data.unlabelled)])
        if len(codes) * self.made > MADE_CELLS:
            size = f"{self.made:,} features on {len(codes):,} rows"
            raise LimitError(f"{size} are past the limit of {MADE_CELLS:,} cells; make fewer")
        groups = _merged([*(set(each.names) for each in data.domain.dependencies), *self.linked])
        try:
            listed = [_combinations(data.domain, group, len(data.domain) + self.made) for group in groups]
            domain, codes = self._made(data.domain, codes, groups, listed)
        except InputError:
            # Such as a division by zero. If a row of the table is to blame, the error comes again.
            domain, codes = self._made(data.domain, codes, groups, [None] * len(groups))
        reading = replace(
            data.reading,
            notes=(*data.reading.notes, self.note),
            original=data.reading.original if data.reading.makers else data,
            makers=(*data.reading.makers, self),
        )
        unlabelled = tuple(map(domain.decode, codes[len(data) :].tolist()))
        return replace(data, domain=domain, codes=codes[: len(data)], unlabelled=unlabelled, reading=reading)

    def _made(
        self, old: Domain, codes: Codes, groups: Sequence[set[str]], listed: Sequence[Codes | None]
    ) -> tuple[Domain, Codes]:
        """The new domain and codes. Each group's old combinations go through the maker as further rows."""
        rows = max((len(each) for each in listed if each is not None), default=0)
        further = np.zeros((rows, len(old)), int)
        for group, combinations in zip(groups, listed, strict=True):
            if combinations is not None:
                columns = sorted(map(old.index, group.intersection(old.names)))
                further[:, columns] = combinations[np.arange(rows) % len(combinations)]
        all_rows = np.vstack([codes, further], dtype=np.int32)
        features, new_columns = zip(*self._columns(old, all_rows), strict=True)
        new, new_codes, dependencies = Domain(features), np.stack(new_columns, axis=1), []
        for group, combinations in zip(groups, listed, strict=True):
            if columns := sorted(map(new.index, group.intersection(new.names))):
                made = new_codes[len(codes) :, columns]
                possible = None if combinations is None else made[(made >= 0).all(axis=1)]
                dependencies.append(Dependency(tuple(new.names[index] for index in columns), possible))
        return Domain(features, dependencies), new_codes[: len(codes)]

    def _columns(self, domain: Domain, codes: Codes) -> Iterable[NewColumn]:
        for feature, column in zip(domain, codes.T, strict=True):
            change = self.changes.get(feature.name)
            yield from change(feature, column) if change else [(feature, column)]
        if self.addition:
            yield self.addition(domain, codes)


def _merged(sets: Iterable[set[str]]) -> list[set[str]]:
    """Disjoint sets, each the union of some that overlap."""
    groups: list[set[str]] = []
    for names in sets:
        joined = names.union(*(group for group in groups if group & names))
        groups = [*(group for group in groups if not group & names), joined]
    return groups


def _combinations(domain: Domain, group: set[str], width: int) -> Codes | None:
    """The possible combinations of a group's old features, unless they are too many for a table so wide."""
    part = domain.only(group.intersection(domain.names))
    most = min(_NUMERIC_COMBINATIONS if part.has_numbers else _COMBINATIONS, LISTED_CELLS // width)
    if any(each.codes is None for each in part.dependencies) or part.size > most:
        return None
    return part.all_codes()


def make_features(data: Dataset, *makers: Maker) -> Dataset:
    """Fit each maker in turn to some examples, and apply it to them."""
    require_dataset(data)
    for maker in makers:
        if not isinstance(maker, Maker):
            raise InputError(f"{repr(maker)[:40]} is no feature maker; give one such as OneHot()")
        if not len(data):
            raise InputError("a feature maker needs at least one training row")
        data = maker.fit(data).apply(data)
    return data


def original(data: Dataset) -> Dataset:
    """The same examples as they were before any maker."""
    if not data.reading.makers:
        return data
    rows = data.reading.original.rows(data.numbers.tolist())
    return replace(rows, target=data.target, labels=data.labels)


def refit(train: Dataset, test: Dataset) -> tuple[Dataset, Dataset]:
    """Two parts of a table, with its made features made again from the training part alone.

    >>> from hypspace import load
    >>> from hypspace.features import MostGain
    >>> data = make_features(load("playtennis"), MostGain(1))
    >>> train, test = refit(data.rows([4, 5, 6]), data.rows([1, 2]))
    >>> data.domain, test.domain
    (Domain(Outlook), Domain(Wind))
    """
    makers = [step.maker for step in train.reading.makers]
    train, test = original(train), original(test)
    for maker in makers:
        check_time()
        fitted = maker.fit(train)
        train, test = fitted.apply(train), fitted.apply(test)
    if makers and train.domain != test.domain:
        # A made number may take new values on the test rows, and the two parts must share their codes.
        codes = test.domain.encode(map(train.domain.decode, train.codes))
        train = replace(train, domain=test.domain, codes=codes)
    return train, test
