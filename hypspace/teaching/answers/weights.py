"""Weights and a threshold, or a proof that there are none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from hypspace.data import Dataset, Domain, Instance, NumericFeature, parse_number
from hypspace.errors import InputError, listing
from hypspace.linear.columns import Encoding
from hypspace.logic import Column, as_rule, with_decimal_points
from hypspace.logic.names import matching
from hypspace.logic.rules import FALSE, TRUE, And, If, Not, Rule, Threshold, Vector
from hypspace.logic.tokens import inside, split_items, unquoted
from hypspace.report import exact, plural
from hypspace.teaching.answers.instances import Cell, Cited, InstanceMeanings, LabelMeanings, write_instance
from hypspace.teaching.answers.parsing import first_understood, plain_answer
from hypspace.teaching.answers.rules import read_rule, require_short_numbers, restated

# What is set (a column's name, or one of the roles below), and to what.
Setting: TypeAlias = tuple[str, Any]
Settings: TypeAlias = tuple[Setting, ...]

_VECTOR, _OTHERS, _THRESHOLD, _BIAS, _COMPARISON = "<vector>", "<others>", "<threshold>", "<bias>", "<sign>"
_ROLES = {
    **dict.fromkeys(("θ", "theta", "threshold", "thresh", "t", "τ", "tau"), _THRESHOLD),
    **dict.fromkeys(("b", "bias", "intercept", "w0", "θ0", "theta0"), _BIAS),
}
_VECTOR_NAMES = ("w", "weight", "weights", "θ", "theta", "coef", "coefficients")
# The row that an inequality comes from, before or after it: `00:`, `(0, 1) ->`, `row 3 gives`, `(row 3)`.
_ROW_TAG = re.compile(
    r"""(?ix) ^[^<>]*?(: | → | => | -> | \b(gives|needs|requires|means|implies)\b)\ *
    | ^\(?\d[.)]\ +(?=\S+\ ?[<>+]) | \ +\((row|from)\ [^<>]*\)$"""
)
_CONCLUSION = re.compile(r"(?i)(→|=>|->|∴|(so|hence|thus|therefore|then|adding( \w+)? gives)\b)[ ,:]*")
_NO_SOLUTION = re.compile(
    r"""(?ix) \(?((which|this|that|it|xor)\ is\ )?(an?\ )?
    (contradict(ion|ory) | impossible | not\ (linearly\ )?separable | no\ solution | [↯⊥])\)?[.!]?$"""
)


class WeightMeanings(LabelMeanings):
    """Settings such as `w1 = 2` and `θ = 3`, and the weights that they make together."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self.columns = Encoding(data.domain).names

    def scalar(self, token: str) -> Fraction:
        number = parse_number(re.sub("[() ]", "", token))
        if number is None:
            raise InputError(f"{token[:20]} is not a number")
        return number

    def signed_scalar(self, sign: str, number: Fraction) -> Fraction:
        return -number if "-" in sign else number

    def vector_name(self, token: str) -> str:
        if unquoted(token).casefold() not in _VECTOR_NAMES:
            raise InputError(f"{token[:20]} is not the name of the weights")
        return unquoted(token).casefold()

    def named_weights(self, names: Sequence[str], number: Fraction) -> Settings:
        return tuple((self.role(unquoted(name)), number) for name in names)

    def role(self, word: str) -> str:
        """The column or the role that `x1`, `w1`, `w_x1`, `w(x1)` or `bias` stands for."""
        inner = re.sub(r"(?i)^(weight (of|for|on) |w(eight)?[_(\[]?)|[)\]]$", "", word)
        if column := matching(word, self.columns) or matching(unquoted(inner), self.columns):
            return column
        if inner.isdecimal() and inner != word and len(inner) < 9:
            # Where the features are numbered, w2 goes with x2.
            numbered = [name for name in self.columns if re.fullmatch(rf"[A-Za-z]{inner}", name)]
            if len(numbered) == 1 and len({name[0] for name in self.columns}) == 1:
                return numbered[0]
            if 1 <= int(inner) <= len(self.columns):
                return self.columns[int(inner) - 1]
        if word.casefold() not in _ROLES:
            weights = f"the weight of {listing(self.columns)}"
            raise InputError(f"{word[:20]} is not {weights}, the threshold or the bias")
        return _ROLES[word.casefold()]

    def other_weights(self, number: Fraction) -> Settings:
        return ((_OTHERS, number),)

    def bare_vector(self, vector: tuple[Fraction, ...], _name: str = "") -> Settings:
        if len(vector) != len(self.columns):
            count = plural(len(vector), "weight")
            raise InputError(f"it has {count}; give one for each of {listing(self.columns)}")
        return ((_VECTOR, vector),)

    def named_scalars(self, name: str, vector: tuple[Fraction, ...]) -> Settings:
        if name in _ROLES:
            raise InputError(f"{name} is the threshold; put brackets round a list of weights")
        return self.bare_vector(vector)

    def weights_by_names(self, *parts: Any) -> Settings:
        names, vector = parts[-2:]
        if len(names) != len(vector):
            raise InputError("its names and its weights differ in number")
        return tuple(zip(map(self.role, map(unquoted, names)), vector, strict=True))

    def vector_and_threshold(self, vector: tuple[Fraction, ...], number: Fraction) -> Settings:
        if number < 0:
            raise InputError("say whether the last number is a threshold or a bias")
        return *self.bare_vector(vector), (_THRESHOLD, number)

    def comparison(self, added: Fraction | str | None, sign: str, bound: Fraction | str) -> Settings:
        """What follows w·x: `>= 3`, `> θ` or `+ b >= 0`."""
        if isinstance(bound, Fraction) and not isinstance(added, str):
            return (_COMPARISON, str(sign)), (_THRESHOLD, bound - (added or 0))
        role = _ROLES.get(str(added or bound).lstrip("+- ").casefold())
        usual = {(None, _THRESHOLD), ("-", _THRESHOLD), ("+", _BIAS)}
        if (added is not None and bound != 0) or (added and str(added)[0], role) not in usual:
            raise InputError("write the comparison as w·x >= θ, or as w·x + b >= 0")
        return ((_COMPARISON, str(sign)),)

    def weights(self, settings: Settings) -> tuple[tuple[Fraction, ...], Fraction | None, str]:
        """The weight of each column, the threshold if one was given, and the comparison."""
        has_vector = any(name == _VECTOR for name, _ in settings)
        given: dict[str, Any] = {}
        for name, value in settings:
            # Beside a vector, b is the bias even where a feature has that name.
            role = _ROLES.get(name.casefold(), name) if has_vector else name
            if given.setdefault(role, value) != value:
                raise InputError(f"it gives {role.strip('<>')} twice")
        named = given.keys() & set(self.columns)
        if has_vector == bool(named):
            raise InputError("give the weights once: as a vector, or by their names")
        vector = given.get(_VECTOR) or [given.get(name, given.get(_OTHERS, 0)) for name in self.columns]
        threshold, bias = given.get(_THRESHOLD), given.get(_BIAS)
        if bias and threshold and threshold != -bias:
            raise InputError("it has both a threshold and a bias; give only one of them")
        threshold = threshold or (threshold if bias is None else -bias)
        return tuple(vector), threshold, given.get(_COMPARISON, ">=")


