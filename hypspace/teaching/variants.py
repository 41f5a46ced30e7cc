"""Drawing a table that meets a specification, and writing a puzzle file with it.

Few random tables do, so the search is hill climbing with restarts: it changes one row at a time, and keeps a
change unless the table gets further from the specification. Every choice comes from the seed and every
condition is checked exactly, so a seed gives the same table on every machine, however slow.
"""

import csv
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, count, islice
from typing import Any, TypeAlias

import numpy as np
import tomli_w

from hypspace.data import BooleanFeature, CategoricalFeature, Codes, Dataset, Domain, power
from hypspace.errors import InputError, LimitError, listing
from hypspace.limits import check_time, time_left, timed
from hypspace.logic import Rule, evaluate
from hypspace.report import plural, readable
from hypspace.sources.loading import FORMAT, TABLE_KEYS, parse_puzzle
from hypspace.teaching.rng import Rng
from hypspace.teaching.specification import LINEAR_SPACES, MEASURES, MET, Distance, Specification, in_words
from hypspace.versions import Space

# Up to so many possible tables, each is tried, so that a failed search proves that there is none.
TRIED_TABLES = 2_000
# Sets of rows times hypotheses, up to which every count that a table could have is worked out.
TRIED_COUNTS = 30_000_000
# Hypotheses up to which a space is listed to see whether a specification is impossible.
COMPARED_HYPOTHESES = 200_000

# Changing these two would change which table a seed gives.
_CHANGES_PER_ROW = 8
# So many restarts aim at one value of `fit` each. The later ones take any, as most may be impossible.
_DRAWN_COUNTS = 16
# After so many tables, try to prove that none meets the specification.
_TRIES_BEFORE_PROOF = 600
_SETS_AT_ONCE = 512
# With at most so many instances, a truth table is one machine word.
_WORD = 64

# An instance, numbered as the domain yields them, and its label.
_Row: TypeAlias = tuple[int, bool]


@timed("drawing a variant")
def draw_table(spec: Specification, seed: int, needed: Sequence[Rule] = ()) -> Dataset:
    """The table of a seed, with a row for each `needed` rule. If there is none, the error says why."""
    _refuse(quick_reasons(spec))
    is_small = math.comb(spec.table.domain.size, spec.rows) << spec.rows <= TRIED_TABLES
    tables = (_all_tables if is_small else _hill_climbing)(spec, Rng(seed))
    best, tried = (len(spec.conditions), 1), 0
    try:
        for tried, (distance, table) in enumerate(tables, 1):
            if distance == MET and all(evaluate(rule, table.domain, table.codes).any() for rule in needed):
                return table
            best = min(best, distance)
            if tried == _TRIES_BEFORE_PROOF:
                _refuse(enumerated_reasons(spec))
    except LimitError as error:
        if time_left() and not tried:
            raise
        raise LimitError(
            f"of the {tried:,} tables tried, {_unmet(spec, best)}. That may be impossible with "
            f"{spec.rows} rows of these features, so try more or fewer; {error}"
        ) from None
    _refuse(enumerated_reasons(spec))
    raise InputError(f"no table can meet this: of all {tried:,} with {spec.rows} rows, {_unmet(spec, best)}")


def _refuse(reasons: Iterator[str]) -> None:
    if reason := next(reasons, None):
        raise InputError(f"no table can meet this: {reason}")


def _unmet(spec: Specification, best: Distance) -> str:
    phrases = list(spec.conditions)[: len(spec.conditions) - best[0] + 1]
    return f"there is none where {' and '.join(phrases[1:] or phrases)}"


def _all_tables(spec: Specification, rng: Rng) -> Iterator[tuple[Distance, Dataset]]:
    """Every table, in a random order."""
    sets = list(combinations(range(spec.table.domain.size), spec.rows))
    for number in rng.shuffled(len(sets) << spec.rows):
        chosen = sets[number >> spec.rows]
        yield _scored(spec, [(chosen[index], bool(number >> index & 1)) for index in rng.shuffled(spec.rows)])


