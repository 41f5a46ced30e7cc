"""How rules are spelled: the signs that are read, in LaTeX and Unicode too, and those that are written."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from typing import Any

from hypspace.data import CategoricalFeature, Domain, Feature, Value, parse_number
from hypspace.errors import InputError
from hypspace.limits import RULE_NESTING
from hypspace.report import decimal
from hypspace.report.text import latex_text

KEYWORDS = frozenset(
    {"not", "and", "xor", "or", "true", "false", "in", "at", "least", "one", "of"}
    | {"if", "then", "else", "case", "class"}
)
CONNECTIVE_WORDS = {"and": "∧", "or": "∨", "xor": "⊕", "not": "¬"}
# These are no keywords, so a feature may have such a name.
INFIX_WORDS = {"implies": "→", "iff": "↔", "nand": "⊼", "nor": "⊽", "xnor": "⊙", "but": "∧"}
CONNECTIVES = {sign: sign for sign in "↔→←∨⊽⊕⊙∧⊼"} | INFIX_WORDS
COMPARISONS = ("<", "<=", ">", ">=")
# After a name or a bracket, ' is a complement. Anywhere else it opens a quotation.
QUOTATION = r""""(?:[^"\\]|\\.)*"|(?<![\w)\]}'"])'[^']*'"""

# Each plain sign, with its other spellings in ASCII, in Unicode and in LaTeX.
_SPELLINGS = {
    "¬": r"~ ! ∼ ￢ \neg \lnot \sim",
    "∧": r"& && ⋀ \land \wedge \bigwedge",
    "∨": r"| || ⋁ \lor \vee \bigvee",
    "⊕": r"⊻ \oplus \veebar",
    "⊙": r"\odot",
    "⊼": r"↑ \barwedge \uparrow",
    "⊽": r"↓ \downarrow",
    "→": r"-> --> => ==> ⇒ ⟹ ⟶ ⊃ \to \rightarrow \Rightarrow \longrightarrow \Longrightarrow \implies"
    r" \supset",
    "←": r"⇐ ⟸ ⟵ \leftarrow \Leftarrow \gets \impliedby",
    "↔": r"<-> <--> <=> <==> ⇔ ⟺ ⟷ ≡ \leftrightarrow \Leftrightarrow \longleftrightarrow \Longleftrightarrow"
    r" \iff \equiv",
    "=": "== ===",
    "!=": r"!= !== =/= <> ≠ \ne \neq",
    "<=": r"=< ≤ ⩽ \le \leq \leqslant",
    ">=": r"≥ ⩾ \ge \geq \geqslant",
    "<": r"« ⟨ 〈 \langle \lt",
    ">": r"» ⟩ 〉 \rangle \gt",
    "*": r". × ∗ ⋅ ∙ • · \cdot \times \ast",
    "-": "– −",
    "^": "**",
    "∅": r"\emptyset \varnothing \phi \varphi",
    "≈": r"\approx",
    "θ": r"\theta",
    "Σ": r"∑ \sum \Sigma",
    "Π": r"∏ \prod \Pi",
    "'": r"\prime",
    " in ": r"∈ \in",
    " not in ": r"∉ \notin",
    " true ": r"⊤ \top",
    " false ": r"⊥ \bot",
    " ": r"\quad \qquad",
    "": r"\left \right \big \Big \bigl \bigr \Bigl \Bigr \displaystyle",
}
SIGNS = {each: sign for sign, spellings in _SPELLINGS.items() for each in spellings.split()}
_UNICODE = [each for each in SIGNS if not each.isascii()]
# A list of answers is cut up as it was typed, so its brackets may still be those of LaTeX.
SIGNS |= {r"\{": "{", r"\}": "}"}
SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_ARGUMENT = r"\s*\{((?:[^{}\\]|\\.)*)\}"
_LATEX_ARGUMENTS = (
    (r"\{(=|!=|\?|,)\}", r"\1"),
    (r"(?<!\\)_\{(\w+)\}", r"\1"),
    (r"(?<=[A-Za-z}])_(?=[0-9])", ""),
    (rf"\\(?:(?:text|math)(?:rm|it|bf|tt|sf|sc)?|operatorname|mbox){_ARGUMENT}", r"\1"),
    (r"\\(?:bar|overline)\s*\{\s*([A-Za-z][0-9]*)\s*\}([0-9]*)", r"\1\2'"),
    (r"\\(?:bar|overline)\s+([A-Za-z][0-9]*)", r"\1'"),
    (rf"\\(?:bar|overline){_ARGUMENT}", r"(\1)'"),
    (rf"\\[dt]?frac{_ARGUMENT}{_ARGUMENT}", r"((\1)/(\2))"),
    (r"\^\{([0-9]+)\}", r"^\1 "),
    (rf"\^{_ARGUMENT}", r"^(\1)"),
)


