"""One function, given as a formula or a table, in all its forms."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from hypspace.data import BooleanFeature, Dataset, DatasetResult, Domain, Instance
from hypspace.data.dataset import example_table, reading_facts
from hypspace.errors import Advice, InputError, advised, listing, whole_number
from hypspace.exploration.check import Check, check
from hypspace.limits import SHOWN, TRIED_INSTANCES, Part, timed
from hypspace.logic.comparing import Equivalence, Generality, equivalent, generality
from hypspace.logic.evaluation import InstanceSets, bind, evaluate
from hypspace.logic.karnaugh import has_karnaugh_map, karnaugh_map, karnaugh_table
from hypspace.logic.minimise.normal_forms import NormalForm, minimal_cnf, minimal_dnf, prime_implicants
from hypspace.logic.parsing import RuleLike, read_rule, read_together
from hypspace.logic.polynomials import BASES, Polynomial, not_boolean
from hypspace.logic.rules import Rule, Xor, all_of, any_of, for_class
from hypspace.report import Block, Columns, Heading, Inline, Report, Result, Text, Tone, and_more
from hypspace.report.numbers import plural, readable
from hypspace.report.result import counts_of, facts_of
from hypspace.sources import declared_domain, truth_table
from hypspace.sources.options import Options
from hypspace.spaces import NAMES, space
from hypspace.versions import Space

# `formula` looks for the least K of each K-space up to here.
LEAST_K = 3
# The work for each part of the description of a sparse table, which then shows the best found.
SPARSE_TABLE_WORK = 1_000_000
# The attributes and JSON keys that a description takes from its `generality`.
_OF_GENERALITY = ("relation", "only_first", "only_second")


@dataclass(frozen=True, repr=False)
class Description(DatasetResult):
    """A function's minimal forms, prime implicants and spaces, and its `comparison` with another rule.

    The forms are those of the positive class, or of each class if there are more than two. What went past a
    limit is None. A formula with too many instances to list has a `rule`, and no rows in its `data`.
    """

    title = "A function in all its forms"

    data: Dataset
    rule: Rule | None
    minimal_dnf: dict[str, NormalForm | None]
    minimal_cnf: dict[str, NormalForm | None]
    # The number of instances on which it is true.
    true_count: int | None = None
    prime_implicants: tuple[Rule, ...] | None = None
    member_of: tuple[str, ...] | None = None
    polynomial: Polynomial | None = None
    comparison: Equivalence | Check | None = None
    generality: Generality | None = None
    parts: Mapping[str, Part[Any]] = field(default_factory=dict, compare=False)
    limit: int = field(default=SHOWN, compare=False)

    def __repr__(self) -> str:
        return f"<description of {self.data.reading.source if self.rule is None else self.rule}>"

    def __getattr__(self, key: str) -> Any:
        if key not in _OF_GENERALITY:
            raise AttributeError(f"a description has no attribute {key!r}")
        return self.generality and getattr(self.generality, key)

    @property
    def is_listed(self) -> bool:
        """Whether `data` holds the function's table."""
        return self.rule is None or len(self.data) > 0

    @property
    def true_rows(self) -> list[int] | None:
        """The numbers of the positive rows of `data`, if the function is listed."""
        is_known = self.is_listed and self.data.target.positive is not None
        return self.data.numbers[self.data.positive].tolist() if is_known else None

    @property
    def equal(self) -> bool | None:
        """Whether it is the rule that it was compared with, if there is one."""
        return None if self.comparison is None else bool(self.comparison)

    @property
    def differ_on(self) -> Instance | None:
        """An instance on which the two differ."""
        if isinstance(self.comparison, Check):
            return next((row.instance for row in self.data.rows(self.comparison.counterexamples[:1])), None)
        return None if self.comparison is None else self.comparison.differ_on

    def report(self) -> Report:
        return super().report() if self.is_listed else Result.report(self)

    def blocks(self) -> Iterator[Block]:
        if (compared := self.comparison) is not None:
            yield from compared.outcome() if isinstance(compared, Check) else compared.blocks()
        if self.generality and self.relation != "equivalent":
            verdict, *instances = self.generality.blocks()
            # Where only one direction fails, the comparison has shown its instance.
            yield from [verdict, *instances] if self.relation == "incomparable" else [verdict]
        if self.polynomial:
            yield from _polynomial(self.polynomial, is_separable="threshold" in (self.member_of or ()))
        yield from _tables(self)
        yield from _true_rows(self)
        if self.prime_implicants is not None:
            yield Heading(plural(len(self.prime_implicants), "prime implicant"))
            if shown := self.prime_implicants[: self.limit]:
                yield Text.joined(",  ", (term.formula() for term in shown))
            yield from and_more(len(self.prime_implicants) - self.limit, "term")
        for name in self.minimal_dnf:
            whose = f" of {name}" if self.rule is None else ""
            for kind, form in (("DNF", self.minimal_dnf[name]), ("CNF", self.minimal_cnf[name])):
                if form:
                    yield Heading(f"{'Minimal' if form.proven else 'Smallest found'} {kind}{whose}")
                    yield from _form(form, self.limit)
        yield from _spaces(self)

    def facts(self) -> dict[str, Any]:
        primes, rows = self.prime_implicants, self.true_rows
        cut = {"prime_implicants": len(primes or ()) - self.limit, "true_rows": len(rows or ()) - self.limit}
        return {
            **facts_of(self, "minimal_dnf", "minimal_cnf"),
            "prime_implicants": None if primes is None else list(map(str, primes[: self.limit])),
            **counts_of(self, "true_count"),
            "true_rows": rows and rows[: self.limit],
            **facts_of(self, "member_of", "equal"),
            "differ_on": None if self.differ_on is None else self.data.domain.spell(self.differ_on),
            **(self.generality.facts() if self.generality else dict.fromkeys(_OF_GENERALITY)),
            **facts_of(self, "polynomial"),
            "omitted": {key: count for key, count in cut.items() if count > 0},
        }

    def to_dict(self) -> dict[str, Any]:
        examples = len(self.data) if self.is_listed else self.data.domain.size
        return {**super().to_dict(), "reading": {**reading_facts(self.data), "examples": examples}}


