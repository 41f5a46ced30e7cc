"""The capacity of a space, and its report. A search that hits a limit keeps the bounds that it reached."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any, NamedTuple, Self

from hypspace.data import Instance, Power
from hypspace.errors import InputError
from hypspace.limits import Incomplete, Part, incomplete, time_left, timed
from hypspace.logic import Rule, accepts
from hypspace.report import Block, Formula, Heading, Inline, Line, Plot, Table, Text, Tone, and_more, facts_of
from hypspace.report.numbers import exact, plural, readable
from hypspace.solvers.cover import Cover
from hypspace.versions import capacity_searches as searches
from hypspace.versions.capacity_searches import Concepts, Labels
from hypspace.versions.catalogue import SpaceResult
from hypspace.versions.engines.base import Counted, collected
from hypspace.versions.formulas import SampleSizes

# The work, in the units of `within_work`, for the worst case of halving.
HALVING_WORK = 1_000_000
# Instances of a shattered set that are kept, and the most whose labellings are each shown with a rule.
SHATTERED_INSTANCES = 2_000
LABELLED_INSTANCES = 4
_SAUER = Formula("C(m, 0) + … + C(m, d)", r"\binom{m}{0} + \dots + \binom{m}{d}")
_HALVING = Formula("⌊log₂ |H|⌋", r"\lfloor\log_2|H|\rfloor")


class IntegerRange(NamedTuple):
    """A number from `low` to `high`."""

    low: int
    high: int

    @property
    def exact(self) -> int | None:
        """The number, if the bounds leave only one."""
        return self.low if self.low == self.high else None

    def __str__(self) -> str:
        return readable(self.low) + (f" to {readable(self.high)}" if self.exact is None else "")


@dataclass(frozen=True, repr=False)
class Capacity(SpaceResult):
    """What a space can express over a domain. Each measure is worked out when it is first asked for.

    Each `…_between` is the range that a search has reached. The measure itself is known once that is one
    number.
    """

    title = "The capacity of a space"

    aim: SampleSizes = field(default_factory=SampleSizes)
    teach: Rule | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size == 0:
            raise InputError(f"the space {self.space.name} has no hypotheses here; give it more features")

    def measured(self) -> Self:
        """Work out every measure now, on one clock, starting with what was asked for by name."""
        _ = self._cover, self.labellings, self.halving_mistakes, self.growth
        return self

    vc_dimension_between = property(lambda self: self._dimension[0])
    shattered = property(lambda self: self._dimension[1])
    vc_dimension = property(lambda self: self.vc_dimension_between.exact)
    mistake_bound = property(lambda self: self.mistake_bound_between.exact)
    halving_mistakes = property(lambda self: self.halving_mistakes_between.exact)
    epsilon = property(lambda self: self.samples.epsilon)
    delta = property(lambda self: self.samples.delta)
    examples = property(lambda self: self.aim.examples)
    pac_examples = property(lambda self: self.samples.pac_examples)
    vc_pac_examples = property(lambda self: self.samples.vc_pac_examples)

    @property
    def _concepts(self) -> Concepts:
        self.parts["size"].required()
        return searches.concepts_of(self.space.on(self.domain), self.domain)

    @property
    def halving_bound(self) -> int | None:
        """Each mistake of a majority vote halves the hypotheses at least, so it makes at most ⌊log₂ size⌋."""
        return None if self.size is None else searches.halvings(self.size)

    @property
    def _ceiling(self) -> int:
        """A bound on the VC dimension and on the mistakes."""
        return self.domain.size if self.halving_bound is None else self.halving_bound

    @cached_property
    def _dimension(self) -> tuple[IntegerRange, tuple[Instance, ...]]:
        """The VC dimension, and a shattered set that reaches its lower bound."""
        domain, everything = self.domain, Counted(self.domain.size, self.domain.instances)
        is_everything = self.halving_bound == domain.size
        known: Any = everything if is_everything else self.space.on(domain).shattered(domain)
        if known is not None:
            return IntegerRange(known.count, known.count), tuple(islice(known, SHATTERED_INSTANCES))
        sets = collected("finding the VC dimension", lambda: searches.shattered_sets(self._concepts), 0.5)
        self.parts["vc_dimension"] = sets
        largest = tuple(map(domain.numbered, sets.known[-1])) if sets.known else ()
        return IntegerRange(len(largest), len(largest) if sets.is_known else self._ceiling), largest

    @cached_property
    def labellings(self) -> tuple[tuple[Labels, Rule], ...]:
        """The evidence that a small set is shattered."""
        if not 0 < len(self.shattered) <= LABELLED_INSTANCES:
            return ()
        search = partial(searches.labelling_rules, self.space, self.domain, self.shattered)
        return self.parts.add("labellings", search, share=0.5) or ()

    @cached_property
    def _cover(self) -> Cover | None:
        """The numbers of the instances in a smallest teaching set for the rule to `teach`."""

        def search(rule: Rule) -> Cover:
            if not self.space.on(self.domain).holds(rule, self.domain):
                raise InputError(
                    f"{rule} is not in {self.space.name}, so no examples teach it; choose another rule"
                )
            return searches.smallest_teaching_set(self._concepts, rule)

        return self.parts.add("teaching_set", partial(search, self.teach)) if self.teach else None

    @cached_property
    def mistake_bound_between(self) -> IntegerRange:
        """The best possible mistake bound, which lies between the VC dimension and halving's bound."""
        least = self.vc_dimension_between.low
        return self._forced("mistake_bound", "the best mistake bound", searches.forced_mistakes, least)

    @cached_property
    def halving_mistakes_between(self) -> IntegerRange:
        """The worst case of halving, which lies between the best learner's and halving's bound."""
        name, least = "the worst case of halving", self.mistake_bound_between.low
        with timed(f"finding {name}", work=HALVING_WORK):
            return self._forced("halving_mistakes", name, searches.forced_halving_mistakes, least)

    def _forced(self, key: str, name: str, search: Callable[..., Iterator[int]], least: int) -> IntegerRange:
        """A number of mistakes, from a search that proves ever more of them than the `least`."""
        if least == self._ceiling:
            return IntegerRange(least, least)
        found = self.parts[key] = collected(f"finding {name}", lambda: search(self._concepts, least), 0.4)
        forced = max(found.known or [least])
        return IntegerRange(forced, forced if found.is_known else self._ceiling)

    @cached_property
    def growth_bounds(self) -> tuple[IntegerRange, ...]:
        """The growth function for 1 to `limit` instances."""
        dimension, length = self.vc_dimension_between, min(self.domain.size, self.limit)
        growth = [IntegerRange(1 << count, 1 << count) for count in range(min(dimension.low, length) + 1)]
        task = "finding the growth function"

        def guess() -> Iterator[int]:
            start = self.domain.numbers(self.domain.encode(self.shattered)).tolist()
            return islice(searches.greedy_growth(self._concepts, start), length)

        def search(count: int, low: int, high: int) -> int:
            return searches.most_labellings(self._concepts, count, low, high)

        guesses = collected(task, guess, 0.4) if len(growth) <= length else Part.of(())
        error = guesses.error
        for count in range(len(growth), length + 1):
            low = max([growth[-1].low, *(guesses.known or ())[count - 1 : count]])
            high = min(2 * growth[-1].high, searches.sauer_bound(dimension.high, count))
            if self.size is not None and not isinstance(self.size, Power):
                # Leaving out an instance at most halves the labellings.
                low, high = max(low, -(-self.size >> self.domain.size - count)), min(high, self.size)
            # Every part gets some time, so after one that ran out there are no more.
            if low < high and (time_left() or not error):
                found = Part(task, partial(search, count, low, high))
                low, high, error = found.value or low, found.value or high, found.error or error
            growth.append(IntegerRange(low, high))
        if any(bounds.exact is None for bounds in growth):
            self.parts["growth"] = Part.of(None, error)
        return tuple(growth[1:])

    @cached_property
    def samples(self) -> SampleSizes:
        """The PAC sample sizes."""
        return replace(self.aim, size=self.size, dimension=self.vc_dimension)

    @property
    def incomplete(self) -> tuple[Incomplete, ...]:
        parts = self.parts | dict.fromkeys(("pac_examples", "halving_bound"), self.parts["size"])
        if self.vc_dimension is None:
            parts |= dict.fromkeys(("vc_pac_examples", "sauer_bound"), parts["vc_dimension"])
        return incomplete(parts)

    @property
    def growth(self) -> tuple[int | None, ...]:
        """The most labellings of any 1, 2, … instances."""
        return tuple(bounds.exact for bounds in self.growth_bounds)

    @property
    def sauer_bound(self) -> tuple[int, ...] | None:
        """What the VC dimension allows `growth` to be."""
        dimension, sizes = self.vc_dimension, range(1, len(self.growth) + 1)
        return None if dimension is None else tuple(searches.sauer_bound(dimension, m) for m in sizes)

    @property
    def teaching_set(self) -> tuple[tuple[Instance, bool], ...] | None:
        """Instances and labels that only the rule to teach fits."""
        if not (self.teach and self._cover):
            return None
        instances = map(self.domain.numbered, self._cover.chosen)
        return tuple((each, accepts(self.teach, self.domain, each)) for each in instances)

    @property
    def proven(self) -> bool | None:
        """Whether no teaching set is smaller."""
        return len(self._cover.chosen) == self._cover.bound if self._cover else None

    def blocks(self) -> Iterator[Block]:
        """A section for each part, starting with the one that was asked for."""
        hypotheses = "" if self.size is None else f"|H| = {plural(self.size, 'hypothesis')} "
        yield Text(
            Text(self.space.name, tone=Tone.STRONG), f": {hypotheses}on {plural(self.instances, 'instance')}."
        )
        yield from self.size_notes()
        if self.teach and self._cover:
            yield from _teaching(self, self.teach, self._cover.bound)
        sections = [_dimension(self), _growth(self), _mistakes(self)]
        sections.insert(2 if self.aim == SampleSizes() else 0, self.samples.blocks())
        yield from chain(*sections)

    def facts(self) -> dict[str, Any]:
        shown = self.shattered[: self.limit]
        omitted = {
            "shattered": self.vc_dimension_between.low - len(shown),
            "growth": self.domain.size - len(self.growth),
        }
        return {
            **self.size_facts(),
            **facts_of(self, "vc_dimension", "vc_dimension_between"),
            "shattered": [self.domain.spell(instance) for instance in shown],
            "growth": [None if count is None else exact(count) for count in self.growth],
            "sauer_bound": None if self.sauer_bound is None else list(map(exact, self.sauer_bound)),
            **self.samples.facts(),
            **(self._teaching_facts() if self.teach else {}),
            **facts_of(self, "mistake_bound", "mistake_bound_between"),
            **facts_of(self, "halving_bound", "halving_mistakes", "halving_mistakes_between"),
            "omitted": {key: count for key, count in omitted.items() if count},
        }

    def _teaching_facts(self) -> dict[str, Any]:
        if (pairs := self.teaching_set) is None:
            return {"teaching_set": None}
        examples = [{"instance": self.domain.spell(each), "positive": label} for each, label in pairs]
        return {"teaching_set": examples, "proven": self.proven}


