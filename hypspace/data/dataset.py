"""Labelled examples, how they were read, and how a report or a slide shows them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hypspace.data.domain import Codes, Domain, Instance
from hypspace.data.features import BooleanFeature, CategoricalFeature, Feature, NumericFeature, parse_truth
from hypspace.errors import Advice, AmbiguousError, Choice, Doubt, InputError, listing, unknown
from hypspace.limits import SHOWN
from hypspace.report import Block, Inline, Report, Result, Table, Text, Tone, and_more, plural
from hypspace.report.result import Displayed
from hypspace.report.slides import Deck, Slide, SlideTable

# The most classes that a question offers.
_OFFERED_CLASSES = 30


@dataclass(frozen=True)
class OutOfDomain:
    """A cell of a test table whose value the training rows' domain lacks."""

    row: int
    feature: str
    value: str


@dataclass(frozen=True)
class Reading:
    """Where examples came from, and each decision made on the way, as a phrase for the opening line.

    `unlabelled` holds the row numbers of `Dataset.unlabelled`. To treat further rows in the same way,
    `schema` says how the file was read, and `makers` are the feature makers that `original` went through.
    """

    source: str = "data"
    notes: tuple[str, ...] = ()
    path: Path | None = None
    unlabelled: tuple[int, ...] = ()
    # The space that a puzzle names for its table: a name, or some rules.
    space: str | tuple[str, ...] | None = None
    # The number of the last row, even if it was dropped.
    last_row: int = 0
    outside: tuple[OutOfDomain, ...] = ()
    # Of several classes, trees set one against the rest only if the user named it.
    positive_named: bool = False
    # Always empty, as a doubtful reading is a question.
    warnings: tuple[str, ...] = ()
    schema: Any = field(default=None, compare=False, repr=False)
    original: Any = field(default=None, compare=False, repr=False)
    makers: tuple[Any, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Target:
    """The label column: its name, its classes, and the one that counts as positive against the rest.

    `positive` is None where no class is plainly the one. Whatever needs one concept then asks for it.
    """

    name: str = "y"
    classes: tuple[str, ...] = ("0", "1")
    positive: str | None = "1"

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", CategoricalFeature(self.name, self.classes).values)
        if self.positive is not None and self.positive not in self.classes:
            raise unknown("class", self.positive, self.classes)

    def require_positive(self) -> str:
        """The positive class, or an `AmbiguousError` that offers each class."""
        if self.positive is None:
            choices = [Choice(name, positive=name) for name in self.classes[:_OFFERED_CLASSES]]
            if rest := self.classes[_OFFERED_CLASSES:]:
                choices.append(Choice(f"name another class as the positive one: {listing(rest, 3)}"))
            raise AmbiguousError(
                f"this needs one positive class, and the names in {self.name} do not say which",
                Doubt("Which class is positive?", choices),
            )
        return self.positive

    @property
    def negative(self) -> str:
        """The name of all that is not positive."""
        others = [name for name in self.classes if name != self.require_positive()]
        return others[0] if len(others) == 1 else f"not {self.positive}"

    def spell(self, positive: bool) -> str:
        """The name of the positive class, or of the negative one."""
        return self.require_positive() if positive else self.negative

    def read(self, given: object) -> str:
        """The class meant by a class's name, or by a truth value or sign."""
        if isinstance(given, bool | np.bool_):
            return self.spell(bool(given))
        truth = {"+": True, "-": False}.get(str(given), parse_truth(str(given)))
        try:
            return CategoricalFeature(self.name, self.classes).read(given)
        except InputError:
            if truth is None:
                raise unknown("class", given, self.classes) from None
            return self.spell(truth)


@dataclass(frozen=True)
class Example:
    """One labelled row. Its `number` counts from 1, and stays when other rows are dropped."""

    number: int
    instance: Instance
    label: str
    target: Target = field(repr=False, compare=False)

    @property
    def positive(self) -> bool:
        """Whether its label is the positive class."""
        return self.label == self.target.require_positive()


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Displayed):
    """Examples from a domain, held as arrays of codes with a row for each.

    `labels` are indices in `target.classes`. `unlabelled` holds the instances whose label was left open.

    >>> data = Dataset.from_rows(Domain.boolean(2), ["00", "01", "11"], [False, True, True])
    >>> len(data), data[1]
    (3, Example(number=2, instance=(False, True), label='1'))
    """

    domain: Domain
    target: Target
    codes: Codes
    labels: NDArray[np.int32]
    numbers: NDArray[np.int32]
    unlabelled: tuple[Instance, ...] = ()
    reading: Reading = field(default_factory=Reading)

    def __post_init__(self) -> None:
        for name in ("codes", "labels", "numbers"):
            array = np.array(getattr(self, name), np.int32)
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        if self.codes.shape != (len(self.labels), len(self.domain)) or len(self.numbers) != len(self.labels):
            raise InputError("a dataset needs one label for each instance, and one value for each feature")
        sizes = [len(feature.values) for feature in self.domain]
        outside = (self.codes < -1) | (self.codes >= sizes)
        if outside.any() or ((self.labels < 0) | (self.labels >= len(self.target.classes))).any():
            raise InputError("a code lies outside its feature's values; build it with Dataset.from_rows")

    @classmethod
    def from_rows(
        cls, domain: Domain, instances: Iterable[Any], labels: Iterable[object], target: Target | None = None
    ) -> "Dataset":
        """A dataset of instances (as `Domain.instance` reads them) and their truth values or classes."""
        target = target or Target()
        names = [target.read(label) for label in labels]
        if not set(names) <= set(target.classes):
            target = replace(target, classes=(*target.classes, target.negative))
        codes = domain.encode(map(domain.instance, instances))
        indices = np.array([target.classes.index(name) for name in names], np.int32)
        return cls(domain, target, codes, indices, np.arange(1, len(names) + 1, dtype=np.int32))

    @cached_property
    def positive(self) -> NDArray[np.bool_]:
        """For each example, whether it is positive."""
        positive = self.labels == self.target.classes.index(self.target.require_positive())
        positive.flags.writeable = False
        return positive

    def column(self, name: str) -> Codes:
        """The codes of one feature."""
        return self.codes[:, self.domain.index(name)]

    def with_positive(self, name: str) -> "Dataset":
        """The same examples, with one class against the rest."""
        reading = replace(self.reading, positive_named=True)
        return replace(self, target=replace(self.target, positive=name), reading=reading)

    def __len__(self) -> int:
        return len(self.labels)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> "Dataset": ...
    def __getitem__(self, index: int | slice) -> "Example | Dataset":
        if isinstance(index, slice):
            return self.take(index)
        instance, label = self.domain.decode(self.codes[index]), self.target.classes[self.labels[index]]
        return Example(int(self.numbers[index]), instance, label, self.target)

    def __iter__(self) -> Iterator[Example]:
        return (self[index] for index in range(len(self)))

    def take(self, indices: ArrayLike | slice) -> "Dataset":
        """The examples at some indices (from 0), in a slice, or under a mask. They keep their numbers."""
        index = indices if isinstance(indices, slice) else np.asarray(indices)
        if isinstance(index, np.ndarray) and not index.size:
            index = slice(0)
        return replace(self, codes=self.codes[index], labels=self.labels[index], numbers=self.numbers[index])

    def rows(self, numbers: Iterable[int]) -> "Dataset":
        """The examples with some row numbers, in the order given."""
        indices = {number: index for index, number in enumerate(self.numbers.tolist())}
        try:
            return self.take([indices[number] for number in numbers])
        except KeyError as error:
            raise InputError(f"no example has the row number {error}; rows count from 1") from None

    def with_example(self, instance: Any, label: object) -> "Dataset":
        """These examples and one more."""
        new = Dataset.from_rows(self.domain, [instance], [label], self.target)
        codes, labels = np.vstack([self.codes, new.codes]), np.append(self.labels, new.labels)
        numbers = np.append(self.numbers, self.numbers.max(initial=0) + 1)
        return replace(self, target=new.target, codes=codes, labels=labels, numbers=numbers)

    @cached_property
    def first_indices(self) -> NDArray[np.intp]:
        """For each example, the index of the first example with the same instance."""
        seen: dict[bytes, int] = {}
        firsts = [seen.setdefault(row.tobytes(), index) for index, row in enumerate(self.codes)]
        return np.array(firsts, np.intp)

    def to_pandas(self) -> Any:
        """The examples as a pandas frame with the label last, indexed by row number.

        Categorical features and the label are categories with all their values. Numbers are integers if all
        are whole, and otherwise the nearest floats.
        """
        try:
            import pandas as pd
        except ImportError:
            raise InputError("to_pandas needs pandas; install it with: pip install pandas") from None

        def column(feature: Feature, codes: Codes) -> Any:
            if isinstance(feature, CategoricalFeature):
                return pd.Categorical.from_codes(codes, feature.values)
            values: Any = feature.values
            if (codes < 0).any() or any(value.denominator != 1 for value in values):
                return np.array([*map(float, values), np.nan])[codes]
            return np.array(values if isinstance(feature, BooleanFeature) else [*map(int, values)])[codes]

        columns = [*map(column, self.domain, self.codes.T)]
        columns.append(pd.Categorical.from_codes(self.labels, self.target.classes))
        frame = pd.DataFrame(dict(enumerate(columns)), index=pd.Index(self.numbers.tolist(), name="row"))
        return frame.set_axis([*self.domain.names, self.target.name], axis="columns")

    def require_complete(self) -> None:
        """Refuse missing numbers, which only trees can fill."""
        if (self.codes < 0).any():
            advice = Advice("leave those out with {}", missing="drop")
            raise InputError("some rows have a missing number", advice)

    def contradictions(self) -> list[tuple[int, int]]:
        """The numbers of two rows for each instance that is both positive and negative.

        With no positive class, any two different labels contradict each other.
        """
        labels = self.labels if self.target.positive is None else self.positive
        pairs: dict[int, int] = {}
        for index in np.flatnonzero(labels != labels[self.first_indices]):
            pairs.setdefault(int(self.numbers[self.first_indices[index]]), int(self.numbers[index]))
        return list(pairs.items())

    @cached_property
    def _identity(self) -> Sequence[object]:
        arrays = (self.codes, self.labels, self.numbers)
        return (self.domain, self.target, self.unlabelled, *(array.tobytes() for array in arrays))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def _display(self) -> Report:
        return Report("", (*opening_blocks(self), *example_table(self)))

    def __repr__(self) -> str:
        return f"<{opening_line(self)}>"


