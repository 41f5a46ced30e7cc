"""A view of the live page. All of it is in the address."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from hypspace.data.features import split_list
from hypspace.errors import Advice, Choice, InputError, LimitError, joined_options, unknown
from hypspace.sources.options import Options
from hypspace.teaching.puzzle import Puzzle
from hypspace.teaching.question import Question

# Letters in the address of a view, which holds any pasted table, and in any other field of it.
ADDRESS_LETTERS, FIELD_LETTERS = 300_000, 5_000

# The panels, one of which is shown large, and everything that can be hidden.
PANELS = ("spaces", "lattice", "tree", "separator")
ANSWERS = (*PANELS, "votes")
# The reading options of a pasted table, with the names of their fields on the page. Each key is a keyword
# of `load`. Only `text` has another key, since in an address that is a puzzle file.
FIELD_KEYS = {"text": "words"}
READING_OPTIONS = {
    "label": "Label column",
    "positive": "Positive class",
    "ignore": "Ignore",
    "keep": "Keep",
    "counts": "Count column",
    "categorical": "Categorical",
    "header": "Header",
    "missing": "Missing values",
    "na": "Word for missing",
    "delimiter": "Delimiter",
    "decimal": "Decimal mark",
    "empty": "Empty cells",
    "words": "Columns of text",
    "as_is": "Read as it is",
}


@dataclass(frozen=True)
class State:
    """The examples are those of `table`, of the puzzle file in `text`, or of the `puzzle` of that name.

    With none of these, they are those that the server began with.
    `step` counts the rows seen so far, and `labels` holds each clicked instance, as in `0.1.1.0-yes`.
    `row` is a row to bring into view. While the questions are closed, `asked` is the one that was last shown.
    A puzzle's warm-up has `guesses`, each the index of an option or `-`, until it has been `played`.

    >>> State.read("puzzle=xor&hide=ladder_votes&step=2").hide
    ('spaces', 'votes')
    """

    puzzle: str = ""
    step: int | None = None
    labels: tuple[str, ...] = ()
    space: str = ""
    panel: str = ""
    row: int | None = None
    hide: tuple[str, ...] = ()
    rule: str = ""
    question: int | None = None
    answer: str = ""
    hints: int = 0
    asked: int | None = None
    guesses: tuple[str, ...] = ()
    played: int | None = None
    options: tuple[tuple[str, str], ...] = ()
    table: str = ""
    text: str = ""

    def __post_init__(self) -> None:
        for name in self.hide:
            if name not in ANSWERS:
                raise unknown("panel", name, ANSWERS)
        if self.panel and self.panel not in PANELS:
            raise unknown("panel", self.panel, PANELS)

    @classmethod
    def read(cls, query: str) -> "State":
        """The state in a query string. Keys that are not its own are passed over."""
        if len(query) > ADDRESS_LETTERS:
            raise LimitError(
                f"the address is past the limit of {ADDRESS_LETTERS:,} letters",
                Advice("for a large table, start the page with: {}", source="FILE"),
            )
        given = dict(parse_qsl(query))
        check_whole(given.get("table", "") + given.get("text", ""), given.get("length"))
        values = {
            each.name: _value(each.name, given[each.name], each.default)
            for each in fields(cls)
            if each.name in given and each.name != "options"
        }
        # The panels would answer a question, so they are hidden unless the address says otherwise.
        hidden = values.get("hide", ANSWERS if "question" in given else ())
        # Older bookmarks have `ladder` for the panel of spaces.
        values["hide"] = tuple("spaces" if name == "ladder" else name for name in hidden)
        options = tuple((key, _value(key, given[key], "")) for key in READING_OPTIONS if key in given)
        return cls(**values, options=options)

    def query(self) -> str:
        """The query string that reads back as this state."""
        pairs = vars(self) | {
            "labels": "_".join(self.labels),
            "hide": "_".join(self.hide) or ("" if self.question is None else "none"),
            "guesses": "_".join(self.guesses),
            "hints": self.hints or None,
            "options": None,
        }
        # The length goes first, so that it is still there if a mail program cuts the address short.
        pairs = {"length": len(self.table + self.text) or None, **dict(self.options), **pairs}
        return urlencode({key: value for key, value in pairs.items() if value not in ("", None)})

    @property
    def examples(self) -> "State":
        """The part of this state on which the panels depend."""
        return replace(self, panel="", row=None, hide=(), rule="", answer="", hints=0, asked=None)

    @property
    def is_at_start(self) -> bool:
        """Whether nothing has been done with the examples or the questions yet."""
        return replace(self, puzzle="", text="", panel="", hide=(), guesses=()) == State()

    @property
    def hides_all(self) -> bool:
        """Whether every answer is hidden."""
        return set(self.hide) == set(ANSWERS)

    def settled(self, choice: Choice) -> dict[str, str]:
        """The fields of a pasted table once a choice is made."""
        options = joined_options([Choice("", **keywords_of(self.options)), choice])
        return {FIELD_KEYS.get(name, name): as_typed(value) for name, value in options.items()}

    def after(self, action: str, what: str, topic: Puzzle) -> "State":
        """The state after a button, such as `toggle:tree` or `step:next`."""
        match action:
            case "toggle" if what == "all":
                return replace(self, hide=() if self.hides_all else ANSWERS)
            case "toggle":
                # A panel that is revealed is also shown.
                panel = what if what in self.hide and what in PANELS else self.panel
                return replace(self, hide=tuple(sorted({*self.hide} ^ {what})), panel=panel)
            case "step":
                return self.stepped(what, len(topic.data))
            case "ask":
                return self.asking(what, topic.questions)
            case "reset":
                return replace(self, labels=(), row=None)
        raise InputError(f"the address asks to {action[:40]!r}, which the page cannot do; start afresh")

    def stepped(self, move: str, rows: int) -> "State":
        """The state after going to the `first` step, `back`, to the `next`, or to the `last`."""
        now = rows if self.step is None else min(self.step, rows)
        step = {"first": 0, "back": max(now - 1, 0), "next": now + 1}.get(move, rows)
        return replace(self, step=step if step < rows else None, row=None)

    def posed(self, questions: Sequence[Question]) -> Question | None:
        """The one of some questions that this view shows, if any."""
        if self.question is None:
            return None
        if not 1 <= self.question <= len(questions):
            raise InputError(f"there is no question {self.question}; this table has {len(questions)}")
        return questions[self.question - 1]

    def asking(self, move: str, questions: Sequence[Question]) -> "State":
        """The state after a `hint`, the `answer`, a move to the `next` question or `back`, or a `toggle`.

        Each question starts with the panels hidden, since they would give its answer away.
        """
        question, state = self.posed(questions), replace(self, panel="", space="")
        if question is None:
            return replace(state, question=self.asked or 1, asked=None, hide=ANSWERS)
        if move == "hint":
            return replace(self, hints=self.hints + 1) if self.hints < len(question.hints) else self
        if move == "answer":
            return replace(self, hints=len(question.hints) + 1)
        if move not in ("next", "back"):
            return replace(state, question=None, asked=self.question)
        index = (questions.index(question) + (1 if move == "next" else -1)) % len(questions)
        return replace(state, question=index + 1, answer="", hints=0, hide=ANSWERS)


def keywords_of(options: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """The keywords of `load` that the texts in some fields stand for."""
    declared = {FIELD_KEYS.get(each.name, each.name): each for each in fields(Options)}
    keywords: dict[str, Any] = {}
    for key, text in options:
        name, kind = declared[key].name, declared[key].metadata["typed"]
        if kind is not bool:
            keywords[name] = text if kind is str else list(split_list(text))
        elif text in ("yes", "no"):
            keywords[name] = text == "yes"
        else:
            raise unknown(f"{key} setting", text[:40], ["yes", "no"])
    return keywords


def as_typed(value: Any) -> str:
    """A reading option's value, as one types it into its field."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, list | tuple):
        return str(value)
    csv.writer(line := io.StringIO()).writerow(value)
    return line.getvalue().rstrip("\r\n")


def check_whole(text: str, length: str | None) -> None:
    """Raise `InputError` if the text in a link is shorter than the link says."""
    if length and len(text) < number_in("length", length):
        raise InputError("this link was cut short, as some mail and chat programs do; ask for the whole link")


def number_in(name: str, text: str) -> int:
    """A whole number in an address."""
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise InputError(f"the {name} in the address is {text[:40]!r}; give a whole number")
    return int(text)


def _value(name: str, text: str, default: object) -> Any:
    """A field's value, of the type of its default."""
    if name not in ("table", "text", "labels") and len(text) > FIELD_LETTERS:
        raise LimitError(f"the {name} is past the limit of {FIELD_LETTERS:,} letters; shorten it")
    if default in (None, 0):
        return number_in(name, text)
    if default == ():
        return () if text == "none" else tuple(text.split("_"))
    return text
