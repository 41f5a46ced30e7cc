"""Marking an answer that may not be what the student typed.

On its way here an answer may have passed through a platform, which erases what looks like HTML, and through a
spreadsheet, which takes text for numbers and dates. A mark that this could have changed goes to review.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from html import unescape

from hypspace.data import NumericFeature
from hypspace.homework.times import from_serial
from hypspace.teaching.marks import Mark
from hypspace.teaching.question import Question

# Moodle writes this for no answer, and in every cell of a student who made no attempt.
MOODLE_BLANK = "-"

_ESSAY = re.compile(r"<(p|div|pre|ul|ol)\b[^<>]*>.*</(p|div|pre|ul|ol)>", re.DOTALL)
_LINE_END = re.compile(r"(?:<br\b[^<>]*>|</(?:p|div|pre|li)>)\n?")
_PLAIN_TAG = re.compile(r"</?(?:p|div|pre|ul|ol|li|span|strong|em|b|i|u|code|sub)\b[^<>]*>")
# What a spreadsheet makes of 5/16, and of a number with more than 15 digits.
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{2,4})([ T][\d:]+( [AP]M)?)?|\d\d/0\d")
_ROUNDED = re.compile(r"\d([.,]\d+)?[Ee]\+\d+|\d{15}0+")
# What is left of a list such as {<a, ?>, <?, b>}.
_GAP_IN_LIST = re.compile(r"(^|[{\[(;,=:])\s*([;,}\])]|$)|\b(and|or)$")


class Origin(Enum):
    """What an answer has passed through. An export from a platform may have been in a spreadsheet too."""

    SAVED_FILE = auto()
    SPREADSHEET = auto()
    CANVAS = auto()
    MOODLE = auto()


@dataclass(frozen=True)
class Answer:
    """A cell of answers. With a `doubt`, a person has to mark it, whatever it says.

    `stamp` tells the empty cells of different attempts apart, since each may have held something else.
    """

    cell: str
    origin: Origin = Origin.SAVED_FILE
    doubt: str = ""
    stamp: str = ""
    where: str = field(default="", compare=False)
    may_be_anothers: bool = False

    @property
    def text(self) -> str:
        """What the cell says. An essay's HTML is turned back into text, unless it holds more than that.

        >>> Answer("<p>2<sup>9</sup> &lt; 600</p>", Origin.CANVAS).text
        '2^(9) < 600'
        """
        if self.origin is Origin.MOODLE and self.cell == MOODLE_BLANK:
            return ""
        if not _ESSAY.fullmatch(self.cell):
            return self.cell
        text = _PLAIN_TAG.sub("", _LINE_END.sub("\n", self.cell))
        return unescape(text.replace("<sup>", "^(").replace("</sup>", ")")).replace("\xa0", " ").strip()

    def may_be_emptied(self, question: Question) -> bool:
        """Whether a platform may have erased all of the answer. Only Moodle tells that from no answer."""
        if self.cell or self.doubt:
            return False
        return self.origin is Origin.MOODLE or (self.origin is Origin.CANVAS and _takes_brackets(question))

    def mark(self, question: Question) -> Mark:
        """The answer's mark, which waits for review unless it is certain."""
        # A student reads the mark, and must not see a classmate's answer in it.
        mark = question.mark("" if self.may_be_anothers else self.text)
        if reason := self.doubt or next(self._doubts(question, mark), ""):
            return waiting(mark, reason)
        return mark

    def _doubts(self, question: Question, mark: Mark) -> Iterator[str]:
        if self.may_be_emptied(question):
            yield f"the cell is empty, but {self.origin.name.title()} erases an answer between < and >"
        if self.origin is Origin.SAVED_FILE or question.kind == "open":
            return
        if self.cell == MOODLE_BLANK and not self.text and question.read_back(self.cell).understood:
            yield "Moodle writes - for no answer, but here it could be the negative label; see the attempt"
        if _DATE.fullmatch(self.text):
            yield "it looks like a date, which a spreadsheet makes of a fraction such as 5/16"
        is_stripped = self.origin is not Origin.SPREADSHEET
        if is_stripped and self.text and _GAP_IN_LIST.search(self.text) and _takes_brackets(question):
            yield f"it has a gap, and {self.origin.name.title()} erases what stands between < and >"
        if mark.right or mark.needs_review or not self.text:
            return
        if _ROUNDED.fullmatch(self.text):
            yield "it is wrong as it stands, but a spreadsheet may have rounded it"
        for typed in _before_a_spreadsheet(self.text, question):
            if question.mark(typed).points > mark.points:
                yield f"it is wrong as it stands, but a spreadsheet may have made it out of {typed}"
        if is_stripped and _may_be_remains(self.text, question):
            yield f"it is wrong as it stands, but {self.origin.name.title()} may have erased a part after <"


