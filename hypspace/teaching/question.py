"""What every kind of question has: its settings, its wording, its key, and the marking of an answer."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from textwrap import dedent
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from hypspace.data import Dataset
from hypspace.errors import Advice, HypspaceError, InputError, LimitError, listing
from hypspace.limits import ANSWER_LENGTH, timed
from hypspace.logic import evaluate
from hypspace.logic.names import matching
from hypspace.logic.rules import Expression
from hypspace.report import Block, Code, Formula, Inline, Text, Tone, facts_of
from hypspace.report.text import pieces, preformatted
from hypspace.sources.loading import naming
from hypspace.teaching.answers.parsing import says_none, without_lead_in, without_markdown
from hypspace.teaching.fields import IdKey, Natural, RowsKey, RuleKey, Section, WordsKey
from hypspace.teaching.marks import Caveat, CaveatKind, Key, KnownMistake, Mark, NoAnswer, Wrong
from hypspace.teaching.rng import Rng
from hypspace.versions import Space

# An example or a formula in running text: it ends with its sentence, or with its marks.
_EXAMPLE = re.compile(
    r"(?i)(?:\b(?:such as|as in|for example|e\.g\.|answer is|function|rule is|like)[,:]?|:) "
    r"(.+?)(?=[.?](?: |$)|; or |$)|`([^`]+)`|\$([^$]+)\$"
)
# A key among words, where it is no part of a longer formula.
_ALONE = (
    r"(?:^|[.:] |\b(?!and |or |xor |not )[A-Za-z][a-z]+ ){}(?:[.,?]?\s*$|[.,?] | (?!and|or|xor)[a-z][a-z]+\b)"
)

# What `coded` sets apart from the words: text in backticks, and powers such as 2^9, 3^(n - 1) or 2^(2^n).
_SET_APART = re.compile(r"(`[^`]+`|\b(?:\d+|n)\^(?:(?:\d+|n)\b(?!,\d|\^)|\([-+ n\d]+\)|\(2\^n\)))")

# Each kind's class, by its name in a puzzle file.
KINDS: dict[str, type["Question"]] = {}


class Question(Section):
    """A question on a table. A kind gives its `name`, adds its keys, and says how to `ask`, `solve`, `judge`.

    An answer is first read by `parse`, which never sees the key, and only then judged.
    """

    # How to write an answer. What is to be typed stands between backticks.
    syntax: ClassVar[str]
    # Whether the answer changes if a feature has values that the table does not show.
    depends_on_values: ClassVar[bool] = False
    # The room that a printed sheet leaves for the answer.
    answer_lines: ClassVar[int] = 1

    kind: str
    id: IdKey
    markdown: bool = False
    prompt: WordsKey = Text()
    hints: tuple[WordsKey, ...] = ()
    points: Natural = 1
    partial: bool = False
    rows: RowsKey | None = None
    where: RuleKey | None = None
    intended: tuple[CaveatKind, ...] = ()
    vary: bool = False

    def __init_subclass__(cls, name: str = "", **options: Any) -> None:
        super().__init_subclass__(**options)
        if name:
            KINDS[name] = cls

    @abstractmethod
    def ask(self) -> Inline:
        """The question in words."""

    @abstractmethod
    def solve(self) -> Inline:
        """One right answer, whose text a student could type."""

    def parse(self, text: str) -> Any:
        """What a typed answer says. It raises `InputError` if that is not understood."""
        return text

    def write(self, answer: Any) -> str:
        """A parsed answer as it is read back to the student."""
        return str(answer)

    @abstractmethod
    def judge(self, answer: Any) -> str:
        """Why a parsed answer is right. Otherwise it raises `Wrong`."""

    def other_readings(self, text: str) -> Iterable[str]:
        """What else a typed answer may mean than what `parse` takes it for, each written beyond doubt."""
        return ()

    def mistakes(self, answer: Any) -> Iterable[KnownMistake]:
        """The known mistakes that give just this wrong answer on this table."""
        return ()

    def credit(self, answer: Any) -> float:
        """The share of the points that a wrong answer earns if the question has `partial = true`."""
        return 0

    def argument(self) -> Iterable[Block]:
        """Why the key is right, as briefly as a lecturer would put it on the board. It fits on one slide."""
        return ()

    def why_none(self) -> Iterable[Block]:
        """The argument where the key is `none`."""
        return [sentence(self.key.absence)]

    def working(self) -> Iterable[Block]:
        """The lists and tables that follow the argument in an answer key. Slides leave them out."""
        return ()

    def example(self) -> str:
        """An answer of the right form in the table's own names, which is not a right one."""
        return ""

    def varied(self, rng: Rng) -> dict[str, Any]:
        """The keys that `vary = true` draws anew for a variant, as a file holds them."""
        return {}

    def doubts(self) -> Iterable[Caveat]:
        """Ties, false premises, and conventions that the answer depends on, unless that is `none`."""
        return ()

    @model_validator(mode="after")
    def _has_sound_keys(self) -> Self:
        if self.where is not None and not len(self.data):
            raise InputError(f"where: no row has {self.where}; loosen it")
        if self.vary and type(self).varied is Question.varied:
            raise InputError("vary: this question has no instance, rule or feature to draw; leave it out")
        if self.vary and str(self.prompt):
            raise InputError("vary: a prompt would hide what is drawn; keep one of the two")
        return self

    @cached_property
    def data(self) -> Dataset:
        """The examples that the question is about."""
        data = self.table if self.rows is None else self.table.rows(self.rows)
        return data if self.where is None else data.take(evaluate(self.where, data.domain, data.codes))

    @cached_property
    def key(self) -> Key:
        """One right answer. `str` of it can be typed."""
        with naming(f"question {self.id}"), timed("working out the key"):
            try:
                return Key(self.solve())
            except NoAnswer as reason:
                return Key(None, str(reason))

    @property
    def spaces(self) -> list[Space]:
        """The spaces that the question speaks of, which its puzzle has to define."""
        return [space] if (space := getattr(self, "space", None)) else []

    @property
    def choices(self) -> tuple[str, ...]:
        """Every possible answer, if they are few enough for a poll."""
        return ()

    @property
    def form(self) -> str:
        """How to write an answer, in one line."""
        example = self.example()
        such_as = f", such as `{example}`" if example and "\n" not in example else ""
        return f"Answer with {self.syntax}{such_as}."

    def form_text(self) -> Text:
        """How to write an answer, with an example of several lines under it."""
        example = self.example()
        lines: list[Inline] = ["\n", preformatted(example)] if "\n" in example else []
        return Text(coded(self.form), *lines, tone=Tone.QUIET)

    def option_lines(self) -> list[Text]:
        """What stands under the wording on paper and on a slide."""
        return []

    def wording(self) -> Text:
        """The question as it is put to a student."""
        if str(self.prompt):
            return self.prompt
        scope: list[Inline] = []
        if rows := self.rows:
            is_range = len(rows) > 2 and rows == tuple(range(rows[0], rows[-1] + 1))
            named = f"rows {rows[0]} to {rows[-1]}" if is_range else rows_named(rows, len(rows))
            scope.append(f"Use only {named}. ")
        if self.where is not None:
            scope += ["Use only the rows where ", self.where.formula(), ". "]
        return Text(*scope, self.ask())

    def numbered(self) -> Text:
        """The wording, after the question's id and its points."""
        points = {0: " (not counted)", 1: ""}.get(self.points, f" ({self.points:,} points)")
        return Text(Text(f"Question {self.id}{points}. ", tone=Tone.STRONG), self.wording(), apart=True)

    def posed(self) -> list[Text]:
        """The question, and how to write its answer."""
        return [self.numbered(), *self.option_lines(), self.form_text()]

    def worked(self, *, brief: bool = False) -> list[Block]:
        """The key and its argument, and unless `brief` the working."""
        blocks: list[Block] = [self.key.line()]
        try:
            with timed("writing out the working"):
                if self.key.answer is None:
                    return [*blocks, *self.why_none()]
                blocks.extend(self.argument())
                blocks.extend(() if brief else self.working())
        except HypspaceError as error:
            blocks.append(Text(f"The rest is left out: {error.text}.", tone=Tone.QUIET))
        return blocks

    def facts(self) -> dict[str, Any]:
        """The question for JSON."""
        worded = {"prompt": str(self.wording()), "hints": list(map(str, self.hints))}
        return facts_of(self, "id", "kind", "form", "points") | worded | facts_of(self, "choices")

    @property
    def has_short_key(self) -> bool:
        """Whether the key is a number, a row or a name, which is bound to turn up elsewhere by chance."""
        return bool(self.choices) or len(re.findall(r"[\d.,]+|\w+|\S", str(self.key))) < 3

    def answer_in(self, text: Text) -> str | None:
        """A right answer that a text shows as a formula, as an example or among its words, if any."""
        shown = [piece.text.strip("`") for piece in pieces(text) if isinstance(piece, Formula)]
        for found in _EXAMPLE.finditer(" ".join(str(text).split())):
            example = found[found.lastindex or 0]
            shown += [example, *example.split(" or ")] if "`" not in found[0] else [example]
        if not self.has_short_key and re.search(_ALONE.format(re.escape(str(self.key))), str(text)):
            shown.append(str(self.key))
        # The form of every question names `none`, and that of a poll all its answers.
        others = (each for each in dict.fromkeys(shown) if each.strip("`") not in ("none", *self.choices))
        return next((each for each in others if self.mark(each).right), None)

    def read_back(self, answer: object) -> Mark:
        """How an answer is read, with no word on whether it is right. The key is not worked out."""
        return self._marked(answer, syntax=True)

    def mark(self, answer: object) -> Mark:
        """Mark an answer by its meaning. Only a fault of the question raises an error, never the answer.

        An answer that is wrong as it is read, but right by another sensible reading, is left to a person.
        """
        _ = self.key
        mark = self._marked(answer)
        if mark.right is False and mark.understood and mark.answer:
            for other in map(self._marked, self.other_readings(mark.answer)):
                if other.right:
                    reason = f"it may mean {mark.read_as} or {other.read_as}, and only one of them is right"
                    return Mark(self.id, mark.answer, None, reason, read_as=mark.read_as)
        return mark

    def _marked(self, answer: object, syntax: bool = False) -> Mark:
        mark = Mark(self.id, "", syntax=syntax)
        try:
            if not (text := _typed(answer)):
                return mark if syntax else replace(mark, reason="no answer was given")
            mark = replace(mark, answer=text[:ANSWER_LENGTH])
            with timed("marking the answer"):
                parsed, read_as = self._understood(text)
                mark = replace(mark, read_as=read_as)
                return mark if syntax else self._judged(mark, parsed)
        except InputError as error:
            return replace(mark, reason=self._with_form(str(error)), understood=False, read_as="")
        except LimitError as error:
            reason = str(error)
        # One student's answer must not cost a whole class its marks, even through a fault of ours.
        except Exception as error:
            reason = f"hypspace failed on this answer ({type(error).__name__}), so a person has to mark it"
        return replace(mark, right=None, reason=reason, understood=bool(mark.read_as))

    def _with_form(self, reason: str) -> str:
        """Why an answer is not understood, and how to write one. That goes before any lines with a `^`."""
        cause, *pointer = reason.split("\n")
        advice = self.form.partition(". ")[0].removesuffix(".")
        return "\n".join([f"{cause}. {advice}{'.' if pointer else ''}", *pointer])

    def _understood(self, text: str) -> tuple[Any, str]:
        """The parsed answer, and how it is read back."""
        if len(text) > ANSWER_LENGTH:
            raise InputError(f"it has {len(text):,} characters, and the limit is {ANSWER_LENGTH:,}")
        text = without_markdown(text.rstrip(".,; \n") or text)
        if (rest := without_lead_in(text)) != text:
            with suppress(InputError):
                return self._parsed(text)
        return self._parsed(rest)

    def _parsed(self, text: str) -> tuple[Any, str]:
        parsed = self.parse(text)
        return parsed, self.write(parsed)

    def _judged(self, mark: Mark, parsed: Any) -> Mark:
        try:
            return replace(mark, right=True, reason=self.judge(parsed), points=self.points)
        except Wrong as wrong:
            mark = replace(mark, reason=str(wrong))
        # A wrong answer stays wrong, even if there is no time left to say which mistake it is.
        with suppress(LimitError, NoAnswer):
            mark = _with_mistakes(mark, self.mistakes(parsed))
        if self.partial and self.key.answer is not None and (share := self.credit(parsed)) > 0:
            mark = replace(mark, points=max(0, min(round(share * self.points, 2), self.points - 0.01)))
        return mark


