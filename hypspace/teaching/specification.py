"""What a table must be like: the `[variants]` section, and the goal of a question that edits the table."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeAlias

from pydantic import Field, PlainValidator

from hypspace import spaces
from hypspace.data import Dataset, Power
from hypspace.errors import InputError, LimitError, listing
from hypspace.limits import check_time
from hypspace.linear.blow_up import FAMILIES
from hypspace.linear.separability import separate
from hypspace.logic.minimise.normal_forms import minimal_dnf
from hypspace.report import plural
from hypspace.sources.options import declared_values
from hypspace.teaching.fields import Natural, Section, SpaceKey
from hypspace.teaching.question import require_proof
from hypspace.trees import BestTree, grow_tree
from hypspace.trees.id3 import Id3, Ties
from hypspace.trees.rows import training_for
from hypspace.versions import Space

# The rows of a variant.
VARIANT_ROWS = 1_000
# The spaces that `no_smaller_space` compares. Changing them would change which table a seed gives.
LINEAR_SPACES = (
    "monotone-conjunctions",
    "monotone-disjunctions",
    "conjunctions",
    "disjunctions",
    "monotone-m-of-n",
    "m-of-n",
    "threshold",
)
_COMPARED = (*LINEAR_SPACES, "all")
IN_A_SPACE = ("fit", "no_smaller_space", "s_size", "g_size")

# The number of conditions from the first unmet one on, and the distance from that one.
Distance: TypeAlias = tuple[int, int]
MET = (0, 0)
# How far a table is from meeting one condition. At 0 it is met.
Condition: TypeAlias = Callable[[Dataset], int]


class Measure(NamedTuple):
    """A size that says how much work a table is. In the `phrase`, `{}` stands for the size."""

    phrase: str
    of: Callable[[Dataset, Any], int]


def _dnf_terms(data: Dataset) -> int:
    form = minimal_dnf(data)
    require_proof(form.proven, "the minimal DNF")
    return form.terms


# By their keys in `[variants]`. Each is a function of the table and the space.
MEASURES = {
    "positives": Measure("the number of positive rows is {}", lambda data, _: int(data.positive.sum())),
    "s_size": Measure("the size of S is {}", lambda data, space: space.fit(data).specific.count),
    "g_size": Measure("the size of G is {}", lambda data, space: space.fit(data).general.count),
    "leaves": Measure("the number of leaves of ID3's tree is {}", lambda data, _: grow_tree(data).leaves),
    "depth": Measure("the depth of ID3's tree is {}", lambda data, _: grow_tree(data).depth),
    "rows": Measure("the number of rows is {}", lambda data, _: len(data)),
    "terms": Measure("the number of terms of the minimal DNF is {}", lambda data, _: _dnf_terms(data)),
}


def _allowed_numbers(given: object) -> tuple[int, ...]:
    words = declared_values(given) if isinstance(given, str | tuple | range) else (repr(given),)
    if not all(word.isascii() and word.isdecimal() and len(word) < 100 for word in words):
        raise InputError(
            f'give a whole number of 0 or more, a list as [2, 4] or a range as "2..4", not {repr(given)[:40]}'
        )
    return tuple(sorted(set(map(int, words))))


Numbers = Annotated[tuple[int, ...], PlainValidator(_allowed_numbers)]


def in_words(numbers: tuple[int, ...]) -> str:
    """Some allowed numbers, in rising order, as a message names them."""
    if len(numbers) == 1:
        return f"exactly {numbers[0]:,}"
    if numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]:,} to {numbers[-1]:,}"
    return f"{listing(numbers[:-1])} or {numbers[-1]}"


class Conditions(Section):
    """A table has both labels, and each key adds a condition."""

    space: SpaceKey | None = None
    fit: Numbers | None = None
    no_smaller_space: bool = False
    no_ties: bool = False
    greedy_not_smallest: bool = False
    new_variables: Natural | None = None
    among: Literal["products", "terms", "powers"] = "products"
    positives: Numbers | None = None
    s_size: Numbers | None = None
    g_size: Numbers | None = None
    leaves: Numbers | None = None
    terms: Numbers | None = None
    depth: Numbers | None = None
    separable: bool | None = None

    def check_keys(self) -> None:
        for key in IN_A_SPACE:
            if self.space is None and getattr(self, key):
                raise InputError(f"{key} needs a space; name one")

    @property
    def must_fit(self) -> bool:
        """Whether some hypothesis of the space has to be consistent."""
        return self.space is not None and 0 not in (self.fit or ())

    def distance(self, data: Dataset) -> Distance:
        """How far a table is from meeting all the conditions."""
        check_time()
        for met, condition in enumerate(self.conditions.values()):
            if missed_by := condition(data):
                return len(self.conditions) - met, missed_by
        return MET

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        """The conditions by their wording, with the quickest to check first."""
        found: dict[str, Condition] = {"both labels occur": lambda data: len(set(data.positive.tolist())) < 2}
        found |= self._measured("positives")
        if space := self.space:
            amount, most = ("at least 1", 1) if self.fit is None else (in_words(self.fit), self.fit[-1])
            verb = "fits" if most == 1 else "fit"
            phrase = f"{amount} {space.noun(most)} {verb}" if most else f"no {space.noun()} fits"
            found[phrase] = partial(self._count_distance, space)
        if self.separable is not None:
            phrase = f"the examples are {'' if self.separable else 'not '}linearly separable"
            found[phrase] = lambda data: bool(separate(data, smallest=False)) != self.separable
        if self.no_smaller_space:
            found["no smaller space fits"] = lambda data: sum(each.fit(data).fits for each in self.smaller)
        if self.no_ties:
            found["ID3 meets no tie"] = lambda data: _ties(data).count - 1
        if self.greedy_not_smallest:
            found["no tree of ID3 has the fewest leaves"] = _greedy_is_smallest
        if self.new_variables is not None:
            needed = f"{plural(self.new_variables, 'new variable')} among the {FAMILIES[self.among].noun}"
            found[f"separating takes exactly {needed}"] = self._new_variables_distance
        return found | self._measured("s_size", "g_size", "leaves", "depth", "terms")

    def _measured(self, *keys: str) -> dict[str, Condition]:
        return {
            MEASURES[key].phrase.format(in_words(allowed)): partial(self._size_distance, key)
            for key in keys
            if (allowed := getattr(self, key))
        }

    def _size_distance(self, key: str, data: Dataset) -> int:
        size = MEASURES[key].of(data, self.space)
        return min(abs(size - each) for each in getattr(self, key))

    @cached_property
    def smaller(self) -> list[Space]:
        """The spaces that come before this one, or that have fewer hypotheses."""
        assert self.space is not None
        domain, name = self.table.domain, self.space.name
        earlier = _COMPARED[: _COMPARED.index(name)] if name in _COMPARED else ()
        # Threshold functions include the earlier spaces, and are often too many to count.
        others = {*earlier, *(_COMPARED[:-2] if name in _COMPARED else _COMPARED)} - {name}
        usable = (each for each in map(spaces.space, sorted(others)) if not each.objection(domain))
        return [
            each for each in usable if each.name in earlier or each.size(domain) < self.space.size(domain)
        ]

    def _count_distance(self, space: Space, data: Dataset) -> int:
        version_space = space.fit(data)
        if self.fit is None:
            return int(not version_space)
        if isinstance(count := version_space.count, Power):
            raise LimitError(f"{count} hypotheses fit, which no search reduces to {self.fit[-1]}; add rows")
        return min(abs(count - each) for each in self.fit)

    def _new_variables_distance(self, data: Dataset) -> int:
        assert self.new_variables is not None
        found = separate(data, blow_up=self.among, smallest=False)
        if not found and not found.incomplete:
            # No variables of this family will do, which is further off than any number of them.
            return len(data) + self.new_variables
        require_proof(found.proven, "the fewest new variables")
        return abs(len(found.new_variables) - self.new_variables)


class Goal(Conditions):
    """What a table must be like after a student's changes."""

    rows: Numbers | None = None

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        return super().conditions | self._measured("rows")


