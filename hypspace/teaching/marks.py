"""What comes of a question: its key, the mark for an answer, and doubts about the question itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from hypspace.errors import LimitError
from hypspace.report import Block, Inline, Result, Text, Tone

DoubtKind: TypeAlias = Literal["tie", "premise", "convention"]


class Wrong(Exception):
    """Why an answer is wrong, as a phrase that can follow "Wrong:"."""


@dataclass(frozen=True)
class Doubt:
    """Something that the setter of a question should know."""

    kind: DoubtKind
    text: str


@dataclass(frozen=True)
class Key:
    """One right answer. It is None where the right answer is that there is no such thing."""

    answer: Inline | None

    def __str__(self) -> str:
        return "none" if self.answer is None else str(self.answer)

    def line(self) -> Text:
        """The answer in a report."""
        return Text(Text("Answer: ", tone=Tone.STRONG), "none" if self.answer is None else self.answer)


@dataclass(frozen=True, repr=False)
class Mark(Result):
    """True if the answer is right. `right` is None if that could not be decided, and `reason` says why."""

    title = "The mark"

    question: str
    answer: str
    right: bool | None
    reason: str
    points: int

    def __bool__(self) -> bool:
        if self.right is None:
            raise LimitError(f"the answer to question {self.question} is not marked: {self.reason}")
        return self.right

    def __repr__(self) -> str:
        return f"<{self.line()}>"

    def line(self) -> Text:
        """The verdict with its reason."""
        word, tone = _VERDICTS[self.right]
        stop = "" if "\n" in self.reason else "."
        return Text(Text(word, tone=tone), f": {self.reason}{stop}" if self.reason else ".")

    def blocks(self) -> Iterator[Block]:
        yield self.line()

    def facts(self) -> dict[str, Any]:
        return dict(vars(self))


_VERDICTS = {
    True: ("Right", Tone.POSITIVE),
    False: ("Wrong", Tone.NEGATIVE),
    None: ("Not marked", Tone.STRONG),
}
