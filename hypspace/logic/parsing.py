"""From a whole text or a Python value to a rule: its head such as `f(a, b) =`, its body, its don't-cares."""

import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Number
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hypspace.data import Dataset, Domain, Target, require_domain
from hypspace.errors import InputError, LimitError
from hypspace.limits import RULE_NESTING
from hypspace.logic.arithmetic import Definition
from hypspace.logic.evaluation import bind, guess_numbers, infer_domain
from hypspace.logic.grammar import read_run
from hypspace.logic.names import Context, features_with_value, is_letter, named_features, parse_label
from hypspace.logic.rules import FALSE, Expression, Not, Rule
from hypspace.logic.spellings import COMPARISONS, CONNECTIVES, value_text, with_plain_signs
from hypspace.logic.tokens import NAME, NUMBER, PositionedError, Token, check_depth, signs, spelled, tokenise
from hypspace.logic.values import minterms, read_box, row_numbers, split_dont_cares

# Text, a rule, a tree as a nested dict, a conjunction as a list with '?', or a sympy formula.
RuleLike: TypeAlias = str | Rule | Mapping[Any, Any] | Sequence[Any]

RULE_LENGTH = 1_000_000
# The letters that an error shows on each side of its place.
_EXCERPT = 30
# What people call the function itself.
_FUNCTION_NAMES = ("f", "g", "h", "y", "z", "q", "out", "output")


class ParsedRule(NamedTuple):
    """A rule, and the instances that it leaves open."""

    rule: Rule
    dont_cares: Rule | None = None
    # Whether the text only lists minterms, so that x1, x2… were made up for it.
    is_unnamed: bool = False
    # The branches that a nested dict lacks. They are read as negative.
    absent_branches: Sequence[Rule] = ()

    @property
    def parts(self) -> list[Rule]:
        """The rule and its don't-cares, which together mention all its features."""
        return [self.rule] if self.dont_cares is None else [self.rule, self.dont_cares]


def parse_rule(text: RuleLike, domain: Domain | None = None) -> Rule:
    """The rule that a text spells. With a domain, its features and values are checked.

    A text with several sensible readings raises an `AmbiguousError`, with a spelling for each.

    >>> parse_rule("x4 and one of {x1, not x3}"), parse_rule("A'B + AB'")
    (x4 ∧ at least 1 of {x1, ¬x3}, (¬A ∧ B) ∨ (A ∧ ¬B))
    """
    return read_rule(text, domain, keyword="text").rule


def as_rule(rule: RuleLike, domain: Domain, target: Target | None = None) -> Rule:
    """A rule over a domain, in whichever form it was given. Public functions take any."""
    return read_rule(rule, domain, target).rule


def read_rule(
    given: RuleLike,
    domain: Domain | None = None,
    target: Target | None = None,
    *,
    dont_cares: bool = False,
    keyword: str | None = None,
) -> ParsedRule:
    """A rule, whose leaves may be the `target`'s classes. `+ d(2)` needs `dont_cares`.

    `keyword` is the option that the rule was given as, for the choices of an `AmbiguousError`.
    """
    if domain is not None:
        require_domain(domain)
    # Whoever holds a sympy formula has imported sympy.
    if "sympy" in sys.modules and isinstance(given, sys.modules["sympy"].Basic):
        from hypspace.logic.sympy_bridge import from_sympy

        # As in text, the a of a + b >= 1 is Boolean if no table says otherwise.
        return ParsedRule(guess_numbers(from_sympy(given)) if domain is None else from_sympy(given, domain))
    if isinstance(given, Rule):
        return ParsedRule(given if domain is None else bind(given, domain))
    text = given if isinstance(given, str) else _python_text(given)
    with _reading(text.rstrip().removesuffix(";"), domain) as (context, tokens):
        context.target, context.keyword = target, keyword or ("formula" if dont_cares else None)
        if signs(tokens[1:2]) == [":="]:
            raise InputError(f"{tokens[0].text} := defines a new variable; give the rule alone, without :=")
        head, tokens = _split_head(context, tokens, is_definition=False)
        tokens, rows = split_dont_cares(tokens)
        if rows and not dont_cares:
            raise InputError("a rule has no don't-cares; leave out d(…), or give the function as a formula")
        # The x of `h(x)` is the whole instance.
        names = [token.content for token in head[-1].items[::2]] if head and head[-1].items[2:] else []
        context.bits = _bits(names, [*tokens, *rows], domain)
        rule = _finished(_body(context, tokens), domain)
        if domain is None:
            context.ask_about_words(rule.features)
        # With no domain yet, the features of a formula are not known, so its don't-cares have to wait.
        is_known = domain is not None or context.has_minterms or names
        left_open = (minterms(rows[0], context.bits) if is_known else FALSE) if rows else None
    is_unnamed = context.has_minterms and domain is None and not names
    return ParsedRule(rule, left_open, is_unnamed, context.absent_branches)