def _hill_climbing(given: Specification, rng: Rng) -> Iterator[tuple[Distance, Dataset]]:
    """Endless tables. If a hypothesis must be consistent, one is drawn first and labels the rows."""
    domain, counts = given.table.domain, given.fit or ()

    def labelled(instances: list[int], teacher: Rule | None) -> list[_Row]:
        if teacher is None:
            return [(instance, bool(rng.below(2))) for instance in instances]
        labels = evaluate(teacher, domain, _codes(domain, instances))
        return list(zip(instances, labels.tolist(), strict=True))

    for restart in count():
        # Aiming at a whole range would end at its nearest edge, and give most tables one count.
        spec = given.with_fit(rng.choice(counts)) if len(counts) > 1 and restart < _DRAWN_COUNTS else given
        teacher = rng.member(spec.space, domain) if spec.space and spec.must_fit else None
        rows = labelled(list(islice(rng.shuffled(domain.size), spec.rows)), teacher)
        current, table = _scored(spec, rows)
        yield current, table
        for _ in range(_CHANGES_PER_ROW * spec.rows):
            index, instance = rng.below(spec.rows), rng.below(domain.size)
            # An instance that is there already gets a new label where it stands.
            index = next((place for place, row in enumerate(rows) if row[0] == instance), index)
            changed = [*rows[:index], *labelled([instance], teacher), *rows[index + 1 :]]
            if changed != rows:
                distance, table = _scored(spec, changed)
                yield distance, table
                if distance <= current:
                    current, rows = distance, changed


def _codes(domain: Domain, instances: Sequence[int]) -> Codes:
    return domain.encode(map(domain.numbered, instances))


def _scored(spec: Specification, rows: Sequence[_Row]) -> tuple[Distance, Dataset]:
    # A specification is read with its table as it is marked, so class 0 is negative and class 1 positive.
    domain, (instances, labels) = spec.table.domain, zip(*rows, strict=True)
    numbers = np.arange(1, len(rows) + 1, dtype=np.int32)
    table = Dataset(domain, spec.table.target, _codes(domain, instances), np.array(labels, np.int32), numbers)
    return spec.distance(table), table


def quick_reasons(spec: Specification) -> Iterator[str]:
    """The reasons that follow from the numbers in the specification alone."""
    domain = spec.table.domain
    if spec.rows > domain.size:
        yield f"the features make only {plural(domain.size, 'instance')}, too few for {spec.rows} rows"
    if spec.space is not None and spec.fit is not None:
        reasons = [next(_reasons_about_count(spec, spec.space, count), "") for count in spec.fit]
        if all(reasons):
            yield reasons[0]
    yield from _reasons_about_sizes(spec)
    # On a number, the literal `x = 3` is not linear.
    linear = ("threshold",) if domain.has_numbers else LINEAR_SPACES
    is_inseparable = spec.new_variables or spec.separable is False
    if is_inseparable and spec.space and spec.must_fit and spec.space.name in linear:
        consequence = "needs no new variable" if spec.new_variables else "is separable"
        yield f"every {spec.space.noun()} is linear, so a table that one fits {consequence}"
    if spec.new_variables is not None and spec.separable == bool(spec.new_variables):
        yield "a table is linearly separable just if it needs no new variable"
    if spec.new_variables:
        # A useful variable raises the rank, and 0/1 points of rank d + 1 number 2^d at most.
        most = spec.rows - 1 - (1 if domain.has_numbers else (spec.rows - 1).bit_length())
        if spec.new_variables > most:
            yield f"{spec.rows} different rows never need more than {plural(most, 'new variable')}"


def _reasons_about_count(spec: Specification, space: Space, fit: int) -> Iterator[str]:
    domain = spec.table.domain
    unseen = domain.size - spec.rows
    functions = f"{spec.rows} rows leave {plural(unseen, 'instance')} unseen, so {readable(power(unseen))}"
    if fit > power(unseen) or (space.name == "all" and fit != power(unseen)):
        yield f"{functions} of all functions fit, and {fit:,} {space.noun(fit)} cannot be those that do"
    if fit and fit > space.size(domain):
        yield f"there are only {readable(space.size(domain))} {space.noun(2)}, so {fit:,} cannot fit"


