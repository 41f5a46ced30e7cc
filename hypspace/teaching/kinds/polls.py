"""Questions that their author words and answers: a poll with options, and one for the student's own words."""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Annotated

from pydantic import BeforeValidator, Field

from hypspace.data import parse_number
from hypspace.errors import InputError, LimitError
from hypspace.report import Block, Inline, Text
from hypspace.sources.loading import naming
from hypspace.teaching.fields import IdKey, WordsKey, marked_up
from hypspace.teaching.marks import Key, Wrong
from hypspace.teaching.question import Question

_NONE_WRONG = "this is a poll, and no option is wrong"


class Worded(Question):
    """The `prompt` is the question. The `rubric` says what a good answer is, and stands in the answer key."""

    rubric: WordsKey = Text()

    def check_keys(self) -> None:
        if not str(self.prompt).strip():
            raise InputError(f"prompt is missing; a question of kind {self.kind} needs its own wording")

    def ask(self) -> Inline:
        return self.prompt


class Poll(Worded, name="choice"):
    """One of some `options`. Any of those that are `right` passes, and without that key any at all."""

    options: Annotated[tuple[IdKey, ...], Field(min_length=2, max_length=len(ascii_uppercase))]
    right: Annotated[tuple[IdKey, ...], BeforeValidator(lambda it: it if type(it) is tuple else (it,))] = ()

    def check_keys(self) -> None:
        super().check_keys()
        if len(set(map(_plain, self.options)) - {""}) < len(self.options):
            raise InputError("options: one is empty or stands twice; give each once")
        with naming("options"):
            self.option_lines()
        with naming("right"):
            _ = self.accepted

    @property
    def choices(self) -> tuple[str, ...]:
        return self.options

    @property
    def tags(self) -> Sequence[str]:
        """What stands before each option: a letter, or a number if some option is a letter itself."""
        has_letter = any(re.fullmatch("[a-z]", _plain(option)) for option in self.options)
        places = range(len(self.options))
        return [str(place + 1) if has_letter else ascii_uppercase[place] for place in places]

    @property
    def is_brief(self) -> bool:
        """Whether the options are single words or numbers, which need no lines of their own."""
        return all(re.fullmatch(r"[-+\w.]{1,12}", option) for option in self.options)

    @property
    def form(self) -> str:
        if self.is_brief:
            return f"Answer with {' or '.join(f'`{option}`' for option in self.options)}."
        return f"Answer with one option, or with its {'letter' if 'A' in self.tags else 'number'}."

    def option_lines(self) -> list[Text]:
        if self.is_brief:
            return []
        pairs = zip(self.tags, self.options, strict=True)
        return [Text(f"({tag}) ", marked_up(option, self.markdown)) for tag, option in pairs]

    @property
    def accepted(self) -> list[str]:
        """The options that pass."""
        return list(map(self.parse, self.right or self.options))

    def solve(self) -> str:
        return self.accepted[0]

    def parse(self, text: str) -> str:
        """An option by its text, its first words or its tag, or, if no option is a number, by its place."""
        has_numbers = any(parse_number(_plain(option)) is not None for option in self.options)
        names = {} if has_numbers else {str(place): option for place, option in enumerate(self.options, 1)}
        for tag, option in zip(self.tags, self.options, strict=False):
            for written in (tag, f"({tag})", f"{tag})", f"{tag}.", f"{tag}:", f"option {tag}"):
                names |= {_plain(written): option, _plain(f"{written} {option}"): option}
        for option in self.options:
            names |= {_plain(option): option, _plain(str(marked_up(option, self.markdown))): option}
        opening = re.compile(rf"{re.escape(_plain(text))}[ ,;:]")
        meant = [each for each in self.options if opening.match(_plain(each))]
        if _plain(text) not in names and len(meant) != 1:
            raise InputError(f"{text[:40]!r} is not one of the options")
        return names.get(_plain(text)) or meant[0]

    def judge(self, answer: str) -> str:
        if answer not in self.accepted:
            raise Wrong("another option is right" if self.points else f"it is {' or '.join(self.accepted)}")
        return "" if self.right else _NONE_WRONG

    def worked(self, *, brief: bool = False) -> list[Block]:
        lines = dict(zip(self.options, self.option_lines() or map(Text, self.options), strict=True))
        right = Text.joined(" or ", (lines[each] for each in self.accepted))
        line = Key(right if self.right else _NONE_WRONG).line()
        return [line, self.rubric] if str(self.rubric) else [line]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".,;!") or text


class OpenText(Worded, name="open"):
    """The lecturer marks the answer, and finds the `rubric` beside it in the review file."""

    answer_lines = 8

    @property
    def form(self) -> str:
        return "Answer in your own words. The lecturer marks this question."

    def solve(self) -> Inline:
        return self.rubric if str(self.rubric) else "(marked by the lecturer)"

    def write(self, answer: str) -> str:
        return "free text"

    def judge(self, answer: str) -> str:
        raise LimitError("the lecturer marks this question")