def _dimension(capacity: Capacity) -> Iterator[Block]:
    bounds, shown = capacity.vc_dimension_between, capacity.shattered[: capacity.limit]
    yield Heading("VC dimension")
    verdict = Text(f"d = {bounds}." if bounds.exact is not None else f"d is from {bounds}.", tone=Tone.STRONG)
    if not bounds.low:
        yield Text(verdict, " No instance gets both labels." if bounds.exact == 0 else "")
        return
    these = "this instance" if bounds.low == 1 else f"these {readable(bounds.low)} instances"
    no_more = "" if bounds.exact is None else ", and no larger set"
    yield Text(verdict, f" The hypotheses label {these} in every way{no_more}.")
    rows = [[f"#{number}", *capacity.domain.spell(each)] for number, each in enumerate(shown, 1)]
    yield Table(["", *capacity.domain.names], rows, align="r")
    if bounds.low > len(shown):
        yield from and_more(bounds.low - len(shown), "instance")
    elif capacity.labellings:
        header = [*(row[0] for row in rows), "a hypothesis that says so"]
        yield Table(header, [[*map(_sign, labels), rule.formula()] for labels, rule in capacity.labellings])


def _growth(capacity: Capacity) -> Iterator[Block]:
    growth, name = capacity.growth_bounds, capacity.space.name
    if not growth:
        return
    yield Heading("Growth function")
    yield Text("The most labellings of any m instances, beside Sauer's bound (1972), ", _SAUER, ".")
    sizes = range(1, len(growth) + 1)
    bounds = {"Sauer's bound": capacity.sauer_bound} if capacity.sauer_bound else {}
    bounds["all labellings"] = tuple(1 << m for m in sizes)
    columns = [map(str, sizes), map(str, growth), *(map(readable, counts) for counts in bounds.values())]
    yield Table(["m", "labellings", *bounds], list(zip(*columns, strict=True)), align="rrrr")
    if capacity.domain.size > len(growth):
        yield Text(f"… and so on up to m = {readable(capacity.domain.size)}", tone=Tone.QUIET)
    own = f"{name}, at least" if None in capacity.growth else name
    curves = [*reversed(bounds.items()), (own, tuple(each.low for each in growth))]
    # Past m = 1,000, 2^m is no longer a floating-point number.
    lines = [
        Line(list(enumerate(map(float, counts[:1_000]), 1)), legend=legend, mark=mark)
        for mark, (legend, counts) in enumerate(curves, 1)
    ]
    alt = f"The growth function of {name}, under Sauer's bound and 2^m."
    yield Plot("growth", alt, ["instances", "labellings"], lines, log_y=True)


