"""The rows of an exploration: one for each space, or with no positive class one for each class.

The report waits only for the answers that take little work. The others are computed when an attribute or the
JSON asks for them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hypspace.data import Count, Dataset, Power
from hypspace.errors import Advice, advised, listing
from hypspace.limits import REPORTED_COUNT_WORK, Incomplete, Part, incomplete, timed
from hypspace.logic.rules import AtLeast, Rule, Vector, all_of, any_of
from hypspace.report import Inline, Text, Tone, counts_of, facts_of, plural, readable
from hypspace.trees import DecisionTree
from hypspace.versions import Space, VersionSpace
from hypspace.versions.closest import ClosestRule

# The work that the report gives to deciding a space that nobody named, and to each conflict.
REPORTED_FIT_WORK = 500_000
REPORTED_CONFLICT_WORK = 60_000
# The work for asking whether a space has some rule.
MEMBERSHIP_WORK = 50_000
# The most letters of a rule that is shown whole, those kept of a longer one, and the most rows named.
_LINE, _START, _ROWS = 100, 45, 8
CUT = " …"
# Past so many features, <?, ?, f, ?, …> is harder to read than the literals that it stands for.
_VECTOR_FEATURES = 8
_SEARCH_LONGER = Advice("name it with {} for a full one", spaces=...)


@dataclass(frozen=True)
class SpaceParts:
    """The answers about one space, by their JSON keys."""

    size: Part[Count]
    fits: Part[bool]
    count: Part[Count]
    simplest: Part[Rule | None]
    witness: Part[Rule | None]
    conflict: Part[tuple[int, ...] | None]
    closest: Part[ClosestRule | None]


def _answer(key: str, meaning: str) -> Any:
    """The attribute for one of a summary's `parts`. Reading it computes that part."""
    return property(lambda summary: getattr(summary.parts, key).value, doc=meaning)


@dataclass(frozen=True, repr=False)
class SpaceSummary:
    """A space's size, how many hypotheses fit, and the simplest that does, or else any: the `witness`.

    If there is none, the rows of `conflict` show it, and `closest` has a rule with few errors. Any other None
    has its reason in `incomplete`.
    """

    versions: VersionSpace
    parts: SpaceParts

    size = _answer("size", "The number of hypotheses in the space.")
    fits = _answer("fits", "Whether any hypothesis is consistent.")
    count = _answer("count", "The number of consistent hypotheses.")
    simplest = _answer("simplest", "The first consistent hypothesis.")
    witness = _answer("witness", "The simplest consistent hypothesis, or else any.")
    conflict = _answer("conflict", "The numbers of some rows that no hypothesis fits together.")
    closest = _answer("closest", "If none is consistent, the hypothesis found with the fewest errors.")

    def __repr__(self) -> str:
        known = (f"{key}={part.known!r}" for key, part in vars(self.parts).items() if part.is_known)
        return f"<{self.name}: {', '.join(known)}>"

    @property
    def name(self) -> str:
        """The name of the space."""
        return self.versions.space.name

    @property
    def incomplete(self) -> tuple[Incomplete, ...]:
        """The answers that were asked for and went past a limit."""
        return incomplete({f"spaces.{self.name}.{key}": part for key, part in vars(self.parts).items()})

    def facts(self) -> dict[str, Any]:
        """The summary for JSON."""
        rest = facts_of(self, "fits", "simplest", "witness", "conflict", "closest")
        return {"name": self.name, **counts_of(self, "size", "count"), **rest}

    def short_rule(self, rules: Mapping[str, Rule]) -> Rule | None:
        """A rule to show: its own among some `rules` that fit, or else the shortest that it has."""
        if not self.parts.fits.known:
            return None
        if self.name in rules:
            return rules[self.name]
        for rule in sorted(rules.values(), key=lambda rule: len(str(rule))):
            if self.name == "all" or _plainly_has(self.versions, rule):
                return rule
        return Part(self.name, lambda: self.versions.witness, share=0.6).within(REPORTED_COUNT_WORK)

    def row(self, rule: Rule | None, below: Mapping[str, object]) -> list[Inline]:
        """Its row in the report, with a consistent `rule`. A long one that stands `below` is only named."""
        fits, count = self.parts.fits.known, self.parts.count.known
        tone = Tone.POSITIVE if fits else Tone.PLAIN
        return [
            Text(self.name, tone=tone),
            "uncounted" if self.size is None else _count(self.size),
            Text(("some" if fits else "?") if count is None else _count(count), tone=tone),
            _consistent(self, rule, below) if fits else _inconsistent(self),
        ]