def read_separator(text: str, data: Dataset, threshold: Fraction | None = None) -> Threshold:
    """One weighted sum compared with a threshold: as weights, as a rule, or as one and then the other.

    Weights stand in column order or by name, and those left out are 0. They need a threshold θ or a bias -θ,
    unless the caller has a `threshold` for those that have none.

    >>> from hypspace import load
    >>> read_separator("w1 = w2 = 0,5; bias = -1", load("xor"))
    0.5*x1 + 0.5*x2 >= 1
    """

    def from_weights(part: str) -> Threshold:
        # Inside brackets, commas are first taken to part the weights.
        outside = re.sub(r"([(\[].*?[)\]])|[^(\[]+", lambda run: run[1] or with_decimal_points(run[0]), part)
        spellings = dict.fromkeys([part, outside, with_decimal_points(part)])
        readers = (partial(WeightMeanings(data).read, "weights", each) for each in spellings)
        vector, given, comparison = first_understood(*readers)
        if (bound := threshold if given is None else given) is None:
            raise InputError("it has weights but no threshold; add one, as in θ = 2")
        return Encoding(data.domain).rule(vector, bound, comparison)

    def one(part: str) -> Threshold:
        readers = [lambda: from_weights(part), lambda: _threshold(read_rule(part, data))]
        return first_understood(*(readers[::-1] if re.search("[<>≤≥]", part) else readers))

    return restated(one, text, data)


