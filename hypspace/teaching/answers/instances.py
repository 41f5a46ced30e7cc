"""Labels and votes; instances and rows of the table; and labellings of instances."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from hypspace.data import Count, Dataset, Domain, Instance, Target, Value, parse_number
from hypspace.errors import InputError, listing, unknown
from hypspace.logic.names import matching, parse_label
from hypspace.logic.rules import And, Equals, Not, Var
from hypspace.logic.spellings import has_value, quoted
from hypspace.logic.tokens import unquoted
from hypspace.report import plural
from hypspace.teaching.answers.numbers import NumberMeanings, without_grouping
from hypspace.teaching.answers.parsing import first_understood
from hypspace.teaching.answers.rules import operands, read_rule

# The votes for, and the votes against.
Counts: TypeAlias = tuple[Count, Count]

_FOR = r"for|pro|in favou?r|in|inside"
_AGAINST = r"against|out|outside|con|contra|(do not|does not|don't)( accept)?"


def is_positive(word: str, target: Target) -> bool:
    """Whether a word for a class means the positive one. The table's own names come first."""
    if (positive := parse_label(word, target)) is None:
        raise unknown("label", word[:20], target.classes)
    return positive


class TypedLabel(NamedTuple):
    """A label as it was typed. `positive` is None for undecided."""

    positive: bool | None
    word: str = ""


class LabelMeanings(NumberMeanings):
    """Labels and tallies."""

    def side(self, token: str) -> bool:
        word = unquoted(token)
        if matching(word, self.data.target.classes) or not re.fullmatch(f"(?i){_FOR}|{_AGAINST}", word):
            return is_positive(word, self.data.target)
        return bool(re.fullmatch(f"(?i){_FOR}", word))

    def with_total(self, votes: Counts, total: Count) -> Counts:
        if not all(isinstance(count, int) for count in votes) or sum(votes) != total:  # type: ignore[arg-type]
            raise InputError("its votes do not add up to its total")
        return votes

    def even_votes(self, count: Count) -> Counts:
        return count, count

    def named_votes(self, *votes: tuple[bool, Count]) -> Counts:
        counts = dict(votes)
        if len(counts) < 2:
            raise InputError("both numbers are for the same label")
        return counts[True], counts[False]

    def headed_votes(self, first: bool, second: bool, *counts: Count) -> Counts:
        return self.named_votes(*zip((first, second), counts, strict=True))

    def label(self, token: str) -> TypedLabel:
        return TypedLabel(is_positive(unquoted(token), self.data.target), unquoted(token).casefold())

    def undecided(self, token: str) -> TypedLabel:
        if matching(token, self.data.target.classes):
            raise InputError(f"'{token}' is also a label here; write 'they disagree' if that is meant")
        return TypedLabel(None)

    def named_label(self, name: str, label: TypedLabel) -> TypedLabel:
        if not matching(name, {self.data.target.name, "y"}) or name in self.domain.names:
            raise InputError(f"the label is {self.data.target.name}, not {name[:20]}")
        return TypedLabel(label.positive)

    def plain_label(self, label: TypedLabel) -> bool | None:
        if label.word in ("yes", "no") and not matching(label.word, self.data.target.classes):
            raise InputError(f"'{label.word}' may also say whether they agree; use one of the table's labels")
        return label.positive

    def two_labels(self, first: TypedLabel, second: TypedLabel) -> bool | None:
        """`positive (+)`, or `no, undecided`."""
        if first.positive != second.positive and (first.word, second.positive) != ("no", None):
            raise InputError("it gives two different labels")
        return second.positive

    def agreed_label(self, label: TypedLabel) -> bool:
        if self.plain_label(label) is None:
            raise InputError("it says both that they agree and that they do not")
        return bool(label.positive)

    def parity_label(self, bits: tuple[str, ...], label: TypedLabel) -> bool | None:
        """`1 ⊕ 1 ⊕ 0 = 0`."""
        if label.positive != (bits.count("1") % 2 == 1):
            raise InputError("its working does not give its label")
        return label.positive

    def label_and_votes(self, label: TypedLabel, votes: Counts) -> bool | None:
        if not any(votes) or label.positive != (None if all(votes) else bool(votes[0])):
            raise InputError("its label does not follow from the votes that it gives")
        return label.positive


def read_label(text: str, data: Dataset) -> bool | None:
    """Whether a label is the positive one, or None for undecided."""
    return LabelMeanings(data).read("verdict", text)


