"""The laws of a space: every answer that it gives has to follow from the list of its members."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import compress, islice
from typing import TypeAlias

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import strategies as st

from hypspace.data import Dataset, Domain, Instance
from hypspace.errors import InputError, LimitError, listing
from hypspace.limits.classes import CHECKED_MEMBERS
from hypspace.logic.evaluation import evaluate
from hypspace.logic.parsing import as_rule
from hypspace.logic.rules import Rule
from hypspace.spaces import space as as_space
from hypspace.strategies.examples import datasets
from hypspace.strategies.features import Domains, instances
from hypspace.strategies.rules import formulas
from hypspace.strategies.spaces import domains_for
from hypspace.versions import Space, VersionSpace

# A function, as the instances that it accepts.
Meaning: TypeAlias = frozenset[Instance]
Members: TypeAlias = Mapping[Meaning, Rule]


def check_space(
    space: str | Space | Iterable[str | Rule], domain: Domains = None, *, max_examples: int = 50
) -> None:
    """Hold a space to the laws on random tables. A broken one raises `AssertionError`, with a shrunk table.

    Without a `domain`, a list of rules is checked over the features that it mentions, and any other space
    over one to three Boolean features.

    >>> check_space(["a", "b", "a xor b"], max_examples=10)
    """
    if max_examples < 1:
        raise InputError(f"max_examples is {max_examples}; give 1 or more")
    checked = as_space(space)
    members_over = cache(lambda drawn: _lawful_members(checked.over(drawn)))
    if isinstance(domain, Domain):
        # A failure here has no table to shrink.
        members_over(domain)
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
        members, fits = members_over(data.domain), checked.fit(data)
        fitting = {
            meaning: member
            for meaning, member in members.items()
            if all((example.instance in meaning) == example.positive for example in data)
        }
        for law, found, expected in _answers(fits, fitting, instance, rule):
            _require(fits, law, found, expected)

    obeys_the_laws()


def _lawful_members(whole: VersionSpace) -> Members:
    """The members, once they have passed the laws that need no examples."""
    if whole.size > CHECKED_MEMBERS:
        raise LimitError(f"a space is checked on up to {CHECKED_MEMBERS:,} members; give a smaller domain")
    rules, domain = list(islice(whole, CHECKED_MEMBERS + 1)), whole.domain
    members: dict[Meaning, Rule] = {}
    for rule in rules:
        meaning = _meaning(rule, domain)
        _require(whole, f"no earlier member means the same as {rule}", members.get(meaning), None)
        members[meaning] = rule
        _require(whole, f"{rule} parses back to what it means", _meaning(str(rule), domain), meaning)
    _require(whole, "the size is the number of distinct members", whole.size, len(members))
    _require(whole, "the members always come in one order", list(islice(whole, len(rules))), rules)
    if (claimed := whole.space.shattered(domain)) is not None:
        chosen = list(claimed)
        labellings = len({meaning.intersection(chosen) for meaning in members})
        _require(whole, "the shattered instances get every labelling", labellings, 2 ** len(chosen))
    return members


def _answers(
    fits: VersionSpace, fitting: Members, instance: Instance, rule: Rule
) -> Iterator[tuple[str, object, object]]:
    """Each law of a version space, with what the space says and what its members imply."""

    def members(rules: Iterable[Rule]) -> list[Rule]:
        """Some rules, each replaced by the member that fits and means the same, if there is one."""
        return [fitting.get(_meaning(each, fits.domain), each) for each in rules]

    def strangers(rules: Iterable[Rule | None]) -> list[Rule]:
        return [each for each in rules if each and _meaning(each, fits.domain) not in fitting]

    expected = list(fitting.values())
    yield "`fits` says whether some member fits", fits.fits, bool(fitting)
    yield "there is a witness if some member fits", fits.witness is not None, bool(fitting)
    yield "the witness is a member that fits", strangers([fits.witness]), []
    yield "the count is the number of members that fit", fits.count, len(fitting)
    yield "the members that fit come in the space's order", members(fits), expected
    backwards = fits.space.fit(fits.data.take(slice(None, None, -1)))
    yield "the order of the rows does not matter", members(backwards), expected
    least = [fitting[one] for one in fitting if not any(other < one for other in fitting)]
    yield "S holds the most specific members that fit", members(fits.specific), least
    most = [fitting[one] for one in fitting if not any(other > one for other in fitting)]
    yield "G holds the most general members that fit", members(fits.general), most
    votes, accepting = fits.votes(instance), sum(instance in meaning for meaning in fitting)
    law = f"each member that fits has one vote on {fits.domain.show(instance)}"
    yield law, (votes.positive, votes.negative), (accepting, len(fitting) - accepting)
    yield "a sample holds only members that fit", strangers(fits.sample(3)), []
    for each in (rule, *expected[-1:]):
        yield f"`in` says whether {each} is a member that fits", each in fits, not strangers([each])


def _meaning(rule: str | Rule, domain: Domain) -> Meaning:
    return frozenset(
        compress(domain.instances(), evaluate(as_rule(rule, domain), domain, domain.all_codes()))
    )


def _require(fits: VersionSpace, law: str, found: object, expected: object) -> None:
    if found != expected:
        rows = [f"{fits.domain.show(each.instance)} {'+' if each.positive else '-'}" for each in fits.data]
        raise AssertionError(
            f"{fits.space.name} breaks a law: {law}\n"
            f"  features: {listing(fits.domain.names)}\n"
            f"  examples: {'; '.join(rows) or 'none'}\n"
            f"  found:    {found}\n"
            f"  expected: {expected}"
        )
