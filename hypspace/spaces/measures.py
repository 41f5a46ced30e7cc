"""Questions about a whole space, which is given as a `Space` or by its name."""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeAlias

from hypspace.data import Count, Dataset, Domain, Power, parse_number, power, require_dataset
from hypspace.errors import Advice, InputError, LimitError, option, whole_number
from hypspace.limits import SHOWN, timed
from hypspace.logic import Rule, as_rule
from hypspace.spaces import SpaceLike, mostly_measurements, named_space, starting_space
from hypspace.spaces import space as as_space
from hypspace.versions import Space, VersionSpace
from hypspace.versions.capacity import Capacity
from hypspace.versions.capacity_searches import ShatterVerdict, missing_labelling
from hypspace.versions.catalogue import Catalogue
from hypspace.versions.formulas import SampleSizes, SpaceInN, probability
from hypspace.versions.inclusion import Inclusions
from hypspace.versions.space import is_symbolic

# Digits in the number of instances, and in a size that is given as a power.
CAPACITY_DIGITS, SIZE_DIGITS = 2_500, 100_000
_POWER = re.compile(r"(\d{1,9}) ?(?:\^|\*\*) ?(\d{1,18})")
_GIVE_FEATURES = Advice("for numbers, give a table or {}", features=...)
# A domain, examples from one, or the number or the names of Boolean features.
Features: TypeAlias = Domain | Dataset | int | Iterable[str]


def version_space(data: Dataset, space: SpaceLike | None = None) -> VersionSpace:
    """The hypotheses that fit some examples: by default conjunctions, or boxes for measurements."""
    if space is None and mostly_measurements(require_dataset(data).domain) and data.reading.space:
        # A puzzle knows better than the default, and must not name a file.
        own = data.reading.space
        return (named_space(own) if isinstance(own, str) else as_space(own)).fit(data)
    return as_space(starting_space(require_dataset(data).domain) if space is None else space).fit(data)


@timed("listing a space")
def catalogue(
    space: SpaceLike,
    features: Features | None = None,
    *,
    against: SpaceLike | Iterable[SpaceLike] = (),
    symbolic: bool = False,
    limit: int = SHOWN,
) -> Catalogue | SpaceInN:
    """The size of a space over some features, and its first `limit` hypotheses: the command `list`.

    `against` adds which of the spaces lies within which. `symbolic` adds formulas in n.
    """
    space = as_space(space)
    others = [against] if isinstance(against, SpaceLike) else list(against)
    if not others and _is_in_n(features, symbolic):
        return SpaceInN(space, features or "n")
    compared = inclusions([space, *others], features) if others else None
    in_n = SpaceInN(space) if symbolic else None
    return Catalogue(space, _domain(space, features), _table(features), in_n, limit, compared)


@timed("comparing spaces")
def inclusions(spaces: Iterable[SpaceLike], features: Features | None) -> Inclusions:
    """Which of some spaces lies within which, by meaning, with a simplest hypothesis for each that does not.

    >>> [(each.within, each.witness) for each in inclusions(["conjunctions", "threshold"], 2).inclusions]
    [(True, None), (False, x1 + x2 >= 1)]
    """
    chosen = [] if isinstance(spaces, SpaceLike) else list(dict.fromkeys(map(as_space, spaces)))
    if len(chosen) < 2:
        raise InputError("there is nothing to compare; give two different spaces or more")
    if len({each.name for each in chosen}) < len(chosen):
        raise InputError("two of the spaces have the same name; give each its own")
    domain, *_ = [_domain(each, features) for each in chosen]
    return Inclusions.of(chosen, domain)