@timed("describing the function")
def describe(
    source: RuleLike | Dataset,
    domain: Domain | None = None,
    *,
    equals: RuleLike | None = None,
    polynomial: str | None = None,
    limit: int = SHOWN,
    **declared: Any,
) -> Description:
    """Describe a formula, or a table whose unseen instances are don't-cares, and compare it with a rule.

    With no domain, the features are those of both rules. `values` declares some, as in `load`.
    `polynomial` is `"01"`, `"pm1"` or `"mod2"`.

    >>> describe("a xor b").member_of
    ('all', 'parities', '2-term-dnf', '2-dnf', '2-cnf', '2-decision-lists', 'depth-2-trees')
    """
    if isinstance(source, Dataset):
        rule, data = None, source
    else:
        rule, data, equals = _from_formula(source, domain, equals, Options.of(declared))
    asked: dict[str, Any] = {"limit": whole_number("the limit", limit)}
    if polynomial is not None:
        asked["polynomial"] = _as_polynomial(rule, data, polynomial)
    if equals is not None:
        domain, other = data.domain, read_rule(equals, data.domain, data.target, keyword="equals").rule
        asked["comparison"] = equivalent(rule, other, domain) if rule else check(other, data, limit=limit)
        asked["generality"] = generality(rule, other, domain) if rule else _on_rows(data, other)
    # Whoever asks for a comparison should not wait long for the rest.
    with timed("describing the function", share=1.0 if equals is None else 0.2):
        return replace(_described(rule, data), **asked)


