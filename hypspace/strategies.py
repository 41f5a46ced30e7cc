"""Hypothesis strategies for domains, examples and rules, and the laws that every space obeys.

Each value is built to have its property, so nothing is filtered. They shrink to the simplest.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import compress, islice
from typing import Any, TypeAlias, cast

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import strategies as st

from hypspace.data import (
    BooleanFeature,
    CategoricalFeature,
    Dataset,
    Domain,
    Feature,
    Instance,
    NumericFeature,
    Target,
)
from hypspace.errors import InputError, LimitError, listing
from hypspace.limits import timed
from hypspace.linear.columns import Encoding
from hypspace.logic import FALSE, TRUE, Rule, as_rule, compare, evaluate, rules, with_domain
from hypspace.report import readable
from hypspace.spaces import NAMES, OwnSpace
from hypspace.spaces import space as as_space
from hypspace.versions import Space, VersionSpace
from hypspace.versions.engines.listed import BitsetEngine
from hypspace.versions.hypotheses import whole

__all__ = [
    "check_space",
    "consistent_datasets",
    "datasets",
    "domains",
    "formulas",
    "inseparable_datasets",
    "instances",
    "members",
    "separable_datasets",
    "trees",
    "truth_tables",
]

# Rows of a truth table that Hypothesis draws label by label.
DRAWN_TABLE_ROWS = 1_024
# Hypotheses that `check_space` compares with each other.
CHECKED_HYPOTHESES = 5_000
# Hypotheses of a space that Hypothesis draws by their number.
NUMBERED_HYPOTHESES = 2**256
# Examples that pick out a hypothesis of a space that is too large to number.
_PICKING_ROWS = 12
# The most rows that it takes to rule out every hyperplane: XOR has four.
_CERTIFICATE_ROWS = 4

# A domain, a strategy for domains, or None for any small one.
Domains: TypeAlias = Domain | st.SearchStrategy[Domain] | None
Row: TypeAlias = tuple[Instance, bool]
# Rules by their meanings, which are the instances that they accept.
Hypotheses: TypeAlias = dict[frozenset[Instance], Rule]
KINDS = {"boolean": BooleanFeature, "categorical": CategoricalFeature, "numeric": NumericFeature}
# Each with its number of operands, simplest first.
_CONNECTIVES: list[tuple[Any, int]] = [
    (rules.Not, 1),
    *((kind, 2) for kind in (rules.And, rules.Or, rules.Xor, rules.Implies, rules.Iff)),
    *((kind, 3) for kind in (rules.And, rules.Or, rules.Xor, rules.If, rules.AtLeast)),
]


def domains(
    *,
    min_features: int = 1,
    max_features: int = 4,
    max_values: int = 3,
    kinds: Sequence[str | type[Feature]] = tuple(KINDS),
) -> st.SearchStrategy[Domain]:
    """Domains of features x1, x2 and so on, each of one of some `kinds`, with 2 to `max_values` values.

    The kinds are "boolean", "categorical" and "numeric", or their classes. They shrink to fewer features,
    earlier kinds and fewer values.

    >>> from hypothesis import find
    >>> find(domains(), lambda domain: domain.size > 3)
    Domain(x1, x2)
    """
    _check_range("features", min_features, max_features)
    if max_values < 2:
        raise InputError(f"max_values is {max_values}; a feature here has at least 2 values")
    given = [kinds] if isinstance(kinds, str) else kinds
    chosen = [KINDS.get(kind.lower(), kind) if isinstance(kind, str) else kind for kind in given]
    if not chosen or not set(chosen) <= set(KINDS.values()):
        raise InputError(f"kinds is {kinds!r}; give one or more of {listing(map(repr, KINDS))}")
    makers = st.one_of([_feature_arguments(kind, max_values) for kind in chosen])
    return st.lists(makers, min_size=min_features, max_size=max_features).map(_named)


def _feature_arguments(kind: Any, max_values: int) -> st.SearchStrategy[tuple]:
    """A kind of feature, and what it takes besides a name."""
    if kind is BooleanFeature:
        return st.just((kind,))
    if kind is CategoricalFeature:
        return st.integers(2, max_values).map(lambda count: (kind, [f"v{code + 1}" for code in range(count)]))
    numbers = st.fractions(-max_values, max_values, max_denominator=4)
    return st.tuples(st.just(kind), st.lists(numbers, min_size=2, max_size=max_values, unique=True))


def _named(features: list[tuple]) -> Domain:
    return Domain(kind(f"x{number}", *rest) for number, (kind, *rest) in enumerate(features, 1))


def instances(domain: Domain) -> st.SearchStrategy[Instance]:
    """Instances of a domain. They shrink to each feature's first value."""
    if not isinstance(domain, Domain):
        raise InputError(
            f"instances takes a Domain, not {type(domain).__name__}; try domains().flatmap(instances)"
        )
    return _values(domain).map(domain.instance)


