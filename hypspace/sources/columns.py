"""From a column of text to a feature and its codes, or to the classes of the label and the positive one."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hypspace.data import BooleanFeature, CategoricalFeature, Feature, NumericFeature, Target
from hypspace.data.features import MISSING, TRUTH_WORDS, LazyNumbers, exact_number, parse_number, parse_truth
from hypspace.errors import Advice, Choice, Doubt, InputError, unknown
from hypspace.limits import NUMBER_DIGITS
from hypspace.sources.cells import BLANKS, TextColumn, TextTable, folded, pick
from hypspace.sources.options import Groups, with_hint

_LONG_EXPONENT = re.compile(r"[eE][-+]?\d{3}")
# From this many on, the numbers of a column stay text until they are needed.
_MANY_NUMBERS = 200
_GROUP_SIGNS = " '’\u00a0\u202f"


def _numeral(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}{_GROUP_SIGNS}]\d{{3}})+)"
    number = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"[-+−]?(?:{number}|\d+/0*[1-9]\d*)", re.ASCII)


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_TO_PLAIN = {
    ".": str.maketrans("−", "-", "," + _GROUP_SIGNS),
    ",": str.maketrans("−,", "-.", "." + _GROUP_SIGNS),
}


def is_numeral(word: str, mark: str | None = None) -> bool:
    """Whether a word is a number under a decimal mark, by default under either."""
    if mark is None:
        return is_numeral(word, ".") or is_numeral(word, ",")
    return bool(_NUMERALS[mark].fullmatch(word))


def plain(word: str, mark: str) -> str:
    """A number with a decimal point and no groups. Any other word stays as it is.

    >>> plain("1.234,5", ","), plain("−1,234.5", "."), plain("1,2,3", ",")
    ('1234.5', '-1234.5', '1,2,3')
    """
    return word.translate(_TO_PLAIN[mark]) if _NUMERALS[mark].fullmatch(word) else word


def sort_numerals(column: TextColumn, mark: str) -> tuple[Sequence[Fraction], NDArray[np.intp]]:
    """The different numbers in a column, in increasing order, and the index of each known word among those.

    Rounding keeps the order, so floats sort the numbers. Only those that round alike are compared exactly.

    >>> sort_numerals(TextColumn.from_cells(["0.30000000000000001", "0.3", "-1", ".30"]), ".")[1]
    array([2, 1, 0, 1])
    """
    numerals, shapes = column.known, column.shapes
    if any(plain(shape, mark) != shape for shape in shapes):
        numerals = [plain(word, mark) for word in numerals]
    if any(_LONG_EXPONENT.search(shape) or len(shape) > NUMBER_DIGITS for shape in shapes):
        for numeral in numerals:
            # This refuses a number that is past the limit on digits.
            parse_number(numeral)
    has_fractions = any("/" in shape for shape in shapes)
    if has_fractions:
        rounded = np.zeros(len(numerals))
    else:
        rounded = np.asarray(getattr(numerals, "array", numerals), float)
    order = rounded.argsort()
    is_new = np.append(True, rounded[order][1:] != rounded[order][:-1])
    edges = np.flatnonzero(np.diff(np.append(is_new, True))).tolist()
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        exact = sorted((exact_number(numerals[index]), index) for index in order[first : last + 1].tolist())
        order[first : last + 1] = [index for _, index in exact]
        is_new[first + 1 : last + 1] = [one != other for (one, _), (other, _) in pairwise(exact)]
    ranks = np.empty_like(order)
    ranks[order] = is_new.cumsum() - 1
    distinct = pick(numerals, order[is_new])
    if len(distinct) < _MANY_NUMBERS or has_fractions:
        return tuple(map(exact_number, distinct)), ranks
    return LazyNumbers(distinct, rounded[order[is_new]]), ranks


def not_numbers(words: Sequence[str]) -> list[str]:
    """The words that are no numbers, under the decimal mark that leaves fewest."""
    return min(([word for word in words if not each.fullmatch(word)] for each in _NUMERALS.values()), key=len)


def decimal_marks(
    table: TextTable, indices: Iterable[int], given: str | None
) -> tuple[dict[int, str], list[Doubt]]:
    """The decimal mark of each column of numbers among some, and any doubt about it.

    The clear columns settle the others. Where they do not, a point is the decimal mark.
    """
    possible = {index: marks for index in indices if (marks := possible_marks(table.columns[index], given))}
    found = {index: marks[0] for index, marks in possible.items()}
    clear = {marks for marks in possible.values() if len(marks) == 1}
    # 1,234 needs other columns to show what a comma is. 1.234 is in doubt where decimal commas are likely.
    doubtful = "" if len(clear) == 1 else ","
    if "," in clear or (table.has_semicolons and not clear):
        doubtful += "."
    doubts = []
    for index in (index for index, marks in possible.items() if len(marks) == 2):
        column, text = table.columns[index], "".join(table.columns[index].shapes)
        if clear == {","} and "," in text:
            found[index] = ","
        if any(mark in text for mark in doubtful):
            word = next(word for word in column.words if any(mark in word for mark in doubtful))
            choices = [Choice(plain(word, mark), decimal=mark) for mark in ".,"]
            doubts.append(Doubt(f"Which number is {word} in {table.where(column.first_row(word))}?", choices))
    return found, doubts[:1]


def possible_marks(column: TextColumn, given: str | None = None) -> str:
    """The decimal marks under which a column holds only numbers."""
    marks = (mark for mark in given or ".," if all(map(_NUMERALS[mark].fullmatch, column.shapes)))
    return "".join(marks) if column.known else ""


# The code of a value that a feature lacks. A missing number is -1.
OUTSIDE = -2

# Words that may stand side by side in one Boolean column. A mushroom's `n` and `t` may not.
_TRUTH_SETS = ({"0", "1", "0.0", "1.0"}, {"no", "yes", "n", "y"}, {"false", "true", "f", "t"})


@dataclass(frozen=True, eq=False)
class CodedColumn:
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
    if not words or not any(all(word.casefold() in each for word in words) for each in _TRUTH_SETS):
        return None
    spelt = {bool(parse_truth(word)): word for word in reversed([word.removesuffix(".0") for word in words])}
    other = opposite(next(iter(spelt.values())))
    return spelt.get(False, other), spelt.get(True, other)


def declared_feature(
    name: str, values: Sequence[str], categorical: bool, hierarchy: Groups | None
) -> Feature:
    """The feature with some declared values, whose kind they tell as a column's would."""
    spelling = truth_spelling(values)
    if hierarchy is None and spelling and sorted(spelling) == sorted(values):
        return BooleanFeature(name, spelling)
    if hierarchy is None and not categorical and all(parse_number(value) is not None for value in values):
        return NumericFeature(name, values)
    return CategoricalFeature(name, values, hierarchy)