def require_dataset(data: object) -> Dataset:
    """`data` itself, or an `InputError` that says how to make a dataset of it."""
    if isinstance(data, Dataset):
        return data
    source = repr(data) if isinstance(data, str) and len(data) < 60 else "…"
    raise InputError(
        f"the examples must be a Dataset, not {type(data).__name__}; read them first with "
        f"hypspace.load({source}), which takes a data frame, a pair (X, y), a file or a puzzle's name"
    )


def opening_line(data: Dataset) -> str:
    """One line on how the source was read."""
    kinds, target = Counter(feature.kind for feature in data.domain), data.target
    features = plural(len(data.domain), f"{min(kinds)} feature" if len(kinds) == 1 else "feature")
    if len(kinds) > 1:
        features += f" ({', '.join(f'{count} {kind}' for kind, count in kinds.items())})"
    which = f"positive {target.positive}" if target.positive else f"classes {listing(target.classes, 4)}"
    phrases = [f"{plural(len(data), 'example')}, {features}", f"label {target.name}, {which}"]
    if numeric := [feature.name for feature in data.domain if isinstance(feature, NumericFeature)]:
        phrases.append(f"{listing(numeric, 4)} {'is' if len(numeric) == 1 else 'are'} numeric")
    return f"{data.reading.source}: {'; '.join([*phrases, *data.reading.notes])}"