def _values(domain: Domain) -> st.SearchStrategy[Instance]:
    """A value for each feature. A row of a table needs no more than that."""
    if not domain.is_free:
        return st.integers(0, domain.size - 1).map(domain.numbered)
    return st.tuples(*(st.sampled_from(feature.values) for feature in domain))


def _as_domains(given: Domains) -> st.SearchStrategy[Domain]:
    """The strategy that a `domain` argument stands for."""
    if isinstance(given, Domain):
        return st.just(given)
    if given is not None and not isinstance(given, st.SearchStrategy):
        raise InputError(f"the domain is {given!r}; give a Domain, such as Domain.boolean(3), or domains()")
    return domains() if given is None else given


def _check_range(noun: str, least: int, most: int, floor: int = 0) -> None:
    """Refuse a `min_` and a `max_` argument that no value meets."""
    if least < 0 or most < max(least, floor):
        raise InputError(
            f"min_{noun} is {least} and max_{noun} is {most}; "
            f"give 0 <= min_{noun} <= max_{noun}" + (f", and max_{noun} >= {floor}" if floor else "")
        )


def _from_rows(*arguments: Any) -> Dataset:
    return Dataset.from_rows(*arguments)


# Hypothesis shows a failing example as a call of this name, so that it can be pasted and run.
_from_rows.__name__ = "Dataset.from_rows"


def _tables(domain: Domains, rows_over: Callable[[st.DrawFn, Domain], Iterable[Row]]) -> st.SearchStrategy:
    """Datasets, given a way to draw the rows for a domain."""
    allowed = _as_domains(domain)

    @st.composite
    def tables(draw: st.DrawFn) -> Dataset:
        drawn = draw(allowed)
        rows = list(rows_over(draw, drawn))
        # Hypothesis would print a domain's own instance of one feature without its comma.
        chosen, labels = [tuple(instance) for instance, _ in rows], [label for _, label in rows]
        return draw(st.builds(_from_rows, st.just(drawn), st.just(chosen), st.just(labels)))

    return tables()


def datasets(
    domain: Domains = None, *, min_size: int = 0, max_size: int = 8, allow_contradictions: bool = True
) -> st.SearchStrategy[Dataset]:
    """Examples with any labels. An instance may recur, and with `allow_contradictions` under both labels.

    >>> from hypothesis import find
    >>> len(find(datasets(), Dataset.contradictions))
    2
    """
    _check_range("size", min_size, max_size)
    settled = list if allow_contradictions else _agreeing
    return _tables(domain, lambda draw, drawn: settled(draw(_labelled_rows(drawn, min_size, max_size))))


def truth_tables(domain: Domains = None) -> st.SearchStrategy[Dataset]:
    """Every instance of a domain once, in order, with any labels. They shrink to the constant false."""

    def rows(draw: st.DrawFn, drawn: Domain) -> Iterable[Row]:
        if drawn.size > DRAWN_TABLE_ROWS:
            raise LimitError(
                f"a truth table of {readable(drawn.size)} rows is past the {DRAWN_TABLE_ROWS:,} that can be "
                "drawn; use fewer features, or draw formulas"
            )
        return [(instance, draw(st.booleans())) for instance in drawn.instances()]

    return _tables(domain, rows)


