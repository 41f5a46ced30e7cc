"""The instances that can be clicked, as a Karnaugh map, a grid or rows, and the examples that clicks make.

The address names an instance by its *key*: the index of each value, as in `0.2.1`. A number that the table
does not have stands in brackets, as in `0.(5/2).1`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypspace.data import Dataset, Domain, Feature, Instance, NumericFeature
from hypspace.data.features import Value
from hypspace.errors import InputError, LimitError
from hypspace.logic.karnaugh import gray_code
from hypspace.report import exact
from hypspace.web.state import State

# Instances of a domain that the page lists whole, and labels that can be changed there.
BOARD_INSTANCES = 150
# Rows of a table that the page shows at a time, and its features.
BOARD_ROWS, BOARD_FEATURES = 500, 30
# Boolean features that it lays out as a Karnaugh map, and the values of two other features as a grid.
KARNAUGH_FEATURES, GRID_COLUMNS, GRID_ROWS = 5, 12, 14
# Letters across such a grid; a wider one is laid out as rows.
GRID_LETTERS = 54

# What a cell is, by the labels that it has.
_KINDS = {(): "open", (True,): "yes", (False,): "no", (False, True): "both"}
# How the address writes a label that was set by a click.
_WORDS = {True: "yes", False: "no", None: "open"}


class Cell(NamedTuple):
    """A button for an instance. `rows` are its row numbers, and `classes` the labels that they have now."""

    key: str
    instance: Instance
    rows: Sequence[int]
    classes: Sequence[str]
    kind: str


class GridAxis(NamedTuple):
    """The features along one side of a grid, and their values in each of its rows or columns."""

    features: Sequence[Feature]
    values: Sequence[Instance]


class Board(NamedTuple):
    """Cells in reading order: a grid with the sides `down` and `across`, or else a row for each.

    A long table is shown a page at a time. `pages` has the first and last row number of each, and `page` is
    the index of the one shown.
    """

    cells: Sequence[Cell]
    down: GridAxis | None = None
    across: GridAxis | None = None
    pages: Sequence[tuple[int, int]] = ()
    page: int = 0


class Clicks:
    """The examples of a `source`, with the steps and the clicks of a `state`."""

    def __init__(self, source: Dataset, state: State) -> None:
        if len(state.labels) > BOARD_INSTANCES:
            raise LimitError(f"more than {BOARD_INSTANCES} labels are changed; paste the table instead")
        self.source, self.state = source, state
        # The label of each clicked instance, in the order of the first clicks. None is no label.
        self.labels = dict(_clicked(entry, source.domain) for entry in state.labels)
        # Whether each row has been stepped to.
        self.seen = np.arange(len(source)) < (len(source) if state.step is None else state.step)

    def _rows_of(self, instance: Instance) -> NDArray[np.bool_]:
        try:
            return np.asarray((self.source.codes == self.source.domain.encode([instance])).all(axis=1))
        except InputError:
            return np.zeros(len(self.source), bool)

    def _extra_rows(self, *added: Instance) -> dict[Instance, int]:
        """A row number for each instance that no example has: one left unlabelled, clicked or `added`."""
        source, reading = self.source, self.source.reading
        own = dict(zip(source.unlabelled, reading.unlabelled, strict=False))
        new = [each for each in dict.fromkeys([*own, *self.labels, *added]) if not self._rows_of(each).any()]
        numbers = count(1 + max([int(source.numbers.max(initial=0)), reading.last_row, *reading.unlabelled]))
        return {instance: own.get(instance) or next(numbers) for instance in new}

    def examples(self) -> Dataset:
        """A click relabels every row of its instance that was seen. If none was, it brings in the first."""
        source, extra, kept = self.source, self._extra_rows(), self.seen.copy()
        # The instance of each row that a click has labelled, by its number.
        added: dict[int, Instance] = {}
        for instance, label in self.labels.items():
            same = self._rows_of(instance)
            rows = source.numbers[same & kept].tolist() or source.numbers[same][:1].tolist()
            kept &= ~same
            if label is not None:
                added |= dict.fromkeys(rows or [extra[instance]], instance)
        old, instances = _widened(source.take(kept), added.values()), list(added.values())
        new = Dataset.from_rows(old.domain, instances, map(self.labels.get, instances), source.target)
        codes, labels = np.vstack([old.codes, new.codes]), np.append(old.labels, new.labels)
        numbers = np.append(old.numbers, list(added))
        both = replace(old, target=new.target, codes=codes, labels=labels, numbers=numbers)
        return both.take(np.argsort(numbers))

    def flipping(self, key: str) -> State:
        """The state in which an instance's label has moved on: from ? to +, to −, and back to ?.

        A click back to the table's own label is forgotten. Rows with both labels come back after −.
        """
        domain, labels = self.source.domain, dict(self.labels)
        instance = _instance_of(key, domain)
        rows = self._rows_of(instance)
        own = set(self.source.positive[rows & self.seen].tolist())
        now = {labels[instance]} - {None} if instance in labels else own
        labels[instance] = True if not now else False if now == {True} else None
        is_back = {labels[instance]} - {None} == own or (len(own) == 2 and now == {False})
        # A new instance keeps its entry if later row numbers count from it, or if only that lists it.
        is_needed = instance != list(labels)[-1] or "(" in key_of(instance, domain) or not is_listed(domain)
        if is_back and (rows.any() or not is_needed):
            del labels[instance]
        return self._with(labels)

    def adding(self, typed: str, label: bool) -> State:
        """The state with a typed instance as one more example. It never relabels a row."""
        instance = self.source.domain.instance(typed)
        extra = self._extra_rows(instance)
        if instance not in extra or self.labels.get(instance) is not None:
            number = extra.get(instance) or self.source.numbers[self._rows_of(instance)][0]
            raise InputError(f"row {number} is this instance already; to change its label, click it there")
        return replace(self._with(self.labels | {instance: label}), row=extra[instance])

    def _with(self, labels: dict[Instance, bool | None]) -> State:
        entries = (f"{key_of(each, self.source.domain)}-{_WORDS[label]}" for each, label in labels.items())
        return replace(self.state, labels=tuple(entries))

    def board(self, data: Dataset, row: int | None = None) -> Board:
        """The board on which some examples have their labels, on the page that has a `row`."""
        source, extra = self.source, self._extra_rows()
        wide = _widened(source, extra)
        indices = {number: index for index, number in enumerate(data.numbers.tolist())}

        def cell(instance: Instance, rows: Sequence[int]) -> Cell:
            examples = [data[indices[number]] for number in rows if number in indices]
            kind = _KINDS[tuple(sorted({example.positive for example in examples}))]
            classes = list(dict.fromkeys(example.label for example in examples))
            numbers = [example.number for example in examples] or rows
            return Cell(key_of(instance, source.domain), instance, numbers, classes, kind)

        numbers = defaultdict(list, {instance: [number] for instance, number in extra.items()})
        if (axes := _axes(wide.domain)) and _letters_across(*axes) <= GRID_LETTERS:
            down, across = axes
            for example in source:
                numbers[example.instance].append(example.number)
            is_down_first = down.features[0] is wide.domain.features[0]
            instances = [y + x if is_down_first else x + y for y in down.values for x in across.values]
            return Board([cell(each, numbers[each]) for each in instances], down, across)

        # The source's rows come first, and the others in a fixed order, so that a click moves no row.
        parts = [source.numbers[start : start + BOARD_ROWS] for start in range(0, len(source), BOARD_ROWS)]
        pages = [(int(part[0]), int(part[-1])) for part in parts]
        page = sum(first <= (row or 0) for first, _ in pages[1:])
        cells = [cell(each.instance, [each.number]) for each in source[page * BOARD_ROWS :][:BOARD_ROWS]]
        if page >= len(pages) - 1:
            others = unseen(wide) if is_listed(wide.domain) else list(extra)[-BOARD_ROWS:]
            cells += [cell(each, numbers[each]) for each in others]
        return Board(cells, pages=pages, page=page)


def key_of(instance: Instance, domain: Domain) -> str:
    """How the address names an instance."""
    return ".".join(map(_key_part, domain, instance))


def _key_part(feature: Feature, value: Value) -> str:
    try:
        return str(feature.code(value))
    except InputError:
        return f"({exact(value)})"


def _instance_of(key: str, domain: Domain) -> Instance:
    values: list[Any] = list(map(_value_of, domain, key.split(".")))
    if key.count(".") + 1 != len(domain) or None in values:
        raise InputError(f"the address names the instance {key[:40]!r}, which this table lacks; start afresh")
    return tuple(values)


def _value_of(feature: Feature, part: str) -> Value | None:
    if isinstance(feature, NumericFeature) and part.startswith("(") and part.endswith(")"):
        return feature.read(part[1:-1])
    is_index = part.isascii() and part.isdigit() and len(part) < 10 and int(part) < len(feature.values)
    return feature.values[int(part)] if is_index else None


def _clicked(entry: str, domain: Domain) -> tuple[Instance, bool | None]:
    """The instance and the label in an entry such as `0.1.1.0-yes`."""
    for label, word in _WORDS.items():
        if entry.endswith(f"-{word}"):
            return _instance_of(entry.rpartition("-")[0], domain), label
    raise InputError(f"the address has the label {entry[:40]!r}; end it in -yes, -no or -open")


def _widened(data: Dataset, instances: Iterable[Instance]) -> Dataset:
    """The same examples, over a domain that has the new numbers of some instances."""
    new = [instance for instance in instances if "(" in key_of(instance, data.domain)]
    if not new:
        return data
    domain, codes = data.domain.including(new), data.codes.copy()
    for index, (narrow, wide) in enumerate(zip(data.domain, domain, strict=True)):
        codes[:, index] = np.array(list(map(wide.code, narrow.values)))[codes[:, index]]
    return replace(data, domain=domain, codes=codes)


def is_listed(domain: Domain) -> bool:
    """Whether the page lists every instance of a domain, and not only those of the table."""
    return domain.size <= BOARD_INSTANCES


def unseen(data: Dataset) -> list[Instance]:
    """The instances that no example has, if the domain is small enough to list."""
    if not is_listed(data.domain):
        return []
    known = set(map(data.domain.decode, np.unique(data.codes, axis=0)))
    return [instance for instance in data.domain.instances() if instance not in known]


def table_style(data: Dataset, more_rows: int = 0) -> dict[str, str]:
    """The HTML attributes of a table of rows, from which its type size follows.

    Long column names are turned upright, always or on a narrow screen, to save width.
    """
    features = data.domain.features[:BOARD_FEATURES]
    values = list(map(_longest, features))
    flat = sum(max(len(feature.name), width) + 1 for feature, width in zip(features, values, strict=True))
    is_wide = flat >= 40 and flat - sum(values) - len(values) >= 12
    upright = "" if not is_wide else " upright" if flat > 64 else " upright-if-narrow"
    letters = flat + len("row ") + max(len(data.target.name), 9)
    return {"class": f"rows{upright}", "style": f"--letters: {letters}; --rows: {len(data) + more_rows + 1}"}


def _axes(domain: Domain) -> tuple[GridAxis, GridAxis] | None:
    """The sides of the grid, down and across, if the domain can be laid out as one."""
    features = domain.features
    if domain.is_boolean and 2 <= len(domain) <= KARNAUGH_FEATURES:
        sides = features[: len(domain) // 2], features[len(domain) // 2 :]
        down, across = (GridAxis(side, gray_code(len(side))) for side in sides)
        return down, across
    if len(domain) != 2:
        return None
    x, y = (GridAxis([feature], [(value,) for value in feature.values]) for feature in features)
    if len(x.values) <= GRID_COLUMNS and len(y.values) <= GRID_ROWS:
        # As in a plot, numbers rise upwards.
        return GridAxis(y.features, y.values[::-1] if domain.has_numbers else y.values), x
    return (x, y) if len(y.values) <= GRID_COLUMNS and len(x.values) <= GRID_ROWS else None


def _letters_across(down: GridAxis, across: GridAxis) -> int:
    """About how wide a grid is, with its row headings and the values above its columns."""
    side = sum(max(_longest(feature), min(len(feature.name), 12)) + 1 for feature in down.features)
    return side + len(across.values) * (max(3, *map(_longest, across.features)) + 1)


def _longest(feature: Feature) -> int:
    return max(len(feature.spell(value)) for value in feature.values[:BOARD_ROWS])