def _threshold(rule: Rule) -> Threshold:
    match rule:
        case Threshold() if not any(isinstance(part, Vector) for part in rule.walk()):
            return rule
        case And((first, test)) if first == TRUE:
            return _threshold(test)
        case If(test, then, otherwise) if {then, otherwise} == {TRUE, FALSE}:
            return _threshold(test if then == TRUE else Not(test))
        case Not(operand):
            return _threshold(operand).opposite()
    raise InputError(f"{rule} is not one weighted sum compared with a threshold")


# Summands with their multiplicities. At first a summand is a row's number, or the cells of a vector.
Summands: TypeAlias = tuple[tuple[Fraction, Any], ...]
Side: TypeAlias = tuple[tuple[Fraction, Cited], ...]

_ONCE = Fraction(1)


class CertificateMeanings(InstanceMeanings):
    """Equations between sums of examples. Bare numbers are instances, or with `by_rows` the rows' numbers."""

    scalar = WeightMeanings.scalar

    def __init__(self, data: Dataset, by_rows: bool) -> None:
        super().__init__(data)
        self.by_rows = by_rows

    def named_row(self, word: str, number: str) -> Summands:
        if word.casefold().endswith("s") and not self.by_rows:
            raise InputError(f"{word} has to be followed by the numbers of rows")
        return ((_ONCE, self.row_number(number)),)

    def named_row_and_vector(self, word: str, number: str, cells: tuple[Cell, ...]) -> Summands:
        self.row_and_instance(self.row_number(number), self.instance(cells))
        return self.named_row(word, number)

    def vector_item(self, cells: tuple[Cell, ...]) -> Summands:
        if len(cells) == 1 and re.fullmatch(f"[01]{{{len(self.domain)}}}", str(cells[0])):
            cells = tuple(cells[0])
        if self.by_rows or len(cells) != len(self.domain):
            raise InputError("each thing that is added has to be a row, such as row 3, or a whole instance")
        return ((_ONCE, cells),)

    def bare_item(self, token: str) -> Summands:
        if self.by_rows and token.isdecimal() and token[0] != "0" and len(token) < 10:
            return ((_ONCE, self.row_number(token)),)
        return self.vector_item((str(token),))

    def multiple(self, factor: Fraction, summands: Summands) -> Summands:
        if factor <= 0:
            raise InputError("the number in front of a row has to be more than 0")
        return tuple((factor * multiplicity, item) for multiplicity, item in summands)

    def multiple_after(self, summands: Summands, factor: Fraction) -> Summands:
        if not all(isinstance(item, int) or len(item) > 1 for _, item in summands):
            raise InputError("put the number in front of the row, as in 2*row 3")
        return self.multiple(factor, summands)

    def part(self, summands: Summands, divisor: Fraction) -> Summands:
        return self.multiple(divisor and 1 / divisor, summands)

    def headed_side(self, positive: bool, summands: Summands) -> Summands:
        for summand in self._side(summands):
            labels = self._labels((summand,))
            if labels and positive not in labels:
                raise InputError("one of its rows is listed under a label that the table does not give it")
        return summands

    def two_rows(self, *words: str) -> tuple[Side, ...]:
        first, second = (self.row_number(word) for word in words if word.isdecimal())
        return ((_ONCE, first),), ((_ONCE, second),)

    def two_sides(self, *sides: Summands) -> tuple[Side, ...]:
        return tuple(map(self._side, sides))

    def certificate(self, *equations: tuple[Summands, ...]) -> tuple[Side, ...]:
        """The two sides. A longer chain may also write a side out, and give its total."""
        sums = [summands for equation in equations for summands in equation]
        if len(sums) == 2:
            return self.two_sides(*sums)
        totals = [self._total(summands) for summands in sums]
        sides: dict[frozenset[Any], Side] = {}
        for summands, total in zip(sums, totals, strict=True):
            is_vector = len(summands) == 1 and summands[0][0] == 1 and not isinstance(summands[0][1], int)
            if not is_vector or totals.count(total) == 1:
                side = self._side(summands)
                counts: Counter[Instance] = Counter()
                for multiplicity, cited in side:
                    counts[self._instance(cited)] += multiplicity  # type: ignore[assignment]
                # Two rows with one instance are two sides if their labels differ.
                sides.setdefault(frozenset([*counts.items(), *self._labels(side)]), side)
        if len(sides) != 2:
            raise InputError("give two sums of rows with = between them, as in row 1 + row 4 = row 2 + row 3")
        return tuple(sides.values())

    def _side(self, summands: Summands) -> Side:
        return tuple((by, item if isinstance(item, int) else self.instance(item)) for by, item in summands)

    def _labels(self, side: Side) -> set[bool]:
        cited = {each for _, each in side}
        return {example.positive for example in self.data if cited & {example.number, example.instance}}

    def _instance(self, cited: Cited) -> Instance:
        return self.data.rows([cited])[0].instance if isinstance(cited, int) else cited

    def _total(self, summands: Summands) -> tuple[Fraction, ...]:
        vectors = [[multiplicity * each for each in self._numbers(item)] for multiplicity, item in summands]
        return tuple(sum(column, Fraction(0)) for column in zip(*vectors, strict=False))

    def _numbers(self, item: Any) -> Sequence[Fraction]:
        numbers = [] if isinstance(item, int) else [parse_number(str(cell)) for cell in item]
        if numbers and None not in numbers:
            return [number or Fraction(0) for number in numbers]
        instance = self._instance(item if isinstance(item, int) else self.instance(item))
        return Encoding(self.domain).matrix(self.domain.encode([instance]))[0].tolist()


