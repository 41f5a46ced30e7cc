"""Trying hypothesis spaces from small to large, to see which rules fit and where those disagree."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hypspace.data import Codes, Dataset, DatasetResult, Instance, require_dataset
from hypspace.errors import Advice, advised, listing, whole_number
from hypspace.exploration.space_summary import (
    CUT,
    ClassSummary,
    SpaceSummary,
    by_size,
    summarise,
    summarise_class,
)
from hypspace.limits import DISPUTES_SHOWN, TRIED_INSTANCES, Incomplete, Part, check_time, timed
from hypspace.linear import Separation, separate
from hypspace.logic import Rule, accepted_instance, all_of, any_of, evaluate
from hypspace.report import Block, Inline, Report, Table, Text, Tone, facts_of, plural, readable
from hypspace.spaces import explored, mostly_measurements, space
from hypspace.trees import DecisionTree, grow_tree
from hypspace.versions import Space, VersionSpace

# When the domain is too large to try in full: the instances near the examples that are tried, and then the
# work for an exact search.
PROBES, DISPUTE_WORK = 600, 200_000
# The most letters of rules in one line.
_WIDTH = 85
_COMPARING = "comparing the rules that fit"
_FULL_TABLE = Advice("To see every space for one class, read the table with {}.", positive=...)


@timed("exploring")
def explore(
    data: Dataset, spaces: Iterable[str | Space] | None = None, *, limit: int = DISPUTES_SHOWN
) -> "Exploration":
    """Grow the tree, separate the classes, fit each space, and compare the rules that fit.

    By default the spaces run from monotone conjunctions to all functions. The parts share the time limit. Up
    to `limit` instances are shown on which the simplest rules disagree. With no positive class, it finds the
    smallest space for each class.

    >>> from hypspace import load
    >>> [summary.count for summary in explore(load("xor"), ["conjunctions", "threshold", "all"]).spaces]
    [0, 0, 1]
    """
    require_dataset(data)
    limit, is_usual = whole_number("the limit", limit), spaces is None
    if isinstance(spaces, str | Space):
        spaces = [spaces]
    chosen = [space(name).fit(data) for name in (explored(data.domain) if spaces is None else spaces)]

    # The tree and the separator are quick, so they go first, before a hard space can use up the time.
    tree = Part[DecisionTree]("growing the tree", lambda: grow_tree(data), share=0.3).compute()
    has_two_sides = data.target.positive is not None or len(data.target.classes) == 2
    separation = Part("deciding separability", lambda: separate(data) if has_two_sides else None, share=0.3)
    parts: dict[str, Part[Any]] = {"tree": tree, "separable": separation, "disagreement": Part.of(None)}
    if data.target.positive is None:
        ordered = [versions.space for versions in sorted(chosen, key=_size_order)]
        concepts = map(data.with_positive, data.target.classes)
        classes = tuple(summarise_class(each, ordered, tree.value, briefly=is_usual) for each in concepts)
        return Exploration(data, parts, classes=classes)
    separation.compute()

    summaries: tuple[SpaceSummary, ...] = ()
    for versions in chosen:
        # A space gets half of what is left, since most need next to none of it.
        share = 0.9 if versions is chosen[-1] else 0.5
        summaries += (summarise(versions, summaries, share=share, briefly=is_usual),)

    def consistent_rules() -> dict[str, Rule]:
        """The simple rules that are known to fit by now, by where they come from."""
        rules = {each.name: each.parts.simplest.known for each in summaries}
        if separation.value is not None and separation.value.rule:
            rules["threshold"] = separation.value.rule
        if tree.value is not None and not tree.value.errors:
            rules["the tree"] = tree.value.to_dnf()
        return {name: rule for name, rule in rules.items() if rule}

    def compare_all() -> Disagreement | None:
        """Unlike the report, JSON waits for the simplest rule of every space."""
        for each in summaries:
            each.parts.simplest.compute()
        return find_disagreement(consistent_rules(), data, limit)

    rules = consistent_rules()
    disagreement = Part(_COMPARING, lambda: find_disagreement(rules, data, limit), share=0.5)
    parts["disagreement"] = disagreement.compute()
    return Exploration(
        data,
        parts,
        spaces=summaries,
        short_rules=tuple(each.short_rule(rules) for each in summaries),
        full_disagreement=Part(_COMPARING, compare_all),
        has_usual_spaces=is_usual,
    )


def _size_order(versions: VersionSpace) -> tuple[Any, ...]:
    name = versions.space.name
    return by_size(name, Part(name, lambda: versions.size, share=0.3).value)


@dataclass(frozen=True, repr=False)
class Exploration(DatasetResult):
    """A summary for each space, separability, the ID3 tree, and where the simplest rules that fit disagree.

    A part that was not computed is None, and `incomplete` says why. `short_rules` has for each space the
    consistent rule that the report shows. With no positive class, `classes` takes the place of `spaces`.
    """

    title = "Which rules fit?"

    data: Dataset
    parts: Mapping[str, Part[Any]] = field(hash=False)
    classes: tuple[ClassSummary, ...] | None = None
    spaces: tuple[SpaceSummary, ...] | None = None
    short_rules: tuple[Rule | None, ...] = ()
    full_disagreement: "Part[Disagreement | None]" = field(default=Part.of(None))
    has_usual_spaces: bool = False

    @property
    def tree(self) -> DecisionTree | None:
        """The ID3 tree."""
        return self.parts["tree"].value

    @property
    def separation(self) -> Separation | None:
        """A linear separator, or the proof that there is none."""
        return self.parts["separable"].value

    @property
    def separable(self) -> bool | None:
        """Whether a linear separator fits."""
        return None if self.separation is None else bool(self.separation)

    @property
    def disagreement(self) -> "Disagreement | None":
        """Where the simplest rules disagree, with those that took too much work for the report."""
        return self.full_disagreement.value or self.parts["disagreement"].value

    @property
    def contradictions(self) -> list[tuple[int, int]]:
        """Pairs of rows with equal features and different labels."""
        return self.data.contradictions()

    @property
    def incomplete(self) -> Sequence[Incomplete]:
        in_spaces = (part for summary in self.spaces or self.classes or () for part in summary.incomplete)
        in_tree = self.tree.incomplete if self.tree else ()
        return *in_spaces, *super().incomplete, *(replace(part, key=f"tree.{part.key}") for part in in_tree)

    def facts(self) -> dict[str, Any]:
        facts = facts_of(self, "spaces", "classes", "contradictions", "separable", "separation", "tree")
        found = self.disagreement
        cut = (found.count or 0) - len(found.instances) if found else 0
        omitted = {"disagreement.instances": cut} if cut > 0 else {}
        return {**facts, **facts_of(self, "disagreement"), "omitted": omitted}

    def report(self) -> Report:
        body = super().report()
        return body if self.classes else replace(body, blocks=(*body.blocks, self.conclusion()))

    def blocks(self) -> Iterator[Block]:
        """The spaces, the separator, the tree, and where they disagree. On a small table, one screen."""
        if self.contradictions:
            first, *others = (f"{one} and {other}" for one, other in self.contradictions)
            also = f" So do rows {listing(others, 3)}." if others else ""
            verdict = "No tree is right on every row" if self.classes else "Nothing can fit"
            reason = f"{verdict}: rows {first} have equal features and different labels."
            yield Text(Text(reason, tone=Tone.NEGATIVE), also)
        if self.classes:
            yield Table(["class", "smallest space that fits", "rule"], [each.row() for each in self.classes])
            if advice := str(_FULL_TABLE):
                yield Text(advice, tone=Tone.QUIET)
        else:
            yield (table := self.table())
            yield from (Text(note, tone=Tone.QUIET) for note in self._notes_on(table))
            if self.separation is not None:
                yield from self.separation.summary()
        if self.tree is not None:
            yield Text("The ID3 tree, and its DNF:", tone=Tone.STRONG)
            yield self.tree.beside_dnf()
        if found := self.parts["disagreement"].value:
            yield from found.blocks()

    def table(self, *, alone: bool = False) -> Table:
        """Each space's size, its consistent hypotheses, and one rule. `alone`, it refers to nothing below."""
        below: dict[str, object] = {}
        if not alone:
            below["the separator below"] = self.separation and self.separation.rule
            below["the tree's DNF, below"] = self.tree and self.tree.to_dnf()
        rows = [
            summary.row(rule, below)
            for summary, rule in zip(self.spaces or (), self.short_rules, strict=True)
        ]
        return Table(["space", "size", "fit", "the simplest that fits, or the closest"], rows, align="lrr")

    def _notes_on(self, table: Table) -> Iterator[str]:
        if any(CUT in str(row[-1]) for row in table.rows):
            yield advised("Long rules are cut short here", Advice("{} has them whole", json=True)) + "."
        if self.has_usual_spaces and mostly_measurements(self.data.domain):
            yield "Most features are measurements, so the spaces that test for equality are left out."
        elif self.has_usual_spaces and not self.data.domain.is_boolean:
            yield "The monotone spaces need Boolean features, and are left out."
        uncounted = [summary.parts.size.error for summary in self.spaces or () if summary.size is None]
        if uncounted and not self.data.domain.is_free:
            yield f"Not counted: {uncounted[0]}."
        counts = {each.name: each.parts.count for each in self.spaces or () if each.size is not None}
        if slow := [name for name, count in counts.items() if not (count.is_known or count.error)]:
            note = f"Counting the rules of {listing(slow)} that fit takes longer"
            yield advised(note, Advice("`versions` and {} try it", json=True)) + "."

    def not_computed_notes(self) -> Iterator[Block]:
        """Why a part is missing. For a count or a rule, the table's mark is enough unless there is advice."""
        parts = [
            part
            for summary in self.spaces or ()
            for part in vars(summary.parts).values()
            if part is summary.parts.fits or (part.error and part.error.advice)
        ]
        for reason in dict.fromkeys(str(part.error) for part in (*parts, *self.parts.values()) if part.error):
            yield Text(f"Not computed: {reason}.", tone=Tone.QUIET)

    def conclusion(self) -> Text:
        """Which of the spaces that fit is smallest, or else which rule comes closest."""
        fitting = [summary for summary in self.spaces or () if summary.parts.fits.known]
        undecided = [summary.name for summary in self.spaces or () if not summary.parts.fits.is_known]
        caveat = f" Not decided: {listing(undecided)}." if undecided else ""
        if not fitting:
            close = filter(None, (summary.parts.closest.known for summary in self.spaces or ()))
            fewest = min((each.errors for each in close), default=None)
            best = "" if fewest is None else f" The closest rule found makes {plural(fewest, 'error')}."
            return Text(f"None of these spaces {'is known to fit' if undecided else 'fits'}.{best}{caveat}")
        smallest = min(fitting, key=lambda each: by_size(each.name, each.size))
        if smallest.name == "all":
            fits = "is known to fit" if undecided else "fits, as it does any table that has no contradiction"
            return Text(f"Only the space of all functions {fits}.{caveat}")
        size = "" if smallest.size is None else f", with {plural(smallest.size, 'hypothesis')}"
        name = Text(smallest.name, tone=Tone.STRONG)
        return Text("The smallest space that fits is ", name, f"{size}.{caveat}")


