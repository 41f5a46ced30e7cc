"""What a setter should know before handing a puzzle out: ties, false premises, leaks and unfair variants."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import tomli_w

from hypspace.data import MISSING, CategoricalFeature, Dataset, DatasetResult, NumericFeature
from hypspace.errors import HypspaceError, TimeLimitError, listing
from hypspace.limits import timed
from hypspace.report import Block, Record, Table, Text, Tone, facts_of, plural
from hypspace.sources.columns import obvious_positive
from hypspace.sources.loading import TABLE_KEYS, parse_puzzle, puzzle_doubts
from hypspace.teaching.kinds.polls import OpenText
from hypspace.teaching.kinds.shared import contradiction
from hypspace.teaching.marks import Caveat
from hypspace.teaching.puzzle import Puzzle, load_puzzle
from hypspace.teaching.question import Question
from hypspace.teaching.specification import MEASURES, Specification

# Variants that `lint` draws to see whether they are fair.
SAMPLED_VARIANTS = 24


@dataclass(frozen=True)
class LintWarning(Record):
    """A warning about a question, or about the whole puzzle if `question` is None."""

    question: str | None
    kind: str
    text: str
    intended: bool = False


@dataclass(frozen=True, repr=False)
class Lint(DatasetResult):
    """True if every warning is one that the file says is intended, or is advice on its variants."""

    title = "Warnings about a puzzle"

    data: Dataset
    warnings: tuple[LintWarning, ...]

    @property
    def passes(self) -> bool:
        return all(each.intended or each.kind in ("same-answer", "uneven-work") for each in self.warnings)

    def __bool__(self) -> bool:
        return self.passes

    def blocks(self) -> Iterator[Block]:
        if not self.warnings:
            yield Text("no warnings", tone=Tone.POSITIVE)
            return
        intended = sum(each.intended for each in self.warnings)
        amount = "all" if intended == len(self.warnings) else intended or "none"
        yield Text(f"{plural(len(self.warnings), 'warning')}, {amount} intended", tone=Tone.of(self))
        rows = [
            [each.question or "all", f"{each.kind} (intended)" if each.intended else each.kind, each.text]
            for each in self.warnings
        ]
        yield Table(["question", "kind", "warning"], rows)
        if kinds := [each.kind for each in self.warnings if not each.intended and each.kind != "fault"]:
            advice = f'To accept a warning, name its kind, as in intended = ["{kinds[0]}"].'
            yield Text(advice, tone=Tone.QUIET)

    def facts(self) -> dict[str, Any]:
        return facts_of(self, "passes", "warnings")


def lint(puzzle: str | os.PathLike[str] | Puzzle) -> Lint:
    """Look over a puzzle. Each question has the time limit to itself.

    >>> lint("restaurant").warnings[1]
    LintWarning(question='4', kind='tie', text='ties allow 28 trees; each passes', intended=True)
    """
    puzzle = load_puzzle(puzzle)
    keys = parse_puzzle(puzzle.text)
    found = [LintWarning(None, *each, each.kind in puzzle.front.intended) for each in _on_table(puzzle, keys)]
    for question in puzzle.questions:
        caveats = _on_question(puzzle, question, keys.get("values", {}))
        found += [LintWarning(question.id, *each, each.kind in question.intended) for each in caveats]
    return Lint(puzzle.data, (*found, *variant_warnings(puzzle)))


def _on_table(puzzle: Puzzle, keys: dict[str, Any]) -> Iterator[Caveat]:
    data = puzzle.data
    if not puzzle.questions:
        yield Caveat("fault", "there are no questions; start one with a line [[questions]]")
    if data.contradictions():
        yield Caveat("premise", contradiction(data))
    positive = data.target.require_positive()
    is_guess = len(data.target.classes) > 1 and obvious_positive(data.target.classes) != positive
    if is_guess and "positive" not in keys:
        yield Caveat("convention", f"{positive} is taken as the positive class; say so with the key positive")
    for doubt in puzzle_doubts(keys):
        keyed = [each for each in doubt.choices if each.options and each.options.keys() <= TABLE_KEYS.keys()]
        ways = " or ".join(tomli_w.dumps(each.options).replace("\n", " ").strip() for each in keyed)
        advice = f"Say so, with {ways}" if ways else "If it is read wrongly, change the table"
        yield Caveat("convention", f"{doubt.question} {advice}")
    with_missing = [feature.name for feature in data.domain if MISSING in feature.values]
    if with_missing and "missing" not in keys:
        yield Caveat("convention", f"? is a value of {listing(with_missing)}; say so with the key missing")


def _on_question(puzzle: Puzzle, question: Question, declared: Collection[str]) -> Iterator[Caveat]:
    if question.partial and type(question).credit is Question.credit:
        yield Caveat("fault", f"a question of kind {question.kind} has no partial credit")
    if question.vary and not puzzle.variants:
        yield Caveat("fault", "vary draws anew for each variant, but there is no [variants] section")
    if isinstance(question, OpenText):
        return
    try:
        mark = question.mark(str(question.key))
        if not mark.right:
            yield Caveat("fault", f"even its own key does not pass: {mark.reason}")
        if question.key.absence and not getattr(question, "or_none", False):
            yield Caveat("premise", f"{question.key.absence}; if that is meant, set or_none = true")
        if question.depends_on_values:
            yield from (Caveat("convention", text) for text in _unstated(question.table, declared))
        with timed("looking for ties"):
            caveats = [*(() if question.key.absence else question.doubts()), *leaks(puzzle, question)]
        yield from caveats
    except HypspaceError as error:
        yield Caveat("fault", str(error))


def _unstated(table: Dataset, declared: Collection[str]) -> Iterator[str]:
    """Values that a student could not tell from the table alone."""
    for feature, codes in zip(table.domain, table.codes.T, strict=True):
        if feature.name in declared:
            continue
        if isinstance(feature, NumericFeature):
            yield f"rules are told apart only on the table's values of {feature.name}; declare its range"
        elif isinstance(feature, CategoricalFeature) and len(set(codes.tolist())) == 1:
            yield f"{feature.name} shows one value, so it gets one more; declare its values"


def leaks(puzzle: Puzzle, question: Question) -> Iterator[Caveat]:
    """Each text that gives away a right answer to a question."""
    texts = {} if question.has_short_key else {"the story": Text(puzzle.story)}
    for each in [question] if question.has_short_key else puzzle.questions:
        whose = "its own" if each is question else f"question {each.id}'s"
        texts |= {f"{whose} wording": each.wording(), f"{whose} example": each.form_text()}
        texts |= {f"{whose} hint {number}": hint for number, hint in enumerate(each.hints, 1)}
    for place, text in texts.items():
        if shown := question.answer_in(text):
            yield Caveat("leak", f"{place} shows a right answer: {shown}")


# The key of `[variants]` that measures the work of a kind of question.
_WORK = {
    "specific": "s_size",
    "general": "g_size",
    "tree": "leaves",
    "smallest-tree": "leaves",
    "dnf": "terms",
}
# With fewer tables, "most of them" says nothing. With fewer rows, a single positive one is no accident.
_LEAST_TABLES, _LEAST_ROWS = 4, 6
# So many of the commonest keys are tried as an answer on every table.
_TRIED_KEYS = 2


def variant_warnings(puzzle: Puzzle) -> list[LintWarning]:
    """The warnings about a sample of a puzzle's variants, if it has any."""
    if puzzle.variants is None:
        return []
    try:
        variants = [puzzle.variant(0)]
        with suppress(TimeLimitError), timed("drawing a sample of variants"):
            for seed in range(1, SAMPLED_VARIANTS):
                variants.append(puzzle.variant(seed))
    except HypspaceError as error:
        return [LintWarning(None, "fault", f"no variant can be made: {error}")]
    return list(unfairness(puzzle, variants))