def codes_in(feature: Feature, column: TextColumn, mark: str = ".") -> NDArray[np.int32]:
    """The code of each row among a feature's values, or `OUTSIDE`."""
    spelt: dict[str, int] = {}
    if isinstance(feature, NumericFeature):
        meant: dict[object, int] = {**{value: code for code, value in enumerate(feature.values)}, MISSING: -1}
    elif isinstance(feature, BooleanFeature):
        pairs = (*TRUTH_WORDS, feature.spelling)
        meant = {_meaning(word, "."): truth for pair in pairs for truth, word in enumerate(pair)}
    else:
        spelt = {feature.spell(value): code for code, value in enumerate(feature.values)}
        meant = {_meaning(word, mark): code for word, code in reversed(spelt.items())}
    codes = [spelt.get(word, meant.get(_meaning(word or MISSING, mark), OUTSIDE)) for word in column.words]
    return column.per_row(codes)


def _meaning(word: str, mark: str | None = None) -> object:
    """A word's number, or else its text without the differences that nobody means."""
    number = parse_number(plain(word, mark) if mark else word)
    return folded(word) if number is None else number


def widened(feature: Feature, column: TextColumn, codes: NDArray[np.int32]) -> CodedColumn:
    """The feature with more values after its own, one for each word whose code is `OUTSIDE`."""
    unseen = codes == OUTSIDE
    if not unseen.any():
        return CodedColumn(feature, codes)
    new, codes = column.take(unseen).map(lambda word: word or MISSING), codes.copy()
    codes[unseen] = len(feature.values) + new.codes
    words = [*map(feature.spell, feature.values), *new.words]
    groups = dict(feature.hierarchy) if isinstance(feature, CategoricalFeature) else None
    return CodedColumn(CategoricalFeature(feature.name, words, groups), codes)


