"""Reading a spreadsheet of answers, as a platform or a lecturer has laid it out.

The names of columns are in the site's language, so a platform is known by its layout:

- Moodle has a grade such as `Grade/3.00`, and then `Response 1`, perhaps between `Question 1` and
  `Right answer 1`.
- Canvas's classic quizzes have `8123: wording`, and then a column that is headed by its points.
- Canvas's New Quizzes have the same two columns before each question's wording, and the same two after it.
- Forms have each question's title. Microsoft's start with a count of the rows and two times.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise

from hypspace.errors import InputError, listing
from hypspace.homework.answers import MOODLE_BLANK, Answer, Origin
from hypspace.homework.roster import ColumnRole, Row, Spreadsheet, is_only_about, listed, read_number
from hypspace.homework.times import Time, TimeColumn, has_clock, is_time
from hypspace.report import plural
from hypspace.sources.cells import folded
from hypspace.teaching.question import Question

# What opens the second row of a gradebook.
POINTS_POSSIBLE = "Points Possible"
_PREFIX = r"(?:q(?:uestion)?\.?|answer)[\s_]*"
# What follows the id in `Question 1. How many…`, `1) Give S`, or `Question 1 (2 points)`.
_WORDING = r"(?:[.:)](?:\s|$|(?=[^\W\d]))|\s+[-–—:(]|(?:\s+[^\W\d]\S*){3}).*"
# Some words, a number, and the rest.
_NUMBERED = re.compile(r"(\D{0,30}?)(\d+(?:\.\d+)?)(\D.*)?")
_RESPONSE = re.compile(r"(response|antwort|réponse|respuesta) \S+")
_MOODLE_GRADE = re.compile(r"\D+/\d+([.,]\d+)?")
_CANVAS = re.compile(r"(\d+): ?(.*)", re.DOTALL)
_NUMBER = re.compile(r"\d+([.,]\d+)?")
# A form in quiz mode adds columns such as `Question 1 [Score]`.
_OF_A_QUIZ = re.compile(r"(.*\S) ?\[([^\[\]]+)\]")
# The columns of a sheet with a row for each answer.
_LONG = {"question", "answer"}
_NO_QUESTION = (ColumnRole.NAME, ColumnRole.EMAIL, ColumnRole.SCORE)


@dataclass(eq=False)
class Submission:
    """One row or file that a student handed in, with its answers by question.

    `details` are its other cells by column. `times` has one for each column of times.
    """

    where: str
    answers: dict[str, Answer]
    details: dict[int, str] = field(default_factory=dict)
    times: tuple[Time, ...] = ()
    attempt: float | None = None
    is_finished: bool = True


class Export:
    """The submissions in a sheet with a column for each question, or the columns `question` and `answer`.

    `asked` are the questions that it has a place for. `columns` may say whose each row is, and the `strange`
    ones could also hold answers. `name` opens the place of each row, where several files are read together.
    """

    def __init__(self, sheet: Spreadsheet, questions: Sequence[Question], name: str) -> None:
        self._sheet, self._questions, self._name = sheet, questions, name
        self._header = list(map(folded, sheet.header))
        if not sheet.rows:
            raise InputError("it has no answers; give a header, and then a row for each student")
        if is_gradebook(sheet) or {"out of", "points", "check"} <= {*self._header}:
            kind = "a gradebook" if is_gradebook(sheet) else "a review file"
            raise InputError(f"it is {kind}; give the file of the students' answers")
        self.is_long, self.notes = {*self._header} >= _LONG, list(sheet.notes)
        self._origin, self._answers, self._details, self._suspects = self._layout()
        for first, second in combinations(sorted(self._answers), 2):
            if self._answers[first] == self._answers[second]:
                names = f"{sheet.header[first][:40]!r} and {sheet.header[second][:40]!r}"
                raise InputError(f"two columns are named after one question ({names}); keep one")
        self._times = {i: TimeColumn(sheet.column(i)) for i in self._details if self._holds_times(i)}
        self._attempt = next(filter(self._counts_attempts, self._details), None)
        skipped = {*self._times, self._attempt}
        if {1, 2} <= self._times.keys() and all(map(str.isdecimal, sheet.column(0))):
            # This is the `ID` of Microsoft Forms, which only counts the rows.
            skipped.add(0)
        others = sorted({*self._details, *self._suspects} - skipped)
        self.columns = {i: sheet.header[i] for i in others if sheet.header[i] or any(sheet.column(i))}
        self.strange = list(filter(self._may_hold_answers, self.columns))
        self.submissions = [self._submission(row) for row in sheet.rows if not self._is_no_attempt(row)]
        self.asked = {*self._answers.values(), *(name for row in self.submissions for name in row.answers)}

    def _layout(self) -> tuple[Origin, dict[int, str], Sequence[int], Sequence[int]]:
        """The platform, the question in each column of answers, the details and the suspects.

        Details are columns that could tell about the student. Suspects could hold an unrecognised question.
        """
        header, names, questions = self._sheet.header, self._header, self._questions
        if self.is_long:
            others = [index for index, name in enumerate(names) if name not in _LONG]
            return Origin.SPREADSHEET, {}, others, others
        if titles := _canvas_titles(header):
            named = {index: _question_titled(title, questions) for index, title in titles.items()}
            points = [read_number(header[index + 1]) or 0 for index in titles]
            worth = [question.points for question in questions]
            if None in named.values() and points != worth and sorted(points) == sorted(worth):
                raise InputError(
                    "the quiz's points are the puzzle's in another order; put the number before each "
                    f"question's text in the header, as in '8123: Question {questions[0].id}. …'"
                )
            is_classic = any(_CANVAS.fullmatch(header[index]) for index in titles)
            details = range(min(titles) if is_classic else min(titles) - 2)
            columns = self._paired(named, is_moodle=False)
            return Origin.CANVAS, columns, details, [index for index in titles if index not in columns]
        if any(re.fullmatch(r"\D+\d+ /\d+[.,]\d+", name) for name in header):
            raise InputError("it is Moodle's report of grades; download the report named Responses")
        grade = next((index for index, name in enumerate(names) if _MOODLE_GRADE.fullmatch(name)), None)
        if families := _moodle_families(header):
            quiz = _moodle_responses(self._sheet, families)
            named = {index: question_named(number, questions) for index, number in quiz.items()}
            numbers = {i: found[2] for i, name in enumerate(names) if (found := _NUMBERED.fullmatch(name))}
            others = [i for i in range(len(names)) if i not in named and numbers.get(i) not in quiz.values()]
            suspects = [index for index in others if index > (min(named) if grade is None else grade)]
            return Origin.MOODLE, self._paired(named, is_moodle=True), others, suspects
        columns, is_moodle = _named_columns(header, questions), grade is not None
        if not columns and (columns := _numbered_columns(header, questions)):
            # With nothing but a word and a number, this may be Moodle's export of a quiz that gives no grade.
            is_moodle |= len({re.sub(r"[\d.]", "", header[index]) for index in columns}) == 1
        if not columns:
            raise InputError(
                f"no column is named after a question; start each title with its question's number, as in "
                f"'{questions[0].id}. …', or make the first row: student, {listing(q.id for q in questions)}"
            )
        others = [index for index in _own_columns(header) if index not in columns]
        suspects = [index for index in others if grade is None or index > grade or index > min(columns)]
        return Origin.MOODLE if is_moodle else Origin.SPREADSHEET, columns, others, suspects

    def _paired(self, named: dict[int, str | None], is_moodle: bool) -> dict[int, str]:
        """A quiz's columns paired with our questions: by name, or in order if there are equally many."""
        ids, has_unnamed = [question.id for question in self._questions], None in named.values()
        columns = {index: question for index, question in named.items() if question}
        in_order = dict(zip(named, ids, strict=False))
        if has_unnamed and len(named) == len(ids) and (is_moodle or columns.items() <= in_order.items()):
            pairs = [f"{name} is {self._sheet.header[index][:30]!r}" for index, name in in_order.items()]
            self.notes += listed("The quiz's questions were taken in order", pairs)
            return in_order
        # Moodle's numbers only count, so one question more may have moved all the others.
        if not columns or (has_unnamed and is_moodle):
            raise InputError(
                f"the quiz has {plural(len(named), 'question')} and the puzzle {len(ids)}, so they cannot "
                f"be paired; delete the columns of other questions, or name ours Response {ids[0]} and so on"
            )
        return columns

    def _holds_times(self, index: int) -> bool:
        # While a question has no column, bare dates could be its fractions, after a spreadsheet.
        needs_clock = 0 < len(self._answers) < len(self._questions)
        filled = [cell for cell in self._sheet.column(index) if cell not in ("", MOODLE_BLANK)]
        times = [cell for cell in filled if is_time(cell) and (has_clock(cell) or not needs_clock)]
        return bool(times) and 2 * len(times) >= len(filled)

    def _counts_attempts(self, index: int) -> bool:
        """Canvas has the attempt's number just before the first question."""
        is_placed = self._origin is Origin.CANVAS and index == self._details[-1]
        if is_placed and any(column < index for column in self._times):
            return all(map(_NUMBER.fullmatch, self._sheet.column(index)))
        return self._header[index] == "attempt"

    def _may_hold_answers(self, index: int) -> bool:
        name = self._header[index]
        if index not in self._suspects or name == "variant" or is_only_about(name, _NO_QUESTION):
            return False
        # A platform may have emptied every cell.
        return any(self._sheet.column(index)) or self._origin is not Origin.SPREADSHEET

    def _is_no_attempt(self, row: Row) -> bool:
        """Moodle can list the students who never started, with `-` for the times and the answers."""
        details = [row.cells[index] for index in self._details]
        if self._origin is not Origin.MOODLE or MOODLE_BLANK not in details:
            return False
        answers = {row.cells[index] for index in self._answers}
        return answers == {MOODLE_BLANK} and not any(map(is_time, details))

    def _submission(self, row: Row) -> Submission:
        where, origin = f"{self._name} line {row.line}".lstrip(), self._origin
        details = {index: row.cells[index] for index in self.columns}
        times = tuple(Time(row.cells[index], column) for index, column in self._times.items())
        attempt = None if self._attempt is None else read_number(row.cells[self._attempt])
        # The time of the end follows that of the start, and is `-` until there is one.
        after_times = [row.cells[index + 1] for index in self._times if index + 1 in self._details]
        is_finished = origin is not Origin.MOODLE or MOODLE_BLANK not in after_times[:1]
        columns, doubt = self._answers, "" if is_finished else "the attempt was never finished"
        if self.is_long:
            label = row.cells[self._header.index("question")]
            if not (question := question_named(label, self._questions)):
                unknown = Answer("", doubt=f"{where} names no question: {label[:20]!r}", where=where)
                return Submission(where, {each.id: unknown for each in self._questions}, details)
            columns = {self._header.index("answer"): question}
        if self._sheet.overflows(row):
            doubt = f"{where} has more cells than the header; quote answers that hold commas"
        answers = {}
        for index, name in columns.items():
            # The last cell of a short row may itself be cut.
            cut = f"{where} was cut short" if row.width <= min(index + 1, max(columns)) else ""
            may_be_emptied = not row.cells[index] and origin is not Origin.SPREADSHEET
            stamp = f"{attempt} {listing(each.text for each in times)}" if may_be_emptied else ""
            answers[name] = Answer(row.cells[index], origin, doubt or cut, stamp, where)
        return Submission(where, answers, details, times, attempt, is_finished)