def _from_formula(
    formula: RuleLike, domain: Domain | None, equals: RuleLike | None, declared: Options
) -> tuple[Rule | None, Dataset, Rule | None]:
    """A formula's rule and its table, and the rule to compare it with. With don't-cares it has no rule."""
    parsed = read_together([formula] if equals is None else [formula, equals], domain, ["formula", "equals"])
    if domain is None:
        domain = declared_domain(Xor(tuple(part for each in parsed for part in each.parts)), None, declared)
    rule, other = bind(parsed[0].rule, domain), None if equals is None else parsed[1].rule
    if parsed[0].dont_cares is not None:
        return None, truth_table(formula, domain), other
    if domain.size <= TRIED_INSTANCES:
        return rule, truth_table(rule, domain), other
    return rule, Dataset.from_rows(domain, [], [], truth_table("true").target), other


def _on_rows(data: Dataset, rule: Rule) -> Generality | None:
    """How a table's positive class stands to a rule."""
    if data.target.positive is None:
        return None
    accepted = evaluate(for_class(rule, data.target.positive, data.target.read), data.domain, data.codes)
    sides = (data.take(data.positive & ~accepted), data.take(accepted & ~data.positive))
    return Generality(None, rule, data.domain, *(side[0].instance if side else None for side in sides))


def _described(rule: Rule | None, data: Dataset) -> Description:
    parts: dict[str, Part[Any]] = {}
    # On a table with few of its instances, a proof of minimality is mostly out of reach.
    work = SPARSE_TABLE_WORK if rule is None and data.domain.free.size > TRIED_INSTANCES else None

    def value(key: str, task: str, share: float, compute: Callable[..., Any], *arguments: Any) -> Any:
        parts[key] = Part(task, partial(timed(task, work=work)(compute), *arguments), share=share)
        return parts[key].value

    positive, domain, dnfs, cnfs = data.target.positive, data.domain, {}, {}
    count = value("true_count", "counting the true instances", 0.2, _count, rule, data) if positive else None
    classes = data.target.classes if positive is None or len(data.target.classes) > 2 else [positive]
    share = 0.6 if len(classes) == 1 else 1 / len(classes)
    for name in classes:
        function = rule or data.with_positive(name)
        dnfs[name] = value(f"minimal_dnf.{name}", "minimising the DNF", share, minimal_dnf, function, domain)
        cnfs[name] = value(f"minimal_cnf.{name}", "minimising the CNF", share, minimal_cnf, function, domain)
    if positive is None:
        return Description(data, rule, dnfs, cnfs, parts=parts)
    task = "listing the prime implicants"
    primes = value("prime_implicants", task, 0.3, prime_implicants, rule or data, domain)
    held = []
    for pattern in NAMES:
        # A space with a K contains the one with a smaller K, so only the least is named.
        for name in dict.fromkeys(pattern.replace("K", str(k)) for k in range(1, LEAST_K + 1)):
            if space(name).objection(domain):
                break
            holds = value(f"member_of.{name}", f"looking in {name}", 0.2, _holds, rule, data, space(name))
            if holds:
                held.append(name)
            if holds is not False:
                break
    primes = None if primes is None else tuple(primes)
    return Description(data, rule, dnfs, cnfs, count, primes, tuple(held), parts=parts)


def _as_polynomial(rule: Rule | None, data: Dataset, basis: str) -> Polynomial:
    domain = data.domain.free if rule is None else data.domain.only(rule.features)
    for feature in domain:
        if not isinstance(feature, BooleanFeature):
            raise not_boolean(feature.name)
    if rule is not None:
        return Polynomial.of_rule(rule, domain.names, basis)
    if data.contradictions() or len(set(data.first_indices.tolist())) < domain.size:
        raise InputError("a polynomial needs one label for every instance; give a full table, or a formula")
    truths = np.zeros(domain.size, bool)
    truths[domain.numbers(data.codes)] = data.positive
    return Polynomial.of_truths(domain.names, truths, basis)


def _count(rule: Rule | None, data: Dataset) -> int:
    if rule is None or len(data):
        return len(set(data.first_indices[data.positive].tolist()))
    sets = InstanceSets(data.domain, [rule])
    return sets.count(sets.meaning(rule))


