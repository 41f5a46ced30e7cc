"""What comes of a question: its key, the mark for an answer, and caveats about the question itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from hypspace.errors import LimitError
from hypspace.report import Block, Inline, Result, Text, Tone

CaveatKind: TypeAlias = Literal["tie", "premise", "convention", "leak", "same-answer", "uneven-work"]


class Wrong(Exception):
    """Why an answer is wrong, as a phrase that can follow "Wrong:"."""


class NoAnswer(Wrong):
    """Why what a question asks for does not exist. Every answer but `none` is wrong for that reason."""


class Caveat(NamedTuple):
    """Something that the setter of a question should know."""

    kind: CaveatKind | Literal["fault"]
    text: str


@dataclass(frozen=True)
class Key:
    """One right answer. It is None where there is no such thing, and then `absence` says why."""

    answer: Inline | None
    absence: str = ""

    def __str__(self) -> str:
        return "none" if self.answer is None else str(self.answer)

    def line(self) -> Text:
        """The answer in a report."""
        return Text(Text("Answer: ", tone=Tone.STRONG), "none" if self.answer is None else self.answer)


class KnownMistake(NamedTuple):
    """A mistake that students often make: its short `name`, and what to tell one who made it."""

    name: str
    text: str


@dataclass(frozen=True, repr=False)
class Mark(Result):
    """True if the answer is right. `right` is None if that is not decided, and `reason` says why.

    An answer that is not `understood` is not right, and earns no points. `mistake` names a known mistake.
    With `syntax` the answer was only read, and the mark is true if it is understood.
    """

    title = "The mark"

    question: str
    answer: str
    right: bool | None = False
    reason: str = ""
    points: float = 0
    understood: bool = True
    read_as: str = ""
    mistake: str | None = None
    syntax: bool = False

    @property
    def needs_review(self) -> bool:
        """Whether a person has to mark the answer."""
        return self.right is None or not self.understood

    def __bool__(self) -> bool:
        if self.syntax:
            return self.understood
        if self.right is None:
            raise LimitError(f"the answer to question {self.question} is not marked: {self.reason}")
        return self.right

    def __repr__(self) -> str:
        return f"<{self.verdict()}>"

    def verdict(self) -> Text:
        """Right, wrong or not understood, with the reason."""
        if self.syntax and self.understood:
            return Text(Text("Read as", tone=Tone.STRONG), f": {self.read_as or 'no answer'}")
        if self.needs_review:
            word = Text("Not marked" if self.right is None else "Not understood", tone=Tone.STRONG)
        elif self.points and not self.right:
            points = "1 point" if self.points == 1 else f"{self.points:g} points"
            word = Text(f"Partly right ({points})", tone=Tone.STRONG)
        else:
            word = Text("Right" if self.right else "Wrong", tone=Tone.of(self.right))
        return Text(word, f": {self.reason}" if self.reason else "", "" if "\n" in self.reason else ".")

    def line(self) -> Text:
        """The verdict, and how the answer was read."""
        if self.syntax or not self.read_as:
            return self.verdict()
        return Text(self.verdict(), Text(f" Read as: {self.read_as}", tone=Tone.QUIET))

    def blocks(self) -> Iterator[Block]:
        yield self.line()

    def facts(self) -> dict[str, Any]:
        left_out = ("syntax", "right", "points", "mistake") if self.syntax else ("syntax",)
        return {key: value for key, value in vars(self).items() if key not in left_out}