def boolean(name: str, column: TextColumn, spelling: tuple[str, str]) -> CodedColumn:
    """A column of truth values. One with missing values is categorical, with both values and `?`."""
    spelt = {word: spelling[bool(parse_truth(word.removesuffix(".0")))] for word in column.known}
    column = column.map(lambda word: spelt.get(word, MISSING))
    if MISSING in column.words:
        return CodedColumn(CategoricalFeature(name, dict.fromkeys([*column.words, *spelling])), column.codes)
    return CodedColumn(BooleanFeature(name, spelling), column.per_row([*map(spelling.index, column.words)]))


def numeric(name: str, column: TextColumn, mark: str) -> CodedColumn:
    """A column of numbers."""
    values, codes = sort_numerals(column, mark)
    for index in sorted(column.words.index(blank) for blank in BLANKS if blank in column.words):
        codes = np.insert(codes, index, -1)
    return CodedColumn(NumericFeature.from_sorted(name, values), column.per_row(codes))


def text(name: str, column: TextColumn) -> CodedColumn:
    """A column of texts for a feature maker, each kept as it stands."""
    column = column.map(lambda word: word or MISSING)
    return CodedColumn(CategoricalFeature(name, column.words), column.codes)


def categorical(name: str, column: TextColumn, hierarchy: Groups | None) -> CodedColumn:
    """A column of names, in order of first appearance."""
    column, notes = merge_spellings(name, column.map(lambda word: word or MISSING), folded)
    feature = CategoricalFeature(name, CategoricalFeature.seen(name, column.words).values, hierarchy)
    return CodedColumn(feature, column.codes, notes, has_other=len(column.words) == 1)


def merge_spellings(
    name: str, column: TextColumn, key: Callable[[str], object]
) -> tuple[TextColumn, tuple[str, ...]]:
    """The column with each value in its commonest spelling, and a note if that changed anything."""
    keys = dict(zip(column.words, map(key, column.words), strict=True))
    if len(set(keys.values())) == len(keys):
        return column, ()
    usual: dict[object, str] = {}
    for index in np.argsort(-np.bincount(column.codes), kind="stable"):
        usual.setdefault(keys[column.words[index]], column.words[index])
    odd = next(word for word in column.words if usual[keys[word]] != word)
    example = f"{odd!r} read as {usual[keys[odd]]!r} in {name}"
    note = with_hint(example, "{} keeps spellings apart", values=...)
    return column.map(lambda word: usual[keys[word]]), (note,)


ANOTHER_LABEL = Advice("if the label is another column, name it with {}", label=...)

# Each positive class with its opposite. Stored puzzles know those before the bar, in this order.
_WORDS = (
    "yes/no true/false positive/negative pos/neg +/- +ve/-ve 1/0 +1/-1 y/n t/f p/n on/off ja/nein oui/non "
    "sí/no wahr/falsch vrai/faux | pass/fail passed/failed success/failure win/lose win/loss present/absent "
    "good/bad spam/ham si/no sì/no sim/não sim/nao ya/tidak tak/nie ja/nee 是/否 v/f yes/n y/no ✓/x"
)
_FIRST_PAIRS, _FURTHER_PAIRS = ([each.split("/") for each in part.split()] for part in _WORDS.split("|"))
_TICKS_AND_CROSSES = str.maketrans("✔☑✅√×✗✘✕✖❌☒", "✓✓✓✓xxxxxxx", "\ufe0f")
_NEGATION = re.compile(r"(?:no[nt]?|un|i[nmlr]|dis|do(?:es)? ?n[o'’]?t|[¬~!])[ _-]?")
# Where a word stands in two pairs, as `n` does, the first one counts.
_OPPOSITES = {_meaning(one): other for pair in _FIRST_PAIRS[::-1] for one, other in (pair, pair[::-1])}


