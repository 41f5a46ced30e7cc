"""The words and signs of rules, and how their spellings in LaTeX and Unicode are made plain."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable

from hypspace.data import CategoricalFeature, Domain, parse_number
from hypspace.limits import RULE_NESTING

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
    text = replaced(text, r"[！-～]|(?![0-9])\d", _as_ascii)
    # These two are drawn with slashes, and are no LaTeX.
    text = replaced(replaced(text, r"/\\(?![a-z]{3})", "∧"), r"\\/", "∨")
    if re.search(r"[\\$]|[_^]\{", re.sub(QUOTATION, "", text)):
        text = _without_latex(text)
    text = replaced(text, "[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda found: "^" + found[0].translate(_SUPERSCRIPTS))
    text = replaced(text, f"[{''.join(_UNICODE)}]", lambda found: SIGNS[found[0]])
    # In a longer word, such as Latvian's mēnesis, a bar belongs to its letter.
    text = replaced(text, r"\b(?!\w*[a-z]{3})\w*[ĀāĒēḠḡȲȳ]\w*", lambda m: unicodedata.normalize("NFD", m[0]))
    return replaced(text, "[\u0304\u0305]([0-9]*)[\u0304\u0305]?", r"\1'")


def _as_ascii(found: re.Match[str]) -> str:
    """A full-width sign, or a digit of any script, as ASCII has it."""
    return str(int(found[0])) if found[0].isdecimal() else unicodedata.normalize("NFKC", found[0])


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