@dataclass(frozen=True)
class Disagreement:
    """Some `instances` on which `rules` differ, and for each what every rule says.

    This is why a rule that fits could still be wrong. `count` is the number of all such instances, where the
    domain is small enough to try each.
    """

    data: Dataset = field(repr=False)
    names: tuple[str, ...]
    rules: tuple[Rule, ...]
    instances: tuple[Instance, ...]
    verdicts: tuple[tuple[bool, ...], ...]
    count: int | None

    def facts(self) -> dict[str, Any]:
        """The disagreement for JSON."""
        pairs = zip(map(self.data.domain.spell, self.instances), self.verdicts, strict=True)
        instances = [{"instance": instance, "says": list(says)} for instance, says in pairs]
        rules = dict(zip(self.names, map(str, self.rules), strict=True))
        return {"rules": rules, "count": self.count, "instances": instances}

    def blocks(self) -> Iterator[Block]:
        """On how many unseen instances the rules disagree, with a few of them."""
        unseen = self.data.domain.size - len(set(self.data.first_indices.tolist()))
        instances = plural(unseen, "unseen instance")
        if not unseen and self.data.domain.has_numbers:
            seen = "The examples have every combination of the table's values"
            yield Text(f"{seen}, so the rules that fit can disagree only on other numbers.")
        elif not unseen:
            yield Text("Every instance is among the examples, so the rules that fit cannot disagree.")
        elif len(self.rules) == 1:
            warning = Text("We could still be wrong.", tone=Tone.STRONG)
            yield Text(warning, f" Whatever fits the examples only guesses on the {instances}.")
        else:
            warning = Text("We could be wrong.", tone=Tone.STRONG)
            some = "some" if self.count is None else readable(self.count)
            end = ":" if self.count == len(self.instances) else ", such as:" if self.instances else "."
            yield Text(warning, f" These rules all fit, yet they disagree on {some} of the {instances}", end)
            if self.instances:
                yield self._table()

    def _table(self) -> Table:
        """A column for each rule, headed by the rule itself where there is room, and else by its space."""
        domain, target = self.data.domain, self.data.target
        shown, title = list(map(domain.show, self.instances)), "instance"
        used = domain.only({name for rule in self.rules for name in rule.features})
        if max(map(len, shown)) > _WIDTH and len(", ".join(used.names)) < _WIDTH // 2:
            title, indices = ", ".join(used.names), list(map(domain.index, used.names))
            shown = [used.show(tuple(instance[index] for index in indices)) for instance in self.instances]
        has_room = max(map(len, shown)) + sum(len(str(rule)) for rule in self.rules) <= _WIDTH
        header: list[Inline] = [rule.formula() for rule in self.rules] if has_room else list(self.names)
        rows: list[list[Inline]] = [
            [instance, *(Text(target.spell(says), tone=Tone.of(says)) for says in verdicts)]
            for instance, verdicts in dict(zip(shown, self.verdicts, strict=True)).items()
        ]
        return Table([title, *header], rows, align="l" + "c" * len(header))


