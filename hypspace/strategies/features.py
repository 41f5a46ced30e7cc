"""Features, domains and their instances."""

from collections.abc import Sequence
from typing import TypeAlias

from hypothesis import strategies as st

from hypspace.data import (
    BooleanFeature,
    CategoricalFeature,
    Domain,
    Feature,
    Instance,
    NumericFeature,
    Target,
)
from hypspace.errors import InputError

# A domain, a strategy for domains, or None for any small one.
Domains: TypeAlias = Domain | st.SearchStrategy[Domain] | None
KINDS = (BooleanFeature, CategoricalFeature, NumericFeature)


def domains(
    *,
    min_features: int = 1,
    max_features: int = 4,
    max_values: int = 3,
    kinds: Sequence[type[Feature]] = KINDS,
) -> st.SearchStrategy[Domain]:
    """Domains of features x1, x2 and so on, each of one of some `kinds`, with 2 to `max_values` values.

    They shrink to fewer features, earlier kinds and fewer values.

    >>> from hypothesis import find
    >>> find(domains(), lambda domain: domain.size > 3)
    Domain(x1, x2)
    """
    check_range("features", min_features, max_features)
    if max_values < 2:
        raise InputError(f"max_values is {max_values}; a feature here has at least 2 values")
    if not kinds or not set(kinds) <= set(KINDS):
        raise InputError("kinds takes one or more of BooleanFeature, CategoricalFeature and NumericFeature")
    makers = st.one_of([_feature_arguments(kind, max_values) for kind in kinds])
    return st.lists(makers, min_size=min_features, max_size=max_features).map(_named)


def _feature_arguments(kind: type[Feature], max_values: int) -> st.SearchStrategy[tuple]:
    """A kind of feature, and what it takes besides a name."""
    if kind is BooleanFeature:
        return st.just((kind,))
    if kind is CategoricalFeature:
        return st.integers(2, max_values).map(lambda count: (kind, [f"v{code + 1}" for code in range(count)]))
    numbers = st.fractions(-max_values, max_values, max_denominator=4)
    return st.tuples(st.just(kind), st.lists(numbers, min_size=2, max_size=max_values, unique=True))


def _named(features: list[tuple]) -> Domain:
    return Domain(kind(f"x{number}", *rest) for number, (kind, *rest) in enumerate(features, 1))


def features_of_kind(kind: type[Feature]) -> st.SearchStrategy[Feature]:
    """Lone features, for `from_type`."""
    return domains(max_features=1, kinds=[kind]).map(lambda domain: domain.features[0])


@st.composite
def targets(draw: st.DrawFn) -> Target:
    """Label columns of two to four classes, for `from_type`."""
    classes = tuple(map(str, range(draw(st.integers(2, 4)))))
    return Target("y", classes, draw(st.sampled_from(classes[::-1])))


def instances(domain: Domain) -> st.SearchStrategy[Instance]:
    """Instances of a domain. They shrink to each feature's first value."""
    if not isinstance(domain, Domain):
        raise InputError(
            f"instances takes a Domain, not {type(domain).__name__}; try domains().flatmap(instances)"
        )
    return st.tuples(*(st.sampled_from(feature.values) for feature in domain))


def as_domains(given: Domains) -> st.SearchStrategy[Domain]:
    """The strategy that a `domain` argument stands for."""
    if isinstance(given, Domain):
        return st.just(given)
    if given is not None and not isinstance(given, st.SearchStrategy):
        raise InputError(f"the domain is {given!r}; give a Domain, such as Domain.boolean(3), or domains()")
    return domains() if given is None else given


def check_range(noun: str, least: int, most: int, floor: int = 0) -> None:
    """Refuse a `min_` and a `max_` argument that no value meets."""
    if least < 0 or most < max(least, floor):
        raise InputError(
            f"min_{noun} is {least} and max_{noun} is {most}; "
            f"give 0 <= min_{noun} <= max_{noun}" + (f", and max_{noun} >= {floor}" if floor else "")
        )
