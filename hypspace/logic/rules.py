"""The nodes that rules are made of. Each says how it is written, and what it means.

Nodes name features and values, and hold no domain. `==` compares structure; `equivalent` compares meaning.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar, Self, dataclass_transform

from hypspace.data import BooleanFeature, Domain, Value
from hypspace.errors import InputError
from hypspace.logic.meaning import Algebra, OneInstance, SympyFormulas
from hypspace.logic.polynomials import Polynomial
from hypspace.logic.spellings import LATEX, TEXT, Level, Writer, Written
from hypspace.report import Formula, decimal
from hypspace.report.result import typeset


@dataclass_transform(frozen_default=True)
class Expression:
    """A rule, or a quantity inside one. Each kind is a frozen dataclass whose repr is the rule language."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, repr=False)(cls)

    def parts(self) -> Iterator["Expression"]:
        """The expressions directly inside this one."""
        waiting = [getattr(self, field.name) for field in reversed(fields(self))]
        while waiting:
            item = waiting.pop()
            if isinstance(item, Expression):
                yield item
            elif isinstance(item, tuple):
                waiting += reversed(item)

    def walk(self) -> Iterator["Expression"]:
        """This expression and all inside it, from left to right."""
        waiting: list[Expression] = [self]
        while waiting:
            expression = waiting.pop()
            yield expression
            waiting += reversed(list(expression.parts()))

    def map_parts(self, change: Callable[[Any], "Expression"]) -> Self:
        """A copy with each part changed."""
        changes = {field.name: _changed(getattr(self, field.name), change) for field in fields(self)}
        return replace(self, **changes)

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the features that are mentioned, from left to right."""
        return tuple(dict.fromkeys(part.feature for part in self.walk() if isinstance(part, Mention)))

    def written(self, writer: Writer) -> Written:
        """The text, with the fewest parentheses that a reader is comfortable with."""
        raise NotImplementedError

    def meaning(self, algebra: Algebra) -> Any:
        """The function that it computes, as an algebra represents it."""
        raise NotImplementedError

    def formula(self, mark: int | None = None) -> Formula:
        """This expression as a block of a report."""
        return Formula(TEXT.write(self), LATEX.write(self), mark)

    def to_sympy(self) -> Any:
        """The same in sympy, where each `Feature=value` is one Boolean symbol.

        >>> AtLeast((Var("a"), Var("b"), Equals("Sky", "Sunny")), 2).to_sympy()
        (Sky=Sunny & a) | (Sky=Sunny & b) | (a & b)
        """
        return self.meaning(SympyFormulas())

    def __repr__(self) -> str:
        return TEXT.write(self)

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        # Hypothesis shows a failing example as Python that runs. IPython calls this too, and shows the rule.
        is_example = isinstance(self, Rule) and type(printer).__module__.startswith("hypothesis")
        printer.text(f"parse_rule({str(self)!r})" if is_example else repr(self))

    def _repr_latex_(self) -> str | None:
        return typeset(self.formula)


def _changed(item: Any, change: Callable[[Any], Expression]) -> Any:
    if isinstance(item, tuple):
        return tuple(map(_changed, item, [change] * len(item)))
    return change(item) if isinstance(item, Expression) else item


class Mention(Expression):
    """An expression that reads one feature."""

    feature: str


class Rule(Expression):
    """A hypothesis: it accepts or rejects each instance, and prints as text that parses back to itself.

    >>> rule = Var("x4") & ~Var("x2")
    >>> rule, rule({"x2": 0, "x4": 1})
    (x4 ∧ ¬x2, True)
    """

    def __call__(self, instance: Any) -> bool:
        """Whether the rule accepts an instance: the library's own, or a mapping from names to values."""
        return bool(self.meaning(OneInstance(instance)))

    def to_polynomial(self, basis: str = "01") -> Any:
        """The function as a sympy polynomial: over 0 and 1, over ±1 with `"pm1"`, or with `"mod2"`.

        >>> (Var("x1") ^ Var("x2")).to_polynomial("pm1")
        -x1*x2
        """
        return Polynomial.of_rule(self, self.features, basis).to_sympy()

    def __and__(self, other: "Rule") -> "Rule":
        return all_of([self, _operand(other)])

    def __or__(self, other: "Rule") -> "Rule":
        return any_of([self, _operand(other)])

    def __xor__(self, other: "Rule") -> "Rule":
        return Xor((self, _operand(other)))

    def __invert__(self) -> "Rule":
        if isinstance(self, Constant):
            return Constant(not self.value)
        return self.operand if isinstance(self, Not) else Not(self)


def _operand(other: object) -> Rule:
    if not isinstance(other, Rule):
        raise InputError(f"&, | and ^ join two rules; pass {other!r} through parse_rule first")
    return other


