"""What the reports on spaces share, and the simplest of them: the list of a whole space."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from hypspace.data import Count, Dataset, DatasetResult, Domain, Power
from hypspace.errors import Advice, LimitError, advised, listing, whole_number
from hypspace.limits import SHOWN, Part, timed
from hypspace.logic import Rule
from hypspace.report import Block, Heading, Inline, Table, Text, Tone, counts_of, exact, facts_of, plural
from hypspace.report.text import SHOW_MORE, and_more
from hypspace.versions.engines.base import Counted, T, collected
from hypspace.versions.formulas import SpaceInN, argument_text
from hypspace.versions.hypotheses import HypothesisClass
from hypspace.versions.inclusion import Inclusions

_NAMED_LETTERS = 40
# The work for a part that is likely to fail.
BRIEF_WORK = 30_000
MORE_WORK = Advice("a higher {} allows more", time_limit=...)


class TooMuchWorkError(LimitError):
    """A part that nobody asked for has used up its budget of work."""


class Findings(dict[str, Part[Any]]):
    """The parts of a result, by their JSON keys. One that hits a limit is noted, and the others go on."""

    def add(
        self, key: str, compute: Callable[[], T], work: int | None = None, after: str = "", share: float = 0.7
    ) -> T | None:
        """Compute a part now, within a `share` of the time left, and within some `work` if that is given.

        If the part that it comes `after` has failed, this one is likely to as well, and for the same reason.
        """
        earlier = self[after].error if after in self else None
        work = BRIEF_WORK if earlier else work
        part = Part(f"working out the {key.rpartition('.')[2].replace('_', ' ')}", compute, share=share)
        found = part.value if work is None else part.within(work)
        too_much = TooMuchWorkError("it takes more work than a report gives it", MORE_WORK)
        self[key] = part if part.is_known else Part.of(None, earlier or part.error or too_much)
        return found


def part_named(key: str) -> Any:
    """An attribute of a result for one of its `parts`. It is None if that part is missing."""
    return property(lambda result: result.parts[key].value if key in result.parts else None)


@dataclass(frozen=True)
class Excerpt:
    """The first `rules` of `count`."""

    rules: tuple[Rule, ...]
    count: Count

    @classmethod
    def of(cls, counted: Counted[Rule], limit: int) -> "Excerpt":
        """Up to `limit` rules."""
        return cls(first(counted, limit), counted.count)

    def facts(self) -> list[str]:
        """The rules, for JSON."""
        return list(map(str, self.rules))

    def blocks(self, names: Mapping[Rule, str]) -> Iterator[Block]:
        """The rules, numbered."""
        if self.rules:
            yield numbered(self.rules, names)
        yield from and_more_of(self.count, len(self.rules))


def first(items: Iterable[T], limit: int) -> tuple[T, ...]:
    """Up to `limit` items. Unlike `islice`, it takes a limit of any size."""
    return tuple(item for _, item in zip(range(limit), items, strict=False))


def numbered(rules: Sequence[Rule], names: Mapping[Rule, str]) -> Table:
    """Rules as a table."""
    return Table(["", "rule"], [[str(at), named(rule, names)] for at, rule in enumerate(rules, 1)], "r")


def named(rule: Rule, names: Mapping[Rule, str]) -> Inline:
    """A rule after its name, if it has one. Of a long rule, the name says enough."""
    if rule not in names:
        return rule.formula()
    return names[rule] if len(str(rule)) > _NAMED_LETTERS else Text(names[rule], " := ", rule.formula())


def and_more_of(count: Count, shown: int, noun: str = "rule") -> Iterator[Block]:
    """`and_more` for a count that may be too large to subtract from."""
    if not isinstance(count, Power):
        yield from and_more(count - shown, noun)
    else:
        yield Text(advised(f"… {count} in all", SHOW_MORE), tone=Tone.QUIET)


def difference(whole: Count, *parts: Count) -> int | str:
    """How many are left out, for JSON: a number, or text past what a double holds.

    >>> from hypspace.data import power
    >>> difference(82, 20), difference(2**60, 20), difference(power(65536), 20)
    (62, '1152921504606846956', '2^65536 - 20')
    """
    if not isinstance(whole, Power):
        rest = whole - sum(part for part in parts if not isinstance(part, Power))
        return rest if rest <= 2**53 else exact(rest)
    taken = [part for part in parts if part != 0]
    return 0 if taken == [whole] else " - ".join(map(exact, [whole, *taken]))


@dataclass(frozen=True, repr=False)
class SpaceResult(DatasetResult):
    """A result about a whole space. A part that is None has its reason in `incomplete`.

    If the features are those of some `data`, it opens by saying how these were read.
    """

    space: HypothesisClass
    domain: Domain
    data: Dataset | None = None  # type: ignore[assignment]
    in_n: SpaceInN | None = None
    limit: int = field(default=SHOWN, compare=False)
    parts: Findings = field(default_factory=Findings, compare=False, init=False)

    size = part_named("size")
    size_formula = property(lambda self: self.in_n and self.in_n.size_formula)
    vc_formula = property(lambda self: self.in_n and self.in_n.vc_formula)
    pac_formula = property(lambda self: self.in_n and self.in_n.pac_formula)

    def __post_init__(self) -> None:
        whole_number("the limit", self.limit)
        self.parts.add("size", lambda: self.space.on(self.domain).size(self.domain))

    @property
    def instances(self) -> int:
        """The number of instances."""
        return self.domain.size

    @property
    def written_forms(self) -> int | None:
        """For conjunctions, the syntactically distinct hypotheses."""
        if self.space.on(self.domain).textbook_notation(self.domain) is None:
            return None
        return math.prod(len(feature.values) + 2 for feature in self.domain)

    @property
    def convention(self) -> str | None:
        """What this space includes that some books leave out, or the reverse."""
        return self.space.on(self.domain).convention or None

    def size_notes(self) -> Iterator[Block]:
        """Why a book may give another figure; and the count by hand and the formulas, if asked for."""
        if not self.domain.is_free:
            yield Text("Some features are made from others, so only the possible instances are counted.")
        if self.written_forms and len(self.domain):
            forms = f"there are {plural(self.written_forms, 'written form')}"
            yield Text(f"With a value, ? or ∅ for each feature {forms}; all with an ∅ mean the same.")
        if self.convention:
            yield Text(self.convention, tone=Tone.QUIET)
        if self.in_n:
            if argument := self.space.on(self.domain).size_argument(self.domain):
                yield argument_text(argument)
            yield from self.in_n.blocks()

    def size_facts(self) -> dict[str, Any]:
        """The sizes for JSON."""
        return {
            "space": self.space.name,
            **counts_of(self, "size", "instances"),
            **(counts_of(self, "written_forms") if self.written_forms else {}),
            **(self.in_n.facts() if self.in_n else {}),
            **({"convention": self.convention} if self.convention else {}),
        }


@dataclass(frozen=True, repr=False)
class Catalogue(SpaceResult):
    """The first hypotheses of a whole space, and how it is `compared` with other spaces if that was asked."""

    title = "The hypotheses of a space"

    compared: Inclusions | None = None

    members = part_named("members")
    inclusions = property(lambda self: self.compared and self.compared.inclusions)

    @timed("listing a space")
    def __post_init__(self) -> None:
        self.parts.update(self.compared.parts if self.compared else {})
        super().__post_init__()
        # Up to `limit` hypotheses, or as many as there is time for.
        members, most = self.space.on(self.domain).members, min(self.limit, sys.maxsize)
        task = f"listing {self.space.name}"
        self.parts["members"] = collected(task, lambda: islice(members(self.domain), most))
        if not self.members:
            self.parts["size"].required()

    def blocks(self) -> Iterator[Block]:
        size = "too many hypotheses to count" if self.size is None else plural(self.size, "hypothesis")
        features = f" on {listing(self.domain.names, 8) or 'no features'}: "
        yield Text(self.space.name, features, Text(size, tone=Tone.STRONG), f", {self.space.order}.")
        yield Text(f"They label {plural(self.instances, 'instance')}.")
        yield from self.size_notes()
        if self.compared:
            yield from self.compared.blocks()
        if self.members and (self.in_n or self.compared):
            yield Heading("The hypotheses")
        if self.members:
            yield numbered(self.members, self.space.names(self.domain))
        if self.size is not None:
            yield from and_more_of(self.size, len(self.members))

    def facts(self) -> dict[str, Any]:
        rest = None if self.size is None else difference(self.size, len(self.members))
        return {
            **self.size_facts(),
            **facts_of(self, "members"),
            **(self.compared.facts() if self.compared else {}),
            "omitted": {"members": rest} if rest else {},
        }