def read_tally(text: str, data: Dataset) -> Counts:
    """The votes for and against. They come in that order, unless they are named.

    >>> from hypspace import load
    >>> read_tally("4 no, 2 yes", load("enjoysport"))
    (2, 4)
    """
    meanings = LabelMeanings(data)
    # `2/6 yes, 4/6 no` gives shares of one total.
    shares = re.findall(r"(\d{1,9})/(\d{1,9})", text)
    if len(shares) == 2 and {int(total) for _, total in shares} == {sum(int(part) for part, _ in shares)}:
        text = text.replace(f"/{shares[0][1]}", "")
    ungrouped = without_grouping(text, r",|\{,\}")
    return first_understood(lambda: meanings.read("tally", ungrouped), lambda: meanings.read("tally", text))


# A value, or a feature's name with its value.
Cell: TypeAlias = str | tuple[str, str]
# An example is cited by its row's number, or by its instance.
Cited: TypeAlias = int | Instance
Labels: TypeAlias = tuple[bool, ...]

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905


class InstanceMeanings(LabelMeanings):
    """Instances, and lists of instances or rows."""

    cells = points = lines = row_numbers = LabelMeanings.listed

    def value(self, token: str) -> str:
        word = unquoted(token)
        is_value = parse_number(word) is not None or any(has_value(each, word) for each in self.domain)
        if not is_value and not matching(word, (*self.domain.names, *self.data.target.classes)):
            raise InputError(f"{word[:20]!r} is not a value in this table")
        return word

    def instance(self, cells: Sequence[Cell]) -> Instance:
        named = [cell for cell in cells if isinstance(cell, tuple)]
        if named and len(dict(named)) < len(cells):
            raise InputError("give every feature's name once, or only the values in the table's order")
        if len(cells) == 1 and re.fullmatch(f"[01]{{{len(self.domain)}}}", str(cells[0])):
            cells = list(cells[0])
        return among_known(self.domain.instance(dict(named) or cells), self.domain)

    def instance_by_names(self, names: tuple[Cell, ...], values: tuple[Cell, ...]) -> Instance:
        """`(x, y) = (5, 2)`."""
        if len(names) != len(values) or not all(isinstance(cell, str) for cell in names + values):
            raise InputError("its names and its values differ in number")
        return self.instance(list(zip(map(self.feature, map(str, names)), map(str, values), strict=True)))

    def row_number(self, token: str | int) -> int:
        return self.data.rows([int(token)])[0].number

    def ordinal(self, token: str) -> int:
        """The row with that number. Where some rows are left out, counting them would give another."""
        word, numbers = token.casefold(), self.data.numbers.tolist()
        if word in ("last", "final"):
            return numbers[-1]
        number = self.row_number(_ORDINALS.index(word) + 1 if word in _ORDINALS else word[:-2])
        if numbers.index(number) != number - 1:
            raise InputError(f"the table skips some row numbers, so write a number in place of '{token}'")
        return number

    def instances_of_rows(self, numbers: tuple[int, ...]) -> tuple[Instance, ...]:
        return tuple(example.instance for example in self.data.rows(numbers))

    def more_examples(self, first: tuple[Cited, ...], more: tuple[Cited, ...]) -> tuple[Cited, ...]:
        """Examples, without any instance that is also cited by its row."""
        rows = self.data.rows(each for each in first + more if isinstance(each, int))
        return tuple(each for each in first + more if all(row.instance != each for row in rows))

    def row_and_label(self, number: int, label: TypedLabel) -> tuple[Cited, ...]:
        if self.data.rows([number])[0].positive != label.positive:
            raise InputError(f"the table gives row {number} another label")
        return (number,)

    def row_and_instance(self, number: int, instance: Instance) -> tuple[Cited, ...]:
        if self.data.rows([number])[0].instance != instance:
            raise InputError(f"row {number} is not {write_instance(instance, self.domain)}")
        return (number,)

    def with_label(self, instance: Instance, label: TypedLabel) -> Instance:
        labels = {example.positive for example in self.data if example.instance == instance}
        if labels and label.positive not in labels:
            raise InputError(f"the table gives {write_instance(instance, self.domain)} another label")
        return instance

    def class_word(self, token: str) -> str:
        word, target = unquoted(token), self.data.target
        return matching(word, target.classes) or target.read(is_positive(word, target))

    def added_row(self, instance: Instance, name: str) -> tuple[Instance, str]:
        if name not in self.data.target.classes:
            raise InputError(f"name one of the classes {listing(self.data.target.classes)}")
        return instance, name


