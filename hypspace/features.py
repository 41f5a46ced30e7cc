"""Feature makers: the modelling step that comes before any space is chosen.

They define, cut, rescale, merge, split and select features, or read text. Each learns from training rows
alone, and then treats any rows alike.
"""

import re
import unicodedata
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import count, pairwise
from math import ceil
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypspace.data import MISSING, Codes, Dataset, Dependency, Domain, require_dataset
from hypspace.data.features import BooleanFeature, CategoricalFeature, Feature, NumericFeature, Value
from hypspace.errors import InputError, LimitError, listing, unknown, whole_number
from hypspace.limits import LISTED_CELLS, RANGE_VALUES, check_time, timed
from hypspace.logic import Definition, Rule, measure, parse_definition
from hypspace.report.numbers import decimal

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


@dataclass(frozen=True)
class Define(Maker):
    """Add a feature, such as `both := x1 and x2` or `bmi := weight/height^2`. Unnamed, it is z1, z2…

    >>> from hypspace import load
    >>> data = load("xor")
    >>> Define("x1 and x2").fit(data).apply(data)[3].instance
    (True, True, True)
    """

    definition: str

    def fit(self, train: Dataset) -> FittedMaker:
        free = next(name for number in count(1) if (name := f"z{number}") not in train.domain.names)
        definition = parse_definition(self.definition, train.domain, free)
        if definition.name in train.domain.names:
            raise InputError(f"there is a feature {definition.name} already; give the new one another name")
        # This also refuses training rows that lack a number which is needed.
        seen = set(measure(definition, train.domain, train.codes))
        addition, linked = partial(_defined, definition, seen), {definition.name, *definition.features}
        return FittedMaker(self, str(definition), addition=addition, made=1, linked=[linked])


def _defined(definition: Definition, seen: set[Fraction], domain: Domain, codes: Codes) -> NewColumn:
    # Where a test row lacks a value that is needed, the new one is missing too.
    known = (codes[:, [*map(domain.index, definition.features)]] >= 0).all(axis=1)
    values, column = measure(definition, domain, codes[known]), np.full(len(codes), -1, np.int32)
    if isinstance(definition.body, Rule):
        column[known] = values
        return BooleanFeature(definition.name), column
    feature = NumericFeature(definition.name, {*seen, *values})
    column[known] = [feature.code(value) for value in values]
    return feature, column


@dataclass(frozen=True, init=False)
class Bins(Maker):
    """Replace a number by its range: `<=70`, `70..80` (over 70, up to 80) or `>80`.

    `bins` is a list of cut points, or how many ranges to make. These then hold about equally many training
    rows, or with `equal_width` are equally wide.

    >>> from hypspace import load
    >>> data = load([[1, "no"], [2, "no"], [3, "yes"], [10, "yes"]])
    >>> Bins("x1", 2).fit(data).apply(data).domain["x1"].values
    ('<=2', '>2')
    """

    column: str
    bins: int | tuple[Fraction, ...]
    equal_width: bool

    def __init__(self, column: str, bins: int | Iterable[object] = 3, *, equal_width: bool = False) -> None:
        if isinstance(bins, Iterable):
            bins = NumericFeature(f"a cut of {column}", bins).values
        elif not isinstance(bins, int) or not 2 <= bins <= RANGE_VALUES:
            raise InputError(f"{column} cannot have {bins} bins; give 2 to {RANGE_VALUES:,}, or the cuts")
        vars(self).update(column=column, bins=bins, equal_width=equal_width)

    def fit(self, train: Dataset) -> FittedMaker:
        cuts = self._cuts(_sorted_numbers(self.column, train))
        change = partial(_binned, cuts, -1 in train.column(self.column))
        note = f"{self.column} cut at {listing(map(decimal, cuts), 5)}"
        return FittedMaker(self, note, {self.column: change})

    def _cuts(self, seen: Sequence[Fraction]) -> Sequence[Fraction]:
        if not isinstance(self.bins, int):
            return self.bins
        parts = [Fraction(part, self.bins) for part in range(1, self.bins)]
        if self.equal_width:
            cuts = {seen[0] + (seen[-1] - seen[0]) * part for part in parts}
        else:
            cuts = {seen[ceil(len(seen) * part) - 1] for part in parts}
        # A cut at the largest number would leave a bin empty, so the next smaller number is used.
        below = seen[max(0, bisect_left(seen, seen[-1]) - 1)]
        return sorted({below if cut == seen[-1] else cut for cut in cuts})