@timed("measuring the capacity")
def capacity(
    space: SpaceLike | None = None,
    features: Features | None = None,
    *,
    epsilon: float | Fraction | str | None = None,
    delta: float | Fraction | str = 0.05,
    examples: int | None = None,
    teach: str | Rule | None = None,
    symbolic: bool = False,
    size: Count | str | None = None,
    vc: int | None = None,
    limit: int = SHOWN,
) -> Any:
    """The VC dimension, growth function, PAC sample sizes and mistake bound of a space over some features.

    The sample sizes are for an error of at most `epsilon` (0.1), except with probability `delta`. Given
    `examples`, it solves for that error. `teach` asks for a smallest teaching set of a hypothesis. The growth
    function goes up to `limit` instances. `symbolic` adds formulas in n, and needs no features. In place of a
    space, its `size` or its `vc` dimension is enough for the sample sizes.

    >>> measured = capacity("conjunctions", 3)
    >>> measured.vc_dimension, measured.growth, measured.mistake_bound
    (3, (2, 4, 8, 12, 16, 20, 24, 28), 4)
    >>> capacity(size=3**10).pac_examples
    140
    """
    if epsilon is not None and examples is not None:
        raise InputError(f"{option('examples')} solves for the error; leave out {option('epsilon')}")
    examples = None if examples is None else whole_number("the number of examples", examples, least=1)
    allowed = probability("epsilon", "0.1" if epsilon is None else epsilon)
    aim = SampleSizes(allowed=allowed, delta=probability("delta", delta), examples=examples)
    if size is not None or vc is not None:
        if symbolic or any(given is not None for given in (space, features, teach)):
            raise InputError(
                f"{option('size')} and {option('vc')} stand for a space; leave out either them, or the "
                "space and its options"
            )
        dimension = None if vc is None else whole_number("the VC dimension", vc)
        return replace(aim, size=None if size is None else _size(size), dimension=dimension)
    if space is None:
        raise InputError(
            "there is no space to measure; name one", Advice("or give {} or {}", size=..., vc=...)
        )
    space = as_space(space)
    if _is_in_n(features, symbolic):
        if teach is not None or examples is not None or epsilon is not None:
            raise InputError("the formulas are for any error and any rule", _GIVE_FEATURES)
        return SpaceInN(space, features or "n")
    domain = _domain(space, features)
    if domain.size > 10**CAPACITY_DIGITS:
        raise LimitError(f"the number of instances has over {CAPACITY_DIGITS:,} digits; use fewer features")
    rule = None if teach is None else as_rule(teach, domain)
    in_n = SpaceInN(space) if symbolic else None
    return Capacity(space, domain, _table(features), in_n, limit, aim, rule).measured()


@timed("trying every labelling")
def shatters(space: SpaceLike, features: Features, instances: Iterable[Any]) -> ShatterVerdict:
    """Whether a space gives some instances every labelling. If not, `missing` is one that it lacks.

    >>> shatters("threshold", 2, ["00", "01", "10", "11"])
    <not shattered: no hypothesis labels (00) as -, (01) as +, (10) as +, (11) as ->
    """
    space = as_space(space)
    domain = _domain(space, features)
    if isinstance(instances, str):
        raise InputError(f"give a list of instances, such as [{instances!r}]")
    chosen = [domain.instance(instance) for instance in instances]
    domain = domain.including(chosen)
    return ShatterVerdict(tuple(map(domain.show, chosen)), missing_labelling(space, domain, chosen))


def _domain(space: Space, features: Features | None) -> Domain:
    if features is None or is_symbolic(features):
        raise InputError(
            "this needs the features: their number, their values or a table",
            Advice("give, say, {}", features=3),
        )
    return space.over(features.domain if isinstance(features, Dataset) else features).domain


def _is_in_n(features: Features | None, symbolic: bool) -> bool:
    """Whether the formulas alone are asked for."""
    return is_symbolic(features) or (symbolic and features is None)


def _table(features: Features | None) -> Dataset | None:
    return features if isinstance(features, Dataset) else None


def _size(given: Count | float | str) -> Count:
    """A number of hypotheses, which text may give as in `1,000`, `1e6` or `3^10`."""
    if not isinstance(given, str | float):
        return given if isinstance(given, Power) else whole_number("the size", given, least=1)
    text = str(given).strip().replace(",", "")
    if raised := _POWER.fullmatch(text):
        base, exponent = map(int, raised.groups())
        if base != 2 and exponent * len(str(base)) > SIZE_DIGITS:
            raise LimitError("the size is too large to work out; give it as a power of 2")
        return power(exponent) if base == 2 else _size(base**exponent)
    number = parse_number(text)
    if number is None or number.denominator != 1:
        raise InputError(f"the size is {given}; give a whole number, or a power such as 3^10")
    return _size(int(number))
