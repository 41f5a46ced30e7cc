"""From a table of text to a dataset: training rows, and test rows that are read as those were."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hypspace.data import MISSING, Codes, Dataset, Domain, Reading, Target
from hypspace.data.dataset import OutOfDomain
from hypspace.data.features import CategoricalFeature, Feature, NumericFeature
from hypspace.errors import Advice, InputError, listing
from hypspace.features import TextFeatures, make_features, original
from hypspace.limits import check_time
from hypspace.report import plural
from hypspace.sources import columns, shorthand
from hypspace.sources.cells import BLANKS, TextColumn, TextTable, folded
from hypspace.sources.choices import Questions, ask, shape_doubts
from hypspace.sources.columns import OUTSIDE, CodedColumn, class_key, decimal_marks, is_numeral, open_labels
from hypspace.sources.options import Options, with_hint
from hypspace.sources.roles import ColumnRoles, assign_roles, find_columns
from hypspace.sources.table import NO_EXAMPLES, UNIT


@dataclass(frozen=True)
class Schema:
    """What a test file needs to know of the training file.

    `names` are all its columns, and `named` says if a header gave them. `options` include the decimal mark
    and the counts that were found. The features `with_other` were seen with one value only.
    """

    names: tuple[str, ...]
    options: Options
    named: bool = True
    with_other: frozenset[str] = frozenset()
    units: Mapping[str, str] = field(default_factory=dict)


def read_examples(table: TextTable, options: Options) -> Dataset:
    """The dataset in a table, or an `AmbiguousError` with all the doubts about it."""
    if not len(table):
        raise InputError(NO_EXAMPLES)
    asks = options.conventions.asks and not options.as_is
    if asks and len(table.columns) > 1:
        ask(shape_doubts(table))
    table = shorthand.with_class_column(shorthand.fill_gaps(table, options), options)
    roles, options = assign_roles(table, options), options.over(table.own)
    doubts = list(Questions(table, roles, options).about_layout()) if asks else []
    table = shorthand.repeat_rows(table, roles.counts, options.decimal)
    table, units = _without_shorthand(table, roles, options) if options.conventions.shorthand else (table, {})
    if asks:
        ask([*doubts, *Questions(table, roles, options).about_cells()])
    last_row = len(table)
    table, numbers, dropped = _drop_missing(table, roles.features, options)
    coded, commas = _features(table, roles, options)
    missing = _missing_notes(table, coded, options)
    target, labels, merged = _labels(table, roles, options)

    notes = [*_label_notes(table, target, options), *table.notes, *roles.notes, *dropped, *missing]
    if commas:
        notes.append(f"decimal commas in {listing(commas, 4)}")
    spellings = [*merged, *(note for each in coded for note in each.notes)]
    if len(spellings) > 2:
        spellings[2:] = [f"spellings were merged in {len(spellings):,} columns in all"]
    with_other = frozenset(each.feature.name for each in coded if each.has_other)
    counts = tuple(roles.names[index] for index in roles.counts)
    settled = replace(options, counts=counts, decimal="," if commas else options.decimal)
    schema = Schema(roles.names, settled, table.names is not None, with_other, units)
    named = options.positive is not None
    reading = Reading(notes=(*notes, *spellings), last_row=last_row, positive_named=named, schema=schema)
    texts = {roles.names[i]: kinds for i, kinds in roles.said.texts.items() if i in roles.features}
    data = _assemble(coded, target, labels, numbers, reading)
    return make_features(data, *(TextFeatures(name, kinds) for name, kinds in texts.items()))


def _without_shorthand(
    table: TextTable, roles: ColumnRoles, options: Options
) -> tuple[TextTable, dict[str, str]]:
    """The table written out in full, and each feature's unit. A column that is declared stays as it is."""
    free = {index: roles.names[index] for index in roles.features if index not in roles.said.declared}
    units = {name: shorthand.unit_of(table.columns[index]) for index, name in free.items()}
    table = shorthand.normalise_numbers(table, free, units)
    # A positive class that is named `x` or `yes.` is meant as it stands.
    is_literal = options.positive in shorthand.DONT_CARES or (options.positive or "").endswith(".")
    if roles.label not in roles.said.declared and not is_literal:
        table = shorthand.normalise_labels(table, roles.label, roles.features)
    if len(free) == len(roles.features):
        table = shorthand.expand_cubes(table, roles.names, roles.features, roles.label)
    return table, units


