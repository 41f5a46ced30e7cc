"""A space, and the hypotheses of it that fit some examples: its version space (Mitchell, 1982)."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, overload

from hypspace.data import Count, Dataset, Domain, Instance, parse_number, require_dataset, require_domain
from hypspace.errors import InputError, LimitError, whole_number
from hypspace.limits import SHOWN, Part, check_time, timed
from hypspace.logic import Rule, as_rule, equivalent
from hypspace.logic.karnaugh import has_karnaugh_map
from hypspace.report import Deck, Graph, Plot, Report, Reportable, plural
from hypspace.versions.catalogue import BRIEF_WORK, Catalogue, Excerpt, Findings, first
from hypspace.versions.closest import (
    EXACT_CLOSEST_WORK,
    ClosestRule,
    Conflict,
    best_within_budget,
    closest_of_all,
    find_conflict,
    greedy_consistent_subset,
    inconsistent_prefix,
    is_consistent,
    unavoidable_errors,
)
from hypspace.versions.engines.base import Counted, Engine, Query, Votes, mistakes, timed_stream
from hypspace.versions.engines.listed import NO_HYPOTHESES
from hypspace.versions.formulas import SpaceInN
from hypspace.versions.hypotheses import ClosedForm, HypothesisClass, fitted, unconstrained, whole
from hypspace.versions.inclusion import Lattice, hasse_edges
from hypspace.versions.posterior import Posterior
from hypspace.versions.summary import AskedInstance, GuessScore, VersionSummary, votes_map
from hypspace.versions.working import FindS, run_find_s, trace_steps

# Hypotheses in a lattice, and in the picture of one.
LATTICE_HYPOTHESES, DRAWN_HYPOTHESES = 2_000, 80
# The work for a part of a report that nobody asked for.
EXTRA_WORK = 1_400_000
# The work for finding every closest hypothesis. With more errors than a few, that is likely to fail.
ALL_CLOSEST_WORK, FEW_ERRORS = 300_000, 15
# Hypotheses in one sample.
SAMPLE_SIZE = 100_000


def is_symbolic(features: object) -> bool:
    """Whether a number of features is a sympy expression with a symbol in it."""
    return bool(getattr(features, "free_symbols", None))


class Space(HypothesisClass):
    """A class of hypotheses, such as conjunctions. Users call `fit` and `over`.

    A subclass has a `name`, and says what its hypotheses are with one of `rules`, `listing` and `engine`.
    The other methods follow from that, and can be overridden with quicker ones. With its own `witness`, a
    space can still say whether any hypothesis is consistent when they are too many to count.

    >>> from hypspace import literal
    >>> class Singles(Space):
    ...     name = "singles"
    ...     def rules(self, domain):
    ...         return map(literal, domain.names)
    >>> list(Singles().over(3))
    [x1, x2, x3]
    """

    def fit(self, data: Dataset) -> "VersionSpace":
        """The hypotheses consistent with some examples. Nothing is computed until it is asked for."""
        return VersionSpace(self, data)

    @overload
    def over(self, features: Domain | int | Iterable[str]) -> "VersionSpace": ...  # type: ignore[overload-overlap]
    @overload
    def over(self, features: object) -> SpaceInN: ...
    def over(self, features: Any) -> "VersionSpace | SpaceInN":
        """Every hypothesis over a domain, or over Boolean features: the version space of no examples.

        If the number of features is a sympy symbol, the size is a formula in it.
        """
        if is_symbolic(features):
            return SpaceInN(self, features)
        # A table can be iterated too, but not over its features' names.
        is_table = isinstance(features, Dataset) or len(getattr(features, "shape", ())) > 1
        if isinstance(features, Integral):
            features = Domain.boolean(int(features))
        elif isinstance(features, Iterable) and not (is_table or isinstance(features, Domain)):
            features = Domain.boolean(features)
        return self.fit(Dataset.from_rows(require_domain(features), [], []))

    def search_closest(self, data: Dataset) -> ClosestRule:
        """A hypothesis with the fewest errors that can be found within a budget of work."""
        return closest_of_all(self, data) or best_within_budget(greedy_consistent_subset(self, data))[0]

    def figure(self, versions: "VersionSpace") -> Plot | None:
        """A picture of a version space that is this space's own, if it has one."""
        return None


