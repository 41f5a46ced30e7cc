"""Playing in a notebook or the terminal: a puzzle's questions, and the game of guessing a hidden rule."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from hypspace.data import Dataset, Instance
from hypspace.errors import HypspaceError, InputError, listing
from hypspace.limits import check_time, timed
from hypspace.logic import accepts, equivalent
from hypspace.report import Block, Heading, Report, Reportable, Text, Tone, plural, readable
from hypspace.teaching.answers.instances import read_instance, write_instance
from hypspace.teaching.answers.rules import read_conjunction
from hypspace.teaching.kinds.shared import definition
from hypspace.teaching.marks import Mark
from hypspace.teaching.question import Question
from hypspace.teaching.rng import Rng
from hypspace.versions import Space

# What a student is shown, and the questions on it.
Stage: TypeAlias = tuple[Sequence[Block], Sequence[Question]]


class Play(Reportable):
    """A puzzle being played. It shows the table and the present question, and each move returns a report.

    >>> from hypspace import load_puzzle
    >>> play = load_puzzle("enjoysport").play()
    >>> print(play.answer("4 * 3^5 + 1"))
    Right...
    Question 2...
    >>> play.points
    1
    """

    def __init__(self, title: str, stages: Sequence[Stage]) -> None:
        self._title = title
        self._questions: list[Question] = []
        # What is shown, by the index of the first question that it is for.
        self._settings = {}
        for blocks, questions in stages:
            self._settings[len(self._questions)] = blocks
            self._questions += questions
        self.attempts: list[Mark] = []
        self._index = self._hints_seen = 0

    @property
    def finished(self) -> bool:
        """Whether no question is left."""
        return self._index == len(self._questions)

    @property
    def question(self) -> Question:
        """The question that is being asked."""
        if self.finished:
            raise InputError("no question is left; call the puzzle's play() to start again")
        return self._questions[self._index]

    @property
    def points(self) -> float:
        """The points so far. The best attempt at each question counts."""
        best = {mark.question: mark.points for mark in sorted(self.attempts, key=lambda mark: mark.points)}
        return round(sum(best.values()), 2)

    def answer(self, answer: object) -> Report:
        """Mark an answer, and go on if it is right. One that is not understood costs no attempt."""
        mark = self.question.mark(answer)
        if mark.needs_review:
            reply = (mark.line(), Text("That costs no attempt."))
            return self._go_on(*reply) if self.question.kind == "open" else _said(*reply)
        self.attempts.append(mark)
        # A guess that counts for nothing is made once.
        return self._go_on(mark.line()) if mark.right or not self.question.points else _said(mark.line())

    def hint(self) -> Report:
        """The next hint."""
        hints = self.question.hints
        if self._hints_seen == len(hints):
            return _said("There are no more hints; solve shows the answer.")
        self._hints_seen += 1
        return _said(Text(f"Hint {self._hints_seen} of {len(hints)}: ", hints[self._hints_seen - 1]))

    def solve(self) -> Report:
        """Show the answer with its working, and go on."""
        return self._go_on(*self.question.worked())

    def skip(self) -> Report:
        """Go on without an answer."""
        return self._go_on(Text(f"Question {self.question.id} is skipped."))

    def score(self) -> Iterator[Block]:
        """The points and attempts so far."""
        total = plural(sum(each.points for each in self._questions), "point")
        yield Text(f"You have {self.points:g} of {total}.", apart=True)
        yield Text(f"You used {plural(len(self.attempts), 'attempt')}.")

    def report(self) -> Report:
        setting = self._settings[max(start for start in self._settings if start <= self._index)]
        return _said(Heading(self._title), *setting, *self._present())

    def _present(self) -> Iterator[Block]:
        return self.score() if self.finished else iter(self.question.posed())

    def _go_on(self, *said: Block) -> Report:
        self._index, self._hints_seen = self._index + 1, 0
        return _said(*said, *self._settings.get(self._index, ()), *self._present())

    def __repr__(self) -> str:
        return str(self.report())


class Game:
    """The search for a hidden hypothesis by asking for labels (Angluin, 1988).

    `left` holds the hypotheses that fit the labels told so far, and the score is the number of those labels.
    A wrong guess is answered with a label, so it costs one too.
    """

    def __init__(self, space: Space, table: Dataset, seed: int = 0) -> None:
        """Hide a hypothesis of a space over a table's features. The table's rows play no part."""
        self.space, self.domain, self.won = space, table.domain, False
        self.left = self._whole = space.fit(table.take([]))
        with timed("hiding a rule"):
            self.hidden = Rng(seed).member(space, table.domain)

    def opening(self) -> Report:
        """What the player is told at the start."""
        space, domain = self.space, self.domain
        features = "; ".join(f"{each.name}: {listing(map(each.spell, each.values))}" for each in domain)
        return _said(
            Text(f"One of {readable(self.left.count)} {space.noun(2)} is hidden. ", definition(space)),
            f"The features are {listing(domain.names, len(domain)) if domain.is_boolean else features}.",
            f"An instance is written as {write_instance(next(domain.instances()), domain)}.",
            "Type an instance to see its label, guess RULE, hint or quit.",
        )

    def turn(self, line: str) -> Report:
        """The reply to a typed line. One that is not understood costs nothing."""
        word, _, rest = line.partition(" ")
        try:
            if line.lower() == "hint":
                return _said(self._hint())
            if word.lower() != "guess":
                return _said(self._tell(read_instance(line.removeprefix("ask "), self.left.data)))
            wrong_on = equivalent(read_conjunction(rest, self.left.data), self.hidden, self.domain).differ_on
            self.won = wrong_on is None
            return _said() if wrong_on is None else _said("No, your rule fails here:", self._tell(wrong_on))
        except HypspaceError as error:
            advice = "" if word.lower() in ("hint", "guess") else ". To name a rule, start with guess"
            return _said(f"That costs nothing: {error}{advice}")

    def _hint(self) -> str:
        if (query := self.left.best_query(limit=1)) is None:
            return "Only one is left, so no label can tell you more. Guess it."
        split = f"{readable(query.positive)} to {readable(query.negative)}"
        return f"Halving would ask {write_instance(query.instance, self.domain)}, which splits them {split}."

    def _tell(self, instance: Instance) -> Text:
        """Tell the label of an instance, and how many hypotheses that leaves."""
        left = self.left.add(instance, is_positive := accepts(self.hidden, self.domain, instance))
        label = Text(left.data[-1].label, tone=Tone.of(is_positive))
        count = f"{readable(left.count)} {self.space.noun(left.count)}"
        self.left = left
        return Text(f"{write_instance(instance, self.domain)} is labelled ", label, f". {count} left.")

    @timed("playing by halving")
    def halving_score(self) -> int:
        """How many labels it takes to leave one hypothesis, if each query splits the rest most evenly."""
        left = self._whole
        while query := left.best_query(limit=1):
            check_time()
            left = left.add(query.instance, accepts(self.hidden, self.domain, query.instance))
        return len(left.data)

    def ending(self) -> Report:
        """The hidden rule, and the score beside halving's."""
        halving = f"takes {self.halving_score()} to be sure."
        if not self.won:
            return _said(Text("It was ", self.hidden.formula(), f". Halving {halving}"))
        luck = f", with {readable(self.left.count)} still possible" if self.left.count > 1 else ""
        score = f". You took {plural(len(self.left.data), 'label')}{luck}; halving {halving}"
        return _said(Text(Text("Right", tone=Tone.POSITIVE), ": ", self.hidden.formula(), score))


def _said(*blocks: Block | str) -> Report:
    return Report("", tuple(Text(each) if isinstance(each, str) else each for each in blocks))
