"""The label column: its classes, the positive one, and the rows that have none."""

import re
from collections.abc import Sequence

from hypspace.data import Target
from hypspace.data.features import parse_number, parse_truth
from hypspace.errors import Advice, InputError, unknown
from hypspace.sources.cells import BLANKS, TextColumn, folded
from hypspace.sources.columns import in_case_of, truth_spelling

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
_DASHES = str.maketrans("−–", "--")


def class_key(word: str) -> object:
    """What a label means, whatever its spelling: `+1` is `1.0`, and `YES` is `yes`."""
    word = word.translate(_DASHES)
    number = parse_number(word)
    return folded(word) if number is None else number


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
    if len(classes) == 1:
        classes = [*classes, *filter(None, [opposite(classes[0])])]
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


def opposite(word: str) -> str | None:
    """The opposite of a word such as `No`. A table with only that label has no positive example."""
    for pair in _FIRST_PAIRS:
        for one, other in (pair, pair[::-1]):
            if class_key(word) == class_key(one):
                return in_case_of(word, other)
    return None


def class_meant(given: str, classes: Sequence[str]) -> str | None:
    """The class that a word stands for: itself, another spelling of it, or the same truth value."""
    if given in classes:
        return given
    truth = parse_truth(given)
    alike = [each for each in classes if class_key(each) == class_key(given)]
    alike += [each for each in classes if truth is not None and parse_truth(each) == truth]
    return alike[0] if alike else None