def consistent_datasets(
    space: str | Space, domain: Domains = None, *, min_size: int = 0, max_size: int = 8
) -> st.SearchStrategy[Dataset]:
    """Examples with a consistent hypothesis in a space. Each label is free, unless earlier rows force it."""
    _check_range("size", min_size, max_size)
    chosen = as_space(space)

    def rows(draw: st.DrawFn, drawn: Domain) -> Iterator[Row]:
        version_space = _whole_space(chosen, drawn)
        for instance, wish in draw(_labelled_rows(drawn, min_size, max_size)):
            label = wish if version_space.add(instance, wish) else not wish
            version_space = version_space.add(instance, label)
            yield instance, label

    return _tables(_domains_for(chosen, domain), rows)


def separable_datasets(
    domain: Domains = None, *, min_size: int = 0, max_size: int = 8
) -> st.SearchStrategy[Dataset]:
    """Examples that a hyperplane separates: it is drawn first, and labels them."""
    _check_range("size", min_size, max_size)

    def rows(draw: st.DrawFn, drawn: Domain) -> Iterable[Row]:
        chosen = draw(st.lists(instances(drawn), min_size=min_size, max_size=max_size))
        points = Encoding(drawn).whole(drawn.encode(chosen))
        scores = (points @ [draw(st.integers(-9, 9)) for _ in points.T]).tolist()
        # A threshold among the scores tends to leave examples on both sides.
        threshold = draw(st.sampled_from([max(scores, default=0) + 1, *sorted(set(scores), reverse=True)]))
        return zip(chosen, [score >= threshold for score in scores], strict=True)

    return _tables(domain, rows)


def inseparable_datasets(
    domain: Domains = None, *, min_size: int = 0, max_size: int = 8
) -> st.SearchStrategy[Dataset]:
    """Examples that no hyperplane separates: a few rows that rule them all out are hidden among others.

    No instance has both labels, unless every function on the domain is separable.
    """
    _check_range("size", min_size, max_size, _CERTIFICATE_ROWS)

    def rows(draw: st.DrawFn, drawn: Domain) -> Iterable[Row]:
        inner, outer = _certificate(draw, drawn)
        label = draw(st.booleans())
        planted = [(instance, label) for instance in inner] + [(instance, not label) for instance in outer]
        others = draw(_labelled_rows(drawn, max(0, min_size - len(planted)), max_size - len(planted)))
        return draw(st.permutations(planted + _agreeing(planted + others)[len(planted) :]))

    return _tables(domain, rows)


def _certificate(draw: st.DrawFn, domain: Domain) -> tuple[list[Instance], list[Instance]]:
    """Two groups of instances whose convex hulls meet."""
    base = dict(zip(domain, draw(instances(domain)), strict=True))

    def some(feature: Feature, count: int) -> list[Any]:
        return draw(st.lists(st.sampled_from(feature.values), min_size=count, max_size=count, unique=True))

    def at(changes: dict[Feature, Any]) -> Instance:
        return tuple((base | changes).values())

    varying = [feature for feature in domain if len(feature.values) > 1]
    lines = [each for each in varying if isinstance(each, NumericFeature) and len(each.values) > 2]
    if lines and (len(varying) < 2 or draw(st.booleans())):
        line = draw(st.sampled_from(lines))
        low, middle, high = (at({line: value}) for value in sorted(some(line, 3)))
        return [middle], [low, high]
    if len(varying) < 2:
        return [at({})], [at({})]
    # Two instances have the same sum as the two that are made by trading some of their values.
    differing = draw(st.lists(st.sampled_from(varying), min_size=2, unique=True))
    pairs = {feature: some(feature, 2) for feature in differing}
    traded = differing[: draw(st.integers(1, len(differing) - 1))]
    parents = [at({feature: pair[side] for feature, pair in pairs.items()}) for side in (0, 1)]
    children = [at({each: pair[side ^ (each in traded)] for each, pair in pairs.items()}) for side in (0, 1)]
    return parents, children


def _labelled_rows(domain: Domain, min_size: int, max_size: int) -> st.SearchStrategy[list[Row]]:
    """Instances with any labels."""
    return st.lists(st.tuples(_values(domain), st.booleans()), min_size=min_size, max_size=max_size)


