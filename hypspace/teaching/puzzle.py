"""A puzzle: a table with a story and questions, read from one TOML file. It is posed, solved and played."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import zip_longest
from pathlib import Path
from string import ascii_lowercase
from typing import Annotated, Any, Self, TypeAlias

from pydantic import Field

from hypspace.data import BooleanFeature, CategoricalFeature, Dataset, DatasetResult, Feature, Instance
from hypspace.data.dataset import example_table, examples_in_view
from hypspace.errors import InputError, listing, unknown
from hypspace.limits import PRINTED_ROWS, Incomplete, Part, incomplete
from hypspace.report import AnswerSpace, Block, Columns, Formula, Heading, Result, Table, Text, Tone, plural
from hypspace.report.result import facts_of
from hypspace.report.slides import Deck, Slide, SlideTable, slides_of
from hypspace.report.text import pieces
from hypspace.sources.files import read_file
from hypspace.sources.loading import (
    TABLE_KEYS,
    decode_puzzle,
    locate,
    naming,
    parse_puzzle,
    puzzle_text,
    read_puzzle,
)
from hypspace.teaching.fields import IdKey, Natural, Section, SpaceKey
from hypspace.teaching.kinds import read_question
from hypspace.teaching.kinds.shared import definition
from hypspace.teaching.marks import CaveatKind, Key
from hypspace.teaching.playing import Play, Stage
from hypspace.teaching.question import Question
from hypspace.teaching.rng import Rng
from hypspace.teaching.specification import Specification, as_marked
from hypspace.teaching.variants import draw_table, with_table

# The key to each question, by its id.
Keys: TypeAlias = Mapping[str, Part[Key]]

_LISTED_VALUES = 40
_FEATURES = "The features"
_NOT_COMPUTED = Text("Not computed.", tone=Tone.QUIET)


class Front(Section):
    """The keys above the first section, but for those of the table."""

    title: str
    story: str = ""
    source: str = ""
    markdown: bool = False
    order: Natural | None = None
    variant: Natural | None = None
    space: SpaceKey | None = None
    intended: tuple[CaveatKind, ...] = ()

    def paragraphs(self) -> list[Block]:
        """The story."""
        if self.markdown:
            from hypspace.report.markup import markdown_blocks

            return markdown_blocks(self.story)
        return [Text(" ".join(part.split())) for part in self.story.split("\n\n") if part.strip()]


class WarmUp(Section):
    """What is seen before any features are chosen: things with their labels, and new ones to `guess`."""

    story: str = ""
    examples: Annotated[dict[str, IdKey], Field(min_length=1)]
    guess: Annotated[dict[str, IdKey], Field(min_length=1, max_length=len(ascii_lowercase))]

    def check_keys(self) -> None:
        _ = self.questions

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """A poll for each new thing, which counts for nothing."""
        options = [self.table.target.spell(True), self.table.target.spell(False)]
        shared = {"points": 0, "options": options}
        polls = (
            {"kind": "choice", "id": letter, "prompt": f"What is the label of {name}?", "right": label}
            for letter, (name, label) in zip(ascii_lowercase, self.guess.items(), strict=False)
        )
        return tuple(read_question(poll, self.table, shared) for poll in polls)

    def blocks(self) -> tuple[Text, Table]:
        """The story, and the things of each label side by side."""
        things = self.examples
        columns = {label: [name for name in things if things[name] == label] for label in things.values()}
        rows = list(zip_longest(*columns.values(), fillvalue=""))
        return Text(" ".join(self.story.split())), Table([f"labelled {label}" for label in columns], rows)

    def slides(self, title: str) -> Iterator[Slide]:
        """The examples, then the new things beside them, and then their labels."""
        story, table = self.blocks()
        yield Slide(title, [story], examples := SlideTable(table))
        for heading, labels in (("guess", dict.fromkeys(self.guess, "?")), ("the labels", self.guess)):
            yield Slide(f"{title}: {heading}", [Table(["new", "label"], list(labels.items()))], examples)


class Exercise(Result):
    """A puzzle, or a sheet of several. Its report poses the questions, or once it is solved answers them."""

    puzzles: tuple["Puzzle", ...]
    questions: tuple[Question, ...]
    keys: Keys | None

    def question(self, name: str | int) -> Question:
        """The question with an id. Unless the file says otherwise, that is its number, from 1."""
        by_id = {question.id: question for question in self.questions}
        if str(name) not in by_id:
            raise unknown("question", name, list(by_id))
        return by_id[str(name)]

    def play(self) -> Play:
        """Start to play, with `answer`, `hint`, `skip` and `solve`."""
        return Play(self.title, [stage for puzzle in self.puzzles for stage in puzzle.stages()])

    def solve(self) -> Self:
        """The answer key: one right answer to each question, with the working. Each has the time limit."""
        keys = {each.id: Part("solving", partial(getattr, each, "key")) for each in self.questions}
        return replace(self, keys=keys)  # type: ignore[type-var]

    @property
    def answers(self) -> dict[str, str | None]:
        """Once solved, each question's id with an answer that can be typed, or None if it is out of reach."""
        return {name: str(key.value) if key.value else None for name, key in (self.keys or {}).items()}

    @property
    def incomplete(self) -> Sequence[Incomplete]:
        return incomplete({f"answers.{name}": key.compute() for name, key in (self.keys or {}).items()})

    def heading(self) -> Heading:
        """The title, which says if this is the key."""
        return Heading(self.title if self.keys is None else f"Key: {self.title}")

    def body(self, *, on_paper: bool = True) -> Iterator[Block]:
        """What stands under the title."""
        for puzzle in self.puzzles:
            if len(self.puzzles) > 1:
                yield Heading(puzzle.title)
            yield from _posed(puzzle, on_paper) if self.keys is None else _answered(puzzle, self.answers)

    def blocks(self) -> Iterator[Block]:
        yield self.heading()
        yield from self.body(on_paper=False)

    def _slides(self) -> Deck:
        answers = self.answers or self.solve().answers
        slides = [slide for puzzle in self.puzzles for slide in _slides(puzzle, answers)]
        return Deck(self.title, plural(len(self.questions), "question"), slides)

    def _sources(self) -> list[Path]:
        return [path for puzzle in self.puzzles if (path := puzzle.data.reading.path)]

    def facts(self) -> dict[str, Any]:
        return facts_of(self, "questions") if self.keys is None else facts_of(self, "questions", "answers")

    def __repr__(self) -> str:
        if self.keys is None:
            return f"<{type(self).__name__.lower()} {self.title!r}>"
        return f"<key of {self.title!r}: {self.answers}>"