def unfairness(puzzle: Puzzle, variants: Sequence[Puzzle]) -> Iterator[LintWarning]:
    """Each warning about some variants of a puzzle."""
    spec, intended = puzzle.variants, puzzle.front.intended
    if spec is None or len(variants) < _LEAST_TABLES:
        return
    if spec.positives is None and spec.rows >= _LEAST_ROWS:
        positives = Counter(int(variant.data.positive.sum()) for variant in variants)
        for label, tables in (("positive", positives[1]), ("negative", positives[spec.rows - 1])):
            if 5 * tables >= len(variants):
                found = f"{tables} of {len(variants)} tables have a single {label} row"
                advice = f'for balance, set positives = "2..{spec.rows - 2}" under [variants]'
                yield LintWarning(None, "uneven-work", f"{found}; {advice}", "uneven-work" in intended)
    for model, *questions in zip(puzzle.questions, *(each.questions for each in variants), strict=True):
        # These have nothing to do with the table.
        if model.kind in ("choice", "formula", "open"):
            continue
        # A key that cannot be worked out is reported where the keys are made.
        with suppress(HypspaceError):
            for kind, text in (*_same_answer(questions, spec), *_uneven_work(questions, spec)):
                yield LintWarning(model.id, kind, text, kind in (*intended, *model.intended))


def _same_answer(questions: Sequence[Question], spec: Specification) -> Iterator[Caveat]:
    for answer, _ in Counter(str(each.key) for each in questions).most_common(_TRIED_KEYS):
        # An answer may be right on a table whose key is another, so it is marked, not compared.
        right = sum(bool(each.mark(answer).right) for each in questions)
        if 2 * right > len(questions):
            text = f"the answer {answer} is right on {right} of {len(questions)} tables, so it can be copied"
            if questions[0].kind == "count" and len(spec.fit or ()) < 2:
                text += '; let it vary, as with fit = "2..6"'
            yield Caveat("same-answer", text)
            return


def _uneven_work(questions: Sequence[Question], spec: Specification) -> Iterator[Caveat]:
    key = _WORK.get(questions[0].kind)
    # A DNF of a given rule is the same work on every table.
    if key is None or getattr(spec, key) or getattr(questions[0], "rule", None) is not None:
        return
    sizes = sorted(MEASURES[key].of(each.data, getattr(each, "space", None)) for each in questions)
    least, most = sizes[0], sizes[-1]
    if most >= max(2 * least, least + 2):
        found = MEASURES[key].phrase.format(f"{least} on some tables and {most} on others")
        advice = f"to even it out, set {key} = {sizes[len(sizes) // 2]} under [variants]"
        yield Caveat("uneven-work", f"{found}; {advice}")