def _binned(cuts: Sequence[Fraction], has_gaps: bool, old: NumericFeature, codes: Codes) -> list[NewColumn]:
    ends = [decimal(cut) for cut in cuts]
    names = [f"<={ends[0]}", *(f"{low}..{high}" for low, high in pairwise(ends)), f">{ends[-1]}"]
    bins = [bisect_left(cuts, value) for value in old.values] + [len(names)]
    feature = CategoricalFeature(old.name, [*names, MISSING] if has_gaps or (codes < 0).any() else names)
    return [(feature, np.array(bins)[codes])]


@dataclass(frozen=True, init=False)
class Rescale(Maker):
    """Move and stretch numeric features, all unless some are named, so that training rows span 0 to 1."""

    names: tuple[str, ...]

    def __init__(self, *names: str) -> None:
        object.__setattr__(self, "names", names)

    def fit(self, train: Dataset) -> FittedMaker:
        changes = {}
        for name in self.names or [each.name for each in train.domain if isinstance(each, NumericFeature)]:
            seen = _sorted_numbers(name, train)
            changes[name] = partial(_rescaled, seen[0], seen[-1] - seen[0] or Fraction(1))
        return FittedMaker(self, f"{listing(changes, 4) or 'nothing'} rescaled", changes)


def _rescaled(low: Fraction, span: Fraction, old: NumericFeature, codes: Codes) -> list[NewColumn]:
    # The order of the values stays, and so do the codes.
    return [(NumericFeature.from_sorted(old.name, [(value - low) / span for value in old.values]), codes)]


def _sorted_numbers(name: str, train: Dataset) -> list[Fraction]:
    feature, column = train.domain[name], train.column(name)
    if not isinstance(feature, NumericFeature):
        raise InputError(f"{name} is not numeric, so it has no ranges or scale; name a column of numbers")
    if (column < 0).all():
        raise InputError(f"no training row has a number for {name}; ignore the column")
    return [feature.values[code] for code in np.sort(column[column >= 0]).tolist()]


@dataclass(frozen=True, init=False)
class OneHot(Maker):
    """Replace features, all categorical ones unless some are named, by a Boolean for each training value.

    >>> from hypspace import load
    >>> data = load("playtennis", ignore=["Temperature", "Humidity"])
    >>> OneHot("Wind").fit(data).apply(data).domain
    Domain(Outlook, Wind_Weak, Wind_Strong)
    """

    names: tuple[str, ...]

    def __init__(self, *names: str) -> None:
        object.__setattr__(self, "names", names)

    def fit(self, train: Dataset) -> FittedMaker:
        domain, changes, linked = train.domain, {}, []
        for name in self.names or [each.name for each in domain if isinstance(each, CategoricalFeature)]:
            values = [domain[name].values[code] for code in np.unique(train.column(name)) if code >= 0]
            new = {f"{name}_{domain[name].spell(value)}": value for value in values}
            changes[name] = partial(_one_hot, new, MISSING in domain[name].values or -1 in train.column(name))
            linked.append({name, *new})
        note, made = f"{listing(changes, 4) or 'nothing'} made one-hot", sum(map(len, linked)) - len(linked)
        return FittedMaker(self, note, changes, made=made, linked=linked)


def _one_hot(new: Mapping[str, Value], has_gaps: bool, old: Feature, codes: Codes) -> list[NewColumn]:
    indices = {value: code for code, value in enumerate(old.values)}
    # Unless training rows had gaps too, a row that lacks the old value lacks all the new ones.
    is_gap = np.isin(codes, [] if has_gaps else [-1, indices.get(MISSING, -1)])
    return [(BooleanFeature(name), np.where(is_gap, -1, codes == indices.get(new[name]))) for name in new]