class Specification(Conditions):
    """Every variant has `rows` different instances. Its `story` stands in place of the puzzle's own."""

    rows: Annotated[int, Field(ge=2, le=VARIANT_ROWS)]
    story: str = ""

    def with_fit(self, count: int) -> Self:
        """The same specification, with one value of `fit`."""
        return self.model_construct(**{**self.given(), "fit": (count,)})


def _ties(data: Dataset) -> Ties:
    return Ties(training_for(data, None), Id3())


def _greedy_is_smallest(data: Dataset) -> bool:
    """Whether ID3 can reach the fewest leaves, by breaking its ties well."""
    best = smallest_tree(data)
    if best.greedy.leaves == best.leaves:
        return True
    ties = _ties(data)
    return any(ties.tree(number).leaves == best.leaves for number in range(ties.count))


def smallest_tree(data: Dataset) -> BestTree:
    """A tree that is proven to have the fewest leaves."""
    best = grow_tree(data, smallest=True)
    assert isinstance(best, BestTree)
    require_proof(best.proven, "the fewest leaves")
    return best


def as_marked(data: Dataset) -> Dataset:
    """The examples with two classes, even if they show only one: the positive, and one for all others."""
    target = replace(data.target, classes=(data.target.negative, data.target.require_positive()))
    return replace(data, target=target, labels=data.positive.astype(data.labels.dtype))