class ExistenceQuestion(Question):
    """A question that asks for something that may not exist. Then `solve` raises `NoAnswer`."""

    # The known mistakes that make a student miss what does exist.
    mistakes_behind_none: ClassVar[tuple[KnownMistake, ...]] = ()

    # The author's word to `lint` that `none` is meant.
    or_none: bool = False

    @property
    def form(self) -> str:
        # This stands on every such question, or it would tell which ones have no answer.
        return f"{super().form.removesuffix('.')}; or with `none`, if there is none."

    def _parsed(self, text: str) -> tuple[Any, str]:
        if not says_none(text, self.data):
            return super()._parsed(text)
        # The table's own words come first.
        if matching(text, self.data.domain.names):
            with suppress(InputError):
                return super()._parsed(text)
        return None, "none"

    def _judged(self, mark: Mark, parsed: Any) -> Mark:
        if parsed is not None:
            return super()._judged(mark, parsed)
        if self.key.answer is None:
            return replace(mark, right=True, reason=self.key.absence, points=self.points)
        mark = replace(mark, reason="an answer other than none does exist")
        return _with_mistakes(mark, self.mistakes_behind_none)


def _typed(answer: object) -> str:
    """An autograder may hand over a rule, a list of rules, a number, or Python's own lists and dicts."""
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    if isinstance(answer, list | set | frozenset) and any(isinstance(item, Expression) for item in answer):
        return "; ".join(map(str, answer))
    return "" if answer is None else dedent(str(answer).replace("\r\n", "\n")).strip()


