"""The classes of hypotheses: the table of their names, and the space that a list of rules makes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import islice
from numbers import Number
from os import PathLike
from pathlib import Path
from typing import Any

from hypspace.data import Domain, NumericFeature
from hypspace.errors import HypspaceError, InputError, unknown
from hypspace.logic import Rule, as_rule
from hypspace.sources.files import decode, read_file
from hypspace.versions import Space
from hypspace.versions.engines.listed import LISTED_RULES, check_rule_count

# Each name's module and class. K stands for a number, which the class is given.
_HOMES = {
    "monotone-conjunctions": "conjunctions.MonotoneConjunctions",
    "monotone-disjunctions": "conjunctions.MonotoneDisjunctions",
    "conjunctions": "conjunctions.Conjunctions",
    "disjunctions": "conjunctions.Disjunctions",
    "monotone-m-of-n": "m_of_n.MonotoneMOfN",
    "m-of-n": "m_of_n.MOfNRules",
    "threshold": "threshold.Thresholds",
    "all": "all_functions.AllFunctions",
    "parities": "parities.Parities",
    "monotone": "monotone.Monotone",
    "K-term-dnf": "rule_lists.TermDnf",
    "K-dnf": "rule_lists.KDnf",
    "K-cnf": "rule_lists.KCnf",
    "K-decision-lists": "rule_lists.DecisionLists",
    "depth-K-trees": "shallow_trees.ShallowTrees",
    "boxes": "boxes.Boxes",
    "value-sets": "conjunctions.ValueSets",
}
_LINE_HOMES = {
    "rays": "intervals.Rays",
    "signed-rays": "intervals.SignedRays",
    "intervals": "intervals.Intervals",
    "signed-intervals": "intervals.SignedIntervals",
    "K-intervals": "intervals.IntervalUnions",
    "signed-K-intervals": "intervals.SignedIntervalUnions",
}
# The spaces that apply to Boolean features, and those that need a single numeric one.
NAMES, LINE_NAMES = tuple(_HOMES), tuple(_LINE_HOMES)
EXPLORED = NAMES[:8]
_ALL_HOMES = _HOMES | _LINE_HOMES | {"number-concepts": "intervals.NumberConcepts"}
# Of those that are explored, the ones whose tests on a number can only say that it equals some value.
_BY_EQUALITY = ("conjunctions", "disjunctions", "m-of-n")
# A space, its name, or a file of its rules.
SpaceLike = str | PathLike | Space
_WORD = re.compile(r"[\w -]{0,200}")
_NUMBER = re.compile(r"(?<![^-])[0-9]{1,9}(?=-)")


@dataclass(frozen=True, repr=False)
class OwnSpace(Space):
    """Some rules, or their texts. The order in which they are given counts as simplest first.

    Each has a label, which is its name or empty. If they come from a file, each has its place there.
    """

    given: tuple[Rule | str, ...]
    name: str = "own rules"
    labels: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    order = "in the order given"
    nouns = ("listed rule", "listed rules")

    @cached_property
    def meaning(self) -> str:  # type: ignore[override]
        return f"is one of: {'; '.join(map(str, self.given))}"

    @classmethod
    def of(cls, rules: Iterable[Any], name: str, places: Iterable[str] = ()) -> "OwnSpace":
        """The space of the rules that an iterable yields. A mapping names them, as does `name := rule`."""
        if not isinstance(rules, Iterable):
            raise InputError(f"a space is a name or an iterable of rules, not {type(rules).__name__}")
        labelled = rules.items() if isinstance(rules, Mapping) else map(_labelled, rules)
        pairs = list(islice(labelled, LISTED_RULES + 1))
        check_rule_count(len(pairs))
        if not pairs:
            raise InputError("a space needs hypotheses; give at least one rule")
        labels, given = zip(*pairs, strict=True)
        return cls(given, name, tuple(map(str, labels)), tuple(places))

    @classmethod
    def read(cls, path: Path) -> "OwnSpace":
        """The space in a text file: a rule on each line, but for blank lines and those that start with #."""
        lines = enumerate(map(str.strip, decode(read_file(path)).splitlines()), 1)
        rules = {f"{path}, line {number}": line for number, line in lines if line[:1] not in ("", "#")}
        if not rules:
            raise InputError(f"{path} has no rules; write one on each line")
        return cls.of(rules.values(), path.name, rules)

    def rules(self, domain: Domain) -> Iterator[Rule]:
        for index, rule in enumerate(self.given):
            try:
                yield as_rule(rule, domain)
            except HypspaceError as error:
                raise error.at(self.places[index]) if self.places else error from None

    def names(self, domain: Domain) -> Mapping[Rule, str]:
        pairs = list(zip(self.rules(domain), self.labels, strict=True)) if any(self.labels) else []
        return {rule: label for rule, label in reversed(pairs) if label}

    def __hash__(self) -> int:
        return hash((self.name, len(self.given)))


def _labelled(rule: Any) -> tuple[str, Any]:
    if isinstance(rule, Number):
        raise InputError(f"a hypothesis of a space is text or a Rule, not {type(rule).__name__}")
    label, sign, text = rule.partition(":=") if isinstance(rule, str) else ("", "", "")
    return (label.strip(), text.strip()) if sign else ("", rule)


def space(given: SpaceLike | Iterable[Any], *, name: str = "own rules") -> Space:
    """The space with a name, or a space of your own: some rules, which are called `name`, or a file of them.

    >>> space("conjunctions").over(4).size
    82
    >>> list(space(["a", "a or b", "not not a"]).over(["a", "b"]))
    [a, a ∨ b]
    """
    if isinstance(given, Space):
        return given
    if not isinstance(given, str | PathLike):
        return OwnSpace.of(given, name)
    # A name goes before a file that is called the same, and a word that is no file is a misspelt name.
    is_word = isinstance(given, str) and _WORD.fullmatch(given)
    if is_word and (_pattern(str(given)) in _ALL_HOMES or not Path(given).is_file()):
        return named_space(str(given))
    return OwnSpace.read(Path(given))


def named_space(name: str) -> Space:
    """The space with a name. Unlike `space` it opens no file, so the name may come from anybody."""
    pattern = _pattern(name)
    if pattern not in _ALL_HOMES:
        if lettered := next((each for each in _ALL_HOMES if each.lower() == pattern), None):
            example = lettered.replace("K", "2")
            raise InputError(f"in {lettered}, K stands for a number; give one, as in {example}")
        raise unknown("space", name, list(_ALL_HOMES))
    module, kind = _ALL_HOMES[pattern].split(".")
    return getattr(import_module(f"hypspace.spaces.{module}"), kind)(*map(int, _NUMBER.findall(name)))


def _pattern(name: str) -> str:
    return _NUMBER.sub("K", name.lower(), count=1)


def mostly_measurements(domain: Domain) -> bool:
    """Whether over half of the features are numbers with three values or more, whose order matters."""
    measurements = sum(isinstance(each, NumericFeature) and len(each.values) > 2 for each in domain)
    return 2 * measurements > len(domain)


def starting_space(domain: Domain) -> str:
    """The space to fit if none is named."""
    return "boxes" if mostly_measurements(domain) else "conjunctions"


def explored(domain: Domain) -> tuple[str, ...]:
    """The spaces to try if none is named."""
    names = [name for name in EXPLORED if not named_space(name).objection(domain)]
    if domain.has_numbers:
        names.insert(names.index("threshold"), "boxes")
    return tuple(name for name in names if not (name in _BY_EQUALITY and mostly_measurements(domain)))
