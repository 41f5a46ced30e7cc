"""From a column of text to a feature and its codes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from hypspace.data import (
    MISSING,
    BooleanFeature,
    CategoricalFeature,
    Feature,
    NumericFeature,
    parse_number,
)
from hypspace.data.values import TRUTH_WORDS, parse_truth
from hypspace.errors import InputError
from hypspace.sources.cells import BLANKS, Column, Table, folded
from hypspace.sources.numerals import is_numeral, plain

# The code of a value that a feature lacks. A missing number is -1.
OUTSIDE = -2

# Words that may stand side by side in one Boolean column. A mushroom's `n` and `t` may not.
_FAMILIES = ({"0", "1", "0.0", "1.0"}, {"no", "yes", "n", "y"}, {"false", "true", "f", "t"})
_OPPOSITES = {word: other for pair in TRUTH_WORDS for word, other in (pair, pair[::-1])}


@dataclass(frozen=True, eq=False)
class Encoded:
    """A feature, the code of each row, and what the opening line should say of it."""

    feature: Feature
    codes: NDArray[np.int32]
    notes: tuple[str, ...] = ()
    has_other: bool = False


def truth_spelling(words: Sequence[str]) -> tuple[str, str] | None:
    """How some words spell false and true, if that is all they do.

    >>> truth_spelling(["Yes"]), truth_spelling(["T", "f"]), truth_spelling(["n", "t"])
    (('No', 'Yes'), ('f', 'T'), None)
    """
    if not words or not any(all(word.casefold() in family for word in words) for family in _FAMILIES):
        return None
    spelt = {bool(parse_truth(word)): word for word in reversed([word.removesuffix(".0") for word in words])}
    seen = next(iter(spelt.values()))
    other = in_case_of(seen, _OPPOSITES[seen.casefold()])
    return spelt.get(False, other), spelt.get(True, other)


def in_case_of(model: str, word: str) -> str:
    """A lower-case word in the letter case of another."""
    return word.upper() if model.isupper() else word.title() if model.istitle() else word


def declared_feature(
    name: str,
    values: Sequence[str],
    categorical: bool = False,
    hierarchy: Mapping[str, Sequence[object]] | None = None,
) -> Feature:
    """The feature with some declared values, whose kind they tell as a column's would."""
    if hierarchy is None and len(values) == 2:
        spelling = truth_spelling(values)
        if spelling and set(spelling) == set(values):
            return BooleanFeature(name, spelling)
    if hierarchy is None and not categorical and all(parse_number(value) is not None for value in values):
        return NumericFeature(name, values)
    return CategoricalFeature(name, values, hierarchy)


def codes_in(feature: Feature, column: Column, mark: str = ".") -> NDArray[np.int32]:
    """The code of each row among a feature's values, or `OUTSIDE`."""
    numeric = isinstance(feature, NumericFeature)
    spelt = {} if numeric else {feature.spell(value): code for code, value in enumerate(feature.values)}
    alike = {_meaning(word, mark): code for word, code in reversed(spelt.items())}

    def code(word: str) -> int:
        if word in BLANKS:
            return -1 if numeric else spelt.get(MISSING, OUTSIDE)
        if isinstance(feature, CategoricalFeature):
            return spelt.get(word, alike.get(_meaning(word, mark), OUTSIDE))
        try:
            return feature.code(feature.read(plain(word, mark).removesuffix(".0") or word))
        except InputError:
            return OUTSIDE

    return column.per_row([code(word) for word in column.words])


def _meaning(word: str, mark: str) -> object:
    number = parse_number(plain(word, mark))
    return folded(word) if number is None else number


def keeping_missing(feature: Feature, column: Column) -> Feature:
    """The feature with `?` as one more value, if the column needs that."""
    spelt = [feature.spell(value) for value in feature.values]
    if isinstance(feature, NumericFeature) or MISSING in spelt or len(column.known) == len(column.words):
        return feature
    groups = dict(feature.hierarchy) if isinstance(feature, CategoricalFeature) else None
    return CategoricalFeature(feature.name, [*spelt, MISSING], groups)


def boolean(name: str, column: Column, spelling: tuple[str, str]) -> Encoded:
    """A column of truth values. One with gaps is categorical, with both values and `?`."""
    column = column.map(
        lambda word: MISSING if word in BLANKS else spelling[bool(parse_truth(word.removesuffix(".0")))]
    )
    if MISSING in column.words:
        return Encoded(CategoricalFeature(name, dict.fromkeys([*column.words, *spelling])), column.codes)
    return Encoded(BooleanFeature(name, spelling), column.per_row([*map(spelling.index, column.words)]))


def numeric(name: str, column: Column, mark: str) -> Encoded:
    """A column of numbers."""
    numbers = [parse_number(plain(word, mark)) for word in column.words]
    feature = NumericFeature(name, [number for number in numbers if number is not None])
    return Encoded(feature, column.per_row([-1 if n is None else feature.code(n) for n in numbers]))


def numbers_in(column: Column, mark: str) -> list[Fraction]:
    """The numbers among a column's words."""
    numbers = (parse_number(plain(word, mark)) for word in column.words)
    return [number for number in numbers if number is not None]


def text(name: str, column: Column) -> Encoded:
    """A column of texts for a feature maker, each kept as it stands."""
    column = column.map(lambda word: word or MISSING)
    return Encoded(CategoricalFeature(name, column.words), column.codes)


def categorical(name: str, column: Column, hierarchy: Mapping[str, Sequence[object]] | None) -> Encoded:
    """A column of names, in order of first appearance."""
    column, notes = merge_spellings(name, column.map(lambda word: word or MISSING), folded)
    values = CategoricalFeature.seen(name, column.words).values
    return Encoded(CategoricalFeature(name, values, hierarchy), column.codes, notes, len(column.words) == 1)


def merge_spellings(
    name: str, column: Column, key: Callable[[str], object]
) -> tuple[Column, tuple[str, ...]]:
    """The column with each value in its commonest spelling, and a note if that changed anything."""
    keys = dict(zip(column.words, map(key, column.words), strict=True))
    if len(set(keys.values())) == len(keys):
        return column, ()
    usual: dict[object, str] = {}
    for place in np.argsort(-np.bincount(column.codes), kind="stable"):
        usual.setdefault(keys[column.words[place]], column.words[place])
    odd = next(word for word in column.words if usual[keys[word]] != word)
    note = f"{odd!r} read as {usual[keys[odd]]!r} in {name} (--values keeps spellings apart)"
    return column.map(lambda word: usual[keys[word]]), (note,)


def stray_words(name: str, table: Table, column: Column) -> Iterator[str]:
    """A note if a word or two keep a column of many numbers from being numeric."""
    words = [word for word in column.known if not is_numeral(word)]
    if words and len(words) <= 2 and len(column.known) >= 4 * len(words) + 1:
        yield f"{name} is categorical, as {table.where(column.first_row(words[0]))} has {words[0][:30]!r}"