@dataclass(frozen=True, init=False)
class Merge(Maker):
    """Give some values of a feature one name. The others keep theirs.

    >>> from hypspace import load
    >>> data = load("playtennis")
    >>> Merge("Outlook", {"Dry": ["Sunny", "Overcast"]}).fit(data).apply(data).domain["Outlook"].values
    ('Dry', 'Rain')
    """

    column: str
    groups: tuple[tuple[str, tuple[object, ...]], ...]

    def __init__(self, column: str, groups: Mapping[str, Iterable[object]]) -> None:
        if not groups or any(isinstance(old, str) for old in groups.values()):
            raise InputError(
                f"give each new value of {column} its list of old ones, as in {{'Dry': ['Sunny']}}"
            )
        pairs = tuple((str(name), tuple(old)) for name, old in groups.items())
        vars(self).update(column=column, groups=pairs)

    def fit(self, train: Dataset) -> FittedMaker:
        feature, names = train.domain[self.column], dict[Value, str]()
        for name, old in self.groups:
            for value in map(feature.read, old):
                if names.setdefault(value, name) != name:
                    raise InputError(f"{feature.spell(value)} is in both {names[value]} and {name}; keep one")
        note = f"values of {self.column} merged into {listing(dict(self.groups), 4)}"
        return FittedMaker(self, note, {self.column: partial(_renamed, names)})


def _renamed(names: Mapping[Value, str], old: Feature, codes: Codes) -> list[NewColumn]:
    values = [*old.values, None] if (codes < 0).any() else old.values
    spelt = [names.get(value, old.spell(value)) for value in values]
    feature = CategoricalFeature.seen(old.name, list(dict.fromkeys(spelt)))
    return [(feature, np.array([*map(feature.code, spelt)])[codes])]


@dataclass(frozen=True)
class MostGain(Maker):
    """Keep the `count` features with the most gain, in their order. A number counts with its best threshold.

    >>> from hypspace import load
    >>> data = load("playtennis")
    >>> MostGain(2).fit(data).apply(data).domain
    Domain(Outlook, Humidity)
    """

    count: int

    def __post_init__(self) -> None:
        whole_number("the number of features to keep", self.count, 1)

    @timed("ranking the features by gain")
    def fit(self, train: Dataset) -> FittedMaker:
        from hypspace.trees.criteria import Entropy
        from hypspace.trees.rows import TrainingSet
        from hypspace.trees.splits import candidates

        splits, entropy = candidates(TrainingSet(train, "common").root()), Entropy()
        ranked: list[int] = []
        waiting = np.arange(len(splits))
        while len(ranked) < self.count and len(waiting):
            check_time()
            ranked += dict.fromkeys(splits.columns[entropy.best(splits, waiting)].tolist())
            waiting = waiting[~np.isin(splits.columns[waiting], ranked)]
        names = train.domain.names
        tied = [names[index] for index in ranked[self.count :]]
        ties = f" ({listing(tied, 3)} tied for the last place)" if tied else ""
        # A feature with one value among the rows has no split, and comes last.
        ranked += sorted(set(range(len(names))) - set(ranked))
        kept = listing((names[index] for index in sorted(ranked[: self.count])), 4)
        changes = {names[index]: _dropped for index in ranked[self.count :]}
        return FittedMaker(self, f"{kept} kept for the most gain{ties}", changes)


def _dropped(old: Feature, codes: Codes) -> list[NewColumn]:
    return []


# Ties between features go to the earlier kind.
_KINDS = ("words", "vowels", "letters", "contains", "lengths")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
# With no kinds named, a feature must set apart this share of the rows, and each kind gives only so many.
_RARE = 0.05
_MOST = {"words": 60, "contains": 26, "letters": 24, "lengths": 13}
_LENGTHS = 12


