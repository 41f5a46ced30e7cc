"""From a table of text to a dataset, with a note for each decision."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hypspace.data import MISSING, Codes, Dataset, Domain, Reading, Target
from hypspace.data.features import CategoricalFeature, Feature, NumericFeature
from hypspace.errors import Advice, InputError, listing
from hypspace.features import TextFeatures, make_features
from hypspace.limits import check_time
from hypspace.report.numbers import plural
from hypspace.sources import columns, shorthand
from hypspace.sources.cells import BLANKS, TextColumn, TextTable
from hypspace.sources.choices import Questions, ask, shape_doubts
from hypspace.sources.columns import OUTSIDE, CodedColumn
from hypspace.sources.labels import ANOTHER_LABEL, class_key, make_target, obvious_positive, open_labels
from hypspace.sources.options import Options, with_hint
from hypspace.sources.roles import ColumnRoles, assign_roles
from hypspace.sources.table import NO_EXAMPLES


@dataclass(frozen=True)
class Schema:
    """What a test file needs to know of the training file.

    `names` are all its columns, and `named` says if a header gave them. The features `with_other` were seen
    with one value only.
    """

    names: tuple[str, ...]
    options: Options
    named: bool = True
    decimal: str | None = None
    with_other: frozenset[str] = frozenset()
    counts: tuple[str, ...] = ()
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
    table, numbers, dropped = drop_missing(table, roles.features, options)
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
    decimal, counts = "," if commas else options.decimal, tuple(roles.names[index] for index in roles.counts)
    schema = Schema(roles.names, options, table.names is not None, decimal, with_other, counts, units)
    named = options.positive is not None
    reading = Reading(notes=(*notes, *spellings), last_row=last_row, positive_named=named, schema=schema)
    texts = {roles.names[i]: kinds for i, kinds in roles.said.texts.items() if i in roles.features}
    data = assemble(coded, target, labels, numbers, reading)
    return make_features(data, *(TextFeatures(name, kinds) for name, kinds in texts.items()))


def _without_shorthand(
    table: TextTable, roles: ColumnRoles, options: Options
) -> tuple[TextTable, dict[str, str]]:
    """The table written out in full, and each feature's unit. A column that is declared stays as it is."""
    free = {index: roles.names[index] for index in roles.features if index not in roles.said.declared}
    units = {name: shorthand.unit_of(table.columns[index]) for index, name in free.items()}
    table = shorthand.normalise_numbers(table, free, units)
    positive = options.positive or ""
    if (
        roles.label not in roles.said.declared
        and positive not in shorthand.DONT_CARES
        and positive[-1:] != "."
    ):
        table = shorthand.normalise_labels(table, roles.label, roles.features)
    if len(free) == len(roles.features):
        table = shorthand.expand_cubes(table, roles.names, roles.features, roles.label)
    return table, units


def assemble(
    coded: Sequence[CodedColumn], target: Target, labels: Codes, numbers: Codes, reading: Reading
) -> Dataset:
    """The dataset of some rows. Those whose label is -1 become its unlabelled instances."""
    domain = Domain(each.feature for each in coded)
    codes, known = np.stack([each.codes for each in coded], axis=1), labels >= 0
    unlabelled = tuple(map(domain.decode, codes[~known].tolist()))
    notes = [f"{plural(len(unlabelled), 'row')} with no label"] if unlabelled else []
    reading = replace(reading, notes=(*reading.notes, *notes), unlabelled=tuple(numbers[~known].tolist()))
    return Dataset(domain, target, codes[known], labels[known], numbers[known], unlabelled, reading)


def drop_missing(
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
    marks, doubts = columns.decimal_marks(table, free, options.decimal)
    # Even a puzzle has no convention for 1,234.
    ask([] if options.as_is else doubts)

    def encode(index: int) -> CodedColumn:
        name, column = names[index], table.columns[index]
        check_time(f"reading {name}")
        if index in texts:
            return columns.text(name, column)
        if index in values:
            feature = columns.declared_feature(name, values[index], index in named, groups.get(index))
            return _declared(table, column, columns.keeping_missing(feature, column), marks.get(index, "."))
        if index not in groups and (spelling := columns.truth_spelling(column.known)):
            return columns.boolean(name, column, spelling)
        if index in marks:
            return columns.numeric(name, column, marks[index])
        return columns.categorical(name, column, groups.get(index))

    return [*map(encode, roles.features)], [names[index] for index in marks if marks[index] == ","]


def _declared(table: TextTable, column: TextColumn, feature: Feature, mark: str = ".") -> CodedColumn:
    codes = columns.codes_in(feature, column, mark)
    if (codes == OUTSIDE).any():
        row = int((codes == OUTSIDE).argmax())
        kind = "numbers" if isinstance(feature, NumericFeature) else "values"
        raise InputError(
            f"{table.where(row)} has {column[row][:40]!r} for {feature.name}, whose declared {kind} are "
            f"{listing(map(feature.spell, feature.values))}; correct the cell",
            Advice("or declare it with {}", values=...),
        )
    return CodedColumn(feature, codes)


def _labels(table: TextTable, roles: ColumnRoles, options: Options) -> tuple[Target, Codes, tuple[str, ...]]:
    """The target, each row's class or -1, and a note on merged spellings."""
    name, column = roles.names[roles.label], table.columns[roles.label]
    declared = roles.said.values.get(roles.label, ())
    known = ~column.among(word for word in open_labels(column) if word not in declared)
    if not known.any():
        raise InputError(f"no row has a label in {name}", ANOTHER_LABEL)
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
    return make_target(name, classes, options.positive, assume=assume), labels, notes


def _label_notes(table: TextTable, target: Target, options: Options) -> Iterator[str]:
    if len(target.classes) > 2 and target.positive is not None:
        trees = " except in trees" if options.positive is None else ""
        yield f"{len(target.classes):,} classes, {target.positive} against the rest{trees}"
    if {options.label, table.label, options.positive} == {None} and obvious_positive(target.classes) is None:
        yield with_hint(f"{target.name} was taken as the label since it is last", "change with {}", label=...)