@dataclass(frozen=True, repr=False)
class KSpace(Space):
    """A space with a number `k`, which takes the place of K in its `pattern`, wording and formulas."""

    pattern: ClassVar[str]
    # The size and the VC dimension for each small K that has formulas of its own.
    small: ClassVar[Mapping[int, tuple[ClosedForm, ClosedForm]]] = {}
    k: int

    def __post_init__(self) -> None:
        whole_number(f"in {self.pattern}, K", self.k)
        object.__setattr__(self, "nouns", tuple(noun.replace("K", str(self.k)) for noun in self.nouns))
        object.__setattr__(self, "meaning", self.meaning.replace("K", str(self.k)))
        size, dimension = self.small.get(self.k, (self.size_in_n, self.vc_in_n))
        object.__setattr__(self, "size_in_n", size.with_k(self.k))
        object.__setattr__(self, "vc_in_n", dimension.with_k(self.k))

    @property
    def name(self) -> str:
        return self.pattern.replace("K", str(self.k))


@dataclass(frozen=True, eq=False, repr=False)
class Hypotheses(Counted[Rule]):
    """Some hypotheses of a space, such as S or G. `in` goes by what a rule means."""

    domain: Domain

    @timed("looking for a rule")
    def __contains__(self, given: str | Rule) -> bool:
        rule = as_rule(given, self.domain)
        return any(equivalent(rule, each, self.domain) for each in self)