def read_certificate(text: str, data: Dataset) -> tuple[Side, ...]:
    """The two sides of an equation. Bare numbers are instances if they all can be, and else rows.

    >>> from hypspace import load
    >>> data = load("blow-up")
    >>> [write_side(side, data) for side in read_certificate("1 + 5 = 2*3", data)]
    ['row 1 + row 5', '2*row 3']
    """
    spellings = dict.fromkeys([text, re.sub(r"\b0,(?=\d+ ?[*·×(a-z])", "0.", text)])
    ways = [CertificateMeanings(data, by_rows) for by_rows in (False, True)]
    return first_understood(*(partial(way.read, "certificate", each) for each in spellings for way in ways))


def write_side(side: Side, data: Dataset) -> str:
    """One side of a certificate, as `read_certificate` takes it."""
    parts = []
    for times, cited in side:
        text = f"row {cited}" if isinstance(cited, int) else write_instance(cited, data.domain)
        text = f"({text})" if isinstance(cited, tuple) and len(cited) == 1 else text
        parts.append(text if times == 1 else f"{exact(times)}*{text}")
    return " + ".join(parts)


@dataclass(frozen=True)
class Inequality:
    """`weights`·w + `threshold`·θ + `constant` is >= 0 or > 0, as `comparison` says. A bias counts as -θ."""

    weights: tuple[Fraction, ...]
    threshold: Fraction
    constant: Fraction
    comparison: str
    text: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.text