def replaced(text: str, pattern: str, new: str | Callable[[re.Match[str]], str]) -> str:
    """Like `re.sub`, but what is in quotation marks stays."""

    def replacement(found: re.Match[str]) -> str:
        if found.lastgroup == "quotation":
            return found[0]
        return found.expand(new) if isinstance(new, str) else new(found)

    return re.sub(f"{pattern}|(?P<quotation>{QUOTATION})", replacement, text)


def quote_unusual(text: str, words: Iterable[str], before: str, after: str) -> str:
    """Put quotes round those of some words that are no plain name or number, between two patterns."""
    folded = text.casefold()
    typed = {word for word in words if word.casefold() in folded and parse_number(word) is None}
    plain = {word for word in typed if re.fullmatch(r"[^\W\d]\w*|\??", word)}
    unusual = typed - {word for word in plain if word.isascii() or plain_text(word) == word}
    pattern = "|".join(map(re.escape, sorted(unusual, key=len, reverse=True))) or "(?!)"
    return replaced(text, f"{before}((?i:{pattern})){after}", lambda m: json.dumps(m[1], ensure_ascii=False))


def plain_text(text: str) -> str:
    r"""A text with plain signs for those of LaTeX and Unicode. What is in quotation marks stays.

    >>> plain_text(r"$\bar{x}_1 \lor x₂² \geq \frac{1}{4}$")
    "x1' ∨ x2^2 >= ((1)/(4))"
    """
    text = replaced(with_plain_signs(text, None), "[₀-₉]", lambda found: found[0].translate(SUBSCRIPTS))
    # These Greek and Nordic letters are the empty set only where they stand alone.
    return replaced(text, r"\b[Øøϕφ]\b", "∅").strip()


def with_plain_signs(text: str, domain: Domain | None) -> str:
    """The plain text of a rule. The domain's unusual names and values are put in quotes first."""
    text = replaced(text, r"^\s*`+([^`]*)`+\s*$", r"\1")
    text = replaced(replaced(text, "[“”„]", '"'), "[‘’′`´]", "'")
    if domain is not None:
        # Names such as `Fri/Sat` are quoted anywhere, and values such as `>60` where a value can stand.
        values = [value for each in domain if isinstance(each, CategoricalFeature) for value in each.values]
        text = quote_unusual(text, values, r"(?<=[=≠,(\[{<⟨])\s*", r"(?=$|[\s,:)\]}>⟩&|∧∨])")
        names = [name for name in domain.names if re.search(r"\w", name)]
        text = quote_unusual(text, names, r"(?<!\w)", r"(?!\w)")
    # Digits of any script, and full-width signs, become those of ASCII.
    text = replaced(text, r"(?![0-9])\d", lambda found: str(int(found[0])))
    text = replaced(text, "[！-～]", lambda found: unicodedata.normalize("NFKC", found[0]))
    # These two are drawn with slashes, and are no LaTeX.
    text = replaced(replaced(text, r"/\\(?![a-z]{3})", "∧"), r"\\/", "∨")
    if re.search(r"[\\$]|[_^]\{", re.sub(QUOTATION, "", text)):
        text = _without_latex(text)
    text = replaced(text, "[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda found: "^" + found[0].translate(_SUPERSCRIPTS))
    text = replaced(text, f"[{''.join(_UNICODE)}]", lambda found: SIGNS[found[0]])
    # In a longer word, such as Latvian's mēnesis, a bar belongs to its letter.
    text = replaced(text, r"\b(?!\w*[a-z]{3})\w*[ĀāĒēḠḡȲȳ]\w*", lambda m: unicodedata.normalize("NFD", m[0]))
    return replaced(text, "[\u0304\u0305]([0-9]*)[\u0304\u0305]?", r"\1'")


def _without_latex(text: str) -> str:
    text = replaced(text, r"\\\\|\\[,;:! ]", " ")
    text = replaced(text, r"(?<!\\)\$|\\[()\[\]]", "")
    text = replaced(text, r"\^\s*(?:\{\s*\\prime\s*\}|\\prime)", "'")
    text = replaced(text, r"\\[A-Za-z]+", lambda found: SIGNS.get(found[0], found[0]))
    # Each round takes the innermost braces.
    for _ in range(RULE_NESTING):
        before = text
        for pattern, plain in _LATEX_ARGUMENTS:
            text = replaced(text, pattern, plain)
        if text == before:
            break
    return replaced(text, r"\\([{}&_%#$])", r"\1")


def with_decimal_points(text: str) -> str:
    """A text with a point for each comma that stands between the digits of a number, as in `0,5`."""
    return re.sub(r"(?<![\w.,])(\d+),(\d+)(?![\d.]|,\d)", r"\1.\2", text.replace("{,}", ","))


_WORD = re.compile(r"[^\W\d]\w*")
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,30}")