def _teaching(capacity: Capacity, rule: Rule, bound: int) -> Iterator[Block]:
    domain, examples = capacity.domain, sorted(capacity.teaching_set or (), key=lambda each: not each[1])
    yield Heading("Teaching set")
    if not examples:
        yield Text(rule.formula(), " is the only hypothesis, so it takes no examples.")
        return
    fewest = "No fewer will do." if capacity.proven else f"It takes at least {bound:,}; time ran out."
    these = "this example" if len(examples) == 1 else f"these {len(examples):,} examples"
    yield Text("Only ", rule.formula(), f" fits {these}. {fewest}")
    yield Table([*domain.names, "label"], [[*domain.spell(each), _sign(label)] for each, label in examples])


def _mistakes(capacity: Capacity) -> Iterator[Block]:
    yield Heading("Mistake bound")
    bound = capacity.halving_bound
    rows: list[list[Inline]] = [
        ["the best possible learner", str(capacity.mistake_bound_between), "Littlestone, 1988"],
        ["halving, at its worst", str(capacity.halving_mistakes_between), "a tie predicts positive"],
        ["halving's bound", "not computed" if bound is None else readable(bound), _HALVING],
    ]
    yield Table(["online learner", "most mistakes", "source"], rows, align="lr")


def _sign(label: bool) -> Text:
    return Text("+", tone=Tone.POSITIVE) if label else Text("-", tone=Tone.NEGATIVE)
