"""Reading what a student types. Other notations are tried only if the text does not parse as it stands."""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeVar

from hypspace.data import Count, Dataset, Domain, Instance, power
from hypspace.errors import HypspaceError, InputError, LimitError
from hypspace.limits import check_time
from hypspace.limits.teaching import ANSWER_LENGTH
from hypspace.logic.arithmetic import Number
from hypspace.logic.parsing import parse_definition, parse_rule
from hypspace.logic.printing import KEYWORDS, quoted
from hypspace.logic.rules import ClassLeaf, Constant, Rule
from hypspace.teaching.notation import respelled

T = TypeVar("T")

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\w+|<->|->|[<>]=|\n|\S')
_CLOSERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "<": ">"}
# After these, `<` opens a vector. Anywhere else it compares.
_BEFORE_VECTOR = {*",;:([{\n∨∧|&¬~!", *KEYWORDS, ""}
_NONE = re.compile(
    r"(there (is|are) )?(none|nothing|impossible|no such \w+)( (fits?|exists?|is needed))?", re.I
)
_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def says_none(text: str) -> bool:
    """Whether an answer says that there is no such thing as was asked for."""
    return bool(_NONE.fullmatch(text))


def split(text: str, separators: str = ",;\n") -> list[str]:
    """The items of a list. Separators inside brackets or quotes belong to their item.

    >>> split("<Sunny, ?>, x < 3; one of {a, b}")
    ['<Sunny, ?>', 'x < 3', 'one of {a, b}']
    """
    cuts = [token for token, depth in _depths(text) if not depth and token[0] in separators]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
    return [item for start, end in zip(starts, ends, strict=True) if (item := text[start:end].strip())]


def unwrapped(text: str, openers: str = "{[") -> str:
    """A text without one pair of brackets around all of it."""
    text = text.strip()
    if (
        text
        and text[0] in openers
        and [token.end() for token, depth in _depths(text) if not depth] == [len(text)]
    ):
        return text[1:-1].strip()
    return text