def is_gradebook(sheet: Spreadsheet) -> bool:
    """Whether a sheet is a gradebook that this or an earlier release wrote."""
    if any(re.fullmatch(r"total of \d+", name) for name in sheet.header):
        return True
    return "status" in sheet.header and sheet.column(0)[:1] == [POINTS_POSSIBLE]


def header_score(questions: Sequence[Question], cells: Sequence[str]) -> int:
    """A title such as `Points;1` can look like a question's column, so a student's column counts too."""
    if any(is_time(cell) or re.fullmatch(r"\S+@\S+", cell) for cell in cells):
        return 0
    if {*map(folded, cells)} >= _LONG or _canvas_titles(cells) or _moodle_families(cells):
        return 4
    if _named_columns(cells, questions) or _numbered_columns(cells, questions):
        return 1 + (len(cells) > 1) + any(map(is_only_about, cells))
    return 0


def question_named(name: str, questions: Sequence[Question]) -> str | None:
    """The question that `2`, `Q2` or `Question 2` stands for."""
    ids = [question.id for question in questions]
    plain = folded(unicodedata.normalize("NFKC", name))
    # A program that took the ids for numbers writes 2 as 2.0, and in some countries 1.2 as 1,2.
    as_number = plain.removesuffix(".0").replace(",", ".")
    spellings = (folded(name), re.sub(f"^{_PREFIX}", "", plain), as_number)
    alike = (each for spelling in spellings for each in ids if folded(each) == spelling)
    return name if name in ids else next(alike, None)


