"""Capacity by formula: PAC sample sizes from numbers alone, and a space's measures in n."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context, Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from typing import Any

from hypspace.data import Count, Power, parse_number
from hypspace.errors import InputError, LimitError
from hypspace.report import Block, Code, Formula, Heading, Result, Table, Text, Tone, facts_of
from hypspace.report.numbers import decimal, plural, readable
from hypspace.versions.hypotheses import ClosedForm, HypothesisClass

# Decimal places worked with. Half of them are trusted.
_PLACES = 60
# An ε that is solved for is rounded up, so that the guarantee still holds.
_ROUNDED_UP = Context(prec=10, rounding=ROUND_CEILING)
# What ε·m must reach, given ε.
Bound = Callable[[Fraction], Decimal]
# The two PAC bounds: for the report, and for sympy with the measure left open.
_BY_SIZE = Formula(
    "(ln |H| + ln(1/δ)) / ε", r"\frac{1}{\varepsilon}\left(\ln|H| + \ln\frac{1}{\delta}\right)"
)
_BY_DIMENSION = Formula(
    "(4 log₂(2/δ) + 8 d log₂(13/ε)) / ε",
    r"\frac{1}{\varepsilon}\left(4\log_2\frac{2}{\delta} + 8d\log_2\frac{13}{\varepsilon}\right)",
)
_SOURCES = {"size": (_BY_SIZE, "Blumer et al., 1987"), "VC dimension": (_BY_DIMENSION, "Blumer et al., 1989")}
_SIZE_PAC = "(log({}) + log(1/delta))/epsilon"
_VC_PAC = "(4*log(2/delta) + 8*({})*log(13/epsilon))/(epsilon*log(2))"
# sympy would write out the 2^(2^K) in the bounds for a large K.
_LARGEST_K = 12
_PLAIN = {"**": "^", "binomial": "C", "Min": "min", "log": "ln", "epsilon": "ε", "delta": "δ"}


@dataclass(frozen=True, repr=False)
class SampleSizes(Result):
    """The random examples that are enough for an error of `epsilon`, except with probability `delta`.

    There is a bound by a space's `size` and one by its VC `dimension`. `epsilon` is the error that is
    `allowed`, unless a number of `examples` is given. It is then the least error that those guarantee.

    >>> SampleSizes(3**10).pac_examples, float(SampleSizes(3**10, examples=140).epsilon)
    (140, 0.09987039401)
    """

    title = "PAC sample size"

    size: Count | None = None
    dimension: int | None = None
    allowed: Fraction = Fraction(1, 10)
    delta: Fraction = Fraction(1, 20)
    examples: int | None = None

    pac_examples = property(lambda self: self._enough.get("size"))
    vc_pac_examples = property(lambda self: self._enough.get("VC dimension"))

    def _bounds(self) -> Iterator[tuple[str, Bound]]:
        """Each measure that is known, with its bound (Blumer, Ehrenfeucht, Haussler and Warmuth)."""
        size, d, delta = self.size, self.dimension, self.delta
        if size is not None:
            yield "size", lambda _: _ln(size) + _ln(1 / delta)
        if d is not None:
            yield "VC dimension", lambda eps: (4 * _ln(2 / delta) + 8 * d * _ln(13 / eps).max(0)) / _ln(2)

    @cached_property
    def _errors(self) -> dict[str, Fraction]:
        """By each measure, the error that the `examples` guarantee."""
        return {name: _least_error(bound, self.examples) for name, bound in self._bounds() if self.examples}

    @property
    def _enough(self) -> dict[str, int]:
        """By each measure, the examples that are enough."""
        return {name: _fewest(bound, self.epsilon) for name, bound in self._bounds() if self.epsilon}

    @property
    def epsilon(self) -> Fraction | None:
        """The error."""
        return min(self._errors.values(), default=None) if self.examples else self.allowed

    def blocks(self) -> Iterator[Block]:
        yield Heading("PAC sample size")
        if self.examples:
            given, error, column = plural(self.examples, "random example"), "ε", "ε"
            cells = {name: f"{Decimal(decimal(each)):.4g}" for name, each in self._errors.items()}
        else:
            given, error, column = "so many random examples", f"ε = {decimal(self.allowed)}", "examples"
            cells = {name: readable(count) for name, count in self._enough.items()}
        yield Text(
            f"With {given}, every hypothesis that fits them has an error of at most {error}, except with "
            f"probability δ = {decimal(self.delta)}."
        )
        if rows := [(f"by {name}", cell, *_SOURCES[name]) for name, cell in cells.items()]:
            yield Table(["bound", column, "formula", "source"], rows, align="lr")
        if self.epsilon and self.epsilon >= 1:
            yield Text("An error is never above 1, so these examples are too few to guarantee anything.")

    def facts(self) -> dict[str, Any]:
        return {
            "epsilon": self.epsilon and decimal(self.epsilon),
            "delta": decimal(self.delta),
            **facts_of(self, "pac_examples", "vc_pac_examples"),
            **({"examples": self.examples} if self.examples else {}),
        }


def _fewest(bound: Bound, epsilon: Fraction) -> int:
    """The least m for which ε·m meets a bound."""
    digits = math.ceil(Fraction(bound(epsilon)) / epsilon).bit_length() // 3
    with localcontext(prec=_PLACES + digits):
        # Rounding first keeps a whole number, which log₂ can give, from gaining one.
        return math.ceil(round(Fraction(bound(epsilon)) / epsilon, _PLACES // 2))


def _least_error(bound: Bound, examples: int) -> Fraction:
    """The least ε for which ε·m meets a bound. It may be on both sides, so is found by halving a range."""
    # The range is that of ε·m. A bound falls as ε grows, and no further from ε = 13 on.
    low = bound(Fraction(13))
    high = bound(Fraction(low) / examples)
    for _ in range(_PLACES if low < high else 0):
        middle = (low * high).sqrt()
        low, high = (low, middle) if bound(Fraction(middle) / examples) <= middle else (middle, high)
    return Fraction(_ROUNDED_UP.divide(high, examples))


def _ln(number: Fraction | Count) -> Decimal:
    if isinstance(number, Power):
        return number.exponent * _ln(2)
    return (Decimal(number.numerator) / number.denominator).ln()


def probability(name: str, given: object) -> Fraction:
    """ε or δ, from a number or its text."""
    number = parse_number(str(given))
    if number is None or not 0 < number < 1:
        raise InputError(f"{name}: give a number between 0 and 1, such as 0.05, not {given}")
    return number


def argument_text(argument: str) -> Text:
    """An argument, with what stands in backticks as something to type."""
    return Text(*(Code(part) if index % 2 else part for index, part in enumerate(argument.split("`"))))


@dataclass(frozen=True, repr=False)
class SpaceInN(Result):
    """A space on `n` features, where `n` is a sympy expression or a symbol's name.

    Each `…_formula` is text in n, epsilon and delta, or None if there is none. The other attributes are sympy
    expressions, and raise `LimitError` where only bounds are known.

    >>> from hypspace import space
    >>> SpaceInN(space("conjunctions")).size
    3**n + 1
    """

    title = "A space in n"

    space: HypothesisClass
    n: Any = "n"

    def __post_init__(self) -> None:
        if getattr(self.space, "k", 0) > _LARGEST_K:
            raise InputError(f"formulas are given for K up to {_LARGEST_K}; choose a smaller one")

    size_formula = property(lambda self: self.space.size_in_n.formula)
    vc_formula = property(lambda self: self.space.vc_in_n.formula)
    pac_formula = property(lambda self: self.size_formula and _SIZE_PAC.format(self.size_formula))
    vc_pac_formula = property(lambda self: self.vc_formula and _VC_PAC.format(self.vc_formula))

    size = property(lambda self: self._required("size"))
    vc_dimension = property(lambda self: self._required("VC dimension"))
    pac_examples = property(lambda self: self._required("size", _SIZE_PAC))
    vc_pac_examples = property(lambda self: self._required("VC dimension", _VC_PAC))

    @property
    def _forms(self) -> dict[str, ClosedForm]:
        return {"size": self.space.size_in_n, "VC dimension": self.space.vc_in_n}

    def _required(self, measure: str, template: str = "{}") -> Any:
        form = self._forms[measure]
        if form.formula is None:
            raise LimitError(f"the {measure} of {self.space.name} {self._statement(form)}. {form.argument}")
        return self._expression(template.format(form.formula))

    def _expression(self, text: str) -> Any:
        import sympy

        # The text is the space's own, and never a user's.
        return sympy.sympify(text, {"n": sympy.Symbol(self.n) if isinstance(self.n, str) else self.n}).doit()

    def _shown(self, text: str) -> Formula:
        import sympy

        expression = self._expression(text)
        plain = str(expression)
        for spelling, shown in _PLAIN.items():
            plain = plain.replace(spelling, shown)
        return Formula(plain, sympy.latex(expression, ln_notation=True))

    def _statement(self, form: ClosedForm) -> Text:
        holds = f", for {self.n} ≥ {form.least}"
        if form.formula is not None:
            return Text("is ", self._shown(form.formula), holds)
        if form.between is None:
            return Text("has no formula in n")
        low, high = map(self._shown, form.between)
        return Text("has no closed form here. It is at least ", low, " and at most ", high, holds)

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"{self.space.name} on {self.n} {self.space.n_counts}")
        for measure, form in self._forms.items():
            opening = Text(f"The {measure} ", tone=Tone.STRONG)
            yield Text(opening, self._statement(form), ". ", argument_text(form.argument))
        for (measure, form), bound in zip(self._forms.items(), (_SIZE_PAC, _VC_PAC), strict=True):
            # An upper bound on the measure gives enough examples too.
            if most := form.formula or (form.between and form.between[1]):
                opening = Text(f"The PAC sample size by {measure} ", tone=Tone.STRONG)
                verb = "is " if form.formula else "is at most "
                yield Text(opening, verb, self._shown(bound.format(most)), f", for {self.n} ≥ {form.least}.")

    def facts(self) -> dict[str, Any]:
        formulas = facts_of(self, "size_formula", "vc_formula", "pac_formula", "vc_pac_formula")
        return {"space": self.space.name, **formulas}
