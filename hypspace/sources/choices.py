"""Where a table has several sensible readings: the question, and the options that answer it.

Nothing here changes how a table is read. A choice with no options is a correction that the user makes in the
file. There is no question where a stated convention is as likely to be right as ever.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice, product

import numpy as np

from hypspace.data.features import parse_number, parse_truth
from hypspace.errors import AmbiguousError, Choice, Doubt, listing
from hypspace.sources.cells import BLANKS, TextColumn, TextTable, folded
from hypspace.sources.columns import (
    class_key,
    decimal_marks,
    is_numeral,
    not_numbers,
    obvious_positive,
    open_labels,
    truth_spelling,
)
from hypspace.sources.options import Options
from hypspace.sources.roles import ColumnRoles, counts_from, distinct_integers, is_id_name, nearly_all_differ
from hypspace.sources.shorthand import DONT_CARES, split_unit

_LABEL_NAME = re.compile(
    r"(class|label|target|outcome|decision|diagnosis|survived|result|response|output|clase|classe|klasse)"
    r"([ _.:-].*|label|name|value|variable)?|.*[ _.-](class|label|target)"
    r"|(play|enjoy)([ _]?(tennis|golf|sports?))?"
)
_OUTPUT_NAME, _INPUT_NAME = re.compile(r"y|f|out|f\(.*\)"), re.compile(r"x_?\d+|[a-dqr]")
_REMARK_NAME = re.compile(r"(note|comment|remark|description|explanation|reason|source|date|timestamp)s?")
# Names of ids that measurements have too.
_ALSO_FEATURES = ("day", "days", "index", "cases", "samples", "rows")
_COUNT_NAME = re.compile(
    r"counts?|freq|frequency|multiplicity"
    r"|(#|n|no\.?|num|number)[ _]?(of[ _])?(example|instance|row|case|sample)s"
)
# What programs and people write for a missing value.
_MISSING_WORD = re.compile(r"#?n[/.]?a\.?|nan|null|none|nil|missing|unknown|[-–—.*?]+|#[a-z/0]+[!?]")
_CLASS_NUMBER = re.compile(r"[-+]?\d\d?(\.0*)?")
_UNCLOSED = re.compile(r"[(\[{][^)\]}]*|[<⟨][^\W\d][^>⟩]*")
_NUMBER = r"(?:[-+]?[\d.]+|[TF])"
_SEVERAL = re.compile(rf"[(\[<]?{_NUMBER}(?:(?:[;|\s]|, )\s*{_NUMBER})+[)\]>]?|\({_NUMBER}(?:,{_NUMBER})+\)")
# A range, or a point.
_SPREAD = re.compile(rf"[(\[<>≤≥=]*[\d.]+(?:(?:\.\.|[-–,]) ?[\d.]+)?[)\]+]?|{_SEVERAL.pattern}")
# With fewer values than this, a real feature's are often all different. Names mostly stand first, though.
_MANY, _MANY_IN_FRONT = 6, 4
# The most questions at a time. A wide table may raise hundreds.
_QUESTIONS = 8


def ask(doubts: Iterable[Doubt]) -> None:
    """Raise an `AmbiguousError` if there are any doubts."""
    if asked := list(islice(doubts, _QUESTIONS + 1)):
        more = "; more questions follow once these are settled" if len(asked) > _QUESTIONS else ""
        raise AmbiguousError(f"it can be read in more than one way{more}", *asked[:_QUESTIONS])


def shape_doubts(table: TextTable) -> Sequence[Doubt]:
    """Whether the table is anything else than a row for each example. Every other doubt depends on that."""
    first, top = table.columns[0], table.names or [column[0] for column in table.columns]
    if " ".join(top).strip().endswith("00 01 11 10") or ("\\" in top[0] and [*top[1:]] == ["0", "1"]):
        question = f"Is this a Karnaugh map, with a row of cells in {table.where(-1)}?"
        return [_mend(question, "write a row for each of its cells, or give its minterms")]
    if first.known and all(_UNCLOSED.fullmatch(word) for word in first.known):
        question = f"Is the bracket in {_cell(table, first, first.known[0])} only there to enclose the row?"
        return [_mend(question, "remove the brackets")]
    if _is_transposed(table):
        question = f"Is each column an example, with its label in {table.where(-1)} ({first[-1]})?"
        return [_mend(question, "transpose the table, so that each row is one")]
    if table.names and top[-1] and top.count(top[-1]) > 1 and len(set(top)) > 1:
        question = f"Several columns are named {top[-1]}. Do parts of the table stand side by side?"
        return [_mend(question, "put them one below the other")]
    return table.doubts


def _mend(question: str, correction: str) -> Doubt:
    return Doubt(question, [Choice(f"yes: {correction}"), Choice("no, read it as it is", as_is=True)])


def _cell(table: TextTable, column: TextColumn, word: str) -> str:
    return f"{word[:30]!r} in {table.where(column.first_row(word))}"


def _is_transposed(table: TextTable) -> bool:
    """Whether names lead the rows, and the last row looks more like a label than the last column does."""
    names, *examples = table.columns
    rows = len(table) + (table.names is not None)
    if len(examples) < max(3, rows - 1) or not names.all_differ or any(map(is_numeral, names.words)):
        return False
    if table.own.label or table.own.values or table.label is not None or truth_spelling(names.words):
        return False
    if len(table) < 2 or not _is_pair(sorted({column[-1] for column in examples})):
        return False
    last = examples[-1].known
    is_truth_table = table.names is None and len(examples) == 2 ** (len(table) - 1)
    is_named = _LABEL_NAME.fullmatch(folded(names[-1])) or _OUTPUT_NAME.fullmatch(folded(names[-1]))
    return bool(is_named or is_truth_table or (len(last) > 1 and not _is_pair(last)))


def _is_pair(words: Sequence[str]) -> bool:
    return obvious_positive(words) is not None


@dataclass(frozen=True)
class Questions:
    """The doubts about a table whose rows are examples. A column that an option speaks of raises none."""

    table: TextTable
    roles: ColumnRoles
    options: Options

    def about_layout(self) -> Iterator[Doubt]:
        """Those about what each row and column is for."""
        roles, header = self.roles, self.table.names
        is_assumed = self.options.label is None and self.table.label is None
        if is_assumed and roles.label not in roles.said.settled and (labels := self._labels()):
            yield Doubt("Which column is the label?", labels)
        for index in roles.ids:
            if header and _may_be_feature(header[index], self.table.columns[index]):
                yield self._id_or_feature(index, "")
        for index in (index for index in (*roles.features, roles.label) if index not in roles.said.settled):
            if self._may_count(index):
                role, given = "the label" if index == roles.label else "a feature", self._given(index)
                choices = [Choice("how often each row occurs", counts=given), Choice(role, keep=given)]
                yield Doubt(f"What is {self._name(index)}?", choices)
            elif index != roles.label and (why := self._why_an_id(index)):
                yield self._id_or_feature(index, why)
        yield from self._further_outputs()
        yield from _other_rows(self.table, self.table.columns[roles.label])
        yield from self._empty_cells()

    def about_cells(self) -> Iterator[Doubt]:
        """Those about the values of the features and the label."""
        free = [index for index in self.roles.features if index not in self.roles.said.declared]
        numeric, doubts = decimal_marks(self.table, free, self.options.decimal)
        yield from doubts
        marked: dict[int, list[str]] = {}
        for index in (index for index in free if index not in self.roles.said.settled):
            column = self.table.columns[index]
            if index in numeric and not _is_several(column.known):
                continue
            if marks := _missing_marks(column):
                marked[index] = marks
            elif flaw := _flaw(column):
                word, meant, correction = flaw
                own = Choice("no, it is a value of its own", categorical=self._given(index))
                question = f"Is {_cell(self.table, column, word)}, under {self._name(index)}, {meant}?"
                yield Doubt(question, [Choice(f"yes: {correction}"), own])
        yield from self._missing_values(marked, numeric)
        if self.roles.label not in self.roles.said.settled:
            yield from self._classes()

    def _given(self, *indices: int) -> list[str]:
        """Columns as an option gives them. Without a header, their names depend on the other answers."""
        names, header = self.roles.names, self.table.names
        return [names[index] if header and header[index] else str(index + 1) for index in indices]

    def _name(self, index: int) -> str:
        header = self.table.names
        return self.roles.names[index] if header and header[index] else f"column {index + 1}"

    def _labels(self) -> list[Choice]:
        """The columns that may be the label, if the last one is in doubt."""
        last, features, columns = self.roles.label, self.roles.features, self.table.columns
        label, name, positive = columns[last], folded(self.roles.names[last]), self.options.positive

        def has_positive(index: int) -> bool:
            return positive is not None and class_key(positive) in map(class_key, columns[index].known)

        def choices(*indices: int) -> list[Choice]:
            return [Choice(self._name(index), label=self._given(index)[0]) for index in indices]

        others = [] if self.table.names and _LABEL_NAME.fullmatch(name) else self._named_like_labels()
        plain = features[-1] if self._may_count(last) else last
        if others and plain not in others and (not has_positive(last) or any(map(has_positive, others))):
            return choices(*others[:3], plain)
        if has_positive(last) or self._may_count(last):
            return []
        is_sparse = 2 * label.among([""]).sum() >= len(label) and len(label.known) > 1
        follows_label = is_sparse and _is_pair(columns[features[-1]].known) and not _is_pair(label.known)
        if _REMARK_NAME.fullmatch(name) or follows_label:
            return [self._remarks(), *choices(last)] if len(features) > 1 else []
        if not _has_too_many_classes(label):
            return []
        fewest = sorted(features, key=lambda index: len(columns[index].known))[:3]
        return [
            *choices(*(index for index in fewest if not _has_too_many_classes(columns[index]))),
            Choice(f"{self._name(last)}, with its {len(label.known):,} classes", label=self._given(last)[0]),
            Choice(f"neither: group the values of {self._name(last)} into a few classes in the file"),
        ]

    def _remarks(self) -> Choice:
        before, last = self.roles.features[-1], self.roles.label
        text = f"{self._name(before)} is the label, and {self._name(last)} holds remarks"
        return Choice(text, ignore=self._given(last))

    def _named_like_labels(self) -> list[int]:
        features, columns = self.roles.features, self.table.columns
        names = [folded(name) for name in self.roles.names]
        named = [index for index in features if _LABEL_NAME.fullmatch(names[index])]
        # In y, x1, x2 the y is the label, and in x, y, hit it is not.
        if _OUTPUT_NAME.fullmatch(names[features[0]]) and _INPUT_NAME.fullmatch(names[self.roles.label]):
            named = named or [features[0]]
        # Signs in front, as in the Badges game and LIBSVM.
        if self.table.names is None and set(columns[features[0]].known) in ({"+", "-"}, {"+1", "-1"}):
            named = [] if set(columns[features[0]].known) == set(columns[-1].known) else [features[0]]
        # A column next to the last may only spell the same classes in another way.
        if np.array_equal(columns[features[-1]].codes, columns[self.roles.label].codes) and len(features) > 1:
            named = [index for index in named if index != features[-1]]
        return [index for index in named if not _has_too_many_classes(columns[index])]

    def _why_an_id(self, index: int) -> str | None:
        """Why a feature may be an id, or a text."""
        column, features = self.table.columns[index], self.roles.features
        in_front, named = index == features[0], self.table.names and is_id_name(self.table.names[index])
        if len(column) < (_MANY_IN_FRONT if in_front else _MANY) or truth_spelling(column.words):
            return None
        # Spellings such as Sun and sun are merged later.
        differ = nearly_all_differ(column) and nearly_all_differ(column.take(slice(99)).map(folded))
        has_namesake = named and len(column.words) == len(column) - 1 >= _MANY - 1
        if not (differ or has_namesake) or (len(features) == 1 and not _has_spaces(column)):
            return None
        start = counts_from(column) if in_front else None
        if start is not None and (len(column) >= _MANY or start <= 1):
            return f"It counts {listing(column.words[:3])}…"
        measured = (is_numeral(split_unit(word)[0]) or _SPREAD.fullmatch(word) for word in column.words)
        return "Hardly two rows have the same value." if named or not any(measured) else None

    def _id_or_feature(self, index: int, why: str) -> Doubt:
        given = self._given(index)
        choices = [Choice("a feature", keep=given)]
        if self.roles.features != (index,):
            choices.insert(0, Choice("it only names each row", ignore=given))
        if _has_spaces(self.table.columns[index]):
            choices.insert(0, Choice("text to make features from", text=given))
        return Doubt(f"What is {self._name(index)}? {why}".strip(), choices)

    def _may_count(self, index: int) -> bool:
        name, words = folded(self.roles.names[index]), self.table.columns[index].words
        is_named = _COUNT_NAME.fullmatch(name) or (index == self.roles.label and name in ("total", "n", "#"))
        is_whole = is_named and not truth_spelling(words) and all(map(str.isdigit, words))
        return bool(is_whole) and len(self.roles.features) > 1 and not self.roles.counts

    def _further_outputs(self) -> Iterator[Doubt]:
        """Whether the first features are a whole truth table's inputs, from which the others follow."""
        features, columns, rows = self.roles.features, self.table.columns, len(self.table)
        count = rows.bit_length() - 1
        if rows != 2**count or not 2 <= count < len(features):
            return
        # Four rows of yes and no may be complete by chance, and nobody writes a truth table in them.
        spellings = (truth_spelling(columns[index].words) for index in features)
        if not all(each and folded(each[True]) != "yes" for each in spellings):
            return
        # Codes follow the order of first appearance, so they count upwards if the table counts either way.
        inputs = [columns[index] for index in features[:count]]
        in_order = sorted(inputs, key=lambda column: -int(column.codes.argmax()))
        numbers = sum(column.codes << place for place, column in enumerate(reversed(in_order)))
        others = [
            i for i in features[count:] if i not in self.roles.said.settled and len(columns[i].words) > 1
        ]
        if others and np.array_equal(numbers, np.arange(rows)) and len({each[0] for each in inputs}) == 1:
            given, names = self._given(*others), listing(map(self._name, features[:count]))
            rest = listing(map(self._name, others), 4)
            question = f"The rows are a whole truth table of {names}. What about {rest}?"
            outputs = Choice("further outputs or working, to leave out", ignore=given)
            yield Doubt(question, [outputs, Choice("features", keep=given)])

    def _empty_cells(self) -> Iterator[Doubt]:
        """Whether an empty label means no, or an empty cell means "as above", as merged cells do in CSV."""
        table, last, features = self.table, self.roles.label, self.roles.features
        label, first = table.columns[last], table.columns[features[0]]
        gaps = int(first.among([""]).sum())
        if self.options.empty is not None:
            return
        # One empty label in the last row is a query.
        if len(label.known) == 1 and label.among([""])[:-1].any():
            index, choices = last, [Choice(f"not {label.known[0][:30]}", empty="no")]
            if len(features) > 1 and not self.options.label and _is_pair(table.columns[features[-1]].known):
                choices.append(self._remarks())
        # Each value is written once, at the top of its rows.
        elif first[0] and gaps > 1 and 1 < len(first.known) == len(table) - gaps <= 2 * gaps:
            index, choices = features[0], [Choice("the same as above", empty="above")]
        else:
            return
        where = table.where(table.columns[index].first_row(""))
        question = f"{self._name(index)} is empty in {where}. What does an empty cell mean?"
        yield Doubt(question, [*choices, Choice("the value is missing", empty="missing")])

    def _missing_values(self, marked: dict[int, list[str]], numeric: Iterable[int]) -> Iterator[Doubt]:
        """Whether some words mark missing values, and what to do about rows that lack a number."""
        table, columns = self.table, self.table.columns

        def needs_numbers(index: int) -> bool:
            if self.options.missing is not None or self.options.missing_numbers:
                return False
            return not truth_spelling([word for word in columns[index].known[:99] if not _is_mark(word)])

        if marked:
            index, words = min(marked), list(dict.fromkeys(chain(*marked.values())))
            missing = Choice("a missing value", na=words)
            if any(map(needs_numbers, marked)):
                missing = Choice("a missing value, whose row is left out", na=words, missing="drop")
            question = f"What is {_cell(table, columns[index], words[0])}, under {self._name(index)}?"
            yield Doubt(question, [missing, Choice("a value of its own", categorical=self._given(*marked))])
        gaps = [index for index in numeric if columns[index].among(BLANKS).any() and needs_numbers(index)]
        # Empty cells that mean "as above" are no gaps, so that is asked first.
        if gaps and not any(self._empty_cells()):
            where = table.where(int(columns[gaps[0]].among(BLANKS).argmax())).capitalize()
            drop = Choice("leave out the rows with a missing value", missing="drop")
            names = Choice("read the numbers as names", categorical=self._given(*gaps))
            question = f"{where} has no number for {self._name(gaps[0])}. What is to be done?"
            yield Doubt(question, [drop, names])

    def _classes(self) -> Iterator[Doubt]:
        """Whether a slip, or a mark for a missing label, would become a class."""
        labels = self.table.columns[self.roles.label]
        column = labels.take(~labels.among(open_labels(labels)))
        words = column.words
        if len({class_key(word) for word in words}) < 3 or _has_too_many_classes(column):
            return
        pairs = list(combinations(words[:_MANY], 2))
        pair = next(filter(_is_pair, pairs), ())
        marks = [word for word in words if _MISSING_WORD.fullmatch(folded(word))]
        marks = [word for word in marks if folded(word) not in ("none", "-")]
        if pair and len(words) == 3:
            marks += DONT_CARES.intersection(words).difference(pair)
        slip = _slip(column, pair)
        if None not in map(parse_truth, words) and not truth_spelling(words):
            slip = next((later, first) for first, later in pairs if parse_truth(first) == parse_truth(later))
        if marks := [word for word in marks if word != self.options.positive]:
            word, choices = marks[0], []
        elif slip:
            word, choices = slip[0], [Choice(f"a slip for {slip[1]!r}: correct it")]
        else:
            return
        own = Choice("a class of its own", keep=self._given(self.roles.label))
        question = f"What is the label {_cell(self.table, labels, word)}?"
        yield Doubt(question, [*choices, Choice("the row has no label", na=[word]), own])


