"""One rule, perhaps at the end of a working; or a set of rules, such as S or G."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from hypspace.data import Dataset
from hypspace.errors import InputError
from hypspace.limits import ANSWER_LENGTH, check_time
from hypspace.logic import equivalent, evaluate, parsing, with_plain_signs
from hypspace.logic.rules import (
    And,
    Between,
    Constant,
    Iff,
    Implies,
    Or,
    Rule,
    Vector,
    all_of,
    any_of,
    for_class,
)
from hypspace.logic.tokens import bracketed_parts, inside, split_items, top_level
from hypspace.logic.values import PAIRS
from hypspace.teaching.answers.parsing import first_understood

# Signs, such as = or →, at which a rule's working may be cut into steps.
WORKING_STEPS = 30

R = TypeVar("R", bound=Rule)

# What may stand between two ways of writing one rule.
_RESTATING = ("=", "↔", "→", "i.e.", "I.e.", "so", "hence", "thus", ",", ";", "\n")


def read_written(text: str, data: Dataset) -> Rule:
    """A rule in any notation, with any `class` leaves as they were written. It may end a working."""
    return restated(partial(_one_rule, data=data), text, data)


def read_rule(text: str, data: Dataset) -> Rule:
    """A rule that accepts what it puts in the positive class.

    >>> from hypspace import load
    >>> read_rule("x3(x1 + x2) = x1x3 + x2x3", load("unequal-weights"))
    (x1 ∧ x3) ∨ (x2 ∧ x3)
    """
    return two_valued(read_written(text, data), data)


def two_valued(rule: Rule, data: Dataset) -> Rule:
    """A rule with true for each leaf of the positive class, and false for the other leaves."""
    return for_class(rule, data.target.positive, data.target.read)


def _one_rule(text: str, data: Dataset) -> Rule:
    require_short_numbers(text)
    found = parsing.read_rule(text, data.domain, data.target)
    if found.absent_branches:
        raise InputError(f"the tree has no branch for {found.absent_branches[0]}")
    evaluate(two_valued(found.rule, data), data.domain, data.codes)
    return found.rule


def require_short_numbers(text: str) -> None:
    """A few characters can spell a number so long that arithmetic on it would outlast any time limit."""
    digits = sum(int(exponent) for exponent in re.findall(r"[\d.][eE][-+]?0*(\d{1,9})", text))
    digits += sum(20 * int(exponent) for exponent in re.findall(r"(?:\^|\*\*)[\s({+]*0*(\d{1,9})", text))
    if len(text) + digits > ANSWER_LENGTH:
        raise InputError("its numbers are too long to work with")


def restated(read: Callable[[str], R], text: str, data: Dataset) -> R:
    """What `read` makes of a text, or of the last step of a working whose steps all mean the same."""
    check_time()
    try:
        rule = read(text)
    except InputError:
        if (last := _last_step(read, text, data)) is None:
            raise
        return last
    # =, ≡ and arrows are connectives too, but they more often stand between the steps of a working.
    arrows = [part for part in rule.walk() if isinstance(part, Iff | Implies)]
    if arrows and (last := _last_step(read, text, data)) is not None and len(last.features) > 1:
        return last
    # `a and b -> 1` and `<a, ?> -> <?, ?>` are no implications, whatever they are.
    stray = Vector if re.search("true|false", text) else Vector | Constant
    for arrow in arrows:
        if any(isinstance(side, stray) for side in arrow.parts()):
            raise InputError("its arrow may be part of the rule, or lead to another; give only the last")
    return rule


def _last_step(read: Callable[[str], R], text: str, data: Dataset) -> R | None:
    tokens = top_level(text)
    pairs = [(text[: cut.start], text[cut.end :]) for cut in reversed(tokens) if cut.sign in _RESTATING]
    if len(tokens) > 1 and tokens[-1].sign == "(" and text[tokens[-2].end].isspace():
        # What follows in parentheses is an aside, so the rule before it is the answer.
        pairs.append((inside(text[tokens[-2].end :].strip()).lstrip("=≡ "), text[: tokens[-2].end]))
    for earlier, last in pairs if len(pairs) <= WORKING_STEPS else []:
        with suppress(InputError):
            result = read(last.strip(", \n$"))
            first = restated(read, earlier.strip(", \n$"), data)
            if equivalent(two_valued(first, data), two_valued(result, data), data.domain):
                return result
    return None


def operands(rule: Rule, kind: type[And] | type[Or]) -> list[Rule]:
    """The operands of a conjunction or a disjunction, however they are nested."""
    if isinstance(rule, kind):
        return [inner for operand in rule.operands for inner in operands(operand, kind)]
    return [rule]


def read_conjunction(text: str, data: Dataset) -> Rule:
    """A rule, in which a comma between tests of one feature each is `and`."""

    def from_literals() -> Rule:
        tests = [read_rule(item, data) for item in split_items(inside(text, "{[(<⟨"), ",", "\n")]
        if len(tests) < 2 or not are_literals(tests):
            raise InputError("it has several rules, and the question asks for one")
        return all_of(tests)

    return first_understood(partial(read_rule, text, data), from_literals)


def are_literals(rules: Sequence[Rule]) -> bool:
    """Whether each rule reads one feature, and is no whole hypothesis such as `<Sunny, ?>`."""
    return all(len(rule.features) == 1 and not isinstance(rule, Vector) for rule in rules)


def ends_in_and(items: Sequence[str]) -> bool:
    """Whether only the last item of a list has the word `and`, as in `a, b and c`."""
    return [len(split_items(item, "and")) for item in items] == [1] * (len(items) - 1) + [2]


def read_terms(text: str, data: Dataset) -> Rule:
    """A rule, or the terms of a DNF in a list."""

    def from_terms() -> Rule:
        are_bits = re.fullmatch(r"[-01?+\s]+", text)
        items = split_items(inside(text), ",", ";", "\n", "+" if are_bits else ",")
        terms = [read_conjunction(item, data) for item in items]
        if len(terms) < 2 or are_literals(terms) or ("," in text and ends_in_and(items)):
            raise InputError("its commas may mean `and` or `or`; write those words instead")
        return any_of(terms)

    return first_understood(partial(read_rule, text, data), from_terms)


# `S =`, `G4:`, `g1 =`, `h2:`, and the bullet or number of an item.
_ITEM_NAME = re.compile(r"(?P<name>[SGHsgh]_?\d*)\s*[=:](?!=)\s*|(?:[•*]|-(?= \S\S)|\d{1,2}[.)]|[a-z]\))\s+")


def read_rules(text: str, data: Dataset, comma_joins: bool) -> tuple[Rule, ...]:
    """A set of rules. A bare comma between literals separates rules, unless `comma_joins` them into one.

    >>> from hypspace import load
    >>> text, data = "S = {Sky=Sunny, Wind=Weak}", load("enjoysport")
    >>> read_rules(text, data, True), read_rules(text, data, False)
    ((Sky=Sunny ∧ Wind=Weak,), (Sky=Sunny, Wind=Weak))
    """
    text = with_plain_signs(text, data.domain).strip()
    names = [name for name in re.findall(r"\b([SG]\d*)\s*[=:]", text) if name not in data.domain.names]
    # G1 and G2 may be the members of G, but S has one member too often for that.
    if len(names) > 1 and names != [f"G{number}" for number in range(1, len(names) + 1)]:
        raise InputError("it gives more than one of S and G; give only the one that is asked for")
    text = without_name(text, data)
    if not comma_joins:
        require_clear_list(text, data)
    rules = first_understood(partial(_listed, text, data, comma_joins), lambda: [read_rule(text, data)])
    return tuple(dict.fromkeys(member for rule in rules for member in _members(rule)))


def require_clear_list(text: str, data: Dataset) -> None:
    """Refuse a list in which a space or the word `and` may separate two rules, as well as join literals."""
    items = split_items(inside(text).rstrip(";"), ",")
    if len(split_items(inside(text), ";", "\n")) != 1 or not items:
        return
    parts = split_items(items[-1], "and")
    if len(items) > 1:
        may_be_list = ends_in_and(items)
    elif len(parts) > 1:
        may_be_list = all(map(bracketed_parts, parts))
    else:
        parts = bracketed_parts(items[0]) or re.sub(r"\s*(!?=+)\s*", r"\1", items[0]).split()
        may_be_list = len(parts) > 1 and all("=" in part for part in parts)
    try:
        rules = [read_rule(part, data) for part in parts]
    except InputError:
        return
    # One rule has no use for two ranges of a feature.
    ranges = [rule.features for rule in rules if isinstance(rule, Between)]
    may_be_one = not parts[0].startswith("{") and are_literals([rule for rule in rules if rule.features])
    if len(ranges) > len(set(ranges)) or (may_be_list and may_be_one and not ranges):
        raise InputError("it is not clear where its rules end; write ; between rules, and & inside one")


def _listed(text: str, data: Dataset, comma_joins: bool) -> list[Rule]:
    # Square and round brackets hold a vector before they hold a list.
    has_boxes = all(PAIRS.fullmatch(item) for item in split_items(inside(text), ","))
    if (inside(text, "[(") != text and not has_boxes) or PAIRS.fullmatch(text):
        with suppress(InputError):
            return [read_rule(text, data)]
    strong = (";",) if comma_joins else (";", "\n")
    items = split_items(inside(text, "{[(<" if text.startswith("<<") else "{[("), *strong)
    groups = [_group(item, data) for item in items]
    if not groups:
        raise InputError("the list is empty")
    if comma_joins and len(groups) > 1 and all(isinstance(group[0], Between) for group in groups):
        raise InputError("its ranges may be one box or several; join the ranges of one box with `and`")
    is_conjunction = [len(group) > 1 and are_literals(group) for group in groups]
    if not comma_joins and len(groups) > 1 and any(is_conjunction) and not all(is_conjunction):
        raise InputError("its commas may part rules or mean `and`; write ; between rules, & inside one")
    if not comma_joins and (len(groups) == 1 or (";" not in text and not any(is_conjunction))):
        rules = [rule for group in groups for rule in group]
        has_ranges = any(isinstance(rule, Between) for rule in rules)
        if has_ranges and len(rules) > len({name for rule in rules for name in rule.features}) > 1:
            raise InputError("it is not clear which ranges make one box; put semicolons between the boxes")
        return rules
    joined = ([all_of(group)] if join else group for group, join in zip(groups, is_conjunction, strict=True))
    return [rule for group in joined for rule in group]


def _group(text: str, data: Dataset) -> list[Rule]:
    """The rules between commas, or between spaces if each is in brackets."""

    def each_of(items: Sequence[str]) -> list[Rule]:
        if not items:
            raise InputError("it is not a list of rules")
        return [read_conjunction(without_name(item.removeprefix("and "), data), data) for item in items]

    # Between sets in braces or between boxes, neither and nor a space is a connective.
    for items in (split_items(text, "and"), bracketed_parts(text)):
        if len(items) > 1 and all(item.startswith("{") or PAIRS.fullmatch(item) for item in items):
            return each_of(items)
    return first_understood(
        lambda: each_of(split_items(text, ",", "\n")),
        lambda: [read_rule(text, data)],
        lambda: each_of(bracketed_parts(text)),
    )


def without_name(text: str, data: Dataset) -> str:
    """An item of a list without its bullet, its number, or a name such as `S =`."""
    found = _ITEM_NAME.match(text)
    return text[found.end() :] if found and found["name"] not in data.domain.names else text


def _members(rule: Rule) -> Sequence[Rule]:
    """`and` between whole conjunctions, as in `<a, ?> and <?, b>`, lists them."""
    parts = rule.operands if type(rule) is And else (rule,)
    are_whole = (isinstance(each, Vector) or (type(each) is And and len(each.features) > 1) for each in parts)
    return parts if all(are_whole) else [rule]