@dataclass(frozen=True, repr=False)
class Puzzle(Exercise, DatasetResult):
    """A table and its questions. `text` is its file."""

    text: str
    front: Front = field(compare=False)
    data: Dataset = field(compare=False)
    questions: tuple[Question, ...] = field(default=(), compare=False)
    variants: Specification | None = field(default=None, compare=False)
    warm_up: WarmUp | None = field(default=None, compare=False)
    keys: Keys | None = field(default=None, compare=False)

    @property
    def title(self) -> str:  # type: ignore[override]
        """The title, with the number of the variant if this is one."""
        return self.front.title + ("" if self.front.variant is None else f" (variant {self.front.variant})")

    @property
    def story(self) -> str:
        """What the table is about."""
        return self.front.story

    @property
    def source(self) -> str:
        """Whom to credit."""
        return self.front.source

    @property
    def table(self) -> list[list[str]]:
        """Each row's values and label, as they are shown."""
        return [[*self.data.domain.spell(each.instance), each.label] for each in self.data]

    @cached_property
    def examples(self) -> frozenset[tuple[Instance, bool]]:
        """The labelled instances, in no order. Two tables with the same ones are the same exercise."""
        return frozenset((each.instance, each.positive) for each in self.data)

    @property
    def puzzles(self) -> tuple[Self]:  # type: ignore[override]
        """Itself alone, as on a sheet."""
        return (self,)

    def variant(self, seed: int) -> "Puzzle":
        """The same questions on a new table that meets the file's `[variants]`. The seed decides which."""
        name = self.data.reading.source
        if self.variants is None:
            raise InputError(f"{name} has no variants; give it a [variants] section, or use puzzle new")
        with naming(name):
            table = draw_table(self.variants, seed, [each.where for each in self.questions if each.where])
        keys = {key: value for key, value in parse_puzzle(self.text).items() if key != "warm_up"}
        if self.variants.story:
            keys["story"] = self.variants.story
        variant = parse(with_table(keys, table, seed), name, self.data.reading.path)
        if variant.data.domain != table.domain or (variant.data.codes != table.codes).any():
            raise InputError(f"{name}: a variant's table does not read back as written; declare its values")
        if not any(question.vary for question in variant.questions):
            return variant
        for index, question in enumerate(variant.questions):
            if question.vary:
                # Each question has a stream of its own, so that a new question changes no other.
                keys["questions"][index] |= question.varied(Rng((index + 1) << 64 | seed))
        return parse(with_table(keys, table, seed), name, self.data.reading.path)

    def stages(self) -> list[Stage]:
        """What is shown and asked: first in any warm-up, and then with the table."""
        main = (list(setting(self)), self.questions)
        return [main] if self.warm_up is None else [(self.warm_up.blocks(), self.warm_up.questions), main]

    def facts(self) -> dict[str, Any]:
        front = facts_of(self.front, "title", "variant", "story", "source")
        return {**front, "table": self.table, **super().facts()}