def parse_definition(text: str, domain: Domain | None = None, name: str = "z") -> Definition:
    """A new variable, such as `z2 := x^2`. A bare rule or quantity is given `name`."""
    if not isinstance(text, str):
        raise InputError(f"a definition is text, such as 'z := x1 and x2', not {type(text).__name__}")
    with _reading(text, domain) as (context, tokens):
        head, tokens = _split_head(context, tokens, is_definition=True)
        context.bits = _bits([], tokens, domain)
        context.note_habits(tokens)
        piece = read_run(context, tokens, len(context.text))
        # `a*b` is a number here, but `a'b` is a rule.
        body: Any = piece.rule if piece.chain and {"'", "¬"} & set(signs(tokens)) else piece.expression
        return _finished(Definition(head[0].content if head else name, body), domain)


def with_domain(rules: Sequence[RuleLike], domain: Domain | Dataset | None) -> tuple[list[Rule], Domain]:
    """Some rules over one domain: the one given, or else the features and values that they mention."""
    domain = domain.domain if isinstance(domain, Dataset) else domain
    parsed = [each.rule for each in read_together(rules, domain)]
    domain = infer_domain(parsed) if domain is None else domain
    return [bind(rule, domain) for rule in parsed], domain


def read_together(
    rules: Sequence[RuleLike], domain: Domain | None, keywords: Sequence[str] = ()
) -> list[ParsedRule]:
    """Rules about the same features. A bare list of minterms takes its features from the others.

    `keywords` are the options that they were given as. Only a `formula` may have don't-cares.
    """

    def read(index: int, over: Domain | None) -> ParsedRule:
        keyword = keywords[index] if keywords else None
        return read_rule(rules[index], over, dont_cares=keyword == "formula", keyword=keyword)

    parsed = [read(index, domain) for index in range(len(rules))]
    if len(rules) == 1 or not any(each.is_unnamed for each in parsed):
        return parsed
    names = infer_domain(each.rule for each in parsed if not each.is_unnamed).names
    if all(re.fullmatch("x[1-9][0-9]?", name) for name in names):
        numbers = [int(name[1:]) for each in parsed for part in each.parts for name in part.features]
        names = Domain.boolean(max(numbers, default=1)).names
    return [read(n, Domain.boolean(names)) if each.is_unnamed else each for n, each in enumerate(parsed)]


@contextmanager
def _reading(text: str, domain: Domain | None) -> Iterator[tuple[Context, list[Token]]]:
    """Tokenise a text that is within the limits, and show the place of any error in its plain spelling."""
    if len(text) > RULE_LENGTH:
        raise LimitError(f"the rule has {len(text):,} characters; shorten it to {RULE_LENGTH:,}")
    text = with_plain_signs(text, domain).rstrip()
    try:
        if not text:
            raise PositionedError(0, "it is empty")
        yield Context(text, domain), tokenise(text, domain)
    except RecursionError:
        reason = f"the rule is nested more than {RULE_NESTING} deep, if a bracket counts as two; flatten it"
        raise LimitError(reason) from None
    except PositionedError as error:
        start = max(0, error.position - _EXCERPT)
        excerpt = text[start : error.position + _EXCERPT]
        line = "".join(sign if sign.isprintable() else " " for sign in excerpt)
        caret = " " * (error.position - start) + "^"
        raise InputError(f"the rule does not parse: {error}\n  {line}\n  {caret}") from None


def _finished(expression: Any, domain: Domain | None) -> Any:
    level: list[Expression] = [expression]
    for depth in range(RULE_NESTING * 2):
        if level := [part for each in level for part in each.parts()]:
            check_depth(depth)
    return guess_numbers(expression) if domain is None else bind(expression, domain)


def _split_head(
    context: Context, tokens: list[Token], is_definition: bool
) -> tuple[list[Token], list[Token]]:
    """Part `y =`, `f(a, b) =`, `return` or `lambda a, b:` from what follows."""
    shape, domain = signs(tokens), context.domain
    if shape[:1] == ["lambda"] and ":" in shape:
        return [], tokens[shape.index(":") + 1 :]
    if len(tokens) < 2 or not tokens[0].is_name:
        return [], tokens
    is_operator = shape[1] in ("=", "!=", "in", *COMPARISONS, *CONNECTIVES)
    if shape[0] in ("return", "predict", "output") and not is_operator:
        return [], tokens[1:]
    name = tokens[0].content
    if shape[1] == ":=":
        return tokens[:1], tokens[2:]
    if domain is not None and len(named_features(name, domain.names)) == 1:
        return [], tokens
    if shape[1:3] == ["(", "="]:
        return tokens[:2], tokens[3:]
    is_label = context.target is not None and name.casefold() == context.target.name.casefold()
    is_head = is_definition or is_label or name.lower() in _FUNCTION_NAMES
    if shape[1] != "=" or not tokens[2:]:
        return [], tokens
    is_head = is_head if domain else context.names_the_function(tokens, is_head)
    return (tokens[:1], tokens[2:]) if is_head else ([], tokens)