def _has_too_many_classes(column: TextColumn) -> bool:
    """Whether most rows have a value of their own, or the values are measurements."""
    words = column.known
    is_measured = all(map(is_numeral, words)) and not all(map(_CLASS_NUMBER.fullmatch, words))
    return len(words) >= _MANY and (2 * len(words) > len(column) or is_measured)


def _may_be_feature(name: str, column: TextColumn) -> bool:
    """Whether a column that was left out as an id has fractions, or jumps about as B12, B6, B1 do."""
    if not name or not column.all_differ:
        return False
    if all(map(is_numeral, column.words)) and not distinct_integers(column):
        return True
    numbers = [int(re.sub(r"\D", "", word)[-18:] or 0) for word in column.words]
    jumps = numbers != sorted(numbers) and max(numbers) > len(numbers)
    return jumps and (folded(name) in _ALSO_FEATURES or (len(column) < _MANY and not is_id_name(name)))


def _has_spaces(column: TextColumn) -> bool:
    if len(column) < _MANY or column[0][0].isdigit():
        return False
    return column.is_text or all(" " in word for word in column.words)


def _other_rows(table: TextTable, label: TextColumn) -> Iterator[Doubt]:
    """Whether the first row gives the size of the table, or the last sums it up."""
    first, second, *_ = table.columns
    if len(table) < 4:
        return

    def is_alone(column: TextColumn, row: int) -> bool:
        return bool(np.bincount(column.codes)[column.codes[row]] == 1)

    has_sizes = first[0] == str(len(table) - 1) and second[0] in map(str, range(1, len(table.columns) + 1))
    stands_out = is_alone(first, 0) and (is_alone(second, 0) or len(first.words) <= 3)
    if table.names is None and has_sizes and stands_out:
        yield _mend(f"Does {table.where(0)} give the size of the table?", "remove it")
    if table.names and [*table.names[:2]] == [str(len(table)), str(len(table.columns) - 1)]:
        yield _mend(f"Does the line above {table.where(0)} give the size of the table?", "remove it")
    is_share = is_alone(label, -1) and len(label.words) == 3 and re.fullmatch(r"0[.,]\d+", label[-1])
    filled = [column for column in table.columns[1:] if column[-1]]
    # A table of bits has no sums, and a sum is larger than any number above it.
    may_sum = any(is_alone(each, -1) and each[-1] not in ("0", "1") for each in filled)
    is_named = is_alone(first, -1) and not is_numeral(first[-1])
    if is_share or (is_named and may_sum and all(map(_ends_in_sum, filled))):
        yield _mend(f"Does {table.where(-1)} sum up the others?", "remove it")