def _posed(puzzle: Puzzle, on_paper: bool) -> Iterator[Block]:
    """The setting and the questions, on paper each with the room that its kind of answer takes."""
    for number, (blocks, questions) in enumerate(puzzle.stages()):
        if number:
            yield Heading(_FEATURES, new_page=True)
        yield from blocks
        for each in questions:
            yield from [AnswerSpace(each.posed(), each.answer_lines)] if on_paper else each.posed()


def _answered(puzzle: Puzzle, answers: Mapping[str, str | None]) -> Iterator[Block]:
    """The table, and each question with its answer and working."""
    if puzzle.warm_up:
        labels = "; ".join(f"{name} has the label {label}" for name, label in puzzle.warm_up.guess.items())
        yield Text(f"The guesses: {labels}.")
    yield from example_table(puzzle.data, limit=PRINTED_ROWS)
    for question in puzzle.questions:
        yield question.numbered()
        yield from question.worked() if answers[question.id] else [_NOT_COMPUTED]


def _slides(puzzle: Puzzle, answers: Mapping[str, str | None]) -> Iterator[Slide]:
    """The story, and each question followed by its answer on one slide.

    An answer that would give a later question away waits until that has been asked.
    """
    title = puzzle.title
    if puzzle.warm_up:
        yield from puzzle.warm_up.slides(title)
        title += f": {_FEATURES.lower()}"
    story = [*puzzle.front.paragraphs(), *statements(puzzle)]
    yield from slides_of(title, story, examples_in_view(puzzle.data))
    waiting: list[Slide] = []
    for index, question in enumerate(puzzle.questions):
        name = f"{puzzle.front.title}: question {question.id}"
        examples = examples_in_view(puzzle.data, active=question.data.numbers.tolist())
        asked = [question.wording(), *question.option_lines()]
        spaces = (Text(each, tone=Tone.QUIET) for each in definitions([question], puzzle.questions))
        yield Slide(name, [*asked, *spaces], examples)
        answer = question.worked(brief=True) if answers[question.id] else [_NOT_COMPUTED]
        words = [Text(asked[0], tone=Tone.QUIET), *(each for each in answer if type(each) is not Columns)]
        waiting.append(Slide(f"{name}, answered", words, examples))
        waiting += [Slide(f"{name}, pictured", [each]) for each in answer if type(each) is Columns]
        later = [each for each in puzzle.questions[index + 1 :] if answers[each.id]]
        if not any(_gives_away(slide, each) for slide in waiting for each in later):
            yield from waiting
            waiting = []


def _gives_away(slide: Slide, question: Question) -> bool:
    """Whether a slide shows a right answer, perhaps as a list of the tests that make it up."""
    texts = [block for block in slide.blocks[1:] if isinstance(block, Text)]
    lists = (", ".join(str(each) for each in pieces(text) if isinstance(each, Formula)) for text in texts)
    return not question.has_short_key and (
        any(map(question.answer_in, texts)) or any(question.mark(each).right for each in lists if each)
    )