def opening_blocks(data: Dataset) -> tuple[Text, ...]:
    """The opening line in a report."""
    return (Text(opening_line(data), tone=Tone.QUIET),)


def reading_facts(data: Dataset) -> dict[str, Any]:
    """The opening line for programs: the JSON key `reading`."""
    return {
        "examples": len(data),
        "features": list(data.domain.names),
        "label": data.target.name,
        "positive": data.target.positive,
        "notes": list(data.reading.notes),
        "warnings": list(data.reading.warnings),
    }


def example_table(
    data: Dataset, extra: Mapping[str, Sequence[Inline]] | None = None, limit: int = SHOWN
) -> Iterator[Block]:
    """The first examples, with `extra` columns after the label, and a line that counts the rest."""
    extra, rows = extra or {}, []
    for index, example in enumerate(data[:limit]):
        label = Text(example.label)
        if data.target.positive is not None:
            label = Text(example.label, tone=Tone.of(example.positive))
        further = [column[index] for column in extra.values()]
        rows.append([str(example.number), *data.domain.spell(example.instance), label, *further])
    yield Table(["row", *data.domain.names, data.target.name, *extra], rows, align="r")
    yield from and_more(len(data) - limit, "row", advice="")


class DatasetResult(Result):
    """A result whose report and JSON open by saying how its `data` were read, unless those are None."""

    data: Dataset

    @property
    def reading(self) -> Reading:
        """How the examples were read."""
        return self.data.reading

    def _sources(self) -> list[Path]:
        return [self.reading.path] if self.data is not None and self.reading.path else []

    def report(self) -> Report:
        report, opening = super().report(), () if self.data is None else opening_blocks(self.data)
        return replace(report, blocks=(*opening, *report.blocks))

    def to_dict(self) -> dict[str, Any]:
        reading = {} if self.data is None else {"reading": reading_facts(self.data)}
        return reading | super().to_dict()