def _agreeing(rows: Sequence[Row]) -> list[Row]:
    """The rows, with each instance keeping the label that it had first."""
    labels: dict[Instance, bool] = {}
    return [(instance, labels.setdefault(instance, label)) for instance, label in rows]


def formulas(domain: Domains = None, *, max_leaves: int = 8) -> st.SearchStrategy[Rule]:
    """Literals joined by every connective of the rule language. They shrink to the first feature.

    >>> from hypothesis import find
    >>> find(formulas(Domain.boolean(3)), lambda rule: "x2" in rule.features)
    x2
    """
    if max_leaves < 1:
        raise InputError(f"max_leaves is {max_leaves}; a formula has at least 1 leaf")
    return _as_domains(domain).flatmap(lambda drawn: _formulas(drawn, max_leaves))


def _formulas(domain: Domain, max_leaves: int) -> st.SearchStrategy[Rule]:
    leaves = st.sampled_from([*(each for feature in domain for each in _literals(feature)), FALSE, TRUE])
    return st.recursive(leaves, _joined, max_leaves=max_leaves)


def _literals(feature: Feature) -> list[Rule]:
    if isinstance(feature, BooleanFeature):
        return [rules.Var(feature.name)]
    literals: list[Rule] = [rules.Equals(feature.name, value) for value in feature.values]
    if isinstance(feature, NumericFeature):
        return literals + [compare(feature.name, sign, at) for at in feature.values for sign in ("<=", "<")]
    return [*literals, rules.Among(feature.name, feature.values[1:])] if len(feature.values) > 2 else literals


@st.composite
def _joined(draw: st.DrawFn, parts: st.SearchStrategy[Rule]) -> Rule:
    kind, count = draw(st.sampled_from(_CONNECTIVES))
    operands = tuple(draw(parts) for _ in range(count))
    if kind is rules.AtLeast:
        return rules.AtLeast(operands, draw(st.integers(1, count)))
    return kind(operands) if issubclass(kind, rules.Connective) else kind(*operands)


def trees(domain: Domains = None, *, max_depth: int = 3) -> st.SearchStrategy[Rule]:
    """Decision trees with true and false as leaves. Some instance reaches every leaf. They shrink to `false`.

    >>> from hypothesis import find
    >>> find(trees(Domain.boolean(3)), lambda tree: tree.features)
    if x1 then false else false
    """
    if max_depth < 0:
        raise InputError(f"max_depth is {max_depth}; a lone leaf has depth 0")
    return _as_domains(domain).flatmap(
        lambda drawn: _trees({feature: feature.values for feature in drawn}, max_depth)
    )


@st.composite
def _trees(draw: st.DrawFn, reaching: Mapping[Feature, Sequence[Any]], depth: int) -> Rule:
    """A subtree, given the values of each feature that can reach it."""
    testable = [feature for feature, values in reaching.items() if len(values) > 1]
    if not (depth and testable and draw(st.booleans())):
        return draw(st.sampled_from([FALSE, TRUE]))
    feature = draw(st.sampled_from(testable))
    values = reaching[feature]

    def below(kept: Sequence[Any]) -> Rule:
        return draw(_trees({**reaching, feature: kept}, depth - 1))

    if isinstance(feature, BooleanFeature):
        return rules.If(rules.Var(feature.name), below([True]), below([False]))
    if isinstance(feature, NumericFeature):
        cut = draw(st.integers(1, len(values) - 1))
        test = compare(feature.name, "<=", values[cut - 1])
        return rules.If(test, below(values[:cut]), below(values[cut:]))
    return rules.Case(feature.name, tuple((value, below([value])) for value in values))


def members(space: str | Space, domain: Domains = None) -> st.SearchStrategy[Rule]:
    """Hypotheses of a space, by default over one to three Boolean features. They shrink to the simplest.

    >>> from hypothesis import find
    >>> find(members("2-dnf", Domain.boolean(3)), lambda rule: len(rule.features) == 2)
    x1 ∨ x2
    """
    space = as_space(space)
    if isinstance(domain, Domain):
        return _hypotheses(space, domain)
    return _domains_for(space, domain).flatmap(partial(_hypotheses, space))