def summarise(
    versions: VersionSpace, earlier: Sequence[SpaceSummary], *, share: float, briefly: bool
) -> SpaceSummary:
    """Decide whether any hypothesis fits, and add the cheap extras, within a share of the time left.

    `briefly`, it leaves the decision for later if that takes more than a little work.
    """
    name = versions.space.name
    # There is no search if this space has an earlier one's simplest rule.
    rules = dict.fromkeys(filter(None, (each.parts.simplest.known for each in earlier)))
    fits = Part(name, lambda: any(_plainly_has(versions, rule) for rule in rules) or versions.fits)
    count = Part(name, lambda: versions.count if fits.required() else 0, share=0.5)

    def find_simplest() -> Rule | None:
        # Where counting has just failed, this would mostly fail in the same way. So it gets only a moment.
        with timed(name, 0 if count.error else 1):
            return versions.simplest if fits.required() else None

    def find_witness() -> Rule | None:
        return (simplest.value or versions.witness) if fits.required() else None

    def find_conflict() -> tuple[int, ...] | None:
        return versions.conflict.rows if fits.value is False and versions.conflict else None

    simplest = Part(name, find_simplest, share=0.5)
    parts = SpaceParts(
        size=Part(name, lambda: versions.size),
        fits=fits,
        count=count,
        simplest=simplest,
        witness=Part(name, find_witness, share=0.5),
        conflict=Part(name, find_conflict, share=0.5),
        closest=Part(name, lambda: _closest(versions, earlier) if fits.value is False else None),
    )
    with timed(name, share):
        parts.size.compute()
        if not briefly or fits.within(REPORTED_FIT_WORK) is not None:
            parts.closest.compute()
            parts.conflict.within(REPORTED_CONFLICT_WORK)
            count.within(REPORTED_COUNT_WORK)
            # Where counting is too much work, only a space that has a short cut can name its simplest rule.
            simplest.within(REPORTED_COUNT_WORK if count.is_known else MEMBERSHIP_WORK)
    return SpaceSummary(versions, parts)


def _plainly_has(versions: VersionSpace, rule: Rule) -> bool:
    """Whether a little work shows that a rule is in a version space."""
    return bool(Part("looking for a rule", lambda: rule in versions, share=0.6).within(MEMBERSHIP_WORK))


def _closest(versions: VersionSpace, earlier: Sequence[SpaceSummary]) -> ClosestRule:
    """The space's closest rule, unless an earlier space has found a better one that is also in this."""
    best, whole = versions.closest_rule, versions.space.over(versions.domain)
    for other in filter(None, (each.parts.closest.known for each in earlier)):
        is_better = (other.errors, len(str(other.rule))) < (best.errors, len(str(best.rule)))
        if is_better and not best.proven and _plainly_has(whole, other.rule):
            best = replace(other, proven=other.errors == 1)
    return best


@dataclass(frozen=True)
class ClassSummary:
    """With one class as the `positive` one, the `smallest` space that fits, and a `rule` of it that does.

    Both are None if no space fits. `incomplete` has the smaller spaces that could not be decided.
    """

    positive: str
    smallest: str | None
    rule: Rule | None
    incomplete: tuple[Incomplete, ...]

    def facts(self) -> dict[str, Any]:
        """The summary for JSON."""
        return facts_of(self, "positive", "smallest", "rule")

    def row(self) -> list[Inline]:
        """Its row in the report."""
        space = self.smallest or "none of those tried"
        if self.incomplete:
            space += f" (not decided: {listing(part.key.rpartition('.')[2] for part in self.incomplete)})"
        rule = "" if self.rule is None else one_line(self.rule)
        if self.smallest == "all" and CUT in str(rule):
            rule = Text("the tree's DNF, below", tone=Tone.QUIET)
        return [self.positive, Text(space, tone=Tone.of(self.smallest is not None)), rule]


