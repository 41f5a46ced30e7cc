"""The report of the command `versions`: in words, as slides, and as JSON."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from hypspace.data import Count, Dataset, DatasetResult, Domain, Example, Instance
from hypspace.data.dataset import deck, example_table, examples_in_view
from hypspace.errors import Advice, advised
from hypspace.limits import Incomplete, Part, incomplete
from hypspace.logic import Rule, evaluate
from hypspace.logic.karnaugh import karnaugh_map
from hypspace.report import Block, Heading, Inline, Plot, Table, Text, Tone, counts_of, facts_of
from hypspace.report.numbers import decimal, exact, plural, readable
from hypspace.report.slides import Deck, sections, slides_of
from hypspace.report.text import SHOW_MORE, and_more
from hypspace.versions import working
from hypspace.versions.catalogue import (
    MORE_WORK,
    Findings,
    TooMuchWorkError,
    and_more_of,
    difference,
    named,
    numbered,
    part_named,
)
from hypspace.versions.engines.base import Engine, Query, Votes, mistakes
from hypspace.versions.hypotheses import HypothesisClass
from hypspace.versions.posterior import probability_text

# Past this many features, an instance takes one cell and not a column for each.
_COLUMNS = 10
_RANGES = Advice("Conjunctions test a number for equality. {} tests ranges.", space="boxes")
# What a report calls the parts that it may leave out. The others are not missed.
_EXTRAS = {
    "size": "the size",
    "count": "the count",
    "specific": "S",
    "general": "G",
    "best_query": "the best query",
    "collapse": "the collapse",
    "conflict": "a conflict",
}


@dataclass(frozen=True)
class GuessScore:
    """A rule, its `errors` on the examples, and how the consistent hypotheses agree with it elsewhere.

    `agreements` has pairs: on how many of the `unseen` instances, most first, and how many hypotheses do so.
    Among all functions every guess does equally well: there is no free lunch (Wolpert, 1996).
    """

    rule: Rule
    errors: int
    unseen: int
    agreements: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, rule: Rule, data: Dataset, consistent: Engine) -> "GuessScore":
        """Compare a rule with each hypothesis that is consistent with some examples."""
        domain = data.domain
        verdicts = evaluate(rule, domain, domain.all_codes())
        unseen = ~np.isin(np.arange(domain.size), domain.numbers(data.codes))
        agreements = sorted(consistent.agreements(domain, verdicts, unseen).items(), reverse=True)
        return cls(rule, int(mistakes(rule, data).sum()), int(unseen.sum()), tuple(agreements))

    @property
    def mean(self) -> Fraction | None:
        """The mean number of unseen instances on which a consistent hypothesis agrees, if there is one."""
        total = sum(count for _, count in self.agreements)
        return Fraction(sum(agreed * count for agreed, count in self.agreements), total) if total else None

    def facts(self, limit: int) -> dict[str, Any]:
        rows = [{"instances": agreed, "count": exact(count)} for agreed, count in self.agreements[:limit]]
        return {**facts_of(self, "rule", "errors", "unseen", "mean"), "agreements": rows}


@dataclass(frozen=True)
class AskedInstance:
    """An instance that was asked about. Whether its `label` is `forced` can be known without the votes."""

    instance: Instance
    positive: Count | None
    negative: Count | None
    forced: bool | None
    label: bool | None
    probability: Fraction | None


@dataclass(frozen=True, repr=False)
class VersionSummary(DatasetResult):
    """True if some hypothesis fits. A part is None if it is not asked for, does not apply or hit a limit."""

    title = "Which rules fit?"

    space: HypothesisClass
    data: Dataset
    fits: bool
    limit: int
    parts: Mapping[str, Part[Any]] = field(hash=False)
    votes: tuple[AskedInstance, ...]

    size, count, witness = part_named("size"), part_named("count"), part_named("witness")
    members, specific, general = part_named("members"), part_named("specific"), part_named("general")
    collapse, conflict, closest = part_named("collapse"), part_named("conflict"), part_named("closest")
    best_query, rejected, find_s = part_named("best_query"), part_named("rejected"), part_named("find_s")
    closest_rule, figures, steps = part_named("closest_rule"), part_named("figures"), part_named("steps")
    guess, sample, posterior = part_named("guess"), part_named("sample"), part_named("posterior")
    specific_count = property(lambda self: self.specific and self.specific.count)
    general_count = property(lambda self: self.general and self.general.count)
    conflict_smallest = property(lambda self: bool(self.conflict and self.conflict.smallest))

    @cached_property
    def names(self) -> Mapping[Rule, str]:
        """What the hypotheses that have a name are called."""
        return self.space.names(self.data.domain)

    @property
    def incomplete(self) -> tuple[Incomplete, ...]:
        """A reason for each null in the JSON. A boundary has a count beside it, and a vote has two sides."""
        parts: dict[str, Part[Any]] = {}
        for key, part in self.parts.items():
            endings = [".positive", ".negative"] if key.endswith("]") else [""]
            if key.endswith(("specific", "general")):
                endings.append("_count")
            parts |= {key + ending: part for ending in endings}
        return incomplete(parts)

    def not_computed_notes(self) -> Iterator[Block]:
        hard = [key for key, part in self.parts.items() if isinstance(part.error, TooMuchWorkError)]
        if left_out := [_EXTRAS[key] for key in hard if key in _EXTRAS]:
            note = advised(f"Too much work for this report: {', '.join(left_out)}", MORE_WORK)
            yield Text(note, ".", tone=Tone.QUIET)
        # The closest rule stands in for the list of all that are as close.
        rest = {key: part for key, part in self.parts.items() if key not in (*hard, "closest")}
        yield from super(VersionSummary, replace(self, parts=rest)).not_computed_notes()

    def __bool__(self) -> bool:
        return self.fits

    def blocks(self) -> Iterator[Block]:
        """The count, what was asked for, and then the version space or the reason why it is empty."""
        size = "its hypotheses" if self.size is None else plural(self.size, "hypothesis")
        count = "at least one" if self.count is None else readable(self.count)
        verb = "fit" if self.count and self.count != 1 else "fits"
        verdict = Text(f"{count if self.fits else 'none'} of {size} {verb}", tone=Tone.of(self.fits))
        yield Text(f"{self.space.name}: ", verdict, ".")
        if self.witness is not None:
            yield Text("One that fits: ", self.witness.formula())
        if self.posterior:
            yield from self.posterior.blocks()
        if self.votes:
            yield from _votes(self)
        if self.guess:
            yield from _guess(self.guess, self.limit)
        if self.sample:
            yield Heading("A uniform sample, drawn with replacement")
            yield numbered(self.sample, self.names)
        if self.find_s:
            yield from working.find_s_blocks(self.find_s, self.space, self.data)
        if self.steps:
            yield from _examples(self.data)
            yield from working.trace_blocks(self.steps, self.data)
        if self.rejected is not None:
            yield from _rejected(self)
        yield from _members(self) if self.fits else _collapse(self)
        if self.best_query:
            yield from _best_query(self.best_query, self.data.domain)
        if self.steps:
            yield working.trace_figure(self.steps, self.data)
        else:
            yield from _examples(self.data)
        yield from self.figures or ()

    def facts(self) -> dict[str, Any]:
        optional = [key for key in ("witness", "find_s", "sample") if key in self.parts]
        facts: dict[str, Any] = {
            "space": self.space.name,
            **counts_of(self, "size", "count"),
            **facts_of(self, "fits", "members", *optional),
            **_boundaries(self),
            "best_query": self.best_query and _query(self.best_query, self.data.domain),
            **({"conflict": []} if self.fits else _collapse_facts(self)),
        }
        if "rejected" in self.parts:
            pairs = [{"rule": str(rule), "example": row} for rule, row in self.rejected or ()]
            facts["rejected"] = None if self.rejected is None else pairs
        if "steps" in self.parts:
            facts["steps"] = list(map(_step, self.data, self.steps, self.steps[1:])) if self.steps else None
        if self.votes:
            facts["votes"] = [_asked(each, self) for each in self.votes]
        if "guess" in self.parts:
            facts["guess"] = self.guess and self.guess.facts(self.limit)
        if "posterior" in self.parts:
            facts |= self.posterior.facts() if self.posterior else {"posterior": None}
        facts["omitted"] = facts.get("omitted", {}) | {key: rest for key, rest in _omitted(self) if rest}
        return facts

    def _slides(self) -> Deck:
        parts = Findings(self.parts)
        steps = self.steps or working.trace_steps(self.space, self.data, self.limit, parts)
        slides = list(working.trace_slides(steps, self.data, parts["steps"].error))
        # The last step has shown S and G, unless the trace stopped early.
        shown = ["steps", "figures", *(["specific", "general"] if len(steps) > len(self.data) else [])]
        answer = replace(self, parts={key: part for key, part in self.parts.items() if key not in shown})
        conflict = self.conflict.rows if self.conflict else ()
        for index, (title, blocks) in enumerate(sections(answer.blocks(), "The version space")):
            if title != "The examples":
                figures = () if index else self.figures or ()
                examples = examples_in_view(self.data, conflict if "conflict" in title else ())
                slides += slides_of(title, [*blocks, *figures], examples)
        return deck(f"Candidate elimination over {self.space.name}", self.data, slides)


def _examples(data: Dataset) -> Iterator[Block]:
    if len(data) and working.is_lecture_size(data):
        yield Heading("The examples")
        yield from example_table(data, limit=len(data))


def _members(summary: VersionSummary) -> Iterator[Block]:
    if summary.count == 1 and summary.members and summary.members.rules:
        (only,) = summary.members.rules
        yield Text("The version space has converged, so S and G are both ", only.formula())
        return
    for title, excerpt in (
        ("S, the most specific", summary.specific),
        ("G, the most general", summary.general),
        (f"All that fit, {summary.space.order}", summary.members),
    ):
        if excerpt:
            yield Heading(title)
            yield from excerpt.blocks(summary.names)


def _collapse(summary: VersionSummary) -> Iterator[Block]:
    if summary.collapse is not None:
        yield Text(f"The version space collapses at row {summary.collapse}.")
    if summary.space.name == "conjunctions" and summary.data.domain.has_numbers and (ranges := str(_RANGES)):
        yield Text(ranges, tone=Tone.QUIET)
    if not summary.closest and (best := summary.closest_rule):
        yield Heading(f"The fewest errors{'' if best.proven else ' found'}: {best.errors:,}")
        yield best.rule.formula()
    if (conflict := summary.conflict) and conflict.rows:
        rows = summary.data.rows(conflict.rows)
        yield Heading("A smallest conflict" if conflict.smallest else "A conflict, not proven smallest")
        if rows.contradictions():
            yield Text("These rows have the same features and opposite labels.")
        elif len(rows) == 1:
            yield Text("No hypothesis fits this row, even alone.")
        else:
            together = f"No hypothesis fits these {len(rows)} rows together."
            yield Text(together, " Without any one of them, one does.")
        yield from example_table(rows, limit=max(summary.limit, len(rows)))
    if summary.closest:
        errors, hypotheses = summary.closest
        yield Heading(f"The fewest errors: {errors:,}, by {plural(hypotheses.count, 'hypothesis')}")
        yield from hypotheses.blocks(summary.names)


def _rejected(summary: VersionSummary) -> Iterator[Block]:
    yield Heading("Rejected, each by its first counterexample")
    pairs, domain = summary.rejected or (), summary.data.domain
    rows: list[list[Inline]] = []
    for (rule, row), example in zip(pairs, summary.data.rows(row for _, row in pairs), strict=True):
        label = Text(example.label, tone=Tone.of(example.positive))
        rows.append([named(rule, summary.names), str(row), domain.show(example.instance), label])
    if rows:
        yield Table(["rule", "row", "instance", summary.data.target.name], rows, align="lr")
    if not len(summary.data) or (summary.size is not None and summary.size == summary.count):
        yield Text("No hypothesis is rejected.")
    elif type(summary.size) is int and type(summary.count) is int:
        yield from and_more_of(summary.size - summary.count, len(rows))
    else:
        yield Text(advised("… and more", SHOW_MORE), tone=Tone.QUIET)


def _votes(summary: VersionSummary) -> Iterator[Block]:
    domain = summary.data.domain
    rows = [
        [
            *_cells(domain, asked.instance),
            *("?" if votes is None else readable(votes) for votes in (asked.positive, asked.negative)),
            _label(summary, asked),
            *([probability_text(asked.probability)] if summary.posterior else []),
        ]
        for asked in summary.votes
    ]
    names = _names(domain)
    yield Heading("Votes")
    weighed = [f"P({summary.data.target.spell(True)})"] if summary.posterior else []
    yield Table([*names, "accept", "reject", "label", *weighed], rows, align="l" * len(names) + "rr")
    counted = [asked.instance for asked in summary.votes if asked.positive is not None]
    if domain.including(counted) != domain:
        yield Text("A number that the table lacks joins its feature's values for that vote.", tone=Tone.QUIET)


def _label(summary: VersionSummary, asked: AskedInstance) -> Inline:
    if asked.label is not None:
        return Text(f"forced: {summary.data.target.spell(asked.label)}", tone=Tone.of(asked.label))
    if asked.forced is None:
        return "not computed"
    return "not forced" if summary.fits else "nothing fits"


def _guess(score: GuessScore, limit: int) -> Iterator[Block]:
    """How many hypotheses agree with the guess on all unseen instances, on all but one, and so on."""
    yield Heading("The guess")
    verdict = f"makes {plural(score.errors, 'error')} on" if score.errors else "fits"
    yield Text(score.rule.formula(), f" {verdict} the examples.")
    if score.mean is None or not score.unseen:
        reason = "No hypothesis fits" if score.mean is None else "Every instance is among the examples"
        yield Text(f"{reason}, so there is nothing to score it against.")
        return
    yield Text(
        f"On average, a hypothesis that fits agrees with it on {decimal(score.mean)} of the "
        f"{plural(score.unseen, 'unseen instance')} ({float(score.mean / score.unseen):.1%})."
    )
    if rows := [[readable(agreed), readable(count)] for agreed, count in score.agreements[:limit]]:
        yield Table(["unseen instances that agree", "hypotheses"], rows, align="rr")
    yield from and_more(len(score.agreements) - limit, "row")


def _best_query(query: Query, domain: Domain) -> Iterator[Block]:
    yield Heading("The best query")
    if query.tie_count == 1:
        who = "This instance splits the hypotheses most evenly"
    else:
        who = f"These {readable(query.tie_count)} instances tie for the most even split"
    # Instances that tie may have their majorities on different sides.
    who += ": " if query.positive == query.negative or query.tie_count == 1 else "; on the first, "
    yield Text(who, f"{readable(query.positive)} for and {readable(query.negative)} against.")
    yield Table(_names(domain), [_cells(domain, instance) for instance in query.ties])
    yield from and_more_of(query.tie_count, len(query.ties), "instance")


def _names(domain: Domain) -> Sequence[str]:
    return domain.names if len(domain) <= _COLUMNS else ["instance"]


def _cells(domain: Domain, instance: Instance) -> list[str]:
    return domain.spell(instance) if len(domain) <= _COLUMNS else [domain.show(instance)]


def votes_map(data: Dataset, count_votes: Callable[[Instance], Votes]) -> Plot:
    """Each example's sign, and on the other instances the votes for and against."""
    signs = {True: Text("+", tone=Tone.POSITIVE), False: Text("−", tone=Tone.NEGATIVE)}
    cells: dict[Instance, Inline] = {example.instance: signs[example.positive] for example in data}
    for instance in set(data.domain.instances()) - cells.keys():
        votes = count_votes(instance)
        tone = Tone.of(votes.positive) if votes.forced else Tone.PLAIN
        cells[instance] = Text(f"{readable(votes.positive)} : {readable(votes.negative)}", tone=tone)
    impossible = dict.fromkeys(data.domain.free.instances(), "")
    return replace(karnaugh_map(data.domain.free, impossible | cells), title="Votes for : against")