def _question_titled(name: str, questions: Sequence[Question]) -> str | None:
    """The question of a title that is its id, that starts with it, or that is its wording."""
    if named := question_named(name, questions):
        return named
    title = folded(name)
    for question in sorted(questions, key=lambda each: -len(each.id)):
        if re.fullmatch(f"(?:{_PREFIX})?{re.escape(folded(question.id))}{_WORDING}", title):
            return question.id
    worded = [
        each.id for each in questions if len(title) > 9 and title.startswith(folded(str(each.wording())))
    ]
    return worded[0] if len(worded) == 1 else None


def _own_columns(header: Sequence[str]) -> list[int]:
    """The columns, less those that add to another, as `Question 1 [Score]` and `Points - Question 1` do."""

    def adds_to_another(name: str) -> bool:
        if found := _OF_A_QUIZ.fullmatch(name):
            return found[1] in header or folded(found[2]) in ("score", "feedback")
        return name.partition(" - ")[2] in filter(None, header)

    return [index for index, name in enumerate(header) if not adds_to_another(name)]


def _named_columns(header: Sequence[str], questions: Sequence[Question]) -> dict[int, str]:
    """The columns that name their question. A bare id goes before a title that only starts with it."""
    own = _own_columns(header)
    exact = {index: question for index in own if (question := question_named(header[index], questions))}
    titled = {index: question for index in own if (question := _question_titled(header[index], questions))}
    return {index: question for index, question in titled.items() if question not in exact.values()} | exact