def find_disagreement(rules: Mapping[str, Rule], data: Dataset, limit: int) -> Disagreement | None:
    """Compare named rules that all fit, if there are any. Of those that say the same, the first is kept."""
    if not rules:
        return None
    # Where the possible instances are too many to count, this raises a `LimitError`, even for one rule.
    domain, complete = data.domain, data.domain.size <= TRIED_INSTANCES
    if len(rules) == 1:
        return Disagreement(data, tuple(rules), tuple(rules.values()), (), (), 0)
    codes = domain.all_codes() if complete else _near(data)
    predictions = _predictions(rules, data, codes)
    if len(predictions) == 1 and not complete:
        dispute = any_of(rules.values()) & ~all_of(rules.values())
        search = Part(_COMPARING, lambda: accepted_instance(dispute, domain))
        disputed = search.within(DISPUTE_WORK)
        codes = domain.encode([] if disputed is None else [disputed])
        predictions, complete = _predictions(rules, data, codes), search.is_known and disputed is None
    votes = np.array(list(predictions.values())).T
    indices = np.flatnonzero(votes.any(axis=1) & ~votes.all(axis=1))
    shown = _varied(indices, votes, limit)
    return Disagreement(
        data,
        names=tuple(predictions),
        rules=tuple(rules[name] for name in predictions),
        instances=tuple(map(domain.decode, codes[shown])),
        verdicts=tuple(map(tuple, votes[shown].tolist())),
        count=len(indices) if complete else None,
    )