@dataclass(frozen=True)
class Entry:
    """What a student handed in for one question. If it may be any of several answers, `doubt` says why."""

    answers: tuple[Answer, ...] = (Answer(""),)
    doubt: str = ""

    @property
    def text(self) -> str:
        """The answer, or else each with its place."""
        if len(self.answers) == 1:
            return self.answers[0].text
        return "\n".join(f"{each.where}: {each.text or '(no answer)'}" for each in self.answers)

    def mark(self, question: Question, syntax: bool) -> Mark:
        """The mark of the answer that counts. Which one that is does not matter if all earn the same."""
        if syntax:
            return question.read_back(self.answers[-1].text)
        marks = [each.mark(question) for each in self.answers]
        last = marks[-1]
        if len(marks) == 1 or all(not each.needs_review and each.points == last.points for each in marks):
            return last
        own = dict.fromkeys(each.answer for each in marks if each.answer)
        return waiting(replace(last, answer=" | ".join(own), read_as=""), self.doubt)


def waiting(mark: Mark, reason: str) -> Mark:
    """A mark that a person has to give."""
    return Mark(mark.question, mark.answer, None, reason, 0, read_as=mark.read_as)


def _before_a_spreadsheet(text: str, question: Question) -> Iterator[str]:
    """What a student may have typed, for a spreadsheet to show this."""
    if text.isascii() and text.isdecimal() and len(text) < 16:
        yield text.zfill(len(question.data.domain))
        # In many countries the point in 1.585 separates thousands.
        if len(text) in (3, 4):
            yield f"{int(text) / 1000:.3f}"
        if len(text) == 5:
            day = from_serial(int(text))
            yield from (f"{day.month}/{day.day}", f"{day.day}/{day.month}", f"{day.month}/{day:%y}")
    if re.fullmatch(r"-?\d+([.,]\d+)?", text):
        yield text + ("000" if "." in text or "," in text else ".000")


def _takes_brackets(question: Question) -> bool:
    """Whether an answer may be written between < and >, as a conjunction or an instance is."""
    if question.kind == "open":
        return False
    domain = question.data.domain
    vectors = (["?"] * len(domain), domain.spell(next(iter(question.data)).instance))
    return any(question.read_back(f"<{', '.join(each)}>").understood for each in vectors)


def _may_be_remains(text: str, question: Question) -> bool:
    """Whether a text may be what is left when everything from < to the next > is erased.

    That leaves `1` of `1 <= x`, `x = 2` of `x <= 3 and y >= 2`, and `a + b` of `a + b <= 1`.
    """
    if re.search(r"[<>]=|[≤≥]", str(question.key)) and re.fullmatch(r"[^=<>≤≥;]*\w\s*[-+][^=<>≤≥;]+", text):
        return True
    names = [each.name for each in question.data.domain if isinstance(each, NumericFeature)]
    if not names or not question.read_back(f"{names[0]} <= 0").understood:
        return False
    is_cut = re.search(r"(^|[(&|∧∨;,]|\b(and|or))\s*-?[\d.]+$", text)
    return bool(is_cut or re.search(rf"(\d|{'|'.join(map(re.escape, names))})\s*=(?!=)", text))