def _numbered_columns(header: Sequence[str], questions: Sequence[Question]) -> dict[int, str]:
    """The only columns that have the same word before each question's id, as `Frage 1`, `Frage 2` have."""
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for index in _own_columns(header):
        if found := _NUMBERED.fullmatch(folded(header[index])):
            families[found[1]][index] = found[2]
    ids = sorted(question.id for question in questions)
    complete = [family for family in families.values() if sorted(family.values()) == ids]
    return complete[0] if len(complete) == 1 else {}


def _canvas_titles(header: Sequence[str]) -> dict[int, str]:
    """The wording of each Canvas question, by its column. Canvas's own number is none of our ids."""
    titles, is_classic = {}, False
    for index, (name, after) in enumerate(pairwise(header)):
        if (found := _CANVAS.fullmatch(name)) and (not after or _NUMBER.fullmatch(after)):
            titles[index] = found[2]
            is_classic |= len(found[1]) > 2 or "section" in map(folded, header)
        elif _NUMBER.fullmatch(after):
            # A lecturer may have retyped the title.
            titles[index] = name
    if is_classic:
        return titles
    frames = {i: (*header[i - 2 : i], *header[i + 1 : i + 3]) for i in range(2, len(header) - 2)}
    return {
        index: header[index]
        for index, frame in frames.items()
        if frame[:2] == ("ItemID", "ItemType")
        or (len({*frame} - {""}) == 4 and frame in (frames.get(index - 5), frames.get(index + 5)))
    }


def _moodle_families(header: Sequence[str]) -> list[dict[int, str]]:
    """Moodle's wordings, responses and right answers: for each of those, the number in each of its columns.

    Where the header names them in a language that we know, that is only the responses.
    """
    names = list(map(folded, header))
    if responses := {i: name.split()[1] for i, name in enumerate(names) if _RESPONSE.fullmatch(name)}:
        return [responses]
    grade = next((i for i, name in enumerate(names) if _MOODLE_GRADE.fullmatch(name)), len(names))
    families: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for index, name in enumerate(names[grade + 1 :], grade + 1):
        if found := _NUMBERED.fullmatch(name):
            families[found[1], found[3]][index] = found[2]
    numbers = {tuple(family.values()) for family in families.values()}
    return list(families.values()) if len(numbers) == 1 else []


def _moodle_responses(sheet: Spreadsheet, families: Sequence[dict[int, str]]) -> dict[int, str]:
    """The responses stand between the other two. Beside only one of them, they are what varies."""
    if len(families) % 2:
        return families[len(families) // 2]
    varying = [each for each in families if any(len({*sheet.column(i)} - {MOODLE_BLANK}) > 1 for i in each)]
    if len(varying) != 1:
        names = listing(sheet.header[min(family)] for family in families)
        raise InputError(f"it is not clear which of {names} holds the responses; download only those")
    return varying[0]
