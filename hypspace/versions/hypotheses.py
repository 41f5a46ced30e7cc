"""What a space must provide. The algorithms on version spaces ask it for nothing else."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import TypeAlias

from hypspace.data import Count, Dataset, Domain, Instance, Value
from hypspace.errors import Advice, InputError, LimitError
from hypspace.limits import check_time, max_nodes
from hypspace.logic import Rule, accepts, as_rule, equivalent
from hypspace.textbook.find_s import Hypothesis
from hypspace.versions.engines.base import Counted, Engine
from hypspace.versions.engines.listed import BitsetEngine, RuleListEngine, TooManyError, TruthTables

# Instances on which the rules of a space that is given rule by rule get truth tables, and not diagrams.
TABULATED_INSTANCES = 1 << 14
# Turns a hypothesis of the textbook code into a rule.
Notation: TypeAlias = Callable[[Hypothesis], Rule]


@dataclass(frozen=True)
class ClosedForm:
    """A measure of a space as a `formula` in n that sympy reads, and the `argument` for it.

    Where there is no formula, the measure may be known to lie `between` two. Each holds from n = `least` on.
    """

    formula: str | None
    argument: str
    least: int = 1
    between: tuple[str, ...] | None = None

    def with_k(self, k: int) -> "ClosedForm":
        """This form, with a number in the place of K."""
        formula = self.formula and self.formula.replace("K", str(k))
        between = self.between and tuple(bound.replace("K", str(k)) for bound in self.between)
        return ClosedForm(formula, self.argument.replace("K", str(k)), self.least, between)


class HypothesisClass:
    """The definition of a space, which is all that the algorithms need. Spaces subclass `Space`."""

    # False where the hypotheses are not ordered by their number of literals. `order` then says how they are.
    simplest_first = True
    order = "simplest first"
    # For puzzles: what one hypothesis and several are called, and how the sentence that defines one ends.
    nouns: tuple[str, ...] = ()
    meaning = ""
    # Where books differ on what the space includes: a sentence on what its figures rest on.
    convention = ""
    # How to meet its `objection`.
    advice: tuple[Advice, ...] = ()
    # What n stands for in its formulas.
    n_counts = "Boolean features"
    size_in_n = vc_in_n = ClosedForm(None, "The space states none.")

    def size_argument(self, domain: Domain) -> str:
        """How to count the hypotheses by hand, with a domain's own numbers, if there is a way."""
        return ""

    @property
    def name(self) -> str:
        """What reports call the space."""
        return type(self).__name__

    def noun(self, count: object = 1) -> str:
        """What a hypothesis is called, or what `count` of them are."""
        return (self.nouns or [f"hypothesis of {self.name}", f"hypotheses of {self.name}"])[count != 1]

    def objection(self, domain: Domain) -> str | None:
        """Why the space does not apply to a domain, if it does not, as in "needs Boolean features"."""
        return None

    def rules(self, domain: Domain) -> Iterable[Rule | str]:
        """The hypotheses in order. Several may mean the same, and then the first stands for them all."""
        raise InputError(f"the space {self.name} has no hypotheses; give it a rules method")

    def listing(self, domain: Domain) -> TruthTables:
        """The hypotheses' truth tables. It raises `LimitError`, and soon, if they are too many."""
        return TruthTables.of_rules(domain, (as_rule(rule, domain) for rule in self.rules(domain)))

    def engine(self, domain: Domain) -> Engine:
        """The representation of all the hypotheses."""
        if type(self).listing is HypothesisClass.listing and domain.size > TABULATED_INSTANCES:
            return RuleListEngine.whole(domain, (as_rule(rule, domain) for rule in self.rules(domain)))
        return BitsetEngine.whole(self.listing(domain))

    def consistent_with(self, data: Dataset) -> Engine:
        """The representation of the consistent hypotheses."""
        return whole(self, data.domain).consistent_with(data)

    def size(self, domain: Domain) -> Count:
        """The number of distinct functions."""
        return whole(self, domain).count()

    def names(self, domain: Domain) -> Mapping[Rule, str]:
        """What the hypotheses that have a name are called."""
        return {}

    def members(self, domain: Domain) -> Iterator[Rule]:
        """One rule for each function, in order."""
        return whole(self, domain).members()

    def by_simplicity(self, domain: Domain) -> Iterator[Rule]:
        """Every hypothesis, the simplest first. Some may recur."""
        return self.members(domain)

    def on(self, domain: Domain) -> "HypothesisClass":
        """This space as it acts on a domain. The other methods take every combination to occur."""
        return self if domain.is_free else _OnPossibleInstances(self)

    def possible_listing(self, data: Dataset) -> TruthTables:
        """The `listing` for a domain that is not free. It may leave out hypotheses that do not fit `data`."""
        return self.listing(data.domain)

    def witness(self, data: Dataset) -> Rule | None:
        """Some consistent hypothesis, if there is one. No instance in `data` has both labels."""
        return next(fitted(self, data).members(), None)

    def fits(self, data: Dataset) -> bool:
        """Whether there is a `witness`."""
        return self.witness(data) is not None

    def simplest(self, data: Dataset) -> Rule | None:
        """The first consistent hypothesis."""
        return next(fitted(self, data).members(), None)

    def specific_boundary(self, data: Dataset) -> Counted[Rule]:
        """S, given that some hypothesis is consistent."""
        return fitted(self, data).boundary(general=False)

    def general_boundary(self, data: Dataset) -> Counted[Rule]:
        """G, given that some hypothesis is consistent."""
        return fitted(self, data).boundary(general=True)

    def textbook_notation(self, domain: Domain) -> Notation | None:
        """How to write the hypotheses of `hypspace.textbook`, if those are just what this space has."""
        return None

    def holds(self, rule: Rule, domain: Domain) -> bool:
        """Whether some hypothesis means the same as a rule.

        This is learning from equivalence queries (Angluin, 1988): each wrong guess yields a new example.
        """
        data = Dataset.from_rows(domain, [], [])
        while (guess := self.witness(data)) is not None:
            check_time()
            instance = equivalent(guess, rule, domain).differ_on
            if instance is None:
                return True
            data = data.with_example(instance, accepts(rule, domain, instance))
        return False

    def shattered(self, domain: Domain) -> Counted[Instance] | None:
        """A largest set of instances that the hypotheses label in every way, if a theorem gives one."""
        return None

    def possible_shattered(self, domain: Domain) -> Counted[Instance] | None:
        """The same for a domain that is not free."""
        return None

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"space({self.name!r})"