def _ends_in_sum(column: TextColumn) -> bool:
    numbers = np.array([parse_number(word.replace(",", ".")) or 0 for word in column.words], object)
    return is_numeral(column[-1]) and np.bincount(column.codes) @ numbers == 2 * numbers[column.codes[-1]]


def _is_several(words: Sequence[str]) -> bool:
    """Whether each cell holds as many bits, as in 0110, or several numbers, as in `0 1` or `(2, 3)`."""
    if all(re.fullmatch(r"[01]{2,}", word) and len(word) == len(words[0]) for word in words):
        return any(word.startswith("0") for word in words)
    return all(_SEVERAL.fullmatch(word) and not is_numeral(word) for word in words)


def _is_mark(word: str) -> bool:
    return word in DONT_CARES or bool(_MISSING_WORD.fullmatch(word.casefold()))


def _missing_marks(column: TextColumn) -> list[str]:
    """The words such as `NA` that alone keep a column from being numeric or Boolean."""
    marks = [word for word in column.known if _is_mark(word)]
    others = [word for word in column.known if not _is_mark(word)]
    if not marks or len(others) < 2:
        return []
    if not not_numbers(others):
        return marks
    # Beside yes and no, a word in full is an answer too.
    is_answer = any(folded(word) in ("none", "unknown") for word in marks)
    return marks if truth_spelling(others) and not is_answer else []