def _with_mistakes(mark: Mark, found: Iterable[KnownMistake]) -> Mark:
    """A wrong answer's mark, with every known mistake that gives that answer."""
    texts = dict(found)
    if not texts:
        return mark
    reason = f"{mark.reason}; {'; or '.join(texts.values())}"
    return replace(mark, reason=reason, mistake=" or ".join(texts))


def require_proof(proven: bool | None, what: str) -> None:
    """A key that is not proven smallest could fail a better answer, or pass a worse one."""
    if not proven:
        advice = Advice("raise {}, or use a smaller table", time_limit=...)
        raise LimitError(f"{what} could not be proven in time", advice)


def rows_named(numbers: Collection[int], most: int = 12) -> str:
    """`row 3`, `rows 3, 4`."""
    return f"{'row' if len(numbers) == 1 else 'rows'} {listing(numbers, most)}"


def coded(words: str) -> Text:
    """Words in which what is to be typed stands between backticks. A power such as 2^9 is typeset."""
    parts: list[Inline] = []
    for index, part in enumerate(_SET_APART.split(words)):
        if index % 2 == 0:
            parts.append(part)
        elif part.startswith("`"):
            parts.append(Code(part[1:-1]))
        else:
            base, _, exponent = part.partition("^")
            parts.append(Formula(part, f"{base}^{{{exponent.strip('()')}}}"))
    return Text(*parts)


def sentence(phrase: str) -> Text:
    """A phrase with a capital and a full stop."""
    return Text(f"{phrase[:1].upper()}{phrase[1:]}.")