def _bits(arguments: list[str], tokens: list[Token], domain: Domain | None) -> Sequence[str] | None:
    """The features that number the rows: the head's, the domain's, or as many of x1, x2… as it takes."""
    if domain is None:
        rows = [row for token in tokens if token.is_bracket for row in row_numbers(token) or ()]
        return arguments or Domain.boolean(max([1, *rows]).bit_length()).names
    if arguments:
        names = [name for word in arguments for name in named_features(word, domain.names)]
        return names if len(names) == len(arguments) else None
    return domain.names if domain.is_boolean and len(domain) else None


def _body(context: Context, tokens: list[Token]) -> Rule:
    """A rule, or one of the forms that only a whole text can have."""
    text, domain, shape = context.text, context.domain, signs(tokens)
    start, end = (tokens[0].start, tokens[-1].end) if tokens else (len(text), len(text))
    if domain is not None:
        # A rule that is pasted with the quotation marks of a program.
        word = tokens[0].content if shape == [NAME] and not tokens[0].is_word else None
        if word and not (named_features(word, domain.names) or features_with_value(word, domain)):
            return as_rule(word, domain, context.target)
        if box := read_box(spelled(tokens), domain):
            return box
        bits = text[start:end]
        if len(bits) == len(domain) > 1 and set(bits) <= set("01?*-"):
            return as_rule(f"<{','.join(bits.replace('-', '?'))}>", domain)
    if found := re.match(r"m = <number>( , n = <number>)? [,:] \{$", " ".join(shape)):
        tokens = [tokens[2], Token("of", "of", start, start), *(tokens[6:7] if found[1] else ()), tokens[-1]]
    context.note_habits(tokens)
    return _labelled(context, tokens) or read_run(context, tokens, end).rule


def _labelled(context: Context, tokens: list[Token]) -> Rule | None:
    """`1 if RULE`, perhaps with `, and 0 otherwise`."""

    def label(words: Sequence[Token]) -> bool | None:
        is_feature = context.feature(words[0]) if context.domain else is_letter(words[0].text)
        return None if is_feature else parse_label("".join(word.text for word in words), context.target)

    shape = signs(tokens)
    size = 2 if shape[:2] in (["+", NUMBER], ["-", NUMBER]) else 1
    if shape[size : size + 1] not in (["if"], ["iff"], ["when"]) or (first := label(tokens[:size])) is None:
        return None
    rest = tokens[size + (4 if shape[size:][:4] == ["if", "∧", "only", "if"] else 1) :]
    word = r"((?:[-+] )?<number>|\S+)"
    named = rf"(?:\S+ = )?{word}"
    ending = rf"(?: [,;])?(?: ∧)? (?:{word} otherwise|otherwise {named})$| [,;](?: ∧)? else {named}$"
    if tail := re.search(ending, " ".join(signs(rest))):
        other = rest[:-1] if tail[1] else rest
        if label(other[-len(tail[tail.lastindex or 0].split()) :]) is not (not first):
            return None
        rest = rest[: -len(tail[0].split())]
    if "else" in signs(rest):
        return None
    rule = read_run(context, rest, tokens[-1].end).rule
    return rule if first else Not(rule)


def _python_text(given: object, depth: int = 0) -> str:
    """A dict or a list as the text that a person would type for it.

    >>> _python_text({"Wind": {"Weak": True, "Strong": np.str_("No")}}), _python_text(("Sunny", "?"))
    ('{"Wind": {"Weak": True, "Strong": "No"}}', '("Sunny", "?",)')
    """
    check_depth(depth)
    if isinstance(given, np.ndarray | np.generic):
        given = given.tolist()
    if isinstance(given, Mapping) and given:
        entries = (f"{_python_text(key, depth + 1)}: {_python_text(given[key], depth + 1)}" for key in given)
        return f"{{{', '.join(entries)}}}"
    if isinstance(given, list | tuple) or (depth and isinstance(given, set | frozenset)):
        opener, closer = "[]" if isinstance(given, list) else "()" if isinstance(given, tuple) else "{}"
        # The last comma marks a vector of one slot.
        return opener + "".join(f"{_python_text(each, depth + 1)}, " for each in given).rstrip() + closer
    if isinstance(given, str):
        return json.dumps(given, ensure_ascii=False)
    if depth and (given is None or isinstance(given, Number)):
        return value_text(given)  # type: ignore[arg-type]
    kind = "an empty dict" if isinstance(given, Mapping) else type(given).__name__
    advice = "; for a table, call hypspace.load first" if hasattr(given, "columns") else ""
    raise InputError(f"a rule is text, a Rule, a nested dict or a list with '?', not {kind}{advice}")