def summarise_class(
    data: Dataset, spaces: Sequence[Space], tree: DecisionTree | None, *, briefly: bool
) -> ClassSummary:
    """The first of some spaces that fits the positive class. `briefly`, a hard space is left undecided."""
    positive = data.target.require_positive()
    undecided: list[Incomplete] = []
    for space in spaces:
        versions = space.fit(data)
        fits = Part(space.name, versions.__bool__, share=0.3)
        if fits.within(REPORTED_FIT_WORK) if briefly else fits.value:
            return ClassSummary(positive, space.name, _short_rule(versions, tree), tuple(undecided))
        if not fits.is_known:
            reason = fits.error or advised(f"a brief search did not decide {space.name}", _SEARCH_LONGER)
            undecided.append(Incomplete(f"classes.{positive}.{space.name}", str(reason)))
    return ClassSummary(positive, None, None, tuple(undecided))


def _short_rule(versions: VersionSpace, tree: DecisionTree | None) -> Rule | None:
    """The simplest consistent rule if that takes little work, and otherwise any."""
    name = versions.space.name
    if name == "all" and tree is not None:
        return tree.to_dnf(versions.data.target.positive)
    simplest = Part(name, lambda: versions.simplest, share=0.3).within(REPORTED_COUNT_WORK)
    return simplest or Part(name, lambda: versions.witness, share=0.3).value


def by_size(name: str, size: Count | None) -> tuple[Any, ...]:
    """Orders spaces. An uncounted one is taken to be larger than a counted one, but smaller than `all`."""
    return name == "all", size is None, size or 0


def _count(count: Count) -> str:
    if isinstance(count, Power) and count.exponent >= 10**9:
        return f"2^({readable(count.exponent, digits=9)})"
    return readable(count, digits=15)


def _consistent(summary: SpaceSummary, rule: Rule | None, below: Mapping[str, object]) -> Inline:
    if (simplest := summary.parts.simplest.known) is not None:
        return one_line(simplest)
    if rule is None:
        return Text("too large to name one within the limits", tone=Tone.QUIET)
    names = (name for name, other in below.items() if other == rule and len(str(rule)) > _START)
    shown = next(names, None) or one_line(rule)
    return Text(Text("one that fits: ", tone=Tone.QUIET), shown)


def _inconsistent(summary: SpaceSummary) -> Inline:
    if not summary.parts.fits.is_known:
        is_hard = summary.parts.fits.error
        return Text("too large to decide" if is_hard else "not decided by a brief search", tone=Tone.QUIET)
    closest, rows, conflict = summary.closest, summary.parts.conflict.known or (), ""
    if 0 < len(rows) <= _ROWS:
        conflict = f"; rows {listing(rows)} conflict" if len(rows) > 1 else f"; none fits row {rows[0]}"
    if closest is None:
        return Text(f"none fits{conflict}", tone=Tone.QUIET)
    opening = Text("closest: " if closest.proven else "best found: ", tone=Tone.QUIET)
    errors = Text(f", with {plural(closest.errors, 'error')}{conflict}", tone=Tone.QUIET)
    return Text(opening, one_line(_plain(closest.rule)), errors)


def one_line(rule: Rule) -> Inline:
    """A rule on one line. An m-of-n rule that is a conjunction or a disjunction is also written as that."""
    plain = _plain(rule)
    text = str(plain)
    if isinstance(rule, AtLeast) and plain != rule and len(str(rule)) + len(text) <= _LINE:
        return Text(rule.formula(), ", that is ", plain.formula())
    return plain.formula() if len(text) <= _LINE else text[:_START].rpartition(" ")[0] + CUT


def _plain(rule: Rule) -> Rule:
    if isinstance(rule, AtLeast) and rule.least in (1, len(rule.operands)):
        return (any_of if rule.least == 1 else all_of)(rule.operands)
    return all_of(rule.operands) if isinstance(rule, Vector) and len(rule.names) > _VECTOR_FEATURES else rule