def _varied(indices: np.ndarray, votes: np.ndarray, limit: int) -> list[int]:
    """Some of the indices, showing each way in which the rules split before any is shown again."""
    multiplicity: Counter[bytes] = Counter()
    ranked = []
    for index in indices.tolist():
        multiplicity[votes[index].tobytes()] += 1
        ranked.append((multiplicity[votes[index].tobytes()], index))
    return sorted(index for _, index in sorted(ranked)[:limit])


def _predictions(rules: Mapping[str, Rule], data: Dataset, codes: Codes) -> dict[str, np.ndarray]:
    predictions: dict[str, np.ndarray] = {}
    for name, rule in rules.items():
        check_time()
        says = evaluate(rule, data.domain, codes)
        if not any(np.array_equal(says, earlier) for earlier in predictions.values()):
            predictions[name] = says
    return predictions


def _near(data: Dataset) -> Codes:
    """Instances one step from the first examples: each has one feature moved by half of its values."""
    sizes = np.array([len(feature.values) for feature in data.domain], np.int32)
    steps = np.eye(min(len(sizes), PROBES), len(sizes), dtype=np.int32) * (sizes // 2)
    moved = (data.codes[: PROBES // len(steps), None] + steps) % sizes
    codes = np.unique(moved.reshape(-1, len(sizes)), axis=0)
    return codes[data.domain.possible(codes)]