def _assemble(
    coded: Sequence[CodedColumn], target: Target, labels: Codes, numbers: Codes, reading: Reading
) -> Dataset:
    """The dataset of some rows. Those whose label is -1 become its unlabelled instances."""
    domain = Domain(each.feature for each in coded)
    codes, known = np.stack([each.codes for each in coded], axis=1), labels >= 0
    unlabelled = tuple(map(domain.decode, codes[~known].tolist()))
    notes = [f"{plural(len(unlabelled), 'row')} with no label"] if unlabelled else []
    reading = replace(reading, notes=(*reading.notes, *notes), unlabelled=tuple(numbers[~known].tolist()))
    return Dataset(domain, target, codes[known], labels[known], numbers[known], unlabelled, reading)


def _drop_missing(
    table: TextTable, used: Sequence[int], options: Options
) -> tuple[TextTable, Codes, list[str]]:
    """The rows that `missing` keeps, their numbers, and a note on the others."""
    numbers = np.arange(1, len(table) + 1, dtype=np.int32)
    gaps = [table.columns[index].among(BLANKS) for index in used if options.missing == "drop"]
    if not np.any(gaps):
        return table, numbers, []
    kept = ~np.any(gaps, axis=0)
    if not kept.any():
        advice = Advice("use {}, or leave out the emptiest column with {}", missing="value", ignore=...)
        raise InputError("every row has a missing value", advice)
    note = f"{plural(int((~kept).sum()), 'row')} with missing values dropped"
    return table.take(kept), numbers[kept], [note]


def _missing_notes(table: TextTable, coded: Sequence[CodedColumn], options: Options) -> list[str]:
    """What became of the missing values. A missing number is refused, unless the caller can fill it."""
    values = numbers = 0
    for each in coded:
        feature, gaps = each.feature, np.flatnonzero(each.codes == -1)
        if len(gaps) and not options.missing_numbers:
            raise InputError(
                f"{table.where(gaps[0])} has no number for {feature.name}",
                Advice("leave such rows out with {}", missing="drop"),
                Advice("or read the column as names with {}", categorical=feature.name),
            )
        numbers += len(gaps)
        if isinstance(feature, CategoricalFeature) and MISSING in feature.values:
            values += int((each.codes == feature.code(MISSING)).sum())
    kept = f"{plural(values, 'missing value')} kept as the value ?"
    notes = [with_hint(kept, "{} leaves those rows out", missing="drop")] if values else []
    return [*notes, plural(numbers, "missing number")] if numbers else notes


def _features(table: TextTable, roles: ColumnRoles, options: Options) -> tuple[list[CodedColumn], list[str]]:
    """Each feature with its codes, and the names of those with decimal commas."""
    names, values, groups, texts = roles.names, roles.said.values, roles.said.hierarchies, roles.said.texts
    named = {*roles.said.categorical, *groups}
    free = [index for index in roles.features if index not in named and index not in texts]
    marks, doubts = decimal_marks(table, free, options.decimal)
    # Even a puzzle has no convention for 1,234.
    ask([] if options.as_is else doubts)

    def encode(index: int) -> CodedColumn:
        name, column = names[index], table.columns[index]
        check_time(f"reading {name}")
        if index in texts:
            return columns.text(name, column)
        if index in values:
            feature = columns.declared_feature(name, values[index], index in named, groups.get(index))
            return _declared(table, column, feature, marks.get(index, "."))
        if index not in groups and (spelling := columns.truth_spelling(column.known)):
            return columns.boolean(name, column, spelling)
        if index in marks:
            return columns.numeric(name, column, marks[index])
        return columns.categorical(name, column, groups.get(index))

    return [*map(encode, roles.features)], [names[index] for index in marks if marks[index] == ","]