class Constant(Rule):
    """`true` or `false`."""

    value: bool

    def written(self, writer: Writer) -> Written:
        return writer.value(self.value), Level.ATOM

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.constant(self.value)


TRUE, FALSE = Constant(True), Constant(False)


class Var(Rule, Mention):
    """`x1`: a Boolean feature is true."""

    def written(self, writer: Writer) -> Written:
        return writer.feature(self.feature), Level.ATOM

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.among(self.feature, [True])


class Equals(Rule, Mention):
    """`Sky=Sunny`. Under `Not` it prints as `Sky!=Sunny`."""

    value: Value

    def written(self, writer: Writer, sign: str = "=") -> Written:
        return writer.name(self.feature) + writer.sign(sign) + writer.value(self.value), Level.TEST

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.among(self.feature, [self.value])


class Among(Rule, Mention):
    """`Length in {3, 4}`. A value may be a group of the feature's hierarchy, until the rule is bound."""

    values: tuple[Value, ...]

    def written(self, writer: Writer) -> Written:
        values = writer.set(map(writer.value, self.values))
        return f"{writer.name(self.feature)} {writer.sign('in')} {values}", Level.TEST

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.among(self.feature, self.values)


class InGroup(Among):
    """`Suit=black`: the values of a hierarchy's group, shown by its name."""

    group: str

    def written(self, writer: Writer) -> Written:
        return Equals(self.feature, self.group).written(writer)


class Not(Rule):
    """`¬a`."""

    operand: Rule

    def written(self, writer: Writer) -> Written:
        if isinstance(self.operand, Equals):
            return self.operand.written(writer, "!=")
        return writer.sign("¬") + writer.write(self.operand, Level.NOT), Level.NOT

    def meaning(self, algebra: Algebra) -> Any:
        return ~algebra.meaning(self.operand)


class Connective(Rule):
    """Rules joined by one sign."""

    operands: tuple[Rule, ...]
    sign: ClassVar[str]

    def written(self, writer: Writer) -> Written:
        if len(self.operands) < 2:
            return next(iter(self.operands), Constant(self.sign == "∧")).written(writer)
        # A DNF is easier to read with its terms in parentheses, needed or not.
        parts = [writer.write(part, Level.TEST) for part in self.operands]
        return f" {writer.sign(self.sign)} ".join(parts), Level.JOINED

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.join(self.sign, map(algebra.meaning, self.operands))


class And(Connective):
    """`a ∧ b`. With no operands it is true."""

    sign = "∧"


class Or(Connective):
    """`a ∨ b`. With no operands it is false."""

    sign = "∨"


class Xor(Connective):
    """`a ⊕ b`: an odd number of the operands hold."""

    sign = "⊕"


class Vector(And):
    """`<Sunny, ?, Strong>`: a conjunction of literals shown with a slot for each of `names` (Mitchell, 1997).

    With `false` as its operand it is the empty concept, `<∅>`. `spellings` are the table's own words for
    false and true in each Boolean slot.
    """

    names: tuple[str, ...]
    spellings: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def over(cls, domain: Domain, literals: Iterable[Rule]) -> "Vector":
        """Some literals, with a slot for each feature of a domain."""
        spellings = (each.spelling if isinstance(each, BooleanFeature) else () for each in domain)
        return cls(tuple(literals), domain.names, tuple(spellings))

    def written(self, writer: Writer) -> Written:
        if FALSE in self.operands:
            return writer.sign("⟨") + writer.sign("∅") + writer.sign("⟩"), Level.ATOM
        slots = dict.fromkeys(self.names, writer.sign("?"))
        spellings = dict(zip(self.names, self.spellings, strict=False))
        for test in self.operands:
            name, value = test.features[0], test.value if isinstance(test, Equals) else isinstance(test, Var)
            if isinstance(value, bool) and (spelling := spellings.get(name)) and spelling[1] != "true":
                value = spelling[value]
            slots[name] = writer.value(value)
        return writer.sign("⟨") + ", ".join(slots.values()) + writer.sign("⟩"), Level.ATOM


class Between(And):
    """`3 <= x <= 8`: a lower and an upper `Threshold` on the same sum."""

    operands: tuple["Threshold", ...]

    def written(self, writer: Writer) -> Written:
        low, high = self.operands
        less = writer.sign(low.comparison.replace(">", "<"))
        return f"{decimal(low.bound)} {less} {writer.write(high)}", Level.TEST


class AtLeast(Connective):
    """`at least 2 of {x1, x3, x4}`."""

    least: int

    def written(self, writer: Writer) -> Written:
        head = writer.word(f"at least {self.least} of ")
        return head + writer.set(map(writer.write, self.operands)), Level.ATOM

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.at_least(self.least, list(map(algebra.meaning, self.operands)))