class LabellingMeanings(InstanceMeanings):
    """A label for each of some instances."""

    def __init__(self, data: Dataset, instances: Sequence[Instance]) -> None:
        super().__init__(data)
        self.asked = instances

    def sign(self, token: str) -> Labels:
        word = unquoted(token)
        is_run = re.fullmatch("[01]+|[-+]+|[TF]+", word) and word not in self.data.target.classes
        return tuple(is_positive(each, self.data.target) for each in (word if is_run else [word]))

    def labels_in_order(self, labels: Labels) -> Labels:
        if len(labels) != len(self.asked):
            raise InputError(f"give one sign, + or -, for each of the {plural(len(self.asked), 'instance')}")
        return labels

    def labelled_group(self, points: Sequence[Instance], sign: Labels) -> tuple[tuple[Instance, bool], ...]:
        if len(sign) != 1:
            raise InputError("it gives one instance several labels")
        return tuple((point, sign[0]) for point in points)

    def labels_of_instances(self, pairs: Sequence[tuple[Instance, bool]]) -> Labels:
        labels = dict(pairs)
        if len(labels) < len(pairs) or set(labels) != set(self.asked):
            raise InputError("give each of the question's instances exactly one label")
        return tuple(labels[instance] for instance in self.asked)


def among_known(instance: Instance, domain: Domain) -> Instance:
    """An instance, unless it has a number that the domain lacks. Hypotheses are counted on the domain."""
    return domain.decode(domain.encode([instance])[0])


def read_instance(text: str, data: Dataset) -> Instance:
    """An instance as bits, as values in column order, by names, or as a conjunction of literals.

    >>> from hypspace import load
    >>> read_instance("the point (y: 2, x: 5)", load("rectangles"))
    (Fraction(5, 1), Fraction(2, 1))
    """
    meanings = InstanceMeanings(data)
    return first_understood(lambda: meanings.read("one_instance", text), lambda: _from_literals(text, data))


def _from_literals(text: str, data: Dataset) -> Instance:
    values: list[tuple[str, Value]] = []
    for literal in operands(read_rule(text, data), And):
        match literal:
            case Var(name) | Not(Var(name)):
                values.append((name, isinstance(literal, Var)))
            case Equals(name, value):
                values.append((name, value))
            case _:
                raise InputError(f"{literal} does not give a feature one value")
    if len(values) != len(data.domain):
        raise InputError(f"give one value for each of {listing(data.domain.names)}")
    return among_known(data.domain.instance(dict(values)), data.domain)


def read_instances(text: str, data: Dataset) -> tuple[Instance, ...]:
    """Several instances."""
    return InstanceMeanings(data).read("instances", text)


def read_labelled(text: str, data: Dataset) -> tuple[tuple[Instance, str], ...]:
    """New examples, each an instance with its class.

    >>> from hypspace import load
    >>> read_labelled("01 +; 11 -", load("xor"))[1][0]
    (True, True)
    """
    if data.domain.is_boolean:
        # The label may follow the bits with no space.
        text = re.sub(rf"\b([01]{{{len(data.domain)}}})([01])\b", r"\1 \2", text)
    try:
        return InstanceMeanings(data).read("additions", text)
    except InputError as error:
        try:
            instance = write_instance(read_instance(text, data), data.domain)
        except InputError:
            raise error from None
        raise InputError(f"the example has no label; add one, as in {instance} +") from None


def read_examples(text: str, data: Dataset, rows_first: bool = False) -> tuple[Cited, ...]:
    """Rows or instances. Bare numbers that make a full instance are one, unless `rows_first`.

    >>> from hypspace import load
    >>> read_examples("1, 1", load("xor")), read_examples("1, 2", load("xor"))
    (((True, True),), (1, 2))
    """
    meanings = InstanceMeanings(data)
    readers = [lambda: meanings.read("examples", text), lambda: meanings.read("bare_rows", text)]
    if re.fullmatch(r"\d{1,9}", text) and (rows_first or len(text) != len(data.domain)):
        readers.reverse()
    return first_understood(*readers, lambda: (_from_literals(text, data),))


def read_labelling(text: str, data: Dataset, instances: Sequence[Instance]) -> Labels:
    """A label for each of some instances: in their order, as in `+ - +`, or beside each instance."""
    return LabellingMeanings(data, instances).read("labelling", text)


def write_instance(instance: Instance, domain: Domain) -> str:
    """An instance as `read_instance` takes it, and as it can stand in a list."""
    words = domain.spell(instance)
    if domain.is_boolean and set(words) <= {"0", "1"}:
        return "".join(words)
    inner = ", ".join(word if re.fullmatch(r"[-\w.$/?]+", word) else quoted(word) for word in words)
    return f"({inner})" if len(words) > 1 else inner