# The levels of precedence, loosest first.
Level = IntEnum("Level", "OPEN IFF IMPLIES JOINED TEST NOT SUM PRODUCT POWER ATOM")
# Some text, and how tightly it binds.
Written = tuple[str, Level]


def quoted(name: str) -> str:
    """A name as a rule spells it: bare if it is a word and no keyword, and else in quotes."""
    is_word = _WORD.fullmatch(name) and (name.isascii() or with_plain_signs(name, None) == name)
    is_keyword = name in KEYWORDS or name.lower() in CONNECTIVE_WORDS
    return name if is_word and not is_keyword else json.dumps(name, ensure_ascii=False)


def value_text(value: Value) -> str:
    """A value as plain text, with a number written as a decimal."""
    return decimal(value) if isinstance(value, Fraction) else str(value)


def has_value(feature: Feature, given: object) -> bool:
    """Whether a text, a number or a truth value spells a value that a feature can have."""
    try:
        feature.read(given)
    except InputError:
        return False
    return True


@dataclass(frozen=True)
class Writer:
    """How names, words, signs and values are spelled. Each node says how it puts them together."""

    name: Callable[[str], str]
    word: Callable[[str], str]
    signs: Mapping[str, str]
    exponent: str

    def write(self, expression: Any, within: Level = Level.OPEN) -> str:
        """An expression, in parentheses if it binds more loosely than `within`."""
        text, level = expression.written(self)
        return f"({text})" if level < within else text

    def sign(self, sign: str) -> str:
        return self.signs.get(sign, sign)

    def feature(self, name: str) -> str:
        """A name that stands alone, where `True` would be the constant."""
        return self.word(f'"{name}"') if name.lower() in ("true", "false") else self.name(name)

    def value(self, value: Value) -> str:
        if isinstance(value, bool):
            return self.word(str(value).lower())
        if isinstance(value, Fraction | int):
            return decimal(value)
        return str(value) if _PLAIN_NUMBER.fullmatch(str(value)) else self.word(quoted(str(value)))

    def set(self, items: Iterable[str]) -> str:
        return self.sign("{") + ", ".join(items) + self.sign("}")

    def sum(self, terms: Iterable[tuple[Fraction, Any]]) -> str:
        text = ""
        for weight, quantity in terms:
            if text:
                text += " - " if weight < 0 else " + "
            elif weight < 0:
                text = "-"
            if abs(weight) != 1:
                text += decimal(abs(weight)) + self.sign("*")
            text += self.write(quantity, Level.PRODUCT)
        return text or "0"


def _latex_word(text: str) -> str:
    return rf"\text{{{latex_text(text)}}}"


def _latex_name(name: str) -> str:
    """`x1` as a subscripted letter, and longer names as words."""
    if found := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{found[1]}_{{{found[2]}}}" if found[2] else name
    return _latex_word(quoted(name))


_LATEX_SIGNS = {
    "¬": r"\neg ",
    "∧": r"\wedge",
    "∨": r"\vee",
    "⊕": r"\oplus",
    "→": r"\rightarrow",
    "↔": r"\leftrightarrow",
    "=": "{=}",
    "!=": r"{\neq}",
    ">=": r"\geq",
    "<=": r"\leq",
    "in": r"\in",
    "*": r" \cdot ",
    "{": r"\{",
    "}": r"\}",
    "⟨": r"\langle ",
    "⟩": r"\rangle ",
    "?": "{?}",
    "∅": r"\emptyset",
}
TEXT = Writer(quoted, str, {"⟨": "<", "⟩": ">"}, "^%d")
LATEX = Writer(_latex_name, _latex_word, _LATEX_SIGNS, "^{%d}")