class Implies(Rule):
    """`a → b`."""

    premise: Rule
    conclusion: Rule

    def written(self, writer: Writer) -> Written:
        left, right = writer.write(self.premise, Level.JOINED), writer.write(self.conclusion, Level.IMPLIES)
        return f"{left} {writer.sign('→')} {right}", Level.IMPLIES

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.join("→", map(algebra.meaning, self.parts()))


class Iff(Rule):
    """`a ↔ b`."""

    left: Rule
    right: Rule

    def written(self, writer: Writer) -> Written:
        sides = [writer.write(side, Level.IMPLIES) for side in (self.left, self.right)]
        return f" {writer.sign('↔')} ".join(sides), Level.IFF

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.join("↔", map(algebra.meaning, self.parts()))


class If(Rule):
    """`if x2 then x3 else x1`: a two-way split of a tree, or a step of a decision list."""

    test: Rule
    then: Rule
    otherwise: Rule

    def written(self, writer: Writer) -> Written:
        head = writer.word("if ") + writer.write(self.test, Level.IFF) + writer.word(" then ")
        branches = writer.write(self.then) + writer.word(" else ") + writer.write(self.otherwise)
        return head + branches, Level.OPEN

    def meaning(self, algebra: Algebra) -> Any:
        holds = algebra.meaning(self.test)
        return (holds & algebra.meaning(self.then)) | (~holds & algebra.meaning(self.otherwise))


class Case(Rule, Mention):
    """`case Outlook {Sunny: …, Rain: …}`: a split with a branch for each value."""

    branches: tuple[tuple[Value, Rule], ...]

    def written(self, writer: Writer) -> Written:
        body = writer.set([f"{writer.value(value)}: {writer.write(rule)}" for value, rule in self.branches])
        return f"{writer.word('case ')}{writer.name(self.feature)} {body}", Level.ATOM

    def meaning(self, algebra: Algebra) -> Any:
        paths = [algebra.among(self.feature, [key]) & algebra.meaning(rule) for key, rule in self.branches]
        return algebra.join("∨", paths)


class ClassLeaf(Rule):
    """`class soft`: a leaf of a tree with several classes. See `for_class`."""

    name: str

    def written(self, writer: Writer) -> Written:
        return writer.word("class ") + writer.value(self.name), Level.ATOM

    def meaning(self, algebra: Algebra) -> Any:
        raise InputError(f"the leaf {self} is neither true nor false, and here a tree needs those as leaves")


class Quantity(Expression):
    """A number that depends on the instance. The kinds are in `arithmetic`."""


class Threshold(Rule):
    """`x1 + x2 - 2*(x1 ∧ x2) >= 1`: a sum of weighted quantities, compared with a bound."""

    terms: tuple[tuple[Fraction, Quantity], ...]
    bound: Fraction
    comparison: str = ">="

    def opposite(self) -> "Threshold":
        """The comparison that holds wherever this one fails."""
        return replace(self, comparison={"<=": ">", ">": "<=", "<": ">=", ">=": "<"}[self.comparison])

    def written(self, writer: Writer) -> Written:
        return f"{writer.sum(self.terms)} {writer.sign(self.comparison)} {decimal(self.bound)}", Level.TEST

    def meaning(self, algebra: Algebra) -> Any:
        return algebra.threshold(self.terms, self.comparison, self.bound)


def all_of(rules: Iterable[Rule]) -> Rule:
    """The conjunction of some rules, without needless nesting or constants."""
    return _join(And, TRUE, rules)


def any_of(rules: Iterable[Rule]) -> Rule:
    """The disjunction of some rules, without needless nesting or constants."""
    return _join(Or, FALSE, rules)


def _join(kind: type[And] | type[Or], neutral: Constant, rules: Iterable[Rule]) -> Rule:
    operands: list[Rule] = []
    for rule in rules:
        if type(rule) is kind:
            operands += rule.operands
        elif not isinstance(rule, Constant):
            operands.append(rule)
        elif rule != neutral:
            return rule
    return kind(tuple(operands)) if len(operands) > 1 else next(iter(operands), neutral)


def literal(feature: str, value: Value = True) -> Rule:
    """The literal for a value: `x` or `¬x` if the feature is Boolean, and else `Feature=value`.

    >>> literal("is red") & ~literal("Sky", "Sunny")
    "is red" ∧ Sky!=Sunny
    """
    if isinstance(value, bool):
        return Var(feature) if value else Not(Var(feature))
    return Equals(feature, value)


def for_class(rule: Any, name: str | None, read: Callable[[str], str] = str) -> Rule:
    """The rule that accepts what a tree with `class` leaves puts in one class. `read` spells each leaf."""
    if isinstance(rule, ClassLeaf):
        return Constant(read(rule.name) == name)
    return rule.map_parts(partial(for_class, name=name, read=read))