def _flaw(column: TextColumn) -> tuple[str, str, str] | None:
    """A word that may not be a value as it stands, what it may be instead, and the correction."""
    known, words = column.known, not_numbers(column.known)
    if _is_several(known):
        return known[0], "several values", "give each its own column"
    # The numbers may have both decimal marks, or several units, or a few words among them.
    have_units = (is_numeral(split_unit(word)[0]) or _is_mark(word) for word in words)
    are_numbers = all(map(is_numeral, words)) or (len(known) >= _MANY and all(have_units))
    are_few = len(words) <= min(5, len(known) - 2) and column.among(words).sum() <= max(1, len(column) / 5)
    # The last of 1, 2 and 3+ is meant as it stands.
    is_open_ended = len(known) < _MANY and all(word.endswith("+") for word in words)
    if words and len(known) > 2 and (are_numbers or (are_few and not is_open_ended)):
        return words[0], "meant as a number", "write plain numbers there"
    slip = _slip(column)
    return slip and (slip[0], f"a slip for {slip[1]!r}", "correct it")


def _slip(column: TextColumn, sure: Sequence[str] = ()) -> tuple[str, str] | None:
    """A word that seems to be another one mistyped, and that other one.

    It differs in stray punctuation or invisible characters. Or it occurs once, and is one keystroke from a
    `sure` word, or from one of four letters or more that recurs.
    """
    counts = dict(zip(column.words, np.bincount(column.codes).tolist(), strict=True))
    words = sorted((word for word in counts if word not in BLANKS), key=lambda word: -counts[word])
    seen: dict[str, str] = {}
    for word in words:
        bare = re.sub(r"[\u200b-\u200d\ufeff]", "", unicodedata.normalize("NFKC", word)).strip('.,;:!"“” ')
        usual = seen.setdefault(re.sub(r"(?<=[^\W\d_])[ _-](?=[^\W\d_])", "", folded(bare)), word)
        if folded(usual) != folded(word) and any(map(str.isalnum, bare)):
            return word, usual
    usual_words = [*sure, *(word for word in words[:_MANY] if counts[word] > 1 and len(word) > 3)]
    for word, usual in product([word for word in words if counts[word] == 1][:100], usual_words):
        is_near = folded(word) in _near(folded(usual)) or folded(usual) in _near(folded(word))
        # Y beside yes is another spelling, which is merged.
        is_spelling = folded(word) == folded(usual) or truth_spelling([word, usual])
        if is_near and word not in sure and (word + usual).isalpha() and len(usual) > 1 and not is_spelling:
            return word, usual
    return None


def _near(word: str) -> set[str]:
    """A word without one of its letters, or with two swapped. The first stays, as in `high` and `vhigh`."""
    places = range(1, min(len(word), 30))
    swapped = {word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :] for at in places}
    return swapped | {word[:at] + word[at + 1 :] for at in places}
