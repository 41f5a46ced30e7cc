"""Rules, hypotheses of a space, and the laws that every space obeys."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import compress, islice
from typing import Any, TypeAlias, cast

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import strategies as st

from hypspace.data import BooleanFeature, Dataset, Domain, Feature, Instance, NumericFeature
from hypspace.errors import InputError, LimitError, listing
from hypspace.limits import timed
from hypspace.logic import rules
from hypspace.logic.arithmetic import compare
from hypspace.logic.evaluation import evaluate
from hypspace.logic.parsing import as_rule, with_domain
from hypspace.logic.rules import FALSE, TRUE, Rule
from hypspace.spaces import NAMES, OwnSpace
from hypspace.spaces import space as as_space
from hypspace.strategies.tables import (
    Domains,
    as_domains,
    check_range,
    datasets,
    domains,
    instances,
    just_dataset,
    labelled_rows,
)
from hypspace.versions import Space, VersionSpace
from hypspace.versions.engines.listed import BitsetEngine
from hypspace.versions.hypotheses import whole

# Hypotheses that `check_space` compares with each other.
CHECKED_HYPOTHESES = 5_000
# Hypotheses of a space that Hypothesis draws by their number.
NUMBERED_HYPOTHESES = 2**256
# Examples that pick out a hypothesis of a space that is too large to number.
_PICKING_ROWS = 12

_CONSTANTS = st.sampled_from([FALSE, TRUE])
# Each with its number of operands, simplest first.
_CONNECTIVES: list[tuple[Any, int]] = [
    (rules.Not, 1),
    *((kind, 2) for kind in (rules.And, rules.Or, rules.Xor, rules.Implies, rules.Iff)),
    *((kind, 3) for kind in (rules.And, rules.Or, rules.Xor, rules.If, rules.AtLeast)),
]


def formulas(domain: Domains = None, *, max_leaves: int = 8) -> st.SearchStrategy[Rule]:
    """Literals joined by every connective of the rule language. They shrink to the first feature.

    >>> from hypothesis import find
    >>> find(formulas(Domain.boolean(3)), lambda rule: "x2" in rule.features)
    x2
    """
    if max_leaves < 1:
        raise InputError(f"max_leaves is {max_leaves}; a formula has at least 1 leaf")
    return as_domains(domain).flatmap(lambda drawn: _formulas(drawn, max_leaves))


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
    return as_domains(domain).flatmap(
        lambda drawn: _trees({feature: feature.values for feature in drawn}, max_depth)
    )


@st.composite
def _trees(draw: st.DrawFn, reaching: Mapping[Feature, Sequence[Any]], depth: int) -> Rule:
    """A subtree, given the values of each feature that can reach it."""
    testable = [feature for feature, values in reaching.items() if len(values) > 1]
    if not (depth and testable and draw(st.booleans())):
        return draw(_CONSTANTS)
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
    return domains_for(space, domain).flatmap(partial(_hypotheses, space))


@lru_cache(maxsize=8)
def _hypotheses(space: Space, domain: Domain) -> st.SearchStrategy[Rule]:
    _check_not_empty(space, domain)
    with suppress(LimitError), timed(f"counting {space.name}"):
        engine = whole(space, domain)
        count = engine.count()
        if isinstance(engine, BitsetEngine):
            return st.sampled_from(range(engine.count())).map(engine.listing.rule)
        if isinstance(count, int) and count <= NUMBERED_HYPOTHESES:
            return st.integers(0, count - 1).map(lambda rank: engine.drawn(lambda _: [rank])[0])
    tables = consistent_datasets(space, domain, max_size=_PICKING_ROWS)
    return tables.map(lambda data: cast(Rule, space.fit(data).witness))


def consistent_datasets(
    space: str | Space, domain: Domains = None, *, min_size: int = 0, max_size: int = 8
) -> st.SearchStrategy[Dataset]:
    """Examples with a consistent hypothesis in a space. Each label is free, unless earlier rows force it."""
    check_range("size", min_size, max_size)
    chosen = as_space(space)
    allowed = domains_for(chosen, domain)

    @st.composite
    def consistent_datasets(draw: st.DrawFn) -> Dataset:
        drawn = draw(allowed)
        _check_not_empty(chosen, drawn)
        version_space, rows = chosen.over(drawn), []
        for instance, wish in draw(labelled_rows(drawn, min_size, max_size)):
            label = wish if version_space.add(instance, wish) else not wish
            version_space = version_space.add(instance, label)
            rows.append((instance, label))
        return draw(just_dataset(drawn, rows))

    return consistent_datasets()


def _check_not_empty(space: Space, domain: Domain) -> None:
    if not space.over(domain):
        raise InputError(f"the space {space.name} has no hypotheses over {domain}; give it more features")


def domains_for(space: Space, given: Domains) -> st.SearchStrategy[Domain]:
    """The domains given; else the features that a space's own rules mention, or a few Boolean ones."""
    if given is None and isinstance(space, OwnSpace):
        given = with_domain(space.given, None)[1]
    return domains(max_features=3, kinds=[BooleanFeature]) if given is None else as_domains(given)


# A function, as the instances that it accepts.
Meaning: TypeAlias = frozenset[Instance]
Hypotheses: TypeAlias = Mapping[Meaning, Rule]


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
    cases = domains_for(checked, domain).flatmap(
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
    hypotheses: dict[Meaning, Rule] = {}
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


def _meaning(rule: str | Rule, domain: Domain) -> Meaning:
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


_NAMES = dict.fromkeys(name.replace("K", k) for k in "123" for name in NAMES)
_NAMED = st.sampled_from(list(_NAMES)).map(as_space)
st.register_type_strategy(Rule, lambda _: formulas())
st.register_type_strategy(Space, _NAMED)
st.register_type_strategy(
    VersionSpace, _NAMED.flatmap(lambda each: datasets(domains_for(each, None)).map(each.fit))
)