def _declared(table: TextTable, column: TextColumn, feature: Feature, mark: str = ".") -> CodedColumn:
    """A column with declared values. If a value is missing, `?` joins those."""
    codes = columns.codes_in(feature, column, mark)
    undeclared = (codes == OUTSIDE) & ~column.among(BLANKS)
    if undeclared.any():
        row = int(undeclared.argmax())
        kind = "numbers" if isinstance(feature, NumericFeature) else "values"
        raise InputError(
            f"{table.where(row)} has {column[row][:40]!r} for {feature.name}, whose declared {kind} are "
            f"{listing(map(feature.spell, feature.values))}; correct the cell",
            Advice("or declare it with {}", values=...),
        )
    return columns.widened(feature, column, codes)


def _labels(table: TextTable, roles: ColumnRoles, options: Options) -> tuple[Target, Codes, tuple[str, ...]]:
    """The target, each row's class or -1, and a note on merged spellings."""
    name, column = roles.names[roles.label], table.columns[roles.label]
    declared = roles.said.values.get(roles.label, ())
    known = ~column.among(word for word in open_labels(column) if word not in declared)
    if not known.any():
        raise InputError(f"no row has a label in {name}", columns.ANOTHER_LABEL)
    column = column.take(known)
    notes: tuple[str, ...] = ()
    if declared:
        found = _declared(table.take(known), column, CategoricalFeature(name, declared))
        column = TextColumn.of(declared, found.codes)
    else:
        # Among truth values, Y is another spelling of yes.
        key = (lambda word: word.casefold()[0]) if columns.truth_spelling(column.words) else class_key
        column, notes = columns.merge_spellings(name, column, key)
    labels = np.full(len(table), -1, np.int32)
    labels[known] = column.codes
    classes = list(dict.fromkeys([*column.words, *declared]))
    assume = not options.conventions.obvious_positive_only
    return columns.make_target(name, classes, options.positive, assume=assume), labels, notes


def _label_notes(table: TextTable, target: Target, options: Options) -> Iterator[str]:
    if len(target.classes) > 2 and target.positive is not None:
        trees = " except in trees" if options.positive is None else ""
        yield f"{len(target.classes):,} classes, {target.positive} against the rest{trees}"
    is_assumed = options.label is None and table.label is None and options.positive is None
    if is_assumed and columns.obvious_positive(target.classes) is None:
        yield with_hint(f"{target.name} was taken as the label since it is last", "change with {}", label=...)


# The options that a test file may have. It inherits some from the training file, but not `missing`, so that
# no test row is dropped unasked.
_INHERITED = ("na", "empty", "missing_numbers", "encoding")
_OWN_OPTIONS = {*_INHERITED, "missing", "header", "delimiter", "decimal", "sheet", "counts", "as_is"}