@dataclass(frozen=True, repr=False)
class VersionSpace(Reportable):
    """The hypotheses of `space` that fit `data`. It is true if there are any, and yields them in order.

    Each answer is computed when it is first asked for, and raises `LimitError` if it is out of reach.

    >>> from hypspace import load, space
    >>> versions = space("monotone-m-of-n").fit(load("four-features"))
    >>> versions.size, versions.count, list(versions)
    (32, 1, [at least 2 of {x1, x3, x4}])
    """

    space: Space
    data: Dataset

    def __post_init__(self) -> None:
        require_dataset(self.data)
        if objection := self.space.objection(self.domain):
            raise InputError(
                f"the space {self.space.name} {objection}; choose another space", *self.space.advice
            )
        self.data.require_complete()

    @property
    def domain(self) -> Domain:
        """The features."""
        return self.data.domain

    @cached_property
    def size(self) -> Count:
        """The number of hypotheses of the whole space."""
        with timed(f"counting {self.space.name}"):
            return self._acting.size(self.domain)

    @cached_property
    def fits(self) -> bool:
        """Whether any hypothesis is consistent. This is often known where the count is not."""
        with timed(f"fitting {self.space.name}"):
            return is_consistent(self.space, self.data)

    @cached_property
    def witness(self) -> Rule | None:
        """Some consistent hypothesis, if there is one."""
        with timed(f"fitting {self.space.name}"):
            return self._acting.witness(self.data) if self.fits else None

    @cached_property
    def count(self) -> Count:
        """The number of consistent hypotheses."""
        with timed(f"counting {self.space.name}"):
            return self._engine.count() if len(self.data) else self.size

    @cached_property
    def simplest(self) -> Rule | None:
        """The hypothesis with the fewest literals that fits, and of those the first in column order."""
        if not self.space.simplest_first and self.fits:
            raise LimitError(
                f"the space {self.space.name} is not ordered by simplicity; `witness` gives a rule that fits"
            )
        with timed(f"finding the simplest of {self.space.name}"):
            has_examples = len(self.data) and self.fits
            return self._acting.simplest(self.data) if has_examples else next(iter(self), None)

    @cached_property
    def specific(self) -> Hypotheses:
        """S, the most specific hypotheses: no other accepts only part of what one of them accepts."""
        return self._boundary("S", self._acting.specific_boundary)

    @cached_property
    def general(self) -> Hypotheses:
        """G, the most general hypotheses. There can be exponentially many (Haussler, 1988)."""
        return self._boundary("G", self._acting.general_boundary)

    def _boundary(self, name: str, find: Callable[[Dataset], Counted[Rule]]) -> Hypotheses:
        with timed(f"finding {name}"):
            rules = find(self.data) if self.fits else Counted.of()
        return Hypotheses(rules.count, rules.stream, self.domain)

    @cached_property
    def collapse(self) -> int | None:
        """The number of the row after which nothing fits, if there is one."""
        with timed("finding the collapse"):
            length = 0 if self.fits else inconsistent_prefix(self._acting, self.data, [], len(self.data))
            return int(self.data.numbers[length - 1]) if length else None

    @cached_property
    def conflict(self) -> Conflict | None:
        """If nothing fits, rows that are enough to show it, and are all needed."""
        with timed("finding a conflict"):
            return None if self.fits else find_conflict(self._acting, self.data)

    @timed("finding the hypotheses with the fewest errors")
    def closest(self) -> tuple[int, Hypotheses]:
        """The fewest errors that any hypothesis of the space makes, and the hypotheses that make so few."""
        errors, engine = whole(self.space, self.domain).fewest_errors(self.data)
        return errors, Hypotheses(engine.count(), engine.members, self.domain)

    @cached_property
    def closest_rule(self) -> ClosestRule:
        """One `rule` with few `errors`, in a space of any size. With `proven`, none has fewer."""
        with timed("finding the closest rule"):
            fits = self._if_cheap("fits")
            if fits and (rule := self._if_cheap("simplest") or self._if_cheap("witness")):
                return ClosestRule(rule, 0, True)
            found = self.space.search_closest(unconstrained(self.data))
            fewest = max(unavoidable_errors(self.data), fits is False)
            return replace(found, proven=found.proven or found.errors == fewest)

    def _if_cheap(self, answer: str) -> Any:
        return Part("fitting", lambda: getattr(self, answer), share=0.6).within(EXACT_CLOSEST_WORK)

    def add(self, instance: Any, label: object) -> "VersionSpace":
        """The version space of these examples and one more. A new number joins its feature's values."""
        instance = self.domain.instance(instance)
        return VersionSpace(self.space, self._holding(instance).data.with_example(instance, label))

    def trace(self) -> Iterator["VersionSpace"]:
        """The version space after each example in turn."""
        return (self.space.fit(self.data.take(slice(end + 1))) for end in range(len(self.data)))

    def rejected(self) -> Iterator[tuple[Rule, int]]:
        """Each hypothesis of the space that does not fit, in order, with the first row that it gets wrong."""

        def stream() -> Iterator[tuple[Rule, int]]:
            for rule in self._acting.members(self.domain):
                check_time()
                wrong = mistakes(rule, self.data)
                if wrong.any():
                    yield rule, int(self.data.numbers[wrong.argmax()])

        return timed_stream("listing the rejected hypotheses", stream) if len(self.data) else iter(())

    @timed("running Find-S")
    def find_s(self) -> FindS:
        """The steps and the result of Find-S."""
        return run_find_s(self.space, self.data)

    @timed("counting votes")
    def votes(self, instance: Any) -> Votes:
        """How many hypotheses accept an instance, and how many reject it. A new number counts as in `add`."""
        instance = self.domain.instance(instance)
        voters = self._holding(instance)
        examples = (Dataset.from_rows(voters.domain, [instance], [label]) for label in (True, False))
        return Votes(instance, *(voters._engine.consistent_with(example).count() for example in examples))

    @timed("deciding whether a label is forced")
    def forced_label(self, instance: Any) -> bool | None:
        """The verdict on an instance that all hypotheses share, if they share one. This needs no counting."""
        positive, negative = (self.add(instance, label).fits for label in (True, False))
        return positive if positive != negative else None

    @timed("proving which query is best")
    def best_query(self, *, limit: int = SHOWN) -> Query | None:
        """The instance whose label would tell most, with up to `limit` ties. None if the hypotheses agree."""
        if self.count < 2:
            return None
        best = self._engine.best_queries()
        ties = first(best, max(limit, 1))
        votes = self.votes(ties[0])
        return Query(votes.instance, votes.positive, votes.negative, best.count, ties)

    @timed("sampling")
    def sample(self, size: int = 1, *, seed: int = 0) -> list[Rule]:
        """Hypotheses drawn uniformly, with replacement. An empty version space gives none."""
        if whole_number("the size of the sample", size) > SAMPLE_SIZE:
            raise LimitError(f"a sample of {size:,} is past the limit of {SAMPLE_SIZE:,}; draw fewer")
        source = random.Random(seed)
        return self._engine.drawn(lambda count: [source.randrange(count) for _ in range(size)])

    def posterior(
        self,
        *,
        prior: str = "uniform",
        noise: float | Fraction | str = 0,
        sampling: str = "weak",
        limit: int = SHOWN,
    ) -> Posterior:
        """The probability of each hypothesis of the space, given the examples."""
        chance = parse_number(str(noise))
        if chance is None or not 0 <= chance < 1:
            raise InputError(f"the noise is {noise}; give a probability from 0 to below 1, such as 0.1")
        return Posterior(self.space, self.data, prior, chance, sampling, whole_number("the limit", limit))

    def lattice(self) -> Any:
        """The Hasse diagram of generality as a networkx `DiGraph`, with edges towards the more general.

        Its nodes are the hypotheses, and their attributes `specific` and `general` mark S and G.
        """
        return self._lattice().to_networkx()

    @timed("explaining a version space")
    def explain(
        self,
        *,
        why: bool = False,
        trace: bool = False,
        find_s: bool = False,
        ask: Iterable[Any] | None = None,
        guess: str | Rule | None = None,
        sample: int = 0,
        seed: int = 0,
        posterior: bool = False,
        prior: str | None = None,
        noise: float | Fraction | str | None = None,
        sampling: str | None = None,
        limit: int = SHOWN,
    ) -> VersionSummary:
        """The report of the command `versions`, whose flags these are. It notes what is out of reach."""
        whole_number("the limit", limit)
        ask = [ask] if isinstance(ask, str) else ask
        instances = [] if ask is None else list(map(self.domain.instance, ask))
        rule = None if guess is None else as_rule(guess, self.domain)
        assumed: dict[str, Any] = {"prior": prior, "noise": noise, "sampling": sampling}
        assumed = {name: given for name, given in assumed.items() if given is not None}
        parts, beliefs = Findings(), None
        if posterior or assumed:
            beliefs = parts.add("posterior", lambda: self.posterior(**assumed, limit=limit))
        # The count is an extra too, unless something that was asked for rests on it.
        work = None if why or instances or rule or sample or posterior or assumed else EXTRA_WORK
        # Where features depend on each other, even the size takes a list of the hypotheses.
        size = parts.add("size", lambda: self.size, None if self.domain.is_free else work)
        try:
            fits = self.fits
        except LimitError as error:
            # Without this there is no report, so its error tells what is known.
            among = self.space.name if size is None else f"the {plural(size, 'hypothesis')}"
            raise error.at(f"whether any of {among} fits is not known") from None
        if parts.add("count", lambda: self.count, work) is None and fits:
            parts.add("witness", lambda: self._if_cheap("simplest") or self.witness)
        parts.add("members", lambda: Excerpt(first(self, limit), self.count), after="count")
        if why:
            parts.add("rejected", lambda: first(self.rejected(), limit))
        votes = [self._asked(each, f"votes[{index}]", parts, beliefs) for index, each in enumerate(instances)]
        if rule:
            parts.add("guess", lambda: GuessScore.of(rule, self.data, self._engine), after="count")
        if sample:
            parts.add("sample", lambda: tuple(self.sample(sample, seed=seed)), after="count")
        if find_s:
            parts.add("find_s", self.find_s)
        if trace:
            trace_steps(self.space, self.data, limit, parts)
        self._add_extras(parts, limit)
        return VersionSummary(self.space, self.data, fits, limit, parts, tuple(votes))

    def _asked(
        self, instance: Instance, key: str, parts: Findings, beliefs: Posterior | None
    ) -> AskedInstance:
        chance = parts.add(f"{key}.probability", lambda: beliefs.probability(instance)) if beliefs else None
        if votes := parts.add(key, lambda: self.votes(instance), after="count"):
            return AskedInstance(instance, votes.positive, votes.negative, votes.forced, votes.label, chance)
        label = parts.add(f"{key}.forced", lambda: self.forced_label(instance))
        forced = None if parts[f"{key}.forced"].error else label is not None
        return AskedInstance(instance, None, None, forced, label, chance)

    def _add_extras(self, parts: Findings, limit: int) -> None:
        parts.add("specific", lambda: Excerpt.of(self.specific, limit), EXTRA_WORK, after="count")
        parts.add("general", lambda: Excerpt.of(self.general, limit), EXTRA_WORK, after="count")
        if self.fits:
            parts.add("best_query", lambda: self.best_query(limit=limit), EXTRA_WORK, after="count")
        else:
            parts.add("collapse", lambda: self.collapse, EXTRA_WORK)
            parts.add("conflict", lambda: self.conflict, EXTRA_WORK, after="collapse")
            best = parts.add("closest_rule", lambda: self.closest_rule) if parts["size"].known != 0 else None
            work = ALL_CLOSEST_WORK if best and best.errors <= FEW_ERRORS else BRIEF_WORK
            parts.add("closest", lambda: self._closest(limit), work)
        parts.add("figures", lambda: tuple(self._figures(parts["count"].known)), EXTRA_WORK)

    def _closest(self, limit: int) -> tuple[int, Excerpt]:
        errors, hypotheses = self.closest()
        return errors, Excerpt.of(hypotheses, limit)

    def _figures(self, count: Count | None) -> Iterator[Graph | Plot]:
        if own := self.space.figure(self):
            yield own
        if count and count <= DRAWN_HYPOTHESES:
            yield self._lattice().figure(self.space.names(self.domain))
        if count and has_karnaugh_map(self.domain):
            yield votes_map(self.data, self.votes)

    def _slides(self) -> Deck:
        return self.explain(trace=True)._slides()

    def report(self) -> Report:
        """What `explain` reports. With no examples, it is the list of the hypotheses."""
        return (self.explain() if len(self.data) else Catalogue(self.space, self.domain)).report()

    def _sources(self) -> list[Path]:
        return [self.data.reading.path] if self.data.reading.path else []

    @timed("ordering the hypotheses by generality")
    def _lattice(self) -> Lattice:
        if self.count > LATTICE_HYPOTHESES:
            raise LimitError(
                f"a lattice of {plural(self.count, 'hypothesis')} is past the limit of "
                f"{LATTICE_HYPOTHESES:,}; add examples, or look at S and G alone"
            )
        return Lattice(tuple(self._engine.members()), hasse_edges(self._engine.generality()))

    def _holding(self, instance: Instance) -> "VersionSpace":
        """This version space, over a domain that has the numbers of an instance."""
        domain = self.domain.including([instance])
        if domain == self.domain:
            return self
        codes = domain.encode(example.instance for example in self.data)
        return VersionSpace(self.space, replace(self.data, domain=domain, codes=codes))

    @cached_property
    def _acting(self) -> HypothesisClass:
        return self.space.on(self.domain)

    @cached_property
    def _engine(self) -> Engine:
        return fitted(self.space, self.data) if self.fits else NO_HYPOTHESES

    def __iter__(self) -> Iterator[Rule]:
        return timed_stream(
            f"listing {self.space.name}",
            lambda: self._engine.members() if len(self.data) else self._acting.members(self.domain),
        )

    def __contains__(self, rule: str | Rule) -> bool:
        with timed(f"looking for a rule in {self.space.name}"):
            rule = as_rule(rule, self.domain)
            return not mistakes(rule, self.data).any() and self._acting.holds(rule, self.domain)

    def __le__(self, other: "VersionSpace") -> bool:
        """Whether each of these hypotheses means the same as one of the other's."""
        with timed(f"comparing {self.space.name} with {other.space.name}"):
            return all(rule in other for rule in self)

    def __bool__(self) -> bool:
        return self.fits

    def __reduce__(self) -> tuple[Any, ...]:
        return VersionSpace, (self.space, self.data)

    def __repr__(self) -> str:
        return f"<version space of {self.space.name} on {plural(len(self.data), 'example')}>"
