"""New variables, and perhaps the rule that uses them."""

import re
from contextlib import suppress
from dataclasses import dataclass

from hypspace.data import Dataset
from hypspace.errors import InputError
from hypspace.linear.columns import extend, read_variables
from hypspace.logic import Definition, Rule, measure, with_plain_signs
from hypspace.logic.names import matching
from hypspace.logic.tokens import inside, split_items, unquoted
from hypspace.teaching.answers.parsing import first_understood
from hypspace.teaching.answers.rules import read_rule, require_short_numbers, without_name
from hypspace.teaching.answers.weights import read_separator

# `φ(x) =` or `(x1, x2) ->` before a list of the features that they map to.
_FEATURE_MAP = re.compile(
    r"(?i)(?:(?:∅|phi|Φ|z|f)(?:\([\w, ]*\))?\s*:?=|(?:\w+|\([\w, ]*\))\s*(?:→|->|↦))\s*(?=[(\[<])"
)
# `z1 :=`, `z =`, `z(x) =`, or the key of a dict.
_NAME = re.compile(
    r"""(?i)(?:(?:let|add|and)\s+)?["']?([^\W\d]\w*)["']?(?:\([\w, ]*\))?\s*(?::=|=(?!=)|:)\s*"""
)
_THEN = re.compile(r"(?i)(?:(?:and|then|so|now|with|giving|use)\b[\s:]*)*")


@dataclass(frozen=True)
class Definitions:
    """New variables in terms of the table's features, and the `rule` over both, if one was given."""

    variables: tuple[Definition, ...]
    rule: Rule | None = None


def read_definitions(text: str, data: Dataset) -> Definitions:
    """Definitions with or without names. The table's own features may stand among them, and are not new.

    >>> from hypspace import load
    >>> read_definitions("φ(x) = (x, x²)", load("blow-up")).variables
    (z1 := x^2,)
    """
    text = with_plain_signs(text, data.domain).strip()
    # `2 variables:` and `(z1, z2) =` say nothing that the list after them does not.
    text = re.sub(r"(?i)^(\d|two|three|four) (new )?(variables|features): ?|^\((z\d, ?)+z\d\) ?= ?", "", text)
    if len(data.domain) == 1:
        text = re.sub(rf"^{re.escape(data.domain.names[0])} ?(→|->|↦) ?(?![(\[< ])", "", text)
    if head := _FEATURE_MAP.match(text):
        with suppress(InputError):
            if len(split_items(inside(text[head.end() :], "([<"), ",")) > 1:
                return _definitions(inside(text[head.end() :], "([<"), data)
    return _definitions(inside(text), data)


def _definitions(text: str, data: Dataset) -> Definitions:
    listed = split_items(text, ";", ",", "\n")
    items = [part for item in listed for part in _cut_at_and(item, data, ends_list=item != listed[0])]
    variables: list[Definition] = []
    for index, item in enumerate(items):
        wider = extend(data, variables)
        if variables and (rule := _closing_rule(", ".join(items[index:]), wider, variables)):
            return Definitions(tuple(variables), rule)
        if not matching(unquoted(item), data.domain.names) and item != "1":
            variables.append(_definition(without_name(item, data), variables, data))
    if not variables:
        raise InputError("it defines no new variable")
    return Definitions(tuple(variables))


def _new_name(item: str, data: Dataset) -> re.Match[str] | None:
    found = _NAME.match(item)
    return found if found and not matching(found[1], data.domain.names) else None


def _cut_at_and(item: str, data: Dataset, ends_list: bool) -> list[str]:
    """An `and` parts two definitions before a new name, and in a list of products such as `ab, ac and bc`."""
    for word in () if _new_name(item, data) else ("and", "or"):
        if len(parts := split_items(item, word)) > 1 and all(_is_product(part, data) for part in parts):
            if word == "and" and ends_list:
                return parts
            raise InputError(f"its `{word}` may join two variables or be part of one; name each with :=")
    items: list[str] = []
    for part in split_items(item, "and"):
        items += [part if not items or _new_name(part, data) else f"{items.pop()} and {part}"]
    return items


def _is_product(text: str, data: Dataset) -> bool:
    with suppress(InputError):
        return len(_definition(text, [], data).body.features) > 1
    return False


def _closing_rule(text: str, wider: Dataset, variables: list[Definition]) -> Rule | None:
    """The rule that ends the answer: a separator, or a rule for the label that uses a new variable."""
    text = text[_THEN.match(text).end() :]  # type: ignore[union-attr]
    named = _new_name(text, wider)
    is_for_label = bool(named and matching(named[1], {wider.target.name, "y", "h", "f"}))
    with suppress(InputError):
        rule = first_understood(lambda: read_separator(text, wider), lambda: read_rule(text, wider))
        uses_new = {variable.name for variable in variables} & set(rule.features)
        if uses_new and (is_for_label or re.search(r"(?i)[<>]|θ|theta|thresh|bias|\bb\b", text)):
            return rule
    return None


def _definition(item: str, earlier: list[Definition], data: Dataset) -> Definition:
    """One definition. Its body may be written in several ways, as in `z = a and b = a*b`."""
    named = _new_name(item, data)
    body = unquoted(item[named.end() :] if named else item.removeprefix("and "))

    def defined(text: str) -> Definition:
        require_short_numbers(text)
        return read_variables([*earlier, f"{named[1]} := {text}" if named else text], data)[-1]

    def from_working() -> Definition:
        steps = list(map(defined, split_items(body, "=")))
        # True equals 1, so `a and b` agrees with `a*b`.
        if len({tuple(measure(step, data.domain, data.codes).tolist()) for step in steps}) != 1:
            raise InputError("the steps of its working differ")
        return steps[-1]

    return first_understood(lambda: defined(body), from_working)