@lru_cache(maxsize=8)
def _hypotheses(space: Space, domain: Domain) -> st.SearchStrategy[Rule]:
    _whole_space(space, domain)
    with suppress(LimitError), timed(f"counting {space.name}"):
        engine = whole(space, domain)
        count = engine.count()
        if isinstance(engine, BitsetEngine):
            return st.sampled_from(range(engine.count())).map(engine.listing.rule)
        if isinstance(count, int) and count <= NUMBERED_HYPOTHESES:
            return st.integers(0, count - 1).map(lambda rank: engine.drawn(lambda _: [rank])[0])
    tables = consistent_datasets(space, domain, max_size=_PICKING_ROWS)
    return tables.map(lambda data: cast(Rule, space.fit(data).witness))


def _whole_space(space: Space, domain: Domain) -> VersionSpace:
    if not (version_space := space.over(domain)):
        raise InputError(f"the space {space.name} has no hypotheses over {domain}; give it more features")
    return version_space


def _domains_for(space: Space, given: Domains) -> st.SearchStrategy[Domain]:
    """The domains given; else the features that a space's own rules mention, or a few Boolean ones."""
    if given is None and isinstance(space, OwnSpace):
        given = with_domain(space.given, None)[1]
    return domains(max_features=3, kinds=[BooleanFeature]) if given is None else _as_domains(given)


