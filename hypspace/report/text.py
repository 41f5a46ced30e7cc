"""What stands in a line of a report: words and formulas."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

from hypspace.errors import Advice
from hypspace.report.numbers import plural

SHOW_MORE = Advice("{} shows more", limit=...)


class Tone(Enum):
    """What a piece of a report means. Each renderer picks the look."""

    PLAIN = auto()
    STRONG = auto()
    EMPHASIS = auto()
    CODE = auto()
    QUIET = auto()
    POSITIVE = auto()
    NEGATIVE = auto()

    @classmethod
    def of(cls, verdict: object) -> "Tone":
        """Positive for what is true, and negative for what is not."""
        return cls.POSITIVE if verdict else cls.NEGATIVE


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

    def marked(self) -> str:
        """The text after its mark, for formats without colour."""
        return self.text if self.mark is None else f"[{self.mark}] {self.text}"


@dataclass(frozen=True, kw_only=True)
class Maths(Formula):
    """A formula that an author wrote in TeX, and that HTML sets as `mathml`. A `display` has its own line."""

    mathml: str
    display: bool


class Code(Formula):
    """Something to type, such as a keyword. It is in monospace where a format has that, or in backticks.

    >>> print(Text("Join the tests with ", Code("and"), "."))
    Join the tests with `and`.
    """

    def __init__(self, typed: str) -> None:
        super().__init__(f"`{typed}`", rf"\texttt{{{latex_text(typed)}}}")

    @property
    def typed(self) -> str:
        return self.text[1:-1]


@dataclass(frozen=True, init=False)
class Text:
    """A paragraph, or the content of a cell. Strings in it are never markup.

    Paragraphs run on in a terminal, where one that stands `apart` gets a blank line above it.
    """

    parts: tuple["Inline", ...]
    tone: Tone
    apart: bool

    def __init__(self, *parts: "Inline", tone: Tone = Tone.PLAIN, apart: bool = False) -> None:
        vars(self).update(parts=parts, tone=tone, apart=apart)

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    @classmethod
    def joined(cls, between: str, items: Iterable["Inline"]) -> "Text":
        """Items in a line, with some words between each two, as `str.join` sets them."""
        return cls(*[part for item in items for part in (between, item)][1:])


Inline: TypeAlias = str | Formula | Text

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Pairs that TeX would join into one sign, as `--` into a dash.
_LIGATURES = re.compile(r"(?<=-)(?=-)|(?<=,)(?=,)")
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
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        "[": "{[}",
        "]": "{]}",
    }
)


def and_more(rest: int, noun: str, nouns: str = "", advice: Advice | str = SHOW_MORE) -> Iterator[Text]:
    """The line under a list, if it was cut.

    >>> print(*and_more(3, "row"))
    … and 3 more rows; limit= shows more
    """
    if rest > 0:
        cut = f"… and {plural(rest, f'more {noun}', nouns and f'more {nouns}')}"
        yield Text(f"{cut}; {advice}" if str(advice) else cut, tone=Tone.QUIET)


def latex_text(text: str) -> str:
    r"""Escape text for LaTeX's text mode.

    >>> print(latex_text("50%_a"))
    50\%\_a
    """
    return _LIGATURES.sub(r"\\/", visible(text).translate(_LATEX))


def preformatted(lines: str) -> Text:
    """Lines in monospace that keep their indentation in every format, such as a tree to type."""
    return Text(re.sub("(?<![^ \n]) ", "\N{NO-BREAK SPACE}", lines.expandtabs(4)), tone=Tone.CODE)


def shortened(text: str, letters: int) -> str:
    """Text cut to so many letters, with an ellipsis if it was longer."""
    return text if len(text) <= letters else f"{text[:letters]}…"


def visible(text: str) -> str:
    r"""Spell out the characters that would steer a terminal, or that XML and UTF-8 cannot hold.

    >>> print(visible("\x1b[31m"))
    \x1b[31m
    """
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def pieces(inline: Inline) -> Iterator[str | Formula]:
    """The strings and formulas of a line, without their tones."""
    if isinstance(inline, Text):
        for part in inline.parts:
            yield from pieces(part)
    else:
        yield inline