def _depths(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each token, with the number of brackets that are open after it."""
    awaited: list[str] = []
    previous = ""
    for token in _TOKEN.finditer(text):
        if awaited and token[0] == awaited[-1]:
            awaited.pop()
        elif token[0] in _CLOSERS and (token[0] != "<" or previous in _BEFORE_VECTOR):
            awaited.append(_CLOSERS[token[0]])
        previous = token[0]
        yield token, len(awaited)


def parsed(parse: Callable[[str], T], text: str, data: Dataset | None = None) -> T:
    """What a parser makes of a text, or else of its respelling. If both fail, the first error stands."""
    try:
        return _within_limits(parse, text)
    except HypspaceError as error:
        try:
            return _within_limits(parse, respelled(text, data))
        except HypspaceError:
            check_time()
            raise InputError(str(error)) from None


def _within_limits(parse: Callable[[str], T], text: str) -> T:
    """A few characters can spell a number so long that arithmetic on it would outlast any time limit."""
    digits = sum(int(exponent) for exponent in re.findall(r"[\d.][eE][-+]?0*(\d{1,9})", text))
    digits += sum(20 * int(exponent) for exponent in re.findall(r"\^[\s(+]*0*(\d{1,9})", text))
    if len(text) + digits > ANSWER_LENGTH:
        raise LimitError("the numbers in the answer are too long to work with; use smaller ones")
    return parse(text)


def read_written(text: str, data: Dataset) -> Rule:
    """A rule, with any `class` leaves as they were written."""
    return parsed(lambda spelling: parse_rule(spelling, data.domain), text, data)


def read_rule(text: str, data: Dataset) -> Rule:
    """A rule that accepts what it puts in the positive class."""

    def visit(part: Any) -> Any:
        if isinstance(part, ClassLeaf):
            return Constant(data.target.read(part.name) == data.target.positive)
        return part.map_parts(visit)

    return visit(read_written(text, data))


def read_rules(text: str, data: Dataset) -> list[Rule]:
    """Several rules, perhaps in braces, and perhaps after `S =` or `G:`."""
    named = re.match(r"([SG]\w{0,2})\s*[=:]", text)
    if named and named[1] not in data.domain.names:
        text = text[named.end() :]
    return [read_rule(item, data) for item in split(unwrapped(text))]


def read_number(text: str) -> Fraction:
    """A number, or a sum that comes to one.

    >>> read_number("65,536"), read_number("3^4 + 1"), read_number("gain ≈ 0,25 bits")
    (Fraction(65536, 1), Fraction(82, 1), Fraction(1, 4))
    """
    text = re.sub(r"^[^\d=≈]*[=≈]|^about ", "", text).strip()
    text = re.sub(r"(?<=[\d)])\s+(bits?|rules?|members?|functions?|hypothes[ie]s|fits?)( fits?)?$", "", text)
    if says_none(text) or text.lower() in _SMALL_NUMBERS:
        return Fraction(0 if says_none(text) else _SMALL_NUMBERS.index(text.lower()))
    if re.fullmatch(r"[1-9]\d{0,2}([,_ ]\d{3})+", text):
        text = re.sub(r"\D", "", text)
    text = re.sub(r"^(\d+),(\d+)$", r"\1.\2", text)
    body = parsed(lambda spelling: parse_definition(spelling).body, text)
    if not isinstance(body, Number):
        raise InputError(f"{text[:40]!r} is not a number")
    return body.value


def read_count(text: str) -> Count:
    """A whole number, which may be a power of two too long to write out."""
    if found := re.fullmatch(r"2\s*(?:\^|\*\*)\s*([0-9]{1,1000})", text):
        return power(int(found[1]))
    number = read_number(text)
    if number.denominator != 1 or number < 0:
        raise InputError("a count is a whole number, 0 or more")
    return int(number)


def read_instance(text: str, domain: Domain) -> Instance:
    """An instance as bits, as values in column order, or as `Sky=Sunny, Wind=Weak` in any order."""
    inner = unwrapped(text, "([{<⟨")
    cells = split(inner, ",;∧&")
    pairs = [split(cell, "=") for cell in cells]
    if pairs and all(len(pair) == 2 and _bare(pair[0]) in domain.names for pair in pairs):
        named = {_bare(name): _bare(value) for name, value in pairs}
        if len(named) < len(pairs):
            raise InputError("the instance names a feature twice; give each one value")
        return among_known(domain.instance(named), domain)
    if len(cells) == 1 and len(domain) > 1:
        cells = re.findall(r'"[^"]*"|\S+', inner)
    return among_known(domain.instance(inner if len(cells) < 2 <= len(domain) else map(_bare, cells)), domain)


def among_known(instance: Instance, domain: Domain) -> Instance:
    """An instance, unless it has a number that the domain lacks. Members are counted on the domain."""
    return domain.decode(domain.encode([instance])[0])


def read_instances(text: str, domain: Domain) -> list[Instance]:
    """Instances between semicolons, or between commas or spaces where those part nothing else."""
    text = unwrapped(text)
    items = split(text, ";\n")
    if not items:
        raise InputError("the list is empty; give instances between semicolons")
    if len(items) == 1:
        if re.fullmatch(rf"[01]{{{len(domain)}}}([\s,]+[01]{{{len(domain)}}})*", text):
            items = re.findall("[01]+", text)
        elif len(domain) == 1 or text[0] in _CLOSERS:
            items = split(text)
    return [read_instance(item, domain) for item in items]


def write_instance(instance: Instance, domain: Domain) -> str:
    """An instance as `read_instance` takes it, and as it can stand in a list."""
    words = domain.spell(instance)
    if domain.is_boolean and set(words) <= {"0", "1"}:
        return "".join(words)
    inner = ", ".join(word if re.fullmatch(r"[-\w.$/?]+", word) else quoted(word) for word in words)
    return f"({inner})" if len(words) > 1 else inner


def read_rows(text: str) -> list[int] | None:
    """The numbers in `3`, `row 3` or `rows 3, 4 and 7`, if that is all there is."""
    words = re.split(r"(?:\b(?:rows?|examples?|and)(?![a-z])|[\s,;#])+", text.lower())
    numbers = [word for word in words if word]
    if numbers and all(re.fullmatch(r"[1-9][0-9]{0,8}", word) for word in numbers):
        return list(map(int, numbers))
    return None


def _bare(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "\"'":
        return re.sub(r"\\(.)", r"\1", cell[1:-1])
    return cell