def _holds(rule: Rule | None, data: Dataset, space: Space) -> bool:
    return space.fit(data).fits if rule is None or len(data) else rule in space.over(data.domain)


def _tables(result: Description) -> Iterator[Block]:
    data, domain = result.data, result.data.domain
    if not result.is_listed:
        features, instances = plural(len(domain), "feature"), plural(domain.size, "instance")
        yield Text(f"a formula on {features}; its {instances} are not listed", tone=Tone.QUIET)
        return
    rows = list(example_table(data, limit=result.limit))
    if has_karnaugh_map(domain) and data.target.positive:
        cells: dict[Instance, Inline] = dict.fromkeys(domain.free.instances(), Text("?", tone=Tone.QUIET))
        cells |= {row.instance: Text(str(int(row.positive)), tone=Tone.of(row.positive)) for row in data}
        yield Columns([rows, [karnaugh_table(domain, cells)]])
        dnf = result.minimal_dnf[data.target.positive]
        yield karnaugh_map(domain, cells, dnf.parts if dnf else ())
    else:
        yield from rows
    if unseen := domain.size - len(set(data.first_indices.tolist())):
        yield Text(f"Don't-cares: the {plural(unseen, 'instance')} with no label.", tone=Tone.QUIET)


def _true_rows(result: Description) -> Iterator[Block]:
    data, rows, limit = result.data, result.true_rows, result.limit
    if result.true_count is None:
        return
    subject = "True" if data.target.positive == "true" else f"{data.target.name} is {data.target.positive}"
    count = f"{subject} on {readable(result.true_count)} of the {plural(data.domain.size, 'instance')}"
    if not rows or not limit:
        yield Text(f"{count}.")
        return
    yield Text(f"{count}: {'row' if len(rows) == 1 else 'rows'} {listing(rows, limit)}.")
    is_truth_table = result.rule is not None and data.domain.is_boolean and data.domain.is_free
    if is_truth_table and data.target.positive == "true" and len(rows) <= limit:
        yield Text(f"As minterms, which count from 0: Σm({', '.join(str(row - 1) for row in rows)})")


def _polynomial(polynomial: Polynomial, is_separable: bool) -> Iterator[Block]:
    yield Heading(f"As a polynomial {BASES[polynomial.basis]}")
    yield polynomial.formula()
    products = ["·".join(names) for _, names in polynomial.terms if len(names) > 1]
    if polynomial.basis == "mod2":
        yield Text("Here + is xor, and a product is and.", tone=Tone.QUIET)
    elif is_separable:
        yield Text("The function is linearly separable as it is, so it needs no blow-up.")
    elif len(products) == 1:
        yield Text(f"Its blow-up needs the product {products[0]}: with that new variable, it is linear.")
    elif products:
        yield Text(f"A blow-up can use the products {listing(products, 6)}: with those, it is linear.")
        yield Text("Fewer may be enough to separate it.", tone=Tone.QUIET)


def _spaces(result: Description) -> Iterator[Block]:
    if result.member_of is None:
        advice = Advice("name it with {}", positive=...)
        yield Text(advised("Prime implicants and spaces are about one class", advice), tone=Tone.QUIET)
        return
    yield Heading("Spaces with a hypothesis that fits" if result.rule is None else "Spaces that hold it")
    yield Text(", ".join(result.member_of) or "none")
    keys = [part.key.partition(".") for part in result.incomplete]
    if undecided := [name for key, _, name in keys if key == "member_of"]:
        yield Text(f"Not decided within the limits: {', '.join(undecided)}", tone=Tone.QUIET)


def _form(form: NormalForm, limit: int) -> Iterator[Block]:
    if form.terms <= limit:
        yield form.rule.formula()
    elif limit:
        first = (all_of if form.conjunctive else any_of)(form.parts[:limit])
        yield Text(first.formula(), " ∧ …" if form.conjunctive else " ∨ …")
    yield from and_more(form.terms - limit, "clause" if form.conjunctive else "term")
    yield form.size_note()