def read_inequalities(text: str, data: Dataset) -> tuple[Inequality, ...]:
    """What some rows demand of the weights. What the answer concludes from them is left out.

    >>> from hypspace import load
    >>> print(*read_inequalities("00: theta > 0, w_1 ≥ θ, so w1 > 0", load("xor")), sep="; ")
    θ > 0; w1 >= θ
    """
    require_short_numbers(text)
    text = re.sub(r"\([^()]*\)", lambda found: found[0].replace(",", ", "), plain_answer(text))
    # A dash that starts every line is a bullet, and no minus.
    unlisted, bullets = re.subn(r"(?m)^([-*]|[a-z]\)) ", "", text)
    text = unlisted if bullets == len(text.splitlines()) > 1 else text
    # `w1, w2 >= θ` is two inequalities.
    pair = r"(?<![<>=+*-] )(?<![^\s,;])(w\w+), ?(w\w+)( ?[<>]=? ?\w+)(?=$|[,;\n])"
    text = re.sub(pair, r"\1\3, \2\3", with_decimal_points(text))
    found, meanings = [], WeightMeanings(data)
    for item in split_items(inside(text, "{"), ";", ",", "\n", "and", "∧", "&", "but", "yet", "while"):
        for step in re.split(r"(?i)(?<!^\d)\.\s+| (?=(?:so|hence|thus|therefore)\b)", item):
            step = _NO_SOLUTION.sub("", step).strip(" .!")
            conclusion = _CONCLUSION.match(step)
            if step := step[conclusion.end() :] if conclusion else _ROW_TAG.sub("", step):
                inequalities = _inequalities(step, meanings)
                found += [] if conclusion else inequalities
    if not found:
        raise InputError("it has no inequality")
    return tuple(found)


def _inequalities(text: str, meanings: WeightMeanings) -> list[Inequality]:
    """One inequality or a chain of them, read as a rule whose features are the weights."""
    sides = re.split("([<>]=?)", text)
    if len(sides) < 3:
        raise InputError(f"{text[:30]!r} is not an inequality such as w1 + w2 < θ")
    unknowns = {name: f"w{number}" for number, name in enumerate(meanings.columns, 1)}
    unknowns |= {_THRESHOLD: "θ", _BIAS: "b"}
    domain = Domain(NumericFeature(name, [0]) for name in unknowns.values())

    def renamed(word: re.Match[str]) -> str:
        # In an inequality, b is the bias even where a feature has that name.
        role = _ROLES.get(word[0].casefold())
        if not role and not word[0].casefold().startswith("w"):
            raise InputError(f"{word[0][:20]} is not a weight such as w1, the threshold or the bias")
        return unknowns[role or meanings.role(word[0])]

    sides = [re.sub(r"w[(\[]\w+[)\]]|[^\W\d]\w*", renamed, side).strip() for side in sides]
    found = []
    for index in range(1, len(sides), 2):
        typed = " ".join(sides[index - 1 : index + 2])
        rule = as_rule(typed, domain)
        if not isinstance(rule, Threshold) or not all(isinstance(term, Column) for _, term in rule.terms):
            raise InputError(f"{typed[:30]} is not a sum of weights compared with a threshold")
        side = 1 if ">" in rule.comparison else -1
        *weights, threshold, bias = (side * weight for weight in Encoding(domain).weights_in(rule).values())
        sign = rule.comparison.replace("<", ">")
        found.append(Inequality(tuple(weights), threshold - bias, -side * rule.bound, sign, typed))
    return found