def _reasons_about_sizes(spec: Specification) -> Iterator[str]:
    below_rows = (1, spec.rows - 1)
    bounds = {"positives": below_rows, "terms": below_rows, "leaves": (2, math.inf), "depth": below_rows}
    if spec.must_fit:
        bounds["s_size"] = bounds["g_size"] = (1, spec.fit[-1] if spec.fit else math.inf)
    for key, (least, most) in bounds.items():
        allowed = getattr(spec, key)
        if allowed and not any(least <= size <= most for size in allowed):
            bound = f"at least {least}" if allowed[-1] < least else f"at most {most}"
            yield f"{MEASURES[key].phrase.format(bound)} on every such table, and not {in_words(allowed)}"


def enumerated_reasons(spec: Specification) -> Iterator[str]:
    """The reason against `fit` that is found by trying every hypothesis on every set of rows."""
    space, domain = spec.space, spec.table.domain
    if space is None or spec.fit is None or domain.size > _WORD:
        return
    if space.size(domain) > min(COMPARED_HYPOTHESES, TRIED_COUNTS // math.comb(domain.size, spec.rows)):
        return
    counts = _possible_counts(space.listing(domain).tables[:, 0], domain.size, spec.rows)
    if counts.isdisjoint(spec.fit):
        wanted = spec.fit[-1]
        nearest = sorted(sorted(counts, key=lambda count: (abs(count - wanted), count))[:4])
        yield (
            f"no {spec.rows} rows with both labels leave {in_words(spec.fit)} {space.noun(wanted)}; "
            f"the nearest counts that they can leave are {listing(nearest)}"
        )


def _possible_counts(tables: np.ndarray, instances: int, rows: int) -> set[int]:
    """Every size that the version space has on some table of so many rows with both labels."""
    counts: set[int] = set()
    sets = combinations([1 << instance for instance in range(instances)], rows)
    while len(masks := np.array([sum(each) for each in islice(sets, _SETS_AT_ONCE)], np.uint64)):
        check_time()
        # After sorting, hypotheses that label a set alike form a run. Its length is the count.
        labellings = np.sort(tables & masks[:, None], axis=1)
        starts = np.ones(labellings.shape, bool)
        starts[:, 1:] = labellings[:, 1:] != labellings[:, :-1]
        has_both_labels = (labellings != 0) & (labellings != masks[:, None])
        lengths = np.diff(np.flatnonzero(starts), append=starts.size)
        counts.update(np.unique(lengths[has_both_labels[starts]]).tolist())
        if int((starts & has_both_labels).sum(axis=1).min()) < 2**rows - 2:
            counts.add(0)
    return counts


def with_table(keys: Mapping[str, Any], table: Dataset, variant: int | None) -> str:
    """The file of a puzzle's keys, with every key about its table written anew."""
    dropped = (*TABLE_KEYS, "questions", "variants", "order")
    categorical = [feature for feature in table.domain if isinstance(feature, CategoricalFeature)]
    written = {
        "format": FORMAT,
        **{key: value for key, value in keys.items() if key not in dropped},
        "variant": variant,
        "header": True,
        "positive": table.target.positive,
        "categorical": [feature.name for feature in categorical],
        "table": _table_text(table),
        "values": {
            feature.name: list(map(feature.spell, feature.values))
            for feature in table.domain
            if not isinstance(feature, BooleanFeature)
        },
        "hierarchies": {each.name: dict(each.hierarchy) for each in categorical if each.hierarchy},
    }
    sections = [_toml({key: value for key, value in written.items() if value not in (None, [], {})})]
    if "variants" in keys:
        sections.append(_toml({"variants": keys["variants"]}))
    for question in keys.get("questions", []):
        # A table inside a question, such as its goal, has to be headed as a part of that question.
        sections.append(_toml({"questions": question}).replace("[questions]", "[[questions]]", 1))
    return "\n".join(sections)


def for_student(text: str) -> str:
    """A puzzle file without its comments, `[variants]` and variant number, which could give answers away."""
    keys = parse_puzzle(text)
    return _toml({key: value for key, value in keys.items() if key not in ("variants", "variant")})


def _toml(keys: Mapping[str, Any]) -> str:
    return tomli_w.dumps(keys, multiline_strings=True)


def _table_text(table: Dataset) -> str:
    """Aligned columns, or else CSV if a cell holds a space or a character that could be a delimiter."""
    rows = [
        [*table.domain.names, table.target.name],
        *([*table.domain.spell(each.instance), each.label] for each in table),
    ]
    if all(re.fullmatch(r"[-+\w.$?]+", cell) for row in rows for cell in row):
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
