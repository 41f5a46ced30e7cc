"""Notations from slides, programs and word processors, respelt in the rule language."""

import re

from hypspace.data import Dataset
from hypspace.logic.printing import KEYWORDS

_QUOTED = re.compile(r'("(?:[^"\\]|\\.)*")')
_SIGNS = str.maketrans("⟨⟩〈〉×–₀₁₂₃₄₅₆₇₈₉Øϕφ⋀⋁", "<><>*-0123456789∅∅∅∧∨")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_SPELLINGS = (
    (r"&&", "&"),
    (r"\|\|", "|"),
    (r"==", "="),
    (r"\*\*", "^"),
    (r"<=>|⇔", "<->"),
    (r"⇒", "->"),
    (r"(?i)\b(\d+) of \{(?<!least \d of \{)", r"at least \1 of {"),
    # `2x1` and `2(a and b)`, but not the `e` of `2e3`.
    (
        r"(?<![\w.])(\d+\.?\d*|\.\d+)\s*(?![eE][-+]?\d)(?!(?i:and|or|xor|of|then|else)\b)(?=[^\W\d]|\()",
        r"\1*",
    ),
)


def respelled(text: str, data: Dataset | None = None) -> str:
    """The same rule with the language's own signs and keywords. What is in double quotes stays.

    >>> respelled("y = 2x₁ + x² >= 3 AND NOT (a && b)")
    '2*x1 + x^2 >= 3 and not (a & b)'
    """
    names = data.domain.names if data is not None else ()
    text = re.sub("[“”]", '"', text).replace("‘", "'").replace("’", "'")
    if '"' not in text:
        text = re.sub(r"'([^']*)'", lambda found: "?" if found[1] == "?" else f'"{found[1]}"', text)
    if (head := re.match(r"\s*(\w+)(\(\w*\))?\s*=(?!=)", text)) and head[1] not in names:
        is_result = head[1] in ("y", "h", "f") or (data is not None and head[1] == data.target.name)
        text = text[head.end() :].strip() if is_result else text
    pieces = _QUOTED.split(text)
    pieces[::2] = [_unquoted(piece, data) for piece in pieces[::2]]
    return "".join(pieces)


def _unquoted(text: str, data: Dataset | None) -> str:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda found: "^" + found[0].translate(_RAISED), text.translate(_SIGNS))
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text)
    return re.sub(
        r"(=\s*|(?::|\b(?i:then|else)\b)\s*)?\b([^\W\d]\w*)", lambda found: _word(found, data), text
    )


def _word(found: re.Match[str], data: Dataset | None) -> str:
    """A keyword or a feature in another letter case, or a class that stands as a leaf."""
    before, word = (found[1] or "").lower(), found[2]
    names = data.domain.names if data is not None else ()
    if before.startswith("=") or word in names:
        return before + word
    if word.lower() in KEYWORDS:
        return before + word.lower()
    alike = [name for name in names if name.casefold() == word.casefold().replace("_", "")]
    if len(alike) == 1:
        return before + alike[0]
    is_class = data is not None and word.casefold() in map(str.casefold, data.target.classes)
    return before + ("class " if before and is_class else "") + word
