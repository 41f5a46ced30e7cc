"""`separate`: can a threshold rule fit these examples? The verdict, and all that is asked for beside it."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from hypspace.data import Dataset, require_dataset
from hypspace.errors import Advice, InputError, LimitError, option, unknown, whole_number
from hypspace.limits import SHOWN, Part, timed
from hypspace.linear.blow_up import BLOW_UPS, DNF, FAMILIES, FamilyTooSmall, fewest_variables
from hypspace.linear.columns import Encoding, extend, free_names, read_variables
from hypspace.linear.evidence import Certificate, Separator, find_evidence
from hypspace.linear.kernels import PolynomialKernel
from hypspace.linear.margins import mistake_bound, widest_margin
from hypspace.linear.network import fit_network
from hypspace.linear.verdict import Separation
from hypspace.logic import Definition, Indicator, Var
from hypspace.logic.minimise.normal_forms import minimal_dnf

# The work that goes into small weights or a short certificate, unless the smallest are asked for.
SHRINKING_WORK = 200_000


@timed("deciding separability")
def separate(
    data: Dataset,
    *,
    add: Iterable[str | Definition] = (),
    blow_up: str | None = None,
    margin: bool = False,
    no_bias: bool = False,
    kernel: str | PolynomialKernel | None = None,
    network: bool = False,
    smallest: bool | None = None,
    limit: int = SHOWN,
) -> Separation:
    """Decide exactly whether a threshold rule fits the examples, and give the evidence.

    `add` defines new variables, such as `"z := x^2"`. `blow_up` finds the fewest among `"products"`,
    `"terms"` or `"powers"`, or with `"dnf"` names each term of a DNF. `margin` adds the widest separator and
    the perceptron's mistake bound. `no_bias` asks for a separator through the origin, a `kernel` such as
    `"poly:2"` for the widest one in that kernel's variables, and `network` for a hidden layer that fits.
    A little work goes into shrinking the evidence: none if `smallest` is false, and if it is true, up to half
    of the time limit.

    >>> from hypspace import truth_table
    >>> separate(truth_table("(x1 or x2) and x3")).rule
    x1 + x2 + 2*x3 >= 3
    >>> separate(truth_table("a xor b")).certificate
    Certificate(positive={2: 1, 3: 1}, negative={1: 1, 4: 1})
    >>> separate(truth_table("a xor b"), blow_up="products").rule
    a + b - 2*(a ∧ b) >= 1
    """
    if blow_up not in (None, *BLOW_UPS):
        raise unknown("blow-up", blow_up, BLOW_UPS)
    _check_together(blow_up=blow_up, no_bias=no_bias, kernel=kernel, network=network)
    limit = whole_number("the limit", limit)
    polynomial = None if kernel is None else PolynomialKernel.named(kernel)
    target = require_dataset(data).target
    notes: tuple[str, ...] = ()
    if target.positive is None and len(target.classes) <= 2:
        data = data.with_positive(target.classes[0])
        notes = (f"The verdict is the same for either class. Here {target.classes[0]} is the positive one.",)
    added = list(read_variables(add, data))
    result = Separation(data, find_evidence(data, no_bias), no_bias=no_bias, notes=notes, limit=limit)
    result = replace(_with_variables(result, added), blow_up=blow_up, kernel=polynomial)
    if blow_up:
        result = _blown_up(result, blow_up)
    if smallest is not False and not kernel and not (result and blow_up == DNF):
        work = None if smallest else SHRINKING_WORK
        result = replace(result, evidence=find_evidence(result.after, no_bias, work=work))
    if network:
        result = _with_network(result)
    return _with_margin(result) if margin or kernel else result


def _check_together(**options: object) -> None:
    given = [name for name, value in options.items() if value]
    if len(given) > 1 and given != ["no_bias", "kernel"]:
        advice = [Advice("{} gives new variables of your own", add=...)] if "blow_up" in given else []
        raise InputError(f"{option(given[0])} does not go with {option(given[-1])}, so keep one", *advice)


def _noting(result: Separation, note: str) -> Separation:
    return replace(result, notes=(*result.notes, note))


def _adding(result: Separation, key: str, part: Part[Any]) -> Separation:
    found: dict[str, Any] = {key: part.value}
    return replace(result, parts={**result.parts, key: part}, **found)


def _with_variables(result: Separation, more: list[Definition], known: Separator | None = None) -> Separation:
    if not more:
        return result
    variables = (*result.new_variables, *more)
    evidence = known or find_evidence(extend(result.data, variables), result.no_bias)
    before = replace(result, blow_up=None, notes=()) if result.before is None else result.before
    return replace(result, evidence=evidence, new_variables=variables, before=before)


def _blown_up(result: Separation, kind: str) -> Separation:
    if result.data.contradictions():
        return result
    if kind == DNF:
        return _with_terms(result)
    if result:
        return _noting(result, f"No {'further' if result.new_variables else 'new'} variable is needed.")
    family = FAMILIES[kind]
    try:
        with timed("finding new variables", share=0.7):
            found = fewest_variables(result.data, result.after, family)
        result = _with_variables(result, [step.variable for step in found.steps])
    except FamilyTooSmall:
        powers = option("blow_up", "powers")
        return _noting(result, f"Even all {family.noun} do not make the examples separable. Try {powers}.")
    except LimitError as error:
        return replace(result, parts={"new_variables": Part.of(None, error)})
    return replace(result, **found._asdict())


def _with_terms(result: Separation) -> Separation:
    """The lecture's construction: name each term of a DNF. Their disjunction is `z1 + z2 + … >= 1`."""
    domain = result.after.domain
    variables = list(map(Definition, free_names(domain.names), minimal_dnf(result.data).parts))
    named = {Indicator(Var(each.name)): 1 for each in variables}
    terms = dict.fromkeys(Encoding(domain).quantities, 0) | named
    return _with_variables(result, variables, Separator(terms, Fraction(1)))


def _with_margin(result: Separation) -> Separation:
    data, no_bias, kernel = result.after, result.no_bias, result.kernel
    if len(set(data.positive.tolist())) < (1 if no_bias else 2):
        result = _noting(result, "With one class only, a separator can be as wide as any.")
    elif kernel:
        # Finding the widest separator is also how a kernel's verdict is decided.
        found = widest_margin(data, no_bias, kernel)
        if isinstance(found, Certificate):
            return replace(result, evidence=found)
        result = replace(result, evidence=found.separator, margin=found)
    elif result:
        widest = Part("finding the widest separator", partial(widest_margin, data, no_bias), share=0.6)
        result = _adding(result, "margin", widest)
    else:
        return _noting(result, "With no separator there is no margin and no mistake bound.")
    bound = Part("finding the mistake bound", partial(mistake_bound, data, no_bias, kernel), share=0.9)
    return _adding(result, "mistake_bound", bound)


def _with_network(result: Separation) -> Separation:
    if pairs := result.data.contradictions():
        first, second = pairs[0]
        return _noting(result, f"No network fits either: rows {first} and {second} contradict each other.")
    network = Part("finding a network", partial(fit_network, result.after, result.new_variables), share=0.9)
    return _adding(result, "network", network)