@dataclass(frozen=True, init=False)
class TextFeatures(Maker):
    """Replace a column of text by Boolean features in any letter case, as for the Badges game (Hirsh, 1994).

    Each of the named `kinds` gives every feature that tells some training rows from others. With none named,
    all kinds give their commonest. `positions` says how many characters from the start are looked at.

    >>> from hypspace import load
    >>> names = load([["Ada", "+"], ["Bob", "-"]], header=False)
    >>> TextFeatures("x1", ["letters"], positions=2).fit(names).apply(names).domain
    Domain(char1_is_a, char1_is_b, char2_is_d, char2_is_o, last_char_is_a, last_char_is_b)
    """

    column: str
    kinds: tuple[str, ...]
    positions: int

    def __init__(self, column: str, kinds: str | Iterable[str] = (), *, positions: int = 5) -> None:
        kinds = (kinds,) if isinstance(kinds, str) else tuple(dict.fromkeys(kinds))
        for kind in kinds:
            if kind not in _KINDS:
                raise unknown("kind", kind, _KINDS, of="text feature")
        vars(self).update(column=column, kinds=kinds, positions=whole_number("positions", positions, 1, 1000))

    def fit(self, train: Dataset) -> FittedMaker:
        texts = _texts(train.domain[self.column], train.column(self.column))
        lengths = sorted({len(text) for text in texts})[:-1]
        if not self.kinds and len(lengths) > _LENGTHS:
            ranked = sorted(map(len, texts))
            lengths = sorted({ranked[len(ranked) * (part + 1) // (_LENGTHS + 1)] for part in range(_LENGTHS)})
        names: list[str] = []
        for kind in self.kinds or _KINDS:
            if kind == "vowels":
                names += _true_features(kind, "a" * self.positions, self.positions, lengths)
            else:
                names += sorted(self._chosen(kind, texts, lengths), key=_natural_order)
        if not names:
            raise InputError(f"no such feature tells the texts in {self.column} apart; name other kinds")
        change = partial(self._split, names, lengths, f"{self.column}_" if len(train.domain) > 1 else "")
        kinds = ", ".join(self.kinds) or "the commonest of each kind"
        note = f"{len(names):,} features made from the text in {self.column} ({kinds})"
        return FittedMaker(self, note, {self.column: change}, made=len(names))

    def _chosen(self, kind: str, texts: Sequence[str], lengths: Sequence[int]) -> list[str]:
        """The features of one kind that set enough texts apart from the others."""
        found = Counter(
            name for text in texts for name in {*_true_features(kind, text, self.positions, lengths)}
        )
        apart = {name: min(count, len(texts) - count) for name, count in found.items()}
        if self.kinds:
            return [name for name in found if apart[name]]
        common = (name for name in found if apart[name] >= max(2, _RARE * len(texts)))
        return sorted(common, key=lambda name: (-apart[name], name))[: _MOST[kind]]

    def _split(
        self, names: Sequence[str], lengths: Sequence[int], prefix: str, feature: Feature, codes: Codes
    ) -> list[NewColumn]:
        indices = {name: index for index, name in enumerate(names)}
        truths = np.zeros((len(codes), len(indices)), bool)
        for row, text in enumerate(_texts(feature, codes)):
            for kind in self.kinds or _KINDS:
                found = _true_features(kind, text, self.positions, lengths)
                truths[row, [indices[name] for name in found if name in indices]] = True
        return [(BooleanFeature(prefix + name), truths[:, index]) for name, index in indices.items()]


def _texts(feature: Feature, codes: Codes) -> list[str]:
    spelt = [feature.spell(value) for value in feature.values] + [MISSING]
    texts = ["" if text == MISSING else " ".join(text.lower().replace("’", "'").split()) for text in spelt]
    return [unicodedata.normalize("NFC", texts[code]) for code in codes.tolist()]


def _true_features(kind: str, text: str, positions: int, lengths: Iterable[int]) -> list[str]:
    """The names of the features of one kind that are true of a text."""
    characters = [(f"char{number}", each) for number, each in enumerate(text[:positions], 1)]
    if text:
        characters.append(("last_char", text[-1]))
    match kind:
        case "words":
            return [f"word_{word}" for word in _WORD.findall(text)]
        case "vowels":
            bare = ((at, unicodedata.normalize("NFD", each)[0]) for at, each in characters)
            return [f"{at}_is_vowel" for at, letter in bare if letter in "aeiouæøœ"]
        case "letters":
            named = ((at, "space" if each == " " else each) for at, each in characters)
            return [f"{at}_is_{letter}" for at, letter in named if letter.isalnum()]
        case "contains":
            return [f"has_{each}" for each in set(text) if each.isalnum()]
    over = [f"length_over_{length}" for length in lengths if len(text) > length]
    return over if len(text) % 2 else [*over, "length_is_even"]


def _natural_order(name: str) -> list[str]:
    return [piece.zfill(9) if piece.isdigit() else piece for piece in re.split(r"([0-9]+)", name)]