class HeldOutReader:
    """Reads further rows over the features and classes of some training rows."""

    def __init__(self, like: Dataset, options: Options) -> None:
        if not isinstance(like, Dataset):
            raise InputError(f"like takes the training examples from `load`, not {type(like).__name__}")
        if not like.domain.names:
            raise InputError("the training rows have no features to read further rows by; give them one")
        if extra := sorted(options.given().keys() - _OWN_OPTIONS - {"conventions"}):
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
        table, numbers, notes = _drop_missing(self._written_out(table, indices), used, self.options)
        coded, outside = [], []
        for feature in self.domain:
            column = table.columns[indices[feature.name]]
            feature, codes = self._encode(feature, column)
            for row in np.flatnonzero(codes == OUTSIDE).tolist():
                outside.append(OutOfDomain(int(numbers[row]), feature.name, column[row] or MISSING))
            # Only a categorical feature gets further values. Of any other, such a value is missing.
            if not isinstance(feature, CategoricalFeature):
                codes = np.where(codes == OUTSIDE, -1, codes)
            coded.append(columns.widened(feature, column, codes))
        target, labels = self._labels(table, indices.get(self.target.name))
        if new := target.classes[len(self.target.classes) :]:
            notes.append(f"no training row has the class {listing(new, 4)}")
        if outside := sorted(outside, key=lambda cell: cell.row):
            cases = listing((f"{each.feature}={each.value[:30]} in row {each.row}" for each in outside), 3)
            rows = plural(len({each.row for each in outside}), "row")
            notes.append(f"{rows} with a value that training did not see ({cases})")
        reading = Reading(notes=(*table.notes, *notes), outside=tuple(outside), schema=self.schema)
        data = _assemble(coded, target, labels, numbers, reading)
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
        inherited = [name for name in self.schema.options.counts if name in names]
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
            coded = (self._encode(each, table.columns[indices[each.name]]) for each in self.domain)
            return sum(int((codes == OUTSIDE).sum()) for _, codes in coded)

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

    def _encode(self, feature: Feature, column: TextColumn) -> tuple[Feature, Codes]:
        """A training feature with any new texts or numbers, and each row's code or `OUTSIDE`."""
        if feature.name in self.texts:
            text = columns.text(feature.name, column)
            return text.feature, text.codes
        mark = self.options.decimal or self.schema.options.decimal or "."
        if isinstance(feature, NumericFeature):
            # The training file's decimal mark holds unless this file shows another.
            if not self.options.decimal and columns.possible_marks(column) in (".", ","):
                mark = columns.possible_marks(column)
            feature, codes = _with_numbers(feature, column, mark)
        else:
            codes = columns.codes_in(feature, column, mark)
        # A feature that was seen with one value has a second, which stands for all the others.
        if feature.name in self.schema.with_other:
            codes = np.where((codes == OUTSIDE) & ~column.among(BLANKS), 1, codes)
        # A caller that allows missing numbers also fills missing categorical values.
        if self.options.missing_numbers:
            codes = np.where((codes == OUTSIDE) & column.among(BLANKS), -1, codes)
        return feature, codes

    def _labels(self, table: TextTable, index: int | None) -> tuple[Target, Codes]:
        """The training classes with any new ones, and each row's class or -1."""
        if index is None:
            return self.target, np.full(len(table), -1, np.int32)
        column, classes = table.columns[index], self.target.classes
        unlabelled = set(open_labels(column))
        if self.options.conventions.shorthand:
            column = column.map(lambda word: word if word in classes else word.removesuffix(".") or word)
            unlabelled |= shorthand.DONT_CARES if columns.truth_spelling(classes) else set()
        indices, codes = {name: index for index, name in enumerate(classes)}, []
        new: dict[object, str] = {}
        for word in column.words:
            if word in unlabelled and word not in classes:
                codes.append(-1)
            else:
                meant = columns.class_meant(word, classes) or new.setdefault(class_key(word), word)
                codes.append(indices.setdefault(meant, len(indices)))
        return replace(self.target, classes=tuple(indices)), column.per_row(codes)


def _with_numbers(feature: NumericFeature, column: TextColumn, mark: str) -> tuple[Feature, Codes]:
    """A feature with a column's numbers among its own, and each row's code. Any other cell is `OUTSIDE`."""
    numerals = [columns.plain(word, mark) if is_numeral(word, mark) else MISSING for word in column.words]
    trained = map(feature.spell, feature.values)
    both = columns.numeric(feature.name, TextColumn.from_cells([*numerals, *trained]), ".")
    codes = column.per_row(both.codes)
    return both.feature, np.where(codes < 0, OUTSIDE, codes)