# Rows and features of the table of examples that stays in view.
SLIDE_ROWS = 16
SLIDE_FEATURES = 12
# Characters across the features of that table, where a step says which features matter.
SLIDE_FEATURE_LETTERS = 44


def deck(title: str, data: Dataset, slides: Iterable[Slide]) -> Deck:
    """A deck whose title page says how the examples were read."""
    return Deck(title, opening_line(data), list(slides))


def examples_in_view(
    data: Dataset,
    highlighted: Collection[int] = (),
    active: Collection[int] | None = None,
    extra: Mapping[str, Sequence[Inline]] | None = None,
    used: Sequence[str] = (),
) -> SlideTable:
    """The table, with rows given by their numbers `highlighted`, and those that are not `active` dimmed.

    Of a long table it shows the highlighted rows and then the active ones, and it says what is left out.
    Where a step names the features that it has `used`, a wide table is narrowed to the first of them.
    """
    numbers, marked = data.numbers.tolist(), set(highlighted)
    lit = set(numbers if active is None else active)
    ranked = sorted(
        _by_interest(data, marked), key=lambda n: (numbers[n] not in marked, numbers[n] not in lit)
    )
    # A table of a few Boolean features is narrow enough to be set in two halves.
    is_narrow = data.domain.is_boolean and len(data.domain) <= 5 and len(data) <= 2 * SLIDE_ROWS and not extra
    shown = sorted(ranked if is_narrow else ranked[:SLIDE_ROWS])
    columns = {name: [cells[n] for n in shown] for name, cells in (extra or {}).items()}
    table = next(example_table(data.rows(numbers[n] for n in shown), columns, len(shown)))
    assert isinstance(table, Table)
    features = len(data.domain)
    kept = _features_in_view(data.domain.names, table, used) if used else range(min(features, SLIDE_FEATURES))
    table = table.only([0, *(index + 1 for index in kept), *range(features + 1, len(table.header))])
    counts = ((len(shown), len(data), "row"), (len(kept), features, "feature"))
    return SlideTable(
        table,
        [index for index, n in enumerate(shown) if numbers[n] in marked and not 1 < len(marked) == len(data)],
        [index for index, n in enumerate(shown) if numbers[n] not in lit],
        ", ".join(f"{part} of {plural(whole, noun)}" for part, whole, noun in counts if part < whole),
    )


def _features_in_view(names: Sequence[str], table: Table, used: Sequence[str]) -> Sequence[int]:
    """The indices of as many features as can be read beside a step, chosen from the `used` ones first."""
    rank = {name: index for index, name in enumerate(dict.fromkeys([*used, *names]))}
    ranked = sorted(range(len(names)), key=lambda index: rank[names[index]])
    widths = (max(len(str(row[index + 1])) for row in [table.header, *table.rows]) + 2 for index in ranked)
    return sorted(ranked[: max(1, sum(total <= SLIDE_FEATURE_LETTERS for total in accumulate(widths)))])


def _by_interest(data: Dataset, highlighted: Collection[int]) -> list[int]:
    """Row indices, nearest to the first highlighted row first; with none, the classes in turn."""
    if highlighted:
        rank = abs(data.numbers - min(highlighted))
    else:
        labels = data.labels if data.target.positive is None else data.positive
        rank = np.zeros(len(data), np.int32)
        for label in np.unique(labels):
            rank[labels == label] = np.arange(np.count_nonzero(labels == label))
    return np.argsort(rank, kind="stable").tolist()