def load_puzzle(source: "str | os.PathLike[str] | Puzzle") -> Puzzle:
    """The puzzle in a file, or the built-in one with a name."""
    if isinstance(source, Puzzle):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a puzzle is a name or the path of a .toml file, not {type(source).__name__}")
    name, path = locate(source)
    with naming(os.fspath(source)):
        text = decode_puzzle(read_file(path)) if path else puzzle_text(name)
    return parse(text, name, path)


def parse(text: str, name: str = "puzzle", path: Path | None = None) -> Puzzle:
    """The puzzle in a text. A mistake is reported with its key and the reason."""
    with naming(name):
        keys = parse_puzzle(text)
        data = read_puzzle(keys)
        data = replace(data, reading=replace(data.reading, source=name, path=path))
        if "positive" in keys and len(data.target.classes) > 2:
            data = as_marked(data)
        front = Front.read(keys, data, others=(*TABLE_KEYS, "questions", "variants", "warm_up"))
        with naming("story"):
            front.paragraphs()
        variants = warm_up = None
        if "variants" in keys:
            with naming("variants"):
                shared = {"rows": len(data)} | ({"space": front.space} if front.space else {})
                variants = Specification.read(shared | _section(keys, "variants"), as_marked(data))
        if "warm_up" in keys:
            with naming("warm_up"):
                warm_up = WarmUp.read(_section(keys, "warm_up"), data)
        return Puzzle(text, front, data, _questions(keys, data), variants, warm_up)


def _section(keys: Mapping[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(keys[name], dict):
        raise InputError(f"start the section with a line [{name}], in single brackets")
    return keys[name]


def _questions(keys: Mapping[str, Any], data: Dataset) -> tuple[Question, ...]:
    sections = keys.get("questions", [])
    if not isinstance(sections, list) or not all(isinstance(section, dict) for section in sections):
        raise InputError("questions: start each question with a line [[questions]], in double brackets")
    shared = {key: keys[key] for key in ("space", "markdown") if key in keys}
    questions: dict[str, Question] = {}
    for number, section in enumerate(sections, 1):
        with naming(f"question {number}"):
            question = read_question(section, data, {"id": number, **shared})
            if not question.id or questions.setdefault(question.id, question) is not question:
                raise InputError(f"id: {question.id!r} is empty or taken; give each question its own")
    return tuple(questions.values())


def setting(puzzle: Puzzle) -> Iterator[Block]:
    """The story and the table, with all else that the answers depend on: values, groups and spaces."""
    yield from puzzle.front.paragraphs()
    yield from example_table(puzzle.data, limit=PRINTED_ROWS)
    yield from statements(puzzle, puzzle.questions)


def statements(puzzle: Puzzle, questions: Sequence[Question] = ()) -> Iterator[Text]:
    """What the table does not show: the positive class, values, groups, the questions' spaces, the source."""
    data = puzzle.data
    values = [_values(feature) for feature in data.domain if not isinstance(feature, BooleanFeature)]
    positive = f"A row is positive if {data.target.name} is {data.target.positive}"
    yield Text(" ".join([f"{positive}. A rule fits if it accepts just the positive rows.", *values]))
    yield from definitions(questions)
    if puzzle.front.source:
        yield Text(f"Source: {puzzle.front.source}", tone=Tone.QUIET)


def definitions(questions: Sequence[Question], others: Sequence[Question] = ()) -> list[Text]:
    """The definition of each space that some questions are about. No example answers them or the `others`."""
    tables = list(dict.fromkeys(each.data for each in (*questions, *others)))
    spaces = dict.fromkeys(space for each in questions for space in each.spaces if space.meaning)
    return [definition(space, tables) for space in spaces]


def _values(feature: Feature) -> str:
    groups = feature.hierarchy if isinstance(feature, CategoricalFeature) else ()
    named = "".join(f"; {group} is {{{listing(members, _LISTED_VALUES)}}}" for group, members in groups)
    return f"{feature.name} is in {{{listing(map(feature.spell, feature.values), _LISTED_VALUES)}}}{named}."