def check_space(
    space: str | Space | Iterable[str | Rule], domain: Domains = None, *, max_examples: int = 50
) -> None:
    """Test on random tables that `size`, `witness`, S and G agree with the list of a space's hypotheses.

    A disagreement raises `AssertionError`, with a smallest table. Without a `domain`, a list of rules is
    checked over the features that it mentions, and any other space over one to three Boolean features.

    >>> check_space(["a", "b", "a xor b"], max_examples=10)
    """
    if max_examples < 1:
        raise InputError(f"max_examples is {max_examples}; give 1 or more")
    checked = as_space(space)
    hypotheses_over = cache(lambda drawn: _checked_hypotheses(checked.over(drawn)))
    if isinstance(domain, Domain):
        # A failure here has no table to shrink.
        hypotheses_over(domain)
    cases = _domains_for(checked, domain).flatmap(
        lambda drawn: st.tuples(datasets(drawn), instances(drawn), formulas(drawn, max_leaves=3))
    )

    @settings(
        max_examples=max_examples,
        derandomize=True,
        database=None,
        phases=[Phase.generate, Phase.shrink],
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(cases)
    def obeys_the_laws(case: tuple[Dataset, Instance, Rule]) -> None:
        data, instance, rule = case
        version_space = checked.fit(data)
        consistent = {
            meaning: hypothesis
            for meaning, hypothesis in hypotheses_over(data.domain).items()
            if all((example.instance in meaning) == example.positive for example in data)
        }
        for law, found, expected in _answers(version_space, consistent, instance, rule):
            _require(version_space, law, found, expected)

    obeys_the_laws()


def _checked_hypotheses(whole: VersionSpace) -> Hypotheses:
    """The hypotheses, once they have passed the laws that need no examples."""
    if whole.size > CHECKED_HYPOTHESES:
        raise LimitError(
            f"a space is checked on up to {CHECKED_HYPOTHESES:,} hypotheses; give a smaller domain"
        )
    rules, domain = list(islice(whole, CHECKED_HYPOTHESES + 1)), whole.domain
    hypotheses: Hypotheses = {}
    for rule in rules:
        meaning = _meaning(rule, domain)
        _require(whole, f"no earlier hypothesis means the same as {rule}", hypotheses.get(meaning), None)
        hypotheses[meaning] = rule
        _require(whole, f"{rule} parses back to what it means", _meaning(str(rule), domain), meaning)
    _require(whole, "the size is the number of distinct hypotheses", whole.size, len(hypotheses))
    _require(whole, "the hypotheses always come in one order", list(islice(whole, len(rules))), rules)
    if (claimed := whole.space.shattered(domain)) is not None:
        chosen = list(claimed)
        labellings = len({meaning.intersection(chosen) for meaning in hypotheses})
        _require(whole, "the shattered instances get every labelling", labellings, 2 ** len(chosen))
    return hypotheses


def _answers(
    fitted: VersionSpace, consistent: Hypotheses, instance: Instance, rule: Rule
) -> Iterator[tuple[str, object, object]]:
    """Each law of a version space, with what the space says and what its hypotheses imply."""

    def as_listed(rules: Iterable[Rule]) -> list[Rule]:
        """Some rules, each replaced by the consistent hypothesis that means the same, if there is one."""
        return [consistent.get(_meaning(each, fitted.domain), each) for each in rules]

    def others(rules: Iterable[Rule | None]) -> list[Rule]:
        return [each for each in rules if each and _meaning(each, fitted.domain) not in consistent]

    expected = list(consistent.values())
    yield "`fits` says whether some hypothesis is consistent", fitted.fits, bool(consistent)
    yield "there is a witness if some hypothesis is consistent", fitted.witness is not None, bool(consistent)
    yield "the witness is a consistent hypothesis", others([fitted.witness]), []
    yield "the count is the number of consistent hypotheses", fitted.count, len(consistent)
    yield "the consistent hypotheses come in the space's order", as_listed(fitted), expected
    backwards = fitted.space.fit(fitted.data.take(slice(None, None, -1)))
    yield "the order of the rows does not matter", as_listed(backwards), expected
    least = [consistent[one] for one in consistent if not any(other < one for other in consistent)]
    yield "S holds the most specific consistent hypotheses", as_listed(fitted.specific), least
    most = [consistent[one] for one in consistent if not any(other > one for other in consistent)]
    yield "G holds the most general consistent hypotheses", as_listed(fitted.general), most
    votes, accepting = fitted.votes(instance), sum(instance in meaning for meaning in consistent)
    law = f"each consistent hypothesis has one vote on {fitted.domain.show(instance)}"
    yield law, (votes.positive, votes.negative), (accepting, len(consistent) - accepting)
    yield "a sample holds only consistent hypotheses", others(fitted.sample(3)), []
    for each in (rule, *expected[-1:]):
        yield f"`in` says whether {each} is a consistent hypothesis", each in fitted, not others([each])


def _meaning(rule: str | Rule, domain: Domain) -> frozenset[Instance]:
    accepted = evaluate(as_rule(rule, domain), domain, domain.all_codes())
    return frozenset(compress(domain.instances(), accepted))


def _require(fitted: VersionSpace, law: str, found: object, expected: object) -> None:
    if found != expected:
        rows = [f"{fitted.domain.show(row.instance)} {'+' if row.positive else '-'}" for row in fitted.data]
        raise AssertionError(
            f"{fitted.space.name} breaks a law: {law}\n"
            f"  features: {listing(fitted.domain.names)}\n"
            f"  examples: {'; '.join(rows) or 'none'}\n"
            f"  found:    {found}\n"
            f"  expected: {expected}"
        )


def _features(kind: type[Feature]) -> st.SearchStrategy[Feature]:
    kinds = [each for each in KINDS.values() if issubclass(each, kind)]
    return domains(max_features=1, kinds=kinds).map(lambda domain: domain.features[0])


def _targets(classes: int) -> st.SearchStrategy[Target]:
    names = tuple(map(str, range(classes)))
    return st.sampled_from(names[::-1]).map(lambda positive: Target("y", names, positive))


_NAMES = dict.fromkeys(name.replace("K", k) for k in "123" for name in NAMES)
_NAMED = st.sampled_from(list(_NAMES)).map(as_space)
for _kind in (*KINDS.values(), Feature):
    st.register_type_strategy(_kind, _features)
st.register_type_strategy(Domain, lambda _: domains())
st.register_type_strategy(Target, lambda _: st.integers(2, 4).flatmap(_targets))
st.register_type_strategy(Dataset, lambda _: datasets())
st.register_type_strategy(Rule, lambda _: formulas())
st.register_type_strategy(Space, _NAMED)
st.register_type_strategy(
    VersionSpace, _NAMED.flatmap(lambda each: datasets(_domains_for(each, None)).map(each.fit))
)
