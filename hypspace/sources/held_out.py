"""Reading further rows, such as a test file, in the way that the training rows were read."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hypspace.data import MISSING, Codes, Dataset, Reading, Target
from hypspace.data.dataset import OutOfDomain
from hypspace.data.features import CategoricalFeature, Feature, NumericFeature
from hypspace.errors import InputError, listing
from hypspace.features import TextFeatures, original
from hypspace.report.numbers import plural
from hypspace.sources import columns, shorthand
from hypspace.sources.cells import BLANKS, TextColumn, TextTable, folded
from hypspace.sources.columns import OUTSIDE, CodedColumn, decimal_marks, is_numeral, plain, truth_spelling
from hypspace.sources.examples import Schema, assemble, drop_missing
from hypspace.sources.labels import class_key, class_meant, open_labels
from hypspace.sources.options import Options
from hypspace.sources.roles import find_columns
from hypspace.sources.table import UNIT

# What one file may do in its own way. Some of it is inherited from the training file unless it is given.
# `missing` is not, since no test row is dropped unasked.
_INHERITED = ("na", "empty", "missing_numbers", "encoding")
_OWN_OPTIONS = {"missing", "header", "delimiter", "decimal", "sheet", "counts", "as_is", "conventions"}


class HeldOutReader:
    """Reads further rows over the features and classes of some training rows."""

    def __init__(self, like: Dataset, options: Options) -> None:
        if not isinstance(like, Dataset):
            raise InputError(f"like takes the training examples from `load`, not {type(like).__name__}")
        if extra := sorted(options.given().keys() - _OWN_OPTIONS - {*_INHERITED}):
            raise InputError(f"{extra[0]} comes from the training rows when like is given; leave it out")
        data = original(like)
        self.domain, self.target, self.makers = data.domain, data.target, like.reading.makers
        self.schema = data.reading.schema or Schema((*data.domain.names, data.target.name), Options())
        trained = {name: getattr(self.schema.options, name) for name in _INHERITED}
        self.options = options.over(Options(**trained))
        self.texts = {step.maker.column for step in self.makers if isinstance(step.maker, TextFeatures)}
        named = [each for each in self.domain if not isinstance(each, NumericFeature)]
        values = {each.spell(value) for each in named for value in each.values}
        self.words = {*map(folded, (MISSING, *values, *self.target.classes))}

    def is_header(self, top: Sequence[str]) -> bool | None:
        """A header names the features, and an example holds their values."""
        if self.options.header is not None:
            return self.options.header
        if set(map(folded, self.domain.names)) <= set(map(folded, top)):
            return True
        known = sum(folded(word) in self.words or is_numeral(word) for word in top)
        return False if 2 * known >= len(top) or (known and not self.schema.named) else None

    def read(self, table: TextTable) -> Dataset:
        """A table's rows over the training features. Each cell whose value these lack is named."""
        if len(table) and self._starts_with_units(table):
            table = table.take(np.arange(1, len(table))).noting(f"{table.where(0)} read as units")
        if not len(table):
            raise InputError("it has a header and no rows; add a row for each instance")
        table = shorthand.fill_gaps(table, self.options)
        indices = self._by_name(table) or self._by_place(table)
        used = [indices[name] for name in self.domain.names]
        table, numbers, notes = drop_missing(self._written_out(table, indices), used, self.options)
        coded, outside = [], []
        for feature in self.domain:
            column, each = table.columns[indices[feature.name]], self._encode(feature, table, indices)
            coded.append(_widened(each, column))
            for row in np.flatnonzero(each.codes == OUTSIDE).tolist():
                outside.append(OutOfDomain(int(numbers[row]), feature.name, column[row] or MISSING))
        target, labels = self._labels(table, indices.get(self.target.name))
        if new := target.classes[len(self.target.classes) :]:
            notes.append(f"no training row has the class {listing(new, 4)}")
        if outside := sorted(outside, key=lambda cell: cell.row):
            cases = listing((f"{each.feature}={each.value[:30]} in row {each.row}" for each in outside), 3)
            rows = plural(len({each.row for each in outside}), "row")
            notes.append(f"{rows} with a value that training did not see ({cases})")
        reading = Reading(notes=(*table.notes, *notes), outside=tuple(outside), schema=self.schema)
        data = assemble(coded, target, labels, numbers, reading)
        for step in self.makers:
            data = step.apply(data)
        return data

    def _starts_with_units(self, table: TextTable) -> bool:
        words = [column[0] for column in table.columns if column[0] not in ("", "-")]
        if table.names is None or self.options.header or not words or re.search(r"\d", "".join(words)):
            return False
        return all(UNIT.fullmatch(word) and folded(word) not in self.words for word in words)

    def _written_out(self, table: TextTable, indices: dict[str, int]) -> TextTable:
        """The table without shorthand. It has counts if it has the training rows' column of them."""
        width = len(table.columns)
        names = table.names or (self.schema.names if len(self.schema.names) == width else [""] * width)
        inherited = [name for name in self.schema.counts if name in names]
        counts = find_columns(self.options.counts or table.own.counts or inherited, names)
        if len(counts) > 1:
            raise InputError("a test table takes one column of counts; give it that, and a label column")
        table = shorthand.repeat_rows(table, counts, self.options.decimal)
        if not self.options.conventions.shorthand:
            return table
        numeric = {indices[each.name]: each.name for each in self.domain if isinstance(each, NumericFeature)}
        return shorthand.normalise_numbers(table, numeric, self.schema.units)

    def _by_place(self, table: TextTable) -> dict[str, int]:
        """The column of each feature and of any label, in the order of the training rows."""
        names, label, every = self.domain.names, self.target.name, self.schema.names
        orders = [every, [name for name in every if name != label], [*names, label], names]
        width = len(table.columns)
        candidates = [dict(zip(each, range(width), strict=True)) for each in orders if len(each) == width]
        if not candidates:
            raise InputError(
                f"it has {plural(width, 'column')}, but the training rows have {len(every)}; "
                f"give the same columns, or a header that names {listing(names)}"
            )

        def unseen(indices: dict[str, int]) -> int:
            return sum((self._encode(each, table, indices).codes == OUTSIDE).sum() for each in self.domain)

        # With an id but no label, a row is as long as with a label but no id.
        return min(candidates, key=unseen)

    def _by_name(self, table: TextTable) -> dict[str, int] | None:
        """The column of each feature and of any label, if the header tells."""
        header, trained, label = table.names, self.schema.names, self.target.name
        if header is None or not (self.schema.named or set(self.domain.names) <= set(header)):
            return None
        # Repeated and blank names were completed in the same way.
        if len(header) == len(trained) and all(map(str.startswith, trained, header)):
            header = trained
        found = {key(name): index for key in (folded, str) for index, name in enumerate(header)}
        wanted = (*self.domain.names, label)
        indices = {name: found[key(name)] for key in (folded, str) for name in wanted if key(name) in found}
        if absent := listing(name for name in self.domain.names if name not in indices):
            raise InputError(f"it has no column {absent}, only {listing(header)}; use the training names")
        # A label column that went by another name would be taken for no label at all.
        spare = [name for name in header if name and folded(name) not in map(folded, trained)]
        if label not in indices and spare:
            raise InputError(f"it has a column {spare[-1]} but no {label}; rename it, or remove it")
        return indices

    def _encode(self, feature: Feature, table: TextTable, indices: dict[str, int]) -> CodedColumn:
        index = indices[feature.name]
        column = table.columns[index]
        if feature.name in self.texts:
            return columns.text(feature.name, column)
        mark = self.options.decimal or self.schema.decimal or "."
        if isinstance(feature, NumericFeature):
            # The training file's decimal mark holds unless this file shows another.
            if not self.options.decimal and index not in decimal_marks(table, [index], mark)[0]:
                mark = decimal_marks(table, [index], None)[0].get(index, mark)
            feature, codes = _with_numbers(feature, column, mark)
        else:
            codes = columns.codes_in(feature, column, mark)
        # A feature that was seen with one value has a second, which stands for all the others.
        if feature.name in self.schema.with_other:
            codes = np.where((codes == OUTSIDE) & ~column.among(BLANKS), 1, codes)
        # A caller that allows missing numbers also fills missing categorical values.
        if self.options.missing_numbers:
            codes = np.where((codes == OUTSIDE) & column.among(BLANKS), -1, codes)
        return CodedColumn(feature, codes)

    def _labels(self, table: TextTable, index: int | None) -> tuple[Target, Codes]:
        """The training classes with any new ones, and each row's class or -1."""
        if index is None:
            return self.target, np.full(len(table), -1, np.int32)
        column, classes = table.columns[index], self.target.classes
        unlabelled = set(open_labels(column))
        if self.options.conventions.shorthand:
            column = column.map(lambda word: word if word in classes else word.removesuffix(".") or word)
            unlabelled |= shorthand.DONT_CARES if truth_spelling(classes) else set()
        words = [word for word in column.words if word in classes or word not in unlabelled]
        new: dict[object, str] = {}
        meant = {word: class_meant(word, classes) or new.setdefault(class_key(word), word) for word in words}
        indices = {name: index for index, name in enumerate([*classes, *new.values()])}
        labels = column.per_row([indices[meant[word]] if word in meant else -1 for word in column.words])
        return replace(self.target, classes=tuple(indices)), labels


def _with_numbers(feature: NumericFeature, column: TextColumn, mark: str) -> tuple[Feature, Codes]:
    """A feature with a column's numbers among its own, and each row's code. Any other cell is `OUTSIDE`."""
    numerals = [plain(word, mark) if is_numeral(word, mark) else MISSING for word in column.words]
    trained = map(feature.spell, feature.values)
    both = columns.numeric(feature.name, TextColumn.from_cells([*numerals, *trained]), ".")
    codes = column.per_row(both.codes)
    return both.feature, np.where(codes < 0, OUTSIDE, codes)


def _widened(coded: CodedColumn, column: TextColumn) -> CodedColumn:
    """A categorical feature with the unseen values after its own. Of any other, such a value is missing."""
    feature, unseen = coded.feature, coded.codes == OUTSIDE
    if not unseen.any() or not isinstance(feature, CategoricalFeature):
        return CodedColumn(feature, np.where(unseen, -1, coded.codes))
    new, codes = column.take(unseen).map(lambda word: word or MISSING), coded.codes.copy()
    codes[unseen] = len(feature.values) + new.codes
    wider = CategoricalFeature(feature.name, [*feature.values, *new.words], dict(feature.hierarchy))
    return CodedColumn(wider, codes)