def class_key(word: str) -> object:
    """What a label means, whatever its spelling: `+1` is `1.0`, and `YES` is `yes`."""
    return _meaning(word.replace("−", "-").replace("–", "-"))


def open_labels(column: TextColumn) -> list[str]:
    """The words that leave a row's label open: the missing ones, and a dash among truth values."""
    others = [word for word in column.known if word != "-"]
    bits = bool(others) and set(others) <= {"0", "1"}
    both = truth_spelling(others) and len(set(map(parse_truth, others))) == 2
    return [*BLANKS, "-"] if bits or both else list(BLANKS)


def obvious_positive(classes: Sequence[str]) -> str | None:
    """Of two classes, the one that stands beside its opposite or its own negation.

    >>> [obvious_positive(each) for each in (["No", "Yes"], ["fit", "unfit"], ["Admitted", "Rejected"])]
    ['Yes', 'fit', None]
    """
    if len(classes) != 2:
        return None
    return next((yes for yes, no in (classes, classes[::-1]) if _is_opposite(yes, no)), None)


def _is_opposite(yes: str, no: str) -> bool:
    yes, no = (folded(word.translate(_TICKS_AND_CROSSES)) for word in (yes, no))
    keys = [class_key(yes), class_key(no)]
    return bool(
        any(keys == [*map(class_key, pair)] for pair in (*_FIRST_PAIRS, *_FURTHER_PAIRS))
        or (no.endswith(yes) and _NEGATION.fullmatch(no.removesuffix(yes)))
        # As in `is spam` and `is not spam`, or `tested_positive` and `tested_negative`.
        or re.sub(r"[ _-]?n[o'’]t(?![^\W_])", "", no, count=1) == yes != no
        or yes.replace("positive", "negative") == no != yes
    )


def make_target(name: str, classes: Sequence[str], positive: str | None, *, assume: bool = True) -> Target:
    """The positive class is the one named, or else the obvious one. With neither there is none.

    Stored puzzles and the estimators `assume` one: a word such as yes, or else the class that sorts last.
    """
    # A table whose only label is `No` has no positive example.
    if len(classes) == 1 and opposite(classes[0]):
        classes = [classes[0], opposite(classes[0])]
    if positive is not None:
        if (meant := class_meant(positive, classes)) is None:
            raise InputError(unknown("class", positive, classes, of=name).text, ANOTHER_LABEL)
        return Target(name, tuple(classes), meant)
    if not assume and len(classes) > 1:
        return Target(name, tuple(classes), obvious_positive(classes))
    keys = {class_key(each): each for each in classes}
    known = [keys[class_key(yes)] for yes, _ in _FIRST_PAIRS if class_key(yes) in keys]
    last = max(keys, key=str) if any(isinstance(key, str) for key in keys) else max(keys)  # type: ignore[type-var]
    return Target(name, tuple(classes), known[0] if known else keys[last])


def opposite(word: str) -> str:
    """The opposite of a word such as `No`, in the same letter case. Other words have an empty one."""
    other = _OPPOSITES.get(class_key(word), "")
    return other.upper() if word.isupper() else other.title() if word.istitle() else other


def class_meant(given: str, classes: Sequence[str]) -> str | None:
    """The class that a word stands for: itself, another spelling of it, or the same truth value."""
    if given in classes:
        return given
    truth = parse_truth(given)
    alike = [each for each in classes if class_key(each) == class_key(given)]
    alike += [each for each in classes if truth is not None and parse_truth(each) == truth]
    return alike[0] if alike else None
