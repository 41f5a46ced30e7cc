"""What stands in a line of a report: words and formulas."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias


class Tone(Enum):
    """What a piece of a report means. Each renderer picks the look."""

    PLAIN = auto()
    STRONG = auto()
    QUIET = auto()
    POSITIVE = auto()
    NEGATIVE = auto()


@dataclass(frozen=True)
class Formula:
    """Mathematics, as plain text and as LaTeX for maths mode.

    A `mark` is a number, with its colour, that ties the formula to a leaf or region with the same mark.
    """

    text: str
    latex: str
    mark: int | None = None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, init=False)
class Text:
    """A paragraph, or the content of a cell. Strings in it are never markup."""

    parts: tuple["Inline", ...]
    tone: Tone

    def __init__(self, *parts: "Inline", tone: Tone = Tone.PLAIN) -> None:
        object.__setattr__(self, "parts", parts)
        object.__setattr__(self, "tone", tone)

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


Inline: TypeAlias = str | Formula | Text

_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "[": "{[}",
        "]": "{]}",
    }
)


def latex_text(text: str) -> str:
    r"""Escape text for LaTeX's text mode.

    >>> print(latex_text("50%_a"))
    50\%\_a
    """
    return text.translate(_LATEX)
