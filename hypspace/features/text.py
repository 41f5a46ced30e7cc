"""Boolean features of a text, for the Badges game (Hirsh, 1994) and for telling whether from weather."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hypspace.data import MISSING, BooleanFeature, Codes, Dataset, Feature
from hypspace.errors import InputError, unknown
from hypspace.features.making import FittedMaker, Maker, NewColumn

# Ties between features go to the earlier kind.
_KINDS = ("words", "vowels", "letters", "contains", "lengths")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
# With no kinds named, a feature must set apart this share of the rows, and each kind gives only so many.
_RARE = 0.05
_MOST = {"words": 60, "contains": 26, "letters": 24, "lengths": 13}
_LENGTHS = 12


@dataclass(frozen=True, init=False)
class TextFeatures(Maker):
    """Replace a column of text by Boolean features, whatever the letter case.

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
        if not 1 <= positions <= 1000:
            raise InputError(f"positions is {positions}; give 1 to 1,000")
        vars(self).update(column=column, kinds=kinds, positions=positions)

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
                found = Counter(name for text in texts for name in self._true_of(text, [kind], lengths))
                names += sorted(self._chosen(kind, found, len(texts)), key=_natural_order)
        if not names:
            raise InputError(f"no such feature tells the texts in {self.column} apart; name other kinds")
        change = partial(self._split, names, lengths, f"{self.column}_" if len(train.domain) > 1 else "")
        kinds = ", ".join(self.kinds) or "the commonest of each kind"
        note = f"{len(names):,} features made from the text in {self.column} ({kinds})"
        return FittedMaker(self, note, {self.column: change}, made=len(names))

    def _chosen(self, kind: str, found: Counter[str], rows: int) -> list[str]:
        least = 1 if self.kinds else max(2, _RARE * rows)
        apart = {name: min(count, rows - count) for name, count in found.items()}
        useful = sorted(
            (name for name in found if apart[name] >= least), key=lambda name: (-apart[name], name)
        )
        return useful if self.kinds else useful[: _MOST[kind]]

    def _true_of(self, text: str, kinds: Iterable[str], lengths: Iterable[int]) -> set[str]:
        return {name for kind in kinds for name in _true_features(kind, text, self.positions, lengths)}

    def _split(
        self, names: Sequence[str], lengths: Sequence[int], prefix: str, feature: Feature, codes: Codes
    ) -> list[NewColumn]:
        indices = {name: index for index, name in enumerate(names)}
        truths = np.zeros((len(codes), len(indices)), bool)
        for row, text in enumerate(_texts(feature, codes)):
            found = self._true_of(text, self.kinds or _KINDS, lengths)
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