def _collapse_facts(summary: VersionSummary) -> dict[str, Any]:
    errors, closest = summary.closest or (None, None)
    return {
        "collapse": summary.collapse,
        "conflict": summary.conflict and list(summary.conflict.rows),
        **facts_of(summary, "conflict_smallest", "closest_rule"),
        "closest": closest and {"errors": errors, "count": exact(closest.count), "members": closest.facts()},
    }


def _query(query: Query, domain: Domain) -> dict[str, Any]:
    counts = counts_of(query, "positive", "negative", "tie_count")
    return {"instance": domain.spell(query.instance), **counts, "ties": list(map(domain.spell, query.ties))}


def _asked(asked: AskedInstance, summary: VersionSummary) -> dict[str, Any]:
    return {
        "instance": summary.data.domain.spell(asked.instance),
        **counts_of(asked, "positive", "negative"),
        "forced": asked.forced,
        **({} if asked.label is None else {"label": summary.data.target.spell(asked.label)}),
        **(facts_of(asked, "probability") if "posterior" in summary.parts else {}),
    }


def _omitted(summary: VersionSummary) -> Iterator[tuple[str, int | str]]:
    excerpts = {"members": summary.members, "specific": summary.specific, "general": summary.general}
    excerpts["closest.members"] = summary.closest[1] if summary.closest else None
    for index, step in enumerate(summary.steps[1:] if summary.steps else ()):
        excerpts |= {f"steps[{index}].specific": step.specific, f"steps[{index}].general": step.general}
    yield from ((key, difference(each.count, len(each.rules))) for key, each in excerpts.items() if each)
    if summary.guess:
        yield "guess.agreements", max(0, len(summary.guess.agreements) - summary.limit)
    if summary.best_query:
        yield "best_query.ties", difference(summary.best_query.tie_count, len(summary.best_query.ties))
    if summary.rejected is not None and summary.size is not None and summary.count is not None:
        yield "rejected", difference(summary.size, summary.count, len(summary.rejected))
    if summary.steps:
        yield "steps", difference(len(summary.data), len(summary.steps) - 1)


def _boundaries(holder: VersionSummary | working.TraceStep) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    for key, boundary in (("specific", holder.specific), ("general", holder.general)):
        facts |= {key: boundary and boundary.facts(), f"{key}_count": boundary and exact(boundary.count)}
    return facts


def _step(example: Example, before: working.TraceStep, after: working.TraceStep) -> dict[str, Any]:
    effect = working.effect(example, before, after)
    return {"example": example.number, "count": exact(after.count), **_boundaries(after), "effect": effect}
