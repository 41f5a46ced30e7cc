"""From rules to text that parses back, and to LaTeX. One writer serves both, given their signs."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from typing import Any

from hypspace.data import Value
from hypspace.logic.spellings import CONNECTIVE_WORDS, KEYWORDS, with_plain_signs
from hypspace.report.numbers import decimal
from hypspace.report.text import latex_text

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


TEXT = Writer(quoted, str, {"⟨": "<", "⟩": ">"}, "^%d")
LATEX = Writer(
    _latex_name,
    _latex_word,
    {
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
    },
    "^{%d}",
)