class _OnPossibleInstances(HypothesisClass):
    """A space where features depend on each other, so rules that agree on all that can occur are one.

    That takes a list of the hypotheses. Which rules fit does not change, so that is still left to the space.
    """

    def __init__(self, space: HypothesisClass) -> None:
        self.space = space

    @property
    def name(self) -> str:
        return self.space.name

    def on(self, domain: Domain) -> HypothesisClass:
        return self

    def listing(self, domain: Domain) -> TruthTables:
        return self.space.possible_listing(Dataset.from_rows(domain, [], []))

    def consistent_with(self, data: Dataset) -> Engine:
        try:
            return super().consistent_with(data)
        except TooManyError:
            return BitsetEngine.whole(self.space.possible_listing(data)).consistent_with(data)

    def fits(self, data: Dataset) -> bool:
        return self.space.fits(unconstrained(data))

    def witness(self, data: Dataset) -> Rule | None:
        return self.space.witness(unconstrained(data))

    def simplest(self, data: Dataset) -> Rule | None:
        return self.space.simplest(unconstrained(data))

    def shattered(self, domain: Domain) -> Counted[Instance] | None:
        return self.space.possible_shattered(domain)


def unconstrained(data: Dataset) -> Dataset:
    """The same examples, from a domain in which every combination of values occurs."""
    return data if data.domain.is_free else replace(data, domain=data.domain.free)


def boolean_only(domain: Domain) -> str | None:
    """The `objection` of a space that needs Boolean features."""
    other = next((feature for feature in domain if not Domain([feature]).is_boolean), None)
    return None if other is None else f"needs Boolean features, and {other.name} is not Boolean"


def one_change_from(base: Instance, changes: Iterable[tuple[int, Value]]) -> list[Instance]:
    """For each index and value, `base` with that value there. Most `shattered` sets are of this form."""
    return [(*base[:index], value, *base[index + 1 :]) for index, value in changes]


def with_features_on(domain: Domain, sizes: Sequence[int]) -> Counted[Instance]:
    """The instances of a Boolean domain in which the number of features that are on is one of `sizes`."""
    indices = range(len(domain))
    return Counted(
        sum(math.comb(len(domain), size) for size in sizes),
        lambda: (tuple(i in on for i in indices) for size in sizes for on in combinations(indices, size)),
    )


def whole(space: HypothesisClass, domain: Domain) -> Engine:
    """The engine of a space."""
    engine = _whole(space.on(domain), domain, max_nodes())
    if isinstance(engine, LimitError):
        raise engine.with_traceback(None)
    return engine


def fitted(space: HypothesisClass, data: Dataset) -> Engine:
    """The engine of a version space."""
    return _fitted(space.on(data.domain), data, max_nodes())


# One question leads to many on the same examples, so the engines that were used last are kept.
@lru_cache(maxsize=2)
def _whole(space: HypothesisClass, domain: Domain, nodes: int) -> Engine | LimitError:
    try:
        return space.engine(domain)
    except TooManyError as error:
        # Finding that out can take a second, and one report asks many times.
        return error.with_traceback(None)


@lru_cache(maxsize=1)
def _fitted(space: HypothesisClass, data: Dataset, nodes: int) -> Engine:
    return space.consistent_with(data)
