"""Where puzzles come from: a specification alone, a puzzle's variants, and the built-in course."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, cycle, islice
from typing import Any, Literal, TypeAlias

from hypspace.data import Dataset
from hypspace.errors import Advice, InputError, LimitError, whole_number
from hypspace.report import Block, Record, Result, Table, Text, Tone
from hypspace.sources.loading import Features, declared_domain, parse_puzzle, puzzle_names, puzzle_text
from hypspace.teaching.puzzle import Puzzle, parse
from hypspace.teaching.specification import Specification
from hypspace.teaching.variants import draw_table, with_table

# Variants made at once.
VARIANTS = 1_000
# Seeds in a row that may repeat earlier variants before the search for another gives up.
REPEATED_VARIANTS = 200
# The first seed for practice. Assignments of format 1 counted theirs from 0, whatever the table.
FIRST_PRACTICE = 10_000
_SEEDS_FOR_ONE = 20

# A table for new variables shows this many instances, if there are so many.
_SEPARATED_ROWS = 16

Purpose: TypeAlias = Literal["homework", "practice"]


def new_puzzle(*, features: Features | None = None, seed: int = 0, **specification: Any) -> Puzzle:
    """A puzzle whose table meets a specification, with the questions that suit it.

    The keywords are those of a file's `[variants]` section: `rows`, `space`, `fit`, `no_smaller_space`,
    `no_ties`, `greedy_not_smallest`, `new_variables`, `among`, `positives`, `s_size`, `g_size`, `leaves`,
    `depth`, `terms` and `separable`.

    >>> new_puzzle(space="m-of-n", fit=1, seed=7).solve().answers["1"]
    '1'
    """
    domain = declared_domain(None, 4 if features is None else features)
    if "y" in domain.names:
        raise InputError("the label is named y, so no feature can be; rename it")
    given = {
        key: _as_toml(each)
        for key, each in specification.items()
        if each is not None and (each is not False or key == "separable")
    }
    usual = _SEPARATED_ROWS if "new_variables" in given else min(2 * len(domain), domain.size - 1)
    given = {"rows": max(2, min(usual, domain.size)), **given}
    spec = Specification.read(given, Dataset.from_rows(domain, [], []))
    keys = {"title": "A table to explain", "variants": given, "questions": list(_questions(spec, given))}
    return parse(with_table(keys, draw_table(spec, seed), seed), "new puzzle")


def _as_toml(value: object) -> object:
    if isinstance(value, range):
        return list(value)
    return int(value) if isinstance(value, str) and re.fullmatch("[0-9]{1,99}", value) else value


def _questions(spec: Specification, given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Questions whose wording does not give away what was specified."""
    if spec.space is not None:
        if spec.fit is not None:
            yield {"kind": "count", "space": given["space"], "intended": ["convention"]}
        yield {"kind": "rule", "space": given["space"], "or_none": True}
        for kind, size in (("specific", spec.s_size), ("general", spec.g_size)):
            if size:
                yield {"kind": kind, "space": given["space"], "intended": ["convention"]}
    if spec.terms:
        yield {"kind": "dnf", "intended": ["tie"]}
    asks_nothing_else = (spec.space, spec.new_variables, spec.terms, spec.separable) == (None,) * 4
    if spec.no_ties or spec.greedy_not_smallest or spec.leaves or spec.depth or asks_nothing_else:
        ties = [] if spec.no_ties else ["tie"]
        yield {"kind": "root", "intended": [*ties, "convention"]}
        yield {"kind": "tree", "intended": [*ties, "convention"]}
    if spec.greedy_not_smallest:
        yield {"kind": "smallest-tree"}
    if spec.new_variables is not None or spec.separable is not None:
        yield {"kind": "separate"}
    if spec.new_variables is not None:
        yield {"kind": "variables", "among": spec.among, "fewest": True, "or_none": True}


def different_variants(
    puzzle: Puzzle, wanted: int, seed: int = 0, taken: Iterable[Puzzle] = (), purpose: Purpose | None = None
) -> list[Puzzle]:
    """Variants from a seed upwards. One with the examples of an earlier or a `taken` one is skipped.

    With a `purpose`, only its own share of the tables is used, so that practice never shows the homework.
    When those run out, practice repeats its tables, and homework goes on with the others.
    """
    check_class_size(wanted)
    seen = {each.examples for each in taken}
    found: list[Puzzle] = []
    spare: list[Puzzle] = []
    latest = seed + FIRST_PRACTICE if purpose == "practice" else seed
    for number in count(latest):
        variant = puzzle.variant(number)
        if variant.examples not in seen:
            seen.add(variant.examples)
            latest = number
            (found if purpose in (None, purpose_of(variant)) else spare).append(variant)
        if len(found) == wanted or number - latest == REPEATED_VARIANTS:
            break
    found = list(islice(cycle(found or spare) if purpose == "practice" else found + spare, wanted))
    if len(found) < wanted:
        raise LimitError(
            f"only {len(seen):,} different tables were found, and the next {REPEATED_VARIANTS} seeds "
            "repeated them; ask for fewer, or give the puzzle more features"
        )
    return found


def practice_variant(puzzle: Puzzle, number: int) -> Puzzle:
    """A variant that is not set as homework. Each number has seeds of its own to find one among."""
    return different_variants(puzzle, 1, number * _SEEDS_FOR_ONE, purpose="practice")[0]


def purpose_of(variant: Puzzle) -> Purpose:
    """A third of all tables are for practice, by a checksum of their examples that must never change."""
    data = variant.data
    rows = sorted(zip(data.codes.tolist(), data.positive.tolist(), strict=True))
    return "practice" if zlib.crc32(repr(rows).encode()) % 3 == 0 else "homework"


def check_class_size(size: int) -> None:
    """Refuse a number of variants or worksheets that makes no sense, or is too large."""
    if whole_number("the number of students or variants", size, 1) > VARIANTS:
        advice = Advice("make parts, with {}", seed=...)
        raise LimitError(f"{size:,} is past the limit of {VARIANTS:,} at once", advice)


@dataclass(frozen=True)
class CourseEntry(Record):
    """A puzzle in the list, with the kind of each of its questions."""

    name: str
    title: str
    kinds: tuple[str, ...]
    source: str


@dataclass(frozen=True)
class Course(Record, Result):
    """The built-in puzzles."""

    title = "Puzzles"

    puzzles: tuple[CourseEntry, ...]

    def blocks(self) -> Iterator[Block]:
        rows = [
            [str(number), each.name, each.title, ", ".join(dict.fromkeys(each.kinds))]
            for number, each in enumerate(self.puzzles, 1)
        ]
        yield Table(["", "name", "title", "asks for"], rows, align="r")
        yield Text("Try: hypspace puzzle play four-features", tone=Tone.QUIET)


def course() -> Course:
    """The list, by each file's `order`. No table is read for it."""
    files = {name: parse_puzzle(puzzle_text(name)) for name in puzzle_names()}
    entries = []
    for name, keys in sorted(files.items(), key=lambda item: item[1]["order"]):
        kinds = tuple(each["kind"] for each in keys["questions"])
        entries.append(CourseEntry(name, keys["title"], kinds, keys.get("source", "")))
    return Course(tuple(entries))
